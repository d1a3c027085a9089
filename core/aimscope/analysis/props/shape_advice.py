"""The collision that is tried for a prop, from the simplest, each with its numbers for Unreal's mesh editor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aimscope.analysis.advice.causes import trigger_edits
from aimscope.analysis.advice.edit import and_then, with_geometries
from aimscope.files.meshes.fitting import fitted_collision
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.definitions.objects import asset_title
from aimscope.scene.definitions.profiles import GATHERED_TYPES, PROFILES
from aimscope.scene.model import Scene
from aimscope.scene.roster import Roster
from aimscope.scene.world.world import World

_KINDS = (ShapeKind.BOX, ShapeKind.CAPSULE, ShapeKind.SPHERE, ShapeKind.HULL)
_MOST_MESHES_CHANGED = 3
_LEAST_HALF_THICKNESS_CM = 0.5
"""A box around a flat pane would have no thickness."""


def _numbers(values: Sequence[float]) -> str:
    return ", ".join(f"{round(value, 1):zg}" for value in values)


def _shape_words(shape: Shape) -> str:
    """Returns a fitted shape as the mesh editor asks for it: a box by its whole sides, a capsule by its middle part."""
    radius, _, half_height = shape.size
    if shape.mesh is not None:
        return f"one convex hull of {len(shape.mesh.vertices)} vertices, as Auto Convex Collision makes it"
    pitch, yaw, roll = shape.rotation
    place = f"Center {_numbers(shape.location)}"
    if any(round(degrees, 1) for degrees in shape.rotation):
        place += f"; Rotation {_numbers((roll, pitch, yaw))}"
    if shape.kind is ShapeKind.BOX:
        return f"a box ({place}; X, Y and Z Extent {_numbers([2 * side for side in shape.size])})"
    if shape.kind is ShapeKind.SPHERE:
        return f"a sphere ({place}; Radius {_numbers([radius])})"
    return f"a capsule ({place}; Radius {_numbers([radius])}; Length {_numbers([2 * (half_height - radius)])})"


def _title(actor: Actor, index: int) -> str:
    primitive = actor.primitives[index]
    return asset_title(primitive.geometry.asset) if primitive.geometry.asset else primitive.id


def _gathered(geometry: Geometry) -> Geometry:
    """Returns the geometry with a profile that the game gathers, which is its own if that is one."""
    is_gathered = geometry.profile.object_type in GATHERED_TYPES
    return geometry if is_gathered else replace(geometry, profile=PROFILES["BlockAllDynamic"])


def _fitted(geometry: Geometry, kind: ShapeKind) -> tuple[str, Geometry]:
    """Returns words for a geometry's collision of a kind, and the geometry with that. TRIANGLES means its looks."""
    if kind is ShapeKind.TRIANGLES:
        return "its own triangles (Use Complex Collision As Simple)", replace(geometry, shapes=geometry.visual)
    [shape] = fitted_collision(geometry.visual, kind)
    if kind is ShapeKind.BOX:
        x, y, z = (max(side, _LEAST_HALF_THICKNESS_CM) for side in shape.size)
        shape = replace(shape, size=(x, y, z))
    return _shape_words(shape), replace(geometry, shapes=(shape,))


def _with_collision(actor: Actor, indices: Sequence[int], kind: ShapeKind | None) -> tuple[str, Actor]:
    """Returns advice and the actor with collision of a kind on some primitives. With no kind, only profiles change."""
    clauses = []
    geometries = {}
    for index in indices:
        geometry = actor.primitives[index].geometry
        if kind is not None:
            words, geometry = _fitted(geometry, kind)
            clauses.append(f"Give {_title(actor, index)} as its collision {words}")
        geometries[index] = _gathered(geometry)
        if geometries[index] is not geometry:
            clauses.append(f"Give {actor.primitives[index].id} the profile BlockAllDynamic")
    text = clauses[0] if clauses else ""
    for clause in clauses[1:]:
        text = and_then(text, clause)
    return text, with_geometries(actor, geometries)


def remedies(scene: Scene, actor: Actor, worst: Sequence[int]) -> Iterator[tuple[str, Actor]]:
    """Yields advice for a prop, each with the actor as it would then be. `worst` has the primitives to change first."""
    drawn = [index for index in worst if not actor.primitives[index].geometry.unseen]
    if len(drawn) < len(worst):
        edits = list(trigger_edits(World(replace(scene, roster=Roster((actor,)))), actor.id))
        yield from ((edit.text, edit.actors[0]) for edit in reversed(edits))
    counts = range(1, min(len(drawn), _MOST_MESHES_CHANGED) + 1)
    for kind in (None, *_KINDS, ShapeKind.TRIANGLES):
        for count in counts:
            text, changed = _with_collision(actor, drawn[:count], kind)
            if text:
                yield text, changed
