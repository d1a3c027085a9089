"""Whether a player could have a pose."""

import math
from enum import IntEnum

from aimscope.geometry.jit import compiled, inlined
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import UP, ZERO, Vec3
from aimscope.geometry.vectors import advance, distance, sub
from aimscope.navigation.capsule import fits
from aimscope.navigation.movement import settle
from aimscope.navigation.terrain import NO_DOORS, Terrain
from aimscope.scene.pawn import Pawn
from aimscope.scene.world.flags import BLOCKS_PAWN

_SUNK_CM, _HOVERING_CM = 3.0, 5.0
"""The feet may be this far off the floor. The engine itself floats the capsule by about 2 cm."""


class PoseFault(IntEnum):
    """What keeps a player from a pose."""

    NONE = 0
    NO_CROUCH = 1
    IN_A_SOLID = 2
    NO_FLOOR = 3
    CAMERA_CUT_OFF = 4
    PITCH = 5


@inlined
def camera_from_center(offset: Vec3, facing: Vec3) -> Vec3:
    """The camera's offset, turned with the pawn."""
    level = math.hypot(facing[0], facing[1])
    x, y = (facing[0] / level, facing[1] / level) if level > 0.0 else (1.0, 0.0)
    return (x * offset[0] - y * offset[1], y * offset[0] + x * offset[1], offset[2])


@inlined
def half_height_of(pawn: Pawn, crouched: bool) -> float:
    """`Pawn.half_height_when`, for compiled code."""
    return pawn.crouched_half_height if crouched and pawn.crouched_half_height > 0.0 else pawn.half_height


@compiled
def pose_fault(terrain: Terrain, eye: Vec3, forward: Vec3, crouched: bool) -> int:
    """The PoseFault of a camera. The pawn hangs behind it, so each turn needs room of its own."""
    pawn = terrain.pawn
    if crouched and pawn.crouched_half_height == 0.0:
        return PoseFault.NO_CROUCH.value
    offset, half = camera_from_center(pawn.camera_offset, forward), half_height_of(pawn, crouched)
    center = sub(eye, offset)
    feet, height = advance(center, UP, _SUNK_CM - half), 2.0 * half - _SUNK_CM
    if not fits(terrain, feet, height, NO_DOORS):
        return PoseFault.IN_A_SOLID.value
    if not settle(terrain, feet, height, _SUNK_CM + _HOVERING_CM, NO_DOORS)[0]:
        return PoseFault.NO_FLOOR.value
    length = distance(offset, ZERO)
    if (
        length > 0.0
        and raycast(terrain.space, BLOCKS_PAWN, center, advance(ZERO, offset, 1 / length), length - 0.02)[0] >= 0
    ):
        return PoseFault.CAMERA_CUT_OFF.value
    pitch = math.degrees(math.atan2(forward[2], math.hypot(forward[0], forward[1])))
    return (
        PoseFault.NONE.value
        if pawn.lowest_pitch - 1e-6 <= pitch <= pawn.highest_pitch + 1e-6
        else PoseFault.PITCH.value
    )
