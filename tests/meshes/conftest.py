import json
from typing import NamedTuple

import numpy as np
import pytest

from aimscope.file_formats import load_scene
from builders import scene, target


class Reading(NamedTuple):
    shapes: tuple
    warnings: tuple

    @property
    def mesh(self):
        return self.shapes[0].mesh

    @property
    def area(self):
        a, b, c = self.mesh.corners().transpose(1, 0, 2)
        return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2

    @property
    def volume(self):
        """Negative if its faces look inward."""
        return np.linalg.det(self.mesh.corners() - self.mesh.vertices[0]).sum() / 6

    @property
    def box(self):
        return np.ravel(self.mesh.box()).tolist()


@pytest.fixture(scope="session")
def read_mesh(tmp_path_factory):
    """Opens a scene with those bytes as its one mesh file."""
    folder = tmp_path_factory.mktemp("meshes")

    def read(name, data, **keys):
        (folder / name).write_bytes(data)
        keys = {"unit": "cm", "up": "z"} | keys if name.endswith(("stl", "ply")) else keys
        (folder / "a.scene.json").write_text(json.dumps(scene(target("A", [0, 0, 0], {"mesh": name, **keys}))))
        loaded = load_scene(folder / "a.scene.json")
        return Reading(loaded.actors[0].primitives[0].geometry.collision, loaded.warnings)

    return read
