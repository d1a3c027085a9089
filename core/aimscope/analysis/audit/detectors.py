"""Detects the findings that one resolve shows. The resolver has decided by then: these only look at what it decided."""

import math
from typing import NamedTuple

from aimscope.analysis.audit.codes import Code
from aimscope.game.pawn.poses import camera_from_center
from aimscope.game.pawn.terrain import Terrain
from aimscope.game.targeting.scores import Gathered, Hit, Parameters, ResolveContext
from aimscope.geometry.jit.decorators import Record, Table, inlined, inner
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.raycast import raycast
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import advance, distance, sub

# The flags of a primitive among what is seen.
SEEN = 1
OPAQUE = 2
OF_A_TARGET = 4

LOOSE_CM = 10.0
"""A hit on bounds is loose if it is farther than this from all that is visible of the actor."""
_CLEARLY_FARTHER_CM = 2.0
_SHORT_OF_A_HIT_CM = 0.01
_CLEARLY_BEYOND_CM = 0.001

REACHED = 0
"""Takes the place of a Code's value for a view in which the target gets the focus, which is no finding."""
WRONG_PICKS = (Code.FOCUS_SWALLOWED.value, Code.LOSES_TO_BACKGROUND.value, Code.FOCUS_STOLEN.value)
"""The codes whose subject may be any primitive. The others are about the target that is aimed at."""


class AuditContext(NamedTuple):
    """A World as the audit sees it. Primitives have the same slots in `seen`, with their visual shapes."""

    resolve: ResolveContext
    terrain: Terrain
    seen: Space
    focus_of: Table
    """The primitive that gets the focus when each goes forward, or -1."""
    target_of: Table
    """The index of the TargetRecord that each primitive belongs to, or -1."""
    parameters: Parameters
    server_limit_cm: float
    kept_views: Table
    """A KEPT_VIEW for each code and subject: the clearest view of it so far."""


class TargetRecord(NamedTuple):
    """A target mesh with its children, or a whole actor that has none."""

    index: int  # type: ignore[assignment]  # It hides `tuple.index`.
    """Its index among the audit's targets."""
    members: Table
    """The slots of its primitives."""
    actor: int
    """The slot of its actor."""
    first_primitive: int
    end_primitive: int
    """With `first_primitive`, the slots of all its actor's primitives."""
    pivot: Vec3


@inlined
def has_focus(audit: AuditContext, target: TargetRecord, winner: int) -> bool:
    """Returns whether the target gets the focus when the score at index `winner` (or -1 for none) goes forward."""
    if winner < 0:
        return False
    focus = audit.focus_of[audit.resolve.scores[winner].primitive]
    return bool(focus >= 0 and audit.target_of[focus] == target.index)


@inlined
def beyond_the_server(audit: AuditContext, target: TargetRecord, eye: Vec3, forward: Vec3) -> float:
    """Returns how many centimetres too far the pawn is from the target's pivot for the server.

    It is negative within range.
    """
    center = sub(eye, camera_from_center(audit.terrain.pawn.camera_offset, forward))
    return distance(center, target.pivot) - audit.server_limit_cm


@inner
def gap_to_visible(seen: Space, target: TargetRecord, point: Vec3) -> float:
    """Returns the distance from `point` to the visible shapes of the target's actor, or infinity if it has none.

    It stops looking once it has found one within LOOSE_CM.
    """
    gap = math.inf
    for primitive in range(target.first_primitive, target.end_primitive):
        if gap > LOOSE_CM:
            gap = min(gap, distance(point, closest_point(seen, primitive, point, gap)))
    return gap


