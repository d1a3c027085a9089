"""The manual's examples are run as they are written."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

import aimscope.api
from aimscope.api import open_scene
from aimscope.game.targeting.trace import Verdict
from builders import ROOT, capability, scene, target

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_scene_passes_its_check(aimscope, write_scene):
    assert aimscope("check", write_scene(blocks("scenes.md", "json")[0]))[0] == 0


def test_the_scene_over_a_level_opens_with_no_warning(write_scene, tmp_path):
    shutil.copytree(ROOT / "scenes" / "cottage", tmp_path / "scenes" / "cottage")
    assert aimscope.api.open_scene(write_scene(blocks("projects.md", "json")[0])).warnings == []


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


def test_the_whole_api_works_as_released():
    script = ROOT / "tests" / "released" / "whole_api.py"
    out = subprocess.check_output([sys.executable, script], text=True).splitlines()
    assert json.loads(out[0])["focus"] == "Pull/body"
    assert "no such scene" in out[1]
    programs = "".join(script.with_name(name).read_text("utf-8") for name in ("whole_api.py", "changes_api.py"))
    assert [name for name in aimscope.api.__all__ if len(re.findall(rf"\b{name}\b", programs)) < 2] == []


def test_the_accepted_finding_passes_the_audit(aimscope, write_scene):
    status, out, err = aimscope("audit", write_scene(blocks("analysis.md", "json")[0]))
    assert (status, out.split(". ")[-1], err) == (0, "Accepted: 1.\n", "")


def test_the_whole_check_passes_and_the_whole_definition_lints_clean(aimscope, write_scene):
    check = json.loads(blocks("checks.md", "json")[0])
    assert open_scene("dresser").play(check["steps"]) == []
    assert aimscope("lint", write_scene(blocks("definitions.md", "json")[0], "Matches.json"), "--json")[1] == "[]\n"


def test_each_verdict_and_each_audit_code_has_its_fix():
    codes = re.findall(r"^\| `([a-z-]+)` \| (?:error|warning)", (ROOT / "docs/analysis.md").read_text("utf-8"), re.M)
    page = (ROOT / "docs" / "cannot-pick-up.md").read_text("utf-8")
    assert set(codes) == {finding["code"] for finding in open_scene("faults").audit()}
    assert [code for code in (*codes, *Verdict) if f"\n| `{code}`" not in page] == []


OUTPUTS = {
    line: output
    for page in PAGES
    for line, output in re.findall(r"(?m)^    aimscope (\w+ \w.*)(?:\n\n```text\n([^`]*))?", page.read_text("utf-8"))
}


@pytest.mark.parametrize("line", sorted(OUTPUTS))
def test_each_command_runs_and_prints_and_writes_what_the_page_says(line, aimscope, headless, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "scenes", "scenes")
    shutil.copy(ROOT / "docs" / "shelf.t3d", ".")
    for folder in ("Exported", "Content/Objects"):
        Path(folder).mkdir(parents=True)
    words = shlex.split(line, comments=True)
    draws = words[0] in ("check", "render") or "--report" in words or words[-1].endswith(".png") or "--size" in words
    status, out, _ = (headless if draws else aimscope)(*words)
    assert status == (1 if "# exit status 1" in line else 0)
    assert re.fullmatch(".*".join(map(re.escape, (OUTPUTS[line] or "...\n").split("...\n"))), out, re.DOTALL), out
    assert [
        name for option, name in pairwise(words) if option in ("-o", "--junit", "--report") and not Path(name).exists()
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_files_that_the_contributors_page_names_exist():
    page = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
    paths = re.findall(r"`((?:core|app|tests|docs|scenes)/[^`]+)`", page)
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []
