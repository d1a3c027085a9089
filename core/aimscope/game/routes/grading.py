"""Grades the places that give a target the focus: by a chink, by a patch of aim, or with the target in plain sight."""

import math
from enum import IntEnum

from aimscope.game.pawn.poses import PoseFault, half_height_of, pose_fault
from aimscope.game.pawn.terrain import Terrain
from aimscope.game.targeting.aims import (
    as_written,
    brought_in_reach,
    is_among,
    point_in_primitive,
    random_primitive,
    towards,
    turned,
)
from aimscope.game.targeting.points import gather
from aimscope.game.targeting.ranking import winner_along
from aimscope.game.targeting.scores import Gathered, Parameters, ResolveContext
from aimscope.geometry.jit.decorators import Record, Table, compiled, inlined, inner
from aimscope.geometry.raycast import ray_body, raycast
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import UP, Vec3
from aimscope.geometry.vectors import advance, distance, load, store
from aimscope.scene.world.flags import BLOCKS_SIGHT

PATCH_DEGREES = 1.0
"""Aim that gets the focus is a chink unless it is this wide."""
CRACK_CM = 4.0
"""An opening is a crack unless it is this wide."""

_AROUND = ((0.0, 1.0), (0.0, -1.0), (1.0, 0.0), (-1.0, 0.0), (0.0, 0.0))
"""The rim of a patch and then its middle, as turns to the right and upward. A chink fails soonest at the rim."""
_SIDES = 4
_SHIFT_DEGREES = 0.75
"""An aim at the edge of a patch is shifted this far, to find its middle."""
_POINTS_AIMED_AT = 6
_POINTS_LOOKED_FOR = 8
_RAYS_TO_A_SIDE = 3
_SHORT_OF_THE_TARGET_CM = 0.1


class Grade(IntEnum):
    """How fairly a place gets a target. Each grade has all that the one before it has."""

    CHINK = 0
    """Some aim gets the focus."""
    WIDE = 1
    """A patch of aim that is PATCH_DEGREES wide gets it."""
    PLAIN = 2
    """The target can also be seen, through an opening that is no crack."""


@inlined
def _is_patch(context: ResolveContext, parameters: Parameters, wanted: Table, gathered: Gathered, aim: Vec3) -> bool:
    """Returns whether one of the `wanted` primitives wins across a patch around `aim`."""
    for right, up in _AROUND:
        forward = turned(aim, right * PATCH_DEGREES / 2, up * PATCH_DEGREES / 2)
        winner = winner_along(context, gathered, forward, parameters, False)
        if winner < 0 or not is_among(context.scores[winner].primitive, wanted):
            return False
    return True


@inner
def _point_of(space: Space, primitives: Table, place: Record, radius: float, seed: int) -> Vec3:
    """Returns a seeded point of the primitives that is within `radius` of a place's eye."""
    return brought_in_reach(point_in_primitive(space, random_primitive(primitives, seed), seed), place, radius, seed)


@inlined
def _widen(
    context: ResolveContext, terrain: Terrain, parameters: Parameters, primitives: Table, wanted: Table, place: Record
) -> bool:
    """Moves a place's aim to the middle of a patch that gets the focus, and returns whether it found one.

    It tries the aim itself, then aims just beside it, and then aims at other points of the `primitives`.
    """
    eye = load(place.eye)
    gathered = gather(context, eye, parameters)
    for turn in range(1 + _SIDES + _POINTS_AIMED_AT):
        if turn == 0:
            aim = load(place.aim)
        elif turn <= _SIDES:
            right, up = _AROUND[turn - 1]
            aim = turned(load(place.aim), right * _SHIFT_DEGREES, up * _SHIFT_DEGREES)
        else:
            aim = towards(eye, _point_of(context.space, primitives, place, parameters.radius, turn))
        aim = as_written(terrain.pawn, aim)[2]
        if not _is_patch(context, parameters, wanted, gathered, aim):
            continue
        if turn == 0 or pose_fault(terrain, eye, aim, place.crouched) == PoseFault.NONE:
            store(place.aim, aim)
            return True
    return False


