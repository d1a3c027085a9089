"""What a level needs and was not read: files of its project, and the ground under its starts."""

import math
import re
from typing import NamedTuple
from weakref import WeakKeyDictionary

from aimscope.game.pawn.ground import foothold_under, start_points, terrain_of
from aimscope.geometry.transforms import Vec3
from aimscope.scene.gaps import Gap, GapGroup
from aimscope.scene.model import Scene
from aimscope.scene.world.world import World

_GROUND_KINDS = {"mesh-terrain": 300.0, "unknown-component": math.inf}
"""The gaps that may be ground, each with how far below a start a floor that was read may lie to rule that out."""
_GENERATES_SHAPES = re.compile("Mesh|Terrain|Voxel|Land|Tile|Ground|Floor|Height|Planet")
"""Words in the class of such a component, which its gap names."""


class UnreadGap(NamedTuple):
    """A gap that keeps a build from passing, unless its cause is accepted."""

    actor: str | None
    """None if it has no known place."""
    gap: Gap


class Unread(NamedTuple):
    """All that was not read of one level. A scene with no level has nothing here."""

    gaps: tuple[UnreadGap, ...] = ()
    starts: tuple[Vec3, ...] = ()
    """The starts whose ground could not be read. No route begins there."""


_KNOWN: WeakKeyDictionary[Scene, Unread] = WeakKeyDictionary()


def _is_needed(gap: Gap) -> bool:
    """Returns whether a gap is about an unread file that the level needs."""
    # Without Oodle a mesh's file is sound, so only lost collision counts.
    return bool(gap.unread) and (gap.changes_answers or gap.code != "no-oodle")


def _unread_files(scene: Scene) -> list[UnreadGap]:
    """Returns the gaps, of the level and of its actors, that are about needed files."""
    found = [UnreadGap(None, gap) for gap in scene.gaps]
    for name in dict.fromkeys(actor for group in scene.gap_groups for actor in group.actors):
        found += [UnreadGap(name, gap) for gap in scene.roster[name].every_gap()]
    return [unread for unread in found if _is_needed(unread.gap)]


def _drop_to_a_real_floor(world: World, start: Vec3) -> float:
    """Returns how far below a start the pawn can rest with no stand-in floor, or infinity if it cannot."""
    hold = foothold_under(terrain_of(world)._replace(plane=math.nan), start)
    return start[2] - hold.feet[2] if hold else math.inf


def _may_be_ground(world: World, group: GapGroup, start: Vec3) -> bool:
    """Tells whether what a group of gaps stands for could be the ground under a start.

    A button that hangs higher than the start's feet could not. Generated hills may have their pivot anywhere.
    """
    if group.gap.code != "unknown-component" or not group.actors or _GENERATES_SHAPES.search(group.gap.message):
        return True
    feet = start[2] - world.scene.player.pawn.half_height
    return any(world.pivot(actor_id)[2] <= feet for actor_id in group.actors)


def _unread_ground(world: World, map_name: str) -> Unread:
    """Returns the starts that may stand on something which could not be read, with a gap for each cause."""
    groups = [
        group for group in world.scene.gap_groups if group.gap.code in _GROUND_KINDS and group.gap.changes_answers
    ]
    if not groups:
        return Unread()
    gaps: dict[str, UnreadGap] = {}
    starts = []
    for start in start_points(world):
        drop = _drop_to_a_real_floor(world, start)
        suspects = [group for group in groups if drop >= _GROUND_KINDS[group.gap.code]]
        suspects = [group for group in suspects if _may_be_ground(world, group, start)]
        if not suspects:
            continue
        likeliest = min(suspects, key=lambda group: _GROUND_KINDS[group.gap.code])
        gap = likeliest.gap
        who = f"{likeliest.actors[0]}: " if likeliest.actors else ""
        message = f"The ground under a start of {map_name} cannot be read. {who}{gap.message}"
        # It has no shape here, so nothing says how far it reaches.
        gaps.setdefault(gap.code, UnreadGap(None, Gap(gap.code, message, gap.remedy, unread=map_name)))
        starts.append(start)
    return Unread(tuple(gaps.values()), tuple(starts))


def unread_in(world: World) -> Unread:
    """Returns the files, and the ground under starts, that the World's level needs and that could not be read."""
    scene = world.scene
    if scene.level is None:
        return Unread()
    if scene not in _KNOWN:
        ground = _unread_ground(world, scene.level.path.name)
        _KNOWN[scene] = ground._replace(gaps=(*ground.gaps, *_unread_files(scene)))
    return _KNOWN[scene]
