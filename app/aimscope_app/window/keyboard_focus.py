"""Getting round the window by keyboard, and seeing where the keys go."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QApplication, QDockWidget, QMenuBar, QScrollArea, QTabBar, QWidget
from shiboken6 import isValid

from aimscope_app.panels.text_colors import TextColor

_RING_WIDTH = 2
_FOLLOW_MS = 80
_SMALL_CONTROL_HEIGHT = 40
_KEYS = (QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride)
_POINTER = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.Enter)


def _holds(area: QWidget, widget: QWidget) -> bool:
    return widget is area or area.isAncestorOf(widget)


def tab_stops(area: QWidget) -> list[QWidget]:
    """Returns the widgets of an area at which Tab may stop, shown or not, in the order in which it does now."""
    stops = []
    widget = area.window().nextInFocusChain()
    while widget is not None and widget is not area.window():
        takes_tab = bool(widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value)
        if _holds(area, widget) and takes_tab and not widget.focusProxy():
            stops.append(widget)
        widget = widget.nextInFocusChain()
    return stops


def enter(area: QWidget) -> bool:
    """Gives the keyboard focus to an area's first control on show, and returns whether there is one."""
    stops = [stop for stop in tab_stops(area) if stop.isVisible() and stop.isEnabled()]
    if not stops:
        return False
    controls = [stop for stop in stops if not isinstance(stop, QScrollArea)]
    first = controls[0] if controls else stops[0]
    first.setFocus(Qt.FocusReason.TabFocusReason)
    return True


def go_round(areas: list[QWidget], step: int) -> None:
    """Gives the keyboard focus to the next area that can take it, or with -1 to the one before, in a ring."""
    focused = QApplication.focusWidget()
    holding_the_focus = [index for index, area in enumerate(areas) if focused and _holds(area, focused)]
    here = holding_the_focus[0] if holding_the_focus else -1
    for distance in range(1, len(areas) + 1):
        if enter(areas[(here + step * distance) % len(areas)]):
            return


class FocusFallback(QObject):
    """When the control that has the keys goes away, they go to a view, and not to whatever Tab would reach next."""

    def __init__(self, window: QWidget, view: Callable[[], QWidget]) -> None:
        super().__init__(window)
        self._window = window
        self._view = view
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_moved)

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        """Gives the focus to the view if it has left a hidden or disabled control for another panel."""
        if not (old and new and isValid(old) and old.window() is self._window is new.window()):
            return
        if old.isVisible() and old.isEnabled():
            return
        dock = _dock_of(new)
        stays_in_its_panel = dock is not None and dock is _dock_of(old) and not isinstance(new, QTabBar)
        if not stays_in_its_panel:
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
        """Starts watching whether keys or the pointer are in use. Call it once the window is on the screen."""
        self.window().windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Notes whether the last input came from a key, and hides the ring on a click."""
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
        """Lays the ring around the control that has the focus, or hides it if that is in another window."""
        control = QApplication.focusWidget()
        window = self.window()
        if control is None or control.window() is not window:
            self._put_away()
            return
        box = QRect(control.mapTo(window, QPoint()), control.size())
        if control.height() < _SMALL_CONTROL_HEIGHT:  # Outside a small control, whose text it would touch.
            box.adjust(-3, -2, 3, 2)
        box &= window.rect()
        if box != self.geometry() or self.isHidden():
            self.setGeometry(box)
            inside = self.rect().adjusted(_RING_WIDTH, _RING_WIDTH, -_RING_WIDTH, -_RING_WIDTH)
            self.setMask(QRegion(self.rect()).subtracted(QRegion(inside)))
            self.raise_()
            self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Fills the widget, of which its mask leaves only the ring."""
        QPainter(self).fillRect(self.rect(), TextColor.LINK.color)
