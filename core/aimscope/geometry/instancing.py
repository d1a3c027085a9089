"""The shapes of instanced bodies. A Space keeps one copy of them, and a query places only those that it comes to."""

import numpy as np

from aimscope.geometry.jit.decorators import Record, Table, compiled_or_interpreted, inlined, not_inlined
from aimscope.geometry.tables import SHAPE, Space, spare_shape, spare_transform
from aimscope.geometry.transforms import Ints
from aimscope.geometry.vectors import at
from aimscope.geometry.world_transforms import compose_frames, place_shape


@not_inlined
def place_instanced_shape(space: Space, body: int, index: int, shape: Record) -> None:
    """Writes into `shape` the placed shape of an instanced body that has an index from its `first_shape` on."""
    row = space.bodies[body]
    tables = space.instance_tables
    instance = (index - row.first_shape) // row.shapes_an_instance
    local = tables.local_shapes[index - instance * row.shapes_an_instance]
    frame = spare_transform()
    compose_frames(tables.placed[body], tables.instances[row.first_instance + instance], frame)
    place_shape(frame, local, shape, tables.stretches)


@inlined
def shape_at(space: Space, body: int, index: int, spare: Record) -> Record:
    """Returns a body's placed shape with an index from its `first_shape` on. An instance's is written into `spare`."""
    if not at(space.bodies, body).capacity:
        return at(space.shapes, index)
    place_instanced_shape(space, body, index, spare)
    return spare


@compiled_or_interpreted
def _list_shapes(space: Space, bodies: Table, shapes: Table) -> None:
    """Fills `shapes` with all the placed shapes of some bodies."""
    spare = spare_shape()
    count = 0
    for body in bodies:
        for index in range(space.bodies[body].first_shape, space.bodies[body].end_shape):
            shapes[count] = shape_at(space, body, index, spare)
            count += 1


def placed_shapes(space: Space, bodies: Ints) -> np.ndarray:
    """Returns a copy of the placed SHAPEs of some bodies, body by body and then instance by instance."""
    rows = space.bodies[bodies]
    shapes = np.empty((rows["end_shape"] - rows["first_shape"]).sum(), SHAPE)
    _list_shapes(space, np.ascontiguousarray(bodies, np.int64), shapes)
    return shapes
