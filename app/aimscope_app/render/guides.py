"""What is drawn besides the scene's visual shapes: the floor grid, collision, bounds and the pawn."""

from collections import defaultdict
from functools import lru_cache
from itertools import product

import numpy as np

from aimscope.game.explain.overlay import marks
from aimscope.game.explain.overlay.marks import Stroke, faded
from aimscope.game.pawn.camera import pawn_center
from aimscope.geometry.instancing import placed_shapes
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.transforms import ONE, Floats, Ints, Vec3, as_vec3, rotation_matrix
from aimscope.scene.world.flags import GATHERED, INTERACTABLE
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.instances import Batch, batch, segment_matrices, stroked
from aimscope_app.render.models import BOX, CYLINDER, SEGMENT, Model
from aimscope_app.render.render_scene import RenderScene

COLLISION_STROKE = Stroke(marks.COLLISION, 1.8)
BOUNDS_STROKE = Stroke(marks.BOUNDS, 1.6, dash=6.0, gap=5.0)
GHOST_STROKE = Stroke((0.85, 0.88, 0.95, 0.16), 1.0)
_VOLUME_STROKE = Stroke((0.62, 0.85, 0.62, 0.36), 1.0)
_SCENERY_COLLISION_STROKE = Stroke(faded(marks.COLLISION, 0.5), 1.0)

_GRID_STEP_CM = 100.0
_GRID_CELLS = 10
_GRID_COLOR = (0.85, 0.9, 1.0)
_GUIDE_RANGE_CM = 1500.0
_SHOWS_THROUGH_PER_REACH = 1.25

_CAMERA_COLOR = (0.9, 0.92, 0.95, 1.0)
_LENS_COLOR = (0.2, 0.22, 0.26, 1.0)
_CAPSULE_COLOR = (0.32, 0.52, 1.0, 0.34)
_IMPOSSIBLE_CAPSULE_COLOR = (1.0, 0.3, 0.25, 0.4)


@lru_cache(maxsize=1)
def _grid_around(x: float, y: float, z: float) -> Batch:
    """Returns the lines of a level grid that is centred on a point, and fades towards its rim."""
    steps = range(-_GRID_CELLS, _GRID_CELLS + 1)
    crossings = np.array([(i, j, 0.0) for i, j in product(steps, steps)])
    starts = np.concatenate([crossings, crossings])
    ends = np.concatenate([crossings + axis for axis in np.eye(3)[:2]])
    opacity = 0.2 * (1 - np.linalg.norm(starts + ends, axis=1) / 2 / _GRID_CELLS)
    shown = opacity > 0
    colors = np.column_stack([np.tile(_GRID_COLOR, (shown.sum(), 1)), opacity[shown]])
    center = (x, y, z)
    matrices = segment_matrices(starts[shown] * _GRID_STEP_CM + center, ends[shown] * _GRID_STEP_CM + center)
    return batch(SEGMENT, matrices, colors, (1.0, 0.0, 0.0, 0.0))


def floor_grid(frame: FrameParams) -> Batch:
    """Returns the lines of the grid on the floor, which fade with their distance from the player."""
    x, y = (round(value / _GRID_STEP_CM) * _GRID_STEP_CM for value in frame.state.view.location[:2])
    return _grid_around(x, y, frame.render_scene.grid_height)


def _is_near(model: Model, matrix: Floats, eye: Vec3) -> bool:
    radius = np.linalg.norm(matrix[:, :3] @ model.half)
    return bool(np.linalg.norm(matrix @ (*model.center, 1.0) - eye) <= _GUIDE_RANGE_CM + radius)


def _placed_collision(render_scene: RenderScene, slots: Ints, eye: Vec3 | None) -> dict[Model, Floats]:
    """Returns the 3x4 matrices that put each model where a collision shape of the given primitives is.

    It reads the arrays that the resolver reads, so what is drawn is what is hit. With an `eye`, it leaves out the
    instances and the patches of a landscape that are far from there.
    """
    space = render_scene.world.space
    found = defaultdict(list)
    remaining = placed_shapes(space, slots)
    for slot in slots.tolist():
        geometry = render_scene.world.primitives[slot].geometry
        copy_count = len(geometry.instances) if geometry.instances else 1
        count = copy_count * len(geometry.collision)
        copies = remaining[:count].reshape(copy_count, len(geometry.collision))
        remaining = remaining[count:]
        if eye and geometry.instances and copies.size:
            copies = copies[np.linalg.norm(copies["center"][:, 0] - eye, axis=1) <= _GUIDE_RANGE_CM]
        for copy in copies:
            for shape, placed in zip(geometry.collision, copy, strict=True):
                size = ONE if shape.mesh else as_vec3(placed["size"])
                models, scale = render_scene.model_cache.all_of(shape, size)
                matrix = np.column_stack([placed["world_from_shape"] * scale, placed["center"]])
                if eye and len(models) > 1:
                    models = [model for model in models if _is_near(model, matrix, eye)]
                for model in models:
                    found[model].append(matrix)
    return {model: np.array(matrices) for model, matrices in found.items()}


