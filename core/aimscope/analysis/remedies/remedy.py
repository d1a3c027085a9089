"""A remedy, and the trial that each must pass."""

from typing import NamedTuple

from aimscope.analysis.reasons import Question
from aimscope.editing.values import Json
from aimscope.gameplay.decision import Decision
from aimscope.geometry.transforms import Pose
from aimscope.reach.doors import Door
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


def succeeds(question: Question, *, with_the_server: bool = False) -> bool:
    """Both from the present focus and from none, so that it also holds when the player comes back later."""
    for each in (question, question._replace(incumbent=None))[: 2 if question.incumbent else 1]:
        decision = each.decide()
        if not each.is_met_by(decision) or (with_the_server and is_refused(decision)):
            return False
    return True


def is_refused(decision: Decision) -> bool:
    """Whether E would fail, or go to something else."""
    server, focus = decision.server, decision.focus
    return bool(server and focus and (server.refusal or server.target != focus.part))
