"""Tagged properties, in the layout before Unreal 5.4 and in the one since."""

import struct
from typing import TYPE_CHECKING, Any, NamedTuple

from aimscope.reading.binary import BinaryError, Cursor
from aimscope.unreal.objects import UNKNOWN
from aimscope.unreal.schema import WANTED

if TYPE_CHECKING:
    from aimscope.unreal.package.package import Package

_DEEPEST = 16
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
    **dict.fromkeys(("Vector", "Rotator"), "<3r"),
    **dict.fromkeys(("Quat", "Vector4", "Plane"), "<4r"),
    **dict.fromkeys(("Vector4f", "LinearColor"), "<4f"),
    **{"Vector2D": "<2r", "Matrix": "<16r", "Box": "<6rB", "Vector3f": "<3f", "Vector2f": "<2f"},
    **{"Guid": "<4I", "Color": "<4B", "IntPoint": "<2i"},
}
"""`r` is the package's own size of number."""
_NAME, _TYPE, _SIZE_AND_FLAGS = struct.Struct("<ii"), struct.Struct("<i4xi"), struct.Struct("<iB")
_HAS_INDEX, _HAS_GUID, _HAS_EXTENSION, _IS_BINARY, _IS_TRUE, _IS_SKIPPED = 1, 2, 4, 8, 16, 32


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

    def __init__(self, package: "Package", wanted: frozenset[str] | None = None) -> None:
        self._package, self._wanted, self._depth = package, wanted or WANTED, 0

    def _new_tag(self, cursor: Cursor) -> _Tag:
        # Nearly all of a level's time goes here, so it reads without the cursor and checks the position once.
        data, names, position, types, waiting = cursor.data, self._package.names, cursor.position, [], 1
        try:
            while waiting > 0:
                name, children = _TYPE.unpack_from(data, position)
                types.append(names[name])
                position, waiting = position + 12, waiting + children - 1
            size, flags = _SIZE_AND_FLAGS.unpack_from(data, position)
        except (struct.error, IndexError):
            raise cursor.error("a property has no type") from None
        cursor.skip(position + 5 - cursor.position)
        if not flags & (_HAS_INDEX | _HAS_GUID | _HAS_EXTENSION):
            return _Tag(types, size, 0, flags)
        index = cursor.i32() if flags & _HAS_INDEX else 0
        cursor.skip(16 * bool(flags & _HAS_GUID))
        if flags & _HAS_EXTENSION and cursor.u8() & 2:
            cursor.skip(5)
        return _Tag(types, size, index, flags)

    def _old_tag(self, cursor: Cursor) -> _Tag:
        package = self._package
        kind, number, size, index = cursor.unpack("<iiii")
        types, flags = [kind := package.name(kind, number)], _IS_BINARY
        if kind == "BoolProperty":
            flags |= _IS_TRUE * bool(cursor.u8())
        elif kind in ("StructProperty", "ByteProperty", "EnumProperty", "ArrayProperty", "OptionalProperty"):
            types.append(package.read_name(cursor))
            cursor.skip(16 * (kind == "StructProperty" and package.v4 >= 441))
        elif kind in ("SetProperty", "MapProperty") and package.v4 >= 509:
            types += [package.read_name(cursor) for _ in range(1 + (kind == "MapProperty"))]
        if package.v4 >= 503 and cursor.u8():
            cursor.skip(16)
        if package.v5 == 1011 and cursor.u8() & 2:
            cursor.skip(5)
        return _Tag(types, size, index, flags)

    def tags(self, cursor: Cursor) -> dict[str, Any]:
        """Up to the tag named None. Of a fixed array it keeps the first element."""
        if self._depth > _DEEPEST:
            raise cursor.error("structs are nested too deeply")
        package, found = self._package, dict[str, Any]()
        read_tag = self._new_tag if package.v5 >= 1012 else self._old_tag
        while (key := package.name(*_NAME.unpack_from(cursor.data, cursor.skip(8))).lower()) != "none":
            types, size, index, flags = read_tag(cursor)
            start = cursor.skip(size)
            if key in self._wanted and not index and not flags & _IS_SKIPPED:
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
        return found

    def _value(self, cursor: Cursor, types: list[str], size: int, may_be_binary: bool, key: str) -> Any:
        package, kind = self._package, types[0]
        if kind == "StructProperty" and len(types) > 1:
            if may_be_binary and (layout := _BINARY_STRUCTS.get(types[1])):
                return cursor.unpack(layout.replace("r", package.real))
            if types[1] in ("SoftObjectPath", "SoftClassPath", "StringAssetReference"):
                return package.read_soft_path(cursor)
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
        if kind == "MapProperty" and key == "map":  # A mesh's sections, by number.
            cursor.skip_list(4)
            return [(cursor.skip(4), self.tags(cursor))[1] for _ in range(cursor.count(12))]
        raise cursor.error("a type is not known")

    def _array(self, cursor: Cursor, types: list[str], key: str) -> list[Any]:
        package, count = self._package, cursor.count(1)
        if types[0] == "StructProperty" and package.v5 < 1012:
            if package.v4 >= 500:
                cursor.skip(8)
                types = self._old_tag(cursor).types
            else:
                types = [types[0], "Vector" if key in ("vertexdata", "staticnavigablegeometry") else ""]
        size = cursor.left // max(count, 1)
        if types[0] == "ArrayProperty":
            raise cursor.error("a list holds lists")
        return [self._value(cursor, types, size, True, "") for _ in range(count)]
