"""Goes from a matrix back to pitch, yaw and roll, and so puts one transform under another."""

import math

import numpy as np

from aimscope.geometry.space import ZERO, Floats, Rotator, Transform, Vec3, as_vec3, rotation_matrix


def rotator_of(matrix: Floats) -> Rotator:
    """The columns of `matrix` are forward, right and up."""
    forward, right, up = matrix.T
    level = math.hypot(forward[0], forward[1])
    # Straight up or down, yaw and roll are one turn, which is given as yaw.
    yaw = math.atan2(forward[1], forward[0]) if level > 1e-9 else math.atan2(-right[0], right[1])
    unrolled = np.array([-math.sin(yaw), math.cos(yaw), 0.0])
    angles = (math.atan2(forward[2], level), yaw, math.atan2(up @ unrolled, right @ unrolled))
    return as_vec3(np.degrees(angles).round(9) + 0.0)


def mirror_of(scale: Vec3 | Floats) -> Floats:
    """Under a parent of that scale, a child's rotation stands between two of these."""
    return np.diag(np.where(np.less(scale, 0), -1.0, 1.0))


def placed_under(parent: Transform, child: Transform) -> Transform:
    """As Unreal does it: scales multiply axis by axis, so nothing shears, and a negative one mirrors."""
    turn, rotation = rotation_matrix(parent.rotation), child.rotation
    location = turn @ np.multiply(parent.scale, child.location) + parent.location
    if parent.rotation != ZERO or min(parent.scale) < 0:
        mirror = mirror_of(parent.scale)
        rotation = rotator_of(turn @ mirror @ rotation_matrix(child.rotation) @ mirror)
    return Transform(as_vec3(location.round(9) + 0.0), rotation, as_vec3(np.multiply(parent.scale, child.scale)))
