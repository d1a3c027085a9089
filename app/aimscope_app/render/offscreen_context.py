"""An OpenGL context with no window. Linux needs no display for it, and no X server."""

import ctypes
import os
import sys
from collections.abc import Callable

from aimscope.files.diagnostics import input_error

_NO_OPENGL = (
    "Pictures need OpenGL 4.1, and there is none here. No graphics card is needed."
    " On Debian or Ubuntu: sudo apt-get install libegl1 libgl1 libgl1-mesa-dri libglib2.0-0 libdbus-1-3"
    " libfontconfig1 libxkbcommon0. On Windows: install the graphics driver, or Mesa3D on a machine without one."
)
_EGL_PLATFORM_SURFACELESS_MESA = 0x31DD


def _egl_display() -> object:
    """Returns an initialised EGL display: Mesa's surfaceless one, or else the default."""
    from OpenGL import EGL

    for get_display in (
        lambda: EGL.eglGetPlatformDisplay(_EGL_PLATFORM_SURFACELESS_MESA, EGL.EGL_DEFAULT_DISPLAY, None),
        lambda: EGL.eglGetDisplay(EGL.EGL_DEFAULT_DISPLAY),
    ):
        try:
            display = get_display()  # type: ignore[no-untyped-call]
            EGL.eglInitialize(display, None, None)
        except EGL.EGLError:
            continue
        return display
    raise RuntimeError("no EGL display")


def _egl_context() -> Callable[[], object]:
    """Creates a context through EGL, and returns the function that makes it current."""
    from OpenGL import EGL

    def attributes(*values: int) -> object:
        return (EGL.EGLint * (len(values) + 1))(*values, EGL.EGL_NONE)

    display = _egl_display()
    config = EGL.EGLConfig()
    count = EGL.EGLint()
    wanted = attributes(EGL.EGL_SURFACE_TYPE, EGL.EGL_PBUFFER_BIT, EGL.EGL_RENDERABLE_TYPE, EGL.EGL_OPENGL_BIT)
    EGL.eglChooseConfig(display, wanted, ctypes.pointer(config), 1, ctypes.pointer(count))
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    core = (EGL.EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT)
    version = (EGL.EGL_CONTEXT_MAJOR_VERSION, 4, EGL.EGL_CONTEXT_MINOR_VERSION, 1)
    context = EGL.eglCreateContext(display, config, EGL.EGL_NO_CONTEXT, attributes(*version, *core))
    if not context:
        raise RuntimeError("no 4.1 core context")
    return lambda: EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)


def _qt_context() -> Callable[[], object]:
    """Creates a context through Qt, and returns the function that makes it current."""
    from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext

    from aimscope_app.render.context import is_usable

    context = QOpenGLContext(QGuiApplication.instance())
    surface = QOffscreenSurface(None, QGuiApplication.instance())
    surface.create()
    if not (context.create() and is_usable(context)):
        raise RuntimeError("no 4.1 core context")
    return lambda: context.makeCurrent(surface)


def offscreen_context() -> Callable[[], object]:
    """Creates an OpenGL context with no window, and returns the function that makes it current.

    It starts Qt, for its fonts, if the window has not. Raises InputError if there is no OpenGL 4.1.
    """
    try:
        from PySide6.QtGui import QGuiApplication

        from aimscope_app.render.context import request_core_context

        if QGuiApplication.instance() is not None:
            return _qt_context()
        request_core_context()
        if not sys.platform.startswith("linux"):
            QGuiApplication(["Aimscope"])
            return _qt_context()
        # Qt's own windowless platform has no OpenGL.
        os.environ["PYOPENGL_PLATFORM"] = "egl"
        os.environ.pop("QT_QPA_PLATFORMTHEME", None)
        make_current = _egl_context()
        QGuiApplication(["Aimscope", "-platform", "offscreen"])
        return make_current
    except Exception as error:  # Missing libraries surface as import, attribute and EGL errors alike.
        cause = " ".join(str(error).split())[:120]
        raise input_error(f"{_NO_OPENGL} ({cause})", code="no-opengl") from None
