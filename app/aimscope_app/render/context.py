"""The OpenGL context that the renderer needs."""

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QOpenGLContext, QSurfaceFormat

_VERSION = (4, 1)
NO_OPENGL = (
    "Aimscope draws with OpenGL 4.1, which this display does not offer.\n\n"
    "Update the graphics driver. No graphics card is needed: on Windows without one, or over Remote Desktop, install"
    " Mesa3D; on Debian or Ubuntu, install libgl1, libegl1 and libgl1-mesa-dri, and set LIBGL_ALWAYS_SOFTWARE=1 if the"
    " card is too old.\n\n"
    'Meanwhile "aimscope resolve", "aimscope lint" and checks without screenshots need no OpenGL.'
)


def request_core_context() -> None:
    """Asks Qt for shared OpenGL core contexts. Call it before the application exists."""
    QCoreApplication.setApplicationName("aimscope")  # Qt keeps its shader cache under this name.
    surface = QSurfaceFormat()
    surface.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    surface.setVersion(*_VERSION)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    QSurfaceFormat.setDefaultFormat(surface)
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)


def is_usable(context: QOpenGLContext | None) -> bool:
    """Returns whether a context is valid and has the OpenGL version that the renderer needs."""
    if context is None or not context.isValid():
        return False
    return (context.format().majorVersion(), context.format().minorVersion()) >= _VERSION
