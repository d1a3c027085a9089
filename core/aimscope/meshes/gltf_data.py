"""A glTF or GLB file's JSON, and the arrays that its accessors stand for."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np

from aimscope.geometry.transforms import Floats
from aimscope.meshes.source import MeshError, MeshSource, cut_short
from aimscope.reading.files import read_bytes
from aimscope.reading.limits import FILE_MEGABYTES, VALUES
from aimscope.reading.paths import find_path, forward_slashes, share_of

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_GLB_HEADER, _CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")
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
    """Raises MeshError if one of those names of extensions is a compression."""
    for name in extensions:
        if name in _COMPRESSIONS:
            raise MeshError(f"it is compressed with {_COMPRESSIONS[name]} ({name})", "Export it without compression.")


def _glb_chunks(data: bytes) -> dict[bytes, bytes]:
    if len(data) < _GLB_HEADER.size:
        raise cut_short("its header has no end")
    _, version, length = _GLB_HEADER.unpack_from(data)
    if version == 1:
        raise MeshError("it is glTF 1", "Export it as glTF 2.")
    if len(data) < length:
        raise cut_short(f"its header declares {length:,} bytes, and it holds {len(data):,}")
    chunks, at = dict[bytes, bytes](), _GLB_HEADER.size
    while at + _CHUNK_HEADER.size <= length and len(chunks) < 2:
        size, kind = _CHUNK_HEADER.unpack_from(data, at)
        at += _CHUNK_HEADER.size + size
        if kind in chunks:
            break
        chunks[kind] = data[at - size : at]
    return chunks


def _parsed(text: str) -> Any:
    VALUES.check(sum(map(text.count, ",[{")))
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
    refuse_compression(required := header.get("extensionsRequired", ()))
    for name in required:
        if not name.startswith(_KNOWN_EXTENSIONS):
            raise MeshError(f"it needs the extension {name[:80]}, which is not known here", "Export it without that.")
    return header


def _data_file(folder: Path, uri: str) -> bytes:
    """An address on a network is not followed: as for any file that has moved, its last name is tried in `folder`."""
    spellings = [forward_slashes(each.strip()) for each in (uri, unquote(uri))]
    local = [each for each in spellings if not urlsplit(each).scheme and not share_of(each)]
    for written in (*local, *(each.rpartition("/")[2] for each in spellings)):
        if (path := find_path(folder, written)) is not None:
            return read_bytes(path)
    raise MeshError(f'its data file "{uri[:80]}" is not beside it, and nothing is fetched', "Export it again, as GLB.")


class GltfData:
    """One file. `header` is its JSON; a data file is opened when an accessor first needs it."""

    def __init__(self, source: MeshSource) -> None:
        chunks = _glb_chunks(source.data) if source.data.startswith(b"glTF") else {b"JSON": source.data}
        self.header = _parsed(source._replace(data=chunks.get(b"JSON", b"")).text())
        self._folder, self._size, self._inner = source.path.parent, len(source.data), chunks.get(b"BIN\0")
        self._buffers: dict[int, bytes] = {}
        self._arrays: dict[int, Floats] = {}

    def _buffer(self, view: Any) -> bytes:
        if (number := view["buffer"]) not in self._buffers:
            if (uri := self.header["buffers"][number].get("uri")) is None:
                if number or self._inner is None:
                    refuse_compression(view.get("extensions", ()))
                    raise MeshError("one of its buffers has no data")
                self._buffers[number] = self._inner
            elif "base64," in uri:
                self._buffers[number] = base64.b64decode(uri.partition("base64,")[2] + "==")
            else:
                self._buffers[number] = _data_file(self._folder, uri)
                self._size += len(self._buffers[number])
                FILE_MEGABYTES.check(self._size / 1e6)
        return self._buffers[number]

    def _stored(self, place: Any, component: int, rows: int, width: int) -> Floats:
        view, kind = self.header["bufferViews"][place["bufferView"]], np.dtype(_COMPONENTS[component])
        data, start = self._buffer(view), view.get("byteOffset", 0)
        stride, offset = view.get("byteStride") or width * kind.itemsize, place.get("byteOffset", 0)
        needed = offset + (rows - 1) * stride + width * kind.itemsize
        if needed > view["byteLength"]:
            raise MeshError("one of its accessors reaches past the end of its view")
        if start + needed > len(data):
            raise cut_short(f"it needs {start + needed:,} bytes of data, and has {len(data):,}")
        return np.ndarray((rows, width), kind, data, start + offset, (stride, kind.itemsize)).astype(np.float64)

    def has_values(self, number: int) -> bool:
        return not self.header["accessors"][number].keys().isdisjoint(("bufferView", "sparse"))

    def array(self, number: int) -> Floats:
        """The values of an accessor, as (count, width). Do not write to it."""
        if number not in self._arrays:
            accessor = self.header["accessors"][number]
            component, rows, width = accessor["componentType"], accessor["count"], _WIDTHS[accessor["type"]]
            is_stored = rows and "bufferView" in accessor
            values = self._stored(accessor, component, rows, width) if is_stored else np.zeros((rows, width))
            if sparse := accessor.get("sparse"):
                places = self._stored(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)
                values[places[:, 0].astype(np.int64)] = self._stored(sparse["values"], component, len(places), width)
            if accessor.get("normalized") and (kind := np.dtype(_COMPONENTS[component])).kind != "f":
                values = np.maximum(values / np.iinfo(kind).max, -1.0)
            self._arrays[number] = values
        return self._arrays[number]
