"""Questions about bodies, and about the whole space through its index."""

from aimscope.geometry.closest import NOWHERE, closest_on_shape, nearer
from aimscope.geometry.compiled import Table, compiled
from aimscope.geometry.index import node_after, ray_meets_node, sphere_meets_node
from aimscope.geometry.rays import MISS, ray_shape
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.space import Vec3
from aimscope.geometry.tables import Space
from aimscope.geometry.vectors import distance


@compiled
def ray_body(space: Space, body: int, origin: Vec3, direction: Vec3, length: float) -> float:
    nearest = MISS
    for i in range(space.bodies[body].first_shape, space.bodies[body].end_shape):
        nearest = min(nearest, ray_shape(space.mesh_tables, space.shapes[i], origin, direction, length))
    return nearest


@compiled
def closest_on_body(space: Space, body: int, point: Vec3, within: float, solids_only: bool) -> Vec3:
    best = NOWHERE
    for i in range(space.bodies[body].first_shape, space.bodies[body].end_shape):
        if not (solids_only and space.shapes[i].kind == ShapeKind.TRIANGLES):
            best = nearer(point, best, closest_on_shape(space.mesh_tables, space.shapes[i], point, within))
    return best


@compiled
def first_hit(space: Space, mask: int, origin: Vec3, direction: Vec3, length: float) -> tuple[int, float]:
    """The first body with a flag of `mask` on the ray and its distance, or (-1, MISS). The earlier body takes a tie."""
    capacity = len(space.nodes) // 2
    found, nearest, node = -1, MISS, 1
    while node:
        if ray_meets_node(space.nodes, node, origin, direction, min(length, nearest)):
            if node < capacity:
                node *= 2
                continue
            body = space.body_at_leaf[node - capacity]
            if space.bodies[body].flags & mask:
                reach = ray_body(space, body, origin, direction, length)
                if reach < nearest or (reach == nearest and body < found):
                    found, nearest = body, reach
        node = node_after(node)
    return found, nearest


@compiled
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


@compiled
def overlap_sphere(space: Space, mask: int, center: Vec3, radius: float, found: Table) -> int:
    """Lists in `found`, in order, the bodies with a flag of `mask` whose shapes touch the sphere. Gives their count."""
    capacity = len(space.nodes) // 2
    count, node = 0, 1
    while node:
        if sphere_meets_node(space.nodes, node, center, radius):
            if node < capacity:
                node *= 2
                continue
            body = space.body_at_leaf[node - capacity]
            if (
                space.bodies[body].flags & mask
                and distance(center, closest_on_body(space, body, center, radius, False)) <= radius
            ):
                found[count] = body
                count += 1
        node = node_after(node)
    _sort(found, count)
    return count
