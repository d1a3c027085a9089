"""The spots of a game's log. Clicking one flies to it, and sets the game's numbers beside ours."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QPushButton, QTreeWidgetItem, QWidget

from aimscope.analysis.spots import Comparison, tally
from aimscope.unreal.game_log import HOW_TO_LOG
from aimscope_app.model.game_log import GameLogModel
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import OneLine, Tree, label, set_up_list, tooltip

_MOST_ROWS = 2000
_COLORS = {True: TextColor.GOOD, False: TextColor.BAD, None: TextColor.QUIET}
_OUTCOMES = {True: "agrees", False: "differs", None: "no line"}


class SpotsPanel(QWidget):
    """The Game log tab. Of a long log it lists the last spots."""

    log_wanted = Signal()

    def __init__(self, model: GameLogModel) -> None:
        super().__init__()
        self._model = model
        self._listed: list[Comparison] = []
        self.open, self.follow = QPushButton("Open a log..."), QCheckBox("Follow the game")
        self.follow.setToolTip("Watches the project's Saved/Logs, and goes to the spot of each BugIt that you type.")
        self.summary, self.doubts = OneLine(role="quiet"), label(role="caveat", wrap=True)
        self.spots, self.numbers = Tree(), Tree()
        set_up_list(self.spots, "Spots", {"Line": 64, "Result": 76, "The game picked": 170, "Aimscope picks": 0})
        set_up_list(self.numbers, "Numbers", {"At this spot": 104, "The game": 170, "Aimscope": 0})
        bar = QHBoxLayout()
        for widget in (self.open, self.follow):
            bar.addWidget(widget)
        bar.addWidget(self.summary, 1)
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 4, 8, 2)
        grid.addLayout(bar, 0, 0, 1, 2)
        grid.addWidget(self.spots, 1, 0)
        grid.addWidget(self.numbers, 1, 1)
        grid.addWidget(self.doubts, 2, 0, 1, 2)
        self.open.clicked.connect(self.log_wanted)
        self.follow.clicked.connect(model.follow)
        self.spots.itemSelectionChanged.connect(self._go_to_current)
        self.spots.itemClicked.connect(self._go_to_current)
        model.changed.connect(self._fill)
        model.went_to.connect(self._mark)
        model.reading.progressed.connect(self._show_progress)
        self._fill()

    def _show_progress(self, share: float) -> None:
        if share < 1:
            self.summary.setText(f"Reading the log: {share:.0%}")

    def _current(self) -> int | None:
        items = self.spots.selectedItems()
        return items[0].data(0, Qt.ItemDataRole.UserRole) if items else None

    def _go_to_current(self) -> None:
        if (number := self._current()) is not None:
            self._model.go_to(number)

    def _summary(self) -> str:
        model = self._model
        if model.reader is None:
            return f"Waiting for a log in Saved/Logs. {HOW_TO_LOG}" if model.follows else HOW_TO_LOG
        if all(each.agrees is None for each in model.comparisons):
            return f"{model.reader.path.name} has nothing to compare yet. {HOW_TO_LOG}"
        return f"{model.reader.path.name}. {tally(model.comparisons)}"

    def _fill(self) -> None:
        model = self._model
        self.follow.setChecked(model.follows)
        self.follow.setEnabled(model.can_follow)
        self.summary.setText(self._summary())
        if model.comparisons is self._listed:
            return
        current, self._listed = self._current(), model.comparisons
        with QSignalBlocker(self.spots):
            self.spots.clear()
            for number, each in list(enumerate(self._listed))[-_MOST_ROWS:]:
                game = "" if each.agrees is None else each.game or "nothing"
                item = QTreeWidgetItem(
                    self.spots, [str(each.spot.line), _OUTCOMES[each.agrees], game, each.ours or "nothing"]
                )
                item.setData(0, Qt.ItemDataRole.UserRole, number)
                item.setToolTip(2, tooltip(game))
                set_text_color(item, 1, _COLORS[each.agrees])
        self._mark(current if current is not None and current < len(self._listed) else None)

    def _mark(self, number: int | None) -> None:
        self.numbers.clear()
        doubts = [str(each) for each in self._model.reader.warnings[:1]] if self._model.reader else []
        if number is not None:
            if item := self.spots.topLevelItem(number - max(len(self._listed) - _MOST_ROWS, 0)):
                with QSignalBlocker(self.spots):
                    self.spots.setCurrentItem(item)
            each = self._listed[number]
            doubts[:0] = each.doubts
            # What differs comes first, since only a few rows fit.
            for name, game, ours in sorted(each.numbers(), key=lambda row: (row[0] != "winner", row[1] == row[2])):
                differs = bool(game) and game != ours
                row = QTreeWidgetItem(self.numbers, [f"{name} ≠" if differs else name, game, ours])
                set_text_color(row, 0, TextColor.CHANGED if differs else None)
                for column in (1, 2):
                    row.setToolTip(column, tooltip(row.text(column)))
        self.doubts.setText(" ".join(doubts))
        self.doubts.setVisible(bool(doubts))
