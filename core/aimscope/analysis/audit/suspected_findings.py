"""Looks at one target, more closely where a first look leaves doubt.

A finding has three stages. It is a `SuspectedFinding` here, a `ConfirmedFinding` once the full resolver shows it, and a
`Finding` when it has its advice and its caveats.
"""

import math
from typing import NamedTuple

import numpy as np

from aimscope.analysis.advice.edit import Edit
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.detectors import REACHED, WRONG_PICKS, AuditContext, TargetRecord
from aimscope.analysis.audit.survey import EASY_DEGREES, UNUSED, degrees_spanned, survey
from aimscope.game.routes.doors import Door
from aimscope.game.routes.reach_map import Leg
from aimscope.game.routes.targets import distances_to_target, places_at, view_of
from aimscope.geometry.transforms import Ints, Pose, Stance, as_vec3
from aimscope.scene.actors import Name

_AIMS_FROM_A_PLACE = 16
_AIMS_OF_A_CLOSE_LOOK = 64
_FEWEST_BOUNDS_HITS = 12
_PLACES_MEASURED = 16

_REPORTED_AS_SEEN = (Code.SERVER_REFUSES, Code.THROUGH_WALL, *WRONG_PICKS)
"""One view is enough to suspect these."""


class SuspectedFinding(NamedTuple):
    """A finding's first stage: what a search saw, before a full resolve has confirmed it."""

    code: Code
    primitive: int
    """The slot of the primitive that it is about."""
    clarity: float
    """How well `view` shows it. Of several alike, the clearest that is confirmed is reported."""
    view: Pose | None
    """None if the pawn can stand nowhere near."""
    figure: float = 0.0
    """The share of loose hits, or the degrees that its aim spans: 0 if only aiming well beside it works."""
    robs_another: bool = False
    """Whether its loose bounds took aim that was meant for another target."""
    detail: str = ""
    """As a clause: what is in the way of one that no route gets, or what is shut around one that is taken anyway."""
    cause: str = ""
    advice: str = ""
    edit: Edit | None = None
    """An edit that the routes have shown to cure it, so that none need be looked for."""
    in_the_way: Name | None = None
    """The door or the wall that `detail` names."""
    doors: tuple[Door, ...] = ()
    """The doors that are at their other end at `view`."""
    needs_its_last_door: bool = False
    """Whether it counts only if it does not also show without the last of `doors`, which no route moves for it."""
    blockers: tuple[str, ...] = ()
    route: tuple[Leg, ...] = ()
    is_past_the_limit: bool = False


def having(found: list[SuspectedFinding], *codes: Code) -> list[SuspectedFinding]:
    """Returns those of some suspected findings that have one of the codes."""
    return [suspected for suspected in found if suspected.code in codes]


def without(found: list[SuspectedFinding], *codes: Code) -> list[SuspectedFinding]:
    """Returns those of some suspected findings that have none of the codes."""
    return [suspected for suspected in found if suspected.code not in codes]


def _kept_views(audit: AuditContext) -> list[tuple[int, int, float, Pose]]:
    """Returns the code (or REACHED), the subject's slot, the clarity and the pose of each view that the survey kept."""
    found = []
    kept = audit.kept_views[audit.kept_views["code"] != UNUSED]
    for code, slot, clarity, eye, pitch, yaw, crouched in kept.tolist():
        stance = Stance.CROUCHED if crouched else Stance.STANDING
        found.append((code, slot, clarity, Pose(as_vec3(eye), (pitch, yaw, 0.0), stance)))
    return found


