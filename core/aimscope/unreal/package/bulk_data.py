"""The large data that lies apart from an export: UE4's bulk records, and UE5's payloads."""

import zlib

from aimscope.reading.binary import Cursor
from aimscope.reading.limits import PACKAGE_MEGABYTES
from aimscope.unreal.package import oodle
from aimscope.unreal.package.faults import PackageError
from aimscope.unreal.package.package import Package

_AT_THE_END, _ZLIB, _WIDE_SIZES, _ABSOLUTE_OFFSET = 0x1, 0x2, 0x2000, 0x10000
_ON_A_SERVER, _IN_THE_TRAILER = 0x1, 0x200
_TRAILER_MAGIC, _PAYLOAD_MAGIC = 0xD1C43B2E80A5F697, 0xB7756362
_STORED, _OODLE = 0, 3
_LARGEST_BLOCK_EXPONENT = 26


def _check_size(cursor: Cursor, raw: int) -> None:
    if not 0 <= raw <= PACKAGE_MEGABYTES.most * 1_000_000:
        raise cursor.error("a size is impossibly large")


def _inflate(cursor: Cursor) -> bytes:
    _, chunk_size, _, raw = cursor.unpack("<4q")
    _check_size(cursor, raw)
    sizes = cursor.array("<i8", 2 * -(-raw // max(chunk_size, 1))).reshape(-1, 2).tolist()
    if any(size <= 0 for _, size in sizes) or sum(size for _, size in sizes) != raw:
        raise cursor.error("packed sizes do not add up")
    try:
        return b"".join(zlib.decompressobj().decompress(cursor.take(packed), size) for packed, size in sizes)
    except zlib.error:
        raise cursor.error("packed data cannot be unpacked") from None


def read_bulk(package: Package, cursor: Cursor) -> bytes:
    """The data of the bulk record at `cursor`."""
    flags = cursor.unpack("<I")[0]
    count, size, offset = cursor.unpack("<qqq" if flags & _WIDE_SIZES else "<iiq")
    if count == 0:
        return b""
    if flags & _AT_THE_END:
        start = offset if flags & _ABSOLUTE_OFFSET else package.offsets.bulk_start + offset
    else:
        start = cursor.skip(size)
    stored = Cursor(package.data, start, start + size)
    return _inflate(stored) if flags & _ZLIB else stored.take(size)


def _in_trailer(package: Package, identifier: bytes) -> int:
    cursor = Cursor(package.data, start := package.offsets.trailer)
    magic, _, header_size, _ = cursor.unpack("<QiIQ")
    count = cursor.count(28)
    entry_size = (header_size - 28) // max(count, 1)
    for _ in range(count if magic == _TRAILER_MAGIC and entry_size >= 28 else 0):
        entry = cursor.take(entry_size)
        if entry.startswith(identifier):
            return int(start + header_size + int.from_bytes(entry[20:28], "little", signed=True))
    raise cursor.error("the triangles are not in the file")


def read_payload(package: Package, cursor: Cursor) -> bytes:
    """The data of the payload record at `cursor`."""
    flags, _, identifier, raw = cursor.unpack("<I16s20sq")
    if raw == 0:
        return b""
    if flags & _ON_A_SERVER:
        raise PackageError("missing-file", "keeps its triangles on a server, as a virtual asset")
    stored = Cursor(
        package.data, _in_trailer(package, identifier) if flags & _IN_THE_TRAILER else cursor.unpack("<q")[0]
    )
    magic, method, exponent, count, raw = stored.unpack(">I4xB2xBIQ40x")
    _check_size(stored, raw)
    if magic == _PAYLOAD_MAGIC and method == _STORED:
        return stored.take(raw)
    if magic != _PAYLOAD_MAGIC or exponent > _LARGEST_BLOCK_EXPONENT or count != -(-raw >> exponent):
        raise stored.error("the triangles' header is wrong")
    sizes = stored.array(">u4", count).tolist()
    blocks = [(stored.take(size), min(1 << exponent, raw - (i << exponent))) for i, size in enumerate(sizes)]
    packed = [block for block in blocks if len(block[0]) < block[1]]
    if packed and method != _OODLE:
        raise PackageError("newer-version", f"packs its triangles by a method that is not known ({method})")
    unpacked = iter(oodle.unpack(packed))
    return b"".join(next(unpacked) if len(data) < size else data for data, size in blocks)
