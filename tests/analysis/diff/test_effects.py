import copy
import json

import pytest

from aimscope import api
from builders import capability
from halls import WIDE, block, divider, gate, hall, item, locked, solid


@pytest.fixture
def diff(write_scene):
    """Gives each effect between two scenes as (change, code, actor, the names of its causes)."""

    def run(old, new):
        listed = api.diff(write_scene(new, "new.scene.json"), old=write_scene(old, "old.scene.json"))
        return [(e["change"], e["code"], e["actor"], [cause["name"] for cause in e["causes"]]) for e in listed]

    return run


def crate(x, y, name="Crate"):
    return {**solid(name, block((-45, 45), (-45, 45), (0, 190))), "location": [x, y, 0]}


@pytest.mark.parametrize(
    ("scene", "setting", "code", "actor"),
    [
        ("backpack", "ranking=merged-hits", "aim-lost", None),
        ("dresser", "server=re-resolve", "press-differs", "Dresser"),
    ],
)
def test_the_old_bugs_are_found_with_no_check(aimscope, write_scene, scene, setting, code, actor):
    status, out, _ = aimscope("diff", scene, "--set", setting, "--json")
    found = [effect for effect in json.loads(out) if effect["code"] == code and effect["change"] == "worse"]
    assert status == 1
    assert found
    name, _, value = setting.partition("=")
    assert all([cause["name"] for cause in effect["causes"]] == [name] for effect in json.loads(out))

    # The view that it gives shows the regression to `resolve`.
    [effect] = [effect for effect in found if actor in (None, effect["actor"])][:1]
    opened = api.open_scene(scene)
    before, after = (opened.resolve(**effect["view"], stance=effect["stance"], settings=s) for s in ({}, {name: value}))
    key = "focus" if code == "aim-lost" else "serverTarget"
    assert before[key].startswith(effect["actor"])
    assert after[key] != before[key]


def test_a_crate_in_the_doorway_is_new_and_taking_it_away_fixes_it(diff):
    clear = hall(divider(100, 200), crate(-200, 200), crate(300, -220, "Barrel"))
    blocked = hall(divider(100, 200), crate(-55, 0), crate(330, -220, "Barrel"))
    assert diff(clear, blocked) == [("new", "cut-off", "Item", ["Crate"])]
    assert diff(blocked, clear) == [("fixed", "cut-off", "Item", ["Crate"])]


def test_the_cause_is_found_by_trial_and_not_by_nearness(diff):
    old = hall(divider(100, 200), crate(-200, 200), crate(450, 150, "Near"))
    new = hall(divider(100, 200), crate(-55, 0), crate(450, 200, "Near"))
    assert diff(old, new) == [("new", "cut-off", "Item", ["Crate"])]


def test_two_changes_that_only_block_together_are_both_the_cause(diff):
    old = hall(divider(200, 200), crate(-300, 200, "Left"), crate(-300, -200, "Right"), crate(200, 200))
    new = hall(divider(200, 200), crate(-55, 55, "Left"), crate(-55, -55, "Right"), crate(220, 220))
    [(change, code, actor, causes)] = diff(old, new)
    assert (change, code, actor, sorted(causes)) == ("new", "cut-off", "Item", ["Left", "Right"])


@pytest.mark.parametrize(
    ("obstacle", "words"),
    [
        ([solid("Beam", block((-8, 8), WIDE, (130, 600)))], "crouch"),
        ([solid("Beam", block((-8, 8), WIDE, (0, 70)))], "jump"),
    ],
)
def test_a_route_that_takes_more_is_worse_and_the_reverse_is_better(write_scene, diff, obstacle, words):
    assert diff(hall(), hall(*obstacle)) == [("worse", "needs-more", "Item", ["Beam"])]
    assert diff(hall(*obstacle), hall()) == [("better", "needs-more", "Item", ["Beam"])]
    [effect] = api.diff(write_scene(hall(*obstacle), "b.scene.json"), old=write_scene(hall(), "a.scene.json"))
    assert words in effect["message"]


