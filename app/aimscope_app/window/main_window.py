"""The main window: it opens scenes, takes dropped files, and remembers how it was left."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QMainWindow, QWidget

from aimscope.bundled import SCENES
from aimscope.overlay.marks import Layers
from aimscope.reading.diagnostics import InputError
from aimscope.scene.model import Scene
from aimscope_app.model.loading import Loaded, Loader
from aimscope_app.model.preferences import Preferences
from aimscope_app.model.session import Session
from aimscope_app.viewport.views import MODES
from aimscope_app.window.menus import Menus
from aimscope_app.window.screenshots import Screenshots
from aimscope_app.window.status_bar import StatusBar
from aimscope_app.window.workspace import Workspace

_FIRST_SIZE = QSize(1540, 920)
_FIRST_LAYERS = Layers(draw=2, ranks=True)


def _dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.session = Session(self)
        self.workspace = Workspace(self, self.session)
        self.status = StatusBar(self.session)
        self.setStatusBar(self.status)
        self._screenshots = Screenshots(self, self.session, self.workspace, preferences)
        self.menus = Menus(self, self.session, self.workspace, preferences, self._screenshots, self.open_scene)
        self._once_open: Callable[[], None] | None = None
        self.session.checks_changed.connect(self._name_the_file)
        self.loader = Loader(self)
        self.loader.loaded.connect(self._show_scene)
        self.loader.failed.connect(self._show_failure)
        self.setWindowTitle("Aimscope")
        self._take_all_drops()
        self._restore()
        views = self.workspace.views
        for view in (views.player, views.observer):
            view.navigator.speed_changed.connect(self._show_speed)
        views.leading.setFocus()

    def open_scene(self, source: Scene | Path | str, then: Callable[[], None] | None = None) -> None:
        """The open scene stays until the new one is ready, and for good if it cannot be read."""
        path = source.path if isinstance(source, Scene) else Path(source)
        if path.suffix.casefold() == ".png" and then is None:
            try:
                self._screenshots.return_to(path, self.open_scene)
            except InputError as error:
                self.workspace.banner.tell("error", str(error))
            return
        self._once_open = then
        self.status.set_busy(f"Opening {path.name}...")
        self.loader.load(source)

    def _name_the_file(self) -> None:
        path = self.session.loaded.path
        self.setWindowTitle(f"{path.name} - Aimscope")
        if path.parent != SCENES:
            self._preferences.note_recent_file(path)

    def _show_scene(self, loaded: Loaded) -> None:
        self.status.set_busy(None)
        self.session.open(loaded)
        if self._once_open:
            self._once_open()
        if loaded.warnings:
            self.workspace.banner.tell("warning", "\n".join(map(str, loaded.warnings)))
        else:
            self.workspace.banner.hide()

    def _show_failure(self, message: str) -> None:
        self.status.set_busy(None)
        self.workspace.banner.tell("error", message)

    def _show_speed(self, speed_cm_s: float) -> None:
        self.status.showMessage(f"Flying speed: {speed_cm_s:.0f} cm/s", 2000)

    def _take_all_drops(self) -> None:
        # A text field would take a dropped file as its name.
        for child in self.findChildren(QWidget):
            child.setAcceptDrops(False)
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_files(event):
            event.acceptProposedAction()

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if files := _dropped_files(event):
            event.acceptProposedAction()
            self.open_scene(files[0])

    def _is_typing(self) -> bool:
        return isinstance(self.focusWidget(), QLineEdit | QAbstractSpinBox)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Keys that no panel wants still reach the game.
        event.setAccepted(not self._is_typing() and self.workspace.views.leading.navigator.key_pressed(event))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(not self._is_typing() and self.workspace.views.leading.navigator.key_released(event))

    def _restore(self) -> None:
        preferences, workspace = self._preferences, self.workspace
        if not self.restoreGeometry(preferences.layout("window/geometry")):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - QSize(16, 40)))
        self._needs_first_layout = not self.restoreState(preferences.layout("window/docks"))
        workspace.views.restoreState(preferences.layout("window/views"))
        workspace.views.set_mode(mode if (mode := preferences.text("window/mode")) in MODES else "Both")
        for name, tabs in workspace.tabs.items():
            for index in range(tabs.count()):
                if tabs.tabText(index) == preferences.text(f"window/tab/{name}"):
                    tabs.setCurrentIndex(index)
        self.session.set_layers(**vars(preferences.layers(_FIRST_LAYERS)))
        workspace.draw.debug.setChecked(preferences.flag("layers/debug", False))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._needs_first_layout:  # Docks take their sizes only once the window has one.
            self._needs_first_layout = False
            self.workspace.reset()

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences, workspace = self._preferences, self.workspace
        self.session.clock.stop()
        workspace.views.play(False)
        preferences.store("window/geometry", self.saveGeometry())
        preferences.store("window/docks", self.saveState())
        preferences.store("window/views", workspace.views.saveState())
        preferences.store("window/mode", workspace.views.mode)
        for name, tabs in workspace.tabs.items():
            preferences.store(f"window/tab/{name}", tabs.tabText(tabs.currentIndex()))
        preferences.store_layers(self.session.layers)
        preferences.store("layers/debug", workspace.draw.debug.isChecked())
        super().closeEvent(event)
