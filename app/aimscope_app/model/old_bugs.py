"""The switch that puts a scene's old bug back, and takes the player to it."""

from aimscope.checks.old_bugs import OldBug
from aimscope.checks.steps import REFRESH, ChangeSettings
from aimscope_app.model.session import Session, is_same_view


class OldBugSwitch:
    """Switches the rules of the session's `old_bug` on and off."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def is_shown(self) -> bool:
        """Returns whether the scene has an old bug, and all the rules that cause it are in force."""
        bug = self._session.old_bug
        return bug is not None and bug.rules.items() <= self._session.state.settings.values.items()

    def show(self, shown: bool) -> None:
        """Sets the old bug's rules, or with False today's. A live player at the bug's view approaches it anew."""
        session = self._session
        bug = session.old_bug
        if bug is None:
            return
        rules = bug.rules if shown else {name: session.state.settings.today[name] for name in bug.rules}
        if session.playback.is_live and is_same_view(bug.view, session.state.view):
            if session.state.executed:  # An open drawer or a missing bottle would hide the bug.
                session.restart()
            session.apply(ChangeSettings(rules), *bug.approach, REFRESH)
        else:
            session.change(rules)

    def toggle(self) -> None:
        """Shows the old bug if it is hidden, and hides it if it is shown."""
        self.show(not self.is_shown)

    def go_to(self, bug: OldBug) -> None:
        """Makes the switch stand for one of the scene's old bugs, and moves the player to it. It stays on or off."""
        self._session.playback.go_live()
        was_shown = self.is_shown
        if was_shown:
            self.show(False)
        self._session.old_bug = bug
        self._session.move_player(bug.view)
        self.show(was_shown)
