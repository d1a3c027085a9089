"""Reads the geometry of a primitive or an asset."""

from collections.abc import Mapping
from dataclasses import replace

from aimscope.files.limits import HULL_POINTS, PLACED_TRIANGLES, SHAPES
from aimscope.files.meshes.simple_collision import COLLISION_SOURCES, derived_collision, points_to_derive
from aimscope.files.nodes import Fields, Node
from aimscope.files.values import to_boolean, to_color, to_vector
from aimscope.geometry.shapes import Bounds, Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import ZERO
from aimscope.scene.actors import Geometry
from aimscope.scene.channels import CHANNELS, GAME_CHANNELS
from aimscope.scene.definitions.profiles import CAMERA, OBJECT_TYPES, PROFILES, Profile
from aimscope.scene.json.budget import triangles_in
from aimscope.scene.json.mesh_store import MeshStore
from aimscope.scene.json.read_shapes import read_half_extents, read_shape

_SETTING_KEYS = ("bounds", "profile", "objectType", "blocksVisibility", "blocksPawn", "otherChannels", "color")
GEOMETRY_KEYS = ("collision", "collisionFrom", "visual", *_SETTING_KEYS)
_NOTHING = Geometry()


def _read_bounds(node: Node) -> Bounds:
    fields = node.fields("center", "extent")
    return Bounds(fields.read("center", to_vector, ZERO), read_half_extents(fields.require("extent")))


def _changed_profile(fields: Fields, profile: Profile, profiles: Mapping[str, Profile]) -> Profile:
    """Returns the profile that `fields` name, or else `profile`, with their changes. A changed one is named Custom."""
    if node := fields.get("profile"):
        profile = profiles[node.choice(profiles, "collision profile")]
    if node := fields.get("objectType"):
        object_type = node.choice(OBJECT_TYPES, "object type")
        if profile.object_type:  # An object type alone does not switch collision on.
            profile = profile._replace(object_type=object_type)
    if node := fields.get("blocksVisibility"):
        profile = profile._replace(blocks_visibility=node.read(to_boolean))
    if node := fields.get("blocksPawn"):
        profile = profile._replace(blocks_pawn=node.read(to_boolean))
    if node := fields.get("otherChannels"):
        named = {name.choice((CAMERA, *GAME_CHANNELS), "collision channel") for name in node.one_or_more()}
        profile = profile._replace(other_channels=tuple(name for name in CHANNELS if name in named))
    if profile != profiles.get(profile.name, profile)._replace(other_channels=profile.other_channels):
        profile = profile._replace(name="Custom")
    return profile


class GeometryReader:
    """The reader of one scene's geometry, which counts the work that it is asked for against the limits."""

    def __init__(self, meshes: MeshStore, profiles: Mapping[str, Profile] = PROFILES) -> None:
        self.meshes = meshes
        self.profiles = profiles
        self._derived: dict[tuple[tuple[Shape, ...], str], tuple[Shape, ...]] = {}
        self._bounds: dict[tuple[Shape, ...], Bounds] = {}
        # One actor or asset can ask for too much work by itself, before the scene's totals are known.
        self._shapes_made = 0
        self._triangles_measured = 0
        self._hull_points = 0

    def read(self, fields: Fields, asset: Geometry | None = None) -> Geometry:
        """Reads the GEOMETRY_KEYS of an object. Whatever it leaves out comes from `asset`. Raises InputError."""
        geometry = self.with_settings(fields, self._with_shapes(fields, asset))
        if asset is None:
            return geometry
        user = fields.get("asset")
        if user and not fields.among(("collision", "collisionFrom")):
            self.meshes.warn_if_bare(asset, geometry.profile, user)
        return geometry

    def with_settings(self, fields: Fields, geometry: Geometry) -> Geometry:
        """Returns the geometry with the bounds, the collision settings and the colour that `fields` give.

        Its shapes stay. It is the identical object if `fields` give none of these. Raises InputError.
        """
        if not fields.among(_SETTING_KEYS):
            return geometry
        bounds = fields.get("bounds")
        return replace(
            geometry,
            bounds=_read_bounds(bounds) if bounds else geometry.bounds,
            profile=_changed_profile(fields, geometry.profile, self.profiles),
            color=fields.read("color", to_color, geometry.color),
        )

    def _count_shapes(self, count: int, node: Node) -> None:
        self._shapes_made += count
        node.within(SHAPES, self._shapes_made)

    def _derive_collision(self, shapes: tuple[Shape, ...], node: Node) -> tuple[Shape, ...]:
        """Returns the collision that the `collisionFrom` in `node` makes of some visual shapes."""
        source = node.choice(COLLISION_SOURCES, "source of collision")
        if (shapes, source) not in self._derived:
            self._hull_points += points_to_derive(shapes, source)
            node.within(HULL_POINTS, self._hull_points)
            self._measure(shapes, node)  # Counts the triangles that a box would be derived from.
            self._derived[shapes, source] = derived_collision(shapes, source)
        return self._derived[shapes, source]

    def _measure(self, shapes: tuple[Shape, ...], node: Node) -> Bounds:
        """Returns the tight bounds of some shapes. Raises InputError at `node` once too many triangles are measured."""
        if len(shapes) == 1 and shapes[0].kind is ShapeKind.BOX:
            return tight_bounds(shapes)
        if shapes not in self._bounds:
            self._triangles_measured += triangles_in(shapes)
            node.within(PLACED_TRIANGLES, self._triangles_measured)
            self._bounds[shapes] = tight_bounds(shapes)
        return self._bounds[shapes]

    def _visual_to_derive_from(self, fields: Fields, asset: Geometry | None, source: Node) -> tuple[Shape, ...]:
        """Returns the visual shapes for a `collisionFrom` with no `visual`: the asset's, or else `collision`."""
        if asset is None:
            return self._read_shapes(fields.get("collision")) or ()
        self._count_shapes(len(asset.visual), source)
        # A copy, so that the mesh no longer counts as one whose collision is still to be chosen.
        return (*asset.visual,)

    def _with_shapes(self, fields: Fields, asset: Geometry | None) -> Geometry:
        """Returns `asset`, or an empty geometry, with the shapes of `visual`, `collision` and `collisionFrom`.

        Without an asset, either kind of shapes stands in for the other if that is left out.
        """
        base = asset or _NOTHING
        own_visual = self._read_shapes(fields.get("visual"))
        visual = own_visual
        collision: tuple[Shape, ...] | None
        if source := fields.get("collisionFrom"):
            if visual is None:
                visual = self._visual_to_derive_from(fields, asset, source)
            collision = self._derive_collision(visual or base.visual, source)
        else:
            collision = self._read_shapes(fields.get("collision"))
        if collision is None:
            if visual is None:
                return base
            collision = asset.shapes if asset else visual
        if visual is None:
            visual = asset.visual if asset else collision
        bounds = asset.bounds if asset and own_visual is None else self._measure(visual or collision, fields.node)
        gaps = base.gaps if collision is base.shapes else ()
        placeholder = base.placeholder or any(shape.guessed for shape in collision)
        return replace(base, shapes=collision, visual=visual, bounds=bounds, placeholder=placeholder, gaps=gaps)

    def _read_shapes(self, node: Node | None) -> tuple[Shape, ...] | None:
        """Reads one shape or a list of them. Returns None if there is no node, which is not an empty list."""
        if node is None:
            return None
        shapes: list[Shape] = []
        for item in node.one_or_more():
            made = read_shape(item, self.meshes)
            shapes += made
            self._count_shapes(len(made), item)
        return tuple(shapes)
