"""The least change to a tunable or a rule that works."""

import math
from collections.abc import Iterator

from aimscope.analysis.why.reasons import Question
from aimscope.analysis.why.remedies.remedy import Remedy, succeeds
from aimscope.game.gameplay.decision import Decision
from aimscope.game.gameplay.server import RANGE_IN_RADII
from aimscope.game.targeting.trace import Candidate, Trace, Verdict
from aimscope.scene.settings import RULES, TUNABLES, Changes, Settings

_MOST_CHANGES = 3
_MOST_TIMES_DEFAULT = 2
"""A tunable changes the whole game, so nobody would raise one further to mend one spot."""
_FRACTIONS = ("MinAimDot", "FocusSwitchHysteresis")
"""The tunables that are changed by hundredths. The others are changed by whole centimetres."""


def _highest(name: str, settings: Settings) -> float:
    """Returns the most that a tunable is raised to. A trace has no default but the project's own."""
    return _MOST_TIMES_DEFAULT * (float(settings.today[name]) if name == "TraceLength" else TUNABLES[name].default)


def _is_moderate(changes: Changes, settings: Settings) -> bool:
    """Tells whether no tunable is set to more than twice its default. A rule may have any value."""
    return all(isinstance(value, str) or value <= _highest(name, settings) for name, value in changes.items())


def _steps_past_a_gate(candidate: Candidate, trace: Trace, settings: Settings) -> Iterator[Changes]:
    """Yields changes that would get a candidate past the aim gate, the sight gate or hysteresis, the least first."""
    if candidate.verdict is Verdict.AIM_REJECTED:
        # Strictly below its own aim dot, even where that is a whole number of hundredths.
        hundredths = math.floor(candidate.score.aim_dot * 100 - 1e-4)
        yield {"MinAimDot": max(hundredths / 100, -1)}
    elif candidate.verdict is Verdict.LOS_REJECTED:
        yield {"ShortCircuitRadius": math.ceil(candidate.score.distance_cm)}
    elif candidate is trace.winner and candidate is not trace.pick:
        # Without the slack, 0.07 would come to a little over 7 hundredths, and be rounded up to 8.
        present = math.ceil(settings.tunable("FocusSwitchHysteresis") * 100 - 1e-6)
        for hundredths in reversed(range(present)):
            yield {"FocusSwitchHysteresis": hundredths / 100}


def _longer_reaches(question: Question) -> Iterator[Changes]:
    """Yields the least longer reach that gathers what is asked about, then the least at which the view ray hits it."""
    if not question.gatherable_primitives():
        return
    nearest = question.distance_cm()
    settings = question.settings
    name = "TraceLength" if settings.is_trace else "InteractionRadius"
    if nearest >= _highest(name, settings):
        return
    far_reaching = question._replace(settings=settings.changed({name: _highest(name, settings)}))
    candidate = far_reaching.decide().trace.candidate(question.name.actor)
    hit_distance = candidate.score.hit_distance_cm if candidate else None
    for reach in (nearest, hit_distance):
        if reach is not None and reach > settings.tunable(name):
            yield {name: math.floor(reach) + 1}


def _next_steps(question: Question, decision: Decision) -> Iterator[Changes]:
    """Yields changes of one tunable that would get past whatever stops it now, the least of each tunable first."""
    if question.is_met_by(decision):
        server = decision.server
        if server and server.pivot_distance_cm and server.pivot_distance_cm > server.limit_cm:
            yield {"InteractionRadius": math.ceil(server.pivot_distance_cm / RANGE_IN_RADII)}
        return
    candidate = decision.trace.candidate(question.name.actor)
    if candidate and not question.settings.is_trace:
        yield from _steps_past_a_gate(candidate, decision.trace, question.settings)
    yield from _longer_reaches(question)


def _steps_to_todays_rules(settings: Settings) -> list[Changes]:
    """Returns, for each rule that is not as in today's game, the change that sets it back."""
    changed = [name for name in RULES if settings.rule(name) != settings.today[name]]
    return [{name: settings.today[name]} for name in changed if settings.applies(name)]


def _change_words(name: str, value: float | str, settings: Settings) -> str:
    if isinstance(value, str):
        return f"set {name} to {value}, as in today's game"
    verb = "raise" if value > settings.tunable(name) else "lower"
    decimals = 2 if name in _FRACTIONS else 0
    return f"{verb} {name} to {value:.{decimals}f}"


def _advice(changes: Changes, settings: Settings) -> str:
    """Returns advice to make changes to `settings`, such as "Lower MinAimDot to 0.70, for the whole game"."""
    text = " and ".join(_change_words(name, value, settings) for name, value in changes.items())
    if any(name in TUNABLES for name in changes):
        text += ", for the whole game"
    return text[0].upper() + text[1:]


def _with_changes(question: Question, changes: Changes) -> Question:
    return question._replace(settings=question.settings.changed(changes))


def _try_one_more_change(
    question: Question, starts: list[Changes], with_the_server: bool
) -> tuple[list[Changes], list[Changes]]:
    """Adds each promising step to each of `starts`, and returns the changes that work and those to build on.

    Of those that work by changing the same settings, only the first is kept.
    """
    rule_steps = _steps_to_todays_rules(question.settings)
    working: dict[frozenset[str], Changes] = {}
    unfinished: list[Changes] = []
    for start in starts:
        so_far = _with_changes(question, start)
        for step in (*rule_steps, *_next_steps(so_far, so_far.decide())):
            changes = {**start, **step}
            names = frozenset(changes)
            if changes == start or names in working or not _is_moderate(step, question.settings):
                continue
            if succeeds(_with_changes(question, changes), with_the_server=with_the_server):
                working[names] = changes
            elif "FocusSwitchHysteresis" not in step:  # All its lower values are among these steps already.
                unfinished.append(changes)
    return list(working.values()), unfinished


def setting_remedies(question: Question, *, with_the_server: bool) -> Iterator[Remedy]:
    """Yields a remedy for each tunable or rule whose change alone gives the focus, with the least change that does.

    If there is none, it yields the combinations of the fewest changes, up to three. No tunable goes above twice its
    default, and a rule is only set back to today's game. `with_the_server` is as for `succeeds`.
    """
    unfinished: list[Changes] = [{}]
    for _ in range(_MOST_CHANGES):
        working, unfinished = _try_one_more_change(question, unfinished, with_the_server)
        if working:
            for changes in working:
                yield Remedy(_advice(changes, question.settings), changes=changes)
            return
