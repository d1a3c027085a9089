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

THEME_KEY = "view/theme"
DEFAULT_THEME = "Dark"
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
_FONT_PIXELS = 13


def _icon() -> QIcon:
    """Returns the application's icon as pixels, since a window manager is sent only the sizes that an icon lists."""
    icon = QIcon()
    for size in _ICON_SIZES:
        reader = QImageReader(str(RESOURCES / "icons" / "aimscope.svg"))
        reader.setScaledSize(QSize(size, size))
        icon.addPixmap(QPixmap.fromImage(reader.read()))
    return icon


def _shade(colors: tuple[str, str], dark: bool) -> str:
    on_dark, on_light = colors
    return on_dark if dark else on_light


def _palette(dark: bool) -> QPalette:
    colors = {role: QColor(_shade(pair, dark)) for role, pair in _COLORS.items()}
    palette = QPalette(colors[_ROLE.Button], colors[_ROLE.Window])
    for role, color in colors.items():
        palette.setColor(role, color)
    for role in (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(_shade(_DISABLED_TEXT, dark)))
    return palette


def _style_sheet(dark: bool) -> str:
    sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
    colors = {name: _shade(pair, dark) for name, pair in _SHEET_COLORS.items()}
    return sheet.substitute(colors, font=font_family(), icons=(RESOURCES / "icons").as_posix())


class _Looks:
    """The chosen theme, which it applies again when the system's colours change."""

    def __init__(self, application: QApplication) -> None:
        self._application = application
        self._theme = DEFAULT_THEME
        application.setStyle("Fusion")
        font = QFont(font_family())
        font.setPixelSize(_FONT_PIXELS)
        application.setFont(font)
        application.setWindowIcon(_icon())
        FileDialogArrows(application)
        application.styleHints().colorSchemeChanged.connect(lambda _: self._paint())

    def choose(self, theme: str) -> None:
        self._theme = theme
        self._application.styleHints().setColorScheme(THEMES[theme])  # For the title bar.
        self._paint()

    def _paint(self) -> None:
        """Gives the application the dark or the light colours, unless it has them already."""
        application = self._application
        scheme = application.styleHints().colorScheme() if self._theme == "System" else THEMES[self._theme]
        dark = scheme == Qt.ColorScheme.Dark
        if application.styleSheet() and dark == is_dark():
            return
        application.setPalette(_palette(dark))
        application.setStyleSheet(_style_sheet(dark))
        for widget in application.allWidgets():
            if isinstance(widget, QTreeWidget):
                renew_text_colors(widget)


@cache
def _looks() -> _Looks:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return _Looks(application)


def apply_theme(theme: str = DEFAULT_THEME) -> None:
    """Gives the application one of THEMES. Open windows follow at once. It needs a QApplication."""
    _looks().choose(theme)
