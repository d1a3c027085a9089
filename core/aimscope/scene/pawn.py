"""The player's pawn, and what it can do. Play, the audit, the remedies and the reach map all use this one."""

from typing import NamedTuple

from aimscope.geometry.transforms import Vec3

_SPRINT_OVER_RUN = 1.4


class Pawn(NamedTuple):
    """The size of the player's capsule and the limits of its moves.

    Lengths are in centimetres and angles in degrees. All are floats, since compiled code takes it as it is.
    """

    radius: float = 23.0
    half_height: float = 88.0
    crouched_half_height: float = 60.0
    """0 in a game with no crouch."""
    lowest_pitch: float = -79.0
    highest_pitch: float = 80.0
    jump_height: float = 90.0
    jump_length: float = 429.0
    """The widest level gap that counts as crossed: a run of 500 cm/s, and 420 cm/s upwards under a gravity of 980."""
    step_height: float = 45.0
    walkable_slope: float = 44.77
    camera_offset: Vec3 = (23.0, 0.0, 73.0)
    """From the capsule's centre, in either stance."""
    catch_height: float = 0.0
    """How much of `jump_height` is owed to the capsule's round foot, and so takes nothing from a jump down."""

    def half_height_when(self, crouched: bool) -> float:
        """Returns half the capsule's height in a stance. In a game with no crouch, it is always the standing one."""
        if crouched and self.crouched_half_height:
            return self.crouched_half_height
        return self.half_height

    @property
    def crouch_drop(self) -> float:
        """Returns how far the capsule's centre, and the camera with it, sinks in crouching."""
        return self.half_height - self.half_height_when(True)

    def sprinting(self) -> "Pawn":
        """Returns the same pawn with the longer jump that a sprint gives."""
        return self._replace(jump_length=_SPRINT_OVER_RUN * self.jump_length)

    def at_its_utmost(self) -> "Pawn":
        """Returns the pawn that sprints, and catches a ledge with its round foot. One with no jump stays as it is.

        What only this pawn clears is not known either way.
        """
        if not self.jump_height:
            return self
        jump_height = self.jump_height - self.catch_height + self.radius
        return self.sprinting()._replace(jump_height=jump_height, catch_height=self.radius)
