"""Reads the meshes that an FBX file's nodes place."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from aimscope.files.limits import FILE_PARTS, NESTING
from aimscope.files.meshes.fbx_records import Record, read_records
from aimscope.files.meshes.fbx_transforms import ROOT, Frame, Properties, frame_under, geometric_matrix, to_metres_y_up
from aimscope.files.meshes.source import COLLISION_NAME, MeshError, MeshSource, Polygons, cut_short

_ROOT_ID = 0
_CURVED_SURFACES = ("Nurbs", "NurbsSurface", "TrimNurbsSurface", "Patch")


class _Inherited(NamedTuple):
    """What a node takes from its ancestors."""

    frame: Frame = ROOT
    depth: int = 0
    lod_group: str = ""
    is_coarse: bool = False


def _properties(*owners: Record) -> Properties:
    """Returns the properties of the records by name, where a later record's replace an earlier one's."""
    properties = {}
    for owner in owners:
        for record in owner.below("Properties70", "P"):
            # Each has a name, two types and flags before its values.
            properties[record.values[0]] = record.values[4:]
    return properties


def _name(record: Record) -> str:
    """Returns an object's name without its class and its namespaces, as Unreal imports it."""
    return str(record.values[1]).rpartition(":")[2]


def _subclass(record: Record) -> str:
    """Returns what kind of object a record is within its class, such as "Mesh", or "" if it does not say."""
    return str(record.values[2]) if len(record.values) > 2 else ""


def _array_in(geometry: Record, key: str) -> Any:
    """Returns the array that a geometry holds under a key, or an empty one."""
    return next((record.values[0] for record in geometry.below(key) if record.values), np.empty(0))


def _polygons(name: str, geometry: Record) -> Polygons:
    points = _array_in(geometry, "Vertices")
    listed = _array_in(geometry, "PolygonVertexIndex")
    # The last corner of each polygon is written with its bits inverted.
    corners = listed.astype(np.int64)
    if len(points) % 3 or (len(corners) and corners[-1] >= 0):
        raise MeshError(f'the mesh "{name}" ends in the middle of a vertex or a polygon')
    sizes = np.diff(np.flatnonzero(corners < 0), prepend=-1)
    return Polygons(name, points.astype(np.float64).reshape(-1, 3), np.where(corners < 0, ~corners, corners), sizes)


class _Hierarchy:
    """The objects of one file, by what they are connected to."""

    def __init__(self, top: Record) -> None:
        objects: dict[object, Record] = {}
        for listing in top.below("Objects"):
            objects.update((record.values[0], record) for record in listing.children if record.values)
        self._children: dict[object, dict[object, Record]] = defaultdict(dict)
        for connection in top.below("Connections", "C"):
            kind, child, parent, *_ = connection.values
            if kind == "OO" and child in objects:
                self._children[parent][child] = objects[child]
        if not any(top.below("Connections")) or (objects and not self._children):
            raise cut_short("it lacks the connections that place its objects")
        templates: list[Record] = []
        for object_type in top.below("Definitions", "ObjectType"):
            if object_type.values == ["Model"]:
                templates += object_type.below("PropertyTemplate")
        self._defaults = _properties(*templates)
        self._node_count = 0

    def children_of(self, parent: object, kind: str) -> list[Record]:
        """Returns the objects of one class, such as "Model", that are connected to the id `parent`."""
        return [child for child in self._children[parent].values() if child.name == kind]

    def walk(self, node: Record, inherited: _Inherited) -> Iterator[tuple[Record, Properties, _Inherited]]:
        """Yields a node and its descendants, each with its properties, its frame and its level of detail."""
        self._node_count += 1
        FILE_PARTS.check(self._node_count)
        NESTING.check(inherited.depth)
        properties = {**self._defaults, **_properties(node)}
        own = inherited._replace(frame=frame_under(inherited.frame, properties), depth=inherited.depth + 1)
        yield node, properties, own
        attributes = self.children_of(node.values[0], "NodeAttribute")
        is_lod_group = any(_subclass(record) == "LodGroup" for record in (node, *attributes))
        for child in self.children_of(node.values[0], "Model"):
            if is_lod_group and not COLLISION_NAME.match(_name(child)):
                yield from self.walk(child, own._replace(lod_group=_name(node)))
                own = own._replace(is_coarse=True)
            else:
                yield from self.walk(child, own)


def read_fbx(source: MeshSource) -> Iterator[Polygons]:
    """Yields each mesh that an FBX file places, with a matrix to metres with Y up whatever the file states.

    Raises MeshError or PastLimitError.
    """
    top = read_records(source)
    hierarchy = _Hierarchy(top)
    from_file = to_metres_y_up(_properties(*top.below("GlobalSettings")))
    nodes = chain.from_iterable(hierarchy.walk(root, _Inherited()) for root in hierarchy.children_of(_ROOT_ID, "Model"))
    for node, properties, placement in nodes:
        for geometry in hierarchy.children_of(node.values[0], "Geometry"):
            if _subclass(geometry) in _CURVED_SURFACES:
                source.passed_over.append(f'the curved surface "{_name(node)}"')
            elif _subclass(geometry) == "Mesh":
                matrix = from_file @ placement.frame.matrix @ geometric_matrix(properties)
                polygons = _polygons(_name(node), geometry)
                yield polygons._replace(matrix=matrix, group=placement.lod_group, is_coarse=placement.is_coarse)
