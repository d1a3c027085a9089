"""Each press followed through its stages, up to the moment on show. The newest is on top."""

from itertools import islice

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTreeWidgetItem

from aimscope.game.gameplay.clock import TICKS_PER_SECOND
from aimscope.game.gameplay.server import Outcome
from aimscope.game.gameplay.state import Remark
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import Tree, tooltip

_MOST_STORIES = 100
_TEXT_COLUMN = 2
_FIRST_STAGES_OF_A_PRESS = ("input", "sent")
_STAGES_LEFT_OUT_OF_A_SUMMARY = ("features", "broadcast", "passed over")


def _summary(story: list[Remark]) -> str:
    """Returns the text of a story's last remark. If that is its outcome, the last thing that led to it follows."""
    *earlier, last = story
    if last.stage != "outcome" or not earlier:
        return last.text
    causes = [remark for remark in earlier if remark.stage not in _STAGES_LEFT_OUT_OF_A_SUMMARY]
    return f"{last.text}. {causes[-1].text}"


def _time_of(remark: Remark) -> str:
    return f"{remark.tick / TICKS_PER_SECOND:.2f} s"


class EventsPanel(Tree):
    """The page Presses: a row for each press or command, which opens to its stages."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._newest: Remark | None = None
        self.setAccessibleName("Presses")
        self.setHeaderLabels(["Stage", "Time", "What happened"])
        self.setColumnWidth(0, 160)
        self.setColumnWidth(1, 90)
        session.playback.moved.connect(self._catch_up)
        self._fill([])

    def showEvent(self, event: QShowEvent) -> None:
        """Lists what has happened up to the moment on show, since a hidden panel does not follow it."""
        super().showEvent(event)
        self._catch_up()

    def _catch_up(self) -> None:
        """Lists the remarks up to the moment on show, if the panel is visible and the newest of them is another."""
        if not (self.isVisible() and self._session.is_open):
            return
        playback = self._session.playback
        remarks = playback.shown.lane.remarks
        newest = next((remark for remark in reversed(remarks) if remark.tick <= playback.tick), None)
        if newest is not self._newest:
            self._newest = newest
            self._fill([remark for remark in remarks if remark.tick <= playback.tick])

    def _fill(self, remarks: list[Remark]) -> None:
        """Replaces the rows with one for each of the last stories that the remarks tell, the newest on top."""
        stories: dict[int, list[Remark]] = {}
        for remark in remarks:
            stories.setdefault(remark.story, []).append(remark)
        self.clear()
        for story in islice(reversed(stories.values()), _MOST_STORIES):
            self._add_story(story)
        if not stories:
            QTreeWidgetItem(self, ["", "", "Press E, and each stage of the press is listed here."])

    def _add_story(self, story: list[Remark]) -> None:
        """Adds a story's row, with its stages under it if it has several. It is open if it has the newest remark."""
        title = "E" if story[0].stage in _FIRST_STAGES_OF_A_PRESS else story[-1].stage
        story_item = QTreeWidgetItem(self, [title, _time_of(story[0]), _summary(story)])
        stages = story if len(story) > 1 else []
        for remark in stages:
            stage_item = QTreeWidgetItem(story_item, [remark.stage, _time_of(remark), str(remark.text)])
            stage_item.setToolTip(_TEXT_COLUMN, tooltip(remark.text))
            if remark.stage == "outcome":
                color = TextColor.GOOD if remark.text == Outcome.HANDLED else TextColor.BAD
                set_text_color(story_item, _TEXT_COLUMN, color)
                set_text_color(stage_item, _TEXT_COLUMN, color)
        story_item.setExpanded(self._newest in story)
