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
    request_core_context()
    application = QApplication(["Aimscope"])
    application.setQuitOnLastWindowClosed(False)
    apply_theme()
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    return application


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def open_window(path: Path, folder: Path) -> tuple[MainWindow, float, float]:
    """Also the seconds that opening took, and the longest of them without a turn of the event loop."""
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
    while window.status.is_busy:
        wait(0.05)
    wait(0.05)
    return window, turns[-1] - turns[0], float(np.diff(turns).max())


def seconds_to_show(window: MainWindow, change: Callable[[], object]) -> tuple[float, float]:
    """Until the World has the change, and until the player's view has drawn it."""
    view, scene, started = window.workspace.panels.views.player, window.session.world.scene, time.perf_counter()
    moments = []

    def note() -> None:
        moments.append((time.perf_counter() - started, view.frames_drawn))

    window.session.scene_changed.connect(note)
    change()
    while window.session.world.scene is scene or view.frames_drawn == moments[0][1]:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    view.makeCurrent()
    GL.glFinish()
    shown = time.perf_counter() - started
    window.session.scene_changed.disconnect(note)
    return moments[0][0], shown


def fly(window: MainWindow, drafts: bool) -> None:
    """Once round the room, looking to the horizon: ticks, panels and both views, through Qt's own painting."""
    session, views = window.session, (window.workspace.panels.views.player, window.workspace.panels.views.observer)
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
