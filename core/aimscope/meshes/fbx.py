"""Reads the meshes that an FBX file's nodes place."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from aimscope.meshes.fbx_records import Record, read_records
from aimscope.meshes.fbx_transforms import ROOT, Frame, Properties, frame_under, geometric_matrix, to_metres_y_up
from aimscope.meshes.source import COLLISION_NAME, MeshError, MeshSource, Polygons, cut_short
from aimscope.reading.limits import FILE_PARTS, NESTING

_ROOT_ID = 0
_CURVED_SURFACES = ("Nurbs", "NurbsSurface", "TrimNurbsSurface", "Patch")


class _Above(NamedTuple):
    """What a node takes from its ancestors."""

    frame: Frame = ROOT
    depth: int = 0
    lod_group: str = ""
    is_coarse: bool = False


def _properties(*owners: Record) -> Properties:
    """A later owner's replace an earlier one's. Each `P` has a name, two types and flags before its values."""
    return {each.values[0]: each.values[4:] for owner in owners for each in owner.below("Properties70", "P")}


def _name(record: Record) -> str:
    """Without its class and its namespaces, as Unreal imports it."""
    return str(record.values[1]).rpartition(":")[2]


def _subclass(record: Record) -> str:
    return str(record.values[2]) if len(record.values) > 2 else ""


def _polygons(name: str, geometry: Record) -> Polygons:
    points, listed = (
        next((each.values[0] for each in geometry.below(key) if each.values), np.empty(0))
        for key in ("Vertices", "PolygonVertexIndex")
    )
    # The last corner of each polygon is written with its bits inverted.
    corners = listed.astype(np.int64)
    if len(points) % 3 or (len(corners) and corners[-1] >= 0):
        raise MeshError(f'the mesh "{name}" ends in the middle of a vertex or a polygon')
    sizes = np.diff(np.flatnonzero(corners < 0), prepend=-1)
    return Polygons(name, points.astype(np.float64).reshape(-1, 3), np.where(corners < 0, ~corners, corners), sizes)


class _Hierarchy:
    """The objects of one file, by what they are connected to."""

    def __init__(self, top: Record) -> None:
        objects = {each.values[0]: each for listing in top.below("Objects") for each in listing.children if each.values}
        self._children: dict[object, dict[object, Record]] = defaultdict(dict)
        for kind, child, parent, *_ in (each.values for each in top.below("Connections", "C")):
            if kind == "OO" and child in objects:
                self._children[parent][child] = objects[child]
        if not any(top.below("Connections")) or (objects and not self._children):
            raise cut_short("it lacks the connections that place its objects")
        types = (each for each in top.below("Definitions", "ObjectType") if each.values == ["Model"])
        self._defaults = _properties(*chain.from_iterable(each.below("PropertyTemplate") for each in types))
        self._nodes = 0

    def under(self, parent: object, kind: str) -> list[Record]:
        return [each for each in self._children[parent].values() if each.name == kind]

    def walk(self, node: Record, above: _Above) -> Iterator[tuple[Record, Properties, _Above]]:
        """A node and its descendants, each with its properties and its own place."""
        self._nodes += 1
        FILE_PARTS.check(self._nodes)
        NESTING.check(above.depth)
        properties = {**self._defaults, **_properties(node)}
        own = above._replace(frame=frame_under(above.frame, properties), depth=above.depth + 1)
        yield node, properties, own
        is_lod_group = "LodGroup" in map(_subclass, (node, *self.under(node.values[0], "NodeAttribute")))
        for child in self.under(node.values[0], "Model"):
            if is_lod_group and not COLLISION_NAME.match(_name(child)):
                yield from self.walk(child, own._replace(lod_group=_name(node)))
                own = own._replace(is_coarse=True)
            else:
                yield from self.walk(child, own)


def read_fbx(source: MeshSource) -> Iterator[Polygons]:
    """In metres with Y up, whatever the file states."""
    top = read_records(source)
    hierarchy, from_file = _Hierarchy(top), to_metres_y_up(_properties(*top.below("GlobalSettings")))
    nodes = chain.from_iterable(hierarchy.walk(root, _Above()) for root in hierarchy.under(_ROOT_ID, "Model"))
    for node, properties, place in nodes:
        for geometry in hierarchy.under(node.values[0], "Geometry"):
            if _subclass(geometry) in _CURVED_SURFACES:
                source.passed_over.append(f'the curved surface "{_name(node)}"')
            elif _subclass(geometry) == "Mesh":
                matrix = from_file @ place.frame.matrix @ geometric_matrix(properties)
                part = _polygons(_name(node), geometry)
                yield part._replace(matrix=matrix, group=place.lod_group, is_coarse=place.is_coarse)
