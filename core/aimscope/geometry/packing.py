"""Packs owners and their bodies into the arrays of a Space, and keeps its BVH right as they come and go."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aimscope.geometry.bvh import EMPTY_BOX, build_bvh, capacity_for, leaf_order, refit_above
from aimscope.geometry.growing import GrowingArray, starts_of
from aimscope.geometry.jit.decorators import Table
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
    InstanceTables,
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
    "mesh_nodes": np.dtype(("f8", (6,))),
    "instance_nodes": np.dtype(("f4", (6,))),
    "samples": np.dtype("i4"),
}
_MESH_TABLES = ("meshes", "triangles", "mesh_nodes", "samples")
_STATIC_TABLES = frozenset({"shape_sets", "local_shapes", "instances", *_MESH_TABLES})
"""The tables whose rows never change once they are added."""
_FRAME_TABLES = tuple(name for name in Frames._fields if name in _TABLES)
_NO_OWNER = (0, 0, -1, -1)
"""An OWNER that has no bodies and hangs from the world."""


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
    """Returns the order of instances among the leaves of a BVH, and stores it on them, so that a cache keeps it."""
    if instances.leaf_order is None:
        instances.leaf_order = leaf_order(instances.transforms["location"], capacity_for(len(instances)))
    return instances.leaf_order


def _arrays_of(space: Space, frames: Frames) -> list[Table]:
    """Returns every array of a Space and its Frames that a packer may replace."""
    own = [space.bodies, space.shapes, space.instance_tables.nodes, space.nodes, space.body_at_leaf, space.order]
    return [*own, *space.mesh_tables, *(getattr(frames, name) for name in _FRAME_TABLES)]


class SpacePacker:
    """Owns the arrays of a Space. Rows are only added, so a row never changes its meaning.

    One thread changes it. Another may go on querying a `space` that it took earlier: its answers are then worthless,
    but no row that it reads points outside its arrays.
    """

    def __init__(self, *, stretches: bool = False) -> None:
        self._tables = {name: GrowingArray(dtype) for name, dtype in _TABLES.items()}
        self._stretches = stretches
        self._mesh_rows: dict[Mesh, int] = {}
        self._instance_rows: dict[Instances, int] = {}
        self._free_leaves: list[int] = []
        self._inserts_left = 0
        self._waiting: list[range] = []
        """Bodies that have no leaf yet."""
        self._nodes = np.tile(EMPTY_BOX, (2, 1))
        self._body_at_leaf = np.zeros(1, np.int64)
        self.space, self.frames = self._views()

    def _views(self) -> tuple[Space, Frames]:
        """Returns a Space and Frames over the present arrays."""
        arrays = {name: table.array for name, table in self._tables.items()}
        frames = Frames(**{name: arrays[name] for name in _FRAME_TABLES}, stretches=self._stretches)
        meshes = MeshTables(arrays["meshes"], arrays["triangles"], arrays["mesh_nodes"], arrays["samples"])
        instances = InstanceTables(
            arrays["instance_nodes"], frames.placed, frames.instances, frames.local_shapes, self._stretches
        )
        tree = self._nodes, self._body_at_leaf
        return Space(arrays["bodies"], arrays["shapes"], meshes, instances, *tree, arrays["order"]), frames

    def sharing_meshes(self) -> "SpacePacker":
        """Returns an empty packer that need not pack this one's meshes and instances again."""
        other = self._sharing_instances(stretches=self._stretches)
        other._mesh_rows = dict(self._mesh_rows)  # First, since another thread may be adding meshes.
        other._tables |= {name: self._tables[name].borrow() for name in _MESH_TABLES}
        return other

    def for_looks(self) -> "SpacePacker":
        """Returns an empty packer whose shapes stretch, as what is seen does. It shares this one's instances."""
        return self._sharing_instances(stretches=True)

    def _sharing_instances(self, *, stretches: bool) -> "SpacePacker":
        other = SpacePacker(stretches=stretches)
        other._instance_rows = dict(self._instance_rows)
        other._tables["instances"] = self._tables["instances"].borrow()
        return other

    def copy(self) -> "SpacePacker":
        """Returns an independent packer with the same rows. It copies only the tables that placing writes to."""
        other = copy.copy(self)
        other._tables = {
            name: table.borrow() if name in _STATIC_TABLES else table.copy() for name, table in self._tables.items()
        }
        other._mesh_rows = dict(self._mesh_rows)
        other._instance_rows = dict(self._instance_rows)
        other._free_leaves = list(self._free_leaves)
        other._waiting = []
        other._nodes = self._nodes.copy()
        other._body_at_leaf = self._body_at_leaf.copy()
        other.space, other.frames = other._views()
        return other

    def __getitem__(self, name: str) -> np.ndarray:
        """Returns the present array of a table. `space` and `frames` follow only at the next `place`."""
        return self._tables[name].array

    def _add_meshes(self, shapes: Sequence[Shape]) -> None:
        """Packs those meshes of `shapes` that have no row yet."""
        assert all(isinstance(shape.mesh, Hull) for shape in shapes if shape.kind is ShapeKind.HULL)
        meshes = self._tables["meshes"]
        triangles = self._tables["triangles"]
        nodes = self._tables["mesh_nodes"]
        samples = self._tables["samples"]
        new = list(dict.fromkeys(shape.mesh for shape in shapes if shape.mesh and shape.mesh not in self._mesh_rows))
        rows = {mesh: row for row, mesh in enumerate(new, meshes.count)}
        packed = pack_meshes(new, triangles.count, nodes.count, samples.count)
        meshes.append(packed.meshes)
        triangles.append(packed.triangles)
        nodes.append(packed.nodes)
        samples.append(packed.samples)
        self._mesh_rows |= rows

    def _add_local_shapes(self, shapes: Sequence[Shape]) -> int:
        """Adds shapes with their meshes, and returns the row of the first shape."""
        self._add_meshes(shapes)
        rows = np.zeros(len(shapes), LOCAL_SHAPE)
        transforms = (Transform(shape.location, shape.rotation, shape.size) for shape in shapes)
        rows[list(TRANSFORM.names or ())] = pack_transforms(transforms)
        rows["kind"] = [shape.kind for shape in shapes]
        rows["double_sided"] = [shape.double_sided for shape in shapes]
        rows["mesh"] = [self._mesh_rows[shape.mesh] if shape.mesh else -1 for shape in shapes]
        return int(self._tables["local_shapes"].append(rows).start)

    def _add_instances(self, sets: Sequence[ShapeSet]) -> None:
        """Adds those instances of `sets` that have no rows yet, each in the order of their leaves."""
        wanted = dict.fromkeys(shape_set.instances for shape_set in sets)
        new = [instances for instances in wanted if instances and instances not in self._instance_rows]
        firsts = self._reserve_runs("instances", np.array([len(instances) for instances in new], np.int64))
        for instances, first in zip(new, firsts.tolist(), strict=True):
            transforms = instances.transforms.view(_BYTES)
            rows = self["instances"][first : first + len(transforms)].view(_BYTES)
            transforms.take(order_instances(instances), out=rows, mode="clip")  # The default mode copies it twice.
            self._instance_rows[instances] = first

    def add_shape_sets(self, sets: Sequence[ShapeSet]) -> int:
        """Adds shape sets with their meshes and instances, and returns the row of the first set."""
        rows = np.zeros(len(sets), SHAPE_SET)
        bounds = np.reshape([shape_set.bounds for shape_set in sets], (-1, 2, 3))
        rows["center"] = bounds[:, 0]
        rows["extent"] = bounds[:, 1]

        first_shape = self._add_local_shapes([shape for shape_set in sets for shape in shape_set.shapes])
        rows["shapes"] = [len(shape_set.shapes) for shape_set in sets]
        rows["first_shape"] = first_shape + starts_of(rows["shapes"])

        rows["instances"] = [len(shape_set.instances or ()) for shape_set in sets]
        self._add_instances(sets)
        rows["first_instance"] = [self._instance_rows[each.instances] if each.instances else 0 for each in sets]
        return int(self._tables["shape_sets"].append(rows).start)

    def _reserve_runs(self, table: str, counts: Ints) -> Ints:
        """Reserves a run of rows in a table for each of `counts`, and returns the first row of each run."""
        first: int = self._tables[table].reserve(counts.sum()).start
        return first + starts_of(counts)

    def add_owners(self, count: int) -> range:
        """Adds `count` owners that have no bodies and hang from the world, and returns their rows."""
        for name in ("owners", "owner_local", "owner_placed", "order"):
            rows = self._tables[name].reserve(count)
        self["owners"][rows] = _NO_OWNER
        return range(rows.start, rows.stop)

    def add_bodies(self, owners: Ints, new: BodyRows) -> range:
        """Makes `new` all the bodies of `owners`, and returns their rows. No query finds them before `place`."""
        sets = self["shape_sets"][new.shape_set]
        rows = self._tables["bodies"].reserve(len(sets))
        bodies = self["bodies"][rows]

        firsts = rows.start + starts_of(new.counts)
        self["owners"]["first_body"][owners] = firsts
        self["owners"]["end_body"][owners] = firsts + new.counts
        bodies["owner"] = np.repeat(owners, new.counts)
        bodies["parent"] = np.where(new.parent < 0, -1, new.parent + np.repeat(firsts, new.counts))
        bodies["flags"] = new.flags
        bodies["shape_set"] = new.shape_set

        # A body with instances has no placed shapes. It gets a BVH of its own, which has two nodes for each leaf.
        instanced = np.flatnonzero((sets["instances"] > 0) & (sets["shapes"] > 0))
        capacities = np.array([capacity_for(count) for count in sets["instances"][instanced].tolist()], np.int64)
        bodies["capacity"][instanced] = capacities
        bodies["first_node"][instanced] = self._reserve_runs("instance_nodes", 2 * capacities)
        bodies["first_instance"] = sets["first_instance"]
        bodies["shapes_an_instance"] = sets["shapes"]

        bodies["first_shape"] = self._reserve_runs("shapes", np.where(sets["instances"], 0, sets["shapes"]))
        bodies["first_shape"][instanced] = sets["first_shape"][instanced]
        bodies["end_shape"] = bodies["first_shape"] + sets["shapes"] * np.maximum(sets["instances"], 1)

        self._tables["local"].append(new.local)
        self._tables["placed"].reserve(len(sets))
        self._waiting.append(range(rows.start, rows.stop))
        return self._waiting[-1]

    def bodies_of(self, owner: int) -> range:
        """Returns the rows of an owner's bodies."""
        first, end, _, _ = self["owners"][owner].item()
        return range(first, end)

    def remove_bodies(self, owner: int) -> None:
        """Takes an owner's bodies out of the BVH and clears their flags. Their rows are never used again."""
        for row in self.bodies_of(owner):
            body = self["bodies"][row]
            leaf = int(body["leaf"])
            self._nodes[leaf] = EMPTY_BOX
            refit_above(self._nodes, leaf)
            self._free_leaves.append(leaf)
            body["flags"] = 0
            body["leaf"] = -1
        self["owners"][owner] = _NO_OWNER

    def _leave_old_views(self) -> None:
        """Moves to a new `space`, with its own bodies and BVH, if any array has been replaced since the last one.

        Otherwise the old Space, which another thread may hold, would get bodies that point into arrays that it lacks.
        """
        old = _arrays_of(self.space, self.frames)
        new = _arrays_of(*self._views())
        if all(before is after for before, after in zip(old, new, strict=True)):
            return
        self._unshare_bodies()
        self._nodes = self._nodes.copy()
        self._body_at_leaf = self._body_at_leaf.copy()
        self.space, self.frames = self._views()

    def _unshare_bodies(self) -> None:
        """Moves the bodies to a copy, if the present `space` has the same array."""
        if self["bodies"] is self.space.bodies:
            self._tables["bodies"].detach()

    def place(self, owners: Ints) -> None:
        """Works out where `owners` and their bodies are, and updates the BVH.

        Each must be listed after its parent. All with new bodies must be among them.
        """
        waiting = self._waiting
        self._waiting = []
        count = sum(map(len, waiting))
        if count > min(len(self._free_leaves), self._inserts_left):
            self._rebuild(owners, waiting[0].start)
            return
        if waiting:
            self._leave_old_views()
            self._inserts_left -= count
        first_leaf = len(self._body_at_leaf)
        for rows in waiting:
            for row in rows:
                leaf = self._free_leaves.pop()
                self["bodies"]["leaf"][row] = leaf
                self._body_at_leaf[leaf - first_leaf] = row
        place_owners(self.space, self.frames, owners, True)

    def place_bodies(self, rows: range) -> None:
        """Works out where the bodies in `rows` are from their local transforms, and updates the BVH."""
        place_bodies(self.space, self.frames, rows.start, rows.stop, True)

    def _rebuild(self, owners: Ints, first_new: int) -> None:
        """Places `owners`, and builds a new BVH over all bodies. Those from row `first_new` on have no box yet."""
        self._unshare_bodies()
        leaves = self._tables["bodies"].used["leaf"]
        live = np.flatnonzero(leaves >= 0)

        # The BVH needs each body's box, so this placing writes to a plain list of boxes, at the body's own row.
        boxes = np.empty((len(leaves), 6))
        old = live[live < first_new]
        boxes[old] = self._nodes[leaves[old]]
        leaves[live] = live
        space, frames = self._views()
        place_owners(space._replace(nodes=boxes), frames, owners, False)

        spare = len(live) // _SPARE_LEAF_SHARE
        self._nodes, order = build_bvh(boxes[live], spare)
        capacity = len(self._nodes) // 2  # The leaves are the second half of the nodes.
        in_leaf_order = live[order]
        leaves[in_leaf_order] = capacity + np.arange(len(live))
        self._body_at_leaf = np.zeros(capacity, np.int64)
        self._body_at_leaf[: len(live)] = in_leaf_order

        first_free = capacity + len(live)
        self._free_leaves = list(reversed(range(first_free, first_free + spare)))
        self._inserts_left = spare
        self.space, self.frames = self._views()
