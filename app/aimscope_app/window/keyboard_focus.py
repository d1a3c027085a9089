"""Getting round the window by keyboard, and seeing where the keys go."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QApplication, QDockWidget, QMenuBar, QScrollArea, QTabBar, QWidget
from shiboken6 import isValid

from aimscope_app.panels.text_colors import TextColor

_RING_WIDTH = 2
_FOLLOW_MS = 80
_KEYS = (QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride)
_POINTER = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.Enter)


def tab_stops(area: QWidget) -> list[QWidget]:
    """What Tab may stop at in it, shown or not, in the order in which it does now."""
    stops, widget = [], area.window().nextInFocusChain()
    while widget is not None and widget is not area.window():
        inside = widget is area or area.isAncestorOf(widget)
        if inside and widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value and not widget.focusProxy():
            stops.append(widget)
        widget = widget.nextInFocusChain()
    return stops


def enter(area: QWidget) -> bool:
    """Gives the keys to its first control. False if it has none on show."""
    stops = [stop for stop in tab_stops(area) if stop.isVisible() and stop.isEnabled()]
    if stops:
        min(stops, key=lambda stop: isinstance(stop, QScrollArea)).setFocus(Qt.FocusReason.TabFocusReason)
    return bool(stops)


def go_round(areas: list[QWidget], step: int) -> None:
    """To the next area that can take the keys, or with -1 to the one before."""
    focused = QApplication.focusWidget()
    here = next((i for i, area in enumerate(areas) if focused and (area is focused or area.isAncestorOf(focused))), -1)
    for distance in range(1, len(areas) + 1):
        if enter(areas[(here + step * distance) % len(areas)]):
            return


class FocusFallback(QObject):
    """When the control that has the keys goes away, they go to a view, and not to whatever Tab would reach next."""

    def __init__(self, window: QWidget, view: Callable[[], QWidget]) -> None:
        super().__init__(window)
        self._window, self._view = window, view
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_moved)

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        if not (old and new and isValid(old) and old.window() is self._window is new.window()):
            return
        stays_in_its_panel = (
            _dock_of(new) is not None and _dock_of(new) is _dock_of(old) and not isinstance(new, QTabBar)
        )
        if not (old.isVisible() and old.isEnabled()) and not stays_in_its_panel:
            self._view().setFocus()


def _dock_of(widget: QWidget | None) -> QWidget | None:
    while widget and not isinstance(widget, QDockWidget):
        widget = widget.parentWidget()
    return widget


class FocusRing(QWidget):
    """One frame for every kind of control, shown when a key has moved the focus."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._by_key = False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        # Scrolling and layouts move a control without telling it.
        self._follow = QTimer(self, interval=_FOLLOW_MS)
        self._follow.timeout.connect(self._place)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_moved)

    def watch_input(self) -> None:
        """Once the window is on the screen."""
        self.window().windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _KEYS or event.type() in _POINTER:
            self._by_key = event.type() in _KEYS
        if event.type() == QEvent.Type.MouseButtonPress:
            self._put_away()
        return False

    def _put_away(self) -> None:
        self._follow.stop()
        self.hide()

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        if self._by_key and old is not None and not isinstance(new, QMenuBar):
            self._follow.start()
            self._place()
        else:
            self._put_away()

    def _place(self) -> None:
        control, window = QApplication.focusWidget(), self.window()
        if control is None or control.window() is not window:
            self._put_away()
            return
        box = QRect(control.mapTo(window, QPoint()), control.size())
        if control.height() < 40:  # Outside a small control, whose text it would touch.
            box.adjust(-3, -2, 3, 2)
        box &= window.rect()
        if box != self.geometry() or self.isHidden():
            self.setGeometry(box)
            inside = self.rect().adjusted(_RING_WIDTH, _RING_WIDTH, -_RING_WIDTH, -_RING_WIDTH)
            self.setMask(QRegion(self.rect()).subtracted(QRegion(inside)))
            self.raise_()
            self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        QPainter(self).fillRect(self.rect(), TextColor.LINK.color)
