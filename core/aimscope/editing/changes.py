"""What differs between two states of a scene, in Unreal's spelling, to take back to the editor."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from aimscope.editing.values import Json, as_list, number_json, value_at, with_items, with_value
from aimscope.geometry.transforms import Transform
from aimscope.reading.values import to_rotator, to_scale
from aimscope.scene.actors import Actor
from aimscope.scene.roster import Roster

_DEFAULTS = Transform()._asdict()
_VECTORS = ("location", "scale", "box", "center", "extent")


class Difference(NamedTuple):
    """One value that an edit has changed, before and after."""

    place: tuple[str, ...]
    before: str
    after: str

    def __str__(self) -> str:
        return f"{' / '.join(self.place)}: {self.before or 'none'} -> {self.after or 'none'}"


def spelled(key: str, value: Any) -> str:
    """As a field of Unreal's takes it when pasted."""
    with suppress(ValueError):
        if key.casefold() == "rotation":
            return "(Pitch={},Yaw={},Roll={})".format(*map(number_json, to_rotator(value)))
        if key.casefold() in _VECTORS:
            return "(X={},Y={},Z={})".format(*map(number_json, to_scale(value)))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _by_name(items: list[Any]) -> dict[str, Any]:
    names = [value_at(item, ("id",)) or value_at(item, ("name",)) for item in items]
    return {str(name or number): item for number, (name, item) in enumerate(zip(names, items, strict=True), 1)}


def _differences(place: tuple[str, ...], before: Any, after: Any) -> Iterator[Difference]:
    if before is after or before == after:
        return
    key = place[-1] if place else ""
    if all(
        isinstance(side, list | None) and not any(isinstance(item, int | float) for item in side or ())
        for side in (before, after)
    ):
        before, after = _by_name(before or []), _by_name(after or [])
    if isinstance(after, dict) and (isinstance(before, dict) or (before is None and place[:1] != ("actors",))):
        for name in {**(before or {}), **after}:
            yield from _differences((*place, name), (before or {}).get(name), after.get(name))
    elif isinstance(before or after, dict) and value_at(before or after, ("id",)):
        where = spelled("location", value_at(before or after, ("location",)) or _DEFAULTS["location"])
        yield Difference(place, f"at {where}", "deleted") if before else Difference(place, "", f"added at {where}")
    else:
        texts = [spelled(key, _DEFAULTS.get(key.casefold()) if side is None else side) for side in (before, after)]
        if texts[0] != texts[1]:
            yield Difference(place, *texts)


def _as_in_the_level(actor: Actor, override: Any, other: Any) -> Json:
    """An override with the level's own values for whatever only the `other` one changes."""
    own = {"id": actor.id, **{key: list(value) for key, value in actor.local._asdict().items()}}
    filled: Json = {**own, "attachTo": actor.attach_to and str(actor.attach_to), **override}
    for primitive in actor.primitives if isinstance(value_at(other, ("primitives",)), dict) else ():
        profile, path = primitive.geometry.profile, ("primitives", primitive.id)
        values = {key: list(value) for key, value in primitive.transform._asdict().items()}
        facts = {
            "profile": profile.name,
            "objectType": profile.object_type,
            "blocksVisibility": profile.blocks_visibility,
        }
        for key, value in {**values, **facts}.items():
            if value_at(other, (*path, key)) is not None and value_at(filled, (*path, key)) is None:
                filled = with_value(filled, (*path, key), value)
    return filled


def _overrides_as_actors(value: Json, other: Json, level: Roster) -> Json:
    own, others = (
        {level.find(key): entry for key, entry in (value_at(each, ("overrides",)) or {}).items()}
        for each in (value, other)
    )
    actors = [
        _as_in_the_level(level.actors[place], own.get(place, {}), others.get(place))
        for place in sorted(each for each in own.keys() | others.keys() if each is not None)
        if own.get(place, {}) is not None
    ]
    return with_items(with_value(value, ("overrides",), None), ("actors",), *actors)


def differences(
    before: Json, after: Json, imported: Iterable[Json] = (), level: Roster | None = None
) -> list[Difference]:
    """What differs between two states of a scene's JSON.

    Actors that were `imported` are in Unreal already, as they came. Aimscope's own keys are left out.
    """
    present = _by_name(as_list(value_at(after, ("actors",))))
    pasted = {actor["id"]: actor for actor in imported if actor["id"] in present}
    kept = [actor for actor in as_list(value_at(before, ("actors",))) if value_at(actor, ("id",)) not in pasted]
    before = with_value(before, ("actors",), [*kept, *pasted.values()]) if pasted else before
    if level:
        before, after = _overrides_as_actors(before, after, level), _overrides_as_actors(after, before, level)
    lists, own = ("actors", "primitives"), ("checks", "player", "acceptedfindings", "classes", "sublevels", "format")
    found = (each for each in _differences((), before, after) if each.place[0].casefold() not in own)
    return [each._replace(place=tuple(step for step in each.place if step.casefold() not in lists)) for each in found]
