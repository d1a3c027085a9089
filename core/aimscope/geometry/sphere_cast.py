"""Sweeps a sphere along a line against one body, of any shape."""

import math

from aimscope.geometry.jit.decorators import Table, inlined, not_inlined
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.rays import MISS
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import advance, clamp, distance, dot, load, sub

_PRECISION_CM = 1e-5
_SHORTEST_STEP_CM = 0.02
"""It bounds the work for a sphere that glides along a surface. Such a step can miss only a hair."""


@inlined
def _passes_by(box: Table, origin: Vec3, direction: Vec3, length: float, radius: float) -> bool:
    """Returns whether the swept sphere surely misses a box of the BVH, going by the ball around that box."""
    half = ((box[3] - box[0]) / 2, (box[4] - box[1]) / 2, (box[5] - box[2]) / 2)
    center = advance(load(box), half, 1.0)
    nearest = advance(origin, direction, clamp(dot(sub(center, origin), direction), 0.0, length))
    return distance(nearest, center) > math.sqrt(dot(half, half)) + radius


@not_inlined
def sphere_body(space: Space, body: int, origin: Vec3, direction: Vec3, length: float, radius: float) -> float:
    """Returns how far a sphere's centre moves before it touches a body: 0 if it does already, or MISS past `length`.

    Nothing is nearer to the centre than the closest point, so the sphere's path is clear as far as it lies within that
    distance. Whatever the sphere touches at the end of such a step is still ahead of it, so halving finds the touch.
    """
    if length < 0.0 or _passes_by(space.nodes[space.bodies[body].leaf], origin, direction, length, radius):
        return MISS
    clear = gone = 0.0
    touching = MISS
    while touching - clear > _PRECISION_CM:
        center = advance(origin, direction, gone)
        within = length - gone + radius
        gap = distance(center, closest_point(space, body, center, within))
        if gap <= radius:
            touching = gone
        elif touching == MISS and not gap <= within:
            return MISS
        else:
            clear = min(gone + gap - radius, touching)
        if touching == MISS:
            gone = min(gone + max(math.sqrt(gap * gap - radius * radius), _SHORTEST_STEP_CM), length)
        else:
            gone = (clear + touching) / 2
    return touching


@not_inlined
def sphere_cast_among(
    space: Space, listed: Table, count: int, origin: Vec3, direction: Vec3, length: float, radius: float
) -> tuple[int, float]:
    """Returns the first body that a swept sphere touches among `listed[:count]`, and how far its centre has moved.

    Returns (-1, MISS) if there is none. The body whose owner is earlier in `space.order` takes a tie.
    """
    found, nearest = -1, MISS
    for i in range(count):
        body = listed[i]
        reach = sphere_body(space, body, origin, direction, min(length, nearest), radius)
        is_earlier = found >= 0 and space.order[space.bodies[body].owner] < space.order[space.bodies[found].owner]
        if reach < nearest or (reach == nearest and is_earlier):
            found, nearest = body, reach
    return found, nearest
