"""Reads one entry of `collision` or `visual`."""

import numpy as np

from aimscope.geometry.meshes import Mesh, convex_hull, unit_cylinder
from aimscope.geometry.shapes import Color, Shape, ShapeKind
from aimscope.geometry.transforms import ONE, ZERO, Floats, Transform, Vec3, compose
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.values import (
    DECIMAL_COMMA,
    show,
    to_boolean,
    to_color,
    to_integer,
    to_rotator,
    to_text,
    to_vector,
)
from aimscope.scene.io.mesh_store import MeshStore

_FORMS = ("box", "sphere", "capsule", "cylinder", "convex", "triangles", "mesh")
_SHAPE_KEYS = (*_FORMS, "location", "rotation", "color", "unit", "up", "part", "doubleSided", "guessed")


def half_extents(node: Node) -> Vec3:
    extents = node.read(to_vector)
    if min(extents) < 0:
        raise node.error(f"Half extents cannot be negative, found {show(node.value)}. To mirror, use a negative scale.")
    return extents


def _radius_and_half_height(node: Node) -> Vec3:
    if not isinstance(node.value, list) or len(node.value) != 2:
        advice = DECIMAL_COMMA if isinstance(node.value, list) and len(node.value) > 2 else ""
        raise node.error(f"Expected [radius, half height], found {show(node.value)}.{advice}")
    radius, half_height = (item.non_negative() for item in node.items())
    return (radius, radius, half_height)


def _points(node: Node) -> Floats:
    if not (items := node.items()):
        raise node.error("The list of points is empty. Add points, or remove the shape.")
    return np.array([item.read(to_vector) for item in items])


def _triangles(fields: Fields) -> Mesh:
    vertices = _points(fields.require("vertices"))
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
    if (shape.location, shape.rotation) != (ZERO, ZERO):
        by = compose(by, Transform(shape.location, shape.rotation))
    return Shape(shape.kind, shape.size, shape.mesh, double_sided, by.location, by.rotation, color)


def read_shape(node: Node, meshes: MeshStore) -> list[Shape]:
    """One, except for the collision of a mesh file."""
    fields = node.fields(*_SHAPE_KEYS)
    forms = fields.among(_FORMS)
    if len(forms) != 1:
        found = ", ".join(forms or map(to_text, node.value)) or "none"
        raise node.error(f"A shape is exactly one of {', '.join(_FORMS)}; found {found}.")
    value = fields.require(forms[0])
    mesh: Mesh | None = None
    size, double_sided = ONE, fields.read("doubleSided", to_boolean, False)
    location, rotation = fields.read("location", to_vector, ZERO), fields.read("rotation", to_rotator, ZERO)
    color = fields.read("color", to_color, None)
    guessed = fields.read("guessed", to_boolean, False)
    match forms[0]:
        case "box":
            kind, size = ShapeKind.BOX, half_extents(value)
        case "sphere":
            kind, size = ShapeKind.SPHERE, (value.non_negative(),) * 3
        case "capsule":
            kind, size = ShapeKind.CAPSULE, _radius_and_half_height(value)
        case "cylinder":
            kind, size, mesh = ShapeKind.HULL, _radius_and_half_height(value), unit_cylinder()
        case "convex":
            kind, mesh = ShapeKind.HULL, convex_hull(_points(value))
        case "triangles":
            inner = value.fields("vertices", "faces", "doubleSided")
            kind, mesh = ShapeKind.TRIANGLES, _triangles(inner)
            double_sided = inner.read("doubleSided", to_boolean, double_sided)
        case _:
            by = Transform(location, rotation)
            return [_moved(shape, by, double_sided, color) for shape in meshes.shapes(value, fields)]
    return [Shape(kind, size, mesh, double_sided, location, rotation, color, guessed)]
