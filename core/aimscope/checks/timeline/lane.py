"""What a timeline shows of a recording: who had the focus, each resolve's numbers, and marks."""

from collections import deque
from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise
from typing import Any, NamedTuple

from aimscope.game.explain.log_line import log_line
from aimscope.game.explain.phrases import name_of
from aimscope.game.explain.sentence import hysteresis_sentence, served_sentence
from aimscope.game.gameplay.server import Outcome
from aimscope.game.gameplay.state import Flicker, Remark, Served
from aimscope.game.targeting.trace import Hysteresis, Trace
from aimscope.geometry.transforms import degrees_from_cosine
from aimscope.scene.world.world import PrimitiveRef, World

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
    primitive: PrimitiveRef | None


class Sample(NamedTuple):
    """One resolve's log line and hysteresis scores. The scores are in `unit`, and lower is better."""

    tick: int
    log_line: str
    unit: str | None = None
    incumbent: float | None = None
    challenger: float | None = None
    threshold: float | None = None


def _sample(tick: int, trace: Trace, world: World) -> Sample:
    """Returns a resolve's Sample: in cm if the ray hits the incumbent, and else in degrees off the crosshair."""
    line = log_line(trace, world)
    if trace.contest is None:
        return Sample(tick, line)
    incumbent, challenger, limit = trace.contest
    threshold = None
    if limit:
        threshold = degrees_from_cosine(limit.value) if limit.measure == "aim dot" else limit.value
    if incumbent.hit_distance_cm is None:
        challenger_degrees = challenger.degrees_off if challenger else None
        return Sample(tick, line, "degrees", incumbent.degrees_off, challenger_degrees, threshold)
    challenger_cm = challenger.distance_cm if challenger else None
    return Sample(tick, line, "cm", incumbent.distance_cm, challenger_cm, threshold)


class Lane:
    """One run's history of focus, scores and marks."""

    def __init__(self, tick: int, focus: PrimitiveRef | None) -> None:
        self.focus_changes = deque([FocusChange(tick, focus)])
        self.samples: deque[Sample] = deque()
        self.marks: deque[Mark] = deque()
        self.remarks: deque[Remark] = deque()

    def note_resolve(self, tick: int, trace: Trace, world: World) -> None:
        """Adds a sample for a resolve, and a mark if hysteresis kept or switched the focus."""
        self.samples.append(_sample(tick, trace, world))
        if trace.hysteresis in (Hysteresis.KEPT, Hysteresis.SWITCHED):
            self.marks.append(Mark(tick, MarkKind(trace.hysteresis), hysteresis_sentence(trace, world)))

    def note_served(self, served: Served, world: World) -> None:
        """Adds a mark for the server's outcome of a request."""
        kind = MarkKind.HANDLED if served.outcome is Outcome.HANDLED else MarkKind.REFUSED
        self.marks.append(Mark(served.tick, kind, served_sentence(served, world)))

    def note_remark(self, remark: Remark) -> None:
        """Keeps a remark, and adds a mark for it unless the server's own mark covers its stage."""
        self.remarks.append(remark)
        if remark.stage == "input":
            self.marks.append(Mark(remark.tick, MarkKind.PRESS, remark.text))
        elif remark.stage not in _STAGES_OF_THE_SERVERS_MARK:
            self.marks.append(Mark(remark.tick, MarkKind.EVENT, remark.text))

    def note_flicker(self, tick: int, flicker: Flicker, world: World) -> None:
        """Adds a mark for a flicker, which names the primitives that the focus went between."""
        name = name_of(flicker.primitive, world)
        between = name_of(flicker.between, world) if flicker.between else "nothing"
        self.marks.append(Mark(tick, MarkKind.FLICKER, f"{name}, {between}, {name} within half a second."))

    @property
    def flickers(self) -> int:
        """Returns how many flickers the lane has marked."""
        return sum(mark.kind is MarkKind.FLICKER for mark in self.marks)

    def note_focus(self, tick: int, primitive: PrimitiveRef | None) -> None:
        """Records who has the focus at a tick, if that is a change."""
        changes = self.focus_changes
        if changes[-1].primitive == primitive:
            return
        if changes[-1].tick == tick:  # A focus that did not last one tick was never seen.
            changes.pop()
            if changes and changes[-1].primitive == primitive:
                return
        changes.append(FocusChange(tick, primitive))

    def forget_before(self, tick: int) -> None:
        """Drops the history before a tick, but for the focus change that is in force at it."""
        while len(self.focus_changes) > 1 and self.focus_changes[1].tick <= tick:
            self.focus_changes.popleft()
        series: deque[Any]
        for series in (self.samples, self.marks, self.remarks):
            while series and series[0].tick < tick:
                series.popleft()

    def forget_after(self, tick: int) -> None:
        """Drops the history after a tick."""
        series: deque[Any]
        for series in (self.focus_changes, self.samples, self.marks, self.remarks):
            while series and series[-1].tick > tick:
                series.pop()

    def bands(self, last_tick: int) -> Iterator[tuple[int, int, PrimitiveRef]]:
        """Yields each span in which one primitive had the focus: (first tick, tick after the last, primitive)."""
        for change, following in pairwise([*self.focus_changes, FocusChange(last_tick + 1, None)]):
            if change.primitive:
                yield change.tick, following.tick, change.primitive


def _focus_differences(first: Lane, second: Lane, last_tick: int) -> list[tuple[int, int]]:
    """Returns the spans in which two lanes differ in their focus, as (first tick, tick after the last)."""
    changes = [(change.tick, 0, change.primitive) for change in first.focus_changes]
    changes += [(change.tick, 1, change.primitive) for change in second.focus_changes]
    changes.sort()
    ends = [tick for tick, _, _ in changes[1:]] + [last_tick + 1]
    focus: list[PrimitiveRef | None] = [None, None]
    spans = []
    for (tick, side, primitive), end in zip(changes, ends, strict=False):
        focus[side] = primitive
        if focus[0] != focus[1] and end > tick:
            spans.append((tick, end))
    return spans


def _server_marks(lane: Lane) -> set[Mark]:
    return {mark for mark in lane.marks if mark.kind in (MarkKind.HANDLED, MarkKind.REFUSED)}


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Returns the spans in order, with those that touch or overlap joined."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            earlier_start, earlier_end = merged[-1]
            merged[-1] = (earlier_start, max(earlier_end, end))
        else:
            merged.append((start, end))
    return merged


def differences(first: Lane, second: Lane, last_tick: int) -> list[tuple[int, int]]:
    """Returns the spans in which two lanes differ in their focus or in the server's answer, in order.

    Each is its first tick and the tick after its last.
    """
    spans = _focus_differences(first, second, last_tick)
    spans += [(mark.tick, mark.tick + 1) for mark in _server_marks(first) ^ _server_marks(second)]
    return _merged(spans)
