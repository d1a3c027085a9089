"""What is drawn besides the scene's looks: the floor grid, collision, bounds and the pawn."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.transforms import ONE, Floats, Ints, Vec3, as_vec3, rotation_matrix
from aimscope.navigation.camera import pawn_center
from aimscope.overlay import marks
from aimscope.overlay.marks import Stroke, faded
from aimscope.scene.world.flags import GATHERED, INTERACTABLE
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.instances import Batch, batch, segment_matrices, stroked
from aimscope_app.render.models import BOX, CYLINDER, SEGMENT, Model
from aimscope_app.render.render_scene import RenderScene

COLLISION_STROKE = Stroke(marks.COLLISION, 1.8)
BOUNDS_STROKE = Stroke(marks.BOUNDS, 1.6, dash=6.0, gap=5.0)
GHOST_STROKE = Stroke((0.75, 0.8, 0.9, 0.22), 1.0)
_VOLUME_STROKE = Stroke((0.62, 0.85, 0.62, 0.7), 1.2)
_SCENERY_COLLISION_STROKE = Stroke(faded(marks.COLLISION, 0.5), 1.0)

_GRID_STEP_CM = 100.0
_GRID_CELLS = 10
_GUIDE_RANGE_CM = 1500.0


@lru_cache(maxsize=1)
def _grid_around(x: float, y: float, z: float) -> Batch:
    steps = range(-_GRID_CELLS, _GRID_CELLS + 1)
    starts = np.array([(i, j, 0.0) for i in steps for j in steps])
    starts, ends = np.concatenate([starts, starts]), np.concatenate([starts + axis for axis in np.eye(3)[:2]])
    opacity = 0.2 * (1 - np.linalg.norm(starts + ends, axis=1) / 2 / _GRID_CELLS)
    shown = opacity > 0
    colors = np.column_stack([np.tile((0.85, 0.9, 1.0), (shown.sum(), 1)), opacity[shown]])
    matrices = segment_matrices(*(points[shown] * _GRID_STEP_CM + (x, y, z) for points in (starts, ends)))
    return batch(SEGMENT, matrices, colors, (1.0, 0.0, 0.0, 0.0))


def floor_grid(frame: FrameParams) -> Batch:
    x, y = (round(value / _GRID_STEP_CM) * _GRID_STEP_CM for value in frame.state.view.location[:2])
    return _grid_around(x, y, frame.render_scene.grid_height)


def placed_collision(render_scene: RenderScene, primitives: Ints, eye: Vec3 | None = None) -> dict[Model, Floats]:
    """Read from the arrays that the resolver reads, so what is drawn is what is hit.

    With an `eye`, it leaves out the instances and the parts of a landscape that are far from there.
    """
    space, found = render_scene.world.space, defaultdict(list)
    for number in primitives.tolist():
        geometry = render_scene.world.primitives[number].geometry
        placed = space.shapes[space.bodies["first_shape"][number] : space.bodies["end_shape"][number]]
        placed = placed.reshape(len(geometry.instances or "1"), len(geometry.collision))
        if eye and geometry.instances and placed.size:
            placed = placed[np.linalg.norm(placed["center"][:, 0] - eye, axis=1) <= _GUIDE_RANGE_CM]
        for copy in placed:
            for shape, row in zip(geometry.collision, copy, strict=True):
                models, scale = render_scene.model_maker.all_of(shape, ONE if shape.mesh else as_vec3(row["size"]))
                matrix = np.column_stack([row["world_from_shape"] * scale, row["center"]])
                for model in models:
                    reach = (
                        _GUIDE_RANGE_CM + np.linalg.norm(matrix[:, :3] @ model.half)
                        if eye and len(models) > 1
                        else None
                    )
                    if reach is None or np.linalg.norm(matrix @ (*model.center, 1.0) - eye) <= reach:
                        found[model].append(matrix)
    return {model: np.array(matrices) for model, matrices in found.items()}


def collision_wires(
    render_scene: RenderScene, primitives: Ints, stroke: Stroke, eye: Vec3 | None = None
) -> list[Batch]:
    eye = eye if render_scene.is_in_a_project else None
    return [
        stroked(model.wire, matrices, stroke)
        for model, matrices in placed_collision(render_scene, primitives, eye).items()
    ]


def collision_and_bounds(frame: FrameParams) -> tuple[list[Batch], list[Batch]]:
    """The wires that may be hidden, and those that show faintly through things: they lie inside what they describe."""
    render_scene, eye, radius_cm = frame.render_scene, frame.state.view.location, frame.state.settings.radius_cm
    if not (frame.layers.collision or frame.layers.bounds or render_scene.has_volumes):
        return [], []
    range_cm = max(_GUIDE_RANGE_CM, radius_cm)
    numbers = render_scene.bounds_clusters.near(eye, range_cm)
    bodies = render_scene.world.space.bodies[numbers]
    gap = np.linalg.norm(np.maximum(np.abs(bodies["bounds_center"] - eye) - bodies["bounds_extent"], 0), axis=1)
    near = frame.shows(numbers) & (gap <= range_cm)
    in_reach = gap <= 1.25 * radius_cm
    interactable = bodies["flags"] & INTERACTABLE != 0

    plain, showing_through = (
        collision_wires(render_scene, numbers[near & render_scene.is_volume(numbers)], _VOLUME_STROKE, eye),
        [],
    )
    if frame.layers.collision:
        plain += collision_wires(render_scene, numbers[near & ~interactable], _SCENERY_COLLISION_STROKE, eye)
        plain += collision_wires(render_scene, numbers[near & interactable & ~in_reach], COLLISION_STROKE, eye)
        showing_through += collision_wires(render_scene, numbers[near & interactable & in_reach], COLLISION_STROKE, eye)
    if frame.layers.bounds:
        # Only these are ever tested by their bounds.
        tested = bodies[near & interactable & (bodies["flags"] & GATHERED != 0)]
        boxes = np.concatenate(
            [tested["bounds_extent"][:, np.newaxis] * np.eye(3), tested["bounds_center"][..., None]], axis=2
        )
        plain.append(stroked(BOX.wire, boxes, BOUNDS_STROKE))
    return plain, showing_through


def pawn_figure(frame: FrameParams) -> tuple[list[Batch], Batch]:
    """The camera, which is solid, and the capsule, which is seen through."""
    view = frame.state.view
    turn = rotation_matrix(view.rotation)
    body = np.column_stack([turn * (4.5, 3.0, 3.2), view.ahead(-7.5)])
    grid = np.column_stack([turn @ rotation_matrix((90.0, 0.0, 0.0)) * (2.3, 2.3, 1.6), view.ahead(-1.6)])
    pawn = frame.render_scene.world.scene.player.pawn
    size = (pawn.radius, pawn.radius, pawn.half_height_when(view.is_crouched))
    model, scale = frame.render_scene.model_maker.fitted(ShapeKind.CAPSULE, size, None)
    capsule = np.column_stack([np.diag(scale), pawn_center(frame.render_scene.world.scene.player, view)])
    camera = [batch(BOX, body[None], (0.9, 0.92, 0.95, 1.0)), batch(CYLINDER, grid[None], (0.2, 0.22, 0.26, 1.0))]
    # Only in the window, so that approved pictures stay as they are.
    is_impossible = frame.in_the_window and frame.state.decision and frame.state.decision.trace.pose_fault
    return camera, batch(model, capsule[None], (1.0, 0.35, 0.3, 0.3) if is_impossible else (0.55, 0.72, 1.0, 0.2))
