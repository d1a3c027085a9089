"""The large data that lies apart from an export: UE4's bulk records, and UE5's payloads."""

import zlib

from aimscope.files.binary import Cursor
from aimscope.files.limits import PACKAGE_MEGABYTES
from aimscope.unreal.package import oodle
from aimscope.unreal.package.faults import PackageError
from aimscope.unreal.package.package import Package

# The flags of a bulk record.
_AT_THE_END = 0x1
_ZLIB = 0x2
_WIDE_SIZES = 0x2000
_ABSOLUTE_OFFSET = 0x10000

# The flags of a payload record.
_ON_A_SERVER = 0x1
_IN_THE_TRAILER = 0x200

# The methods by which a payload is packed.
_STORED = 0
_OODLE = 3

_TRAILER_MAGIC = 0xD1C43B2E80A5F697
_PAYLOAD_MAGIC = 0xB7756362
_TRAILER_HEADER_BYTES = 28
_LEAST_ENTRY_BYTES = 28
"""An entry of the trailer begins with a payload's identifier and its offset."""
_LARGEST_BLOCK_EXPONENT = 26


def _check_size(cursor: Cursor, raw: int) -> None:
    """Raises BinaryError if an unpacked size is negative, or larger than a package may be."""
    if not 0 <= raw <= PACKAGE_MEGABYTES.most * 1_000_000:
        raise cursor.error("a size is impossibly large")


def _block_count(raw: int, block_size: int) -> int:
    """Returns how many blocks it takes to hold `raw` bytes."""
    return (raw + block_size - 1) // block_size


def _inflate(cursor: Cursor) -> bytes:
    """Unpacks the data at `cursor`, which is a table of sizes followed by chunks of zlib."""
    _, chunk_size, _, raw = cursor.unpack("<4q")
    _check_size(cursor, raw)
    sizes = cursor.array("<i8", 2 * _block_count(raw, max(chunk_size, 1))).reshape(-1, 2).tolist()
    if any(size <= 0 for _, size in sizes) or sum(size for _, size in sizes) != raw:
        raise cursor.error("packed sizes do not add up")
    try:
        return b"".join(zlib.decompressobj().decompress(cursor.take(packed), size) for packed, size in sizes)
    except zlib.error:
        raise cursor.error("packed data cannot be unpacked") from None


def read_bulk(package: Package, cursor: Cursor) -> bytes:
    """Reads the UE4 bulk record at `cursor`, and returns its data unpacked, wherever in the file that lies."""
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


def _offset_from_trailer(package: Package, identifier: bytes) -> int:
    """Looks a payload up in the package's trailer, and returns its offset in the file."""
    start = package.offsets.trailer
    cursor = Cursor(package.data, start)
    magic, _, header_size, _ = cursor.unpack("<QiIQ")
    count = cursor.count(_LEAST_ENTRY_BYTES)
    entry_size = (header_size - _TRAILER_HEADER_BYTES) // max(count, 1)
    if magic == _TRAILER_MAGIC and entry_size >= _LEAST_ENTRY_BYTES:
        for _ in range(count):
            entry = cursor.take(entry_size)
            if entry.startswith(identifier):
                return int(start + header_size + int.from_bytes(entry[20:28], "little", signed=True))
    raise cursor.error("the triangles are not in the file")


def _on_a_server() -> PackageError:
    """Returns the error for a payload that is not kept in the file."""
    return PackageError("missing-file", "keeps its triangles on a server, as a virtual asset")


def _early_access_payload(package: Package, cursor: Cursor) -> bytes:
    """Reads the record of Unreal 5.0 Early Access, whose data is plain or packed as UE4's is."""
    raw, is_on_a_server = cursor.unpack("<16xqi")
    if raw == 0:
        return b""
    if is_on_a_server:
        raise _on_a_server()
    is_packed, offset = cursor.unpack("<iq")
    stored = Cursor(package.data, offset)
    _check_size(stored, raw)
    return _inflate(stored) if is_packed else stored.take(raw)


def _unpack_payload(stored: Cursor) -> bytes:
    """Unpacks the payload at `stored`, which is plain or in blocks of Oodle."""
    magic, method, exponent, count, raw = stored.unpack(">I4xB2xBIQ40x")
    _check_size(stored, raw)
    if magic == _PAYLOAD_MAGIC and method == _STORED:
        return stored.take(raw)
    block_size = 1 << exponent
    if magic != _PAYLOAD_MAGIC or exponent > _LARGEST_BLOCK_EXPONENT or count != _block_count(raw, block_size):
        raise stored.error("the triangles' header is wrong")
    sizes = stored.array(">u4", count).tolist()
    blocks = [(stored.take(size), min(block_size, raw - index * block_size)) for index, size in enumerate(sizes)]
    # A block that packing would not shrink is stored as it is.
    packed = [(data, raw_size) for data, raw_size in blocks if len(data) < raw_size]
    if packed and method != _OODLE:
        raise PackageError("newer-version", f"packs its triangles by a method that is not known ({method})")
    unpacked = iter(oodle.unpack(packed))
    return b"".join(next(unpacked) if len(data) < raw_size else data for data, raw_size in blocks)


def read_payload(package: Package, cursor: Cursor) -> bytes:
    """Reads the UE5 payload record at `cursor`, and returns its data unpacked, wherever in the file that lies."""
    if not package.v5:
        return _early_access_payload(package, cursor)
    flags, _, identifier, raw = cursor.unpack("<I16s20sq")
    if raw == 0:
        return b""
    if flags & _ON_A_SERVER:
        raise _on_a_server()
    offset = _offset_from_trailer(package, identifier) if flags & _IN_THE_TRAILER else cursor.unpack("<q")[0]
    return _unpack_payload(Cursor(package.data, offset))
