"""Packs described bodies into the arrays that compiled queries read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aimscope.geometry.bvh import build_bvh
from aimscope.geometry.jit import Table
from aimscope.geometry.shapes import Bounds, Shape
from aimscope.geometry.tables import BODY, SHAPE, TRANSFORM, Space, pack_meshes
from aimscope.geometry.transforms import Transform, axes
from aimscope.geometry.world_transforms import Frames, place_bodies


class Body(NamedTuple):
    owner: int
    parent: int
    flags: int
    transform: Transform
    shapes: Sequence[Shape]
    bounds: Bounds


def pack_transforms(transforms: Sequence[Transform]) -> Table:
    table = np.zeros(len(transforms), TRANSFORM)
    if transforms:
        table["location"] = [transform.location for transform in transforms]
        table["rotation"] = np.array([axes(transform.rotation) for transform in transforms]).transpose(0, 2, 1)
        table["scale"] = [transform.scale for transform in transforms]
    return table


def _pack_bodies(bodies: Sequence[Body]) -> Table:
    table = np.zeros(len(bodies), BODY)
    if bodies:
        table["owner"] = [body.owner for body in bodies]
        table["parent"] = [body.parent for body in bodies]
        table["flags"] = [body.flags for body in bodies]
        table["end_shape"] = np.cumsum([len(body.shapes) for body in bodies])
        table["first_shape"][1:] = table["end_shape"][:-1]
        table["local_center"] = [body.bounds.center for body in bodies]
        table["local_extent"] = [body.bounds.extent for body in bodies]
    return table


def build_space(
    owners: Sequence[Transform], bodies: Sequence[Body], *, stretches: bool = False
) -> tuple[Space, Frames]:
    shapes = [shape for body in bodies for shape in body.shapes]
    meshes = list(dict.fromkeys(shape.mesh for shape in shapes if shape.mesh is not None))
    mesh_numbers = {mesh: number for number, mesh in enumerate(meshes)}
    shape_table = np.zeros(len(shapes), SHAPE)
    shape_table["kind"] = [shape.kind for shape in shapes]
    shape_table["double_sided"] = [shape.double_sided for shape in shapes]
    shape_table["mesh"] = [-1 if shape.mesh is None else mesh_numbers[shape.mesh] for shape in shapes]
    frames = Frames(
        of_owners=pack_transforms(owners),
        local=pack_transforms([body.transform for body in bodies]),
        placed=np.zeros(len(bodies), TRANSFORM),
        of_shapes=pack_transforms([Transform(shape.location, shape.rotation, shape.size) for shape in shapes]),
        stretches=stretches,
    )

    # The index needs each body's box, so the first placing writes to a plain list of boxes.
    count = len(bodies)
    space = Space(_pack_bodies(bodies), shape_table, pack_meshes(meshes), np.empty((count, 6)), np.arange(count))
    space.bodies["leaf"] = np.arange(count)
    place_bodies(space, frames, 0, count, False)
    nodes, order = build_bvh(space.nodes)
    space.bodies["leaf"][order] = len(nodes) // 2 + np.arange(count)
    return space._replace(nodes=nodes, body_at_leaf=order), frames
