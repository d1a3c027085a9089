"""What the two small pictures of a decision show: the ladder of buckets, and the contest under hysteresis."""

from typing import NamedTuple

from aimscope.explain.phrases import bucket_name, name_of, pair
from aimscope.geometry.transforms import degrees_from_cosine
from aimscope.scene.world.world import World
from aimscope.targeting.trace import HitKind, Trace


class Standing(NamedTuple):
    """One candidate on the ladder."""

    name: str
    place: int | None
    """None if a gate rejected it."""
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
        return self.incumbent_at <= self.limit

    @property
    def text(self) -> str:
        gap = f"{pair(abs(self.limit - self.incumbent_at), 0)[0]}{self.unit}"
        if self.is_kept:
            return f"{self.challenger} is {gap} short of taking over"
        return f"{self.challenger} took over, by {gap}"


def ladder(trace: Trace, world: World) -> list[Rung]:
    """The buckets from the highest down, as the ranking rule has them, and then the rejected."""
    is_merged = trace.settings.rule("ranking") == "merged-hits"
    titles = {kind: bucket_name(kind) for kind in reversed(HitKind)}
    titles |= dict.fromkeys((HitKind.COLLISION, HitKind.BOUNDS), "Any hit") if is_merged else {}
    rungs: dict[str, list[Standing]] = {title: [] for title in (*titles.values(), "Rejected")}
    for place, each in enumerate(trace.candidates, 1):
        standing = Standing(name_of(each.score.part, world), place if each.passed else None, each is trace.pick)
        rungs[titles[each.score.hit_kind] if each.passed else "Rejected"].append(standing)
    return [Rung(title, tuple(standings)) for title, standings in rungs.items()]


def gauge(trace: Trace, world: World) -> Gauge | None:
    """None unless the incumbent has a challenger in its own bucket, and that bucket is the winner's."""
    contest = trace.contest
    if not (contest and contest.challenger and contest.limit and trace.winner):
        return None
    incumbent, limit = contest.incumbent, contest.limit
    if incumbent.rank != trace.winner.score.rank:
        return None
    names = [name_of(each.part, world) for each in (incumbent, contest.challenger)]
    values = [limit.of(incumbent), limit.of(contest.challenger), limit.value]
    first, second, last = map(degrees_from_cosine, values) if limit.measure == "aim dot" else values
    return Gauge(names[0], names[1], first, second, last, " cm" if limit.measure == "cm" else "°")
