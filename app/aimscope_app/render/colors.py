"""The colours of things that a scene gives none."""

import colorsys
import zlib

from aimscope.geometry.meshes import HeightGrid
from aimscope.geometry.shapes import Color
from aimscope.scene.actors import Actor, Geometry

_SCENERY: Color = (0.56, 0.58, 0.62, 1.0)
_TERRAIN: Color = (0.42, 0.47, 0.39, 1.0)
_INTERACTABLES: tuple[Color, ...] = (
    (0.72, 0.55, 0.38, 1.0),
    (0.42, 0.58, 0.72, 1.0),
    (0.52, 0.64, 0.46, 1.0),
    (0.7, 0.48, 0.46, 1.0),
    (0.58, 0.52, 0.7, 1.0),
    (0.72, 0.66, 0.42, 1.0),
)
# Warm and strong, since in a level each mesh has a tint of its own.
_INTERACTABLES_IN_A_LEVEL: tuple[Color, ...] = (
    (0.95, 0.58, 0.18, 1.0),
    (0.93, 0.72, 0.2, 1.0),
    (0.92, 0.45, 0.24, 1.0),
)


def scenery_color(geometry: Geometry, is_in_a_project: bool) -> Color:
    if is_in_a_project and geometry.visual and isinstance(geometry.visual[0].mesh, HeightGrid):
        return _TERRAIN
    if not (is_in_a_project and geometry.asset):
        return _SCENERY
    hue, lightness, *_ = zlib.crc32(geometry.asset.partition(".")[0].lower().encode("utf-8", "replace")).to_bytes(4)
    # From green round to violet, which leaves the warm hues to what is interactable.
    return (*colorsys.hls_to_rgb(0.28 + 0.52 * hue / 255, 0.47 + 0.17 * lightness / 255, 0.13), 1.0)


def interactable_colors(actor: Actor, is_in_a_project: bool) -> list[Color]:
    """For each primitive. Where some are target meshes, the others are darker."""
    palette = _INTERACTABLES_IN_A_LEVEL if is_in_a_project else _INTERACTABLES
    red, green, blue, _ = palette[zlib.crc32(actor.id.encode()) % len(palette)]
    targets = {capability.target for capability in actor.capabilities} - {None}
    shades = (0.72 if targets and i not in targets else 1.0 for i in range(len(actor.primitives)))
    return [(red * shade, green * shade, blue * shade, 1.0) for shade in shades]
