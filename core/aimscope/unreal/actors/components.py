"""Reads what one component is made of, from its properties over its templates' and its class's defaults."""

import numpy as np

from aimscope.geometry.meshes import HeightGrid
from aimscope.geometry.shapes import Instances, Shape, ShapeKind
from aimscope.geometry.transforms import ONE, Floats, Vec3
from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.body_setup import SimpleCollision, read_simple_collision
from aimscope.unreal.actors.collision import OFF, BodySettings, read_body_settings
from aimscope.unreal.actors.native_classes import ComponentDefaults, ComponentKind
from aimscope.unreal.actors.placed import GeometrySpec
from aimscope.unreal.actors.spline_mesh import Bend
from aimscope.unreal.materials import override_materials
from aimscope.unreal.objects import ObjectRef, Properties, UnknownValueError, UObject
from aimscope.unreal.package.package import Export
from aimscope.unreal.package.tails import instance_matrices, landscape_samples

MESH_KINDS = (
    ComponentKind.STATIC_MESH,
    ComponentKind.INSTANCED_MESH,
    ComponentKind.SPLINE_MESH,
    ComponentKind.SKELETAL_MESH,
)
SHAPELESS_KINDS = (ComponentKind.SCENE, ComponentKind.HELPER, ComponentKind.CHILD_ACTOR, ComponentKind.UNKNOWN)
_SHAPELESS = {kind: GeometrySpec(kind) for kind in SHAPELESS_KINDS}
_MESH_KEYS = ("staticmesh", "skinnedasset", "skeletalmeshasset", "skeletalmesh")
_HOLE_LAYERS = ("datalayer", "landscapevisibilitylayerinfo")
_HEIGHT_ZERO = 32768
"""The saved height that lies at a landscape's origin."""
_HEIGHT_STEP = 1 / 128
_PLANES = ("xplane", "yplane", "zplane", "wplane")
_DEFAULT_EXTENT = (32.0, 32.0, 32.0)
_DEFAULT_RADIUS = 32.0
_WIDGET_SIZE = (500.0, 500.0)
_WIDGET_HALF_THICKNESS = 0.005
_WIDGET_OFFSET = 0.5
_FRAMEWORK_WITH_DEFAULT_COLLISION = 1
"""Before this version, an actor's mesh did not bring its own profile."""


def _instances_in_text(component: UObject) -> Floats | None:
    """Returns the (n, 4, 3) matrices of the instances that a component's properties list, or None if there are none."""
    transforms = [entry.struct("transform") for entry in Properties.of(component).structs("perinstancesmdata")]
    matrices = []
    for transform in transforms:
        matrices.append([transform.numbers(plane, "xyzw", (0.0, 0.0, 0.0, 0.0))[:3] for plane in _PLANES])
    return np.array(matrices) if matrices else None


