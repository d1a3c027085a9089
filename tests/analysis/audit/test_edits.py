"""Edits that Unreal does not have cannot make a check or an audit pass."""

import json
from xml.etree import ElementTree

import pytest

from aimscope.api import open_scene
from aimscope.editing.opening import load_reading
from aimscope.editing.unedited import edits_of, without_edits
from builders import scenery, target
from levels_to_judge import GETS_THE_KEY, audited, cottage_copy, room, scene_over
from writer.solids import box, extruded

ONLY_WITH_EDITS = "passes only with edits that are not in the level"
OUT_OF_REACH = (100, 0, 2000)
BRINGS_IT_DOWN = {"overrides": {"Key": {"location": [100, 0, 100]}}}


def in_a_case(project):
    """The key is shut in a solid case."""
    level = room(project)
    level.mesh("Case", project.mesh("SM_Case", [box((-70, -70, 0), (70, 70, 200))]), (100, 0, 0))
    return level


def test_the_cottage_fails_on_a_fix_that_was_never_made_in_unreal(aimscope, tmp_path):
    steps = [{"view": {"location": [408.3, -5, 146], "rotation": [-64.11, 180, 0]}}, {"expect": {"focus": None}}]
    path = cottage_copy(tmp_path, overrides={"Dresser": {"location": [319, 40, 0]}}, checks=[{"steps": steps}])
    status, out, _ = aimscope("check", path, "--junit", tmp_path / "out.xml")
    assert (status, ONLY_WITH_EDITS in out) == (1, True)
    assert "Dresser: Transform > Location: (X=364,Y=40,Z=0) to (X=319,Y=40,Z=0)" in out
    assert 'Without them, focus: expected nothing, found "Dresser/drawer_top"' in out
    assert ONLY_WITH_EDITS in ElementTree.parse(tmp_path / "out.xml").find(".//failure").get("message")
    assert aimscope("check", path, "--with-edits")[0] == 0
    [failure] = open_scene(path).play(steps)
    assert (ONLY_WITH_EDITS in failure, open_scene(path).play(steps, with_edits=True)) == (True, [])


@pytest.mark.parametrize(
    "edit",
    [
        {"overrides": {"Case": None}},
        {"overrides": {"case": {"Location": [600, 600, 0]}}},
        {"overrides": {"Case": {"primitives": {"StaticMeshComponent0": {"profile": "NoCollision"}}}}},
        {"assets": {"SM_Case": {"collision": [{"box": [5, 5, 5]}]}}},
    ],
    ids=["deleted", "moved", "retyped", "reshaped"],
)
def test_no_kind_of_edit_cures_a_check_or_an_audit(aimscope, project, edit):
    path = scene_over(in_a_case(project), checks=[GETS_THE_KEY], **edit)
    status, out, _ = aimscope("check", path)
    assert (status, ONLY_WITH_EDITS in out, aimscope("check", path, "--with-edits")[0]) == (1, True, 0)
    [finding] = [each for each in open_scene(path).audit() if each["severity"] == "error"]
    assert (finding["code"], finding["actor"], "Case" in finding["edits"][0]) == ("unreachable", "Key", True)
    assert finding["edits"][0] in finding["message"]
    assert (aimscope("audit", path)[0], aimscope("audit", path, "--with-edits")[0]) == (1, 0)
    assert all(each["severity"] == "warning" for each in open_scene(path).audit(with_edits=True))


CASE_CORNERS = [[x, y, z] for x in (-70, 70) for y in (-70, 70) for z in (0, 200)]


@pytest.mark.parametrize(
    ("points", "edit_count"),
    [
        (CASE_CORNERS[::-1], 0),
        (CASE_CORNERS[1:], 1),
        ([[x + 900, y, z] for x, y, z in CASE_CORNERS], 1),
    ],
    ids=["the same", "a corner cut off", "moved aside"],
)
def test_another_hull_of_the_same_size_is_an_edit(project, points, edit_count):
    level = room(project)
    level.mesh("Case", project.mesh("SM_Case", [extruded([(-70, 0), (70, 0), (70, 200), (-70, 200)], -70, 70)]))
    path = scene_over(level, assets={"SM_Case": {"collision": [{"convex": points}]}})
    assert [edit.setting for edit in edits_of(load_reading(path))].count("Collision > Primitives") == edit_count


def test_it_passes_once_unreal_has_the_edit(aimscope, project):
    path = scene_over(room(project), checks=[GETS_THE_KEY], **BRINGS_IT_DOWN)
    assert (aimscope("check", path)[0], audited(aimscope, path)) == (0, (0, []))


def test_an_edit_that_a_check_does_not_need_fails_nothing_and_one_that_breaks_it_does(aimscope, project):
    level = room(project)
    path = scene_over(level, checks=[GETS_THE_KEY], actors=[scenery("Vase", [500, 0, 10])])
    assert (aimscope("check", path)[0], audited(aimscope, path)) == (0, (0, []))
    path = scene_over(level, checks=[GETS_THE_KEY], overrides={"Key": {"location": OUT_OF_REACH}})
    status, out, _ = aimscope("check", path)
    assert (status, ONLY_WITH_EDITS in out) == (1, False)
    assert audited(aimscope, path) == (1, [("unreachable", "error", "Key")])


def test_an_added_actor_is_an_edit_and_the_level_by_itself_may_have_no_target(aimscope, project):
    path = scene_over(room(project, None), checks=[GETS_THE_KEY], actors=[target("Key", [100, 0, 100])])
    status, out, _ = aimscope("check", path)
    assert (status, "Key: Add this actor" in out, 'no actor "Key"' in out) == (1, True, True)
    assert audited(aimscope, path) == audited(aimscope, path, "--actor", "Key") == (0, [])


