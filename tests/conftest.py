import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["window_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_terminal_summary(terminalreporter):
    """Ends a run that lacks the folder of real Unreal files by saying so, since it passes all the same."""
    if not SHARED.is_dir():
        message = f"The tests on real Unreal files were skipped: there is no folder {SHARED}."
        terminalreporter.write_line(message, yellow=True)


@pytest.fixture(autouse=True)
def level_cache(tmp_path_factory, monkeypatch):
    """Each test has a cache of levels to itself, outside its own folder."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("AIMSCOPE_LEVEL_CACHE", str(folder))
    return folder


@pytest.fixture
def write_scene(tmp_path):
    """Writes a scene, given as a dict, text or bytes, and gives its path."""

    def write(content, name="test.scene.json"):
        if isinstance(content, dict):
            content = json.dumps(content, indent=1)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def aimscope(capsys):
    """Runs the command in this process. Gives its exit status, standard output and standard error."""
    from aimscope_app.cli.main import main

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def headless():
    """As `aimscope`, but in a process of its own with no display, as commands that draw need."""

    def run(*arguments, **variables):
        environment = {name: value for name, value in os.environ.items() if not re.search("DISPLAY|_PLATFORM", name)}
        command = [sys.executable, "-m", "aimscope_app", *map(str, arguments)]
        done = subprocess.run(command, env=environment | variables, capture_output=True, text=True, errors="replace")
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.fixture
def project(tmp_path):
    """An empty Unreal project to write into. `cube` is the path of its one mesh, which is 20 cm wide."""
    from writer.project import ProjectWriter
    from writer.solids import cube

    written = ProjectWriter(tmp_path / "Prøject with spaces")
    written.cube = written.mesh("SM_Cube", [cube(10)])
    return written
