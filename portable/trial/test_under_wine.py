"""The zip, unpacked and used under Wine. `python dev.py package` runs this; the usual tests do not."""

import json
import re
import shutil
import subprocess
import time
import zipfile

import numpy as np
import pytest
from PIL import ImageGrab
from portable.places import DIST, ROOT, VERSION, WHEELS, ZIP
from portable.wine import adapt_to_wine, started_wine, windows_path

from writer.mesh_files import Fbx, box
from writer.project import ProjectWriter
from writer.solids import cube, frustum


@pytest.fixture(scope="module")
def wine():
    with started_wine() as started:
        for folder in started.user_data.parents[1].glob("*/aimscope"):
            shutil.rmtree(folder)
        yield started


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    place = tmp_path_factory.mktemp("trial") / "Мои игры ゲーム"
    zipfile.ZipFile(ZIP).extractall(place)
    adapt_to_wine(place / "Aimscope")
    subprocess.run(["chmod", "-R", "a-w", place], check=True)
    yield place / "Aimscope"
    subprocess.run(["chmod", "-R", "u+w", place], check=True)
    shutil.rmtree(place)


@pytest.fixture(autouse=True)
def compiles_nothing_and_leaves_its_folder_alone(wine, folder):
    """Root may write to a read-only folder, so the folder is compared as well."""

    def state():
        return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}

    before = state()
    yield
    assert [file.name for file in wine.user_data.rglob("*.nbc")] == []
    assert state() == before


@pytest.fixture
def aimscope(wine, folder, tmp_path):
    return lambda *arguments: wine.run(folder / "aimscope.exe", *arguments, folder=tmp_path)


def scenes_in(folder):
    return folder / "runtime/Lib/site-packages/aimscope/data/scenes"


def test_it_holds_what_it_should(folder, aimscope):
    names = zipfile.ZipFile(ZIP).namelist()
    assert [name for name in names if re.search(r"ooz|ucrtbase|icuuc", name)] == []
    assert max(map(len, names)) < 160  # Explorer cannot extract a path of over 260 characters.
    assert {"Aimscope/manual/index.html", "Aimscope/licences/Inter.txt"} <= set(names)
    for program in (folder / "aimscope.exe", folder / "aimscope-gui.exe"):
        data = program.read_bytes()
        assert [mark in data for mark in (b"PerMonitorV2", VERSION.encode("utf-16-le"), b"\x89PNG")] == [True] * 3
    assert aimscope("--version")[:2] == (0, f"aimscope {VERSION}\r\n")


def test_a_launcher_by_itself_says_to_extract_the_zip(wine, folder, tmp_path):
    status, _, err = wine.run(tmp_path / shutil.copy(folder / "aimscope.exe", tmp_path))
    assert (status, "Extract All" in err) == (2, True)


def test_the_bundled_checks_pass_with_their_pictures(aimscope, folder):
    status, out, err = aimscope("check", scenes_in(folder) / "*.scene.json")
    checks = sum(len(json.loads(file.read_bytes()).get("checks", ())) for file in ROOT.glob("scenes/*.scene.json"))
    assert (status, out.splitlines()[-1]) == (0, f"{checks} passed, 0 failed"), out + err
    assert "Мои игры ゲーム" in out


def test_the_analyses_run(aimscope):
    assert "°" in aimscope("resolve", "dresser")[1]
    for status, *command in (
        (0, "why", "dresser", "Key"),
        (1, "audit", "faults", "--report", "report"),
        (0, "reach", "drawers", "Key", "-o", "reach.png"),
        (0, "compare", "backpack", "--set", "ranking=merged-hits"),
        (1, "diff", "dresser", "--set", "server=re-resolve"),
        (0, "props", "window"),
        (0, "pack", "cottage", "-o", "repro.scene.json"),
    ):
        found, _, err = aimscope(*command)
        assert (found, "Traceback" in err) == (status, False), err


def test_a_project_with_long_paths_opens_and_oodle_can_be_added(wine, folder, aimscope, tmp_path):
    project = ProjectWriter(tmp_path / ("Проект " + "long " * 24).strip())
    level = project.map("A_map_with_a_long_name_" * 4, partitioned=True)
    level.mesh(
        "Rock", project.mesh("SM_Rock", [frustum((0, 0, 0), 40, 20, 1)], [cube(5)], by_triangles=True, oodle=True)
    )
    project.save()
    assert max(len(windows_path(file)) for file in project.root.rglob("*.uasset")) > 300

    def rock():
        return json.loads(aimscope("actors", project.descriptor, "--json")[1])[0]

    assert "add-oodle.cmd" in rock()["gaps"][0]["message"]
    # The package index is played by the folder of wheels.
    added = wine.run("cmd", "/c", "add-oodle.cmd", folder=folder, PIP_NO_INDEX="1", PIP_FIND_LINKS=windows_path(WHEELS))
    assert "It is added" in added[1], added
    assert ((found := rock())["gaps"], found["primitives"][0]["collision"]) == ([], "triangles")


COUNT_THE_FILES_READ_HERE = """
import sys
from aimscope.api import open_scene
from aimscope.unreal.project.external_actors import ExternalActors
read_here, read_batch = [], ExternalActors.read_batch
ExternalActors.read_batch = lambda self, batch: read_here.extend(batch) or read_batch(self, batch)
print(len(open_scene(sys.argv[1]).actors()), len(read_here))
"""


