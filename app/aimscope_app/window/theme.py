"""The window's looks: the same on every system, and dark like the editor beside it."""

from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from aimscope.bundled import RESOURCES
from aimscope_app.panels.widgets import CHANGED
from aimscope_app.render.text import font_family

_ROLE = QPalette.ColorRole
_COLORS = {
    _ROLE.Window: "#252932",
    _ROLE.Base: "#1b1e25",
    _ROLE.AlternateBase: "#20242c",
    _ROLE.WindowText: "#e3e6ec",
    _ROLE.Text: "#e3e6ec",
    _ROLE.ButtonText: "#e3e6ec",
    _ROLE.BrightText: "#ffffff",
    _ROLE.PlaceholderText: "#9ba4b5",
    _ROLE.Highlight: "#2f6fc4",
    _ROLE.Link: "#7db4ff",
    _ROLE.Accent: "#2f6fc4",
    _ROLE.HighlightedText: "#ffffff",
    _ROLE.ToolTipBase: "#1b1e25",
    _ROLE.ToolTipText: "#e3e6ec",
}


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    palette = QPalette(QColor("#363c49"), QColor(_COLORS[_ROLE.Window]))
    for role, color in _COLORS.items():
        palette.setColor(role, QColor(color))
    for role in (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#707888"))
    application.setPalette(palette)
    font = QFont(font_family())
    font.setPixelSize(13)
    application.setFont(font)
    sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(icons=(RESOURCES / "icons").as_posix(), changed=CHANGED))
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "aimscope.svg")))
