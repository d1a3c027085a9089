"""Numbers, vectors and colours in the spellings that Unreal and people use. Each raises ValueError with advice."""

import json
import math
import re
from typing import Any

from aimscope.files.limits import LARGEST_NUMBER as LARGEST_NUMBER
from aimscope.files.limits import LARGEST_QUANTITY
from aimscope.geometry.shapes import Color
from aimscope.geometry.transforms import Rotator, Vec3

DECIMAL_COMMA = " If a comma is meant as a decimal mark, write a point: 1.5, not 1,5."

_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?f?", re.IGNORECASE)
_LONGEST_SHOWN = 60
_PLAIN_NUMBERS = (int, float)
_WITH_DECIMAL_COMMA = re.compile(r"[-+−]?\d++,\d++")
_VECTOR_NAMES = {"x": 0, "y": 1, "z": 2}
_ROTATOR_NAMES = {"p": 0, "pitch": 0, "y": 1, "yaw": 1, "r": 2, "roll": 2}
_BOOLEANS = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False, "off": False}


def show(value: Any) -> str:
    """Returns a value as JSON text, cut to a length that suits a message."""
    text = to_text(json.dumps(value, ensure_ascii=False, default=str))
    if len(text) <= _LONGEST_SHOWN:
        return text
    return text[: _LONGEST_SHOWN - len("...")] + "..."


def split_numbers(text: str) -> list[str]:
    """Splits text such as "1, 2, 3" or "(X=1 Y=2 Z=3)" into its items, as in "1" or "X=1"."""
    inside = " ".join(text.strip().strip("()[]").split())
    return re.split(r" ?[,;] ?| ", re.sub(r" ?= ?", "=", inside))


def may_hold_decimal_comma(text: str) -> bool:
    """Returns whether a comma in a row of numbers binds tighter than the other separators, as in "1,5, 2"."""
    groups = [group.strip(",") for group in re.split(r"[\s;()\[\]]+", text) if group.strip(",")]
    return len(groups) > 1 and any(_WITH_DECIMAL_COMMA.fullmatch(group) for group in groups)


def refuse_decimal_comma(text: str) -> None:
    """Raises ValueError if the text seems to have a comma for a decimal point."""
    if may_hold_decimal_comma(text):
        raise ValueError(f"Expected evenly spaced numbers, found {show(text.strip())}.{DECIMAL_COMMA}")


def to_number(value: Any) -> float:
    """Converts a number or its text to a float. Raises ValueError if it is not finite, or is too large."""
    if type(value) in _PLAIN_NUMBERS and -LARGEST_NUMBER <= value <= LARGEST_NUMBER:
        return float(value)
    if isinstance(value, str):
        text = value.strip().replace("−", "-")
        if _NUMBER.fullmatch(text):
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
    """Converts a number or its text to an int. Raises ValueError if it is not whole."""
    number = to_number(value)
    if not number.is_integer():
        raise ValueError(f"Expected a whole number, found {show(value)}.")
    return int(number)


def to_quantity(value: Any) -> int:
    """Converts a number or its text to a count of items. Raises ValueError if it is negative or too large."""
    quantity = to_integer(value)
    if not 0 <= quantity <= LARGEST_QUANTITY:
        raise ValueError(f"Expected a quantity from 0 to {LARGEST_QUANTITY:,}, found {show(value)}.")
    return quantity


def to_boolean(value: Any) -> bool:
    """Converts true, 1, yes or on, or their opposites, in any letter case, to a bool. Raises ValueError otherwise."""
    found = _BOOLEANS.get(str(value).strip().casefold())
    if found is None:
        raise ValueError(f"Expected true or false, found {show(value)}.")
    return found


def to_text(value: Any) -> str:
    """Converts text or a whole number to text that can be printed. Raises ValueError for anything else."""
    if type(value) is str and value.isascii():
        return value
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f"Expected text in quotes, found {show(value)}.")
    # A JSON escape can name half of a surrogate pair, which nothing could print.
    return str(value).encode("utf-8", "replace").decode("utf-8")


