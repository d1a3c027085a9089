"""T3D's blocks as UObjects, with their text read into the same values that a package holds."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from aimscope.reading.values import refuse_decimal_comma, to_boolean, to_number, to_rotator, to_vector
from aimscope.unreal import schema
from aimscope.unreal.objects import ObjectRef, UObject
from aimscope.unreal.struct_text import parse_struct, unquoted
from aimscope.unreal.t3d import Block, referent

_FIELDS = {
    **dict.fromkeys(schema.VECTORS, frozenset("xyz")),
    **dict.fromkeys(schema.ROTATORS, frozenset(("pitch", "yaw", "roll"))),
}


def _triple(key: str, text: str) -> Any:
    """A struct may list only the members that differ from its default."""
    if text.startswith("(") and text.endswith(")") and text.count("=") == text.count(",") + 1:
        fields = parse_struct(text)
        if isinstance(fields, dict) and fields.keys() <= _FIELDS[key]:
            return {name: to_number(value) for name, value in fields.items()}
    refuse_decimal_comma(text)
    return to_rotator(text) if key in schema.ROTATORS else to_vector(text)


class TextObject(UObject):
    """One `Begin Actor` or `Begin Object` block. Reading its properties raises InputError with the line."""

    def __init__(self, block: Block, outer: "TextObject | None" = None) -> None:
        self.block, self._outer = block, outer
        self.name, self.class_path = block.name, block.class_path
        self._children = {each.name.casefold(): TextObject(each, self) for each in block.objects()}
        self._properties: dict[str, Any] | None = None

    @property
    def outer(self) -> "TextObject | None":
        return self._outer

    @property
    def children(self) -> Sequence["TextObject"]:
        return list(self._children.values())

    def _reference(self, text: str) -> ObjectRef | None:
        if not (path := referent(text)):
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
        if isinstance(value, dict):
            return {name: self._typed(name, each) for name, each in value.items() if name in schema.WANTED}
        if isinstance(value, list):
            items = [self._typed(key, each) for each in value]
            channels = (
                [each.get("channel") for each in items if isinstance(each, dict)] if key == "responsearray" else []
            )
            if sum(str(channel).lower() == "visibility" for channel in channels) > 1:
                raise ValueError("The response to Visibility is given twice. Keep one of them.")
            return items if items or key in schema.LISTS else {}
        if key in schema.NUMBERS:
            return to_number(value)
        if key in schema.FLAGS:
            return to_boolean(value)
        return self._reference(value) if key in schema.REFERENCES else value

    def _value(self, key: str, text: str) -> Any:
        if key in _FIELDS:
            return _triple(key, text)
        if key in schema.STRUCTS:
            return self._typed(key, parse_struct(text))
        return self._typed(key, text if key in schema.REFERENCES else unquoted(text))

    @property
    def properties(self) -> Mapping[str, Any]:
        if self._properties is None:
            values: dict[str, Any] = {}
            for written in self.block.properties:
                key, bracket, _ = written.partition("(")
                if key in schema.WANTED and (key in schema.LISTS or not bracket):
                    value = self.block.read(written, partial(self._value, key), None)
                    if not bracket:
                        values[key] = value
                    elif isinstance(items := values.setdefault(key, []), list):
                        items.append(value)
            self._properties = values
        return self._properties
