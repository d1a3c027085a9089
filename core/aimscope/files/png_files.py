"""PNG files, in and out."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from aimscope.files.diagnostics import input_error
from aimscope.files.reading import read_bytes


def png_bytes(picture: Image.Image, **options: object) -> bytes:
    """Returns a picture as the bytes of a PNG file. `options` go to Pillow's `save`."""
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", **options)
    return buffer.getvalue()


@contextmanager
def opened_png(path: Path, data: bytes | None = None) -> Iterator[Image.Image]:
    """Opens a PNG file as a picture for the `with` block, or opens `data` in place of the file's bytes.

    Its pixels are not unpacked until they are used, so look at its size first. Raises InputError.
    """
    try:
        if data is None:
            data = read_bytes(path)
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture = Image.open(io.BytesIO(data), formats=["PNG"])
        with picture:
            yield picture
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise input_error("This cannot be read as a PNG. Save the screenshot again.", path) from None
