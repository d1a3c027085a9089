"""Turns an actor's components into primitives: their geometry, their sockets and their definition."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from aimscope.files.limits import LARGEST_NUMBER
from aimscope.files.meshes.simple_collision import surface_points
from aimscope.geometry.meshes import Mesh, convex_hull
from aimscope.geometry.shapes import Bounds, Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import IDENTITY, Transform, as_vec3, compose, rotation_matrix
from aimscope.scene.actors import Geometry, Primitive
from aimscope.scene.gaps import Gap
from aimscope.scene.materials import SectionedMesh
from aimscope.scene.names import Ids
from aimscope.unreal.actors.collision import CollisionProfiles
from aimscope.unreal.actors.components import SHAPELESS_KINDS
from aimscope.unreal.actors.mesh_assets import MeshAsset
from aimscope.unreal.actors.native_classes import ComponentKind
from aimscope.unreal.actors.placed import RELATIVE, Component, GeometrySpec
from aimscope.unreal.actors.spline_mesh import Bend

MeshLookup: TypeAlias = Callable[[str, str, tuple[str, ...]], MeshAsset]
"""Takes a mesh's path, and the paths of a physics asset and of materials to use in place of its own."""

_NOTHING = Geometry()
_MOST_BENT_TRIANGLES = 4000
"""Each bent copy is a mesh of its own, so one with more is simplified for drawing."""
_CELLS_WHEN_SIMPLIFIED = 24


def _bent(shape: Shape, bend: Bend, bounds: Bounds) -> Shape:
    """Returns a shape laid along a spline: triangles as triangles, any other as a hull. `bounds` are its mesh's."""
    if shape.kind is ShapeKind.TRIANGLES and shape.mesh:
        straight = (shape.mesh.vertices * shape.size) @ rotation_matrix(shape.rotation).T + shape.location
        points = bend.apply(straight, bounds).clip(-LARGEST_NUMBER, LARGEST_NUMBER)
        return Shape(
            shape.kind, mesh=Mesh(points, shape.mesh.faces), double_sided=shape.double_sided, color=shape.color
        )
    points = bend.apply(surface_points(shape), bounds).clip(-LARGEST_NUMBER, LARGEST_NUMBER)
    return Shape(ShapeKind.HULL, mesh=convex_hull(points), color=shape.color)


def _with_bent_looks(base: Geometry, bend: Bend) -> Geometry:
    """Returns a mesh's geometry with its visual shapes laid along a spline. They keep their materials."""
    visual = []
    sectioned = []
    for shape in base.visual:
        sections = base.materials.sections_of(shape.mesh)
        straight = shape
        if shape.mesh and shape.mesh.face_count > _MOST_BENT_TRIANGLES:
            sections = sections or SectionedMesh(shape.mesh, np.zeros(shape.mesh.face_count, np.uint8))
            sections = sections.simplified(_CELLS_WHEN_SIMPLIFIED)
            straight = replace(shape, mesh=sections.mesh)
        bent = _bent(straight, bend, base.bounds)
        visual.append(bent)
        if sections and bent.mesh and bent.kind is ShapeKind.TRIANGLES:
            sectioned.append(sections._replace(mesh=bent.mesh))
    return replace(base, visual=tuple(visual), materials=replace(base.materials, sectioned=tuple(sectioned)))


def _spline_geometry(spec: GeometrySpec, bend: Bend, mesh: MeshAsset) -> Geometry:
    """Returns the geometry of a mesh bent along a spline.

    The level holds the collision already bent, which is used unless the mesh has changed since.
    """
    base = mesh.geometry
    shapes = spec.own_collision.shapes if spec.own_collision else ()
    if mesh.is_missing and shapes:
        gaps = tuple(gap._replace(changes_answers=False) for gap in base.gaps)
        return Geometry(shapes, (*shapes,), tight_bounds(shapes), asset=base.asset, gaps=gaps)
    is_stale = spec.bent_from and mesh.collision_guid and spec.bent_from != mesh.collision_guid
    if not shapes or is_stale:
        shapes = tuple(_bent(shape, bend, base.bounds) for shape in base.shapes)
    bent = _with_bent_looks(base, bend)
    return replace(bent, shapes=shapes, bounds=tight_bounds(bent.visual or shapes))


def _which_to_keep(components: tuple[Component, ...], geometries: list[Geometry], gaps: tuple[Gap, ...]) -> list[bool]:
    """Says of each component whether it needs a primitive: for a shape, a child actor, a gap or a descendant's."""
    with_gaps = {gap.primitive for gap in gaps}
    kept = [
        geometry is not _NOTHING
        or component.geometry_spec.kind is ComponentKind.CHILD_ACTOR
        or component.name in with_gaps
        for component, geometry in zip(components, geometries, strict=True)
    ]
    for index in range(len(components) - 1, 0, -1):
        parent = components[index].parent
        if kept[index] and parent:  # The root needs none for its children's sake: the actor stands for it.
            kept[parent] = True
    # An actor that is only a gap still needs a place in the World.
    if not any(kept) and any(gap.changes_answers for gap in gaps):
        kept[0] = True
    return kept


class ActorPrimitives(NamedTuple):
    """The primitives that one actor's components become. Actors with equal components share them."""

    primitives: tuple[Primitive, ...]
    gaps: tuple[Gap, ...]
    indices: tuple[int | None, ...]
    """For each component, its primitive's index. Without one, that of its nearest ancestor, or None for the actor."""
    is_exact: tuple[bool, ...]
    """For each component, whether the primitive at that index stands just where it does."""
    depends_on_place: bool
    """Whether a mesh is missing or a transform is absolute, so that each actor needs primitives of its own."""


