"""Places definitions: as a scene's actors, and later as dropped items."""

from dataclasses import replace

from aimscope.definitions.library import Library
from aimscope.definitions.objects import Definition, MeshEntry
from aimscope.definitions.profiles import PROFILES
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import Transform
from aimscope.reading.nodes import Node
from aimscope.scene.actors import PAWN_HALF_HEIGHT_CM, PAWN_RADIUS_CM, Actor, Geometry, Primitive
from aimscope.scene.io.assets import Assets

_CAPSULE = (Shape(ShapeKind.CAPSULE, (PAWN_RADIUS_CM, PAWN_RADIUS_CM, PAWN_HALF_HEIGHT_CM)),)
_CHARACTER = Geometry(_CAPSULE, _CAPSULE, tight_bounds(_CAPSULE), PROFILES["Pawn"]._replace(blocks_visibility=True))


class Catalog:
    def __init__(self, library: Library, assets: Assets) -> None:
        self.library = library
        self.assets = assets
        self._primitives: dict[str, tuple[Primitive, ...]] = {}

    def place(self, name: str, transform: Transform, definition: Definition, user: Node | None = None) -> Actor:
        """A mesh of unknown size is a warning at `user`."""
        if definition.id not in self._primitives:
            primitives = [self._mesh(mesh, user) for mesh in definition.meshes]
            for trigger in definition.triggers:
                shapes = (trigger.shape,)
                geometry = Geometry(shapes, (), tight_bounds(shapes), PROFILES[trigger.profile])
                primitives.append(Primitive(trigger.id, None, trigger.transform, geometry))
            if definition.spawn_class.casefold().endswith("character"):
                primitives.append(Primitive("capsule", None, Transform(), _CHARACTER))
            self._primitives[definition.id] = tuple(primitives)
        x, y, z = (own * factor for own, factor in zip(transform.scale, definition.actor_scale, strict=True))
        scaled = transform._replace(scale=(x, y, z))
        return Actor(name, scaled, self._primitives[definition.id], definition.capabilities, definition)

    def _mesh(self, mesh: MeshEntry, user: Node | None) -> Primitive:
        hidden = mesh.visibility == "Hidden"
        geometry = self.assets.find(mesh.asset, None if hidden else user) if mesh.asset else Geometry()
        if user and not hidden:
            self.assets.meshes.warn_if_bare(geometry, geometry.profile, user)
        if mesh.profile:
            geometry = replace(geometry, profile=PROFILES[mesh.profile])
        return Primitive(mesh.id, mesh.parent, mesh.transform, replace(geometry, visual=()) if hidden else geometry)
