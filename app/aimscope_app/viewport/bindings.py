"""The keys and buttons of the views: one table for the code, and one for the controls sheet."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from aimscope.geometry.transforms import Vec3

INTERACT = Qt.Key.Key_E
JUMP = Qt.Key.Key_Space
HOLD_SPRINT = Qt.Key.Key_Shift
TOGGLE_WALK = (Qt.Key.Key_X, Qt.Key.Key_CapsLock)
TOGGLE_CROUCH = Qt.Key.Key_C
HOLD_CROUCH = (Qt.Key.Key_Control, Qt.Key.Key_Meta)
"""Qt calls the Control key of a Mac Meta."""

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
    ("W A S D", "Fly; run in Play mode"),
    ("Right button + Q / E", "Fly down / up"),
    ("Right button + wheel", "Change the flying speed"),
    ("Arrow keys", "Turn; slowly with Shift"),
    ("Wheel", "Move forward and back"),
    ("Left button + mouse", "Turn, and move over the floor"),
    ("Middle button + mouse", "Pan"),
    ("Alt + left button", "Orbit"),
    ("Click", "Select"),
    ("Ctrl or Shift + click", "Add to the selection, or take out of it"),
    ("Right click", "The menu for what is under the pointer"),
    ("C", "Crouch, or stand up"),
    ("Ctrl", "Crouch while it is held, in Play mode"),
    ("Shift", "Sprint while it is held, in Play mode"),
    ("X or Caps Lock", "Walk, or run again, in Play mode"),
    ("Space", "Jump in Play mode; else the next gizmo, while Edit is on"),
    ("E", "Interact, while the right button is up"),
    ("Tab", "To the next control"),
    ("Esc", "Leave Play mode, or clear the selection"),
    ("Ctrl + 0 to 9", "Set a bookmark at the player's view"),
    ("0 to 9", "Go to a bookmark, or choose in a dialogue or a container"),
)

_KEYS_BY_POSITION = (Qt.Key.Key_Q, Qt.Key.Key_W, Qt.Key.Key_E, Qt.Key.Key_A, Qt.Key.Key_S, Qt.Key.Key_D)
_NATIVE_CODES = {
    "win32": (16, 17, 18, 30, 31, 32),
    "linux": (24, 25, 26, 38, 39, 40),
    "darwin": (12, 13, 14, 0, 1, 2),  # Virtual key codes, which stand for places there. macOS has no scan codes.
}
_BY_NATIVE_CODE = {system: dict(zip(codes, _KEYS_BY_POSITION, strict=True)) for system, codes in _NATIVE_CODES.items()}


def key_of(event: QKeyEvent, system: str = sys.platform) -> int:
    """Returns the Qt key that an event counts as in the views.

    Movement keys go by their place on the keyboard, so that AZERTY and Cyrillic layouts fly too.
    """
    if system == "darwin":
        code = event.nativeVirtualKey()
        # On macOS 0 is a key's code too, and only the other native values tell it from an event that has none.
        has_a_place = bool(code or event.nativeScanCode() or event.nativeModifiers())
    else:
        code = event.nativeScanCode()
        has_a_place = bool(code)
    if system not in _BY_NATIVE_CODE or not has_a_place:
        return event.key()
    if code in _BY_NATIVE_CODE[system]:
        return _BY_NATIVE_CODE[system][code]
    if event.key() in MOVEMENT:  # A movement key's letter, at another place.
        return Qt.Key.Key_unknown
    return event.key()
