"""A package: its tables of names, imports and exports. An export's properties are read when they are asked for."""

import re
import struct
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from aimscope.reading.binary import BinaryError, Cursor
from aimscope.reading.limits import NESTING, PACKAGE_MEGABYTES
from aimscope.reading.windows_files import open_to_read
from aimscope.unreal.objects import ObjectRef, UObject
from aimscope.unreal.package.faults import PackageError
from aimscope.unreal.package.summary import NEWEST_VERSION, Offsets, newer_version, read_offsets, read_summary
from aimscope.unreal.package.tagged import TagReader

_SHORT_NAME = re.compile(r"[^\0]\0\0\0([^\0]*)\0....", re.DOTALL)
_LONGEST_NAME_TABLE_ROW = 1100


@cache
def _layouts(v4: int, v5: int) -> tuple[struct.Struct, struct.Struct]:
    """An import's class, outer and name; and an export's class, super, outer, name, size, offset and first property."""
    imports = f"<8xiiiii{8 * (v4 >= 520) + 4 * (v5 >= 1003)}x"
    unused = 16 + 16 * (v5 < 1005) + 4 * ((v5 >= 1006) + (v4 >= 365) + (v4 >= 485) + (v5 >= 1003)) + 20 * (v4 >= 507)
    exports = f"<ii{4 * (v4 >= 508)}xiii4x{'qq' if v4 >= 511 else 'ii'}{unused}x{'q8x' if v5 >= 1010 else ''}"
    return struct.Struct(imports), struct.Struct(exports)


class Export(UObject):
    """One object of a package."""

    __slots__ = ("_properties", "_row", "_tail", "class_path", "index", "name", "package")

    def __init__(self, package: "Package", index: int, row: tuple[int, ...]) -> None:
        self.package, self.index, self._row = package, index, row
        self.name = package.name(row[3], row[4])
        self.class_path = package.path_text(row[0])
        self._properties: dict[str, Any] | None = None
        self._tail = 0

    @property
    def outer(self) -> "Export | None":
        return self.package.export(self._row[2]) if self._row[2] > 0 else None

    @property
    def super_path(self) -> str:
        return self.package.path_text(self._row[1])

    @property
    def children(self) -> Sequence["Export"]:
        return self.package.exports_under(self.index)

    @property
    def properties(self) -> Mapping[str, Any]:
        if self._properties is None:
            self._properties = self.read_properties()
        return self._properties

    def read_properties(self, wanted: frozenset[str] | None = None) -> dict[str, Any]:
        """Those of the schema, or else those `wanted`."""
        size, offset, *start = self._row[5:]
        cursor = Cursor(self.package.data, offset + sum(start), offset + size)
        if self.package.v5 >= 1011 and cursor.u8() & 2:
            cursor.skip(1)
        properties = TagReader(self.package, wanted).tags(cursor)
        self._tail = cursor.position
        return properties

    def tail(self) -> Cursor:
        """The binary data that its class saves after its properties."""
        _ = self.properties
        cursor = Cursor(self.package.data, self._tail, self._row[5] + self._row[6])
        if cursor.i32():
            cursor.skip(16)
        return cursor


