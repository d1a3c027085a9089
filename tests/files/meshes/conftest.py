"""Reads mesh files as a scene does."""

import json
from typing import NamedTuple

import numpy as np
import pytest

from aimscope.editing.opening import load_scene
from builders import scene, target


class Reading(NamedTuple):
    """The collision shapes that a mesh file gave, and the scene's warnings."""

    shapes: tuple
    warnings: tuple

    @property
    def mesh(self):
        """Returns the first shape's mesh."""
        return self.shapes[0].mesh

    @property
    def area(self):
        """Returns the area of the mesh."""
        a, b, c = self.mesh.corners().transpose(1, 0, 2)
        return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2

    @property
    def volume(self):
        """Returns the volume of the mesh, which is negative if its faces look inward."""
        return np.linalg.det(self.mesh.corners() - self.mesh.vertices[0]).sum() / 6

    @property
    def box(self):
        """Returns the low and the high corner of the mesh, as six numbers."""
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
