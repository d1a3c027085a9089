"""Aims at one target from each of its places, and keeps the clearest view of each fault."""

import math

import numpy as np

from aimscope.geometry.jit import Record, compiled, inner
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import VECTOR, Vec3
from aimscope.geometry.vectors import advance, distance, load, store
from aimscope.scene.world.flags import BLOCKS_SIGHT
from aimscope.search.aims import brought_in_reach, member_for, point_in_body, point_on_bounds, share, towards, turned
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
from aimscope.search.places import can_look
from aimscope.targeting.points import gather
from aimscope.targeting.ranking import winner_along
from aimscope.targeting.scores import Gate, Gathered, Hit

SIGHTING = np.dtype(
    [("fault", "i8"), ("subject", "i8"), ("clarity", "f8"), ("eye", VECTOR), ("pitch", "f8"), ("yaw", "f8")]
)
MOST_SIGHTINGS = 64
UNUSED = -1

EASY_DEGREES = 2.0
_PATCH_DEGREES = (0.0, 0.5, 1.5, 4.0)
"""The wider the patch of aim that shows a fault, the clearer the view. These are half widths."""
_CLARITY_OF_A_PATCH = 1e6
_COMFORTABLE_CM = 120.0
_POINTS_FOR_SIGHT = 32
_SPAN_STEPS, _SPAN_STEP_DEGREES = 24, 0.125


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
    audit: AuditContext, target: Target, gathered: Gathered, forward: Vec3, fault: int, subject: int, clarity: float
) -> None:
    """Keeps the view if it is the clearest so far, still shows the fault once rounded, and leaves the pawn room."""
    slot, sightings, footing = 0, audit.sightings, target.footing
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

    pitch = round(100 * math.degrees(math.atan2(forward[2], math.hypot(forward[0], forward[1])))) / 100
    yaw = round(100 * math.degrees(math.atan2(forward[1], forward[0]))) / 100
    level, rise = math.cos(math.radians(pitch)), math.sin(math.radians(pitch))
    forward = (level * math.cos(math.radians(yaw)), level * math.sin(math.radians(yaw)), rise)
    if not (
        _holds_across(audit, target, gathered, forward, _PATCH_DEGREES[patch], fault, subject)
        and (patch == 0 or _holds_across(audit, target, gathered, forward, 0.0, fault, subject))
        and can_look(audit.floor, gathered.eye, forward, footing)
    ):
        return
    while patch < widest and _holds_across(audit, target, gathered, forward, _PATCH_DEGREES[patch + 1], fault, subject):
        patch += 1
    kept.fault, kept.subject, kept.clarity = fault, subject, clarity + patch * _CLARITY_OF_A_PATCH
    kept.pitch, kept.yaw = pitch, yaw
    store(kept.eye, gathered.eye)


@inner
def _is_wholly_hidden(audit: AuditContext, target: Target, eye: Vec3) -> bool:
    """A neighbour's edge across one point of a target in plain sight is no wall."""
    space = audit.resolve.space
    for seed in range(_POINTS_FOR_SIGHT):
        point = point_in_body(space, member_for(target.members, seed), seed)
        blocker = raycast(space, BLOCKS_SIGHT, eye, towards(eye, point), distance(eye, point))[0]
        if blocker < 0 or space.bodies[blocker].owner == target.actor:
            return False
    return True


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
def survey(audit: AuditContext, target: Target, places: int, aims: int) -> tuple[bool, int, int]:
    """Adds to `audit.sightings`. Gives whether the target is easy to aim at, its Bounds hits, and the loose ones."""
    easy, reached, bounds_hits, loose_hits, first = False, False, 0, 0, target.members[0]
    for number in range(places):
        place = audit.floor.places[number]
        eye = load(place.eye)
        gathered, gap = gather(audit.resolve, eye, audit.parameters.radius), distance(eye, load(place.nearest))
        comfort, hidden = -abs(gap - _COMFORTABLE_CM), -1
        for turn in range(aims):
            forward = _aim(audit, target, place, turn, number * aims + turn)
            row = winner_along(audit.resolve, gathered, forward, audit.parameters, not reached and turn == 1)
            # Each offer resolves again, so all is read from the scores first.
            swallower = subject_of(audit, target, gathered, forward, row, FaultKind.SWALLOWED.value)
            passed_over = subject_of(audit, target, gathered, forward, row, FaultKind.BACKGROUND.value)
            if has_focus(audit, target, row):
                hit, reach = audit.resolve.scores[row].hit, audit.resolve.scores[row].reach
                unchecked = audit.resolve.scores[row].gate == Gate.PASSED_UNCHECKED
                if unchecked and subject_of(audit, target, gathered, forward, row, FaultKind.THROUGH_WALL.value) >= 0:
                    hidden = int(_is_wholly_hidden(audit, target, eye)) if hidden < 0 else hidden
                    if hidden:
                        _offer(
                            audit, target, gathered, forward, FaultKind.THROUGH_WALL.value, first, 100.0 * hit + reach
                        )
                if hit == Hit.BOUNDS and turn % 4 == 2:
                    bounds_hits += 1
                    slack = gap_to_visible(audit.seen, target, advance(eye, forward, reach))
                    if LOOSE_CM < slack < math.inf:
                        loose_hits += 1
                        _offer(audit, target, gathered, forward, FaultKind.LOOSE.value, first, slack + min(reach, 80.0))
                excess = beyond_the_server(audit, target, eye, forward)
                if excess > 0.0:
                    _offer(
                        audit,
                        target,
                        gathered,
                        forward,
                        FaultKind.REFUSED.value,
                        first,
                        100.0 * hit + min(excess, 90.0),
                    )
                if not easy and can_look(audit.floor, eye, forward, target.footing):
                    reached = True
                    _offer(audit, target, gathered, forward, FaultKind.REACHED.value, first, -gap)
                    if turn == 0 or turn % 8:  # No player would think of aiming well beside it.
                        store(place.aim, forward)
                        easy = _holds_across(
                            audit, target, gathered, forward, EASY_DEGREES / 2, FaultKind.REACHED.value, first
                        )
            elif not reached and turn == 1:
                nearness = _nearness_of_a_miss(audit, target, gathered, forward, gap)
                _offer(audit, target, gathered, forward, FaultKind.MISSED.value, first, nearness)
            if swallower >= 0:
                _offer(audit, target, gathered, forward, FaultKind.SWALLOWED.value, swallower, comfort)
            if passed_over >= 0:
                _offer(audit, target, gathered, forward, FaultKind.BACKGROUND.value, passed_over, comfort)
    return easy, bounds_hits, loose_hits


@compiled
def degrees_spanned(audit: AuditContext, target: Target, eye: Vec3, forward: Vec3) -> float:
    """The width of a circle with the area of the aim within 3 degrees of `forward` that gives the target the focus."""
    gathered, count = gather(audit.resolve, eye, audit.parameters.radius), 0
    for i in range(-_SPAN_STEPS, _SPAN_STEPS + 1):
        for j in range(-_SPAN_STEPS, _SPAN_STEPS + 1):
            aim = turned(forward, i * _SPAN_STEP_DEGREES, j * _SPAN_STEP_DEGREES)
            count += has_focus(audit, target, winner_along(audit.resolve, gathered, aim, audit.parameters, False))
    return 2 * _SPAN_STEP_DEGREES * math.sqrt(count / math.pi)