def test_a_mesh_file_that_replaces_one_of_the_project_is_an_edit(aimscope, project, write_scene):
    level = room(project)
    level.mesh("Screen", project.mesh("SM_Screen", [box((-2, -50, 0), (2, 50, 200))]), (70, 0, 0))
    write_scene("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", project.root / "Exported" / "SM_Screen.obj")
    path = scene_over(level, checks=[GETS_THE_KEY], meshFolders=["Exported"])
    status, out, _ = aimscope("check", path)
    assert (status, ONLY_WITH_EDITS in out, aimscope("check", path, "--with-edits")[0]) == (1, True, 0)


def test_deleting_a_broken_target_hides_nothing_and_its_acceptance_still_holds(aimscope, project):
    level = room(project, OUT_OF_REACH)
    assert audited(aimscope, scene_over(level, overrides={"Key": None})) == (1, [("unreachable", "error", "Key")])
    accepted = [{"code": "unreachable", "actor": "Key", "reason": "So."}]
    path = scene_over(level, overrides={"Key": None}, acceptedFindings=accepted)
    assert aimscope("audit", path, "--json") == (0, "[]\n", "")


def test_deleting_an_actor_whose_mesh_is_missing_hides_nothing(aimscope, project):
    level = room(project)
    level.mesh("Statue", "/Game/Meshes/SM_Statue.SM_Statue", (100, 100, 90))
    path = scene_over(level, overrides={"Statue": None}, checks=[GETS_THE_KEY])
    assert (audited(aimscope, path), aimscope("check", path)[0]) == ((1, [("unreadable", "error", "missing-file")]), 1)


def test_what_only_describes_the_level_stays_when_the_edits_go(aimscope, project):
    level = room(project, None)
    level.mesh("Key", "/Game/Meshes/SM_Bell.SM_Bell", (100, 0, 100))
    path = scene_over(
        level,
        checks=[GETS_THE_KEY],
        overrides={"Key": {"interactable": True, "location": [100, 2, 100]}},
        assets={"SM_Bell": {"collision": [{"sphere": 9}]}},
        tunables={"InteractionRadius": 190},
        starts=[[500, 0, 10]],
    )
    reading = load_reading(path)
    assert [each.actor for each in edits_of(reading)] == ["Key"]
    unedited = without_edits(reading)
    key = unedited.scene.roster["Key"]
    assert (key.local.location, key.interactable, key.every_gap()) == ((100, 0, 100), True, [])
    assert edits_of(unedited) == []
    assert (unedited.scene.settings.radius_cm, unedited.scene.starts) == (190, reading.scene.starts)
    assert (aimscope("check", path)[0], audited(aimscope, path)) == (0, (0, []))


def test_set_holds_for_the_run_without_edits_too(aimscope, project):
    steps = [{"view": {"location": [-200, 0, 161], "lookAt": [100, 0, 100]}}, {"expect": {"focus": "Key"}}]
    path = scene_over(room(project), checks=[{"steps": steps}], actors=[scenery("Vase", [500, 0, 10])])
    assert aimscope("check", path, "--set", "InteractionRadius=400")[0] == 0


def test_a_scene_with_no_level_has_no_edits(aimscope, write_scene):
    noted = [{"actor": "Key", "setting": "Actor", "was": "not there"}]
    path = write_scene({"actors": [target("Key", [100, 0, 100])], "pendingChanges": noted, "checks": [GETS_THE_KEY]})
    assert (edits_of(load_reading(path)), aimscope("check", path)[0]) == ([], 0)


def test_a_picture_of_the_edits_is_not_replaced_by_one_of_the_level(headless, project, tmp_path):
    check = {"steps": [GETS_THE_KEY["steps"][0], {"screenshot": {"name": "key", "size": [160, 100]}}]}
    path = scene_over(in_a_case(project), checks=[check], overrides={"Case": None})
    status, out, _ = headless("check", path, "--update", "--report", tmp_path)
    assert (status, ONLY_WITH_EDITS in out, headless("check", path, "--with-edits")[0]) == (1, True, 0)
    assert ONLY_WITH_EDITS in (tmp_path / "index.html").read_text("utf-8")


def test_the_report_and_the_summary_have_an_error_that_only_an_edit_cures(headless, project, tmp_path):
    path = scene_over(room(project, OUT_OF_REACH), overrides={"Key": None})
    status, out, _ = headless("audit", path, "--report", tmp_path, "--summary", tmp_path / "summary.json")
    assert (status, "Key: Delete this actor" in out) == (1, True)
    assert (tmp_path / "index.html").read_text("utf-8").count("<img") == 2
    summary = json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert (summary["targets"], summary["errors"], summary["warnings"], summary["accepted"]) == (1, 1, 0, 0)


@pytest.mark.parametrize(
    "cure", [{"overrides": {"Case": None}}, {"assets": {"SM_Case": {"collision": [{"box": [5, 5, 5]}]}}}]
)
def test_an_edit_that_has_nothing_to_do_with_an_error_is_not_named_as_its_cure(project, cure):
    path = scene_over(in_a_case(project), actors=[scenery("Vase", [500, 0, 10])], **cure)
    [finding] = [each for each in open_scene(path).audit() if each["severity"] == "error"]
    assert (finding["edits"][0] in finding["message"], "Vase" in finding["message"]) == (True, False)
    assert ["Vase" in edit for edit in finding["edits"]] == [False, True]
