"""Goes from a matrix back to pitch, yaw and roll, and so puts one transform under another."""

import math

import numpy as np

from aimscope.geometry.space import ZERO, Floats, Rotator, Transform, as_vec3, rotation_matrix


def rotator_of(matrix: Floats) -> Rotator:
    """The columns of `matrix` are forward, right and up."""
    forward, right, up = matrix.T
    level = math.hypot(forward[0], forward[1])
    yaw = math.atan2(forward[1], forward[0]) if level > 1e-9 else 0.0
    unrolled = np.array([-math.sin(yaw), math.cos(yaw), 0.0])
    angles = (math.atan2(forward[2], level), yaw, math.atan2(up @ unrolled, right @ unrolled))
    return as_vec3(np.degrees(angles).round(9) + 0.0)


def placed_under(parent: Transform, child: Transform) -> Transform:
    """As Unreal does it: scales multiply axis by axis, so nothing shears."""
    turn = rotation_matrix(parent.rotation)
    location = turn @ np.multiply(parent.scale, child.location) + parent.location
    rotation = child.rotation if parent.rotation == ZERO else rotator_of(turn @ rotation_matrix(child.rotation))
    return Transform(as_vec3(location.round(9) + 0.0), rotation, as_vec3(np.multiply(parent.scale, child.scale)))
