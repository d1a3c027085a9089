"""The Project page: what has changed since the last look, the maps with their findings, and the worst props."""

from datetime import datetime

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QProgressBar, QPushButton, QVBoxLayout, QWidget

from aimscope_app.model.project import ProjectModel
from aimscope_app.panels.analysis.effect_list import EffectList
from aimscope_app.panels.project.map_list import MapList
from aimscope_app.panels.project.prop_list import PropList
from aimscope_app.panels.widgets import OneLine, label

_PROGRESS_STEPS = 1000
_FIRST_LOOK = "This is the first look. From now on, whatever a change breaks or mends is listed here, with its cause."


def _when(moment: datetime) -> str:
    """Returns a moment as people say it, such as "today at 09:12" or "on Friday 18 December at 17:40"."""
    days = (datetime.now().astimezone().date() - moment.date()).days
    day = {0: "today", 1: "yesterday"}.get(days, f"on {moment:%A} {moment.day} {moment:%B}")
    return f"{day} at {moment:%H:%M}"


class ProjectPage(QWidget):
    """The page that a project opens on. It fills as the model looks the project over."""

    look_wanted = Signal()
    level_wanted = Signal()

    def __init__(self, model: ProjectModel) -> None:
        super().__init__()
        self._model = model
        self._listed: list[object] | None = None
        """The last looks that the list of changes was made from."""
        self.title = label(role="title")
        self.status = OneLine(role="quiet")
        self.progress = QProgressBar(textVisible=False, maximum=_PROGRESS_STEPS)
        self.progress.setFixedSize(180, 8)
        self.look = QPushButton("Look again")
        self.to_the_level = QPushButton("Back to the level")
        self.verdict = label(role="sentence", wrap=True)
        self.seen = QPushButton("Mark as seen")
        self.seen.setToolTip("Takes these changes as known. From then on, only later ones are listed.")
        self.effects = EffectList(names_maps=True)
        self.maps = MapList()
        self.props = PropList()
        self._lay_out()

        self.look.clicked.connect(self.look_wanted)
        self.to_the_level.clicked.connect(self.level_wanted)
        self.seen.clicked.connect(model.mark_as_seen)
        model.job.progressed.connect(lambda share: self.progress.setValue(round(share * _PROGRESS_STEPS)))
        model.job.busy_changed.connect(self._show_state)
        model.changed.connect(self._show_state)

    def _lay_out(self) -> None:
        """Puts the changes on the left, and the maps over the props on the right, all under one heading."""
        heading = QHBoxLayout()
        heading.addWidget(self.title)
        heading.addWidget(self.status, 1)
        for widget in (self.progress, self.look, self.to_the_level):
            heading.addWidget(widget)
        over_the_changes = QHBoxLayout()
        over_the_changes.addWidget(self.verdict, 1)
        over_the_changes.addWidget(self.seen, alignment=Qt.AlignmentFlag.AlignTop)
        changes = QVBoxLayout()
        changes.addLayout(over_the_changes)
        changes.addWidget(self.effects, 1)

        grid = QGridLayout(self)
        grid.setContentsMargins(16, 10, 16, 12)
        grid.setHorizontalSpacing(20)
        grid.addLayout(heading, 0, 0, 1, 2)
        grid.addWidget(label("SINCE YOU LAST LOOKED", "heading"), 1, 0)
        grid.addLayout(changes, 2, 0, 3, 1)
        grid.addWidget(label("MAPS", "heading"), 1, 1)
        grid.addWidget(self.maps, 2, 1)
        grid.addWidget(label("PROPS, THE WORST FIRST", "heading"), 3, 1)
        grid.addWidget(self.props, 4, 1)
        grid.setColumnStretch(0, 11)
        grid.setColumnStretch(1, 9)
        grid.setRowStretch(2, 2)
        grid.setRowStretch(4, 3)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keeps every key from the views, which are hidden behind this page."""
        event.accept()

    def _show_state(self) -> None:
        """Brings the whole page up to date with the model."""
        model = self._model
        is_busy = model.job.is_busy
        self.title.setText(model.descriptor.stem if model.descriptor else "")
        if is_busy:
            self.status.setText("Looking over the project...")
        else:
            self.status.setText(
                f"Looked over {_when(model.looked_at)}." if model.looked_at else "The look was cut short."
            )
        self.progress.setVisible(is_busy)
        self.look.setEnabled(not is_busy)
        self.maps.show_rows(model.rows.values())
        self.props.show_props(model.props)
        self._show_changes()

    def _show_changes(self) -> None:
        """Lists what has changed in each map that has been compared, and sums that up."""
        compared = {row.file.stem: row.since for row in self._model.rows.values() if row.since}
        diffs = [(name, since.diff) for name, since in compared.items() if since.diff]
        remarks = [(name, f"It was not compared. {since.trouble}") for name, since in compared.items() if since.trouble]
        remarks += [(name, note) for name, diff in diffs for note in diff.notes]
        listed: list[object] = [*(id(diff) for _, diff in diffs), *remarks]
        if listed != self._listed:
            self._listed = listed
            self.effects.show_diffs(diffs, remarks)
        self.seen.setEnabled(bool(listed))

        effects = [effect for _, diff in diffs for effect in diff.effects]
        moments = [since.when for since in compared.values() if since.when and (since.diff or not diffs)]
        if effects:
            from aimscope.analysis.diff.effects import tally

            text = f"{tally(effects)} You last looked {_when(min(moments))}."
        elif not self._model.looked_at:
            text = "Comparing..." if self._model.job.is_busy else "Not every map was compared. Look again."
        elif remarks:
            text = "Not every map could be compared."
        elif not any(row.targets for row in self._model.rows.values()):
            text = "No map has anything to interact with. Open one, and say which classes the player can use."
        elif moments:
            text = f"Nothing has changed that a player would notice. You last looked {_when(min(moments))}."
        else:
            text = _FIRST_LOOK
        self.verdict.setText(text)
