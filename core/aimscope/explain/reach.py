"""A reach map as a sentence."""

from aimscope.navigation.flood import CROUCH, JUMP
from aimscope.reach.reach_map import Reach


def reach_sentence(reach: Reach) -> str:
    """Whether the player can get it, in which stances, and what that takes."""
    if not reach.views:
        return f"No route leads to a place from which {reach.name} gets the focus. The audit says why."
    stances = " or ".join(sorted({str(view.stance) for view in reach.views}, reverse=True))
    deeds = [f"{'open' if door.opens else 'shut'} {door.part}" for door in reach.doors]
    deeds += [word for bit, word in ((CROUCH, "crouch"), (JUMP, "jump")) if reach.abilities & bit]
    takes = f"The player must {' and '.join(deeds)}." if deeds else "The player can simply walk there."
    return f"{reach.name} can be got {stances}. {takes}"
