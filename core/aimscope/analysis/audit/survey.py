"""Aims at one target from each of its places, and keeps the clearest view of each finding."""

import math
from typing import NamedTuple

import numpy as np

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.detectors import (
    LOOSE_CM,
    OPAQUE,
    REACHED,
    WRONG_PICKS,
    AuditContext,
    TargetRecord,
    beyond_the_server,
    gap_to_visible,
    has_focus,
    subject_of,
)
from aimscope.game.pawn.flood import CELL_CM, hold_of
from aimscope.game.pawn.movement import Footing, settle, stride
from aimscope.game.pawn.poses import PoseFault, half_height_of, pose_fault
from aimscope.game.pawn.terrain import NO_BODY, NO_DOORS
from aimscope.game.targeting.aims import (
    as_written,
    brought_in_reach,
    jittered,
    point_in_primitive,
    point_on_bounds,
    random_primitive,
    towards,
    turned,
    within_pitch,
)
from aimscope.game.targeting.points import gather
from aimscope.game.targeting.ranking import winner_along
from aimscope.game.targeting.scores import Gate, Gathered, Hit
from aimscope.geometry.jit.decorators import Record, Table, compiled, inlined, inner
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import UP, VECTOR, Vec3
from aimscope.geometry.vectors import advance, distance, load, store, sub

KEPT_VIEW = np.dtype(
    [
        ("code", "i8"),  # A Code's value, REACHED or UNUSED.
        ("subject", "i8"),  # The slot of the primitive that it is about.
        ("clarity", "f8"),
        ("eye", VECTOR),
        ("pitch", "f8"),
        ("yaw", "f8"),
        ("crouched", "i8"),
    ]
)
MOST_KEPT_VIEWS = 64
UNUSED = -1
_SURVEYED_CODES = (
    Code.UNREACHABLE.value,
    REACHED,
    Code.SERVER_REFUSES.value,
    Code.THROUGH_WALL.value,
    Code.LOOSE_BOUNDS.value,
    Code.FOCUS_SWALLOWED.value,
    Code.LOSES_TO_BACKGROUND.value,
    Code.FOCUS_STOLEN.value,
)
"""What one view can show, in the order in which it is offered."""

EASY_DEGREES = 2.0
"""A target is easy to aim at if a patch of aim this wide gives it the focus."""
_PATCH_DEGREES = (0.0, 0.5, 1.5, 4.0)
"""The wider the patch of aim that shows a finding, the clearer the view. These are half widths."""
_COMFORTABLE_CM = 120.0
_POINTS_FOR_SIGHT = 32
_SHORT_OF_A_POINT_CM = 0.1
_REVEALING_WALK_CM, _REVEALING_WALKS = 100.0, 16
_NEARLY_AIMED_AT = math.cos(math.radians(5.0))
_BESIDE_DEGREES = 60.0
"""The width of the square around the closest point within which an aim beside the target falls."""
_SPAN_STEPS, _SPAN_STEP_DEGREES = 24, 0.125
_OFF_ROUND_CM = 0.4321
"""Levels are built on round numbers, where a float's last digit would decide how to round."""

# A view's clarity decides which view of a finding is reported. Its unit is the worth of one centimetre of distance.
_NOT_SHOWN = -math.inf
_CLARITY_OF_A_PATCH = 1e6
"""For each step of _PATCH_DEGREES. It outweighs all else."""
_CLARITY_OF_A_MISS_GRADE = 1000.0
"""For each grade of a miss: 1 if the target is at least seen, and from 2 up, by its hit kind, if it is in sight."""
_CLARITY_OF_A_HIT_KIND = 100.0
"""For each step from no hit to a hit on the bounds to a hit on the collision."""
_CLARITY_OF_A_RIVAL = 200.0
"""For a loose hit from an aim that was meant for another target."""
_MOST_CLARITY_OF_EXCESS = 90.0
"""Distance beyond the server's range counts only up to this, so that it never outweighs a hit kind."""
_MOST_CLARITY_OF_STANDING_BACK = 80.0
"""Loose bounds show better from farther away, up to this distance."""
_COST_OF_CROUCHING = 50.0
_COST_OF_A_CM_OF_HEIGHT = 0.5

# What an aim is at. The aims from one place take turns at these.
_AT_THE_CLOSEST_POINT, _BESIDE, _AT_COLLISION, _AT_BOUNDS, _AT_WHAT_IS_SEEN = range(5)
_TURN_FOR_A_MISS = 1
"""A miss needs a full resolve, so it is judged only once for each place: at the first aim at the collision."""


