"""PNG files, in and out."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from aimscope.reading.diagnostics import input_error
from aimscope.reading.files import read_bytes


def png_bytes(picture: Image.Image, **options: object) -> bytes:
    """A picture as the bytes of a PNG file."""
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", **options)
    return buffer.getvalue()


@contextmanager
def opened_png(path: Path, data: bytes | None = None) -> Iterator[Image.Image]:
    """Opens a PNG file, or the `data` that stands for it.

    Its pixels are not unpacked until they are used, so look at its size first. Raises InputError.
    """
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture = Image.open(io.BytesIO(read_bytes(path) if data is None else data), formats=["PNG"])
        with picture:
            yield picture
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise input_error("This cannot be read as a PNG. Save the screenshot again.", path) from None
