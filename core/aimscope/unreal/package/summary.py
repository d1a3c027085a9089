"""A package's summary: its versions, and where its tables are."""

import struct
from functools import lru_cache
from typing import NamedTuple

from aimscope.files.binary import BinaryError, Cursor
from aimscope.unreal.package.faults import PackageError

MAGIC = b"\xc1\x83\x2a\x9e"
NEWEST_VERSION = 1018
_OLDEST_LEGACY = -3
_NEWEST_LEGACY = -9
"""The legacy version counts downwards."""
_CUSTOM_VERSION_BYTES = 20
_COOKED_FLAG = 0x80000000

CUSTOM_GUIDS = {
    "main": "601D1886 AC644F84 AA16D3DE 0DEAC7D6",
    "branch": "E7086368 6B234C58 84391B70 16265E91",
    "season": "5B4C06B7 24634AF8 805BBF70 CDF5D0DD",
    "stream5": "697DD581 E64F41AB AA4A51EC BEB7B628",
    "release5": "D89B5E42 24BD4D46 8412ACA8 DF641779",
    "editor": "E4B068ED F49442E9 A231DA0B 2E46BB41",
    "rendering": "12F88B9F 88754AFC A67CD90C 383ABD29",
    "release": "9C54D522 A8264FBE 94210746 61B482D0",
    "framework": "CFFC743F 43B04480 939114DF 171D2073",
    "core": "375EC13C 06E448FB B50084F0 262A717E",
    "tangent": "5579F886 933A4C1F 83BA087B 6361B92F",
    "blueprints": "B0D832E4 1F894F0D ACCF7EB7 36FD4AA2",
}


class CustomVersions(NamedTuple):
    """The engine's version streams that decide a layout. One that the file lacks is -1."""

    main: int
    branch: int
    season: int
    stream5: int
    release5: int
    editor: int
    rendering: int
    release: int
    framework: int
    core: int
    tangent: int
    blueprints: int


def guid_bytes(text: str) -> bytes:
    """Returns the 16 bytes that Unreal saves for a guid, given as four hexadecimal words."""
    return struct.pack("<4I", *(int(word, 16) for word in text.split()))


@lru_cache(maxsize=256)  # The files of one level have only a few tables among them.
def _custom_versions(table: bytes) -> CustomVersions:
    """Picks the versions that matter out of a table whose rows are a guid and a number."""
    found = dict(struct.iter_unpack("<16si", table))
    return CustomVersions(*(found.get(guid_bytes(CUSTOM_GUIDS[name]), -1) for name in CustomVersions._fields))


def read_custom_versions(cursor: Cursor) -> CustomVersions:
    """Reads the table of custom versions at `cursor`."""
    return _custom_versions(cursor.take(_CUSTOM_VERSION_BYTES * cursor.count(_CUSTOM_VERSION_BYTES)))


def _read_named_custom_versions(cursor: Cursor) -> CustomVersions:
    """Reads the older table of custom versions, in which a name follows each row."""
    rows = []
    for _ in range(cursor.count(_CUSTOM_VERSION_BYTES + 4)):
        rows.append(cursor.take(_CUSTOM_VERSION_BYTES))
        cursor.string()
    return _custom_versions(b"".join(rows))


def size_of_fields(*fields: tuple[int, bool]) -> int:
    """Adds up the sizes of the fields that a file has, each given as its size in bytes and whether it is there."""
    return sum(size for size, is_present in fields if is_present)


class Summary(NamedTuple):
    """The start of a package's summary: its versions, and a count and an offset for each of its tables."""

    legacy: int
    v4: int
    v5: int
    custom: CustomVersions
    names: tuple[int, ...]
    soft_paths: tuple[int, ...]
    text: tuple[int, ...]
    exports: tuple[int, ...]
    imports: tuple[int, ...]
    rest: int
    """The offset of the rest of the summary, which `read_offsets` reads."""


class Offsets(NamedTuple):
    """The end of the summary, which only meshes, landscapes, saved bounds and thumbnails need."""

    asset_tags: int
    bulk_start: int
    trailer: int
    thumbnails: int
    """0 if the file has none."""


def _refuse_other_files(data: bytes) -> None:
    """Raises PackageError unless the data begins as a package does."""
    if data.startswith(b"version https://git-lfs"):
        raise PackageError("lfs-pointer", "is a Git LFS pointer, not the real file")
    if not MAGIC.startswith(data[:4]):
        raise PackageError("damaged-file", "is damaged, or is not an Unreal package")


