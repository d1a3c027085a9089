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
from aimscope.files.source import ValuePath
from aimscope.game.explain.overlay.marks import YELLOW, Ball, Label, Line, Overlay, Stroke
from aimscope.geometry.transforms import Transform, as_vec3, compose, relative_to
from aimscope.scene.actors import Name
from aimscope.scene.hierarchy import ancestors
from aimscope.scene.world.world import PrimitiveRef
from aimscope_app.model.editor import Editor
from aimscope_app.render.camera import Camera

_COLORS = ((1.0, 0.3, 0.25, 1.0), (0.45, 0.9, 0.2, 1.0), (0.25, 0.55, 1.0, 1.0))
_SIZE_IN_PIXELS = 80
_GRAB_PIXELS = 9
_TIP_PIXELS = {"Move": 10, "Scale": 16}
_LETTER_DISTANCE = 1.22
"""How far out an axis's letter stands, in lengths of its handle."""


class _Subject(NamedTuple):
    """What the gizmo moves: an actor or one of its primitives, with its place in the JSON."""

    actor: str
    primitive: PrimitiveRef | None
    path: ValuePath


class _Drag(NamedTuple):
    """A drag under way: its handle, where it began and where it is now."""

    subject: _Subject
    gizmo: Gizmo
    axis: int
    start: float
    transform: Transform
    followers: dict[str, Transform]
    """The rest of the selection, each where it stood in the world."""


