"""The plain values that a graph is run on. None of them is ever changed in place.

A vector or a rotator is a tuple of three floats. A name, a string or an enum's value is text in lower case.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from aimscope.files.limits import LARGEST_NUMBER
from aimscope.geometry.transforms import IDENTITY, ZERO, Transform, rotator_of_quaternion

Value: TypeAlias = Any
LONGEST_ARRAY = 256

_AXES = {"x": 0, "y": 1, "z": 2, "pitch": 0, "yaw": 1, "roll": 2}
_PARTS_OF_A_TRANSFORM = {"location": 0, "translation": 0, "rotation": 1, "scale": 2, "scale3d": 2}
_ZEROS = {"bool": False, "byte": 0, "int": 0, "int64": 0, "name": "none", "string": ""}
_NUMBER_TYPES = (float, int)
_REAL_CATEGORIES = ("float", "double", "real")
OBJECT_CATEGORIES = ("object", "class", "interface", "softobject", "softclass")


@dataclass(frozen=True, slots=True)
class Unknown:
    """A value that no file tells. Whatever is worked out from it is unknown for the same `cause`."""

    cause: str
    """Words that follow "it depends on"."""


PLAYER = Unknown("the player")
FRAME_RATE = Unknown("the frame rate")


class Ref(NamedTuple):
    """A placed actor, or one of its components or timelines, by object names in lower case."""

    actor: str = ""
    """Empty for the actor that is being tried."""
    component: str = ""


@dataclass(frozen=True, slots=True)
class Asset:
    """A class or an asset."""

    path: str


@dataclass(frozen=True, slots=True)
class Array:
    """A list of values."""

    items: tuple[Value, ...] = ()


@dataclass(frozen=True, slots=True)
class Struct:
    """Any struct but a vector, a rotator or a transform. A field that it lacks is not known."""

    fields: tuple[tuple[str, Value], ...] = ()


@dataclass(frozen=True, slots=True)
class Delegate:
    """An event or a function of an object, to be called later."""

    owner: Ref
    name: str


def is_number(value: Value) -> bool:
    """Tells whether a value is a number of a size that a level can hold. NaN is not."""
    return isinstance(value, _NUMBER_TYPES) and abs(value) <= LARGEST_NUMBER


def is_triple(value: Value) -> bool:
    """Tells whether a value is a sound vector or rotator."""
    if type(value) is not tuple or len(value) != len(ZERO):
        return False
    x, y, z = value
    if type(x) is type(y) is type(z) is float:  # As nearly always, so it takes no further call.
        return abs(x) <= LARGEST_NUMBER and abs(y) <= LARGEST_NUMBER and abs(z) <= LARGEST_NUMBER
    return all(map(is_number, value))


def is_transform(value: Value) -> bool:
    """Tells whether a value is a sound transform."""
    return isinstance(value, Transform) and all(map(is_triple, value))


def unknown_of(value: Value, what: str) -> Unknown:
    """Returns a value if it is an Unknown, and otherwise one that blames `what` for a value of no use."""
    return value if isinstance(value, Unknown) else Unknown(what)


def field_of(value: Value, name: str) -> Value:
    """Returns the field of a struct that has a name in lower case."""
    if isinstance(value, Struct):
        return dict(value.fields).get(name, Unknown(name.partition("_")[0]))
    if isinstance(value, Transform) and name in _PARTS_OF_A_TRANSFORM:
        return value[_PARTS_OF_A_TRANSFORM[name]]
    if is_triple(value) and name in _AXES:
        return value[_AXES[name]]
    return unknown_of(value, name)


def struct_of(kind: str, fields: Mapping[str, Value]) -> Value:
    """Returns the struct of a kind, such as "Vector", that has some fields by their names in lower case."""
    if kind not in ("Vector", "Rotator", "Transform"):
        return Struct(tuple(fields.items()))
    is_whole = kind == "Transform"
    indices = _PARTS_OF_A_TRANSFORM if is_whole else _AXES
    parts: list[Value] = list(IDENTITY if is_whole else ZERO)
    for name, value in fields.items():
        if name == "rotation" and type(value) is tuple and len(value) == 4:  # It is saved as a quaternion.
            value = rotator_of_quaternion(*value)
        if name not in indices or not (is_triple(value) if is_whole else is_number(value)):
            return unknown_of(value, name)
        parts[indices[name]] = value
    return Transform(*parts) if is_whole else tuple(parts)


def zero_of(category: str, kind: str, *, is_container: bool = False) -> Value:
    """Returns what a variable or a pin of a type holds until it is set. `kind` is the name of its struct."""
    if is_container:
        return Array()
    if category in _REAL_CATEGORIES:
        return 0.0
    if category == "struct":
        return struct_of(kind, {})
    if category in OBJECT_CATEGORIES:
        return None
    return _ZEROS.get(category, Unknown(f"a {category or 'value'}"))


def _numbers_in(text: str) -> tuple[float, ...]:
    """Parses `0,70, 0` or `(X=0,Y=70,Z=0)`. Raises ValueError."""
    return tuple(
        float(part.rpartition("=")[2]) for part in text.strip("() ").replace(" Y=", ",").replace(" Z=", ",").split(",")
    )


def _parsed(text: str, category: str, kind: str) -> Value:
    """Parses a pin's default that is not empty. Raises ValueError."""
    if category == "bool":
        return text.lower() == "true"
    if category in ("name", "string") or (category in ("byte", "enum") and not text.isdigit()):
        return enum_word(text) if category in ("byte", "enum") else text.lower()
    if category == "struct" and kind == "Transform":
        parts = [_numbers_in(part) for part in text.split("|")]
        if len(parts) == len(IDENTITY) and all(map(is_triple, parts)):
            return Transform._make(parts)
    elif category == "struct":
        if kind in ("Vector", "Rotator") and is_triple(numbers := _numbers_in(text)):
            return numbers
    elif is_number(number := float(text)):
        return number if category in _REAL_CATEGORIES else int(number)
    raise ValueError(text)


@lru_cache(maxsize=4096)
def parse_default(text: str, category: str, kind: str, *, is_container: bool = False) -> Value:
    """Returns the value that the text of a pin's default gives, for a type as `zero_of` takes it."""
    if not text or is_container or category in OBJECT_CATEGORIES:
        return zero_of(category, kind, is_container=is_container)
    try:
        return _parsed(text, category, kind)
    except ValueError:
        return Unknown(f"a {kind or category}")


def enum_word(text: str) -> str:
    """Returns a name, or the value of an enum without its type, in lower case."""
    return text.rpartition("::")[2].lower()


def are_equal(first: Value, second: Value, tolerance: float = 0.0) -> bool | Unknown:
    """Tells whether two values are equal, if that is known."""
    if first is PLAYER and second is PLAYER:
        return True
    for value in (first, second):
        if isinstance(value, Unknown):
            return value
    if is_number(first) and is_number(second):
        return bool(abs(first - second) <= tolerance)
    if is_triple(first) and is_triple(second):
        return all(abs(a - b) <= tolerance for a, b in zip(first, second, strict=True))
    if isinstance(first, str) and isinstance(second, str):
        return first == second
    if all(value is None or isinstance(value, Ref | Asset) for value in (first, second)):
        return bool(first == second)
    return Unknown("a comparison")
