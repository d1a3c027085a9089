"""The arrays that compiled queries read. Lengths are in centimetres."""

from typing import NamedTuple

import numpy as np

from aimscope.geometry.jit.decorators import Record, Table, instruction
from aimscope.geometry.jit.interpreter import spare_row
from aimscope.geometry.transforms import MATRIX, TRANSFORM, VECTOR

BODY = np.dtype(
    [
        ("owner", "i8"),
        ("parent", "i8"),  # An earlier body, or -1 for the owner's root.
        ("flags", "i8"),  # Queries take a mask of these; their meaning is the caller's.
        ("first_shape", "i8"),  # With instances, a row of the local shapes, and the count runs on through them all.
        ("end_shape", "i8"),
        ("leaf", "i8"),
        ("capacity", "i8"),  # Above 0 if it has instances: the leaves of its own BVH, an instance each.
        ("first_node", "i8"),
        ("first_instance", "i4"),
        ("shapes_an_instance", "i4"),
        ("shape_set", "i8"),
        ("bounds_center", VECTOR),
        ("bounds_extent", VECTOR),
    ]
)
FOUND_BY_BOUNDS = 1 << 32
"""A body's flag: its box in the BVH holds its bounds too, so that it is found although it may have no shapes."""

SHAPE = np.dtype(
    [
        ("kind", "i2"),
        ("double_sided", "i2"),
        ("mesh", "i4"),
        ("center", VECTOR),
        ("size", VECTOR),  # Half extents in the world, for a box, sphere or capsule.
        ("world_from_shape", MATRIX),  # A rotation, except that a mesh's carries its scale too.
        ("shape_from_world", MATRIX),
    ]
)

MESH = np.dtype(
    [
        ("first_triangle", "i8"),  # For a height grid, its first sample.
        ("end_triangle", "i8"),
        ("first_node", "i8"),
        ("capacity", "i8"),
        ("grid_side", "i8"),  # Samples along a side of a height grid, else 0.
        ("first_link", "i8"),  # For a hull, where its links start among the `samples`.
        ("inside", VECTOR),  # A point well inside a hull.
    ]
)
TRIANGLE = np.dtype([("a", VECTOR), ("b", VECTOR), ("c", VECTOR), ("normal", VECTOR)])
HOLE = 1 << 16
"""Added to the height of a grid's sample whose quad is missing."""

OWNER = np.dtype([("first_body", "i8"), ("end_body", "i8"), ("parent", "i8"), ("parent_body", "i8")])
"""An owner hangs from `parent_body`; failing that from the root of the owner `parent`; failing that from the world."""
SHAPE_SET = np.dtype(
    [
        ("first_shape", "i8"),
        ("shapes", "i8"),
        ("first_instance", "i8"),
        ("instances", "i8"),  # 0 if it is not instanced.
        ("center", VECTOR),
        ("extent", VECTOR),
    ]
)
LOCAL_SHAPE = np.dtype([("kind", "i2"), ("double_sided", "i2"), ("mesh", "i4"), *TRANSFORM.descr])
"""A shape relative to its body. Its `scale` is its size."""


class MeshTables(NamedTuple):
    """Meshes in their own space. Each has a BVH whose leaves are its triangles, or blocks of its grid's quads."""

    meshes: Table
    triangles: Table
    nodes: Table
    samples: Table
    """Heights of grids, and links of hulls: for corner 3 * face + k, the next corner at the same vertex, in a ring."""


class InstanceTables(NamedTuple):
    """What a query needs to place the shapes of an instanced body. All but the `nodes` are those of the Frames."""

    nodes: Table
    """The BVH of each such body, in the world's space and in single precision. Its leaves are the instances."""
    placed: Table
    instances: Table
    local_shapes: Table
    stretches: bool


class Space(NamedTuple):
    """Everything that a query can meet, as arrays. They have room to spare, and a row not in use has no flags.

    Geometry knows nothing of scenes, so it has two words of its own. A *body* is a set of shapes with one transform,
    and an *owner* is a group of bodies that move together. In a World's Space each body is a primitive and each owner
    is an actor: a body's row is the primitive's slot, and its `owner` is the actor's slot. Where compiled code takes a
    target's *members*, those are the slots of the target's primitives.
    """

    bodies: Table
    shapes: Table
    mesh_tables: MeshTables
    instance_tables: InstanceTables
    nodes: Table
    body_at_leaf: Table
    order: Table
    """Each owner's index in the scene, which breaks ties."""


class Frames(NamedTuple):
    """The transforms of owners and bodies, from which the shapes of a Space are placed.

    A `local` transform is relative to the parent, and a `placed` one is in the world.
    """

    owners: Table
    owner_local: Table
    owner_placed: Table
    local: Table
    placed: Table
    shape_sets: Table
    local_shapes: Table
    instances: Table
    stretches: bool
    """Whether every shape scales exactly, as what is seen does. In collision, only meshes do."""


@instruction
def spare_shape() -> Record:
    """Returns a SHAPE to write into. In compiled code it is on the stack, so it must not outlive the caller."""
    return spare_row(SHAPE)


@instruction
def spare_transform() -> Record:
    """Returns a TRANSFORM to write into. In compiled code it is on the stack, so it must not outlive the caller."""
    return spare_row(TRANSFORM)
