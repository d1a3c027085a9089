"""Writes polygon solids in each mesh format, for the tests."""

import base64
import json
import struct
import zlib
from itertools import count
from typing import NamedTuple

import numpy as np

Z_UP = {"UpAxis": 2, "UpAxisSign": 1, "FrontAxis": 1, "FrontAxisSign": -1, "CoordAxis": 0, "CoordAxisSign": 1}
Y_UP = {**Z_UP, "UpAxis": 1, "FrontAxis": 2, "FrontAxisSign": 1}
_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Solid(NamedTuple):
    vertices: np.ndarray
    faces: list

    def __add__(self, other):
        later = [[corner + len(self.vertices) for corner in face] for face in other.faces]
        return Solid(np.concatenate([self.vertices, other.vertices]), [*self.faces, *later])

    def unwelded(self):
        """Each face with points of its own."""
        numbers = count()
        return Solid(self.vertices[np.concatenate(self.faces)], [[next(numbers) for _ in face] for face in self.faces])

    def fanned(self):
        """As triangles. It is right where each face's first corner sees all the others."""
        return self._replace(faces=[[f[0], f[i], f[i + 1]] for f in self.faces for i in range(1, len(f) - 1)])


def prism(outline, low, high):
    """`outline` runs anticlockwise in X and Y."""
    n = len(outline)
    sides = [[i, (i + 1) % n, n + (i + 1) % n, n + i] for i in range(n)]
    vertices = np.array([[x, y, z] for z in (low, high) for x, y in outline], float)
    return Solid(vertices, [[0, *range(n - 1, 0, -1)], list(range(n, 2 * n)), *sides])


def box(low, high):
    return prism([(low[0], low[1]), (high[0], low[1]), (high[0], high[1]), (low[0], high[1])], low[2], high[2])


def _row(values):
    return " ".join(map(repr, np.asarray(values).tolist()))


def obj(nodes, relative=False):
    lines, before = [], 0
    for name, (vertices, faces) in nodes.items():
        first = -len(vertices) if relative else before + 1
        lines += [f"o {name}", *(f"v {_row(each)}" for each in vertices)]
        lines += [f"f {_row(np.add(face, first))}" for face in faces]
        before += len(vertices)
    return "\n".join([*lines, ""]).encode()


def ply(solid, form="ascii"):
    header = ["ply", f"format {form} 1.0", f"element vertex {len(solid.vertices)}", "property uchar red"]
    header += [*(f"property double {axis}" for axis in "xyz"), f"element face {len(solid.faces)}"]
    header += ["property list uchar int vertex_indices", "property short material", "end_header", ""]
    rows = [("Bddd", 7, *each) for each in solid.vertices.tolist()]
    rows += [(f"B{len(face)}ih", len(face), *face, 1) for face in solid.faces]
    if form == "ascii":
        return "\n".join([*header[:-1], *(" ".join(map(repr, row[1:])) for row in rows), ""]).encode()
    order = ">" if "big" in form else "<"
    return "\n".join(header).encode() + b"".join(struct.pack(order + layout, *row) for layout, *row in rows)


def text_stl(nodes):
    lines = []
    for name, (vertices, faces) in nodes.items():
        lines.append(f"solid {name}")
        for face in faces:
            lines += ["facet normal 0 0 0", "outer loop", *(f"vertex {_row(vertices[i])}" for i in face)]
            lines += ["endloop", "endfacet"]
        lines.append(f"endsolid {name}")
    return "\n".join([*lines, ""]).encode()


def binary_stl(solid):
    facets = (struct.pack("<12x9f2x", *solid.vertices[face].ravel()) for face in solid.faces)
    return b"solid, although binary".ljust(80) + struct.pack("<I", len(solid.faces)) + b"".join(facets)


