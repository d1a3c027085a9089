"""Places definitions: as a scene's actors, and later as dropped items."""

from collections.abc import Iterator
from dataclasses import replace

from aimscope.definitions.library import Library
from aimscope.definitions.objects import Definition, MeshEntry
from aimscope.definitions.profiles import PROFILES
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import Transform
from aimscope.reading.nodes import Node
from aimscope.scene.actors import Actor, Geometry, Primitive
from aimscope.scene.io.assets import Assets
from aimscope.scene.pawn import Pawn

_CAPSULE = (Shape(ShapeKind.CAPSULE, (Pawn().radius, Pawn().radius, Pawn().half_height)),)
_CHARACTER = Geometry(_CAPSULE, _CAPSULE, tight_bounds(_CAPSULE), PROFILES["Pawn"]._replace(blocks_visibility=True))


def _volumes(definition: Definition) -> Iterator[Primitive]:
    for trigger in definition.triggers:
        shapes = (trigger.shape,)
        yield Primitive(
            trigger.id, None, trigger.transform, Geometry(shapes, (), tight_bounds(shapes), PROFILES[trigger.profile])
        )
    if definition.spawn_class.casefold().endswith("character"):
        yield Primitive("capsule", None, Transform(), _CHARACTER)


class Catalog:
    """A scene's definitions and meshes, from which actors are placed."""

    def __init__(self, library: Library, assets: Assets) -> None:
        self.library = library
        self.assets = assets
        self._primitives: dict[str, tuple[Primitive, ...]] = {}

    def place(self, name: str, transform: Transform, definition: Definition, user: Node | None = None) -> Actor:
        """`transform` is the whole of it, with no `actorScale`. A mesh of unknown size is a warning at `user`."""
        if definition.id not in self._primitives:
            self._primitives[definition.id] = (
                *(self._mesh(mesh, user) for mesh in definition.meshes),
                *_volumes(definition),
            )
        return Actor(name, transform, self._primitives[definition.id], definition.capabilities, definition)

    def completed(self, primitives: tuple[Primitive, ...], definition: Definition) -> tuple[Primitive, ...]:
        """Primitives from Unreal, with the definition's triggers if they hold no bare volume that could be one."""
        taken = {each.id.casefold() for each in primitives}
        if not definition.triggers or any(each.geometry.shapes and not each.geometry.asset for each in primitives):
            return primitives
        return (
            *primitives,
            *(
                each
                for each in _volumes(definition)
                if each.id.casefold() not in taken and each.geometry is not _CHARACTER
            ),
        )

    def _mesh(self, mesh: MeshEntry, user: Node | None) -> Primitive:
        hidden = mesh.visibility == "Hidden"
        geometry = (
            replace(self.assets.find(mesh.asset, None if hidden else user), asset=mesh.asset)
            if mesh.asset
            else Geometry()
        )
        if user and not hidden:
            self.assets.meshes.warn_if_bare(geometry, geometry.profile, user)
        if mesh.profile:
            geometry = replace(geometry, profile=self.assets.profiles[mesh.profile])
        return Primitive(mesh.id, mesh.parent, mesh.transform, replace(geometry, visual=()) if hidden else geometry)
