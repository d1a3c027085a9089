"""What Windows does otherwise, played on any system. The download's trial under Wine has the rest."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from aimscope.editing.opening import load_scene
from aimscope.files import windows_files
from aimscope.files.windows_files import extended
from builders import listing, scene, target
from writer.cottage import cottage

CHECKED = scene(target("Шкаф", [100, 0, 0]), checks=[{"steps": [{"view": {}}, {"expect": {"focus": "Шкаф"}}]}])


def test_wildcards_are_filled_in_but_not_in_text(aimscope, write_scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b", "[old]/c"):
        write_scene(CHECKED, f"{name}.scene.json")
    assert aimscope("check", "*.scene.json", "[old]/?.scene.json")[1].endswith("3 passed, 0 failed\n")
    assert aimscope("pack", "a.*", "--note", "*", "-o", "out.json")[0] == 0
    assert load_scene("out.json").notes == "*"
    status, _, err = aimscope("lint", "*.nothing")
    assert (status, "*.nothing" in err) == (2, True)


def test_a_pipe_gets_utf8_whatever_the_code_page(write_scene):
    command = [sys.executable, "-m", "aimscope_app", "resolve", write_scene(CHECKED)]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode("utf-8")
    assert ("Шкаф" in out, "°" in out) == (True, True)


@pytest.mark.parametrize(
    ("start", "spelled"), [("C:", r"\\?\C:"), (r"\\host\share", r"\\?\UNC\host\share"), (r"\\?\C:", r"\\?\C:")]
)
def test_only_a_long_path_is_spelled_for_its_length(start, spelled):
    rest = r"\Folder" * 40
    assert (extended(start + rest), extended(start + r"\a.umap")) == (spelled + rest, start + r"\a.umap")


@pytest.mark.skipif(sys.platform != "linux", reason="it asks /proc what is open")
def test_reading_a_project_leaves_no_file_open(tmp_path):
    project = cottage(tmp_path / "Cottage")
    project.save()
    loaded = load_scene(project.level.file)
    held = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
    assert loaded.actors
    assert str(project.root) not in "".join(held) + Path("/proc/self/maps").read_text()


def test_a_project_is_read_only_through_paths_of_any_length(tmp_path, monkeypatch):
    """Here the plain path of each actor and mesh leads nowhere, as one of over 260 characters does on Windows."""
    project = cottage(tmp_path / "Cottage")
    project.save()
    whole = listing(load_scene(project.level.file))
    shutil.copytree(project.root, tmp_path / "Spelled")
    for name in ("__ExternalActors__", "Meshes"):
        shutil.rmtree(project.root / "Content" / name)
    monkeypatch.setenv("AIMSCOPE_LEVEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(windows_files, "sys", type("System", (), {"platform": "win32"}))
    monkeypatch.setattr(
        windows_files, "extended", lambda path: path.replace(str(project.root), str(tmp_path / "Spelled"))
    )
    assert json.dumps(listing(load_scene(project.level.file))) == json.dumps(whole)
