import json
import math

import pytest

from aimscope import api
from aimscope.bundled import SCENES
from halls import block
from writer.cottage import cottage
from writer.solids import box

FRAME = [block((-3, 3), y, (0, 150)) for y in ((-60, -55), (55, 60))]
FRAME += [block((-3, 3), (-60, 60), z) for z in ((0, 5), (145, 150))]
ASSETS = {
    "SM_Sound": {"collision": [{"box": [15, 15, 15]}]},
    "SM_Ghost": {"collision": [], "visual": [{"box": [10, 20, 30], "location": [0, 0, 30]}]},
    "SM_Frame": {"collision": FRAME},
    "SM_Pane": {"collision": [], "visual": [block((-1, 1), (-55, 55), (5, 145))]},
    "SM_Bloated": {"collision": [{"sphere": 60}], "visual": [{"sphere": 20}]},
    "SM_Pin": {"collision": [{"sphere": 6}], "visual": [{"sphere": 2}]},
    "SM_Sign": {
        "collision": [block((-40, 40), (-40, 40), (0, 100))],
        "visual": [block((-2, 2), (-40, 40), (380, 420))],
    },
    "SM_Gate": {"collision": [block((-3, 3), (0, 420), (0, 200))]},
}


def definition(name, *assets, kind="Pickup", scope="actor"):
    meshes = [{"id": asset.removeprefix("SM_").lower(), "asset": asset} for asset in assets]
    return {"id": name, "meshes": meshes, "capabilities": [{"type": kind, "scope": [scope]}], "sections": {"item": {}}}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    definitions = [definition(name, f"SM_{name}") for name in ("Sound", "Ghost", "Bloated", "Pin", "Sign", "Unknown")]
    definitions += [
        definition("Window", "SM_Frame", "SM_Pane"),
        definition("Gate", "SM_Gate", kind="Hinged", scope="gate"),
    ]
    placed = [{"id": f"Window{x}", "definition": "Window", "location": [x, 0, 0]} for x in (100, 300)]
    file = tmp_path_factory.mktemp("shop") / "shop.scene.json"
    file.write_text(json.dumps({"definitions": definitions, "assets": ASSETS, "actors": placed}))
    return file


@pytest.fixture(scope="module")
def props(shop):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AIMSCOPE_LEVEL_CACHE", str(shop.parent / "cache"))
        return {prop["name"]: prop for prop in api.props(shop)}


def codes(prop):
    return [finding["code"] for finding in prop["findings"]]


def test_the_worst_come_first_and_a_sound_prop_has_no_finding(props):
    assert next(iter(props)) == "Ghost"
    assert list(props)[-1] == "Sound"
    assert props["Sound"] == {
        "name": "Sound",
        "kind": "definition",
        "covered": 1,
        "excess": 0,
        "placed": 0,
        "findings": [],
    }


def test_no_collision_is_an_error_whose_advice_has_the_numbers_of_the_mesh_editor(props):
    [finding] = props["Ghost"]["findings"]
    assert (finding["code"], finding["severity"], props["Ghost"]["covered"]) == ("no-collision", "error", 0)
    assert "a box (Center 0, 0, 30; X, Y and Z Extent 20, 40, 60)" in finding["message"]
    assert "Then 100% is covered" in finding["message"]


def test_a_bare_pane_is_named(props):
    window = props["Window"]
    [finding] = [each for each in window["findings"] if each["code"] == "bare-surface"]
    assert (finding["primitive"], window["placed"]) == ("pane", 2)
    assert 0.14 < window["covered"] < 0.35  # From straight ahead the frame is 14%, and from the side more.
    assert "Give SM_Pane as its collision a box" in finding["message"]


def test_excess_is_the_share_of_the_rays_and_a_small_margin_is_not_fat(props):
    assert "fat-collision" in codes(props["Bloated"])
    assert (
        "Radius 20" in props["Bloated"]["findings"][0]["message"]
        or "Extent 40" in props["Bloated"]["findings"][0]["message"]
    )
    # Two discs, of which the floor hides some of the larger.
    assert 0.8 < props["Bloated"]["excess"] < 1 - math.pow(20 / 60, 2)
    assert props["Pin"]["excess"] > 0.6
    assert "fat-collision" not in codes(props["Pin"])