class _View(NamedTuple):
    """One aim from one place, and the index of the score that won it, or -1."""

    gathered: Gathered
    forward: Vec3
    winner: int


@inlined
def _is_clear_between(audit: AuditContext, start: Vec3, end: Vec3) -> bool:
    """Returns whether nothing opaque is drawn between two points."""
    return raycast(audit.seen, OPAQUE, start, towards(start, end), distance(start, end))[0] < 0


@inner
def _is_wholly_hidden(audit: AuditContext, target: TargetRecord, eye: Vec3) -> bool:
    """Returns whether every sampled point of the target is behind something drawn and opaque of another actor.

    A neighbour's edge across one point of it is no wall.
    """
    for seed in range(_POINTS_FOR_SIGHT):
        primitive = random_primitive(target.members, seed)
        is_drawn = audit.seen.bodies[primitive].first_shape < audit.seen.bodies[primitive].end_shape
        if is_drawn:
            point = point_in_primitive(audit.seen, primitive, seed)
        else:
            point = point_in_primitive(audit.resolve.space, primitive, seed)
        cover, reach = raycast(audit.seen, OPAQUE, eye, towards(eye, point), distance(eye, point))
        if cover < 0 or reach == 0.0 or audit.seen.bodies[cover].owner == target.actor:
            return False
    return True


@inner
def _a_walk_reveals(audit: AuditContext, target: TargetRecord, place: Record) -> bool:
    """Returns whether a short walk, through nothing that is drawn, brings the target into sight, as on a high shelf."""
    pawn = audit.terrain.pawn
    eye = load(place.eye)
    half = half_height_of(pawn, not place.can_stand)
    for walk in range(_REVEALING_WALKS):
        angle = walk * math.pi / (_REVEALING_WALKS / 2)
        move = (CELL_CM * math.cos(angle), CELL_CM * math.sin(angle), 0.0)
        hold = hold_of(place)
        is_unhindered = True
        for _ in range(int(_REVEALING_WALK_CM / CELL_CM)):
            waist = advance(hold.feet, UP, half)
            footing, hold, _obstacle = stride(audit.terrain, hold, 2.0 * half, move, NO_DOORS)
            is_unhindered &= _is_clear_between(audit, waist, advance(hold.feet, UP, half))
            if footing == Footing.AIRBORNE:  # As off a sill.
                hold = settle(audit.terrain, hold.feet, 2.0 * half, 2.0 * pawn.half_height, NO_DOORS)[1]
            for crouched in (not place.can_stand, True):
                moved = advance(hold.feet, UP, half_height_of(pawn, crouched) + pawn.camera_offset[2])
                is_clear = is_unhindered or _is_clear_between(audit, eye, moved)
                if hold.body != NO_BODY and is_clear and not _is_wholly_hidden(audit, target, moved):
                    return True
            if footing != Footing.ARRIVED:
                break
    return False


@inner
def _was_aimed_at_another(audit: AuditContext, target: TargetRecord, gathered: Gathered) -> bool:
    """Returns whether the last resolve's aim was nearly at another target that is in plain sight."""
    for index in range(gathered.scores):
        score = audit.resolve.scores[index]
        if score.actor != target.actor and audit.target_of[score.primitive] >= 0 and score.aim_dot > _NEARLY_AIMED_AT:
            direction = towards(gathered.eye, load(score.closest))
            cover, _ = raycast(audit.seen, OPAQUE, gathered.eye, direction, score.closest_reach - _SHORT_OF_A_POINT_CM)
            if cover < 0 or audit.seen.bodies[cover].owner == score.actor:
                return True
    return False


@inner
def _holds_across(
    audit: AuditContext,
    target: TargetRecord,
    gathered: Gathered,
    forward: Vec3,
    degrees: float,
    code: int,
    subject: int,
) -> bool:
    """Returns whether the four aims that are `degrees` to each side of `forward` all show `code` of `subject`."""
    for right, up in ((1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)):
        aim = turned(forward, right * degrees, up * degrees)
        winner = winner_along(audit.resolve, gathered, aim, audit.parameters, False)
        if subject_of(audit, target, gathered, aim, winner, code) != subject:
            return False
        if degrees == 0.0:
            break
    return True


@inlined
def _index_for(kept_views: Table, code: int, subject: int) -> int:
    """Returns the index of the kept view of a code and a subject, or else of the first unused one, or else -1."""
    for index in range(MOST_KEPT_VIEWS):
        kept = kept_views[index]
        if kept.code == UNUSED or (kept.code == code and kept.subject == subject):
            return index
    return -1


