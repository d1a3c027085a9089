"""Everything on a hinge or a slide: doors, drawers and lids. Here they are all called doors."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from aimscope.gameplay.motion import end_poses
from aimscope.geometry.growing import concatenated_ranges
from aimscope.geometry.transforms import Floats, Transform, pack_transforms, unpack_transform
from aimscope.navigation.terrain import Terrain
from aimscope.reach.goals import box_of
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import PrimitiveRef, World


class Door(NamedTuple):
    """A moving primitive, where it is and at its other end."""

    part: PrimitiveRef
    here: Transform
    other: Transform
    opens: bool
    """False if it is open now, so that its other end is shut."""

    def __str__(self) -> str:
        return f"{'open' if self.opens else 'shut'}:{self.part}"


def doors_of(world: World, actor_id: str) -> Iterator[Door]:
    """An actor's doors as they are now."""
    for index, ends in end_poses(world.actor(actor_id)).items():
        part = world.part(world.numbers(actor_id)[index])
        now, packed = world.frames.local[part.row], pack_transforms(ends)
        shut, opened = (sum(np.abs(each[key] - now[key]).sum() for key in ("location", "rotation")) for each in packed)
        yield Door(part, unpack_transform(now), ends[bool(shut <= opened)], bool(shut <= opened))


def moving_with(world: World, part: PrimitiveRef) -> list[int]:
    """The rows of a primitive, of its descendants, and of the actors that ride on those."""
    actor, own, rows = world.actor(part.actor), world.numbers(part.actor), [part.row]
    for row, primitive in zip(own, actor.primitives, strict=True):
        if primitive.parent is not None and own[primitive.parent] in rows:
            rows.append(row)
    names = {world.part(row).name for row in rows}
    riders = [name for name in sorted(world.attached_to(part.actor)) if world.actor(name).attach_to in names]
    return rows + [row for name in (*riders, *world.descendants(riders)) for row in world.numbers(name)]


@contextmanager
def swung(world: World, doors: Iterable[Door]) -> Iterator[None]:
    """Holds those doors at their other end for a while."""
    doors = list(doors)
    for door in doors:
        world.move(door.part, door.other)
    try:
        yield
    finally:
        for door in doors:
            world.move(door.part, door.here)


class Doors:
    """The doors of a World, by number. Making this moves each and puts it back, so no other thread may be reading."""

    def __init__(self, world: World, terrain: Terrain, *, can_open: bool = True) -> None:
        having = filter(attrgetter("capabilities"), world.present_actors() if can_open else ())
        self.all = [door for actor in having for door in doors_of(world, actor.id)]
        self.boxes = np.empty((len(self.all), 2, 2, 3))
        """For each door, here and at its other end, the low and the high corner."""
        self.terrain = terrain
        """With the doors' shapes."""
        if not self.all:
            return
        door_of, shapes = np.full(len(world.space.bodies), -1), []
        for number, door in enumerate(self.all):
            rows = np.array(moving_with(world, door.part))
            door_of[rows], self.boxes[number, 0] = number, box_of(world, rows[:1])
            with swung(world, [door]):
                self.boxes[number, 1] = box_of(world, rows[:1])
                bodies = world.space.bodies[rows]
                firsts, ends = bodies["first_shape"], bodies["end_shape"]
                shapes.append(
                    world.space.shapes[
                        concatenated_ranges(firsts, (ends - firsts) * (bodies["flags"] & BLOCKS_PAWN != 0))
                    ]
                )
        starts = np.cumsum([0, *map(len, shapes)])
        self.terrain = terrain._replace(door_of=door_of, door_shapes=np.concatenate(shapes), door_starts=starts)

    def near(self, low: Floats, high: Floats, within: float, most: int) -> list[int]:
        """The doors that are within that distance of a box, nearest first."""
        here = self.boxes[:, 0]
        gaps = np.linalg.norm(np.maximum(np.maximum(here[:, 0] - high, low - here[:, 1]), 0), axis=1)
        found = np.flatnonzero(gaps <= within)
        off_center = np.linalg.norm(here[found].mean(axis=1) - (low + high) / 2, axis=1)
        return [int(each) for each in found[np.lexsort((off_center, gaps[found].round(1)))][:most]]
