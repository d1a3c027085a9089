"""Which bodies are near a box or a sphere, and the closest point of one."""

from aimscope.geometry.bvh import (
    next_leaf_in_box,
    node_after,
    sphere_meets_node,
)
from aimscope.geometry.closest import NOWHERE, closest_on_shape, nearer
from aimscope.geometry.instancing import place_instanced_shape
from aimscope.geometry.jit.decorators import Record, Table, compiled_or_interpreted, inlined, inner, not_inlined
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import Space, spare_shape
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import add, at, distance, sub


@not_inlined
def _closest_on_instances(space: Space, body: int, point: Vec3, within: float, solids_only: bool) -> Vec3:
    """Does `closest_on_body` for an instanced body, through the BVH of its instances."""
    row = space.bodies[body]
    nodes = space.instance_tables.nodes[row.first_node :]
    shape = spare_shape()
    best = NOWHERE
    node = 1
    while node:
        if nodes[node, 0] <= nodes[node, 3] and sphere_meets_node(nodes, node, point, within):
            if node < row.capacity:
                node *= 2
                continue
            first = row.first_shape + (node - row.capacity) * row.shapes_an_instance
            for i in range(first, first + row.shapes_an_instance):
                place_instanced_shape(space, body, i, shape)
                if not (solids_only and shape.kind == ShapeKind.TRIANGLES):
                    best = nearer(point, best, closest_on_shape(space.mesh_tables, shape, point, within))
            within = min(within, distance(point, best))
        node = node_after(node)
    return best


@inlined
def closest_on_body(space: Space, body: int, point: Vec3, within: float, solids_only: bool) -> Vec3:
    """Returns the point of a body that is closest to `point`, as `closest_point` does, but inlined for the hot path.

    With `solids_only`, triangle meshes are passed over.
    """
    if at(space.bodies, body).capacity:
        return _closest_on_instances(space, body, point, within, solids_only)
    best = NOWHERE
    for i in range(at(space.bodies, body).first_shape, at(space.bodies, body).end_shape):
        if not (solids_only and at(space.shapes, i).kind == ShapeKind.TRIANGLES):
            best = nearer(point, best, closest_on_shape(space.mesh_tables, at(space.shapes, i), point, within))
    return best


@compiled_or_interpreted
def closest_point(space: Space, body: int, point: Vec3, within: float) -> Vec3:
    """Returns the point of a body that is closest to `point`, or `point` itself if it is inside a solid.

    Returns NOWHERE for a body with no shapes, and perhaps for one that is farther than `within`.
    """
    return closest_on_body(space, body, point, within, False)


@inner
def next_shape_in_box(space: Space, body: Record, shape: int, low: Vec3, high: Vec3) -> int:
    """Returns the index of a body's first shape from `shape` on that may touch the box, or else its `end_shape`."""
    if not body.capacity or shape == body.end_shape or (shape - body.first_shape) % body.shapes_an_instance:
        return shape
    instance = (shape - body.first_shape) // body.shapes_an_instance
    start = node_after(body.capacity + instance - 1) if instance else 1
    leaf = next_leaf_in_box(space.instance_tables.nodes[body.first_node :], body.capacity, start, low, high)
    return int(body.first_shape + (leaf - body.capacity) * body.shapes_an_instance if leaf else body.end_shape)


@inner
def _sort(values: Table, count: int) -> None:
    """Sorts the first `count` values in place, in ascending order."""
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
    """Lists in `found` the bodies with a flag of `mask` whose boxes touch the given box, and returns their count.

    They are in ascending order.
    """
    capacity = len(space.nodes) // 2
    count = 0
    node = next_leaf_in_box(space.nodes, capacity, 1, low, high)
    while node:
        found[count] = space.body_at_leaf[node - capacity]
        if space.bodies[found[count]].flags & mask:
            count += 1
        node = next_leaf_in_box(space.nodes, capacity, node_after(node), low, high)
    _sort(found, count)
    return count


@compiled_or_interpreted
def near_sphere(space: Space, mask: int, center: Vec3, radius: float, found: Table) -> int:
    """Lists in `found` the bodies with a flag of `mask` whose boxes touch the sphere, and returns their count.

    They are in ascending order.
    """
    corner = (radius, radius, radius)
    count = 0
    for i in range(near_box(space, mask, sub(center, corner), add(center, corner), found)):
        if sphere_meets_node(space.nodes, at(space.bodies, found[i]).leaf, center, radius):
            found[count] = found[i]
            count += 1
    return count


@inlined
def touches_sphere(space: Space, body: int, center: Vec3, radius: float) -> bool:
    """Returns whether any shape of the body touches the sphere."""
    return distance(center, closest_point(space, body, center, radius)) <= radius


@compiled_or_interpreted
def overlap_sphere(space: Space, mask: int, center: Vec3, radius: float, found: Table) -> int:
    """Lists in `found` the bodies with a flag of `mask` whose shapes touch the sphere, and returns their count.

    They are in ascending order.
    """
    count = 0
    for i in range(near_sphere(space, mask, center, radius, found)):
        if touches_sphere(space, found[i], center, radius):
            found[count] = found[i]
            count += 1
    return count
