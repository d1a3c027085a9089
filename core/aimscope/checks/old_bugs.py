"""The old bugs that a scene can show. They are found in its checks, so that what is shown is also what is tested."""

from collections.abc import Iterable
from typing import NamedTuple

from aimscope.checks.read_checks import Check
from aimscope.checks.steps import ChangeSettings, Expect, Move, SetFocus, Step
from aimscope.geometry.transforms import Pose
from aimscope.scene.model import Scene
from aimscope.scene.pose_override import PoseOverride
from aimscope.scene.settings import RULES, Changes


class OldBug(NamedTuple):
    """A bug that a scene can put back: the rules that cause it, and the steps that lead to it."""

    name: str
    rules: Changes
    approach: tuple[Step, ...]
    """The camera's way to the bug. Some bugs need the player to have looked elsewhere first."""
    view: Pose


def _old_bug(check: Check, scene: Scene) -> OldBug | None:
    """Returns the bug that a check shows, or None unless it puts an old rule back and then expects something."""
    rules: dict[str, float | str] = {}
    approach: list[Step] = [SetFocus(None)]
    view = scene.player.pose
    for step in check.steps:
        if isinstance(step, ChangeSettings):
            for name, value in step.changes.items():
                if name in RULES and name != "picker" and value != scene.settings.today[name]:
                    rules[name] = value
        elif isinstance(step, Move):
            view = step.aim.applied_to(view, scene.player.pawn)
            approach.append(Move(PoseOverride.of(view), refresh=True))
        elif isinstance(step, SetFocus):
            approach.append(step)
        elif isinstance(step, Expect) and rules:
            return OldBug(check.name, rules, tuple(approach), view)
    return None


def find_old_bugs(checks: Iterable[Check], scene: Scene) -> list[OldBug]:
    """Returns a scene's old bugs: one for each of its checks that puts an old rule back."""
    bugs = (_old_bug(check, scene) for check in checks)
    return [bug for bug in bugs if bug]
