"""What a scene has that Unreal does not have yet.

A scene over a level is compared with that level. Any other has nothing to compare with, so each edit notes under
`pendingChanges` what Unreal still has.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeAlias

from aimscope.editing import unreal_settings as unreal
from aimscope.editing.change_rows import EXISTENCE, actor_changes, differing, mesh_name
from aimscope.editing.change_rows import Change as Change
from aimscope.editing.level_changes import added_actors, mesh_changes, override_changes
from aimscope.editing.unreal_settings import ABSENT, UNKNOWN, Values, is_same, values_of
from aimscope.editing.values import Json, as_list, value_at, with_value
from aimscope.scene.actors import Actor
from aimscope.scene.delta import SceneDelta
from aimscope.scene.model import Scene
from aimscope.scene.settings import ONLY_FOR, TUNABLE_NAMES, setting_text

KEY = "pendingChanges"

_Notes: TypeAlias = dict[str, Values]
"""By an actor's id, what Unreal still has for each of its settings that was edited."""


def _read_notes(value: Json) -> _Notes:
    """Returns the `pendingChanges` of a scene's JSON. An entry that is not well formed is left out."""
    notes: _Notes = {}
    for entry in as_list(value_at(value, (KEY,))):
        actor_id = value_at(entry, ("actor",))
        primitive_id = value_at(entry, ("primitive",)) or ""
        setting = value_at(entry, ("setting",))
        was = value_at(entry, ("was",))
        if all(isinstance(text, str) for text in (actor_id, primitive_id, setting, was)):
            notes.setdefault(actor_id, {})[primitive_id, setting] = was
    return notes


def _notes_json(notes: _Notes) -> list[Json]:
    """Returns notes as the entries of `pendingChanges`."""
    entries = []
    for actor_id, values in notes.items():
        for (primitive_id, setting), was in values.items():
            entry = {"actor": actor_id}
            if primitive_id:
                entry["primitive"] = primitive_id
            entries.append({**entry, "setting": setting, "was": was})
    return entries


def _with_notes(value: Json, notes: _Notes) -> Json:
    """Returns a scene's JSON with exactly those notes, which is `value` itself if it has them already."""
    entries = _notes_json(notes)
    if entries == as_list(value_at(value, (KEY,))):
        return value
    changed: Json = with_value(value, (KEY,), entries or None)
    return changed


def _is_a_rename(delta: SceneDelta) -> bool:
    """Returns whether the one actor that has gone looks like the one that has come."""
    if len(delta.removed) != 1 or len(delta.added) != 1:
        return False
    old = delta.removed[0]
    new = delta.added[0]
    return old.local == new.local and len(old.primitives) == len(new.primitives)


def _note_rename(notes: _Notes, old_id: str, new_id: str) -> None:
    """Moves an actor's notes to its new id, and notes the label that Unreal has unless that is the new id."""
    label = ("", unreal.LABEL)
    values = {label: old_id} | notes.pop(old_id, {})
    if values[label] == new_id:
        del values[label]
    notes[new_id] = values


def _note_differences(noted: Values, before: Values, after: Values) -> None:
    """Adds to one actor's notes the settings that an edit has changed, and drops those that it has changed back."""
    for key, old, new in differing(before, after):
        primitive_id, setting = key
        is_added = ABSENT in (noted.get(("", unreal.ACTOR)), noted.get((primitive_id, unreal.COMPONENT)))
        if is_added and setting not in EXISTENCE:  # Unreal has no value for what it does not have at all.
            continue
        in_unreal = noted.setdefault(key, old)
        if is_same(setting, in_unreal, new):
            del noted[key]


def _values_in(scene: Scene, actor_id: str) -> Values:
    """Returns an actor's values, or none if the scene has no such actor."""
    return values_of(scene.roster[actor_id]) if actor_id in scene.actor_indices else {}


