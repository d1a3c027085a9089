"""Where an FBX file's nodes stand: pivots, orders of rotation, the ways to inherit scale, and the file's own axes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from aimscope.files.meshes.source import MeshError
from aimscope.geometry.transforms import Floats

Properties: TypeAlias = Mapping[str, Sequence[Any]]
"""The values of each `P` record of an object, by its name."""

_ROTATION_ORDERS = ((0, 1, 2), (0, 2, 1), (1, 2, 0), (1, 0, 2), (2, 0, 1), (2, 1, 0), (0, 1, 2))
_SCALE_AFTER_ROTATION, _PLAIN, _WITHOUT_PARENTS_SCALE = range(3)


class Frame(NamedTuple):
    """A node in the file's space."""

    matrix: Floats
    """(4, 4)."""
    rotation: Floats
    """(3, 3): its own and its ancestors', without their scales."""
    own_scale: Floats


ROOT = Frame(np.eye(4), np.eye(3), np.ones(3))


def _number(properties: Properties, key: str, default: float) -> float:
    return float(properties[key][0]) if key in properties else default


def _vector(properties: Properties, key: str, default: float = 0.0) -> Floats:
    values = properties.get(key, (default,) * 3)
    if len(values) != 3:
        raise MeshError(f'a node\'s "{key}" is not three numbers')
    return np.array([float(value) for value in values])


def _rotation(degrees: Floats, order: int = 0) -> Floats:
    """Returns the (3, 3) matrix of turns about X, Y and Z, made in one of FBX's numbered orders."""
    matrix = np.eye(3)
    for axis in _ROTATION_ORDERS[order]:
        if angle := np.radians(degrees[axis]):
            i, j = (axis + 1) % 3, (axis + 2) % 3
            turn = np.eye(3)
            turn[i, i] = turn[j, j] = np.cos(angle)
            turn[j, i] = np.sin(angle)
            turn[i, j] = -np.sin(angle)
            matrix = turn @ matrix
    return matrix


def _affine(linear: Floats, translation: Floats | float) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = linear
    matrix[:3, 3] = translation
    return matrix


def _own_rotation(node: Properties) -> Floats:
    """Returns a node's rotation relative to its parent, with its pre- and post-rotation where they apply."""
    if not _number(node, "RotationActive", 1) or _number(node, "RotationSpaceForLimitOnly", 0):
        return _rotation(_vector(node, "Lcl Rotation"))
    turn = _rotation(_vector(node, "Lcl Rotation"), int(_number(node, "RotationOrder", 0)))
    return _rotation(_vector(node, "PreRotation")) @ turn @ _rotation(_vector(node, "PostRotation")).T


def frame_under(parent: Frame, node: Properties) -> Frame:
    """Returns a node's frame in the file's space, given its parent's frame and its own properties."""
    rotation = _own_rotation(node)
    scale = _vector(node, "Lcl Scaling", 1.0)
    turn_pivot = _vector(node, "RotationPivot")
    scale_pivot = _vector(node, "ScalingPivot")
    scaled = _vector(node, "ScalingOffset") + scale_pivot - scale * scale_pivot
    turned = _vector(node, "RotationOffset") + turn_pivot + rotation @ (scaled - turn_pivot)
    matrix = parent.matrix @ _affine(rotation * scale, _vector(node, "Lcl Translation") + turned)
    inheritance = _number(node, "InheritType", _PLAIN)
    if inheritance in (_SCALE_AFTER_ROTATION, _WITHOUT_PARENTS_SCALE):
        inherited = parent.rotation.T @ parent.matrix[:3, :3]
        if inheritance == _WITHOUT_PARENTS_SCALE:
            inherited = inherited / np.where(parent.own_scale, parent.own_scale, 1.0)
        matrix[:3, :3] = parent.rotation @ rotation @ inherited * scale
    return Frame(matrix, parent.rotation @ rotation, scale)


def geometric_matrix(node: Properties) -> Floats:
    """Returns the (4, 4) matrix that moves a node's mesh within the node, and not the node's children."""
    linear = _rotation(_vector(node, "GeometricRotation")) * _vector(node, "GeometricScaling", 1.0)
    return _affine(linear, _vector(node, "GeometricTranslation"))


def to_metres_y_up(settings: Properties) -> Floats:
    """Returns the (4, 4) matrix from the axes and the unit in a file's settings to metres with Y up."""
    axes = np.zeros((3, 3))
    for row, key in enumerate(("CoordAxis", "UpAxis", "FrontAxis")):
        axes[row, int(_number(settings, key, row))] = _number(settings, f"{key}Sign", 1)
    if abs(np.linalg.det(axes)) == 1:
        centimetres_per_unit = _number(settings, "UnitScaleFactor", 1)
        if centimetres_per_unit > 0:
            return _affine(axes * centimetres_per_unit / 100, 0.0)
    raise MeshError("the axes or the unit that it states make no sense")
