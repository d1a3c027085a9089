"""Looks at one target, more closely where a first look leaves doubt."""

from typing import NamedTuple

import numpy as np

from aimscope.analysis.audit.findings import Code
from aimscope.geometry.transforms import Ints, Pose, Stance, as_vec3
from aimscope.reach.goals import places_at, view_of
from aimscope.search.fault_kinds import AuditContext, FaultKind, Target
from aimscope.search.survey import EASY_DEGREES, UNUSED, degrees_spanned, survey

_AIMS_FROM_A_PLACE = 16
_FEWEST_BOUNDS_HITS = 12
_PLACES_MEASURED = 16

_CODES = {
    FaultKind.REFUSED: Code.SERVER_REFUSES,
    FaultKind.THROUGH_WALL: Code.THROUGH_WALL,
    FaultKind.SWALLOWED: Code.FOCUS_SWALLOWED,
    FaultKind.BACKGROUND: Code.LOSES_TO_BACKGROUND,
    FaultKind.STOLEN: Code.FOCUS_STOLEN,
}


class CandidateFinding(NamedTuple):
    """A fault that the compiled search saw, before a full resolve has confirmed it."""

    code: Code
    primitive: int
    clarity: float
    view: Pose | None
    """None if the pawn can stand nowhere near."""
    figure: float = 0.0
    """The share of loose hits, or the degrees that its aim spans: 0 if only aiming well beside it works."""
    robs_another: bool = False
    """Whether its loose bounds took aim that was meant for another target."""
    detail: str = ""
    """For one that no route gets: what is in the way, as a clause."""
    cause: str = ""
    advice: str = ""


def _sightings(audit: AuditContext) -> list[tuple[FaultKind, int, float, Pose]]:
    kept = audit.sightings[audit.sightings["fault"] != UNUSED].tolist()
    return [
        (
            FaultKind(fault),
            subject,
            clarity,
            Pose(as_vec3(eye), (pitch, yaw, 0.0), Stance.CROUCHED if crouched else Stance.STANDING),
        )
        for fault, subject, clarity, eye, pitch, yaw, crouched in kept
    ]


def _widest_aim(audit: AuditContext, target: Target, places: np.ndarray) -> tuple[float, Pose] | None:
    places = places[places["aim"].any(axis=1)]
    nearest = places[np.linalg.norm(places["eye"] - places["nearest"], axis=1).argsort(kind="stable")]
    # It looks largest from these. From the end of the reach, a rival behind it may drop out, but only for one step.
    views = map(view_of, nearest[:_PLACES_MEASURED])
    return max(((degrees_spanned(audit, target, view.location, view.forward), view) for view in views), default=None)


def inspect(
    audit: AuditContext, target: Target, nodes: np.ndarray, picked: Ints, *, every: int = 2
) -> list[CandidateFinding]:
    """The faults that show from the `picked` ones of some NODEs."""
    audit.sightings["fault"], own = UNUSED, int(target.members[0])
    for fine in (False, True):
        places = places_at(
            audit.terrain, target.members, nodes, picked, audit.parameters.radius, fine=fine, every=1 if fine else every
        )
        easy, bounds_hits, loose_hits, robberies = survey(audit, target, places, _AIMS_FROM_A_PLACE)
        if easy:
            break
    widest = None if easy else _widest_aim(audit, target, places)

    sightings = _sightings(audit)
    found = [CandidateFinding(_CODES[each[0]], *each[1:]) for each in sightings if each[0] in _CODES]
    views = {fault: view for fault, _, _, view in sightings}
    if not easy and FaultKind.REACHED not in views:
        found.append(CandidateFinding(Code.UNREACHABLE, own, 0.0, views.get(FaultKind.MISSED)))
    elif not easy and widest and widest[0] < EASY_DEGREES:
        found.append(CandidateFinding(Code.HARD_TO_AIM, own, -widest[0], widest[1], widest[0]))
    elif not (easy or widest or FaultKind.SWALLOWED in views or FaultKind.THROUGH_WALL in views):
        found.append(CandidateFinding(Code.HARD_TO_AIM, own, 0.0, views[FaultKind.REACHED]))
    if FaultKind.LOOSE in views and 2 * loose_hits > bounds_hits >= _FEWEST_BOUNDS_HITS:
        share = loose_hits / bounds_hits
        found.append(CandidateFinding(Code.LOOSE_BOUNDS, own, share, views[FaultKind.LOOSE], share, robberies > 0))
    return found
