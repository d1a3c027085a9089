"""The short phrases that the sentence, the table and the overlay share."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from aimscope.game.pawn.poses import PoseFault
from aimscope.game.targeting.trace import Candidate, Caveat, HitKind, KeepLimit, Trace, Verdict
from aimscope.geometry.transforms import degrees_from_cosine
from aimscope.scene.gaps import Gap, group_gaps
from aimscope.scene.world.world import PrimitiveRef, World

CAVEATS = {
    Caveat.EYE_INSIDE_COLLISION: "The eye is inside a candidate's collision. The engine is assumed to hit it at 0 cm.",
    Caveat.EYE_INSIDE_BOUNDS: "The eye is inside a candidate's bounds. The engine is assumed to hit them at 0 cm.",
    Caveat.ID_TIEBREAK: "A full tie went to the actor listed first. The game's ids may break it the other way.",
    Caveat.PLACEHOLDER_GEOMETRY: "A box stands in for a nearby mesh of unknown shape.",
    Caveat.ASSUMED_PAWN: 'The pawn is partly a guess. Give its size and its moves under "player" in aimscope.json.',
    Caveat.ASSUMED_TRACE: (
        "The player's own trace was not found, so the usual one is assumed."
        ' Give TraceLength, TraceRadius and TraceChannel under "tunables" in aimscope.json.'
    ),
}
_BRIEF_CAVEATS = {
    Caveat.EYE_INSIDE_COLLISION: "eye inside collision",
    Caveat.EYE_INSIDE_BOUNDS: "eye inside bounds",
    Caveat.ID_TIEBREAK: "a full tie",
    Caveat.PLACEHOLDER_GEOMETRY: "stand-in mesh",
    Caveat.GAP: "something not read",
    Caveat.IMPOSSIBLE_POSE: "impossible pose",
    Caveat.STREAMED: "streamed part",
    Caveat.ASSUMED_TRACE: "assumed trace",
    Caveat.ASSUMED_PAWN: "assumed pawn",
}
POSE_FAULTS = {
    PoseFault.NO_CROUCH: "this game has no crouch",
    PoseFault.IN_A_SOLID: "the pawn would be inside something solid",
    PoseFault.NO_FLOOR: "the pawn would have no floor under its feet",
    PoseFault.PITCH: "the pitch is past the game's limit",
}
_MOST_GAPS_TOLD = 3
_MOST_DECIMALS = 6
_ORDINAL_SUFFIXES = {1: "st", 2: "nd", 3: "rd"}


def first_few(names: Collection[str], most: int = 3, separator: str = ", ") -> str:
    """Joins the first `most` names and counts the rest, as in "A, B, C and 2 more"."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(islice(names, most)) + more


def unread_files(gaps: Iterable[Gap]) -> list[str]:
    """Returns the unread files that the gaps stand for, sorted and each once."""
    return sorted({gap.unread for gap in gaps})


def unread_sentence(gaps: Sequence[Gap]) -> str:
    """Returns sentences that count and name the files that were not read, and give the first one's message.

    The gaps must share one cause, and there must be at least one.
    """
    files = unread_files(gaps)
    first = min(gaps, key=lambda gap: gap.unread)
    count = "1 file that the level needs was" if len(files) == 1 else f"{len(files):,} files that the level needs were"
    if first.unread not in first.message:
        return f"{count} not read in full: {first_few(files)}. {first.message}"
    others = f" The same cause holds for {first_few(files[1:], 2)}." if files[1:] else ""
    return f"{count} not read in full. {first.message}{others}"


def plane_sentence(height: float) -> str:
    """Returns the sentence that says that a plane at `height` stands in for a missing floor under the starts."""
    return f"There is no floor under any start, so a plane at Z = {height:zg} stands in for one."


def streamed_words(parts: Sequence[str]) -> str:
    """Returns a phrase for streamed parts of a level, such as "A and B, which are not loaded at the start"."""
    *others, last = parts
    names = f"{', '.join(others)} and {last}" if others else last
    verb = "are" if others else "is"
    return f"{names}, which {verb} not loaded at the start"


def streamed_lines(parts: Sequence[str]) -> list[tuple[Caveat, str]]:
    """Returns the caveat `streamed` with a sentence that names the level's parts, or [] if there are none."""
    return [(Caveat.STREAMED, f"This rests on {streamed_words(parts)}.")] if parts else []


