"""Gathering, and the point at which each gathered primitive is judged."""

import math

import numpy as np

from aimscope.game.targeting.scores import TOLERANCE_CM, UNTRACED, Gathered, Hit, Parameters, ResolveContext
from aimscope.game.targeting.touch import gather_triggers
from aimscope.geometry.jit.decorators import Record, inlined, not_inlined
from aimscope.geometry.overlap import closest_on_body, closest_point, near_sphere, touches_sphere
from aimscope.geometry.raycast import ray_body_inlined
from aimscope.geometry.rays import MISS
from aimscope.geometry.sphere_cast import sphere_body
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import advance, at, distance, dot, load, store, sub
from aimscope.scene.world.flags import BLOCKS_SIGHT, GATHERED, INTERACTABLE, TARGET_MESH

BOUNDS_SIDE_SLACK_CM = 0.1
_BALL_SLACK_CM = 1.0
"""It covers the slack of the bounds, and any rounding."""


@inlined
def _note_ball(space: Space, body: Record, eye: Vec3, score: Record) -> None:
    """Writes into `score` how the eye sees a ball around its primitive, which spares most rays the exact tests."""
    box = space.nodes[body.leaf]
    center = load(body.bounds_center)
    x, y, z = load(body.bounds_extent)
    reach = (
        max(x, box[3] - center[0], center[0] - box[0]),
        max(y, box[4] - center[1], center[1] - box[1]),
        max(z, box[5] - center[2], center[2] - box[2]),
    )
    radius = math.sqrt(dot(reach, reach)) + _BALL_SLACK_CM
    to_ball = sub(center, eye)
    tangent_squared = dot(to_ball, to_ball) - radius * radius
    store(score.to_ball, to_ball)
    score.ball_tangent = math.sqrt(tangent_squared) if tangent_squared > 0.0 else -math.inf


@not_inlined
def gather(context: ResolveContext, eye: Vec3, parameters: Parameters) -> Gathered:
    """Starts a score in `context` for each interactable primitive in reach and each trigger, and returns the counts.

    It also lists in `context.blockers` the primitives there that may block sight. Under `trace`, those are all on its
    channel that are not interactable, and neither a target mesh nor a priority counts.
    """
    space = context.space
    radius = parameters.radius
    is_trace = parameters.channel != 0
    pickable = parameters.channel if is_trace else GATHERED
    blocking = parameters.channel if is_trace else BLOCKS_SIGHT
    count = blockers = 0
    for i in range(near_sphere(space, pickable | blocking, eye, radius, context.blockers)):
        primitive = context.blockers[i]
        body = space.bodies[primitive]
        if body.flags & blocking and not (is_trace and body.flags & INTERACTABLE):
            context.blockers[blockers] = primitive
            blockers += 1
        if body.flags & pickable and body.flags & INTERACTABLE:
            if is_trace:
                closest = closest_point(space, primitive, eye, radius)
            else:
                closest = closest_on_body(space, primitive, eye, radius, True)
            if distance(eye, closest) <= radius or touches_sphere(space, primitive, eye, radius):
                score = context.scores[count]
                score.primitive = primitive
                score.actor = body.owner
                score.target_mesh = 0 if is_trace else body.flags & TARGET_MESH
                store(score.closest, closest if closest[0] != math.inf else load(body.bounds_center))
                score.closest_reach = distance(eye, load(score.closest))
                score.closest_blocker = UNTRACED
                score.off_the_ray = 0
                _note_ball(space, body, eye, score)
                score.key[3] = 0 if is_trace else -context.priorities[body.owner]
                score.key[4] = space.order[body.owner]
                count += 1
    triggers = gather_triggers(context, eye, count, blockers) if context.trigger_flag else 0
    return Gathered(eye, count, blockers, triggers)


@inlined
def _to_face(offset: float, step: float, extent: float) -> float:
    """Returns how far a ray goes before it is within `extent` of a box's centre on one axis, or MISS if it never is."""
    gap = abs(offset) - extent
    if gap <= 0.0:
        return 0.0
    return gap / abs(step) if step * offset < 0.0 else MISS


@inlined
def _ray_bounds(body: Record, eye: Vec3, forward: Vec3, length: float) -> float:
    """Returns the distance at which a ray enters a primitive's bounds, or MISS.

    This is the engine's test: find the last face that the ray must cross, and allow a little slack at its sides.
    """
    offset = sub(eye, load(body.bounds_center))
    x, y, z = load(body.bounds_extent)
    enter = max(
        _to_face(offset[0], forward[0], x), _to_face(offset[1], forward[1], y), _to_face(offset[2], forward[2], z)
    )
    entry = advance(offset, forward, enter)
    slack = BOUNDS_SIDE_SLACK_CM
    within = (abs(entry[0]) <= x + slack) & (abs(entry[1]) <= y + slack) & (abs(entry[2]) <= z + slack)
    return enter if within & (enter <= length) else MISS


@inlined
def find_target_point(space: Space, score: Record, eye: Vec3, forward: Vec3, parameters: Parameters) -> None:
    """Writes into a gathered `score` its hit kind, rank, distance and aim dot for a look along `forward`.

    They are those of the ray's hit on its collision, or else on its bounds, or else of its closest point. The
    distance of a swept sphere's hit is how far its centre has moved.
    """
    hit, reach = Hit.COLLISION.value, MISS
    if parameters.sphere_radius > 0.0:
        length = parameters.radius - parameters.sphere_radius
        reach = sphere_body(space, score.primitive, eye, forward, length, parameters.sphere_radius)
    elif not (score.off_the_ray or dot(load(score.to_ball), forward) < score.ball_tangent):
        reach = ray_body_inlined(space, score.primitive, eye, forward, parameters.radius)
        if reach == MISS and parameters.test_bounds:
            hit = Hit.BOUNDS.value
            reach = _ray_bounds(at(space.bodies, score.primitive), eye, forward, parameters.radius)
    aim_dot = 1.0
    if reach == MISS:
        hit, reach = Hit.NONE.value, score.closest_reach
        if reach > TOLERANCE_CM:
            aim_dot = dot(forward, sub(load(score.closest), eye)) / reach
    score.hit, score.reach = hit, reach
    score.rank = min(hit, Hit.BOUNDS.value) if parameters.merge_hits else hit
    # The game keeps these as 32-bit floats, which is what lets mirror images tie.
    score.distance = np.float32(reach)
    score.aim_dot = np.float32(aim_dot)
