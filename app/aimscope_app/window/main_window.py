"""The main window: it takes what is dropped on it, and remembers how it was left."""

from pathlib import Path

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from aimscope import __version__
from aimscope.game.explain.overlay.marks import Layers
from aimscope_app.model.app_model import AppModel
from aimscope_app.model.jobs import Job
from aimscope_app.model.preferences import Preferences
from aimscope_app.panels.content_browser import PLACING_MIME_TYPE, Placing
from aimscope_app.viewport.view import View
from aimscope_app.viewport.views import MODES
from aimscope_app.window.bookmarks import Bookmarks
from aimscope_app.window.documents import Documents
from aimscope_app.window.keyboard_focus import FocusFallback, FocusRing, KeyRouter, is_a_text_field
from aimscope_app.window.menus import Menus
from aimscope_app.window.progress_dialog import BlockingProgress
from aimscope_app.window.status_bar import StatusBar
from aimscope_app.window.stored_layout import restore_layout, store_layout
from aimscope_app.window.tool_bar import ToolBar
from aimscope_app.window.workspace import Workspace

_FIRST_SIZE = QSize(1540, 920)
_ROOM_FOR_THE_FRAME = QSize(16, 40)
_FIRST_LAYERS = Layers(draw=2, ranks=True, materials=True)
_CONSOLE_ANSWER_MS = 8000
_SPEED_MESSAGE_MS = 2000


def _dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


class MainWindow(QMainWindow):
    """The top-level window. It makes an AppModel, and hands it to the workspace, the menus and the bars."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        model = AppModel(preferences, self)
        self.model = model
        self.workspace = Workspace(self, model)
        panels = self.workspace.panels
        self._views = panels.views
        self.status = StatusBar(model, panels.console)
        self.setStatusBar(self.status)
        self.documents = Documents(self, model, self.workspace)
        self.menus = Menus(self, model, self.workspace, self.documents)
        self.tool_bar = ToolBar(model.session, self.menus.actions)
        self.addToolBar(self.tool_bar)
        Bookmarks(self, model.session, panels.cards)
        BlockingProgress(self, model.operations)
        self.setWindowTitle(f"Aimscope {__version__}")
        self._take_all_drops()
        self._restore_preferences()
        self.workspace.order_tab_stops()
        self.focus_ring = FocusRing(self)
        self._keys = KeyRouter(
            self, (panels.views.player, panels.views.observer), (panels.console, self.menus.search.field)
        )
        FocusFallback(self, self._view_for_keys)
        panels.console.answered.connect(lambda answer: self.status.showMessage(answer, _CONSOLE_ANSWER_MS))
        for view in (self._views.player, self._views.observer):
            view.navigator.speed_changed.connect(self._show_speed)
        self._views.leading.setFocus()

    def show_fault(self, message: str, details: str) -> None:
        """Shows a fault of Aimscope's own in the banner, whose Copy button also gives the details."""
        self.workspace.panels.banner.tell("error", message, details=details)

    def _show_speed(self, speed_cm_s: float) -> None:
        self.status.showMessage(f"Flying speed: {speed_cm_s:.0f} cm/s", _SPEED_MESSAGE_MS)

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
        """Accepts a drag of files, or of an asset from a browser."""
        if _dropped_files(event) or event.mimeData().hasFormat(PLACING_MIME_TYPE):
            event.acceptProposedAction()

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        """Accepts files anywhere in the window, and an asset only over a view."""
        event.setAccepted(bool(_dropped_files(event) or self._view_under(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        """Opens the first of the dropped files, or places a dropped asset where it fell in a view."""
        event.acceptProposedAction()
        if files := _dropped_files(event):
            self.documents.open(files[0])
        elif view := self._view_under(event):
            placing = Placing.of_drag(event.mimeData())
            position = view.mapFrom(self, event.position())
            self.model.operations.submit(self.documents.editing.place(placing, view, position))

    def _view_for_keys(self) -> View:
        """Returns the view under the pointer, or else the leading one."""
        return self._views.observer if self._views.observer.underMouse() else self._views.leading

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Passes a key that no panel wanted to a view, unless a text field has the focus."""
        if is_a_text_field(self.focusWidget()):
            event.ignore()
        else:
            event.setAccepted(self._view_for_keys().navigator.key_pressed(event))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        """Passes a release that no panel wanted to a view, unless a text field has the focus."""
        if is_a_text_field(self.focusWidget()):
            event.ignore()
        else:
            event.setAccepted(self._view_for_keys().navigator.key_released(event))

    def showEvent(self, event: QShowEvent) -> None:
        """Starts watching the keys and the pointer, which needs the native window."""
        super().showEvent(event)
        for watcher in (self.focus_ring, self._keys):
            self.windowHandle().installEventFilter(watcher)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Shuts down and closes, after the operations under way and the question about unsaved edits.

        If those take time, the event is ignored and the window closes itself once they are done.
        """
        operations = self.model.operations
        operations.submit(self._shut_down_if_allowed())
        event.setAccepted(operations.is_shut_down)

    async def _shut_down_if_allowed(self) -> None:
        if await self.model.opener.may_discard():
            self.shut_down()
            QTimer.singleShot(0, self, self.close)  # For the case that the close event is over by now.

    def shut_down(self) -> None:
        """Remembers the layout, frees the views and stops all work, without asking about unsaved edits.

        A second call does nothing.
        """
        if self.model.operations.is_shut_down:
            return
        self._views.play(False)
        self.model.shut_down()
        self._views.player.release()
        self._views.observer.release()
        for job in self.findChildren(Job):  # Those of dialogs and of the timeline.
            job.cancel()
        self._store_preferences()

    def _restore_preferences(self) -> None:
        """Puts the window's size, panels, views and layers as `_store_preferences` left them."""
        preferences = self.model.preferences
        workspace = self.workspace
        if not self.restoreGeometry(preferences.layout("window/geometry")):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - _ROOM_FOR_THE_FRAME))
        restore_layout(workspace, preferences)
        self._views.restoreState(preferences.layout("window/views"))
        self._views.set_mode(preferences.choice("window/mode", MODES, "Both"))
        self.model.session.display.set_layers(**vars(preferences.layers(_FIRST_LAYERS)))
        workspace.panels.draw.debug.setChecked(preferences.flag("layers/debug", False))

    def _store_preferences(self) -> None:
        """Stores the window's size, panels, views and layers for the next run."""
        preferences = self.model.preferences
        workspace = self.workspace
        preferences.store("window/geometry", self.saveGeometry())
        store_layout(workspace, preferences)
        preferences.store("window/views", self._views.saveState())
        preferences.store("window/mode", self._views.mode)
        preferences.store_layers(self.model.session.display.own_layers)
        preferences.store("layers/debug", workspace.panels.draw.debug.isChecked())
