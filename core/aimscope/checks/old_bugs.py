"""The old bugs that a scene can show. They are found in its checks, so that what is shown is also what is tested."""

from collections.abc import Iterable
from typing import NamedTuple

from aimscope.checks.read_checks import Check
from aimscope.checks.steps import Change, Expect, Move, SetFocus, Step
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
    rules: dict[str, float | str] = {}
    approach: list[Step] = [SetFocus(None)]
    view = scene.player.pose
    for step in check.steps:
        if isinstance(step, Change):
            rules |= {
                name: value
                for name, value in step.changes.items()
                if name in RULES and value != scene.settings.today[name]
            }
        elif isinstance(step, Move):
            view = step.aim.applied_to(view, scene.player.pawn)
            approach.append(Move(PoseOverride.of(view), refresh=True))
        elif isinstance(step, SetFocus):
            approach.append(step)
        elif isinstance(step, Expect) and rules:
            return OldBug(check.name, rules, tuple(approach), view)
    return None


def find_old_bugs(checks: Iterable[Check], scene: Scene) -> list[OldBug]:
    """The scene's old bugs: one for each check that puts an old rule back."""
    return [bug for check in checks if (bug := _old_bug(check, scene))]
