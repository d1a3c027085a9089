"""The walk over a hull's faces, against a look at every one of them."""

import numpy as np
import pytest
import trimesh

from aimscope.editing.opening import load_scene
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.transforms import rotation_matrix
from aimscope.scene.world.world import World


def ball(chance, count):
    points = chance.normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def ring(count, z):
    angles = np.arange(count) * 2 * np.pi / count
    return np.column_stack([np.cos(angles), np.sin(angles), np.full(count, z)])


HULLS = {
    "tetrahedron": lambda chance: ball(chance, 4),
    "rock": lambda chance: ball(chance, 40),
    "boulder": lambda chance: ball(chance, 600),
    "drum": lambda _: np.vstack([ring(90, -1), ring(90, 1)]),
    "spike": lambda _: np.vstack([ring(200, 0), [[0, 0, 9]]]),
    "lattice": lambda _: np.indices((4, 4, 4)).reshape(3, -1).T - 1.5,
    "sheet": lambda _: ring(12, 0),
    "round sheet": lambda _: ring(150, 0),
}


@pytest.mark.parametrize("scale", [(30, 30, 30), (5, -80, 20)])
@pytest.mark.parametrize("name", HULLS)
def test_the_closest_point_of_a_hull_is_that_of_its_nearest_face(write_scene, name, scale):
    chance, turn = np.random.default_rng(7), (20, 50, -70)
    body = {"id": "body", "collision": [{"convex": HULLS[name](chance).tolist()}]}
    actor = {"id": "Hull", "rotation": turn, "scale": scale, "primitives": [body]}
    world = World(load_scene(write_scene({"format": 1, "actors": [actor]})))
    mesh = world.primitives[0].geometry.collision[0].mesh
    corners, normals = mesh.corners(), mesh.face_normals()
    placed = (corners * scale) @ rotation_matrix(turn).T
    for local in ball(chance, 150) * chance.choice([0.5, 1.05, 2, 30], (150, 1)):
        point = rotation_matrix(turn) @ (local * scale)
        on_faces = trimesh.triangles.closest_point(placed, np.tile(point, (len(placed), 1)))
        is_inside = (np.einsum("ij,ij->i", normals, local - corners[:, 0]) <= 0).all()
        expected = 0 if is_inside else np.nanmin(np.linalg.norm(on_faces - point, axis=1))
        found = closest_point(world.space, 0, tuple(point), np.inf)
        assert np.linalg.norm(found - point) == pytest.approx(expected, abs=1e-3)
