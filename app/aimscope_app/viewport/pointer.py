"""Mouse look: movement without end, from a pointer that has edges."""

import ctypes
import sys

from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QWidget

_CORE_GRAPHICS = "/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics"


class _CGPoint(ctypes.Structure):
    _fields_ = (("x", ctypes.c_double), ("y", ctypes.c_double))


def warp(position: QPoint, system: str = sys.platform) -> None:
    """Moves the pointer. On macOS, Qt would post an event for that, which needs the Accessibility permission."""
    if system == "darwin":
        graphics = ctypes.CDLL(_CORE_GRAPHICS)
        graphics.CGWarpMouseCursorPosition(_CGPoint(position.x(), position.y()))
        graphics.CGAssociateMouseAndMouseCursorPosition(1)  # Or the mouse is ignored for a quarter of a second.
    else:
        QCursor.setPos(position)


class Pointer:
    """Puts the pointer back in the middle of the view when it strays, and copes where the system refuses to."""

    def __init__(self, view: QWidget) -> None:
        self._view = view
        self._last: QPointF | None = None
        self._jumping_to: QPointF | None = None
        self._origin = QPointF()
        self._has_jumped = False
        self.travel = 0.0

    def begin(self, position: QPointF | None) -> None:
        self._last, self._jumping_to, self._has_jumped, self.travel = position, None, False, 0.0
        self._origin = position or QPointF(QCursor.pos())

    def movement(self, position: QPointF) -> QPointF:
        last = position if self._last is None else self._last
        # Events from before a jump may still arrive after it; the first one near its target is the jump itself.
        target = self._jumping_to
        if target is not None and (position - target).manhattanLength() < (position - last).manhattanLength():
            last, self._jumping_to = target, None
        self._last = position
        self.travel += (position - last).manhattanLength()
        return position - last

    def keep_inside(self) -> None:
        middle = self._view.mapToGlobal(self._view.rect().center())
        room = min(self._view.width(), self._view.height()) / 3
        if self._last is not None and (self._last - QPointF(middle)).manhattanLength() > room:
            self._jumping_to, self._has_jumped = QPointF(middle), True
            warp(middle)

    def end(self) -> None:
        if self._has_jumped:
            warp(self._origin.toPoint())
        self.begin(None)
