"""What a scene has that Unreal does not have yet.

An override is compared with its level, so it leaves the list once the level has it. For the scene's own actors there
is nothing to compare with, so each edit notes under `pendingChanges` what Unreal still has.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from aimscope.definitions.objects import asset_key, asset_name
from aimscope.editing import unreal_settings as unreal
from aimscope.editing.unreal_settings import ABSENT, PRESENT, UNKNOWN, Values, is_same, mesh_values, values_of
from aimscope.editing.values import Json, as_list, value_at, with_value
from aimscope.scene.actors import Actor
from aimscope.scene.delta import SceneDelta
from aimscope.scene.io.read_scene import level_roster_of
from aimscope.scene.model import Scene
from aimscope.scene.settings import TUNABLES

KEY = "pendingChanges"
_EXISTENCE = (unreal.ACTOR, unreal.COMPONENT)


class Change(NamedTuple):
    """One value to set in Unreal. `owner` is the mesh asset or the class, where the value is not the actor's own."""

    actor: str
    primitive: str
    setting: str
    before: str
    after: str
    owner: str = ""
    is_noted: bool = False
    """Whether it is known from `pendingChanges`, and so has to be ticked off."""

    @property
    def subject(self) -> str:
        return self.owner or " / ".join(filter(None, (self.actor, self.primitive)))

    @property
    def text(self) -> str:
        if self.setting in _EXISTENCE:
            return f"{'Delete' if self.after == ABSENT else 'Add'} this {self.setting.lower()}" + (
                "" if self.after in (ABSENT, PRESENT) else f" at {self.after}"
            )
        return f"{self.setting}: {self.before} to {self.after}"

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


def _noted(value: Json) -> dict[str, Values]:
    found: dict[str, Values] = {}
    for entry in as_list(value_at(value, (KEY,))):
        actor, primitive, setting, was = (value_at(entry, (key,)) for key in ("actor", "primitive", "setting", "was"))
        if all(isinstance(each, str) for each in (actor, primitive or "", setting, was)):
            found.setdefault(actor, {})[primitive or "", setting] = was
    return found


def _with_noted(value: Json, noted: dict[str, Values]) -> Json:
    entries = [
        {"actor": actor, **({"primitive": primitive} if primitive else {}), "setting": setting, "was": was}
        for actor, values in noted.items()
        for (primitive, setting), was in values.items()
    ]
    changed: Json = value if entries == as_list(value_at(value, (KEY,))) else with_value(value, (KEY,), entries or None)
    return changed


def _differing(before: Values, after: Values) -> Iterator[tuple[tuple[str, str], str, str]]:
    """Of what has come or gone, only that it has."""
    for key in {**before, **after}:
        old, new = before.get(key, ABSENT), after.get(key, ABSENT)
        is_told = key[1] in _EXISTENCE and (key[1] == unreal.ACTOR or (before and after))
        if (is_told or (key in before and key in after)) and not is_same(key[1], old, new):
            yield key, old, new


def _is_renamed(old: Actor, new: Actor) -> bool:
    return (old.local, len(old.primitives)) == (new.local, len(new.primitives))


def note_edit(value: Json, old: Scene, new: Scene, delta: SceneDelta) -> Json:
    """The edited JSON, with what the edit has changed of the scene's own actors noted in it."""
    noted = _noted(value)
    if len(delta.added) == len(delta.removed) == 1 and _is_renamed(delta.removed[0], delta.added[0]):
        was, now = delta.removed[0].id, delta.added[0].id
        noted[now] = {("", unreal.LABEL): was} | noted.pop(was, {})
        return _with_noted(
            value, {**noted, now: {k: v for k, v in noted[now].items() if (k[1], v) != (unreal.LABEL, now)}}
        )
    for name in (actor.id for actors in (delta.added, delta.removed, delta.moved, delta.reshaped) for actor in actors):
        sides = [
            (each.roster[name], each.own_place(name)) if name in each.actor_numbers else None for each in (old, new)
        ]
        if any(side and side[1] is None for side in sides):
            continue
        before, after = (values_of(side[0]) if side else {} for side in sides)
        own = noted.setdefault(name, {})
        for key, was, now in _differing(before, after):
            is_new = ABSENT in (own.get(("", unreal.ACTOR)), own.get((key[0], unreal.COMPONENT)))
            if (key[1] in _EXISTENCE or not is_new) and is_same(key[1], own.setdefault(key, was), now):
                del own[key]
    return _with_noted(value, noted)


def without_noted(value: Json, actors: Collection[str] = (), changes: Iterable[Change] = ()) -> Json:
    """The JSON once Unreal is known to have all of those actors as they are, or those changes."""
    done = {(each.actor, each.primitive, setting) for each in changes for setting in _covered_by(each)}
    noted = {
        actor: {
            key: was for key, was in values.items() if was == UNKNOWN or not (actor in actors or (actor, *key) in done)
        }
        for actor, values in _noted(value).items()
    }
    return _with_noted(value, noted)


def _covered_by(change: Change) -> tuple[str, ...]:
    return (unreal.PRESET, *unreal.RESPONSES) if change.setting == unreal.PRESET else (change.setting,)


