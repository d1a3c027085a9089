import difflib
import json
import os

import pytest
import trimesh

from aimscope.api import InputError, open_scene
from aimscope.editing.values import with_items
from aimscope.files.atomic_write import write_file
from aimscope.files.reading import read_text
from aimscope.files.source import Source
from aimscope.scene.json.document import SceneDocument
from builders import scene, target

CHECK = {"name": "new", "steps": [{"view": {}}, {"expect": {"focus": None}}]}
WRITTEN = """{
    // By hand
    "Actors": [],
    "studio": {"z": 1, "a": 2.50},
    "Checks": [
        {"name": "old", "steps": []}%s // the last
    ]
}
"""


def with_check(path, destination=None):
    document = SceneDocument(path, read_text(path))
    document.become(with_items(document.root().value, ("checks",), CHECK))
    document.move_to(destination or path)
    document.save()
    return document


@pytest.mark.parametrize("comma", ["", ","])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_new_check_and_the_format_change_nothing_else_in_the_file(write_scene, comma, newline):
    path = write_scene((WRITTEN % comma).replace("\n", newline))
    assert not with_check(path).lost_comments
    before, after = (WRITTEN % ",").split("\n"), path.read_bytes().decode().split(newline)
    assert [line for line in difflib.ndiff(before, after) if line.startswith("-")] == []
    assert Source(path.read_text(), "").value["Checks"][1] == CHECK


@pytest.mark.parametrize(
    "text", ['{"z": 1, "actors": [], "a": [1]}', '{\n"z": 1, "checks": [], "a": 2\n}', '{\n"z": 1\n}']
)
def test_any_layout_keeps_its_keys_in_order(write_scene, text):
    path = write_scene(text)
    with_check(path)
    assert list(json.loads(path.read_text()).items()) == list(
        {"format": 3, **json.loads(text), "checks": [CHECK]}.items()
    )


def test_a_rewrite_says_that_it_would_lose_comments(write_scene):
    assert with_check(write_scene('{"checks": [/* why */]}')).lost_comments


def test_a_copy_elsewhere_still_finds_its_files(write_scene, tmp_path):
    write_scene({"id": "Gas", "triggers": [{"id": "zone"}]}, "a/content/gas.json")
    trimesh.creation.box().export(tmp_path / "a" / "box.glb")
    actors = target("Box", [150, 0, 0], {"mesh": "box.glb"}), {"id": "Gas", "definition": "Gas"}
    path = write_scene(scene(*actors, definitions=["content"]), "a/one.scene.json")
    before = path.read_bytes()
    with_check(path, tmp_path / "b" / "c" / "two.scene.json")
    assert open_scene(tmp_path / "b" / "c" / "two.scene.json").resolve() == open_scene(path).resolve()
    assert path.read_bytes() == before


@pytest.mark.parametrize("fault", ["full disk", "read-only"])
def test_a_failed_save_leaves_the_old_file_whole(write_scene, tmp_path, monkeypatch, fault):
    def no_space(_):
        raise OSError(28, "No space left on device")

    path = write_scene(WRITTEN % "")
    if fault == "full disk":
        monkeypatch.setattr(os, "fsync", no_space)
    else:
        path.chmod(0o444)
    with pytest.raises(InputError, match=r"No space|read-only"):
        with_check(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == (WRITTEN % "", [path])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs a named pipe")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"results")
        assert (reader.read(), pipe.is_fifo()) == (b"results", True)
