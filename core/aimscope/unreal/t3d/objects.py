"""T3D's blocks as UObjects, with their text read into the same values that a package holds."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from aimscope.files.values import refuse_decimal_comma, to_boolean, to_number, to_rotator, to_vector
from aimscope.unreal import schema
from aimscope.unreal.objects import ObjectRef, UObject
from aimscope.unreal.struct_text import parse_struct, unquoted
from aimscope.unreal.t3d.blocks import Block, referent

_FIELDS = {
    **dict.fromkeys(schema.VECTORS, frozenset("xyz")),
    **dict.fromkeys(schema.ROTATORS, frozenset(("pitch", "yaw", "roll"))),
}


def _triple(key: str, text: str) -> Any:
    """Parses a vector or a rotator. One that lists only some of its members, as a struct may, gives a dict."""
    if text.startswith("(") and text.endswith(")") and text.count("=") == text.count(",") + 1:
        fields = parse_struct(text)
        if isinstance(fields, dict) and fields.keys() <= _FIELDS[key]:
            return {name: to_number(value) for name, value in fields.items()}
    refuse_decimal_comma(text)
    return to_rotator(text) if key in schema.ROTATORS else to_vector(text)


def _refuse_repeated_visibility(responses: list[Any]) -> None:
    """Raises ValueError if a list of collision responses names the Visibility channel more than once."""
    channels = [str(entry.get("channel")).lower() for entry in responses if isinstance(entry, dict)]
    if channels.count("visibility") > 1:
        raise ValueError("The response to Visibility is given twice. Keep one of them.")


class TextObject(UObject):
    """One `Begin Actor` or `Begin Object` block. Reading its properties raises InputError with the line."""

    def __init__(self, block: Block, outer: "TextObject | None" = None) -> None:
        self.block = block
        self.name = block.name
        self.class_path = block.class_path
        self._outer = outer
        self._children = {child.name.casefold(): TextObject(child, self) for child in block.objects()}
        self._properties: dict[str, Any] | None = None

    @property
    def outer(self) -> "TextObject | None":
        """Returns the object whose block holds this one's, or None for an outermost one."""
        return self._outer

    @property
    def children(self) -> Sequence["TextObject"]:
        """Returns the objects whose blocks lie directly inside this one's."""
        return list(self._children.values())

    def _reference(self, text: str) -> ObjectRef | None:
        """Parses an object reference, and links it to its object if that is in this actor. Returns None for `None`."""
        path = referent(text)
        if not path:
            return None
        names = tuple(path.replace(":", ".").split("."))
        scope: TextObject | None = self
        # A name with an outer is this actor's only if that outer is this actor, or one of its objects.
        while scope is not None:
            found = scope._children.get(names[-1].casefold())
            if found and (len(names) == 1 or names[-2].casefold() == scope.name.casefold()) and found is not self:
                return ObjectRef(names, found)
            scope = scope._outer
        return ObjectRef(names)

    def _typed(self, key: str, value: Any) -> Any:
        """Converts the texts in a parsed value to numbers, flags and references, and drops the fields not wanted."""
        if isinstance(value, dict):
            return {name: self._typed(name, field) for name, field in value.items() if name in schema.WANTED}
        if isinstance(value, list):
            items = [self._typed(key, item) for item in value]
            if key == "responsearray":
                _refuse_repeated_visibility(items)
            if not items and key not in schema.LISTS:
                return {}  # An empty struct is written as an empty list is.
            return items
        if key in schema.NUMBERS:
            return to_number(value)
        if key in schema.FLAGS:
            return to_boolean(value)
        return self._reference(value) if key in schema.REFERENCES else value

    def _value(self, key: str, text: str) -> Any:
        """Parses the text of the property `key` into the value that a package would hold."""
        if key in _FIELDS:
            return _triple(key, text)
        if key in schema.STRUCTS:
            return self._typed(key, parse_struct(text))
        return self._typed(key, text if key in schema.REFERENCES else unquoted(text))

    @property
    def properties(self) -> Mapping[str, Any]:
        """Returns the properties that Aimscope uses, by their names in lower case. They are parsed on first use."""
        if self._properties is None:
            self._properties = self._read_properties()
        return self._properties

    def _read_properties(self) -> dict[str, Any]:
        """Parses the wanted properties, and gathers lines such as `Tags(0)=` and `Tags(1)=` into one list."""
        values: dict[str, Any] = {}
        for written in self.block.properties:
            key, bracket, _ = written.partition("(")
            if key not in schema.WANTED or (bracket and key not in schema.LISTS):
                continue
            value = self.block.read(written, partial(self._value, key), None)
            if not bracket:
                values[key] = value
                continue
            items = values.setdefault(key, [])
            if isinstance(items, list):
                items.append(value)
        return values
