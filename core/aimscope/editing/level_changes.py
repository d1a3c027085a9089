"""What a scene has that its level's files do not. A row leaves the list once those files have it."""

import math
from collections.abc import Iterator

from aimscope.editing import unreal_settings as unreal
from aimscope.editing.change_rows import CAPABILITY, Change, actor_changes, mesh_name
from aimscope.editing.unreal_settings import ABSENT, PRESENT, UNKNOWN, is_same, mesh_values, values_of
from aimscope.editing.values import Json, as_list, value_at
from aimscope.geometry.transforms import Transform
from aimscope.scene.actors import Actor, Name
from aimscope.scene.definitions.objects import asset_key, asset_name
from aimscope.scene.hierarchy import anchor_transform
from aimscope.scene.model import Scene
from aimscope.scene.roster import Roster

_NEAR_CM = 1.0
"""A designer who places an actor by hand comes this near."""


def _capability_names(actor: Actor) -> list[str]:
    """Returns each of an actor's capabilities once, as "Hinged on lid"."""
    return list(dict.fromkeys(f"{capability.type.name} on {capability.scope}" for capability in actor.capabilities))


def _capability_changes(saved: Actor, edited: Actor) -> Iterator[Change]:
    """Yields a row for each capability that an edit has taken away, and then for each that it has added."""
    before = _capability_names(saved)
    after = _capability_names(edited)
    for name in before:
        if name not in after:
            yield Change(saved.id, "", CAPABILITY + name, PRESENT, ABSENT)
    for name in after:
        if name not in before:
            yield Change(saved.id, "", CAPABILITY + name, ABSENT, PRESENT)


def override_changes(value: Json, scene: Scene) -> Iterator[Change]:
    """Yields the rows by which the actors under `overrides` in a scene's JSON differ from those of the saved level."""
    level = scene.level_roster
    names = value_at(value, ("overrides",)) or ()
    for index in dict.fromkeys(map(level.find, names)):
        if index is None or scene.level is None:
            continue
        saved = level.actors[index]
        edited = scene.roster[saved.id] if saved.id in scene.actor_indices else None
        # Where Unreal's files left a gap, a further primitive only describes what is there.
        has_gap = any(gap.changes_answers for gap in saved.gaps)
        for change in actor_changes(saved.id, values_of(saved), edited):
            adds_primitive = change.setting == unreal.COMPONENT and change.before == ABSENT
            if not (has_gap and adds_primitive):
                yield change
        # Where the files do not say what an actor can do, the scene only describes that.
        in_the_files = scene.level.actors[index]
        if edited and (in_the_files.definition or in_the_files.capabilities):
            yield from _capability_changes(saved, edited)


def _described_meshes(value: Json, scene: Scene) -> list[str]:
    """Returns the meshes that the JSON's `assets` and `meshFolders` may say something of."""
    written = list(value_at(value, ("assets",)) or ())
    short_names = {asset_key(name) for name in written if "/" not in name}
    has_folders = bool(value_at(value, ("meshFolders",)))
    if not (short_names or has_folders):
        return written
    used = {primitive.geometry.asset for actor in scene.level_roster.actors for primitive in actor.primitives}
    matched = [asset for asset in used if asset and (has_folders or asset_name(asset) in short_names)]
    return written + sorted(matched)


def mesh_changes(value: Json, scene: Scene) -> Iterator[Change]:
    """Yields the rows for the project's meshes to which a scene's JSON gives other collision shapes or bounds."""
    if not scene.project:
        return
    for asset in _described_meshes(value, scene):
        saved = scene.project.geometry(asset)
        described = scene.catalog.assets.described(asset)
        if saved is None or described is None or any(gap.changes_answers for gap in saved.gaps):
            continue
        # Its profile is no change: each primitive of a level has its own.
        after = mesh_values(described)
        for setting, old in mesh_values(saved).items():
            new = after[setting]
            if UNKNOWN not in (old, new) and old != new:
                yield Change("", "", setting, old, new, mesh_name(asset), asset=saved.asset or asset)


def _kind(actor: Actor) -> object:
    """Returns a value that is equal for two placements of one thing."""
    if actor.definition:
        return actor.definition.id
    kind = []
    for primitive in actor.primitives:
        geometry = primitive.geometry
        profile = geometry.profile
        kind.append((asset_key(geometry.asset or ""), geometry.shapes, profile.blocks_visibility, profile.blocks_pawn))
    return kind


def _in_the_world(actor: Actor, roster: Roster) -> Transform:
    return anchor_transform(Name(actor.id), roster.__getitem__)


def _is_near(first: Transform, second: Transform) -> bool:
    return math.dist(first.location, second.location) < _NEAR_CM


def _is_placed_alike(first: Transform, second: Transform) -> bool:
    """Returns whether two transforms are near each other, with the same rotation and scale."""
    if not _is_near(first, second):
        return False
    first_values = unreal.placing_values(first)
    second_values = unreal.placing_values(second)
    return all(is_same(key, first_values[key], second_values[key]) for key in (unreal.ROTATION, unreal.SCALE))


def _is_in_the_level(actor: Actor, scene: Scene) -> bool:
    """Returns whether the saved level has an actor of the same kind that is placed alike, under any name."""
    level = scene.level_roster
    kind = _kind(actor)
    placed = _in_the_world(actor, scene.roster)
    if actor.attach_to:
        candidates = [saved for saved in level.actors if saved.attach_to == actor.attach_to]
    else:
        candidates = [saved for saved in level.actors if saved.attach_to or _is_near(saved.local, placed)]
    return any(_kind(saved) == kind and _is_placed_alike(_in_the_world(saved, level), placed) for saved in candidates)


def added_actors(value: Json, scene: Scene) -> Iterator[Change]:
    """Yields a row for each actor that a scene's JSON lists itself, and that its level does not have."""
    for entry in as_list(value_at(value, ("actors",))):
        index = scene.roster.find(str(value_at(entry, ("id",))))
        if index is None:
            continue
        actor = scene.actors[index]
        if not _is_in_the_level(actor, scene):
            yield from actor_changes(actor.id, {}, actor)
