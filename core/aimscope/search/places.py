"""The places from which a player could reach some primitives: a grid, and the spots that a grid would miss."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from aimscope.geometry.closest import NOWHERE, nearer
from aimscope.geometry.jit import Table, compiled, inner
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import VECTOR, Vec3, as_vec3
from aimscope.geometry.vectors import add, distance, load, store, sub
from aimscope.navigation.floors import ANY_FOOTING, MOST_FLOORS, Footing, find_floors, has_ground
from aimscope.scene.pawn_shape import PAWN_HALF_HEIGHT_CM

if TYPE_CHECKING:
    from aimscope.scene.world.world import World

PLACE = np.dtype(
    [
        ("eye", VECTOR),
        ("nearest", VECTOR),  # The target's closest point.
        ("aim", VECTOR),  # One aim at it that gave it the focus, or zero.
    ]
)

_MOST_COLUMNS = 2500
_MOST_PLACES = 4 * _MOST_COLUMNS
FARTHEST_CM = 600.0
"""However long the player's reach, a fine grid ends here. Places at the end of the reach are still tried."""
_CLOSE_CM = 150.0
"""From within this, the pawn also walks on until something stops it."""


class FloorContext(NamedTuple):
    """A World and its pawn, with room to work in. Each thread needs its own."""

    space: Space
    camera_offset: Vec3
    near: Table
    floors: Table
    spare_floors: Table
    places: Table

    @staticmethod
    def of(world: "World") -> "FloorContext":
        near, floors = np.empty(len((space := world.space).bodies), np.int64), np.empty((2, MOST_FLOORS))
        offset = as_vec3(world.scene.player.camera_offset)
        return FloorContext(space, offset, near, floors[0], floors[1], np.empty(_MOST_PLACES, PLACE))


@inner
def camera_from_center(offset: Vec3, facing: Vec3) -> Vec3:
    level = math.hypot(facing[0], facing[1])
    x, y = (facing[0] / level, facing[1] / level) if level > 0.0 else (1.0, 0.0)
    return (x * offset[0] - y * offset[1], y * offset[0] + x * offset[1], offset[2])


@inner
def _feet_near(floor: FloorContext, x: float, y: float, z: float, within: float, footing: Footing) -> float:
    found = find_floors(floor.space, floor.near, footing, x, y, z - within, z + within, floor.spare_floors)
    return float(floor.spare_floors[0]) if found else math.nan


@compiled
def can_look(floor: FloorContext, eye: Vec3, forward: Vec3, footing: Footing) -> bool:
    """Whether the pawn can stand with its camera there, facing that way.

    The pawn hangs behind the camera, so each turn of it needs room of its own.
    """
    x, y, z = sub(eye, camera_from_center(floor.camera_offset, forward))
    return not math.isnan(_feet_near(floor, x, y, z - PAWN_HALF_HEIGHT_CM, 12.0, footing))


@inner
def _nearest(space: Space, members: Table, point: Vec3) -> Vec3:
    best = NOWHERE
    for member in members:
        best = nearer(point, best, closest_point(space, member, point, distance(point, best)))
    return best if best[0] != math.inf else load(space.bodies[members[0]].bounds_center)


@inner
def _add_place(floor: FloorContext, members: Table, feet: Vec3, reach: float, count: int) -> int:
    center = (feet[0], feet[1], feet[2] + PAWN_HALF_HEIGHT_CM)
    facing = sub(_nearest(floor.space, members, add(center, (0.0, 0.0, floor.camera_offset[2]))), center)
    x, y, z = add(center, camera_from_center(floor.camera_offset, facing))
    eye = (round(x * 10) / 10, round(y * 10) / 10, round(z * 10) / 10)
    nearest = _nearest(floor.space, members, eye)
    if not (count < len(floor.places) and distance(eye, nearest) <= reach):
        return count
    place = floor.places[count]
    store(place.eye, eye)
    store(place.nearest, nearest)
    store(place.aim, (0.0, 0.0, 0.0))
    return count + 1


