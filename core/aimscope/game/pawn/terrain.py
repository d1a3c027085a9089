"""What the pawn moves through, as compiled code takes it."""

from typing import NamedTuple, TypeAlias

from aimscope.geometry.jit.decorators import Table
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import Vec3
from aimscope.scene.pawn import Pawn

NO_BODY, STAND_IN_FLOOR = -1, -2
"""In place of a primitive's slot."""

MovedDoors: TypeAlias = tuple[int, int]
"""Up to two doors that count as being at their other end, with -1 for none."""
NO_DOORS: MovedDoors = (-1, -1)


class Terrain(NamedTuple):
    """A World and its pawn, with room to work in. Each thread needs its own."""

    space: Space
    pawn: Pawn
    plane: float
    """The height of the floor that stands in for a fragment's. NaN in a scene that has its own."""
    near: Table
    """Room for the slots of the primitives near one sweep."""
    door_of: Table
    """For each primitive, the door that it moves with, or -1."""
    door_shapes: Table
    """The shapes of every door at its other end. Those of door n start at `door_starts[n]`."""
    door_starts: Table


class Contact(NamedTuple):
    """The first touch of a moving capsule: how far it got, where it touches, and what."""

    reach: float
    """Infinite if it touches nothing."""
    point: Vec3
    normal: Vec3
    body: int
    """The slot of the primitive that it touches. NO_BODY for a door at its other end."""


class Foothold(NamedTuple):
    """A place where the pawn rests, and what carries it there."""

    feet: Vec3
    touch: Vec3
    """The point that carries it. On an edge or a slope, that is beside and above the feet."""
    body: int
    """The slot of the primitive that carries it, or NO_BODY or STAND_IN_FLOOR."""
