"""A Blueprint's timelines, and the curves of their tracks."""

import bisect
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from aimscope.files.limits import LARGEST_NUMBER
from aimscope.unreal.objects import Properties, UnknownValueError
from aimscope.unreal.package.package import Export
from aimscope.unreal.package.tagged import EVERY_PROPERTY

_USUAL_LENGTH_S = 5.0
_CONSTANT, _CUBIC = 1, 2
_NUMBERS_OF_A_KEY = 9
_VECTOR_CURVES = ("floatcurves", "floatcurves[1]", "floatcurves[2]")


class Key(NamedTuple):
    """One key of a curve."""

    time: float
    value: float
    mode: int
    arriving_slope: float
    leaving_slope: float


class Curve(NamedTuple):
    """One number as it changes with time."""

    keys: tuple[Key, ...]

    def at(self, time: float) -> float:
        """Returns the curve's value at a time. Outside its keys it holds its end value, and with no keys it is 0."""
        if not self.keys:
            return 0.0
        later = bisect.bisect_right(self.keys, time, key=lambda key: key.time)
        if later in (0, len(self.keys)):
            return self.keys[max(later - 1, 0)].value
        first, second = self.keys[later - 1], self.keys[later]
        span = second.time - first.time
        share = (time - first.time) / span
        if first.mode == _CONSTANT:
            return first.value
        points = [first.value, second.value]
        if first.mode == _CUBIC:
            points[1:1] = [
                first.value + first.leaving_slope * span / 3,
                second.value - second.arriving_slope * span / 3,
            ]
        while len(points) > 1:  # De Casteljau's way along a Bezier curve.
            points = [start + (end - start) * share for start, end in pairwise(points)]
        return points[0]


class Timeline(NamedTuple):
    """One timeline of a Blueprint."""

    name: str
    length: float
    loops: bool
    plays_at_once: bool
    tracks: dict[str, tuple[Curve, ...]]
    """One curve for a number and three for a vector, by the track's name in lower case."""
    events: dict[str, Curve]
    """The keys at which each event track fires, by its name in lower case."""

    @property
    def key_times(self) -> list[float]:
        """Returns the time of every key of every track, in order."""
        curves = [*(curve for track in self.tracks.values() for curve in track), *self.events.values()]
        return sorted({key.time for curve in curves for key in curve.keys})


def _curve(saved: Properties) -> Curve:
    """Reads the keys of a RichCurve. Raises UnknownValueError if they are damaged."""
    keys = []
    for numbers in saved.items("keys", tuple):
        if len(numbers) != _NUMBERS_OF_A_KEY or not sum(map(abs, numbers)) <= LARGEST_NUMBER:
            raise UnknownValueError("Keys")
        mode, _, _, time, value, arriving, _, leaving, _ = numbers
        keys.append(Key(time, value, mode, arriving, leaving))
    return Curve(tuple(sorted(keys, key=lambda key: key.time)))


def read_curves(asset: Export) -> tuple[Curve, ...]:
    """Reads a CurveFloat as one curve, or a CurveVector as three. Raises one of READ_FAULTS."""
    own = Properties(asset.read_properties(EVERY_PROPERTY))
    keys = _VECTOR_CURVES if asset.class_name == "CurveVector" else ("floatcurve",)
    return tuple(_curve(own.struct(key)) for key in keys)


def timeline_name(template: Export) -> str:
    """Returns the name of the variable that a TimelineTemplate stands for."""
    own = Properties(template.read_properties(frozenset(("variablename",))))
    return own.text("variablename") or template.name.removesuffix("_Template")


def read_timeline(template: Export, find: Callable[[str], Export]) -> Timeline:
    """Reads a TimelineTemplate. `find` gives a curve that is an asset of its own. Raises one of READ_FAULTS."""
    own = Properties(template.read_properties(EVERY_PROPERTY))

    def tracks_in(listed: str, curve_key: str) -> dict[str, tuple[Curve, ...]]:
        found = {}
        for track in own.structs(listed):
            if ref := track.ref(curve_key):
                asset = ref.target if isinstance(ref.target, Export) else find(ref.text)
                found[track.text("trackname").lower()] = read_curves(asset)
        return found

    timeline = Timeline(
        name=timeline_name(template),
        length=max(own.number("timelinelength", _USUAL_LENGTH_S), 0.0),
        loops=own.flag("bloop"),
        plays_at_once=own.flag("bautoplay"),
        tracks=tracks_in("floattracks", "curvefloat") | tracks_in("vectortracks", "curvevector"),
        events={name: curves[0] for name, curves in tracks_in("eventtracks", "curvekeys").items()},
    )
    if own.enum("lengthmode") == "tl_lastkeyframe":
        return timeline._replace(length=max([0.0, *timeline.key_times]))
    return timeline
