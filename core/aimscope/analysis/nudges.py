"""The least move of an actor that makes something work."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from aimscope.geometry.transforms import ZERO, Transform, Vec3, along, relative_to
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World

AXES: tuple[Vec3, ...] = ((0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, -1))
"""The six directions along the axes, with up first and down last."""
_EXACT_LENGTHS_CM = (4, 16, 32, 64, 100)
_ROUND_LENGTHS_CM = (15, 50, 100)
"""The lengths that are tried first: for a move in whole centimetres, and for one in larger steps."""


def local_after(world: World, actor_id: str, move: Vec3) -> Transform:
    """Returns the local transform that an actor would have after `move`, an offset along the world's axes."""
    actor = world.actor(actor_id)
    placed = world.transform_of(Name(actor_id))
    moved = placed._replace(location=along(placed.location, move))
    local = relative_to(world.transform_of(actor.attach_to), moved)
    return actor.local._replace(location=local.location)


@contextmanager
def nudged(world: World, actor_id: str, move: Vec3) -> Iterator[None]:
    """Holds an actor `move` from its place inside the `with` block. The World must be the caller's own copy."""
    before = world.actor(actor_id).local
    world.move_actor(actor_id, local_after(world, actor_id, move))
    try:
        yield
    finally:
        world.move_actor(actor_id, before)


def _move_of(direction: Vec3, length: float) -> Vec3:
    x, y, z = along(ZERO, direction, length)
    return (round(x), round(y), round(z))


def longer(move: Vec3, extra_cm: float) -> Vec3:
    """Returns a move that goes `extra_cm` farther in the same direction, in whole centimetres."""
    return _move_of(move, 1 + extra_cm / math.hypot(*move))


def _last_true(holds: Callable[[int], bool], true_at: int, false_at: int) -> int:
    """Returns by bisection a whole number at which `holds` is true, next to one at which it is false."""
    while abs(false_at - true_at) > 1:
        middle = (true_at + false_at) // 2
        if holds(middle):
            true_at = middle
        else:
            false_at = middle
    return true_at


def _fewest_steps(allows: Callable[[int], bool], works: Callable[[int], bool], too_few: int, most: int) -> int:
    """Returns the fewest steps above `too_few` and up to `most` that are allowed and work, or 0 if none do."""
    if not allows(most):
        # The edge of a shelf may lie in between.
        if not allows(too_few + 1):
            return 0
        most = _last_true(allows, too_few + 1, most)
    if not works(most):
        return 0
    return _last_true(lambda steps: allows(steps) and works(steps), most, too_few)


def least_move(
    allows: Callable[[Vec3], bool], works: Callable[[Vec3], bool], directions: Sequence[Vec3], step_cm: int
) -> Vec3 | None:
    """Returns the shortest move along one of the unit `directions` that is allowed and works, or None.

    It tries a few lengths up to a metre, and narrows the first that works down by bisection, to a multiple of
    `step_cm`. `works` is asked only of moves that `allows` has passed.
    """

    def by_steps(test: Callable[[Vec3], bool], direction: Vec3) -> Callable[[int], bool]:
        return lambda steps: test(_move_of(direction, steps * step_cm))

    lengths = _EXACT_LENGTHS_CM if step_cm == 1 else _ROUND_LENGTHS_CM
    for too_few, most in pairwise((0, *(length // step_cm for length in lengths))):
        best = None
        for direction in directions:
            if most <= too_few:
                break
            if fewest := _fewest_steps(by_steps(allows, direction), by_steps(works, direction), too_few, most):
                best = _move_of(direction, fewest * step_cm)
                most = fewest - 1  # A later direction must do better.
        if best is not None:
            return best
    return None


def move_words(actor_id: str, move: Vec3) -> str:
    """Returns advice to move an actor, in the editor's axes, such as "Move Box 35 cm along -X"."""
    x, y, z = move
    directions = []
    if x:
        directions.append("along +X" if x > 0 else "along -X")
    if y:
        directions.append("along +Y" if y > 0 else "along -Y")
    if z:
        directions.append("up" if z > 0 else "down")
    direction = directions[0] if len(directions) == 1 else f"(by X={x:g} Y={y:g} Z={z:g})"
    return f"Move {actor_id} {math.hypot(x, y, z):.0f} cm {direction}"
