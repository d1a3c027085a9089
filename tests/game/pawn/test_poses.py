"""Poses that no player could have, and the keys and options that describe the pawn."""

import json

import pytest

from aimscope.files.diagnostics import InputError
from builders import read
from halls import HALLS

CRAWLWAY = HALLS["crawlway"][0](0.4)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--at=-200,0,161"], None),
        (["--stance=crouched"], None),
        (["--at=20,0,133", "--stance=crouched"], None),
        (["--at=-200,0,88", "--pawn"], None),
        (["--at=-200,0,161", "--rot=-79,0,0"], None),
        (["--at=20,0,161"], "inside something solid"),
        (["--at=-8,200,161"], None),
        (["--at=-7.8,200,161"], "inside something solid"),
        (["--at=-200,0,47"], "inside something solid"),
        (["--at=-200,0,175"], "no floor"),
        (["--at=-200,0,161", "--stance=crouched"], "no floor"),
        (["--at=-200,0,161", "--rot=-85,0,0"], "pitch"),
    ],
)
def test_an_impossible_pose_is_a_caveat_with_its_reason(aimscope, write_scene, options, words):
    path = write_scene(CRAWLWAY)
    assert json.loads(aimscope("resolve", path, "--json", *options)[1])["caveats"] == ["impossible-pose"] * bool(words)
    assert (words or "Hysteresis") in aimscope("resolve", path, *options)[1].splitlines()[-1]


def test_a_crouched_camera_may_be_in_the_ceiling(aimscope, write_scene):
    out = aimscope("resolve", write_scene(HALLS["crawlway"][0](0)), "--at=0,0,133", "--stance=crouched", "--json")[1]
    assert "impossible-pose" not in json.loads(out)["caveats"]


@pytest.mark.parametrize(
    ("hall", "pawn"),
    [
        ("crawlway", {"crouchedHalfHeight": 0}),
        ("ledge", {"jumpHeight": 0}),
        ("doorway", {"radius": 48}),
        ("step", {"stepHeight": 10, "jumpHeight": 0}),
        ("chasm", {"jumpLength": 80}),
        ("ramp", {"walkableSlope": 25, "jumpHeight": 0}),
    ],
)
def test_a_lesser_pawn_gets_less_far(aimscope, write_scene, hall, pawn):
    document = HALLS[hall][0](0.5)
    for player, is_reachable in ((document["player"], True), (document["player"] | pawn, False)):
        out = aimscope("reach", write_scene(document | {"player": player}), "Item", "--json")[1]
        assert json.loads(out)["reachable"] == is_reachable


@pytest.mark.parametrize(
    "player",
    [
        {"radius": 0},
        {"radius": 100},
        {"crouchedHalfHeight": 99},
        {"pitchLimits": [10]},
        {"pitchLimits": [50, 0]},
        {"stance": "prone"},
    ],
)
def test_a_pawn_that_cannot_be_is_refused(player):
    with pytest.raises(InputError, match="player"):
        read({"player": player, "actors": []})
