"""What a timeline shows of a recording: who had the focus, each resolve's numbers, and marks."""

from collections import deque
from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise
from typing import Any, NamedTuple

from aimscope.explain.log_line import log_line
from aimscope.explain.phrases import name_of
from aimscope.explain.sentence import hysteresis_sentence, served_sentence
from aimscope.gameplay.server import Outcome
from aimscope.gameplay.state import Flicker, Remark, Served
from aimscope.geometry.transforms import degrees_from_cosine
from aimscope.scene.world.world import PrimitiveRef, World
from aimscope.targeting.trace import Hysteresis, Trace

_STAGES_OF_THE_SERVERS_MARK = (
    "sent",
    "server",
    "capability",
    "passed over",
    "effect",
    "broadcast",
    "features",
    "outcome",
)


class MarkKind(StrEnum):
    """The kinds of moment that the timeline marks."""

    KEPT = "kept"
    SWITCHED = "switched"
    FLICKER = "flicker"
    PRESS = "press"
    EVENT = "event"
    HANDLED = "handled"
    REFUSED = "not handled"


class Mark(NamedTuple):
    """One marked moment, with its tooltip."""

    tick: int
    kind: MarkKind
    text: str


class FocusChange(NamedTuple):
    """The tick at which the focus went to a primitive, or to none."""

    tick: int
    part: PrimitiveRef | None


class Sample(NamedTuple):
    """One resolve. Its scores are in `unit`, and lower is better."""

    tick: int
    log_line: str
    unit: str | None = None
    incumbent: float | None = None
    challenger: float | None = None
    threshold: float | None = None


def _sample(tick: int, trace: Trace, world: World) -> Sample:
    line = log_line(trace, world)
    if (contest := trace.contest) is None:
        return Sample(tick, line)
    incumbent, challenger, limit = contest
    threshold = limit and (degrees_from_cosine(limit.value) if limit.measure == "aim dot" else limit.value)
    if incumbent.hit_distance_cm is None:
        return Sample(tick, line, "degrees", incumbent.degrees_off, challenger and challenger.degrees_off, threshold)
    return Sample(tick, line, "cm", incumbent.distance_cm, challenger and challenger.distance_cm, threshold)


class Lane:
    """One run's history of focus, scores and marks."""

    def __init__(self, tick: int, focus: PrimitiveRef | None) -> None:
        self.focus_changes = deque([FocusChange(tick, focus)])
        self.samples: deque[Sample] = deque()
        self.marks: deque[Mark] = deque()
        self.remarks: deque[Remark] = deque()

    def note_resolve(self, tick: int, trace: Trace, world: World) -> None:
        self.samples.append(_sample(tick, trace, world))
        if trace.hysteresis in (Hysteresis.KEPT, Hysteresis.SWITCHED):
            self.marks.append(Mark(tick, MarkKind(trace.hysteresis), hysteresis_sentence(trace, world)))

    def note_served(self, served: Served, world: World) -> None:
        kind = MarkKind.HANDLED if served.outcome is Outcome.HANDLED else MarkKind.REFUSED
        self.marks.append(Mark(served.tick, kind, served_sentence(served, world)))

    def note_remark(self, remark: Remark) -> None:
        self.remarks.append(remark)
        if remark.stage == "input":
            self.marks.append(Mark(remark.tick, MarkKind.PRESS, remark.text))
        elif remark.stage not in _STAGES_OF_THE_SERVERS_MARK:
            self.marks.append(Mark(remark.tick, MarkKind.EVENT, remark.text))

    def note_flicker(self, tick: int, flicker: Flicker, world: World) -> None:
        name, between = name_of(flicker.part, world), flicker.between and name_of(flicker.between, world)
        self.marks.append(Mark(tick, MarkKind.FLICKER, f"{name}, {between or 'nothing'}, {name} within half a second."))

    @property
    def flickers(self) -> int:
        return sum(mark.kind is MarkKind.FLICKER for mark in self.marks)

    def note_focus(self, tick: int, part: PrimitiveRef | None) -> None:
        changes = self.focus_changes
        if changes[-1].part == part:
            return
        if changes[-1].tick == tick:  # A focus that did not last one tick was never seen.
            changes.pop()
            if changes and changes[-1].part == part:
                return
        changes.append(FocusChange(tick, part))

    def forget_before(self, tick: int) -> None:
        while len(self.focus_changes) > 1 and self.focus_changes[1].tick <= tick:
            self.focus_changes.popleft()
        series: deque[Any]
        for series in (self.samples, self.marks, self.remarks):
            while series and series[0].tick < tick:
                series.popleft()

    def forget_after(self, tick: int) -> None:
        series: deque[Any]
        for series in (self.focus_changes, self.samples, self.marks, self.remarks):
            while series and series[-1].tick > tick:
                series.pop()

    def bands(self, last_tick: int) -> Iterator[tuple[int, int, PrimitiveRef]]:
        """The first tick, the tick after the last, and who had the focus."""
        for change, following in pairwise([*self.focus_changes, FocusChange(last_tick + 1, None)]):
            if change.part:
                yield change.tick, following.tick, change.part


def differences(first: Lane, second: Lane, last_tick: int) -> list[tuple[int, int]]:
    """The ranges of ticks in which the focus differs, and the ticks at which the server's answer does."""
    changes = sorted(
        (change.tick, side, change.part) for side, lane in enumerate((first, second)) for change in lane.focus_changes
    )
    focus: list[PrimitiveRef | None] = [None, None]
    spans = []
    for (tick, side, part), following in pairwise([*changes, (last_tick + 1, 0, None)]):
        focus[side] = part
        if focus[0] != focus[1] and following[0] > tick:
            spans.append((tick, following[0]))
    answers = [
        {mark for mark in lane.marks if mark.kind in (MarkKind.HANDLED, MarkKind.REFUSED)} for lane in (first, second)
    ]
    spans += [(mark.tick, mark.tick + 1) for mark in answers[0] ^ answers[1]]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(merged.pop()[1], end)
        merged.append((start, end))
    return merged