def gap_lines(gaps: Iterable[tuple[str | None, Gap]]) -> list[tuple[Caveat, str]]:
    """Returns the caveat `gap` with a sentence for each of the first three causes, and one that counts the rest."""
    groups = group_gaps(gaps)
    lines = [str(group) for group in groups[:_MOST_GAPS_TOLD]]
    if len(groups) > _MOST_GAPS_TOLD:
        lines.append(f"{len(groups) - _MOST_GAPS_TOLD} more gaps apply here.")
    return [(Caveat.GAP, line) for line in lines]


def caveat_lines(trace: Trace) -> list[tuple[Caveat, str]]:
    """Returns each caveat of a trace with its sentence. Gaps are told by their causes."""
    lines = [(caveat, CAVEATS[caveat]) for caveat in trace.caveats if caveat in CAVEATS]
    if trace.pose_fault:
        verb = "hold" if trace.pose_fault is PoseFault.NO_FLOOR else "have"  # A jump passes through such poses.
        lines.append((Caveat.IMPOSSIBLE_POSE, f"No player could {verb} this pose: {POSE_FAULTS[trace.pose_fault]}."))
    return [*lines, *gap_lines(trace.gaps), *streamed_lines(trace.streamed)]


def brief_caveats(lines: Iterable[tuple[Caveat, str]]) -> str:
    """Returns a few words for each kind among some caveats, as in "assumed trace, stand-in mesh"."""
    return ", ".join(dict.fromkeys(_BRIEF_CAVEATS[caveat] for caveat, _ in lines))


def name_of(primitive: PrimitiveRef, world: World) -> str:
    """Returns a primitive's name for people: "Actor/primitive", or only "Actor" if the actor has no other."""
    return primitive.actor if len(world.primitive_slots(primitive.actor)) == 1 else str(primitive)


def name_of_actor(actor: str, trace: Trace, world: World) -> str:
    """Returns the name that an actor has in the candidate table, or its id if it is no candidate."""
    candidate = trace.candidate(actor)
    return name_of(candidate.score.primitive_ref, world) if candidate else actor


def format_pair(first: float, second: float, decimals: int = 1) -> tuple[str, str]:
    """Formats two numbers with at least `decimals` decimals, and more, up to six, if they would read the same."""
    while decimals < _MOST_DECIMALS and first != second and round(first, decimals) == round(second, decimals):
        decimals += 1
    return f"{first:.{decimals}f}", f"{second:.{decimals}f}"


def format_nonzero(value: float, decimals: int = 1) -> str:
    """Formats a number with at least `decimals` decimals, and more, up to six, if it would read as 0."""
    return format_pair(value, 0, decimals)[0]


def bucket_name(kind: HitKind, trace: Trace | None = None) -> str:
    """Returns a bucket's name for people. The lowest is "Aim only", since the game's None reads as no bucket.

    The picker `trace` has no buckets, so for one of its resolves it says only whether the trace hits.
    """
    if trace and trace.settings.is_trace and kind is not HitKind.TOUCH:
        return "Miss" if kind is HitKind.NONE else "Hit"
    return "Aim only" if kind is HitKind.NONE else str(kind)


def cone_degrees(trace: Trace) -> float:
    """Returns the half angle of the aim gate's cone under the trace's settings, in degrees."""
    return degrees_from_cosine(trace.settings.tunable("MinAimDot"))


def format_measure(limit: KeepLimit, value: float) -> str:
    """Formats a value in the measure of a hysteresis limit with its unit, such as "12.0 cm" or "3.5° off"."""
    if limit.measure == "aim dot":
        return f"{degrees_from_cosine(value):.1f}° off (aim dot {value:.3f})"
    return f"{value:.1f} cm" if limit.measure == "cm" else f"{value:.1f}° off"


def rejection(candidate: Candidate, trace: Trace, world: World) -> str:
    """Returns why a gate rejected a candidate, such as "hidden by Wall" or "4° outside the cone".

    The phrase fits after "it is".
    """
    if candidate.verdict is Verdict.LOS_REJECTED and candidate.blocker:
        return f"hidden by {name_of(candidate.blocker.primitive_ref, world)}"
    if trace.settings.is_trace:
        return "missed by the trace"
    degrees = candidate.score.degrees_off - cone_degrees(trace)
    decimals = 0 if degrees >= 1 else 1
    return f"{format_nonzero(degrees, decimals)}° outside the cone"


def ordinal(place: int) -> str:
    """Returns a place in the ranking as an ordinal, such as "2nd"."""
    if place % 100 in (11, 12, 13):
        return f"{place}th"
    return f"{place}{_ORDINAL_SUFFIXES.get(place % 10, 'th')}"
