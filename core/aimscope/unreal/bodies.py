"""Turns an actor's components into primitives: their geometry, their sockets and their definition."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from aimscope.geometry.meshes import Mesh, convex_hull, simplified
from aimscope.geometry.shapes import Bounds, Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import IDENTITY, Transform, as_vec3, compose, rotation_matrix
from aimscope.meshes.simple_collision import surface_points
from aimscope.reading.limits import LARGEST_NUMBER
from aimscope.scene.actors import Geometry, Primitive
from aimscope.scene.gaps import Gap
from aimscope.scene.names import Ids
from aimscope.unreal.collision import CollisionProfiles
from aimscope.unreal.components import SHAPELESS_KINDS
from aimscope.unreal.mesh_assets import MeshAsset
from aimscope.unreal.native_classes import Kind
from aimscope.unreal.placed import RELATIVE, Component, Look
from aimscope.unreal.spline_mesh import Bend

MeshLookup: TypeAlias = Callable[[str, str], MeshAsset]
"""Takes a mesh's path, and that of a physics asset to use in place of its own."""

_NOTHING = Geometry()
_MOST_BENT_TRIANGLES = 4000
"""Each bent copy is a mesh of its own, so one with more is simplified for drawing."""


def _bent(shape: Shape, bend: Bend, bounds: Bounds) -> Shape:
    if shape.kind is ShapeKind.TRIANGLES and shape.mesh:
        points = bend.apply(
            (shape.mesh.vertices * shape.size) @ rotation_matrix(shape.rotation).T + shape.location, bounds
        )
        return Shape(
            shape.kind,
            mesh=Mesh(points.clip(-LARGEST_NUMBER, LARGEST_NUMBER), shape.mesh.faces),
            double_sided=shape.double_sided,
        )
    return Shape(
        ShapeKind.HULL,
        mesh=convex_hull(bend.apply(surface_points(shape), bounds).clip(-LARGEST_NUMBER, LARGEST_NUMBER)),
    )


def _lighter(shape: Shape) -> Shape:
    return (
        replace(shape, mesh=simplified(shape.mesh, 24))
        if shape.mesh and shape.mesh.face_count > _MOST_BENT_TRIANGLES
        else shape
    )


def _spline_geometry(look: Look, bend: Bend, mesh: MeshAsset) -> Geometry:
    """The level holds its collision already bent. That is used unless the mesh has changed since."""
    base, saved = mesh.geometry, look.own.shapes if look.own else ()
    if mesh.is_missing and saved:
        gaps = tuple(gap._replace(changes_answers=False) for gap in base.gaps)
        return Geometry(saved, (*saved,), tight_bounds(saved), asset=base.asset, gaps=gaps)
    if not saved or (look.bent_from and mesh.collision_guid and look.bent_from != mesh.collision_guid):
        saved = tuple(_bent(shape, bend, base.bounds) for shape in base.shapes)
    visual = tuple(_bent(_lighter(shape), bend, base.bounds) for shape in base.visual)
    return replace(base, shapes=saved, visual=visual, bounds=tight_bounds(visual or saved))


class Body(NamedTuple):
    """The primitives of one set of components."""

    primitives: tuple[Primitive, ...]
    gaps: tuple[Gap, ...]
    rows: tuple[int | None, ...]
    """For each component, its primitive. Without one, that of its nearest ancestor, or None for the actor."""
    is_exact: tuple[bool, ...]
    """For each component, whether that row stands just where it does."""
    depends_on_place: bool
    """Whether a mesh is missing or a transform is absolute, so that each actor needs primitives of its own."""


