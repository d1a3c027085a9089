"""A camera move as files write it: any of `location`, and `rotation` or `lookAt`."""

from typing import NamedTuple

from aimscope.geometry.transforms import Pose, Rotator, Vec3, look_at
from aimscope.reading.nodes import Fields
from aimscope.reading.values import to_rotator, to_vector

POSE_KEYS = ("location", "rotation", "lookAt")


class PoseOverride(NamedTuple):
    """The parts of a camera pose that a file gives. The rest stay as they were."""

    location: Vec3 | None = None
    rotation: Rotator | None = None
    look_at: Vec3 | None = None

    def applied_to(self, pose: Pose) -> Pose:
        """What is left out stays."""
        location = self.location or pose.location
        if self.look_at is not None and self.look_at != location:
            return Pose(location, look_at(location, self.look_at))
        return Pose(location, self.rotation or pose.rotation)


def read_pose_override(fields: Fields) -> PoseOverride:
    """The camera move among those fields."""
    if fields.get("rotation") and (target := fields.get("lookAt")):
        raise target.error('Give either "rotation" or "lookAt". Remove one.')
    return PoseOverride(
        fields.read("location", to_vector, None),
        fields.read("rotation", to_rotator, None),
        fields.read("lookAt", to_vector, None),
    )
