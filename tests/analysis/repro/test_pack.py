"""A packed scene, alone in a folder, answers as its source does."""

import json
import random
import shutil

import pytest

from aimscope.analysis.repro.pack import pack
from aimscope.api import open_scene
from aimscope.bundled import SCENES, bundled_scenes
from aimscope.checks.read_checks import read_checks
from aimscope.checks.steps import Move
from aimscope.checks.timeline.regression_check import passes
from aimscope.editing.opening import load_reading, load_scene
from aimscope.geometry.transforms import Pose
from builders import CASES, ROOT, Simulation, capability, scene, scenery, target
from writer.solids import cube

SHARED = ROOT.parent / "shared"
SOURCES = [
    *bundled_scenes().values(),
    *sorted((ROOT / "tests" / "released").glob("*.scene.json")),
    *sorted(CASES.rglob("*.scene.json")),
    *sorted((SHARED / "cases" / "real").rglob("*.scene.json")),
]


def leaves(value):
    inner = sorted(value.items()) if isinstance(value, dict) else value if isinstance(value, list | tuple) else None
    return [value] if inner is None else [leaf for item in inner for leaf in leaves(item)]


def assert_same_answers(source, packed, views):
    here, there = open_scene(source), open_scene(packed)
    for view in views:
        first, second = (opened.resolve(location=view.location, rotation=view.rotation) for opened in (here, there))
        assert leaves(second) == pytest.approx(leaves(first), abs=1e-3)


def views_around(pose, count):
    chance = random.Random(4)
    for _ in range(count):
        location = tuple(coordinate + chance.uniform(-40, 40) for coordinate in pose.location)
        yield Pose(
            location, (pose.rotation[0] + chance.uniform(-30, 30), pose.rotation[1] + chance.uniform(-50, 50), 0)
        )


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.name)
def test_it_gives_the_same_resolves_and_check_results(source, write_scene):
    reading = load_reading(source)
    loaded = reading.scene
    result = pack(reading)
    packed = load_scene(path := write_scene(result.text, "alone/repro.scene.json"))
    assert (result.warnings, packed.mesh_files, packed.catalog.library.files, packed.project) == ([], (), set(), None)
    assert {warning.code for warning in packed.warnings} <= {warning.code for warning in loaded.warnings}
    view, views = loaded.player.pose, [loaded.player.pose]
    for step in (step for check in read_checks(loaded) for step in check.steps if isinstance(step, Move)):
        views.append(view := step.aim.applied_to(view, loaded.player.pawn))
    assert_same_answers(source, path, [near for pose in views[:6] for near in views_around(pose, 4)])
    before, after = (
        [passes(check, Simulation(version)) for check in (version.checks.value if version.checks else ())]
        for version in (loaded, packed)
    )
    assert after == before


def test_its_pictures_are_inside_it_and_still_guard(aimscope, headless, tmp_path):
    output = tmp_path / "repro.scene.json"
    assert aimscope("pack", "cigarette", "-o", output, "--note", "It sticks <here>.")[::2] == (0, "")
    assert headless("check", output)[0] == 0
    written = json.loads(output.read_text("utf-8"))
    assert (written["notes"][0], list(tmp_path.iterdir())) == ("It sticks <here>.", [output])
    next(actor for actor in written["actors"] if actor["id"] == "WineBottle")["scale"] = [1, 1, 1.5]
    output.write_text(json.dumps(written))
    assert "pixels differ" in headless("check", output)[1]


def test_of_a_level_it_takes_the_surroundings_and_keeps_saying_what_is_not_known(project, aimscope, tmp_path):
    level = project.map("Hall")
    level.mesh("Floor", project.mesh("SM_Floor", [cube(200)]), (0, 0, -200))
    level.mesh("Near", project.cube, (120, 0, 161))
    level.mesh("Unread", "/Game/Meshes/SM_Gone.SM_Gone", (60, 90, 161))
    level.mesh("Far", project.mesh("SM_Far", [cube(30)]), (5000, 0, 0))
    project.save()
    output = tmp_path / "elsewhere" / "repro.scene.json"
    assert aimscope("pack", level.file, "-o", output, "--at", "0,0,161", "--rot", "0,0,0")[0] == 0
    source = json.loads(aimscope("resolve", level.file, "--at", "0,0,161", "--rot", "0,0,0", "--json")[1])
    shutil.rmtree(project.root)
    assert [actor.id for actor in load_scene(output).actors] == ["Floor", "Near", "Unread"]
    assert json.loads(aimscope("resolve", output, "--json")[1]) == source
    assert source["gaps"]


def test_a_landscape_and_foliage_are_cut_down(write_scene):
    source = SCENES / "cottage.scene.json"
    whole, near = (pack(load_reading(source), radius_cm=radius) for radius in (100_000, 400))
    assert len(near.text) < len(whole.text) / 2
    assert near.warnings == []
    assert_same_answers(source, write_scene(near.text), views_around(load_scene(source).player.pose, 20))


def test_another_opening_view_leaves_the_checks_as_they_were(aimscope, write_scene, tmp_path):
    check = {"steps": [{"view": {}}, {"expect": {"focus": "Box", "verdicts": {"Far": "out-of-range"}}}]}
    actors = target("Box", [100, 0, 0]), target("Far", [9000, 0, 0]), scenery("Other", [0, 9000, 0])
    source, output = write_scene(scene(*actors, checks=[check])), tmp_path / "repro.scene.json"
    status, out, err = aimscope("pack", source, "-o", output, "--at", "0,-500,0", "--radius", "10")
    assert (status, "2 of 3 actors" in out, "raised to 300 cm" in err) == (0, True, True)
    assert (load_scene(output).player.pose.location, aimscope("check", output)[0]) == ((0, -500, 0), 0)
    assert aimscope("pack", source, "-o", source)[0] == 2


@pytest.mark.parametrize("source", sorted((SHARED / "cases" / "projects").glob("*.scene.json")), ids=lambda p: p.name)
def test_a_sample_level_answers_alike_at_the_views_of_its_checks(source, write_scene):
    listed = json.loads(source.with_name(source.name.replace(".scene", ".views")).read_text("utf-8"))[:6]
    views = [{"view": {key: pose[key] for key in ("location", "rotation")}} for pose in listed]
    check = {"steps": [*views, {"expect": {"broadcasts": 0}}]}
    result = pack(load_reading(source), radius_cm=400, more_checks=[check])
    assert result.warnings == []
    assert_same_answers(source, write_scene(result.text), [Pose(*map(tuple, step["view"].values())) for step in views])


def test_it_does_not_hide_an_error_in_a_capability_or_an_empty_result(aimscope, write_scene, tmp_path):
    door, output = target("Door", [900, 0, 0], capabilities=[capability("Hinged", OpenAngel=5)]), tmp_path / "out.json"
    status, _, err = aimscope("pack", write_scene(scene(door)), "-o", output)
    assert (status, "Mend this before packing" in err, output.exists()) == (2, True, False)
    far = write_scene(scene(target("Far", [900, 0, 0])))
    assert "Nothing interactable" in aimscope("pack", far, "-o", output, "--radius", "300")[2]
