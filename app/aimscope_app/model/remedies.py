"""Why the selection has the focus or lacks it. The reason follows each frame; remedies wait for a rest."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand

from aimscope.analysis.reasons import Question, Reason, reason_for
from aimscope.analysis.remedies.remedy import Remedy
from aimscope.analysis.why import Why, why
from aimscope.checks.steps import Change, SetFocus, SetOpen, Step
from aimscope.editing.values import value_at, with_value
from aimscope.scene.names import Name
from aimscope.targeting.resolver import Resolver
from aimscope.timeline.recording import camera_step
from aimscope_app.model.editor import Editor
from aimscope_app.model.jobs import Job
from aimscope_app.model.session import Session

_REST_MS = 200


class _Trial(QUndoCommand):
    """A change of view, doors or settings, kept among the edits so that Undo takes it back."""

    def __init__(self, session: Session, remedy: Remedy) -> None:
        super().__init__(remedy.text)
        state, changes = session.state, remedy.changes or {}
        self._session = session
        self._forth = (
            *(SetOpen(each.part.name, each.opens) for each in remedy.doors),
            Change(changes),
            camera_step(remedy.view or state.view, refresh=True),
        )
        self._back = (
            *(SetOpen(each.part.name, not each.opens) for each in remedy.doors),
            Change({name: state.settings.values[name] for name in changes}),
            SetFocus(state.focus and state.focus.part.name),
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

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor, self._session = editor, editor.session
        self._subject: object = None
        self._question: Question | None = None
        self.reason: Reason | None = None
        self.answer: Why | None = None
        """None until the remedies have been tried."""
        self._job = Job(self)
        self._job.finished.connect(self._show)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._look_for_remedies)
        self._session.picture_changed.connect(self._follow)

    @property
    def name(self) -> Name | None:
        return self._session.display.selection

    def stop(self) -> None:
        self._rest.stop()
        self._job.cancel()

    def _follow(self) -> None:
        session, name = self._session, self._session.display.selection
        question = None
        if name and session.is_open:
            state = session.state
            question = Question(
                session.simulation.resolver, name, state.view, state.settings, state.focus and state.focus.part.actor
            )
        if (subject := question and (question, session.world.revision)) != self._subject:
            self.stop()
            self._subject, self._question, self.answer = subject, question, None
            self.reason = question and reason_for(question, question.decide())
            self._rest.start()
            self.changed.emit()

    def _look_for_remedies(self) -> None:
        if question := self._question:
            scene = self._editor.value
            self._job.start(partial(why, question._replace(resolver=Resolver(question.world)), scene))

    def _show(self, answer: Why) -> None:
        self.answer, self.reason = answer, answer.reason
        self.changed.emit()

    def apply(self, remedy: Remedy) -> None:
        history, playback = self._editor.history, self._session.playback
        if not playback.is_live:  # It was found for the moment on show.
            view = remedy.view or self._session.state.view
            playback.go_live()
            remedy = remedy._replace(view=view)
        if remedy.scene is None:
            history.push(_Trial(self._session, remedy))
        else:
            # The scene's checks may have changed since it was found, which does not make it stale.
            scene = with_value(remedy.scene, ("checks",), value_at(self._editor.value, ("checks",)))
            self._editor.edit(remedy.text, scene, then=_Trial(self._session, remedy))
