"""The bounds that the editor saved with a World Partition actor. They stand in for a mesh that is not on disk."""

import base64
import binascii
from typing import NamedTuple

import numpy as np

from aimscope.geometry.transforms import ZERO, Transform, Vec3, as_vec3, compose, rotator_of_quaternion
from aimscope.reading.binary import Cursor
from aimscope.unreal.package.package import Package
from aimscope.unreal.package.summary import custom_versions
from aimscope.unreal.package.tails import read_transforms, sane


class SavedBox(NamedTuple):
    """A box in the map's space, by an unscaled transform and its half extents."""

    transform: Transform
    extent: Vec3


def saved_box(package: Package) -> SavedBox | None:
    try:
        cursor = Cursor(base64.b64decode(package.asset_tags().get("ActorMetaData", "")))
    except (binascii.Error, ValueError):
        return None
    if not cursor.left:
        return None
    custom = custom_versions(cursor.take(20 * cursor.count(20)))
    if cursor.i32() not in (0, 1):  # It was the length of the first class's name.
        cursor.position -= 4
    for _ in range((1 + (custom.season >= 5)) * (1 + (custom.stream5 >= 88))):
        cursor.string()
    cursor.skip(16)
    actor = read_transforms(cursor, "d", 1)[0] if custom.season >= 11 else Transform()
    if custom.main >= 177:
        row = sane(cursor, cursor.array("<f8", 10))
        placed = compose(actor, Transform(as_vec3(row), rotator_of_quaternion(*row[3:7])))
        box = SavedBox(Transform(*placed[:2]), as_vec3(np.abs(row[7:] * actor.scale)))
        return box if cursor.i32() and box.extent != ZERO else None
    if 96 <= custom.main < 156 and not cursor.i32():
        return None
    first, second = sane(
        cursor, cursor.array("<f4" if custom.main < 96 and custom.release5 < 28 else "<f8", 6)
    ).reshape(2, 3)
    if custom.main >= 156:
        first, second = (first + second) / 2, (second - first) / 2 * bool(cursor.u8())
    return SavedBox(Transform(as_vec3(first)), as_vec3(np.abs(second))) if second.any() else None
