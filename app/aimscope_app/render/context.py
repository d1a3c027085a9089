"""The OpenGL context that the renderer needs."""

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QOpenGLContext, QSurfaceFormat

_VERSION = (4, 1)
NO_OPENGL = (
    "Aimscope draws with OpenGL 4.1, which this display does not offer. Update the graphics driver;"
    " on Debian or Ubuntu, install libgl1, libegl1 and libgl1-mesa-dri."
)


def request_core_context() -> None:
    """Call it before the application exists."""
    surface = QSurfaceFormat()
    surface.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    surface.setVersion(*_VERSION)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    QSurfaceFormat.setDefaultFormat(surface)
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)


def is_usable(context: QOpenGLContext | None) -> bool:
    if context is None or not context.isValid():
        return False
    return (context.format().majorVersion(), context.format().minorVersion()) >= _VERSION
