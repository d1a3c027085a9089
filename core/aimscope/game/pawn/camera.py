"""Where the pawn's capsule is, given its camera, and the other way round."""

from aimscope.geometry.transforms import UP, Pose, Rotator, Stance, Vec3, along, axes
from aimscope.scene.model import Player


def pawn_center(player: Player, view: Pose) -> Vec3:
    """Returns the centre of the pawn's capsule when its camera has the pose `view`."""
    center = view.location
    for axis, offset in zip(axes((0.0, view.rotation[1], 0.0)), player.pawn.camera_offset, strict=True):
        center = along(center, axis, -offset)
    return center


def pawn_feet(player: Player, view: Pose) -> Vec3:
    """Returns the lowest point of the pawn's capsule when its camera has the pose `view`."""
    return along(pawn_center(player, view), UP, -player.pawn.half_height_when(view.is_crouched))


def camera_over(player: Player, center: Vec3, rotation: Rotator, stance: Stance = Stance.STANDING) -> Pose:
    """Returns the pose of the camera when the centre of the pawn's capsule is at `center`."""
    camera_to_center = pawn_center(player, Pose(rotation=rotation))
    return Pose(along(center, camera_to_center, -1.0), rotation, stance)


def camera_on(player: Player, feet: Vec3, rotation: Rotator, stance: Stance = Stance.STANDING) -> Pose:
    """Returns the pose of the camera when the pawn's feet are at `feet`."""
    center = along(feet, UP, player.pawn.half_height_when(stance is Stance.CROUCHED))
    return camera_over(player, center, rotation, stance)


def pawn_eyes(player: Player, view: Pose) -> Pose:
    """Returns `view` moved from the camera to the pawn's own eyes, where the game's old server looks from."""
    return view._replace(location=along(pawn_center(player, view), UP, player.base_eye_height_cm))
