"""A package's summary: its versions, and where its tables are."""

import struct
from functools import lru_cache
from typing import NamedTuple

from aimscope.reading.binary import BinaryError, Cursor
from aimscope.unreal.package.faults import PackageError

MAGIC = b"\xc1\x83\x2a\x9e"
NEWEST_VERSION = 1018
_OLDEST_LEGACY, _NEWEST_LEGACY = -3, -9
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


def guid_bytes(text: str) -> bytes:
    return struct.pack("<4I", *(int(word, 16) for word in text.split()))


@lru_cache(maxsize=256)  # The files of one level have only a few tables among them.
def custom_versions(table: bytes) -> CustomVersions:
    """From rows of a guid and a number."""
    found = dict(struct.iter_unpack("<16si", table))
    return CustomVersions(*(found.get(guid_bytes(CUSTOM_GUIDS[name]), -1) for name in CustomVersions._fields))


class Summary(NamedTuple):
    """What every reading needs. Each table is a count and an offset."""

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
    """Where the summary goes on."""


class Offsets(NamedTuple):
    """The end of the summary, which only meshes, landscapes and saved bounds need."""

    asset_tags: int
    bulk_start: int
    trailer: int


def _refuse_other_files(data: bytes) -> None:
    if data.startswith(b"version https://git-lfs"):
        raise PackageError("lfs-pointer", "is a Git LFS pointer, not the real file")
    if not MAGIC.startswith(data[:4]):
        raise PackageError("damaged-file", "is damaged, or is not an Unreal package")


def _read_tables(cursor: Cursor, legacy: int, v4: int, v5: int) -> Summary:
    cursor.skip(4 + 24 * (v5 >= 1016))
    if legacy >= -5:
        table = b"".join((cursor.take(20), cursor.string())[0] for _ in range(cursor.count(24)))
    else:
        table = cursor.take(20 * cursor.count(20))
    cursor.skip(4 * (v5 < 1016))
    cursor.string()
    flags, *names = cursor.unpack("<Iii")
    if flags & _COOKED_FLAG:
        raise PackageError("cooked-file", "is cooked")
    soft_paths = cursor.unpack("<ii") if v5 >= 1008 else (0, 0)
    if v4 >= 516:
        cursor.string()
    text = cursor.unpack("<ii") if v4 >= 459 else (0, 0)
    tables = cursor.unpack("<4i")
    return Summary(
        legacy, v4, v5, custom_versions(table), tuple(names), soft_paths, text, tables[:2], tables[2:], cursor.position
    )


def read_summary(data: bytes) -> Summary:
    _refuse_other_files(data)
    cursor = Cursor(data)
    legacy = cursor.unpack("<Ii")[1]
    if legacy > _OLDEST_LEGACY:
        raise PackageError("older-version", "was saved by an engine older than 4.5")
    if legacy < _NEWEST_LEGACY:
        raise PackageError("newer-version", f"was saved by a newer engine than 5.8 (package format {-legacy})")
    cursor.skip(4 * (legacy != -4))
    v4, v5 = cursor.i32(), cursor.i32() if legacy <= -8 else 0
    if v4 == 0:
        raise PackageError("cooked-file", "is cooked")
    if v5 <= NEWEST_VERSION:
        return _read_tables(cursor, legacy, v4, v5)
    try:  # It is worth a try: most versions leave the summary as it was.
        read_offsets(data, summary := _read_tables(cursor, legacy, v4, v5))
    except (BinaryError, PackageError):
        raise newer_version(v5) from None
    return summary


def newer_version(v5: int) -> PackageError:
    cause = f"was saved by a newer engine than 5.8 (package version {v5}; Aimscope reads up to {NEWEST_VERSION})"
    return PackageError("newer-version", cause)


def read_offsets(data: bytes, summary: Summary) -> Offsets:
    cursor, v4, v5 = Cursor(data, summary.rest), summary.v4, summary.v5
    cursor.skip(16 * (v5 >= 1015) + 4 * (v5 >= 1014) + 4 + 8 * (v4 >= 384) + 4 * (v4 >= 510) + 4 + 8 * (v5 >= 1018))
    cursor.skip(16 * ((v5 < 1016) + (v4 >= 518) + (v4 in (518, 519))))
    cursor.skip_list(8)
    for _ in range((v4 >= 336) + (v4 >= 444)):  # The engine that saved it, and the one it is compatible with.
        cursor.skip(10)
        cursor.string()
    cursor.skip(4 * (v4 < 336) + 12)
    for _ in range(cursor.count(4)):
        cursor.string()
    cursor.skip(4 * (summary.legacy > -7))
    asset_tags, bulk_start, _ = cursor.unpack("<iqi")
    cursor.skip_list(4)
    cursor.skip(8 * (v4 >= 507) + 4 * (v5 >= 1001))
    trailer = cursor.unpack("<q")[0] if v5 >= 1002 else -1
    cursor.skip(4 * (v5 >= 1009))
    if cursor.position != summary.names[1]:
        raise cursor.error("the summary does not end where it should")
    return Offsets(asset_tags, bulk_start, trailer)
