"""Why the selection has the focus or lacks it. The reason follows each frame; remedies wait for a rest."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from aimscope.analysis.advice.edit import Edit
from aimscope.analysis.advice.writing import written
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.why.answer import Why, why
from aimscope.analysis.why.reasons import Question, Reason, reason_for
from aimscope.analysis.why.remedies.remedy import Remedy
from aimscope.checks.steps import ChangeSettings, SetFocus, SetOpen, Step
from aimscope.checks.timeline.recording import camera_step
from aimscope.editing.values import value_at, with_value
from aimscope.game.targeting.resolver import Resolver
from aimscope.scene.actors import Name
from aimscope_app.model.audit import AuditModel
from aimscope_app.model.editor import Editor
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session

_REST_MS = 200


class _RemedyTrial:
    """A remedy's change of view, doors or settings, which is kept among the edits so that Undo takes it back."""

    def __init__(self, session: Session, remedy: Remedy) -> None:
        state = session.state
        changes = remedy.changes or {}
        self._session = session
        self._forth = (
            *(SetOpen(door.primitive_ref.name, door.opens) for door in remedy.doors),
            ChangeSettings(changes),
            camera_step(remedy.view or state.view, refresh=True),
        )
        self._back = (
            *(SetOpen(door.primitive_ref.name, not door.opens) for door in remedy.doors),
            ChangeSettings({name: state.settings.values[name] for name in changes}),
            SetFocus(state.focus.part.name if state.focus else None),
            camera_step(state.view, refresh=True),
        )

    def _take(self, steps: tuple[Step, ...]) -> None:
        self._session.playback.go_live()
        self._session.apply(*steps)

    def redo(self) -> None:
        self._take(self._forth)

    def undo(self) -> None:
        self._take(self._back)


class RemedyModel(QObject):
    """The reason and the remedies for the selection, and the job that finds them. It belongs to the UI thread."""

    changed = Signal()

    def __init__(self, editor: Editor, audit: AuditModel) -> None:
        super().__init__(editor)
        self._audit = audit
        self._editor = editor
        self._session = editor.session
        self._subject: tuple[Question, object] | None = None
        """What `reason` and `answer` are about: the question, and the World's revision."""
        self.reason: Reason | None = None
        self.answer: Why | None = None
        """None until the remedies have been tried."""
        self._job = Job(self)
        self._job.finished.connect(self._show)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._look_for_remedies)
        self._advised: list[Edit] = []
        """What the latest audit advises for the selection, unless the scene has changed since."""
        self._session.picture_changed.connect(self._follow)
        audit.changed.connect(self._follow)

    @property
    def name(self) -> Name | None:
        """Returns the selected actor or primitive, which the reason is about, or None if there is no selection."""
        return self._session.display.selection

    def _current_question(self) -> Question | None:
        """Returns the question about the selection at the moment on show, or None if there is no selection."""
        session = self._session
        if self.name is None or not session.is_open:
            return None
        state = session.state
        incumbent = state.focus.part.actor if state.focus else None
        return Question(session.simulation.resolver, self.name, state.view, state.settings, incumbent)

    def _follow(self) -> None:
        """Finds the reason anew if the question or the World has changed, and puts off the search for remedies."""
        question = self._current_question()
        subject = (question, self._session.world.revision) if question else None
        result = None if self._audit.is_stale else self._audit.result
        advised = result.edits_for(question.name.actor) if result and question else []
        if subject == self._subject and advised == self._advised:
            return
        self._advised = advised
        self._job.cancel()
        self._subject = subject
        self.answer = None
        self.reason = reason_for(question, question.decide()) if question else None
        self._rest.start()
        self.changed.emit()

    def _look_for_remedies(self) -> None:
        if self._subject:
            question, _ = self._subject
            for_the_worker = question._replace(resolver=Resolver(question.world))
            self._job.start(partial(why, for_the_worker, self._editor.reading, advised=self._advised))

    def _show(self, answer: Why) -> None:
        self.answer = answer
        self.reason = answer.reason
        self.changed.emit()

    def apply(self, remedy: Remedy, when_edited: Callable[[bool], object] | None = None) -> None:
        """Goes live, and queues a remedy's edit and its change of view, doors and settings. One Undo takes all back.

        If it has an edit, `when_edited` is called with whether that was applied.
        """
        playback = self._session.playback
        if not playback.is_live:  # It was found for the moment on show.
            remedy = remedy._replace(view=remedy.view or self._session.state.view)
            playback.go_live()
        trial = _RemedyTrial(self._session, remedy)
        if remedy.scene is None:
            self._editor.operations.submit(self._editor.make_trial(trial))
        else:
            # The scene's checks may have changed since it was found, which does not make it stale.
            value = with_value(remedy.scene, ("checks",), value_at(self._editor.value, ("checks",)))
            self._editor.edit(remedy.text, value, trial=trial, when_done=when_edited)

    def can_follow_advice(self, finding: Finding) -> bool:
        """Returns whether a finding has advice for the scene as it is now.

        Advice holds whole actors as they should be, so after another edit it could take that one back.
        """
        return finding.edit is not None and not self._audit.is_stale

    def follow_advice(self, finding: Finding, when_applied: Callable[[], object]) -> None:
        """Goes to a finding, so that the cure is seen there, and queues the edit that it advises."""
        edit = finding.edit
        if edit is None or not self.can_follow_advice(finding):
            return

        def follow_up(is_applied: bool) -> None:
            if is_applied:
                when_applied()

        self._audit.go_to(finding)
        scene = written(edit, self._editor.value, self._session.world)
        self.apply(Remedy(edit.text, changes=edit.tunables, scene=scene), follow_up)
