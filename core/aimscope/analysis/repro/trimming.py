"""Cuts a level down to the surroundings of some views. Whatever is interactable stays whole."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aimscope.analysis.surroundings import actors_in
from aimscope.game.pawn.start import BACKDROP_CM
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.shapes import Instances, Shape, ShapeKind
from aimscope.geometry.transforms import Floats, Transform, Vec3, transform_points
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.hierarchy import ancestors
from aimscope.scene.world.world import World

_MOST_TRIANGLES_DRAWN = 20_000
"""In the looks of one geometry, if they are to be kept."""
_FEWEST_TRIANGLES_CLIPPED = 500
"""A mesh with fewer is kept whole."""


class Surroundings(NamedTuple):
    """The boxes that reach `radius_cm` from each of some points."""

    points: Sequence[Vec3]
    radius_cm: float

    def meet(self, low: Floats, high: Floats) -> np.ndarray:
        """Tells for each box, given as a row of `low` and of `high`, whether it touches the surroundings."""
        touches = np.zeros(len(low), bool)
        for point in np.array(self.points):
            touches |= ((low <= point + self.radius_cm) & (high >= point - self.radius_cm)).all(axis=1)
        return touches

    def holds(self, point: Vec3) -> bool:
        """Tells whether a point lies in the surroundings."""
        corners = np.array([point])
        return bool(self.meet(corners, corners)[0])


def _clipped(shape: Shape, placed: Transform, around: Surroundings) -> Shape | None:
    """Returns a large triangle mesh with only its faces near the surroundings, or None if none is near.

    `placed` is its primitive's transform in the world. Any other shape comes back as it is.
    """
    mesh = shape.mesh
    if shape.kind is not ShapeKind.TRIANGLES or mesh is None or mesh.face_count < _FEWEST_TRIANGLES_CLIPPED:
        return shape
    vertices = mesh.vertices
    faces = mesh.faces
    in_the_primitive = transform_points(vertices, Transform(shape.location, shape.rotation, shape.size))
    corners = transform_points(in_the_primitive, placed)[faces]
    near = around.meet(corners.min(axis=1), corners.max(axis=1))
    if near.all():
        return shape
    if not near.any():
        return None
    used, new_indices = np.unique(faces[near], return_inverse=True)
    return replace(shape, mesh=Mesh(vertices[used], new_indices.reshape(-1, 3)))


def _all_clipped(shapes: Iterable[Shape], placed: Transform, around: Surroundings) -> tuple[Shape, ...]:
    clipped = (_clipped(shape, placed, around) for shape in shapes)
    return tuple(shape for shape in clipped if shape is not None)


def _near_instances(geometry: Geometry, instances: Instances, placed: Transform, around: Surroundings) -> Geometry:
    """Returns an instanced geometry with only the instances that may reach the surroundings, or else an empty one."""
    transforms = instances.transforms
    unscaled_radius = np.linalg.norm(np.abs(geometry.bounds.center) + geometry.bounds.extent)
    largest_scales = np.abs(transforms["scale"]).max(axis=1, keepdims=True)
    # Twice, since collision may stick out of the bounds.
    reach = 2 * unscaled_radius * largest_scales * np.abs(placed.scale).max()
    centers = transform_points(transforms["location"], placed)
    near = around.meet(centers - reach, centers + reach)
    if not near.any():
        return Geometry(profile=geometry.profile)
    return replace(geometry, instances=Instances(transforms[near]))


def _is_a_sky(geometry: Geometry, placed: Transform) -> bool:
    """Tells whether a geometry has no collision, and is as large as a backdrop along every axis."""
    return not geometry.collision and min(np.abs(np.multiply(geometry.bounds.extent, placed.scale))) >= BACKDROP_CM


def _trimmed_geometry(geometry: Geometry, placed: Transform, around: Surroundings) -> Geometry:
    """Returns a geometry without its far instances and its large meshes' far faces. A sky becomes empty."""
    if _is_a_sky(geometry, placed):
        return Geometry(profile=geometry.profile)
    if geometry.instances:
        return _near_instances(geometry, geometry.instances, placed, around)
    shapes = _all_clipped(geometry.shapes, placed, around)
    visual = shapes if geometry.visual == geometry.shapes else _all_clipped(geometry.visual, placed, around)
    if shapes == geometry.shapes and visual == geometry.visual:
        return geometry
    return replace(geometry, shapes=shapes, visual=visual)


def _trimmed_actor(world: World, actor: Actor, around: Surroundings) -> Actor:
    """Returns an actor with its primitives trimmed, unless it is interactable or rides on something that may move."""
    if actor.interactable or any(ancestor.capabilities for ancestor in ancestors(actor, world.actor)):
        return actor
    primitives = []
    for primitive in actor.primitives:
        placed = world.transform_of(Name(actor.id, primitive.id))
        primitives.append(primitive._replace(geometry=_trimmed_geometry(primitive.geometry, placed, around)))
    if tuple(primitives) == actor.primitives:
        return actor
    return actor._replace(primitives=tuple(primitives))


def simpler_looks(geometry: Geometry) -> Geometry:
    """Returns a geometry that is drawn as its collision, or else as a box, if its looks have too many triangles.

    Any other comes back as it is. No answer depends on the looks.
    """
    triangles = sum(shape.mesh.face_count for shape in geometry.visual if shape.mesh)
    if triangles <= _MOST_TRIANGLES_DRAWN:
        return geometry
    box = Shape(ShapeKind.BOX, geometry.bounds.extent, location=geometry.bounds.center)
    return replace(geometry, visual=geometry.shapes or (box,))


def actors_around(world: World, around: Surroundings, named: Iterable[str]) -> list[Actor]:
    """Returns the actors that reach into the surroundings or are `named`, in the scene's order, with scenery trimmed.

    With them come all that ride on one that has capabilities, since it may move, and all that any is attached to.
    """
    kept = set(named)
    for point in np.array(around.points):
        kept |= actors_in(world, point - around.radius_cm, point + around.radius_cm)
    may_move = [actor_id for actor_id in kept if world.actor(actor_id).capabilities]
    kept.update(world.descendants(may_move))
    for actor_id in list(kept):
        kept.update(ancestor.id for ancestor in ancestors(world.actor(actor_id), world.actor))

    scene = world.scene
    in_order = sorted(kept, key=lambda actor_id: scene.actor_indices[actor_id])
    return [_trimmed_actor(world, scene.roster[actor_id], around) for actor_id in in_order]
