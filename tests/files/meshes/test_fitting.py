"""Collision that is fitted around visual shapes."""

import subprocess
import sys

import numpy as np
import pytest
import trimesh

from aimscope.files.meshes import fitting
from aimscope.files.meshes.fitting import FITTED_KINDS, fitted_collision
from aimscope.files.meshes.simple_collision import surface_points
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import rotation_matrix

TURN, PLACE = (20.0, 35.0, -10.0), (300.0, -40.0, 75.0)
CLOUD = np.random.default_rng(0).normal(size=(2000, 3))
POINTS = {
    "a cloud": CLOUD * (50, 20, 5),
    "a tetrahedron": CLOUD[:4] * 10,
    "flat": CLOUD * (50, 20, 0),
    "nearly flat": CLOUD * (50, 20, 1e-4),
    "a triangle": CLOUD[:3] * 10,
    "collinear": CLOUD * (50, 0, 0),
    "nearly collinear": CLOUD * (50, 1e-4, 1e-4),
    "two points": CLOUD[:2] * 10,
    "one point": np.ones((3, 3)),
    "tiny": CLOUD * 1e-9,
    "far away": CLOUD + 1e6,
}
for_every_kind = pytest.mark.parametrize("kind", FITTED_KINDS, ids=lambda kind: kind.name)


def drawn(points, **placing):
    """Returns a visual shape with those vertices."""
    return Shape(ShapeKind.TRIANGLES, mesh=Mesh(np.asarray(points), np.zeros((1, 3), int)), **placing)


def outside_by(shape, points):
    """Returns how far the farthest point is outside the shape, which is negative if all are well inside."""
    local = (points - shape.location) @ rotation_matrix(shape.rotation)
    if shape.kind is ShapeKind.BOX:
        return (np.abs(local) - shape.size).max()
    if shape.kind is ShapeKind.HULL:
        normals = shape.mesh.face_normals()
        return (local @ normals.T - np.sum(normals * shape.mesh.corners()[:, 0], axis=1)).max()
    radius, _, half_height = shape.size
    local[:, 2] = np.maximum(np.abs(local[:, 2]) - (half_height - radius), 0)
    return np.linalg.norm(local, axis=1).max() - radius


@for_every_kind
@pytest.mark.parametrize("name", POINTS)
def test_every_point_is_enclosed_and_some_point_touches(kind, name):
    visual = drawn(POINTS[name], location=PLACE, rotation=TURN)
    [fitted] = fitted_collision([visual], kind)
    assert fitted.kind is kind
    assert min(fitted.size) > 0
    assert -0.011 <= outside_by(fitted, surface_points(visual)) <= 1e-5


@for_every_kind
def test_round_shapes_are_enclosed_between_their_sampled_points_too(kind):
    ball = Shape(ShapeKind.SPHERE, (30, 30, 30), location=(100, 0, 0))
    pill = Shape(ShapeKind.CAPSULE, (10, 10, 60), location=PLACE, rotation=TURN)
    directions = CLOUD / np.linalg.norm(CLOUD, axis=1, keepdims=True)
    up = rotation_matrix(TURN)[:, 2]
    caps = [directions * 10 + up * reach + PLACE for reach in (-50, 50)]
    [fitted] = fitted_collision([ball, pill], kind)
    assert -1 < outside_by(fitted, np.concatenate([directions * 30 + ball.location, *caps])) <= 1e-6


@pytest.mark.parametrize("size", [(40, 25, 10), (20, 20, 20), (500, 2, 1)])
@pytest.mark.parametrize("rotation", [(0, 0, 0), (0, 30, 0), TURN])
def test_a_turned_box_is_found_again(size, rotation):
    corners = surface_points(Shape(ShapeKind.BOX, size))
    inside = np.clip(CLOUD + 0.5, -0.9, 0.9) * size  # So that the principal axes are not the box's.
    visual = drawn(np.concatenate([corners, inside]), location=PLACE, rotation=rotation)
    [fitted] = fitted_collision([visual], ShapeKind.BOX)
    assert (*fitted.size, *fitted.location, *fitted.rotation) == pytest.approx((*size, *PLACE, *rotation), abs=1e-4)


def test_a_flat_rectangle_gets_a_thin_box_of_its_own_size():
    rectangle = Shape(ShapeKind.BOX, (30, 30, 0), rotation=TURN)
    assert fitted_collision([rectangle], ShapeKind.BOX)[0].size == pytest.approx((30, 30, 0.01), abs=1e-4)


def test_the_sphere_is_the_smallest_and_not_the_one_around_the_bounds():
    tetrahedron = drawn(np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]), location=PLACE, rotation=TURN)
    [fitted] = fitted_collision([tetrahedron], ShapeKind.SPHERE)
    assert (*fitted.location, fitted.size[0]) == pytest.approx((*PLACE, 3**0.5), abs=1e-4)


@pytest.mark.parametrize("length", [10, 200])
def test_a_turned_capsule_is_found_again(length):
    visual = drawn(trimesh.creation.capsule(length, 20).vertices, location=PLACE, rotation=TURN)
    [fitted] = fitted_collision([visual], ShapeKind.CAPSULE)
    assert fitted.size == pytest.approx((20, 20, 20 + length / 2), rel=0.03)
    assert abs(rotation_matrix(fitted.rotation)[:, 2] @ rotation_matrix(TURN)[:, 2]) > 0.999


@pytest.mark.parametrize("kind", [ShapeKind.BOX, ShapeKind.SPHERE, ShapeKind.CAPSULE])
def test_a_large_mesh_is_searched_by_a_few_points_and_always_gives_the_same_shape(kind, monkeypatch):
    egg = drawn(trimesh.creation.icosphere(6).vertices * (60, 30, 20), rotation=TURN)
    [fitted] = fitted_collision([egg], kind)
    assert outside_by(fitted, surface_points(egg)) <= 1e-6
    assert max(fitted.size) < 62

    searched = []
    find_outermost = fitting._outermost

    def recording(points):
        searched.append(find_outermost(points))
        return searched[-1]

    monkeypatch.setattr(fitting, "_outermost", recording)
    assert fitted_collision([egg], kind) == (fitted,)
    assert len(searched[0]) < 300


@for_every_kind
def test_nothing_visible_gives_no_collision(kind):
    assert fitted_collision([], kind) == fitted_collision([drawn(np.empty((0, 3)))], kind) == ()


def test_triangles_are_not_a_kind_to_fit():
    with pytest.raises(ValueError, match="cannot be fitted as triangles"):
        fitted_collision([Shape(ShapeKind.BOX)], ShapeKind.TRIANGLES)


def test_trimesh_is_imported_only_when_it_is_needed():
    modules = "aimscope.files.meshes.fitting, aimscope.files.meshes.mesh_files"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'trimesh' not in sys.modules"], check=True)
