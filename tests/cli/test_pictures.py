import base64
import io
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from aimscope.bundled import bundled_scenes
from aimscope.checks.pictures import DRAWING_VERSION, compare_picture, picture_folder
from aimscope.checks.saved_views import read_saved_view
from aimscope.checks.steps import Screenshot
from aimscope.files.png_files import png_bytes
from aimscope.game.explain.overlay.marks import Layers
from builders import ROOT, scene, target

RELEASED = ROOT / "tests" / "released"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it sets up Linux's OpenGL or terminal")


def pictured(*steps, y=0, name="<script>&"):
    steps = [{"view": {}}, {"screenshot": {"name": "box", "size": "320x240"}}, *steps]
    return scene(target("<i>Box", [100, y, 0]), checks=[{"name": name, "steps": steps}])


def test_rendering_gives_the_same_bytes_twice(headless, tmp_path):
    for name in ("a.png", "b.png"):
        assert headless("render", "dresser", "-o", tmp_path / name) == (0, "", "")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    assert Image.open(tmp_path / "a.png").size == (1280, 720)


def test_a_rendering_carries_the_view_that_its_options_chose(headless, tmp_path):
    options = (
        "--at 10,0,160 --rot -44,8,0 --focus LeftCigarette --set hysteresis=ratio --draw 1 --layers band --size 99x77"
    )
    headless("render", "cigarette", "-o", tmp_path / "a.png", *options.split())
    view = read_saved_view(tmp_path / "a.png")
    assert (view.scene_name, view.player, view.focus) == (
        "The cigarette",
        ((10, 0, 160), (-44, 8, 0), "standing"),
        "LeftCigarette/body",
    )
    assert (view.settings["hysteresis"], view.layers.draw, view.layers.band, view.layers.ranks) == (
        "ratio",
        1,
        True,
        False,
    )


@linux_only
def test_with_no_opengl_it_says_what_to_install(headless, tmp_path):
    status, _, err = headless("render", "dresser", "-o", tmp_path / "a.png", __EGL_VENDOR_LIBRARY_FILENAMES="none")
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "apt-get install libegl1" in err
    assert "Traceback" not in err


def test_a_picture_is_missing_then_approved_then_changed(headless, write_scene, tmp_path):
    path = write_scene(pictured())
    status, out, _ = headless("check", path)
    assert (status, "no approved picture" in out, picture_folder(path).exists()) == (1, True, False)
    assert headless("check", path, "--update")[0] == 0
    assert Image.open(tmp_path / "test.pictures" / "box.png").size == (320, 240)
    assert headless("check", path)[0] == 0

    write_scene(pictured(y=30))
    status, out, _ = headless("check", path, "--report", tmp_path / "report")
    [page] = [file.read_text(encoding="utf-8") for file in (tmp_path / "report").iterdir()]
    assert (status, "pixels differ" in out) == (1, True)
    assert re.findall(r'alt="(\w+)" src="data:image/png', page) == ["Approved", "New", "Difference"]
    assert ("&lt;i&gt;Box" in page, "&lt;script&gt;&amp;" in page) == (True, True)
    assert not re.search("<script|<i>|https?:", page)


def test_nothing_is_approved_from_a_check_that_fails(headless, write_scene):
    path = write_scene(pictured({"expect": {"focus": None}}))
    assert (headless("check", path, "--update")[0], picture_folder(path).exists()) == (1, False)


@pytest.mark.parametrize("name", ["dresser", "backpack", "window", "cigarette", "apartment"])
def test_each_bundled_scene_compares_its_bug_and_its_fix_at_both_draw_levels(name):
    path = bundled_scenes()[name]
    steps = [step for check in json.loads(path.read_text("utf-8"))["checks"] for step in check["steps"]]
    taken = {step["screenshot"]["name"]: step["screenshot"]["draw"] for step in steps if "screenshot" in step}
    assert taken == {f"{kind}-draw{draw}": draw for kind in ("bug", "fix") for draw in (1, 2)}
    assert {picture.stem for picture in picture_folder(path).iterdir()} == set(taken)