def _changes(name: str, before: Values, actor: Actor | None, *, is_noted: bool = False) -> Iterator[Change]:
    after = {**values_of(actor), ("", unreal.LABEL): name} if actor else {}
    assets = {each.id: each.geometry.asset for each in actor.primitives} if actor else {}
    found = {key: (old, new) for key, old, new in _differing(before, after)}
    for (primitive, setting), (old, new) in found.items():
        preset = found.get((primitive, unreal.PRESET), ("", "Custom"))[1]
        # A preset sets all the responses, and a response that is set makes the preset Custom.
        if (
            UNKNOWN in (old, new)
            or (setting in unreal.RESPONSES and preset != "Custom")
            or (setting, new) == (unreal.PRESET, "Custom")
        ):
            continue
        is_the_meshs = setting in (unreal.SHAPES, unreal.BOUNDS)
        if is_the_meshs and (primitive, unreal.MESH) in found:
            continue
        new = after[primitive, unreal.LOCATION] if (setting in _EXISTENCE and new == PRESENT) else new
        yield Change(name, primitive, setting, old, new, _mesh_name(assets.get(primitive)) * is_the_meshs, is_noted)


def _mesh_name(asset: str | None) -> str:
    return (asset or "").rpartition("/")[2].partition(".")[0]


def _of_overrides(value: Json, scene: Scene) -> Iterator[Change]:
    level = level_roster_of(scene)
    for place in dict.fromkeys(map(level.find, value_at(value, ("overrides",)) or ())):
        if place is not None:
            saved = level.actors[place]
            now = scene.roster[saved.id] if saved.id in scene.actor_numbers else None
            # Where Unreal's files left a gap, a further component only describes what is there.
            yield from (
                each
                for each in _changes(saved.id, values_of(saved), now)
                if not (saved.gaps and each.setting == unreal.COMPONENT)
            )


def _of_meshes(value: Json, scene: Scene) -> Iterator[Change]:
    written = list(value_at(value, ("assets",)) or ())
    if short := {asset_key(name) for name in written if "/" not in name}:
        used = {each.geometry.asset for actor in level_roster_of(scene).actors for each in actor.primitives}
        written += sorted(asset for asset in used if asset and asset_name(asset) in short)
    for asset in written:
        if scene.project and (saved := scene.project.geometry(asset)) and not saved.gaps:
            before, after = mesh_values(saved), mesh_values(scene.catalog.assets.find(asset, None))
            for setting, old in before.items():
                if UNKNOWN not in (old, after[setting]) and old != after[setting]:
                    yield Change("", "", setting, old, after[setting], _mesh_name(asset))


def _is_in_the_level(actor: Actor, scene: Scene) -> bool:
    def kind(each: Actor) -> object:
        return each.definition.id if each.definition else [part.geometry.asset for part in each.primitives]

    return any(
        max(abs(a - b) for a, b in zip(each.local.location, actor.local.location, strict=True)) < 1
        and kind(each) == kind(actor)
        for each in level_roster_of(scene).actors
    )


def _of_noted(value: Json, scene: Scene) -> Iterator[Change]:
    for name, was in _noted(value).items():
        actor = scene.roster[name] if name in scene.actor_numbers else None
        if actor and was.get(("", unreal.ACTOR)) == ABSENT:
            if not _is_in_the_level(actor, scene):
                yield from _changes(name, {}, actor, is_noted=True)
            continue
        now = values_of(actor) if actor else {}
        before = {key: text for key, text in (now | was).items() if text != ABSENT}
        yield from _changes(name, before, actor, is_noted=True)


def as_notes(changes: Iterable[Change], actors: Sequence[Actor]) -> list[Json]:
    """Those changes as the `pendingChanges` of a scene that lists those actors itself. Its tunables need no note."""
    users = {
        _mesh_name(each.geometry.asset).casefold(): (actor.id, each.id) for actor in actors for each in actor.primitives
    }
    ids, noted = {actor.id for actor in actors}, dict[str, Values]()
    for change in changes:
        actor, primitive = (
            (change.actor, change.primitive) if change.actor else users.get(change.owner.casefold(), ("", ""))
        )
        if actor in ids or (change.setting, change.after) == (unreal.ACTOR, ABSENT):
            noted.setdefault(actor, {})[primitive, change.setting] = change.before
    return as_list(_with_noted({}, noted).get(KEY))


def pending_changes(value: Json, scene: Scene) -> list[Change]:
    """Stand-ins, and whatever else only tells Aimscope what Unreal has, are left out."""
    today, settings = scene.settings.today, scene.settings.differences()
    tunables = (
        Change("", "", name, f"{today[name]:g}", f"{setting:g}", "The player's InteractionComponent")
        for name, setting in settings.items()
        if name in TUNABLES
    )
    changes: dict[str, Change] = {}  # A mesh's change is told once, however many actors have it.
    for each in (*tunables, *_of_meshes(value, scene), *_of_overrides(value, scene), *_of_noted(value, scene)):
        changes.setdefault(str(each), each)
    return list(changes.values())