def narrow_aim(audit: AuditContext, record: TargetRecord, places: np.ndarray) -> SuspectedFinding | None:
    """Returns `hard-to-aim` if no wide patch of aim gets the target from the nearest of some PLACEs, and else None.

    There must be at least one place, and each must have an aim.
    """
    # It looks largest from these. From the end of the reach, a rival behind it may drop out, but only for one step.
    nearest = places[distances_to_target(places).argsort(kind="stable")[:_PLACES_MEASURED]]
    views = map(view_of, nearest)
    degrees, view = max((degrees_spanned(audit, record, view.location, view.forward), view) for view in views)
    if degrees >= EASY_DEGREES:
        return None
    return SuspectedFinding(Code.HARD_TO_AIM, int(record.members[0]), -degrees, view, figure=degrees)


def _difficulty(
    audit: AuditContext, record: TargetRecord, places: np.ndarray, views: dict[int, Pose], clarity_of_miss: float
) -> SuspectedFinding | None:
    """Returns `unreachable` or `hard-to-aim` for a target that the survey did not find easy, or None if it is neither.

    `views` has the survey's kept view for each code.
    """
    slot = int(record.members[0])
    if REACHED not in views:
        return SuspectedFinding(Code.UNREACHABLE, slot, clarity_of_miss, views.get(Code.UNREACHABLE))
    places = places[places["aim"].any(axis=1)]
    if len(places):
        return narrow_aim(audit, record, places)
    is_explained = Code.FOCUS_SWALLOWED in views or Code.THROUGH_WALL in views
    return None if is_explained else SuspectedFinding(Code.HARD_TO_AIM, slot, 0.0, views[REACHED])


def inspect(
    audit: AuditContext, record: TargetRecord, nodes: np.ndarray, picked: Ints, *, every: int = 2, once: bool = False
) -> list[SuspectedFinding]:
    """Returns the suspected findings of one target, as seen from the NODEs at the indices `picked`.

    The first look uses one node in `every`, except close to the target. If the target does not prove easy to aim at, a
    second look uses them all, with more places around each. With `once`, there is no second look.
    """
    audit.kept_views["code"] = UNUSED
    for fine in (False,) if once else (False, True):
        places = places_at(
            audit.terrain, record.members, nodes, picked, audit.parameters.radius, fine=fine, every=1 if fine else every
        )
        is_easy, bounds_hits, loose_hits, loose_hits_on_rivals = survey(audit, record, places, _AIMS_FROM_A_PLACE)
        if is_easy:
            break

    found = []
    views = {}
    clarity_of_miss = -math.inf
    for code, subject, clarity, view in _kept_views(audit):
        views[code] = view
        if code in _REPORTED_AS_SEEN:
            found.append(SuspectedFinding(Code(code), subject, clarity, view))
        elif code == Code.UNREACHABLE:
            clarity_of_miss = clarity
    difficulty = None if is_easy else _difficulty(audit, record, places, views, clarity_of_miss)
    if difficulty:
        found.append(difficulty)
    are_most_hits_loose = bounds_hits >= _FEWEST_BOUNDS_HITS and 2 * loose_hits > bounds_hits
    if Code.LOOSE_BOUNDS in views and are_most_hits_loose:
        share = loose_hits / bounds_hits
        found.append(
            SuspectedFinding(
                Code.LOOSE_BOUNDS,
                int(record.members[0]),
                clarity=share,
                view=views[Code.LOOSE_BOUNDS],
                figure=share,
                robs_another=loose_hits_on_rivals > 0,
            )
        )
    return found


def inspect_closely(
    audit: AuditContext, record: TargetRecord, nodes: np.ndarray, picked: Ints
) -> list[SuspectedFinding]:
    """Returns the suspected findings that one view is enough for, from many aims at the NODEs at a few indices."""
    audit.kept_views["code"] = UNUSED
    places = places_at(audit.terrain, record.members, nodes, picked, audit.parameters.radius, fine=True)
    survey(audit, record, places, _AIMS_OF_A_CLOSE_LOOK)
    return [
        SuspectedFinding(Code(code), subject, clarity, view)
        for code, subject, clarity, view in _kept_views(audit)
        if code in _REPORTED_AS_SEEN
    ]
