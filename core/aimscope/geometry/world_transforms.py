"""Puts bodies and their shapes where their transforms say, by Unreal's rules for scale and mirroring."""

import math

from aimscope.geometry.bvh import MARGIN, refit_above, refit_all
from aimscope.geometry.jit.decorators import Record, Table, compiled_or_interpreted, inner
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import FOUND_BY_BOUNDS, Frames, Space, spare_shape, spare_transform
from aimscope.geometry.transforms import ZERO, Vec3
from aimscope.geometry.vectors import add, advance, apply, box_reach, load, store, times

_THINNEST_SCALE = 1e-7
"""A mesh is never squashed further, so that rays can still be taken into its space."""
_SINGLE_ROUNDING = 2.0**-23
"""More than the share of itself by which a number changes when it is stored in single precision."""


@inner
def _place_point(frame: Record, point: Vec3) -> Vec3:
    """Returns a point of a frame's own space in its parent's space."""
    return add(load(frame.location), apply(frame.rotation, times(load(frame.scale), point)))


@inner
def _turn_child(parent: Record, child: Record, rotation: Table) -> None:
    """Writes the child's rotation in the world into `rotation`.

    That is Rp G Rc G, where G holds the signs of the parent's scale.
    """
    for row in range(3):
        for column in range(3):
            total = 0.0
            for k in range(3):
                term = parent.rotation[row, k] * child.rotation[k, column]
                total += -term if (parent.scale[k] < 0.0) != (parent.scale[column] < 0.0) else term
            rotation[row, column] = total


@inner
def _invertible(scale: float) -> float:
    """Returns the scale, or the thinnest that can be divided by if it is nearly 0."""
    return scale if abs(scale) >= _THINNEST_SCALE else _THINNEST_SCALE


@inner
def _place_stretched(frame: Record, local: Record, size: Vec3, shape: Record) -> None:
    """Writes a shape's two matrices so that they carry the frame's scale and `size` exactly."""
    for row in range(3):
        for column in range(3):
            forth = back = 0.0
            for k in range(3):
                term = frame.rotation[row, k] * local.rotation[k, column]
                forth += term * _invertible(frame.scale[k])
                back += term / _invertible(frame.scale[k])
            shape.world_from_shape[row, column] = forth * _invertible(size[column])
            shape.shape_from_world[column, row] = back / _invertible(size[column])


@inner
def _place_simple(frame: Record, local: Record, shape: Record) -> None:
    """Writes the rotation and size of a box, sphere or capsule. As in the engine, no scale changes its kind."""
    _turn_child(frame, local, shape.world_from_shape)
    for row in range(3):
        for column in range(3):
            shape.shape_from_world[column, row] = shape.world_from_shape[row, column]
    x, y, z = abs(frame.scale[0]), abs(frame.scale[1]), abs(frame.scale[2])
    if shape.kind == ShapeKind.BOX:
        store(shape.size, times(load(local.scale), (x, y, z)))
    elif shape.kind == ShapeKind.SPHERE:
        radius = local.scale[0] * min(x, y, z)
        store(shape.size, (radius, radius, radius))
    else:
        radius = min(local.scale[0] * max(x, y), local.scale[2] * z)
        store(shape.size, (radius, radius, local.scale[2] * z))


@inner
def place_shape(frame: Record, local: Record, shape: Record, stretch: bool) -> None:
    """Writes `shape` as `local` stands on `frame`. With `stretch`, a shape of any kind scales exactly."""
    shape.kind, shape.double_sided, shape.mesh = local.kind, local.double_sided, local.mesh
    store(shape.center, _place_point(frame, load(local.location)))
    if shape.mesh >= 0:
        _place_stretched(frame, local, load(local.scale), shape)
        store(shape.size, ZERO)
    elif stretch:
        _place_stretched(frame, local, (1.0, 1.0, 1.0), shape)
        radius = local.scale[0] if shape.kind == ShapeKind.BOX else min(local.scale[0], local.scale[2])
        store(shape.size, load(local.scale) if shape.kind == ShapeKind.BOX else (radius, radius, local.scale[2]))
    else:
        _place_simple(frame, local, shape)


@inner
def _box_around(space: Space, shape: Record) -> tuple[Vec3, Vec3]:
    """Returns the centre and half extents of a world-aligned box around a placed shape."""
    center = load(shape.center)
    if shape.mesh < 0:
        return center, box_reach(shape.world_from_shape, load(shape.size))
    box = space.mesh_tables.nodes[space.mesh_tables.meshes[shape.mesh].first_node + 1]
    half = ((box[3] - box[0]) / 2, (box[4] - box[1]) / 2, (box[5] - box[2]) / 2)
    return add(center, apply(shape.world_from_shape, add(load(box), half))), box_reach(shape.world_from_shape, half)


@inner
def compose_frames(parent: Record, child: Record, placed: Record) -> None:
    """Writes into `placed` the world transform of `child`, which is relative to `parent`."""
    store(placed.location, _place_point(parent, load(child.location)))
    _turn_child(parent, child, placed.rotation)
    store(placed.scale, times(load(parent.scale), load(child.scale)))