@inner
def _is_clear(space: Space, veils: Table, owner: int, eye: Vec3, forward: Vec3, length: float) -> bool:
    """Returns whether a ray meets none of the `veils`, and nothing that blocks sight before it meets `owner`."""
    blocker, reach = raycast(space, BLOCKS_SIGHT, eye, forward, length)
    if blocker >= 0 and space.bodies[blocker].owner != owner:
        return False
    for i in range(len(veils)):
        if 0.0 < ray_body(space, veils[i], eye, forward, min(length, reach)) < math.inf:
            return False
    return True


@inlined
def _is_in_the_open(space: Space, primitives: Table, veils: Table, eye: Vec3, point: Vec3) -> bool:
    """Returns whether the primitives are seen towards `point`, with room above or below, and to the left or right."""
    owner = space.bodies[primitives[0]].owner + 0
    forward = towards(eye, point)
    length = distance(eye, point)
    for primitive in primitives:
        length = min(length, ray_body(space, primitive, eye, forward, length))
    length -= _SHORT_OF_THE_TARGET_CM
    if length <= 0.0:
        return True
    if not _is_clear(space, veils, owner, eye, forward, length):
        return False

    # The rays to a side run beside the first, since a crack may lie anywhere along it.
    for axis in range(2):
        has_room = False
        for side in range(2 * axis, 2 * axis + 2):
            right, up = _AROUND[side]
            aside = towards(forward, turned(forward, right, up))
            has_room = True
            for ray in range(1, _RAYS_TO_A_SIDE + 1):
                beside = advance(eye, aside, CRACK_CM * ray / _RAYS_TO_A_SIDE)
                has_room = has_room and _is_clear(space, veils, owner, beside, forward, length)
            if has_room:
                break
        if not has_room:
            return False
    return True


@inlined
def _is_in_plain_sight(space: Space, primitives: Table, veils: Table, place: Record, radius: float) -> bool:
    """Returns whether the closest point of the primitives, or any of some others, is in the open from a place."""
    for seed in range(_POINTS_LOOKED_FOR):
        point = load(place.nearest) if seed == 0 else _point_of(space, primitives, place, radius, seed)
        if _is_in_the_open(space, primitives, veils, load(place.eye), point):
            return True
    return False


@inlined
def _pokes_into(terrain: Terrain, containers: Table, place: Record) -> bool:
    """Returns whether any of the `containers` lies between the middle of the pawn and its camera at a place."""
    middle = advance(load(place.feet), UP, half_height_of(terrain.pawn, place.crouched))
    eye = load(place.eye)
    for primitive in containers:
        if ray_body(terrain.space, primitive, middle, towards(middle, eye), distance(middle, eye)) < math.inf:
            return True
    return False


@compiled
def grade_places(
    context: ResolveContext,
    terrain: Terrain,
    parameters: Parameters,
    primitives: Table,
    wanted: Table,
    veils: Table,
    containers: Table,
    places: Table,
    goal: int,
    enough: int,
    grades: Table,
) -> None:
    """Writes into `grades` the Grade of each PLACE, up to `goal`. Each must have an aim, which may be bettered.

    `veils` are the slots of primitives that hide the `primitives` from a person although they do not block sight.
    `containers` are those of the actors with doors: a camera that pokes into one sees nothing plainly. It
    stops once `enough` places have the grade `goal`; with -1 it grades them all.
    """
    for index in range(len(places)):
        place = places[index]
        grade = Grade.CHINK.value
        if _widen(context, terrain, parameters, primitives, wanted, place):
            grade = Grade.WIDE.value
            is_tried = goal > grade and not _pokes_into(terrain, containers, place)
            if is_tried and _is_in_plain_sight(context.space, primitives, veils, place, parameters.radius):
                grade = Grade.PLAIN.value
        grades[index] = grade
        if grade >= goal:
            enough -= 1
            if enough == 0:
                return
