"""A decision as `aimscope resolve --json` prints it. These keys are a promise to outside scripts."""

from typing import Any

from aimscope.gameplay.decision import Decision
from aimscope.geometry.transforms import Pose
from aimscope.targeting.trace import Candidate, Trace, Verdict


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _candidate(candidate: Candidate) -> dict[str, Any]:
    score = candidate.score
    return {
        "actor": score.part.actor,
        "primitive": score.part.primitive,
        "verdict": str(candidate.verdict),
        "hitKind": str(score.hit_kind),
        "point": list(score.point),
        "hitDistance": score.hit_distance_cm,
        "distance": score.distance_cm,
        "aimDot": score.aim_dot,
        "priority": candidate.priority,
        "blockedBy": candidate.blocker and candidate.blocker.part.actor,
    }


def decision_json(decision: Decision) -> dict[str, Any]:
    """A decision as `resolve --json` prints it."""
    trace, server = decision.trace, decision.server
    return {
        "overlaps": trace.overlaps,
        "candidates": len(trace.candidates),
        "aimRejected": trace.count(Verdict.AIM_REJECTED),
        "losRejected": trace.count(Verdict.LOS_REJECTED),
        "winner": _text(trace.winner and trace.winner.score.part),
        "decidedBy": _text(trace.decided_by),
        "hysteresis": str(trace.hysteresis),
        "focus": _text(decision.focus and decision.focus.part),
        "actors": [_candidate(candidate) for candidate in trace.candidates],
        "server": _text(server and (server.refusal or "accepts")),
        "serverTarget": _text(server and server.target),
        **caveats_json(trace),
    }


def caveats_json(trace: Trace) -> dict[str, Any]:
    """The JSON keys for a trace's caveats. `gaps` is there only where a caveat rests on some."""
    gaps = [{"actor": actor, "code": gap.code, "message": gap.text} for actor, gap in trace.gaps]
    return {"caveats": [str(caveat) for caveat in trace.caveats], **({"gaps": gaps} if gaps else {})}


def view_json(view: Pose) -> dict[str, list[float]]:
    """A camera pose as JSON."""
    return {
        key: [each + 0.0 for each in values]
        for key, values in (("location", view.location), ("rotation", view.rotation))
    }
