"""The edits that fit collision to what is visible."""

import json

import numpy as np
import pytest
import trimesh

from aimscope.editing import operations
from aimscope.editing.changes import note_edit, pending_changes
from aimscope.editing.inspector_fields import Inspection
from aimscope.editing.opening import load_scene
from aimscope.files.meshes.fitting import MOST_HULL_VERTICES, fitted_collision
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.scene.delta import SceneDelta
from aimscope.scene.world.world import World
from builders import read, scene, target

BOX, SPHERE = "Box Simplified Collision", "Sphere Simplified Collision"
CAPSULE, HULL, COPY = "Capsule Simplified Collision", "Auto Convex Collision", "Copy of the Visual Shapes"
PLANK = {"box": [40, 6, 2], "location": [0, 0, 5], "rotation": [0, 30, 0]}
TRIANGLE = {"triangles": {"vertices": [[0, 0, 0], [4, 0, 0], [0, 6, 2]], "faces": [[0, 1, 2]]}}


def collision_section(value, loaded=None):
    loaded = loaded or read(value)
    sections = Inspection(value, World(loaded), loaded.actors[0].id).sections(0)
    return next(section for section in sections if section.title == "Collision")


def looking_like(*visual):
    return scene(target("Thing", [0, 0, 0], visual=list(visual)))


def primitive_in(value):
    return value["actors"][0]["primitives"][0]


def geometry_in(loaded):
    return loaded.actors[0].primitives[0].geometry


@pytest.mark.parametrize(
    ("caption", "visual", "collision", "row"),
    [
        (BOX, PLANK, PLANK, "Box of (X=80,Y=12,Z=4) at (X=0,Y=0,Z=5) turned (Pitch=0,Yaw=30,Roll=0)"),
        (SPHERE, {"box": [2, 3, 6]}, {"sphere": 7}, "Sphere of radius 7"),
        (CAPSULE, {"capsule": [4, 30]}, {"capsule": [4, 30]}, "Capsule of radius 4 and length 52"),
        (HULL, TRIANGLE, None, "Convex of (X=4,Y=6,Z=2), with 25 cm² around (X=1.3333,Y=2,Z=0.6667)"),
        (COPY, {"sphere": 4, "color": "red"}, {"sphere": 4}, "Sphere of radius 4"),
    ],
)
def test_a_fit_replaces_only_the_collision_and_is_one_change(caption, visual, collision, row):
    before = looking_like(visual)
    after = collision_section(before).fits[caption]()
    assert primitive_in(after)["visual"] == [visual]
    if collision:
        assert json.dumps(primitive_in(after)["collision"]) == json.dumps([collision])
    old, new = read(before), read(after)
    noted = note_edit(after, old, new, SceneDelta.between(old.actors, new.actors))
    assert list(map(str, pending_changes(noted, new))) == [
        f"Thing / body: Collision > Primitives: Box of (X=20,Y=20,Z=20) to {row}"
    ]


def test_only_simple_shapes_can_be_copied():
    assert list(collision_section(looking_like(PLANK)).fits) == [BOX, SPHERE, CAPSULE, HULL, COPY]
    assert list(collision_section(looking_like(PLANK, TRIANGLE)).fits) == [BOX, SPHERE, CAPSULE, HULL]


def test_nothing_is_fitted_to_what_is_not_drawn_or_only_a_guess():
    guess = {"box": [10, 10, 10], "guessed": True}
    assert collision_section(looking_like()).fits == {}
    assert collision_section(scene(target("Thing", [0, 0, 0], guess))).fits == {}
    fitted = collision_section(scene(target("Thing", [0, 0, 0], guess, visual=[PLANK]))).fits[BOX]()
    assert not geometry_in(read(fitted)).placeholder


