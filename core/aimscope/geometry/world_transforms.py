"""Puts bodies and their shapes where their transforms say, by Unreal's rules for scale and mirroring."""

import math
from typing import NamedTuple

from aimscope.geometry.bvh import MARGIN, refit_above
from aimscope.geometry.jit import Record, Table, compiled, inner
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import add, apply, box_reach, load, store, times

_THINNEST_SCALE = 1e-7
"""A mesh is never squashed further, so that rays can still be taken into its space."""


class Frames(NamedTuple):
    """Arrays of TRANSFORM. A shape's `scale` is its size."""

    of_owners: Table
    local: Table
    placed: Table
    of_shapes: Table
    stretches: bool
    """Whether every shape scales exactly, as what is seen does. In collision, only meshes do."""


@inner
def _place_point(frame: Record, point: Vec3) -> Vec3:
    return add(load(frame.location), apply(frame.rotation, times(load(frame.scale), point)))


@inner
def _turn_child(parent: Record, child: Record, rotation: Table) -> None:
    """Rp G Rc G, where G holds the signs of the parent's scale."""
    for row in range(3):
        for column in range(3):
            total = 0.0
            for k in range(3):
                term = parent.rotation[row, k] * child.rotation[k, column]
                total += -term if (parent.scale[k] < 0.0) != (parent.scale[column] < 0.0) else term
            rotation[row, column] = total


@inner
def _invertible(scale: float) -> float:
    return scale if abs(scale) >= _THINNEST_SCALE else _THINNEST_SCALE


@inner
def _place_stretched(frame: Record, local: Record, size: Vec3, shape: Record) -> None:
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
def _place_shape(space: Space, frame: Record, local: Record, shape: Record, stretch: bool) -> tuple[Vec3, Vec3]:
    """Gives the centre and half extents of a world-aligned box that holds it."""
    center = _place_point(frame, load(local.location))
    store(shape.center, center)
    if shape.mesh < 0:
        if stretch:
            _place_stretched(frame, local, (1.0, 1.0, 1.0), shape)
            radius = local.scale[0] if shape.kind == ShapeKind.BOX else min(local.scale[0], local.scale[2])
            store(shape.size, load(local.scale) if shape.kind == ShapeKind.BOX else (radius, radius, local.scale[2]))
        else:
            _place_simple(frame, local, shape)
        return center, box_reach(shape.world_from_shape, load(shape.size))
    _place_stretched(frame, local, load(local.scale), shape)
    box = space.mesh_tables.nodes[space.mesh_tables.meshes[shape.mesh].first_node + 1]
    half = ((box[3] - box[0]) / 2, (box[4] - box[1]) / 2, (box[5] - box[2]) / 2)
    return add(center, apply(shape.world_from_shape, add(load(box), half))), box_reach(shape.world_from_shape, half)


@compiled
def place_bodies(space: Space, frames: Frames, first: int, end: int, refit: bool) -> None:
    """Places bodies `first` up to `end`, and writes the box around each one's shapes into its leaf of the index."""
    for i in range(first, end):
        body, local, frame = space.bodies[i], frames.local[i], frames.placed[i]
        parent = frames.of_owners[body.owner] if body.parent < 0 else frames.placed[body.parent]
        store(frame.location, _place_point(parent, load(local.location)))
        _turn_child(parent, local, frame.rotation)
        store(frame.scale, times(load(parent.scale), load(local.scale)))
        store(body.bounds_center, _place_point(frame, load(body.local_center)))
        store(body.bounds_extent, box_reach(frame.rotation, times(load(frame.scale), load(body.local_extent))))

        leaf = space.nodes[body.leaf]
        for axis in range(3):
            leaf[axis], leaf[axis + 3] = math.inf, -math.inf
        for j in range(body.first_shape, body.end_shape):
            center, reach = _place_shape(space, frame, frames.of_shapes[j], space.shapes[j], frames.stretches)
            for axis in range(3):
                leaf[axis] = min(leaf[axis], center[axis] - reach[axis] - MARGIN)
                leaf[axis + 3] = max(leaf[axis + 3], center[axis] + reach[axis] + MARGIN)
        if refit:
            refit_above(space.nodes, body.leaf)
