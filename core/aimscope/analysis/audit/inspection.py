"""Looks at one target, more closely where a first look leaves doubt."""

from typing import NamedTuple

import numpy as np

from aimscope.analysis.audit.findings import Code
from aimscope.geometry.space import ZERO, Pose, as_vec3, look_at
from aimscope.search.faults import Sign, Site, Target
from aimscope.search.places import FARTHEST_CM, find_places, footing_around
from aimscope.search.survey import EASY_DEGREES, UNUSED, degrees_spanned, survey

_LOOKS = ((30.0, 16), (10.0, 32))
"""The grid's step in centimetres, and the aims from each place."""
_FARTHEST_MISS_CM = 2000.0
_FEWEST_BOUNDS_HITS = 12
_PLACES_MEASURED = 16

_CODES = {
    Sign.REFUSED: Code.SERVER_REFUSES,
    Sign.THROUGH_WALL: Code.THROUGH_WALL,
    Sign.SWALLOWED: Code.FOCUS_SWALLOWED,
    Sign.BACKGROUND: Code.LOSES_TO_BACKGROUND,
}


class Suspicion(NamedTuple):
    code: Code
    primitive: int
    clarity: float
    view: Pose | None
    """None if the pawn can stand nowhere near."""
    figure: float = 0.0
    """The share of loose hits, or the degrees that its aim spans: 0 if only aiming well beside it works."""


def _sightings(site: Site) -> list[tuple[Sign, int, float, Pose]]:
    kept = site.sightings[site.sightings["sign"] != UNUSED].tolist()
    return [
        (Sign(sign), subject, clarity, Pose(as_vec3(eye), (pitch, yaw, 0.0)))
        for sign, subject, clarity, eye, pitch, yaw in kept
    ]


def _widest_aim(site: Site, target: Target, count: int) -> tuple[float, Pose] | None:
    places = site.ground.places[:count]
    places = places[places["aim"].any(axis=1)]
    nearest = places[np.linalg.norm(places["eye"] - places["nearest"], axis=1).argsort(kind="stable")]
    # It looks largest from these. From the end of the reach, a rival behind it may drop out, but only for one step.
    views = [Pose(as_vec3(place["eye"]), look_at(ZERO, as_vec3(place["aim"]))) for place in nearest[:_PLACES_MEASURED]]
    views = [view._replace(rotation=as_vec3(np.round(view.rotation, 3))) for view in views]
    return max(((degrees_spanned(site, target, view.location, view.forward), view) for view in views), default=None)


def inspect(site: Site, target: Target) -> list[Suspicion]:
    site.sightings["sign"] = UNUSED
    ground, members, radius, own = site.ground, target.members, site.parameters.radius, int(target.members[0])
    target = target._replace(footing=footing_around(ground, members))
    for step, aims in _LOOKS:
        count = find_places(ground, members, target.footing, step, min(radius, FARTHEST_CM), radius)
        easy, bounds_hits, loose_hits = survey(site, target, count, aims)
        if easy:
            break
    widest = None if easy else _widest_aim(site, target, count)
    if not easy and (radius > FARTHEST_CM or not np.isin(site.sightings["sign"], (Sign.MISSED, Sign.REACHED)).any()):
        count = find_places(ground, members, target.footing, step, max(_FARTHEST_MISS_CM, radius), radius)
        easy = survey(site, target, count, 4)[0]

    sightings = _sightings(site)
    found = [Suspicion(_CODES[each[0]], *each[1:]) for each in sightings if each[0] in _CODES]
    views = {sign: view for sign, _, _, view in sightings}
    if not easy and Sign.REACHED not in views:
        found.append(Suspicion(Code.UNREACHABLE, own, 0.0, views.get(Sign.MISSED)))
    elif not easy and widest and widest[0] < EASY_DEGREES:
        found.append(Suspicion(Code.HARD_TO_AIM, own, -widest[0], widest[1], widest[0]))
    elif not (easy or widest or Sign.SWALLOWED in views or Sign.THROUGH_WALL in views):
        found.append(Suspicion(Code.HARD_TO_AIM, own, 0.0, views[Sign.REACHED]))
    if Sign.LOOSE in views and 2 * loose_hits > bounds_hits >= _FEWEST_BOUNDS_HITS:
        share = loose_hits / bounds_hits
        found.append(Suspicion(Code.LOOSE_BOUNDS, own, share, views[Sign.LOOSE], share))
    return found
