"""One 3D view: a widget that Aimscope's renderer draws."""

import html
import sys
from collections.abc import Callable

from OpenGL import GL
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QToolTip

from aimscope.game.explain.overlay.marks import Overlay
from aimscope.game.gameplay.state import Prompt
from aimscope.geometry.transforms import Vec3
from aimscope.scene.actors import Name
from aimscope_app.model.focus_map import FocusMapModel
from aimscope_app.model.reach import ReachModel
from aimscope_app.render.camera import Camera
from aimscope_app.render.context import is_usable
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.hud import Hud
from aimscope_app.render.plan import PlanParams
from aimscope_app.render.renderer import BACKGROUND, Renderer
from aimscope_app.viewport.gizmo_controller import GizmoController
from aimscope_app.viewport.navigation import Navigator
from aimscope_app.viewport.rigs import Rig

_REFINE_AFTER_MS = 200
_MOST_STALE_ERRORS = 8
_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
_PULLED_BACK_CM = 4.0
"""The camera rides on the capsule's very front, so against a wall its near plane would look through."""


def _drop_stale_errors() -> None:
    """Clears the errors that Qt may have left behind, which PyOpenGL would blame on our next call."""
    for _ in range(_MOST_STALE_ERRORS):
        if GL.glGetError() == GL.GL_NO_ERROR:
            break


