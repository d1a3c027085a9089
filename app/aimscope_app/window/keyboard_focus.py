"""Getting round the window by keyboard, and seeing where the keys go."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QMenuBar, QScrollArea, QStackedWidget, QWidget
from shiboken6 import isValid

from aimscope_app.panels.text_colors import TextColor

_RING_WIDTH = 2
_FOLLOW_MS = 80
_SMALL_CONTROL_HEIGHT = 40
_KEYS = (QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride)
_KEYS_BETWEEN_FIELDS = (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
_MODIFIER_KEYS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta)
_POINTER = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.Enter)


def is_a_text_field(widget: QWidget | None) -> bool:
    """Returns whether a widget is one that takes typed letters."""
    return isinstance(widget, QLineEdit | QAbstractSpinBox)


def _stack_of(widget: QWidget | None) -> QWidget | None:
    while widget and not isinstance(widget, QStackedWidget):
        widget = widget.parentWidget()
    return widget


def is_in_a_page(widget: QWidget) -> bool:
    """Returns whether a widget lies in one of the pages that tabs choose among."""
    return _stack_of(widget) is not None


def _holds(area: QWidget, widget: QWidget) -> bool:
    return widget is area or area.isAncestorOf(widget)


def tab_stops(area: QWidget, among: list[QWidget] | None = None) -> list[QWidget]:
    """Returns the widgets of an area at which Tab may stop, shown or not, in the order in which it does now.

    `among` has those of the whole window, if they are known.
    """
    if among is None:
        among = []
        window = area.window()
        widget = window.nextInFocusChain()
        while widget is not None and widget is not window:
            if widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value and not widget.focusProxy():
                among.append(widget)
            widget = widget.nextInFocusChain()
    return [widget for widget in among if _holds(area, widget)]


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
        """Gives the focus to the view if it has left a hidden or disabled control for another panel or a text field."""
        if not (old and new and isValid(old) and old.window() is self._window is new.window()):
            return
        if old.isVisible() and old.isEnabled():
            return
        stack = _stack_of(new)
        stays_in_its_panel = stack is not None and stack is _stack_of(old)
        if is_a_text_field(new) or not stays_in_its_panel:
            self._view().setFocus()


class KeyRouter(QObject):
    """A filter for the native window, which sends keys to the view under the pointer unless the user is typing.

    Typing ends with Enter, although the field keeps the focus. In a `lasting` one, such as the console, it goes on.
    """

    def __init__(self, window: QWidget, views: Sequence[QWidget], lasting: Sequence[QWidget]) -> None:
        super().__init__(window)
        self._views = views
        self._lasting = lasting
        self._has_finished_typing = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Gives the focus to the view under the pointer just before a key goes to a field that is done with."""
        if event.type() == QEvent.Type.MouseButtonPress:
            self._has_finished_typing = False
        elif isinstance(event, QKeyEvent) and event.type() in _KEYS and event.key() not in _MODIFIER_KEYS:
            self._route(event.key())
        return False

    def _route(self, key: int) -> None:
        field = QApplication.focusWidget()
        is_in_a_field = is_a_text_field(field) and field not in self._lasting
        is_enter = key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_in_a_field and self._has_finished_typing and not is_enter and key not in _KEYS_BETWEEN_FIELDS:
            for view in self._views:
                if view.underMouse():
                    view.setFocus()
        self._has_finished_typing = is_in_a_field and is_enter


class FocusRing(QWidget):
    """One frame for every kind of control, shown when a key has moved the focus. It filters the native window."""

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
