"""The player's body, and what it can do. Play, the audit, the remedies and the reach map all use this one."""

from typing import NamedTuple

from aimscope.geometry.transforms import Vec3


class Pawn(NamedTuple):
    """Lengths are in centimetres and angles in degrees. All are floats, since compiled code takes it as it is."""

    radius: float = 23.0
    half_height: float = 88.0
    crouched_half_height: float = 60.0
    """0 in a game with no crouch."""
    lowest_pitch: float = -79.0
    highest_pitch: float = 80.0
    jump_height: float = 90.0
    jump_length: float = 150.0
    """The widest gap that counts as crossed."""
    step_height: float = 45.0
    walkable_slope: float = 44.77
    camera_offset: Vec3 = (23.0, 0.0, 73.0)
    """From the capsule's centre, in either stance."""

    def half_height_when(self, crouched: bool) -> float:
        return (self.crouched_half_height if crouched else 0.0) or self.half_height

    @property
    def crouch_drop(self) -> float:
        """How far the camera sinks in crouching."""
        return self.half_height - self.half_height_when(True)
