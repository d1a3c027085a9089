"""The switch that puts a scene's old bug back, and takes the player to it."""

import math
from typing import TYPE_CHECKING

from aimscope.checks.old_bugs import OldBug
from aimscope.checks.steps import REFRESH, Change, Step
from aimscope.geometry.transforms import Pose

if TYPE_CHECKING:
    from aimscope_app.model.session import Session


def _same_view(first: Pose, second: Pose) -> bool:
    return math.dist(first.location, second.location) < 0.01 and math.dist(first.forward, second.forward) < 1e-4


class OldBugs:
    """`current` is the one that the switch stands for."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self.current: OldBug | None = None

    def choose(self) -> None:
        """The one at the scene's opening view, or else its first."""
        bugs, pose = self._session.loaded.old_bugs, self._session.world.scene.player.pose
        self.current = next(iter([bug for bug in bugs if _same_view(bug.view, pose)] or bugs), None)

    def opening_steps(self) -> tuple[Step, ...]:
        """A scene that does not aim its player opens on its old bug, since straight ahead may show nothing."""
        bug, player = self.current, self._session.world.scene.player
        return bug.approach if bug and (not player.aimed or _same_view(bug.view, player.pose)) else ()

    @property
    def is_shown(self) -> bool:
        return self.current is not None and self.current.rules.items() <= self._session.state.settings.values.items()

    def show(self, shown: bool) -> None:
        session = self._session
        if bug := self.current:
            rules = bug.rules if shown else {name: session.state.settings.today[name] for name in bug.rules}
            if session.playback.is_live and _same_view(bug.view, session.state.view):
                if session.state.executed:  # An open drawer or a missing bottle would hide the bug.
                    session.restart()
                session.apply(Change(rules), *bug.approach, REFRESH)
            else:
                session.change(rules)

    def go_to(self, bug: OldBug) -> None:
        self._session.playback.go_live()
        if shown := self.is_shown:
            self.show(False)
        self.current = bug
        self._session.move_player(bug.view)
        self.show(shown)
