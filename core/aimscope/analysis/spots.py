"""The game's answer at each spot of its log, beside ours."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from aimscope.explain.as_json import view_json
from aimscope.explain.log_line import NO_RAY_HIT, log_fields
from aimscope.gameplay.decision import Decision, decide
from aimscope.gameplay.simulation import Simulation
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World
from aimscope.targeting.trace import Trace
from aimscope.unreal.game_log import Spot
from aimscope.unreal.poses import view_of_pawn

_LOST_LETTERS = re.compile("[?\ufffd]")


class Comparison(NamedTuple):
    """One spot, resolved here. Both winners are actor ids, and are those before hysteresis."""

    spot: Spot
    decision: Decision
    our_fields: dict[str, str]
    game: str | None
    """The name as the game printed it, if the scene has no such actor."""
    doubts: tuple[str, ...]
    """Reasons why the two may not be about the same world."""

    @property
    def ours(self) -> str | None:
        winner = self.decision.trace.winner
        return winner and winner.actor

    @property
    def agrees(self) -> bool | None:
        return None if self.spot.fields is None else self.game == self.ours

    @property
    def outcome(self) -> str:
        return {True: "agrees", False: "DIFFERS", None: "no line"}[self.agrees]

    def numbers(self) -> list[tuple[str, str, str]]:
        """Each field's name, the game's value and ours."""
        theirs = self.spot.fields or {}
        rows = [(name, theirs.get(name, ""), value) for name, value in self.our_fields.items()]
        return [(name, _shown(game), _shown(ours)) for name, game, ours in rows]


def _shown(value: str) -> str:
    return "no hit" if value[:7] == NO_RAY_HIT[:7] and len(value) > 30 else value


def _actor_named(printed: str, trace: Trace, world: World) -> str | None:
    """By its object name, which a label may equal by chance. Where names repeat, the nearest has it."""
    # An ANSI log has a question mark for each letter that it cannot hold.
    pattern = re.compile(".".join(map(re.escape, _LOST_LETTERS.split(printed))), re.IGNORECASE)
    for actor in (world.actor(each.actor) for each in trace.candidates):
        if pattern.fullmatch(actor.object_name):
            return actor.id
    scene = world.scene
    if name := scene.roster.object_names.match(printed):
        same = (actor.id for actor in scene.actors if actor.object_name == name)
        return min(same, key=lambda each: math.dist(world.pivot(each), trace.view.location))
    unnamed = (each.actor for each in trace.candidates if not world.actor(each.actor).object_name)
    return next(filter(pattern.fullmatch, unnamed), None) or scene.actor_numbers.match(printed)


def compare_spots(spots: Iterable[Spot], simulation: Simulation, settings: Settings) -> Iterator[Comparison]:
    """Resolves each spot with the doors as they are in `simulation`."""
    scene, world, resolver = simulation.scene, simulation.world, simulation.resolver
    for spot in spots:
        decision = decide(resolver, view_of_pawn(resolver.terrain, scene.player, spot.center, spot.rotation), settings)
        printed, game, doubts = (spot.fields or {}).get("winner", "None"), None, []
        if printed != "None" and (game := _actor_named(printed, decision.trace, world)) is None:
            game = printed
            doubts.append(
                f'The scene has no actor "{printed}". The game may have spawned it, or the level has changed.'
            )
        if spot.map_name and scene.level and spot.map_name.casefold() != scene.level.path.stem.casefold():
            doubts.append(f"The game was in the map {spot.map_name}, and this is {scene.level.path.stem}.")
        yield Comparison(spot, decision, log_fields(decision.trace, world), game, tuple(doubts))


def tally(comparisons: list[Comparison]) -> str:
    """How many agree, for people."""
    agreeing, differing, unknown = (sum(each.agrees is kind for each in comparisons) for kind in (True, False, None))
    return f"Spots: {len(comparisons)}. Agree: {agreeing}. Differ: {differing}. With no line of the game's: {unknown}."


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    """A spot as `aimscope log --json` prints it."""
    return {
        "line": comparison.spot.line,
        "view": view_json(comparison.decision.trace.view),
        "game": comparison.game,
        "ours": comparison.ours,
        "agrees": comparison.agrees,
    }
