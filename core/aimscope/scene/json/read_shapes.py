"""Reads one entry of `collision` or `visual`."""

import numpy as np

from aimscope.files.nodes import Fields, Node
from aimscope.files.values import (
    DECIMAL_COMMA,
    show,
    to_boolean,
    to_color,
    to_integer,
    to_rotator,
    to_text,
    to_vector,
)
from aimscope.geometry.meshes import Mesh, convex_hull, unit_cylinder
from aimscope.geometry.shapes import Color, Shape, ShapeKind
from aimscope.geometry.transforms import ONE, ZERO, Floats, Transform, Vec3, compose
from aimscope.scene.json.mesh_store import MeshStore

_FORMS = ("box", "sphere", "capsule", "cylinder", "convex", "triangles", "mesh")
_SHAPE_KEYS = (*_FORMS, "location", "rotation", "color", "unit", "up", "part", "doubleSided", "guessed")


def read_half_extents(node: Node) -> Vec3:
    """Reads half the size of a box along each axis. Raises InputError if one is negative."""
    extents = node.read(to_vector)
    if min(extents) < 0:
        raise node.error(f"Half extents cannot be negative, found {show(node.value)}. To mirror, use a negative scale.")
    return extents


def _read_radius_and_half_height(node: Node) -> Vec3:
    """Reads `[radius, half height]`, and returns it as the size of a shape along X, Y and Z."""
    if not isinstance(node.value, list) or len(node.value) != 2:
        advice = DECIMAL_COMMA if isinstance(node.value, list) and len(node.value) > 2 else ""
        raise node.error(f"Expected [radius, half height], found {show(node.value)}.{advice}")
    radius, half_height = (item.non_negative() for item in node.items())
    return (radius, radius, half_height)


def _read_points(node: Node) -> Floats:
    items = node.items()
    if not items:
        raise node.error("The list of points is empty. Add points, or remove the shape.")
    return np.array([item.read(to_vector) for item in items])


def _read_triangles(fields: Fields) -> Mesh:
    """Reads `vertices` and `faces`, where each face is three indices of vertices."""
    vertices = _read_points(fields.require("vertices"))
    faces = []
    for face in fields.require("faces").items():
        corners = [corner.read(to_integer) for corner in face.items()]
        if len(corners) != 3 or not all(0 <= corner < len(vertices) for corner in corners):
            raise face.error(f"Expected three vertex numbers from 0 to {len(vertices) - 1}, found {show(face.value)}.")
        faces.append(corners)
    if not faces:
        raise fields.require("faces").error("The list of faces is empty. Add faces, or remove the shape.")
    return Mesh(vertices, np.array(faces, dtype=np.int64))


def _moved(shape: Shape, by: Transform, double_sided: bool, color: Color | None) -> Shape:
    """Returns a shape of a mesh file, moved `by` the entry that names the file, and with its sides and colour."""
    if (shape.location, shape.rotation) != (ZERO, ZERO):
        by = compose(by, Transform(shape.location, shape.rotation))
    return Shape(shape.kind, shape.size, shape.mesh, double_sided, by.location, by.rotation, color)


def read_shape(node: Node, meshes: MeshStore) -> list[Shape]:
    """Reads one entry of `collision` or `visual`. Raises InputError.

    It gives one shape, except for a mesh file, whose collision may be any number of them.
    """
    if isinstance(node.value, Shape):  # A saved audit stores its triangles in a form of its own.
        return [node.value]
    fields = node.fields(*_SHAPE_KEYS)
    forms = fields.among(_FORMS)
    if len(forms) != 1:
        found = ", ".join(forms or map(to_text, node.value)) or "none"
        raise node.error(f"A shape is exactly one of {', '.join(_FORMS)}; found {found}.")
    value = fields.require(forms[0])
    double_sided = fields.read("doubleSided", to_boolean, False)
    location = fields.read("location", to_vector, ZERO)
    rotation = fields.read("rotation", to_rotator, ZERO)
    color = fields.read("color", to_color, None)
    guessed = fields.read("guessed", to_boolean, False)
    size = ONE
    mesh: Mesh | None = None
    match forms[0]:
        case "box":
            kind = ShapeKind.BOX
            size = read_half_extents(value)
        case "sphere":
            kind = ShapeKind.SPHERE
            radius = value.non_negative()
            size = (radius, radius, radius)
        case "capsule":
            kind = ShapeKind.CAPSULE
            size = _read_radius_and_half_height(value)
        case "cylinder":
            kind = ShapeKind.HULL
            size = _read_radius_and_half_height(value)
            mesh = unit_cylinder()
        case "convex":
            kind = ShapeKind.HULL
            mesh = convex_hull(_read_points(value))
        case "triangles":
            kind = ShapeKind.TRIANGLES
            inner = value.fields("vertices", "faces", "doubleSided")
            mesh = _read_triangles(inner)
            double_sided = inner.read("doubleSided", to_boolean, double_sided)
        case _:
            by = Transform(location, rotation)
            return [_moved(shape, by, double_sided, color) for shape in meshes.shapes(value, fields)]
    return [Shape(kind, size, mesh, double_sided, location, rotation, color, guessed)]
