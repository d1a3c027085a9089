"""Turns one view's keys and mouse into camera movement, with the habits of Unreal's editor."""

from collections.abc import Callable

from PySide6.QtCore import QElapsedTimer, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from aimscope.checks.steps import Press, Release
from aimscope.geometry.transforms import ZERO, Pose, Stance, along, axes
from aimscope.navigation.movement import WALKING_SPEED_CM_S
from aimscope.scene.pose_override import PoseOverride
from aimscope_app.model.session import LONGEST_FRAME_S
from aimscope_app.viewport.bindings import HOLD_CROUCH, INTERACT, JUMP, MOVEMENT, TOGGLE_CROUCH, TURNING, key_of
from aimscope_app.viewport.flight import Glide, heading, orbited, turned
from aimscope_app.viewport.pointer import Pointer
from aimscope_app.viewport.rigs import Rig

_BUTTON = Qt.MouseButton
_CONTROL = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier
_TURN_PIXELS_PER_S = 220.0
_SECONDS_PER_PIXEL = 0.003
_SECONDS_PER_NOTCH = 0.1
_UP_AND_DOWN = {key for key, direction in MOVEMENT.items() if direction[2]}


class Navigator(QObject):
    """The input state of one view: the keys and buttons that are down, and the flying speed."""

    clicked = Signal(QPointF)
    right_clicked = Signal(QPointF)
    playing_changed = Signal(bool)
    speed_changed = Signal(float)

    def __init__(self, view: QWidget, rig: Rig, pose: Callable[[], Pose]) -> None:
        super().__init__(view)
        self._view, self._rig, self._pose, self._session = view, rig, pose, rig.session
        self._held: set[int] = set()
        self._buttons = _BUTTON.NoButton
        self._orbit_distance_cm = 0.0
        self._has_flown = False
        self._pointer = Pointer(view)
        self._glide = Glide()
        self._stopwatch = QElapsedTimer()
        self._stopwatch.start()
        self.playing = False
        self._session.frame_began.connect(self._catch_up)

    def set_playing(self, playing: bool) -> None:
        if playing == self.playing or not self._session.is_open:
            return
        placed = self._session.loaded.walker.place(self._pose()) if playing else None
        self.playing = playing = placed is not None
        if placed:
            self._view.setFocus()
            self._view.grabMouse(Qt.CursorShape.BlankCursor)
            self._pointer.begin(None)
            self._rig.move_to(placed)
        else:
            self._view.releaseMouse()
            self._pointer.end()
        self.playing_changed.emit(playing)

    def let_go(self) -> None:
        """The releases of held keys will go elsewhere now."""
        self._held.clear()

    def claims(self, event: QKeyEvent) -> bool:
        """Whether a key is the view's, although a shortcut has it. In Play, Ctrl crouches and so triggers none."""
        if self.playing and (event.modifiers() & _CONTROL or event.key() in (JUMP, TOGGLE_CROUCH)):
            return True
        return not event.modifiers() and key_of(event) in MOVEMENT

    def _toggle_crouch(self) -> None:
        session = self._session
        if self.playing:
            session.loaded.walker.wants_to_crouch ^= True
        elif session.is_open and (pawn := session.world.scene.player.pawn).crouched_half_height:
            stance = Stance.STANDING if session.state.view.is_crouched else Stance.CROUCHED
            session.move_player(PoseOverride(stance=stance).applied_to(session.state.view, pawn))

    def let_go_of_the_mouse(self) -> None:
        if self._buttons != _BUTTON.NoButton:
            self._buttons = _BUTTON.NoButton
            self._held -= _UP_AND_DOWN
            if not self.playing:
                self._view.unsetCursor()
                self._pointer.end()

    def key_pressed(self, event: QKeyEvent) -> bool:
        key, self._has_flown = key_of(event), True
        flying = bool(self._buttons & _BUTTON.RightButton) and not self.playing
        if event.modifiers() & Qt.KeyboardModifier.AltModifier or (event.modifiers() & _CONTROL and not self.playing):
            return False
        if key in HOLD_CROUCH and self.playing:
            self._session.loaded.walker.wants_to_crouch = True
        elif key == JUMP and self.playing:
            self._session.loaded.walker.jump()
        elif key == TOGGLE_CROUCH:
            if not event.isAutoRepeat():
                self._toggle_crouch()
        elif key == INTERACT and not flying:
            if not event.isAutoRepeat():
                self._session.apply(Press())
        elif key in TURNING or (key in MOVEMENT and (flying or not MOVEMENT[key][2])):
            self._catch_up()
            self._held.add(key)
        elif key == Qt.Key.Key_Escape and self.playing:
            self.set_playing(False)
        elif key == Qt.Key.Key_Escape:
            self._session.display.select(None)
        else:
            return False
        return True

    def key_released(self, event: QKeyEvent) -> bool:
        key = key_of(event)
        if not event.isAutoRepeat():
            self._catch_up()
            if key == INTERACT and key not in self._held:
                self._session.apply(Release())
            if key in HOLD_CROUCH and self.playing:
                self._session.loaded.walker.wants_to_crouch = False
            self._held.discard(key)
        return key in MOVEMENT or key in TURNING

    def _catch_up(self) -> None:
        """Moves by the time since the last call. Keys call it too, so that a tap between two frames counts."""
        seconds = min(self._stopwatch.nsecsElapsed() / 1e9, LONGEST_FRAME_S)
        self._stopwatch.restart()
        if not self._session.is_open or not (self._held or self._glide.velocity != ZERO or self.playing):
            return
        pose, wish = self._pose(), ZERO
        slowly = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        for key in self._held:
            if key in TURNING:
                pixels = _TURN_PIXELS_PER_S * seconds * (0.15 if slowly else 1.0)
                pose = turned(pose, TURNING[key][0] * pixels, TURNING[key][1] * pixels)
            else:
                wish = along(wish, MOVEMENT[key])
        speed = WALKING_SPEED_CM_S if self.playing else self._glide.speed_cm_s
        movement = self._glide.advance(heading(pose, wish, level=self.playing), speed, seconds)
        if self.playing:
            if (moved := self._session.loaded.walker.walk(pose, movement, seconds)) != self._pose():
                self._rig.move_to(moved)
        else:
            self._rig.move_to(pose._replace(location=along(pose.location, movement)))

    def mouse_pressed(self, event: QMouseEvent) -> None:
        if self._buttons == _BUTTON.NoButton and not self.playing and self._session.is_open:
            self._pointer.begin(event.globalPosition())
            self._has_flown = bool(self._held)
            self._orbit_distance_cm = self._rig.pivot_distance_cm(self._pose())
        self._buttons = event.buttons()

    def mouse_released(self, event: QMouseEvent) -> None:
        if not self._buttons & event.button():  # Let go of already.
            return
        self._buttons = event.buttons()
        if event.button() == _BUTTON.RightButton:
            self._held -= _UP_AND_DOWN
        if self._buttons == _BUTTON.NoButton and not self.playing and self._session.is_open:
            is_a_click = self._pointer.travel < QApplication.startDragDistance()
            if is_a_click and event.button() == _BUTTON.LeftButton:
                self.clicked.emit(event.position())
            self._view.unsetCursor()
            self._pointer.end()
            if is_a_click and event.button() == _BUTTON.RightButton and not self._has_flown:
                self.right_clicked.emit(event.position())

    def mouse_moved(self, event: QMouseEvent) -> None:
        if event.buttons() == _BUTTON.NoButton:  # The release went elsewhere.
            self.let_go_of_the_mouse()
        if not self._session.is_open or (self._buttons == _BUTTON.NoButton and not self.playing):
            return
        movement = self._pointer.movement(event.globalPosition())
        if (
            self._buttons == _BUTTON.LeftButton
            and not self.playing
            and self._pointer.travel < QApplication.startDragDistance()
        ):
            return
        if not self.playing:
            self._view.setCursor(Qt.CursorShape.BlankCursor)
        self._pointer.keep_inside()
        if not movement.isNull():
            self._rig.move_to(self._dragged(self._pose(), movement.x(), movement.y(), event.modifiers()))

    def _dragged(self, pose: Pose, right: float, down: float, modifiers: Qt.KeyboardModifier) -> Pose:
        stride = self._glide.speed_cm_s * _SECONDS_PER_PIXEL
        if self.playing:  # The camera swings round the pawn, and keeps within its pitch limits.
            return self._session.loaded.walker.walk(turned(pose, right, down), ZERO, 0.0)
        if self._buttons == _BUTTON.RightButton:
            return turned(pose, right, down)
        if self._buttons != _BUTTON.LeftButton:
            _, sideways, up = axes(pose.rotation)
            return pose._replace(location=along(along(pose.location, sideways, right * stride), up, -down * stride))
        if modifiers & Qt.KeyboardModifier.AltModifier:
            return orbited(pose, self._orbit_distance_cm, right, down)
        onward = heading(pose, (-down * stride, 0.0, 0.0), level=True)
        return turned(pose._replace(location=along(pose.location, onward)), right, 0.0)

    def wheel_turned(self, event: QWheelEvent) -> None:
        notches, self._has_flown = event.angleDelta().y() / 120, True
        if self._buttons & _BUTTON.RightButton:
            self._glide.change_speed(notches)
            self.speed_changed.emit(self._glide.speed_cm_s)
        elif self._session.is_open and not self.playing:
            pose = self._pose()
            self._rig.move_to(pose._replace(location=pose.ahead(notches * self._glide.speed_cm_s * _SECONDS_PER_NOTCH)))
