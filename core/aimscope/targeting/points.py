"""Gathering, and the point at which each gathered primitive is judged."""

import math

import numpy as np

from aimscope.geometry.jit import Record, inlined, inner
from aimscope.geometry.overlap import closest_on_body, near_sphere, touches_sphere
from aimscope.geometry.raycast import ray_body_inlined
from aimscope.geometry.rays import MISS
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import advance, at, distance, dot, load, store, sub
from aimscope.scene.world.flags import BLOCKS_SIGHT, GATHERED, INTERACTABLE, TARGET_MESH
from aimscope.targeting.scores import TOLERANCE_CM, UNTRACED, Gathered, Hit, Parameters, ResolveContext

BOUNDS_SIDE_SLACK_CM = 0.1


@inner
def gather(context: ResolveContext, eye: Vec3, radius: float) -> Gathered:
    """Starts a score for each interactable primitive in the sphere, and lists what may block sight there."""
    space, count, blockers = context.space, 0, 0
    for i in range(near_sphere(space, GATHERED | BLOCKS_SIGHT, eye, radius, context.blockers)):
        number = context.blockers[i]
        body = space.bodies[number]
        context.blockers[blockers] = number
        blockers += body.flags & BLOCKS_SIGHT != 0
        if body.flags & GATHERED and body.flags & INTERACTABLE:
            closest = closest_on_body(space, number, eye, radius, True)
            if distance(eye, closest) <= radius or touches_sphere(space, number, eye, radius):
                score = context.scores[count]
                score.primitive, score.actor, score.target_mesh = number, body.owner, body.flags & TARGET_MESH
                store(score.closest, closest if closest[0] != math.inf else load(body.bounds_center))
                score.closest_reach, score.closest_blocker = distance(eye, load(score.closest)), UNTRACED
                score.off_the_ray = 0
                score.key[3], score.key[4] = -context.priorities[body.owner], space.order[body.owner]
                count += 1
    return Gathered(eye, count, blockers)


@inlined
def _to_face(offset: float, step: float, extent: float) -> float:
    gap = abs(offset) - extent
    if gap <= 0.0:
        return 0.0
    return gap / abs(step) if step * offset < 0.0 else MISS


@inlined
def _ray_bounds(body: Record, eye: Vec3, forward: Vec3, length: float) -> float:
    """The engine's test: find the last face that the ray must cross, and allow a little slack at its sides."""
    offset, (x, y, z) = sub(eye, load(body.bounds_center)), load(body.bounds_extent)
    enter = max(
        _to_face(offset[0], forward[0], x), _to_face(offset[1], forward[1], y), _to_face(offset[2], forward[2], z)
    )
    at, slack = advance(offset, forward, enter), BOUNDS_SIDE_SLACK_CM
    within = (enter <= length) & (abs(at[0]) <= x + slack) & (abs(at[1]) <= y + slack) & (abs(at[2]) <= z + slack)
    return enter if within else MISS


@inlined
def find_target_point(space: Space, score: Record, eye: Vec3, forward: Vec3, parameters: Parameters) -> None:
    hit, reach = Hit.COLLISION.value, MISS
    if not score.off_the_ray:
        reach = ray_body_inlined(space, score.primitive, eye, forward, parameters.radius)
        if reach == MISS and parameters.test_bounds:
            hit, reach = (
                Hit.BOUNDS.value,
                _ray_bounds(at(space.bodies, score.primitive), eye, forward, parameters.radius),
            )
    aim_dot = 1.0
    if reach == MISS:
        hit, reach = Hit.NONE.value, score.closest_reach
        if reach > TOLERANCE_CM:
            aim_dot = dot(forward, sub(load(score.closest), eye)) / reach
    score.hit, score.reach = hit, reach
    score.rank = min(hit, 1) if parameters.merge_hits else hit
    # The game keeps these as 32-bit floats, which is what lets mirror images tie.
    score.distance = np.float32(reach)
    score.aim_dot = np.float32(aim_dot)
