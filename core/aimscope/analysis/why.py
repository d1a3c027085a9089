"""Why, and why not: the reason, and what to change."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from aimscope.analysis.margins import with_tightest_margin
from aimscope.analysis.reasons import Question, Reason, reason_for, with_later_gates
from aimscope.analysis.remedies.errands import Errands
from aimscope.analysis.remedies.level_edits import level_edit_remedies, placement_remedies
from aimscope.analysis.remedies.remedy import Remedy, is_refused
from aimscope.analysis.remedies.settings import setting_remedies
from aimscope.analysis.remedies.views import ViewSearch
from aimscope.editing.values import Json
from aimscope.explain.as_json import caveats_json, view_json
from aimscope.geometry.transforms import Pose
from aimscope.progress import Progress, no_progress
from aimscope.scene.names import Name
from aimscope.targeting.trace import Trace


class Why(NamedTuple):
    """The whole answer to a Question: the reason, the remedies and the trace behind them."""

    name: Name
    has_focus: bool
    reason: Reason
    remedies: list[Remedy]
    trace: Trace


def _with_a_turn(remedies: Iterable[Remedy], view: Pose) -> list[Remedy]:
    return [each._replace(text=f"Aim at it, and {each.text[0].lower()}{each.text[1:]}", view=view) for each in remedies]


def _player_remedies(question: Question, search: ViewSearch, with_the_server: bool, progress: Progress) -> list[Remedy]:
    """For where no turn is enough."""
    is_possible, errands = (
        search.is_possible(question.view),
        Errands(question, progress, with_the_server=with_the_server),
    )
    found = [*filter(None, (search.step(), search.other_stance(), errands.open_something()))] if is_possible else []
    return found or [*filter(None, [errands.go_there()])]


def _remedies(question: Question, scene: Json, with_the_server: bool, progress: Progress) -> list[Remedy]:
    """What the player can do, then edits to the level, and last the settings of the whole game."""
    search = ViewSearch(question, with_the_server=with_the_server)
    settings = list(setting_remedies(question, with_the_server=with_the_server))
    progress(0.1)
    edits = list(level_edit_remedies(question, scene, with_the_server=with_the_server))
    if search.can_win and search.is_possible(question.view) and (view := search.turn()):
        return [view, *edits, *settings]
    # No turn is enough, so a change that does not help as the player stands may help once they aim at it.
    progress(0.5)
    aimed = question._replace(view=search.straight_at_it())
    placements = list(placement_remedies(question, scene, with_the_server=with_the_server)) if search.can_win else []
    if search.is_possible(aimed.view):
        settings = settings or _with_a_turn(setting_remedies(aimed, with_the_server=with_the_server), aimed.view)
        edits = edits or _with_a_turn(level_edit_remedies(aimed, scene, with_the_server=with_the_server), aimed.view)
    own = _player_remedies(question, search, with_the_server, progress) if search.can_win else []
    return [*own, *placements, *edits, *settings]


def why(question: Question, scene: Json, progress: Progress = no_progress) -> Why:
    """The reason and the remedies for a question.

    `scene` is the JSON that the World was read from. One that has the focus gets remedies only if E would fail.
    """
    decision = question.decide()
    has_focus = question.is_met_by(decision)
    wants_help = question.world.parts(question.name) and (not has_focus or is_refused(decision))
    remedies = _remedies(question, scene, has_focus, progress) if wants_help else []
    reason = with_later_gates(question, reason_for(question, decision))
    if has_focus and reason.margin is None and decision.trace.pick:
        reason = with_tightest_margin(question, reason, decision.trace.pick.score.distance_cm)
    return Why(question.name, has_focus, reason, remedies, decision.trace)


def _remedy_json(remedy: Remedy) -> dict[str, Any]:
    # A script may apply "view" and "set" by themselves, and those of an authoring remedy would not be enough.
    key = "viewAfterEdit" if remedy.scene or remedy.doors else "view"
    stance = {"stance": str(remedy.view.stance)} if remedy.view and remedy.view.is_crouched else {}
    return {
        "text": remedy.text,
        **({key: view_json(remedy.view), **stance} if remedy.view else {}),
        **({"needs": list(map(str, remedy.doors))} if remedy.doors else {}),
        **({"set": dict(remedy.changes)} if remedy.changes else {}),
    }


def why_json(answer: Why) -> dict[str, Any]:
    """An answer as `why --json` prints it. These keys are a promise to outside scripts."""
    return {
        "actor": answer.name.actor,
        "primitive": answer.name.primitive,
        "hasFocus": answer.has_focus,
        "verdict": str(answer.reason.verdict),
        "reason": answer.reason.text,
        "also": list(map(str, answer.reason.also)),
        "margin": answer.reason.margin and answer.reason.margin._asdict(),
        "remedies": [_remedy_json(remedy) for remedy in answer.remedies],
        **caveats_json(answer.trace),
    }
