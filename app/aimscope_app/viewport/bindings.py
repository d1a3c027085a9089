"""The keys and buttons of the views: one table for the code, and one for the controls sheet."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from aimscope.geometry.space import Vec3

INTERACT = Qt.Key.Key_E

MOVEMENT: dict[int, Vec3] = {
    Qt.Key.Key_W: (1.0, 0.0, 0.0),
    Qt.Key.Key_S: (-1.0, 0.0, 0.0),
    Qt.Key.Key_D: (0.0, 1.0, 0.0),
    Qt.Key.Key_A: (0.0, -1.0, 0.0),
    Qt.Key.Key_E: (0.0, 0.0, 1.0),
    Qt.Key.Key_Q: (0.0, 0.0, -1.0),
}
TURNING: dict[int, tuple[float, float]] = {
    Qt.Key.Key_Left: (-1.0, 0.0),
    Qt.Key.Key_Right: (1.0, 0.0),
    Qt.Key.Key_Up: (0.0, -1.0),
    Qt.Key.Key_Down: (0.0, 1.0),
}

CONTROLS = (
    ("Right button + mouse", "Look around"),
    ("W A S D", "Fly; walk in Play mode"),
    ("Right button + Q / E", "Fly down / up"),
    ("Right button + wheel", "Change the flying speed"),
    ("Arrow keys", "Turn; slowly with Shift"),
    ("Wheel", "Move forward and back"),
    ("Left button + mouse", "Turn, and move over the floor"),
    ("Middle button + mouse", "Pan"),
    ("Alt + left button", "Orbit"),
    ("Click", "Select"),
    ("Space", "The next gizmo, while Edit is on"),
    ("E", "Interact, while the right button is up"),
    ("Esc", "Leave Play mode, or clear the selection"),
    ("Ctrl + 0 to 9", "Set a bookmark at the player's view"),
    ("0 to 9", "Go to a bookmark, or choose in a dialogue or a container"),
)

_KEYS_BY_POSITION = (Qt.Key.Key_Q, Qt.Key.Key_W, Qt.Key.Key_E, Qt.Key.Key_A, Qt.Key.Key_S, Qt.Key.Key_D)
_SCAN_CODES = {"win32": (16, 17, 18, 30, 31, 32), "linux": (24, 25, 26, 38, 39, 40)}
_BY_SCAN_CODE = dict(zip(_SCAN_CODES.get(sys.platform, ()), _KEYS_BY_POSITION, strict=False))


def key_of(event: QKeyEvent) -> int:
    """Movement keys go by their place on the keyboard, so that AZERTY and Cyrillic layouts fly too."""
    if not _BY_SCAN_CODE or not event.nativeScanCode():
        return event.key()
    return _BY_SCAN_CODE.get(event.nativeScanCode(), Qt.Key.Key_unknown if event.key() in MOVEMENT else event.key())
