"""The axes, the units and the errors of a mesh file that a scene names."""

import numpy as np
import pytest
import trimesh

from aimscope.api import InputError, open_scene
from aimscope.editing.opening import load_scene
from builders import scene, target

# A corner piece with a different length along each of the file's axes.
WEDGE = trimesh.Trimesh([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]], [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])


@pytest.mark.parametrize(
    ("name", "keys", "farthest"),
    [
        ("wedge.glb", {}, [100, 300, 200]),
        ("wedge.gltf", {}, [100, 300, 200]),
        ("wedge.obj", {}, [1, 3, 2]),
        ("wedge.obj", {"unit": "m", "up": "Z"}, [100, -200, 300]),
        ("wedge.stl", {"unit": "mm", "up": "z"}, [0.1, -0.2, 0.3]),
        ("wedge.ply", {"unit": 2, "up": "y"}, [2, 6, 4]),
    ],
)
def test_it_lands_in_unreals_axes_with_its_faces_outward(write_scene, tmp_path, name, keys, farthest):
    WEDGE.export(tmp_path / name)
    loaded = load_scene(write_scene(scene(target("A", [0, 0, 0], {"mesh": name, **keys}))))
    mesh = loaded.actors[0].primitives[0].geometry.collision[0].mesh
    assert mesh.vertices.sum(axis=0) == pytest.approx(farthest)
    outward = mesh.corners().mean(axis=1) - mesh.vertices.mean(axis=0)
    assert (np.sum(mesh.face_normals() * outward, axis=1) > 0).all()
    assert loaded.warnings == ()


def test_a_format_without_a_convention_is_not_guessed_silently(write_scene, tmp_path):
    trimesh.creation.box([20, 20, 20]).export(tmp_path / "cube.stl")
    opened = open_scene(write_scene(scene(target("A", [100, 0, 0], {"mesh": "cube.stl"}))))
    assert "cm and Z are assumed" in opened.warnings[0]
    assert opened.resolve()["actors"][0]["hitDistance"] == 90


@pytest.mark.parametrize("name", ["bad.glb", "bad.obj", "bad.stl", "bad.ply", "bad.fbx"])
def test_a_damaged_mesh_is_an_error_at_its_shape(write_scene, name):
    write_scene(b"glTF\xff not a mesh", name)
    with pytest.raises(InputError, match=rf"collision\[0\]\.mesh: .*{name}.*Export it"):
        open_scene(write_scene(scene(target("A", [0, 0, 0], {"mesh": name}))))
