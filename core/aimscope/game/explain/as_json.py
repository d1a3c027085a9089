"""A decision as `aimscope resolve --json` prints it. These keys are a promise to outside scripts."""

from collections.abc import Iterable
from typing import Any

from aimscope.game.gameplay.decision import Decision
from aimscope.game.targeting.trace import Candidate, Trace, Verdict
from aimscope.geometry.transforms import Pose
from aimscope.scene.gaps import Gap


def _text(value: object) -> str | None:
    """Returns the value as a string, but None as None."""
    return None if value is None else str(value)


def _candidate_json(candidate: Candidate) -> dict[str, Any]:
    """Returns one entry of `actors` in what `resolve --json` prints."""
    score = candidate.score
    return {
        "actor": score.primitive_ref.actor,
        "primitive": score.primitive_ref.primitive,
        "verdict": str(candidate.verdict),
        "hitKind": str(score.hit_kind),
        "point": list(score.point),
        "hitDistance": score.hit_distance_cm,
        "distance": score.distance_cm,
        "aimDot": score.aim_dot,
        "priority": candidate.priority,
        "blockedBy": candidate.blocker.primitive_ref.actor if candidate.blocker else None,
    }


def decision_json(decision: Decision) -> dict[str, Any]:
    """Returns a decision as the dict that `resolve --json` prints."""
    trace = decision.trace
    server = decision.server
    return {
        "overlaps": trace.overlaps,
        "candidates": len(trace.candidates),
        "aimRejected": trace.count(Verdict.AIM_REJECTED),
        "losRejected": trace.count(Verdict.LOS_REJECTED),
        "winner": str(trace.winner.score.primitive_ref) if trace.winner else None,
        "decidedBy": _text(trace.decided_by),
        "hysteresis": str(trace.hysteresis),
        "focus": str(decision.focus.part) if decision.focus else None,
        "actors": [_candidate_json(candidate) for candidate in trace.candidates],
        "server": str(server.refusal or "accepts") if server else None,
        "serverTarget": _text(server.target) if server else None,
        **caveats_json(trace),
    }


def gaps_json(gaps: Iterable[tuple[str | None, Gap]]) -> dict[str, Any]:
    """Returns a dict whose one key, `gaps`, lists the (actor, gap) pairs as JSON. With no gaps it is empty."""
    listed = [{"actor": actor, "code": gap.code, "message": gap.text} for actor, gap in gaps]
    return {"gaps": listed} if listed else {}


def caveats_json(trace: Trace) -> dict[str, Any]:
    """Returns a trace's caveats as the JSON key `caveats`, with `gaps` and `streamed` where there are any."""
    streamed = {"streamed": list(trace.streamed)} if trace.streamed else {}
    return {"caveats": [str(caveat) for caveat in trace.caveats], **gaps_json(trace.gaps), **streamed}


def view_json(view: Pose) -> dict[str, list[float]]:
    """Returns a camera's pose as the JSON keys `location` and `rotation`, with no negative zeros."""
    return {
        "location": [coordinate + 0.0 for coordinate in view.location],
        "rotation": [angle + 0.0 for angle in view.rotation],
    }
