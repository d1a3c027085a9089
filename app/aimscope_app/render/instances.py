"""Batches of instances: the one form in which anything reaches the GPU.

An instance is 20 floats: a 3x4 matrix by rows, a colour, and four style values that each shader reads in its own way.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aimscope.game.explain.overlay.marks import Ball, Line, Ring, Stroke
from aimscope.geometry.transforms import Floats, Ints, cross_rows
from aimscope_app.render.camera import Camera
from aimscope_app.render.models import CIRCLE, SEGMENT, Model, Wire
from aimscope_app.render.render_scene import RenderScene

INSTANCE_FLOATS = 20
_SIZE_STEPS = 16
"""Sizes on the screen, each twice the one before."""
TRANSLATION = slice(3, 12, 4)


class Batch(NamedTuple):
    """One model and its instances, which make one draw call."""

    source: Model | Wire
    instances: Floats


_NO_LINES = Batch(SEGMENT, np.empty((0, INSTANCE_FLOATS)))


def _instances(matrices: Floats, colors: ArrayLike, styles: ArrayLike) -> Floats:
    instances = np.empty((len(matrices), INSTANCE_FLOATS))
    instances[:, :12] = matrices.reshape(-1, 12)
    instances[:, 12:16] = colors
    instances[:, 16:] = styles
    return instances


def _unmirrored(source: Model | Wire, instances: Floats) -> Batch:
    """Returns a batch in which mirrored instances of a regular model are flipped back, so that culling works."""
    if isinstance(source, Model) and source.regular:
        mirrored = np.linalg.det(instances[:, :12].reshape(-1, 3, 4)[:, :, :3]) < 0
        if mirrored.any():
            instances[mirrored, 0:12:4] *= -1
    return Batch(source, instances)


def batch(source: Model | Wire, matrices: Floats, colors: ArrayLike, styles: ArrayLike = 0.0) -> Batch:
    """Returns a batch with an instance for each 3x4 matrix. Colours and styles are one for all, or one for each."""
    return _unmirrored(source, _instances(matrices, colors, styles))


def _stroke_style(stroke: Stroke) -> tuple[float, float, float, float]:
    return (stroke.width, stroke.dash, stroke.gap, 0.0)


def stroked(wire: Wire, matrices: Floats, stroke: Stroke) -> Batch:
    """Returns a batch that draws a wire at each 3x4 matrix, all with one stroke."""
    return batch(wire, matrices, stroke.color, _stroke_style(stroke))


def _pixel_radii(render_scene: RenderScene, items: Ints, camera: Camera) -> Floats:
    """Returns each item's radius on the screen. Outside a level it is infinite, so that nothing is drawn coarser."""
    if not render_scene.is_in_a_project:
        return np.full(len(items), np.inf)
    return render_scene.pixel_radii(items, camera.pose.location, camera.focal_pixels)


def _by_model(render_scene: RenderScene, items: Ints, pixel_radii: Floats) -> tuple[Ints, list[tuple[Model, slice]]]:
    """Returns the items sorted into runs, and each run's model. Small ones get a coarser model."""
    keys = render_scene.model[items] * _SIZE_STEPS
    keys += np.log2(np.maximum(pixel_radii, 1.0)).clip(max=_SIZE_STEPS - 1).astype(np.int64)
    order = keys.argsort(kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    runs: list[tuple[Model, slice]] = []
    for key, (start, end) in zip(keys[starts].tolist(), pairwise([*starts.tolist(), len(items)]), strict=True):
        model_index, size_step = divmod(key, _SIZE_STEPS)
        model = render_scene.models[model_index].for_size(2.0 ** (size_step + 0.5))
        if runs and runs[-1][0] is model:  # Neighbouring sizes often share a model, and so a draw call.
            _, previous = runs.pop()
            start = previous.start
        runs.append((model, slice(start, end)))
    return items[order], runs


def solid_items(render_scene: RenderScene, items: Ints, camera: Camera) -> list[Batch]:
    """Returns the batches that draw the given draw items as solids, in as much detail as the camera needs."""
    return solids_at_sizes(render_scene, items, _pixel_radii(render_scene, items, camera))


def solids_at_sizes(render_scene: RenderScene, items: Ints, pixel_radii: Floats) -> list[Batch]:
    """Returns the batches that draw the given draw items as solids, in as much detail as their sizes need."""
    items, runs = _by_model(render_scene, items, pixel_radii)
    instances = _instances(render_scene.matrix[items], render_scene.color[items], render_scene.style[items])
    return [_unmirrored(model, instances[run]) for model, run in runs]


def wire_items(render_scene: RenderScene, items: Ints, stroke: Stroke, camera: Camera) -> list[Batch]:
    """Returns the batches that draw the given draw items as wire, in as much detail as the camera needs."""
    items, runs = _by_model(render_scene, items, _pixel_radii(render_scene, items, camera))
    return [stroked(model.wire, render_scene.matrix[items[run]], stroke) for model, run in runs]


def segment_matrices(starts: ArrayLike, ends: ArrayLike) -> Floats:
    """Returns the 3x4 matrices that stretch the unit segment from each start to its end."""
    first, last = np.reshape(starts, (-1, 3)), np.reshape(ends, (-1, 3))
    matrices = np.zeros((len(first), 3, 4))
    matrices[:, :, 0] = last - first
    matrices[:, :, 3] = first
    return matrices


def _stroked_one_by_one(wire: Wire, matrices: Floats, strokes: Sequence[Stroke]) -> Batch:
    styles = np.reshape([_stroke_style(stroke) for stroke in strokes], (-1, 4))
    return batch(wire, matrices, np.reshape([stroke.color for stroke in strokes], (-1, 4)), styles)


def lines(marks: Sequence[Line]) -> Batch:
    """Returns the batch that draws an overlay's lines."""
    if not marks:
        return _NO_LINES
    matrices = segment_matrices([line.start for line in marks], [line.end for line in marks])
    return _stroked_one_by_one(SEGMENT, matrices, [line.stroke for line in marks])


def rims_of(strokes: Batch) -> Batch:
    """Returns a darker and wider copy of some lines, which keeps them visible on a light wall when drawn first."""
    rims = strokes.instances.copy()
    rims[:, 12:16] *= (0.0, 0.0, 0.0, 0.4)
    rims[:, 16] += 1.8
    return Batch(strokes.source, rims)


def balls(marks: Sequence[Ball]) -> Batch:
    """Returns the batch that draws an overlay's balls, each with a dark rim.

    A ball is a line of no length, which its round caps make a dot.
    """
    rims = [Line(ball.center, ball.center, Stroke((0.0, 0.0, 0.0, 0.7), ball.size + 2.5)) for ball in marks]
    return lines(rims + [Line(ball.center, ball.center, Stroke(ball.color, ball.size)) for ball in marks])


def rings(marks: Sequence[Ring]) -> Batch:
    """Returns the batch that draws an overlay's rings."""
    matrices = np.zeros((len(marks), 3, 4))
    if marks:
        normals = np.array([ring.axis for ring in marks])
        across = cross_rows(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
        across *= ([ring.radius_cm for ring in marks] / np.linalg.norm(across, axis=1))[:, np.newaxis]
        matrices[:, :, 0] = across
        matrices[:, :, 1] = cross_rows(normals, across)
        matrices[:, :, 3] = [ring.center for ring in marks]
    return _stroked_one_by_one(CIRCLE, matrices, [ring.stroke for ring in marks])
