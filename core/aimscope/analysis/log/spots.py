"""The game's answer at each spot of its log, beside ours."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from aimscope.analysis.log.logged_names import LoggedMap, file_of, map_of, name_pattern
from aimscope.analysis.log.reader import HOW_TO_LOG, LogReader, Spot
from aimscope.game.explain.as_json import view_json
from aimscope.game.explain.log_line import NO_RAY_HIT, log_fields
from aimscope.game.gameplay.decision import Decision, decide
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.pawn.pose_text import view_of_pawn
from aimscope.game.targeting.trace import Trace
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World


class Comparison(NamedTuple):
    """One spot, resolved here. Both winners are actor ids, and are those before hysteresis."""

    spot: Spot
    decision: Decision
    our_fields: dict[str, str]
    game: str | None
    """The game's winner. It is the name as the game printed it, if the scene has no such actor."""
    doubts: tuple[str, ...]
    """Reasons why the two may not be about the same world."""

    @property
    def ours(self) -> str | None:
        """Returns the id of the actor that Aimscope picks at this spot before hysteresis, or None if it picks none."""
        winner = self.decision.trace.winner
        return winner.actor if winner else None

    @property
    def agrees(self) -> bool | None:
        """Returns whether the game and Aimscope pick the same actor, or None if the game logged no pick."""
        return None if self.spot.fields is None else self.game == self.ours

    @property
    def outcome(self) -> str:
        """Returns the verdict as it is shown: "agrees", "DIFFERS", or "no line" if the game logged no pick."""
        if self.agrees is None:
            return "no line"
        return "agrees" if self.agrees else "DIFFERS"

    def numbers(self) -> list[tuple[str, str, str]]:
        """Returns a row for each field of the log line: its name, the game's value and Aimscope's, as text."""
        theirs = self.spot.fields or {}
        return [(name, _shown(theirs.get(name, "")), _shown(ours)) for name, ours in self.our_fields.items()]


class Elsewhere(NamedTuple):
    """A spot that belongs to another map than the scene's, and so is not resolved here."""

    spot: Spot
    map: LoggedMap
    scenes_map: LoggedMap
    file: Path | None
    """The file of the spot's map, if the project has it."""

    @property
    def agrees(self) -> None:
        """Returns None, since a spot of another map is not compared."""
        return None

    @property
    def name(self) -> str:
        """Returns the name of the spot's map, or its path if the scene's map has the same name."""
        return self.map.package if self.map.name.casefold() == self.scenes_map.name.casefold() else self.map.name

    @property
    def sentence(self) -> str:
        """Returns the text that tells the user which map the spot belongs to, and that it is not compared."""
        own = self.scenes_map.name if self.name == self.map.name else self.scenes_map.package
        text = f"This spot belongs to the map {self.name}, and the scene is of {own}, so it is not compared."
        return text if self.file else f"{text} That map was not found in this project."


SpotResult: TypeAlias = Comparison | Elsewhere


def _shown(value: str) -> str:
    """Returns a field's value for display, with "no hit" in place of the huge number that stands for a miss."""
    is_a_miss = value[:7] == NO_RAY_HIT[:7] and len(value) > 30
    return "no hit" if is_a_miss else value


def _actor_named(printed: str, trace: Trace, world: World) -> str | None:
    """Returns the id of the actor that the game printed by this name, or None if the scene has none.

    Object names come before ids, since a label may equal one by chance. Where names repeat, the nearest actor has it.
    """
    pattern = name_pattern(printed)
    for candidate in trace.candidates:
        actor = world.actor(candidate.actor)
        if pattern.fullmatch(actor.object_name):
            return actor.id
    scene = world.scene
    if name := scene.roster.object_names.match(printed):
        ids = (actor.id for actor in scene.actors if actor.object_name == name)
        return min(ids, key=lambda actor_id: math.dist(world.pivot(actor_id), trace.view.location))
    for candidate in trace.candidates:
        if not world.actor(candidate.actor).object_name and pattern.fullmatch(candidate.actor):
            return candidate.actor
    return scene.actor_indices.match(printed)


