"""An answer or a route that rests on a part of the level which is not loaded at the start says so."""

import json

import pytest

from aimscope.api import open_scene
from levels_to_judge import AT_THE_KEY, GETS_THE_KEY, room, scene_over
from writer.parts import LayerWriter, put_in, start_loaded
from writer.solids import box

FAR_KEY = (2700, 0, 100)


def with_part(level, name):
    part = level.project.map(name)
    level.sub_level(part)
    return part


@pytest.fixture
def over_two_bridges(project):
    """The key's island is joined to the room by two planks, each in a sub-level of its own."""
    level = room(project, FAR_KEY)
    plank = project.mesh("SM_Plank", [box((0, -100, -20), (800, 100, 0))])  # Too long to jump.
    level.mesh("Island", plank, (2600, 0, 0))
    with_part(level, "Before").mesh("Near", plank, (1000, 0, 0))
    with_part(level, "Aside").mesh("Vase", project.cube, (-500, 500, 10))
    with_part(level, "After").mesh("Far", plank, (1800, 0, 0))
    return level


def test_a_route_names_the_parts_that_it_needs_and_no_other(over_two_bridges, aimscope, tmp_path):
    path = scene_over(over_two_bridges)
    reach = open_scene(path).reach("Key")
    assert (reach["reachable"], reach["caveats"], reach["streamed"]) == (True, ["streamed"], ["After", "Before"])
    status, out, _ = aimscope("audit", path, "--summary", tmp_path / "summary.json")
    assert (status, "The routes need After and Before, which are not loaded at the start." in out) == (0, True)
    assert json.loads((tmp_path / "summary.json").read_text("utf-8"))["streamed"] == ["After", "Before"]


def test_a_part_that_starts_loaded_is_no_caveat(over_two_bridges):
    start_loaded(over_two_bridges)
    assert open_scene(scene_over(over_two_bridges)).reach("Key")["streamed"] == ["Before"]


def test_a_part_that_is_switched_off_gives_no_route(over_two_bridges):
    assert not open_scene(scene_over(over_two_bridges, subLevels={"After": False})).reach("Key")["reachable"]


def test_a_check_that_asks_for_the_route_passes_with_the_caveat(over_two_bridges, aimscope):
    path = scene_over(over_two_bridges, checks=[{"steps": [{"expect": {"reachable": {"Key": True}}}]}])
    status, out, _ = aimscope("check", path)
    assert (status, "Caveat streamed: This rests on After and Before" in out) == (0, True)


@pytest.mark.parametrize("streamed", ["the key", "what hides it", "something far away"])
def test_an_answer_rests_on_the_part_of_a_candidate_or_of_its_blocker(project, aimscope, streamed):
    level = room(project, None)
    night, key = LayerWriter(level).add("Night"), level.definition("Key", "Key", (100, 0, 100))
    if streamed == "the key":
        put_in(key, night)
    else:
        put_in(level.mesh("Crate", project.cube, (70, 0, 118) if streamed == "what hides it" else (900, 0, 10)), night)
    path = scene_over(level, player=AT_THE_KEY["view"], checks=[GETS_THE_KEY])
    expected = None if streamed == "something far away" else ["Night"]
    for answer in (open_scene(path).resolve(), open_scene(path).why("Key")):
        assert (answer.get("streamed"), "streamed" in answer["caveats"]) == (expected, bool(expected))
    assert ("This rests on Night" in aimscope("check", path)[1]) == bool(expected)
