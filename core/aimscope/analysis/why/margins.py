"""The margin of something that has the focus: the least step, and the least turn, that loses it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aimscope.analysis.why.reasons import Margin, Question, Reason
from aimscope.analysis.why.remedies.views import ViewSearch, directions_off_axis
from aimscope.geometry.transforms import Floats, axes

_BEARINGS = np.radians(np.arange(0, 360, 7.5))
"""The ways to step, or to turn, that are tried."""
_COARSE_TRIALS = 28
_FINE_TRIALS = 16
_SHORTEST_STEP_CM = 0.5
_LONGEST_STEP_IN_RADII = 4
_SMALLEST_TURN_DEGREES = 0.1
_LARGEST_TURN_DEGREES = 180.0

_KeepsFocus = Callable[[Floats, Floats], np.ndarray]
"""Takes an amount and a bearing for each trial, and tells for each whether the focus is kept."""


class _Loss(NamedTuple):
    """A step or a turn that loses the focus. The smaller sorts first."""

    sweep_cm: float
    """How far it moves the crosshair at the target's distance."""
    margin: Margin
    words: str


def _first_loss(keeps: _KeepsFocus, amounts: Floats) -> int | None:
    """Returns the index of the first amount that loses the focus at any bearing, or None if all keep it."""
    kept = keeps(np.repeat(amounts, len(_BEARINGS)), np.tile(_BEARINGS, len(amounts)))
    kept_all_round = kept.reshape(len(amounts), -1).all(axis=1)
    return None if kept_all_round.all() else int(kept_all_round.argmin())


def _least_loss(keeps: _KeepsFocus, smallest: float, largest: float) -> float | None:
    """Returns the least amount that loses the focus at some bearing, or None if none up to `largest` does."""
    # A coarse pass brackets the edge for a fine one.
    coarse = np.geomspace(smallest, largest, _COARSE_TRIALS)
    index = _first_loss(keeps, coarse)
    if index is None:
        return None
    last_kept = coarse[index - 1] if index > 0 else 0.0
    fine = np.linspace(last_kept, coarse[index], _FINE_TRIALS + 1)[1:]
    index = _first_loss(keeps, fine)
    return None if index is None else float(fine[index])


def with_tightest_margin(question: Question, reason: Reason, distance_cm: float) -> Reason:
    """Returns the reason of something that has the focus, with the least level step and the least turn that lose it.

    The smaller of the two becomes the margin, where a turn counts as the arc that it sweeps at `distance_cm`, the
    distance to the target. If neither loses the focus, `reason` comes back as it is.
    """
    search = ViewSearch(question, with_the_server=False)
    eye = np.array(question.view.location)
    view_axes = np.array(axes(question.view.rotation))
    forward = view_axes[0]

    def keeps_after_steps(lengths: Floats, bearings: Floats) -> np.ndarray:
        steps = np.column_stack([np.cos(bearings), np.sin(bearings), np.zeros(len(bearings))]) * lengths[:, None]
        return search.promising(eye + steps, np.tile(forward, (len(steps), 1)))

    def keeps_after_turns(degrees: Floats, bearings: Floats) -> np.ndarray:
        return search.promising(eye, directions_off_axis(np.radians(degrees), bearings) @ view_axes)

    losses = []
    step = _least_loss(keeps_after_steps, _SHORTEST_STEP_CM, _LONGEST_STEP_IN_RADII * question.settings.radius_cm)
    if step is not None:
        losses.append(_Loss(step, Margin(step, "cm"), f"a step of {max(step, 1):.0f} cm"))
    turn = _least_loss(keeps_after_turns, _SMALLEST_TURN_DEGREES, _LARGEST_TURN_DEGREES)
    if turn is not None:
        arc_cm = math.radians(turn) * distance_cm
        losses.append(_Loss(arc_cm, Margin(turn, "degrees"), f"a turn of {max(turn, 0.1):.1f} degrees"))
    if not losses:
        return reason
    losses.sort()
    either = " or ".join(loss.words for loss in losses)
    brief = f"{reason.brief.removesuffix('.')}, and {either} loses it."
    return reason._replace(margin=losses[0].margin, beside_the_sentence=brief)