def _compare(spot: Spot, simulation: Simulation, settings: Settings, doubts: list[str]) -> Comparison:
    """Resolves one spot, and sets the game's winner beside the result. It may add to `doubts`."""
    resolver = simulation.resolver
    view = view_of_pawn(resolver.terrain, simulation.scene.player, spot.center, spot.rotation)
    decision = decide(resolver, view, settings)
    printed = (spot.fields or {}).get("winner", "None")
    game = None
    if printed != "None":
        game = _actor_named(printed, decision.trace, simulation.world)
        if game is None:
            game = printed
            doubts.append(
                f'The scene has no actor "{printed}". The game may have spawned it, or the level has changed.'
            )
    return Comparison(spot, decision, log_fields(decision.trace, simulation.world), game, tuple(doubts))


def compare_spots(
    spots: Sequence[Spot], simulation: Simulation, settings: Settings, start: int = 0
) -> Iterator[SpotResult]:
    """Yields the game's pick beside Aimscope's for each of a log's spots, from the index `start` on.

    The doors are as they are in `simulation`. A spot that belongs to another map is not resolved.
    """
    own = map_of(simulation.scene)
    find_file = cache(partial(file_of, scene=simulation.scene))
    spans_maps = len({spot.map.name.casefold() for spot in spots if spot.map}) > 1
    for spot in spots[start:]:
        if spot.map and own and not spot.map.is_like(own):
            yield Elsewhere(spot, spot.map, own, find_file(spot.map))
            continue
        doubts = []
        if spot.map and spans_maps and not own:
            doubts.append(
                f"The game was in the map {spot.map.name}, one of several in this log."
                " This scene names no level, so it may be of another."
            )
        yield _compare(spot, simulation, settings, doubts)


def why_nothing_is_compared(log: LogReader, results: Sequence[SpotResult]) -> str | None:
    """Returns a message that says why no spot has both the game's pick and Aimscope's, or None if some spot has."""
    if any(result.agrees is not None for result in results):
        return None
    if not results:
        if log.warnings:
            return f"No BugItGo line of this log can be read, so it has no spot. {HOW_TO_LOG}"
        return f"This log {'is empty' if log.is_empty else 'has no BugItGo line'}, so it has no spot. {HOW_TO_LOG}"
    others = [result.name for result in results if isinstance(result, Elsewhere)]
    if len(others) == len(results):
        maps = ", ".join(dict.fromkeys(others))
        return (
            f"Every spot of this log belongs to another map ({maps}), so nothing was compared. Open that map instead."
        )
    where = " in this map" if others else ""
    return f"The game logged no pick before any spot{where}, so nothing was compared. {HOW_TO_LOG}"


def note_line(spot: Spot) -> str:
    """Returns the line that shows the tester's note at a spot, or "" if there is no note."""
    return f"The tester's note: {spot.note}" if spot.note else ""


def tally(results: Sequence[SpotResult]) -> str:
    """Returns a line that counts the spots which agree, differ, have no pick of the game's, or are in another map."""
    counts = Counter(result.agrees for result in results if isinstance(result, Comparison))
    agreeing, differing, unknown = counts[True], counts[False], counts[None]
    text = f"Spots: {len(results)}. Agree: {agreeing}. Differ: {differing}. With no line of the game's: {unknown}."
    if in_other_maps := len(results) - counts.total():
        text += f" In another map: {in_other_maps}."
    return text


def spot_json(result: SpotResult) -> dict[str, Any]:
    """Returns one spot's result as `aimscope log --json` prints it."""
    spot = result.spot
    compared = result if isinstance(result, Comparison) else None
    return {
        "line": spot.line,
        "view": view_json(compared.decision.trace.view) if compared else None,
        "game": compared.game if compared else None,
        "ours": compared.ours if compared else None,
        "agrees": result.agrees,
        "map": spot.map.name if spot.map else None,
        "otherMap": compared is None,
        "note": spot.note or None,
    }
