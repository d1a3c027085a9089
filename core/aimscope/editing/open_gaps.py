"""The gaps that imports have left, kept under `openQuestions` until each is filled or dismissed."""

from collections.abc import Iterable
from typing import TypeAlias

from aimscope.editing.values import Json, as_list, value_at, with_value
from aimscope.scene.gaps import Gap
from aimscope.scene.model import Scene
from aimscope.unreal.t3d.results import ActorGap, DefinitionMatch, Imported

KEY = "openQuestions"
_ENTRY_KEYS = ("kind", "actor", "primitive", "asset", "message")
OpenGap: TypeAlias = ActorGap | DefinitionMatch
"""Something that an import could not tell. A match is a gap in an actor's capabilities, with a guess to fill it."""


def _read(entry: object) -> OpenGap | None:
    """Returns the gap that one entry of the list stands for, or None if the entry is faulty."""
    texts = [value_at(entry, (key,)) for key in _ENTRY_KEYS]
    if not all(isinstance(text, str | None) for text in texts):
        return None
    kind, actor, primitive, asset, message = texts
    if kind == "definition" and actor:
        definition = str(value_at(entry, ("definition",)))
        return DefinitionMatch(actor, definition, as_list(value_at(entry, ("capabilities",))))
    if not (kind and message):
        return None
    return ActorGap(actor, Gap(kind, message, primitive=primitive), asset)


def _entry(open_gap: OpenGap) -> Json:
    """Returns a gap as an entry of the list, without the keys whose values are empty."""
    entry: Json
    if isinstance(open_gap, DefinitionMatch):
        entry = {"kind": "definition", **open_gap._asdict()}
    else:
        actor, gap, asset = open_gap
        entry = {"kind": gap.code, "actor": actor, "primitive": gap.primitive, "asset": asset, "message": gap.message}
    return {key: value for key, value in entry.items() if value}


def _is_open(open_gap: OpenGap, scene: Scene) -> bool:
    """Returns whether the scene has the gap's actor and does not fill the gap. A guessed size fills none."""
    index = scene.actor_indices.get(open_gap.actor or "")
    if open_gap.actor and index is None:
        return False
    if isinstance(open_gap, DefinitionMatch) or open_gap.gap.code == "interactable":
        return index is None or not scene.actors[index].interactable
    if open_gap.gap.code == "mesh-size" and open_gap.asset:
        assets = scene.catalog.assets
        return not assets.knows(open_gap.asset) or assets.find(open_gap.asset, None).placeholder
    return True


def open_gaps_in(value: Json, scene: Scene) -> list[OpenGap]:
    """Returns the gaps that a scene's JSON lists, and that the scene has not yet filled."""
    listed = [_read(entry) for entry in as_list(value_at(value, (KEY,)))]
    return [gap for gap in listed if gap and _is_open(gap, scene)]


def with_open_gaps(value: Json, gaps: Iterable[OpenGap]) -> Json:
    """Returns a scene's JSON with `gaps` in place of the gaps that it lists."""
    changed: Json = with_value(value, (KEY,), [_entry(gap) for gap in gaps] or None)
    return changed


def with_gaps_of(value: Json, scene: Scene, imported: Imported) -> Json:
    """Returns a scene's JSON with an import's gaps first, in place of the earlier ones about the same actors.

    Each actor with no capabilities gets its own gap for whether it is interactable. `scene` is from before the import.
    """
    actors = {actor["id"]: actor for actor in imported.actors}
    new: list[OpenGap] = list(imported.matches)
    new += [actor_gap for actor_gap in imported.gaps if actor_gap.gap.code != "interactable"]
    for name, actor in actors.items():
        if not (actor.get("definition") or actor.get("capabilities")):
            new.append(ActorGap(name, Gap("interactable", "Is it interactable?")))
    earlier = [gap for gap in open_gaps_in(value, scene) if gap.actor not in actors and gap not in new]
    return with_open_gaps(value, [*new, *earlier])
