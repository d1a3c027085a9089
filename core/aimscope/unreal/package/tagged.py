"""Tagged properties, in the layout before Unreal 5.4 and in the one since."""

import struct
from collections.abc import Container
from typing import Any, NamedTuple, Protocol

from aimscope.files.binary import BinaryError, Cursor
from aimscope.unreal.objects import UNKNOWN, ObjectRef
from aimscope.unreal.schema import OF_MAPS, OF_MATERIALS, WANTED

_DEEPEST = 16
_USUALLY_WANTED = WANTED | OF_MAPS | OF_MATERIALS
_NUMBERS = {
    "IntProperty": "<i",
    "FloatProperty": "<f",
    "DoubleProperty": "<d",
    "Int8Property": "<b",
    "Int16Property": "<h",
    "Int64Property": "<q",
    "UInt16Property": "<H",
    "UInt32Property": "<I",
    "UInt64Property": "<Q",
}
_REFERENCES = ("ObjectProperty", "ClassProperty", "InterfaceProperty", "WeakObjectProperty")
_SOFT_REFERENCES = ("SoftObjectProperty", "SoftClassProperty", "AssetObjectProperty")
_BINARY_STRUCTS = {
    "Vector": "<3r",
    "Rotator": "<3r",
    "Quat": "<4r",
    "Vector4": "<4r",
    "Plane": "<4r",
    "Vector2D": "<2r",
    "Matrix": "<16r",
    "Box": "<6rB",
    "Vector4f": "<4f",
    "LinearColor": "<4f",
    "Vector3f": "<3f",
    "Vector2f": "<2f",
    "Guid": "<4I",
    "Color": "<4B",
    "IntPoint": "<2i",
    "RichCurveKey": "<3B6f",
}
"""The layouts of the structs that are saved whole. `r` is the package's own size of number."""
_NAME = struct.Struct("<ii")
_TYPE = struct.Struct("<i4xi")
_SIZE_AND_FLAGS = struct.Struct("<iB")

# The flags of a tag.
_HAS_INDEX = 1
_HAS_GUID = 2
_HAS_EXTENSION = 4
_IS_BINARY = 8
_IS_TRUE = 16
_IS_SKIPPED = 32


class _EveryName:
    """A container of all names."""

    def __contains__(self, name: object) -> bool:
        return True


EVERY_PROPERTY: Container[str] = _EveryName()
"""Asks a reader for all the properties of an object, such as a Blueprint's variables."""


class PackageTables(Protocol):
    """What reading properties needs of their package: its versions, and its tables of names and references."""

    v4: int
    v5: int
    real: str
    """The `struct` letter of a vector's numbers."""
    names: list[str]

    def name(self, index: int, number: int = 0) -> str:
        """Returns the name at `index` in the table of names, with the suffix that `number` stands for."""

    def read_name(self, cursor: Cursor) -> str:
        """Reads a name's index and number at `cursor`, and returns the name as text."""

    def read_reference(self, cursor: Cursor) -> ObjectRef | None:
        """Reads a reference to an import or an export at `cursor`. A null one gives None."""

    def read_soft_path(self, cursor: Cursor) -> ObjectRef | None:
        """Reads a soft reference at `cursor`. A null one gives None."""


class _Tag(NamedTuple):
    """The header of one tagged property."""

    types: list[str]
    """The property's type, then what it is of: `["ArrayProperty", "StructProperty", "KBoxElem"]`."""
    size: int
    index_in_array: int
    flags: int