class BodyBuilder:
    """Gives equal components the identical geometry, which is what lets the World pack it once."""

    def __init__(self, meshes: MeshLookup, profiles: CollisionProfiles) -> None:
        self.meshes, self._profiles = meshes, profiles
        self._geometries: dict[tuple[Look, MeshAsset | None], Geometry] = {}

    def mesh_of(self, look: Look) -> MeshAsset | None:
        return self.meshes(look.asset, look.physics_asset) if look.asset else None

    def geometry(self, look: Look) -> Geometry:
        if look.kind in SHAPELESS_KINDS or (look.instances is not None and not look.instances):
            return _NOTHING
        key = (look, self.mesh_of(look))
        if (found := self._geometries.get(key)) is None:
            try:
                found = self._geometries[key] = self._make_geometry(*key)
            except RuntimeError:  # Qhull's, for a curve that stretches a hull past what it can work with.
                found = Geometry(gaps=(Gap("damaged-file", "A spline mesh cannot be bent, so it is left out."),))
        return found

    def _make_geometry(self, look: Look, mesh: MeshAsset | None) -> Geometry:
        if mesh is None:
            shapes = look.own.shapes if look.own else ()
            base = Geometry(shapes, (*shapes,), tight_bounds(shapes))
        else:
            base = _spline_geometry(look, look.bend, mesh) if look.bend else mesh.geometry
        body, gaps = mesh.body if mesh and look.uses_mesh_profile else look.body, base.gaps
        if self._profiles.is_unknown(body):
            message = f'The profile "{body.profile}" is not known. The responses that were saved with it stand in.'
            gaps += (Gap("unknown-profile", message, "Check that Config/DefaultEngine.ini has it."),)
        bounds = base.bounds
        if look.bounds_scale != 1:
            bounds = Bounds(bounds.center, as_vec3(np.multiply(bounds.extent, look.bounds_scale)))
        visual = () if look.is_hidden else base.visual
        return replace(
            base,
            visual=visual,
            bounds=bounds,
            profile=self._profiles.resolve(body),
            instances=look.instances,
            gaps=gaps,
        )

    def socket(self, look: Look, name: str) -> Transform | None:
        mesh = self.mesh_of(look)
        return mesh.sockets.get(name.lower()) if mesh else None

    def build(self, components: tuple[Component, ...], gaps: tuple[Gap, ...]) -> Body:
        """Components that have no shape and move nothing are left out."""
        geometries, with_gaps = [self.geometry(each.look) for each in components], {gap.primitive for gap in gaps}
        kept = [
            geometry is not _NOTHING
            or each.look.kind is Kind.CHILD_ACTOR
            or (each.name in with_gaps and each.look.kind is not Kind.TEXT)
            for each, geometry in zip(components, geometries, strict=True)
        ]
        for i in range(len(components) - 1, 0, -1):
            if kept[i] and components[i].parent:
                kept[components[i].parent or 0] = True
        # An actor that is only a gap still needs a place in the World.
        kept[0] = kept[0] or (not any(kept) and any(gap.changes_answers for gap in gaps))
        ids, primitives = Ids(["actor"]), list[Primitive]()  # As a scope, "actor" means the whole of it.
        rows, more = list[int | None](), list[Gap]()
        for each, geometry, is_kept in zip(components, geometries, kept, strict=True):
            parent = None if each.parent is None else rows[each.parent]
            if is_kept and each.socket and each.parent is not None:
                if (socket := self.socket(components[each.parent].look, each.socket)) is None:
                    more.append(missing_socket(each.socket)._replace(primitive=each.name))
                else:
                    primitives.append(Primitive(ids.claim(f"{each.socket} (socket)"), parent, socket, _NOTHING))
                    parent = len(primitives) - 1
            if is_kept:
                primitives.append(Primitive(ids.claim(each.name or "root"), parent, each.local, geometry))
            rows.append(len(primitives) - 1 if is_kept else parent)
        is_special = any(
            is_kept and (each.absolute != RELATIVE or (geometry.placeholder and geometry.gaps))
            for each, geometry, is_kept in zip(components, geometries, kept, strict=True)
        )
        return Body(tuple(primitives), (*gaps, *more) if more else gaps, tuple(rows), (True, *kept[1:]), is_special)

    def world_transforms(self, components: tuple[Component, ...], actor: Transform) -> list[Transform]:
        """Of each component, for an actor at that place."""
        placed = [actor]
        for each in components[1:]:
            above = placed[each.parent or 0]
            if each.socket:
                above = compose(above, self.socket(components[each.parent or 0].look, each.socket) or IDENTITY)
            placed.append(place_under(above, each.local, each.absolute))
        return placed


def place_under(parent: Transform, local: Transform, absolute: tuple[bool, bool, bool]) -> Transform:
    """As `compose`, but the parts that are absolute stay as they are written."""
    return Transform._make(
        own if stays else moved for own, moved, stays in zip(local, compose(parent, local), absolute, strict=True)
    )


def missing_socket(name: str) -> Gap:
    return Gap("missing-socket", f"The socket {name} is not known, so its parent's origin stands in.")
