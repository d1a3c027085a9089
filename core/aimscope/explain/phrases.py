"""The short phrases that the sentence, the table and the overlay share."""

from aimscope.geometry.transforms import degrees_from_cosine
from aimscope.navigation.poses import PoseFault
from aimscope.scene.gaps import grouped
from aimscope.scene.world.world import PrimitiveRef, World
from aimscope.targeting.trace import Candidate, Caveat, HitKind, KeepLimit, Trace, Verdict

CAVEATS = {
    Caveat.EYE_INSIDE_COLLISION: "The eye is inside a candidate's collision. The engine is assumed to hit it at 0 cm.",
    Caveat.EYE_INSIDE_BOUNDS: "The eye is inside a candidate's bounds. The engine is assumed to hit them at 0 cm.",
    Caveat.ID_TIEBREAK: "A full tie went to the actor listed first. The game's ids may break it the other way.",
    Caveat.PLACEHOLDER_GEOMETRY: "A box stands in for a nearby mesh of unknown shape.",
    Caveat.GAP: "Something that could change this answer was not read from the level.",
}
POSE_FAULTS = {
    PoseFault.NO_CROUCH: "this game has no crouch",
    PoseFault.IN_A_SOLID: "the pawn would be inside something solid",
    PoseFault.NO_FLOOR: "the pawn would have no floor under its feet",
    PoseFault.CAMERA_CUT_OFF: "something solid lies between the pawn and its camera",
    PoseFault.PITCH: "the pitch is past the game's limit",
}
_MOST_GAPS_TOLD = 3


def caveat_lines(trace: Trace) -> list[tuple[Caveat, str]]:
    """Each caveat in words. Gaps are told by their causes."""
    lines: list[tuple[Caveat, str]] = [
        (caveat, CAVEATS[caveat]) for caveat in trace.caveats if caveat not in (Caveat.GAP, Caveat.IMPOSSIBLE_POSE)
    ]
    if trace.pose_fault:
        verb = "hold" if trace.pose_fault is PoseFault.NO_FLOOR else "have"  # A jump passes through such poses.
        lines.append((Caveat.IMPOSSIBLE_POSE, f"No player could {verb} this pose: {POSE_FAULTS[trace.pose_fault]}."))
    groups = grouped(trace.gaps)
    lines += [(Caveat.GAP, str(group)) for group in groups[:_MOST_GAPS_TOLD]]
    return lines + [(Caveat.GAP, f"{len(groups) - _MOST_GAPS_TOLD} more gaps apply here.")] * (
        len(groups) > _MOST_GAPS_TOLD
    )


def name_of(part: PrimitiveRef, world: World) -> str:
    """A primitive's name for people: the actor alone, unless it has other primitives to tell this one from."""
    return part.actor if len(world.numbers(part.actor)) == 1 else str(part)


def name_of_actor(actor: str, trace: Trace, world: World) -> str:
    """The name that its row of the table has, or its id if it is no candidate."""
    candidate = trace.candidate(actor)
    return name_of(candidate.score.part, world) if candidate else actor


def pair(first: float, second: float, decimals: int = 1) -> tuple[str, str]:
    """Two numbers with enough digits to tell them apart."""
    while decimals < 6 and first != second and round(first, decimals) == round(second, decimals):
        decimals += 1
    return f"{first:.{decimals}f}", f"{second:.{decimals}f}"


def bucket_name(kind: HitKind) -> str:
    """A bucket's name for people. The game's own word for the lowest, None, reads as no bucket at all."""
    return "Aim only" if kind is HitKind.NONE else str(kind)


def cone_degrees(trace: Trace) -> float:
    """The half angle of the aim gate's cone."""
    return degrees_from_cosine(trace.settings.tunable("MinAimDot"))


def measured(limit: KeepLimit, value: float) -> str:
    """A hysteresis score in words, with its unit."""
    if limit.measure == "aim dot":
        return f"{degrees_from_cosine(value):.1f}° off (aim dot {value:.3f})"
    return f"{value:.1f} cm" if limit.measure == "cm" else f"{value:.1f}° off"


def rejection(candidate: Candidate, trace: Trace, world: World) -> str:
    """Fits after "it is"."""
    if candidate.verdict is Verdict.LOS_REJECTED and candidate.blocker:
        return f"hidden by {name_of(candidate.blocker.part, world)}"
    degrees = candidate.score.degrees_off - cone_degrees(trace)
    return f"{pair(degrees, 0, 0 if degrees >= 1 else 1)[0]}° outside the cone"


def ordinal(place: int) -> str:
    """A place in the ranking, as in 2nd."""
    return f"{place}{'th' if place % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"