@inner
def _offer(
    audit: AuditContext,
    target: TargetRecord,
    place: Record,
    gathered: Gathered,
    forward: Vec3,
    code: int,
    subject: int,
    clarity: float,
) -> None:
    """Keeps a view in `audit.kept_views` if it is the clearest so far of `code` of `subject`.

    It must still show that once its angles are rounded, and leave the pawn room.
    """
    index = _index_for(audit.kept_views, code, subject)
    if index < 0:
        return
    kept = audit.kept_views[index]
    best = kept.clarity if kept.code != UNUSED else _NOT_SHOWN
    if code in WRONG_PICKS:
        # A sliver, as where a handle sticks out over something else, is not what a player would call a wrong pick.
        patch, widest = 1, len(_PATCH_DEGREES) - 1
    else:
        patch, widest = 0, 0
    while patch <= widest and clarity + patch * _CLARITY_OF_A_PATCH <= best:
        patch += 1
    if patch > widest:
        return

    pitch, yaw, forward = as_written(audit.terrain.pawn, forward)
    if not _holds_across(audit, target, gathered, forward, _PATCH_DEGREES[patch], code, subject):
        return
    if patch > 0 and not _holds_across(audit, target, gathered, forward, 0.0, code, subject):
        return
    if pose_fault(audit.terrain, gathered.eye, forward, place.crouched) != PoseFault.NONE:
        return
    if code == Code.THROUGH_WALL and _a_walk_reveals(audit, target, place):
        return

    while patch < widest and _holds_across(audit, target, gathered, forward, _PATCH_DEGREES[patch + 1], code, subject):
        patch += 1
    kept.code = code
    kept.subject = subject
    kept.clarity = clarity + patch * _CLARITY_OF_A_PATCH
    store(kept.eye, gathered.eye)
    kept.pitch, kept.yaw = pitch, yaw
    kept.crouched = place.crouched


@inlined
def _kind_of_aim(turn: int) -> int:
    """Returns what the aim of one turn is at. The first is at the closest point, and each eighth after it is beside."""
    if turn == 0:
        return _AT_THE_CLOSEST_POINT
    if turn % 8 == 0:
        return _BESIDE
    if turn % 4 == 1:
        return _AT_COLLISION
    if turn % 4 == 2:
        return _AT_BOUNDS
    return _AT_WHAT_IS_SEEN


@inner
def _aim(audit: AuditContext, target: TargetRecord, place: Record, kind: int, seed: int) -> Vec3:
    """Returns the direction of a seeded aim of one kind at the target, from a place."""
    eye = load(place.eye)
    if kind in (_AT_THE_CLOSEST_POINT, _BESIDE):
        width = _BESIDE_DEGREES if kind == _BESIDE else 0.0
        return jittered(towards(eye, load(place.nearest)), width, seed)
    primitive = random_primitive(target.members, seed)
    if kind == _AT_BOUNDS:
        return towards(eye, point_on_bounds(audit.resolve.space.bodies[primitive], eye, seed))
    if kind == _AT_COLLISION:
        point = point_in_primitive(audit.resolve.space, primitive, seed)
    else:
        point = point_in_primitive(audit.seen, primitive, seed)
    return towards(eye, brought_in_reach(point, place, audit.parameters.radius, seed))


@inlined
def _gap_from(place: Record) -> float:
    """Returns the distance from a place's eye to the target's closest point."""
    return distance(load(place.eye), load(place.nearest))


@inlined
def _comfort(place: Record) -> float:
    """Returns the clarity that a place has by its distance: 0 at a comfortable one, and less nearer or farther."""
    return -abs(_gap_from(place) - _COMFORTABLE_CM)


@inlined
def _awkwardness(place: Record, first_place: Record) -> float:
    """Returns the clarity that a place loses for being crouched or higher, since such a view is less natural."""
    stance_cost = _COST_OF_CROUCHING if place.crouched else 0.0
    return float(stance_cost + _COST_OF_A_CM_OF_HEIGHT * (place.feet[2] - first_place.feet[2]))


