"""Cuts a level down to the surroundings of some views. Whatever is interactable stays whole."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aimscope.analysis.surroundings import actors_in
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.shapes import Instances, Shape, ShapeKind
from aimscope.geometry.transforms import Floats, Transform, Vec3, transform_points
from aimscope.navigation.start import BACKDROP_CM
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.hierarchy import ancestors
from aimscope.scene.world.world import World

MOST_TRIANGLES = 20_000
"""In one mesh that is kept whole."""
_FEWEST_CLIPPED = 500


class Surroundings(NamedTuple):
    """The boxes that reach `radius_cm` from each of some points."""

    points: Sequence[Vec3]
    radius_cm: float

    def meet(self, low: Floats, high: Floats) -> np.ndarray:
        """For each of those boxes."""
        found = np.zeros(len(low), bool)
        for point in np.array(self.points):
            found |= ((low <= point + self.radius_cm) & (high >= point - self.radius_cm)).all(axis=1)
        return found

    def holds(self, point: Vec3) -> bool:
        return bool(self.meet(np.array([point]), np.array([point]))[0])


def _clipped(shape: Shape, placed: Transform, around: Surroundings) -> Shape | None:
    if shape.kind is not ShapeKind.TRIANGLES or shape.mesh is None or shape.mesh.face_count < _FEWEST_CLIPPED:
        return shape
    vertices, faces = shape.mesh.vertices, shape.mesh.faces
    corners = transform_points(
        transform_points(vertices, Transform(shape.location, shape.rotation, shape.size)), placed
    )[faces]
    near = around.meet(corners.min(axis=1), corners.max(axis=1))
    if near.all():
        return shape
    used, renumbered = np.unique(faces[near], return_inverse=True)
    return replace(shape, mesh=Mesh(vertices[used], renumbered.reshape(-1, 3))) if near.any() else None


def _near_instances(geometry: Geometry, instances: Instances, placed: Transform, around: Surroundings) -> Geometry:
    table, own = instances.transforms, np.linalg.norm(np.abs(geometry.bounds.center) + geometry.bounds.extent)
    # Twice, since collision may stick out of the bounds.
    reach = 2 * own * np.abs(table["scale"]).max(axis=1, keepdims=True) * np.abs(placed.scale).max()
    centers = transform_points(table["location"], placed)
    near = around.meet(centers - reach, centers + reach)
    return replace(geometry, instances=Instances(table[near])) if near.any() else Geometry(profile=geometry.profile)


def _trimmed(geometry: Geometry, placed: Transform, around: Surroundings) -> Geometry:
    if not geometry.collision and min(np.abs(np.multiply(geometry.bounds.extent, placed.scale))) >= BACKDROP_CM:
        return Geometry(profile=geometry.profile)  # A sky.
    if geometry.instances:
        return _near_instances(geometry, geometry.instances, placed, around)
    shapes, visual = (
        tuple(filter(None, (_clipped(shape, placed, around) for shape in listed)))
        for listed in (geometry.shapes, geometry.visual)
    )
    if (shapes, visual) == (geometry.shapes, geometry.visual):
        return geometry
    return replace(geometry, shapes=shapes, visual=shapes if geometry.visual == geometry.shapes else visual)


def simpler_looks(geometry: Geometry) -> Geometry:
    """Looks of too many triangles give way to the collision, or else to a box. No answer depends on them."""
    if sum(shape.mesh.face_count for shape in geometry.visual if shape.mesh) <= MOST_TRIANGLES:
        return geometry
    box = Shape(ShapeKind.BOX, geometry.bounds.extent, location=geometry.bounds.center)
    return replace(geometry, visual=geometry.shapes or (box,))


def actors_around(world: World, around: Surroundings, named: Iterable[str]) -> list[Actor]:
    """In the scene's order: those that are near or `named`, and all that carry them or ride on what can move."""
    scene = world.scene
    kept = set(named).union(
        *(actors_in(world, point - around.radius_cm, point + around.radius_cm) for point in np.array(around.points))
    )
    kept.update(world.descendants(name for name in kept if world.actor(name).capabilities))
    kept.update([each.id for name in kept for each in ancestors(world.actor(name), world.actor)])

    def trimmed(actor: Actor) -> Actor:
        if actor.interactable or any(each.capabilities for each in ancestors(actor, world.actor)):
            return actor
        primitives = tuple(
            each._replace(geometry=_trimmed(each.geometry, world.transform_of(Name(actor.id, each.id)), around))
            for each in actor.primitives
        )
        return actor if primitives == actor.primitives else actor._replace(primitives=primitives)

    return [trimmed(scene.roster[name]) for name in sorted(kept, key=scene.actor_numbers.__getitem__)]
