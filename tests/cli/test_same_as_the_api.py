"""Each command's --json is what its method of the public API returns."""

import json

import pytest

from aimscope.api import InputError, open_scene
from builders import scene, target

TARGETS = {"dresser": "Key", "locked-door": "Door", "cottage": "Dresser/drawer_top"}
SET = ("--set", "MinAimDot=0.8", "--set", "hysteresis=ratio")
SETTINGS = {"MinAimDot": 0.8, "hysteresis": "ratio"}
VIEW_OPTIONS = ("--rot", "-20,5,0", "--stance", "crouched", "--focus", "key")
VIEW = {"rotation": [-20, 5, 0], "stance": "crouched", "focus": "key"}


@pytest.fixture
def printed(aimscope):
    return lambda *arguments: json.loads(aimscope(*arguments, "--json")[1])


@pytest.mark.parametrize("name", TARGETS)
def test_resolve(printed, name):
    opened = open_scene(name)
    changed = opened.resolve(settings=SETTINGS, **VIEW)
    assert printed("resolve", name, *SET, *VIEW_OPTIONS) == changed
    assert printed("resolve", name) == opened.resolve() != changed


@pytest.mark.parametrize(("name", "actor"), TARGETS.items())
def test_why(printed, name, actor):
    assert printed("why", name, actor, *SET, *VIEW_OPTIONS) == open_scene(name).why(actor, settings=SETTINGS, **VIEW)


@pytest.mark.parametrize(("name", "actor"), TARGETS.items())
def test_reach(printed, name, actor):
    assert printed("reach", name, actor, *SET) == open_scene(name).reach(actor, settings=SETTINGS)


@pytest.mark.parametrize("name", TARGETS)
def test_actors(printed, name):
    opened = open_scene(name)
    assert printed("actors", name) == opened.actors()
    assert printed("actors", name, "key") == opened.actors("key") != opened.actors()


@pytest.mark.parametrize("name", ["dresser", "locked-door", "faults"])
def test_audit(printed, name):
    assert printed("audit", name, *SET) == open_scene(name).audit(settings=SETTINGS)


def test_a_narrowed_audit(printed):
    opened = open_scene("faults")
    x, y, z = opened.actors("Medkit")[0]["location"]
    found = opened.audit(actors=["medkit", "Radio"], near=[x, y, z, 10])
    assert {finding["actor"] for finding in found} == {"Medkit"}
    assert printed("audit", "faults", "--actor", "medkit", "--actor", "Radio", f"--near={x},{y},{z},10") == found


def test_a_check_fails_as_its_steps_do_when_played(aimscope, write_scene):
    steps = [{"view": {}}, {"expect": {"focus": None}}]
    path = write_scene(scene(target("Box", [100, 0, 0]), checks=[{"steps": steps}]))
    [failure] = open_scene(path).play(steps)
    status, out, _ = aimscope("check", path)
    _, *below_its_place = failure.splitlines()
    assert (status, below_its_place[0]) == (1, 'focus: expected nothing, found "Box/body"')
    assert [line for line in below_its_place if line not in out] == []


def test_no_answer_depends_on_what_was_played_before(printed):
    opened = open_scene("drawers")
    open_the_drawer = [{"open": "Dresser/middle"}, {"expect": {"reachable": {"Key": True}}}]
    for command, names in [("resolve", []), ("why", ["Key"]), ("reach", ["Key"]), ("actors", [])]:
        assert opened.play(open_the_drawer) == []
        assert getattr(opened, command)(*names) == printed(command, "drawers", *names)


@pytest.mark.parametrize(
    ("arguments", "option", "call", "keyword"),
    [
        ("resolve dresser --focus Nobody", "--focus", lambda opened: opened.resolve(focus="Nobody"), "focus"),
        ("why dresser Nobody", "ACTOR", lambda opened: opened.why("Nobody"), "actor"),
        ("audit dresser --actor Nobody", "--actor", lambda opened: opened.audit(actors=["Nobody"]), "actor"),
    ],
)
def test_an_error_names_the_option_or_the_keyword(aimscope, arguments, option, call, keyword):
    with pytest.raises(InputError, match=f"^{keyword}: error: ") as raised:
        call(open_scene("dresser"))
    assert aimscope(*arguments.split()) == (2, "", f"{option}{str(raised.value).removeprefix(keyword)}\n")
