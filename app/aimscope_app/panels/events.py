"""Each press followed through its stages, up to the moment on show. The newest is on top."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTreeWidgetItem

from aimscope.gameplay.clock import TICKS_PER_SECOND
from aimscope.gameplay.server import Outcome
from aimscope.gameplay.state import Remark
from aimscope_app.model.session import Session
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import Tree, tooltip

_MOST_STORIES = 100


def _summary(remarks: list[Remark]) -> str:
    """The outcome, and the last thing that led to it."""
    if remarks[-1].stage == "outcome" and len(remarks) > 1:
        told = [each for each in remarks[:-1] if each.stage not in ("features", "broadcast", "passed over")]
        return f"{remarks[-1].text}. {told[-1].text}"
    return remarks[-1].text


class EventsPanel(Tree):
    """The Events tab: a row for each press or command, which opens to its stages."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._newest: Remark | None = None
        self.setAccessibleName("Events")
        self.setHeaderLabels(["Stage", "Time", "What happened"])
        self.setColumnWidth(0, 160)
        self.setColumnWidth(1, 90)
        session.playback.moved.connect(self._catch_up)
        self._fill([])

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def _catch_up(self) -> None:
        if self.isVisible() and self._session.is_open:
            playback = self._session.playback
            remarks = playback.shown.lane.remarks
            newest = next((each for each in reversed(remarks) if each.tick <= playback.tick), None)
            if newest is not self._newest:
                self._newest = newest
                self._fill([each for each in remarks if each.tick <= playback.tick])

    def _fill(self, remarks: list[Remark]) -> None:
        stories: dict[int, list[Remark]] = {}
        for remark in remarks:
            stories.setdefault(remark.story, []).append(remark)
        self.clear()
        for story in list(stories.values())[::-1][:_MOST_STORIES]:
            title = "E" if story[0].stage in ("input", "sent") else story[-1].stage
            top = QTreeWidgetItem(self, [title, f"{story[0].tick / TICKS_PER_SECOND:.2f} s", _summary(story)])
            for remark in story if len(story) > 1 else ():
                row = QTreeWidgetItem(top, [remark.stage, f"{remark.tick / TICKS_PER_SECOND:.2f} s", str(remark.text)])
                row.setToolTip(2, tooltip(remark.text))
                if remark.stage == "outcome":
                    for item in (top, row):
                        set_text_color(item, 2, TextColor.GOOD if remark.text == Outcome.HANDLED else TextColor.BAD)
            top.setExpanded(self._newest in story)
        if not stories:
            QTreeWidgetItem(self, ["", "", "Press E, and each stage of the press is listed here."])
