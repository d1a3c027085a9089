"""Simple collision: from a mesh file's UBX_, USP_, UCP_ and UCX_ nodes, or derived from visual shapes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aimscope.files.limits import FILE_PARTS
from aimscope.files.meshes.mesh_files import MeshNode, welded
from aimscope.files.meshes.pieces import pieces_of
from aimscope.files.meshes.source import COLLISION_NAME
from aimscope.geometry.meshes import Mesh, convex_hull, unit_box
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import Floats, as_vec3, rotation_matrix, rotator_of

COLLISION_SOURCES = ("none", "box", "hull", "triangles")
ROUND_KINDS = (ShapeKind.SPHERE, ShapeKind.CAPSULE)
ROUND_STEP_DEGREES = 22.5
"""The step in pitch and in yaw between the points that stand for a sphere or a capsule."""
_POINTS_OF = {ShapeKind.BOX: 8, ShapeKind.SPHERE: 288, ShapeKind.CAPSULE: 288}
_SIDE_COSINE = 0.5
"""A face of a box is one of its sides if the cosine between its normal and the top's is below this."""


def visual_mesh(nodes: Sequence[MeshNode]) -> Mesh | None:
    """Returns the nodes of a mesh file that are not collision, welded into one mesh, or None if it has none."""
    drawn = [node for node in nodes if not COLLISION_NAME.match(node.name)]
    return welded(drawn) if drawn else None


def _frame(z_axis: Floats, toward: Floats) -> Floats:
    """Returns axes, as columns, whose Z is `z_axis` and whose X is as near to `toward` as it can be."""
    x = toward - z_axis * (toward @ z_axis)
    x = x / np.linalg.norm(x)
    return np.column_stack([x, np.cross(z_axis, x), z_axis])


def _span(points: Floats, frame: Floats) -> tuple[Floats, Floats]:
    """Returns the centre and the half extents of the box around the points that has the axes of `frame`."""
    local = points @ frame
    return frame @ (local.min(axis=0) + local.max(axis=0)) / 2, np.ptp(local, axis=0) / 2


def _box(mesh: Mesh) -> Shape:
    """Returns the box that a UBX_ mesh stands for: along its own faces, or unturned if that is no larger."""
    normals = convex_hull(mesh.vertices).face_normals()
    top = normals[normals[:, 2].argmax()]
    sides = normals[(np.abs(normals @ top) < _SIDE_COSINE) & normals.any(axis=1)]
    frames = [np.eye(3)]
    if len(sides) and top.any():
        frames.append(_frame(top, sides[sides[:, 0].argmax()]))

    def volume_in(frame: Floats) -> float:
        """Returns an eighth of the volume of the box with those axes, rounded so that equal boxes tie."""
        _, extent = _span(mesh.vertices, frame)
        return round(float(extent.prod()), 6)

    frame = min(frames, key=volume_in)
    center, extent = _span(mesh.vertices, frame)
    return Shape(ShapeKind.BOX, as_vec3(extent), location=as_vec3(center), rotation=rotator_of(frame))


def _sphere(mesh: Mesh) -> Shape:
    """Returns the sphere that a USP_ mesh stands for."""
    center, _ = _span(mesh.vertices, np.eye(3))
    radius = float(np.linalg.norm(mesh.vertices - center, axis=1).max())
    return Shape(ShapeKind.SPHERE, (radius, radius, radius), location=as_vec3(center))


def _capsule(mesh: Mesh) -> Shape:
    """Returns the capsule that a UCP_ mesh stands for."""
    centred = mesh.vertices - mesh.vertices.mean(axis=0)
    # The spread is equal across a capsule, so its axis is the odd one of the three, whether it is long or stubby.
    spreads, directions = np.linalg.eigh(centred.T @ centred)
    odd = 2 if spreads[2] - spreads[1] >= spreads[1] - spreads[0] else 0
    frame = _frame(directions[:, odd], directions[:, 1])
    center, extent = _span(mesh.vertices, frame)
    radius = float(np.linalg.norm(((mesh.vertices - center) @ frame)[:, :2], axis=1).max())
    size = (radius, radius, max(radius, float(extent[2])))
    return Shape(ShapeKind.CAPSULE, size, location=as_vec3(center), rotation=rotator_of(frame))


def simple_collision(nodes: Sequence[MeshNode]) -> tuple[Shape, ...]:
    """Returns the collision shapes that a mesh file's UBX_, USP_, UCP_ and UCX_ nodes stand for.

    A UCX_ node gives one hull for each solid in it. Raises ValueError with advice.
    """
    fits = {"UBX": _box, "USP": _sphere, "UCP": _capsule}
    shapes: list[Shape] = []
    for node in nodes:
        if not COLLISION_NAME.match(node.name):
            continue
        if fit := fits.get(node.name[:3].upper()):
            shapes.append(fit(welded([node])))
        else:
            pieces = pieces_of(node.mesh)
            FILE_PARTS.check(len(shapes) + len(pieces))
            shapes += [Shape(ShapeKind.HULL, mesh=convex_hull(piece)) for piece in pieces]
    return tuple(shapes)


def surface_points(shape: Shape) -> Floats:
    """Returns a placed shape's vertices as (n, 3), or a fixed grid of points on a sphere or a capsule."""
    if shape.kind in ROUND_KINDS:
        pitch, yaw = np.radians(np.mgrid[-90:91:ROUND_STEP_DEGREES, 0:360:ROUND_STEP_DEGREES].reshape(2, -1))
        ball = np.column_stack([np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), np.sin(pitch)])
        radius = min(shape.size[0], shape.size[2])
        points = np.concatenate([ball * radius + (0, 0, side * (shape.size[2] - radius)) for side in (-1, 1)])
    else:
        points = (shape.mesh or unit_box()).vertices * shape.size
    return np.asarray(points @ rotation_matrix(shape.rotation).T + shape.location)


def _as_triangles(shape: Shape) -> Shape:
    """Returns a shape as a triangle mesh with the same surface, or nearly so if it is round."""
    if shape.mesh is not None:
        return replace(shape, kind=ShapeKind.TRIANGLES)
    return Shape(ShapeKind.TRIANGLES, mesh=convex_hull(surface_points(shape)))


def points_to_derive(visual: Sequence[Shape], source: str) -> int:
    """Returns how many points `derived_collision` would make hulls of, given the same arguments."""
    if source not in ("hull", "triangles"):
        return 0
    count = sum(_POINTS_OF.get(shape.kind, 0) for shape in visual)
    if source == "hull":
        count += sum(len(shape.mesh.vertices) for shape in visual if shape.mesh)
    return count


def derived_collision(visual: Sequence[Shape], source: str) -> tuple[Shape, ...]:
    """Returns collision shapes made from the visual shapes, in the way that `source` names.

    "box" gives one axis-aligned box around them all, "hull" one hull, "triangles" a mesh for each, and "none" nothing.
    """
    if source == "none" or not visual:
        return ()
    if source == "box":
        center, extent = tight_bounds(visual)
        return (Shape(ShapeKind.BOX, extent, location=center),)
    if source == "hull":
        points = np.concatenate([surface_points(shape) for shape in visual])
        return (Shape(ShapeKind.HULL, mesh=convex_hull(points)),)
    return tuple(_as_triangles(shape) for shape in visual)
