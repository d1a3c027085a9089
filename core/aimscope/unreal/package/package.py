"""A package: its tables of names, imports and exports. An export's properties are read when they are asked for."""

import re
import struct
from collections.abc import Container, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from aimscope.files.binary import BinaryError, Cursor
from aimscope.files.limits import NESTING, PACKAGE_MEGABYTES
from aimscope.files.windows_files import open_to_read
from aimscope.unreal.objects import ObjectRef, UObject
from aimscope.unreal.package.faults import PackageError
from aimscope.unreal.package.summary import (
    NEWEST_VERSION,
    Offsets,
    newer_version,
    read_offsets,
    read_summary,
    size_of_fields,
)
from aimscope.unreal.package.tagged import TagReader

_SHORT_NAME = re.compile(r"[^\0]\0\0\0([^\0]*)\0....", re.DOTALL)
_SHORT_NAME_OVERHEAD = 9
"""The bytes around a short name's letters: its length, its closing zero and its hashes."""
_LONGEST_NAME_TABLE_ROW = 1100

# The fields of a row, which is a plain tuple for speed. An import has its outer and its name where an export does.
_CLASS, _SUPER, _OUTER, _NAME, _NAME_NUMBER, _SIZE, _OFFSET = range(7)


@cache
def _layouts(v4: int, v5: int) -> tuple[struct.Struct, struct.Struct]:
    """Returns the layouts of an import's row and of an export's row in a package of these versions.

    An import gives its class's name, its outer and its name. An export gives its class, super, outer, name, size and
    offset, and in newer versions where its properties start.
    """
    after_import = size_of_fields((8, v4 >= 520), (4, v5 >= 1003))
    template = 4 if v4 >= 508 else 0
    size_and_offset = "qq" if v4 >= 511 else "ii"
    unused = 16 + size_of_fields(
        (16, v5 < 1005), (4, v5 >= 1006), (4, v4 >= 365), (4, v4 >= 485), (4, v5 >= 1003), (20, v4 >= 507)
    )
    properties_start = "q8x" if v5 >= 1010 else ""
    return (
        struct.Struct(f"<8xiiiii{after_import}x"),
        struct.Struct(f"<ii{template}xiii4x{size_and_offset}{unused}x{properties_start}"),
    )


class Export(UObject):
    """One object of a package."""

    __slots__ = ("_properties", "_row", "_tail", "class_path", "index", "name", "package")

    def __init__(self, package: "Package", index: int, row: tuple[int, ...]) -> None:
        self.package = package
        self.index = index
        self._row = row
        self.name = package.name(row[_NAME], row[_NAME_NUMBER])
        self.class_path = package.path_text(row[_CLASS])
        self._properties: dict[str, Any] | None = None
        self._tail = 0

    @property
    def outer(self) -> "Export | None":
        """Returns the export that contains this one, or None if no object in the same file does."""
        outer = self._row[_OUTER]
        return self.package.export(outer) if outer > 0 else None

    @property
    def super_path(self) -> str:
        """Returns the path of the parent class if this export is a class, and otherwise ""."""
        return self.package.path_text(self._row[_SUPER])

    @property
    def children(self) -> Sequence["Export"]:
        """Returns the exports that this one directly contains."""
        return self.package.exports_under(self.index)

    @property
    def properties(self) -> Mapping[str, Any]:
        """Returns the export's own values of the schema's properties. They are read from the data at first use."""
        if self._properties is None:
            self._properties = self.read_properties()
        return self._properties

    def read_properties(self, wanted: Container[str] | None = None) -> dict[str, Any]:
        """Reads afresh the properties whose lower-case names are `wanted`, or by default those of the schema."""
        size, offset, *properties_start = self._row[_SIZE:]
        cursor = Cursor(self.package.data, offset + sum(properties_start), offset + size)
        if self.package.v5 >= 1011 and cursor.u8() & 2:
            cursor.skip(1)
        properties = TagReader(self.package, wanted).tags(cursor)
        self._tail = cursor.position
        return properties

    def tail(self) -> Cursor:
        """Returns a new cursor over the binary data that the export's class saves after its properties."""
        if not self._tail:
            _ = self.properties  # Reading them finds where they end.
        cursor = Cursor(self.package.data, self._tail, self._row[_OFFSET] + self._row[_SIZE])
        has_guid = cursor.i32()
        if has_guid:
            cursor.skip(16)
        return cursor


