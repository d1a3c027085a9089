"""Aims at and around a target. A number stands for each, so the same scene always gets the same ones."""

import math

import numpy as np

from aimscope.geometry.height_grids import grid_triangle
from aimscope.geometry.jit import Record, Table, compiled, inlined, inner
from aimscope.geometry.shapes import ShapeKind
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import add, advance, apply, clamp, cross, distance, load, store, sub, times, unit
from aimscope.scene.pawn import Pawn


@inlined
def share(seed: int, stream: int) -> float:
    """From 0 up to 1, by SplitMix64."""
    bits = np.uint64(seed * 8 + stream + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(bits >> np.uint64(11)) / 2.0**53


@inlined
def _in_cube(seed: int) -> Vec3:
    return (2 * share(seed, 0) - 1, 2 * share(seed, 1) - 1, 2 * share(seed, 2) - 1)


@inlined
def towards(eye: Vec3, point: Vec3) -> Vec3:
    return unit(sub(point, eye)) if distance(eye, point) > 1e-6 else (1.0, 0.0, 0.0)


@inner
def turned(forward: Vec3, right_degrees: float, up_degrees: float) -> Vec3:
    right = unit((-forward[1], forward[0], 0.0)) if abs(forward[2]) < 0.999999 else (0.0, 1.0, 0.0)
    aside = advance(forward, right, math.tan(math.radians(right_degrees)))
    return unit(advance(aside, cross(forward, right), math.tan(math.radians(up_degrees))))


@inner
def as_written(pawn: Pawn, forward: Vec3) -> tuple[float, float, Vec3]:
    """The nearest aim within the pitch limits that has two decimals: its pitch, its yaw and its direction."""
    pitch = math.degrees(math.atan2(forward[2], math.hypot(forward[0], forward[1])))
    pitch = round(100 * clamp(pitch, pawn.lowest_pitch + 0.005, pawn.highest_pitch - 0.005)) / 100
    yaw = round(100 * math.degrees(math.atan2(forward[1], forward[0]))) / 100
    level, rise = math.cos(math.radians(pitch)), math.sin(math.radians(pitch))
    return pitch, yaw, (level * math.cos(math.radians(yaw)), level * math.sin(math.radians(yaw)), rise)


@inlined
def within_pitch(pawn: Pawn, forward: Vec3) -> Vec3:
    """That aim, or the nearest that the pitch limits allow."""
    is_allowed = math.sin(math.radians(pawn.lowest_pitch)) <= forward[2] <= math.sin(math.radians(pawn.highest_pitch))
    return forward if is_allowed else as_written(pawn, forward)[2]


@inner
def point_in_body(space: Space, number: int, seed: int) -> Vec3:
    """In one of its shapes, or on a face of it."""
    body = space.bodies[number]
    if body.first_shape == body.end_shape:
        return load(body.bounds_center)
    shape = space.shapes[body.first_shape + int(share(seed, 3) * (body.end_shape - body.first_shape))]
    if shape.mesh < 0:
        local = advance(
            (0.0, 0.0, 0.0), times(_in_cube(seed), load(shape.size)), 1.0 if shape.kind == ShapeKind.BOX else 0.7
        )
    else:
        mesh = space.mesh_tables.meshes[shape.mesh]
        if mesh.grid_side:
            x, y = int(share(seed, 0) * (mesh.grid_side - 1)), int(share(seed, 6) * (mesh.grid_side - 1))
            a, b, c = grid_triangle(space.mesh_tables, mesh, x, y, seed & 1)
        else:
            count = mesh.end_triangle - mesh.first_triangle
            face = space.mesh_tables.triangles[mesh.first_triangle + int(share(seed, 0) * count)]
            a, b, c = load(face.a), load(face.b), load(face.c)
        u, v = math.sqrt(share(seed, 1)), share(seed, 2)
        local = advance(advance(a, sub(b, a), u), sub(c, b), u * v)
    return add(load(shape.center), apply(shape.world_from_shape, local))


@compiled
def points_in_body(space: Space, number: int, points: Table) -> None:
    """Fills the (n, 3) `points` with points in the shapes of one body."""
    for seed in range(len(points)):
        store(points[seed], point_in_body(space, number, seed))


@inner
def point_on_bounds(body: Record, eye: Vec3, seed: int) -> Vec3:
    """Spread evenly over the box as the eye sees it."""
    offset, (x, y, z) = sub(eye, load(body.bounds_center)), load(body.bounds_extent)
    of_x = max(abs(offset[0]) - x, 0.0) * y * z
    of_y = max(abs(offset[1]) - y, 0.0) * x * z
    of_z = max(abs(offset[2]) - z, 0.0) * x * y
    (u, v, w), chosen = _in_cube(seed), share(seed, 3) * (of_x + of_y + of_z)
    if chosen < of_x:
        u = math.copysign(1.0, offset[0])
    elif chosen < of_x + of_y:
        v = math.copysign(1.0, offset[1])
    elif of_z > 0.0:
        w = math.copysign(1.0, offset[2])
    return add(load(body.bounds_center), (u * x, v * y, w * z))


@inlined
def member_for(members: Table, seed: int) -> int:
    return int(members[int(share(seed, 4) * len(members))])


@inner
def brought_in_reach(point: Vec3, place: Record, radius: float, seed: int) -> Vec3:
    """Most of a long thing is out of reach, so an aim at that part goes to the near part instead."""
    nearest = load(place.nearest)
    if distance(load(place.eye), point) <= radius:
        return point
    return advance(nearest, sub(point, nearest), share(seed, 5) * radius / max(distance(nearest, point), radius))