@inner
def _clarity_of_a_miss(audit: AuditContext, target: TargetRecord, place: Record, view: _View) -> float:
    """Returns how clearly a full resolve shows why the target does not get the focus.

    Best of all, it is only outranked. Next, the player at least sees it. Failing that, a nearer place is better.
    """
    for index in range(view.gathered.scores):
        score = audit.resolve.scores[index]
        # A trace that passes the target by shows nothing of what keeps it from the focus.
        is_passed_by = audit.parameters.channel and (score.hit == Hit.NONE or score.gate == Gate.STOOD_ASIDE)
        if audit.target_of[score.primitive] == target.index and not is_passed_by:
            if score.gate != Gate.FAILED_SIGHT:
                return float(_CLARITY_OF_A_MISS_GRADE * (2 + score.hit) + _comfort(place))
            seen, _ = raycast(audit.seen, OPAQUE, view.gathered.eye, view.forward, audit.parameters.radius)
            if seen >= 0 and audit.seen.bodies[seen].owner == target.actor:
                return _CLARITY_OF_A_MISS_GRADE + _comfort(place)
    return -_gap_from(place)


@inlined
def _clarity_through_a_wall(audit: AuditContext, target: TargetRecord, view: _View) -> float:
    """Returns how clearly a view that gives the target the focus shows that it is hidden, or _NOT_SHOWN."""
    if not _is_wholly_hidden(audit, target, view.gathered.eye):
        return _NOT_SHOWN
    score = audit.resolve.scores[view.winner]
    return float(_CLARITY_OF_A_HIT_KIND * score.hit - score.reach)


@inlined
def _clarity_of_a_refusal(audit: AuditContext, target: TargetRecord, view: _View) -> float:
    """Returns how clearly a view that gives the target the focus is out of the server's range, or _NOT_SHOWN."""
    excess = beyond_the_server(audit, target, view.gathered.eye, view.forward)
    if excess > 0.0:
        hit = audit.resolve.scores[view.winner].hit
        return float(_CLARITY_OF_A_HIT_KIND * hit + min(excess, _MOST_CLARITY_OF_EXCESS))
    return _NOT_SHOWN


@inlined
def _clarity_of_loose_bounds(audit: AuditContext, target: TargetRecord, view: _View) -> tuple[float, bool]:
    """Returns how clearly a hit on the bounds is loose (or _NOT_SHOWN), and whether it was meant for a rival."""
    reach = audit.resolve.scores[view.winner].reach
    slack = gap_to_visible(audit.seen, target, advance(view.gathered.eye, view.forward, reach))
    if not LOOSE_CM < slack < math.inf:
        return _NOT_SHOWN, False
    clarity = slack + min(reach, _MOST_CLARITY_OF_STANDING_BACK)
    if _was_aimed_at_another(audit, target, view.gathered):
        return clarity + _CLARITY_OF_A_RIVAL, True
    return clarity, False


@inlined
def _subjects(audit: AuditContext, target: TargetRecord, view: _View) -> tuple[int, int, int, int, int, int, int, int]:
    """Returns for each of _SURVEYED_CODES the primitive that it would be about. A wrong pick not shown has -1."""
    gathered, forward, winner = view
    own = target.members[0]
    inert_winner = subject_of(audit, target, gathered, forward, winner, Code.FOCUS_SWALLOWED.value)
    nearer_target = subject_of(audit, target, gathered, forward, winner, Code.LOSES_TO_BACKGROUND.value)
    unseen_winner = subject_of(audit, target, gathered, forward, winner, Code.FOCUS_STOLEN.value)
    return (own, own, own, own, own, inert_winner, nearer_target, unseen_winner)


@inlined
def _is_easy(audit: AuditContext, target: TargetRecord, view: _View) -> bool:
    """Returns whether the target keeps the focus across EASY_DEGREES around a view. It overwrites the scores."""
    return _holds_across(audit, target, view.gathered, view.forward, EASY_DEGREES / 2, REACHED, target.members[0])


class _Tally(NamedTuple):
    """What a survey has learnt of its target so far."""

    is_reached: bool
    is_easy: bool
    bounds_hits: int
    loose_hits: int
    loose_hits_on_rivals: int


