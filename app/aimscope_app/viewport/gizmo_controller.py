"""The gizmo on the selection, and dragging it. The resolver answers all through the drag."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from aimscope.checks.steps import REFRESH
from aimscope.editing.addresses import actor_path, is_from_a_definition, primitive_path
from aimscope.editing.gizmo import SNAPS, Gizmo
from aimscope.editing.operations import with_transform
from aimscope.editing.placing import carried_along, topmost, with_places
from aimscope.geometry.transforms import Transform, as_vec3, compose, relative_to
from aimscope.overlay.marks import YELLOW, Ball, Label, Line, Overlay, Stroke
from aimscope.reading.source import ValuePath
from aimscope.scene.actors import Name
from aimscope.scene.hierarchy import ancestors
from aimscope.scene.world.world import PrimitiveRef
from aimscope_app.model.editor import Editor
from aimscope_app.render.camera import Camera

_COLORS = ((1.0, 0.3, 0.25, 1.0), (0.45, 0.9, 0.2, 1.0), (0.25, 0.55, 1.0, 1.0))
_SIZE_IN_PIXELS, _GRAB_PIXELS = 80, 9


class _Subject(NamedTuple):
    """What the gizmo moves: an actor or one of its primitives, with its place in the JSON."""

    actor: str
    part: PrimitiveRef | None
    path: ValuePath


class _Drag(NamedTuple):
    """A drag under way: its handle, where it began and where it is now."""

    subject: _Subject
    gizmo: Gizmo
    axis: int
    start: float
    now: Transform
    followers: dict[str, Transform]
    """The rest of the selection, each where it stood in the world."""


class GizmoController(QObject):
    """The gizmo's mode and its drag. The World follows the drag, and letting go makes it an edit."""

    changed = Signal()

    def __init__(self, editor: Editor, parent: QObject) -> None:
        super().__init__(parent)
        self._editor, self._session = editor, editor.session
        self.shown, self.snaps, self.moves_primitive, self.mode = False, True, False, "Move"
        self.grid_cm = SNAPS["Move"]
        self._drag: _Drag | None = None
        self.changed.connect(self._session.picture_changed)
        self._session.scene_shown.connect(self._drop_drag)

    def _drop_drag(self) -> None:
        """A file may change in the middle of a drag. What was being dragged goes back to where the scene has it."""
        drag, self._drag, world = self._drag, None, self._session.world
        for name in filter(world.scene.actor_numbers.__contains__, drag.followers if drag else ()):
            world.move_actor(name, world.scene.roster[name].local)
        if drag and (name := drag.subject.actor) in world.scene.actor_numbers:
            world.move_actor(name, world.scene.roster[name].local)
            for part in world.parts(drag.subject.part.name) if drag.subject.part else ():
                world.move(part, world.primitives[part.row].transform)

    def set(self, name: str, value: object) -> None:
        setattr(self, name, value)
        self.changed.emit()

    def cycle(self) -> None:
        modes = list(SNAPS)
        self.set("mode", modes[(modes.index(self.mode) + 1) % len(modes)])

    def _subject(self) -> _Subject | None:
        name, world = self._session.display.selection, self._session.world
        if not (self.shown and name and name.actor in world.scene.actor_numbers and world.holds(name.actor)):
            return None
        value, scene = self._editor.value, world.scene
        if self.moves_primitive and name.primitive and not is_from_a_definition(value, scene, name.actor):
            part = world.parts(name)[0]
            return _Subject(
                name.actor, part, primitive_path(value, scene, name.actor, part.row - world.numbers(name.actor).start)
            )
        return _Subject(name.actor, None, actor_path(value, scene, name.actor))

    def _gizmo(self, subject: _Subject, camera: Camera, ratio: float) -> Gizmo:
        world = self._session.world
        local, above = (actor := world.actor(subject.actor)).local, actor.attach_to
        if subject.part:
            primitive = world.primitives[subject.part.row]
            local, above = (
                primitive.transform,
                Name(actor.id, None if primitive.parent is None else actor.primitives[primitive.parent].id),
            )
        parent = world.transform_of(above)
        gizmo = Gizmo(self.mode, self._drag.now if self._drag else local, parent, 1.0)
        cm_a_pixel = 2 * camera.tangents[0] * math.dist(gizmo.origin, camera.pose.location) / camera.width
        return gizmo._replace(size_cm=max(_SIZE_IN_PIXELS * ratio * cm_a_pixel, 0.01))

    def overlay(self, camera: Camera, ratio: float) -> Overlay:
        overlay = Overlay()
        if subject := self._subject():
            gizmo = self._gizmo(subject, camera, ratio)
            for axis, color in enumerate(_COLORS):
                color = YELLOW if self._drag and self._drag.axis == axis else color
                points = [as_vec3(point) for point in gizmo.handle(axis)]
                points = points if self.mode == "Rotate" else [as_vec3(gizmo.origin), points[-1]]
                overlay.lines += [Line(start, end, Stroke(color, 3.5)) for start, end in pairwise(points)]
                if self.mode != "Rotate":
                    overlay.balls.append(Ball(points[-1], color, 10 if self.mode == "Move" else 16))
                outermost = np.array(points[len(points) // 8 if self.mode == "Rotate" else -1])
                anchor = as_vec3(gizmo.origin + 1.22 * (outermost - gizmo.origin))
                overlay.labels.append(Label(anchor, "XYZ"[axis], color, bare=True))
        return overlay

    def grab(self, camera: Camera, ratio: float, x: float, y: float) -> bool:
        if (subject := self._subject()) is None:
            return False
        gizmo = self._gizmo(subject, camera, ratio)
        gaps = [
            np.nanmin(np.linalg.norm(camera.project(gizmo.handle(axis)) - (x, y), axis=1), initial=np.inf)
            for axis in range(3)
        ]
        axis = int(np.argmin(gaps))
        start = gizmo.reading(axis, camera.pose.location, camera.direction_at(x, y))
        if gaps[axis] > _GRAB_PIXELS * ratio or start is None:
            return False
        self._session.playback.go_live()
        self._drag = _Drag(subject, gizmo, axis, start, gizmo.local, self._followers(subject))
        self.changed.emit()
        return True

    def drag(self, camera: Camera, x: float, y: float) -> bool:
        """Whether a handle is held."""
        if (drag := self._drag) is None:
            return False
        if (reading := drag.gizmo.reading(drag.axis, camera.pose.location, camera.direction_at(x, y))) is not None:
            now = drag.gizmo.dragged(drag.axis, reading - drag.start, snap=self.snaps, grid_cm=self.grid_cm)
            self._drag = drag._replace(now=now)
            self._preview(drag, now)
        return True

    def _followers(self, subject: _Subject) -> dict[str, Transform]:
        world = self._session.world
        carriers = {each.id for each in ancestors(world.actor(subject.actor), world.actor)}
        selected = {each for each in self._session.display.selected_actors if each in world.scene.actor_numbers}
        names = [] if subject.part else topmost(world, selected - carriers)
        return {name: world.transform_of(Name(name)) for name in sorted(names) if name != subject.actor}

    def _places_of_followers(self, drag: _Drag, now: Transform) -> dict[str, Transform]:
        world = self._session.world
        if now == drag.gizmo.local:
            return {name: world.scene.roster[name].local for name in drag.followers}
        before, after = (compose(drag.gizmo.parent, each) for each in (drag.gizmo.local, now))
        places = {}
        for name, placed in drag.followers.items():
            actor = world.scene.roster[name]
            local = relative_to(world.transform_of(actor.attach_to), carried_along(placed, before, after))
            places[name] = local if drag.gizmo.mode == "Rotate" else local._replace(rotation=actor.local.rotation)
        return places

    def _preview(self, drag: _Drag, transform: Transform) -> None:
        world, subject = self._session.world, drag.subject
        for name, local in self._places_of_followers(drag, transform).items():
            world.move_actor(name, local)
        if subject.part:
            world.move(subject.part, transform)
        else:
            world.move_actor(subject.actor, transform)
        self._session.apply(REFRESH)
        self.changed.emit()

    def cancel(self) -> None:
        """Puts back what was being dragged."""
        drag, self._drag = self._drag, None
        if drag:
            self._preview(drag, drag.gizmo.local)

    def let_go(self) -> bool:
        """Makes the drag one edit. Whether a handle was held."""
        drag, self._drag = self._drag, None
        if drag:
            moved = with_transform(self._editor.value, drag.subject.path, drag.gizmo.local, drag.now)
            moved = with_places(moved, self._session.world, self._places_of_followers(drag, drag.now))
            if not self._editor.edit(f"{drag.gizmo.mode} {drag.subject.actor}", moved):
                self._preview(drag, drag.gizmo.local)
            self.changed.emit()
        return drag is not None
