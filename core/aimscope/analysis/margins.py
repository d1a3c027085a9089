"""The margin of something that has the focus: the least step, and the least turn, that loses it."""

import math
from collections.abc import Callable

import numpy as np

from aimscope.analysis.reasons import Margin, Question, Reason
from aimscope.analysis.remedies.views import ViewSearch
from aimscope.geometry.transforms import Floats, axes

_AROUND = np.radians(np.arange(0, 360, 7.5))


def _least_loss(keeps: Callable[[Floats, Floats], np.ndarray], smallest: float, largest: float) -> float | None:
    """`keeps` takes an amount and an angle around for each trial. A coarse pass brackets the edge for a fine one."""
    amounts, low = np.geomspace(smallest, largest, 28), 0.0
    for _ in range(2):
        kept = (
            keeps(np.repeat(amounts, len(_AROUND)), np.tile(_AROUND, len(amounts)))
            .reshape(len(amounts), -1)
            .all(axis=1)
        )
        if kept.all():
            return None
        first = int(kept.argmin())
        low, high = amounts[first - 1] if first else low, float(amounts[first])
        amounts = np.linspace(low, high, 17)[1:]
    return high


def with_tightest_margin(question: Question, reason: Reason, distance_cm: float) -> Reason:
    """For one that has the focus at that distance, at which a turn and a step are compared."""
    search, view = ViewSearch(question, with_the_server=False), question.view
    eye, frame = np.array(view.location), np.array(axes(view.rotation))

    def after_steps(lengths: Floats, around: Floats) -> np.ndarray:
        steps = np.column_stack([np.cos(around), np.sin(around), 0 * around]) * lengths[:, None]
        return search.promising(eye + steps, np.tile(frame[0], (len(steps), 1)))

    def after_turns(degrees: Floats, around: Floats) -> np.ndarray:
        off = np.radians(degrees)
        return search.promising(
            eye, np.column_stack([np.cos(off), np.sin(off) * np.cos(around), np.sin(off) * np.sin(around)]) @ frame
        )

    step, turn = _least_loss(after_steps, 0.5, 4 * question.settings.radius_cm), _least_loss(after_turns, 0.1, 180.0)
    margins = [(step, Margin(step, "cm"), f"a step of {max(step, 1):.0f} cm")] if step else []
    margins += (
        [(math.radians(turn) * distance_cm, Margin(turn, "degrees"), f"a turn of {max(turn, 0.1):.1f} degrees")]
        if turn
        else []
    )
    if not margins:
        return reason
    margins.sort()
    words = f"{reason.brief.removesuffix('.')}, and {' or '.join(each[2] for each in margins)} loses it."
    return reason._replace(margin=margins[0][1], beside_the_sentence=words)
