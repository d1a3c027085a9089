import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import dev
import PySide6
import pytest
from bs4 import BeautifulSoup
from packaging.requirements import Requirement
from portable.papers import write_manual
from portable.places import ZIP

from aimscope import __version__
from builders import ROOT


def test_the_wheel_carries_its_scenes_and_launchers(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    script = "from aimscope.bundled import *; print(SCENES, *bundled_scenes(), len(list(RESOURCES.rglob('*.*'))))"
    out = subprocess.check_output([sys.executable, "-c", script], cwd=site, text=True)
    assert out.startswith(str(site))
    assert " dresser " in out
    assert int(out.split()[-1]) == len(list((ROOT / "resources").rglob("*.*")))
    assert [folder.name for folder in site.glob("*.dist-info")] == [f"aimscope-{__version__}.dist-info"]
    assert "[gui_scripts]\naimscope-gui" in next(site.glob("*.dist-info/entry_points.txt")).read_text()


def test_the_command_and_the_download_have_the_sources_version(aimscope):
    assert aimscope("--version") == (0, f"aimscope {__version__}\n", "")
    assert ZIP.name == f"Aimscope-{__version__}-windows.zip"


def test_quick_stands_for_tests_that_exist_and_other_arguments_go_to_pytest(monkeypatch):
    commands = []
    monkeypatch.setattr(dev, "setup", lambda _: None)
    monkeypatch.setattr(dev, "call", lambda *command: commands.append(command[1:]))
    dev.test(["-x", "--quick", "-k", "door"])
    dev.test(["-x"])
    start = ("-m", "pytest", *dev.ON_EVERY_CORE)
    assert commands == [(*start, *dev.QUICK_TESTS, "-x", "-k", "door"), (*start, "-x")]
    assert [path for path in dev.QUICK_TESTS if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("has_shared", [False, True])
def test_a_run_without_the_shared_folder_ends_by_saying_what_was_skipped(tmp_path, has_shared):
    tests = tmp_path / "checkout" / "tests"
    tests.mkdir(parents=True)
    for name in ("conftest.py", "window_fixtures.py"):
        shutil.copy(ROOT / "tests" / name, tests)
    (tests / "test_one.py").write_text("def test_one(): pass")
    if has_shared:
        (tmp_path / "shared").mkdir()
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    out = subprocess.check_output([sys.executable, "-m", "pytest", "-q"], cwd=tests.parent, env=environment, text=True)
    *_, before_the_count, count = out.splitlines()
    assert count.startswith("1 passed")
    assert before_the_count.startswith("The tests on real Unreal files were skipped") != has_shared


def test_without_rights_it_prints_the_one_command(monkeypatch, capsys):
    monkeypatch.setattr(dev, "missing_packages", lambda wanted: ["libegl1", "xvfb"])
    monkeypatch.setattr(dev, "way_to_root", lambda: None)
    with pytest.raises(SystemExit):
        dev.install_system_packages([], needed=True)
    assert "sudo apt-get install -y libegl1 xvfb" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_with_no_display_run_explains_the_dresser():
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    done = subprocess.run([sys.executable, ROOT / "dev.py", "run"], env=environment, capture_output=True, text=True)
    assert done.returncode == 0
    assert "no display" in done.stderr
    assert "E would go to Dresser/drawer_l2" in done.stdout


@pytest.mark.skipif(not shutil.which("apt-cache"), reason="set-up installs system libraries only with apt")
def test_the_system_packages_cover_what_qts_plugins_link_to():
    def output(*command):
        return subprocess.run(command, capture_output=True, text=True).stdout

    qt = Path(PySide6.__file__).parent / "Qt"
    # Database drivers need their makers' own clients, and a plugin for a part of Qt that is not installed cannot load.
    links = [output("ldd", path) for path in qt.glob("plugins/*/*.so") if path.parent.name != "sqldrivers"]
    links = [listing for listing in links if not re.search(r"libQt6\S+ => not found", listing)]
    needed = {
        name
        for listing in links
        for name, place in re.findall(r"(\S+) => (\S+)", listing)
        if not place.startswith(str(qt))
    }

    wanted = f"{dev.WINDOW_PACKAGES} {dev.DESKTOP_PACKAGES}".split()
    unwanted = (f"--no-{kind}" for kind in ("recommends", "suggests", "conflicts", "breaks", "replaces", "enhances"))
    closure = output(
        "apt-cache", "depends", "--recurse", "--installed", *unwanted, *wanted, *(f"{package}t64" for package in wanted)
    )
    files = output("dpkg-query", "-L", *re.findall(r"^\w\S+$", closure, re.MULTILINE))
    assert len(needed) > 30
    assert needed - {Path(file).name for file in files.splitlines()} == set()


def requirements(**platform):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return [needed for needed in map(Requirement, listed) if not needed.marker or needed.marker.evaluate(platform)]


def test_the_download_pins_every_dependency():
    lines = (ROOT / "portable" / "wheels.txt").read_text("utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    wanted = requirements(sys_platform="win32")
    assert [needed.name for needed in wanted if pins.get(needed.name.lower(), "0") not in needed.specifier] == []


@pytest.mark.parametrize(("machine", "is_allowed"), [("x86_64", False), ("arm64", True)])
def test_only_an_intel_mac_is_kept_from_an_llvmlite_that_has_no_wheel_for_it(machine, is_allowed):
    wanted = [
        needed for needed in requirements(sys_platform="darwin", platform_machine=machine) if needed.name == "llvmlite"
    ]
    assert [all(version in needed.specifier for needed in wanted) for version in ("0.45.1", "0.46")] == [
        True,
        is_allowed,
    ]


@pytest.mark.parametrize(
    ("system", "machine", "allowed"),
    [("linux", "x86_64", ["0.62.0", "0.63.0", "0.68.1"]), ("darwin", "x86_64", ["0.62.0"])],
)
def test_numba_is_kept_to_the_versions_whose_private_members_are_known(system, machine, allowed):
    """Before you allow another, run the whole suite on it."""
    wanted = [
        needed for needed in requirements(sys_platform=system, platform_machine=machine) if needed.name == "numba"
    ]
    tried = ("0.61.2", "0.62.0", "0.63.0", "0.68.1", "0.69.0", "1.0")
    assert [version for version in tried if all(version in needed.specifier for needed in wanted)] == allowed


def test_the_downloads_manual_has_every_page_and_no_dead_link(tmp_path):
    write_manual(folder := tmp_path / "manual")
    pages = {file.name: BeautifulSoup(file.read_text("utf-8"), "html.parser") for file in folder.glob("*.html")}
    assert len(pages) == len([*ROOT.glob("docs/*.md"), "README.md", "CHANGELOG.md"])
    for name, page in pages.items():
        for file, _, anchor in ((tag.get("href") or tag["src"]).partition("#") for tag in page.select("a, img")):
            assert "://" in file or (folder / (file or name)).is_file(), (name, file)
            assert not anchor or pages[file or name].find(id=anchor), (name, anchor)
