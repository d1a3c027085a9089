"""What may yet lead out of a place that no route leads out of: a door, a lift or a ladder that is not understood."""

import numpy as np

from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import box_of
from aimscope.game.routes.uncertain import is_uncertain, listed, why_uncertain
from aimscope.geometry.transforms import Floats

_AT_HAND_CM = 50.0
"""An actor counts if it comes this near to the pawn's capsule."""


def way_out_remark(routes: Routes, feet: Floats, besides: str = "") -> str:
    """Returns a sentence on the actors of unknown behaviour that a pawn at any of the (n, 3) `feet` can touch, or "".

    The sentence begins with a space. The actor `besides` does not count.
    """
    world = routes.world
    pawn = world.scene.player.pawn
    aside = pawn.radius + _AT_HAND_CM
    near = []
    for actor in filter(is_uncertain, world.present_actors()):
        if actor.primitives and actor.id != besides:
            low, high = box_of(world, np.array(world.primitive_slots(actor.id)))
            low = low - (aside, aside, 2 * pawn.half_height + _AT_HAND_CM)
            high = high + np.array([aside, aside, _AT_HAND_CM])
            if ((feet >= low) & (feet <= high)).all(axis=1).any():
                near.append(actor)
    if not near:
        return ""
    return f" There may be a way out by {listed([actor.id for actor in near])}, since {why_uncertain(near)}."