@inner
def _add_around(
    floor: FloorContext,
    members: Table,
    footing: Footing,
    feet: Vec3,
    step: float,
    reach: float,
    radius: float,
    count: int,
) -> int:
    """A place of the grid; then one against whatever is in the way, and one at the very end of the player's reach."""
    first, count = count, _add_place(floor, members, feet, reach, count)
    if count == first:
        return count
    eye, nearest = load(floor.places[first].eye), load(floor.places[first].nearest)
    x, y, z = feet
    gap = distance(eye, nearest)
    level = math.hypot(nearest[0] - x, nearest[1] - y)
    dx, dy = ((nearest[0] - x) / level, (nearest[1] - y) / level) if level > 0.0 else (1.0, 0.0)

    free, blocked, height = 0.0, min(1.5 * step, 45.0), z
    if gap <= _CLOSE_CM and math.isnan(_feet_near(floor, x + dx * blocked, y + dy * blocked, z, 20.0, footing)):
        while blocked - free > 0.5:
            middle = (free + blocked) / 2
            there = _feet_near(floor, x + dx * middle, y + dy * middle, z, 20.0, footing)
            free, blocked, height = (free, middle, height) if math.isnan(there) else (middle, blocked, there)
        if free > 0.0:
            count = _add_place(floor, members, (x + dx * free, y + dy * free, height), reach, count)

    rise = nearest[2] - eye[2]
    if reach - step < gap < radius - 1.0:
        back = math.sqrt((radius - 0.5) ** 2 - rise**2) - math.sqrt(max(gap**2 - rise**2, 0.0))
        height = _feet_near(floor, x - dx * back, y - dy * back, z, 20.0, footing)
        if not math.isnan(height):
            count = _add_place(floor, members, (x - dx * back, y - dy * back, height), radius, count)
    return count


@compiled
def footing_around(floor: FloorContext, members: Table) -> Footing:
    """What the pawn may stand on near those primitives.

    Where a level has a floor of its own under them, the pawn keeps to that, and out of the void behind its walls.
    """
    first = last = members[0]
    for member in members:
        first, last = min(first, member), max(last, member)
    x, y, _ = load(floor.space.bodies[members[0]].bounds_center)
    around = 0
    for dx, dy in ((1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)):  # A rug or a doormat does not reach so far.
        around += has_ground(floor.space, floor.near, ANY_FOOTING, x + dx * 100.0, y + dy * 100.0)
    return Footing(
        first, last, around == 0 or not has_ground(floor.space, floor.near, Footing(first, last, False), x, y)
    )


@compiled
def find_places(floor: FloorContext, members: Table, footing: Footing, step: float, reach: float, radius: float) -> int:
    """Fills `floor.places` with those within `reach` of the members. The grid widens where they are very large."""
    space, low, high = floor.space, NOWHERE, (-math.inf, -math.inf, -math.inf)
    for member in members:
        body = space.bodies[member]
        box = space.nodes[body.leaf]
        a, b = (load(box), load(box[3:])) if box[0] <= box[3] else (load(body.bounds_center), load(body.bounds_center))
        low = (min(low[0], a[0]), min(low[1], a[1]), min(low[2], a[2]))
        high = (max(high[0], b[0]), max(high[1], b[1]), max(high[2], b[2]))
    around = reach + math.hypot(floor.camera_offset[0], floor.camera_offset[1])
    half_x, half_y = (high[0] - low[0]) / 2, (high[1] - low[1]) / 2
    step = max(step, 2 * math.sqrt((half_x + around) * (half_y + around) / _MOST_COLUMNS))
    across, along = int((half_x + around) / step), int((half_y + around) / step)
    eye_height, count = PAWN_HALF_HEIGHT_CM + floor.camera_offset[2], 0
    for i in range(-across, across + 1):
        for j in range(-along, along + 1):
            if math.hypot(max(abs(i) * step - half_x, 0.0), max(abs(j) * step - half_y, 0.0)) <= around:
                x, y = low[0] + half_x + i * step, low[1] + half_y + j * step
                lowest, highest = low[2] - reach - eye_height, high[2] + reach - eye_height
                for k in range(find_floors(space, floor.near, footing, x, y, lowest, highest, floor.floors)):
                    count = _add_around(floor, members, footing, (x, y, floor.floors[k]), step, reach, radius, count)
    return count
