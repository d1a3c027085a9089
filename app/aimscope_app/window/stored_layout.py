"""Stores the layout between runs, and reads that of the releases whose panels were Qt's docks."""

from dataclasses import asdict

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow

from aimscope_app.model.preferences import Preferences
from aimscope_app.window.room import Layout
from aimscope_app.window.workspace import Workspace

_DOCKS = ("scene", "side", "bottom", "edit", "timeline")


def _shown_docks(state: QByteArray) -> set[str] | None:
    """Returns the names of the docks that a stored state shows, or None if it cannot be read."""
    window = QMainWindow()
    docks = {name: QDockWidget(window) for name in _DOCKS}
    for name, dock in docks.items():
        dock.setObjectName(name)
        window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
    is_read = window.restoreState(state)
    shown = {name for name, dock in docks.items() if not dock.isHidden()}
    window.deleteLater()
    return shown if is_read else None


def _restore_docks(workspace: Workspace, shown: set[str]) -> None:
    """Shows the panels that the named docks held."""
    workspace.choose(Layout("scene" in shown, "side" in shown, "edit" in shown))
    if "timeline" in shown:
        workspace.show_timeline()
    elif "bottom" not in shown:
        workspace.drawer.fold(True)


def restore_layout(workspace: Workspace, preferences: Preferences) -> None:
    """Puts the panels as `store_layout` left them. Whatever is not stored keeps its default."""
    for name, tabs in workspace.tabs.items():
        key = preferences.text(f"window/tab/{name}")
        for page in tabs.pages:
            if page.key == key:
                tabs.show_page(page)
    workspace.drawer.fold(preferences.flag("window/folded", workspace.drawer.is_folded))

    if not preferences.text("layout/side_width"):
        shown = _shown_docks(preferences.layout("window/docks"))
        if shown is not None:
            _restore_docks(workspace, shown)
        return
    layout = Layout()
    for name, default in asdict(layout).items():
        read = preferences.flag if isinstance(default, bool) else preferences.number
        setattr(layout, name, read(f"layout/{name}", default))
    workspace.choose(layout)


def store_layout(workspace: Workspace, preferences: Preferences) -> None:
    """Stores which panels are on show, and their sizes."""
    for name, tabs in workspace.tabs.items():
        preferences.store(f"window/tab/{name}", tabs.current.key)
    preferences.store("window/folded", workspace.drawer.is_folded)
    for name, value in asdict(workspace.frame.chosen).items():
        preferences.store(f"layout/{name}", value)
