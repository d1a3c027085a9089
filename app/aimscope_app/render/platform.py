"""What must be settled before Qt or OpenGL is imported."""

import os
import sys


def has_display() -> bool:
    """Returns whether there is a display on which a window can be opened."""
    return not sys.platform.startswith("linux") or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def match_opengl_to_qt() -> None:
    """Sets the environment variables that choose Qt's and PyOpenGL's platforms, unless they are set already.

    On Linux, PyOpenGL must find contexts through the interface that Qt makes them with. Elsewhere it does nothing.
    """
    if sys.platform.startswith("linux"):
        # X11 first, also under Wayland, where a window may not move the pointer as mouse look needs.
        chosen = os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "wayland")
        os.environ.setdefault("PYOPENGL_PLATFORM", "glx" if chosen.startswith("xcb") else "egl")
