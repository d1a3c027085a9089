"""The bounds that the editor saved with a World Partition actor. They stand in for a mesh that is not on disk."""

import base64
import binascii
from typing import NamedTuple

import numpy as np

from aimscope.files.binary import Cursor
from aimscope.geometry.transforms import ZERO, Transform, Vec3, as_vec3, compose, rotator_of_quaternion
from aimscope.unreal.package.package import Package
from aimscope.unreal.package.summary import CustomVersions, read_custom_versions
from aimscope.unreal.package.tails import checked_floats, read_transforms


class SavedBox(NamedTuple):
    """A box in the map's space, by an unscaled transform and its half extents."""

    transform: Transform
    extent: Vec3


def _skip_to_transform(cursor: Cursor, custom: CustomVersions) -> None:
    """Steps over the names of the actor's classes and over its guid."""
    if cursor.i32() not in (0, 1):  # It was no flag, but the length of the first class's name.
        cursor.position -= 4
    classes = 2 if custom.season >= 5 else 1
    strings_per_class = 2 if custom.stream5 >= 88 else 1
    for _ in range(classes * strings_per_class):
        cursor.string()
    cursor.skip(16)


def _oriented_box(cursor: Cursor, actor: Transform) -> SavedBox | None:
    """Reads a box that is saved relative to its actor, as a centre, a quaternion and half extents."""
    numbers = checked_floats(cursor, cursor.array("<f8", 10))
    placed = compose(actor, Transform(as_vec3(numbers), rotator_of_quaternion(*numbers[3:7])))
    extent = as_vec3(np.abs(numbers[7:] * actor.scale))
    is_valid = cursor.i32()
    if not is_valid or extent == ZERO:
        return None
    return SavedBox(Transform(placed.location, placed.rotation), extent)


def _aligned_box(cursor: Cursor, custom: CustomVersions) -> SavedBox | None:
    """Reads a box along the map's axes, which is saved as a centre and half extents, or else as two corners."""
    has_valid_flag = 96 <= custom.main < 156
    if has_valid_flag and not cursor.i32():
        return None
    dtype = "<f4" if custom.main < 96 and custom.release5 < 28 else "<f8"
    vectors = checked_floats(cursor, cursor.array(dtype, 6)).reshape(2, 3)
    if custom.main < 156:
        center, extent = vectors
    else:
        is_valid = cursor.u8()
        if not is_valid:
            return None
        low, high = vectors
        center = (low + high) / 2
        extent = (high - low) / 2
    if not extent.any():
        return None
    return SavedBox(Transform(as_vec3(center)), as_vec3(np.abs(extent)))


def saved_box(package: Package) -> SavedBox | None:
    """Reads the bounds that the editor saved in a World Partition actor's file, or returns None if it has none.

    Raises one of READ_FAULTS.
    """
    try:
        cursor = Cursor(base64.b64decode(package.asset_tags().get("ActorMetaData", "")))
    except (binascii.Error, ValueError):
        return None
    if not cursor.left:
        return None
    custom = read_custom_versions(cursor)
    _skip_to_transform(cursor, custom)
    actor = read_transforms(cursor, "d", 1)[0] if custom.season >= 11 else Transform()
    if custom.main >= 177:
        return _oriented_box(cursor, actor)
    return _aligned_box(cursor, custom)
