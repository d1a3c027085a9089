"""Turns one view's keys and mouse into camera movement, with the habits of Unreal's editor."""

from collections.abc import Callable

from PySide6.QtCore import QElapsedTimer, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from aimscope.checks.steps import Press, Release
from aimscope.game.pawn.walker import Gait
from aimscope.geometry.transforms import ZERO, Pose, Stance, along, axes
from aimscope.scene.pose_override import PoseOverride
from aimscope_app.model.session import LONGEST_FRAME_S
from aimscope_app.viewport.bindings import (
    HOLD_CROUCH,
    HOLD_SPRINT,
    INTERACT,
    JUMP,
    MOVEMENT,
    TOGGLE_CROUCH,
    TOGGLE_WALK,
    TURNING,
    key_of,
)
from aimscope_app.viewport.flight import Glide, heading, orbited, turned
from aimscope_app.viewport.pointer import Pointer
from aimscope_app.viewport.rigs import Rig

_BUTTON = Qt.MouseButton
_CONTROL = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier
_TURN_PIXELS_PER_S = 220.0
_SLOW_TURN_SHARE = 0.15
_SECONDS_PER_PIXEL = 0.003
_SECONDS_PER_NOTCH = 0.1
"""A pixel of dragging, or a notch of the wheel, moves the camera as far as it flies in this time."""
_WHEEL_UNITS_PER_NOTCH = 120
_UP_AND_DOWN = {key for key, direction in MOVEMENT.items() if direction[2]}


