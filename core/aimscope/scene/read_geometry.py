"""Reads shapes, and the geometry of a primitive or an asset."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from aimscope.definitions.profiles import OBJECT_TYPES, PROFILES
from aimscope.geometry.meshes import Mesh, convex_hull, unit_cylinder
from aimscope.geometry.shapes import Bounds, Shape, ShapeKind, tight_bounds
from aimscope.geometry.space import ONE, ZERO, Floats, Vec3
from aimscope.reading.files import find_path
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.values import show, to_boolean, to_color, to_integer, to_rotator, to_vector
from aimscope.scene.actors import Geometry
from aimscope.scene.mesh_files import CENTIMETRES_PER_UNIT, CONVENTIONS, load_mesh

GEOMETRY_KEYS = ("collision", "visual", "bounds", "profile", "objectType", "blocksVisibility", "color")
_FORMS = ("box", "sphere", "capsule", "cylinder", "convex", "triangles", "mesh")


def _half_extents(node: Node) -> Vec3:
    extents = node.read(to_vector)
    if min(extents) < 0:
        raise node.error(f"Half extents cannot be negative, found {show(node.value)}. To mirror, use a negative scale.")
    return extents


def _radius_and_half_height(node: Node) -> Vec3:
    if not isinstance(node.value, list) or len(node.value) != 2:
        raise node.error(f"Expected [radius, half height], found {show(node.value)}.")
    radius, half_height = (item.non_negative() for item in node.items())
    return (radius, radius, half_height)


def _points(node: Node) -> Floats:
    if not node.items():
        raise node.error("The list of points is empty. Add points, or remove the shape.")
    return np.array([item.read(to_vector) for item in node.items()])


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


class GeometryReader:
    """Mesh files count from `folder`, and each is loaded once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._meshes: dict[tuple[Path, float, str], Mesh] = {}

    def read(self, fields: Fields, asset: Geometry | None = None) -> Geometry:
        """Keys given beside an `asset` override the asset's."""
        geometry = asset or Geometry()
        collision, visual = self._shapes(fields.get("collision")), self._shapes(fields.get("visual"))
        if collision is not None or visual is not None:
            if collision is None:
                collision = asset.shapes if asset else visual or ()
            if visual is None:
                visual = asset.visual if asset else collision
            bounds = asset.bounds if asset and visual is asset.visual else tight_bounds(visual or collision)
            geometry = replace(geometry, shapes=collision, visual=visual, bounds=bounds)

        changes = fields.among(("bounds", "profile", "objectType", "blocksVisibility", "color"))
        if not changes:
            return geometry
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
        return replace(geometry, bounds=bounds, profile=profile, color=fields.read("color", to_color, geometry.color))

    def _shapes(self, node: Node | None) -> tuple[Shape, ...] | None:
        return None if node is None else tuple(map(self._shape, node.one_or_more()))

    def _shape(self, node: Node) -> Shape:
        fields = node.fields(*_FORMS, "location", "rotation", "color", "unit", "up", "doubleSided")
        forms = fields.among(_FORMS)
        if len(forms) != 1:
            found = ", ".join(forms or node.value) or "none"
            raise node.error(f"A shape is exactly one of {', '.join(_FORMS)}; found {found}.")
        value = fields.given[forms[0]]
        size, mesh, double_sided = ONE, None, fields.read("doubleSided", to_boolean, False)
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
                kind, mesh = ShapeKind.TRIANGLES, self._mesh_file(value, fields)
        location, rotation = fields.read("location", to_vector, ZERO), fields.read("rotation", to_rotator, ZERO)
        return Shape(kind, size, mesh, double_sided, location, rotation, fields.read("color", to_color, None))

    def _mesh_file(self, node: Node, fields: Fields) -> Mesh:
        path = find_path(self._folder, node.text())
        if path is None or not path.is_file():
            message = f'There is no mesh file "{node.text()}". Paths count from the scene\'s folder, {self._folder}.'
            raise node.error(message, "missing-file")
        if path.suffix.casefold() not in CONVENTIONS:
            raise node.error(f"{path.name} is not a mesh that Aimscope reads. Export it as {', '.join(CONVENTIONS)}.")
        convention = CONVENTIONS[path.suffix.casefold()]
        if convention is None and len(fields.among(("unit", "up"))) < 2:
            message = f'{path.name} does not say its unit or up axis; cm and Z are assumed. Give "unit" and "up".'
            node.warn("mesh-convention", message)
        unit, up = convention or (1.0, "z")
        if given := fields.get("unit"):
            named = isinstance(given.value, str) and given.value.strip().isalpha()
            unit = CENTIMETRES_PER_UNIT[given.choice(CENTIMETRES_PER_UNIT, "unit")] if named else given.non_negative()
        if given := fields.get("up"):
            up = given.choice(("y", "z"), "up axis")
        if (path, unit, up) not in self._meshes:
            self._meshes[path, unit, up] = node.read(lambda _: load_mesh(path, unit, up))
        return self._meshes[path, unit, up]
