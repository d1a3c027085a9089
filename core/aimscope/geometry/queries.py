"""Questions about bodies, and about the whole space through its index."""

from aimscope.geometry.bvh import (
    back_up,
    box_meets_node,
    down_to_leaf,
    inverse_direction,
    node_after,
    ray_enters_node,
    sphere_meets_node,
    start_walk,
)
from aimscope.geometry.closest import NOWHERE, closest_on_shape, nearer
from aimscope.geometry.jit import Table, compiled, inlined, inner
from aimscope.geometry.rays import MISS, ray_shape
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import add, at, distance, sub


@inlined
def ray_body_inlined(space: Space, body: int, origin: Vec3, direction: Vec3, length: float) -> float:
    nearest = MISS
    for i in range(at(space.bodies, body).first_shape, at(space.bodies, body).end_shape):
        nearest = min(nearest, ray_shape(space.mesh_tables, at(space.shapes, i), origin, direction, length))
    return nearest


@compiled
def ray_body(space: Space, body: int, origin: Vec3, direction: Vec3, length: float) -> float:
    """`ray_body_inlined`, for Python."""
    return ray_body_inlined(space, body, origin, direction, length)


@inlined
def closest_on_body(space: Space, body: int, point: Vec3, within: float, solids_only: bool) -> Vec3:
    best = NOWHERE
    for i in range(at(space.bodies, body).first_shape, at(space.bodies, body).end_shape):
        if not (solids_only and at(space.shapes, i).kind == ShapeKind.TRIANGLES):
            best = nearer(point, best, closest_on_shape(space.mesh_tables, at(space.shapes, i), point, within))
    return best


@compiled
def closest_point(space: Space, body: int, point: Vec3, within: float) -> Vec3:
    """NOWHERE for a body with no shapes, and perhaps for one that is farther than `within`."""
    return closest_on_body(space, body, point, within, False)


@compiled
def raycast(space: Space, mask: int, origin: Vec3, direction: Vec3, length: float) -> tuple[int, float]:
    """The first body with a flag of `mask` on the ray and its distance, or (-1, MISS). The earlier body takes a tie."""
    capacity, inverse = len(space.nodes) // 2, inverse_direction(direction)
    found, nearest = -1, MISS
    node, trail = start_walk(capacity) if len(space.bodies) else (0, 0)
    while True:
        node, trail = down_to_leaf(
            space.nodes, space.body_at_leaf, capacity, node, trail, origin, inverse, min(length, nearest)
        )
        if not node:
            return found, nearest
        body = space.body_at_leaf[node - capacity]
        if at(space.bodies, body).flags & mask:
            reach = ray_body_inlined(space, body, origin, direction, length)
            if reach < nearest or (reach == nearest and body < found):
                found, nearest = body, reach
        node, trail = back_up(node, trail)


@inlined
def raycast_among(
    space: Space, listed: Table, count: int, origin: Vec3, direction: Vec3, length: float
) -> tuple[int, float]:
    """As `raycast`, over the first `count` of a short list of bodies in order, which beats a walk from the root."""
    found, nearest, inverse = -1, MISS, inverse_direction(direction)
    for i in range(count):
        if ray_enters_node(space.nodes, at(space.bodies, listed[i]).leaf, origin, inverse, min(length, nearest)) < MISS:
            reach = ray_body_inlined(space, listed[i], origin, direction, length)
            if reach < nearest:
                found, nearest = listed[i], reach
    return found, nearest


@inner
def _sort(values: Table, count: int) -> None:
    # Shell sort: numba's own sort allocates.
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for i in range(gap, count):
            value, j = values[i], i
            while j >= gap and values[j - gap] > value:
                values[j] = values[j - gap]
                j -= gap
            values[j] = value


@inner
def near_box(space: Space, mask: int, low: Vec3, high: Vec3, found: Table) -> int:
    """Lists in `found`, in order, the bodies with a flag of `mask` whose boxes touch this one. Gives their count."""
    capacity = len(space.nodes) // 2
    count, node = 0, 1
    while node:
        if box_meets_node(space.nodes, node, low, high):
            if node < capacity:
                node *= 2
                continue
            found[count] = space.body_at_leaf[node - capacity]
            count += space.bodies[found[count]].flags & mask != 0
        node = node_after(node)
    _sort(found, count)
    return count


@inlined
def near_sphere(space: Space, mask: int, center: Vec3, radius: float, found: Table) -> int:
    """As `near_box`, for a sphere."""
    corner, count = (radius, radius, radius), 0
    for i in range(near_box(space, mask, sub(center, corner), add(center, corner), found)):
        found[count] = found[i]
        count += sphere_meets_node(space.nodes, at(space.bodies, found[i]).leaf, center, radius)
    return count


@inlined
def touches_sphere(space: Space, body: int, center: Vec3, radius: float) -> bool:
    return distance(center, closest_point(space, body, center, radius)) <= radius


@compiled
def overlap_sphere(space: Space, mask: int, center: Vec3, radius: float, found: Table) -> int:
    """As `near_sphere`, but by the bodies' exact shapes."""
    count = 0
    for i in range(near_sphere(space, mask, center, radius, found)):
        found[count] = found[i]
        count += touches_sphere(space, found[i], center, radius)
    return count
