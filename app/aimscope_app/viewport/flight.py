"""How a camera answers to held keys and to the mouse. No Qt here."""

import math

from aimscope.geometry.transforms import UP, ZERO, Pose, Vec3, along, axes, between

DEGREES_PER_PIXEL = 0.18
_SPEED_RANGE_CM_S = (10.0, 10_000.0)
_EASING_S = 0.07
_STEEPEST_PITCH = 89.9


def turned(pose: Pose, right_pixels: float, down_pixels: float) -> Pose:
    pitch, yaw, roll = pose.rotation
    pitch = math.remainder(pitch, 360) - down_pixels * DEGREES_PER_PIXEL
    yaw = math.remainder(yaw + right_pixels * DEGREES_PER_PIXEL, 360)
    return pose._replace(rotation=(min(max(pitch, -_STEEPEST_PITCH), _STEEPEST_PITCH), yaw, roll))


def orbited(pose: Pose, pivot_distance_cm: float, right_pixels: float, down_pixels: float) -> Pose:
    after = turned(pose, right_pixels * 1.5, down_pixels * 1.5)
    return after._replace(location=along(pose.ahead(pivot_distance_cm), after.forward, -pivot_distance_cm))


def heading(pose: Pose, wish: Vec3, *, level: bool) -> Vec3:
    """`wish` is (forward, right, up) for the camera; up is always the world's."""
    forward, right, _ = axes((0.0 if level else pose.rotation[0], pose.rotation[1], 0.0))
    return along(along(along(ZERO, forward, wish[0]), right, wish[1]), UP, wish[2])


class Glide:
    """Eases towards a velocity. The easing is integrated exactly, so the path is the same at any frame rate."""

    def __init__(self) -> None:
        self.speed_cm_s = 160.0
        self.velocity = ZERO

    def change_speed(self, notches: float) -> None:
        self.speed_cm_s = min(max(self.speed_cm_s * 1.25**notches, _SPEED_RANGE_CM_S[0]), _SPEED_RANGE_CM_S[1])

    def advance(self, direction: Vec3, speed_cm_s: float, seconds: float) -> Vec3:
        """Gives the movement."""
        wanted = along(ZERO, direction, speed_cm_s / (math.hypot(*direction) or 1.0))
        excess, left = between(wanted, self.velocity), math.exp(-seconds / _EASING_S)
        self.velocity = along(wanted, excess, left)
        if wanted == ZERO and math.hypot(*self.velocity) < 0.5:
            self.velocity = ZERO
        return along(along(ZERO, wanted, seconds), excess, _EASING_S * (1 - left))
