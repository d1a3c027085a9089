"""The binary data that some classes save after their properties: levels, instances, landscapes, BSP and skeletons."""

from typing import NamedTuple

import numpy as np

from aimscope.files.binary import Cursor
from aimscope.files.limits import LARGEST_NUMBER
from aimscope.geometry.shapes import Bounds
from aimscope.geometry.transforms import Floats, Transform, rotator_of_quaternion
from aimscope.unreal.objects import ObjectRef, Properties
from aimscope.unreal.package.bulk_data import read_bulk
from aimscope.unreal.package.package import Export
from aimscope.unreal.package.summary import size_of_fields

NOT_SOLID = 0x8 | 0x20
"""The flags of a BSP surface whose brush is not solid, or is semi-solid."""
_NODE = np.dtype(
    {"names": ["first", "surface", "corners"], "formats": ["<i4", "<i4", "u1"], "offsets": [16, 20, 54], "itemsize": 64}
)


def checked_floats(cursor: Cursor, values: np.ndarray) -> Floats:
    """Returns the values as float64. Raises BinaryError at `cursor` if any is NaN or impossibly large."""
    with np.errstate(invalid="ignore"):
        values = values.astype(np.float64)
    if not np.abs(values).max(initial=0) <= LARGEST_NUMBER:
        raise cursor.error("a number is impossibly large")
    return values


def _exports_listed(owner: Export, cursor: Cursor) -> list[Export]:
    """Reads a list of references, and returns the exports among them, each once."""
    refs = cursor.array("<i4", cursor.count(4)).tolist()
    return [owner.package.export(ref) for ref in dict.fromkeys(refs) if ref > 0]


def level_actors(level: Export) -> list[Export]:
    """Returns the actors that a Level object lists in its own file, without those in files of their own."""
    cursor = level.tail()
    if level.package.custom.release < 3:
        cursor.skip(4)
    return _exports_listed(level, cursor)


def streamed_levels(world: Export) -> list[Export]:
    """Returns the LevelStreaming objects of a World object, one for each sub-level that it lists."""
    cursor = world.tail()
    cursor.skip(4)
    cursor.skip_list(4)
    return _exports_listed(world, cursor)


def redirected_to(redirector: Export) -> ObjectRef | None:
    """Returns the reference that an ObjectRedirector leads to, or None if it leads nowhere."""
    return redirector.package.read_reference(redirector.tail())


def body_setup_of(mesh: Export) -> Export | None:
    """Returns a static mesh's BodySetup, which holds its collision, or None if it has none."""
    cursor = mesh.tail()
    cursor.skip(6)
    ref = cursor.i32()
    return mesh.package.export(ref) if ref > 0 else None


def _component_tail(component: Export) -> Cursor:
    """Returns a cursor over a component's tail, placed after what every scene component saves."""
    cursor = component.tail()
    own = Properties.of(component)
    if component.package.custom.branch >= 4:
        cursor.skip_list(28)
    if own.flag("bcomputeboundsonceforgame") or own.flag("bcomputedboundsonceforgame"):
        cursor.skip(4)
    return cursor


def _skip_painted_vertices(cursor: Cursor, component: Export) -> None:
    """Steps over what a static mesh component saves for each level of detail."""
    package = component.package
    if package.real == "d":
        vertex_size = 60
    elif package.custom.rendering >= 26:
        vertex_size = 32
    else:
        vertex_size = 20
    for _ in range(cursor.count(19)):
        if package.custom.rendering < 9:
            raise cursor.error("painted vertices of this age are not understood")
        cursor.skip(18)
        if cursor.u8() == 1 and cursor.unpack("<2xii")[1]:
            cursor.block()
        cursor.skip_list(vertex_size)


def instance_matrices(component: Export) -> Floats | None:
    """Reads an instanced mesh component's instances as an (n, 4, 3) array: three scaled axes and a location each.

    Returns None if the component leaves them to its template.
    """
    cursor = _component_tail(component)
    custom = component.package.custom
    _skip_painted_vertices(cursor, component)
    cursor.skip(size_of_fields((4, custom.main >= 166), (4, custom.main >= 11 or custom.editor >= 24)))
    if custom.main >= 115 and not cursor.i32():
        return None
    block = cursor.block()
    if len(block) and block.shape[1] not in (64, 80, 128):
        raise cursor.error("the instances have a size that is not known")
    numbers = block.view("<f8") if block.shape[1] == 128 else np.ascontiguousarray(block[:, :64]).view("<f4")
    return checked_floats(cursor, numbers.reshape(-1, 4, 4)[:, :, :3])


