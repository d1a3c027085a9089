"""The line that `alis.Interaction.Debug 1` logs, in the game's layout so that the two logs can be diffed."""

import numpy as np

from aimscope.game.targeting.trace import Trace, Verdict
from aimscope.scene.world.world import World

LOG_PREFIX = "[InteractionTargeting]"
NO_RAY_HIT = f"{float(np.finfo(np.float32).max):.1f}"
_NO_WINNER = {
    "winner": "None",
    "hitKind": "None",
    "rayHitDist": NO_RAY_HIT,
    "aim": "-1.000",
    "distance": "0.0",
    "priority": "0",
}


def log_fields(trace: Trace, world: World) -> dict[str, str]:
    """Returns the fields of the game's log line for a resolve, by name and in order, formatted as the game does.

    The winner goes by its object name.
    """
    fields = {
        "overlaps": str(trace.overlaps),
        "candidates": str(len(trace.candidates)),
        "aimRejected": str(trace.count(Verdict.AIM_REJECTED)),
        "losRejected": str(trace.count(Verdict.LOS_REJECTED)),
    }
    if trace.winner is None:
        return fields | _NO_WINNER
    score = trace.winner.score
    actor = world.actor(trace.winner.actor)
    return fields | {
        "winner": actor.object_name or actor.id,
        "hitKind": str(score.hit_kind),
        "rayHitDist": NO_RAY_HIT if score.hit_distance_cm is None else f"{score.hit_distance_cm:.1f}",
        "aim": f"{score.aim_dot:.3f}",
        "distance": f"{score.distance_cm:.1f}",
        "priority": str(trace.winner.priority),
    }


def log_line(trace: Trace, world: World) -> str:
    """Returns the line that the game would log for a resolve."""
    fields = [f"{name}={value}" for name, value in log_fields(trace, world).items()]
    return " ".join([LOG_PREFIX, *fields])
