"""A solid comes back with its own triangle count, area, volume and bounds, in any format and at any unit and scale."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from builders import ROOT
from writer.mesh_files import Y_UP, Z_UP, Fbx, Gltf, Solid, binary_stl, obj, ply, prism, text_stl

SAMPLES = ROOT.parent / "shared" / "samples" / "meshes"


@st.composite
def outlines(draw):
    """Draws a skyline, which is concave and has corners on straight edges, or a star around the origin."""
    lengths = draw(st.lists(st.integers(1, 6), min_size=3, max_size=14))
    if draw(st.booleans()):
        roofs = [(x - side, height) for x, height in reversed(list(enumerate(lengths, 1))) for side in (0, 1)]
        return np.array([(0, 0), (len(lengths), 0), *dict.fromkeys(roofs)], float), False
    angles = np.arange(len(lengths)) * 2 * np.pi / len(lengths)
    return np.column_stack([np.cos(angles), np.sin(angles)]) * np.c_[lengths], True


def as_triangles(solid, outline, is_star):
    """Returns the solid as triangles, without the product's triangulation.

    A star is fanned from its middle, and a skyline is cut into its columns.
    """
    height, sides = solid.vertices[-1, 2], solid._replace(faces=solid.faces[2:]).fanned()
    if is_star:
        slices = [[(0, 0), a, b] for a, b in zip(outline, np.roll(outline, -1, axis=0), strict=True)]
    else:
        slices = [[(b[0], 0), (a[0], 0), a, b] for a, b in pairwise(outline[2:]) if a[0] != b[0]]
    caps = (prism(outline, 0, height) for outline in slices)
    return sum((cap._replace(faces=cap.faces[:2]).fanned() for cap in caps), sides)


def written(form, solid, turn, scale, offset, unit):
    """Returns a file's name, its bytes and the keys of its shape.

    Formats without nodes get the node's transform applied.
    """
    placed = solid._replace(vertices=turn.apply(solid.vertices * scale) + offset)
    if np.prod(scale) < 0:
        placed = placed._replace(faces=[face[::-1] for face in placed.faces])
    if form.startswith("fbx"):
        file = Fbx(axes=Z_UP if "z up" in form else Y_UP, unit=unit)
        above = {"Lcl Translation": offset, "Lcl Rotation": turn.as_euler("xyz", degrees=True)}
        file.node("A", solid, file.node("Above", properties=above), properties={"Lcl Scaling": scale})
        return "a.fbx", file.text() if "text" in form else file.binary(int(form[-4:])), {}
    if form.startswith("gl"):
        file = Gltf()
        metres = file.node(matrix=np.diag([unit / 100] * 3 + [1]).ravel().tolist())
        keys = {"translation": offset.tolist(), "rotation": turn.as_quat().tolist(), "scale": scale.tolist()}
        file.node(file.primitive(solid), parent=metres, **keys)
        return f"a.{form}", file.text() if form == "gltf" else file.binary(), {}
    suffix, _, kind = form.partition(" ")
    if suffix == "stl":
        data = binary_stl(placed) if kind == "binary" else text_stl({"A": placed})
    else:
        data = ply(placed, kind) if suffix == "ply" else obj({"A": placed}, relative=bool(kind))
    return f"a.{suffix}", data, {"unit": unit, "up": "y"}


FORMS = ["fbx text", "fbx z up 7400", "fbx 7500", "gltf", "glb", "obj", "obj relative", "stl text", "stl binary"]
FORMS += ["ply ascii", "ply binary_little_endian", "ply binary_big_endian"]


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=20)
@given(outlines(), st.sampled_from([0.1, 1.0, 2.54, 30.48, 100.0]), st.integers(0, 2**32))
def test_a_random_solid_is_read_back(read_mesh, form, shape, unit, seed):
    (outline, is_star), chance = shape, np.random.default_rng(seed)
    solid, size = prism(outline, 0, 3), 10.0 ** chance.integers(-3, 3)
    turn, offset = Rotation.random(random_state=chance), chance.uniform(-9, 9, 3) * size
    scale = chance.uniform(0.5, 2, 3) * chance.choice([-1, 1], 3) * size
    if form in ("gltf", "glb", "stl binary"):
        solid = as_triangles(solid, outline, is_star)
    else:
        solid = solid._replace(faces=[np.roll(face, chance.integers(len(face))).tolist() for face in solid.faces])
    name, data, keys = written(form, solid, turn, scale, offset, unit)
    reading = read_mesh(name, data, **keys)

    flat, height = outline * scale[:2] * unit, abs(3 * scale[2] * unit)
    following = np.roll(flat, -1, axis=0)
    cap = abs(flat[:, 0] @ following[:, 1] - flat[:, 1] @ following[:, 0]) / 2
    points = (turn.apply(solid.vertices * scale) + offset) * unit
    points = points * (1, -1, 1) if "z up" in form else points[:, [0, 2, 1]]
    assert (reading.mesh.face_count, reading.warnings) == (sum(len(face) - 2 for face in solid.faces), ())
    assert reading.area == pytest.approx(2 * cap + height * np.linalg.norm(following - flat, axis=1).sum(), rel=1e-4)
    assert reading.volume == pytest.approx(cap * height, rel=1e-4, abs=0)
    assert reading.box == pytest.approx([*points.min(axis=0), *points.max(axis=0)], abs=1e-4 * size * unit)


def test_a_face_that_goes_round_a_hole_leaves_it_open(read_mesh):
    outline = [(0, 0), (9, 0), (9, 9), (0, 9), (3, 3), (3, 6), (6, 6), (6, 3)]
    wall = Solid(np.array([[x, y, 0] for x, y in outline]), [[0, 1, 2, 3, 0, 4, 5, 6, 7, 4]])
    reading = read_mesh("a.obj", obj({"Wall": wall}))
    assert (reading.area, reading.warnings) == (72, ())


def test_a_face_that_crosses_itself_is_warned_of(read_mesh):
    bow = Solid(np.array([[0, 0, 0], [9, 0, 0], [0, 4, 0], [3, 4, 0]]), [[0, 1, 2, 3]])
    assert [warning.code for warning in read_mesh("a.obj", obj({"Bow": bow})).warnings] == ["crossed-polygon"]


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not here")
@pytest.mark.parametrize(
    ("name", "triangles", "area", "height"),
    [
        ("cornell_box.obj", 36, 1_989_605, 548.8),
        ("concave_polygon.obj", 64, 0.2455, 1.484),
        ("maya_axes.obj", 220, 373.57, 11),
        ("blender_300_ngon_big_7400_binary.fbx", 8028, 251_710, 19.62),
        ("maya_lod_group_7500_binary.fbx", 144, 21.317, 2),
    ],
)
def test_the_samples_are_read_rightly(read_mesh, name, triangles, area, height):
    reading = read_mesh(name, (SAMPLES / name).read_bytes())
    assert (reading.mesh.face_count, reading.warnings) == (triangles, ())
    assert (reading.area, reading.box[5] - reading.box[2]) == pytest.approx((area, height), rel=1e-3)
