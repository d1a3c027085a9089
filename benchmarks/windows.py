"""The real window, for the benchmarks that drive it. Import this before anything of Qt's."""

import math
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from displays import ensure_display

ensure_display()

# ruff: noqa: E402
from OpenGL import GL
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from aimscope.geometry.transforms import along
from aimscope_app.model.preferences import Preferences
from aimscope_app.render.context import request_core_context
from aimscope_app.window.launch import SWITCH_INTERVAL_S
from aimscope_app.window.main_window import MainWindow
from aimscope_app.window.theme import apply_theme

FRAMES_IN_A_FLIGHT = 24


def start_application() -> QApplication:
    """Creates and returns the QApplication, set up as Aimscope sets it up at launch."""
    request_core_context()
    application = QApplication(["Aimscope"])
    application.setQuitOnLastWindowClosed(False)
    apply_theme()
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    return application


def wait(seconds: float) -> None:
    """Runs Qt's event loop for the given time."""
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def open_window(path: Path, folder: Path) -> tuple[MainWindow, float, float]:
    """Opens `path` in a new window, and returns the window, the seconds that it took, and the longest stall.

    A stall is the seconds between two turns of the event loop. The window's settings are kept in `folder`.
    """
    window = MainWindow(Preferences(QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat)))
    window.show()
    window.documents.open("dresser")
    while not window.workspace.panels.views.player.frames_drawn:
        wait(0.05)
    wait(0.5)
    turns, pulse = [time.perf_counter()], QTimer(interval=5)
    pulse.timeout.connect(lambda: turns.append(time.perf_counter()))
    pulse.start()
    window.documents.open(path)
    while not window.model.operations.is_idle:
        wait(0.05)
    wait(0.05)
    return window, turns[-1] - turns[0], float(np.diff(turns).max())


def seconds_to_show(window: MainWindow, change: Callable[[], object]) -> tuple[float, float]:
    """Calls `change`, and returns the seconds until the World has it and until the player's view has drawn it."""
    view, scene, started = window.workspace.panels.views.player, window.model.session.world.scene, time.perf_counter()
    moments = []

    def note() -> None:
        moments.append((time.perf_counter() - started, view.frames_drawn))

    window.model.session.scene_changed.connect(note)
    change()
    while window.model.session.world.scene is scene or view.frames_drawn == moments[0][1]:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    view.makeCurrent()
    GL.glFinish()
    shown = time.perf_counter() - started
    window.model.session.scene_changed.disconnect(note)
    return moments[0][0], shown


def fly(window: MainWindow, drafts: bool) -> None:
    """Flies the player once round the room, drawing the panels and both views for each of FRAMES_IN_A_FLIGHT ticks."""
    session, views = (
        window.model.session,
        (window.workspace.panels.views.player, window.workspace.panels.views.observer),
    )
    start = session.world.scene.player.pose
    for view in views:
        view.drafts_in_motion = drafts
    before = [view.frames_drawn for view in views]
    for frame in range(FRAMES_IN_A_FLIGHT):
        angle = 2 * math.pi * frame / FRAMES_IN_A_FLIGHT
        location = along(start.location, (math.cos(angle) - 1, math.sin(angle), 0.0), 120)
        session.move_player(start._replace(location=location, rotation=(-12.0, math.degrees(angle), 0.0)))
        session.playback.advance(1)
        while any(view.frames_drawn <= drawn + frame for view, drawn in zip(views, before, strict=True)):
            QApplication.processEvents()
        for view in views:
            view.makeCurrent()
            GL.glFinish()
