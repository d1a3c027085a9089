"""The views and the panels, and what they tell each other."""

from functools import partial

from aimscope_app.model.app_model import AppModel
from aimscope_app.panels.analysis.audit_panel import AuditPanel
from aimscope_app.panels.analysis.why_strip import WhyStrip
from aimscope_app.panels.answer_strip import AnswerStrip
from aimscope_app.panels.banner import Banner
from aimscope_app.panels.candidates import CandidateTable
from aimscope_app.panels.checks_panel import ChecksPanel
from aimscope_app.panels.console import Console
from aimscope_app.panels.content_browser import ContentBrowser
from aimscope_app.panels.decision_pictures import GaugePicture, LadderPicture
from aimscope_app.panels.definitions_browser import DefinitionsBrowser
from aimscope_app.panels.draw_panel import DrawPanel
from aimscope_app.panels.editing.changes_panel import ChangesPanel
from aimscope_app.panels.editing.import_panel import ImportPanel
from aimscope_app.panels.editing.inspector import Inspector
from aimscope_app.panels.editing.setup_panel import SetupPanel
from aimscope_app.panels.events import EventsPanel
from aimscope_app.panels.game_cards import GameCards
from aimscope_app.panels.gaps_panel import GapsPanel
from aimscope_app.panels.level_panel import LevelPanel
from aimscope_app.panels.log_panel import LogPanel
from aimscope_app.panels.outliner import Outliner
from aimscope_app.panels.player_panel import PlayerPanel
from aimscope_app.panels.problems import ProblemsPanel
from aimscope_app.panels.rules_panel import RulesPanel
from aimscope_app.panels.scene_panel import ScenePanel
from aimscope_app.panels.spots_panel import SpotsPanel
from aimscope_app.panels.timeline.panel import TimelinePanel
from aimscope_app.panels.waiting import WaitingNotice
from aimscope_app.viewport.clear_view import turn_to_see_the_selection
from aimscope_app.viewport.pose_drag import PoseDrag
from aimscope_app.viewport.views import Views


class PanelSet:
    """Every widget that the window shows, before it is laid out. Each is handed the models that it needs."""

    def __init__(self, model: AppModel) -> None:
        session = model.session
        self.banner = Banner()
        self.views = Views(model.editor, model.reach, model.plan)
        self.inspector = Inspector(model.editor)
        self.setup = SetupPanel(model.editor, model.class_setup)
        self.changes = ChangesPanel(model.editor)
        self.imports = ImportPanel(model.editor)
        self.answer = AnswerStrip(session)
        self.ladder = LadderPicture(session)
        self.gauge = GaugePicture(session)
        self.waiting = WaitingNotice(session)
        self.spots = SpotsPanel(model.game_log)
        self.why = WhyStrip(model.remedies, model.reach)
        self.audit = AuditPanel(model.audit, model.remedies)
        self.scene = ScenePanel(session, model.old_bugs, model.saved_scenes)
        self.level = LevelPanel(model.editor)
        self.gaps = GapsPanel(session)
        self.draw = DrawPanel(session)
        self.rules = RulesPanel(session)
        self.outliner = Outliner(session, model.actors)
        self.candidates = CandidateTable(session)
        self.log = LogPanel(session)
        self.checks = ChecksPanel(session, model.checks)
        self.timeline = TimelinePanel(session)
        self.events = EventsPanel(session)
        self.player = PlayerPanel(session)
        self.cards = GameCards(session)
        self.definitions = DefinitionsBrowser(model.content, model.definition_verdicts)
        self.browser = ContentBrowser(session, model.assets)
        self.problems = ProblemsPanel(session, model.content)
        self.console = Console(session, self.draw.debug)
        self._connect(model)

    def show_selection(self) -> None:
        """Frames the selection, which may be anywhere in the level, from a side that no wall hides."""
        self.views.frame_selection()
        if self.views.observer.isVisible():
            turn_to_see_the_selection(self.views.observer)

    def _connect(self, model: AppModel) -> None:
        """Passes errors and news to the banner, and each panel's requests to the panel that meets them."""
        for failed in (model.checks.failed, model.audit.job.failed, self.views.refused, model.game_log.failed):
            failed.connect(partial(self.banner.tell, "error"))
        model.operations.background_changed.connect(lambda work: self.waiting.set_busy(work is not None))
        model.assets.job.failed.connect(partial(self.banner.tell, "error"))
        model.class_setup.saved.connect(partial(self.banner.tell, "news"))
        PoseDrag(model.class_setup, (self.views.player, self.views.observer))
        self.audit.play_wanted.connect(model.checks.play)
        self.audit.went_there.connect(self.views.observer_rig.follow)  # A search may have left it far away.
        self.audit.news.connect(partial(self.banner.tell, "news"))
        self.timeline.flickers.found.connect(partial(self.banner.tell, "news"))
        self.console.left.connect(lambda: self.views.leading.setFocus())
        self.problems.definition_chosen.connect(self.definitions.reveal)
        for panel in (self.outliner, self.gaps):
            panel.frame_wanted.connect(self.show_selection)
        self.level.set_up_wanted.connect(self.setup.begin)
        self.level.set_up_wanted.connect(self.show_selection)
        self.level.counted.connect(self.scene.show_summary)
        self.draw.debug.toggled.connect(self.log.set_logging)
