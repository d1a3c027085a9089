"""The player's view, and beside it the observer's or the plan."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QHBoxLayout, QSplitter, QWidget

from aimscope.checks.steps import Release
from aimscope.game.pawn.camera import camera_on
from aimscope.game.pawn.ground import foothold_under
from aimscope.geometry.transforms import UP, ZERO, Pose, Vec3, along, as_vec3, look_at
from aimscope.scene.world.world import PrimitiveRef
from aimscope_app.model.editor import Editor
from aimscope_app.model.operations import BlockingWork
from aimscope_app.model.plan import PlanModel
from aimscope_app.model.reach import ReachModel, Situation
from aimscope_app.render.camera import framing
from aimscope_app.viewport.gizmo_controller import GizmoController
from aimscope_app.viewport.plan_panel import PlanPanel
from aimscope_app.viewport.rigs import TOP_ROTATION, ObserverRig, PlayerRig
from aimscope_app.viewport.view import View

MODES = ("Player", "Observer", "Both", "Plan")
_SMALLEST_FRAMED_RADIUS_CM = 25.0
_RADIUS_AROUND_A_PIVOT_CM = 150.0
_FRAMING_MARGIN = 1.2
_TOP_RADIUS_PER_REACH = 1.5
_LARGEST_TOP_RADIUS_CM = 700.0
_STANDING_DISTANCE_CM = 110.0
_DEEPEST_FLOOR_CM = 200.0
"""A floor that lies farther than this below a thing is not the one that it stands on."""


class Views(QSplitter):
    """The splitter that holds both views and the plan, and knows which of them takes the keys."""

    mode_changed = Signal(str)
    refused = Signal(str)

    def __init__(self, editor: Editor, reach: ReachModel, plan: PlanModel) -> None:
        super().__init__()
        session = editor.session
        self._session = session
        self.handles = GizmoController(editor, self)
        self.reach = reach
        self.mode = "Both"
        self.observer_rig = ObserverRig(session, self)
        self.player = View(PlayerRig(session, self), self.handles, self.reach)
        self.observer = View(self.observer_rig, self.handles, self.reach)
        self.plan = PlanPanel(plan, reach, self.player.plan_picture)
        self.plan.hide()
        self._right_side = QWidget()
        row = QHBoxLayout(self._right_side)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.observer)
        row.addWidget(self.plan)
        self.addWidget(self.player)
        self.addWidget(self._right_side)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(3)
        self.setSizes([1000, 1000])
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        session.state_changed.connect(self._leave_play_when_paused)
        session.frame_began.connect(self._yield_to_menus)
        application.focusChanged.connect(self._focus_moved)
        plan.refused.connect(self.refused)
        self.plan.view.selection_clicked.connect(lambda: editor.operations.submit(self.bring_player_to_selection()))

    @property
    def leading(self) -> View:
        """Returns the view that gets the keys when neither has the focus: the player's, unless it is hidden."""
        return self.observer if self.mode == "Observer" else self.player

    def set_mode(self, mode: str) -> None:
        """Shows the player's view, the observer's, both, or the player's beside the plan, as one of MODES says."""
        self.mode = mode
        self.player.is_alone = self.observer.is_alone = mode != "Both"
        self.player.setVisible(mode != "Observer")
        self.observer.setVisible(mode in ("Observer", "Both"))
        self.plan.setVisible(mode == "Plan")
        self._right_side.setVisible(mode != "Player")
        self.mode_changed.emit(mode)

    def swap(self) -> None:
        """Switches to the other camera: to its view if only one is shown, else by giving it the keyboard focus."""
        if self.mode == "Plan":
            (self.player if self.plan.view.hasFocus() else self.plan.view).setFocus()
        elif self.mode != "Both":
            self.set_mode("Player" if self.mode == "Observer" else "Observer")
            self.leading.setFocus()
        elif self.observer.hasFocus():
            self.player.setFocus()
        else:
            self.observer.setFocus()

    def play(self, playing: bool) -> None:
        """Enters or leaves Play mode in the player's view. Emits `refused` if there is no floor under the player."""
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
        """Makes the observer follow the player, or with False stay where it is."""
        if follows:
            self.observer_rig.follow()
        elif self._session.is_open:
            self.observer_rig.move_to(self.observer.camera().pose)

    def _selection_sphere(self) -> tuple[Vec3, float] | None:
        """Returns the centre and the radius of a sphere around the selection, or None if there is none."""
        world = self._session.world
        primitives = self._session.display.selected_primitives(world)
        if not primitives:  # A light, for one, has only its pivot.
            selection = self._session.display.selection
            return (world.pivot(selection.actor), _RADIUS_AROUND_A_PIVOT_CM) if selection else None
        low, high = world.box_around(primitives)
        return as_vec3((low + high) / 2), max(float(np.linalg.norm(high - low)) / 2, _SMALLEST_FRAMED_RADIUS_CM)

    def frame_selection(self) -> None:
        """Moves a camera so that the selection fills its view.

        It moves the observer or the plan whenever that is shown, since moving the player would change the answer.
        """
        if self.mode == "Plan":
            self.plan.view.frame_selection()
            return
        sphere = self._selection_sphere()
        if sphere is None:
            return
        center, radius = sphere
        view = self.player if self.mode == "Player" else self.observer
        pose = framing(center, radius * _FRAMING_MARGIN, view.camera())
        view.rig.move_to(pose)
        if view is self.observer:
            self.observer_rig.framed_distance_cm = math.dist(pose.location, center)

    def look_from_above(self) -> None:
        """Shows the observer's view, looking straight down on the selection, or else on the player."""
        state = self._session.state
        center, radius = self._selection_sphere() or (state.view.location, 0.0)
        radius = min(max(radius, _TOP_RADIUS_PER_REACH * state.settings.radius_cm), _LARGEST_TOP_RADIUS_CM)
        if self.mode in ("Player", "Plan"):
            self.set_mode("Both")
        # The camera turns first, since its field of view, which the framing needs, is narrower from above.
        self.observer_rig.move_to(Pose(center, TOP_ROTATION))
        pose = framing(center, radius, self.observer.camera())
        self.observer_rig.move_to(pose)
        self.observer_rig.framed_distance_cm = math.dist(pose.location, center)

    async def bring_player_to_selection(self) -> None:
        """Moves the player to where one could stand and get the selection, or at least look at it.

        It is an operation for the queue, and emits `refused` if there is no such place.
        """
        session = self._session
        name = session.display.selection
        if name is None or name.actor not in session.world.scene.actor_indices:
            return
        work = partial(self.reach.finder.view_of, Situation.of(session), name)
        if view := await BlockingWork("Finding a place to stand", work):
            session.playback.go_live()
            session.move_player(view, refresh=True)
        else:
            self.refused.emit(f"The pawn can stand nowhere near {name}. Press F to frame it in the observer's view.")

    def stand_before(self, primitives: Sequence[PrimitiveRef]) -> None:
        """Moves the player to stand in front of some primitives and look at them.

        The pawn stands on the floor there if there is one, else level with their base.
        """
        if not primitives:
            return
        world = self._session.world
        player = world.scene.player
        low, high = world.box_around(primitives)
        middle = as_vec3((low + high) / 2)
        feet = as_vec3((low[0] - _STANDING_DISTANCE_CM - player.pawn.camera_offset[0], middle[1], low[2]))
        foothold = foothold_under(self._session.simulation.resolver.terrain, along(feet, UP, player.pawn.half_height))
        if foothold and foothold.feet[2] >= low[2] - _DEEPEST_FLOOR_CM:
            feet = foothold.feet
        eye = camera_on(player, feet, ZERO).location
        self._session.move_player(Pose(eye, look_at(eye, middle)), refresh=True)

    def _yield_to_menus(self) -> None:
        """Lets go of the keys and the mouse while a menu is open, since a menu takes them without taking the focus."""
        if QApplication.activePopupWidget():
            self._focus_moved(None, None)

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        """Ends whatever waits for a release that will not come: held keys, drags, Play mode and a hold of E."""
        session = self._session
        has_left_the_views = new not in (self.player, self.observer)
        for view in (self.player, self.observer):
            view.navigator.let_go()
            if view is not new:
                view.navigator.let_go_of_the_mouse()
        if has_left_the_views:
            self.handles.cancel()
        if new is not self.player:
            self.play(False)
        if has_left_the_views and session.is_open and session.state.hold and session.playback.is_live:
            session.apply(Release())
