"""Tells walls, floors and props apart by their size, since a level does not say which is which."""

import numpy as np

from aimscope.geometry.transforms import Floats
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import World

_WIDEST_PROP_CM = 300.0
_HIGHEST_PROP_CM = 260.0
_NARROWEST_FLOOR_CM = 200.0


class Sizes:
    """The boxes around what blocks the pawn in one World, which must not change meanwhile."""

    def __init__(self, world: World) -> None:
        bodies = world.space.bodies
        blocking = np.flatnonzero(bodies["flags"] & BLOCKS_PAWN)
        boxes = world.space.nodes[bodies["leaf"][blocking]].astype(float)
        owners = bodies["owner"][blocking]
        self._world = world
        self._low = np.full((len(world.actors), 3), np.inf)
        self._high = np.full((len(world.actors), 3), -np.inf)
        np.minimum.at(self._low, owners, boxes[:, :3])
        np.maximum.at(self._high, owners, boxes[:, 3:])

        extents = np.maximum(self._high - self._low, 0.0)
        self.diagonals: Floats = np.linalg.norm(extents, axis=1)
        """By the actor's slot. It is 0 for one that does not block the pawn."""
        widths = np.hypot(extents[:, 0], extents[:, 1])
        self.is_prop = (widths <= _WIDEST_PROP_CM) & (extents[:, 2] <= _HIGHEST_PROP_CM)
        """By the actor's slot, whether it is as small as a door or a piece of furniture."""

        spans = boxes[:, 3:] - boxes[:, :3]
        is_flat = spans[:, 2] <= world.scene.player.pawn.step_height
        self.is_floor = np.zeros(len(bodies), bool)
        """By the primitive's slot, whether it is a wide and flat slab."""
        self.is_floor[blocking] = is_flat & (spans[:, :2].min(axis=1) >= _NARROWEST_FLOOR_CM)

    def is_all_floor(self, actor_id: str) -> bool:
        """Tells whether an actor blocks the pawn with floors, and with nothing else."""
        slots = self._world.primitive_slots(actor_id)
        blocking = [slot for slot in slots if self._world.has_flag(slot, BLOCKS_PAWN)]
        return bool(blocking) and bool(self.is_floor[blocking].all())

    def solids_in(self, low: Floats, high: Floats) -> list[str]:
        """Returns the ids of the actors that block the pawn and whose boxes reach into a box, smallest first."""
        found = np.flatnonzero(((self._low <= high) & (self._high >= low)).all(axis=1))
        return [self._world.actors[slot].id for slot in found[self.diagonals[found].argsort(kind="stable")]]
