"""Aims at one target from each of its places, and keeps the clearest view of each fault."""

import math

import numpy as np

from aimscope.geometry.jit import Record, Table, compiled, inner
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import UP, VECTOR, Vec3
from aimscope.geometry.vectors import advance, distance, load, store
from aimscope.navigation.flood import CELL_CM, hold_of
from aimscope.navigation.movement import Footing, settle, stride
from aimscope.navigation.poses import PoseFault, half_height_of, pose_fault
from aimscope.navigation.terrain import NO_BODY, NO_DOORS
from aimscope.search.aims import (
    as_written,
    brought_in_reach,
    member_for,
    point_in_body,
    point_on_bounds,
    share,
    towards,
    turned,
    within_pitch,
)
from aimscope.search.fault_kinds import (
    LOOSE_CM,
    OPAQUE,
    AuditContext,
    FaultKind,
    Target,
    beyond_the_server,
    gap_to_visible,
    has_focus,
    subject_of,
)
from aimscope.targeting.points import gather
from aimscope.targeting.ranking import winner_along
from aimscope.targeting.scores import Gate, Gathered, Hit

SIGHTING = np.dtype(
    [
        ("fault", "i8"),
        ("subject", "i8"),
        ("clarity", "f8"),
        ("eye", VECTOR),
        ("pitch", "f8"),
        ("yaw", "f8"),
        ("crouched", "i8"),
    ]
)
MOST_SIGHTINGS = 64
UNUSED = -1

EASY_DEGREES = 2.0
_PATCH_DEGREES = (0.0, 0.5, 1.5, 4.0)
"""The wider the patch of aim that shows a fault, the clearer the view. These are half widths."""
_CLARITY_OF_A_PATCH = 1e6
_COMFORTABLE_CM = 120.0
_POINTS_FOR_SIGHT = 32
_REVEALING_WALK_CM = 100.0
_NEARLY_AIMED_AT = math.cos(math.radians(5.0))
_SPAN_STEPS, _SPAN_STEP_DEGREES = 24, 0.125


@inner
def _is_wholly_hidden(audit: AuditContext, target: Target, eye: Vec3) -> bool:
    """Behind drawn, opaque things of other actors. A neighbour's edge across one point of it is no wall."""
    for seed in range(_POINTS_FOR_SIGHT):
        member = member_for(target.members, seed)
        is_drawn = audit.seen.bodies[member].first_shape < audit.seen.bodies[member].end_shape
        point = (
            point_in_body(audit.seen, member, seed) if is_drawn else point_in_body(audit.resolve.space, member, seed)
        )
        cover, reach = raycast(audit.seen, OPAQUE, eye, towards(eye, point), distance(eye, point))
        if cover < 0 or reach == 0.0 or audit.seen.bodies[cover].owner == target.actor:
            return False
    return True


@inner
def _a_walk_reveals(audit: AuditContext, target: Target, place: Record) -> bool:
    """Whether a short walk, through nothing that is drawn, brings it into plain sight, as on a high shelf."""
    pawn, eye = audit.terrain.pawn, load(place.eye)
    half = half_height_of(pawn, not place.can_stand)
    for turn in range(16):
        move = (CELL_CM * math.cos(turn * math.pi / 8), CELL_CM * math.sin(turn * math.pi / 8), 0.0)
        hold, is_unhindered = hold_of(place), True
        for _ in range(int(_REVEALING_WALK_CM / CELL_CM)):
            waist = advance(hold.feet, UP, half)
            footing, hold, _obstacle = stride(audit.terrain, hold, 2.0 * half, move, NO_DOORS)
            onward = advance(hold.feet, UP, half)
            is_unhindered &= raycast(audit.seen, OPAQUE, waist, towards(waist, onward), distance(waist, onward))[0] < 0
            if footing == Footing.AIRBORNE:  # As off a sill.
                hold = settle(audit.terrain, hold.feet, 2.0 * half, 2.0 * pawn.half_height, NO_DOORS)[1]
            for crouched in (not place.can_stand, True):
                moved = advance(hold.feet, UP, half_height_of(pawn, crouched) + pawn.camera_offset[2])
                is_clear = (
                    is_unhindered or raycast(audit.seen, OPAQUE, eye, towards(eye, moved), distance(eye, moved))[0] < 0
                )
                if hold.body != NO_BODY and is_clear and not _is_wholly_hidden(audit, target, moved):
                    return True
            if footing != Footing.ARRIVED:
                break
    return False


