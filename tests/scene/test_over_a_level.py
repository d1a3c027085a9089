"""A scene that refers to a level, and the project file under it."""

import json

import pytest

from aimscope.api import InputError, open_scene
from aimscope.editing import operations
from aimscope.file_formats import load_scene
from aimscope.scene.actors import Name
from aimscope.scene.io.document import SceneDocument
from aimscope.scene.world.world import World
from builders import corners, listing, scene, target
from writer.project import attach, root_of


@pytest.fixture
def over(project):
    """Writes a scene over a level of a door, a gate that derives from it, and a cup on a crate."""
    door, level = project.blueprint("BP_Door"), project.map("Flat")
    door.component("Leaf", "StaticMeshComponent", StaticMesh=project.cube)
    level.blueprint("Door", door, (100, 0, 0))
    level.blueprint("Gate", [door, project.blueprint("BP_Gate", door.path)], (100, 100, 0))
    attach(level.mesh("Cup", project.cube, (0, 0, 20)), root_of(level.mesh("Crate", project.cube, (500, 0, 0))))

    def write(**keys):
        project.save()
        path = project.root / "Scenes" / "flat.scene.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"format": 2, "level": "..\\content\\Maps\\Flat.umap", **keys}, indent=1))
        return path

    return write


def capabilities(path):
    return {
        each.id: [one.type.name for one in each.capabilities] for each in load_scene(path).actors if each.capabilities
    }


def test_the_nearest_class_wins_and_the_scene_wins_over_the_project(over, project):
    project.settings(classes={"BP_Door_C": {"capabilities": [{"type": "Hinged", "scope": ["Leaf"]}]}})
    assert capabilities(over()) == {"Door": ["Hinged"], "Gate": ["Hinged"]}
    sliding = {"capabilities": [{"type": "Sliding", "scope": ["Leaf"]}]}
    assert capabilities(over(classes={"bp_gate": sliding})) == {"Door": ["Hinged"], "Gate": ["Sliding"]}
    assert capabilities(over(classes={"BP_Door": {"interactable": False}})) == {}


def test_overrides_go_by_id_or_object_name(over):
    overrides = {"door": {"location": [1, 2, 3]}, "BP_Gate_C_2": {"primitives": {"Leaf": {"scale": 2}}}, "Crate": None}
    actors = listing(load_scene(over(overrides=overrides)))
    assert {name: corners(each)[:3] for name, each in actors.items()} == {
        "Door": [-9, -8, -7],
        "Gate": [80, 80, -20],
        "Cup": [490, -10, 10],
    }


def test_an_override_that_matches_nothing_warns_and_survives_a_save(over):
    path = over(overrides={"Dor": None})
    loaded, document = load_scene(path), SceneDocument(path, path.read_text())
    assert ['"Door"' in each.message for each in loaded.warnings] == [True]
    document.become(operations.delete_actors(loaded.written, World(loaded), "Gate"))
    assert json.loads(document.text)["overrides"] == {"Dor": None, "Gate": None}


def test_an_edit_to_the_level_is_only_an_override(over):
    loaded = load_scene(over())
    value = operations.attach(loaded.written, World(loaded), "Door", Name("Crate"))
    value = operations.attach(value, World(loaded), "Cup", None)
    assert value["overrides"] == {
        "Door": {"location": [-400, 0, 0], "attachTo": "Crate"},
        "Cup": {"location": [500, 0, 20], "attachTo": None},
    }
    actors = listing(load_scene(over(overrides=value["overrides"])))
    assert [(actors[name]["location"], actors[name]["attachTo"]) for name in ("Door", "Cup")] == [
        ([100, 0, 0], "Crate"),
        ([500, 0, 20], None),
    ]


def test_the_projects_tunables_are_todays_game(over, project):
    project.settings(tunables={"InteractionRadius": 50, "MinAimDot": 0.5}, player={"latency": 70})
    loaded = load_scene(over(tunables={"MinAimDot": 0.9}))
    assert (
        loaded.settings.radius_cm,
        loaded.settings.today["MinAimDot"],
        loaded.settings.tunable("MinAimDot"),
        loaded.player.latency_s,
    ) == (50, 0.5, 0.9, 70)


def test_a_fault_in_the_project_file_names_that_file(over, project):
    project.texts["aimscope.json"] = '{\n"tunables": {"MinAimDot": "high"}}'
    with pytest.raises(InputError, match=r"aimscope\.json:2: "):
        open_scene(over())


def test_a_scene_in_a_project_has_its_meshes_and_definitions(project, write_scene):
    project.definition({"id": "Box", "meshes": [{"id": "a", "asset": project.cube}], "capabilities": []})
    project.save()
    actors = [{"id": "A", "definition": "Box", "scale": 3}]
    inside = write_scene({"actors": actors}, f"{project.root.name}/Scenes/a.scene.json")
    elsewhere = write_scene({"actors": actors, "project": project.root.name})
    assert [(corners(each := listing(load_scene(path))["A"])[0], each["gaps"]) for path in (inside, elsewhere)] == [
        (-30, [])
    ] * 2


@pytest.mark.parametrize(("more", "version"), [({}, 1), ({"attachTo": "A"}, 2)])
def test_a_scene_is_saved_as_format_2_only_while_it_needs_to_be(tmp_path, more, version):
    for before in (1, 2):
        document = SceneDocument(tmp_path / "a.scene.json", json.dumps(scene(format=before)))
        document.become(scene(target("A", [0, 0, 0]), target("B", [0, 0, 0]) | more, format=before))
        assert json.loads(document.text)["format"] == version
