"""The plan of the level, as a widget that pans and zooms, and takes the player to what is clicked."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from aimscope.game.explain.overlay import marks
from aimscope.game.explain.overlay.marks import Overlay
from aimscope.geometry.transforms import Floats, Ints
from aimscope_app.model.plan import PinKind, PlanModel
from aimscope_app.model.reach import ReachModel
from aimscope_app.render.plan import PAPER, PlanArea, PlanParams
from aimscope_app.render.storeys import Storey
from aimscope_app.viewport.plan_marks import PIN_PIXELS, PlanPainter

_REDRAW_AFTER_MS = 150
_MARGIN_PIXELS = np.array((24, 36))
"""Beside and above what is framed. The legend and the scale lie there."""
_SMALLEST_FRAMED_CM = 600.0
_FINEST_CM_PER_PIXEL, _COARSEST_CM_PER_PIXEL = 0.2, 100_000.0
_ZOOM_PER_NOTCH = 1.3
_WHEEL_UNITS_A_NOTCH = 120
_PIXELS_A_KEY = 80
_PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_ZOOMS = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}
_CLIMBS = {Qt.Key.Key_PageUp: 1, Qt.Key.Key_PageDown: -1}
_PIXELS_FOR_A_LABEL = 36_000
_MOST_NAMED_INTERACTABLES = 60
"""Among more, a few names would be a random choice. They then show only under the pointer."""
_MOST_LABELS_TRIED = 40
_MOST_UNDER_THE_POINTER = 4


class _Picture(NamedTuple):
    """The level as it was drawn for one area."""

    image: QImage
    area: PlanArea
    storey: Storey | None
    subject: object
    """All that it depends on but the area."""


class PlanView(QWidget):
    """The level from above, with pins. While it moves it shows its last pictures, and it draws anew once it rests."""

    storey_changed = Signal()
    """Another storey is shown, or the list of storeys may have changed."""
    selection_clicked = Signal()
    """An interactable's pin was clicked, and it is now the selection."""

    def __init__(self, model: PlanModel, reach: ReachModel, draw: Callable[[PlanParams], QImage | None]) -> None:
        super().__init__()
        self._model = model
        self._session = model.session
        self._reach = reach
        self._draw = draw
        self.area = PlanArea(0.0, 0.0, 1.0, 1, 1)
        self.storey: Storey | None = None
        """None shows the level from the sky."""
        self.labels: list[str] = []
        """The texts of the labels on show."""
        self._shows_all = True
        """Whether it keeps the whole level in view, as it does until the user pans or zooms."""
        self._has_a_new_scene = True
        self._players_storey: Storey | None = None
        self._last_feet: object = None
        self._overview: _Picture | None = None
        self._detail: _Picture | None = None
        self._pointer: Floats | None = None
        self._pressed_at: QPointF | None = None
        self._dragged_from: QPointF | None = None
        self._redraw = QTimer(self, singleShot=True)
        self._redraw.timeout.connect(self.draw_level)
        self.setMouseTracking(True)
        self.setMinimumSize(160, 80)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Plan of the level")
        self._session.opened.connect(self._forget_the_scene)
        self._session.scene_shown.connect(self._note_new_scene)
        self._session.display.selection_changed.connect(self._reveal_the_selection)
        for signal in (self._session.picture_changed, model.pins_changed, reach.changed):
            signal.connect(self._follow)

    # What is shown

    @property
    def _is_in_use(self) -> bool:
        return self.isVisible() and self._session.is_open

    def _forget_the_scene(self) -> None:
        self._overview = self._detail = None
        self.storey = self._players_storey = self._last_feet = None
        self._shows_all = self._has_a_new_scene = True

    def _note_new_scene(self) -> None:
        self._has_a_new_scene = True
        self._follow()

    def _follow(self) -> None:
        """Catches up with the scene and the player, and asks for a new picture if the last is out of date."""
        if not self._is_in_use:
            return
        if self._has_a_new_scene:
            self._has_a_new_scene = False
            self._take_the_new_scene()
        self._follow_the_player()
        if not (self.is_settled or self._redraw.isActive()):
            self._redraw.start(_REDRAW_AFTER_MS if self._detail else 0)
        self.update()

    def _take_the_new_scene(self) -> None:
        """Keeps to the same storeys, whose heights an edit may have changed."""
        self.storey, self._players_storey = (
            storey and self._model.storey_at(storey.floor) for storey in (self.storey, self._players_storey)
        )
        if self._shows_all:
            self.area = self._whole_area()
        self.storey_changed.emit()

    def _follow_the_player(self) -> None:
        """Goes along when the player changes storey or leaves the area. Until then, the user's choice holds."""
        feet = self._model.feet
        if feet == self._last_feet:
            return
        self._last_feet = feet
        storey = self._model.storey_at(feet[2])
        if storey != self._players_storey:
            self._players_storey = storey
            self.show_storey(storey)
        if not self._shows_all:
            self._bring_into_view(np.array(feet))

    def _reveal_the_selection(self) -> None:
        if self._is_in_use and (box := self._selection_box()):
            middle = (box[0] + box[1]) / 2
            if self.storey and not self._is_on_the_storey(*box):
                self.show_storey(self._model.storey_at(middle[2]))
            self._bring_into_view(middle)

    def _is_on_the_storey(self, low: Floats, high: Floats) -> bool:
        return self.storey is None or bool(low[2] < self.storey.high and high[2] >= self.storey.low)

    def _selection_box(self) -> tuple[Floats, Floats] | None:
        world = self._session.world
        primitives = self._session.display.selected_primitives(world)
        return world.box_around(primitives) if primitives else None

    def _are_in_view(self, pixels: Floats) -> np.ndarray:
        return np.asarray(((pixels >= 0) & (pixels < (self.area.width, self.area.height))).all(axis=-1))

    def _bring_into_view(self, point: Floats) -> None:
        if not self._are_in_view(self.area.pixels_of(point)):
            self.move_to(self.area._replace(x=float(point[0]), y=float(point[1])))

    def _area_around(self, low: Floats, high: Floats) -> PlanArea:
        size = np.maximum(high[:2] - low[:2], _SMALLEST_FRAMED_CM)
        room = np.maximum((self.width(), self.height()) - 2 * _MARGIN_PIXELS, _MARGIN_PIXELS)
        x, y = ((low[:2] + high[:2]) / 2).tolist()
        return PlanArea(x, y, float((size / room).max()), self.width(), self.height())

    def _whole_area(self) -> PlanArea:
        """Returns the area that holds the level and its pins, or else the player."""
        corners = np.concatenate([self._model.pins.points[:, :2], np.reshape(self._model.outline or [], (-1, 2))])
        if not len(corners):
            corners = np.array([self._model.feet[:2]])
        return self._area_around(corners.min(axis=0), corners.max(axis=0))

    def show_all(self) -> None:
        """Brings the whole level into view."""
        if self._is_in_use:
            self.move_to(self._whole_area())
            self._shows_all = True

    def frame_selection(self) -> None:
        """Zooms to the selection, on its storey."""
        if self._is_in_use and (box := self._selection_box()):
            self.move_to(self._area_around(box[0] - _SMALLEST_FRAMED_CM, box[1] + _SMALLEST_FRAMED_CM))
            self._reveal_the_selection()

    def move_to(self, area: PlanArea) -> None:
        """Shows another area at once, from the pictures at hand. A new one is drawn when the area has come to rest."""
        self.area = area
        self._shows_all = False
        self._redraw.start(_REDRAW_AFTER_MS)
        self.update()

    def show_storey(self, storey: Storey | None) -> None:
        """Shows a storey, or with None the level from the sky."""
        if storey != self.storey:
            self.storey = storey
            self._redraw.start(0)
            self.storey_changed.emit()

    def climb(self, step: int) -> None:
        """Shows the next storey up, or with -1 down. Above the highest is the view from the sky."""
        choices = [*self._model.storeys, None]
        self.show_storey(choices[min(max(choices.index(self.storey) + step, 0), len(choices) - 1)])

    def zoom(self, notches: float, x: float, y: float) -> None:
        """Zooms in, or with negative notches out, so that what is at a pixel stays there."""
        area = self.area
        scale = min(max(area.cm_per_pixel / _ZOOM_PER_NOTCH**notches, _FINEST_CM_PER_PIXEL), _COARSEST_CM_PER_PIXEL)
        anchor_x, anchor_y = area.point_at(x, y)
        share = scale / area.cm_per_pixel
        middle = (anchor_x + (area.x - anchor_x) * share, anchor_y + (area.y - anchor_y) * share)
        self.move_to(PlanArea(*middle, scale, area.width, area.height))

    def pan(self, right: float, down: float) -> None:
        """Moves the area over the level by some pixels."""
        x, y = self.area.point_at(self.area.width / 2 + right, self.area.height / 2 + down)
        self.move_to(self.area._replace(x=x, y=y))

    # Drawing

    def _subject(self) -> object:
        session = self._session
        render_scene = session.loaded.render_scene
        looks = (session.display.layers.materials, render_scene.materials.revision, self.devicePixelRatioF())
        return id(render_scene), session.world.revision, self.storey, session.display.hidden, looks

    @property
    def is_settled(self) -> bool:
        """Returns whether the picture on show was drawn for this area, and of the scene as it is."""
        return self._detail is not None and (self._detail.area, self._detail.subject) == (self.area, self._subject())

    def _picture_of(self, area: PlanArea) -> _Picture | None:
        ratio = self.devicePixelRatioF()
        display = self._session.display
        size = (round(area.width * ratio), round(area.height * ratio))
        on_the_device = PlanArea(area.x, area.y, area.cm_per_pixel / ratio, *size)
        render_scene = self._session.loaded.render_scene
        image = self._draw(
            PlanParams(render_scene, on_the_device, self.storey, display.layers.materials, display.hidden, ratio)
        )
        return None if image is None else _Picture(image, area, self.storey, self._subject())

    def draw_level(self) -> None:
        """Draws the level for the area on show, unless that is done."""
        if not self._is_in_use or self.is_settled:
            return
        self._detail = self._picture_of(self.area)
        if self._shows_all:
            self._overview = self._detail
        self.update()

    def _paint_level(self, painter: QPainter) -> None:
        """Paints the last picture where it now belongs, and around it that of the whole level."""
        painter.fillRect(self.rect(), QColor.fromRgbF(*PAPER))
        pictures = [self._detail]
        overview = self._overview
        if overview and overview is not self._detail and overview.storey == self.storey and not self.is_settled:
            pictures.insert(0, overview)
        for picture in filter(None, pictures):
            corners = (picture.area.point_at(0, 0), picture.area.point_at(picture.area.width, picture.area.height))
            first, last = self.area.pixels_of(corners)
            painter.drawImage(QRectF(QPointF(*first), QPointF(*last)), picture.image)

    def _pins_in_view(self) -> tuple[Ints, Floats]:
        """Returns the indices of the pins that are on this storey and in the area, and their pixels."""
        points = self._model.pins.points
        pixels = self.area.pixels_of(points)
        is_shown = self._are_in_view(pixels)
        if self.storey:
            is_shown &= self.storey.holds(points[:, 2])
        return np.flatnonzero(is_shown), pixels[is_shown]

    def pins_at(self, pixel: Floats | None) -> list[int]:
        """Returns the indices of the pins under a pixel: the nearest first, and of those in one place the top one."""
        if pixel is None or not self._is_in_use:
            return []
        indices, pixels = self._pins_in_view()
        distances = np.linalg.norm(pixels - pixel, axis=1).round()
        near = np.flatnonzero(distances <= PIN_PIXELS / 2)
        order = np.lexsort((-self._model.pins.kinds[indices[near]], distances[near]))
        return list(indices[near[order]][:_MOST_UNDER_THE_POINTER].tolist())

    def _paint_labels(self, painter: PlanPainter, indices: Ints, route: Overlay | None) -> None:
        """Labels the selection, the route's steps, and the pins that matter most while there is room."""
        pins = self._model.pins
        selection = self._session.display.selection
        named_places = set()
        if selection and (box := self._selection_box()) and self._is_on_the_storey(*box):
            pixel = self.area.pixels_of((box[0] + box[1]) / 2)
            if self._are_in_view(pixel):
                painter.draw_label(selection.actor, pixel, marks.SELECTION, is_forced=True)
        left = self.width() * self.height() // _PIXELS_FOR_A_LABEL
        for label in route.labels[:left] if route else ():
            pixel = self.area.pixels_of(label.anchor)
            if label.text != "Start" and (self.storey is None or self.storey.holds(label.anchor[2])):
                left -= painter.draw_label(label.text, pixel, label.color)
        is_an_interactable = pins.kinds[indices] == PinKind.INTERACTABLE
        if is_an_interactable.sum() > _MOST_NAMED_INTERACTABLES:
            indices = indices[~is_an_interactable]
        for index in indices[::-1][:_MOST_LABELS_TRIED].tolist():
            place = tuple(pins.points[index].round())
            text = self._model.text_of(index)
            if left > 0 and place not in named_places and not (selection and text == selection.actor):
                named_places.add(place)
                left -= painter.draw_pin_label(text, self.area.pixels_of(place), PinKind(pins.kinds[index]))

    def _paint_marks(self, painter: PlanPainter) -> None:
        """Paints the route, the pins, the player and the labels."""
        session = self._session
        pins = self._model.pins
        indices, pixels = self._pins_in_view()
        route = self._reach.overlay or session.display.finding_marks
        if route:
            painter.draw_route(route, self.storey)
        if (box := self._selection_box()) and self._is_on_the_storey(*box):
            painter.draw_selection(*box)
        painter.draw_pins(pins.kinds[indices], pixels)
        feet = self._model.feet
        painter.draw_player(
            self.area.pixels_of(feet),
            session.state.view.rotation[1],
            session.world.scene.player.fov_degrees,
            session.state.settings.radius_cm,
            is_here=self.storey is None or bool(self.storey.holds(feet[2])),
        )
        painter.draw_legend(np.unique(pins.kinds[indices]).tolist())
        painter.draw_scale()
        self._paint_labels(painter, indices, route)
        for index in self.pins_at(self._pointer):
            if (text := self._model.text_of(index)) not in painter.labels:
                pixel = self.area.pixels_of(pins.points[index])
                painter.draw_pin_label(text, pixel, PinKind(pins.kinds[index]), is_forced=True)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints the level's picture and the marks over it."""
        with QPainter(self) as painter:
            if not self._session.is_open:
                painter.fillRect(self.rect(), QColor.fromRgbF(*PAPER))
                return
            self._paint_level(painter)
            plan_painter = PlanPainter(painter, self.area, self.devicePixelRatioF())
            self._paint_marks(plan_painter)
            self.labels = plan_painter.labels

    # Events

    def showEvent(self, event: QShowEvent) -> None:
        """Catches up with all that has happened while it was hidden."""
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Keeps the whole level in view if it was, and else the middle and the scale."""
        self.area = self.area._replace(width=self.width(), height=self.height())
        if self._shows_all:
            self.show_all()
        self._follow()

    def _point_at(self, pixel: Floats | None) -> None:
        """Notes where the pointer rests, and repaints only if that opens or shuts a label."""
        before = self.pins_at(self._pointer)
        self._pointer = pixel
        if (under := self.pins_at(pixel)) != before:
            self.update()
        self.setCursor(Qt.CursorShape.PointingHandCursor if under else Qt.CursorShape.ArrowCursor)

    def enterEvent(self, event: QEvent) -> None:
        """Takes the keyboard focus when the pointer comes in, unless the user is typing."""
        if not isinstance(QApplication.focusWidget(), QLineEdit | QAbstractSpinBox):
            self.setFocus()

    def leaveEvent(self, event: QEvent) -> None:
        """Shuts the labels that the pointer had opened."""
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Begins a click, or a drag with any button."""
        self._pressed_at = self._dragged_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Drags the plan, or opens the labels under the pointer."""
        position = event.position()
        if not (event.buttons() and self._dragged_from is not None):
            self._point_at(np.array((position.x(), position.y())))
            return
        moved = self._dragged_from - position
        if self._pressed_at is None or moved.manhattanLength() >= QApplication.startDragDistance():
            self._pressed_at = self._pointer = None
            self._dragged_from = position
            self.pan(moved.x(), moved.y())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Goes to what was clicked, unless the press became a drag."""
        clicked = self._pressed_at
        self._pressed_at = self._dragged_from = None
        if clicked is not None and event.button() == Qt.MouseButton.LeftButton:
            self._go_to(clicked.x(), clicked.y())

    def _go_to(self, x: float, y: float) -> None:
        if not self._session.is_open:
            return
        pins = self.pins_at(np.array((x, y)))
        if not pins:
            self._model.go_to_place(*self.area.point_at(x, y), self.storey)
        elif self._model.go_to_pin(pins[0]):
            self.selection_clicked.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zooms about the pointer."""
        self.zoom(event.angleDelta().y() / _WHEEL_UNITS_A_NOTCH, event.position().x(), event.position().y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Pans, zooms, changes storey, shows all, or goes to the middle. Any other key is left to the window."""
        key = Qt.Key(event.key())
        middle = (self.width() / 2, self.height() / 2)
        if not self._session.is_open:
            event.ignore()
        elif key in _PANS:
            right, down = _PANS[key]
            self.pan(right * _PIXELS_A_KEY, down * _PIXELS_A_KEY)
        elif key in _ZOOMS:
            self.zoom(_ZOOMS[key], *middle)
        elif key in _CLIMBS:
            self.climb(_CLIMBS[key])
        elif key == Qt.Key.Key_Home:
            self.show_all()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._go_to(*middle)
        else:
            event.ignore()
