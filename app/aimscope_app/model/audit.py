"""The audit of the open scene: running it, following the edits, going to a finding, and keeping or accepting one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from aimscope.analysis.audit.acceptances import with_acceptance
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.digests import library_json
from aimscope.analysis.audit.finding_marks import finding_overlay
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.kept import KeptResults
from aimscope.analysis.audit.news import news_of
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.audit.to_check import check_of
from aimscope.analysis.lint import capability_errors
from aimscope.checks.read_checks import Check, read_checks
from aimscope.editing.loader import SceneReading
from aimscope.editing.values import with_items, with_value
from aimscope.files.diagnostics import InputError
from aimscope.files.nodes import Node
from aimscope.progress import Progress
from aimscope.scene.actors import Name
from aimscope.scene.delta import SceneDelta
from aimscope.scene.settings import Changes, Settings
from aimscope_app.model.editor import Editor
from aimscope_app.model.effects import go_to_view
from aimscope_app.model.jobs import Job

_REST_MS = 60
"""How long the scene must rest before the audit follows it, as when a number is being dragged."""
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
    """Returns what an audit depends on: the scene's content, and its JSON without checks and accepted findings."""
    value = with_value(editor.value, ("checks",), None)
    value = with_value(value, ("acceptedFindings",), None)
    scene = editor.session.world.scene
    return value, scene.actors, scene.player, scene.settings, scene.gaps, library_json(scene.catalog.library)


def _audit(reading: SceneReading, settings: Settings, kept: KeptResults, progress: Progress) -> Audit:
    from aimscope.analysis.audit.run import audit_reading  # Slow to import, and not needed for the first frame.

    return audit_reading(reading, settings, progress, kept=kept)


class AuditModel(QObject):
    """The latest audit of the open scene, which follows its changes from then on. It belongs to the UI thread."""

    changed = Signal()
    followed = Signal(str, object)
    """With a sentence on what a change did to the findings, and the list of those that are new."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor
        self._session = editor.session
        self.result: Audit | None = None
        self._asked = _Request(Settings(), None)
        self._answered = self._asked
        """The request that `result` belongs to."""
        self._kept = KeptResults()
        self._changes: list[SceneDelta] = []
        """The changes to the scene that the audit is following. An audit that the user asks for follows none."""
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._follow)
        self.job = Job(self)
        self.job.finished.connect(self._show)
        self._session.opened.connect(self._forget)
        self._session.scene_shown.connect(self._apply_acceptances)
        self._session.scene_changed.connect(self._note_change)
        self._session.settings_changed.connect(self.changed)
        editor.changed.connect(self.changed)

    @property
    def is_stale(self) -> bool:
        """Returns whether there is a result, and the scene has since changed in more than checks and acceptances."""
        return self.result is not None and self._answered.content != _audited_content(self._editor)

    @property
    def is_following(self) -> bool:
        """Returns whether the findings are being brought up to date with a change."""
        return bool(self._changes) and (self.job.is_busy or self._rest.isActive())

    @property
    def other_settings(self) -> Changes:
        """Returns the audit's own value of each setting that has another on show."""
        return self._answered.settings.differences(self._session.state.settings) if self.result else {}

    def run(self) -> None:
        """Starts an audit of the open scene under the settings on show, in place of any that is under way."""
        self._changes = []
        self._start()

    def _start(self) -> None:
        settings = self._session.state.settings
        self._asked = _Request(settings, _audited_content(self._editor))
        self.job.start(partial(_audit, self._session.loaded.reading, settings, self._kept))

    def _note_change(self, delta: SceneDelta) -> None:
        if self.result or self.job.is_busy:
            self._changes.append(delta)
            self._rest.start()

    def _follow(self) -> None:
        """Audits again, unless the latest audit, done or under way, is of the scene as it is."""
        latest = self._asked if self.job.is_busy else self._answered
        if latest.content != _audited_content(self._editor):
            self._start()
        elif not self.job.is_busy:
            self._changes = []
            self.changed.emit()

    def _show(self, result: Audit) -> None:
        before = self.result
        changes = self._changes
        self._changes = changes if self._rest.isActive() else []
        self.result = result
        self._answered = self._asked
        self._apply_acceptances()
        if before and changes:
            is_a_move = all(delta.moved and not (delta.added or delta.removed or delta.reshaped) for delta in changes)
            self.followed.emit(*news_of(before, self.result, "This move" if is_a_move else "This change"))

    def _forget(self) -> None:
        self.job.cancel()
        self._rest.stop()
        self._changes = []
        self._kept = KeptResults.of(self._session.world.scene)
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
        name = Name(finding.actor, *finding.primitives[:1])
        go_to_view(session, finding.view, finding.doors, name, self._answered.settings)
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
