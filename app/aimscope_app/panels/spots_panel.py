"""The spots of a game's log. Clicking one flies to it, and sets the game's numbers beside ours."""

from itertools import chain

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QPushButton, QTreeWidgetItem, QWidget

from aimscope.analysis.log.reader import HOW_TO_LOG
from aimscope.analysis.log.spots import Comparison, Elsewhere, SpotResult, note_line, tally
from aimscope_app.model.game_log import GameLogModel
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import OneLine, Tree, caption, label, set_up_list, tooltip

_MOST_ROWS = 2000
_WIDEST_COLUMN = 240
_INDEX_ROLE = Qt.ItemDataRole.UserRole
_COLORS = {True: TextColor.GOOD, False: TextColor.BAD, None: TextColor.QUIET}
_OUTCOMES = {True: "agrees", False: "differs", None: "no line"}
_LONGEST_NAME = 30
_LONGEST_NOTE = 300


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def _fit_columns(tree: Tree) -> None:
    for column in range(tree.columnCount()):
        width = max(tree.sizeHintForColumn(column), tree.header().sectionSizeHint(column))
        tree.setColumnWidth(column, min(width, _WIDEST_COLUMN))


def _cells(result: SpotResult) -> list[str]:
    """Returns the cells of a spot's row: its line in the log, its outcome, the game's pick and ours."""
    if isinstance(result, Elsewhere):
        return [str(result.spot.line), f"in {result.name}", "", ""]
    games_pick = "" if result.agrees is None else (result.game or "nothing")
    return [str(result.spot.line), _OUTCOMES[result.agrees], games_pick, result.ours or "nothing"]


def _differences_first(field: tuple[str, str, str]) -> tuple[bool, bool]:
    """Returns a key that sorts the winner first and then the fields that differ, since only a few rows fit."""
    name, games_value, our_value = field
    return name != "winner", games_value == our_value