def _by_axis(pairs: list[tuple[str, Any]], names: dict[str, int], value: Any) -> list[Any] | None:
    """Returns named values in the order of their axes, or None unless they name exactly the three axes."""
    found: dict[int | None, Any] = {}
    for name, item in pairs:
        axis = names.get(name.casefold())
        if axis is not None and axis in found:
            raise ValueError(f"{name} is given twice in {show(value)}. Keep one of them.")
        found[axis] = item
    return [found[axis] for axis in range(3)] if found.keys() == {0, 1, 2} else None


def _triple(value: Any, names: dict[str, int], example: str) -> Vec3:
    """Converts a list, an object or text to three numbers. `names` gives the axis that each name stands for."""
    items = value
    if isinstance(value, str):
        items = split_numbers(value)
        if all("=" in item for item in items):
            items = _by_axis([item.partition("=")[::2] for item in items], names, value)
        elif any("=" in item for item in items):
            items = None
    elif isinstance(value, dict):
        items = _by_axis(list(value.items()), names, value)
    if not isinstance(items, list | tuple) or len(items) != 3:
        has_tight_comma = isinstance(value, str) and re.search(r"\d,\d", value) is not None
        has_too_many = isinstance(value, list) and len(value) > 3
        advice = DECIMAL_COMMA if has_tight_comma or has_too_many else ""
        raise ValueError(f"Expected three numbers, as in {example}, found {show(value)}.{advice}")
    return (to_number(items[0]), to_number(items[1]), to_number(items[2]))


def _plain_triple(value: Any) -> Vec3 | None:
    """Returns a list of three plain numbers as floats, or None for any other value.

    Most of a large level is these, so they skip the search for other spellings.
    """
    if type(value) is list and len(value) == 3:
        x, y, z = value
        are_numbers = type(x) in _PLAIN_NUMBERS and type(y) in _PLAIN_NUMBERS and type(z) in _PLAIN_NUMBERS
        if are_numbers and abs(x) <= LARGEST_NUMBER and abs(y) <= LARGEST_NUMBER and abs(z) <= LARGEST_NUMBER:
            return (float(x), float(y), float(z))
    return None


def to_vector(value: Any) -> Vec3:
    """Converts a list, an object or Unreal's text to X, Y and Z. Raises ValueError."""
    return _plain_triple(value) or _triple(value, _VECTOR_NAMES, '[1, 2, 3] or "(X=1,Y=2,Z=3)"')


def to_rotator(value: Any) -> Rotator:
    """Converts a list, an object or Unreal's text to a pitch, a yaw and a roll. Raises ValueError."""
    return _plain_triple(value) or _triple(value, _ROTATOR_NAMES, '[0, 90, 0] or "(Pitch=0,Yaw=90,Roll=0)"')


def to_scale(value: Any) -> Vec3:
    """Converts a vector, or one number for every axis, to a scale along X, Y and Z. Raises ValueError."""
    if isinstance(value, int | float) or (isinstance(value, str) and _NUMBER.fullmatch(value.strip())):
        return (to_number(value),) * 3
    return to_vector(value)


def to_color(value: Any) -> Color:
    """Converts a CSS colour, or a list of three or four channels, to red, green, blue and opacity from 0 to 1.

    A list counts to 255 if any of its channels is above 1. Raises ValueError.
    """
    if isinstance(value, list) and len(value) in (3, 4):
        channels = [to_number(channel) for channel in value]
        full = 255 if max(channels) > 1 else 1
    else:
        from PIL import ImageColor

        full = 255
        try:
            channels = list(ImageColor.getrgb(to_text(value).strip()))
        except ValueError:
            advice = DECIMAL_COMMA if isinstance(value, list) and len(value) > 4 else ""
            message = f'Expected a colour, as in "#c08040" or [0.8, 0.5, 0.2], found {show(value)}.{advice}'
            raise ValueError(message) from None
    shares = [min(max(channel / full, 0.0), 1.0) for channel in channels]
    opacity = shares[3] if len(shares) > 3 else 1.0
    return (shares[0], shares[1], shares[2], opacity)
