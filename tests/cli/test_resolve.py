import json
import subprocess
import sys

import pytest

from aimscope.api import open_scene
from builders import BROKEN_SCENES, capability, scene, target

BOTTLE = target("Bottle", [150, 0, 120], {"capsule": [4, 12]}, [capability("Pickup", "actor")])
SHELF = scene(BOTTLE, player={"location": [0, 0, 161], "lookAt": [150, 0, 120]})


def test_the_json_keeps_its_promised_keys(aimscope, write_scene):
    status, out, _ = aimscope("resolve", write_scene(SHELF), "--json")
    near = pytest.approx(151.4, abs=0.05)
    assert status == 0
    assert json.loads(out) == {
        "overlaps": 1,
        "candidates": 1,
        "aimRejected": 0,
        "losRejected": 0,
        "winner": "Bottle/body",
        "decidedBy": "only-candidate",
        "hysteresis": "no-incumbent",
        "focus": "Bottle/body",
        "actors": [
            {
                "actor": "Bottle",
                "primitive": "body",
                "verdict": "winner",
                "hitKind": "Collision",
                "point": pytest.approx([146.0, 0.0, 121.1], abs=0.05),
                "hitDistance": near,
                "distance": near,
                "aimDot": 1.0,
                "priority": 0,
                "blockedBy": None,
            }
        ],
        "server": "accepts",
        "serverTarget": "Bottle/body",
        "caveats": [],
    }


def test_the_options_and_the_api_agree(aimscope):
    options = (
        "--at 10,0,160 --rot (Pitch=-44,Yaw=8,Roll=0) --focus leftcigarette --set HYSTERESIS=Ratio --set MinAimDot=0.8"
    )
    found = json.loads(aimscope("resolve", "cigarette", "--json", *options.split())[1])
    settings = {"hysteresis": "ratio", "MinAimDot": 0.8}
    assert found["hysteresis"] == "kept"
    assert found == open_scene("cigarette").resolve(
        location=[10, 0, 160], rotation=[-44, 8, 0], focus="LeftCigarette", settings=settings
    )


def test_each_line_of_views_stands_alone(aimscope, write_scene):
    views = write_scene('{"rotation": [0, 180, 0], "focus": "Bottle"}\r\n\r\n{}\r\n{}\r\n', "views.jsonl")
    _, out, _ = aimscope("resolve", write_scene(SHELF), "--views", views, "--json")
    found = [(line["focus"], line["hysteresis"]) for line in map(json.loads, out.splitlines())]
    assert found == [(None, "incumbent-lost"), ("Bottle/body", "no-incumbent"), ("Bottle/body", "no-incumbent")]


def test_a_bad_line_of_views_is_named_and_nothing_is_printed(aimscope, write_scene):
    status, out, err = aimscope("resolve", "dresser", "--views", write_scene('{}\n{"location": [1]}', "views.jsonl"))
    assert (status, out) == (2, "")
    assert "views.jsonl:2: error: location" in err


def test_warnings_keep_off_standard_output(aimscope, write_scene):
    _, out, err = aimscope("resolve", write_scene(SHELF | {"actrs": []}), "--json")
    assert json.loads(out)["focus"] == "Bottle/body"
    assert '"actors"' in err


@pytest.mark.parametrize("command", [["resolve"], ["check"], []])
@pytest.mark.parametrize("fault", BROKEN_SCENES)
def test_a_broken_scene_names_the_place(aimscope, write_scene, command, fault):
    text, words = BROKEN_SCENES[fault]
    status, _, err = aimscope(*command, write_scene(text))
    assert status == 2
    assert [word for word in ["test.scene.json", *words] if word not in err] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("resolve dreser", '"dresser"'),
        ("resolve dresser --at 1,2", "three numbers"),
        ("resolve dresser --set MinAimDot", "NAME=VALUE"),
        ("resolve dresser --set MinAimDot=nan", "Expected a number"),
        ("resolve dresser --set MinAim=1", '"MinAimDot"'),
        ("resolve dresser --focus Nobody", "no actor"),
        ("resovle dresser", "resolve"),
    ],
)
def test_bad_arguments(aimscope, arguments, words):
    status, _, err = aimscope(*arguments.split())
    assert status == 2
    assert words in err


def test_help_and_version(aimscope):
    assert aimscope("--version")[1].startswith("aimscope 0.")
    assert "resolve" in aimscope("--help")[1]


def modules_imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "aimscope_app", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True, errors="replace")
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_resolving_imports_no_qt_no_mesh_library_and_no_analysis():
    imported = modules_imported_by("resolve", "dresser")
    assert "numpy" in imported
    libraries = {"PySide6", "OpenGL", "trimesh", "numba", "scipy"}
    analyses = {"aimscope.analysis.audit", "aimscope.analysis.why", "aimscope.checks", "aimscope.game.routes"}
    assert imported & (libraries | analyses) == set()


def test_the_help_imports_nothing_that_computes():
    imported = modules_imported_by("--help")
    assert "typer" in imported
    assert imported & {"numpy", "numba", "PIL", "PySide6", "aimscope.scene"} == set()


def test_an_error_shows_control_characters_escaped(aimscope, write_scene):
    status, _, err = aimscope(
        "resolve", write_scene({"format": 1, "actors": [{"id": "A\x1b[2J\n"}, {"id": "A\x1b[2J\n"}]})
    )
    assert (status, "\x1b" in err, err.count("\n")) == (2, False, 1)