class PrimitiveBuilder:
    """Builds primitives from components. Equal ones get the identical geometry, so the World packs it once."""

    def __init__(self, meshes: MeshLookup, profiles: CollisionProfiles) -> None:
        self.meshes = meshes
        self._profiles = profiles
        self._geometries: dict[tuple[GeometrySpec, MeshAsset | None], Geometry] = {}

    def mesh_of(self, spec: GeometrySpec) -> MeshAsset | None:
        """Returns the mesh asset that a component uses, or None if it names none."""
        return self.meshes(spec.asset, spec.physics_asset, spec.materials) if spec.asset else None

    def geometry(self, spec: GeometrySpec) -> Geometry:
        """Returns a component's shapes, bounds and collision profile. Equal specs give the same object."""
        if spec.kind in SHAPELESS_KINDS or (spec.instances is not None and not spec.instances):
            return _NOTHING
        key = (spec, self.mesh_of(spec))
        geometry = self._geometries.get(key)
        if geometry is None:
            try:
                geometry = self._make_geometry(*key)
            except RuntimeError:  # Qhull's, for a curve that stretches a hull past what it can work with.
                return Geometry(gaps=(Gap("damaged-file", "A spline mesh cannot be bent, so it is left out."),))
            self._geometries[key] = geometry
        return geometry

    def _make_geometry(self, spec: GeometrySpec, mesh: MeshAsset | None) -> Geometry:
        """Builds a component's geometry from its mesh, or from its own shapes if `mesh` is None."""
        if mesh is None:
            shapes = spec.own_collision.shapes if spec.own_collision else ()
            base = Geometry(shapes, (*shapes,), tight_bounds(shapes))
        elif spec.bend:
            base = _spline_geometry(spec, spec.bend, mesh)
        else:
            base = mesh.geometry
        settings = mesh.body if mesh and spec.uses_mesh_profile else spec.body_settings
        bounds = base.bounds
        if spec.bounds_scale != 1:
            bounds = Bounds(bounds.center, as_vec3(np.multiply(bounds.extent, spec.bounds_scale)))
        return replace(
            base,
            visual=() if spec.is_hidden else base.visual,
            bounds=bounds,
            profile=self._profiles.resolve(settings),
            instances=spec.instances,
            gaps=base.gaps + self._profiles.gaps_of(settings),
        )

    def socket(self, spec: GeometrySpec, name: str) -> Transform | None:
        """Returns the transform of a named socket or bone in its component's space, or None if the mesh lacks it."""
        mesh = self.mesh_of(spec)
        return mesh.sockets.get(name.lower()) if mesh else None

    def build(
        self, components: tuple[Component, ...], gaps: tuple[Gap, ...], *, moves_whole: bool = False
    ) -> ActorPrimitives:
        """Turns an actor's components into primitives, leaving out those that have no shape and move nothing.

        `gaps` are the actor's. The result holds them, and one more for each socket that is not known. An actor that
        `moves_whole` gets a primitive for its root, which all the others follow.
        """
        geometries = [self.geometry(component.geometry_spec) for component in components]
        kept = _which_to_keep(components, geometries, gaps)
        kept[0] |= moves_whole
        ids = Ids(["actor"])  # As a scope, "actor" means the whole of it.
        primitives: list[Primitive] = []
        indices: list[int | None] = []
        socket_gaps: list[Gap] = []
        depends_on_place = False
        for component, geometry, is_kept in zip(components, geometries, kept, strict=True):
            parent = None if component.parent is None else indices[component.parent]
            if not is_kept:
                indices.append(parent)
                continue
            if component.socket and component.parent is not None:
                socket = self.socket(components[component.parent].geometry_spec, component.socket)
                if socket is None:
                    socket_gaps.append(missing_socket(component.socket)._replace(primitive=component.name))
                else:
                    primitives.append(Primitive(ids.claim(f"{component.socket} (socket)"), parent, socket, _NOTHING))
                    parent = len(primitives) - 1
            indices.append(len(primitives))
            primitives.append(Primitive(ids.claim(component.name or "root"), parent, component.local, geometry))
            if component.absolute != RELATIVE or (geometry.placeholder and geometry.gaps):
                depends_on_place = True
        return ActorPrimitives(
            tuple(primitives), gaps + tuple(socket_gaps), tuple(indices), (True, *kept[1:]), depends_on_place
        )

    def world_transforms(self, components: tuple[Component, ...], actor: Transform) -> list[Transform]:
        """Returns each component's transform in the world, given the world transform of their actor."""
        transforms = [actor]
        for component in components[1:]:
            parent = component.parent or 0
            above = transforms[parent]
            if component.socket:
                socket = self.socket(components[parent].geometry_spec, component.socket)
                above = compose(above, socket or IDENTITY)
            transforms.append(place_under(above, component.local, component.absolute))
        return transforms


def place_under(parent: Transform, local: Transform, absolute: tuple[bool, bool, bool]) -> Transform:
    """Returns the world transform of a child with the transform `local` under `parent`.

    `absolute` says which of its location, rotation and scale ignore the parent.
    """
    return Transform._make(
        own if stays else moved for own, moved, stays in zip(local, compose(parent, local), absolute, strict=True)
    )


def missing_socket(name: str) -> Gap:
    """Returns the gap for something that is attached to a socket which its parent's mesh lacks."""
    return Gap("missing-socket", f"The socket {name} is not known, so its parent's origin stands in.")
