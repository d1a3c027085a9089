"""A camera move as files write it: any of `location`, `stance`, and `rotation` or `lookAt`."""

from typing import NamedTuple

from aimscope.files.nodes import Fields, Node
from aimscope.files.values import to_rotator, to_vector
from aimscope.geometry.transforms import UP, Pose, Rotator, Stance, Vec3, along, look_at
from aimscope.scene.pawn import Pawn

POSE_KEYS = ("location", "rotation", "lookAt", "stance")


class PoseOverride(NamedTuple):
    """The values of a camera pose that a file gives. Each that is None stays as it was."""

    location: Vec3 | None = None
    rotation: Rotator | None = None
    look_at: Vec3 | None = None
    stance: Stance | None = None

    @staticmethod
    def of(pose: Pose) -> "PoseOverride":
        """Returns the override that sets the location, the rotation and the stance to those of `pose`."""
        return PoseOverride(pose.location, pose.rotation, None, pose.stance)

    def applied_to(self, pose: Pose, pawn: Pawn) -> Pose:
        """Returns `pose` with the values that this override gives.

        A new stance with no location raises or lowers the camera, so that the pawn's feet stay where they are.
        """
        location = self.location or pose.location
        stance = self.stance or pose.stance
        if self.location is None and stance is not pose.stance:
            rise = pawn.crouch_drop if pose.is_crouched else -pawn.crouch_drop
            location = along(location, UP, rise)
        if self.look_at is not None and self.look_at != location:
            return Pose(location, look_at(location, self.look_at), stance)
        return Pose(location, self.rotation or pose.rotation, stance)


def read_stance(node: Node) -> Stance:
    """Reads a stance by its name, in any letter case. Raises InputError for any other value."""
    return Stance(node.choice(list(Stance), "stance"))


def read_pose_override(fields: Fields) -> PoseOverride:
    """Reads the POSE_KEYS of an object. Raises InputError if one is bad, or if it has both `rotation` and `lookAt`."""
    if fields.get("rotation") and fields.get("lookAt"):
        raise fields.require("lookAt").error('Give either "rotation" or "lookAt". Remove one.')
    stance = fields.get("stance")
    return PoseOverride(
        location=fields.read("location", to_vector, None),
        rotation=fields.read("rotation", to_rotator, None),
        look_at=fields.read("lookAt", to_vector, None),
        stance=read_stance(stance) if stance else None,
    )