@linux_only
def test_a_terminal_gets_a_progress_bar():
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "aimscope_app", "check", ROOT / "tests/cases/selection.scene.json"]
    out = subprocess.check_output(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}, text=True)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        assert b"Checking" in terminal.read(4096)
    assert out.endswith("4 passed, 0 failed\n")


def test_the_badge_decides_no_comparison(headless, write_scene):
    path = write_scene(pictured() | {"tunables": {"TraceIntervalSeconds": 0.16}})
    assert headless("check", path, "--update")[0] == 0
    assert headless("check", write_scene(pictured()))[0] == 0
    assert headless("check", path, "--set", "TraceIntervalSeconds=0.17")[::2] == (0, "")


@pytest.mark.parametrize("name", ["format-1", "format-1-analysis"])
def test_a_released_picture_without_a_version_fails_until_it_is_approved_again(headless, tmp_path, name):
    path = shutil.copytree(RELEASED, tmp_path / "released") / f"{name}.scene.json"
    [picture] = picture_folder(path).iterdir()
    status, out, err = headless("check", path)
    assert (status, err, out.count("FAIL")) == (1, "", 1)
    assert f"{picture.name} records no version of the drawing" in out
    assert "aimscope check --update" in out

    assert headless("check", path, "--update")[::2] == (0, "")
    with Image.open(picture) as approved:
        assert approved.info == {"aimscope-look": str(DRAWING_VERSION)}
    assert headless("check", path)[::2] == (0, "")


def test_a_picture_inside_a_repro_is_approved_again_beside_it(headless, write_scene):
    repro = json.loads((RELEASED / "format-2-repro.scene.json").read_text("utf-8"))
    [(name, packed)] = repro["pictures"].items()
    without_version = png_bytes(Image.open(io.BytesIO(base64.b64decode(packed))))
    path = write_scene(repro | {"pictures": {name: base64.b64encode(without_version).decode()}})
    written = path.read_bytes()
    status, out, _ = headless("check", path)
    assert status == 1
    assert "the picture inside the scene's file records no version of the drawing" in out

    assert headless("check", path, "--update")[0] == 0
    assert (path.read_bytes(), [file.stem for file in picture_folder(path).iterdir()]) == (written, [name])
    assert headless("check", path)[0] == 0


@pytest.mark.parametrize(
    ("version", "said"),
    [
        (str(DRAWING_VERSION - 1), f"is from version {DRAWING_VERSION - 1} of the drawing"),
        (str(DRAWING_VERSION + 1), f"is from version {DRAWING_VERSION + 1} of the drawing"),
        ("two\nlines", "records no version of the drawing"),
    ],
)
def test_a_picture_of_another_version_fails_although_its_pixels_match(tmp_path, version, said):
    path = tmp_path / "a.png"
    step = Screenshot("a", "player", (16, 16), Layers())
    black = Image.new("RGB", step.size)
    chunks = PngInfo()
    chunks.add_text("aimscope-look", version)
    black.save(path, pnginfo=chunks)
    fault = compare_picture(path, step, lambda _: black)
    assert str(fault) == (
        f'screenshot "a": {path} {said}, and this Aimscope draws version {DRAWING_VERSION}.'
        ' Approve it again with "aimscope check --update".'
    )
    fault.approve()
    assert compare_picture(path, step, lambda _: black) is None


def test_each_failure_in_a_report_has_pictures_and_a_line_to_go_there(headless, write_scene, tmp_path):
    checks = [{"steps": [{"view": {"location": [x, 0, 161]}}, {"expect": {"focus": None}}]} for x in (0, 10)]
    path = write_scene(scene(target("Box", [100, 0, 161]), player={}, checks=checks))
    out = headless("check", path, "--report", tmp_path / "report")[1]
    page = (tmp_path / "report" / "index.html").read_text("utf-8")
    assert page.count('src="data:image/png') == 4
    for text in (out, page):
        assert [float(x) for x in re.findall(r"BugItGo (\S+) \S+ 88\b", text)] == [-23, -13]