@inlined
def _inert_winner(audit: AuditContext, gathered: Gathered, forward: Vec3, winner: Record) -> int:
    """Returns the winning primitive if it offers nothing and the ray hits a working one in plain sight, else -1."""
    if audit.focus_of[winner.primitive] >= 0:
        return -1
    for index in range(gathered.scores):
        score = audit.resolve.scores[index]
        if score.hit == Hit.COLLISION and score.actor != winner.actor and audit.focus_of[score.primitive] >= 0:
            cover, reach = raycast(audit.seen, OPAQUE, gathered.eye, forward, score.reach - _SHORT_OF_A_HIT_CM)
            if cover < 0 or reach == 0.0 or audit.seen.bodies[cover].owner == score.actor:
                return int(winner.primitive)
    return -1


@inlined
def _nearer_target(audit: AuditContext, gathered: Gathered, forward: Vec3, winner: Record) -> int:
    """Returns the primitive under the crosshair if it is a target's and a clearly farther actor won, else -1."""
    if audit.focus_of[winner.primitive] < 0:
        return -1
    length = min(winner.reach - _CLEARLY_FARTHER_CM, audit.parameters.radius)
    near, reach = raycast(audit.seen, SEEN, gathered.eye, forward, length)
    if near < 0 or reach == 0.0:
        return -1
    body = audit.seen.bodies[near]
    # On a dresser's top the player is aiming at no drawer, so a bottle beside the crosshair may fairly win.
    aimed_at = audit.target_of[near] >= 0 or winner.hit != Hit.NONE
    return near if body.flags & OF_A_TARGET and body.owner != winner.actor and aimed_at else -1


@inlined
def _unseen_winner(audit: AuditContext, gathered: Gathered, forward: Vec3, winner: Record) -> int:
    """Returns the winning primitive if it is invisible and beat the target that is under the crosshair, or else -1."""
    is_seen = audit.seen.bodies[winner.primitive].flags & SEEN
    if is_seen or audit.focus_of[winner.primitive] < 0 or winner.hit == Hit.NONE:
        return -1
    near, reach = raycast(audit.seen, SEEN, gathered.eye, forward, audit.parameters.radius)
    if near < 0 or reach == 0.0 or audit.target_of[near] < 0 or audit.seen.bodies[near].owner == winner.actor:
        return -1
    for index in range(gathered.scores):
        score = audit.resolve.scores[index]
        if score.primitive == near and score.hit == Hit.COLLISION:
            return int(winner.primitive)
    return -1


@inlined
def _shows_on_target(
    audit: AuditContext, target: TargetRecord, eye: Vec3, forward: Vec3, winner: int, code: int
) -> bool:
    """Returns whether a resolve shows `code`, which is REACHED or a code about the target itself.

    THROUGH_WALL does not depend on the aim, so for it this tests only that the target has the focus.
    """
    is_focused = has_focus(audit, target, winner)
    if code == Code.UNREACHABLE:
        return not is_focused
    if not is_focused:
        return False
    if code == Code.SERVER_REFUSES:
        return beyond_the_server(audit, target, eye, forward) > _CLEARLY_BEYOND_CM
    if code == Code.LOOSE_BOUNDS:
        score = audit.resolve.scores[winner]
        point = advance(eye, forward, score.reach)
        return bool(score.hit == Hit.BOUNDS and LOOSE_CM < gap_to_visible(audit.seen, target, point) < math.inf)
    return True


@inner
def subject_of(
    audit: AuditContext, target: TargetRecord, gathered: Gathered, forward: Vec3, winner: int, code: int
) -> int:
    """Returns the primitive of which the last resolve shows `code`, or -1 if it does not show it.

    `code` is a Code's value, or REACHED. `winner` is the index of that resolve's winning score, or -1.
    """
    if code not in WRONG_PICKS:
        shows = _shows_on_target(audit, target, gathered.eye, forward, winner, code)
        return int(target.members[0]) if shows else -1
    if winner < 0:
        return -1
    score = audit.resolve.scores[winner]
    if code == Code.FOCUS_SWALLOWED:
        return _inert_winner(audit, gathered, forward, score)
    if code == Code.FOCUS_STOLEN:
        return _unseen_winner(audit, gathered, forward, score)
    return _nearer_target(audit, gathered, forward, score)
