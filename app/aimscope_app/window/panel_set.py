"""The views, the panels and their models, and what they tell each other."""

from functools import partial

from aimscope_app.model.audit import AuditModel
from aimscope_app.model.checks import ChecksModel
from aimscope_app.model.content import Content
from aimscope_app.model.editor import Editor
from aimscope_app.model.game_log import GameLogModel
from aimscope_app.model.remedies import RemedyModel
from aimscope_app.model.session import Session
from aimscope_app.panels.analysis.audit_panel import AuditPanel
from aimscope_app.panels.analysis.why_strip import WhyStrip
from aimscope_app.panels.answer_strip import AnswerStrip
from aimscope_app.panels.banner import Banner
from aimscope_app.panels.candidates import CandidateTable
from aimscope_app.panels.checks_panel import ChecksPanel
from aimscope_app.panels.console import Console
from aimscope_app.panels.decision_pictures import GaugePicture, LadderPicture
from aimscope_app.panels.definitions_browser import DefinitionsBrowser
from aimscope_app.panels.draw_panel import DrawPanel
from aimscope_app.panels.editing.changes_panel import ChangesPanel
from aimscope_app.panels.editing.import_panel import ImportPanel
from aimscope_app.panels.editing.inspector import Inspector
from aimscope_app.panels.events import EventsPanel
from aimscope_app.panels.game_cards import GameCards
from aimscope_app.panels.gaps_panel import GapsPanel
from aimscope_app.panels.log_panel import LogPanel
from aimscope_app.panels.outliner import Outliner
from aimscope_app.panels.player_panel import PlayerPanel
from aimscope_app.panels.problems import ProblemsPanel
from aimscope_app.panels.rules_panel import RulesPanel
from aimscope_app.panels.scene_panel import ScenePanel
from aimscope_app.panels.spots_panel import SpotsPanel
from aimscope_app.panels.timeline.panel import TimelinePanel
from aimscope_app.panels.waiting import WaitingNotice
from aimscope_app.viewport.views import Views


class PanelSet:
    """Everything that the window shows, before it is laid out."""

    def __init__(self, session: Session) -> None:
        self.banner = Banner()
        self.editor = Editor(session)
        self.views = Views(self.editor)
        self.inspector = Inspector(self.editor)
        self.changes = ChangesPanel(self.editor)
        self.imports = ImportPanel(self.editor)
        self.answer = AnswerStrip(session)
        self.ladder, self.gauge = LadderPicture(session), GaugePicture(session)
        self.waiting = WaitingNotice(session)
        self.game_log = GameLogModel(session)
        self.spots = SpotsPanel(self.game_log)
        self.remedy_model = RemedyModel(self.editor)
        self.why = WhyStrip(self.remedy_model, self.views.reach)
        self.audit_model = AuditModel(self.editor)
        self.audit = AuditPanel(self.audit_model)
        self.scene = ScenePanel(self.editor)
        self.gaps = GapsPanel(session)
        self.draw = DrawPanel(session)
        self.rules = RulesPanel(session)
        self.outliner = Outliner(session)
        self.candidates = CandidateTable(session)
        self.log = LogPanel(session)
        self.checks_model = ChecksModel(self.editor)
        self.checks = ChecksPanel(session, self.checks_model)
        self.timeline = TimelinePanel(session)
        self.events = EventsPanel(session)
        self.player = PlayerPanel(session)
        self.cards = GameCards(session)
        self.content = Content(session)
        self.definitions = DefinitionsBrowser(self.content)
        self.problems = ProblemsPanel(session, self.content)
        self.console = Console(session, self.draw.debug)

        for failed in (self.checks_model.failed, self.audit_model.job.failed, self.views.refused, self.game_log.failed):
            failed.connect(partial(self.banner.tell, "error"))
        self.audit.news.connect(partial(self.banner.tell, "news"))
        self.timeline.flickers.found.connect(partial(self.banner.tell, "news"))
        self.console.left.connect(lambda: self.views.leading.setFocus())
        self.problems.definition_chosen.connect(self.definitions.reveal)
        for panel in (self.outliner, self.gaps):
            panel.frame_wanted.connect(self.views.frame_selection)
        self.draw.debug.toggled.connect(self.log.set_logging)
