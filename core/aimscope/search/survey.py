"""Aims at one target from each of its places, and keeps the clearest view of each sign."""

import math

import numpy as np

from aimscope.geometry.compiled import Record, compiled, inner
from aimscope.geometry.queries import first_hit
from aimscope.geometry.space import Vec3
from aimscope.geometry.tables import VECTOR
from aimscope.geometry.vectors import advance, distance, load, store
from aimscope.scene.world import BLOCKS_SIGHT
from aimscope.search.aims import brought_in_reach, member_for, point_in_body, point_on_bounds, share, towards, turned
from aimscope.search.faults import (
    LOOSE_CM,
    OPAQUE,
    Sign,
    Site,
    Target,
    beyond_the_server,
    gap_to_visible,
    has_focus,
    subject_of,
)
from aimscope.search.places import can_look
from aimscope.targeting.points import gather
from aimscope.targeting.rules import winner_along
from aimscope.targeting.scores import Gate, Gathered, Hit

SIGHTING = np.dtype(
    [("sign", "i8"), ("subject", "i8"), ("clarity", "f8"), ("eye", VECTOR), ("pitch", "f8"), ("yaw", "f8")]
)
MOST_SIGHTINGS = 64
UNUSED = -1

EASY_DEGREES = 2.0
_PATCH_DEGREES = (0.0, 0.5, 1.5, 4.0)
"""The wider the patch of aim that shows a sign, the clearer the view. These are half widths."""
_CLARITY_OF_A_PATCH = 1e6
_COMFORTABLE_CM = 120.0
_POINTS_FOR_SIGHT = 32
_SPAN_STEPS, _SPAN_STEP_DEGREES = 24, 0.125


@inner
def _holds_across(
    site: Site, target: Target, gathered: Gathered, forward: Vec3, degrees: float, sign: int, subject: int
) -> bool:
    for right, up in ((1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)):
        aim = turned(forward, right * degrees, up * degrees)
        row = winner_along(site.arena, gathered, aim, site.parameters, False)
        if subject_of(site, target, gathered, aim, row, sign) != subject:
            return False
        if degrees == 0.0:
            break
    return True


@inner
def _offer(
    site: Site, target: Target, gathered: Gathered, forward: Vec3, sign: int, subject: int, clarity: float
) -> None:
    """Keeps the view if it is the clearest so far, still shows the sign once rounded, and leaves the pawn room."""
    slot, sightings, footing = 0, site.sightings, target.footing
    while sightings[slot].sign != UNUSED and (sightings[slot].sign != sign or sightings[slot].subject != subject):
        slot += 1
        if slot == MOST_SIGHTINGS:
            return
    kept = sightings[slot]
    best = kept.clarity if kept.sign != UNUSED else -math.inf
    # A sliver, as where a handle sticks out over something else, is not what a player would call a wrong pick.
    patch = 1 if sign >= Sign.SWALLOWED else 0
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
        _holds_across(site, target, gathered, forward, _PATCH_DEGREES[patch], sign, subject)
        and (patch == 0 or _holds_across(site, target, gathered, forward, 0.0, sign, subject))
        and can_look(site.ground, gathered.eye, forward, footing)
    ):
        return
    while patch < widest and _holds_across(site, target, gathered, forward, _PATCH_DEGREES[patch + 1], sign, subject):
        patch += 1
    kept.sign, kept.subject, kept.clarity = sign, subject, clarity + patch * _CLARITY_OF_A_PATCH
    kept.pitch, kept.yaw = pitch, yaw
    store(kept.eye, gathered.eye)


@inner
def _is_wholly_hidden(site: Site, target: Target, eye: Vec3) -> bool:
    """A neighbour's edge across one point of a target in plain sight is no wall."""
    space = site.arena.space
    for seed in range(_POINTS_FOR_SIGHT):
        point = point_in_body(space, member_for(target.members, seed), seed)
        blocker = first_hit(space, BLOCKS_SIGHT, eye, towards(eye, point), distance(eye, point))[0]
        if blocker < 0 or space.bodies[blocker].owner == target.actor:
            return False
    return True


@inner
def _aim(site: Site, target: Target, place: Record, turn: int, seed: int) -> Vec3:
    """By turns at its collision, its bounds, its looks, and beside it."""
    eye, member = load(place.eye), member_for(target.members, seed)
    if turn % 8 == 0:
        spread = 60.0 * min(turn, 1)
        return turned(
            towards(eye, load(place.nearest)), (share(seed, 0) - 0.5) * spread, (share(seed, 1) - 0.5) * spread
        )
    if turn % 4 == 2:
        return towards(eye, point_on_bounds(site.arena.space.bodies[member], eye, seed))
    point = point_in_body(site.arena.space, member, seed) if turn % 4 == 1 else point_in_body(site.seen, member, seed)
    return towards(eye, brought_in_reach(point, place, site.parameters.radius, seed))


