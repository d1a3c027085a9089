"""The manual's examples are run as they are written."""

import re
import shlex
import subprocess
import sys

import pytest

import aimscope.api
from builders import ROOT, capability, scene, target

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_scene_passes_its_check(aimscope, write_scene):
    assert aimscope("check", write_scene(blocks("scenes.md", "json")[0]))[0] == 0


def test_the_api_example_runs_and_every_public_name_is_on_its_page():
    exec(blocks("python.md", "python")[0], {})
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in aimscope.api.__all__ if not re.search(rf"`{name}\b", page)] == []


def test_the_added_capability_and_feature_work(write_scene):
    steps = [
        {"view": {}},
        {"expect": {"prompt": "[Hold E] Ring"}},
        {"press": True},
        {"wait": 0.25},
        {"expect": {"executed": ["Door/body:Bell"], "broadcasts": 1}},
    ]
    door = target("Door", [100, 0, 0], capabilities=[capability("Bell", PullSeconds=0.25)])
    path = write_scene(scene(door, features=["Interaction", "Butler"], checks=[{"steps": steps}]))
    # In a process of its own, so that what it registers reaches no other test.
    ending = """
def overheard(game):
    butler(game)
    game.service.subscribe(Interaction, lambda _: print(game.recall("calls", 0)))

register_feature("Butler", overheard)
from aimscope_app.cli.main import main
main()
"""
    script = blocks("python.md", "python")[1] + ending
    out = subprocess.check_output([sys.executable, "-c", script, "check", path], text=True).splitlines()
    assert (out[0], out[-1]) == ("1", "1 passed, 0 failed")


def test_the_readmes_commands_run(headless, monkeypatch):
    monkeypatch.chdir(ROOT)
    lines = re.findall(r"^    aimscope (\w+ \w.*)", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert [headless(*shlex.split(line, comments=True))[0] for line in lines] == [0, 0, 0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / file).is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / file).read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
