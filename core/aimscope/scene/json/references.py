"""Finds every place where a scene's JSON names an actor, so that all of them can be renamed at once."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple, TypeAlias

from aimscope.files.source import ValuePath


class Use(Enum):
    """What a name is for."""

    OVERRIDE = auto()
    """It can mean only an actor of the level."""
    ACTOR = auto()
    IN_CHECK = auto()
    ITEM = auto()
    """It is in a check, and means an actor only if no definition has that id."""


class Reference(NamedTuple):
    """One mention of an actor. `name` has no primitive."""

    name: str
    use: Use
    path: ValuePath


Rename: TypeAlias = Callable[[Reference], str]
_Visitor: TypeAlias = Callable[[Any, ValuePath, Rename], Any]
"""Returns a JSON value with its names replaced: the identical object, if none changes."""


def _name(use: Use) -> _Visitor:
    """Returns a visitor for `Actor` or `Actor/primitive`."""

    def visit(value: Any, path: ValuePath, rename: Rename) -> Any:
        if type(value) not in (str, int):
            return value
        actor, slash, primitive = str(value).partition("/")
        renamed = rename(Reference(actor, use, path))
        return value if renamed == actor else renamed + slash + primitive

    return visit


def _executed(value: Any, path: ValuePath, rename: Rename) -> Any:
    """Visits `Actor/primitive:Type`."""
    if not isinstance(value, str) or ":" not in value:
        return value
    owner, _, kind = value.rpartition(":")
    renamed = _name(Use.IN_CHECK)(owner, path, rename)
    return value if renamed == owner else f"{renamed}:{kind}"


def _as_it_is(value: Any, _path: ValuePath, _rename: Rename) -> Any:
    return value


def _list(visit_item: _Visitor) -> _Visitor:
    """Returns a visitor for a list, which calls `visit_item` on each item."""

    def visit(value: Any, path: ValuePath, rename: Rename) -> Any:
        if not isinstance(value, list):
            return value
        items = [visit_item(item, (*path, index), rename) for index, item in enumerate(value)]
        return value if all(new is old for new, old in zip(items, value, strict=True)) else items

    return visit


def _fields(**visitors: _Visitor) -> _Visitor:
    """Returns a visitor for an object, which calls each of `visitors` on the value of its key, in any letter case."""
    by_key = {key.casefold(): visitor for key, visitor in visitors.items()}

    def visit(value: Any, path: ValuePath, rename: Rename) -> Any:
        if type(value) is not dict:  # An object that repeats a key is refused by its reader.
            return value
        changed = {}
        for key, old in value.items():
            visitor = by_key.get(key.strip().casefold())
            if visitor is None:
                continue
            new = visitor(old, (*path, key), rename)
            if new is not old:
                changed[key] = new
        return value | changed if changed else value

    return visit


def _by_actor(use: Use, visit_entry: _Visitor = _as_it_is) -> _Visitor:
    """Returns a visitor for an object whose keys are names, which also calls `visit_entry` on each value."""
    visit_key = _name(use)

    def visit(value: Any, path: ValuePath, rename: Rename) -> Any:
        if type(value) is not dict:
            return value
        entries: dict[str, Any] = {}
        for key, old in value.items():
            new_key = visit_key(key, (*path, key), rename)
            while new_key in entries:  # Two keys mean one actor. Both stay, for the reader to complain of.
                new_key = f" {new_key}"
            entries[new_key] = visit_entry(old, (*path, key), rename)
        is_same = list(entries) == list(value) and all(entries[key] is old for key, old in value.items())
        return value if is_same else entries

    return visit


_ATTACHED = _fields(attachTo=_name(Use.ACTOR))
_EXPECTATIONS = _fields(
    **dict.fromkeys(("focus", "winner", "container"), _name(Use.IN_CHECK)),
    **dict.fromkeys(("verdicts", "reachable"), _by_actor(Use.IN_CHECK)),
    executed=_list(_executed),
    inventory=_by_actor(Use.ITEM),
)
_STEP = _fields(
    **dict.fromkeys(("setFocus", "send", "open", "shut"), _name(Use.IN_CHECK)),
    **dict.fromkeys(("take", "drop", "use", "equip", "unequip"), _name(Use.ITEM)),
    expect=_EXPECTATIONS,
)
_SCENE = _fields(
    overrides=_by_actor(Use.OVERRIDE, _ATTACHED),
    actors=_list(_ATTACHED),
    acceptedFindings=_list(_fields(actor=_name(Use.ACTOR))),
    checks=_list(_fields(steps=_list(_STEP))),
)


def with_renamed_actors(scene: dict[str, Any], rename: Rename) -> dict[str, Any]:
    """Returns a scene's JSON with each reference to an actor as `rename` spells it.

    Whatever does not change is shared with `scene`, and if nothing does, it is the identical object.
    """
    renamed: dict[str, Any] = _SCENE(scene, (), rename)
    return renamed
