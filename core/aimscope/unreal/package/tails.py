"""The binary data that some classes save after their properties: levels, instances, landscapes, BSP and skeletons."""

from typing import NamedTuple

import numpy as np

from aimscope.geometry.shapes import Bounds
from aimscope.geometry.transforms import Floats, Transform, rotator_of_quaternion
from aimscope.reading.binary import Cursor
from aimscope.reading.limits import LARGEST_NUMBER
from aimscope.unreal.objects import ObjectRef, Properties
from aimscope.unreal.package.bulk_data import read_bulk
from aimscope.unreal.package.package import Export

NOT_SOLID = 0x8 | 0x20
_NODE = np.dtype(
    {"names": ["first", "surface", "corners"], "formats": ["<i4", "<i4", "u1"], "offsets": [16, 20, 54], "itemsize": 64}
)


def sane(cursor: Cursor, values: np.ndarray) -> Floats:
    """As float64, unless any is NaN or impossibly large."""
    with np.errstate(invalid="ignore"):
        values = values.astype(np.float64)
    if not np.abs(values).max(initial=0) <= LARGEST_NUMBER:
        raise cursor.error("a number is impossibly large")
    return values


def _exports_listed(owner: Export, cursor: Cursor) -> list[Export]:
    return [
        owner.package.export(ref) for ref in dict.fromkeys(cursor.array("<i4", cursor.count(4)).tolist()) if ref > 0
    ]


def level_actors(level: Export) -> list[Export]:
    cursor = level.tail()
    cursor.skip(4 * (level.package.custom.release < 3))
    return _exports_listed(level, cursor)


def streamed_levels(world: Export) -> list[Export]:
    cursor = world.tail()
    cursor.skip(4)
    cursor.skip_list(4)
    return _exports_listed(world, cursor)


def redirected_to(redirector: Export) -> ObjectRef | None:
    return redirector.package.read_reference(redirector.tail())


def body_setup_of(mesh: Export) -> Export | None:
    cursor = mesh.tail()
    cursor.skip(6)
    return mesh.package.export(ref) if (ref := cursor.i32()) > 0 else None


def _component_tail(component: Export) -> Cursor:
    cursor, own = component.tail(), Properties.of(component)
    if component.package.custom.branch >= 4:
        cursor.skip_list(28)
    cursor.skip(4 * (own.flag("bcomputeboundsonceforgame") or own.flag("bcomputedboundsonceforgame")))
    return cursor


def instance_matrices(component: Export) -> Floats | None:
    """(n, 4, 3): each instance's scaled axes and its location. None if it leaves them to its template."""
    cursor, custom = _component_tail(component), component.package.custom
    for _ in range(cursor.count(19)):
        if custom.rendering < 9:
            raise cursor.error("painted vertices of this age are not understood")
        cursor.skip(18)
        if cursor.u8() == 1 and cursor.unpack("<2xii")[1]:
            cursor.block()
        cursor.skip_list(60 if component.package.real == "d" else 32 if custom.rendering >= 26 else 20)
    cursor.skip(4 * (custom.main >= 166) + 4 * (custom.main >= 11 or custom.editor >= 24))
    if custom.main >= 115 and not cursor.i32():
        return None
    block = cursor.block()
    if len(block) and block.shape[1] not in (64, 80, 128):
        raise cursor.error("the instances have a size that is not known")
    numbers = block.view("<f8") if block.shape[1] == 128 else np.ascontiguousarray(block[:, :64]).view("<f4")
    return sane(cursor, numbers.reshape(-1, 4, 4)[:, :, :3])