def landscape_samples(tile: Export, side: int, coarse_side: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Reads the square grids of heights and of paint layers that simple queries use on a landscape's tile.

    The sides count samples. The coarse grid is used unless `coarse_side` is 0. The layers are None if none are saved.
    """
    cursor = _component_tail(tile)
    if tile.package.v4 >= 347:
        cursor.skip(4)
    heights = read_bulk(tile.package, cursor)
    layers = read_bulk(tile.package, cursor)
    count = side * side + coarse_side * coarse_side
    used = coarse_side or side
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
    """Reads a level's Model object as triangles, or returns None if it has no polygons."""
    cursor = model.tail()
    cursor.unpack(f"<2x7{model.package.real}")
    cursor.block()
    points = cursor.block()
    nodes = cursor.block()
    if not len(nodes):
        return None
    if model.package.v4 < 473:
        cursor.skip(4)
    surfaces = cursor.array("<u4", 14 * cursor.count(56)).reshape(-1, 14)
    corners = cursor.block()
    if points.shape[1] != 12 or nodes.shape[1] != 64 or corners.shape[1] < 4:
        raise cursor.error("the BSP has a layout that is not known")
    triangles = []
    for first, _, count in nodes.view(_NODE).ravel().tolist():
        triangles += [(first, first + i, first + i + 1) for i in range(1, count - 1)]
    if not triangles:
        return None
    fans = np.array(triangles)
    if not 0 <= fans.min() <= fans.max() < len(corners):
        raise cursor.error("a BSP polygon has a corner that is not there")
    point_of_corner = np.ascontiguousarray(corners[:, :4]).view("<i4").ravel()
    used, faces = np.unique(point_of_corner[fans], return_inverse=True)
    if not 0 <= used[0] <= used[-1] < len(points):
        raise cursor.error("a BSP polygon has a corner that is not there")
    has_soft_brushes = bool((surfaces[:, 1] & NOT_SOLID).any())
    return Bsp(checked_floats(cursor, points.view("<f4")[used]), faces.reshape(-1, 3), has_soft_brushes)


class Bone(NamedTuple):
    """One bone of the reference pose, relative to its parent, which is an earlier one or -1."""

    name: str
    parent: int
    local: Transform


def read_transforms(cursor: Cursor, real: str, count: int) -> list[Transform]:
    """Reads `count` binary transforms at `cursor`, whose numbers have the `struct` letter `real`."""
    rows = checked_floats(cursor, cursor.array(f"<{real}", 10 * count)).reshape(-1, 10).tolist()
    return [Transform((x, y, z), rotator_of_quaternion(*turn), (a, b, c)) for *turn, x, y, z, a, b, c in rows]


def _skip_materials(cursor: Cursor, mesh: Export) -> None:
    """Steps over a skeletal mesh's list of materials."""
    custom = mesh.package.custom
    for _ in range(cursor.count(4)):
        cursor.skip(4)
        if custom.editor >= 8:
            cursor.skip(8)
            if custom.core < 3 or cursor.i32():
                cursor.skip(8)
        else:
            cursor.skip(8 if custom.tangent >= 1 else 4)
        cursor.skip(size_of_fields((24, custom.rendering >= 10), (4, custom.main >= 196)))


def skeleton_of(mesh: Export) -> tuple[Bounds, list[Bone]]:
    """Reads a skeletal mesh's imported bounds, and its bones in the reference pose."""
    cursor = mesh.tail()
    package = mesh.package
    cursor.skip(2)
    x, y, z, *extent, _ = checked_floats(cursor, cursor.array(f"<{package.real}", 7)).tolist()
    bounds = Bounds((x, y, z), (abs(extent[0]), abs(extent[1]), abs(extent[2])))
    _skip_materials(cursor, mesh)
    names, parents = [], []
    for _ in range(cursor.count(12)):
        names.append(package.read_name(cursor))
        parents.append(cursor.i32())
        if package.v4 >= 370:
            cursor.string()
    if cursor.i32() != len(names) or any(not -1 <= parent < index for index, parent in enumerate(parents)):
        raise cursor.error("the bones do not fit together")
    poses = read_transforms(cursor, package.real, len(names))
    return bounds, [Bone(name, parent, pose) for name, parent, pose in zip(names, parents, poses, strict=True)]
