"""The audit of the open scene: running it, going to a finding, and keeping or accepting one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from aimscope.analysis.audit.acceptances import with_acceptance
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.finding_marks import finding_overlay
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.audit.to_check import check_of
from aimscope.analysis.lint import capability_errors
from aimscope.checks.read_checks import Check, read_checks
from aimscope.checks.steps import ChangeSettings, SetFocus, SetOpen
from aimscope.checks.timeline.recording import camera_step
from aimscope.editing.loader import SceneReading
from aimscope.editing.values import with_items, with_value
from aimscope.files.diagnostics import InputError
from aimscope.files.nodes import Node
from aimscope.progress import Progress
from aimscope.scene.actors import Name
from aimscope.scene.settings import Settings
from aimscope_app.model.editor import Editor
from aimscope_app.model.jobs import Job

_SHOWN_BY = {
    Code.THROUGH_WALL: "short_circuit",
    Code.TAKEN_WHILE_SHUT: "short_circuit",
    Code.LOOSE_BOUNDS: "bounds",
    Code.HARD_TO_AIM: "focus_map",
}
"""The layer that shows each kind of finding in which the target does have the focus."""


class _Request(NamedTuple):
    """What an audit was started on."""

    settings: Settings
    content: object
    """As `_audited_content` returns it."""


def _audited_content(editor: Editor) -> object:
    """Returns what an audit depends on: the level's actors, and the JSON without its checks and accepted findings."""
    value = with_value(editor.value, ("checks",), None)
    value = with_value(value, ("acceptedFindings",), None)
    level = editor.session.world.scene.level
    return value, level.actors if level else None


def _audit(reading: SceneReading, settings: Settings, progress: Progress) -> Audit:
    from aimscope.analysis.audit.run import audit_reading  # Slow to import, and not needed for the first frame.

    return audit_reading(reading, settings, progress)


class AuditModel(QObject):
    """The latest audit of the open scene, and the job that makes the next. It belongs to the UI thread."""

    changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor
        self._session = editor.session
        self.result: Audit | None = None
        self._asked = _Request(Settings(), None)
        self._answered = self._asked
        """The request that `result` belongs to."""
        self.job = Job(self)
        self.job.finished.connect(self._show)
        self._session.opened.connect(self._forget)
        self._session.scene_shown.connect(self._apply_acceptances)
        editor.changed.connect(self.changed)

    @property
    def is_stale(self) -> bool:
        """Returns whether there is a result, and the scene has since changed in more than checks and acceptances."""
        return self.result is not None and self._answered.content != _audited_content(self._editor)

    def run(self) -> None:
        """Starts an audit of the open scene under the settings on show, in place of any that is under way."""
        settings = self._session.state.settings
        self._asked = _Request(settings, _audited_content(self._editor))
        self.job.start(partial(_audit, self._session.loaded.reading, settings))

    def _show(self, result: Audit) -> None:
        self.result = result
        self._answered = self._asked
        self._apply_acceptances()

    def _forget(self) -> None:
        self.job.cancel()
        self.result = None

    def _apply_acceptances(self) -> None:
        if self.result:
            try:
                self.result = self.result.for_scene(self._session.world.scene)
            except InputError as error:
                self.job.failed.emit(str(error))
        self.changed.emit()

    def remarks(self) -> list[tuple[str, str]]:
        """Returns what the audit says beside its findings, as pairs of "error", "warning" or "note" and a text."""
        result = self.result
        if result is None:
            return []
        remarks = []
        if result.no_target:
            remarks.append(("error", result.no_target))
        if errors := capability_errors(self._session.world.scene):
            remarks.append(("error", f"This scene cannot pass while a capability has an error. {errors[0].message}"))
        remarks += [("warning", warning.message) for warning in result.warnings]
        remarks += [("note", text) for text in result.notes]
        return remarks

    def can_keep(self, finding: Finding) -> bool:
        """Returns whether a finding can be kept as a check: its actor is in the scene, and no edit hides it."""
        return finding.actor in self._session.world.scene.actor_indices and not finding.edits

    def can_play(self, finding: Finding) -> bool:
        """Returns whether a finding has steps that bring it about, and the scene is still the one that they are for."""
        return bool(finding.steps) and self.can_keep(finding) and not self.is_stale

    def check_to_play(self, finding: Finding) -> Check:
        """Returns the check that plays a finding's steps. It is not added to the scene."""
        written = check_of(finding, self._session.simulation, self._answered.settings)
        [check] = read_checks(replace(self._session.world.scene, checks=Node([written], "the audit")))
        return check

    def can_accept(self, finding: Finding) -> bool:
        """Returns whether a finding is not accepted yet, and still applies to the scene or to its unedited level."""
        applies = finding.code is Code.UNREADABLE or bool(finding.edits) or self.can_keep(finding)
        return applies and finding.accepted is None

    def go_to(self, finding: Finding) -> None:
        """Puts the player at a finding's view, with its doors and the audit's settings, selects its actor and shows it.

        It does nothing for a finding about an unreadable file, which has no place.
        """
        if finding.code is Code.UNREADABLE:
            return
        session = self._session
        session.playback.go_live()
        if session.state.executed or session.state.spawned:  # The audit saw the scene as loaded.
            session.restart()
        settings = ChangeSettings(self._answered.settings.values)
        as_loaded = [SetOpen(name, not is_open) for name, is_open in session.simulation.movers.at_other_end().items()]
        doors = [door for door in finding.doors if session.world.primitives_named(door.name)]
        session.apply(settings, *as_loaded, *doors, SetFocus(None), camera_step(finding.view, refresh=True))
        # An actor that only the unedited level has cannot be selected, and a mesh may have gone too.
        names = (Name(finding.actor, *finding.primitives[:1]), Name(finding.actor))
        session.display.select(next((name for name in names if session.world.primitives_named(name)), None))
        layers = {_SHOWN_BY[finding.code]: True} if finding.code in _SHOWN_BY else {}
        if finding.route:
            layers["reach_map"] = False  # It would be drawn in place of the finding's route.
        session.display.show_finding(finding_overlay(finding, session.world), **layers)

    def keep_as_check(self, finding: Finding, when_done: Callable[[bool], object]) -> None:
        """Queues an edit that adds a check for a finding. `when_done` is called with whether it was added."""
        check = check_of(finding, self._session.simulation, self._answered.settings)
        value = with_items(self._editor.value, ("checks",), check)
        self._editor.edit("Keeping a finding as a check", value, when_done=when_done)

    def accept(self, finding: Finding, reason: str) -> None:
        """Queues an edit that lists a finding among the scene's accepted ones, with the reason."""
        self._editor.edit("Accepting a finding", with_acceptance(self._editor.value, finding, reason))
