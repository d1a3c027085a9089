import os
import subprocess
import sys
import zipfile

import dev
import pytest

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
