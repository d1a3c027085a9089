"""The least change to a tunable or a rule that works."""

import math
from collections.abc import Iterator

from aimscope.analysis.reasons import Question
from aimscope.analysis.remedies.remedy import Remedy, succeeds
from aimscope.gameplay.decision import Decision
from aimscope.gameplay.server import RANGE_IN_RADII
from aimscope.scene.settings import RULES, TUNABLES, Changes, Settings
from aimscope.targeting.trace import Verdict

_MOST_CHANGES = 3
_MOST_TIMES_DEFAULT = 2
"""A tunable changes the whole game, so nobody would raise one further to mend one spot."""
_LONGEST_REACH_CM = _MOST_TIMES_DEFAULT * TUNABLES["InteractionRadius"].default


def _is_moderate(changes: Changes) -> bool:
    return all(
        isinstance(value, str) or value <= _MOST_TIMES_DEFAULT * TUNABLES[name].default
        for name, value in changes.items()
    )


def _next_steps(question: Question, decision: Decision) -> Iterator[Changes]:
    """Changes that would get it past whatever stops it now, the smallest of each tunable first."""
    settings, trace, server = question.settings, decision.trace, decision.server
    candidate, parts = trace.candidate(question.name.actor), question.gatherable_parts()
    if question.is_met_by(decision):
        if server and server.pivot_distance_cm and server.pivot_distance_cm > server.limit_cm:
            yield {"InteractionRadius": math.ceil(server.pivot_distance_cm / RANGE_IN_RADII)}
        return
    if candidate and candidate.verdict is Verdict.AIM_REJECTED:
        yield {"MinAimDot": max(math.floor(candidate.score.aim_dot * 100 - 1e-4) / 100, -1)}
    elif candidate and candidate.verdict is Verdict.LOS_REJECTED:
        yield {"ShortCircuitRadius": math.ceil(candidate.score.distance_cm)}
    elif candidate and candidate is trace.winner and candidate is not trace.pick:
        percent = math.ceil(settings.tunable("FocusSwitchHysteresis") * 100 - 1e-6)
        yield from ({"FocusSwitchHysteresis": each / 100} for each in reversed(range(percent)))
    if parts and (nearest := math.dist(question.view.location, question.nearest_point())) < _LONGEST_REACH_CM:
        # A longer reach may gather it, or let the ray get as far as its collision.
        far = question._replace(settings=settings.changed({"InteractionRadius": _LONGEST_REACH_CM}))
        seen = far.decide().trace.candidate(question.name.actor)
        for reach in (nearest, seen and seen.score.hit_distance_cm):
            if reach and reach > settings.radius_cm:
                yield {"InteractionRadius": math.floor(reach) + 1}


def _words(changes: Changes, settings: Settings) -> str:
    said = []
    for name, value in changes.items():
        if isinstance(value, str):
            said.append(f"set {name} to {value}, as in today's game")
        else:
            shown = f"{value:.2f}" if name in ("MinAimDot", "FocusSwitchHysteresis") else f"{value:.0f}"
            said.append(f"{'raise' if value > settings.tunable(name) else 'lower'} {name} to {shown}")
    text = " and ".join(said)
    is_a_tunable = any(not isinstance(value, str) for value in changes.values())
    return text[0].upper() + text[1:] + ", for the whole game" * is_a_tunable


def setting_remedies(question: Question, *, with_the_server: bool) -> Iterator[Remedy]:
    """One for each tunable or rule that is enough alone; failing any, the fewest together."""
    old_rules: list[Changes] = [
        {name: question.settings.today[name]}
        for name in RULES
        if question.settings.rule(name) != question.settings.today[name]
    ]
    frontier: list[Changes] = [{}]
    for _ in range(_MOST_CHANGES):
        found: dict[frozenset[str], Changes] = {}
        earlier, frontier = frontier, []
        for start in earlier:
            asked = question._replace(settings=question.settings.changed(start))
            for step in (*old_rules, *_next_steps(asked, asked.decide())):
                changes = {**start, **step}
                if changes == start or frozenset(changes) in found or not _is_moderate(step):
                    continue
                if succeeds(
                    question._replace(settings=question.settings.changed(changes)), with_the_server=with_the_server
                ):
                    found[frozenset(changes)] = changes
                elif "FocusSwitchHysteresis" not in step:
                    frontier.append(changes)
        if found:
            yield from (Remedy(_words(changes, question.settings), changes=changes) for changes in found.values())
            return
