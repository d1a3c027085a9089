"""Mouse look: movement without end, from a pointer that has edges."""

import ctypes
import sys

from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QWidget

_CORE_GRAPHICS = "/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics"


class _CGPoint(ctypes.Structure):
    """A point as macOS's Core Graphics takes it."""

    _fields_ = (("x", ctypes.c_double), ("y", ctypes.c_double))


def warp(position: QPoint, system: str = sys.platform) -> None:
    """Moves the mouse pointer to a position on the screen.

    On macOS, Qt would post an event for that, which needs the Accessibility permission.
    """
    if system == "darwin":
        graphics = ctypes.CDLL(_CORE_GRAPHICS)
        graphics.CGWarpMouseCursorPosition(_CGPoint(position.x(), position.y()))
        graphics.CGAssociateMouseAndMouseCursorPosition(1)  # Or the mouse is ignored for a quarter of a second.
    else:
        QCursor.setPos(position)


class Pointer:
    """The pointer's movement during one drag.

    It puts the pointer back in the middle of the view when it strays, and copes where the system refuses to.
    """

    def __init__(self, view: QWidget) -> None:
        self._view = view
        self._last: QPointF | None = None
        self._jumping_to: QPointF | None = None
        self._origin = QPointF()
        self._has_jumped = False
        self.travel = 0.0
        """How far the pointer has moved since `begin`, in pixels."""

    def begin(self, position: QPointF | None) -> None:
        """Begins a drag at a position on the screen, or with None wherever the pointer is."""
        self._last = position
        self._jumping_to = None
        self._has_jumped = False
        self.travel = 0.0
        self._origin = position or QPointF(QCursor.pos())

    def movement(self, position: QPointF) -> QPointF:
        """Records the pointer's new position on the screen, and returns how far the user moved it since the last."""
        last = position if self._last is None else self._last
        # Events from before a jump may still arrive after it; the first one near its target is the jump itself.
        target = self._jumping_to
        if target is not None and (position - target).manhattanLength() < (position - last).manhattanLength():
            last = target
            self._jumping_to = None
        self._last = position
        self.travel += (position - last).manhattanLength()
        return position - last

    def keep_inside(self) -> None:
        """Moves the pointer to the middle of the view if it has strayed far from there."""
        middle = self._view.mapToGlobal(self._view.rect().center())
        room = min(self._view.width(), self._view.height()) / 3
        if self._last is not None and (self._last - QPointF(middle)).manhattanLength() > room:
            self._jumping_to = QPointF(middle)
            self._has_jumped = True
            warp(middle)

    def end(self) -> None:
        """Ends the drag. If `keep_inside` has moved the pointer, it goes back to where the drag began."""
        if self._has_jumped:
            warp(self._origin.toPoint())
        self.begin(None)
