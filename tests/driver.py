"""Drives the window as a user does: with events sent to the native window, which Qt then routes itself."""

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier
Key = Qt.Key


def pixels_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[:, :, :3].astype(int)


def count_color(pixels, color, within=24):
    return int((np.abs(pixels - np.array(color[:3]) * 255).max(axis=2) <= within).sum())


class Driver:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.model, self.session = window.model, window.model.session
        self.workspace, self.panels = window.workspace, window.workspace.panels
        self.player, self.observer = self.panels.views.player, self.panels.views.observer

    @property
    def state(self):
        return self.session.state

    @property
    def focus(self):
        return self.state.focus and str(self.state.focus.part)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=90_000)

    def settle(self):
        """Waits until every operation has ended."""
        self.until(lambda: self.model.operations.is_idle)

    def edit(self, title, value):
        """Gives whether it was applied."""
        outcomes = []
        self.model.editor.edit(title, value, when_done=outcomes.append)
        self.until(lambda: outcomes)
        return outcomes[0]

    def open(self, scene):
        self.window.documents.open(scene)
        self.settle()
        for _ in range(3):  # The side panels take their sizes in steps.
            QApplication.processEvents()
        return self

    def _at(self, widget, point=None):
        if point is None:
            point = QPoint(10, widget.height() // 2) if isinstance(widget, QCheckBox) else widget.rect().center()
        return widget.mapTo(self.window, point)

    def click(self, widget, point=None):
        assert widget.isVisible()
        QTest.mouseClick(self.window.windowHandle(), LEFT, PLAIN, self._at(widget, point))

    def button(self, widget, button, down):
        (QTest.mousePress if down else QTest.mouseRelease)(self.window.windowHandle(), button, PLAIN, self._at(widget))

    def drag(self, widget, button, right, down):
        self.button(widget, button, True)
        end = self._at(widget) + QPoint(right, down)
        QTest.mouseMove(self.window.windowHandle(), end)
        QTest.mouseRelease(self.window.windowHandle(), button, PLAIN, end)

    def drag_between(self, widget, *points):
        window, (first, *others) = self.window.windowHandle(), (self._at(widget, point) for point in points)
        QTest.mousePress(window, LEFT, PLAIN, first)
        for point in others:
            QTest.mouseMove(window, point)
        QTest.mouseRelease(window, LEFT, PLAIN, others[-1])

    def key(self, key, down=None, modifier=PLAIN):
        send = {None: QTest.keyClick, True: QTest.keyPress, False: QTest.keyRelease}[down]
        send(self.window.windowHandle(), key, modifier)

    def menu(self, key):
        self.window.menus.actions[key].trigger()

    def show(self, panel):
        self.workspace.bring_forward(panel)
        self.until(panel.isVisible)
        QApplication.processEvents()
        return panel

    def drop(self, data, widget, point=None):
        """A path, or what a list gave for a drag."""
        if not isinstance(data, QMimeData):
            path, data = data, QMimeData()
            data.setUrls([QUrl.fromLocalFile(str(path))])
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            event = kind(self._at(widget, point).toPointF(), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
            QApplication.sendEvent(self.window.windowHandle(), event)
            assert event.isAccepted(), kind
        self.settle()

    def pixels(self, view):
        self.until(lambda: view.is_settled)
        return pixels_of(view.grabFramebuffer())

    def pixel_of(self, view, point):
        x, y = view.camera().project(np.array([point], dtype=float))[0] / view.devicePixelRatioF()
        return QPoint(round(x), round(y))