class SpotsPanel(QWidget):
    """The page BugIt spots: a log's spots, beside the numbers of the marked one. Of a long log it lists the last."""

    log_wanted = Signal()
    """The user wants to choose a log to open."""
    map_wanted = Signal(object)
    """The user wants to open the map of that Elsewhere."""

    def __init__(self, model: GameLogModel) -> None:
        super().__init__()
        self._model = model
        self._results: list[SpotResult] = []
        """The results of all the log's spots, of which the last have rows."""
        self._marked_index: int | None = None
        self._offered: Elsewhere | None = None
        self.open = QPushButton("Open a log...")
        self.follow = QCheckBox("Follow the game")
        self.follow.setToolTip("Watches the project's Saved/Logs, and goes to the spot of each BugIt that you type.")
        self.summary = OneLine(role="quiet")
        self.open_map = QPushButton()
        self.spots = Tree()
        set_up_list(self.spots, "Spots", {"Line": 0, "Result": 0, "Game's pick": 0, "Aimscope's": 0})
        self.numbers = Tree()
        set_up_list(self.numbers, "Numbers", {"At this spot": 0, "The game": 0, "Aimscope": 0})
        _fit_columns(self.numbers)
        self.note = label(wrap=True)
        self.doubts = label(role="caveat", wrap=True)
        self._lay_out()

        self.open_map.clicked.connect(lambda: self.map_wanted.emit(self._offered))
        self.open.clicked.connect(self.log_wanted)
        self.follow.clicked.connect(model.follow)
        self.spots.itemSelectionChanged.connect(self._go_to_current)
        self.spots.itemClicked.connect(self._go_to_current)
        model.changed.connect(self._fill)
        model.went_to.connect(self._mark)
        model.reading.progressed.connect(self._show_progress)
        self._fill()

    def _lay_out(self) -> None:
        """Puts the two lists side by side, with the buttons above them and the remarks below."""
        bar = QHBoxLayout()
        bar.addWidget(self.open)
        bar.addWidget(self.follow)
        bar.addWidget(self.summary, 1)
        bar.addWidget(self.open_map)
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 4, 8, 2)
        grid.addLayout(bar, 0, 0, 1, 2)
        grid.addWidget(self.spots, 1, 0)
        grid.addWidget(self.numbers, 1, 1)
        grid.addWidget(self.note, 2, 0, 1, 2)
        grid.addWidget(self.doubts, 3, 0, 1, 2)

    def _show_progress(self, share: float) -> None:
        if share < 1:
            self.summary.setText(f"Reading the log: {share:.0%}")

    def _current_index(self) -> int | None:
        """Returns the index among the results of the selected row's spot, or None if no row is selected."""
        items = self.spots.selectedItems()
        return items[0].data(0, _INDEX_ROLE) if items else None

    def _go_to_current(self) -> None:
        index = self._current_index()
        if index is not None:
            self._model.go_to(index)

    def _summary(self) -> str:
        model = self._model
        if model.reader is None:
            return f"Waiting for a log in Saved/Logs. {HOW_TO_LOG}" if model.follows else HOW_TO_LOG
        if not model.is_compared:
            return f"{model.reader.path.name} has not been compared yet."
        return f"{model.reader.path.name}. {tally(model.comparisons)}"

    def _fill(self) -> None:
        """Brings the whole panel up to date with the model. The selected spot stays so while the log has it."""
        model = self._model
        self.follow.setChecked(model.follows)
        self.follow.setEnabled(model.can_follow)
        self.summary.setText(self._summary())
        index = self._current_index()
        if model.comparisons is not self._results:
            self._list_spots(model.comparisons)
        if index is not None and index >= len(self._results):
            index = None
        self._mark(index)

    def _first_listed_index(self) -> int:
        return max(len(self._results) - _MOST_ROWS, 0)

    def _list_spots(self, results: list[SpotResult]) -> None:
        """Replaces the rows with those of the last of `results`, and leaves none marked."""
        self._results = results
        self._marked_index = None
        with QSignalBlocker(self.spots):
            self.spots.clear()
            self.numbers.clear()
            for index in range(self._first_listed_index(), len(results)):
                item = QTreeWidgetItem(self.spots, _cells(results[index]))
                item.setData(0, _INDEX_ROLE, index)
                for column in (1, 2):
                    item.setToolTip(column, tooltip(item.text(column)))
                set_text_color(item, 1, _COLORS[results[index].agrees])
        _fit_columns(self.spots)

    def _mark(self, index: int | None) -> None:
        """Selects the spot at that index of the results, and shows its numbers and remarks. None shows no spot's."""
        result = None if index is None else self._results[index]
        # A followed log is looked at again and again, which must not scroll the lists.
        if index != self._marked_index:
            self._marked_index = index
            if index is not None:
                self._select_row(index - self._first_listed_index())
            self._show_numbers(result)
        self._show_doubts(result)
        self._show_note(result)
        self._offer_a_map(result)

    def _select_row(self, row: int) -> None:
        if item := self.spots.topLevelItem(row):
            with QSignalBlocker(self.spots):
                self.spots.setCurrentItem(item)

    def _show_numbers(self, result: SpotResult | None) -> None:
        """Lists each field of a compared spot's log line, with the game's value and ours, and marks differences."""
        self.numbers.clear()
        fields = result.numbers() if isinstance(result, Comparison) else []
        for name, games_value, our_value in sorted(fields, key=_differences_first):
            differs = bool(games_value) and games_value != our_value
            item = QTreeWidgetItem(self.numbers, [f"{name} ≠" if differs else name, games_value, our_value])
            set_text_color(item, 0, TextColor.CHANGED if differs else None)
            for column in (1, 2):
                item.setToolTip(column, tooltip(item.text(column)))
        _fit_columns(self.numbers)

    def _show_doubts(self, result: SpotResult | None) -> None:
        """Shows the doubts about a spot, why nothing is compared if that is so, and the log's first warning."""
        model = self._model
        doubts: list[str] = []
        if isinstance(result, Elsewhere):
            doubts.append(result.sentence)
        elif result:
            doubts += result.doubts
        if reason := model.why_nothing_is_compared:
            doubts.append(reason)
        if model.reader and model.reader.warnings:
            doubts.append(str(model.reader.warnings[0]))
        self.doubts.setText(" ".join(doubts))
        self.doubts.setVisible(bool(doubts))

    def _show_note(self, result: SpotResult | None) -> None:
        note = note_line(result.spot) if result else ""
        self.note.setText(_shortened(note, _LONGEST_NOTE))
        self.note.setToolTip(tooltip(note))
        self.note.setVisible(bool(note))

    def _offer_a_map(self, marked: SpotResult | None) -> None:
        """Offers to open the marked spot's map if that is not the scene's, or else the log's last other map."""
        results = chain([marked], reversed(self._results))
        self._offered = next((result for result in results if isinstance(result, Elsewhere)), None)
        self.open_map.setVisible(self._offered is not None)
        if self._offered:
            name = caption(_shortened(self._offered.name, _LONGEST_NAME))
            self.open_map.setText(f"Open {name}" if self._offered.file else f"Open {name}...")