def note_edit(value: Json, old: Scene, new: Scene, delta: SceneDelta) -> Json:
    """Returns the edited JSON `value` with its `pendingChanges` brought up to date with the edit from `old` to `new`.

    A scene over a level needs no notes, so its JSON is returned as it is.
    """
    if new.level:
        return value
    notes = _read_notes(value)
    if _is_a_rename(delta):
        _note_rename(notes, delta.removed[0].id, delta.added[0].id)
    else:
        for actor in chain(delta.added, delta.removed, delta.moved, delta.reshaped):
            _note_differences(notes.setdefault(actor.id, {}), _values_in(old, actor.id), _values_in(new, actor.id))
    return _with_notes(value, notes)


def _settings_covered_by(change: Change) -> tuple[str, ...]:
    """Returns the settings that making a change in Unreal sets. A preset sets the responses too."""
    if change.setting == unreal.PRESET:
        return (unreal.PRESET, *unreal.RESPONSES)
    return (change.setting,)


def without_noted(value: Json, actors: Collection[str] = (), changes: Iterable[Change] = ()) -> Json:
    """Returns a scene's JSON without the notes of `changes`, or any note of `actors`, since Unreal now has these.

    A note that Unreal's value is unknown stays, so that later edits of that value still give no row.
    """
    notes = _read_notes(value)
    done = {(change.actor, change.primitive, setting) for change in changes for setting in _settings_covered_by(change)}
    for actor_id, values in notes.items():
        for key, was in list(values.items()):
            is_done = actor_id in actors or (actor_id, *key) in done
            if is_done and was != UNKNOWN:
                del values[key]
    return _with_notes(value, notes)


def as_notes(changes: Iterable[Change], actors: Sequence[Actor]) -> list[Json]:
    """Returns the `pendingChanges` entries that give those changes in a scene that lists `actors` itself.

    A change to a mesh is noted on one primitive that uses it. A change to a tunable needs no note, and one to an actor
    that is not listed gets none unless it deletes that actor.
    """
    user_of_mesh = {
        mesh_name(primitive.geometry.asset).casefold(): (actor.id, primitive.id)
        for actor in actors
        for primitive in actor.primitives
    }
    listed_ids = {actor.id for actor in actors}
    notes: _Notes = {}
    for change in changes:
        if change.actor:
            actor_id, primitive_id = change.actor, change.primitive
        else:
            actor_id, primitive_id = user_of_mesh.get(change.owner.casefold(), ("", ""))
        is_deletion = change.setting == unreal.ACTOR and change.after == ABSENT
        if actor_id in listed_ids or is_deletion:
            notes.setdefault(actor_id, {})[primitive_id, change.setting] = change.before
    return _notes_json(notes)


def _noted_changes(value: Json, scene: Scene) -> Iterator[Change]:
    """Yields the rows that lead from what `pendingChanges` says that Unreal has to what the scene has."""
    for actor_id, noted in _read_notes(value).items():
        actor = scene.roster[actor_id] if actor_id in scene.actor_indices else None
        if actor and noted.get(("", unreal.ACTOR)) == ABSENT:
            before = {}
        else:
            in_unreal = _values_in(scene, actor_id) | noted
            before = {key: text for key, text in in_unreal.items() if text != ABSENT}
        yield from actor_changes(actor_id, before, actor, is_noted=True)


def _tunable_changes(scene: Scene) -> Iterator[Change]:
    """Yields a row for each tunable that is not as in today's game."""
    today = scene.settings.today
    for name, setting in scene.settings.differences().items():
        if name in TUNABLE_NAMES:
            where = "The player's trace" if name in ONLY_FOR["trace"] else "The player's InteractionComponent"
            yield Change("", "", name, setting_text(today[name]), setting_text(setting), where)


def pending_changes(value: Json, scene: Scene) -> list[Change]:
    """Returns the rows of the Changes list: each value that the scene has and Unreal does not have yet.

    Stand-ins, and whatever else only tells Aimscope what Unreal has, are left out.
    """
    of_own_actors = added_actors(value, scene) if scene.level else _noted_changes(value, scene)
    rows = chain(_tunable_changes(scene), mesh_changes(value, scene), override_changes(value, scene), of_own_actors)
    by_text: dict[str, Change] = {}  # A mesh's change is told once, however many actors have it.
    for change in rows:
        by_text.setdefault(str(change), change)
    return list(by_text.values())
