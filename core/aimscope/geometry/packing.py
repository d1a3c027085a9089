"""Packs owners and their bodies into the arrays of a Space, and keeps its BVH right as they come and go."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aimscope.geometry.bvh import EMPTY_BOX, build_bvh, capacity_for, leaf_order, refit_above
from aimscope.geometry.growing import GrowingArray, starts_of
from aimscope.geometry.jit import Table
from aimscope.geometry.mesh_packing import pack_meshes
from aimscope.geometry.meshes import Hull, Mesh
from aimscope.geometry.shapes import Bounds, Instances, Shape, ShapeKind
from aimscope.geometry.tables import (
    BODY,
    LOCAL_SHAPE,
    MESH,
    OWNER,
    SHAPE,
    SHAPE_SET,
    TRIANGLE,
    Frames,
    MeshTables,
    Space,
)
from aimscope.geometry.transforms import TRANSFORM, Ints, Transform, pack_transforms
from aimscope.geometry.world_transforms import place_bodies, place_owners

_SPARE_LEAF_SHARE = 32
"""One leaf in this many is left for later bodies. When those are used up, the BVH is built again."""
_BYTES = np.dtype((np.void, TRANSFORM.itemsize))
"""A TRANSFORM as numpy copies it at once, and not field by field."""
_TABLES = {
    "bodies": BODY,
    "local": TRANSFORM,
    "placed": TRANSFORM,
    "shapes": SHAPE,
    "owners": OWNER,
    "owner_local": TRANSFORM,
    "owner_placed": TRANSFORM,
    "order": np.dtype("i8"),
    "shape_sets": SHAPE_SET,
    "local_shapes": LOCAL_SHAPE,
    "instances": TRANSFORM,
    "meshes": MESH,
    "triangles": TRIANGLE,
    "inner_nodes": np.dtype(("f8", (6,))),
    "samples": np.dtype("i4"),
}


class ShapeSet(NamedTuple):
    """The shapes and bounds that any number of bodies share."""

    shapes: Sequence[Shape]
    bounds: Bounds
    instances: Instances | None = None


class BodyRows(NamedTuple):
    """New bodies as columns, owner by owner."""

    counts: Ints
    """Bodies of each owner."""
    parent: Ints
    """An earlier body of the same owner, counted from its first; or -1."""
    flags: Ints
    local: Table
    shape_set: Ints


def order_instances(instances: Instances) -> Ints:
    """The order of those instances among the leaves of a BVH. They keep it, and so does a cache that holds them."""
    if instances.leaf_order is None:
        instances.leaf_order = leaf_order(instances.transforms["location"], capacity_for(len(instances)))
    return instances.leaf_order


class SpacePacker:
    """Owns the arrays of a Space. Rows are only added, so a row's number never changes its meaning.

    One thread changes it. Another may go on querying a `space` that it took earlier: its answers are then worthless,
    but no row that it reads points outside its arrays.
    """

    def __init__(self, *, stretches: bool = False) -> None:
        self._tables = {name: GrowingArray(dtype) for name, dtype in _TABLES.items()}
        self._stretches = stretches
        self._mesh_rows: dict[Mesh, int] = {}
        self._free_leaves: list[int] = []
        self._inserts_left = 0
        self._waiting: list[range] = []
        """Bodies that have no leaf yet."""
        self._nodes, self._body_at_leaf = np.tile(EMPTY_BOX, (2, 1)), np.zeros(1, np.int64)
        self.space, self.frames = self._views()

    def _views(self) -> tuple[Space, Frames]:
        arrays = {name: table.array for name, table in self._tables.items()}
        meshes = MeshTables(arrays["meshes"], arrays["triangles"], arrays["inner_nodes"], arrays["samples"])
        space = Space(arrays["bodies"], arrays["shapes"], meshes, self._nodes, self._body_at_leaf, arrays["order"])
        return space, Frames._make([*map(arrays.get, Frames._fields[:-2]), np.zeros(1, TRANSFORM), self._stretches])

    def copy(self) -> "SpacePacker":
        other = copy.copy(self)
        other._tables = {name: copy.copy(table) for name, table in self._tables.items()}
        for table in other._tables.values():
            table.detach()
        other._mesh_rows, other._free_leaves, other._waiting = dict(self._mesh_rows), list(self._free_leaves), []
        other._nodes, other._body_at_leaf = self._nodes.copy(), self._body_at_leaf.copy()
        other.space, other.frames = other._views()
        return other

    def __getitem__(self, name: str) -> np.ndarray:
        """A table as it is now. `space` and `frames` follow only at the next `place`."""
        return self._tables[name].array

    def _add_meshes(self, shapes: Sequence[Shape]) -> None:
        tables = [self._tables[name] for name in ("meshes", "triangles", "inner_nodes", "samples")]
        assert all(isinstance(each.mesh, Hull) for each in shapes if each.kind is ShapeKind.HULL)
        new = list(dict.fromkeys(shape.mesh for shape in shapes if shape.mesh and shape.mesh not in self._mesh_rows))
        self._mesh_rows |= {mesh: row for row, mesh in enumerate(new, tables[0].count)}
        for table, rows in zip(tables, pack_meshes(new, *(table.count for table in tables[1:])), strict=True):
            table.append(rows)

    def add_shape_sets(self, sets: Sequence[ShapeSet]) -> int:
        """Gives the row of the first."""
        shapes = [shape for each in sets for shape in each.shapes]
        self._add_meshes(shapes)
        local = np.zeros(len(shapes), LOCAL_SHAPE)
        local[list(TRANSFORM.names or ())] = pack_transforms(
            Transform(each.location, each.rotation, each.size) for each in shapes
        )
        local["kind"], local["double_sided"] = [each.kind for each in shapes], [each.double_sided for each in shapes]
        local["mesh"] = [self._mesh_rows[each.mesh] if each.mesh else -1 for each in shapes]
        table = np.zeros(len(sets), SHAPE_SET)
        table["shapes"] = [len(each.shapes) for each in sets]
        table["first_shape"] = self._tables["local_shapes"].append(local).start + starts_of(table["shapes"])
        table["center"], table["extent"] = np.reshape([each.bounds for each in sets], (-1, 2, 3)).transpose(1, 0, 2)
        table["instances"], instances = [len(each.instances or ()) for each in sets], self._tables["instances"]
        table["first_instance"] = instances.reserve(table["instances"].sum()).start + starts_of(table["instances"])
        for each, first in zip(sets, table["first_instance"].tolist(), strict=True):
            if each.instances:
                rows = each.instances.transforms.view(_BYTES)
                rows.take(
                    order_instances(each.instances),
                    out=instances.array[first : first + len(rows)].view(_BYTES),
                    mode="clip",
                )
        return int(self._tables["shape_sets"].append(table).start)

    def add_owners(self, count: int) -> range:
        """They have no bodies yet, and hang from the world."""
        for name in ("owners", "owner_local", "owner_placed", "order"):
            rows = self._tables[name].reserve(count)
        self["owners"][rows] = (0, 0, -1, -1)
        return range(rows.start, rows.stop)

    def add_bodies(self, owners: Ints, new: BodyRows) -> range:
        """They become all the bodies of those owners. Nothing finds them before the next `place`."""
        sets = self["shape_sets"][new.shape_set]
        rows = self._tables["bodies"].reserve(len(sets))
        bodies, firsts = self["bodies"][rows], rows.start + starts_of(new.counts)
        self["owners"]["first_body"][owners], self["owners"]["end_body"][owners] = firsts, firsts + new.counts
        bodies["owner"], bodies["flags"], bodies["shape_set"] = np.repeat(owners, new.counts), new.flags, new.shape_set
        bodies["parent"] = np.where(new.parent < 0, -1, new.parent + np.repeat(firsts, new.counts))
        counts = sets["shapes"] * np.maximum(sets["instances"], 1)
        bodies["first_shape"] = self._tables["shapes"].reserve(counts.sum()).start + starts_of(counts)
        bodies["end_shape"], bodies["shapes_an_instance"] = bodies["first_shape"] + counts, sets["shapes"]
        instanced = np.flatnonzero(sets["instances"] * sets["shapes"])
        capacities = np.array(list(map(capacity_for, sets["instances"][instanced].tolist())), np.int64)
        bodies["capacity"][instanced], first = (
            capacities,
            self._tables["inner_nodes"].reserve(2 * capacities.sum()).start,
        )
        bodies["first_node"][instanced] = first + 2 * starts_of(capacities)
        self._tables["local"].append(new.local)
        self._tables["placed"].reserve(len(sets))
        self._waiting.append(range(rows.start, rows.stop))
        return self._waiting[-1]

    def bodies_of(self, owner: int) -> range:
        first, end, _, _ = self["owners"][owner].item()
        return range(first, end)

    def remove_bodies(self, owner: int) -> None:
        for row in self.bodies_of(owner):
            body = self["bodies"][row]
            self._nodes[body["leaf"]] = EMPTY_BOX
            refit_above(self._nodes, int(body["leaf"]))
            self._free_leaves.append(int(body["leaf"]))
            body["flags"], body["leaf"] = 0, -1
        self["owners"][owner] = (0, 0, -1, -1)

    def _leave_old_views(self) -> None:
        """If any array was replaced, the old Space must not come to hold bodies that point into the new one."""
        old, new = [
            (*space.mesh_tables, *space[:2], *space[3:], *frames[:-2])
            for space, frames in ((self.space, self.frames), self._views())
        ]
        if any(a is not b for a, b in zip(old, new, strict=True)):
            if self["bodies"] is self.space.bodies:
                self._tables["bodies"].detach()
            self._nodes, self._body_at_leaf = self._nodes.copy(), self._body_at_leaf.copy()
            self.space, self.frames = self._views()

    def place(self, owners: Ints) -> None:
        """Places those owners, each listed after its parent. All with new bodies must be among them."""
        waiting, self._waiting = self._waiting, []
        count = sum(map(len, waiting))
        if count > min(len(self._free_leaves), self._inserts_left):
            self._rebuild(owners, waiting[0].start)
            return
        if waiting:
            self._leave_old_views()
            self._inserts_left -= count
        for row in (row for rows in waiting for row in rows):
            self["bodies"]["leaf"][row] = leaf = self._free_leaves.pop()
            self._body_at_leaf[leaf - len(self._body_at_leaf)] = row
        place_owners(self.space, self.frames, owners, True)

    def place_bodies(self, rows: range) -> None:
        place_bodies(self.space, self.frames, rows.start, rows.stop, True)

    def _rebuild(self, owners: Ints, first_new: int) -> None:
        if self["bodies"] is self.space.bodies:
            self._tables["bodies"].detach()
        leaves = self._tables["bodies"].used["leaf"]
        live = np.flatnonzero(leaves >= 0)
        # The BVH needs each body's box, so this placing writes to a plain list of boxes.
        boxes, old = np.empty((len(leaves), 6)), live[live < first_new]
        boxes[old], leaves[live] = self._nodes[leaves[old]], live
        space, frames = self._views()
        place_owners(space._replace(nodes=boxes), frames, owners, False)
        self._inserts_left = spare = len(live) // _SPARE_LEAF_SHARE
        self._nodes, order = build_bvh(boxes[live], spare)
        capacity = len(self._nodes) // 2
        self._body_at_leaf = np.zeros(capacity, np.int64)
        self._body_at_leaf[: len(live)], leaves[live[order]] = live[order], capacity + np.arange(len(live))
        self._free_leaves = list(range(capacity + len(live) + spare - 1, capacity + len(live) - 1, -1))
        self.space, self.frames = self._views()
