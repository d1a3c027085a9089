"""The window's looks: the same on every system, and dark like the editor beside it unless the user chooses."""

from functools import cache
from string import Template

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QImageReader, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QTreeWidget

from aimscope.bundled import RESOURCES
from aimscope_app.panels.text_colors import TextColor, is_dark, renew_text_colors
from aimscope_app.render.text import font_family
from aimscope_app.window.icons import FileDialogArrows

THEME_KEY, DEFAULT_THEME = "view/theme", "Dark"
THEMES = {"System": Qt.ColorScheme.Unknown, "Light": Qt.ColorScheme.Light, "Dark": Qt.ColorScheme.Dark}

_ROLE = QPalette.ColorRole
# Each pair is the dark theme's and the light one's.
_COLORS = {
    _ROLE.Window: ("#252932", "#eceef2"),
    _ROLE.Button: ("#363c49", "#dfe2e8"),
    _ROLE.Base: ("#1b1e25", "#ffffff"),
    _ROLE.AlternateBase: ("#20242c", "#f4f6f9"),
    _ROLE.WindowText: TextColor.PLAIN.value,
    _ROLE.Text: TextColor.PLAIN.value,
    _ROLE.ButtonText: TextColor.PLAIN.value,
    _ROLE.BrightText: ("#ffffff", "#000000"),
    _ROLE.PlaceholderText: TextColor.QUIET.value,
    _ROLE.Highlight: ("#2f6fc4", "#2f6fc4"),
    _ROLE.Link: TextColor.LINK.value,
    _ROLE.Accent: ("#2f6fc4", "#2f6fc4"),
    _ROLE.HighlightedText: ("#ffffff", "#ffffff"),
    _ROLE.ToolTipBase: ("#1b1e25", "#ffffff"),
    _ROLE.ToolTipText: TextColor.PLAIN.value,
}
_DISABLED_TEXT = ("#707888", "#878e9b")
_SHEET_COLORS = {
    "changed": TextColor.CHANGED.value,
    "error": ("#5a2226", "#fbd5d5"),
    "warning": ("#4d3d1a", "#fbe9b7"),
    "news": ("#1f3a5a", "#d3e5fb"),
    "radio": ("#4a5262", "#aab1bd"),
}
_ICON_SIZES = (16, 24, 32, 48, 64, 256)


def _icon() -> QIcon:
    """As pixels, since a window manager is sent only the sizes that an icon lists."""
    icon = QIcon()
    for size in _ICON_SIZES:
        reader = QImageReader(str(RESOURCES / "icons" / "aimscope.svg"))
        reader.setScaledSize(QSize(size, size))
        icon.addPixmap(QPixmap.fromImage(reader.read()))
    return icon


class _Looks:
    """The chosen theme, which it applies again when the system's colours change."""

    def __init__(self, application: QApplication) -> None:
        self._application, self._theme = application, DEFAULT_THEME
        application.setStyle("Fusion")
        font = QFont(font_family())
        font.setPixelSize(13)
        application.setFont(font)
        application.setWindowIcon(_icon())
        FileDialogArrows(application)
        application.styleHints().colorSchemeChanged.connect(lambda _: self._paint())

    def choose(self, theme: str) -> None:
        self._theme = theme
        self._application.styleHints().setColorScheme(THEMES[theme])  # For the title bar.
        self._paint()

    def _paint(self) -> None:
        application = self._application
        scheme = application.styleHints().colorScheme() if self._theme == "System" else THEMES[self._theme]
        dark = scheme == Qt.ColorScheme.Dark
        if application.styleSheet() and dark == is_dark():
            return
        side = 0 if dark else 1
        palette = QPalette(QColor(_COLORS[_ROLE.Button][side]), QColor(_COLORS[_ROLE.Window][side]))
        for role, colors in _COLORS.items():
            palette.setColor(role, QColor(colors[side]))
        for role in (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(_DISABLED_TEXT[side]))
        application.setPalette(palette)
        sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
        shades = {name: colors[side] for name, colors in _SHEET_COLORS.items()}
        application.setStyleSheet(sheet.substitute(shades, font=font_family(), icons=(RESOURCES / "icons").as_posix()))
        for widget in application.allWidgets():
            if isinstance(widget, QTreeWidget):
                renew_text_colors(widget)


@cache
def _looks() -> _Looks:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return _Looks(application)


def apply_theme(theme: str = DEFAULT_THEME) -> None:
    """Needs a QApplication. Open windows follow at once."""
    _looks().choose(theme)
