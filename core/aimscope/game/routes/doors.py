"""Everything on a hinge or a slide: doors, drawers and lids. Here they are all called doors.

A query takes the state of the doors as an argument. Nothing here moves the World that it is given.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple, TypeAlias

import numpy as np

from aimscope.game.gameplay.motion import EndPoses, end_poses
from aimscope.game.pawn.terrain import Terrain
from aimscope.game.routes.targets import box_of
from aimscope.geometry.instancing import placed_shapes
from aimscope.geometry.transforms import Floats, Ints, Transform, pack_transforms
from aimscope.scene.actors import Name
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import PrimitiveRef, World


class Door(NamedTuple):
    """A primitive that has movers, with its shut and its open pose, and which of the two is its other end."""

    primitive_ref: PrimitiveRef
    poses: EndPoses
    opens: bool
    """False if it is open in the World, so that its other end is the shut pose."""

    @property
    def other_end(self) -> Transform:
        """Returns the pose that the player would move the door to: the open one if it is shut, and the reverse."""
        return self.poses.open if self.opens else self.poses.shut

    def __str__(self) -> str:
        return f"{'open' if self.opens else 'shut'}:{self.primitive_ref}"


DoorState: TypeAlias = frozenset[Door]
"""The doors that a query takes to be at their other end. All others stand as they do in the World."""


def _difference(first: np.void, second: np.void) -> float:
    """Returns a measure of how far apart two TRANSFORM records are, in location and rotation together."""
    return float(sum(np.abs(first[key] - second[key]).sum() for key in ("location", "rotation")))


def doors_of(world: World, actor_id: str) -> Iterator[Door]:
    """Yields an actor's doors. Each counts as shut or as open by the pose that it stands nearer to in the World."""
    for index, poses in end_poses(world.actor(actor_id)).items():
        primitive = world.primitive_ref(world.primitive_slots(actor_id)[index])
        present = world.frames.local[primitive.slot]
        shut, opened = pack_transforms(poses)
        yield Door(primitive, poses, opens=_difference(shut, present) <= _difference(opened, present))


def openers_of(world: World, door: Door) -> list[Name]:
    """Returns what the player may use to move a door: its own primitive or its whole actor, and then its buttons."""
    actor = world.actor(door.primitive_ref.actor)
    buttons = [Name(button) for button in actor.set_off_by if world.holds(button) and world.actor(button).interactable]
    if not actor.interactable:
        return buttons
    moves_as_a_whole = actor.capability("Use") or actor.capability("Move")
    return [Name(actor.id) if moves_as_a_whole else door.primitive_ref.name, *buttons]


def moving_with(world: World, primitive: PrimitiveRef) -> list[int]:
    """Returns the slots of a primitive, of its descendants, and of the actors that ride on any of them."""
    own = world.primitive_slots(primitive.actor)
    slots = [primitive.slot]
    for slot, sibling in zip(own, world.actor(primitive.actor).primitives, strict=True):
        if sibling.parent is not None and own[sibling.parent] in slots:
            slots.append(slot)
    names = {world.primitive_ref(slot).name for slot in slots}
    riders = [name for name in sorted(world.attached_to(primitive.actor)) if world.actor(name).attach_to in names]
    for rider in (*riders, *world.descendants(riders)):
        slots += world.primitive_slots(rider)
    return slots


class _Scratch(NamedTuple):
    """A copy of a World, the revision that it was copied at, and the state that its doors were left in."""

    world: World
    revision: int
    state: DoorState


