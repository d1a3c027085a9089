"""Gathering, and the point at which each gathered primitive is judged."""

import math

import numpy as np

from aimscope.geometry.compiled import Record, Table, compiled
from aimscope.geometry.queries import closest_on_body, overlap_sphere, ray_body
from aimscope.geometry.rays import MISS
from aimscope.geometry.space import Vec3
from aimscope.geometry.tables import Space
from aimscope.geometry.vectors import advance, distance, dot, load, store, sub
from aimscope.scene.world import GATHERED, INTERACTABLE, TARGET_MESH
from aimscope.targeting.scores import TOLERANCE_CM, Hit, Parameters

_BOUNDS_SIDE_SLACK_CM = 0.1


@compiled
def gather(space: Space, eye: Vec3, radius: float, overlaps: Table, scores: Table) -> tuple[int, int]:
    """Fills `overlaps`, and starts a score for each that is interactable. Gives the two counts."""
    overlap_count = overlap_sphere(space, GATHERED, eye, radius, overlaps)
    count = 0
    for i in range(overlap_count):
        body = space.bodies[overlaps[i]]
        if body.flags & INTERACTABLE:
            score = scores[count]
            score.primitive, score.actor, score.target_mesh = overlaps[i], body.owner, body.flags & TARGET_MESH
            closest = closest_on_body(space, overlaps[i], eye, radius, True)
            store(score.closest, closest if closest[0] != math.inf else load(body.bounds_center))
            count += 1
    return overlap_count, count


@compiled
def _ray_bounds(body: Record, eye: Vec3, forward: Vec3, length: float) -> float:
    """The engine's test: find the last face that the ray must cross, and allow a little slack at its sides."""
    offset = sub(eye, load(body.bounds_center))
    enter = 0.0
    for axis in range(3):
        gap = abs(offset[axis]) - body.bounds_extent[axis]
        if gap > 0.0:
            if forward[axis] * offset[axis] >= 0.0:
                return MISS
            enter = max(enter, gap / abs(forward[axis]))
    if enter > length:
        return MISS
    for axis in range(3):
        if abs(offset[axis] + forward[axis] * enter) > body.bounds_extent[axis] + _BOUNDS_SIDE_SLACK_CM:
            return MISS
    return enter


@compiled
def find_target_point(space: Space, score: Record, eye: Vec3, forward: Vec3, parameters: Parameters) -> None:
    hit, reach = Hit.COLLISION, ray_body(space, score.primitive, eye, forward, parameters.radius)
    if reach == MISS and parameters.test_bounds:
        hit, reach = Hit.BOUNDS, _ray_bounds(space.bodies[score.primitive], eye, forward, parameters.radius)
    if reach == MISS:
        hit, point = Hit.NONE, load(score.closest)
        reach = distance(eye, point)
    else:
        point = advance(eye, forward, reach)
    score.hit = hit.value
    score.rank = min(hit.value, 1) if parameters.merge_hits else hit.value
    store(score.point, point)
    # The game keeps these as 32-bit floats, which is what lets mirror images tie.
    score.distance = np.float32(reach)
    score.aim_dot = np.float32(dot(forward, sub(point, eye)) / reach if reach > TOLERANCE_CM else 1.0)
