"""`alis.Interaction.Debug 1`, in the game's layout so that the two logs can be diffed."""

import numpy as np

from aimscope.scene.world.world import World
from aimscope.targeting.trace import Trace, Verdict

LOG_PREFIX = "[InteractionTargeting]"
NO_RAY_HIT = f"{float(np.finfo(np.float32).max):.1f}"


def log_fields(trace: Trace, world: World) -> dict[str, str]:
    """The names and values of the game's line for that resolve. The winner goes by its object name."""
    name, kind, hit_distance, aim, distance, priority = "None", "None", None, -1.0, 0.0, 0
    if trace.winner:
        score, actor = trace.winner.score, world.actor(trace.winner.actor)
        name, kind, hit_distance = actor.object_name or actor.id, str(score.hit_kind), score.hit_distance_cm
        aim, distance, priority = score.aim_dot, score.distance_cm, trace.winner.priority
    return {
        "overlaps": str(trace.overlaps),
        "candidates": str(len(trace.candidates)),
        "aimRejected": str(trace.count(Verdict.AIM_REJECTED)),
        "losRejected": str(trace.count(Verdict.LOS_REJECTED)),
        "winner": name,
        "hitKind": kind,
        "rayHitDist": NO_RAY_HIT if hit_distance is None else f"{hit_distance:.1f}",
        "aim": f"{aim:.3f}",
        "distance": f"{distance:.1f}",
        "priority": str(priority),
    }


def log_line(trace: Trace, world: World) -> str:
    """The line that the game would log for that resolve."""
    return " ".join([LOG_PREFIX, *(f"{name}={value}" for name, value in log_fields(trace, world).items())])
