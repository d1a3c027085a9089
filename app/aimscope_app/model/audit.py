"""The audit of the open scene: running it, going to a finding, and keeping or accepting one."""

from PySide6.QtCore import QObject, Signal

from aimscope.analysis.audit.findings import Code, Finding
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.audit.suppressions import with_acceptance
from aimscope.analysis.audit.to_check import check_of
from aimscope.checks.steps import Change, SetFocus
from aimscope.editing.values import with_items, with_value
from aimscope.progress import Progress
from aimscope.reading.diagnostics import InputError
from aimscope.scene.model import Scene
from aimscope.scene.names import Name
from aimscope.scene.settings import Settings
from aimscope.targeting.trace import HitKind
from aimscope.timeline.recording import camera_step
from aimscope_app.model.editor import Editor
from aimscope_app.model.jobs import Job

_SHOWN_BY = {Code.THROUGH_WALL: "short_circuit", Code.LOOSE_BOUNDS: "bounds", Code.HARD_TO_AIM: "focus_map"}


def _audited_part(editor: Editor) -> object:
    level = editor.session.world.scene.level
    return with_value(with_value(editor.value, ("checks",), None), ("acceptedFindings",), None), level and level.actors


def _audit(scene: Scene, settings: Settings, progress: Progress) -> Audit:
    from aimscope.analysis.audit.run import audit  # Slow to import, and not needed for the first frame.

    return audit(scene, settings, progress)


class AuditModel(QObject):
    """The latest audit of the open scene, and the job that makes the next. It belongs to the UI thread."""

    changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor, self._session = editor, editor.session
        self.result: Audit | None = None
        self._asked: tuple[Settings, object] = (Settings(), None)
        self._answered: tuple[Settings, object] = self._asked
        self.job = Job(self)
        self.job.finished.connect(self._show)
        self._session.opened.connect(self._forget)
        self._session.scene_shown.connect(self._apply_acceptances)
        editor.changed.connect(self.changed)

    @property
    def is_stale(self) -> bool:
        return self.result is not None and self._answered[1] != _audited_part(self._editor)

    def run(self) -> None:
        scene, settings = self._session.world.scene, self._session.state.settings
        self._asked = (settings, _audited_part(self._editor))
        self.job.start(lambda progress: _audit(scene, settings, progress))

    def _show(self, result: Audit) -> None:
        self.result, self._answered = result, self._asked
        self._apply_acceptances()

    def _forget(self) -> None:
        self.job.cancel()
        self.result = None

    def _apply_acceptances(self) -> None:
        try:
            self.result = self.result and self.result.for_scene(self._session.world.scene)
        except InputError as error:
            self.job.failed.emit(str(error))
        self.changed.emit()

    def applies(self, finding: Finding) -> bool:
        return finding.actor in self._session.world.scene.actor_numbers

    def go_to(self, finding: Finding) -> None:
        session = self._session
        session.playback.go_live()
        if session.state.executed or session.state.spawned:  # The audit saw the scene as loaded.
            session.restart()
        session.apply(Change(self._answered[0].values), SetFocus(None), camera_step(finding.view, refresh=True))
        session.display.select(self._lacking_it(finding))
        if layer := _SHOWN_BY.get(finding.code):
            session.display.set_layers(**{layer: True})

    def _lacking_it(self, finding: Finding) -> Name | None:
        """What to ask "why not?" about. For the other codes the target has the focus, and a layer shows the fault."""
        decision, name = self._session.state.decision, Name(finding.actor, *finding.primitives[:1])
        if finding.code in (Code.FOCUS_SWALLOWED, Code.FOCUS_STOLEN) and decision:
            others = (each for each in decision.trace.candidates if each.actor != finding.actor)
            return next((Name(each.actor) for each in others if each.score.hit_kind is HitKind.COLLISION), None)
        return name if finding.code not in _SHOWN_BY and self._session.world.parts(name) else None

    def keep_as_check(self, finding: Finding) -> bool:
        check = check_of(finding, self._session.simulation, self._answered[0])
        return self._editor.edit("Keeping a finding as a check", with_items(self._editor.value, ("checks",), check))

    def accept(self, finding: Finding, reason: str) -> bool:
        return self._editor.edit("Accepting a finding", with_acceptance(self._editor.value, finding, reason))
