"""Mesh files that are imported, or found in a scene's mesh folders."""

import numpy as np
import pytest
import trimesh

from aimscope.editing.opening import load_scene
from aimscope.files.diagnostics import InputError
from aimscope.geometry.shapes import ShapeKind, tight_bounds
from aimscope.geometry.transforms import axes
from builders import ROOT, scene
from writer.mesh_files import Y_UP, Fbx

SAMPLES = ROOT.parent / "shared" / "samples" / "fbx"
WEDGE = trimesh.Trimesh([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]], [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])


def write(path, nodes, **options):
    """Writes named meshes to a file in the format of its suffix, and returns its path."""
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".fbx":
        path.write_bytes(Fbx(nodes, **options).text())
        return path
    whole = trimesh.Scene()
    for name, mesh in nodes.items():
        whole.add_geometry(mesh, node_name=name, geom_name=name)
    whole.export(path)
    return path


@pytest.fixture
def geometry_of(aimscope, tmp_path):
    """Gives a function that imports a mesh file by the command, and returns the geometry that it got."""

    def run(path, *options):
        assert aimscope("import", path, "-o", tmp_path / "scenes" / "a.scene.json", *options)[0] == 0
        return load_scene(tmp_path / "scenes" / "a.scene.json").actors[0].primitives[0].geometry

    return run


@pytest.mark.parametrize(
    ("suffix", "options", "farthest"),
    [
        ("glb", {}, [100, 300, 200]),
        ("gltf", {}, [100, 300, 200]),
        ("obj", {}, [1, 3, 2]),
        ("stl", {}, [1, -2, 3]),
        ("ply", {}, [1, -2, 3]),
        ("fbx", {}, [1, -2, 3]),
        ("fbx", {"axes": Y_UP, "unit": 100}, [100, 300, 200]),
    ],
)
def test_each_format_lands_the_right_way_round(geometry_of, tmp_path, suffix, options, farthest):
    geometry = geometry_of(write(tmp_path / f"wedge.{suffix}", {"Wedge": WEDGE}, **options))
    mesh = geometry.visual[0].mesh
    assert mesh.vertices.sum(axis=0) == pytest.approx(farthest)
    assert (np.sum(mesh.face_normals() * (mesh.corners().mean(axis=1) - mesh.vertices.mean(axis=0)), axis=1) > 0).all()
    assert geometry.collision == ()


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not here")
@pytest.mark.parametrize("name", ["Cube.FBX", "CylinderSkeleton.FBX"])
def test_the_samples_give_a_mesh_and_a_hull(geometry_of, name):
    geometry = geometry_of(SAMPLES / name)
    assert [shape.kind for shape in (*geometry.visual, *geometry.collision)] == [ShapeKind.TRIANGLES, ShapeKind.HULL]
    for shapes in (geometry.visual, geometry.collision):
        assert np.ravel(tight_bounds(shapes)) == pytest.approx([0, 0, 0, 50, 50, 50], abs=0.01)


@pytest.mark.parametrize(("suffix", "unit"), [("glb", 100), ("obj", 1), ("fbx", 1)])
def test_collision_nodes_become_shapes(geometry_of, tmp_path, suffix, unit):
    turn = trimesh.transformations.rotation_matrix(0.5, [1, 2, 3])
    nodes = {
        "Wedge": WEDGE,
        "UBX_Wedge": trimesh.creation.box([2, 4, 6], turn),
        "USP_Wedge_01": trimesh.creation.icosphere(1, 5).apply_translation([7, 0, 0]),
        "UCP_Wedge": trimesh.creation.capsule(6, 2, transform=trimesh.geometry.align_vectors([0, 0, 1], [1, 0, 0])),
        "UCX_Wedge": WEDGE + WEDGE.copy().apply_translation([9, 0, 0]),
    }
    geometry = geometry_of(write(tmp_path / f"wedge.{suffix}", nodes))
    box, sphere, capsule, *hulls = sorted(geometry.collision, key=lambda shape: shape.kind)
    assert sorted(box.size) == pytest.approx([unit, 2 * unit, 3 * unit], rel=1e-3)
    assert (sphere.size[0], sphere.location[0]) == pytest.approx((5 * unit, 7 * unit), rel=1e-4)
    assert capsule.size == pytest.approx((2 * unit, 2 * unit, 5 * unit), rel=0.01)
    assert abs(axes(capsule.rotation)[2][0]) == pytest.approx(1)
    assert [len(hull.mesh.vertices) for hull in hulls] == [4, 4]
    assert len(geometry.visual[0].mesh.faces) == 4