def test_other_processes_read_a_share_of_a_large_map(wine, folder, aimscope, tmp_path):
    project, count = ProjectWriter(tmp_path / "Город"), 8000
    level, rock = project.map("City", partitioned=True), project.mesh("SM_Rock", [cube(5)])
    for number in range(count):
        level.mesh(f"Rock{number}", rock, (20 * number, 0, 0))
    project.save()
    python = folder / "runtime" / "python.exe"
    cache = {"AIMSCOPE_LEVEL_CACHE": windows_path(tmp_path / "cache")}
    _, out, err = wine.run(python, "-c", COUNT_THE_FILES_READ_HERE, project.descriptor, **cache)
    actors, read_here = map(int, out.split())
    assert (actors, 0 < read_here < count) == (count, True), err
    assert len(json.loads(aimscope("actors", project.descriptor, "--json")[1])) == count


def test_an_fbx_file_is_imported(aimscope, tmp_path):
    nodes = {"Шкаф": box((0, 0, 0), (10, 20, 30)), "UCX_Шкаф": box((0, 0, 0), (10, 20, 30))}
    (tmp_path / "Шкаф.fbx").write_bytes(Fbx(nodes).binary())
    assert aimscope("import", "*.fbx", "-o", "new.scene.json")[0] == 0
    [actor] = json.loads(aimscope("actors", "new.scene.json", "--json")[1])
    assert (actor["id"], actor["bounds"]) == ("Шкаф", {"min": [0, -20, 0], "max": [10, 0, 30]})


FIT_TO_AN_STL = """
import trimesh
from aimscope.files.meshes.fitting import FITTED_KINDS, fitted_collision
from aimscope.geometry.meshes import convex_hull
from aimscope.geometry.shapes import Shape, ShapeKind
crate = trimesh.creation.box((10, 20, 60))
crate.export("crate.stl")
visual = Shape(ShapeKind.HULL, mesh=convex_hull(crate.vertices))
print(*(fitted_collision([visual], kind)[0].kind.name for kind in FITTED_KINDS))
"""


def test_trimesh_has_what_it_needs_to_fit_collision_and_to_read_stl(wine, folder, aimscope, tmp_path):
    _, out, err = wine.run(folder / "runtime" / "python.exe", "-c", FIT_TO_AN_STL, folder=tmp_path)
    assert out.strip() == "BOX SPHERE CAPSULE HULL", err
    assert aimscope("import", "crate.stl", "-o", "new.scene.json")[0] == 0


@pytest.mark.parametrize(("name", "said"), [("a|b.json", "Choose a name without"), ("Q:/a.json", "drive")])
def test_a_save_that_cannot_be_names_its_cause(aimscope, name, said):
    status, _, err = aimscope("pack", "dresser", "-o", name)
    assert (status, said in err) == (2, True), err


HELD_OPEN = """
import pathlib, threading
from aimscope.files.atomic_write import write_file
from aimscope.files.windows_files import open_to_read
path = pathlib.Path("held.json")
threading.Timer(0.3, path.open("w").close).start()
write_file(path, b"saved")
with open_to_read(path) as stream:
    path.rename("moved.json")
    print(stream.read())
with path.open("w"):
    write_file(path, b"")
"""


def test_a_save_waits_for_another_program_and_reading_holds_up_none(wine, folder, tmp_path):
    _, out, err = wine.run(folder / "runtime" / "python.exe", "-c", HELD_OPEN, folder=tmp_path)
    assert (out.strip(), "other program" in err) == ("b'saved'", True), err


class Screen:
    def __init__(self, wine):
        self.wine = wine

    def xdotool(self, *words):
        return subprocess.run(["xdotool", *words], env=self.wine.environment, capture_output=True, text=True).stdout

    def until(self, find):
        deadline = time.monotonic() + 120
        while not (found := find()):
            if time.monotonic() > deadline:
                self.picture("timed-out")
                pytest.fail("It did not come. See dist/wine-timed-out.png.")
            time.sleep(0.5)
        return found

    def window(self, title):
        found = self.until(lambda: self.xdotool("search", "--onlyvisible", "--name", title).split())[0]
        time.sleep(4)  # Nothing outside it tells when it has been drawn.
        self.xdotool("windowfocus", found)
        return found

    def picture(self, name):
        picture = ImageGrab.grab(xdisplay=self.wine.environment["DISPLAY"])
        picture.save(DIST / f"wine-{name}.png")
        return np.asarray(picture.convert("RGB"), int)


def test_a_dropped_level_opens_in_the_window_which_takes_keys_and_tells_of_a_crash(wine, folder):
    screen, process = Screen(wine), wine.start(folder / "aimscope-gui.exe", scenes_in(folder) / "cottage.scene.json")
    screen.xdotool("mousemove", "--window", screen.window("^cottage"), "300", "300")
    screen.until(lambda: len(np.unique(screen.picture("window")[150:450, 100:500].reshape(-1, 3), axis=0)) > 200)
    before = screen.picture("window")
    screen.xdotool("key", "e")
    screen.until(lambda: (np.abs(screen.picture("window") - before)[150:550, :600].max(axis=2) > 40).mean() > 0.02)
    screen.xdotool("key", "t")  # The timeline loads the last of the packages.
    time.sleep(6)
    screen.picture("timeline")
    [log] = wine.user_data.rglob("window-*.log")
    assert "Traceback" not in log.read_text("utf-8")
    process.kill()
    screen.window("Aimscope has stopped")
    screen.picture("crash")
    screen.xdotool("key", "Return")


def test_without_opengl_it_says_so(wine, folder):
    screen, process = Screen(wine), wine.start(folder / "aimscope-gui.exe", MESA_GL_VERSION_OVERRIDE="2.1")
    screen.window("Aimscope cannot start")
    screen.picture("no-opengl")
    screen.xdotool("key", "Return")
    assert process.wait(60) == 2
    assert "OpenGL 4.1" in max(wine.user_data.rglob("window-*.log")).read_text("utf-8")