@inner
def _clear(box: Table) -> None:
    """Makes a box empty."""
    for axis in range(3):
        box[axis], box[axis + 3] = math.inf, -math.inf


@inner
def _grow(box: Table, center: Vec3, reach: Vec3, margin: float) -> None:
    """Enlarges a box to hold another, given by its centre and half extents, with `margin` to spare."""
    for axis in range(3):
        box[axis] = min(box[axis], center[axis] - reach[axis] - margin)
        box[axis + 3] = max(box[axis + 3], center[axis] + reach[axis] + margin)


@inner
def _place_shapes(space: Space, frames: Frames, frame: Record, body: Record, box: Table) -> None:
    """Places the shapes of a body that has no instances, and writes the box around them into `box`."""
    shape_set = frames.shape_sets[body.shape_set]
    _clear(box)
    for i in range(shape_set.shapes):
        shape = space.shapes[body.first_shape + i]
        place_shape(frame, frames.local_shapes[shape_set.first_shape + i], shape, frames.stretches)
        center, reach = _box_around(space, shape)
        _grow(box, center, reach, MARGIN)


@inner
def _bound_instances(frames: Frames, frame: Record, body: Record, box: Table) -> None:
    """Writes the bounds of an instanced body, which are the box around each instance's. `box` is room to work in.

    The engine multiplies matrices for those, so they may shear.
    """
    shape_set = frames.shape_sets[body.shape_set]
    _clear(box)
    for i in range(shape_set.instances):
        instance = frames.instances[shape_set.first_instance + i]
        reach = (0.0, 0.0, 0.0)
        for axis in range(3):
            edge = times(load(instance.rotation[:, axis]), load(frame.scale))
            x, y, z = apply(frame.rotation, edge)
            reach = advance(reach, (abs(x), abs(y), abs(z)), abs(instance.scale[axis]) * shape_set.extent[axis])
        _grow(box, _place_point(frame, _place_point(instance, load(shape_set.center))), reach, 0.0)
    for axis in range(3):
        body.bounds_center[axis] = (box[axis + 3] + box[axis]) / 2
        body.bounds_extent[axis] = (box[axis + 3] - box[axis]) / 2


@inner
def _fit_instances(space: Space, frames: Frames, frame: Record, body: Record, box: Table) -> None:
    """Fits an instanced body's own BVH around its instances, and writes the box around all their shapes into `box`."""
    _clear(box)
    if not body.capacity:
        return
    shape_set = frames.shape_sets[body.shape_set]
    nodes = space.instance_tables.nodes[body.first_node :]
    placed, shape = spare_transform(), spare_shape()
    for i in range(body.capacity):
        _clear(nodes[body.capacity + i])
    for i in range(shape_set.instances):
        compose_frames(frame, frames.instances[shape_set.first_instance + i], placed)
        for k in range(shape_set.shapes):
            place_shape(placed, frames.local_shapes[shape_set.first_shape + k], shape, frames.stretches)
            center, reach = _box_around(space, shape)
            _grow(box, center, reach, MARGIN)
            farthest = max(abs(center[0]) + reach[0], abs(center[1]) + reach[1], abs(center[2]) + reach[2])
            _grow(nodes[body.capacity + i], center, reach, MARGIN + farthest * _SINGLE_ROUNDING)
    refit_all(nodes, body.capacity)


@compiled_or_interpreted
def place_bodies(space: Space, frames: Frames, first: int, end: int, refit: bool) -> None:
    """Places bodies `first` up to `end` and their shapes, and writes the box around each into its leaf of the BVH.

    With `refit`, the nodes above each leaf follow.
    """
    for i in range(first, end):
        body = space.bodies[i]
        frame = frames.placed[i]
        shape_set = frames.shape_sets[body.shape_set]
        box = space.nodes[body.leaf]
        parent = frames.owner_placed[body.owner] if body.parent < 0 else frames.placed[body.parent]
        compose_frames(parent, frames.local[i], frame)
        if shape_set.instances:
            _bound_instances(frames, frame, body, box)
            _fit_instances(space, frames, frame, body, box)
        else:
            store(body.bounds_center, _place_point(frame, load(shape_set.center)))
            store(body.bounds_extent, box_reach(frame.rotation, times(load(frame.scale), load(shape_set.extent))))
            _place_shapes(space, frames, frame, body, box)
        if body.flags & FOUND_BY_BOUNDS:
            _grow(box, load(body.bounds_center), load(body.bounds_extent), MARGIN)
        if refit:
            refit_above(space.nodes, body.leaf)


@compiled_or_interpreted
def place_owners(space: Space, frames: Frames, listed: Table, refit: bool) -> None:
    """Places the `listed` owners with their bodies and shapes, as their local transforms say.

    Each must come after the one that it hangs from. With `refit`, the BVH follows.
    """
    for i in listed:
        owner = frames.owners[i]
        if owner.parent < 0:
            frames.owner_placed[i] = frames.owner_local[i]
        else:
            above = frames.owner_placed[owner.parent] if owner.parent_body < 0 else frames.placed[owner.parent_body]
            compose_frames(above, frames.owner_local[i], frames.owner_placed[i])
        place_bodies(space, frames, owner.first_body, owner.end_body, refit)