def using_the_folder(primitive=None, **keys):
    """Returns a scene whose one primitive takes its mesh from the folder `meshes`."""
    actor = {"id": "A", "primitives": [{"id": "body", "asset": "/Game/Props/SM_Wedge.SM_Wedge", **(primitive or {})}]}
    return scene(actor, meshFolders=["meshes"], **keys)


def test_a_folder_gives_a_definition_its_shapes(write_scene, tmp_path):
    path = write(tmp_path / "meshes" / "sm_wedge.glb", {"SM_Wedge": WEDGE, "UCX_SM_Wedge": WEDGE.copy()})
    definition = {"id": "Wedge", "meshes": [{"id": "body", "asset": "/Game/SM_Wedge"}]}
    document = scene({"id": "A", "definition": "Wedge"}, definitions=[definition], meshFolders=["meshes"])
    loaded = load_scene(write_scene(document))
    assert [shape.kind for shape in loaded.actors[0].primitives[0].geometry.collision] == [ShapeKind.HULL]
    assert (loaded.mesh_files, loaded.warnings) == ((path.parent, path), ())
    assert [loaded.catalog.assets.knows(name) for name in ("/Game/SM_Wedge", "/Game/Other")] == [True, False]


@pytest.mark.parametrize("source", ["none", "box", "hull", "triangles"])
def test_a_mesh_without_collision_is_warned_of_until_one_is_chosen(write_scene, tmp_path, source):
    write(tmp_path / "meshes" / "SM_Wedge.obj", {"SM_Wedge": WEDGE})
    assert [warning.code for warning in load_scene(write_scene(using_the_folder())).warnings] == ["no-collision"]
    choice = {"collisionFrom": source}
    for document in (using_the_folder(choice), using_the_folder(assets={"SM_Wedge": choice})):
        loaded = load_scene(write_scene(document))
        geometry = loaded.actors[0].primitives[0].geometry
        assert [shape.kind.name.lower() for shape in geometry.collision] == [source] * (source != "none")
        assert (geometry.bounds.extent, loaded.warnings) == ((0.5, 1.5, 1), ())


@pytest.mark.parametrize("name", ["meshes/SM_Wedge.obj", "copied.t3d"])
def test_the_command_chooses_a_collision(geometry_of, write_scene, tmp_path, name):
    write(tmp_path / "meshes" / "SM_Wedge.obj", {"SM_Wedge": WEDGE})
    text = "Begin Object Class=StaticMeshComponent Name=M\nStaticMesh=StaticMesh'/Game/SM_Wedge.SM_Wedge'\nEnd Object"
    write_scene(text, "copied.t3d")
    geometry = geometry_of(tmp_path / name, "--meshes", tmp_path / "meshes", "--collision", "box")
    assert [shape.size for shape in geometry.collision] == [(0.5, 1.5, 1)]


def test_a_damaged_mesh_in_a_folder_is_named(write_scene, tmp_path):
    (tmp_path / "meshes").mkdir()
    write_scene(b"glTF", "meshes/SM_Wedge.glb")
    with pytest.raises(InputError, match=r"SM_Wedge\.glb cannot be read"):
        load_scene(write_scene(using_the_folder()))