class View(QOpenGLWidget):
    """The widget that shows what one camera sees, and takes the keys and the mouse for it."""

    menu_wanted = Signal(QPoint)

    def __init__(self, rig: Rig, gizmo: GizmoController, reach: ReachModel) -> None:
        super().__init__()
        self.rig = rig
        self._gizmo = gizmo
        self._reach = reach
        self.session = rig.session
        self.navigator = Navigator(self, rig, lambda: self.camera().pose)
        self.map_model = FocusMapModel(self.session, self)
        self.marks_on_top: list[Callable[[], Overlay]] = []
        """Each gives lines, balls and labels to draw over everything, beside the gizmo."""
        self.frames_drawn = 0
        self.is_alone = False
        self.drafts_in_motion = False
        """Without a graphics card, frames in motion are drafts, and one fine frame follows."""
        self._renderer: Renderer | None = None
        self._pointer: tuple[float, float] | None = None
        self._refine = QTimer(self, singleShot=True, interval=_REFINE_AFTER_MS)
        self._refine.timeout.connect(self.update)
        self.setMouseTracking(True)
        self.setMinimumSize(160, 110)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAccessibleName("Observer view" if rig.is_observer else "Player view")
        for signal in (self.session.picture_changed, rig.changed, reach.changed, self.navigator.playing_changed):
            signal.connect(self._redraw)
        self.navigator.clicked.connect(self._select_at)
        self.navigator.right_clicked.connect(self._ask_for_menu)
        self.session.display.layers_changed.connect(self._follow_the_map_layer)

    @property
    def _shows_map(self) -> bool:
        return self.session.display.layers.focus_map and self.session.is_open and not self.rig.is_observer

    def _follow_the_map_layer(self) -> None:
        if not self._shows_map:
            self.map_model.stop()

    def camera(self) -> Camera:
        """Returns the view's camera, with the widget's size in device pixels."""
        ratio = self.devicePixelRatioF()
        return self.rig.camera(int(self.width() * ratio + 0.5), int(self.height() * ratio + 0.5))

    def frame(self) -> FrameParams:
        """Returns the parameters of the frame that the view would draw at this moment."""
        session = self.session
        camera = self.camera()
        drawn_from = camera
        if self.navigator.playing:
            drawn_from = camera._replace(pose=camera.pose._replace(location=camera.pose.ahead(-_PULLED_BACK_CM)))
        return FrameParams(
            render_scene=session.loaded.render_scene,
            state=session.state,
            prompt=self._prompt(),
            caption=self._caption(),
            camera=drawn_from,
            on_the_floor=self._reach.overlay or session.display.finding_marks,
            observer=self.rig.is_observer,
            layers=session.display.layers,
            pixel_ratio=self.devicePixelRatioF(),
            hidden=session.display.hidden,
            in_the_window=True,
            pointer=self._pointer,
            draw_distance_cm=session.display.draw_distance_cm,
            focus_map=self.map_model.map_for(self.width(), self.height()) if self._shows_map else None,
            on_top=self._on_top(camera),
            selection=tuple(primitive.slot for primitive in session.display.selected_primitives(session.world)),
        )

    def _on_top(self, camera: Camera) -> Overlay:
        overlay = self._gizmo.overlay(camera, self.devicePixelRatioF())
        for make_marks in self.marks_on_top:
            marks = make_marks()
            overlay.lines += marks.lines
            overlay.balls += marks.balls
            overlay.labels += marks.labels
        return overlay

    def _prompt(self) -> Prompt | None:
        state = self.session.state
        is_in_the_other_view = self.rig.is_observer and not self.is_alone
        is_covered = state.engaged and not state.hold  # By a container's or a conversation's card.
        return None if is_in_the_other_view or is_covered else self.session.simulation.prompt

    def _caption(self) -> str:
        """Returns the view's caption: what is going on in it, or else its name if both views are shown."""
        if self.navigator.playing:
            return "Playing · Esc to leave"
        if caption := self.session.playback.caption:
            return caption
        if self._shows_map and not self.map_model.is_ready:
            return "Getting the focus map ready..."
        if self.is_alone:
            return ""
        return "Observer" if self.rig.is_observer else "Player"

    @property
    def is_settled(self) -> bool:
        """Returns whether the view has been still for long enough that its frames are fine ones, not drafts."""
        return not self._refine.isActive()

    def fine_picture(self) -> QImage:
        """Draws the view at full quality, and returns the picture."""
        self._refine.stop()
        picture: QImage = self.grabFramebuffer()
        return picture

    def plan_picture(self, plan: PlanParams) -> QImage | None:
        """Draws a plan with the models that this view has on the GPU. Returns None if it has no renderer yet."""
        if self._renderer is None:
            return None
        self.makeCurrent()
        _drop_stale_errors()
        pixels = self._renderer.draw_plan(plan)
        self.doneCurrent()
        picture = QImage(pixels, plan.area.width, plan.area.height, QImage.Format.Format_RGBX8888)
        return picture.convertToFormat(QImage.Format.Format_RGB32)

    def _redraw(self) -> None:
        if self.drafts_in_motion:
            self._refine.start()
        self.update()

    def _pixel(self, position: QPointF) -> tuple[float, float]:
        return position.x() * self.devicePixelRatioF(), position.y() * self.devicePixelRatioF()

    @property
    def hud(self) -> Hud:
        """Returns the texts and the dots that lie flat on the last frame."""
        return self._renderer.hud if self._renderer else Hud()

    def _point_at(self, pixel: tuple[float, float] | None) -> None:
        """Notes where the pointer rests, and draws a frame only if that opens or shuts a label."""
        before = self._pointer
        self._pointer = pixel
        ratio = self.devicePixelRatioF()
        if set(self.hud.dots_under(before, ratio)) != set(self.hud.dots_under(pixel, ratio)):
            self.update()

    def surface_at(self, position: QPointF) -> Vec3:
        """Returns the point in the world where something dropped at a position in the widget lands."""
        return self.frame().surface_at(*self._pixel(position))

    def _name_at(self, position: QPointF) -> Name | None:
        slot = self.frame().primitive_at(*self._pixel(position))
        return None if slot is None else self.session.world.primitive_ref(slot).name

    def _select_at(self, position: QPointF) -> None:
        name = self._name_at(position)
        display = self.session.display
        if not QApplication.keyboardModifiers() & _ADDING:
            display.select(name)
        elif name:
            display.toggle(name)

    def _ask_for_menu(self, position: QPointF) -> None:
        name = self._name_at(position)
        display = self.session.display
        if name and name.actor not in display.selected_actors:
            display.select(name)
        self.menu_wanted.emit(self.mapToGlobal(position.toPoint()))

    def initializeGL(self) -> None:
        """Creates the renderer, if the context has the OpenGL version that it needs."""
        self._renderer = Renderer() if is_usable(self.context()) else None
        self.drafts_in_motion = bool(self._renderer and self._renderer.in_software)
        self._redraw()

    def release(self) -> None:
        """Stops the work on the focus map, and frees what the renderer holds on the GPU."""
        self.map_model.stop()
        if self._renderer:
            self.makeCurrent()
            self._renderer.release()
            self._renderer = None

    def paintGL(self) -> None:
        """Draws a frame, as a draft while the view is in motion. An error goes to `sys.excepthook`."""
        try:
            self.draw(draft=not self.is_settled)
        except Exception as error:  # Let through Qt's painting, it can end the process.
            sys.excepthook(type(error), error, error.__traceback__)

    def draw(self, *, draft: bool) -> None:
        """Draws the scene into the widget's framebuffer, or only the background if there is no scene or no renderer."""
        _drop_stale_errors()
        if self._renderer and self.session.is_open:
            self._renderer.draw(self.frame(), self.defaultFramebufferObject(), draft=draft)
            self.frames_drawn += 1
        else:
            GL.glClearColor(*BACKGROUND)
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)

    def enterEvent(self, event: QEvent) -> None:
        """Takes the keyboard focus when the pointer comes in, unless the user is typing."""
        if not isinstance(QApplication.focusWidget(), QLineEdit | QAbstractSpinBox):
            self.setFocus()

    def leaveEvent(self, event: QEvent) -> None:
        """Shuts the labels that the pointer had opened."""
        self._point_at(None)

    def event(self, event: QEvent) -> bool:
        """Keeps shortcuts from taking the keys that the navigator claims, and passes all other events on."""
        # On Dvorak or Colemak, a movement key's place holds the letter of a shortcut.
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and self.navigator.claims(event):
            event.accept()
            return True
        return bool(super().event(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Switches to the next gizmo on Space while one is shown, and hands any other key to the navigator."""
        if event.key() == Qt.Key.Key_Space and self._gizmo.shown and not self.navigator.playing:
            self._gizmo.cycle()
        else:
            event.setAccepted(self.navigator.key_pressed(event))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        """Hands the released key to the navigator."""
        event.setAccepted(self.navigator.key_released(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Takes the keyboard focus, and grabs the gizmo's handle under the pointer or else tells the navigator."""
        self.setFocus()
        is_plain_click = event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers()
        if is_plain_click and not self.navigator.playing and self.session.is_open:
            x, y = self._pixel(event.position())
            if self._gizmo.grab(self.camera(), self.devicePixelRatioF(), x, y):
                return
        self.navigator.mouse_pressed(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Ends a drag of the gizmo, or else tells the navigator."""
        if not self._gizmo.let_go():
            self.navigator.mouse_released(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Drags the gizmo or the camera, or opens a label. Over a focus map, a tool tip explains the cell."""
        position = event.position()
        if not (self.session.is_open and self._gizmo.drag(self.camera(), *self._pixel(position))):
            self.navigator.mouse_moved(event)
        is_pointing = not (event.buttons() or self.navigator.playing)
        self._point_at(self._pixel(position) if is_pointing else None)
        if self._shows_map and is_pointing:
            text = self.map_model.explain(int(position.x()), int(position.y()), self.width(), self.height())
            QToolTip.showText(event.globalPosition().toPoint(), f"<p>{html.escape(text)}</p>", self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Hands the wheel's turn to the navigator, which moves the camera or changes its speed."""
        self.navigator.wheel_turned(event)
