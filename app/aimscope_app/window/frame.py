"""The middle of the window, which puts the views and the panels where `room.py` says."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from aimscope_app.panels.banner import Banner
from aimscope_app.panels.scene_panel import ScenePanel
from aimscope_app.window.panel_tabs import PanelTabs
from aimscope_app.window.room import DIVIDER, Layout, Needs, share_out, side_width

_SMALLEST = QSize(720, 360)


class Divider(QWidget):
    """A line between two parts of the window, which can be dragged."""

    dragged = Signal(QPoint)
    """With the pointer's position in the divider's parent."""

    def __init__(self, cursor: Qt.CursorShape, on_drag: Callable[[QPoint], None], parent: QWidget) -> None:
        super().__init__(parent)
        self.setCursor(cursor)
        self.dragged.connect(on_drag)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Takes the press, so that the moves which follow come here."""
        event.accept()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Emits `dragged`. Qt sends moves only while a button is down."""
        self.dragged.emit(self.mapToParent(event.position().toPoint()))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draws the line."""
        QPainter(self).fillRect(self.rect(), self.palette().button())


class Frame(QWidget):
    """Holds every view and panel. It has no Qt layout, so no panel's contents can take room from the views."""

    def __init__(
        self,
        *,
        banner: Banner,
        pages: QStackedWidget,
        answer: QWidget,
        drawer: PanelTabs,
        notes: ScenePanel,
        side_tabs: QWidget,
        edit: QWidget,
    ) -> None:
        super().__init__()
        self.chosen = Layout()
        """Call `arrange` after changing it."""
        self._banner = banner
        self._pages = pages
        self._drawer = drawer
        self._notes = notes
        self.drawer_divider = Divider(Qt.CursorShape.SplitVCursor, self._drag_drawer, self)
        self.side_divider = Divider(Qt.CursorShape.SplitHCursor, self._drag_side, self)
        self.edit_divider = Divider(Qt.CursorShape.SplitVCursor, self._drag_edit, self)
        self._parts: dict[str, QWidget] = {
            "views": pages,
            "answer": answer,
            "drawer": drawer.stack,
            "bar": drawer.bar,
            "drawer_divider": self.drawer_divider,
            "side_divider": self.side_divider,
            "notes": notes,
            "side_tabs": side_tabs,
            "edit_divider": self.edit_divider,
            "edit": edit,
        }
        """By their fields in Places. The banner is not among them, since it shows and hides itself."""
        for widget in (banner, *self._parts.values()):
            widget.setParent(self)
        banner.hide()
        self.setMinimumSize(_SMALLEST)
        for signal in (banner.changed, pages.currentChanged, drawer.changed, notes.changed):
            signal.connect(self.arrange)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Shares the new size out."""
        self.arrange()

    def arrange(self) -> None:
        """Gives each part its place, and hides those that have none."""
        if self._pages.currentIndex():
            self._give_all_to_the_page()
            return
        window = self.window().size()
        side = side_width(window, self.chosen)
        needs = Needs(
            banner=0 if self._banner.isHidden() else self._banner.height_for(self.width() - side - DIVIDER),
            bar=self._drawer.bar.sizeHint().height(),
            notes=self._notes.height_for(side),
            is_drawer_open=not self._drawer.is_folded,
        )
        places = share_out(window, self.size().expandedTo(_SMALLEST), self.chosen, needs)
        self._banner.setGeometry(places.banner)
        for name, widget in self._parts.items():
            place: QRect = getattr(places, name)
            if not place.isEmpty():
                widget.setGeometry(place)
            widget.setVisible(not place.isEmpty())

    def _give_all_to_the_page(self) -> None:
        """Hides every panel, and gives the page on show all that the banner leaves."""
        top = 0 if self._banner.isHidden() else self._banner.height_for(self.width())
        self._banner.setGeometry(0, 0, self.width(), top)
        self._pages.setGeometry(self.rect().adjusted(0, top, 0, 0))
        for widget in self._parts.values():
            widget.setVisible(widget is self._pages)

    def _drag_drawer(self, position: QPoint) -> None:
        self.chosen.drawer_height = max(self._drawer.bar.y() - position.y(), 1)
        self.arrange()

    def _drag_side(self, position: QPoint) -> None:
        self.chosen.side_width = self.width() - position.x()
        self.arrange()

    def _drag_edit(self, position: QPoint) -> None:
        self.chosen.edit_percent = 100 - 100 * position.y() // self.height()
        self.arrange()
