import json
from xml.etree import ElementTree

import pytest

from aimscope.api import InputError, open_scene
from aimscope.bundled import bundled_scenes
from aimscope.checks.old_bugs import find_old_bugs
from aimscope.checks.read_checks import read_checks
from aimscope.editing.opening import load_scene
from builders import CASES, ROOT, scene, target

WRONG = {
    "focus": None,
    "winner": "Other",
    "hitKind": "Bounds",
    "decidedBy": "aim",
    "hysteresis": "kept",
    "verdicts": {"Other": "winner"},
    "prompt": "[E] Open",
    "server": "handled",
    "executed": ["Box/body:Custom"],
    "broadcasts": 1,
}


def checked(*steps, name="a check"):
    return scene(target("Box", [100, 0, 0]), target("Other", [0, 99, 0]), checks=[{"name": name, "steps": list(steps)}])


@pytest.mark.parametrize("folder", [CASES, ROOT / "scenes"])
def test_the_cases_and_the_bundled_scenes_pass(headless, folder):
    count = sum(len(json.loads(path.read_text("utf-8"))["checks"]) for path in folder.rglob("*.scene.json"))
    status, out, err = headless("check", folder)
    assert (status, out.splitlines()[-1], err) == (0, f"{count} passed, 0 failed", "")


@pytest.mark.parametrize("name", ["dresser", "backpack", "window", "cigarette"])
def test_each_bug_scene_opens_on_its_bug(name):
    loaded = load_scene(name)
    assert find_old_bugs(read_checks(loaded), loaded)[0].view == loaded.player.pose
    assert loaded.notes


def test_the_apartment_is_furnished():
    assert sum(actor.interactable for actor in load_scene(bundled_scenes()["apartment"]).actors) >= 30


@pytest.mark.parametrize("key", WRONG)
def test_each_expectation_can_fail_and_shows_the_table(aimscope, write_scene, key):
    status, out, _ = aimscope("check", write_scene(checked({"view": {}}, {"expect": {key: WRONG[key]}})))
    assert (status, out.splitlines()[-1]) == (1, "0 passed, 1 failed")
    assert f"{key}: expected {'nothing' if WRONG[key] is None else json.dumps(WRONG[key])}, found " in out
    assert "1st  Box " in out
    assert "aim-rejected" in out


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([{"view": {}}], "expects nothing"),
        ([{"expect": {}}], "expects nothing"),
        ([{"expect": {"verdicts": {}}}], "expects nothing"),
        ([{"veiw": {}}], '"view"'),
        ([{"view": {"lookat ": [1, 0, 0], "rotate": [0, 0, 0]}}], '"rotation"'),
        ([{"expect": {"fokus": None}}], '"focus"'),
        ([{"expect": {"focus": "Bax"}}], '"Box"'),
        ([{"expect": {"executed": ["Box/lid:Custom"]}}], 'no primitive "lid"'),
        ([{"expect": {"hitKind": "Colision"}}], '"Collision"'),
        ([{"send": "Nobody/body"}], 'no actor "Nobody"'),
        ([{"tunables": {"Radius": 1}}], "Unknown key"),
        ([{"press": False}], "only true"),
        ([{"press": True, "release": True}], "exactly one"),
        ([{"wait": 1e8}], "at most"),
        ([{"screenshot": "../outside"}], "cannot name a file"),
        ([{"screenshot": "NUL"}], "cannot name a file"),
        ([{"screenshot": "a"}, {"screenshot": {"name": "A"}}], "also taken"),
        ([{"screenshot": {"name": "a", "size": [9000, 10]}}], "16 to 4096"),
        ([{"screenshot": {"name": "a", "layers": ["bonds"]}}], '"bounds"'),
    ],
)
def test_a_faulty_check_is_bad_input_and_never_a_pass(aimscope, write_scene, steps, words):
    status, out, err = aimscope("check", write_scene(checked(*steps)))
    assert (status, out.splitlines()[-1]) == (2, "0 passed, 1 failed")
    assert words in err
    assert "checks[0]" in err


def test_finding_no_checks_is_bad_input(aimscope, write_scene, tmp_path):
    write_scene(scene())
    status, _, err = aimscope("check", tmp_path)
    assert status == 2
    assert "no checks" in err


def test_junit_holds_every_result_and_keeps_text_as_text(aimscope, write_scene, tmp_path):
    write_scene(checked({"view": {}}, {"expect": {"focus": "box"}}, name="<b>&\x01"), "a.scene.json")
    write_scene(checked({"view": {}}, {"expect": {"focus": None}}), "b.scene.json")
    write_scene("{", "c.scene.json")
    status, _, _ = aimscope("check", tmp_path, "--junit", tmp_path / "out" / "junit.xml")
    root = ElementTree.parse(tmp_path / "out" / "junit.xml").getroot()
    assert (status, root.get("tests"), root.get("failures"), root.get("errors")) == (2, "3", "1", "1")
    assert root.find(".//testcase").get("name") == "<b>&\ufffd"
    assert root.find(".//failure").get("message") == 'focus: expected nothing, found "Box/body"'


def test_nothing_can_be_expected_of_a_resolve_that_never_ran(aimscope, write_scene):
    status, out, _ = aimscope("check", write_scene(checked({"move": {}}, {"expect": {"winner": None}})))
    assert (status, "no resolve yet" in out) == (1, True)


def test_a_name_too_long_for_the_system_is_bad_input(aimscope):
    assert aimscope("check", "a" * 300)[0] == 2


@pytest.mark.parametrize("command", ["check", "audit"])
def test_a_capability_that_the_game_would_refuse_fails_the_level(aimscope, write_scene, tmp_path, command):
    meshes = [{"id": "leaf", "asset": "/Engine/BasicShapes/Cube"}]
    write_scene({"id": "Door", "meshes": meshes, "capabilities": [{"type": "Hinge", "scope": ["leaf"]}]}, "Door.json")
    document = checked({"view": {}}, {"expect": {"focus": "Box"}}) | {"definitions": ["Door.json"]}
    document["actors"].append({"id": "Gate", "definition": "Door", "location": [-300, 0, 0]})
    status, _, err = aimscope(command, write_scene(document), "--junit", tmp_path / "junit.xml")
    assert (status, "cannot pass while a capability has an error" in err) == (1, True)
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("errors") == "1"
    opened = open_scene(write_scene(document))
    with pytest.raises(InputError, match="cannot pass while a capability has an error"):
        opened.audit() if command == "audit" else opened.play([{"view": {}}])
