"""Reads what a picture is to show. The `screenshot` step, `aimscope render` and saved PNGs all spell it this way."""

import re
from typing import Any

from aimscope.checks.steps import CAMERAS, PICTURE_SIZE, Screenshot
from aimscope.overlay.marks import LAYER_NAMES, Layers
from aimscope.reading.limits import PICTURE_SIDES
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.values import show, to_integer, to_text

PICTURE_KEYS = ("camera", "size", "draw", "layers")
_FILE_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))\w[\w .+-]{0,79}(?<![ .])", re.IGNORECASE)


def _to_size(value: Any) -> tuple[int, int]:
    sides = re.split(r"[x×,]", value.casefold()) if isinstance(value, str) else value
    if isinstance(sides, list) and len(sides) == 2:
        width, height = map(to_integer, sides)
        if width in PICTURE_SIDES and height in PICTURE_SIDES:
            return width, height
    allowed = f"each side from {PICTURE_SIDES[0]} to {PICTURE_SIDES[-1]}"
    raise ValueError(f"Expected a size such as 1280x720, {allowed}, found {show(value)}.")


def _to_draw(value: Any) -> int:
    if to_integer(value) not in (0, 1, 2):
        raise ValueError(f"Expected 0, 1 or 2, found {show(value)}.")
    return to_integer(value)


def _to_picture_name(value: Any) -> str:
    """It becomes a file's name on any system, inside the pictures folder."""
    if not _FILE_NAME.fullmatch(name := to_text(value).removesuffix(".png")):
        raise ValueError(f"{show(value)} cannot name a file. Use up to 80 letters, digits, spaces and hyphens.")
    return name


def read_picture_options(fields: Fields, name: str = "") -> Screenshot:
    """The Screenshot step that those fields describe."""
    draw, camera, listed = fields.read("draw", _to_draw, 2), fields.get("camera"), fields.get("layers")
    shown = ["ranks"] if draw else []
    if listed:
        shown = [listed.choice(LAYER_NAMES, "layer", written=written) for written in listed.tags()]
    layers = Layers(draw, **{LAYER_NAMES[written]: True for written in shown})
    size = fields.read("size", _to_size, PICTURE_SIZE)
    return Screenshot(name, camera.choice(CAMERAS, "camera") if camera else CAMERAS[0], size, layers)


def read_screenshot(node: Node) -> Screenshot:
    if not isinstance(node.value, dict):
        return read_picture_options(Fields(node, {}), node.read(_to_picture_name))
    fields = node.fields("name", *PICTURE_KEYS, strict=True)
    return read_picture_options(fields, fields.require("name").read(_to_picture_name))
