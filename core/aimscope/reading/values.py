"""Numbers, vectors and colours in the spellings that Unreal and people use. Each raises ValueError with advice."""

import json
import math
import re
from typing import Any

from aimscope.geometry.shapes import Color
from aimscope.geometry.transforms import Rotator, Vec3
from aimscope.reading.limits import LARGEST_NUMBER as LARGEST_NUMBER
from aimscope.reading.limits import LARGEST_QUANTITY

DECIMAL_COMMA = " If a comma is meant as a decimal mark, write a point: 1.5, not 1,5."

_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?f?", re.IGNORECASE)
_PLAIN_NUMBERS = (int, float)
_WITH_DECIMAL_COMMA = re.compile(r"[-+−]?\d++,\d++")
_VECTOR_NAMES = {"x": 0, "y": 1, "z": 2}
_ROTATOR_NAMES = {"p": 0, "pitch": 0, "y": 1, "yaw": 1, "r": 2, "roll": 2}
_BOOLEANS = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False, "off": False}


def show(value: Any) -> str:
    """A value as its author wrote it, short enough for a message."""
    text = to_text(json.dumps(value, ensure_ascii=False, default=str))
    return text if len(text) <= 60 else f"{text[:57]}..."


def split_numbers(text: str) -> list[str]:
    """The items of "1, 2, 3", "(X=1 Y=2 Z=3)" and the like."""
    inside = " ".join(text.strip().strip("()[]").split())
    return re.split(r" ?[,;] ?| ", re.sub(r" ?= ?", "=", inside))


def may_hold_decimal_comma(text: str) -> bool:
    """Whether a comma in a row of numbers binds tighter than the other separators, as in "1,5, 2" or "1,5 2"."""
    groups = [group.strip(",") for group in re.split(r"[\s;()\[\]]+", text) if group.strip(",")]
    return len(groups) > 1 and any(map(_WITH_DECIMAL_COMMA.fullmatch, groups))


def refuse_decimal_comma(text: str) -> None:
    """Raises ValueError if the text seems to have a comma for a decimal point."""
    if may_hold_decimal_comma(text):
        raise ValueError(f"Expected evenly spaced numbers, found {show(text.strip())}.{DECIMAL_COMMA}")


def to_number(value: Any) -> float:
    """A finite number, from a number or its text. Like each converter here, it raises ValueError with advice."""
    if type(value) in _PLAIN_NUMBERS and -LARGEST_NUMBER <= value <= LARGEST_NUMBER:
        return float(value)
    if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip().replace("−", "-")):
        value = float(text.rstrip("fF"))
    if isinstance(value, bool) or not isinstance(value, int | float):
        advice = DECIMAL_COMMA if isinstance(value, str) and "," in value else ""
        raise ValueError(f"Expected a number, found {show(value)}.{advice}")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{show(value)} is not a usable number. Write a finite one.")
    if abs(value) > LARGEST_NUMBER:
        raise ValueError(f"{show(value)} is too large. Keep numbers within {LARGEST_NUMBER:,.0f} of zero.")
    return float(value)


def to_integer(value: Any) -> int:
    """A whole number, from a number or its text."""
    number = to_number(value)
    if not number.is_integer():
        raise ValueError(f"Expected a whole number, found {show(value)}.")
    return int(number)


def to_quantity(value: Any) -> int:
    """A whole number that can count items."""
    if not 0 <= to_integer(value) <= LARGEST_QUANTITY:
        raise ValueError(f"Expected a quantity from 0 to {LARGEST_QUANTITY:,}, found {show(value)}.")
    return to_integer(value)


def to_boolean(value: Any) -> bool:
    """True or false, from JSON's spelling or Unreal's."""
    if (found := _BOOLEANS.get(str(value).strip().casefold())) is None:
        raise ValueError(f"Expected true or false, found {show(value)}.")
    return found


def to_text(value: Any) -> str:
    """A value that must be text."""
    if type(value) is str and value.isascii():
        return value
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f"Expected text in quotes, found {show(value)}.")
    # A JSON escape can name half of a surrogate pair, which nothing could print.
    return str(value).encode("utf-8", "replace").decode("utf-8")


def _by_axis(pairs: list[tuple[str, Any]], names: dict[str, int], value: Any) -> list[Any] | None:
    found: dict[int | None, Any] = {}
    for name, part in pairs:
        if (axis := names.get(name.casefold())) is not None and axis in found:
            raise ValueError(f"{name} is given twice in {show(value)}. Keep one of them.")
        found[axis] = part
    return [found[axis] for axis in range(3)] if found.keys() == {0, 1, 2} else None


def _triple(value: Any, names: dict[str, int], example: str) -> Vec3:
    parts = value
    if isinstance(value, str):
        parts = split_numbers(value)
        if all("=" in part for part in parts):
            parts = _by_axis([part.partition("=")[::2] for part in parts], names, value)
        elif any("=" in part for part in parts):
            parts = None
    elif isinstance(value, dict):
        parts = _by_axis(list(value.items()), names, value)
    if not isinstance(parts, list | tuple) or len(parts) != 3:
        doubtful = re.search(r"\d,\d", value) if isinstance(value, str) else isinstance(value, list) and len(value) > 3
        advice = DECIMAL_COMMA if doubtful else ""
        raise ValueError(f"Expected three numbers, as in {example}, found {show(value)}.{advice}")
    return (to_number(parts[0]), to_number(parts[1]), to_number(parts[2]))


def _plain_triple(value: Any) -> Vec3 | None:
    """Most of a large level is these, so they skip the search for other spellings."""
    if type(value) is list and len(value) == 3:
        x, y, z = value
        are_numbers = type(x) in _PLAIN_NUMBERS and type(y) in _PLAIN_NUMBERS and type(z) in _PLAIN_NUMBERS
        if are_numbers and abs(x) <= LARGEST_NUMBER and abs(y) <= LARGEST_NUMBER and abs(z) <= LARGEST_NUMBER:
            return (float(x), float(y), float(z))
    return None


def to_vector(value: Any) -> Vec3:
    """A vector, from a list, an object or Unreal's text."""
    return _plain_triple(value) or _triple(value, _VECTOR_NAMES, '[1, 2, 3] or "(X=1,Y=2,Z=3)"')


def to_rotator(value: Any) -> Rotator:
    """A pitch, a yaw and a roll, from a list, an object or Unreal's text."""
    return _plain_triple(value) or _triple(value, _ROTATOR_NAMES, '[0, 90, 0] or "(Pitch=0,Yaw=90,Roll=0)"')


def to_scale(value: Any) -> Vec3:
    """A scale, from a vector or one number for every axis."""
    if isinstance(value, int | float) or (isinstance(value, str) and _NUMBER.fullmatch(value.strip())):
        return (to_number(value),) * 3
    return to_vector(value)


def to_color(value: Any) -> Color:
    """A colour, from any spelling that a scene allows."""
    if isinstance(value, list) and len(value) in (3, 4):
        channels = [to_number(channel) for channel in value]
        full = 255 if max(channels) > 1 else 1
    else:
        from PIL import ImageColor

        try:
            channels, full = list(ImageColor.getrgb(to_text(value).strip())), 255
        except ValueError:
            advice = DECIMAL_COMMA if isinstance(value, list) and len(value) > 4 else ""
            message = f'Expected a colour, as in "#c08040" or [0.8, 0.5, 0.2], found {show(value)}.{advice}'
            raise ValueError(message) from None
    red, green, blue, opacity = [*(min(max(channel / full, 0.0), 1.0) for channel in channels), 1.0][:4]
    return (red, green, blue, opacity)
