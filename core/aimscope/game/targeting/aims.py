"""Aims at and around a target. A seed stands for each, so the same scene always gets the same ones."""

import math

import numpy as np

from aimscope.game.pawn.poses import PoseFault, pose_fault
from aimscope.game.pawn.terrain import Terrain
from aimscope.game.targeting.points import gather
from aimscope.game.targeting.ranking import winner_along
from aimscope.game.targeting.scores import Parameters, ResolveContext
from aimscope.geometry.height_grids import grid_triangle
from aimscope.geometry.instancing import shape_at
from aimscope.geometry.jit.decorators import Record, Table, compiled, inlined, inner
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import Space, spare_shape
from aimscope.geometry.transforms import ZERO, Vec3
from aimscope.geometry.vectors import add, advance, apply, clamp, cross, distance, load, store, sub, times, unit
from aimscope.scene.pawn import Pawn

_STREAMS = 8
_ROUND_SHAPE_SHARE = 0.7
"""Points in a sphere or a capsule are taken from its box, shrunk to this share."""
_HALF_A_ROUNDING_DEGREES = 0.005
_BESIDE_DEGREES = 40.0
"""The width of the square around a point within which an aim beside it falls."""


@inlined
def random_share(seed: int, stream: int) -> float:
    """Returns a number from 0 up to 1 that looks random but depends only on `seed` and `stream` (0 to 7).

    This is SplitMix64.
    """
    bits = np.uint64(seed * _STREAMS + stream + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(bits >> np.uint64(11)) / 2.0**53


@inlined
def _in_cube(seed: int) -> Vec3:
    """Returns a seeded point in the cube from -1 to 1."""
    return (2 * random_share(seed, 0) - 1, 2 * random_share(seed, 1) - 1, 2 * random_share(seed, 2) - 1)


@inlined
def towards(eye: Vec3, point: Vec3) -> Vec3:
    """Returns the unit vector from `eye` to `point`, or +X if they coincide."""
    return unit(sub(point, eye)) if distance(eye, point) > 1e-6 else (1.0, 0.0, 0.0)


@inner
def turned(forward: Vec3, right_degrees: float, up_degrees: float) -> Vec3:
    """Returns the unit vector `forward`, turned to the right and upward by those angles."""
    right = unit((-forward[1], forward[0], 0.0)) if abs(forward[2]) < 0.999999 else (0.0, 1.0, 0.0)
    aside = advance(forward, right, math.tan(math.radians(right_degrees)))
    return unit(advance(aside, cross(forward, right), math.tan(math.radians(up_degrees))))


@inner
def as_written(pawn: Pawn, forward: Vec3) -> tuple[float, float, Vec3]:
    """Returns the nearest aim within the pitch limits whose angles have two decimals: its pitch, yaw and direction."""
    pitch = math.degrees(math.atan2(forward[2], math.hypot(forward[0], forward[1])))
    pitch = clamp(pitch, pawn.lowest_pitch + _HALF_A_ROUNDING_DEGREES, pawn.highest_pitch - _HALF_A_ROUNDING_DEGREES)
    pitch = round(100 * pitch) / 100
    yaw = round(100 * math.degrees(math.atan2(forward[1], forward[0]))) / 100
    level, rise = math.cos(math.radians(pitch)), math.sin(math.radians(pitch))
    return pitch, yaw, (level * math.cos(math.radians(yaw)), level * math.sin(math.radians(yaw)), rise)


@inlined
def within_pitch(pawn: Pawn, forward: Vec3) -> Vec3:
    """Returns `forward` if the pawn's pitch limits allow it, and otherwise the nearest aim that they do."""
    is_allowed = math.sin(math.radians(pawn.lowest_pitch)) <= forward[2] <= math.sin(math.radians(pawn.highest_pitch))
    return forward if is_allowed else as_written(pawn, forward)[2]


@inlined
def jittered(forward: Vec3, width_degrees: float, seed: int) -> Vec3:
    """Returns a seeded direction within a square around `forward` that is `width_degrees` wide."""
    right = (random_share(seed, 0) - 0.5) * width_degrees
    up = (random_share(seed, 1) - 0.5) * width_degrees
    return turned(forward, right, up)


@inner
def point_in_primitive(space: Space, primitive: int, seed: int) -> Vec3:
    """Returns a seeded point in one of a primitive's shapes, or on a face of its mesh.

    With no shapes, it is the centre of the bounds.
    """
    body = space.bodies[primitive]
    if body.first_shape == body.end_shape:
        return load(body.bounds_center)
    index = body.first_shape + int(random_share(seed, 3) * (body.end_shape - body.first_shape))
    shape = shape_at(space, primitive, index, spare_shape())
    if shape.mesh < 0:
        shrink = 1.0 if shape.kind == ShapeKind.BOX else _ROUND_SHAPE_SHARE
        local = advance(ZERO, times(_in_cube(seed), load(shape.size)), shrink)
    else:
        mesh = space.mesh_tables.meshes[shape.mesh]
        if mesh.grid_side:
            x, y = int(random_share(seed, 0) * (mesh.grid_side - 1)), int(random_share(seed, 6) * (mesh.grid_side - 1))
            a, b, c = grid_triangle(space.mesh_tables, mesh, x, y, seed & 1)
        else:
            count = mesh.end_triangle - mesh.first_triangle
            face = space.mesh_tables.triangles[mesh.first_triangle + int(random_share(seed, 0) * count)]
            a, b, c = load(face.a), load(face.b), load(face.c)
        u, v = math.sqrt(random_share(seed, 1)), random_share(seed, 2)
        local = advance(advance(a, sub(b, a), u), sub(c, b), u * v)
    return add(load(shape.center), apply(shape.world_from_shape, local))


@compiled
def points_in_body(space: Space, primitive: int, points: Table) -> None:
    """Fills the (n, 3) `points` with points that are spread over one primitive's shapes, the same at each call."""
    for seed in range(len(points)):
        store(points[seed], point_in_primitive(space, primitive, seed))


@inner
def point_on_bounds(body: Record, eye: Vec3, seed: int) -> Vec3:
    """Returns a seeded point on the faces of a primitive's bounds that the eye sees, spread evenly over the view."""
    offset = sub(eye, load(body.bounds_center))
    x, y, z = load(body.bounds_extent)
    of_x = max(abs(offset[0]) - x, 0.0) * y * z
    of_y = max(abs(offset[1]) - y, 0.0) * x * z
    of_z = max(abs(offset[2]) - z, 0.0) * x * y
    u, v, w = _in_cube(seed)
    chosen = random_share(seed, 3) * (of_x + of_y + of_z)
    if chosen < of_x:
        u = math.copysign(1.0, offset[0])
    elif chosen < of_x + of_y:
        v = math.copysign(1.0, offset[1])
    elif of_z > 0.0:
        w = math.copysign(1.0, offset[2])
    return add(load(body.bounds_center), (u * x, v * y, w * z))


@inlined
def random_primitive(primitives: Table, seed: int) -> int:
    """Returns one of the slots in `primitives`, chosen by `seed`."""
    return int(primitives[int(random_share(seed, 4) * len(primitives))])


@inner
def brought_in_reach(point: Vec3, place: Record, radius: float, seed: int) -> Vec3:
    """Returns `point` if it is within `radius` of a place's eye, and otherwise a nearer point to aim at instead.

    Most of a long thing is out of reach, so an aim at its far end goes to a seeded point of its near end.
    """
    nearest = load(place.nearest)
    if distance(load(place.eye), point) <= radius:
        return point
    return advance(nearest, sub(point, nearest), random_share(seed, 5) * radius / max(distance(nearest, point), radius))


@inlined
def _aim_to_try(space: Space, primitives: Table, place: Record, radius: float, turn: int, seed: int) -> Vec3:
    """Returns the aim of one turn: at a primitive's middle, then at the closest point, then at seeded points.

    Every fourth goes beside its point.
    """
    primitive = random_primitive(primitives, seed)
    if turn == 0:
        point = brought_in_reach(load(space.bodies[primitive].bounds_center), place, radius, seed)
    elif turn == 1:
        point = load(place.nearest)
    else:
        point = brought_in_reach(point_in_primitive(space, primitive, seed), place, radius, seed)
    forward = towards(load(place.eye), point)
    return jittered(forward, _BESIDE_DEGREES, seed) if turn % 4 == 3 else forward


@inlined
def is_among(primitive: int, primitives: Table) -> bool:
    """Returns whether an array of slots holds the slot `primitive`."""
    for i in range(len(primitives)):  # noqa: SIM110 (compiled code has no generators)
        if primitives[i] == primitive:
            return True
    return False


@compiled
def find_aims(
    context: ResolveContext,
    terrain: Terrain,
    parameters: Parameters,
    primitives: Table,
    wanted: Table,
    places: Table,
    aims: int,
    enough: int,
) -> None:
    """Tries up to `aims` aims at the `primitives` from each PLACE, and writes the first that works into its `aim`.

    An aim works if one of the `wanted` primitives wins and the pawn can have the pose. It stops once `enough` places
    have an aim; with -1 it tries them all.
    """
    for index in range(len(places)):
        place = places[index]
        eye = load(place.eye)
        gathered = gather(context, eye, parameters)
        for turn in range(aims):
            forward = _aim_to_try(context.space, primitives, place, parameters.radius, turn, index * aims + turn)
            forward = as_written(terrain.pawn, forward)[2]
            winner = winner_along(context, gathered, forward, parameters, False)
            wins = winner >= 0 and is_among(context.scores[winner].primitive, wanted)
            if wins and pose_fault(terrain, eye, forward, place.crouched) == PoseFault.NONE:
                store(place.aim, forward)
                enough -= 1
                break
        if enough == 0:
            return
