"""Lays objects out as an editor package, in the layout of Unreal 5.7, 5.1, 5.0 Early Access or 4.27."""

import struct
from typing import NamedTuple

from aimscope.unreal.package.summary import CUSTOM_GUIDS, guid_bytes


class Version(NamedTuple):
    legacy: int
    v4: int
    v5: int
    custom: dict


_SETTLED = {"editor": 40, "framework": 37, "core": 4, "blueprints": 10}
UE57 = Version(
    -9, 522, 1018, _SETTLED | {"main": 207, "branch": 17, "season": 13, "stream5": 121, "rendering": 49, "release": 44}
)
UE51 = Version(-8, 522, 1008, _SETTLED | {"main": 80, "branch": 6, "stream5": 88, "rendering": 46, "release": 44})
UE427 = Version(-7, 522, 0, _SETTLED | {"main": 31, "rendering": 44, "release": 43})
EARLY_ACCESS = Version(-7, 522, 0, _SETTLED | {"main": 44, "stream5": 26, "rendering": 44, "release": 43})


def pack(layout, *values):
    return struct.pack(f"<{layout}", *values)


def string(text):
    if text.isascii():
        return pack("i", len(text) + 1) + text.encode() + b"\0" if text else pack("i", 0)
    return pack("i", -len(data := f"{text}\0".encode("utf-16-le")) // 2) + data


def listed(items):
    items = list(items)
    return pack("i", len(items)) + b"".join(items)


def block(size, data):
    return pack("ii", size, len(data) // size) + data


def custom_table(version):
    return listed(guid_bytes(CUSTOM_GUIDS[name]) + pack("i", number) for name, number in version.custom.items())


class Name(str):
    """A value of the name table. Plain text is a string property."""


class Soft(str):
    """A soft path, as `/Game/Maps/Shed.Shed`."""


class Ref(str):
    """An object of another package, as `/Game/Meshes/SM_Door.SM_Door`."""


class Binary(NamedTuple):
    """A struct that is saved as bare numbers. In `layout`, `r` is the package's own size of number."""

    kind: str
    layout: str
    values: tuple


def vector(*values):
    return Binary("Vector", "3r", values)


def rotator(*values):
    return Binary("Rotator", "3r", values)


class Object:
    """An export. A dict among its properties is a tagged struct, and `tail` gives the bytes that follow them."""

    def __init__(self, package, name, kind, outer, properties):
        self.package, self.name, self.kind, self.outer, self.properties = package, name, kind, outer, properties
        self.parent_class, self.tail = None, lambda: b""

    def add(self, name, kind, **properties):
        return self.package.add(name, kind, self, **properties)


_TYPES = {bool: "Bool", int: "Int", float: "Float", str: "Str", Name: "Name", Soft: "SoftObject", list: "Array"}


def _type_of(value):
    if isinstance(value, dict | Binary):
        return ["StructProperty", value.kind if isinstance(value, Binary) else "Fields"]
    own = f"{_TYPES.get(type(value), 'Object')}Property"
    return [own, *_type_of(value[0] if value else 0)] if isinstance(value, list) else [own]


class PackageWriter:
    def __init__(self, path, version=UE57):
        self.path, self.version, self.real = path, version, "d" if version.v5 >= 1004 else "f"
        self.objects, self.asset_tags = [], {}
        self.thumbnail = b""
        """Its width, height and size, and then its picture."""
        self._names, self._imports, self._bulk, self._payloads = {}, {}, b"", []
        self._early_payload, self._early_offset = b"", 0

    def add(self, name, kind, outer=None, **properties):
        """`kind` is a class's path, or the name of one of the engine's."""
        kind = Ref(kind if "/" in kind else f"/Script/Engine.{kind}")
        self.objects.append(Object(self, name, kind, outer, properties))
        return self.objects[-1]

    def name(self, text):
        stem, _, number = text.rpartition("_")
        is_numbered = stem and number.isdigit() and str(int(number)) == number and int(number) < 2**31 - 1
        index = self._names.setdefault(stem if is_numbered else text, len(self._names))
        return pack("ii", index, int(number) + 1 if is_numbered else 0)

    def _import(self, path):
        if path not in self._imports:
            outer, _, name = path.rpartition(".")
            kind = "Level" if name == "PersistentLevel" else "Object" if outer else "Package"
            row = self.name("/Script/Engine") + self.name(kind) + pack("i", self._import(outer) if outer else 0)
            row += self.name(name) + self.name("None") + bytes(4 * (self.version.v5 >= 1003))
            self._imports[path] = (-len(self._imports) - 1, row)
        return self._imports[path][0]

    def ref(self, target):
        if isinstance(target, Object) and target.package is not self:
            target = path_of(target)
        return pack(
            "i", self._import(target) if isinstance(target, str) else self.objects.index(target) + 1 if target else 0
        )

    def bulk_record(self, data, count, flags=1):
        record = pack("Iiiq", flags, count, len(data), len(self._bulk))
        self._bulk += data
        return record

    def payload_record(self, stored, raw_size):
        self._payloads.append(stored)
        return pack("I16s20sq", 0x200, b"", pack("i", len(self._payloads)), raw_size)

    def early_payload_record(self, stored, raw_size, is_packed):
        """Gives Early Access's record, whose data goes to the end of the file."""
        self._early_payload = stored
        return pack("16sqiiq", b"", raw_size, 0, is_packed, self._early_offset) + bytes(20)

    def _tag(self, key, value, data):
        types = _type_of(value)
        if self.version.v5 >= 1012:
            tree = b"".join(self.name(each) + pack("i", i + 1 < len(types)) for i, each in enumerate(types))
            return (
                self.name(key)
                + tree
                + pack("iB", len(data), 8 * isinstance(value, Binary) + 16 * (value is True))
                + data
            )
        extra = pack("B", value) if isinstance(value, bool) else self.name(types[1]) if len(types) > 1 else b""
        extra += bytes(16 * (types[0] == "StructProperty") + 1)
        return self.name(key) + self.name(types[0]) + pack("ii", len(data), 0) + extra + data

    def _value(self, value):
        match value:
            case bool():
                return b""
            case int() | float():
                return pack("i" if isinstance(value, int) else "f", value)
            case Binary():
                return pack(value.layout.replace("r", self.real), *value.values)
            case dict():
                return self.tags(value)
            case Name():
                return self.name(value)
            case Soft():
                return b"".join(map(self.name, value.split(".") if self.version.v5 >= 1007 else [value])) + string("")
            case Ref() | Object() | None:
                return self.ref(value)
            case str():
                return string(value)
        items = b"".join(map(self._value, value))
        is_named = self.version.v5 < 1012 and value and isinstance(value[0], dict | Binary)
        return pack("i", len(value)) + (self._tag("Items", value[0], items) if is_named else items)

    def tags(self, properties):
        return b"".join(self._tag(key, each, self._value(each)) for key, each in properties.items()) + self.name("None")

    def _export_row(self, each, size, offset):
        v5 = self.version.v5
        row = self.ref(each.kind) + self.ref(each.parent_class) + pack("i", 0) + self.ref(each.outer)
        unused = 44 + 16 * (v5 < 1005) + 4 * (v5 >= 1006) + 4 * (v5 >= 1003) + 16 * (v5 >= 1010)
        return row + self.name(each.name) + pack("Iqq", 0, size, offset) + bytes(unused)

    def _summary(self, names=0, imports=0, exports=0, tags=0, thumbnails=0, bulk=0, trailer=0):
        legacy, v4, v5, _ = self.version
        data = pack("Iiii", 0x9E2A83C1, legacy, 864, v4) + pack("i", v5) * (legacy <= -8) + bytes(4 + 24 * (v5 >= 1016))
        data += custom_table(self.version) + bytes(4 * (v5 < 1016)) + string(self.path)
        data += pack("Iii", 0, len(self._names), names) + bytes(8 * (v5 >= 1008)) + string("") + bytes(8)
        data += pack("4i", len(self.objects), exports, len(self._imports), imports)
        data += bytes(16 * (v5 >= 1015) + 4 * (v5 >= 1014)) + pack("i", tags) + bytes(12)
        data += pack("i", thumbnails) + bytes(8 * (v5 >= 1018))
        data += bytes(16 * (v5 < 1016) + 16 + 4 + 2 * 14 + 16) + pack("iq", tags, bulk) + bytes(16 + 4 * (v5 >= 1001))
        return data + pack("q", trailer) * (v5 >= 1002) + bytes(4 * (v5 >= 1009))

    def _trailer(self):
        entries, offset = b"", 0
        for number, stored in enumerate(self._payloads, 1):
            entries += pack("20sq21x", pack("i", number), offset)
            offset += len(stored)
        header = pack("QiIQi", 0xD1C43B2E80A5F697, 2, 28 + len(entries), offset, len(self._payloads))
        return header + entries + b"".join(self._payloads) if self.version.v5 >= 1002 else b""

    def to_bytes(self):
        data = self._laid_out()
        if self._early_payload:  # Its record holds an offset in the file, which only a first pass can tell.
            self._early_offset = len(data)
            data = self._laid_out() + self._early_payload
        return data

    def _laid_out(self):
        self._bulk, self._payloads = b"", []
        control = bytes(self.version.v5 >= 1011)
        bodies = [control + self.tags(each.properties) + bytes(4) + each.tail() for each in self.objects]
        # The first pass fills the tables of names and imports, and gives the size of the table of exports.
        rows_size = sum(len(self._export_row(each, 0, 0)) for each in self.objects)
        pairs = listed(string(key) + string(value) for key, value in self.asset_tags.items())
        tables = [
            b"".join(string(name) + bytes(4) for name in self._names),
            b"".join(row for _, row in self._imports.values()),
            bytes(rows_size),
            bytes(8) + listed([string("Asset") + string("Class") + pairs]),
            self._thumbnail_table(0) + self.thumbnail,
        ]
        starts = [len(self._summary())]
        for each in (*tables, *bodies, self._bulk):
            starts.append(starts[-1] + len(each))
        tables[2] = b"".join(map(self._export_row, self.objects, map(len, bodies), starts[5:]))
        tables[4] = self._thumbnail_table(starts[5] - len(self.thumbnail)) + self.thumbnail
        summary = self._summary(*starts[:4], starts[4] if self.thumbnail else 0, *starts[-2:])
        return b"".join([summary, *tables, *bodies, self._bulk, self._trailer()])

    def _thumbnail_table(self, offset):
        return listed([string("Class") + string("Asset") + pack("i", offset)]) if self.thumbnail else b""


def path_of(target):
    above = (
        target.outer
        if isinstance(target.outer, str)
        else path_of(target.outer)
        if target.outer
        else target.package.path
    )
    return Ref(f"{above}.{target.name}")
