"""What was not read fails an audit and a check, and a gap softens only what it could change."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from aimscope import __version__
from aimscope.api import InputError, open_scene
from builders import scenery, target
from levels_to_judge import (
    GETS_THE_KEY,
    LFS_POINTER,
    audited,
    cottage_copy,
    mesh_terrain,
    room,
    scene_over,
)
from writer.solids import box

OUT_OF_REACH = (100, 0, 2000)
KEY_IS_AN_ERROR = ("unreachable", "error", "Key")
MISSING = ("unreadable", "error", "missing-file")


def accepting(cause):
    return [{"code": "unreadable", "cause": cause, "reason": "The art is in <another> depot."}]


def with_missing_sub_level(level):
    level.sub_level(lighting := level.project.map("Lighting"))
    del level.project.packages[lighting.path]
    return level


def with_missing_mesh(level, location, name="Statue"):
    level.mesh(name, f"/Game/Meshes/SM_{name}.SM_{name}", location)
    return level


def native_actor(level, label, location, **size):
    return level.rooted(label, "/Script/Game.MyNpc", "Box", "BoxComponent", location, **size)


@pytest.mark.parametrize("gap", ["control", "missing sub-level", "bad ini line", "C++ actor nearby", "mesh nearby"])
def test_an_unrelated_gap_leaves_an_error_an_error(aimscope, project, gap):
    level = room(project, OUT_OF_REACH)
    if gap == "missing sub-level":
        with_missing_sub_level(level)
    if gap == "bad ini line":
        ini = '[/Script/Engine.CollisionProfile]\n+Profiles=(Name="Unused",HelpMessage="cut\n'
        project.texts["Config/DefaultEngine.ini"] = ini
    if gap == "C++ actor nearby":
        native_actor(level, "Npc", (100, 150, 90))
    if gap == "mesh nearby":
        with_missing_mesh(level, (100, 100, 90))
    path = scene_over(level, acceptedFindings=accepting("missing-file"))
    assert audited(aimscope, path) == (1, [KEY_IS_AN_ERROR])
    assert ("gap" in open_scene(path).audit()[0]["caveats"]) == (gap != "control")


@pytest.mark.parametrize(("gap_on", "severity"), [("Key", "warning"), ("Case", "warning"), ("Vase", "error")])
def test_a_gap_on_the_target_or_on_what_hides_it_makes_a_warning(aimscope, write_scene, gap_on, severity):
    actors = [
        target("Key", [200, 0, 100], {"sphere": 3}),
        scenery("Case", [200, 0, 100], {"box": [70, 70, 100]}),
        scenery("Vase", [200, 90, 10]),
    ]
    gaps = [{"code": "approximate-collision", "message": "It collides by a coarser mesh."}]
    path = write_scene({"actors": [each | {"gaps": gaps * (each["id"] == gap_on)} for each in actors]})
    assert audited(aimscope, path) == (int(severity == "error"), [("unreachable", severity, "Key")])


@pytest.mark.parametrize(("folder", "count"), [("__ExternalActors__", 26), ("Meshes", 17)])
def test_the_cottage_with_pointers_for_files_does_not_pass(aimscope, tmp_path, folder, count):
    path = cottage_copy(tmp_path)
    for file in (tmp_path / "cottage" / "Content" / folder).rglob("*.uasset"):
        file.write_bytes(LFS_POINTER)
    status, out, _ = aimscope("audit", path, "--json")
    [finding] = [each for each in json.loads(out) if each["code"] == "unreadable"]
    assert (status, finding["severity"], finding["actor"], finding["cause"]) == (1, "error", None, "lfs-pointer")
    assert (finding["fileCount"], len(finding["files"])) == (count, 10)
    assert f"{count} files" in finding["message"] and "git lfs pull" in finding["message"]
    assert all(name in finding["message"] for name in finding["files"][:3])
    status, out, err = aimscope("check", path)
    assert (status, "Git LFS" in out + err.splitlines()[-1]) == (1, True)


def test_the_cottage_with_no_folder_of_actors_does_not_pass(aimscope, tmp_path):
    path = cottage_copy(tmp_path)
    shutil.rmtree(tmp_path / "cottage" / "Content" / "__ExternalActors__")
    status, out, err = aimscope("audit", path)
    assert (status in (1, 2), "__ExternalActors__" in out + err) == (True, True)


def test_each_cause_is_one_finding_in_every_form_and_is_accepted_by_itself(aimscope, headless, project, tmp_path):
    level = with_missing_sub_level(with_missing_mesh(room(project), (800, 0, 50)))
    level.mesh("Crate", project.cube, (-800, 0, 10))
    path = scene_over(level, acceptedFindings=accepting("LFS-Pointer"))
    (project.root / "Content" / "Meshes" / "SM_Cube.uasset").write_bytes(LFS_POINTER)
    assert audited(aimscope, path) == audited(aimscope, path, "--actor", "Key") == (1, [MISSING])
    assert open_scene(path).audit()[0]["files"] == ["/Game/Maps/Lighting", "/Game/Meshes/SM_Statue"]

    status, out, _ = headless("audit", path, "--junit", tmp_path / "out.xml", "--report", tmp_path / "report")
    assert (status, out.splitlines()[0]) == (1, "error: missing-file [unreadable]")
    assert out.splitlines()[-1] == "Targets: 1. Errors: 1. Warnings: 0. Accepted: 1."
    root = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (root.get("tests"), root.get("failures"), root.get("skipped")) == ("3", "1", "1")
    assert "SM_Statue" in root.find(".//failure").get("message")
    assert root.find(".//property[@name='aimscope.version']").get("value") == __version__
    page = (tmp_path / "report" / "index.html").read_text("utf-8")
    assert all(each in page for each in ("unreadable: missing-file", "&lt;another&gt;", f"Aimscope {__version__}"))


def test_an_acceptance_needs_its_cause_and_one_that_matches_nothing_is_said(aimscope, project):
    level = room(project)
    status, _, err = aimscope("audit", scene_over(level, acceptedFindings=accepting("no-oodle")))
    assert (status, "no longer finds unreadable for no-oodle" in err) == (0, True)
    vague = [{"code": "unreadable", "actor": "Key", "reason": "So."}]
    status, _, err = aimscope("audit", scene_over(level, acceptedFindings=vague))
    assert (status, '"cause" is missing' in err) == (2, True)


def test_the_engines_own_content_is_never_an_error(aimscope, project):
    level = room(project)
    level.mesh("Sign", "/Engine/EditorMeshes/SM_Sign.SM_Sign", (50, 100, 50))
    path = scene_over(level, checks=[GETS_THE_KEY])
    assert (audited(aimscope, path), aimscope("check", path)[0]) == ((0, []), 0)


@pytest.mark.parametrize(("location", "status"), [((100, 100, 90), 1), ((800, 0, 50), 0)])
def test_a_check_fails_on_a_missing_file_within_reach(aimscope, project, location, status):
    level = with_missing_mesh(room(project), location)
    path = scene_over(level, checks=[GETS_THE_KEY])
    ended, out, _ = aimscope("check", path)
    assert (ended, "/Game/Meshes/SM_Statue" in out) == (status, bool(status))
    assert len(open_scene(path).play(GETS_THE_KEY["steps"])) == status
    assert (
        aimscope("check", scene_over(level, checks=[GETS_THE_KEY], acceptedFindings=accepting("missing-file")))[0] == 0
    )


def test_a_check_fails_on_a_file_with_no_known_place_but_its_repro_passes(aimscope, project, tmp_path):
    path = scene_over(with_missing_sub_level(room(project)), checks=[GETS_THE_KEY])
    status, out, _ = aimscope("check", path)
    assert (status, "/Game/Maps/Lighting" in out) == (1, True)
    aimscope("pack", path, "-o", repro := tmp_path / "repro.scene.json")
    assert (aimscope("check", repro)[0], audited(aimscope, repro)) == (0, (0, []))
    assert open_scene(repro).resolve()["caveats"] == ["gap"]


def test_a_check_fails_where_it_only_passes_by_and_where_it_asks_for_a_route(project):
    opened = open_scene(scene_over(with_missing_mesh(room(project), (800, 0, 50))))
    [failure] = opened.play([{"move": {"location": [700, 0, 161]}}, {"press": True}, *GETS_THE_KEY["steps"]])
    assert "SM_Statue" in failure
    [failure] = opened.play([{"expect": {"reachable": {"Key": True}}}])
    assert "SM_Statue" in failure
    assert opened.reach("Key")["caveats"] == ["gap"]


def test_no_picture_is_approved_of_a_level_that_was_not_read(headless, project):
    check = {"steps": [{"screenshot": {"name": "key", "size": [32, 32]}}]}
    path = scene_over(with_missing_sub_level(room(project)), checks=[check])
    assert (headless("check", path, "--update")[0], list(project.root.rglob("*.png"))) == (1, [])


@pytest.mark.parametrize("key_at", [(100, 0, 100), (500, 0, 600)])
@pytest.mark.parametrize("cellar", [False, True])
def test_no_route_is_claimed_or_denied_over_mesh_terrain(aimscope, project, key_at, cellar):
    level = room(project, key_at, floor=False)
    mesh_terrain(level)
    if cellar:
        level.mesh("SeaBed", project.floor, (0, 0, -2000))
    path = scene_over(level, checks=[GETS_THE_KEY])
    assert audited(aimscope, path) == (1, [("unreadable", "error", "mesh-terrain")])
    out = aimscope("audit", path)[1]
    assert ("Mesh Terrain" in out, "no route is known" in out) == (True, True)
    reach = open_scene(path).reach("Key")
    assert (reach["reachable"], reach["undecided"], reach["route"], reach["places"]) == (False, True, [], [])
    assert aimscope("reach", path, "Key")[1].startswith("Whether Key can be got is not known")
    status, out, _ = aimscope("check", path)
    assert (status, "Mesh Terrain" in out) == (1, True)
    assert audited(aimscope, scene_over(level, acceptedFindings=accepting("mesh-terrain"))) == (0, [])


def test_mesh_terrain_is_no_error_where_the_start_has_a_floor_that_was_read(aimscope, project):
    mesh_terrain(level := room(project), (5000, 0, 0))
    assert audited(aimscope, scene_over(level)) == (0, [])
    assert open_scene(level.file).reach("Key")["reachable"]


def test_a_component_that_is_not_understood_may_be_the_ground(aimscope, project):
    level = room(project, floor=False)
    level.rooted("Hills", "Actor", "Mesh", "/Script/ProceduralMeshComponent.ProceduralMeshComponent")
    assert audited(aimscope, scene_over(level)) == (1, [("unreadable", "error", "unknown-component")])


@pytest.mark.parametrize(
    ("kind", "height", "may_be_ground"),
    [("BackPlateComponent", 150, False), ("BackPlateComponent", -50, True), ("VoxelComponent", 150, True)],
)
def test_a_button_in_the_air_is_not_taken_for_the_ground(aimscope, project, kind, height, may_be_ground):
    level = room(project, floor=False)
    level.rooted("Thing", "Actor", "Part", f"/Script/Plugin.{kind}", (300, 300, height))
    _, findings = audited(aimscope, scene_over(level))
    assert (("unreadable", "error", "unknown-component") in findings) == may_be_ground


def test_no_plane_stands_in_for_the_floor_of_a_level(aimscope, project):
    path = scene_over(level := room(project, floor=False))
    reach = open_scene(path).reach("Key")
    assert (reach["reachable"], reach["undecided"], "standInFloor" in reach) == (False, False, False)
    assert "The pawn has no floor or no room under the start" in aimscope("audit", path)[1]
    assert audited(aimscope, path) == (1, [KEY_IS_AN_ERROR])
    level.rooted("Generator", "/Script/Game.Generator", "Root", "SceneComponent")
    assert audited(aimscope, scene_over(level)) == (0, [("undecided", "warning", "Key")])


@pytest.mark.parametrize("start", ["PlayerStart", "player", None])
def test_with_no_start_at_all_nothing_is_cut_off(aimscope, project, start):
    level = room(project, (0, 600, 1100), start=start == "PlayerStart")
    level.mesh("Loft", project.mesh("SM_Loft", [box((-200, -200, -20), (200, 200, 0))]), (0, 600, 1000))
    path = scene_over(level, **({"player": {"location": [0, 0, 161]}} if start == "player" else {}))
    assert audited(aimscope, path) == (0, [("cut-off", "warning", "Key")] * bool(start))
    assert ("has no player start" in aimscope("audit", path)[1]) == (start is None)
    assert ("has no player start" in aimscope("audit", path, "--json")[2]) == (start is None)
    assert open_scene(path).reach("Key")["undecided"] == (start is None)


@pytest.mark.parametrize(
    ("key_at", "keys", "options", "words"),
    [
        (None, {}, [], "None of the level's 2 actors has a capability"),
        ((100, 0, 100), {}, ["--actor", "Floor"], "Floor has no capability"),
        ((100, 0, 100), {}, ["--near", "900,0,0,50"], "None lies within 50 cm of 900, 0, 0"),
        ((100, 0, 100), {"features": ["Inventory"]}, [], '"features" leaves out Interaction'),
    ],
)
def test_an_audit_with_no_target_is_bad_input_and_says_why(aimscope, project, tmp_path, key_at, keys, options, words):
    path = scene_over(room(project, key_at), **keys)
    status, out, err = aimscope("audit", path, *options, "--json", "--junit", tmp_path / "out.xml")
    assert (status, out, "There is no target to audit." in err, words in err) == (2, "", True, True)
    assert words in ElementTree.parse(tmp_path / "out.xml").find(".//error").get("message")
    if not options:
        with pytest.raises(InputError, match="no target"):
            open_scene(path).audit()


def test_what_is_named_and_not_judged_is_said(aimscope, project, write_scene, tmp_path):
    path = scene_over(room(project), checks=[GETS_THE_KEY])
    status, out, _ = aimscope("audit", path, "--actor", "Key", "--actor", "Floor")
    assert (status, "Floor is no target" in out) == (0, True)
    (tmp_path / "empty").mkdir()
    status, _, err = aimscope("check", path, write_scene({"actors": []}), tmp_path / "empty")
    assert (status, err.count("has no checks")) == (0, 2)


def test_an_acceptance_whose_actor_is_gone_is_said_in_every_form(aimscope, project, tmp_path):
    path = scene_over(room(project), acceptedFindings=[{"code": "cut-off", "actor": "Trophy", "reason": "So."}])
    err = aimscope("audit", path, "--junit", tmp_path / "out.xml", "--report", tmp_path)[2]
    for text in (err, (tmp_path / "out.xml").read_text("utf-8"), (tmp_path / "index.html").read_text("utf-8")):
        assert "Trophy" in text and "accepts nothing" in text
