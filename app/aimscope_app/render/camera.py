"""Cameras: between the world and pixels, and where the observer stands."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from aimscope.geometry.transforms import Floats, Pose, Vec3, along, as_vec3, axes

NEAR_CM = 2.0
FAR_CM = 200_000.0
OBSERVER_FOV_DEGREES = 55.0

_OBSERVER_PITCH = -19.0
_OBSERVER_YAW_FROM_PLAYER = -50.0
_SHORTEST_FRAMED_REACH_CM = 100.0
_LONGEST_FRAMED_REACH_CM = 600.0
_CENTER_PER_REACH = 0.15
_FRAMED_RADIUS_PER_REACH = 1.0
"""Nearly all of the reach is in view, since a sphere is only known by its silhouette."""


class Camera(NamedTuple):
    """A perspective camera and the size of its picture, in device pixels.

    The field of view is horizontal, as in Unreal.
    """

    pose: Pose
    fov_degrees: float
    width: int
    height: int

    @property
    def tangents(self) -> tuple[float, float]:
        """Returns the tangents of half the horizontal and half the vertical field of view."""
        across = math.tan(math.radians(self.fov_degrees) / 2)
        return across, across * self.height / self.width

    @property
    def focal_pixels(self) -> float:
        """Returns the focal length in pixels: the size on the screen of something that is as large as it is far."""
        return self.width / 2 / self.tangents[0]

    @lru_cache(maxsize=4)  # noqa: B019 (a frame asks several times, and a camera is small)
    def clip_from_offset(self) -> Floats:
        """Returns the 4x4 matrix that takes a position, less the camera's own, to clip space.

        Offsets keep 32-bit floats exact far from the origin.
        """
        forward, right, up = np.array(axes(self.pose.rotation))
        across, upward = self.tangents
        matrix = np.zeros((4, 4))
        matrix[:, :3] = right / across, up / upward, forward * (FAR_CM + NEAR_CM) / (FAR_CM - NEAR_CM), forward
        matrix[2, 3] = -2 * FAR_CM * NEAR_CM / (FAR_CM - NEAR_CM)
        return matrix

    def _in_view_space(self, points: Floats) -> Floats:
        """Returns three rows: how far each point lies ahead of the camera, to its right and above it."""
        return np.asarray(np.array(axes(self.pose.rotation)) @ (points - self.pose.location).T)

    def project(self, points: Floats) -> Floats:
        """Returns each world point's x and y in pixels from the top left, or NaN for one that is not in front."""
        depth, right, up = self._in_view_space(points)
        pixels_per_cm = self.width / 2 / self.tangents[0] / np.where(depth >= NEAR_CM, depth, np.nan)
        return np.column_stack([self.width / 2 + right * pixels_per_cm, self.height / 2 - up * pixels_per_cm])

    def sees(self, centers: Floats, radii: Floats) -> np.ndarray:
        """Returns a mask of the spheres that may be in view."""
        depth, right, up = self._in_view_space(centers)
        across, upward = self.tangents
        return np.asarray(
            (np.abs(right) - depth * across <= radii * math.hypot(1, across))
            & (np.abs(up) - depth * upward <= radii * math.hypot(1, upward))
        )

    def direction_at(self, x: float, y: float) -> Vec3:
        """Returns the unit direction, in the world, of the ray from the camera through a pixel."""
        across, upward = self.tangents
        weights = np.array([1.0, across * (2 * x / self.width - 1), upward * (1 - 2 * y / self.height)])
        return as_vec3(weights @ np.array(axes(self.pose.rotation)) / np.linalg.norm(weights))


def framing(center: Vec3, radius_cm: float, camera: Camera) -> Pose:
    """Returns the camera's pose, looking the same way, moved so that a sphere just fills its view."""
    distance = radius_cm / math.sin(math.atan(min(camera.tangents)))
    return camera.pose._replace(location=along(center, camera.pose.forward, -distance))


def action_center(player: Pose, reach_cm: float) -> Vec3:
    """Returns the point ahead of the player that the observer's camera turns around."""
    return player.ahead(_CENTER_PER_REACH * min(reach_cm, _LONGEST_FRAMED_REACH_CM))


def following_camera(player: Pose, reach_cm: float, width: int, height: int) -> Camera:
    """Returns the observer's camera while it follows the player.

    It stands behind the player's right shoulder, far enough round that rays from the eye show as lines.
    """
    rotation = (_OBSERVER_PITCH, player.rotation[1] + _OBSERVER_YAW_FROM_PLAYER, 0.0)
    camera = Camera(Pose(rotation=rotation), OBSERVER_FOV_DEGREES, width, height)
    radius = _FRAMED_RADIUS_PER_REACH * min(max(reach_cm, _SHORTEST_FRAMED_REACH_CM), _LONGEST_FRAMED_REACH_CM)
    return camera._replace(pose=framing(action_center(player, reach_cm), radius, camera))
