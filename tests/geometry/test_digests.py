"""Meshes, height grids and instances are equal when their content is."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from aimscope.geometry.meshes import HeightGrid, Hull, Mesh
from aimscope.geometry.shapes import Instances
from aimscope.geometry.transforms import Transform, pack_transforms

COUNT = 2000


def vertices():
    return np.arange(3.0 * COUNT).reshape(-1, 3)


def faces():
    return np.arange(3 * COUNT).reshape(-1, 3) % COUNT


def heights():
    return np.arange(64 * 64, dtype=np.uint16).reshape(64, 64)


def holes():
    return np.zeros((64, 64), bool)


def transforms():
    return pack_transforms(Transform((float(x), 0.0, 0.0)) for x in range(COUNT))


def nudged(array, field=None):
    """Changes one number in the second row, which no sample of a long array holds."""
    values = array[field] if field else array
    values[1, 1] = not values[1, 1] if values.dtype == bool else values[1, 1] + 1
    return array


MAKERS = {
    "mesh": lambda: Mesh(vertices(), faces()),
    "another vertex": lambda: Mesh(nudged(vertices()), faces()),
    "another face": lambda: Mesh(vertices(), nudged(faces())),
    "hull": lambda: Hull(vertices(), faces()),
    "grid": lambda: HeightGrid(heights()),
    "another height": lambda: HeightGrid(nudged(heights())),
    "a hole": lambda: HeightGrid(heights(), nudged(holes())),
    "instances": lambda: Instances(transforms()),
    "another scale": lambda: Instances(nudged(transforms(), "scale")),
    "fewer instances": lambda: Instances(transforms()[:-1]),
    "no instances": lambda: Instances(transforms()[:0]),
}


@pytest.mark.parametrize("name", MAKERS)
def test_geometry_equals_its_copy_and_nothing_else(name):
    own, copy = MAKERS[name](), MAKERS[name]()
    assert hash(own) == hash(copy)
    assert [other for other, make in MAKERS.items() if make() == own] == [name]
    assert [other for other, make in MAKERS.items() if make().digest == own.digest] == [name]


def test_the_way_that_numbers_are_stored_does_not_count():
    assert {Mesh(np.asfortranarray(vertices(), np.float32), faces().astype(np.int32))} == {MAKERS["mesh"]()}
    assert {HeightGrid(heights().astype(np.int32), holes())} == {MAKERS["grid"]()}


def test_a_digest_is_computed_only_to_tell_look_alikes_apart_and_only_once():
    mesh, moved, copy = MAKERS["mesh"](), Mesh(vertices() + 1, faces()), MAKERS["mesh"]()
    assert {mesh: 1, moved: 2}[mesh] == 1
    assert mesh != moved
    assert "digest" not in vars(mesh)
    assert mesh == copy
    assert vars(mesh)["digest"] is mesh.digest


def test_another_process_computes_the_same_digests_and_can_use_pickled_ones():
    fresh, used = ([make() for make in MAKERS.values()] for _ in range(2))
    digests = {geometry: geometry.digest for geometry in used}
    program = (
        "import pickle, sys; fresh, digests = pickle.load(sys.stdin.buffer);"
        "print(sum(geometry.digest == digests[geometry] for geometry in fresh))"
    )
    result = subprocess.run(
        [sys.executable, "-c", program],
        input=pickle.dumps((fresh, digests)),
        env=os.environ | {"PYTHONHASHSEED": "random"},
        capture_output=True,
        check=True,
    )
    assert int(result.stdout) == len(MAKERS)
