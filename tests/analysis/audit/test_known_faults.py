"""The inputs that once got a wrong verdict, where the folder that holds them is at hand."""

import shutil

import pytest

from aimscope.api import open_scene
from aimscope.editing.opening import load_reading, load_scene, scene_text
from builders import ROOT
from levels_to_judge import audited

FAULTS = ROOT.parent / "shared" / "faults"
pytestmark = pytest.mark.skipif(not FAULTS.is_dir(), reason="The folder of known faults is not there.")


@pytest.mark.parametrize("name", ["control", "bad-ini-line", "cpp-actor-nearby", "missing-sublevel"])
def test_an_unrelated_gap_leaves_the_key_an_error(aimscope, name):
    status, findings = audited(aimscope, FAULTS / "gap-demotes-errors" / name)
    assert (status, ("unreachable", "error", "Key") in findings) == (1, True)


def test_once_saved_an_override_and_an_acceptance_stay_with_their_room(tmp_path):
    before, after = (shutil.copytree(FAULTS / "ids-shift" / each, tmp_path / each) for each in ("before", "after"))
    for folder in (before, after):
        folder.chmod(0o755)
    path = shutil.copyfile(before / "s.scene.json", before / "writable.scene.json")
    document = scene_text(path).document()
    document.become(load_reading(path).value)
    document.save()
    for saved in (path, shutil.copy(path, after / "saved.scene.json")):
        written = load_reading(saved).value
        names = [*written["overrides"], written["acceptedFindings"][0]["actor"]]
        assert [name.partition("#")[0] for name in names] == ["RoomB.Wall", "RoomB.Key"]


def test_an_added_actor_does_not_clash_with_one_that_the_level_gains():
    before, after = (load_scene(FAULTS / "duplicate-id-clash" / each / "s.scene.json") for each in ("before", "after"))
    assert len({actor.id for actor in after.actors}) == len(before.actors) + 1


def test_a_route_through_two_streamed_levels_says_so():
    assert open_scene(FAULTS / "exclusive-sublevels").reach("Key")["streamed"] == ["After_Quake", "Before_Quake"]


@pytest.mark.parametrize("scene", ["placed-values-ignored/press.scene.json", "loot-profile-in-data/search.scene.json"])
def test_the_check_passes(aimscope, scene):
    assert aimscope("check", FAULTS / scene)[0] == 0


def test_doors_with_no_definition_are_interactable():
    actors = open_scene(FAULTS / "capability-without-definition").actors()
    assert sum(actor["interactable"] for actor in actors) == 2


def test_a_character_hides_no_more_than_its_capsule():
    answer = open_scene(FAULTS / "npc-capsule").resolve(location=[0, 0, 100], rotation=[0, 0, 0])
    assert answer["focus"].startswith("Can/")


def test_a_curtain_that_the_pawn_ignores_cuts_nothing_off():
    assert open_scene(FAULTS / "pawn-ignores-object-type").reach("Can")["reachable"]


def test_mesh_terrain_is_unreadable(aimscope):
    assert audited(aimscope, FAULTS / "mesh-terrain") == (1, [("unreadable", "error", "mesh-terrain")])


def test_a_coin_that_only_overlaps_is_no_finding(aimscope):
    assert audited(aimscope, FAULTS / "overlap-item-invisible/overlap.scene.json") == (0, [])
