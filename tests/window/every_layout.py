"""Opens every combination of panels in a window that fills the screen, and prints what each leaves the views.

test_layout.py runs it as a program, since it needs an X server with a window manager and a screen of its own.
"""

import json
import sys
import time
from itertools import product

from aimscope_app.render.platform import match_opengl_to_qt

match_opengl_to_qt()

# ruff: noqa: E402
from PySide6.QtCore import QPoint, QRect, QSettings
from PySide6.QtWidgets import QApplication

from aimscope_app.model.preferences import Preferences
from aimscope_app.render.context import request_core_context
from aimscope_app.window.main_window import MainWindow
from aimscope_app.window.theme import apply_theme

BANNERS = ("", "\n".join(["A long error. " * 30] * 6))


def until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        QApplication.processEvents()
        time.sleep(0.01)


def on_screen(widget):
    window = widget.window()
    return (QRect(widget.mapTo(window, QPoint()), widget.size()) & window.rect()).size() * widget.isVisible()


def measure(window, chosen):
    QApplication.processEvents()
    views = window.workspace.panels.views
    shown = [page.panel for page in chosen if page]
    return {
        "panels": [page and page.key for page in chosen],
        "window": window.size().toTuple(),
        "views": (views.player.width() + views.observer.width(), views.player.height()),
        "lowest": min((on_screen(panel).height() for panel in shown), default=1000),
        "answer": on_screen(window.workspace.answer_area).toTuple(),
    }


def every_combination(window):
    workspace = window.workspace
    banner = workspace.panels.banner
    drawer, side, edit = ([None, *workspace.tabs[name].pages] for name in ("bottom", "side", "edit"))
    # What resizes the views changes least often, since that is slow in software.
    for text, has_notes, side_page, edit_page, drawer_page in product(BANNERS, (True, False), side, edit, drawer):
        if edit_page and not has_notes:  # The Edit panels take the notes' place anyway.
            continue
        if not text:
            banner.hide()
        elif banner.full_text != text:
            banner.tell("error", text)
        chosen = (drawer_page, side_page, edit_page)
        for page in filter(None, chosen):
            workspace.bring_forward(page.panel)
        workspace.drawer.fold(drawer_page is None)
        workspace.switch("shows_notes", has_notes)
        workspace.switch("shows_side_tabs", side_page is not None)
        workspace.switch("is_editing", edit_page is not None)
        yield measure(window, chosen)


def main(settings):
    request_core_context()
    application = QApplication(["Aimscope"])
    apply_theme()
    window = MainWindow(Preferences(QSettings(settings, QSettings.Format.IniFormat)))
    window.documents.open("cottage")
    until(lambda: window.model.operations.is_idle)
    window.model.session.clock.stop()
    for view in (window.workspace.panels.views.player, window.workspace.panels.views.observer):
        view.draw = lambda **_: None
    window.setUpdatesEnabled(False)
    screen = application.primaryScreen().size()

    window.showMaximized()
    until(lambda: window.width() == screen.width() and window.frameGeometry().height() > window.height())
    measures = list(every_combination(window))
    window.shut_down()
    json.dump(measures, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
