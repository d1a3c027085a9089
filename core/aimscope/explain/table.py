"""The candidate table, as rows of text."""

from typing import NamedTuple

from aimscope.explain.phrases import bucket_name, name_of, ordinal, pair, rejection
from aimscope.scene.world.flags import GATHERED
from aimscope.scene.world.world import PrimitiveRef, World
from aimscope.targeting.trace import Candidate, DecidedBy, Hysteresis, LostOn, Score, Trace, Verdict

HEADINGS = ("Place", "Candidate", "Bucket", "Distance cm", "Off aim", "Priority", "Verdict", "Why")
NUMERIC_COLUMNS = (0, 3, 4, 5)

_LOST_THE_RANKING = {
    DecidedBy.BUCKET: "lower bucket than the winner",
    DecidedBy.HIT_DISTANCE: "hit later than the winner",
    DecidedBy.AIM: "farther off aim than the winner",
    DecidedBy.DISTANCE: "farther away than the winner",
    DecidedBy.PRIORITY: "lower priority than the winner",
    DecidedBy.ID: "tied, and listed after the winner",
}


class Row(NamedTuple):
    """One candidate's cells, with rows for its actor's other primitives."""

    part: PrimitiveRef
    cells: tuple[str, ...]
    verdict: Verdict | None = None
    others: tuple["Row", ...] = ()
    """The actor's other primitives."""


def _numbers(score: Score) -> tuple[str, str, str]:
    return bucket_name(score.hit_kind), f"{score.distance_cm:.1f}", f"{score.degrees_off:.1f}°"


def _why(candidate: Candidate, trace: Trace, world: World) -> str:
    if not candidate.passed:
        return rejection(candidate, trace, world)
    if candidate.outranked_by:
        reasons = [_LOST_THE_RANKING[candidate.outranked_by]]
    else:
        only = trace.decided_by is DecidedBy.ONLY_CANDIDATE
        reasons = ["the only one through the gates" if only else f"decided by {trace.decided_by}"]
    if trace.hysteresis is Hysteresis.KEPT and candidate is trace.pick:
        reasons.append("kept by hysteresis")
    if candidate.sight_skipped:
        reasons.append("too near for a sight test")
    return "; ".join(reasons)


def why_not_this_primitive(score: Score, lost_on: LostOn, chosen: Score) -> str:
    """Why another primitive stands for this one's actor, in a few words."""
    name = chosen.part.primitive
    match lost_on:
        case LostOn.TARGET_MESH:
            return f"not a capability's target mesh, as {name} is"
        case LostOn.BUCKET:
            return f"lower bucket than {name}"
        case LostOn.HIT_DISTANCE:
            return f"hit {pair(score.distance_cm - chosen.distance_cm, 0)[0]} cm later than {name}"
        case LostOn.AIM:
            return f"{pair(score.degrees_off - chosen.degrees_off, 0)[0]}° farther off aim than {name}"
        case LostOn.DISTANCE:
            return f"{pair(score.distance_cm - chosen.distance_cm, 0)[0]} cm farther away than {name}"
    return f"tied, and listed after {name}"


def _other_primitives(candidate: Candidate, world: World) -> tuple[Row, ...]:
    scored = {score.part: (score, lost_on) for score, lost_on in candidate.others}
    rows = []
    for part in map(world.part, world.numbers(candidate.actor)):
        if part in scored:
            score, lost_on = scored[part]
            why = why_not_this_primitive(score, lost_on, candidate.score)
            rows.append(Row(part, ("", part.primitive, *_numbers(score), "", f"lost on {lost_on}", why)))
        elif part != candidate.score.part:
            gatherable = world.has_flag(part.row, GATHERED)
            verdict = Verdict.OUT_OF_RANGE if gatherable else Verdict.NOT_GATHERED
            why = "outside the gather sphere" if gatherable else "no collision of a gathered type"
            rows.append(Row(part, ("", part.primitive, "", "", "", "", verdict, why)))
    return tuple(rows)


def candidate_rows(trace: Trace, world: World) -> list[Row]:
    """The rows of the candidate table."""
    rows = []
    for place, candidate in enumerate(trace.candidates, 1):
        score, why = candidate.score, _why(candidate, trace, world)
        rank = ordinal(place) if candidate.passed else ""
        cells = (rank, name_of(score.part, world), *_numbers(score), str(candidate.priority), candidate.verdict, why)
        rows.append(Row(score.part, cells, candidate.verdict, _other_primitives(candidate, world)))
    return rows


def table_lines(trace: Trace, world: World) -> list[str]:
    """Plain and never wrapped, so that it reads the same in a terminal, a CI log and a JUnit file."""
    if not trace.candidates:
        return ["No candidates."]
    lines: list[tuple[str, ...]] = [HEADINGS]
    for row in candidate_rows(trace, world):
        lines.append(row.cells)
        lines += [("", f"  /{other.part.primitive}", *other.cells[2:]) for other in row.others]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    align = [str.rjust if column in NUMERIC_COLUMNS else str.ljust for column in range(len(HEADINGS))]
    return [
        "  ".join(pad(cell, width) for pad, cell, width in zip(align, line, widths, strict=True)).rstrip()
        for line in lines
    ]
