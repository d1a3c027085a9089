"""The spellings of a pose that Unreal prints and copies."""

import json

import pytest

from aimscope.editing.unreal_settings import spelled
from aimscope.game.pawn.pose_text import bug_it_go, read_pose
from aimscope.geometry.transforms import Pose
from builders import scene, target

AT, ROT = (1, -2.5, 3), (-10, 90, 0)


@pytest.mark.parametrize(
    ("text", "location", "rotation", "pawn"),
    [
        ("BugItGo 1 -2.5 3 -10 90 0", AT, ROT, True),
        ("[2024.01.01-10.00.00:000][ 12]LogCheatManager: BugItGo 1.0 -2.5 3.0 350.0 90.0 0.0\r\n", AT, ROT, True),
        ("bugitgo 1 -2.5 3", AT, None, True),
        ("?BugLoc=X=1 Y=-2.5 Z=3?BugRot=P=-10 Y=90 R=0", AT, ROT, False),
        ("?BugLoc=(X=1,Y=-2.5,Z=3)?BugRot=(Pitch=350,Yaw=90,Roll=0)", AT, ROT, False),
        ("(X=1.0,Y=-2.5,Z=3.0)", AT, None, False),
        ("(Pitch=-10.0,Yaw=90.0,Roll=0.0)", None, ROT, False),
        ("X=1 Y=-2.5 Z=3", AT, None, False),
        ("P=-10 Y=90 R=0", None, ROT, False),
        (bug_it_go(Pose(AT, ROT)), AT, ROT, True),
        (spelled("location", AT) + spelled("rotation", ROT), AT, ROT, False),
    ],
)
def test_every_spelling(text, location, rotation, pawn):
    assert read_pose(text) == ((location, rotation, None, None), pawn)


@pytest.mark.parametrize("text", ["", "hello", "BugItGo 1 2", "X=1 Y=2", "X=1,5 Y=2,5 Z=3,5", "1,5 2,5 3,5", "1 2 nan"])
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match="Expected"):
        read_pose(text)


@pytest.mark.parametrize(
    "view",
    [
        ["--at", "BugItGo 500 0 0 0 90 0"],
        ["--at", "X=500 Y=0 Z=0", "--rot", "(Pitch=0,Yaw=90,Roll=0)"],
        ["--at", "BugItGo 500 0 0 0 0 0", "--rot", "0,90,0"],
        ["--at", "500,0,0", "--rot", "BugItGo 1 2 3 0 90 0"],
    ],
)
def test_the_commands_take_them(aimscope, write_scene, view):
    _, out, _ = aimscope("resolve", write_scene(scene(target("Box", [500, 100, 0]))), "--json", *view)
    assert json.loads(out)["focus"] == "Box/body"
