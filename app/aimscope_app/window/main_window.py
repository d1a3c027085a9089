"""The main window: it takes what is dropped on it, and remembers how it was left."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QMainWindow, QWidget

from aimscope.overlay.marks import Layers
from aimscope_app.model.gc_timer import GcTimer
from aimscope_app.model.jobs import Job
from aimscope_app.model.preferences import Preferences
from aimscope_app.model.session import Session
from aimscope_app.panels.definitions_browser import DEFINITION_MIME_TYPE
from aimscope_app.viewport.view import View
from aimscope_app.viewport.views import MODES
from aimscope_app.window.bookmarks import Bookmarks
from aimscope_app.window.documents import Documents
from aimscope_app.window.keyboard_focus import FocusFallback, FocusRing
from aimscope_app.window.menus import Menus
from aimscope_app.window.status_bar import StatusBar
from aimscope_app.window.tool_bar import ToolBar
from aimscope_app.window.workspace import Workspace

_FIRST_SIZE = QSize(1540, 920)
_FIRST_LAYERS = Layers(draw=2, ranks=True)


def _dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


class MainWindow(QMainWindow):
    """The top-level window, which owns the Session, the Workspace and the menus."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.session = Session(self)
        GcTimer(self.session)
        self.workspace = Workspace(self, self.session)
        self.status = StatusBar(self.session, self.workspace.panels.console)
        self.setStatusBar(self.status)
        self.documents = Documents(self, self.workspace, self.status, preferences)
        self.menus = Menus(self, self.session, self.workspace, preferences, self.documents)
        self.tool_bar = ToolBar(self.session, self.menus.actions)
        self.addToolBar(self.tool_bar)
        Bookmarks(self, self.session, self.workspace.panels.cards)
        self.workspace.panels.console.answered.connect(lambda answer: self.status.showMessage(answer, 8000))
        self.setWindowTitle("Aimscope")
        self._take_all_drops()
        self._restore()
        self.workspace.order_tab_stops()
        self.focus_ring = FocusRing(self)
        views = self.workspace.panels.views
        FocusFallback(self, lambda: views.leading)
        for view in (views.player, views.observer):
            view.navigator.speed_changed.connect(self._show_speed)
        views.leading.setFocus()

    def show_fault(self, message: str, details: str) -> None:
        self.workspace.panels.banner.tell("error", message, details=details)

    def _show_speed(self, speed_cm_s: float) -> None:
        self.status.showMessage(f"Flying speed: {speed_cm_s:.0f} cm/s", 2000)

    def _take_all_drops(self) -> None:
        # A text field would take a dropped file as its name.
        for child in self.findChildren(QWidget):
            child.setAcceptDrops(False)
        self.setAcceptDrops(True)
        self.workspace.panels.outliner.tree.setAcceptDrops(True)  # It passes on whatever is not one of its own rows.

    def _view_under(self, event: QDropEvent) -> View | None:
        child = self.childAt(event.position().toPoint())
        return child if isinstance(child, View) else None

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_files(event) or event.mimeData().hasFormat(DEFINITION_MIME_TYPE):
            event.acceptProposedAction()

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.setAccepted(bool(_dropped_files(event) or self._view_under(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        if files := _dropped_files(event):
            self.documents.open(files[0])
        elif view := self._view_under(event):
            name = bytes(event.mimeData().data(DEFINITION_MIME_TYPE).data()).decode(errors="replace")
            self.documents.editing.place(name, view, view.mapFrom(self, event.position()))

    def _is_typing(self) -> bool:
        return isinstance(self.focusWidget(), QLineEdit | QAbstractSpinBox)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Keys that no panel wants still reach the game.
        event.setAccepted(not self._is_typing() and self.workspace.panels.views.leading.navigator.key_pressed(event))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(not self._is_typing() and self.workspace.panels.views.leading.navigator.key_released(event))

    def _restore(self) -> None:
        preferences, workspace = self._preferences, self.workspace
        if not self.restoreGeometry(preferences.layout("window/geometry")):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - QSize(16, 40)))
        self._needs_first_layout = not self.restoreState(preferences.layout("window/docks"))
        workspace.panels.views.restoreState(preferences.layout("window/views"))
        workspace.panels.views.set_mode(mode if (mode := preferences.text("window/mode")) in MODES else "Both")
        for name, tabs in workspace.tabs.items():
            for index in range(tabs.count()):
                if tabs.tabText(index) == preferences.text(f"window/tab/{name}"):
                    tabs.setCurrentIndex(index)
        workspace.bottom.fold(preferences.flag("window/folded", False))
        self.session.display.set_layers(**vars(preferences.layers(_FIRST_LAYERS)))
        workspace.panels.draw.debug.setChecked(preferences.flag("layers/debug", False))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.focus_ring.watch_input()
        if self._needs_first_layout:  # Docks take their sizes only once the window has one.
            self._needs_first_layout = False
            self.workspace.reset()

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences, workspace = self._preferences, self.workspace
        if not self.documents.may_discard():
            event.ignore()
            return
        self.documents.recovery.forget()
        self.documents.watcher.project.stop()
        self.session.clock.stop()
        workspace.panels.game_log.follow(False)
        workspace.panels.content.cancel()
        workspace.panels.checks_model.stop()
        workspace.panels.remedy_model.stop()
        workspace.panels.views.reach.stop()
        workspace.panels.views.player.release()
        workspace.panels.views.observer.release()
        for job in self.findChildren(Job):
            job.cancel()
        workspace.panels.views.play(False)
        preferences.store("window/geometry", self.saveGeometry())
        preferences.store("window/docks", self.saveState())
        preferences.store("window/views", workspace.panels.views.saveState())
        preferences.store("window/folded", workspace.bottom.is_folded)
        preferences.store("window/mode", workspace.panels.views.mode)
        for name, tabs in workspace.tabs.items():
            preferences.store(f"window/tab/{name}", tabs.tabText(tabs.currentIndex()).partition(" (")[0])
        preferences.store_layers(self.session.display.layers)
        preferences.store("layers/debug", workspace.panels.draw.debug.isChecked())
        super().closeEvent(event)
