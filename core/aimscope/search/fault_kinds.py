"""What is wrong with one resolve. The resolver has decided by then: these only look at what it decided."""

import math
from enum import IntEnum
from typing import NamedTuple

from aimscope.geometry.jit import Record, Table, inlined, inner
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.raycast import raycast
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import advance, distance, sub
from aimscope.navigation.poses import camera_from_center
from aimscope.navigation.terrain import Terrain
from aimscope.targeting.scores import Gathered, Hit, Parameters, ResolveContext

# The flags of a primitive among what is seen.
SEEN = 1
OPAQUE = 2
OF_A_TARGET = 4

LOOSE_CM = 10.0
_CLEARLY_FARTHER_CM = 2.0


class FaultKind(IntEnum):
    """What a view can show."""

    MISSED = 0
    REACHED = 1
    REFUSED = 2
    THROUGH_WALL = 3
    LOOSE = 4
    SWALLOWED = 5
    BACKGROUND = 6
    STOLEN = 7


class AuditContext(NamedTuple):
    """A World as the audit sees it. Primitives have the same numbers in `seen`, with their visual shapes."""

    resolve: ResolveContext
    terrain: Terrain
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

    row: int
    members: Table
    actor: int
    first_primitive: int
    end_primitive: int
    pivot: Vec3


@inlined
def has_focus(audit: AuditContext, target: Target, row: int) -> bool:
    focus = audit.focus_of[audit.resolve.scores[row].primitive] if row >= 0 else -1
    return bool(focus >= 0 and audit.target_of[focus] == target.row)


@inlined
def beyond_the_server(audit: AuditContext, target: Target, eye: Vec3, forward: Vec3) -> float:
    center = sub(eye, camera_from_center(audit.terrain.pawn.camera_offset, forward))
    return distance(center, target.pivot) - audit.server_limit_cm


@inner
def gap_to_visible(seen: Space, target: Target, point: Vec3) -> float:
    """Infinite if nothing of its actor is visible. It stops looking once it is within LOOSE_CM."""
    gap = math.inf
    for number in range(target.first_primitive, target.end_primitive):
        if gap > LOOSE_CM:
            gap = min(gap, distance(point, closest_point(seen, number, point, gap)))
    return gap


@inlined
def _swallower(audit: AuditContext, gathered: Gathered, forward: Vec3, winner: Record) -> int:
    for row in range(gathered.scores if audit.focus_of[winner.primitive] < 0 else 0):
        score = audit.resolve.scores[row]
        if score.hit == Hit.COLLISION and score.actor != winner.actor and audit.focus_of[score.primitive] >= 0:
            cover, reach = raycast(audit.seen, OPAQUE, gathered.eye, forward, score.reach - 0.01)
            if cover < 0 or reach == 0.0 or audit.seen.bodies[cover].owner == score.actor:
                return int(winner.primitive)
    return -1


@inlined
def _passed_over(audit: AuditContext, gathered: Gathered, forward: Vec3, winner: Record) -> int:
    length = min(winner.reach - _CLEARLY_FARTHER_CM, audit.parameters.radius)
    near, reach = raycast(audit.seen, SEEN, gathered.eye, forward, length)
    if near < 0 or reach == 0.0 or audit.focus_of[winner.primitive] < 0:
        return -1
    body = audit.seen.bodies[near]
    # On a dresser's top the player is aiming at no drawer, so a bottle beside the crosshair may fairly win.
    aimed_at = audit.target_of[near] >= 0 or winner.hit != Hit.NONE
    return near if body.flags & OF_A_TARGET and body.owner != winner.actor and aimed_at else -1


@inlined
def _thief(audit: AuditContext, gathered: Gathered, forward: Vec3, winner: Record) -> int:
    if (
        audit.seen.bodies[winner.primitive].flags & SEEN
        or audit.focus_of[winner.primitive] < 0
        or winner.hit == Hit.NONE
    ):
        return -1
    near, reach = raycast(audit.seen, SEEN, gathered.eye, forward, audit.parameters.radius)
    if near < 0 or reach == 0.0 or audit.target_of[near] < 0 or audit.seen.bodies[near].owner == winner.actor:
        return -1
    for row in range(gathered.scores):
        if audit.resolve.scores[row].primitive == near and audit.resolve.scores[row].hit == Hit.COLLISION:
            return int(winner.primitive)
    return -1


@inner
def subject_of(audit: AuditContext, target: Target, gathered: Gathered, forward: Vec3, row: int, fault: int) -> int:
    """The primitive of which that resolve shows the fault, or -1."""
    if fault >= FaultKind.SWALLOWED:
        if row < 0:
            return -1
        if fault == FaultKind.SWALLOWED:
            return _swallower(audit, gathered, forward, audit.resolve.scores[row])
        if fault == FaultKind.STOLEN:
            return _thief(audit, gathered, forward, audit.resolve.scores[row])
        return _passed_over(audit, gathered, forward, audit.resolve.scores[row])
    shows = has_focus(audit, target, row) != (fault == FaultKind.MISSED)
    if shows and fault == FaultKind.REFUSED:
        shows = beyond_the_server(audit, target, gathered.eye, forward) > 0.001
    elif shows and fault == FaultKind.LOOSE:
        winner = audit.resolve.scores[row]
        point = advance(gathered.eye, forward, winner.reach)
        shows = winner.hit == Hit.BOUNDS and LOOSE_CM < gap_to_visible(audit.seen, target, point) < math.inf
    return int(target.members[0]) if shows else -1
