"""The one object that owns all the models of a window."""

from PySide6.QtCore import QObject, QTimer

from aimscope_app.model.actor_index import ActorIndex
from aimscope_app.model.assets import Assets
from aimscope_app.model.audit import AuditModel
from aimscope_app.model.checks import ChecksModel
from aimscope_app.model.class_setup import ClassSetup
from aimscope_app.model.content import Content
from aimscope_app.model.definition_verdicts import DefinitionVerdicts
from aimscope_app.model.editor import Editor
from aimscope_app.model.file_watcher import FileWatcher
from aimscope_app.model.game_log import GameLogModel
from aimscope_app.model.gc_timer import GcTimer
from aimscope_app.model.jobs import Job
from aimscope_app.model.material_colors import MaterialColors
from aimscope_app.model.old_bugs import OldBugSwitch
from aimscope_app.model.opener import Opener
from aimscope_app.model.operations import OperationQueue
from aimscope_app.model.plan import PlanModel
from aimscope_app.model.preferences import Preferences
from aimscope_app.model.project import ProjectModel
from aimscope_app.model.reach import ReachModel
from aimscope_app.model.recovery import Recovery
from aimscope_app.model.remedies import RemedyModel
from aimscope_app.model.saved_scenes import SavedScenes
from aimscope_app.model.session import Session


class AppModel(QObject):
    """All that a window knows, with no widget. Panels are handed its models, and only watch and call them."""

    def __init__(self, preferences: Preferences, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.preferences = preferences
        self.session = Session(self)
        self.operations = OperationQueue(self)
        self.editor = Editor(self.session, self.operations)
        self.opener = Opener(self.editor)
        self.watcher = FileWatcher(self.session)
        self.watcher.scene_changed.connect(self.opener.note_scene_file_changed)
        self.watcher.content_changed.connect(self.opener.note_content_changed)
        self.recovery = Recovery(self.session, self.editor, preferences.folder / "recovery")
        self.old_bugs = OldBugSwitch(self.session)
        self.actors = ActorIndex(self.session)
        self.content = Content(self.session)
        self.material_colors = MaterialColors(self.session)
        self.assets = Assets(self.session, self.content)
        self.class_setup = ClassSetup(self.editor)
        self.saved_scenes = SavedScenes(self.session, preferences)
        self.definition_verdicts = DefinitionVerdicts(self.session, self.content)
        self.game_log = GameLogModel(self.session)
        self.reach = ReachModel(self.session, self)
        self.audit = AuditModel(self.editor)
        self.plan = PlanModel(self.session, self.audit, self.game_log)
        self.remedies = RemedyModel(self.editor, self.audit)
        self.checks = ChecksModel(self.editor)
        self.project = ProjectModel(preferences.folder / "last-look", self)
        self._gc_timer = GcTimer(self.session)

    def shut_down(self) -> None:
        """Stops all work, watches and timers, and deletes the copy of the unsaved edits that guards against a crash.

        It asks nothing, so the user must already have agreed to lose those edits. A second call does no harm.
        """
        self.operations.shut_down()
        self.recovery.forget()
        self.watcher.stop()
        self.game_log.follow(False)
        self.content.cancel()
        self.checks.stop()
        self.class_setup.animation.stop()
        for job in self.findChildren(Job):
            job.cancel()
        for timer in self.findChildren(QTimer):
            timer.stop()
