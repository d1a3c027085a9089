"""A class's set-up goes into the project file, and takes nothing else out of it."""

import json

import pytest

from aimscope.editing.class_setup import Kind, Setup, project_file_change
from aimscope.files.diagnostics import InputError

DOOR = Setup(Kind.DOOR, "Left", 80)


def test_a_second_door_a_lock_the_comments_and_the_line_ends_stay(tmp_path):
    file = tmp_path / "aimscope.json"
    file.write_bytes(
        b'{\r\n  // Ours.\r\n  "engine": "C:/UE",\r\n  "classes": {"bp_wardrobe_c": {"capabilities": [\r\n'
        b'    {"type": "Hinged", "scope": ["left", "Right"]}, {"type": "Lockable", "scope": ["actor"]}]}}\r\n}\r\n'
    )
    before = file.read_bytes()
    change = project_file_change(tmp_path, "BP_Wardrobe_C", DOOR)
    change.make()
    assert file.read_bytes().startswith(b'{\r\n  // Ours.\r\n  "engine": "C:/UE",\r\n')
    [rule] = json.loads(file.read_text().replace("// Ours.", ""))["classes"].values()
    listed = [(each["type"], each["scope"]) for each in rule["capabilities"]]
    assert listed == [("Hinged", ["Right"]), ("Lockable", ["actor"]), ("Hinged", ["Left"])]
    change.reversed().make()
    assert file.read_bytes() == before


@pytest.mark.parametrize("text", ['{"classes": ', "[]", '{"classes": [1]}', '{"classes": {"BP_Door": 3}}'])
def test_a_project_file_that_is_not_understood_is_refused(tmp_path, text):
    (tmp_path / "aimscope.json").write_text(text)
    with pytest.raises(InputError, match=r"aimscope\.json"):
        project_file_change(tmp_path, "BP_Door_C", DOOR)


def test_a_part_that_opens_with_its_actor_still_does_after_another_is_set_up(tmp_path):
    drawer = Setup(Kind.DRAWER, "Top", offset=(30.0, 0.0, 0.0), is_for_the_whole_actor=True)

    def listed_after(setup):
        project_file_change(tmp_path, "BP_Desk_C", setup).make()
        listed = json.loads((tmp_path / "aimscope.json").read_text())["classes"]["BP_Desk"]["capabilities"]
        return sorted((each["type"], *each["scope"]) for each in listed)

    assert listed_after(drawer) == listed_after(drawer) == [("Move", "Top"), ("Use", "actor")]
    assert listed_after(DOOR) == [("Hinged", "Left"), ("Move", "Top"), ("Use", "actor")]
    assert listed_after(drawer._replace(is_for_the_whole_actor=False)) == [("Hinged", "Left"), ("Sliding", "Top")]
