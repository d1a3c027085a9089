"""How a camera answers to held keys and to the mouse. No Qt here."""

import math

from aimscope.geometry.transforms import UP, ZERO, Pose, Vec3, along, axes, between

DEGREES_PER_PIXEL = 0.18
_ORBIT_GAIN = 1.5
_SLOWEST_CM_S = 10.0
_FASTEST_CM_S = 10_000.0
_SPEED_FACTOR_PER_NOTCH = 1.25
_AT_REST_CM_S = 0.5
_EASING_S = 0.07
_STEEPEST_PITCH = 89.9


def turned(pose: Pose, right_pixels: float, down_pixels: float) -> Pose:
    """Returns the pose turned as a mouse movement turns it. The pitch stops just short of straight up or down."""
    pitch, yaw, roll = pose.rotation
    pitch = math.remainder(pitch, 360) - down_pixels * DEGREES_PER_PIXEL
    yaw = math.remainder(yaw + right_pixels * DEGREES_PER_PIXEL, 360)
    return pose._replace(rotation=(min(max(pitch, -_STEEPEST_PITCH), _STEEPEST_PITCH), yaw, roll))


def orbited(pose: Pose, pivot_distance_cm: float, right_pixels: float, down_pixels: float) -> Pose:
    """Returns the pose moved, as a mouse movement moves it, around the point `pivot_distance_cm` ahead of it."""
    after = turned(pose, right_pixels * _ORBIT_GAIN, down_pixels * _ORBIT_GAIN)
    return after._replace(location=along(pose.ahead(pivot_distance_cm), after.forward, -pivot_distance_cm))


def heading(pose: Pose, wish: Vec3, *, level: bool) -> Vec3:
    """Returns the vector in the world for a `wish` of (forward, right, up), as seen from the pose.

    Up is always the world's. With `level`, forward ignores the pitch.
    """
    pitch = 0.0 if level else pose.rotation[0]
    forward, right, _ = axes((pitch, pose.rotation[1], 0.0))
    vector = along(ZERO, forward, wish[0])
    vector = along(vector, right, wish[1])
    return along(vector, UP, wish[2])


class Glide:
    """A camera's flying speed, and its velocity, which eases towards the one that is wanted.

    The easing is integrated exactly, so the path is the same at any frame rate.
    """

    def __init__(self) -> None:
        self.speed_cm_s = 160.0
        self.velocity = ZERO

    def change_speed(self, notches: float) -> None:
        """Raises the flying speed for each notch of the wheel, or lowers it for a negative one, within limits."""
        speed = self.speed_cm_s * _SPEED_FACTOR_PER_NOTCH**notches
        self.speed_cm_s = min(max(speed, _SLOWEST_CM_S), _FASTEST_CM_S)

    def advance(self, direction: Vec3, speed_cm_s: float, seconds: float) -> Vec3:
        """Eases the velocity towards `speed_cm_s` along `direction`, and returns the movement in those seconds."""
        wanted = along(ZERO, direction, speed_cm_s / (math.hypot(*direction) or 1.0))
        excess = between(wanted, self.velocity)
        share_left = math.exp(-seconds / _EASING_S)
        self.velocity = along(wanted, excess, share_left)
        if wanted == ZERO and math.hypot(*self.velocity) < _AT_REST_CM_S:
            self.velocity = ZERO
        return along(along(ZERO, wanted, seconds), excess, _EASING_S * (1 - share_left))