class Gltf:
    """`header` is the JSON so far."""

    def __init__(self):
        self.data = b""
        self.header = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}
        self.header |= {key: [] for key in ("bufferViews", "accessors", "meshes", "nodes")}

    def _add(self, key, entry):
        self.header[key].append(entry)
        return len(self.header[key]) - 1

    def view(self, values, **keys):
        entry = {"buffer": 0, "byteOffset": len(self.data), "byteLength": values.nbytes, **keys}
        self.data += values.tobytes() + bytes(-values.nbytes % 4)
        return self._add("bufferViews", entry)

    def accessor(self, values, kind="float32", **keys):
        values = np.array(values, kind).reshape(len(values), -1)
        entry = {"componentType": _COMPONENTS[kind], "count": len(values), "type": _TYPES[values.shape[1]]}
        if values.shape[1] == 3:  # Each vertex is padded, as the format asks of small types.
            return self._add("accessors", entry | keys | {"bufferView": self._padded(values)})
        return self._add("accessors", entry | keys | {"bufferView": self.view(values)})

    def _padded(self, values):
        return self.view(np.pad(values, ((0, 0), (0, 1))), byteStride=4 * values.itemsize)

    def primitive(self, solid, kind="float32", **keys):
        corners = self.accessor(np.ravel(solid.fanned().faces), "uint32")
        return {"attributes": {"POSITION": self.accessor(solid.vertices, kind, **keys)}, "indices": corners}

    def node(self, *primitives, parent=None, **keys):
        number = self._add(
            "nodes", keys | ({"mesh": self._add("meshes", {"primitives": primitives})} if primitives else {})
        )
        above = (
            self.header["scenes"][0]["nodes"]
            if parent is None
            else self.header["nodes"][parent].setdefault("children", [])
        )
        above.append(number)
        return number

    def text(self):
        uri = f"data:application/octet-stream;base64,{base64.b64encode(self.data).decode()}"
        return json.dumps(self.header | {"buffers": [{"byteLength": len(self.data), "uri": uri}]}).encode()

    def binary(self):
        text = json.dumps(self.header | {"buffers": [{"byteLength": len(self.data)}]}).encode()
        chunks = ((b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.data))
        body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
        return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


def gltf(nodes):
    file = Gltf()
    for name, solid in nodes.items():
        file.node(file.primitive(solid), name=name)
    return file


def _properties(values):
    listed = [
        (
            "P",
            [
                key,
                "Vector3D" if np.ndim(each) else "int" if type(each) is int else "double",
                "",
                "",
                *np.ravel(each).tolist(),
            ],
            [],
        )
        for key, each in values.items()
    ]
    return ("Properties70", [], listed)


def _as_text(name, values, children):
    if values and isinstance(array := values[0], np.ndarray):
        return f"{name}: *{array.size} {{\na: {_row(array.ravel()).replace(' ', ',')}\n}}\n"
    inner = f" {{\n{''.join(_as_text(*each) for each in children)}}}" if children else ""
    return f"{name}: {', '.join(map(json.dumps, values))}{inner}\n"


def _packed(value):
    if isinstance(value, np.ndarray):
        code = "d" if value.dtype.kind == "f" else "i"
        data = zlib.compress(value.astype(f"<{code}").tobytes())
        return code.encode() + struct.pack("<III", value.size, 1, len(data)) + data
    if isinstance(value, str):
        data = "\0\1".join(value.split("::")[::-1]).encode()
        return b"S" + struct.pack("<I", len(data)) + data
    return b"L" + struct.pack("<q", value) if isinstance(value, int) else b"D" + struct.pack("<d", value)


def _as_binary(records, at, heading):
    data = b""
    for name, values, children in records:
        packed = b"".join(map(_packed, values))
        start = at + len(data) + heading.size + len(name) + len(packed)
        inner = _as_binary(children, start, heading) if children else b""
        data += heading.pack(start + len(inner), len(values), len(packed), len(name)) + name.encode() + packed + inner
    return data + bytes(heading.size)


class Fbx:
    def __init__(self, nodes=(), axes=Z_UP, unit=1.0):
        self._settings = _properties({**axes, "UnitScaleFactor": float(unit)})
        self._objects, self._links, self._ids = [], [], count(1)
        for name in nodes:
            self.node(name, nodes[name])

    def add(self, kind, name, subclass, parent, *children):
        number = next(self._ids)
        self._objects.append((kind, [number, f"{kind}::{name}", subclass], [("Version", [232], []), *children]))
        self._links.append(("C", ["OO", number, parent], []))
        return number

    def node(self, name, solid=None, parent=0, subclass="Mesh", properties=None):
        number = self.add("Model", name, subclass, parent, _properties(properties or {"InheritType": 1}))
        if solid is not None:
            corners = np.array([each for face in solid.faces for each in (*face[:-1], ~face[-1])])
            arrays = (("Vertices", [np.array(solid.vertices, float)], []), ("PolygonVertexIndex", [corners], []))
            self.add("Geometry", "", "Mesh", number, *arrays)
        return number

    def _records(self, version):
        return [
            ("FBXHeaderExtension", [], [("FBXVersion", [version], [])]),
            ("GlobalSettings", [], [self._settings]),
            ("Objects", [], self._objects),
            ("Connections", [], self._links),
        ]

    def text(self, version=7400):
        return "".join(["; FBX project file\n", *(_as_text(*each) for each in self._records(version))]).encode()

    def binary(self, version=7400):
        start = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", version)
        return start + _as_binary(
            self._records(version), len(start), struct.Struct("<QQQB" if version >= 7500 else "<IIIB")
        )
