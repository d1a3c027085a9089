"""Boxes that bodies carry, and that stretch exactly with them, as what is drawn does."""

import math

import numpy as np

from aimscope.geometry.jit.decorators import Record, Table, compiled_or_interpreted, inlined
from aimscope.geometry.tables import Frames
from aimscope.geometry.transforms import VECTOR, Vec3
from aimscope.geometry.vectors import add, advance, apply, dot, load, store, times

BOX = np.dtype([("body_from_box", "f8", (3, 4)), ("center", VECTOR), ("half", VECTOR)])
"""A box in a space of its own, and where that space lies in a body's or an instance's."""
CARRIED = np.dtype([("box", "i4"), ("instance", "i4")])
"""One use of a BOX. `instance` is a row of a Space's instances, or -1."""


@inlined
def _carry(frame: Record, vector: Vec3, is_a_point: bool) -> Vec3:
    """Returns a vector of a frame's own space in its parent's. Only a point is moved as well as scaled and turned."""
    turned = apply(frame.rotation, times(load(frame.scale), vector))
    return add(turned, load(frame.location)) if is_a_point else turned


@compiled_or_interpreted
def place_boxes(
    frames: Frames, boxes: Table, bodies: Table, uses: Table, matrices: Table, spheres: Table, halves: Table
) -> None:
    """Places each of `uses` (a CARRIED) on the body at the same index of `bodies`, and writes three outputs.

    `matrices` gets the (3, 4) matrix into the world, `spheres` the centre and the radius of a sphere around the box,
    and `halves` the box's three half lengths in the world, shortest first.
    """
    for i in range(len(uses)):
        box = boxes[uses[i].box]
        instance = uses[i].instance
        center, reach = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
        for axis in range(4):
            column = load(box.body_from_box[:, axis])
            if instance >= 0:
                column = _carry(frames.instances[instance], column, axis == 3)
            column = _carry(frames.placed[bodies[i]], column, axis == 3)
            x, y, z = column
            store(matrices[i, :, axis], column)
            center = advance(center, column, box.center[axis] if axis < 3 else 1.0)
            if axis < 3:
                reach = advance(reach, (abs(x), abs(y), abs(z)), box.half[axis])
                halves[i, axis] = math.sqrt(dot(column, column)) * box.half[axis]
        a, b, c = load(halves[i])
        store(halves[i], (min(a, b, c), max(min(a, b), min(max(a, b), c)), max(a, b, c)))
        store(spheres[i], center)
        spheres[i, 3] = math.sqrt(dot(reach, reach))
