"""Geometry with no size, no thickness or no nearby origin gives the right answer, and never a NaN."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from aimscope.geometry.transforms import Transform, compose, rotation_matrix, rotator_of
from builders import capability, scene, simulate, target

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SQUARE = [[0, -10, -10], [0, 10, -10], [0, 10, 10], [0, -10, 10]]
FAR = 2_000_000
SOLIDS = {
    "box": {"box": [10, 10, 10]},
    "sphere": {"sphere": 10},
    "capsule": {"capsule": [10, 20]},
    "cylinder": {"cylinder": [10, 20]},
    "hull": {"convex": [[x, y, z] for x in (-10, 10) for _, y, z in SQUARE]},
    "triangles": {"triangles": {"vertices": [[-10, y, z] for _, y, z in SQUARE], "faces": [[0, 2, 1], [0, 3, 2]]}},
}
WITHOUT_VOLUME = {
    "a box of no size": {"box": [0, 0, 0]},
    "a flat box": {"box": [0, 10, 10]},
    "a sphere of no size": {"sphere": 0},
    "a capsule of no radius": {"capsule": [0, 10]},
    "a capsule of no height": {"capsule": [10, 0]},
    "a cylinder of no radius": {"cylinder": [0, 10]},
    "a flat hull": {"convex": SQUARE},
    "a hull on a line": {"convex": [[0, 0, -10], [0, 0, 0], [0, 0, 10]]},
    "a hull of one point": {"convex": [[0, 0, 0]] * 4},
    "a flat hull far from its origin": {"convex": [[x + FAR, y, z] for x, y, z in SQUARE], "location": [-FAR, 0, 0]},
    "a triangle on a line": {"triangles": {"vertices": [[0, 0, -10], [0, 0, 0], [0, 0, 10]], "faces": [[0, 1, 2]]}},
    "a triangle of one point": {"triangles": {"vertices": [[0, 0, 0]], "faces": [[0, 0, 0]]}},
}


@pytest.fixture
def resolve(aimscope, write_scene):
    """Gives a function that resolves a scene of actors, and returns the focus and each actor's distance."""

    def run(*actors, **player):
        status, out, _ = aimscope(
            "resolve", write_scene(scene(*actors, player={"location": [0, 0, 0], **player})), "--json"
        )
        assert status == 0
        answer = json.loads(out, parse_constant=pytest.fail)
        return answer["focus"], [actor["distance"] for actor in answer["actors"]]

    return run


def at(distance):
    """Returns what `resolve` gives when A has the focus at that distance."""
    return "A/body", [pytest.approx(distance, abs=0.01)]


@pytest.mark.parametrize("name", WITHOUT_VOLUME)
def test_a_shape_without_volume_is_found_where_it_is(resolve, name):
    assert resolve(target("A", [100, 0, 0], WITHOUT_VOLUME[name])) == at(100)
    for source in ("box", "hull", "triangles"):
        assert resolve(target("A", [100, 0, 0], WITHOUT_VOLUME[name], collisionFrom=source)) == at(100), source


@pytest.mark.parametrize("name", SOLIDS)
def test_a_scale_of_zero_leaves_a_point_or_a_sheet(resolve, name):
    for scale in (0, 1e-300, [0, 1, 1], [0, 0, -1]):
        expected = 90 if name == "capsule" and scale == [0, 1, 1] else 100  # It keeps the larger of its two radii.
        assert resolve(target("A", [100, 0, 0], SOLIDS[name]) | {"scale": scale}) == at(expected), scale


@pytest.mark.parametrize("name", SOLIDS)
def test_20_km_out_is_as_at_the_origin(resolve, name):
    assert resolve(target("A", [FAR + 100, -FAR, FAR], SOLIDS[name]), location=[FAR, -FAR, FAR]) == at(90)


@pytest.mark.parametrize("side", [1, -1])
def test_looking_straight_up_or_down(resolve, side):
    above = target("A", [0, 0, 100 * side])
    assert resolve(above, rotation=[90 * side, 0, 0]) == resolve(above, lookAt=[0, 0, side]) == at(90)


def test_a_slide_too_short_to_measure_stays_where_it_is():
    slide = capability("Sliding", OpenPosition="X=1e-200 Y=0 Z=0")
    assert str(simulate(target("A", [100, 0, 0], capabilities=[slide])).refresh().focus.part) == "A/body"


def test_all_of_it_is_drawn(headless, write_scene, tmp_path):
    """Far out and looking straight up, the picture is that of the same scene at the origin."""

    def drawn(offset):
        shapes = [*WITHOUT_VOLUME.values(), *SOLIDS.values()]
        actors = [target(f"A{i}", [offset + 15 * i - 130, offset + 40, 150], shape) for i, shape in enumerate(shapes)]
        flattened = [actor | {"id": f"B{i}", "scale": [0, i % 2, 1]} for i, actor in enumerate(actors)]
        steps = [
            {"screenshot": {"name": camera, "camera": camera, "size": [320, 180]}} for camera in ("player", "observer")
        ]
        player = {"location": [offset, offset, 0], "rotation": [90, 0, 0]}
        document = scene(*actors, *flattened, target("C", [offset, offset, 100]), player=player)
        return write_scene(document | {"checks": [{"steps": [{"view": {}}, *steps]}]}, f"{offset}.scene.json")

    status, _, errors = headless("check", drawn(0), drawn(FAR), "--update", PYTHONWARNINGS="error::RuntimeWarning")
    assert (status, [line for line in errors.splitlines() if "A scale of 0" not in line]) == (0, [])
    for name in ("player.png", "observer.png"):
        near, far = (np.asarray(Image.open(tmp_path / f"{offset}.pictures" / name), float) for offset in (0, FAR))
        assert near.std() > 5
        assert (np.abs(near - far).max(axis=2) > 40).mean() < 0.02


ANGLES = st.tuples(*[st.sampled_from([0.0, 90.0, -90.0, 180.0, 30.0, -71.5, 89.9999999])] * 3)
SCALES = st.tuples(*[st.sampled_from([1.0, -1.0, 2.0, -0.5])] * 3)


@given(ANGLES, SCALES, ANGLES)
def test_a_transform_under_a_mirrored_one_is_where_the_world_puts_it(outer, scale, inner):
    parent, child = Transform((1.0, 2.0, 3.0), outer, scale), Transform((4.0, 5.0, 6.0), inner, (1.0, 2.0, 3.0))
    placed = simulate(
        {"id": "A", **parent._asdict(), "primitives": [{"id": "a", **child._asdict()}]}
    ).world.frames.placed[0]
    ours = compose(parent, child)
    assert rotation_matrix(ours.rotation) == pytest.approx(placed["rotation"], abs=1e-7)
    assert (*ours.location, *ours.scale) == pytest.approx((*placed["location"], *placed["scale"]), abs=1e-7)


def test_straight_up_the_turn_is_given_as_yaw():
    assert rotator_of(rotation_matrix((90.0, 30.0, 0.0))) == (90, 30, 0)
