"""Raycasts against one body, and against a whole Space through its BVH."""

from aimscope.geometry.bvh import (
    back_up,
    down_to_leaf,
    inverse_direction,
    ray_enters_node,
    start_walk,
)
from aimscope.geometry.instancing import place_instanced_shape
from aimscope.geometry.jit.decorators import Table, compiled_or_interpreted, inlined, not_inlined
from aimscope.geometry.rays import MISS, ray_shape
from aimscope.geometry.tables import Space, spare_shape
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import at


@not_inlined
def _ray_instances(space: Space, body: int, origin: Vec3, direction: Vec3, length: float) -> float:
    """Returns the distance at which a ray first meets an instanced body, or MISS."""
    row = space.bodies[body]
    nodes = space.instance_tables.nodes[row.first_node :]
    instances = space.instance_tables.instances[row.first_instance :]
    inverse = inverse_direction(direction)
    shape = spare_shape()
    nearest = MISS
    node, trail = start_walk(row.capacity)
    while True:
        node, trail = down_to_leaf(nodes, instances, row.capacity, node, trail, origin, inverse, min(length, nearest))
        if not node:
            return nearest
        first = row.first_shape + (node - row.capacity) * row.shapes_an_instance
        for i in range(first, first + row.shapes_an_instance):
            place_instanced_shape(space, body, i, shape)
            nearest = min(nearest, ray_shape(space.mesh_tables, shape, origin, direction, length))
        node, trail = back_up(node, trail)


@inlined
def _goes_first(space: Space, body: int, other: int) -> bool:
    """Returns whether `body` wins a tie with `other`: by its owner's order, and then by its own slot.

    Slots alone would not do, since an edit gives an owner's bodies new ones.
    """
    own, others = space.order[space.bodies[body].owner], space.order[space.bodies[other].owner]
    return bool(own < others or (own == others and body < other))


@inlined
def ray_body_inlined(space: Space, body: int, origin: Vec3, direction: Vec3, length: float) -> float:
    """Returns the distance at which a ray first meets one body, or MISS. It is inlined, for the hot path."""
    if at(space.bodies, body).capacity:
        return _ray_instances(space, body, origin, direction, length)
    nearest = MISS
    for i in range(at(space.bodies, body).first_shape, at(space.bodies, body).end_shape):
        nearest = min(nearest, ray_shape(space.mesh_tables, at(space.shapes, i), origin, direction, length))
    return nearest


@compiled_or_interpreted
def ray_body(space: Space, body: int, origin: Vec3, direction: Vec3, length: float) -> float:
    """Returns the distance at which a ray first meets one body: 0 from inside a solid, or MISS beyond `length`."""
    return ray_body_inlined(space, body, origin, direction, length)


@compiled_or_interpreted
def raycast(space: Space, mask: int, origin: Vec3, direction: Vec3, length: float) -> tuple[int, float]:
    """Returns the first body with a flag of `mask` that a ray meets within `length`, and its distance.

    Returns (-1, MISS) if there is none. The body whose owner is earlier in `space.order` takes a tie.
    """
    capacity = len(space.nodes) // 2
    inverse = inverse_direction(direction)
    found, nearest = -1, MISS
    node, trail = start_walk(capacity)
    while True:
        node, trail = down_to_leaf(
            space.nodes, space.body_at_leaf, capacity, node, trail, origin, inverse, min(length, nearest)
        )
        if not node:
            return found, nearest
        body = space.body_at_leaf[node - capacity]
        if at(space.bodies, body).flags & mask:
            reach = ray_body_inlined(space, body, origin, direction, length)
            if reach < nearest or (reach == nearest != MISS and _goes_first(space, body, found)):
                found, nearest = body, reach
        node, trail = back_up(node, trail)


@inlined
def raycast_among(
    space: Space, listed: Table, count: int, origin: Vec3, direction: Vec3, length: float
) -> tuple[int, float]:
    """Returns the first body that a ray meets among `listed[:count]`, and its distance, or (-1, MISS).

    For a short list, this beats a walk from the root.
    """
    inverse = inverse_direction(direction)
    found, nearest = -1, MISS
    for i in range(count):
        if ray_enters_node(space.nodes, at(space.bodies, listed[i]).leaf, origin, inverse, min(length, nearest)) < MISS:
            reach = ray_body_inlined(space, listed[i], origin, direction, length)
            if reach < nearest or (reach == nearest != MISS and _goes_first(space, listed[i], found)):
                found, nearest = listed[i], reach
    return found, nearest