class Package:
    """One file, held in memory so that it is never kept open.

    `path` is its name in Unreal, as `/Game/Maps/Flat`. A `ref` is a reference as the file saves it: n is the nth
    export, -n the nth import, and 0 is null.
    """

    def __init__(self, data: bytes, path: str, file_size: int = 0) -> None:
        """Reads the tables. With `file_size`, `data` need hold no more than those, and no properties can be read."""
        self.data = data
        self.path = path
        self.summary = summary = read_summary(data)
        self.v4 = summary.v4
        self.v5 = summary.v5
        self.custom = summary.custom
        self.real = "d" if self.v5 >= 1004 else "f"
        """The `struct` letter of a vector's numbers."""
        imports, exports = _layouts(self.v4, self.v5)
        try:
            self.names = self._read_names()
            self._imports = self._rows(imports, *summary.imports)
            self._exports = self._rows(exports, *summary.exports)
            size = file_size or len(data)
            if any(row[_SIZE] < 0 or not 0 <= row[_OFFSET] <= size - row[_SIZE] for row in self._exports):
                raise BinaryError("the data is cut short", len(data))
            if self._imports and summary.imports[1] + len(self._imports) * imports.size != summary.exports[1]:
                raise BinaryError("the imports do not end where they should", summary.exports[1])
        except BinaryError:
            if self.v5 > NEWEST_VERSION:
                raise newer_version(self.v5) from None
            raise
        self._objects: dict[int, Export] = {}
        self._under: dict[int, list[int]] = {}
        """The indices of the exports, by the ref of their outer."""
        for index, row in enumerate(self._exports, 1):
            self._under.setdefault(row[_OUTER], []).append(index)

    @staticmethod
    def from_file(file: str, path: str) -> "Package":
        """Reads the whole of `file` as the package whose name in Unreal is `path`. Raises one of READ_FAULTS."""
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
        """Reads a table of `count` rows that starts at `offset`."""
        return list(layout.iter_unpack(Cursor(self.data, offset).take(count * layout.size)))

    def _read_names(self) -> list[str]:
        """Reads the table of names."""
        summary = self.summary
        count, offset = summary.names
        has_hashes = self.v4 >= 504
        later_tables = [start for _, start in (summary.soft_paths, summary.text, summary.imports) if start > offset]
        if has_hashes and later_tables:
            size = min(later_tables) - offset
            if size < count * _LONGEST_NAME_TABLE_ROW:
                # One pass in C reads a table of short Latin-1 names, which is nearly every table.
                names = _SHORT_NAME.findall(self.data[offset : offset + size].decode("latin-1"))
                if len(names) == count and sum(map(len, names)) + _SHORT_NAME_OVERHEAD * count == size:
                    return names
        cursor = Cursor(self.data, offset)
        if not 0 <= 4 * count <= cursor.left:
            raise cursor.error("a list is longer than the data")
        names = []
        for _ in range(count):
            names.append(cursor.string())
            if has_hashes:
                cursor.skip(4)
        return names

    @cached_property
    def offsets(self) -> Offsets:
        """Returns where the asset tags, the bulk data and the trailer lie in the file. It is read at first use."""
        return read_offsets(self.data, self.summary)

    def name(self, index: int, number: int = 0) -> str:
        """Returns the name at `index` in the table of names.

        A `number` above 0 appends `_` and that number less one.
        """
        if not 0 <= index < len(self.names):
            raise BinaryError("a name is not in the table", self.summary.names[1])
        return f"{self.names[index]}_{number - 1}" if number else self.names[index]

    def read_name(self, cursor: Cursor) -> str:
        """Reads a name's index and number at `cursor`, and returns the name as text."""
        return self.name(*cursor.unpack("<ii"))

    def export(self, index: int) -> Export:
        """Returns the export at `index`, which counts from 1 as references do. Raises BinaryError if there is none."""
        if (found := self._objects.get(index)) is None:
            if not 0 < index <= len(self._exports):
                raise BinaryError("an object is not in the table", self.summary.exports[1])
            found = Export(self, index, self._exports[index - 1])
            self._objects[index] = found
        return found

    def forget_objects(self) -> None:
        """Drops the Export objects made so far, so that the package is freed as soon as nothing uses it.

        They refer back to the package, which would otherwise wait for the next collection of cycles.
        """
        self._objects.clear()

    def exports_under(self, outer: int) -> list[Export]:
        """Returns the exports directly inside the object whose ref is `outer`. An `outer` of 0 gives the top level."""
        return list(map(self.export, self._under.get(outer, ())))

    def external_actors(self) -> list[Export]:
        """Returns the exports whose outer is a level in another file, as a World Partition actor's is."""
        actors = []
        for outer in self._under:
            is_import = -len(self._imports) <= outer < 0
            if is_import and self.name(*self._imports[-outer - 1][:2]) == "Level":
                actors += self.exports_under(outer)
        return actors

    def level_of(self, actor: Export) -> str:
        """Returns the package path of the map that one of the `external_actors` belongs to."""
        return self.names_of(self._exports[actor.index - 1][_OUTER])[0]

    def names_of(self, ref: int, *, stay_in_file: bool = False) -> tuple[str, ...]:
        """Returns the path of the object at `ref` as names: its package, its outers and then its own.

        With `stay_in_file`, an export whose outer is in another file counts as a top-level object of this package.
        """
        chain: list[str] = []
        while ref:
            if not -len(self._imports) <= ref <= len(self._exports) or len(chain) > NESTING.most:
                raise BinaryError("an object is not in the table", self.summary.imports[1])
            is_export = ref > 0
            row = self._exports[ref - 1] if is_export else self._imports[-ref - 1]
            chain.append(self.name(row[_NAME], row[_NAME_NUMBER]))
            ref = row[_OUTER]
            if is_export and (ref == 0 or (stay_in_file and ref < 0)):
                return (self.path, *reversed(chain))
        return tuple(reversed(chain))

    def path_text(self, ref: int) -> str:
        """Returns the dotted path of the object at `ref`, such as `/Script/Engine.Actor`. A null ref gives ""."""
        return ".".join(self.names_of(ref))

    def reference(self, ref: int) -> ObjectRef | None:
        """Returns the ObjectRef for a saved `ref`, with its target if that is an export. A null ref gives None."""
        if ref == 0:
            return None
        return ObjectRef(self.names_of(ref, stay_in_file=True), self.export(ref) if ref > 0 else None)

    def read_reference(self, cursor: Cursor) -> ObjectRef | None:
        """Reads a reference to an import or an export at `cursor`. A null one gives None."""
        return self.reference(cursor.i32())

    def find(self, names: Sequence[str]) -> Export | None:
        """Returns the export that `names` leads to, outermost first and in any letter case, or None.

        The names are those of its outers in this file, and then its own.
        """
        candidates = [index for outer, indices in self._under.items() if outer <= 0 for index in indices]
        found: list[int] = []
        for name in names:
            wanted = name.casefold()
            found = [index for index in candidates if self._export_name(index).casefold() == wanted]
            candidates = [child for index in found for child in self._under.get(index, ())]
        return self.export(found[0]) if found else None

    def _export_name(self, index: int) -> str:
        row = self._exports[index - 1]
        return self.name(row[_NAME], row[_NAME_NUMBER])

    def _soft_path(self, cursor: Cursor) -> ObjectRef | None:
        """Reads a soft reference that is spelled out at `cursor`. A null one gives None."""
        if self.v5 >= 1007:
            names = [self.read_name(cursor), self.read_name(cursor), cursor.string()]
        elif self.v4 >= 514:
            names = [*self.read_name(cursor).split("."), cursor.string()]
        else:
            names = cursor.string().split(".")
        if names[0] in ("", "None"):
            return None
        return ObjectRef(tuple(name for name in names if name))

    @cached_property
    def _soft_paths(self) -> list[ObjectRef | None]:
        """Returns the table of soft references, which newer packages have."""
        count, offset = self.summary.soft_paths
        cursor = Cursor(self.data, offset)
        return [self._soft_path(cursor) for _ in range(count)]

    def read_soft_path(self, cursor: Cursor) -> ObjectRef | None:
        """Reads a soft reference at `cursor`, which has a path and no target. A null one gives None."""
        if not self.summary.soft_paths[0]:
            return self._soft_path(cursor)
        index = cursor.i32()
        if not 0 <= index < len(self._soft_paths):
            raise cursor.error("a path is not in the table")
        return self._soft_paths[index]

    def asset_tags(self) -> dict[str, str]:
        """Reads the asset registry's tags of all the package's assets. Where a tag repeats, the first value wins."""
        cursor = Cursor(self.data, self.offsets.asset_tags)
        if self.v4 >= 521:
            cursor.skip(8)
        tags: dict[str, str] = {}
        for _ in range(cursor.count(12)):
            cursor.string()  # The asset's path.
            cursor.string()  # Its class.
            for _ in range(cursor.count(8)):
                key = cursor.string()
                tags.setdefault(key, cursor.string())
        return tags
