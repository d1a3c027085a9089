"""Reads the geometry of a primitive or an asset."""

from collections.abc import Mapping
from dataclasses import replace

from aimscope.definitions.profiles import OBJECT_TYPES, PROFILES, Profile
from aimscope.geometry.shapes import Bounds, Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import ZERO
from aimscope.meshes.simple_collision import COLLISION_SOURCES, derived_collision, points_to_derive
from aimscope.reading.limits import HULL_POINTS, PLACED_TRIANGLES, SHAPES
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.values import to_boolean, to_color, to_vector
from aimscope.scene.actors import Geometry
from aimscope.scene.io.budget import triangles_in
from aimscope.scene.io.mesh_store import MeshStore
from aimscope.scene.io.read_shapes import half_extents, read_shape

SETTING_KEYS = ("bounds", "profile", "objectType", "blocksVisibility", "blocksPawn", "color")
GEOMETRY_KEYS = ("collision", "collisionFrom", "visual", *SETTING_KEYS)
_NOTHING = Geometry()


def _with_settings(fields: Fields, geometry: Geometry, profiles: Mapping[str, Profile]) -> Geometry:
    bounds, profile = geometry.bounds, geometry.profile
    if node := fields.get("bounds"):
        box = node.fields("center", "extent")
        bounds = Bounds(box.read("center", to_vector, ZERO), half_extents(box.require("extent")))
    if node := fields.get("profile"):
        profile = profiles[node.choice(profiles, "collision profile")]
    if node := fields.get("objectType"):
        object_type = node.choice(OBJECT_TYPES, "object type")
        profile = profile._replace(object_type=profile.object_type and object_type)
    if node := fields.get("blocksVisibility"):
        profile = profile._replace(blocks_visibility=node.read(to_boolean))
    if node := fields.get("blocksPawn"):
        profile = profile._replace(blocks_pawn=node.read(to_boolean))
    if profile != profiles.get(profile.name, profile):
        profile = profile._replace(name="Custom")
    return replace(geometry, bounds=bounds, profile=profile, color=fields.read("color", to_color, geometry.color))


class GeometryReader:
    """Reads geometry, and counts the work that it asks for against the limits."""

    def __init__(self, meshes: MeshStore, profiles: Mapping[str, Profile] = PROFILES) -> None:
        self.meshes, self.profiles = meshes, profiles
        self._derived: dict[tuple[tuple[Shape, ...], str], tuple[Shape, ...]] = {}
        self._bounds: dict[tuple[Shape, ...], Bounds] = {}
        # One actor or asset can ask for too much work by itself, before the scene's totals are known.
        self._shapes_made = self._triangles_measured = self._hull_points = 0

    def read(self, fields: Fields, asset: Geometry | None = None) -> Geometry:
        """Keys given beside an `asset` override the asset's."""
        geometry = self.with_settings(fields, self._with_shapes(fields, asset))
        if asset and (user := fields.get("asset")) and not fields.among(("collision", "collisionFrom")):
            self.meshes.warn_if_bare(asset, geometry.profile, user)
        return geometry

    def with_settings(self, fields: Fields, geometry: Geometry) -> Geometry:
        return _with_settings(fields, geometry, self.profiles) if fields.among(SETTING_KEYS) else geometry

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
        gaps = base.gaps if collision is base.shapes else ()
        placeholder = base.placeholder or any(shape.guessed for shape in collision)
        return Geometry(
            collision, visual, bounds, base.profile, base.color, placeholder, base.asset, base.instances, gaps
        )

    def _shapes(self, node: Node | None) -> tuple[Shape, ...] | None:
        if node is None:
            return None
        shapes: list[Shape] = []
        for item in node.one_or_more():
            shapes += (made := read_shape(item, self.meshes))
            self._count(len(made), item)
        return tuple(shapes)