class TagReader:
    """Reads the wanted properties and steps over the rest. A value that fails is UNKNOWN, and spoils no other."""

    __slots__ = ("_depth", "_package", "_wanted")

    def __init__(self, package: PackageTables, wanted: Container[str] | None = None) -> None:
        self._package = package
        self._wanted = wanted or _USUALLY_WANTED
        self._depth = 0

    def _new_tag(self, cursor: Cursor) -> _Tag:
        """Reads the part of a tag that follows its name, in the layout since Unreal 5.4."""
        # Nearly all of a level's time goes here, so it reads without the cursor and checks the position once.
        data = cursor.data
        position = cursor.position
        names = self._package.names
        types = []
        types_left = 1
        try:
            while types_left > 0:
                name, children = _TYPE.unpack_from(data, position)
                types.append(names[name])
                position += 12
                types_left += children - 1
            size, flags = _SIZE_AND_FLAGS.unpack_from(data, position)
        except (struct.error, IndexError):
            raise cursor.error("a property has no type") from None
        cursor.skip(position + 5 - cursor.position)
        if not flags & (_HAS_INDEX | _HAS_GUID | _HAS_EXTENSION):
            return _Tag(types, size, 0, flags)
        index = cursor.i32() if flags & _HAS_INDEX else 0
        if flags & _HAS_GUID:
            cursor.skip(16)
        if flags & _HAS_EXTENSION and cursor.u8() & 2:
            cursor.skip(5)
        return _Tag(types, size, index, flags)

    def _old_tag(self, cursor: Cursor) -> _Tag:
        """Reads the part of a tag that follows its name, in the layout before Unreal 5.4."""
        package = self._package
        name_index, name_number, size, index = cursor.unpack("<iiii")
        kind = package.name(name_index, name_number)
        types = [kind]
        flags = _IS_BINARY
        if kind == "BoolProperty":
            if cursor.u8():
                flags |= _IS_TRUE
        elif kind in ("StructProperty", "ByteProperty", "EnumProperty", "ArrayProperty", "OptionalProperty"):
            types.append(package.read_name(cursor))
            if kind == "StructProperty" and package.v4 >= 441:
                cursor.skip(16)
        elif kind in ("SetProperty", "MapProperty") and package.v4 >= 509:
            types.append(package.read_name(cursor))
            if kind == "MapProperty":
                types.append(package.read_name(cursor))
        if package.v4 >= 503 and cursor.u8():
            cursor.skip(16)
        if package.v5 == 1011 and cursor.u8() & 2:
            cursor.skip(5)
        return _Tag(types, size, index, flags)

    def tags(self, cursor: Cursor) -> dict[str, Any]:
        """Reads properties up to the tag named None, and returns the wanted ones by their names in lower case.

        A later element of a fixed array is named as in `floatcurves[1]`. Raises BinaryError if a tag itself is damaged.
        """
        if self._depth > _DEEPEST:
            raise cursor.error("structs are nested too deeply")
        package = self._package
        found: dict[str, Any] = {}
        read_tag = self._new_tag if package.v5 >= 1012 else self._old_tag
        while True:
            key = package.name(*_NAME.unpack_from(cursor.data, cursor.skip(8))).lower()
            if key == "none":
                return found
            types, size, index, flags = read_tag(cursor)
            start = cursor.skip(size)
            if index:
                key = f"{key}[{index}]"
            if key in self._wanted and not flags & _IS_SKIPPED:
                if types[0] == "BoolProperty":
                    found[key] = bool(flags & _IS_TRUE)
                    continue
                inside = Cursor(cursor.data, start, cursor.position)
                self._depth += 1
                try:
                    found[key] = self._value(inside, types, size, flags & _IS_BINARY != 0, key)
                    inside.expect_end("a value")
                except BinaryError:
                    found[key] = UNKNOWN
                self._depth -= 1

    def _value(self, cursor: Cursor, types: list[str], size: int, may_be_binary: bool, key: str) -> Any:
        """Reads one value of the type that `types` spells. Raises BinaryError if the type is not known."""
        package = self._package
        kind = types[0]
        if kind == "StructProperty" and len(types) > 1:
            layout = _BINARY_STRUCTS.get(types[1]) if may_be_binary else None
            if layout:
                return cursor.unpack(layout.replace("r", package.real))
            if types[1] in ("SoftObjectPath", "SoftClassPath", "StringAssetReference"):
                return package.read_soft_path(cursor)
            if types[1] == "EdGraphPinType":  # Its layout is the pin reader's to know.
                return cursor.take(cursor.left)
            return self.tags(cursor)
        if kind in _REFERENCES:
            return package.read_reference(cursor)
        if kind in ("NameProperty", "EnumProperty") or (kind == "ByteProperty" and size == 8):
            return package.read_name(cursor)
        if kind == "StrProperty":
            return cursor.string()
        if kind in _NUMBERS:
            return cursor.unpack(_NUMBERS[kind])[0]
        if kind in ("ByteProperty", "BoolProperty"):
            return cursor.u8()
        if kind in _SOFT_REFERENCES:
            return package.read_soft_path(cursor)
        if kind == "ArrayProperty" and len(types) > 1 and types[1] != kind:
            return self._array(cursor, types[1:], key)
        if kind == "MapProperty" and key == "map":
            return self._mesh_sections(cursor)
        raise cursor.error("a type is not known")

    def _mesh_sections(self, cursor: Cursor) -> list[dict[str, Any]]:
        """Reads the map of a mesh's sections, and returns its values, each with its numeric key under "key"."""
        cursor.skip_list(4)
        sections = []
        for _ in range(cursor.count(12)):
            [key] = cursor.unpack("<I")
            sections.append({**self.tags(cursor), "key": key})
        return sections

    def _array(self, cursor: Cursor, types: list[str], key: str) -> list[Any]:
        """Reads a list whose items are of the type that `types` spells.

        In the oldest files only `key` tells the struct.
        """
        package = self._package
        count = cursor.count(1)
        if types[0] == "StructProperty" and package.v5 < 1012:
            if package.v4 >= 500:
                cursor.skip(8)
                types = self._old_tag(cursor).types
            elif key == "keys" and cursor.left == count * struct.calcsize(_BINARY_STRUCTS["RichCurveKey"]):
                types = [types[0], "RichCurveKey"]
            else:
                types = [types[0], "Vector" if key in ("vertexdata", "staticnavigablegeometry") else ""]
        size = cursor.left // max(count, 1)
        if types[0] == "ArrayProperty":
            raise cursor.error("a list holds lists")
        return [self._value(cursor, types, size, True, "") for _ in range(count)]
