"""The audit's findings. Clicking one flies to it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QInputDialog,
    QProgressBar,
    QPushButton,
    QTreeWidgetItem,
    QWidget,
)

from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.result import Audit, by_cause
from aimscope.game.explain.phrases import first_few, streamed_lines
from aimscope_app.model.audit import AuditModel
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import Tree, WrappingTree, label, set_role, tooltip

_MOST_ROWS = 5000
_PROGRESS_STEPS = 1000
_INDEX_ROLE = Qt.ItemDataRole.UserRole + 7
_STATUS_COLUMN = 0
_ACTOR_COLUMN = 1
_MESSAGE_COLUMN = 2
_LEAST_WIDTH_FOR_MESSAGES = 800
_LEAST_HEIGHT_FOR_HEADINGS = 150
_INVITATION = "Walks the whole scene as a player would, and lists what would go wrong."
_COLORS = {"error": TextColor.BAD, "warning": TextColor.CHANGED}


def _summary(result: Audit | None) -> str:
    """Returns the few words on an audit that fit under the buttons, or what an audit is if none has run."""
    if result is None:
        return _INVITATION
    if result.no_target and not result.findings:
        return "There is no target to audit."
    if result.streamed:
        return f"{result.tally} Streamed: {first_few(result.streamed, 2)}."
    return result.tally


def _message_of(finding: Finding) -> str:
    """Returns what is wrong and what streaming it rests on, after the reason for accepting it if there is one."""
    caveats = [line for _, line in streamed_lines(finding.streamed)]
    message = " ".join([finding.message, *caveats])
    return message if finding.accepted is None else f"{finding.accepted} ({message})"


def _add_row(parent: Tree | QTreeWidgetItem, status: str, cells: list[str]) -> QTreeWidgetItem:
    """Adds a row under `parent` and returns it. Its first cell has the colour of `status`."""
    item = QTreeWidgetItem(parent, cells)
    for column, text in enumerate(cells):
        item.setTextAlignment(column, Qt.AlignmentFlag.AlignTop)
        if text and column != _STATUS_COLUMN:
            item.setToolTip(column, tooltip(text))
    set_text_color(item, _STATUS_COLUMN, _COLORS.get(status, TextColor.QUIET))
    return item


class AuditPanel(QWidget):
    """The Audit tab: the list of findings, with buttons to run, keep and accept."""

    news = Signal(str)
    """A finding was kept as a check, which that text tells the user."""
    play_wanted = Signal(object)
    """The user wants to see this Check played."""

    def __init__(self, audit_model: AuditModel) -> None:
        super().__init__()
        self._audit_model = audit_model
        self._listed: tuple[list[Finding], list[tuple[str, str]]] | None = None
        """The findings and the remarks that the list was made from."""
        self._row_findings: list[Finding] = []
        """The finding of each row that has one. The row holds its index here."""
        self.tree = WrappingTree()
        self.tree.setAccessibleName("Audit")
        self.tree.setHeaderLabels(["Finding", "Actor", "What is wrong"])
        self.tree.setAlternatingRowColors(True)
        self.tree.setColumnWidth(_STATUS_COLUMN, 214)
        self.tree.setColumnWidth(_ACTOR_COLUMN, 150)
        self.run = QPushButton("Run the audit")
        self.keep = QPushButton("Keep as check")
        self.keep.setToolTip("Adds a check to the scene that expects what happens at this view today.")
        self.play = QPushButton("Play the steps")
        self.play.setToolTip("Plays in the views what the player does to bring this about.")
        self.accept = QPushButton("Accept...")
        self.accept.setToolTip("Notes in the scene, with a reason, that this is meant. The audit then passes it.")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumHeight(12)
        self.summary = label(role="quiet", wrap=True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.message = label(wrap=True)
        self.message.setContentsMargins(12, 0, 0, 2)
        self._lay_out()

        self.run.clicked.connect(self._run_or_cancel)
        self.keep.clicked.connect(self._keep)
        self.play.clicked.connect(self._play)
        self.accept.clicked.connect(self._ask_for_reason)
        self.tree.itemActivated.connect(self.tree.setCurrentItem)
        for signal in (self.tree.itemSelectionChanged, self.tree.itemClicked, self.tree.itemActivated):
            signal.connect(self._go_to_current)
        audit_model.job.progressed.connect(self._show_progress)
        audit_model.job.busy_changed.connect(self._show_state)
        audit_model.changed.connect(self._show_state)
        self._show_state()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Hides the list's headings in a low panel. In a narrow one, the chosen message moves under the list."""
        self.tree.setColumnHidden(_MESSAGE_COLUMN, self.width() < _LEAST_WIDTH_FOR_MESSAGES)
        self._show_current()
        self.tree.setHeaderHidden(self.height() < _LEAST_HEIGHT_FOR_HEADINGS)

    def _lay_out(self) -> None:
        """Puts the buttons, the progress bar and the summary to the right of the list, and the message under both."""
        side = QWidget()
        side.setFixedWidth(250)
        side_grid = QGridLayout(side)
        side_grid.setContentsMargins(0, 0, 0, 0)
        side_grid.addWidget(self.run, 0, 0)
        side_grid.addWidget(self.play, 0, 1)
        side_grid.addWidget(self.keep, 1, 0)
        side_grid.addWidget(self.accept, 1, 1)
        side_grid.addWidget(self.progress, 2, 0, 1, 2)
        side_grid.addWidget(self.summary, 3, 0, 1, 2)
        side_grid.setRowStretch(3, 1)

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 4, 8, 0)
        grid.setVerticalSpacing(3)
        grid.addWidget(self.tree, 0, 0)
        grid.addWidget(side, 0, 1)
        grid.addWidget(self.message, 1, 0, 1, 2)
        grid.setRowStretch(0, 1)

    def _run_or_cancel(self) -> None:
        if self._audit_model.job.is_busy:
            self._audit_model.job.cancel()
            self.summary.setText("The audit was cancelled.")
        else:
            self._audit_model.run()

    def _current(self) -> Finding | None:
        """Returns the finding of the selected row, or None if no row is selected or it is only a remark."""
        items = self.tree.selectedItems()
        index = items[0].data(0, _INDEX_ROLE) if items else None
        return self._row_findings[index] if index is not None else None

    def _show_progress(self, share: float) -> None:
        self.progress.setMaximum(_PROGRESS_STEPS)
        self.progress.setValue(round(share * _PROGRESS_STEPS))
        self.summary.setText("Walking the scene...")

    def _add_finding(self, parent: Tree | QTreeWidgetItem, finding: Finding) -> QTreeWidgetItem:
        cells = [f"{finding.status}: {finding.code}", finding.subject, _message_of(finding)]
        item = _add_row(parent, finding.status, cells)
        item.setData(0, _INDEX_ROLE, len(self._row_findings))
        self._row_findings.append(finding)
        return item

    def _add_group(self, findings: Sequence[Finding]) -> None:
        """Adds one row for findings with one cause. If they are several, it opens to a row for each."""
        first = findings[0]
        item = self._add_finding(self.tree, first)
        if len(findings) > 1:
            item.setText(_ACTOR_COLUMN, f"{len(findings):,} of {first.cause}")
            item.setToolTip(_ACTOR_COLUMN, tooltip(f"{len(findings):,} findings with one cause: {first.cause}"))
            for finding in findings:
                self._add_finding(item, finding)

    def _fill(self, findings: list[Finding], remarks: list[tuple[str, str]]) -> None:
        """Fills the empty list with the findings by their cause, and then the remarks, each a status and a text."""
        self._row_findings = []
        for group in by_cause(findings[:_MOST_ROWS]):
            self._add_group(group)
        some_rows_open = len(self._row_findings) > self.tree.topLevelItemCount()
        self.tree.setRootIsDecorated(some_rows_open)
        if len(findings) > _MOST_ROWS:
            more = f'{len(findings) - _MOST_ROWS:,} more: "aimscope audit" lists them all.'
            _add_row(self.tree, "", ["", "", more])
        elif not findings and all(status != "error" for status, _ in remarks):
            _add_row(self.tree, "", ["", "", "Nothing was found."])
        for status, text in remarks:
            _add_row(self.tree, status, [status, "", text])

    def _show_state(self) -> None:
        """Brings the whole panel up to date with the model."""
        is_busy = self._audit_model.job.is_busy
        self._show_findings()
        if is_busy:
            self.run.setText("Cancel")
        else:
            self.run.setText("Run it again" if self._audit_model.result else "Run the audit")
        self.progress.setMaximum(0)  # The bar only moves to and fro until the audit tells its progress.
        self.progress.setVisible(is_busy)
        self._show_summary()
        self._show_current()

    def _show_findings(self) -> None:
        """Makes the list anew, unless the findings and the remarks are those that it shows."""
        result = self._audit_model.result
        listed = (result.findings, self._audit_model.remarks()) if result else None
        # Each edit gives a new result, mostly with the same findings, and the chosen row should stay.
        if listed == self._listed:
            return
        self._listed = listed
        self.tree.clear()
        if listed:
            self._fill(*listed)

    def _show_summary(self) -> None:
        """Says under the buttons that an audit is starting, that it is out of date, or what it came to."""
        result = self._audit_model.result
        if self._audit_model.job.is_busy:
            self.summary.setText("Getting ready. The very first audit has to be compiled.")
            set_role(self.summary, "quiet")
        elif self._audit_model.is_stale:
            self.summary.setText("The scene has changed since this audit.")
            set_role(self.summary, "caveat")
        else:
            self.summary.setText(_summary(result))
            set_role(self.summary, "caveat" if result and result.no_target else "quiet")

    def _show_current(self) -> None:
        """Enables the buttons that apply to the selected row, and shows its message if that column is hidden."""
        result = self._audit_model.result
        if items := self.tree.selectedItems():
            message = items[0].text(_MESSAGE_COLUMN)
        else:
            message = result.no_target if result else ""
        self.message.setText(message)
        self.message.setVisible(bool(message) and self.tree.isColumnHidden(_MESSAGE_COLUMN))
        finding = self._current()
        self.keep.setEnabled(finding is not None and self._audit_model.can_keep(finding))
        self.play.setEnabled(finding is not None and self._audit_model.can_play(finding))
        self.accept.setEnabled(finding is not None and self._audit_model.can_accept(finding))

    def _go_to_current(self) -> None:
        if finding := self._current():
            self._audit_model.go_to(finding)
        self._show_current()

    def _play(self) -> None:
        if finding := self._current():
            self.play_wanted.emit(self._audit_model.check_to_play(finding))

    def _keep(self) -> None:
        finding = self._current()
        if finding is None:
            return

        def tell(is_added: bool) -> None:
            if is_added:
                self.news.emit(f'Added the check "{finding.code}: {finding.subject}". Save the scene to keep it.')

        self._audit_model.keep_as_check(finding, tell)

    def _ask_for_reason(self) -> None:
        """Asks why the selected finding is meant, and accepts it if the user gives a reason."""
        finding = self._current()
        if not finding:
            return
        title = f"Accept {finding.code}: {finding.subject}"
        reason, is_confirmed = QInputDialog.getText(self, title, "The reason to leave it as it is:")
        if is_confirmed and reason.strip():
            self._audit_model.accept(finding, reason.strip())
