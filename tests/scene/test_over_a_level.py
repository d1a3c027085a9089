"""A scene that refers to a level, and the project file under it."""

import json

import pytest

from aimscope.api import InputError, open_scene
from aimscope.editing import operations
from aimscope.editing.opening import load_reading, load_scene
from aimscope.scene.actors import Name
from aimscope.scene.json.document import SceneDocument
from aimscope.scene.world.world import World
from builders import corners, listing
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
        actor.id: [capability.type.name for capability in actor.capabilities]
        for actor in load_scene(path).actors
        if actor.capabilities
    }


def test_the_nearest_class_wins_and_the_scene_wins_over_the_project(over, project):
    project.settings(classes={"BP_Door_C": {"capabilities": [{"type": "Hinged", "scope": ["Leaf"]}]}})
    assert capabilities(over()) == {"Door": ["Hinged"], "Gate": ["Hinged"]}
    sliding = {"capabilities": [{"type": "Sliding", "scope": ["Leaf"]}]}
    assert capabilities(over(classes={"bp_gate": sliding})) == {"Door": ["Hinged"], "Gate": ["Sliding"]}
    assert capabilities(over(classes={"BP_Door": {"interactable": False}})) == {}


def test_a_rule_for_no_class_of_the_level_lists_them_in_a_fixed_order(over):
    [warning] = load_scene(over(classes={"Zzz": {"interactable": True}})).warnings
    listed = warning.message.partition("Use one of: ")[2].removesuffix(".").split(", ")
    assert len(listed) > 3
    assert listed == sorted(listed)


def test_overrides_go_by_id_or_object_name(over):
    overrides = {"door": {"location": [1, 2, 3]}, "BP_Gate_C_2": {"primitives": {"Leaf": {"scale": 2}}}, "Crate": None}
    actors = listing(load_scene(over(overrides=overrides)))
    assert {name: corners(actor)[:3] for name, actor in actors.items()} == {
        "Door": [-9, -8, -7],
        "Gate": [80, 80, -20],
        "Cup": [490, -10, 10],
    }


def test_an_override_that_matches_nothing_warns_and_survives_a_save(over):
    path = over(overrides={"Dor": None})
    reading, document = load_reading(path), SceneDocument(path, path.read_text())
    loaded = reading.scene
    assert ['"Door"' in warning.message for warning in loaded.warnings] == [True]
    document.become(operations.delete_actors(reading.value, World(loaded), "Gate"))
    assert json.loads(document.text)["overrides"] == {"Dor": None, "Gate": None}


def test_an_edit_to_the_level_is_only_an_override(over):
    reading = load_reading(over())
    loaded = reading.scene
    value = operations.attach(reading.value, World(loaded), "Door", Name("Crate"))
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
    for path in (inside, elsewhere):
        actor = listing(load_scene(path))["A"]
        assert (corners(actor)[0], actor["gaps"]) == (-30, [])


@pytest.mark.parametrize("before", [{}, {"format": 1}, {"format": "2"}, {"format": 3}])
def test_a_scene_is_saved_in_the_newest_format(tmp_path, before):
    document = SceneDocument(tmp_path / "a.scene.json", json.dumps({**before, "actors": []}))
    document.become(document.root().value)
    assert document.text == '{"format": 3, "actors": []}'
