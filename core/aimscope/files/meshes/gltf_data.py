"""A glTF or GLB file's JSON, and the arrays that its accessors stand for."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np

from aimscope.files.limits import FILE_MEGABYTES, VALUES
from aimscope.files.meshes.source import MeshError, MeshSource, cut_short
from aimscope.files.paths import find_path, forward_slashes, share_of
from aimscope.files.reading import read_bytes
from aimscope.geometry.transforms import Floats

_NUMBER_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")
_COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
}
# Those that are read, and then those that change nothing of a mesh's shape.
_KNOWN_EXTENSIONS = (
    *("KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "MSFT_lod"),
    *("KHR_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_", "MSFT_packing_", "ADOBE_materials_"),
    *("KHR_lights_", "EXT_lights_", "KHR_technique", "KHR_xmp", "KHR_animation_pointer"),
)


def refuse_compression(extensions: Any) -> None:
    """Raises MeshError if any of the named glTF extensions is a kind of compression."""
    for name in extensions:
        if name in _COMPRESSIONS:
            raise MeshError(f"it is compressed with {_COMPRESSIONS[name]} ({name})", "Export it without compression.")


def _glb_chunks(data: bytes) -> dict[bytes, bytes]:
    """Returns the first two chunks of a GLB file, by their types."""
    if len(data) < _GLB_HEADER.size:
        raise cut_short("its header has no end")
    _, version, length = _GLB_HEADER.unpack_from(data)
    if version == 1:
        raise MeshError("it is glTF 1", "Export it as glTF 2.")
    if len(data) < length:
        raise cut_short(f"its header declares {length:,} bytes, and it holds {len(data):,}")
    chunks: dict[bytes, bytes] = {}
    position = _GLB_HEADER.size
    while position + _CHUNK_HEADER.size <= length and len(chunks) < 2:
        size, kind = _CHUNK_HEADER.unpack_from(data, position)
        position += _CHUNK_HEADER.size + size
        if kind in chunks:
            break
        chunks[kind] = data[position - size : position]
    return chunks


def _parsed(text: str) -> Any:
    """Parses a glTF file's JSON, and raises MeshError if it needs a version or an extension that is not read."""
    VALUES.check(sum(text.count(mark) for mark in ",[{"))
    try:
        header = json.loads(text.rstrip("\0"))
    except json.JSONDecodeError as error:
        if not text.lstrip().startswith("{"):
            raise MeshError("it is not glTF") from None
        if text.count("{") > text.count("}"):
            raise cut_short("its JSON has no end") from None
        raise MeshError(f"line {error.lineno} is not JSON") from None
    if str(header.get("asset", {}).get("version", "2")).startswith(("0", "1")):
        raise MeshError("it is glTF 1", "Export it as glTF 2.")
    required = header.get("extensionsRequired", ())
    refuse_compression(required)
    for name in required:
        if not name.startswith(_KNOWN_EXTENSIONS):
            raise MeshError(f"it needs the extension {name[:80]}, which is not known here", "Export it without that.")
    return header


def _data_file(folder: Path, uri: str) -> bytes:
    """Returns the bytes of the file that a buffer's URI names.

    An address on a network is not followed: as for any file that has moved, its last name is tried in `folder`.
    """
    spellings = [forward_slashes(spelling.strip()) for spelling in (uri, unquote(uri))]
    local = [spelling for spelling in spellings if not urlsplit(spelling).scheme and not share_of(spelling)]
    last_names = [spelling.rpartition("/")[2] for spelling in spellings]
    for written in (*local, *last_names):
        if path := find_path(folder, written):
            return read_bytes(path)
    raise MeshError(f'its data file "{uri[:80]}" is not beside it, and nothing is fetched', "Export it again, as GLB.")


class GltfData:
    """The contents of one glTF file. `header` is its JSON; a data file is opened when an accessor first needs it."""

    def __init__(self, source: MeshSource) -> None:
        chunks = _glb_chunks(source.data) if source.data.startswith(b"glTF") else {b"JSON": source.data}
        self.header = _parsed(source._replace(data=chunks.get(b"JSON", b"")).text())
        self._folder = source.path.parent
        self._bytes_read = len(source.data)
        self._binary_chunk = chunks.get(b"BIN\0")
        self._buffers: dict[int, bytes] = {}
        self._arrays: dict[int, Floats] = {}

    def _buffer(self, view: Any) -> bytes:
        """Returns the bytes of the whole buffer that a buffer view looks into."""
        index = view["buffer"]
        if index not in self._buffers:
            uri = self.header["buffers"][index].get("uri")
            if uri is None:
                if index or self._binary_chunk is None:
                    refuse_compression(view.get("extensions", ()))
                    raise MeshError("one of its buffers has no data")
                self._buffers[index] = self._binary_chunk
            elif "base64," in uri:
                self._buffers[index] = base64.b64decode(uri.partition("base64,")[2] + "==")
            else:
                self._buffers[index] = _data_file(self._folder, uri)
                self._bytes_read += len(self._buffers[index])
                FILE_MEGABYTES.check(self._bytes_read / 1e6)
        return self._buffers[index]

    def _stored(self, reference: Any, number_type: int, rows: int, width: int) -> Floats:
        """Reads (rows, width) numbers from the buffer view that an accessor, or its sparse data, refers to."""
        view = self.header["bufferViews"][reference["bufferView"]]
        kind = np.dtype(_NUMBER_TYPES[number_type])
        data = self._buffer(view)
        start = view.get("byteOffset", 0)
        stride = view.get("byteStride") or width * kind.itemsize
        offset = reference.get("byteOffset", 0)
        needed = offset + (rows - 1) * stride + width * kind.itemsize
        if needed > view["byteLength"]:
            raise MeshError("one of its accessors reaches past the end of its view")
        if start + needed > len(data):
            raise cut_short(f"it needs {start + needed:,} bytes of data, and has {len(data):,}")
        return np.ndarray((rows, width), kind, data, start + offset, (stride, kind.itemsize)).astype(np.float64)

    def has_values(self, index: int) -> bool:
        """Returns whether the accessor at an index has stored data, and does not just stand for zeros."""
        return not self.header["accessors"][index].keys().isdisjoint(("bufferView", "sparse"))

    def array(self, index: int) -> Floats:
        """Returns the values of the accessor at an index, as (count, width). The array is shared: do not change it."""
        if index not in self._arrays:
            accessor = self.header["accessors"][index]
            number_type = accessor["componentType"]
            rows = accessor["count"]
            width = _WIDTHS[accessor["type"]]
            is_stored = rows and "bufferView" in accessor
            values = self._stored(accessor, number_type, rows, width) if is_stored else np.zeros((rows, width))
            if sparse := accessor.get("sparse"):
                indices = self._stored(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)
                values[indices[:, 0].astype(np.int64)] = self._stored(
                    sparse["values"], number_type, len(indices), width
                )
            if accessor.get("normalized"):
                kind = np.dtype(_NUMBER_TYPES[number_type])
                if kind.kind != "f":
                    values = np.maximum(values / np.iinfo(kind).max, -1.0)
            self._arrays[index] = values
        return self._arrays[index]
