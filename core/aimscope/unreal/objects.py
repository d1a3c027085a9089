"""Unreal's objects and their properties, as both the package reader and the T3D reader give them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from aimscope.geometry.transforms import ONE, ZERO, Floats, Rotator, Transform, Vec3, rotator_of_quaternion
from aimscope.reading.limits import LARGEST_NUMBER

UNKNOWN = object()
"""The value of a property that is there but could not be read."""


class UnknownValueError(Exception):
    """A property that is needed has no usable value."""

    def __init__(self, key: str) -> None:
        super().__init__(f"its property {key} cannot be read")


class ObjectRef(NamedTuple):
    """A reference to an object: its package, its outers and its name. Text may give only the last of those."""

    path: tuple[str, ...]
    target: "UObject | None" = None
    """The object itself, if it is in the same file."""

    @property
    def text(self) -> str:
        return ".".join(self.path)


class UObject:
    """An object in a package or in copied text. It holds only the properties that differ from its templates'.

    Keys are in lower case. A value is a bool, a number, text, an ObjectRef or None, a tuple of numbers for a binary
    struct, a dict for any other struct, a list, or UNKNOWN.
    """

    __slots__ = ()
    name: str
    class_path: str
    """Such as `/Script/Engine.StaticMeshActor`."""

    @property
    def class_name(self) -> str:
        return self.class_path.rpartition(".")[2]

    @property
    def outer(self) -> "UObject | None":
        raise NotImplementedError

    @property
    def children(self) -> "Sequence[UObject]":
        """The objects whose outer it is."""
        raise NotImplementedError

    @property
    def properties(self) -> Mapping[str, Any]:
        raise NotImplementedError

    def child(self, name: str) -> "UObject | None":
        wanted = name.casefold()
        return next((each for each in self.children if each.name.casefold() == wanted), None)


def _merged(own: Any, inherited: Any) -> Any:
    if type(own) is dict and type(inherited) is dict:
        return {**inherited, **{key: _merged(value, inherited.get(key)) for key, value in own.items()}}
    if type(own) is dict and type(inherited) is tuple and len(inherited) == 3:  # Text may give part of a vector.
        keys = ("pitch", "yaw", "roll") if own.keys() <= {"pitch", "yaw", "roll"} else ("x", "y", "z")
        return tuple(own.get(key, value) for key, value in zip(keys, inherited, strict=True))
    return own


class Properties:
    """Typed access to the properties of an object or a struct. Each method raises UnknownValueError for a bad one."""

    __slots__ = ("values",)

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values

    @staticmethod
    def of(own: UObject, templates: Sequence[UObject] = ()) -> "Properties":
        """Templates go nearest first. Structs merge field by field, and anything else is replaced whole."""
        values = own.properties
        for template in templates:
            values = _merged(values, template.properties)
        return Properties(values)

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def _typed(self, key: str, kind: type, default: Any) -> Any:
        if (value := self.values.get(key)) is None:
            return default
        if not isinstance(value, kind):
            raise UnknownValueError(key)
        return value

    def flag(self, key: str, default: bool = False) -> bool:
        return bool(self._typed(key, bool, default))

    def number(self, key: str, default: float = 0.0) -> float:
        value = self.values.get(key, default)
        if not (isinstance(value, int | float) and abs(value) <= LARGEST_NUMBER):
            raise UnknownValueError(key)
        return float(value)

    def text(self, key: str, default: str = "") -> str:
        return str(self._typed(key, str, default))

    def enum(self, key: str, default: str = "") -> str:
        """Without its type's name, in lower case."""
        return self.text(key, default).rpartition(":")[2].lower()

    def ref(self, key: str) -> ObjectRef | None:
        found: ObjectRef | None = self._typed(key, ObjectRef, None)
        return found

    def target(self, key: str) -> UObject | None:
        """What it refers to, if that is in the same file."""
        return ref.target if (ref := self.ref(key)) else None

    def path(self, key: str) -> str:
        """Of what it refers to, or empty."""
        return ref.text if (ref := self.ref(key)) else ""

    def struct(self, key: str) -> "Properties":
        return Properties(self._typed(key, dict, {}))

    def items(self, key: str, kind: type) -> list[Any]:
        """Null references are left out."""
        found = [item for item in self._typed(key, list, ()) if item is not None]
        if not all(isinstance(item, kind) for item in found):
            raise UnknownValueError(key)
        return found

    def structs(self, key: str) -> list["Properties"]:
        return list(map(Properties, self.items(key, dict)))

    def numbers(self, key: str, fields: Sequence[str], default: tuple[float, ...]) -> Any:
        """A struct of numbers, whether it was saved whole or by its `fields`."""
        if (value := self.values.get(key)) is None:
            return default
        if type(value) is dict:
            return tuple(map(Properties(value).number, fields, default))
        if type(value) is not tuple or len(value) != len(default) or not sum(map(abs, value)) <= 3 * LARGEST_NUMBER:
            raise UnknownValueError(key)
        return value

    def vector(self, key: str, default: Vec3 = ZERO) -> Vec3:
        found: Vec3 = self.numbers(key, "xyz", default)
        return found

    def rotator(self, key: str, default: Rotator = ZERO) -> Rotator:
        found: Rotator = self.numbers(key, ("pitch", "yaw", "roll"), default)
        return found

    def quaternion(self, key: str) -> Rotator:
        return rotator_of_quaternion(*self.numbers(key, "xyzw", (0.0, 0.0, 0.0, 1.0)))

    def transform(self, key: str) -> Transform:
        fields = self.struct(key)
        return Transform(fields.vector("translation"), fields.quaternion("rotation"), fields.vector("scale3d", ONE))

    def points(self, key: str) -> Floats:
        """A list of vectors, as (n, 3)."""
        return np.reshape([Properties({key: item}).vector(key) for item in self._typed(key, list, ())], (-1, 3))
