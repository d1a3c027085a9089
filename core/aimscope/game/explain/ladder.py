"""What the two small pictures of a decision show: the ladder of buckets, and the contest under hysteresis."""

from typing import NamedTuple

from aimscope.game.explain.phrases import bucket_name, format_nonzero, name_of
from aimscope.game.targeting.trace import HitKind, Trace
from aimscope.geometry.transforms import degrees_from_cosine
from aimscope.scene.world.world import World


class Standing(NamedTuple):
    """One candidate on the ladder."""

    name: str
    place: int | None
    """Its place in the ranking, from 1, or None if a gate rejected it."""
    has_focus: bool


class Rung(NamedTuple):
    """One bucket, and who is in it, best first."""

    title: str
    standings: tuple[Standing, ...]


class Gauge(NamedTuple):
    """The incumbent and its challenger on one scale, on which lower is better. Past `limit` the focus is lost."""

    incumbent: str
    challenger: str
    incumbent_at: float
    challenger_at: float
    limit: float
    unit: str

    @property
    def is_kept(self) -> bool:
        """Returns whether the incumbent is within the limit, and so keeps the focus."""
        return self.incumbent_at <= self.limit

    @property
    def text(self) -> str:
        """Returns a caption that says how far the challenger is from taking over, or by how much it did."""
        margin = format_nonzero(abs(self.limit - self.incumbent_at)) + self.unit
        if self.is_kept:
            return f"{self.challenger} is {margin} short of taking over"
        return f"{self.challenger} took over, by {margin}"


def ladder(trace: Trace, world: World) -> list[Rung]:
    """Groups a trace's candidates into a rung for each bucket, highest first, and a last rung for the rejected."""
    kinds = [HitKind.COLLISION] if trace.settings.is_trace else [HitKind.COLLISION, HitKind.BOUNDS, HitKind.NONE]
    if trace.touched:
        kinds.append(HitKind.TOUCH)
    titles = {kind: bucket_name(kind, trace) for kind in kinds}
    if trace.settings.rule("ranking") == "merged-hits" and not trace.settings.is_trace:
        titles[HitKind.COLLISION] = titles[HitKind.BOUNDS] = "Any hit"
    rungs: dict[str, list[Standing]] = {title: [] for title in (*titles.values(), "Rejected")}
    for place, candidate in enumerate(trace.candidates, 1):
        name = name_of(candidate.score.primitive_ref, world)
        has_focus = candidate is trace.pick
        if candidate.passed:
            rungs[titles[candidate.score.hit_kind]].append(Standing(name, place, has_focus))
        else:
            rungs["Rejected"].append(Standing(name, None, has_focus))
    return [Rung(title, tuple(standings)) for title, standings in rungs.items()]


def gauge(trace: Trace, world: World) -> Gauge | None:
    """Returns the incumbent, its challenger and the hysteresis limit on one scale, in centimetres or degrees.

    Returns None unless the incumbent has a challenger in its own bucket, and that bucket is the winner's.
    """
    if trace.contest is None or trace.winner is None:
        return None
    incumbent, challenger, limit = trace.contest
    if challenger is None or limit is None or incumbent.rank != trace.winner.score.rank:
        return None

    def on_the_scale(value: float) -> float:
        return degrees_from_cosine(value) if limit.measure == "aim dot" else value

    return Gauge(
        incumbent=name_of(incumbent.primitive_ref, world),
        challenger=name_of(challenger.primitive_ref, world),
        incumbent_at=on_the_scale(limit.of(incumbent)),
        challenger_at=on_the_scale(limit.of(challenger)),
        limit=on_the_scale(limit.value),
        unit=" cm" if limit.measure == "cm" else "°",
    )
