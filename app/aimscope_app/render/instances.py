"""Batches of instances: the one form in which anything reaches the GPU.

An instance is 20 floats: a 3x4 matrix by rows, a colour, and four style values that each shader reads in its own way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aimscope.geometry.transforms import Floats, Ints, cross_rows
from aimscope.overlay.marks import Ball, Line, Ring, Stroke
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
    instances[:, :12], instances[:, 12:16], instances[:, 16:] = matrices.reshape(-1, 12), colors, styles
    return instances


def _unmirrored(source: Model | Wire, instances: Floats) -> Batch:
    if isinstance(source, Model) and source.regular:
        mirrored = np.linalg.det(instances[:, :12].reshape(-1, 3, 4)[:, :, :3]) < 0
        if mirrored.any():
            instances[mirrored, 0:12:4] *= -1
    return Batch(source, instances)


def batch(source: Model | Wire, matrices: Floats, colors: ArrayLike, styles: ArrayLike = 0.0) -> Batch:
    return _unmirrored(source, _instances(matrices, colors, styles))


def stroke_style(stroke: Stroke) -> tuple[float, float, float, float]:
    return (stroke.width, stroke.dash, stroke.gap, 0.0)


def stroked(wire: Wire, matrices: Floats, stroke: Stroke) -> Batch:
    return batch(wire, matrices, stroke.color, stroke_style(stroke))


def _by_model(render_scene: RenderScene, rows: Ints, camera: Camera | None) -> tuple[Ints, list[tuple[Model, slice]]]:
    """The rows in runs of one model. With a camera, what is small in its view gets a coarser one."""
    keys = render_scene.model[rows] * _SIZE_STEPS
    if camera and render_scene.is_in_a_project:
        pixels = render_scene.pixel_radii(rows, camera.pose.location, camera.focal_pixels)
        keys += np.log2(np.maximum(pixels, 1.0)).clip(max=_SIZE_STEPS - 1).astype(np.int64)
    else:
        keys += _SIZE_STEPS - 1
    order = keys.argsort(kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    runs: list[tuple[Model, slice]] = []
    for key, first, end in zip(
        keys[order[firsts]].tolist(), firsts.tolist(), [*firsts[1:].tolist(), len(rows)], strict=False
    ):
        model = render_scene.models[key // _SIZE_STEPS].for_size(2.0 ** (key % _SIZE_STEPS + 0.5))
        runs.append((model, slice(runs.pop()[1].start if runs and runs[-1][0] is model else first, end)))
    return rows[order], runs


def solid_items(render_scene: RenderScene, rows: Ints, camera: Camera | None = None) -> list[Batch]:
    rows, runs = _by_model(render_scene, rows, camera)
    instances = _instances(render_scene.matrix[rows], render_scene.color[rows], render_scene.style[rows])
    return [_unmirrored(model, instances[run]) for model, run in runs]


def wire_items(render_scene: RenderScene, rows: Ints, stroke: Stroke, camera: Camera | None = None) -> list[Batch]:
    rows, runs = _by_model(render_scene, rows, camera)
    return [stroked(model.wire, render_scene.matrix[rows[run]], stroke) for model, run in runs]


def segment_matrices(starts: ArrayLike, ends: ArrayLike) -> Floats:
    first, last = np.reshape(starts, (-1, 3)), np.reshape(ends, (-1, 3))
    matrices = np.zeros((len(first), 3, 4))
    matrices[:, :, 0], matrices[:, :, 3] = last - first, first
    return matrices


def _each_stroked(wire: Wire, matrices: Floats, strokes: Sequence[Stroke]) -> Batch:
    styles = np.reshape([stroke_style(stroke) for stroke in strokes], (-1, 4))
    return batch(wire, matrices, np.reshape([stroke.color for stroke in strokes], (-1, 4)), styles)


def lines(marks: Sequence[Line]) -> Batch:
    if not marks:
        return _NO_LINES
    matrices = segment_matrices([line.start for line in marks], [line.end for line in marks])
    return _each_stroked(SEGMENT, matrices, [line.stroke for line in marks])


def balls(marks: Sequence[Ball]) -> Batch:
    """A ball is a line of no length, which its round caps make a dot; each gets a dark rim."""
    rims = [Line(ball.center, ball.center, Stroke((0.0, 0.0, 0.0, 0.7), ball.size + 2.5)) for ball in marks]
    return lines(rims + [Line(ball.center, ball.center, Stroke(ball.color, ball.size)) for ball in marks])


def rings(marks: Sequence[Ring]) -> Batch:
    matrices = np.zeros((len(marks), 3, 4))
    if marks:
        normals = np.array([ring.axis for ring in marks])
        across = cross_rows(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
        across *= ([ring.radius_cm for ring in marks] / np.linalg.norm(across, axis=1))[:, np.newaxis]
        matrices[:, :, 0], matrices[:, :, 1] = across, cross_rows(normals, across)
        matrices[:, :, 3] = [ring.center for ring in marks]
    return _each_stroked(CIRCLE, matrices, [ring.stroke for ring in marks])