@inner
def _robs_another(audit: AuditContext, target: Target, gathered: Gathered) -> bool:
    """Whether the last aim was at another target."""
    for row in range(gathered.scores):
        score = audit.resolve.scores[row]
        if score.actor != target.actor and audit.target_of[score.primitive] >= 0 and score.aim_dot > _NEARLY_AIMED_AT:
            sees = raycast(
                audit.seen, OPAQUE, gathered.eye, towards(gathered.eye, load(score.closest)), score.closest_reach - 0.1
            )
            if sees[0] < 0 or audit.seen.bodies[sees[0]].owner == score.actor:
                return True
    return False


@inner
def _holds_across(
    audit: AuditContext, target: Target, gathered: Gathered, forward: Vec3, degrees: float, fault: int, subject: int
) -> bool:
    for right, up in ((1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)):
        aim = turned(forward, right * degrees, up * degrees)
        row = winner_along(audit.resolve, gathered, aim, audit.parameters, False)
        if subject_of(audit, target, gathered, aim, row, fault) != subject:
            return False
        if degrees == 0.0:
            break
    return True


@inner
def _offer(
    audit: AuditContext,
    target: Target,
    place: Record,
    gathered: Gathered,
    forward: Vec3,
    fault: int,
    subject: int,
    clarity: float,
) -> None:
    """Keeps the view if it is the clearest so far, still shows the fault once rounded, and leaves the pawn room."""
    slot, sightings = 0, audit.sightings
    while sightings[slot].fault != UNUSED and (sightings[slot].fault != fault or sightings[slot].subject != subject):
        slot += 1
        if slot == MOST_SIGHTINGS:
            return
    kept = sightings[slot]
    best = kept.clarity if kept.fault != UNUSED else -math.inf
    # A sliver, as where a handle sticks out over something else, is not what a player would call a wrong pick.
    patch = 1 if fault >= FaultKind.SWALLOWED else 0
    widest = len(_PATCH_DEGREES) - 1 if patch else 0
    while patch <= widest and clarity + patch * _CLARITY_OF_A_PATCH <= best:
        patch += 1
    if patch > widest:
        return

    pitch, yaw, forward = as_written(audit.terrain.pawn, forward)
    if not (
        _holds_across(audit, target, gathered, forward, _PATCH_DEGREES[patch], fault, subject)
        and (patch == 0 or _holds_across(audit, target, gathered, forward, 0.0, fault, subject))
        and pose_fault(audit.terrain, gathered.eye, forward, place.crouched) == PoseFault.NONE
        and not (fault == FaultKind.THROUGH_WALL and _a_walk_reveals(audit, target, place))
    ):
        return
    while patch < widest and _holds_across(audit, target, gathered, forward, _PATCH_DEGREES[patch + 1], fault, subject):
        patch += 1
    kept.fault, kept.subject, kept.clarity = fault, subject, clarity + patch * _CLARITY_OF_A_PATCH
    kept.pitch, kept.yaw, kept.crouched = pitch, yaw, place.crouched
    store(kept.eye, gathered.eye)


@inner
def _aim(audit: AuditContext, target: Target, place: Record, turn: int, seed: int) -> Vec3:
    """By turns at its collision, its bounds, its looks, and beside it."""
    eye, member = load(place.eye), member_for(target.members, seed)
    if turn % 8 == 0:
        spread = 60.0 * min(turn, 1)
        return turned(
            towards(eye, load(place.nearest)), (share(seed, 0) - 0.5) * spread, (share(seed, 1) - 0.5) * spread
        )
    if turn % 4 == 2:
        return towards(eye, point_on_bounds(audit.resolve.space.bodies[member], eye, seed))
    point = (
        point_in_body(audit.resolve.space, member, seed) if turn % 4 == 1 else point_in_body(audit.seen, member, seed)
    )
    return towards(eye, brought_in_reach(point, place, audit.parameters.radius, seed))


@inner
def _nearness_of_a_miss(audit: AuditContext, target: Target, gathered: Gathered, forward: Vec3, gap: float) -> float:
    """Best of all, it is only outranked. Next, the player at least sees it."""
    for row in range(gathered.scores):
        score = audit.resolve.scores[row]
        if audit.target_of[score.primitive] == target.row:
            if score.gate != Gate.FAILED_SIGHT:
                return float(1000 * (2 + score.hit) - abs(gap - _COMFORTABLE_CM))
            seen = raycast(audit.seen, OPAQUE, gathered.eye, forward, audit.parameters.radius)[0]
            if seen >= 0 and audit.seen.bodies[seen].owner == target.actor:
                return 1000.0 - abs(gap - _COMFORTABLE_CM)
    return -gap


