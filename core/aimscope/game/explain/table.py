"""The candidate table, as rows of text."""

from typing import NamedTuple

from aimscope.files.diagnostics import escaped
from aimscope.game.explain.phrases import bucket_name, caveat_lines, format_nonzero, name_of, ordinal, rejection
from aimscope.game.explain.sentence import focus_sentence, hysteresis_sentence
from aimscope.game.explain.set_up import set_up_line
from aimscope.game.gameplay.decision import Decision
from aimscope.game.targeting.trace import Candidate, DecidedBy, HitKind, Hysteresis, LostOn, Score, Trace, Verdict
from aimscope.scene.settings import Settings, describe_changes
from aimscope.scene.world.world import PrimitiveRef, World

HEADINGS = ("Place", "Candidate", "Bucket", "Distance cm", "Off aim", "Priority", "Verdict", "Why")
_HEADINGS_OF_A_TRACE = ("Place", "Candidate", "Trace", "Distance cm", "", "", "Verdict", "Why")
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

    primitive_ref: PrimitiveRef
    cells: tuple[str, ...]
    verdict: Verdict | None = None
    others: tuple["Row", ...] = ()
    """The actor's other primitives."""


def headings(settings: Settings) -> tuple[str, ...]:
    """Returns the heading of each column. That of a column which means nothing under the picker is empty."""
    return _HEADINGS_OF_A_TRACE if settings.is_trace else HEADINGS


def _score_cells(score: Score, trace: Trace) -> tuple[str, str, str]:
    return bucket_name(score.hit_kind, trace), f"{score.distance_cm:.1f}", f"{score.degrees_off:.1f}°"


def _why(candidate: Candidate, trace: Trace, world: World) -> str:
    """Returns a candidate's cell in the column Why."""
    if not candidate.passed:
        return rejection(candidate, trace, world)
    if candidate.score.hit_kind is HitKind.TOUCH:
        return "the pawn touches it"
    if trace.settings.is_trace and candidate is trace.winner:
        return "the trace meets it first"
    if candidate.outranked_by:
        reasons = [_LOST_THE_RANKING[candidate.outranked_by]]
    elif trace.decided_by is DecidedBy.ONLY_CANDIDATE:
        reasons = ["the only one through the gates"]
    else:
        reasons = [f"decided by {trace.decided_by}"]
    if trace.hysteresis is Hysteresis.KEPT and candidate is trace.pick:
        reasons.append("kept by hysteresis")
    if candidate.sight_skipped:
        reasons.append("too near for a sight test")
    return "; ".join(reasons)


def why_not_this_primitive(score: Score, lost_on: LostOn, chosen: Score) -> str:
    """Returns a few words on why the primitive in `score` lost to `chosen`, which stands for their actor."""
    name = chosen.primitive_ref.primitive
    match lost_on:
        case LostOn.TARGET_MESH:
            return f"not a capability's target mesh, as {name} is"
        case LostOn.BUCKET:
            return f"lower bucket than {name}"
        case LostOn.HIT_DISTANCE:
            return f"hit {format_nonzero(score.distance_cm - chosen.distance_cm)} cm later than {name}"
        case LostOn.AIM:
            return f"{format_nonzero(score.degrees_off - chosen.degrees_off)}° farther off aim than {name}"
        case LostOn.DISTANCE:
            return f"{format_nonzero(score.distance_cm - chosen.distance_cm)} cm farther away than {name}"
    return f"tied, and listed after {name}"


def _why_not_scored(primitive: PrimitiveRef, trace: Trace, world: World) -> tuple[Verdict, str]:
    """Returns the verdict on a candidate's primitive that got no score, with a few words on why."""
    settings = trace.settings
    if world.has_flag(primitive.slot, settings.pickable_flags):
        return Verdict.OUT_OF_RANGE, "beyond the trace" if settings.is_trace else "outside the gather sphere"
    kind = f"on {settings.trace_channel}" if settings.is_trace else "of a gathered type"
    return Verdict.NOT_GATHERED, f"no collision {kind}"


def _other_primitives(candidate: Candidate, trace: Trace, world: World) -> tuple[Row, ...]:
    """Returns a row for each of the actor's primitives but the one that it is judged by."""
    scored = {score.primitive_ref: (score, lost_on) for score, lost_on in candidate.others}
    rows = []
    for slot in world.primitive_slots(candidate.actor):
        ref = world.primitive_ref(slot)
        if ref in scored:
            score, lost_on = scored[ref]
            why = why_not_this_primitive(score, lost_on, candidate.score)
            rows.append(Row(ref, ("", ref.primitive, *_score_cells(score, trace), "", f"lost on {lost_on}", why)))
        elif ref != candidate.score.primitive_ref and candidate.score.hit_kind is not HitKind.TOUCH:
            verdict, why = _why_not_scored(ref, trace, world)
            rows.append(Row(ref, ("", ref.primitive, "", "", "", "", verdict, why)))
    return tuple(rows)


def candidate_rows(trace: Trace, world: World) -> list[Row]:
    """Returns the candidate table's rows in the trace's order, each with a cell for each of HEADINGS."""
    rows = []
    for place, candidate in enumerate(trace.candidates, 1):
        score = candidate.score
        why = _why(candidate, trace, world)
        rank = ordinal(place) if candidate.passed else ""
        cells = (
            rank,
            name_of(score.primitive_ref, world),
            *_score_cells(score, trace),
            str(candidate.priority),
            candidate.verdict,
            why,
        )
        rows.append(Row(score.primitive_ref, cells, candidate.verdict, _other_primitives(candidate, trace, world)))
    return rows


def table_lines(trace: Trace, world: World) -> list[str]:
    """Returns the candidate table as aligned lines of text, with its headings.

    They are plain and never wrapped, so that they read the same in a terminal, a CI log and a JUnit file.
    """
    if not trace.candidates:
        return ["No candidates."]
    lines: list[tuple[str, ...]] = [headings(trace.settings)]
    for row in candidate_rows(trace, world):
        lines.append(row.cells)
        lines += [("", f"  /{other.primitive_ref.primitive}", *other.cells[2:]) for other in row.others]
    widths = [max(len(cell) for cell in column) for column in zip(*lines, strict=True)]
    shown = [column for column, heading in enumerate(lines[0]) if heading]
    return [_aligned(cells, widths, shown) for cells in lines]


def _aligned(cells: tuple[str, ...], widths: list[int], columns: list[int]) -> str:
    """Joins one line's cells in some columns, padded to their widths, with numbers to the right."""
    padded = []
    for column in columns:
        cell, width = cells[column], widths[column]
        padded.append(cell.rjust(width) if column in NUMERIC_COLUMNS else cell.ljust(width))
    return "  ".join(padded).rstrip()


def decision_text(decision: Decision, world: World) -> str:
    """Returns a decision as the text that `resolve` prints: the sentence, the table and the caveats."""
    trace = decision.trace
    lines = [focus_sentence(decision, world), "", *table_lines(trace, world), ""]
    if set_up := set_up_line(world.scene, trace.settings):
        lines.append(set_up)
    if not trace.settings.is_trace:
        lines.append(f"Hysteresis: {trace.hysteresis}. {hysteresis_sentence(trace, world)}")
        if decision.server:
            lines.append(f"Server: {decision.server.refusal or 'accepts'}.")
    if differences := trace.settings.differences():
        lines.append(f"Not today's game: {describe_changes(differences)}.")
    lines += [f"Caveat {caveat}: {text}" for caveat, text in caveat_lines(trace)]
    return "\n".join(escaped(line) for line in lines)
