"""Numbers, vectors and colours in the spellings that Unreal and people use. Each raises ValueError with advice."""

import json
import math
import re
from typing import Any

from aimscope.geometry.shapes import Color
from aimscope.geometry.space import Rotator, Vec3

LARGEST_NUMBER = 1e9
LARGEST_QUANTITY = 100_000

_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?f?", re.IGNORECASE)
_DECIMAL_COMMA = " If a comma is meant as a decimal mark, write a point: 1.5, not 1,5."
_VECTOR_NAMES = {"x": 0, "y": 1, "z": 2}
_ROTATOR_NAMES = {"p": 0, "pitch": 0, "y": 1, "yaw": 1, "r": 2, "roll": 2}
_BOOLEANS = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False, "off": False}


def show(value: Any) -> str:
    """A value as its author wrote it, short enough for a message."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else f"{text[:57]}..."


def to_number(value: Any) -> float:
    if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip().replace("−", "-")):
        value = float(text.rstrip("fF"))
    if isinstance(value, bool) or not isinstance(value, int | float):
        advice = _DECIMAL_COMMA if isinstance(value, str) and "," in value else ""
        raise ValueError(f"Expected a number, found {show(value)}.{advice}")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{show(value)} is not a usable number. Write a finite one.")
    if abs(value) > LARGEST_NUMBER:
        raise ValueError(f"{show(value)} is too large. Keep numbers within {LARGEST_NUMBER:,.0f} of zero.")
    return float(value)


def to_integer(value: Any) -> int:
    number = to_number(value)
    if not number.is_integer():
        raise ValueError(f"Expected a whole number, found {show(value)}.")
    return int(number)


def to_quantity(value: Any) -> int:
    if not 0 <= to_integer(value) <= LARGEST_QUANTITY:
        raise ValueError(f"Expected a quantity from 0 to {LARGEST_QUANTITY:,}, found {show(value)}.")
    return to_integer(value)


def to_boolean(value: Any) -> bool:
    if (found := _BOOLEANS.get(str(value).strip().casefold())) is None:
        raise ValueError(f"Expected true or false, found {show(value)}.")
    return found


def to_text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f"Expected text in quotes, found {show(value)}.")
    # A JSON escape can name half of a surrogate pair, which nothing could print.
    return str(value).encode("utf-8", "replace").decode("utf-8")


def _triple(value: Any, names: dict[str, int], example: str) -> Vec3:
    parts = value
    if isinstance(value, str):
        parts = re.split(r"\s*[,;]\s*|\s+", re.sub(r"\s*=\s*", "=", value.strip().strip("()[]").strip()))
        if all("=" in part for part in parts):
            parts = dict(part.split("=", 1) for part in parts) if len(parts) == 3 else None
    if isinstance(parts, dict):
        by_axis = {names.get(name.casefold()): part for name, part in parts.items()}
        parts = [by_axis[axis] for axis in range(3)] if len(parts) == 3 and set(by_axis) == {0, 1, 2} else None
    if not isinstance(parts, list | tuple) or len(parts) != 3:
        advice = _DECIMAL_COMMA if isinstance(parts, list) and len(parts) > 3 else ""
        raise ValueError(f"Expected three numbers, as in {example}, found {show(value)}.{advice}")
    return (to_number(parts[0]), to_number(parts[1]), to_number(parts[2]))


def to_vector(value: Any) -> Vec3:
    return _triple(value, _VECTOR_NAMES, '[1, 2, 3] or "(X=1,Y=2,Z=3)"')


def to_rotator(value: Any) -> Rotator:
    return _triple(value, _ROTATOR_NAMES, '[0, 90, 0] or "(Pitch=0,Yaw=90,Roll=0)"')


def to_scale(value: Any) -> Vec3:
    if isinstance(value, int | float) or (isinstance(value, str) and _NUMBER.fullmatch(value.strip())):
        return (to_number(value),) * 3
    return to_vector(value)


def to_color(value: Any) -> Color:
    if isinstance(value, list) and len(value) in (3, 4):
        channels = [to_number(channel) for channel in value]
        full = 255 if max(channels) > 1 else 1
    else:
        from PIL import ImageColor

        try:
            channels, full = list(ImageColor.getrgb(to_text(value).strip())), 255
        except ValueError:
            raise ValueError(f'Expected a colour, as in "#c08040" or [0.8, 0.5, 0.2], found {show(value)}.') from None
    red, green, blue, opacity = [*(min(max(channel / full, 0.0), 1.0) for channel in channels), 1.0][:4]
    return (red, green, blue, opacity)