class Package:
    """One file, held in memory so that it is never kept open. `path` is its name in Unreal, as `/Game/Maps/Flat`."""

    def __init__(self, data: bytes, path: str) -> None:
        self.data, self.path = data, path
        self.summary = summary = read_summary(data)
        self.v4, self.v5, self.custom = summary.v4, summary.v5, summary.custom
        self.real = "d" if self.v5 >= 1004 else "f"
        """The `struct` letter of a vector's numbers."""
        imports, exports = _layouts(self.v4, self.v5)
        try:
            self.names = self._read_names()
            self._imports = self._rows(imports, *summary.imports)
            self._exports = self._rows(exports, *summary.exports)
            if any(row[5] < 0 or not 0 <= row[6] <= len(data) - row[5] for row in self._exports):
                raise BinaryError("the data is cut short", len(data))
            if self._imports and summary.imports[1] + len(self._imports) * imports.size != summary.exports[1]:
                raise BinaryError("the imports do not end where they should", summary.exports[1])
        except BinaryError:
            if self.v5 > NEWEST_VERSION:
                raise newer_version(self.v5) from None
            raise
        self._objects: dict[int, Export] = {}
        self._under: dict[int, list[int]] = {}
        for index, row in enumerate(self._exports, 1):
            self._under.setdefault(row[2], []).append(index)

    @staticmethod
    def from_file(file: str, path: str) -> "Package":
        try:
            with open_to_read(file) as stream:
                if stream.seek(0, 2) > PACKAGE_MEGABYTES.most * 1_000_000:
                    raise PackageError("too-large", f"is too large. {PACKAGE_MEGABYTES.message.removesuffix('.')}")
                stream.seek(0)
                data = stream.read()
        except FileNotFoundError:
            raise PackageError("missing-file", "is not on disk") from None
        except OSError as error:
            raise PackageError("unreadable", f"cannot be read ({error.strerror})") from None
        return Package(data, path)

    def _rows(self, layout: struct.Struct, count: int, offset: int) -> list[tuple[int, ...]]:
        return list(layout.iter_unpack(Cursor(self.data, offset).take(count * layout.size)))

    def _read_names(self) -> list[str]:
        summary, (count, offset) = self.summary, self.summary.names
        ends = [each for _, each in (summary.soft_paths, summary.text, summary.imports) if each > offset]
        if self.v4 >= 504 and ends and min(ends) - offset < count * _LONGEST_NAME_TABLE_ROW:
            # One pass in C reads a table of short Latin-1 names, which is nearly every table.
            names = _SHORT_NAME.findall(self.data[offset : min(ends)].decode("latin-1"))
            if len(names) == count and sum(map(len, names)) + 9 * count == min(ends) - offset:
                return names
        cursor, hashes = Cursor(self.data, offset), 4 * (self.v4 >= 504)
        if not 0 <= 4 * count <= cursor.left:
            raise cursor.error("a list is longer than the data")
        return [(cursor.string(), cursor.skip(hashes))[0] for _ in range(count)]

    @cached_property
    def offsets(self) -> Offsets:
        return read_offsets(self.data, self.summary)

    def name(self, index: int, number: int = 0) -> str:
        if not 0 <= index < len(self.names):
            raise BinaryError("a name is not in the table", self.summary.names[1])
        return f"{self.names[index]}_{number - 1}" if number else self.names[index]

    def read_name(self, cursor: Cursor) -> str:
        return self.name(*cursor.unpack("<ii"))

    def export(self, index: int) -> Export:
        """Counted from 1, as references do."""
        if (found := self._objects.get(index)) is None:
            if not 0 < index <= len(self._exports):
                raise BinaryError("an object is not in the table", self.summary.exports[1])
            found = self._objects[index] = Export(self, index, self._exports[index - 1])
        return found

    def forget_objects(self) -> None:
        """They refer back to it. Without them it is freed at once, and not at the next collection of cycles."""
        self._objects.clear()

    def exports_under(self, outer: int) -> list[Export]:
        """0 gives the top-level ones."""
        return list(map(self.export, self._under.get(outer, ())))

    def external_actors(self) -> list[Export]:
        """Those whose outer is a level in another file."""
        levels = (outer for outer in self._under if -len(self._imports) <= outer < 0)
        return [
            each
            for outer in levels
            if self.name(*self._imports[-outer - 1][:2]) == "Level"
            for each in self.exports_under(outer)
        ]

    def level_of(self, actor: Export) -> str:
        """The map that an external actor belongs to."""
        return self.names_of(self._exports[actor.index - 1][2])[0]

    def names_of(self, ref: int, *, stay_in_file: bool = False) -> tuple[str, ...]:
        """The package, the outers and the name of an import or an export."""
        chain: list[str] = []
        while ref:
            if not -len(self._imports) <= ref <= len(self._exports) or len(chain) > NESTING.most:
                raise BinaryError("an object is not in the table", self.summary.imports[1])
            row, is_export = (self._exports[ref - 1], True) if ref > 0 else (self._imports[-ref - 1], False)
            chain.append(self.name(row[3], row[4]))
            ref = row[2]
            if is_export and (ref == 0 or (stay_in_file and ref < 0)):
                return (self.path, *reversed(chain))
        return tuple(reversed(chain))

    def path_text(self, ref: int) -> str:
        return ".".join(self.names_of(ref))

    def reference(self, ref: int) -> ObjectRef | None:
        if ref == 0:
            return None
        return ObjectRef(self.names_of(ref, stay_in_file=True), self.export(ref) if ref > 0 else None)

    def read_reference(self, cursor: Cursor) -> ObjectRef | None:
        return self.reference(cursor.i32())

    def find(self, names: Sequence[str]) -> Export | None:
        """By its outers in this file and its name, in any letter case."""
        found = [index for outer, indices in self._under.items() if outer <= 0 for index in indices]
        for depth, name in enumerate(names):
            among = [each for index in found for each in self._under.get(index, ())] if depth else found
            found = [
                index for index in among if self.name(*self._exports[index - 1][3:5]).casefold() == name.casefold()
            ]
        return self.export(found[0]) if found and names else None

    def _soft_path(self, cursor: Cursor) -> ObjectRef | None:
        if self.v5 >= 1007:
            names = [self.read_name(cursor), self.read_name(cursor), cursor.string()]
        else:
            names = (
                [*self.read_name(cursor).split("."), cursor.string()] if self.v4 >= 514 else cursor.string().split(".")
            )
        return ObjectRef(tuple(filter(None, names))) if names[0] not in ("", "None") else None

    @cached_property
    def _soft_paths(self) -> list[ObjectRef | None]:
        count, offset = self.summary.soft_paths
        cursor = Cursor(self.data, offset)
        return [self._soft_path(cursor) for _ in range(count)]

    def read_soft_path(self, cursor: Cursor) -> ObjectRef | None:
        if not self.summary.soft_paths[0]:
            return self._soft_path(cursor)
        if not 0 <= (index := cursor.i32()) < len(self._soft_paths):
            raise cursor.error("a path is not in the table")
        return self._soft_paths[index]

    def asset_tags(self) -> dict[str, str]:
        """What the editor noted about the package's assets."""
        cursor, tags = Cursor(self.data, self.offsets.asset_tags), dict[str, str]()
        cursor.skip(8 * (self.v4 >= 521))
        for _ in range(cursor.count(12)):
            cursor.string()
            cursor.string()
            for _ in range(cursor.count(8)):
                tags.setdefault(cursor.string(), cursor.string())
        return tags