class ComponentSource:
    """One component with its templates, from which its geometry is read.

    `layers` lists the component and then its templates, nearest first, and `properties` merges them. `actor` holds
    its actor's properties. `gaps` collects what could not be told while reading.
    """

    __slots__ = ("actor", "gaps", "layers", "properties")

    def __init__(self, layers: list[UObject], properties: Properties, actor: Properties) -> None:
        self.layers = layers
        self.properties = properties
        self.actor = actor
        self.gaps: list[Gap] = []

    @property
    def has_templates(self) -> bool:
        """Says whether any template or Blueprint default was found for the component."""
        return len(self.layers) > 1

    def _volume(self, kind: ComponentKind, defaults: ComponentDefaults) -> Shape:
        """Returns the shape of a box, sphere or capsule component."""
        own = self.properties
        usual = defaults.properties
        if kind is ComponentKind.BOX:
            x, y, z = own.vector("boxextent", usual.get("boxextent", _DEFAULT_EXTENT))
            return Shape(ShapeKind.BOX, (abs(x), abs(y), abs(z)))
        if kind is ComponentKind.SPHERE:
            radius = abs(own.number("sphereradius", usual.get("sphereradius", _DEFAULT_RADIUS)))
            return Shape(ShapeKind.SPHERE, (radius, radius, radius))
        radius = abs(own.number("capsuleradius", usual.get("capsuleradius", 0.0)))
        half_height = abs(own.number("capsulehalfheight", usual.get("capsulehalfheight", 0.0)))
        return Shape(ShapeKind.CAPSULE, (radius, radius, half_height))

    def _is_hidden(self) -> bool:
        """Says whether the component or its actor is invisible in the game."""
        own = self.properties
        return not own.flag("bvisible", True) or own.flag("bhiddeningame") or self.actor.flag("bhidden")

    def _widget(self) -> Shape:
        """Returns the flat box by which a widget in world space collides. Adds a gap if the game's differs."""
        own = self.properties
        width, height = map(abs, own.numbers("drawsize", "xy", _WIDGET_SIZE))
        across, up = own.numbers("pivot", "xy", (0.5, 0.5))
        if own.flag("bdrawatdesiredsize") or own.enum("geometrymode") == "cylinder":
            message = "A widget is curved, or takes its size from its content. A flat box of its DrawSize stands in."
            self.gaps.append(Gap("approximate-collision", message))
        centre = (_WIDGET_OFFSET, width * (across - 0.5), height * (up - 0.5))
        return Shape(ShapeKind.BOX, (_WIDGET_HALF_THICKNESS, width / 2, height / 2), location=centre)

    def _body_setup(self, key: str) -> SimpleCollision | None:
        """Reads the simple collision of the BodySetup that the property `key` refers to, or returns None."""
        # Copied text may hold the BodySetup without the line that refers to it.
        inner = (child for child in self.layers[0].children if "agggeom" in child.properties)
        setup = self.properties.target(key) or next(inner, None)
        return read_simple_collision(Properties.of(setup)) if setup else None

    def _hole_layers(self) -> list[int]:
        """Returns the indices of a landscape tile's layers that mark holes."""
        layers = self.properties.values.get("componentlayerinfos", [])
        if not isinstance(layers, list):
            raise UnknownValueError("componentlayerinfos")
        return [
            index
            for index, layer in enumerate(layers)
            if isinstance(layer, ObjectRef) and layer.path[-1].lower() in _HOLE_LAYERS
        ]

    def _landscape_tile(self, tile: Export) -> Shape:
        """Returns the height grid, with its holes, by which one tile of a landscape collides."""
        own = self.properties
        quads = int(own.number("collisionsizequads"))
        coarse_quads = int(own.number("simplecollisionsizequads"))
        coarse_points = coarse_quads + 1 if coarse_quads > 0 else 0
        heights, layers = landscape_samples(tile, quads + 1, coarse_points)
        hole_layers = self._hole_layers()
        holes = None
        if hole_layers and layers is not None:
            holes = np.isin(layers, hole_layers)
            if np.prod(self._actor_scale()) < 0:
                message = "A mirrored landscape's holes may lie on the other side in the game."
                self.gaps.append(Gap("unknown-component", message))
        side = own.number("collisionscale", 1.0) * quads / (len(heights) - 1)
        location = (0.0, 0.0, -_HEIGHT_ZERO * _HEIGHT_STEP)
        grid = HeightGrid(heights.copy(), holes)
        return Shape(ShapeKind.TRIANGLES, (side, side, _HEIGHT_STEP), grid, location=location)

    def _actor_scale(self) -> Vec3:
        """Returns the scale that was saved with the actor's root."""
        root = self.actor.target("rootcomponent")
        return Properties(root.properties if root else {}).vector("relativescale3d", ONE)

    def _instances(self) -> Instances:
        """Returns an instanced mesh's instances, from the component or else the nearest template that has them."""
        for layer in self.layers:
            matrices = instance_matrices(layer) if isinstance(layer, Export) else _instances_in_text(layer)
            if matrices is not None:
                return Instances.from_matrices(matrices)
        return Instances.from_matrices(np.empty((0, 4, 3)))

    def _mesh_spec(self, kind: ComponentKind, settings: BodySettings, defaults: ComponentDefaults) -> GeometrySpec:
        """Reads the spec of a static, instanced, spline or skeletal mesh component."""
        own = self.properties
        component = self.layers[0]
        asset = ""
        for key in _MESH_KEYS:
            if ref := own.ref(key):
                asset = ref.text
                break
        if "busedefaultcollision" not in defaults.properties:
            uses_mesh_profile = False
        elif isinstance(component, Export):
            uses_mesh_profile = component.package.custom.framework >= _FRAMEWORK_WITH_DEFAULT_COLLISION
        else:  # Text that gives a profile may leave out the line that turns the mesh's own off.
            uses_mesh_profile = settings == BodySettings(settings.default)
        spec = GeometrySpec(
            kind,
            settings,
            own.flag("busedefaultcollision", uses_mesh_profile),
            asset,
            is_hidden=self._is_hidden(),
            bounds_scale=abs(own.number("boundsscale", 1.0)),
            materials=() if kind is ComponentKind.SKELETAL_MESH else override_materials(own),
        )
        if kind is ComponentKind.INSTANCED_MESH:
            return spec._replace(instances=self._instances())
        if kind is ComponentKind.SPLINE_MESH:
            guid = own.values.get("cachedmeshbodysetupguid")
            bent_from = guid if isinstance(guid, tuple) else None
            return spec._replace(own_collision=self._body_setup("bodysetup"), bend=Bend.of(own), bent_from=bent_from)
        if kind is ComponentKind.SKELETAL_MESH:
            return spec._replace(physics_asset=own.path("physicsassetoverride"))
        return spec

    def geometry_spec(self, kind: ComponentKind, defaults: ComponentDefaults) -> GeometrySpec:
        """Reads what the component is made of: its mesh or its own shapes, and its collision settings.

        Adds to `gaps` what could not be told. Raises one of READ_FAULTS.
        """
        if kind in _SHAPELESS:
            return _SHAPELESS[kind]
        component = self.layers[0]
        holder = self.actor if kind is ComponentKind.LANDSCAPE else self.properties
        settings = read_body_settings(holder.struct("bodyinstance"), defaults.profile)
        if kind in MESH_KINDS:
            spec = self._mesh_spec(kind, settings, defaults)
        elif kind is ComponentKind.BRUSH:
            spec = GeometrySpec(
                kind, settings, own_collision=self._body_setup("brushbodysetup") or SimpleCollision(), is_hidden=True
            )
        elif kind is ComponentKind.WIDGET:
            spec = GeometrySpec(
                kind, settings, own_collision=SimpleCollision((self._widget(),)), is_hidden=self._is_hidden()
            )
        elif kind is not ComponentKind.LANDSCAPE:
            spec = GeometrySpec(
                kind, settings, own_collision=SimpleCollision((self._volume(kind, defaults),)), is_hidden=True
            )
        elif isinstance(component, Export):
            spec = GeometrySpec(kind, settings, own_collision=SimpleCollision((self._landscape_tile(component),)))
        else:
            message = "The text gives no heights for this landscape, so it has no collision."
            self.gaps.append(Gap("no-collision", message))
            return _SHAPELESS[ComponentKind.SCENE]
        if not self.actor.flag("bactorenablecollision", True):
            return spec._replace(body_settings=OFF, uses_mesh_profile=False)
        return spec
