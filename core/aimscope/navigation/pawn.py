"""The player's body, which hangs from the camera."""

from aimscope.geometry.transforms import UP, Pose, Rotator, Vec3, along, axes
from aimscope.scene.model import Player


def pawn_center(player: Player, view: Pose) -> Vec3:
    """The centre of the capsule of a pawn whose camera has that pose."""
    center = view.location
    for axis, offset in zip(axes((0.0, view.rotation[1], 0.0)), player.camera_offset, strict=True):
        center = along(center, axis, -offset)
    return center


def camera_over(player: Player, center: Vec3, rotation: Rotator) -> Pose:
    """The camera of a pawn whose centre is there."""
    return Pose(along(center, pawn_center(player, Pose(rotation=rotation)), -1.0), rotation)


def pawn_eyes(player: Player, view: Pose) -> Pose:
    """The pose of the pawn's own eyes, which the old server looked from."""
    return Pose(along(pawn_center(player, view), UP, player.base_eye_height_cm), view.rotation)
