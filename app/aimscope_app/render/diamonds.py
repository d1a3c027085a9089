"""The diamond on each interactable actor, which marks it whatever its colour is."""

import numpy as np

from aimscope.game.explain.overlay import marks
from aimscope.geometry.transforms import Floats, Ints
from aimscope.scene.world.flags import INTERACTABLE, TARGET_MESH
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.instances import Batch, batch, segment_matrices
from aimscope_app.render.models import SEGMENT

_FARTHEST_CM = 2000.0
_LARGEST_PIXELS, _SMALLEST_PIXELS = 11.0, 6.0
_FULL_SIZE_WITHIN_CM = 500.0
_RIM_PIXELS = 4.0
_RIM_COLOR = (0.08, 0.07, 0.05, 0.9)
_SMALL_THING_PIXELS = 26.0
"""A thing of a smaller radius has its diamond above it, so that it is not covered."""
_IS_A_DIAMOND = 1.0


def _leading_items(frame: FrameParams, items: Ints) -> Ints:
    """Returns one of the items for each interactable actor near the camera: its largest, of a target mesh if any.

    An actor that has the focus gets none, since it has an outline.
    """
    render_scene = frame.render_scene
    world = render_scene.world
    flags = world.flags_when_present[render_scene.primitive[items]]
    items = items[flags & INTERACTABLE != 0]
    items = items[np.linalg.norm(render_scene.center[items] - frame.camera.pose.location, axis=1) < _FARTHEST_CM]
    slots = render_scene.primitive[items]
    owners = world.space.bodies["owner"][slots]
    is_a_target = world.flags_when_present[slots] & TARGET_MESH != 0
    # Rounded, so that the last digit of a sum cannot choose between two drawers of one size.
    best_first = np.lexsort((-render_scene.radius[items].round(1), ~is_a_target, owners))
    marked_owners, firsts = np.unique(owners[best_first], return_index=True)
    focus = frame.state.focus
    has_the_focus = marked_owners == (world.space.bodies["owner"][focus.part.slot] if focus else -1)
    return np.asarray(items[best_first[firsts]][~has_the_focus])


def _places(frame: FrameParams, items: Ints) -> Floats:
    """Returns where each item's diamond stands: just before its middle, where only other things can hide it."""
    render_scene = frame.render_scene
    centers = render_scene.center[items]
    to_the_eye = frame.camera.pose.location - centers
    extents = render_scene.extents(items)
    share_in_the_box = (extents / np.maximum(np.abs(to_the_eye), 1e-6)).min(axis=1, keepdims=True)
    places = centers + to_the_eye * np.minimum(share_in_the_box, 0.9)
    cm_per_pixel = np.linalg.norm(to_the_eye, axis=1) * frame.pixel_ratio / frame.camera.focal_pixels
    is_small = render_scene.radius[items] < _SMALL_THING_PIXELS * cm_per_pixel
    places[:, 2] += is_small * (extents[:, 2] + _LARGEST_PIXELS * cm_per_pixel)
    return np.asarray(places)


def diamonds(frame: FrameParams, items: Ints) -> list[Batch]:
    """Returns the batches that mark the interactable actors among some draw items: dark rims, and then the diamonds."""
    places = _places(frame, _leading_items(frame, items))
    distances = np.linalg.norm(places - frame.camera.pose.location, axis=1)
    styles = np.zeros((len(places), 4))
    styles[:, 0] = np.interp(distances, (_FULL_SIZE_WITHIN_CM, _FARTHEST_CM), (_LARGEST_PIXELS, _SMALLEST_PIXELS))
    styles[:, 3] = _IS_A_DIAMOND
    matrices = segment_matrices(places, places)
    rims = batch(SEGMENT, matrices, _RIM_COLOR, styles + np.array((_RIM_PIXELS, 0, 0, 0)))
    return [rims, batch(SEGMENT, matrices, marks.INTERACTABLE, styles)]
