"""The audit's findings. Clicking one flies to it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QInputDialog,
    QProgressBar,
    QPushButton,
    QTreeWidgetItem,
    QTreeWidgetItemIterator,
    QVBoxLayout,
    QWidget,
)

from aimscope.analysis.advice.edit import Edit
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.result import Audit, by_cause
from aimscope.game.explain.phrases import first_few
from aimscope.scene.settings import describe_changes
from aimscope_app.model.audit import AuditModel
from aimscope_app.model.remedies import RemedyModel
from aimscope_app.panels.analysis.finding_rows import (
    ACTOR_COLUMN,
    APPLY_COLUMN,
    GIST_ROLE,
    MESSAGE_COLUMN,
    MessageDelegate,
    SubjectDelegate,
    add_row,
    details_of,
    fit_columns,
    gist_of,
    message_of,
    subject_of,
)
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import OneLine, Tree, WrappingTree, set_role, tooltip

_MOST_ROWS = 5000
_PROGRESS_STEPS = 1000
_INDEX_ROLE = Qt.ItemDataRole.UserRole + 7
_LEAST_HEIGHT_FOR_HEADINGS = 220
_APPLY_WIDTH = 64
_INVITATION = "Walks the whole scene as a player would, and lists what would go wrong."


def _summary(result: Audit | None) -> str:
    """Returns the few words on an audit that fit beside the buttons, or what an audit is if none has run."""
    if result is None:
        return _INVITATION
    if result.no_target and not result.findings:
        return "There is no target to audit."
    tally = result.tally
    if cured := sum(bool(finding.edits) for finding in result.open_findings):
        errors, _, rest = tally.partition(".")
        tally = f"{errors} ({cured:,} cured here).{rest}"
    if result.streamed:
        return f"{tally} Streamed: {first_few(result.streamed, 2)}."
    return tally


class AuditPanel(QWidget):
    """The Audit tab: the list of findings, with buttons to run, apply, keep and accept."""

    news = Signal(str)
    """A finding was kept as a check, which that text tells the user."""
    play_wanted = Signal(object)
    """The user wants to see this Check played."""
    went_there = Signal()
    """The player has been taken to a finding."""
    applied = Signal(object)
    """A finding's advice was applied, which was this Edit."""

    def __init__(self, audit_model: AuditModel, remedies: RemedyModel) -> None:
        super().__init__()
        self._remedies = remedies
        self.apply_buttons: list[tuple[Finding, QPushButton]] = []
        self._audit_model = audit_model
        self._listed: tuple[list[Finding], list[tuple[str, str]]] | None = None
        """The findings and the remarks that the list was made from."""
        self._listed_edits: list[Edit | None] = []
        """Two findings can be equal while the actors of their edits differ."""
        self._row_findings: list[Finding] = []
        """The finding of each row that has one. The row holds its index here."""
        self.tree = WrappingTree()
        self.tree.setAccessibleName("Audit")
        self.tree.setHeaderLabels(["Finding", "Actor", "What is wrong", ""])
        self.tree.setAlternatingRowColors(True)
        self.tree.setItemDelegateForColumn(ACTOR_COLUMN, SubjectDelegate(self.tree))
        self.tree.setItemDelegateForColumn(MESSAGE_COLUMN, MessageDelegate(self.tree))
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(MESSAGE_COLUMN, QHeaderView.ResizeMode.Stretch)
        self.tree.setColumnWidth(APPLY_COLUMN, _APPLY_WIDTH)
        self.run = QPushButton("Run the audit")
        self.keep = QPushButton("Keep as check")
        self.keep.setToolTip("Adds a check to the scene that expects what happens at this view today.")
        self.play = QPushButton("Play the steps")
        self.play.setToolTip("Plays in the views what the player does to bring this about.")
        self.accept = QPushButton("Accept...")
        self.accept.setToolTip("Notes in the scene, with a reason, that this is meant. The audit then passes it.")
        self.progress = QProgressBar(maximum=_PROGRESS_STEPS, textVisible=False)
        self.progress.setFixedSize(90, 12)
        self.summary = OneLine(role="quiet")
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
        """Hides the list's headings in a low panel, and fits its columns to the width."""
        self.tree.setHeaderHidden(self.height() < _LEAST_HEIGHT_FOR_HEADINGS)
        fit_columns(self.tree)

    def _lay_out(self) -> None:
        """Puts the summary and the buttons in one row above the list."""
        row = QHBoxLayout()
        row.setContentsMargins(8, 0, 4, 0)
        row.addWidget(self.run)
        row.addWidget(self.progress)
        row.addWidget(self.summary, 1)
        for button in (self.play, self.keep, self.accept):
            row.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 3, 0, 0)
        column.setSpacing(3)
        column.addLayout(row)
        column.addWidget(self.tree)

    def choose(self, finding: Finding) -> None:
        """Goes to a finding, and selects its row if it has one."""
        rows = QTreeWidgetItemIterator(self.tree)
        while item := rows.value():
            index = item.data(0, _INDEX_ROLE)
            if index is not None and self._row_findings[index] == finding and not item.childCount():
                self.tree.setCurrentItem(item)
                break
            rows += 1
        self._go_to(finding)

    def _go_to(self, finding: Finding) -> None:
        self._audit_model.go_to(finding)
        self.went_there.emit()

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
        self.progress.setValue(round(share * _PROGRESS_STEPS))
        if not (self._audit_model.is_following and self._audit_model.result):
            self.summary.setText("Walking the scene...")

    def _add_finding(self, parent: Tree | QTreeWidgetItem, finding: Finding) -> QTreeWidgetItem:
        cells = [f"{finding.status}: {finding.code}", subject_of(finding, finding.subject), message_of(finding)]
        item = add_row(parent, finding.status, cells)
        item.setData(0, _INDEX_ROLE, len(self._row_findings))
        item.setData(MESSAGE_COLUMN, GIST_ROLE, gist_of(finding))
        self._row_findings.append(finding)
        for column in (ACTOR_COLUMN, MESSAGE_COLUMN):
            item.setToolTip(column, tooltip(details_of(finding)))
        if finding.edits and finding.accepted is None:
            set_text_color(item, MESSAGE_COLUMN, TextColor.GOOD)
        if finding.edit:
            self._add_apply_button(item, finding)
        return item

    def _add_apply_button(self, item: QTreeWidgetItem, finding: Finding) -> None:
        button = QPushButton("Apply")
        button.setToolTip(tooltip(f"{finding.advice} Undo takes it back."))
        # Queued, since the edit replaces the row that holds the button.
        button.clicked.connect(lambda: QTimer.singleShot(0, self, partial(self._apply, finding)))
        holder = QWidget()
        column = QVBoxLayout(holder)
        column.setContentsMargins(0, 0, 4, 0)
        column.addWidget(button, 0, Qt.AlignmentFlag.AlignTop)
        self.tree.setItemWidget(item, APPLY_COLUMN, holder)
        self.apply_buttons.append((finding, button))

    def _apply(self, finding: Finding) -> None:
        self.went_there.emit()
        self._remedies.follow_advice(finding, lambda: self.applied.emit(finding.edit))

    def _add_group(self, findings: Sequence[Finding]) -> None:
        """Adds one row for findings with one cause. If they are several, it opens to a row for each."""
        first = findings[0]
        item = self._add_finding(self.tree, first)
        if len(findings) > 1:
            item.setText(ACTOR_COLUMN, subject_of(first, f"{len(findings):,} of {first.cause}"))
            item.setToolTip(ACTOR_COLUMN, tooltip(f"{len(findings):,} findings with one cause: {first.cause}"))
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
            add_row(self.tree, "", ["", "", more])
        elif not findings and all(status != "error" for status, _ in remarks):
            add_row(self.tree, "", ["", "", "Nothing was found."])
        for status, text in remarks:
            add_row(self.tree, status, [status, "", text])

    def _show_state(self) -> None:
        """Brings the whole panel up to date with the model."""
        is_busy = self._audit_model.job.is_busy
        self._show_findings()
        if is_busy:
            self.run.setText("Cancel")
        else:
            self.run.setText("Run it again" if self._audit_model.result else "Run the audit")
        self.progress.setValue(0)  # Qt's own busy bar would repaint the window at every screen refresh.
        self.progress.setVisible(is_busy)
        self._show_summary()
        self._show_current()

    def _show_findings(self) -> None:
        """Makes the list anew, unless the findings and the remarks are those that it shows."""
        result = self._audit_model.result
        listed = (result.findings, self._audit_model.remarks()) if result else None
        edits = [finding.edit for finding in result.findings] if result else []
        # Each edit gives a new result, mostly with the same findings, and the chosen row should stay.
        if listed == self._listed and edits == self._listed_edits:
            return
        self._listed = listed
        self._listed_edits = edits
        self.apply_buttons = []
        self.tree.clear()
        if listed:
            self._fill(*listed)
        fit_columns(self.tree)

    def _show_summary(self) -> None:
        """Says beside the buttons that an audit is starting, that it is out of date, or what it came to."""
        result = self._audit_model.result
        if self._audit_model.is_following and result:
            self.summary.setText("The scene has changed. Bringing the findings up to date...")
            set_role(self.summary, "caveat")
        elif self._audit_model.job.is_busy:
            self.summary.setText("Getting ready. The very first audit has to be compiled.")
            set_role(self.summary, "quiet")
        elif self._audit_model.is_stale:
            self.summary.setText("The scene has changed since this audit.")
            set_role(self.summary, "caveat")
        elif other := self._audit_model.other_settings:
            self.summary.setText(f"This audit had other settings: {describe_changes(other)}.")
            set_role(self.summary, "caveat")
        else:
            self.summary.setText(_summary(result))
            set_role(self.summary, "caveat" if result and result.no_target else "quiet")

    def _show_current(self) -> None:
        """Enables the buttons that apply to the selected row, and those of advice that still fits the scene."""
        for advised, button in self.apply_buttons:
            button.setEnabled(self._remedies.can_follow_advice(advised))
        finding = self._current()
        self.keep.setEnabled(finding is not None and self._audit_model.can_keep(finding))
        self.play.setEnabled(finding is not None and self._audit_model.can_play(finding))
        self.accept.setEnabled(finding is not None and self._audit_model.can_accept(finding))

    def _go_to_current(self) -> None:
        if finding := self._current():
            self._go_to(finding)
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