class PosedWorlds:
    """Lends one World with its doors in any state, and never changes it. Any number of threads may borrow at once.

    A loan is a scratch copy, which is kept for the next loan. So there are only as many copies as there have been
    loans at one time, and a loan costs no more than moving the doors that differ from the last.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self._idle: list[_Scratch] = []

    def with_doors(self, state: DoorState) -> AbstractContextManager[World]:
        """Lends the World with its doors in `state`, to be read only, and only inside the `with` block."""
        return self.scratch_with_doors(state) if state else nullcontext(self.world)

    @contextmanager
    def scratch_with_doors(self, state: DoorState) -> Iterator[World]:
        """Lends a copy of the World with its doors in `state`. The borrower may move things, and must put them back."""
        scratch = self._take_scratch()
        for door in scratch.state - state:
            scratch.world.move_as_in(self.world, door.primitive_ref)
        for door in state - scratch.state:
            scratch.world.move(door.primitive_ref, door.other_end)
        yield scratch.world
        # After an exception the copy may be in any state, so it is not kept.
        self._idle.append(scratch._replace(state=state))

    def _take_scratch(self) -> _Scratch:
        """Takes an idle copy if one still matches the World, and otherwise makes a new one."""
        try:
            scratch = self._idle.pop()  # One step, so that no two threads take the same copy.
        except IndexError:
            scratch = None
        if scratch is None or scratch.revision != self.world.revision:
            return _Scratch(self.world.copy(), self.world.revision, DoorState())
        return scratch


def _shapes_blocking_pawn(world: World, slots: Ints) -> np.ndarray:
    """Returns a copy of the placed SHAPEs of the primitives in `slots` that block the pawn."""
    return placed_shapes(world.space, slots[world.space.bodies["flags"][slots] & BLOCKS_PAWN != 0])


class _Boxes:
    """Some boxes, sorted along X so that finding those near a place does not take a look at them all."""

    def __init__(self, boxes: Iterable[tuple[Floats, Floats]]) -> None:
        self.corners = np.reshape(list(boxes), (-1, 2, 3))
        """The low and the high corner of each."""
        self._order = self.corners[:, 0, 0].argsort(kind="stable")
        self._starts = self.corners[self._order, 0, 0]
        self._longest = (self.corners[:, 1, 0] - self.corners[:, 0, 0]).max(initial=0.0)

    def near(self, low: Floats, high: Floats, within: float) -> tuple[Ints, Floats]:
        """Returns the indices of the boxes that lie `within` centimetres of a box, ascending, and the gap to each."""
        first = self._starts.searchsorted(low[0] - within - self._longest, "left")
        end = self._starts.searchsorted(high[0] + within, "right")
        found = np.sort(self._order[first:end])
        boxes = self.corners[found]
        gaps = np.linalg.norm(np.maximum(np.maximum(boxes[:, 0] - high, low - boxes[:, 1]), 0), axis=1)
        return found[gaps <= within], gaps[gaps <= within]


class Doors:
    """The doors of a World, by index, as the routes name them. Without `can_open`, there are none."""

    def __init__(self, world: World, terrain: Terrain, *, can_open: bool = True) -> None:
        self.all: list[Door] = []
        if can_open:
            for actor in world.present_actors():
                if actor.capabilities:
                    self.all += doors_of(world, actor.id)
        self.openers = [openers_of(world, door) for door in self.all]
        """For each door, what the player may use to move it."""
        self.indices = {door.primitive_ref.name: index for index, door in enumerate(self.all)}
        self.worlds = PosedWorlds(world)
        self.slots = [np.array(moving_with(world, door.primitive_ref)) for door in self.all]
        """For each door, the slots of all that moves with it."""
        self._leaves = _Boxes(box_of(world, slots[:1]) for slots in self.slots)
        """Around each door's own primitive, as it stands in the World."""
        sweeps = []
        shapes = []
        for index, slots in enumerate(self.slots):
            with self.moved([index]) as posed:
                corners = np.array([*box_of(world, slots), *box_of(posed, slots)])
                shapes.append(_shapes_blocking_pawn(posed, slots))
            sweeps.append((corners.min(axis=0), corners.max(axis=0)))
        self._sweeps = _Boxes(sweeps)
        """Around all that moves with each door, at both of its ends."""
        self.terrain = self._with_other_ends(terrain, shapes) if self.all else terrain
        """It also holds the shapes that each door has at its other end."""

    def _with_other_ends(self, terrain: Terrain, shapes: list[np.ndarray]) -> Terrain:
        """Returns `terrain` with the door that each primitive moves with, and each door's `shapes` at its other end."""
        door_of = np.full(len(self.worlds.world.space.bodies), -1)
        for index, slots in enumerate(self.slots):
            door_of[slots] = index
        starts = np.cumsum([0, *map(len, shapes)])
        return terrain._replace(door_of=door_of, door_shapes=np.concatenate(shapes), door_starts=starts)

    @property
    def sweeps(self) -> Floats:
        """Returns for each door the low and the high corner of all that moves with it, at both of its ends."""
        return self._sweeps.corners

    def at(self, indices: Iterable[int]) -> tuple[Door, ...]:
        """Returns the doors with the given indices, in the same order."""
        return tuple(self.all[index] for index in indices)

    def moved_by(self, opener: Name) -> set[int]:
        """Returns the indices of all the doors that one use of something moves."""
        return {index for index, openers in enumerate(self.openers) if opener in openers}

    def moved(self, indices: Iterable[int]) -> AbstractContextManager[World]:
        """Lends the World with the doors at `indices` at their other end, to be read inside the `with` block."""
        return self.worlds.with_doors(DoorState(self.at(indices)))

    def near(self, low: Floats, high: Floats, within: float, most: int) -> list[int]:
        """Returns the indices of at most `most` doors that lie `within` centimetres of a box, nearest first."""
        found, gaps = self._leaves.near(low, high, within)
        off_center = np.linalg.norm(self._leaves.corners[found].mean(axis=1) - (low + high) / 2, axis=1)
        return [int(index) for index in found[np.lexsort((off_center, gaps.round(1)))][:most]]

    def sweeping_near(self, low: Floats, high: Floats, within: float) -> dict[int, float]:
        """Returns the doors that bring anything `within` centimetres of a box, at either end or between the two.

        It gives the gap by the door's index, nearest first.
        """
        found, gaps = self._sweeps.near(low, high, within)
        order = gaps.round(1).argsort(kind="stable")
        return dict(zip(found[order].tolist(), gaps[order].tolist(), strict=True))
