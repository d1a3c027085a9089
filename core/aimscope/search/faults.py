"""What is wrong with one resolve. The resolver has decided by then: these only look at what it decided."""

import math
from enum import IntEnum
from typing import NamedTuple

from aimscope.geometry.compiled import Record, Table, inlined, inner
from aimscope.geometry.queries import closest_point, first_hit
from aimscope.geometry.space import Vec3
from aimscope.geometry.tables import Space
from aimscope.geometry.vectors import advance, distance, sub
from aimscope.search.places import Ground, camera_from_center
from aimscope.search.standing import ANY_FOOTING, Footing
from aimscope.targeting.rules import is_hidden
from aimscope.targeting.scores import Arena, Gate, Gathered, Hit, Parameters

# The flags of a primitive among what is seen.
SEEN = 1
OPAQUE = 2
OF_A_TARGET = 4

LOOSE_CM = 10.0
_CLEARLY_FARTHER_CM = 2.0


class Sign(IntEnum):
    """What a view can show."""

    MISSED = 0
    REACHED = 1
    REFUSED = 2
    THROUGH_WALL = 3
    LOOSE = 4
    SWALLOWED = 5
    BACKGROUND = 6


class Site(NamedTuple):
    """A World as the audit sees it. Primitives have the same numbers in `seen`, with their visual shapes."""

    arena: Arena
    ground: Ground
    seen: Space
    focus_of: Table
    """The primitive that gets the focus when each goes forward, or -1."""
    target_of: Table
    """The number of the Target that each primitive is a member of, or -1."""
    parameters: Parameters
    server_limit_cm: float
    sightings: Table


class Target(NamedTuple):
    """A target mesh with its children, or a whole actor that has none."""

    number: int
    members: Table
    actor: int
    first_primitive: int
    end_primitive: int
    pivot: Vec3
    footing: Footing = ANY_FOOTING


@inlined
def has_focus(site: Site, target: Target, row: int) -> bool:
    focus = site.focus_of[site.arena.scores[row].primitive] if row >= 0 else -1
    return bool(focus >= 0 and site.target_of[focus] == target.number)


@inlined
def beyond_the_server(site: Site, target: Target, eye: Vec3, forward: Vec3) -> float:
    center = sub(eye, camera_from_center(site.ground.camera_offset, forward))
    return distance(center, target.pivot) - site.server_limit_cm


@inner
def gap_to_visible(seen: Space, target: Target, point: Vec3) -> float:
    """Infinite if nothing of its actor is visible. It stops looking once it is within LOOSE_CM."""
    gap = math.inf
    for number in range(target.first_primitive, target.end_primitive):
        if gap > LOOSE_CM:
            gap = min(gap, distance(point, closest_point(seen, number, point, gap)))
    return gap


@inlined
def _swallower(site: Site, gathered: Gathered, forward: Vec3, winner: Record) -> int:
    for row in range(gathered.scores if site.focus_of[winner.primitive] < 0 else 0):
        score = site.arena.scores[row]
        if score.hit == Hit.COLLISION and score.actor != winner.actor and site.focus_of[score.primitive] >= 0:
            cover, reach = first_hit(site.seen, OPAQUE, gathered.eye, forward, score.reach - 0.01)
            if cover < 0 or reach == 0.0 or site.seen.bodies[cover].owner == score.actor:
                return int(winner.primitive)
    return -1


@inlined
def _passed_over(site: Site, gathered: Gathered, forward: Vec3, winner: Record) -> int:
    length = min(winner.reach - _CLEARLY_FARTHER_CM, site.parameters.radius)
    near, reach = first_hit(site.seen, SEEN, gathered.eye, forward, length)
    if near < 0 or reach == 0.0 or site.focus_of[winner.primitive] < 0:
        return -1
    body = site.seen.bodies[near]
    # On a dresser's top the player is aiming at no drawer, so a bottle beside the crosshair may fairly win.
    aimed_at = site.target_of[near] >= 0 or winner.hit != Hit.NONE
    return near if body.flags & OF_A_TARGET and body.owner != winner.actor and aimed_at else -1


@inner
def subject_of(site: Site, target: Target, gathered: Gathered, forward: Vec3, row: int, sign: int) -> int:
    """The primitive of which that resolve shows the sign, or -1."""
    if sign >= Sign.SWALLOWED:
        if row < 0:
            return -1
        if sign == Sign.SWALLOWED:
            return _swallower(site, gathered, forward, site.arena.scores[row])
        return _passed_over(site, gathered, forward, site.arena.scores[row])
    shows = has_focus(site, target, row) != (sign == Sign.MISSED)
    if shows and sign == Sign.REFUSED:
        shows = beyond_the_server(site, target, gathered.eye, forward) > 0.001
    elif shows and sign == Sign.THROUGH_WALL:
        winner = site.arena.scores[row]
        shows = winner.gate == Gate.PASSED_UNCHECKED and winner.reach > 0.01
        shows = shows and is_hidden(site.arena, gathered, winner, forward, site.parameters.radius)
    elif shows and sign == Sign.LOOSE:
        winner = site.arena.scores[row]
        point = advance(gathered.eye, forward, winner.reach)
        shows = winner.hit == Hit.BOUNDS and LOOSE_CM < gap_to_visible(site.seen, target, point) < math.inf
    return int(target.members[0]) if shows else -1
