"""Looks a glTF file over before trimesh loads it: what it expands to, and which other files it names."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from aimscope.reading.files import read_bytes
from aimscope.reading.limits import FILE_MEGABYTES, FILE_PARTS, FILE_TRIANGLES, NESTING, VALUES
from aimscope.reading.paths import find_path, forward_slashes, share_of

_TRIANGLES_MODE = 4
_GLB_HEADER_BYTES = 20


def _header(data: bytes, kind: str) -> Any:
    if kind == "glb":
        data = data[_GLB_HEADER_BYTES : _GLB_HEADER_BYTES + int.from_bytes(data[12:16], "little")]
    VALUES.check(sum(map(data.count, (b",", b"[", b"{"))))
    return json.loads(data.decode("utf-8", "replace").lstrip("\ufeff"))


def _check_size(header: Any) -> None:
    counts = [max(int(accessor["count"]), 0) for accessor in header.get("accessors", ())]
    # Accessors may overlap, or have no data at all. Unindexed, a triangle has three corners of a few attributes each.
    FILE_TRIANGLES.check(sum(counts) / 15)

    def triangles(primitive: Any) -> int:
        accessor = primitive.get("indices", primitive.get("attributes", {}).get("POSITION"))
        corners: int = 0 if accessor is None else counts[accessor]
        return corners // 3 if primitive.get("mode", _TRIANGLES_MODE) == _TRIANGLES_MODE else corners

    meshes = [[triangles(primitive) for primitive in mesh["primitives"]] for mesh in header.get("meshes", ())]
    FILE_TRIANGLES.check(sum(map(sum, meshes)))
    nodes = header.get("nodes", ())
    FILE_PARTS.check(max(len(nodes), sum(map(len, meshes))))
    scenes = header.get("scenes") or [{}]
    waiting = [(root, 1) for root in scenes[header.get("scene", 0)].get("nodes", ())]
    parts = placed = 0
    while waiting:  # Nodes in a circle end at the limit of nesting.
        number, depth = waiting.pop()
        mesh = meshes[nodes[number]["mesh"]] if "mesh" in nodes[number] else []
        waiting += [(child, depth + 1) for child in nodes[number].get("children", ())]
        NESTING.check(depth)
        FILE_PARTS.check((parts := parts + max(len(mesh), 1)) + len(waiting))
        FILE_TRIANGLES.check(placed := placed + sum(mesh))


def _buffer(folder: Path, uri: str) -> bytes:
    """An address on a network is not followed: as for any file that has moved, its last name is tried in `folder`."""
    spellings = [forward_slashes(each.strip()) for each in (uri, unquote(uri))]
    local = [each for each in spellings if not urlsplit(each).scheme and not share_of(each)]
    for written in (*local, *(each.rpartition("/")[2] for each in spellings)):
        if (path := find_path(folder, written)) is not None:
            return read_bytes(path)
    raise ValueError(f'its data file "{uri[:80]}" is not beside it, and nothing is fetched')


def checked_buffers(path: Path, data: bytes, kind: str) -> dict[str, bytes]:
    """The data files that it names, by their URIs: all that trimesh gets to see of the disk."""
    header, buffers, size = _header(data, kind), dict[str, bytes](), len(data)
    _check_size(header)
    for uri in (buffer.get("uri") for buffer in header.get("buffers", ())):
        if uri is not None and "base64," not in uri:
            buffers[uri] = _buffer(path.parent, uri)
            FILE_MEGABYTES.check((size := size + len(buffers[uri])) / 1e6)
    # trimesh copies each view, and views may overlap.
    FILE_MEGABYTES.check(sum(max(int(view["byteLength"]), 0) for view in header.get("bufferViews", ())) / 2e6)
    return buffers