@inlined
def _survey_place(
    audit: AuditContext,
    target: TargetRecord,
    place: Record,
    first_seed: int,
    aims: int,
    awkwardness: float,
    tally: _Tally,
) -> _Tally:
    """Tries `aims` aims from one place, offers each finding that they show, and returns the tally with them counted."""
    is_reached, is_easy, bounds_hits, loose_hits, loose_hits_on_rivals = tally
    gathered = gather(audit.resolve, load(place.eye), audit.parameters)
    comfort = _comfort(place)
    has_tested_sight = False
    for turn in range(aims):
        kind = _kind_of_aim(turn)
        forward = within_pitch(audit.terrain.pawn, _aim(audit, target, place, kind, first_seed + turn))
        judges_a_miss = not is_reached and turn == _TURN_FOR_A_MISS
        view = _View(gathered, forward, winner_along(audit.resolve, gathered, forward, audit.parameters, judges_a_miss))

        # `_is_easy` and each offer resolve again, so all else is read from the scores first.
        subjects = _subjects(audit, target, view)
        missed = reached = refused = through_wall = loose = _NOT_SHOWN
        if has_focus(audit, target, view.winner):
            hit = audit.resolve.scores[view.winner].hit
            is_at_a_shape = kind not in (_AT_THE_CLOSEST_POINT, _BESIDE)
            if not has_tested_sight and (hit != Hit.NONE or is_at_a_shape):
                has_tested_sight = True
                through_wall = _clarity_through_a_wall(audit, target, view)
            if hit == Hit.BOUNDS and kind == _AT_BOUNDS:
                bounds_hits += 1
                loose, was_meant_for_a_rival = _clarity_of_loose_bounds(audit, target, view)
                if loose > _NOT_SHOWN:
                    loose_hits += 1
                if was_meant_for_a_rival:
                    loose_hits_on_rivals += 1
            refused = _clarity_of_a_refusal(audit, target, view)
            if not is_easy and pose_fault(audit.terrain, gathered.eye, forward, place.crouched) == PoseFault.NONE:
                is_reached = True
                reached = -_gap_from(place)
                if kind != _BESIDE:  # No player would think of aiming well beside it.
                    store(place.aim, forward)
                    is_easy = _is_easy(audit, target, view)
        elif judges_a_miss:
            missed = _clarity_of_a_miss(audit, target, place, view)

        clarities = (missed, reached, refused, through_wall, loose, comfort, comfort, comfort)  # As _SURVEYED_CODES.
        for index in range(len(_SURVEYED_CODES)):
            if clarities[index] > _NOT_SHOWN and subjects[index] >= 0:
                clarity = clarities[index] - awkwardness
                _offer(audit, target, place, gathered, forward, _SURVEYED_CODES[index], subjects[index], clarity)
    return _Tally(is_reached, is_easy, bounds_hits, loose_hits, loose_hits_on_rivals)


@inlined
def _seed_of(place: Record, target: TargetRecord) -> int:
    """Returns a seed that only a place's offset from the target decides, so that no other place changes its aims."""
    x, y, z = sub(load(place.eye), target.pivot)
    cell = math.floor(x + _OFF_ROUND_CM) * 73_856_093 ^ math.floor(y + _OFF_ROUND_CM) * 19_349_663
    return (cell ^ math.floor(z + _OFF_ROUND_CM) * 83_492_791) & 0xFFFF_FFFF


@compiled
def survey(audit: AuditContext, target: TargetRecord, places: Table, aims: int) -> tuple[bool, int, int, int]:
    """Tries `aims` aims at the target from each PLACE, and keeps each finding's clearest view in `audit.kept_views`.

    Returns whether the target is easy to aim at, and three counts: the aims at its bounds that won by a hit on them,
    the loose ones among those, and the loose ones that were meant for another target. Until the target proves easy,
    each place from which an aim works gets that `aim`.
    """
    tally = _Tally(False, False, 0, 0, 0)
    for index in range(len(places)):
        place = places[index]
        first_seed = _seed_of(place, target) * aims
        tally = _survey_place(audit, target, place, first_seed, aims, _awkwardness(place, places[0]), tally)
    return tally.is_easy, tally.bounds_hits, tally.loose_hits, tally.loose_hits_on_rivals


@compiled
def degrees_spanned(audit: AuditContext, target: TargetRecord, eye: Vec3, forward: Vec3) -> float:
    """Returns how wide, in degrees, the patch of aim around `forward` is that gives the target the focus.

    That is the width of a circle with the same area. Only aims within 3 degrees of `forward` are tried.
    """
    gathered = gather(audit.resolve, eye, audit.parameters)
    count = 0
    for i in range(-_SPAN_STEPS, _SPAN_STEPS + 1):
        for j in range(-_SPAN_STEPS, _SPAN_STEPS + 1):
            aim = turned(forward, i * _SPAN_STEP_DEGREES, j * _SPAN_STEP_DEGREES)
            winner = winner_along(audit.resolve, gathered, aim, audit.parameters, False)
            if has_focus(audit, target, winner):
                count += 1
    return 2 * _SPAN_STEP_DEGREES * math.sqrt(count / math.pi)
