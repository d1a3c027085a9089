"""Where the pawn's body is, given its camera, and the other way round."""

from aimscope.geometry.transforms import UP, Pose, Rotator, Stance, Vec3, along, axes
from aimscope.scene.model import Player


def pawn_center(player: Player, view: Pose) -> Vec3:
    """The centre of the capsule of a pawn whose camera has that pose."""
    center = view.location
    for axis, offset in zip(axes((0.0, view.rotation[1], 0.0)), player.pawn.camera_offset, strict=True):
        center = along(center, axis, -offset)
    return center


def pawn_feet(player: Player, view: Pose) -> Vec3:
    """The lowest point of that capsule."""
    return along(pawn_center(player, view), UP, -player.pawn.half_height_when(view.is_crouched))


def camera_over(player: Player, center: Vec3, rotation: Rotator, stance: Stance = Stance.STANDING) -> Pose:
    """The camera of a pawn whose centre is there."""
    return Pose(along(center, pawn_center(player, Pose(rotation=rotation)), -1.0), rotation, stance)


def camera_on(player: Player, feet: Vec3, rotation: Rotator, stance: Stance = Stance.STANDING) -> Pose:
    """The camera of a pawn whose feet are there."""
    center = along(feet, UP, player.pawn.half_height_when(stance is Stance.CROUCHED))
    return camera_over(player, center, rotation, stance)


def pawn_eyes(player: Player, view: Pose) -> Pose:
    """The pose of the pawn's own eyes, which the old server looked from."""
    return view._replace(location=along(pawn_center(player, view), UP, player.base_eye_height_cm))
