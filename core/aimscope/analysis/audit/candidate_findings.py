"""Looks at one target, more closely where a first look leaves doubt."""

from typing import NamedTuple

import numpy as np

from aimscope.analysis.audit.findings import Code
from aimscope.geometry.transforms import ZERO, Pose, as_vec3, look_at
from aimscope.search.fault_kinds import AuditContext, FaultKind, Target
from aimscope.search.places import FARTHEST_CM, find_places, footing_around
from aimscope.search.survey import EASY_DEGREES, UNUSED, degrees_spanned, survey

_LOOKS = ((30.0, 16), (10.0, 32))
"""The grid's step in centimetres, and the aims from each place."""
_FARTHEST_MISS_CM = 2000.0
_FEWEST_BOUNDS_HITS = 12
_PLACES_MEASURED = 16

_CODES = {
    FaultKind.REFUSED: Code.SERVER_REFUSES,
    FaultKind.THROUGH_WALL: Code.THROUGH_WALL,
    FaultKind.SWALLOWED: Code.FOCUS_SWALLOWED,
    FaultKind.BACKGROUND: Code.LOSES_TO_BACKGROUND,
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


def _sightings(audit: AuditContext) -> list[tuple[FaultKind, int, float, Pose]]:
    kept = audit.sightings[audit.sightings["fault"] != UNUSED].tolist()
    return [
        (FaultKind(fault), subject, clarity, Pose(as_vec3(eye), (pitch, yaw, 0.0)))
        for fault, subject, clarity, eye, pitch, yaw in kept
    ]


def _widest_aim(audit: AuditContext, target: Target, count: int) -> tuple[float, Pose] | None:
    places = audit.floor.places[:count]
    places = places[places["aim"].any(axis=1)]
    nearest = places[np.linalg.norm(places["eye"] - places["nearest"], axis=1).argsort(kind="stable")]
    # It looks largest from these. From the end of the reach, a rival behind it may drop out, but only for one step.
    views = [Pose(as_vec3(place["eye"]), look_at(ZERO, as_vec3(place["aim"]))) for place in nearest[:_PLACES_MEASURED]]
    views = [view._replace(rotation=as_vec3(np.round(view.rotation, 3))) for view in views]
    return max(((degrees_spanned(audit, target, view.location, view.forward), view) for view in views), default=None)


def inspect(audit: AuditContext, target: Target) -> list[CandidateFinding]:
    audit.sightings["fault"] = UNUSED
    floor, members, radius, own = audit.floor, target.members, audit.parameters.radius, int(target.members[0])
    target = target._replace(footing=footing_around(floor, members))
    for step, aims in _LOOKS:
        count = find_places(floor, members, target.footing, step, min(radius, FARTHEST_CM), radius)
        easy, bounds_hits, loose_hits = survey(audit, target, count, aims)
        if easy:
            break
    widest = None if easy else _widest_aim(audit, target, count)
    if not easy and (
        radius > FARTHEST_CM or not np.isin(audit.sightings["fault"], (FaultKind.MISSED, FaultKind.REACHED)).any()
    ):
        count = find_places(floor, members, target.footing, step, max(_FARTHEST_MISS_CM, radius), radius)
        easy = survey(audit, target, count, 4)[0]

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
        found.append(CandidateFinding(Code.LOOSE_BOUNDS, own, share, views[FaultKind.LOOSE], share))
    return found
