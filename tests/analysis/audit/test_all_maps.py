import json

import pytest

from aimscope import api
from writer.solids import box


@pytest.fixture
def town(project):
    """Two played maps with a trophy out of reach in each, a sub-level, an instanced map and a map with no target."""
    ground = project.mesh("SM_Ground", [box((-300, -300, -20), (300, 300, 0))])
    trophy = project.blueprint("BP_Trophy")
    trophy.component("Mesh", "StaticMeshComponent", StaticMesh=project.cube)
    project.maps = {name: project.map(name) for name in ("Street", "Square", "Cellar", "Kiosk", "Menu")}
    for name in ("Street", "Square", "Menu"):
        project.maps[name].mesh("Ground", ground)
        project.maps[name].player_start((0, 0, 92))
    for name in ("Street", "Square"):
        project.maps[name].blueprint("Trophy", trophy, (0, 200, 900))
    for name in ("Cellar", "Kiosk"):
        project.maps[name].blueprint(f"{name}Cup", trophy, (150, 0, 100))
    project.maps["Street"].sub_level(project.maps["Cellar"])
    project.maps["Square"].level_instance("Kiosk", project.maps["Kiosk"])
    project.classes = {"BP_Trophy": {"interactable": True}}
    project.settings(classes=project.classes)
    project.save()
    return project


def found(aimscope, town):
    status, out, _ = aimscope("audit", town.root, "--all-maps", "--json")
    return status, sorted((each["map"].rpartition("/")[2], each["code"], each["actor"]) for each in json.loads(out))


def test_each_played_map_with_a_target_is_audited(aimscope, town, tmp_path):
    assert found(aimscope, town) == (1, [("Square", "unreachable", "Trophy"), ("Street", "unreachable", "Trophy")])
    _, out, _ = aimscope("audit", town.root, "--all-maps", "--summary", tmp_path / "summary.json")
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert out.splitlines()[-1].startswith("Maps: 2. Passed over, with no target: 1. Targets: 4. Errors: 2.")
    assert (summary["maps"], summary["passedOver"]) == (["/Game/Maps/Square", "/Game/Maps/Street"], ["/Game/Maps/Menu"])


def test_a_map_that_cannot_be_read_is_a_finding_and_the_rest_go_on(aimscope, town, tmp_path):
    aimscope("audit", town.root, "--all-maps", "--save", tmp_path / "before.aimaudit")
    town.maps["Menu"].file.write_bytes(town.maps["Menu"].file.read_bytes()[:300])
    _, findings = found(aimscope, town)
    assert [(name, code) for name, code, _ in findings][:2] == [("Menu", "unreadable"), ("Square", "unreachable")]
    [effect] = api.diff(town.root, old=tmp_path / "before.aimaudit", all_maps=True)
    assert (effect["map"], effect["change"], effect["code"]) == ("/Game/Maps/Menu", "new", "unreadable")


@pytest.mark.parametrize(
    ("subject", "left"),
    [
        ({"class": "bp_trophy_c"}, []),
        ({"mesh": "SM_Cube"}, []),
        ({"mesh": "/Game/Meshes/SM_Cube.SM_Cube"}, []),
        ({"actor": "Trophy"}, []),
        ({"actor": "Trophy", "map": "Street"}, ["Square"]),
        ({"mesh": "SM_Ground"}, ["Square", "Street"]),
        ({"definition": "Trophy"}, ["Square", "Street"]),
    ],
)
def test_the_project_file_accepts_findings(aimscope, town, subject, left):
    town.settings(classes=town.classes, acceptedFindings=[{"code": "unreachable", **subject, "reason": "A ladder."}])
    town.save()
    status, findings = found(aimscope, town)
    assert (status, [name for name, _, _ in findings]) == (int(bool(left)), left)


def test_a_definition_is_accepted_in_a_scene_and_a_repro_keeps_that(aimscope, write_scene, tmp_path):
    from halls import KEY, hall

    high = {"id": "Spare", "definition": "Key", "location": [0, 0, 550]}
    accepted = [{"code": "unreachable", "definition": "key", "reason": "A ladder."}]
    assets = {"SM_Key": {"collision": [{"box": [6, 6, 3]}]}}
    scene = write_scene(hall(high, definitions=[KEY], assets=assets, acceptedFindings=accepted))
    assert aimscope("audit", scene, "--json")[:2] == (0, "[]\n")
    aimscope("pack", scene, "-o", tmp_path / "repro.scene.json")
    assert aimscope("audit", tmp_path / "repro.scene.json", "--json")[:2] == (0, "[]\n")


def test_a_fault_in_the_project_file_is_bad_input(aimscope, town):
    town.settings(classes=town.classes, acceptedFindings=[{"code": "trap", "actor": "A", "mesh": "B", "reason": "."}])
    town.save()
    status, _, err = aimscope("audit", town.root, "--all-maps")
    assert status == 2
    assert "aimscope.json:1" in err


def test_a_project_with_no_target_does_not_pass(aimscope, town):
    town.settings()
    town.save()
    status, out, err = aimscope("audit", town.root, "--all-maps", "--json")
    assert (status, out) == (2, "")
    assert "No map of this project has a target" in err