def collision_wires(render_scene: RenderScene, slots: Ints, stroke: Stroke, eye: Vec3) -> list[Batch]:
    """Returns the collision shapes of the given primitives as wire.

    In a level, it leaves out the instances and the patches of a landscape that are far from `eye`.
    """
    placed = _placed_collision(render_scene, slots, eye if render_scene.is_in_a_project else None)
    return [stroked(model.wire, matrices, stroke) for model, matrices in placed.items()]


def collision_and_bounds(frame: FrameParams) -> tuple[list[Batch], list[Batch]]:
    """Returns the wires of the volumes, and of the collision and bounds layers, around the player.

    Solids hide those of the first list. Those of the second show faintly through, as they lie inside their solids.
    """
    render_scene = frame.render_scene
    if not (frame.layers.collision or frame.layers.bounds or render_scene.has_volumes):
        return [], []
    eye = frame.state.view.location
    radius_cm = frame.state.settings.radius_cm
    range_cm = max(_GUIDE_RANGE_CM, radius_cm)
    slots = render_scene.bounds_clusters.near(eye, range_cm)
    primitives = render_scene.world.space.bodies[slots]
    outside = np.maximum(np.abs(primitives["bounds_center"] - eye) - primitives["bounds_extent"], 0)
    distances = np.linalg.norm(outside, axis=1)
    near = frame.shows(slots) & (distances <= range_cm)
    in_reach = distances <= _SHOWS_THROUGH_PER_REACH * radius_cm
    interactable = primitives["flags"] & INTERACTABLE != 0

    plain = collision_wires(render_scene, slots[near & render_scene.is_volume(slots)], _VOLUME_STROKE, eye)
    showing_through = []
    if frame.layers.collision:
        plain += collision_wires(render_scene, slots[near & ~interactable], _SCENERY_COLLISION_STROKE, eye)
        plain += collision_wires(render_scene, slots[near & interactable & ~in_reach], COLLISION_STROKE, eye)
        showing_through = collision_wires(render_scene, slots[near & interactable & in_reach], COLLISION_STROKE, eye)
    if frame.layers.bounds:
        # Only these are ever tested by their bounds.
        tested = primitives[near & interactable & (primitives["flags"] & GATHERED != 0)]
        scales = tested["bounds_extent"][:, np.newaxis] * np.eye(3)
        matrices = np.concatenate([scales, tested["bounds_center"][..., np.newaxis]], axis=2)
        plain.append(stroked(BOX.wire, matrices, BOUNDS_STROKE))
    return plain, showing_through


def pawn_figure(frame: FrameParams) -> tuple[list[Batch], Batch]:
    """Returns the figure that shows the observer where the player is: a solid camera, and a see-through capsule."""
    view = frame.state.view
    turn = rotation_matrix(view.rotation)
    housing = np.column_stack([turn * (4.5, 3.0, 3.2), view.ahead(-7.5)])
    lens = np.column_stack([turn @ rotation_matrix((90.0, 0.0, 0.0)) * (2.3, 2.3, 1.6), view.ahead(-1.6)])
    camera = [batch(BOX, housing[np.newaxis], _CAMERA_COLOR), batch(CYLINDER, lens[np.newaxis], _LENS_COLOR)]

    player = frame.render_scene.world.scene.player
    size = (player.pawn.radius, player.pawn.radius, player.pawn.half_height_when(view.is_crouched))
    model, scale = frame.render_scene.model_cache.fitted(ShapeKind.CAPSULE, size, None)
    capsule = np.column_stack([np.diag(scale), pawn_center(player, view)])
    color = _CAPSULE_COLOR
    # Only in the window, so that approved pictures stay as they are.
    if frame.in_the_window and frame.state.decision and frame.state.decision.trace.pose_fault:
        color = _IMPOSSIBLE_CAPSULE_COLOR
    return camera, batch(model, capsule[np.newaxis], color)
