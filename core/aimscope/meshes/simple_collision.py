"""Simple collision: from a mesh file's UBX_, USP_, UCP_ and UCX_ nodes, or derived from visual shapes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aimscope.geometry.meshes import Mesh, convex_hull, unit_box
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import Floats, as_vec3, rotation_matrix, rotator_of
from aimscope.meshes.mesh_files import MeshPart, welded
from aimscope.meshes.pieces import pieces_of
from aimscope.meshes.source import COLLISION_NAME
from aimscope.reading.limits import FILE_PARTS

COLLISION_SOURCES = ("none", "box", "hull", "triangles")
_POINTS_OF = {ShapeKind.BOX: 8, ShapeKind.SPHERE: 288, ShapeKind.CAPSULE: 288}


def visual_mesh(parts: Sequence[MeshPart]) -> Mesh | None:
    """The parts of a mesh file that are drawn, as one mesh."""
    drawn = [part for part in parts if not COLLISION_NAME.match(part.name)]
    return welded(drawn) if drawn else None


def _frame(first: Floats, toward: Floats) -> Floats:
    """Axes whose Z is `first`, and whose X is as near to `toward` as it can be."""
    x = toward - first * (toward @ first)
    x = x / np.linalg.norm(x)
    return np.column_stack([x, np.cross(first, x), first])


def _span(points: Floats, frame: Floats) -> tuple[Floats, Floats]:
    local = points @ frame
    return frame @ (local.min(axis=0) + local.max(axis=0)) / 2, np.ptp(local, axis=0) / 2


def _box(mesh: Mesh) -> Shape:
    normals = convex_hull(mesh.vertices).face_normals()
    top = normals[normals[:, 2].argmax()]
    sides = normals[(np.abs(normals @ top) < 0.5) & normals.any(axis=1)]
    frames = [np.eye(3), *([_frame(top, sides[sides[:, 0].argmax()])] if len(sides) and top.any() else [])]
    frame = min(frames, key=lambda each: round(float(_span(mesh.vertices, each)[1].prod()), 6))
    center, extent = _span(mesh.vertices, frame)
    return Shape(ShapeKind.BOX, as_vec3(extent), location=as_vec3(center), rotation=rotator_of(frame))


def _sphere(mesh: Mesh) -> Shape:
    center, _ = _span(mesh.vertices, np.eye(3))
    radius = float(np.linalg.norm(mesh.vertices - center, axis=1).max())
    return Shape(ShapeKind.SPHERE, (radius, radius, radius), location=as_vec3(center))


def _capsule(mesh: Mesh) -> Shape:
    centred = mesh.vertices - mesh.vertices.mean(axis=0)
    # The spread is equal across a capsule, so its axis is the odd one of the three, whether it is long or stubby.
    spreads, directions = np.linalg.eigh(centred.T @ centred)
    odd = 2 if spreads[2] - spreads[1] >= spreads[1] - spreads[0] else 0
    frame = _frame(directions[:, odd], directions[:, 1])
    center, extent = _span(mesh.vertices, frame)
    radius = float(np.linalg.norm(((mesh.vertices - center) @ frame)[:, :2], axis=1).max())
    size = (radius, radius, max(radius, float(extent[2])))
    return Shape(ShapeKind.CAPSULE, size, location=as_vec3(center), rotation=rotator_of(frame))


def simple_collision(parts: Sequence[MeshPart]) -> tuple[Shape, ...]:
    """The shapes of a mesh file's collision parts, such as `UCX_`. Raises ValueError with advice."""
    fits = {"UBX": _box, "USP": _sphere, "UCP": _capsule}
    shapes: list[Shape] = []
    for part in (each for each in parts if COLLISION_NAME.match(each.name)):
        if fit := fits.get(part.name[:3].upper()):
            shapes.append(fit(welded([part])))
        else:
            FILE_PARTS.check(len(shapes) + len(pieces := pieces_of(part.mesh)))
            shapes += [Shape(ShapeKind.HULL, mesh=convex_hull(piece)) for piece in pieces]
    return tuple(shapes)


def surface_points(shape: Shape) -> Floats:
    """Points on a shape, from which a hull or a box around it can be made."""
    if shape.kind in (ShapeKind.SPHERE, ShapeKind.CAPSULE):
        pitch, yaw = np.radians(np.mgrid[-90:91:22.5, 0:360:22.5].reshape(2, -1))
        ball = np.column_stack([np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), np.sin(pitch)])
        radius = min(shape.size[0], shape.size[2])
        points = np.concatenate([ball * radius + (0, 0, side * (shape.size[2] - radius)) for side in (-1, 1)])
    else:
        points = (shape.mesh or unit_box()).vertices * shape.size
    return np.asarray(points @ rotation_matrix(shape.rotation).T + shape.location)


def _as_triangles(shape: Shape) -> Shape:
    if shape.mesh is not None:
        return replace(shape, kind=ShapeKind.TRIANGLES)
    return Shape(ShapeKind.TRIANGLES, mesh=convex_hull(surface_points(shape)))


def points_to_derive(visual: Sequence[Shape], source: str) -> int:
    """How many points `derived_collision` would make hulls of."""
    if source not in ("hull", "triangles"):
        return 0
    of_meshes = sum(len(shape.mesh.vertices) for shape in visual if shape.mesh) if source == "hull" else 0
    return of_meshes + sum(_POINTS_OF.get(shape.kind, 0) for shape in visual)


def derived_collision(visual: Sequence[Shape], source: str) -> tuple[Shape, ...]:
    """Collision made from the visual shapes. `source` is one of COLLISION_SOURCES."""
    if source == "none" or not visual:
        return ()
    if source == "box":
        center, extent = tight_bounds(visual)
        return (Shape(ShapeKind.BOX, extent, location=center),)
    if source == "hull":
        return (Shape(ShapeKind.HULL, mesh=convex_hull(np.concatenate([surface_points(each) for each in visual]))),)
    return tuple(map(_as_triangles, visual))