@compiled
def survey(audit: AuditContext, target: Target, places: Table, aims: int) -> tuple[bool, int, int, int]:
    """Adds to `audit.sightings`.

    Gives whether the target is easy to aim at, its Bounds hits, the loose ones, and those that were aimed at another.
    """
    easy, reached, bounds_hits, loose_hits, robberies, first = False, False, 0, 0, 0, target.members[0]
    for number in range(len(places)):
        place = places[number]
        eye = load(place.eye)
        gathered, gap = gather(audit.resolve, eye, audit.parameters.radius), distance(eye, load(place.nearest))
        comfort, has_looked = -abs(gap - _COMFORTABLE_CM), False
        # Of two equal views, the standing one on the lower floor is the more natural.
        awkward = 50.0 * place.crouched + 0.5 * (place.feet[2] - places[0].feet[2])
        for turn in range(aims):
            forward = within_pitch(audit.terrain.pawn, _aim(audit, target, place, turn, number * aims + turn))
            row = winner_along(audit.resolve, gathered, forward, audit.parameters, not reached and turn == 1)
            # Each offer resolves again, so all is read from the scores first.
            swallower = subject_of(audit, target, gathered, forward, row, FaultKind.SWALLOWED.value)
            passed_over = subject_of(audit, target, gathered, forward, row, FaultKind.BACKGROUND.value)
            thief = subject_of(audit, target, gathered, forward, row, FaultKind.STOLEN.value)
            # A clarity for each FaultKind that this aim shows.
            missed = reaches = refused = through = loose = -math.inf
            if has_focus(audit, target, row):
                hit, reach = audit.resolve.scores[row].hit, audit.resolve.scores[row].reach
                if not has_looked and (hit != Hit.NONE or turn % 8):
                    has_looked = True
                    through = 100.0 * hit - reach if _is_wholly_hidden(audit, target, eye) else through
                if hit == Hit.BOUNDS and turn % 4 == 2:
                    bounds_hits += 1
                    slack = gap_to_visible(audit.seen, target, advance(eye, forward, reach))
                    if LOOSE_CM < slack < math.inf:
                        robs = _robs_another(audit, target, gathered)
                        loose_hits, robberies = loose_hits + 1, robberies + robs
                        loose = slack + min(reach, 80.0) + 200.0 * robs
                excess = beyond_the_server(audit, target, eye, forward)
                refused = 100.0 * hit + min(excess, 90.0) if excess > 0.0 else refused
                if not easy and pose_fault(audit.terrain, eye, forward, place.crouched) == PoseFault.NONE:
                    reached, reaches = True, -gap
                    if turn == 0 or turn % 8:  # No player would think of aiming well beside it.
                        store(place.aim, forward)
                        easy = _holds_across(
                            audit, target, gathered, forward, EASY_DEGREES / 2, FaultKind.REACHED.value, first
                        )
            elif not reached and turn == 1:
                missed = _nearness_of_a_miss(audit, target, gathered, forward, gap)
            clarities = (missed, reaches, refused, through, loose, comfort, comfort, comfort)
            subjects = (first, first, first, first, first, swallower, passed_over, thief)
            for fault in range(len(clarities)):
                if clarities[fault] > -math.inf and subjects[fault] >= 0:
                    _offer(audit, target, place, gathered, forward, fault, subjects[fault], clarities[fault] - awkward)
    return easy, bounds_hits, loose_hits, robberies


@compiled
def degrees_spanned(audit: AuditContext, target: Target, eye: Vec3, forward: Vec3) -> float:
    """The width of a circle with the area of the aim within 3 degrees of `forward` that gives the target the focus."""
    gathered, count = gather(audit.resolve, eye, audit.parameters.radius), 0
    for i in range(-_SPAN_STEPS, _SPAN_STEPS + 1):
        for j in range(-_SPAN_STEPS, _SPAN_STEPS + 1):
            aim = turned(forward, i * _SPAN_STEP_DEGREES, j * _SPAN_STEP_DEGREES)
            count += has_focus(audit, target, winner_along(audit.resolve, gathered, aim, audit.parameters, False))
    return 2 * _SPAN_STEP_DEGREES * math.sqrt(count / math.pi)