@pytest.mark.parametrize("derived", [{}, {"collisionFrom": "hull"}])
def test_collision_that_served_as_the_looks_stays_as_them(derived):
    before = scene(target("Thing", [0, 0, 0], PLANK, **derived))
    after = collision_section(before).fits[SPHERE]()
    assert geometry_in(read(after)).visual == geometry_in(read(before)).visual
    assert [shape.kind for shape in geometry_in(read(after)).shapes] == [ShapeKind.SPHERE]


def test_a_remedy_gives_a_mesh_the_box_along_its_own_axes():
    value = looking_like(TRIANGLE)
    fitted = operations.fit_collision(value, ("actors", 0, "primitives", 0), geometry_in(read(value)))
    assert primitive_in(fitted)["collision"] == [{"box": [2, 3, 1], "location": [2, 3, 1]}]


def test_a_mesh_from_a_folder_keeps_its_looks_as_it_is_given_collision(write_scene):
    write_scene("v 0 0 0\nv 8 0 0\nv 0 6 2\nf 1 2 3\n", "meshes/SM_Can.obj")
    value = scene({"id": "A", "primitives": [{"id": "a", "asset": "/Game/SM_Can"}]}, meshFolders=["meshes"])
    value = collision_section(value, load_scene(write_scene(value))).fits[BOX]()
    value = collision_section(value, load_scene(write_scene(value))).actions["Add a sphere"]()
    geometry = geometry_in(load_scene(write_scene(value)))
    assert [shape.kind for shape in geometry.visual] == [ShapeKind.TRIANGLES]
    assert [shape.kind for shape in geometry.collision] == [ShapeKind.BOX, ShapeKind.SPHERE]


def test_a_fit_to_a_projects_mesh_is_one_change_of_that_mesh(project, write_scene):
    level = project.map("Hall")
    for label in ("Books", "Vase"):
        level.mesh(label, project.cube, (100, 0, 0))
    project.save()
    value = {"format": 3, "level": str(level.file)}
    value = collision_section(value, load_scene(write_scene(value))).fits[SPHERE]()
    loaded = load_scene(write_scene(value))
    assert [actor.primitives[0].geometry.shapes[0].kind for actor in loaded.actors] == [ShapeKind.SPHERE] * 2
    assert list(map(str, pending_changes(value, loaded))) == [
        "SM_Cube: Collision > Primitives: Box of (X=20,Y=20,Z=20) to Sphere of radius 17.3205"
    ]


def hull_of(points):
    [hull] = fitted_collision([Shape(ShapeKind.TRIANGLES, mesh=Mesh(points, np.zeros((1, 3), int)))], ShapeKind.HULL)
    return hull.mesh


DENSE = {
    "egg": lambda: trimesh.creation.icosphere(5).vertices * (60, 30, 20),
    "pipe": lambda: trimesh.creation.cylinder(5, 200, sections=2000).vertices,
    "cone": lambda: trimesh.creation.cone(30, 80, sections=2000).vertices,
    "ring": lambda: trimesh.creation.torus(50, 5, 200, 50).vertices,
}


@pytest.mark.parametrize("name", DENSE)
def test_the_hull_of_a_dense_mesh_has_few_vertices_and_still_encloses_it(name):
    points = np.asarray(DENSE[name]())
    hull = hull_of(points)
    normals = hull.face_normals()
    heights = points @ normals.T - np.sum(normals * hull.corners()[:, 0], axis=1)
    assert len(hull.vertices) <= MOST_HULL_VERTICES
    assert heights.max() < 1e-6
    assert (np.ptp(hull.vertices, axis=0) < 1.05 * np.ptp(points, axis=0)).all()


def test_the_hull_of_a_dense_mesh_with_few_corners_is_exact():
    crate = trimesh.creation.box((80, 40, 20)).subdivide_to_size(2)
    assert len(crate.vertices) > 10 * MOST_HULL_VERTICES
    assert np.abs(hull_of(np.asarray(crate.vertices)).vertices).tolist() == [[40, 20, 10]] * 8