class Navigator(QObject):
    """The input state of one view: the keys and buttons that are down, and the flying speed."""

    clicked = Signal(QPointF)
    right_clicked = Signal(QPointF)
    playing_changed = Signal(bool)
    speed_changed = Signal(float)

    def __init__(self, view: QWidget, rig: Rig, pose: Callable[[], Pose]) -> None:
        super().__init__(view)
        self._view = view
        self._rig = rig
        self._pose = pose
        self._session = rig.session
        self._held: set[int] = set()
        self._buttons = _BUTTON.NoButton
        self._orbit_distance_cm = 0.0
        self._has_flown = False
        """Whether a key or the wheel was used since the button went down. Then letting it go opens no menu."""
        self._pointer = Pointer(view)
        self._glide = Glide()
        self._stopwatch = QElapsedTimer()
        self._stopwatch.start()
        self._usual_gait = Gait.RUN
        """The pawn's gait while it does not sprint."""
        self.playing = False
        self._session.frame_began.connect(self._catch_up)

    def set_playing(self, playing: bool) -> None:
        """Enters or leaves Play mode, in which the pawn walks and the view holds the mouse.

        It does not enter if there is no floor under the player.
        """
        if playing == self.playing or not self._session.is_open:
            return
        placed = self._session.loaded.walker.place(self._pose()) if playing else None
        self.playing = placed is not None
        if placed:
            self._view.setFocus()
            self._view.grabMouse(Qt.CursorShape.BlankCursor)
            self._pointer.begin(None)
            self._rig.move_to(placed)
        else:
            self._view.releaseMouse()
            self._pointer.end()
        self.playing_changed.emit(self.playing)

    def let_go(self) -> None:
        """Forgets the keys that are held, for when their releases will go to another widget."""
        self._held.clear()

    def claims(self, event: QKeyEvent) -> bool:
        """Returns whether the view takes a key even if a shortcut has it.

        In Play, Ctrl crouches and so triggers no shortcut.
        """
        if self.playing and (event.modifiers() & _CONTROL or event.key() in (JUMP, TOGGLE_CROUCH, *TOGGLE_WALK)):
            return True
        return not event.modifiers() and key_of(event) in MOVEMENT

    def _toggle_crouch(self) -> None:
        session = self._session
        if self.playing:
            walker = session.loaded.walker
            walker.wants_to_crouch = not walker.wants_to_crouch
        elif session.is_open and session.world.scene.player.pawn.crouched_half_height:
            pawn = session.world.scene.player.pawn
            stance = Stance.STANDING if session.state.view.is_crouched else Stance.CROUCHED
            session.move_player(PoseOverride(stance=stance).applied_to(session.state.view, pawn))

    def let_go_of_the_mouse(self) -> None:
        """Forgets the mouse buttons that are down, and gives the pointer back unless in Play mode."""
        if self._buttons != _BUTTON.NoButton:
            self._buttons = _BUTTON.NoButton
            self._held -= _UP_AND_DOWN
            if not self.playing:
                self._view.unsetCursor()
                self._pointer.end()

    def key_pressed(self, event: QKeyEvent) -> bool:
        """Acts on a key that goes down, and returns whether the view has a use for it."""
        key = key_of(event)
        self._has_flown = True
        flying = bool(self._buttons & _BUTTON.RightButton) and not self.playing
        if event.modifiers() & Qt.KeyboardModifier.AltModifier or (event.modifiers() & _CONTROL and not self.playing):
            return False
        if key in HOLD_CROUCH and self.playing:
            self._session.loaded.walker.wants_to_crouch = True
        elif key == JUMP and self.playing:
            self._catch_up()
            self._session.loaded.walker.jump()
        elif key == HOLD_SPRINT and self.playing:
            self._catch_up()
            self._held.add(key)
        elif key in TOGGLE_WALK and self.playing:
            if not event.isAutoRepeat():
                self._catch_up()
                self._usual_gait = Gait.WALK if self._usual_gait is Gait.RUN else Gait.RUN
        elif key == TOGGLE_CROUCH:
            if not event.isAutoRepeat():
                self._toggle_crouch()
        elif key == INTERACT and not flying:
            if not event.isAutoRepeat():
                self._session.apply(Press())
        elif key in TURNING or (key in MOVEMENT and (flying or key not in _UP_AND_DOWN)):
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
        """Acts on a key that comes up, and returns whether it is one that moves or turns the camera."""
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
        """Moves the camera by the held keys, for the time since the last call.

        Keys call it too, so that a tap between two frames counts.
        """
        seconds = min(self._stopwatch.nsecsElapsed() / 1e9, LONGEST_FRAME_S)
        self._stopwatch.restart()
        if not self._session.is_open or not (self._held or self._glide.velocity != ZERO or self.playing):
            return
        pose = self._pose()
        wish = ZERO
        turn_pixels = _TURN_PIXELS_PER_S * seconds
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier:
            turn_pixels *= _SLOW_TURN_SHARE
        for key in self._held:
            if key in TURNING:
                right, down = TURNING[key]
                pose = turned(pose, right * turn_pixels, down * turn_pixels)
            elif key in MOVEMENT:
                wish = along(wish, MOVEMENT[key])
        walker = self._session.loaded.walker
        if self.playing:
            walker.gait = Gait.SPRINT if HOLD_SPRINT in self._held else self._usual_gait
        speed = walker.speed_cm_s if self.playing else self._glide.speed_cm_s
        movement = self._glide.advance(heading(pose, wish, level=self.playing), speed, seconds)
        if self.playing:
            moved = walker.walk(pose, movement, seconds)
            if moved != self._pose():
                self._rig.move_to(moved)
        else:
            self._rig.move_to(pose._replace(location=along(pose.location, movement)))

    def mouse_pressed(self, event: QMouseEvent) -> None:
        """Notes a button that goes down. The first one begins a drag, which may yet turn out to be a click."""
        if self._buttons == _BUTTON.NoButton and not self.playing and self._session.is_open:
            self._pointer.begin(event.globalPosition())
            self._has_flown = bool(self._held)
            self._orbit_distance_cm = self._rig.pivot_distance_cm(self._pose())
        self._buttons = event.buttons()

    def mouse_released(self, event: QMouseEvent) -> None:
        """Notes a button that comes up. The last one ends the drag, and emits a click if the pointer hardly moved."""
        if not self._buttons & event.button():  # Let go of already.
            return
        self._buttons = event.buttons()
        if event.button() == _BUTTON.RightButton:
            self._held -= _UP_AND_DOWN
        if self._buttons == _BUTTON.NoButton and not self.playing and self._session.is_open:
            is_a_click = self._has_hardly_moved()
            if is_a_click and event.button() == _BUTTON.LeftButton:
                self.clicked.emit(event.position())
            self._view.unsetCursor()
            self._pointer.end()
            if is_a_click and event.button() == _BUTTON.RightButton and not self._has_flown:
                self.right_clicked.emit(event.position())

    def _has_hardly_moved(self) -> bool:
        return self._pointer.travel < QApplication.startDragDistance()

    def mouse_moved(self, event: QMouseEvent) -> None:
        """Turns or moves the camera by the pointer's movement, while a button is down or in Play mode."""
        if event.buttons() == _BUTTON.NoButton:  # The release went elsewhere.
            self.let_go_of_the_mouse()
        if not self._session.is_open or (self._buttons == _BUTTON.NoButton and not self.playing):
            return
        movement = self._pointer.movement(event.globalPosition())
        if self._buttons == _BUTTON.LeftButton and not self.playing and self._has_hardly_moved():
            return
        if not self.playing:
            self._view.setCursor(Qt.CursorShape.BlankCursor)
        self._pointer.keep_inside()
        if not movement.isNull():
            self._rig.move_to(self._dragged(self._pose(), movement.x(), movement.y(), event.modifiers()))

    def _dragged(self, pose: Pose, right: float, down: float, modifiers: Qt.KeyboardModifier) -> Pose:
        """Returns the pose after a drag by some pixels, which turns, pans, orbits or moves it as the buttons say."""
        stride = self._glide.speed_cm_s * _SECONDS_PER_PIXEL
        if self.playing:  # The camera swings round the pawn, and keeps within its pitch limits.
            return self._session.loaded.walker.walk(turned(pose, right, down), ZERO, 0.0)
        if self._buttons == _BUTTON.RightButton:
            return turned(pose, right, down)
        if self._buttons != _BUTTON.LeftButton:
            _, sideways, up = axes(pose.rotation)
            location = along(pose.location, sideways, right * stride)
            return pose._replace(location=along(location, up, -down * stride))
        if modifiers & Qt.KeyboardModifier.AltModifier:
            return orbited(pose, self._orbit_distance_cm, right, down)
        onward = heading(pose, (-down * stride, 0.0, 0.0), level=True)
        return turned(pose._replace(location=along(pose.location, onward)), right, 0.0)

    def wheel_turned(self, event: QWheelEvent) -> None:
        """Changes the flying speed while the right button is down, and otherwise moves the camera forward or back."""
        notches = event.angleDelta().y() / _WHEEL_UNITS_PER_NOTCH
        self._has_flown = True
        if self._buttons & _BUTTON.RightButton:
            self._glide.change_speed(notches)
            self.speed_changed.emit(self._glide.speed_cm_s)
        elif self._session.is_open and not self.playing:
            pose = self._pose()
            distance_cm = notches * self._glide.speed_cm_s * _SECONDS_PER_NOTCH
            self._rig.move_to(pose._replace(location=pose.ahead(distance_cm)))