class GizmoController(QObject):
    """The gizmo's mode and its drag. The World follows the drag, and letting go makes it an edit."""

    changed = Signal()

    def __init__(self, editor: Editor, parent: QObject) -> None:
        super().__init__(parent)
        self._editor = editor
        self._session = editor.session
        self.shown = False
        self.snaps = True
        self.moves_primitive = False
        self.mode = "Move"
        self.grid_cm = SNAPS["Move"]
        self._drag: _Drag | None = None
        self.changed.connect(self._session.picture_changed)
        self._session.scene_shown.connect(self._drop_drag)

    def _take_drag(self) -> _Drag | None:
        """Ends the drag under way, if there is one, and returns it."""
        drag = self._drag
        self._drag = None
        return drag

    def _drop_drag(self) -> None:
        """Ends a drag and puts its actors where the scene has them, since a file may change in the middle of one."""
        drag = self._take_drag()
        if drag is None:
            return
        world = self._session.world
        subject = drag.subject
        for actor in (*drag.followers, subject.actor):
            if actor in world.scene.actor_indices:
                world.move_actor(actor, world.scene.roster[actor].local)
        if subject.primitive and subject.actor in world.scene.actor_indices:
            for ref in world.primitives_named(subject.primitive.name):
                world.move(ref, world.primitives[ref.slot].transform)

    def set(self, name: str, value: object) -> None:
        """Sets the option of the given name, such as `mode` or `snaps`, and emits `changed`."""
        setattr(self, name, value)
        self.changed.emit()

    def cycle(self) -> None:
        """Switches to the next of the modes Move, Rotate and Scale."""
        modes = list(SNAPS)
        self.set("mode", modes[(modes.index(self.mode) + 1) % len(modes)])

    def _subject(self) -> _Subject | None:
        """Returns what the gizmo stands on, or None if it is off or nothing that can be moved is selected."""
        name = self._session.display.selection
        world = self._session.world
        scene = world.scene
        if not (self.shown and name and name.actor in scene.actor_indices and world.holds(name.actor)):
            return None
        value = self._editor.value
        if self.moves_primitive and name.primitive and not is_from_a_definition(value, scene, name.actor):
            primitive = world.primitives_named(name)[0]
            index = primitive.slot - world.primitive_slots(name.actor).start
            return _Subject(name.actor, primitive, primitive_path(value, scene, name.actor, index))
        return _Subject(name.actor, None, actor_path(value, scene, name.actor))

    def _gizmo(self, subject: _Subject, camera: Camera, pixel_ratio: float) -> Gizmo:
        """Returns the subject's gizmo, sized so that it is equally large on the screen at any distance."""
        world = self._session.world
        actor = world.actor(subject.actor)
        if subject.primitive:
            primitive = world.primitives[subject.primitive.slot]
            local = primitive.transform
            parent_id = None if primitive.parent is None else actor.primitives[primitive.parent].id
            parent = world.transform_of(Name(actor.id, parent_id))
        else:
            local = actor.local
            parent = world.transform_of(actor.attach_to)
        if self._drag:
            local = self._drag.transform
        gizmo = Gizmo(self.mode, local, parent, 1.0)
        cm_a_pixel = 2 * camera.tangents[0] * math.dist(gizmo.origin, camera.pose.location) / camera.width
        return gizmo._replace(size_cm=max(_SIZE_IN_PIXELS * pixel_ratio * cm_a_pixel, 0.01))

    def overlay(self, camera: Camera, pixel_ratio: float) -> Overlay:
        """Returns the marks that draw the gizmo for a camera. They are empty if there is no gizmo."""
        overlay = Overlay()
        if subject := self._subject():
            gizmo = self._gizmo(subject, camera, pixel_ratio)
            for axis in range(3):
                self._add_handle(overlay, gizmo, axis)
        return overlay

    def _add_handle(self, overlay: Overlay, gizmo: Gizmo, axis: int) -> None:
        """Adds one axis's handle and letter to `overlay`: a ring for Rotate, or else a line with a ball at its tip."""
        color = YELLOW if self._drag and self._drag.axis == axis else _COLORS[axis]
        points = [as_vec3(point) for point in gizmo.handle(axis)]
        if self.mode == "Rotate":
            beside_the_letter = points[len(points) // 8]
        else:
            beside_the_letter = points[-1]
            points = [as_vec3(gizmo.origin), points[-1]]
            overlay.balls.append(Ball(points[-1], color, _TIP_PIXELS[self.mode]))
        overlay.lines += [Line(start, end, Stroke(color, 3.5)) for start, end in pairwise(points)]
        anchor = as_vec3(gizmo.origin + _LETTER_DISTANCE * (np.array(beside_the_letter) - gizmo.origin))
        overlay.labels.append(Label(anchor, "XYZ"[axis], color, bare=True))

    def grab(self, camera: Camera, pixel_ratio: float, x: float, y: float) -> bool:
        """Begins a drag if a handle of the gizmo is at the pixel, and returns whether one is."""
        subject = self._subject()
        if subject is None:
            return False
        gizmo = self._gizmo(subject, camera, pixel_ratio)
        pixels_away = [
            np.nanmin(np.linalg.norm(camera.project(gizmo.handle(axis)) - (x, y), axis=1), initial=np.inf)
            for axis in range(3)
        ]
        axis = int(np.argmin(pixels_away))
        start = gizmo.reading(axis, camera.pose.location, camera.direction_at(x, y))
        if pixels_away[axis] > _GRAB_PIXELS * pixel_ratio or start is None:
            return False
        self._session.playback.go_live()
        self._drag = _Drag(subject, gizmo, axis, start, gizmo.local, self._followers(subject))
        self.changed.emit()
        return True

    def drag(self, camera: Camera, x: float, y: float) -> bool:
        """Drags the held handle to a pixel, moving the selection in the World. Returns whether a handle is held."""
        drag = self._drag
        if drag is None:
            return False
        reading = drag.gizmo.reading(drag.axis, camera.pose.location, camera.direction_at(x, y))
        if reading is not None:
            transform = drag.gizmo.dragged(drag.axis, reading - drag.start, snap=self.snaps, grid_cm=self.grid_cm)
            self._drag = drag._replace(transform=transform)
            self._preview(drag, transform)
        return True

    def _followers(self, subject: _Subject) -> dict[str, Transform]:
        """Returns the other selected actors that a drag must move, each with its transform in the world."""
        if subject.primitive:
            return {}
        world = self._session.world
        carriers = {ancestor.id for ancestor in ancestors(world.actor(subject.actor), world.actor)}
        selected = {actor for actor in self._session.display.selected_actors if actor in world.scene.actor_indices}
        actors = sorted(topmost(world, selected - carriers))
        return {actor: world.transform_of(Name(actor)) for actor in actors if actor != subject.actor}

    def _places_of_followers(self, drag: _Drag, transform: Transform) -> dict[str, Transform]:
        """Returns each follower's local transform for when the subject has the local `transform`."""
        world = self._session.world
        if transform == drag.gizmo.local:
            return {name: world.scene.roster[name].local for name in drag.followers}
        before = compose(drag.gizmo.parent, drag.gizmo.local)
        after = compose(drag.gizmo.parent, transform)
        places = {}
        for name, placed in drag.followers.items():
            actor = world.scene.roster[name]
            local = relative_to(world.transform_of(actor.attach_to), carried_along(placed, before, after))
            places[name] = local if drag.gizmo.mode == "Rotate" else local._replace(rotation=actor.local.rotation)
        return places

    def _preview(self, drag: _Drag, transform: Transform) -> None:
        """Moves the subject and its followers in the World alone, and refreshes the focus."""
        world = self._session.world
        for name, local in self._places_of_followers(drag, transform).items():
            world.move_actor(name, local)
        if drag.subject.primitive:
            world.move(drag.subject.primitive, transform)
        else:
            world.move_actor(drag.subject.actor, transform)
        self._session.apply(REFRESH)
        self.changed.emit()

    def cancel(self) -> None:
        """Ends any drag without an edit, and puts back what was being dragged."""
        if drag := self._take_drag():
            self._preview(drag, drag.gizmo.local)

    def let_go(self) -> bool:
        """Ends any drag and makes it one edit of the scene. Returns whether a handle was held."""
        drag = self._take_drag()
        if drag is None:
            return False
        moved = with_transform(self._editor.value, drag.subject.path, drag.gizmo.local, drag.transform)
        moved = with_places(moved, self._session.world, self._places_of_followers(drag, drag.transform))
        scene = self._session.world.scene

        def put_back_if_refused(is_applied: bool) -> None:
            if not is_applied and self._session.world.scene is scene:
                self._preview(drag, drag.gizmo.local)

        self._editor.edit(f"{drag.gizmo.mode} {drag.subject.actor}", moved, when_done=put_back_if_refused)
        self.changed.emit()
        return True
