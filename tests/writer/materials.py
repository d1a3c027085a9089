"""Materials, their instances, and the thumbnails that the editor saves with any asset."""

import io
import struct
import zlib

import numpy as np
from PIL import Image

from writer.package import Name, pack, path_of

_SIDE = 16
_GROUND = (12, 12, 12)


def _png(pixels):
    """It is stored, not packed, so that every machine writes the same bytes."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, _ = pixels.shape
    rows = b"".join(b"\0" + row.tobytes() for row in pixels)
    stored = b"\x78\x01\x01" + pack("HH", len(rows), len(rows) ^ 0xFFFF) + rows + struct.pack(">I", zlib.adler32(rows))
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", stored) + chunk(b"IEND", b"")


def set_thumbnail(package, pixels, *, jpeg=False):
    """`pixels` are rows of red, green and blue, for a PNG at most 128 by 128. Unreal saves red and blue swapped."""
    swapped = np.ascontiguousarray(np.asarray(pixels, np.uint8)[..., ::-1])
    height, width, _ = swapped.shape
    if jpeg:
        buffer = io.BytesIO()
        Image.fromarray(swapped).save(buffer, "JPEG", quality=95)
        data = buffer.getvalue()
    else:
        data = _png(swapped)
    package.thumbnail = pack("iii", width, -height if jpeg else height, len(data)) + data


def ball(color):
    """The thumbnail of a material: a ball of one colour, such as "#c08040", on a dark ground."""
    y, x = 2 * np.indices((_SIDE, _SIDE)) + 1 - _SIDE
    return np.where((x * x + y * y <= 13 * 13)[..., np.newaxis], list(bytes.fromhex(color[1:])), _GROUND)


def _asset(project, name, kind, color, properties):
    package = project.package(f"/Game/Materials/{name}")
    if color:
        set_thumbnail(package, ball(color))
    return path_of(package.add(name, kind, **properties))


def material(project, name, color=None, blend=None):
    """Gives its path. `blend` is such as "Translucent". With no `color` it has no thumbnail."""
    return _asset(project, name, "Material", color, {"BlendMode": Name(f"BLEND_{blend}")} if blend else {})


def material_instance(project, name, parent, color=None, blend=None, *, overrides=True):
    """Without `overrides`, `blend` is only the copy of its parent's that every instance saves."""
    saved = {"BlendMode": Name(f"BLEND_{blend}")} if blend else {}
    saved |= {"bOverride_BlendMode": True} if blend and overrides else {}
    return _asset(project, name, "MaterialInstanceConstant", color, {"Parent": parent, "BasePropertyOverrides": saved})
