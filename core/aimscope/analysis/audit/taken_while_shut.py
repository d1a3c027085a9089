"""The finding `taken-while-shut`: a target that gets the focus although its drawer, its case or its room is shut."""

import math
from collections.abc import Iterable

import numpy as np

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.suspected_findings import SuspectedFinding, having
from aimscope.analysis.audit.tables import AuditTables
from aimscope.game.explain.phrases import name_of
from aimscope.game.routes.access import Access, door_choices
from aimscope.game.routes.doors import Door
from aimscope.game.routes.grading import Grade
from aimscope.game.routes.honest import in_plain_sight, shortcut
from aimscope.game.routes.locks import is_locked
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import Target, box_of, view_of
from aimscope.geometry.transforms import ZERO, Pose, along, as_vec3, between
from aimscope.scene.world.world import World

_MOST_LOCKS_TRIED = 3


def suspected_behind(world: World, doors: Iterable[Door], target: Target, view: Pose | None) -> SuspectedFinding:
    """Returns the suspected finding of a target that gets the focus at a view although some doors are shut."""
    leaves = [door.primitive_ref for door in doors]
    titles = [name_of(leaf, world) for leaf in leaves]
    state = "locked" if all(is_locked(world, leaf) for leaf in leaves) else "shut"
    detail = f"{' and '.join(titles)} {'is' if len(titles) == 1 else 'are'} {state}"
    slot = int(target.members[0])
    return SuspectedFinding(Code.TAKEN_WHILE_SHUT, slot, 0.0, view, detail=detail, in_the_way=leaves[0].name)


def in_a_container(routes: Routes, target: Target, found: list[SuspectedFinding]) -> SuspectedFinding | None:
    """Returns the finding if a target is taken as the level loads, but only opening something puts it in plain sight.

    `found` is what was suspected of it as the level loads. Any thread may call this, while none explores.
    """
    access = routes.access
    as_loaded = access.graded_way(target, (), Grade.PLAIN, fine=True, enough=1)
    views = [suspected.view for suspected in having(found, Code.THROUGH_WALL)]
    views += map(view_of, as_loaded.places)
    views += [suspected.view for suspected in having(found, Code.HARD_TO_AIM)]
    if as_loaded.grade is Grade.PLAIN or not views:
        return None
    for indices in door_choices(routes.aimer, routes.doors, target)[1:]:
        doors = routes.doors.at(indices)
        if not all(door.opens for door in doors):
            continue
        if access.graded_way(target, indices, Grade.PLAIN, fine=False, enough=1).grade is Grade.PLAIN:
            return suspected_behind(routes.world, doors, target, views[0])
    return None


def _through_a_door(routes: Routes, tables: AuditTables, target: Target, view: Pose) -> SuspectedFinding | None:
    """Returns the finding if a shut door is the first thing that hides a target at a view of `through-wall`."""
    eye = as_vec3(view.location)
    middle = as_vec3(np.mean(box_of(routes.world, target.members), axis=0))
    length = math.dist(eye, middle)
    cover = tables.cover_on(eye, along(ZERO, between(eye, middle), 1 / (length or 1)), length)
    index = routes.doors.terrain.door_of[cover] if cover >= 0 else -1
    if index < 0 or not routes.doors.all[index].opens or routes.doors.all[index].primitive_ref.slot in target.members:
        return None
    return suspected_behind(routes.world, routes.doors.at([index]), target, view)


def _locks_near(routes: Routes, target: Target, locked: frozenset[int]) -> list[int]:
    """Returns the indices of the `locked` doors of other actors that a target could be taken through."""
    doors = routes.doors
    near = doors.sweeping_near(*box_of(routes.world, target.members), routes.aimer.radius)
    locks = [index for index in near if index in locked and doors.all[index].primitive_ref.actor != target.name.actor]
    return locks[:_MOST_LOCKS_TRIED]


def is_by_a_lock(routes: Routes, target: Target, found: list[SuspectedFinding], locked: frozenset[int]) -> bool:
    """Tells whether a target may be taken from outside a locked room: it is got through a wall, or a lock is near."""
    return bool(locked and (having(found, Code.THROUGH_WALL) or _locks_near(routes, target, locked)))


def in_a_room(
    routes: Routes, tables: AuditTables, target: Target, found: list[SuspectedFinding], locked: frozenset[int]
) -> SuspectedFinding | None:
    """Returns the finding if a target is taken through a shut door, or from outside the locked room that it is in.

    `found` is what was suspected of it as the level loads, and `locked` has the indices of the locked doors.
    """
    if not routes.doors.all:
        return None
    walls = [suspected.view for suspected in having(found, Code.THROUGH_WALL) if suspected.view]
    through_a_door = _through_a_door(routes, tables, target, walls[0]) if walls else None
    if through_a_door or not is_by_a_lock(routes, target, found, locked):
        return through_a_door

    locks = _locks_near(routes, target, locked)
    places = routes.access.places(target, ())
    is_plain = in_plain_sight(routes, target, places, ())
    hidden = places[~is_plain]
    if not (walls or any(in_plain_sight(routes, target, hidden, (index,)).any() for index in locks)):
        return None
    access: Access = routes.access
    if not is_plain.any():
        access = routes.without_locks()
        places = access.places(target, ())
        is_plain = in_plain_sight(routes, target, places, ())
    taken = shortcut(routes, access, target, places[is_plain], hidden)
    if taken is None:
        return None
    return suspected_behind(routes.world, routes.doors.at([taken.door]), target, view_of(taken.place))
