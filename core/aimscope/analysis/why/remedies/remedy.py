"""A remedy, and the trial that each must pass."""

from typing import NamedTuple

from aimscope.analysis.why.reasons import Question
from aimscope.editing.values import Json
from aimscope.game.gameplay.decision import Decision
from aimscope.game.routes.doors import Door
from aimscope.geometry.transforms import Pose
from aimscope.scene.settings import Changes


class Remedy(NamedTuple):
    """A change that was tried and gives the focus: another view, other settings, or an edited scene."""

    text: str
    view: Pose | None = None
    changes: Changes | None = None
    scene: Json | None = None
    """The whole scene after an authoring change."""
    doors: tuple[Door, ...] = ()
    """What the player must open or shut first."""
    touched: frozenset[str] = frozenset()
    """The ids of the actors that `scene` changes."""


def succeeds(question: Question, *, with_the_server: bool = False) -> bool:
    """Tells whether what a question asks about gets the focus. With `with_the_server`, pressing E must reach it too.

    It must do so both with the question's incumbent and with none, so that it holds when the player comes back later.
    """
    trials = [question]
    if question.incumbent:
        trials.append(question._replace(incumbent=None))
    for trial in trials:
        decision = trial.decide()
        if not trial.is_met_by(decision):
            return False
        if with_the_server and is_refused(decision):
            return False
    return True


def is_refused(decision: Decision) -> bool:
    """Tells whether the server would refuse a press of E on the focus, or give it to something else.

    With no focus nothing is sent, so nothing is refused.
    """
    if decision.server is None or decision.focus is None:
        return False
    return decision.server.refusal is not None or decision.server.target != decision.focus.part