def test_a_new_door_on_the_route_is_worse(diff):
    assert ("worse", "needs-more", "Item", ["Gate"]) in diff(hall(divider(100, 200)), hall(divider(100, 200), gate()))


def test_a_key_that_was_deleted_is_the_cause_of_what_it_unlocked(diff):
    assert ("new", "locked-away", "Item", ["Key"]) in diff(locked(-300), locked(None))


def test_most_of_the_floor_lost_is_worse(diff):
    low = solid("Hedge", block((330, 600), (-300, -40), (0, 600)), block((240, 600), (40, 300), (0, 600)))
    assert diff(hall(), hall(low)) == [("worse", "places-lost", "Item", ["Hedge"])]


def test_an_actor_that_lost_its_capability_is_worse_and_a_deleted_one_is_only_listed(aimscope, write_scene, diff):
    other = {**item(-300, 250, 100), "id": "Other"}
    plain = hall(other)
    plain["actors"][-1]["interactable"] = False
    assert diff(hall(other), plain) == [("worse", "target-gone", "Item", ["Item"])]

    status, out, _ = aimscope("diff", write_scene(hall(other), "a.scene.json"), write_scene(hall(), "b.scene.json"))
    assert status == 0
    assert "Deleted: Other." in out


def test_a_trigger_that_swallows_the_aim_is_reported(diff):
    zone = {
        "id": "Zone",
        "location": [450, 0, 105],
        "primitives": [{"id": "body", "collision": [{"box": [40, 40, 40]}], "visual": [], "profile": "Trigger"}],
        "capabilities": [capability()],
    }
    assert any(change in ("new", "worse") and causes == ["Zone"] for change, _, _, causes in diff(hall(), hall(zone)))


def test_old_faults_and_accepted_findings_do_not_fail(diff):
    blocked = hall(divider(100, 200), crate(-55, 0))
    moved = copy.deepcopy(blocked)
    moved["actors"].append(crate(-300, 200, "Barrel"))
    assert diff(blocked, moved) == []
    accepting = blocked | {"acceptedFindings": [{"code": "cut-off", "actor": "Item", "reason": "For later."}]}
    assert diff(hall(divider(100, 200), crate(-200, 200)), accepting) == []


def test_nudging_an_item_or_setting_a_cup_beside_it_is_no_change(diff):
    nudged = hall()
    nudged["actors"][-1]["location"] = [453, 2, 105]
    assert diff(hall(), nudged) == []
    assert diff(hall(), hall({**item(450, 14, 105), "id": "Cup"})) == []


def test_one_cause_is_one_row_and_text_stays_text(aimscope, write_scene, tmp_path):
    things = [{**item(500, y, 100), "id": f"<b>{y}&"} for y in range(-200, 201, 80)]
    old = write_scene(hall(divider(100, 200), *things), "a.scene.json")
    new = write_scene(hall(divider(100, 200), *things, crate(-55, 0)), "b.scene.json")
    status, out, _ = aimscope("diff", old, new, "--junit", tmp_path / "junit.xml")
    rows = [line for line in out.splitlines() if not line.startswith(" ")]
    assert status == 1
    assert len(rows) == 2
    assert rows[0].startswith("new: Crate was added")
    assert "New: 7." in rows[1]
    junit = (tmp_path / "junit.xml").read_text()
    assert 'failures="7"' in junit
    assert "&lt;b&gt;-200&amp;" in junit


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["dresser"], "nothing to compare with"),
        (["dresser", "backpack", "window"], "found 3 names"),
        (["dresser", "backpack", "--since", "main"], "not both"),
        (["dresser", "--set", "MinAimDot=0.5", "--all-maps"], "needs a project"),
        (["nowhere.json", "dresser"], "no such file"),
    ],
)
def test_bad_arguments_are_refused(aimscope, arguments, words):
    status, out, err = aimscope("diff", *arguments, "--json")
    assert (status, out) == (2, "")
    assert words in err


def test_with_no_target_there_is_no_empty_list(aimscope, write_scene):
    bare = write_scene({"actors": [crate(0, 0)]})
    status, out, err = aimscope("diff", bare, bare, "--json")
    assert (status, out) == (2, "")
    assert "no target" in err
