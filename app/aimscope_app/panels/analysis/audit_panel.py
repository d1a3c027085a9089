"""The audit's findings. Clicking one flies to it."""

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
from aimscope_app.model.audit import AuditModel
from aimscope_app.panels.text_colors import TextColor, set_text_color
from aimscope_app.panels.widgets import Tree, WrappingTree, label, set_role, tooltip

_MOST_ROWS = 5000
_STEPS = 1000
_NUMBER = Qt.ItemDataRole.UserRole + 7
_ROOM_FOR_MESSAGES, _ROOM_FOR_HEADINGS = 800, 150
_INVITATION = "Walks the whole scene as a player would, and lists what would go wrong."


class AuditPanel(QWidget):
    """The Audit tab: the list of findings, with buttons to run, keep and accept."""

    news = Signal(str)

    def __init__(self, audit_model: AuditModel) -> None:
        super().__init__()
        self._audit_model = audit_model
        self._listed: list[Finding] | None = None
        self._rows: list[Finding] = []
        self.tree = WrappingTree()
        self.tree.setAccessibleName("Audit")
        self.tree.setHeaderLabels(["Finding", "Actor", "What is wrong"])
        self.tree.setAlternatingRowColors(True)
        self.tree.setColumnWidth(0, 214)
        self.tree.setColumnWidth(1, 150)
        self.run, self.keep, self.accept = map(QPushButton, ("Run the audit", "Keep as check", "Accept..."))
        self.keep.setToolTip("Adds a check to the scene that expects what happens at this view today.")
        self.accept.setToolTip("Notes in the scene, with a reason, that this is meant. The audit then passes it.")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumHeight(12)
        self.summary = label(role="quiet", wrap=True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        side = QWidget()
        side.setFixedWidth(250)
        grid = QGridLayout(side)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.run, 0, 0, 1, 2)
        grid.addWidget(self.keep, 1, 0)
        grid.addWidget(self.accept, 1, 1)
        grid.addWidget(self.progress, 2, 0, 1, 2)
        grid.addWidget(self.summary, 3, 0, 1, 2)
        grid.setRowStretch(3, 1)
        self.message = label(wrap=True)
        self.message.setContentsMargins(12, 0, 0, 2)
        whole = QGridLayout(self)
        whole.setContentsMargins(0, 4, 8, 0)
        whole.setVerticalSpacing(3)
        whole.addWidget(self.tree, 0, 0)
        whole.addWidget(side, 0, 1)
        whole.addWidget(self.message, 1, 0, 1, 2)
        whole.setRowStretch(0, 1)

        self.run.clicked.connect(self._run_or_cancel)
        self.keep.clicked.connect(self._keep)
        self.accept.clicked.connect(self._ask_for_reason)
        self.tree.itemActivated.connect(self.tree.setCurrentItem)
        for signal in (self.tree.itemSelectionChanged, self.tree.itemClicked, self.tree.itemActivated):
            signal.connect(self._go_to_current)
        audit_model.job.progressed.connect(self._show_progress)
        audit_model.job.busy_changed.connect(self._show_state)
        audit_model.changed.connect(self._show_state)
        self._show_state()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.tree.setColumnHidden(2, self.width() < _ROOM_FOR_MESSAGES)
        self._show_current()
        self.tree.setHeaderHidden(self.height() < _ROOM_FOR_HEADINGS)

    def _run_or_cancel(self) -> None:
        if self._audit_model.job.is_busy:
            self._audit_model.job.cancel()
            self.summary.setText("The audit was cancelled.")
        else:
            self._audit_model.run()

    def _current(self) -> Finding | None:
        items = self.tree.selectedItems()
        number = items[0].data(0, _NUMBER) if items else None
        return self._rows[number] if number is not None else None

    def _show_progress(self, share: float) -> None:
        self.progress.setMaximum(_STEPS)
        self.progress.setValue(round(share * _STEPS))
        self.summary.setText("Walking the scene...")

    def _add_row(self, parent: Tree | QTreeWidgetItem, finding: Finding) -> QTreeWidgetItem:
        status = finding.severity if finding.accepted is None else "accepted"
        text = finding.message if finding.accepted is None else f"{finding.accepted} ({finding.message})"
        item = QTreeWidgetItem(parent, [f"{status}: {finding.code}", finding.subject, text])
        for column in range(3):
            item.setTextAlignment(column, Qt.AlignmentFlag.AlignTop)
        set_text_color(
            item, 0, {"error": TextColor.BAD, "warning": TextColor.CHANGED, "accepted": TextColor.QUIET}[status]
        )
        item.setToolTip(1, tooltip(finding.subject))
        item.setToolTip(2, tooltip(text))
        item.setData(0, _NUMBER, len(self._rows))
        self._rows.append(finding)
        return item

    def _fill(self, result: Audit | None) -> None:
        self.tree.clear()
        findings, self._rows = result.findings if result else [], []
        for group in by_cause(findings[:_MOST_ROWS]):
            item = self._add_row(self.tree, group[0])
            if len(group) > 1:
                item.setText(1, f"{len(group):,} of {group[0].cause}")
                item.setToolTip(1, tooltip(f"{len(group):,} findings with one cause: {group[0].cause}"))
                for finding in group:
                    self._add_row(item, finding)
        self.tree.setRootIsDecorated(len(self._rows) > self.tree.topLevelItemCount())
        if len(findings) > _MOST_ROWS:
            QTreeWidgetItem(
                self.tree, ["", "", f'{len(findings) - _MOST_ROWS:,} more: "aimscope audit" lists them all.']
            )
        elif result and not findings:
            QTreeWidgetItem(self.tree, ["", "", "Nothing was found."])

    def _show_state(self) -> None:
        audit_model, is_busy = self._audit_model, self._audit_model.job.is_busy
        # Each edit gives a new result, mostly with the same findings, and the chosen row should stay.
        if (findings := audit_model.result.findings if audit_model.result else None) != self._listed:
            self._listed = findings
            self._fill(audit_model.result)
        self.run.setText("Cancel" if is_busy else "Run it again" if audit_model.result else "Run the audit")
        self.progress.setMaximum(0)
        self.progress.setVisible(is_busy)
        text = " ".join((audit_model.result.tally, *audit_model.result.notes)) if audit_model.result else _INVITATION
        stale = audit_model.is_stale and not is_busy
        text = "Getting ready. The very first audit has to be compiled." if is_busy else text
        self.summary.setText("The scene has changed since this audit." if stale else text)
        set_role(self.summary, "caveat" if stale else "quiet")
        self._show_current()

    def _show_current(self) -> None:
        finding = self._current()
        applies = finding is not None and self._audit_model.applies(finding)
        self.message.setText(finding.message if finding else "")
        self.message.setVisible(finding is not None and self.tree.isColumnHidden(2))
        self.keep.setEnabled(applies)
        self.accept.setEnabled(applies and finding is not None and finding.accepted is None)

    def _go_to_current(self) -> None:
        if finding := self._current():
            self._audit_model.go_to(finding)
        self._show_current()

    def _keep(self) -> None:
        if (finding := self._current()) and self._audit_model.keep_as_check(finding):
            self.news.emit(f'Added the check "{finding.code}: {finding.subject}". Save the scene to keep it.')

    def _ask_for_reason(self) -> None:
        if finding := self._current():
            reason, accepted = QInputDialog.getText(
                self, f"Accept {finding.code}: {finding.subject}", "The reason to leave it as it is:"
            )
            if accepted and reason.strip():
                self._audit_model.accept(finding, reason.strip())
