"""A camera move as files write it: any of `location`, `stance`, and `rotation` or `lookAt`."""

from typing import NamedTuple

from aimscope.geometry.transforms import UP, Pose, Rotator, Stance, Vec3, along, look_at
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.values import to_rotator, to_vector
from aimscope.scene.pawn import Pawn

POSE_KEYS = ("location", "rotation", "lookAt", "stance")


class PoseOverride(NamedTuple):
    """The parts of a camera pose that a file gives. The rest stay as they were."""

    location: Vec3 | None = None
    rotation: Rotator | None = None
    look_at: Vec3 | None = None
    stance: Stance | None = None

    @staticmethod
    def of(pose: Pose) -> "PoseOverride":
        """The one that gives all of that pose."""
        return PoseOverride(pose.location, pose.rotation, None, pose.stance)

    def applied_to(self, pose: Pose, pawn: Pawn) -> Pose:
        """What is left out stays. A new stance with no location leaves the feet in place."""
        location, stance = self.location or pose.location, self.stance or pose.stance
        if self.location is None and stance is not pose.stance:
            location = along(location, UP, pawn.crouch_drop if pose.is_crouched else -pawn.crouch_drop)
        if self.look_at is not None and self.look_at != location:
            return Pose(location, look_at(location, self.look_at), stance)
        return Pose(location, self.rotation or pose.rotation, stance)


def read_stance(node: Node) -> Stance:
    """A stance, by its name."""
    return Stance(node.choice(list(Stance), "stance"))


def read_pose_override(fields: Fields) -> PoseOverride:
    """The camera move among those fields."""
    if fields.get("rotation") and (target := fields.get("lookAt")):
        raise target.error('Give either "rotation" or "lookAt". Remove one.')
    return PoseOverride(
        fields.read("location", to_vector, None),
        fields.read("rotation", to_rotator, None),
        fields.read("lookAt", to_vector, None),
        read_stance(stance) if (stance := fields.get("stance")) else None,
    )
