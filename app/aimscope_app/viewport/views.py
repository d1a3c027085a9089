"""The player's view and the observer's, side by side."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from aimscope.checks.steps import Release
from aimscope.geometry.transforms import UP, ZERO, Pose, Vec3, along, as_vec3, look_at
from aimscope.navigation.camera import camera_on
from aimscope.navigation.ground import foothold_under
from aimscope.scene.world.world import PrimitiveRef
from aimscope_app.model.editor import Editor
from aimscope_app.model.jobs import Cancelled
from aimscope_app.model.reach import ReachModel
from aimscope_app.render.camera import framing
from aimscope_app.viewport.gizmo_controller import GizmoController
from aimscope_app.viewport.rigs import TOP_ROTATION, ObserverRig, PlayerRig
from aimscope_app.viewport.view import View

MODES = ("Player", "Observer", "Both")
_SMALLEST_FRAMED_RADIUS_CM = 25.0


class Views(QSplitter):
    """The splitter that holds both views, and knows which of them takes the keys."""

    mode_changed = Signal(str)
    refused = Signal(str)

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        session = self._session = editor.session
        self.handles = GizmoController(editor, self)
        self._editor, self.reach = editor, ReachModel(session, self)
        self.mode = "Both"
        self.observer_rig = ObserverRig(session, self)
        self.player = View(PlayerRig(session, self), self.handles, self.reach)
        self.observer = View(self.observer_rig, self.handles, self.reach)
        self.addWidget(self.player)
        self.addWidget(self.observer)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(3)
        self.setSizes([1000, 1000])
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        session.state_changed.connect(self._leave_play_when_paused)
        session.frame_began.connect(self._yield_to_menus)
        application.focusChanged.connect(self._focus_moved)

    @property
    def leading(self) -> View:
        """The view that gets the keys when neither has the focus."""
        return self.observer if self.mode == "Observer" else self.player

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self.player.is_alone = self.observer.is_alone = mode != "Both"
        self.player.setVisible(mode != "Observer")
        self.observer.setVisible(mode != "Player")
        self.mode_changed.emit(mode)

    def swap(self) -> None:
        """Takes the other camera: its view if only one is shown, else its keys."""
        if self.mode != "Both":
            self.set_mode("Player" if self.mode == "Observer" else "Observer")
            self.leading.setFocus()
        else:
            (self.player if self.observer.hasFocus() else self.observer).setFocus()

    def play(self, playing: bool) -> None:
        if playing and self._session.is_open:
            self._session.playback.go_live()
        if playing and self.mode == "Observer":
            self.set_mode("Both")
        self.player.navigator.set_playing(playing)
        if playing and self._session.is_open and not self.player.navigator.playing:
            self.refused.emit("There is no floor under the player. Fly over one, and then play.")

    def _leave_play_when_paused(self) -> None:
        if not self._session.playback.is_live:
            self.play(False)

    def follow_player(self, follows: bool) -> None:
        if follows:
            self.observer_rig.follow()
        elif self._session.is_open:
            self.observer_rig.move_to(self.observer.camera().pose)

    def _selection_sphere(self) -> tuple[Vec3, float] | None:
        session = self._session
        if not (parts := session.display.selected_parts(session.world)):
            return None
        low, high = session.world.box_around(parts)
        return as_vec3((low + high) / 2), max(float(np.linalg.norm(high - low)) / 2, _SMALLEST_FRAMED_RADIUS_CM)

    def frame_selection(self) -> None:
        """Moves the observer wherever it is shown, since moving the player would change the answer."""
        if sphere := self._selection_sphere():
            view = self.player if self.mode == "Player" else self.observer
            pose = framing(sphere[0], sphere[1] * 1.2, view.camera())
            view.rig.move_to(pose)
            if view is self.observer:
                self.observer_rig.framed_distance_cm = math.dist(pose.location, sphere[0])

    def look_from_above(self) -> None:
        """Puts the observer over the selection, or else over the player."""
        state, rig = self._session.state, self.observer_rig
        center, radius = self._selection_sphere() or (state.view.location, 0.0)
        if self.mode == "Player":
            self.set_mode("Both")
        rig.move_to(Pose(center, TOP_ROTATION))
        rig.move_to(
            pose := framing(center, min(max(radius, 1.5 * state.settings.radius_cm), 700.0), self.observer.camera())
        )
        rig.framed_distance_cm = math.dist(pose.location, center)

    def bring_player_to_selection(self) -> None:
        """To where a player could stand and get it, or at least look at it."""
        session, name = self._session, self._session.display.selection
        if name is None or name.actor not in session.world.scene.actor_numbers:
            return
        work = partial(self.reach.finder.view_of, session.world.scene, session.state.settings, name)
        with suppress(Cancelled):
            if view := self._editor.run_blocking("Finding a place to stand", work):
                session.playback.go_live()
                session.move_player(view, refresh=True)
            else:
                self.refused.emit(
                    f"The pawn can stand nowhere near {name}. Press F to frame it in the observer's view."
                )

    def stand_before(self, parts: Sequence[PrimitiveRef]) -> None:
        """On the floor in front of them, if there is one; else at standing height over their own base."""
        if parts:
            world = self._session.world
            low, high = world.box_around(parts)
            player, middle = world.scene.player, as_vec3((low + high) / 2)
            feet = (low[0] - 110 - player.pawn.camera_offset[0], middle[1], low[2])
            hold = foothold_under(self._session.simulation.resolver.terrain, along(feet, UP, player.pawn.half_height))
            eye = camera_on(
                player, hold.feet if hold and hold.feet[2] >= low[2] - 200 else as_vec3(feet), ZERO
            ).location
            self._session.move_player(Pose(eye, look_at(eye, middle)), refresh=True)

    def _yield_to_menus(self) -> None:
        """A menu takes the keys and the mouse without taking the focus."""
        if QApplication.activePopupWidget():
            self._focus_moved(None, None)

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        for view in (self.player, self.observer):
            view.navigator.let_go()
            if view is not new:
                view.navigator.let_go_of_the_mouse()
        if new not in (self.player, self.observer):
            self.handles.cancel()
        if new is not self.player:
            self.play(False)
        if (
            new not in (self.player, self.observer)
            and self._session.is_open
            and self._session.state.hold
            and self._session.playback.is_live
        ):
            self._session.apply(Release())
