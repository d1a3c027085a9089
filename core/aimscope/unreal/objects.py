"""Unreal's objects and their properties, as both the package reader and the T3D reader give them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from aimscope.files.limits import LARGEST_NUMBER
from aimscope.geometry.transforms import ONE, ZERO, Floats, Rotator, Transform, Vec3, rotator_of_quaternion

UNKNOWN = object()
"""The value of a property that is there but could not be read."""


class UnknownValueError(Exception):
    """A property that is needed has no usable value."""

    def __init__(self, key: str) -> None:
        super().__init__(f"its property {key} cannot be read")


class ObjectRef(NamedTuple):
    """A reference to an object, by its package, its outers and its name. Copied text may give only the name."""

    path: tuple[str, ...]
    target: "UObject | None" = None
    """The object itself, if it is in the same file."""

    @property
    def text(self) -> str:
        """Returns the path as one string, with dots between its names."""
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
        """Returns the name of the object's class without its package, such as `StaticMeshActor`."""
        return self.class_path.rpartition(".")[2]

    @property
    def outer(self) -> "UObject | None":
        """Returns the object that contains this one, or None if no object in the same file does."""
        raise NotImplementedError

    @property
    def children(self) -> "Sequence[UObject]":
        """Returns the objects that this one directly contains."""
        raise NotImplementedError

    @property
    def properties(self) -> Mapping[str, Any]:
        """Returns the object's own property values by their names in lower case, without those of its templates."""
        raise NotImplementedError

    def child(self, name: str) -> "UObject | None":
        """Returns the directly contained object that has this name in any letter case, or None."""
        wanted = name.casefold()
        return next((child for child in self.children if child.name.casefold() == wanted), None)


class MadeObject(UObject):
    """An object that is in no file: one that the engine makes on loading an actor, or what a constructor sets."""

    def __init__(
        self, name: str, class_path: str, values: dict[str, Any] | None = None, outer: UObject | None = None
    ) -> None:
        self.name = name
        self.class_path = class_path
        self._outer = outer
        self.values = values or {}
        self.made_children: list[MadeObject] = []

    @property
    def outer(self) -> UObject | None:
        """Returns the containing object that was given when this one was made, or None."""
        return self._outer

    @property
    def children(self) -> "Sequence[MadeObject]":
        """Returns the objects that have been put in `made_children`."""
        return self.made_children

    @property
    def properties(self) -> Mapping[str, Any]:
        """Returns the object's property values by their names in lower case."""
        return self.values


def _merged(own: Any, inherited: Any) -> Any:
    """Returns a value laid over its template's. Structs merge field by field, and any other value wins whole."""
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
        """Returns an object's properties, filled in from its templates, which are given nearest first.

        Structs merge field by field, and anything else is replaced whole.
        """
        values = own.properties
        for template in templates:
            values = _merged(values, template.properties)
        return Properties(values)

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def _typed(self, key: str, kind: type, default: Any) -> Any:
        """Returns a property after checking that it is of the type `kind`, or `default` if it is absent or null."""
        if (value := self.values.get(key)) is None:
            return default
        if not isinstance(value, kind):
            raise UnknownValueError(key)
        return value

    def flag(self, key: str, default: bool = False) -> bool:
        """Returns a bool property, or `default` if it is absent."""
        return bool(self._typed(key, bool, default))

    def number(self, key: str, default: float = 0.0) -> float:
        """Returns a numeric property as a float, or `default` if it is absent. NaN and huge numbers count as bad."""
        value = self.values.get(key, default)
        if not (isinstance(value, int | float) and abs(value) <= LARGEST_NUMBER):
            raise UnknownValueError(key)
        return float(value)

    def text(self, key: str, default: str = "") -> str:
        """Returns a string or name property, or `default` if it is absent."""
        return str(self._typed(key, str, default))

    def enum(self, key: str, default: str = "") -> str:
        """Returns an enum property, or else `default`, in lower case and without the name of its type."""
        return self.text(key, default).rpartition(":")[2].lower()

    def ref(self, key: str) -> ObjectRef | None:
        """Returns a reference property, or None if it is absent or null."""
        found: ObjectRef | None = self._typed(key, ObjectRef, None)
        return found

    def target(self, key: str) -> UObject | None:
        """Returns the object that a reference property points to, or None unless that object is in the same file."""
        ref = self.ref(key)
        return ref.target if ref else None

    def path(self, key: str) -> str:
        """Returns the dotted path that a reference property points to, or "" if it is absent or null."""
        ref = self.ref(key)
        return ref.text if ref else ""

    def struct(self, key: str) -> "Properties":
        """Returns the fields of a struct property. An absent struct has no fields."""
        return Properties(self._typed(key, dict, {}))

    def items(self, key: str, kind: type) -> list[Any]:
        """Returns the items of a list property, which must be of the type `kind`. Null references are left out."""
        found = [item for item in self._typed(key, list, ()) if item is not None]
        if not all(isinstance(item, kind) for item in found):
            raise UnknownValueError(key)
        return found

    def structs(self, key: str) -> list["Properties"]:
        """Returns the fields of each struct in a list property. An absent list is empty."""
        return list(map(Properties, self.items(key, dict)))

    def numbers(self, key: str, fields: Sequence[str], default: tuple[float, ...]) -> Any:
        """Returns a struct of numbers as a tuple, whether it was saved whole or by its `fields`.

        `default` fills in for an absent struct, and for each absent field.
        """
        if (value := self.values.get(key)) is None:
            return default
        if type(value) is dict:
            return tuple(map(Properties(value).number, fields, default))
        if type(value) is not tuple or len(value) != len(default) or not sum(map(abs, value)) <= 3 * LARGEST_NUMBER:
            raise UnknownValueError(key)
        return value

    def vector(self, key: str, default: Vec3 = ZERO) -> Vec3:
        """Returns a vector property as (x, y, z), or `default` if it is absent."""
        found: Vec3 = self.numbers(key, "xyz", default)
        return found

    def rotator(self, key: str, default: Rotator = ZERO) -> Rotator:
        """Returns a rotator property as (pitch, yaw, roll) in degrees, or `default` if it is absent."""
        found: Rotator = self.numbers(key, ("pitch", "yaw", "roll"), default)
        return found

    def quaternion(self, key: str) -> Rotator:
        """Returns a quaternion property converted to a rotator. An absent one is no rotation."""
        return rotator_of_quaternion(*self.numbers(key, "xyzw", (0.0, 0.0, 0.0, 1.0)))

    def transform(self, key: str) -> Transform:
        """Returns a transform property. Whatever is absent of it is as in the identity."""
        fields = self.struct(key)
        return Transform(fields.vector("translation"), fields.quaternion("rotation"), fields.vector("scale3d", ONE))

    def points(self, key: str) -> Floats:
        """Returns a list of vectors as an (n, 3) array. An absent list is empty."""
        return np.reshape([Properties({key: item}).vector(key) for item in self._typed(key, list, ())], (-1, 3))