def test_a_long_door_has_the_audits_finding_even_alone(props):
    assert "server-refuses" in codes(props["Gate"])


def test_collision_far_below_what_is_visible_is_not_buried_in_the_floor(props):
    assert "unreachable" not in codes(props["Sign"])
    assert props["Sign"]["findings"][0]["message"].startswith("None of what is visible of Sign has collision")


def test_a_base_class_is_not_judged_beside_the_classes_that_are_made_of_it(project):
    base = project.blueprint("BP_Usable")
    base.component("Root", "SceneComponent")
    cup = project.blueprint("BP_Cup", base.path)
    cup.component("Mesh", "StaticMeshComponent", StaticMesh=project.cube)
    project.map("Room").blueprint("Cup3", [base, cup], (0, 0, 0))
    project.settings(classes={"BP_Usable": {"interactable": True}})
    project.save()
    assert [(prop["name"], prop["findings"]) for prop in api.props(project.root)] == [("BP_Cup", [])]


def test_a_stand_in_is_not_judged(props):
    unknown = props["Unknown"]
    assert (unknown["covered"], unknown["excess"], unknown["findings"]) == (None, None, [])
    assert "SM_Unknown" in unknown["notJudged"]


def test_the_status_is_1_with_an_error_and_2_with_no_prop(aimscope, write_scene):
    ghost = write_scene({"definitions": [definition("Ghost", "SM_Ghost")], "assets": ASSETS, "actors": []})
    status, out, _ = aimscope("props", ghost)
    assert status == 1
    assert out.startswith("error: Ghost (definition, placed 0, covered 0%")
    assert aimscope("props", write_scene({"actors": []}), "--json")[:2] == (2, "")


def test_a_project_has_its_definitions_its_classes_placed_or_not_and_all_its_meshes(tmp_path):
    project = cottage(tmp_path / "cottage")
    vase = project.blueprint("BP_Vase")
    vase.component("Mesh", "StaticMeshComponent", StaticMesh=project.mesh("SM_Vase", [box((0, 0, 0), (9, 9, 30))], []))
    project.settings(classes={"BP_Vase": {"interactable": True}, "BP_Chest": {"interactable": True}})
    project.save()
    found = {(prop["kind"], prop["name"]): prop for prop in api.props(project.root, all_meshes=True)}
    assert found["class", "BP_Chest"]["placed"] == 2
    assert (found["class", "BP_Vase"]["placed"], codes(found["class", "BP_Vase"])) == (0, ["no-collision"])
    assert found["definition", "Dresser"]["placed"] == 1
    assert found["mesh", "/Game/Meshes/SM_Pine"]["placed"] == 10
    assert codes(found["mesh", "/Game/Meshes/SM_Pine"]) == ["bare-surface"]
    assert codes(found["mesh", "/Game/Meshes/SM_Vase"]) == ["no-collision"]


def test_the_reports_have_pictures_that_mark_the_bare_surface(headless, tmp_path):
    import base64
    import io
    import re

    import numpy as np
    from PIL import Image

    def pictures(folder):
        found = re.findall(r'alt="([^"]*)" src="data:image/png;base64,([^"]+)"', (folder / "index.html").read_text())
        return [(caption, np.asarray(Image.open(io.BytesIO(base64.b64decode(data))), int)) for caption, data in found]

    def red_share(picture):
        return (picture[..., 0] - picture[..., 1] > 100).mean()

    scene = tmp_path / "two.scene.json"
    definitions = [definition("Ghost", "SM_Ghost"), definition("Sound", "SM_Sound")]
    scene.write_text(json.dumps({"definitions": definitions, "assets": ASSETS, "actors": []}))
    assert headless("props", scene, "--report", tmp_path / "props")[0] == 1
    shares = [red_share(picture) for _, picture in pictures(tmp_path / "props")]
    assert min(shares[:3]) > 0.05
    assert shares[3:] == [0, 0, 0]

    backpack = SCENES / "backpack.scene.json"
    assert headless("diff", backpack, "--set", "ranking=merged-hits", "--report", tmp_path / "diff")[0] == 1
    (first, before), (second, after), *_ = pictures(tmp_path / "diff")
    assert (first, second) == ("Before: the player&#39;s view", "After: the player&#39;s view")
    assert 0 < (before != after).any(axis=2).mean() < 0.9
