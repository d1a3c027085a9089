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
    assert "[gui_scripts]\naimscope-gui" in next(site.glob("*.dist-info/entry_points.txt")).read_text()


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
    links = [each for each in links if not re.search(r"libQt6\S+ => not found", each)]
    needed = {
        name for each in links for name, place in re.findall(r"(\S+) => (\S+)", each) if not place.startswith(str(qt))
    }

    wanted = f"{dev.WINDOW_PACKAGES} {dev.DESKTOP_PACKAGES}".split()
    unwanted = (f"--no-{kind}" for kind in ("recommends", "suggests", "conflicts", "breaks", "replaces", "enhances"))
    closure = output(
        "apt-cache", "depends", "--recurse", "--installed", *unwanted, *wanted, *(f"{each}t64" for each in wanted)
    )
    files = output("dpkg-query", "-L", *re.findall(r"^\w\S+$", closure, re.MULTILINE))
    assert len(needed) > 30
    assert needed - {Path(file).name for file in files.splitlines()} == set()


def requirements(**platform):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return [each for each in map(Requirement, listed) if not each.marker or each.marker.evaluate(platform)]


def test_the_download_pins_every_dependency():
    lines = (ROOT / "portable" / "wheels.txt").read_text("utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    wanted = requirements(sys_platform="win32")
    assert [each.name for each in wanted if pins.get(each.name.lower(), "0") not in each.specifier] == []


@pytest.mark.parametrize(("machine", "is_allowed"), [("x86_64", False), ("arm64", True)])
def test_only_an_intel_mac_is_kept_from_an_llvmlite_that_has_no_wheel_for_it(machine, is_allowed):
    wanted = [each for each in requirements(sys_platform="darwin", platform_machine=machine) if each.name == "llvmlite"]
    assert [all(version in each.specifier for each in wanted) for version in ("0.45.1", "0.46")] == [True, is_allowed]


def test_the_downloads_manual_has_every_page_and_no_dead_link(tmp_path):
    write_manual(folder := tmp_path / "manual")
    pages = {file.name: BeautifulSoup(file.read_text("utf-8"), "html.parser") for file in folder.glob("*.html")}
    assert len(pages) == len(list(ROOT.glob("docs/*.md"))) + 1
    for name, page in pages.items():
        for file, _, anchor in ((tag.get("href") or tag["src"]).partition("#") for tag in page.select("a, img")):
            assert "://" in file or (folder / (file or name)).is_file(), (name, file)
            assert not anchor or pages[file or name].find(id=anchor), (name, anchor)
