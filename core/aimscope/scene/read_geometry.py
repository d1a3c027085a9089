"""Reads shapes, and the geometry of a primitive or an asset."""

import numpy as np

from aimscope.definitions.profiles import OBJECT_TYPES, PROFILES
from aimscope.geometry.meshes import Mesh, convex_hull, unit_cylinder
from aimscope.geometry.shapes import Bounds, Color, Shape, ShapeKind, tight_bounds
from aimscope.geometry.space import ONE, ZERO, Floats, Transform, Vec3
from aimscope.reading.limits import HULL_POINTS, PLACED_TRIANGLES, SHAPES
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
from aimscope.scene.actors import Geometry
from aimscope.scene.mesh_store import MeshStore
from aimscope.scene.rotations import placed_under
from aimscope.scene.simple_collision import COLLISION_SOURCES, derived_collision, points_to_derive
from aimscope.scene.sizes import triangles_in

GEOMETRY_KEYS = ("collision", "collisionFrom", "visual", "bounds", "profile", "objectType", "blocksVisibility", "color")
_SETTING_KEYS = GEOMETRY_KEYS[3:]
_NOTHING = Geometry()
_FORMS = ("box", "sphere", "capsule", "cylinder", "convex", "triangles", "mesh")
_SHAPE_KEYS = (*_FORMS, "location", "rotation", "color", "unit", "up", "part", "doubleSided")


def _half_extents(node: Node) -> Vec3:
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
        by = placed_under(by, Transform(shape.location, shape.rotation))
    return Shape(shape.kind, shape.size, shape.mesh, double_sided, by.location, by.rotation, color)


def _with_settings(fields: Fields, geometry: Geometry) -> Geometry:
    bounds, profile = geometry.bounds, geometry.profile
    if node := fields.get("bounds"):
        box = node.fields("center", "extent")
        bounds = Bounds(box.read("center", to_vector, ZERO), _half_extents(box.require("extent")))
    if node := fields.get("profile"):
        profile = PROFILES[node.choice(PROFILES, "collision profile")]
    if node := fields.get("objectType"):
        object_type = node.choice(OBJECT_TYPES, "object type")
        profile = profile._replace(object_type=profile.object_type and object_type)
    if node := fields.get("blocksVisibility"):
        profile = profile._replace(blocks_visibility=node.read(to_boolean))
    color = fields.read("color", to_color, geometry.color)
    return Geometry(geometry.shapes, geometry.visual, bounds, profile, color, geometry.placeholder)


class GeometryReader:
    def __init__(self, meshes: MeshStore) -> None:
        self.meshes = meshes
        self._derived: dict[tuple[tuple[Shape, ...], str], tuple[Shape, ...]] = {}
        self._bounds: dict[tuple[Shape, ...], Bounds] = {}
        # One actor or asset can ask for too much work by itself, before the scene's totals are known.
        self._shapes_made = self._triangles_measured = self._hull_points = 0

    def read(self, fields: Fields, asset: Geometry | None = None) -> Geometry:
        """Keys given beside an `asset` override the asset's."""
        geometry = self._with_shapes(fields, asset)
        if fields.among(_SETTING_KEYS):
            geometry = _with_settings(fields, geometry)
        if asset and (user := fields.get("asset")) and not fields.among(("collision", "collisionFrom")):
            self.meshes.warn_if_bare(asset, geometry.profile, user)
        return geometry

    def _count(self, shapes: int, node: Node) -> None:
        self._shapes_made += shapes
        node.within(SHAPES, self._shapes_made)

    def _derive(self, shapes: tuple[Shape, ...], node: Node) -> tuple[Shape, ...]:
        source = node.choice(COLLISION_SOURCES, "source of collision")
        if (shapes, source) not in self._derived:
            self._hull_points += points_to_derive(shapes, source)
            node.within(HULL_POINTS, self._hull_points)
            self._measure(shapes, node)  # Counts the triangles that a box would be derived from.
            self._derived[shapes, source] = derived_collision(shapes, source)
        return self._derived[shapes, source]

    def _measure(self, shapes: tuple[Shape, ...], node: Node) -> Bounds:
        if len(shapes) == 1 and shapes[0].kind is ShapeKind.BOX:
            return tight_bounds(shapes)
        if shapes not in self._bounds:
            self._triangles_measured += triangles_in(shapes)
            node.within(PLACED_TRIANGLES, self._triangles_measured)
            self._bounds[shapes] = tight_bounds(shapes)
        return self._bounds[shapes]

    def _with_shapes(self, fields: Fields, asset: Geometry | None) -> Geometry:
        base, own_visual = asset or _NOTHING, self._shapes(fields.get("visual"))
        visual, source = own_visual, fields.get("collisionFrom")
        if source:
            if visual is None:
                self._count(len(base.visual), source)
                # A copy, so that the mesh no longer counts as one whose collision is still to be chosen.
                visual = (*asset.visual,) if asset else self._shapes(fields.get("collision")) or ()
            collision = self._derive(visual or base.visual, source)
        elif (given := self._shapes(fields.get("collision"))) is not None:
            collision = given
        elif visual is not None:
            collision = asset.shapes if asset else visual
        else:
            return base
        if visual is None:
            visual = asset.visual if asset else collision
        bounds = asset.bounds if asset and own_visual is None else self._measure(visual or collision, fields.node)
        return Geometry(collision, visual, bounds, base.profile, base.color, base.placeholder)

    def _shapes(self, node: Node | None) -> tuple[Shape, ...] | None:
        if node is None:
            return None
        shapes: list[Shape] = []
        for item in node.one_or_more():
            shapes += (made := self._shape(item))
            self._count(len(made), item)
        return tuple(shapes)

    def _shape(self, node: Node) -> list[Shape]:
        """One, except for the collision of a mesh file."""
        fields = node.fields(*_SHAPE_KEYS)
        forms = fields.among(_FORMS)
        if len(forms) != 1:
            found = ", ".join(forms or map(to_text, node.value)) or "none"
            raise node.error(f"A shape is exactly one of {', '.join(_FORMS)}; found {found}.")
        value = fields.require(forms[0])
        size, mesh, double_sided = ONE, None, fields.read("doubleSided", to_boolean, False)
        location, rotation = fields.read("location", to_vector, ZERO), fields.read("rotation", to_rotator, ZERO)
        color = fields.read("color", to_color, None)
        match forms[0]:
            case "box":
                kind, size = ShapeKind.BOX, _half_extents(value)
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
                return [_moved(shape, by, double_sided, color) for shape in self.meshes.shapes(value, fields)]
        return [Shape(kind, size, mesh, double_sided, location, rotation, color)]