@inner
def _nearness_of_a_miss(site: Site, target: Target, gathered: Gathered, forward: Vec3, gap: float) -> float:
    """Best of all, it is only outranked. Next, the player at least sees it."""
    for row in range(gathered.scores):
        score = site.arena.scores[row]
        if site.target_of[score.primitive] == target.number:
            if score.gate != Gate.FAILED_SIGHT:
                return float(1000 * (2 + score.hit) - abs(gap - _COMFORTABLE_CM))
            seen = first_hit(site.seen, OPAQUE, gathered.eye, forward, site.parameters.radius)[0]
            if seen >= 0 and site.seen.bodies[seen].owner == target.actor:
                return 1000.0 - abs(gap - _COMFORTABLE_CM)
    return -gap


@compiled
def survey(site: Site, target: Target, places: int, aims: int) -> tuple[bool, int, int]:
    """Adds to `site.sightings`. Gives whether it is easy to aim at, its Bounds hits, and the loose ones."""
    easy, reached, bounds_hits, loose_hits, first = False, False, 0, 0, target.members[0]
    for number in range(places):
        place = site.ground.places[number]
        eye = load(place.eye)
        gathered, gap = gather(site.arena, eye, site.parameters.radius), distance(eye, load(place.nearest))
        comfort, hidden = -abs(gap - _COMFORTABLE_CM), -1
        for turn in range(aims):
            forward = _aim(site, target, place, turn, number * aims + turn)
            row = winner_along(site.arena, gathered, forward, site.parameters, not reached and turn == 1)
            # Each offer resolves again, so all is read from the scores first.
            swallower = subject_of(site, target, gathered, forward, row, Sign.SWALLOWED.value)
            passed_over = subject_of(site, target, gathered, forward, row, Sign.BACKGROUND.value)
            if has_focus(site, target, row):
                hit, reach = site.arena.scores[row].hit, site.arena.scores[row].reach
                unchecked = site.arena.scores[row].gate == Gate.PASSED_UNCHECKED
                if unchecked and subject_of(site, target, gathered, forward, row, Sign.THROUGH_WALL.value) >= 0:
                    hidden = int(_is_wholly_hidden(site, target, eye)) if hidden < 0 else hidden
                    if hidden:
                        _offer(site, target, gathered, forward, Sign.THROUGH_WALL.value, first, 100.0 * hit + reach)
                if hit == Hit.BOUNDS and turn % 4 == 2:
                    bounds_hits += 1
                    slack = gap_to_visible(site.seen, target, advance(eye, forward, reach))
                    if LOOSE_CM < slack < math.inf:
                        loose_hits += 1
                        _offer(site, target, gathered, forward, Sign.LOOSE.value, first, slack + min(reach, 80.0))
                excess = beyond_the_server(site, target, eye, forward)
                if excess > 0.0:
                    _offer(site, target, gathered, forward, Sign.REFUSED.value, first, 100.0 * hit + min(excess, 90.0))
                if not easy and can_look(site.ground, eye, forward, target.footing):
                    reached = True
                    _offer(site, target, gathered, forward, Sign.REACHED.value, first, -gap)
                    if turn == 0 or turn % 8:  # No player would think of aiming well beside it.
                        store(place.aim, forward)
                        easy = _holds_across(
                            site, target, gathered, forward, EASY_DEGREES / 2, Sign.REACHED.value, first
                        )
            elif not reached and turn == 1:
                nearness = _nearness_of_a_miss(site, target, gathered, forward, gap)
                _offer(site, target, gathered, forward, Sign.MISSED.value, first, nearness)
            if swallower >= 0:
                _offer(site, target, gathered, forward, Sign.SWALLOWED.value, swallower, comfort)
            if passed_over >= 0:
                _offer(site, target, gathered, forward, Sign.BACKGROUND.value, passed_over, comfort)
    return easy, bounds_hits, loose_hits


@compiled
def degrees_spanned(site: Site, target: Target, eye: Vec3, forward: Vec3) -> float:
    """The width of a circle with the area of the aim within 3 degrees of `forward` that gives the target the focus."""
    gathered, count = gather(site.arena, eye, site.parameters.radius), 0
    for i in range(-_SPAN_STEPS, _SPAN_STEPS + 1):
        for j in range(-_SPAN_STEPS, _SPAN_STEPS + 1):
            aim = turned(forward, i * _SPAN_STEP_DEGREES, j * _SPAN_STEP_DEGREES)
            count += has_focus(site, target, winner_along(site.arena, gathered, aim, site.parameters, False))
    return 2 * _SPAN_STEP_DEGREES * math.sqrt(count / math.pi)
