"""`alis.Interaction.Debug 1`, in the game's layout so that the two logs can be diffed."""

import numpy as np

from aimscope.targeting.trace import Trace, Verdict

_NO_RAY_HIT = float(np.finfo(np.float32).max)


def log_line(trace: Trace) -> str:
    """The line that the game would log for that resolve."""
    name, kind, hit_distance, aim, distance, priority = "None", "None", None, -1.0, 0.0, 0
    if trace.winner:
        score = trace.winner.score
        name, kind, hit_distance = score.part.actor, score.hit_kind, score.hit_distance_cm
        aim, distance, priority = score.aim_dot, score.distance_cm, trace.winner.priority
    return (
        f"[InteractionTargeting] overlaps={trace.overlaps} candidates={len(trace.candidates)}"
        f" aimRejected={trace.count(Verdict.AIM_REJECTED)} losRejected={trace.count(Verdict.LOS_REJECTED)}"
        f" winner={name} hitKind={kind} rayHitDist={_NO_RAY_HIT if hit_distance is None else hit_distance:.1f}"
        f" aim={aim:.3f} distance={distance:.1f} priority={priority}"
    )
