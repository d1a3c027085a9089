"""Makes actors from definitions: those that a scene places, and items that the player drops."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Protocol

from aimscope.files.nodes import Node
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import Transform
from aimscope.scene.actors import Actor, Geometry, Primitive
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.objects import Definition, MeshEntry
from aimscope.scene.definitions.profiles import PROFILES, Profile
from aimscope.scene.pawn import Pawn

_CAPSULE = (Shape(ShapeKind.CAPSULE, (Pawn().radius, Pawn().radius, Pawn().half_height)),)
_CHARACTER = Geometry(_CAPSULE, _CAPSULE, tight_bounds(_CAPSULE), PROFILES["Pawn"]._replace(blocks_visibility=True))


class AssetSource(Protocol):
    """The geometry of a scene's meshes, by their names. `aimscope.scene.json.assets` provides it."""

    identity: object
    """The same object for as long as it describes the same meshes in the same way."""

    @property
    def profiles(self) -> Mapping[str, Profile]:
        """Returns the collision profiles that the scene may name, by their names."""

    def knows(self, asset: str) -> bool:
        """Returns whether the scene, a mesh folder or the project gives the asset a shape."""

    def described(self, asset: str) -> Geometry | None:
        """Returns the geometry that the scene or a mesh folder gives the asset, or None if neither has it."""

    def find(self, asset: str, user: Node | None) -> Geometry:
        """Returns the asset's geometry. An unknown asset gets a placeholder, and a warning at `user`."""

    def with_materials(self, geometry: Geometry, materials: tuple[str, ...]) -> Geometry:
        """Returns a geometry with the project's materials at those paths in its slots. "" keeps a slot's own."""

    def warn_if_bare(self, geometry: Geometry, user: Node) -> None:
        """Warns at `user` if the geometry comes from a mesh file that has no collision."""


def _volumes(definition: Definition) -> Iterator[Primitive]:
    """Yields a primitive for each trigger of a definition, and then a capsule if it spawns a character."""
    for trigger in definition.triggers:
        shapes = (trigger.shape,)
        geometry = Geometry(shapes, (), tight_bounds(shapes), PROFILES[trigger.profile])
        yield Primitive(trigger.id, None, trigger.transform, geometry)
    if definition.spawn_class.casefold().endswith("character"):
        yield Primitive("capsule", None, Transform(), _CHARACTER)


class Catalog:
    """A scene's definitions and meshes, from which actors are placed."""

    def __init__(self, library: Library, assets: AssetSource) -> None:
        self.library = library
        self.assets = assets
        self._primitives: dict[str, tuple[Primitive, ...]] = {}

    def place(self, name: str, transform: Transform, definition: Definition, user: Node | None = None) -> Actor:
        """Returns a new actor with the id `name`, and with the primitives and the capabilities of a definition.

        `transform` is used as it is: the definition's `actorScale` is not applied. When a definition is first placed,
        a mesh of unknown size or without collision gives a warning at `user`.
        """
        if definition.id not in self._primitives:
            meshes = [self._mesh_primitive(mesh, user) for mesh in definition.meshes]
            self._primitives[definition.id] = (*meshes, *_volumes(definition))
        return Actor(name, transform, self._primitives[definition.id], definition.capabilities, definition)

    def with_triggers(self, primitives: tuple[Primitive, ...], definition: Definition) -> tuple[Primitive, ...]:
        """Returns an actor's primitives from Unreal, followed by those triggers of its definition whose ids are free.

        Nothing is added if a primitive has shapes but no mesh, since that one may be the trigger itself.
        """
        if not definition.triggers:
            return primitives
        if any(primitive.geometry.shapes and not primitive.geometry.asset for primitive in primitives):
            return primitives
        taken = {primitive.id.casefold() for primitive in primitives}
        triggers = [
            volume
            for volume in _volumes(definition)
            if volume.id.casefold() not in taken and volume.geometry is not _CHARACTER
        ]
        return (*primitives, *triggers)

    def _mesh_primitive(self, mesh: MeshEntry, user: Node | None) -> Primitive:
        """Returns the primitive for one mesh of a definition. A hidden one has no visual shapes, and never warns."""
        is_hidden = mesh.visibility == "Hidden"
        if is_hidden:
            user = None
        geometry = Geometry()
        if mesh.asset:
            geometry = replace(self.assets.find(mesh.asset, user), asset=mesh.asset)
        if user:
            self.assets.warn_if_bare(geometry, user)
        if mesh.profile:
            geometry = replace(geometry, profile=self.assets.profiles[mesh.profile])
        if is_hidden:
            geometry = replace(geometry, visual=())
        return Primitive(mesh.id, mesh.parent, mesh.transform, geometry)
