"""What one component is made of, from its properties over its templates' and its class's defaults."""

import numpy as np

from aimscope.geometry.meshes import HeightGrid
from aimscope.geometry.shapes import Instances, Shape, ShapeKind
from aimscope.geometry.transforms import Vec3
from aimscope.scene.gaps import Gap
from aimscope.unreal.body_setup import SimpleCollision, read_simple_collision
from aimscope.unreal.collision import OFF, read_body
from aimscope.unreal.native_classes import Defaults, Kind
from aimscope.unreal.objects import ObjectRef, Properties, UObject
from aimscope.unreal.package.package import Export
from aimscope.unreal.package.tails import instance_matrices, landscape_samples
from aimscope.unreal.placed import Look
from aimscope.unreal.spline_mesh import Bend

MESH_KINDS = (Kind.STATIC_MESH, Kind.INSTANCED_MESH, Kind.SPLINE_MESH, Kind.SKELETAL_MESH)
SHAPELESS_KINDS = (Kind.SCENE, Kind.HELPER, Kind.CHILD_ACTOR, Kind.TEXT, Kind.UNKNOWN)
_SHAPELESS = {kind: Look(kind) for kind in SHAPELESS_KINDS}
_MESH_KEYS = ("staticmesh", "skinnedasset", "skeletalmeshasset", "skeletalmesh")
_HOLE_LAYERS = ("datalayer", "landscapevisibilitylayerinfo")
_HEIGHT_ZERO, _HEIGHT_STEP = 32768, 1 / 128
_PLANES = ("xplane", "yplane", "zplane", "wplane")


class ComponentSource:
    """One component of an actor, with its templates. `gaps` collects what could not be told of it."""

    __slots__ = ("actor", "gaps", "layers", "properties")

    def __init__(self, layers: list[UObject], properties: Properties, actor: Properties) -> None:
        self.layers, self.properties, self.actor = layers, properties, actor
        self.gaps: list[Gap] = []

    def _volume(self, kind: Kind, defaults: Defaults) -> Shape:
        own, values = self.properties, defaults.properties
        if kind is Kind.BOX:
            x, y, z = own.vector("boxextent", values.get("boxextent", (32.0, 32.0, 32.0)))
            return Shape(ShapeKind.BOX, (abs(x), abs(y), abs(z)))
        if kind is Kind.SPHERE:
            radius = abs(own.number("sphereradius", values.get("sphereradius", 32.0)))
            return Shape(ShapeKind.SPHERE, (radius, radius, radius))
        radius, half_height = (
            abs(own.number(key, values.get(key, 0.0))) for key in ("capsuleradius", "capsulehalfheight")
        )
        return Shape(ShapeKind.CAPSULE, (radius, radius, half_height))

    def _body_setup(self, key: str) -> SimpleCollision | None:
        # Copied text may hold the BodySetup without the line that refers to it.
        inner = (each for each in self.layers[0].children if "agggeom" in each.properties)
        setup = self.properties.target(key) or next(inner, None)
        return read_simple_collision(Properties.of(setup)) if setup else None

    def _landscape_tile(self, tile: Export) -> Shape:
        own = self.properties
        quads, coarse = (int(own.number(key)) for key in ("collisionsizequads", "simplecollisionsizequads"))
        heights, layers = landscape_samples(tile, quads + 1, coarse + 1 if coarse > 0 else 0)
        infos = own.values.get("componentlayerinfos")
        listed = enumerate(infos if isinstance(infos, list) else ())
        hole_layers = [i for i, ref in listed if isinstance(ref, ObjectRef) and ref.path[-1].lower() in _HOLE_LAYERS]
        holes = np.isin(layers, hole_layers) if hole_layers and layers is not None else None
        if holes is not None and np.prod(self.actor_scale()) < 0:
            self.gaps.append(
                Gap("unknown-component", "A mirrored landscape's holes may lie on the other side in the game.")
            )
        side = own.number("collisionscale", 1.0) * quads / (len(heights) - 1)
        location = (0.0, 0.0, -_HEIGHT_ZERO * _HEIGHT_STEP)
        return Shape(
            ShapeKind.TRIANGLES, (side, side, _HEIGHT_STEP), HeightGrid(heights.copy(), holes), location=location
        )

    def actor_scale(self) -> Vec3:
        root = self.actor.target("rootcomponent")
        return Properties(root.properties if root else {}).vector("relativescale3d", (1.0, 1.0, 1.0))

    def _instances(self) -> Instances:
        for layer in self.layers:
            if isinstance(layer, Export):
                rows = instance_matrices(layer)
            else:
                listed = [each.struct("transform") for each in Properties.of(layer).structs("perinstancesmdata")]
                planes = [[each.numbers(key, "xyzw", (0.0,) * 4)[:3] for key in _PLANES] for each in listed]
                rows = np.array(planes) if planes else None
            if rows is not None:
                return Instances.from_matrices(rows)
        return Instances.from_matrices(np.empty((0, 4, 3)))

    def _mesh(self, look: Look, defaults: Defaults) -> Look:
        own, component = self.properties, self.layers[0]
        asset = next((ref.text for key in _MESH_KEYS if (ref := own.ref(key))), "")
        # Before this version, an actor's mesh did not bring its own profile.
        by_default = "busedefaultcollision" in defaults.properties and not (
            isinstance(component, Export) and component.package.custom.framework < 1
        )
        # Text that gives a profile may leave out the line that turns the mesh's own off.
        by_default = by_default and (
            isinstance(component, Export) or look.body == (look.body.default, "", "", "", None)
        )
        look = Look(
            look.kind,
            look.body,
            own.flag("busedefaultcollision", by_default),
            asset,
            is_hidden=not own.flag("bvisible", True) or own.flag("bhiddeningame") or self.actor.flag("bhidden"),
            bounds_scale=abs(own.number("boundsscale", 1.0)),
        )
        if look.kind is Kind.INSTANCED_MESH:
            return look._replace(instances=self._instances())
        if look.kind is Kind.SPLINE_MESH:
            guid = own.values.get("cachedmeshbodysetupguid")
            return look._replace(
                own=self._body_setup("bodysetup"),
                bend=Bend.of(own),
                bent_from=guid if isinstance(guid, tuple) else None,
            )
        return (
            look._replace(physics_asset=own.path("physicsassetoverride")) if look.kind is Kind.SKELETAL_MESH else look
        )

    def look(self, kind: Kind, defaults: Defaults) -> Look:
        if kind in _SHAPELESS:
            return _SHAPELESS[kind]
        component = self.layers[0]
        look = Look(
            kind,
            read_body(
                (self.actor if kind is Kind.LANDSCAPE else self.properties).struct("bodyinstance"), defaults.profile
            ),
        )
        if kind in MESH_KINDS:
            look = self._mesh(look, defaults)
        elif kind is Kind.BRUSH:
            look = look._replace(own=self._body_setup("brushbodysetup") or SimpleCollision(), is_hidden=True)
        elif kind is not Kind.LANDSCAPE:
            look = look._replace(own=SimpleCollision((self._volume(kind, defaults),)), is_hidden=True)
        elif isinstance(component, Export):
            look = look._replace(own=SimpleCollision((self._landscape_tile(component),)))
        else:
            self.gaps.append(
                Gap("no-collision", "The text gives no heights for this landscape, so it has no collision.")
            )
            return _SHAPELESS[Kind.SCENE]
        return (
            look if self.actor.flag("bactorenablecollision", True) else look._replace(body=OFF, uses_mesh_profile=False)
        )
