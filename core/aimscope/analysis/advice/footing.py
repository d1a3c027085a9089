"""Where an actor may be moved to: on its support, in its container, and into nothing solid."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from aimscope.game.gameplay.motion import end_poses
from aimscope.game.pawn.ground import terrain_of
from aimscope.game.targeting.aims import points_in_body
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.raycast import ray_body
from aimscope.geometry.shapes import tight_bounds
from aimscope.geometry.transforms import Floats, Ints, Vec3, as_vec3
from aimscope.scene.world.flags import BLOCKS_PAWN, BLOCKS_SIGHT
from aimscope.scene.world.world import World

LONGEST_MOVE_CM = 100
_SOLID = BLOCKS_PAWN | BLOCKS_SIGHT
_TOUCHING_CM = 0.5
"""Things that overlap by less than this only touch."""
_HELD_CM = 6.0
"""What is this near under, beside or over an actor can hold it."""
_BOXED_IN_CM = 45.0
"""A side is shut if something solid is this near, since the pawn is wider."""
_PROBES_ALONG_A_SIDE = 4
_POINTS_OF_AN_INTRUDER = 24
_MOST_BOXES = 6
_SUPPORT_SPACING_CM = 20
_LARGEST_PROP_CM = 250.0
_THICKEST_DOOR_CM = 50.0
_LOWEST_DOOR_CM = 150.0
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_ON_A_FACE = np.array([(0.0, 0.0), *product((-0.8, 0.8), repeat=2)])
"""The points of a face at which a support is felt for: its middle, and near each corner."""
_ACROSS_A_FACE = np.array(list(product(np.linspace(-1, 1, _PROBES_ALONG_A_SIDE), repeat=2)))
_PROBE_STARTS = [np.insert(_ACROSS_A_FACE, axis, -1, axis=1) for axis in range(3)]
_FEELER_STARTS = [np.insert(_ON_A_FACE, axis, 0, axis=1) for axis in range(3)]
_UP = 2


class _Box(NamedTuple):
    """A turned box in the world."""

    center: Floats
    axes: Floats
    """Its unit axes, as rows."""
    extent: Floats

    @property
    def corners(self) -> Floats:
        return np.asarray(self.center + (_CORNERS * self.extent) @ self.axes)

    def holds(self, points: Floats, margin: float = 0.0) -> np.ndarray:
        """Tells for each of some points whether it is in the box, or within `margin` of it."""
        return np.asarray((np.abs((points - self.center) @ self.axes.T) < self.extent + margin).all(axis=1))


class _Side(NamedTuple):
    """One of the six faces of the box around an actor: a world axis, and 1 or -1 along it."""

    axis: int
    sign: int


_UNDERSIDE = _Side(_UP, -1)
_FLANKS = (_Side(0, 1), _Side(0, -1), _Side(1, 1), _Side(1, -1))


def _boxes_of(world: World, actor_id: str) -> list[_Box]:
    """Returns the tight box of each drawn primitive of an actor, or of each primitive if none is drawn."""
    slots = world.primitive_slots(actor_id)
    drawn = [slot for slot in slots if not world.primitives[slot].geometry.unseen]
    boxes = []
    for slot in drawn or slots:
        geometry = world.primitives[slot].geometry
        center, extent = tight_bounds(geometry.visual or geometry.shapes)
        frame = world.frames.placed[slot]
        placed_center = frame["location"] + frame["rotation"] @ (center * frame["scale"])
        boxes.append(_Box(placed_center, frame["rotation"].T.copy(), np.abs(extent * frame["scale"])))
    return sorted(boxes, key=lambda box: -box.extent.sum())


def _probes(box: _Box) -> Iterator[tuple[Vec3, Vec3, float]]:
    """Yields the start, the direction and the length of rays that run through a box along each of its axes."""
    for axis, shares in enumerate(_PROBE_STARTS):
        direction = as_vec3(box.axes[axis])
        length = 2 * float(box.extent[axis])
        for x, y, z in (box.center + (shares * box.extent) @ box.axes).tolist():
            yield (x, y, z), direction, length


def _outermost(boxes: list[_Box]) -> list[_Box]:
    """Returns the first few of some boxes, the largest first, without those that lie in an earlier one."""
    kept: list[_Box] = []
    for box in boxes:
        if len(kept) < _MOST_BOXES and not any(other.holds(box.corners, _HELD_CM).all() for other in kept):
            kept.append(box)
    return kept


class Footing:
    """How one actor with primitives stands among the solids of a small World, as that World is when this is made.

    The actor may be moved in the World afterwards, but no other.
    """

    def __init__(self, world: World, actor_id: str) -> None:
        self._world = world
        self._actor = world.actor(actor_id)
        boxes = _boxes_of(world, actor_id)
        corners = np.vstack([box.corners for box in boxes])
        self._low = corners.min(axis=0)
        self._high = corners.max(axis=0)
        self._middle = (self._low + self._high) / 2
        self._cores = [box._replace(extent=np.maximum(box.extent - _TOUCHING_CM, 0.01)) for box in _outermost(boxes)]
        """Its largest boxes, a little smaller, so that what only touches them is outside."""
        self._plane = terrain_of(world).plane

        bodies = world.space.bodies[: len(world.primitives)]
        is_solid = (bodies["flags"] & _SOLID != 0) & (bodies["first_shape"] != bodies["end_shape"])
        for name in (actor_id, *world.descendants([actor_id])):
            is_solid[world.primitive_slots(name)] = False
        self._solids = np.flatnonzero(is_solid)
        self._solid_boxes = world.space.nodes[bodies["leaf"][self._solids]]
        self._buried_in = {
            slot for slot in self._near(self._middle, self._middle) if self._meets(slot, self._middle, (0, 0, 1), 0.01)
        }
        """The solids that hold its middle. It may leave them, but must then be clear of them."""

    def _near(self, low: Floats, high: Floats) -> list[int]:
        """Returns the slots of the other solids whose boxes touch a box."""
        boxes = self._solid_boxes
        touching: Ints = self._solids[((boxes[:, :3] <= high) & (boxes[:, 3:] >= low)).all(axis=1)]
        return list(touching.tolist())

    def _meets(self, slot: int, start: Floats, direction: Vec3, length: float) -> bool:
        return bool(ray_body(self._world.space, slot, as_vec3(start), as_vec3(direction), length) <= length)

    def _met(self, start: Floats, offset: Floats) -> list[int]:
        """Returns the slots of the solids that a line meets, but for those that the actor is buried in."""
        length = float(np.linalg.norm(offset))
        near = self._near(np.minimum(start, start + offset), np.maximum(start, start + offset))
        direction = as_vec3(offset / length)
        return [slot for slot in near if slot not in self._buried_in and self._meets(slot, start, direction, length)]

    def _beside(self, side: _Side, move: Floats, within: float) -> list[list[int]]:
        """Returns for each point of a face the solids that lie `within` centimetres beyond it, after a move."""
        extent = (self._high - self._low) / 2
        outwards = np.eye(3)[side.axis] * side.sign
        starts = self._middle + move + _FEELER_STARTS[side.axis] * extent
        return [self._met(start, outwards * (extent[side.axis] + within)) for start in starts]

    def _holds(self, side: _Side, move: Floats) -> int:
        """Returns at how many points of a face the actor is held, after a move."""
        if side == _UNDERSIDE and abs(self._low[_UP] + move[_UP] - self._plane) <= _HELD_CM:
            return len(_ON_A_FACE)
        return sum(map(bool, self._beside(side, move, _HELD_CM)))

    @cached_property
    def _held(self) -> tuple[_Side, int] | None:
        """Returns the face by which the actor rests or hangs and how many points hold it, or None if it floats."""
        unmoved = np.zeros(3)
        if under := self._holds(_UNDERSIDE, unmoved):
            return _UNDERSIDE, under
        count, side = max((self._holds(side, unmoved), side) for side in (*_FLANKS, _Side(_UP, 1)))
        return (side, count) if count else None

    def _stays_held(self, move: Floats) -> bool:
        """Tells whether the actor slides along what holds it, and is held as firmly all the way."""
        if self._held is None:
            return True
        side, count = self._held
        if move[side.axis]:
            return False
        steps = math.ceil(np.linalg.norm(move) / _SUPPORT_SPACING_CM)
        return all(self._holds(side, move * step / steps) >= count for step in range(steps, 0, -1))

    def _stays_inside(self, move: Floats) -> bool:
        """Tells whether the actor's middle passes no solid, and stays in the box of each solid that is around it."""
        around = set(self._near(self._middle, self._middle)) - self._buried_in
        after = self._middle + move
        return around <= set(self._near(after, after)) and not self._met(self._middle, move)

    def _overlaps(self, move: Floats) -> dict[int, int]:
        """Returns by its slot, for each solid that the actor is in after a move, a count that grows with the depth."""
        space = self._world.space
        counts: dict[int, int] = {}
        points = np.empty((_POINTS_OF_AN_INTRUDER, 3))
        for core in self._cores:
            box = core._replace(center=core.center + move)
            center = as_vec3(box.center)
            radius = float(np.linalg.norm(box.extent))
            for slot in self._near(box.corners.min(axis=0), box.corners.max(axis=0)):
                if math.dist(center, closest_point(space, slot, center, radius)) > radius:
                    continue
                # A small solid can lie between the rays.
                points_in_body(space, slot, points)
                count = int(box.holds(points).sum())
                count += sum(ray_body(space, slot, *probe) < math.inf for probe in _probes(box))
                if count:
                    counts[slot] = counts.get(slot, 0) + count
        return counts

    @cached_property
    def _allowed_overlaps(self) -> dict[int, int]:
        """Returns the overlaps that it has and may keep, such as that of a switch which is sunk into its wall."""
        return {slot: count for slot, count in self._overlaps(np.zeros(3)).items() if slot not in self._buried_in}

    def _stays_clear(self, move: Floats) -> bool:
        """Tells whether a move puts the actor into no solid, and no deeper into one that it is in."""
        if move[_UP] < 0 and self._low[_UP] + move[_UP] < self._plane - _TOUCHING_CM:
            return False
        return all(count <= self._allowed_overlaps.get(slot, 0) for slot, count in self._overlaps(move).items())

    def allows(self, move: Vec3) -> bool:
        """Tells whether a move is short, and keeps the actor on its support, in its container and out of solids."""
        offset = np.array(move, float)
        if not 0 < np.linalg.norm(offset) <= LONGEST_MOVE_CM:
            return False
        return self._stays_inside(offset) and self._stays_held(offset) and self._stays_clear(offset)

    def _actors_beside(self, side: _Side, within: float) -> list[str]:
        slots = [slot for met in self._beside(side, np.zeros(3), within) for slot in met]
        return list(dict.fromkeys(self._world.primitive_ref(slot).actor for slot in slots))

    @property
    def holders(self) -> set[str]:
        """Returns the ids of the actors that it rests or hangs on, is buried in, or lies inside the box of."""
        around = {self._world.primitive_ref(slot).actor for slot in self._near(self._middle, self._middle)}
        return around.union(self._actors_beside(self._held[0], _HELD_CM)) if self._held else around

    @property
    def boxed_in_by(self) -> list[str]:
        """Returns the ids of the actors at its four flanks if none of those is free, and otherwise nothing."""
        flanks = [self._actors_beside(side, _BOXED_IN_CM) for side in _FLANKS]
        return list(dict.fromkeys(name for flank in flanks for name in flank)) if all(flanks) else []

    @property
    def is_movable(self) -> bool:
        """Tells whether moving the actor makes sense: it is no door or lid in its opening, and has no instances."""
        actor = self._actor
        if any(primitive.geometry.instances for primitive in actor.primitives):
            return False
        doors = end_poses(actor)
        if not doors:
            return True
        thickness = 2 * self._cores[0].extent.min()
        is_a_doorway = thickness <= _THICKEST_DOOR_CM and (self._high - self._low)[_UP] >= _LOWEST_DOOR_CM
        return not is_a_doorway and len(doors) < len(actor.primitives)

    @property
    def is_a_prop(self) -> bool:
        """Tells whether the actor is drawn, stands on something, and is no larger than a piece of furniture."""
        is_drawn = not all(primitive.geometry.unseen for primitive in self._actor.primitives)
        is_small = (self._high - self._low).max() <= _LARGEST_PROP_CM
        return bool(is_drawn and is_small and self.is_movable and self._held and self._held[0] == _UNDERSIDE)
