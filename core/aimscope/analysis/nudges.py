"""The least move of an actor that makes something work."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from aimscope.geometry.transforms import ZERO, Transform, Vec3, along, relative_to
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World

AXES: tuple[Vec3, ...] = ((0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, -1))
SHORT_MOVES_CM = (2, 4, 8, 16, 32, 64, 100)


def local_after(world: World, actor_id: str, move: Vec3) -> Transform:
    """An actor's own transform once it has been moved so in the world."""
    actor, placed = world.actor(actor_id), world.transform_of(Name(actor_id))
    moved = relative_to(world.transform_of(actor.attach_to), placed._replace(location=along(placed.location, move)))
    return actor.local._replace(location=moved.location)


@contextmanager
def nudged(world: World, actor_id: str, move: Vec3) -> Iterator[None]:
    """Holds an actor that far from its place for a while."""
    before = world.actor(actor_id).local
    world.move_actor(actor_id, local_after(world, actor_id, move))
    try:
        yield
    finally:
        world.move_actor(actor_id, before)


def least_move(
    world: World,
    actor_id: str,
    works: Callable[[], bool],
    ways: Sequence[Vec3] = AXES,
    lengths: Sequence[int] = SHORT_MOVES_CM,
) -> Vec3 | None:
    """In whole centimetres, along one of the unit vectors `ways`."""

    def move_of(way: Vec3, length: int) -> Vec3:
        x, y, z = along(ZERO, way, length)
        return (round(x), round(y), round(z))

    def works_at(way: Vec3, length: int) -> bool:
        with nudged(world, actor_id, move_of(way, length)):
            return works()

    for too_short, length in zip((0, *lengths), lengths, strict=False):
        best = None
        for way in ways:
            if length - (best is not None) > too_short and works_at(way, length - (best is not None)):
                best, length, low = way, length - (best is not None), too_short
                while length - low > max(1, length // 64):
                    middle = (low + length) // 2
                    low, length = (low, middle) if works_at(way, middle) else (middle, length)
        if best is not None:
            return move_of(best, length)
    return None


def move_words(actor_id: str, move: Vec3) -> str:
    """A move as advice, in the editor's own axes."""
    x, y, z = move
    ways = [f"along {'+' if amount > 0 else '-'}{axis}" for axis, amount in (("X", x), ("Y", y)) if amount]
    ways += ["up" if z > 0 else "down"] * (z != 0)
    way = ways[0] if len(ways) == 1 else f"(by X={x:g} Y={y:g} Z={z:g})"
    return f"Move {actor_id} {math.hypot(x, y, z):.0f} cm {way}"