def _read_tables(cursor: Cursor, legacy: int, v4: int, v5: int) -> Summary:
    """Reads the part of the summary that follows its three version numbers."""
    has_saved_hash = v5 >= 1016  # The header's size then comes with the hash, before the custom versions.
    cursor.skip(28 if has_saved_hash else 4)
    custom = _read_named_custom_versions(cursor) if legacy >= -5 else read_custom_versions(cursor)
    if not has_saved_hash:
        cursor.skip(4)
    cursor.string()
    flags, *names = cursor.unpack("<Iii")
    if flags & _COOKED_FLAG:
        raise PackageError("cooked-file", "is cooked")
    soft_paths = cursor.unpack("<ii") if v5 >= 1008 else (0, 0)
    if v4 >= 516:
        cursor.string()
    text = cursor.unpack("<ii") if v4 >= 459 else (0, 0)
    tables = cursor.unpack("<4i")
    exports, imports = tables[:2], tables[2:]
    return Summary(legacy, v4, v5, custom, tuple(names), soft_paths, text, exports, imports, cursor.position)


def read_summary(data: bytes) -> Summary:
    """Reads the versions of a package, and where its tables are, from the bytes of its file.

    Raises PackageError for a file that is no package, is cooked, or is too old or too new, and BinaryError for one that
    is damaged.
    """
    _refuse_other_files(data)
    cursor = Cursor(data)
    legacy = cursor.unpack("<Ii")[1]
    if legacy > _OLDEST_LEGACY:
        raise PackageError("older-version", "was saved by an engine older than 4.5")
    if legacy < _NEWEST_LEGACY:
        raise PackageError("newer-version", f"was saved by a newer engine than 5.8 (package format {-legacy})")
    if legacy != -4:
        cursor.skip(4)
    v4 = cursor.i32()
    v5 = cursor.i32() if legacy <= -8 else 0
    if v4 == 0:
        raise PackageError("cooked-file", "is cooked")
    if v5 <= NEWEST_VERSION:
        return _read_tables(cursor, legacy, v4, v5)
    try:  # It is worth a try: most versions leave the summary as it was.
        summary = _read_tables(cursor, legacy, v4, v5)
        read_offsets(data, summary)
    except (BinaryError, PackageError):
        raise newer_version(v5) from None
    return summary


def newer_version(v5: int) -> PackageError:
    """Returns the error that says that the package version `v5` is too new to be read."""
    cause = f"was saved by a newer engine than 5.8 (package version {v5}; Aimscope reads up to {NEWEST_VERSION})"
    return PackageError("newer-version", cause)


def read_offsets(data: bytes, summary: Summary) -> Offsets:
    """Reads the end of a package's summary, for the offsets of its asset tags, bulk data, trailer and thumbnails.

    Raises BinaryError unless the summary ends exactly where the table of names begins.
    """
    cursor = Cursor(data, summary.rest)
    v4, v5 = summary.v4, summary.v5
    other_tables = 4 + size_of_fields((16, v5 >= 1015), (4, v5 >= 1014), (8, v4 >= 384), (4, v4 >= 510))
    cursor.skip(other_tables)
    thumbnails = cursor.i32()
    if v5 >= 1018:
        cursor.skip(8)
    guids = size_of_fields((16, v5 < 1016), (16, v4 >= 518), (16, v4 in (518, 519)))
    cursor.skip(guids)
    cursor.skip_list(8)
    for since in (336, 444):  # The engine that saved it, and the one it is compatible with.
        if v4 >= since:
            cursor.skip(10)
            cursor.string()
    cursor.skip(16 if v4 < 336 else 12)
    for _ in range(cursor.count(4)):
        cursor.string()
    if summary.legacy > -7:
        cursor.skip(4)
    asset_tags, bulk_start, _ = cursor.unpack("<iqi")
    cursor.skip_list(4)
    cursor.skip(size_of_fields((8, v4 >= 507), (4, v5 >= 1001)))
    trailer = cursor.unpack("<q")[0] if v5 >= 1002 else -1
    if v5 >= 1009:
        cursor.skip(4)
    if cursor.position != summary.names[1]:
        raise cursor.error("the summary does not end where it should")
    return Offsets(asset_tags, bulk_start, trailer, thumbnails)