def landscape_samples(tile: Export, side: int, coarse_side: int) -> tuple[np.ndarray, np.ndarray | None]:
    """The heights and the paint layers that simple queries use: those of the coarse grid, if there is one."""
    cursor = _component_tail(tile)
    cursor.skip(4 * (tile.package.v4 >= 347))
    heights, layers = read_bulk(tile.package, cursor), read_bulk(tile.package, cursor)
    count, used = side * side + coarse_side * coarse_side, coarse_side or side
    if used < 2 or len(heights) != 2 * count or len(layers) not in (0, count):
        raise cursor.error("a landscape's heights do not fit its size")
    return (
        np.frombuffer(heights, "<u2")[-used * used :].reshape(used, used),
        np.frombuffer(layers, np.uint8)[-used * used :].reshape(used, used) if layers else None,
    )


class Bsp(NamedTuple):
    """A level's finished BSP. Its faces look out of the solid."""

    points: Floats
    faces: np.ndarray
    has_soft_brushes: bool


def bsp_of(model: Export) -> Bsp | None:
    cursor = model.tail()
    cursor.unpack(f"<2x7{model.package.real}")
    cursor.block()
    points, nodes = cursor.block(), cursor.block()
    if not len(nodes):
        return None
    cursor.skip(4 * (model.package.v4 < 473))
    surfaces = cursor.array("<u4", 14 * cursor.count(56)).reshape(-1, 14)
    corners = cursor.block()
    if points.shape[1] != 12 or nodes.shape[1] != 64 or corners.shape[1] < 4:
        raise cursor.error("the BSP has a layout that is not known")
    rows = nodes.view(_NODE).ravel().tolist()
    fans = np.array([(first, first + i, first + i + 1) for first, _, count in rows for i in range(1, count - 1)])
    if not len(fans):
        return None
    if not 0 <= fans.min() <= fans.max() < len(corners):
        raise cursor.error("a BSP polygon has a corner that is not there")
    used, faces = np.unique(np.ascontiguousarray(corners[:, :4]).view("<i4").ravel()[fans], return_inverse=True)
    if not 0 <= used[0] <= used[-1] < len(points):
        raise cursor.error("a BSP polygon has a corner that is not there")
    return Bsp(sane(cursor, points.view("<f4")[used]), faces.reshape(-1, 3), bool((surfaces[:, 1] & NOT_SOLID).any()))


class Bone(NamedTuple):
    """One bone of the reference pose, relative to its parent, which is an earlier one or -1."""

    name: str
    parent: int
    local: Transform


def read_transforms(cursor: Cursor, real: str, count: int) -> list[Transform]:
    rows = sane(cursor, cursor.array(f"<{real}", 10 * count)).reshape(-1, 10).tolist()
    return [Transform((x, y, z), rotator_of_quaternion(*turn), (a, b, c)) for *turn, x, y, z, a, b, c in rows]


def skeleton_of(mesh: Export) -> tuple[Bounds, list[Bone]]:
    """A skeletal mesh's imported bounds, and its bones."""
    cursor, package, custom = mesh.tail(), mesh.package, mesh.package.custom
    cursor.skip(2)
    x, y, z, a, b, c, _ = sane(cursor, cursor.array(f"<{package.real}", 7)).tolist()
    for _ in range(cursor.count(4)):  # Materials.
        cursor.skip(4)
        if custom.editor >= 8:
            cursor.skip(8)
            cursor.skip(8 * (custom.core < 3 or bool(cursor.i32())))
        else:
            cursor.skip(4 + 4 * (custom.tangent >= 1))
        cursor.skip(24 * (custom.rendering >= 10) + 4 * (custom.main >= 196))
    rows = [
        (package.read_name(cursor), cursor.i32(), package.v4 >= 370 and cursor.string())
        for _ in range(cursor.count(12))
    ]
    if cursor.i32() != len(rows) or any(not -1 <= parent < i for i, (_, parent, _) in enumerate(rows)):
        raise cursor.error("the bones do not fit together")
    poses = read_transforms(cursor, package.real, len(rows))
    return Bounds((x, y, z), (abs(a), abs(b), abs(c))), [
        Bone(*row[:2], pose) for row, pose in zip(rows, poses, strict=True)
    ]
