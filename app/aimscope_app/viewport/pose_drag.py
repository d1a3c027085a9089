"""While a class is being set up, a click in a view picks the part that moves, and a drag opens it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from aimscope.editing.class_setup import Kind, Setup, ways_to_drag
from aimscope.geometry.transforms import Floats, Vec3, along
from aimscope_app.model.class_setup import ClassSetup
from aimscope_app.viewport.hinge_marks import hinge_marks
from aimscope_app.viewport.view import View

_FARTHEST_GRAB_CM = 100_000.0
_PIXELS_FOR_A_CM_OF_JUMP = 0.15
"""Two poses may lie on one line of sight. This price on a jump keeps the drag on the side that it came from."""


class _Drag(NamedTuple):
    """The poses that a drag can reach, and where the point that was grabbed lies in each."""

    setups: list[Setup]
    points: Floats
    pressed_at: Floats


def _hit_on(view: View, actor_id: str, pixel: Floats) -> tuple[int, Vec3] | None:
    """Returns the slot and the point that are seen of an actor at a pixel, or None if something else is seen there.

    The observer ghosts a door that has swung in front of the player, and that must still be grabbed.
    """
    frame = view.frame()
    slots = view.session.world.primitive_slots(actor_id)
    primitives = frame.render_scene.primitive
    solid, ghosted = frame.solid_and_ghosted()
    items = np.concatenate([solid, ghosted[np.isin(primitives[ghosted], slots)]])
    origin = frame.camera.pose.location
    direction = frame.camera.direction_at(*pixel)
    hits = frame.render_scene.items_on_ray(items, origin, direction, _FARTHEST_GRAB_CM)
    if not hits:
        return None
    distance, item = hits[0]
    slot = int(primitives[item])
    return (slot, along(origin, direction, distance)) if slot in slots else None


class PoseDrag(QObject):
    """A filter for the views' mouse events. It takes only those that begin on the actor which is being set up."""

    def __init__(self, model: ClassSetup, views: Sequence[View]) -> None:
        super().__init__(model)
        self._model = model
        self._drag: _Drag | None = None
        self._held_point: Floats = np.zeros(3)
        self._has_moved = False
        for view in views:
            view.installEventFilter(self)
            view.marks_on_top.append(partial(hinge_marks, model, view.session))

    def eventFilter(self, view: QObject, event: QEvent) -> bool:
        """Begins, follows or ends a drag, and returns whether the event was one of those."""
        if not (isinstance(event, QMouseEvent) and isinstance(view, View)):
            return False
        pixel = np.array([event.position().x(), event.position().y()]) * view.devicePixelRatioF()
        if event.type() == QEvent.Type.MouseButtonPress:
            is_plain = event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers()
            return is_plain and self._grab(view, pixel)
        drag = self._drag
        if drag is None:
            return False
        if event.buttons() & Qt.MouseButton.LeftButton and self._model.actor:
            self._follow(drag, view, pixel)
        else:
            self._drag = None
            if self._has_moved:
                self._model.play()
        return True

    def _grab(self, view: View, pixel: Floats) -> bool:
        """Makes the primitive at a pixel the one that moves, and returns True, if it is of the actor."""
        actor = self._model.actor
        setup = self._model.setup
        if actor is None or setup.kind is Kind.PICKUP or view.navigator.playing:
            return False
        hit = _hit_on(view, actor.id, pixel)
        if hit is None:
            return False
        slot, point = hit
        world = view.session.world
        if not setup.moves(actor, slot - world.primitive_slots(actor.id).start):
            setup = self._model.fresh(setup.kind, world.primitive_ref(slot).name.primitive or "")
        self._drag = _Drag(*ways_to_drag(world, actor, setup, point), pixel)
        self._held_point = np.array(point)
        self._has_moved = False
        self._model.set(setup)
        view.setFocus()
        return True

    def _follow(self, drag: _Drag, view: View, pixel: Floats) -> None:
        """Takes the pose that brings the grabbed point nearest to the pointer."""
        if not self._has_moved and np.linalg.norm(pixel - drag.pressed_at) < QApplication.startDragDistance():
            return
        self._has_moved = True
        misses = np.linalg.norm(view.camera().project(drag.points) - pixel, axis=1)
        jumps = np.linalg.norm(drag.points - self._held_point, axis=1)
        best = int(np.argmin(np.nan_to_num(misses, nan=np.inf) + _PIXELS_FOR_A_CM_OF_JUMP * jumps))
        self._held_point = drag.points[best]
        if drag.setups[best] != self._model.setup:
            self._model.set(drag.setups[best])
