"""The small picture that Unreal's editor saves with an asset. It lies in the file's header, and needs no Oodle."""

import io
import os
from typing import BinaryIO

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from aimscope.files.binary import BinaryError, Cursor
from aimscope.files.windows_files import open_to_read
from aimscope.unreal.package.faults import READ_FAULTS
from aimscope.unreal.package.summary import read_offsets, read_summary

_MOST_TABLE_BYTES = 65_536
"""Of a package's summary, and of its table of thumbnails."""
_MOST_PICTURE_BYTES = 4_000_000
_LONGEST_SIDE = 1024
"""The editor saves 256 pixels at most."""
_PICTURE_HEADER_BYTES = 12


def read_thumbnail(file: str | os.PathLike[str]) -> Image.Image | None:
    """Returns the thumbnail of the asset in a `.uasset` or `.umap` file, as an RGB picture.

    Returns None if the file has none or cannot be read. It reads only the file's header, on any thread.
    """
    try:
        with open_to_read(file) as stream:
            for offset in _picture_offsets(stream):
                _, _, size = _cursor_at(stream, offset, _PICTURE_HEADER_BYTES).unpack("<3i")
                if 0 < size <= _MOST_PICTURE_BYTES:
                    return _decoded(stream.read(size))
    except (OSError, ValueError, *READ_FAULTS):
        pass
    return None


def _cursor_at(stream: BinaryIO, offset: int, most_bytes: int) -> Cursor:
    if offset < 0:
        raise BinaryError("an offset leads outside the file", 0)
    stream.seek(offset)
    return Cursor(stream.read(most_bytes))


def _picture_offsets(stream: BinaryIO) -> list[int]:
    """Reads the table of thumbnails, and returns where each one lies. Raises one of READ_FAULTS."""
    head = _cursor_at(stream, 0, _MOST_TABLE_BYTES).data
    table_offset = read_offsets(head, read_summary(head)).thumbnails
    if table_offset == 0:
        return []
    table = _cursor_at(stream, table_offset, _MOST_TABLE_BYTES)
    offsets = []
    for _ in range(table.count(12)):
        table.string()  # The object's class.
        table.string()  # Its name.
        offsets.append(table.i32())
    return offsets


def _decoded(data: bytes) -> Image.Image | None:
    """Returns the picture in a thumbnail's PNG or JPEG bytes, or None if they are damaged."""
    try:
        picture = (PngImageFile if data.startswith(b"\x89PNG") else JpegImageFile)(io.BytesIO(data))
        if max(picture.size) > _LONGEST_SIDE:
            return None
        blue, green, red = picture.convert("RGB").split()  # Unreal saves red and blue swapped.
    except (OSError, ValueError, SyntaxError):
        return None
    return Image.merge("RGB", (red, green, blue))
