"""The two cameras that a view can look through."""

import math

from PySide6.QtCore import QObject, Signal

from aimscope.geometry.transforms import Pose
from aimscope_app.model.session import Session
from aimscope_app.render.camera import OBSERVER_FOV_DEGREES, Camera, action_center, following_camera

TOP_ROTATION = (-90.0, -90.0, 0.0)
"""Straight down, with X to the right and Y down the screen, as Unreal's top view has them."""
_TOP_FOV_DEGREES = 20.0
"""So narrow that walls hardly lean."""


class Rig(QObject):
    """A camera that a view looks through and its Navigator moves."""

    changed = Signal()
    is_observer: bool

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session

    def camera(self, width: int, height: int) -> Camera:
        """Returns the camera as it stands, for a view of the given size in device pixels."""
        raise NotImplementedError

    def move_to(self, pose: Pose) -> None:
        """Puts the camera at a pose."""
        raise NotImplementedError

    def pivot_distance_cm(self, pose: Pose) -> float:
        """Returns how far ahead of the pose the point lies that the camera orbits."""
        raise NotImplementedError


class PlayerRig(Rig):
    """The player's camera. Moving it moves the player in the game."""

    is_observer = False

    def camera(self, width: int, height: int) -> Camera:
        """Returns the camera at the player's eye, with the game's field of view."""
        return Camera(self.session.state.view, self.session.world.scene.player.fov_degrees, width, height)

    def move_to(self, pose: Pose) -> None:
        """Moves the player in the game to a pose."""
        self.session.move_player(pose)

    def pivot_distance_cm(self, pose: Pose) -> float:
        """Returns the distance to what is under the crosshair, or else the player's reach."""
        decision = self.session.state.decision
        seen = decision.trace.under_crosshair if decision else None
        return math.dist(pose.location, seen.point) if seen else self.session.state.settings.radius_cm


class ObserverRig(Rig):
    """The camera that looks on from outside. It follows the player until it is flown."""

    is_observer = True

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(session, parent)
        self._pose: Pose | None = None
        self.framed_distance_cm: float | None = None
        session.opened.connect(self.follow)

    @property
    def follows(self) -> bool:
        """Returns whether the camera follows the player."""
        return self._pose is None

    def follow(self) -> None:
        """Makes the camera follow the player again."""
        self._pose = self.framed_distance_cm = None
        self.changed.emit()

    def camera(self, width: int, height: int) -> Camera:
        """Returns the camera that follows the player, or the one at the pose that it was moved to."""
        if self._pose is None:
            return following_camera(self.session.state.view, self.session.state.settings.radius_cm, width, height)
        is_from_above = self._pose.rotation == TOP_ROTATION
        return Camera(self._pose, _TOP_FOV_DEGREES if is_from_above else OBSERVER_FOV_DEGREES, width, height)

    def move_to(self, pose: Pose) -> None:
        """Puts the camera at a pose, where it stays instead of following the player."""
        self._pose = pose
        self.changed.emit()

    def pivot_distance_cm(self, pose: Pose) -> float:
        """Returns the distance to what was last framed, or else to the action ahead of the player."""
        state = self.session.state
        return self.framed_distance_cm or math.dist(pose.location, action_center(state.view, state.settings.radius_cm))
