"""Why, and why not: the reason, and what to change."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from aimscope.analysis.advice.edit import Edit, and_then
from aimscope.analysis.why.margins import with_tightest_margin
from aimscope.analysis.why.reasons import Question, Reason, reason_for, with_later_gates
from aimscope.analysis.why.remedies.level_edits import LevelEdits, remedy_of
from aimscope.analysis.why.remedies.remedy import Remedy, is_refused
from aimscope.analysis.why.remedies.routes import RouteSearch
from aimscope.analysis.why.remedies.settings import setting_remedies
from aimscope.analysis.why.remedies.views import ViewSearch
from aimscope.editing.loader import SceneReading
from aimscope.game.explain.as_json import caveats_json, view_json
from aimscope.game.pawn.streamed import streamed_parts
from aimscope.game.targeting.trace import Caveat, Trace
from aimscope.geometry.transforms import Pose
from aimscope.progress import Progress, no_progress
from aimscope.scene.actors import Name


class Why(NamedTuple):
    """The whole answer to a Question: the reason, the remedies and the trace behind them."""

    name: Name
    has_focus: bool
    reason: Reason
    remedies: list[Remedy]
    trace: Trace


def _after_aiming(remedies: Iterable[Remedy], aimed: Pose) -> list[Remedy]:
    """Returns the remedies, each beginning with a turn to the view `aimed`."""
    return [remedy._replace(text=and_then("Aim at it", remedy.text), view=aimed) for remedy in remedies]


def _player_remedies(question: Question, search: ViewSearch, with_the_server: bool, progress: Progress) -> list[Remedy]:
    """Returns what the player can do where no turn is enough: on the spot if anything works there, else by a route."""
    routes = RouteSearch(question, progress, with_the_server=with_the_server)
    if search.is_possible(question.view):
        tried = (search.step(), search.other_stance(), routes.open_something())
        on_the_spot = [remedy for remedy in tried if remedy]
        if on_the_spot:
            return on_the_spot
    elsewhere = routes.go_there()
    return [elsewhere] if elsewhere else []


def _remedies(question: Question, reading: SceneReading, with_the_server: bool, progress: Progress) -> list[Remedy]:
    """Returns all remedies: first what the player can do, then edits to the level, and last the game's settings."""
    search = ViewSearch(question, with_the_server=with_the_server)
    by_settings = list(setting_remedies(question, with_the_server=with_the_server))
    progress(0.1)
    turn = search.turn() if search.can_win and search.is_possible(question.view) else None
    edits = LevelEdits(question, reading, with_the_server=with_the_server)
    by_edits = list(edits.remedies(may_move=search.can_win and not turn))
    if turn:
        return [turn, *by_edits, *by_settings]
    progress(0.5)

    # No turn is enough, so a change that does not help as the player stands may help once they aim at it.
    aimed = question._replace(view=search.straight_at_it())
    if search.is_possible(aimed.view):
        if not by_settings:
            by_settings = _after_aiming(setting_remedies(aimed, with_the_server=with_the_server), aimed.view)
        if not by_edits:
            edits = LevelEdits(aimed, reading, with_the_server=with_the_server)
            by_edits = _after_aiming(edits.remedies(may_move=False), aimed.view)
    by_the_player = _player_remedies(question, search, with_the_server, progress) if search.can_win else []
    return [*by_the_player, *by_edits, *by_settings]


def _with_the_audits(
    remedies: list[Remedy], advised: Sequence[Edit], question: Question, reading: SceneReading
) -> list[Remedy]:
    """Returns the audit's advice as remedies, and then those of `remedies` that change nothing which it changes."""
    edits = {edit.text: edit for edit in advised}.values()
    actors = {actor for edit in edits for actor in edit.touched}
    tunables = {name for edit in edits for name in edit.tunables}
    others = [remedy for remedy in remedies if not (remedy.touched & actors or tunables & set(remedy.changes or ()))]
    return [*(remedy_of(edit, question, reading) for edit in edits), *others]


def _with_streamed_caveat(trace: Trace, question: Question) -> Trace:
    """Returns the trace with the caveat `streamed` if the actor asked about is not loaded at the start.

    An answer about an actor rests on that actor's part of the level, also where it is no candidate.
    """
    streamed = streamed_parts(question.world.scene, [question.name.actor])
    if not streamed:
        return trace
    caveats = tuple(dict.fromkeys((*trace.caveats, Caveat.STREAMED)))
    return replace(trace, caveats=caveats, streamed=tuple(sorted({*trace.streamed, *streamed})))


def why(
    question: Question, reading: SceneReading, progress: Progress = no_progress, advised: Sequence[Edit] = ()
) -> Why:
    """Returns why an actor or primitive has the focus or lacks it, with remedies that were tried and that give it.

    `reading` is that of the World's scene. What has the focus gets remedies only if pressing E would fail. `advised`
    are the edits that an audit of the same scene advises for the actor. They always come first.
    """
    decision = question.decide()
    has_focus = question.is_met_by(decision)
    needs_remedies = not has_focus or is_refused(decision)
    remedies = []
    if needs_remedies and question.world.primitives_named(question.name):
        remedies = _remedies(question, reading, with_the_server=has_focus, progress=progress)
    remedies = _with_the_audits(remedies, advised, question, reading)
    reason = with_later_gates(question, reason_for(question, decision))
    if has_focus and reason.margin is None and decision.trace.pick:
        reason = with_tightest_margin(question, reason, decision.trace.pick.score.distance_cm)
    return Why(question.name, has_focus, reason, remedies, _with_streamed_caveat(decision.trace, question))


def _remedy_json(remedy: Remedy) -> dict[str, Any]:
    """Returns a remedy as JSON, with only the keys that apply to it. An edited scene is left out."""
    keys: dict[str, Any] = {"text": remedy.text}
    if remedy.view:
        # A script may apply "view" and "set" by themselves, and those of an authoring remedy would not be enough.
        view_key = "viewAfterEdit" if remedy.scene or remedy.doors else "view"
        keys[view_key] = view_json(remedy.view)
        if remedy.view.is_crouched:
            keys["stance"] = str(remedy.view.stance)
    if remedy.doors:
        keys["needs"] = [str(door) for door in remedy.doors]
    if remedy.changes:
        keys["set"] = dict(remedy.changes)
    return keys


def why_json(answer: Why) -> dict[str, Any]:
    """Returns an answer as `why --json` prints it. These keys are a promise to outside scripts."""
    reason = answer.reason
    return {
        "actor": answer.name.actor,
        "primitive": answer.name.primitive,
        "hasFocus": answer.has_focus,
        "verdict": str(reason.verdict),
        "reason": reason.text,
        "also": [str(verdict) for verdict in reason.also],
        "margin": reason.margin._asdict() if reason.margin else None,
        "remedies": [_remedy_json(remedy) for remedy in answer.remedies],
        **caveats_json(answer.trace),
    }
