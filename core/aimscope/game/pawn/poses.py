"""Tests whether a player could have a pose."""

import math
from enum import IntEnum

from aimscope.game.pawn.capsule import fits
from aimscope.game.pawn.movement import settle
from aimscope.game.pawn.terrain import NO_DOORS, Terrain
from aimscope.geometry.jit.decorators import compiled_or_interpreted, inlined
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import UP, Vec3
from aimscope.geometry.vectors import advance, clamp, sub
from aimscope.scene.pawn import Pawn
from aimscope.scene.world.flags import BLOCKS_PAWN

_SUNK_CM, _HOVERING_CM = 3.0, 5.0
"""The feet may be this far off the floor. The engine itself floats the capsule by about 2 cm."""
_CAMERA_SLACK_CM = 0.02
_PITCH_SLACK_DEGREES = 1e-6


class PoseFault(IntEnum):
    """The reason why a player cannot have a pose, or NONE."""

    NONE = 0
    NO_CROUCH = 1
    IN_A_SOLID = 2
    NO_FLOOR = 3
    PITCH = 4


@inlined
def camera_from_center(offset: Vec3, facing: Vec3) -> Vec3:
    """Returns the vector from the capsule's centre to the camera: `offset`, turned by the yaw of `facing`."""
    level = math.hypot(facing[0], facing[1])
    x, y = (facing[0] / level, facing[1] / level) if level > 0.0 else (1.0, 0.0)
    return (x * offset[0] - y * offset[1], y * offset[0] + x * offset[1], offset[2])


@inlined
def half_height_of(pawn: Pawn, crouched: bool) -> float:
    """Returns half the capsule's height in a stance, as `Pawn.half_height_when` does outside compiled code."""
    return pawn.crouched_half_height if crouched and pawn.crouched_half_height > 0.0 else pawn.half_height


@inlined
def _leans_into_a_wall(terrain: Terrain, center: Vec3, half: float, offset: Vec3) -> bool:
    """Returns whether the front of the capsule, where the camera rides, is even a hair inside something solid.

    `fits` allows the capsule that much, which would put the camera on the far side of a wall's face.
    """
    radius = terrain.pawn.radius
    level = math.hypot(offset[0], offset[1])
    if level <= _CAMERA_SLACK_CM:
        return False
    on_the_axis = advance(center, UP, clamp(offset[2], radius - half, half - radius))
    way = (offset[0] / level, offset[1] / level, 0.0)
    return raycast(terrain.space, BLOCKS_PAWN, on_the_axis, way, min(level, radius) - _CAMERA_SLACK_CM)[0] >= 0


@compiled_or_interpreted
def pose_fault(terrain: Terrain, eye: Vec3, forward: Vec3, crouched: bool) -> int:
    """Returns the PoseFault that keeps a player from having the camera at `eye` and looking along `forward`, or NONE.

    The pawn hangs behind the camera, so each turn needs room of its own. The camera itself needs none: it is fixed to
    the capsule, and may be in a ceiling or above a shelf.
    """
    pawn = terrain.pawn
    if crouched and pawn.crouched_half_height == 0.0:
        return PoseFault.NO_CROUCH.value
    offset = camera_from_center(pawn.camera_offset, forward)
    half = half_height_of(pawn, crouched)
    center = sub(eye, offset)
    feet = advance(center, UP, _SUNK_CM - half)
    height = 2.0 * half - _SUNK_CM
    if not fits(terrain, feet, height, NO_DOORS) or _leans_into_a_wall(terrain, center, half, offset):
        return PoseFault.IN_A_SOLID.value
    if not settle(terrain, feet, height, _SUNK_CM + _HOVERING_CM, NO_DOORS)[0]:
        return PoseFault.NO_FLOOR.value
    pitch = math.degrees(math.atan2(forward[2], math.hypot(forward[0], forward[1])))
    if pawn.lowest_pitch - _PITCH_SLACK_DEGREES <= pitch <= pawn.highest_pitch + _PITCH_SLACK_DEGREES:
        return PoseFault.NONE.value
    return PoseFault.PITCH.value
