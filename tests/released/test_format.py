"""Each format as users have stored it, and the JSON Schema that describes them."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from aimscope.bundled import RESOURCES, bundled_scenes
from aimscope.checks.read_checks import read_checks
from aimscope.editing.changes import pending_changes
from aimscope.editing.open_gaps import open_gaps_in
from aimscope.editing.opening import load_reading, load_scene
from aimscope.files.nodes import Node
from aimscope.scene.definitions.capability_types import CAPABILITY_TYPES
from builders import CASES

EVERY_KEY = Path(__file__).with_name("format-1.scene.json")
THE_REST = EVERY_KEY.with_name("format-1-analysis.scene.json")
FORMAT_2 = EVERY_KEY.with_name("format-2.scene.json")
ROUTES = EVERY_KEY.with_name("format-2-routes.scene.json")
REPRO = EVERY_KEY.with_name("format-2-repro.scene.json")
FORMAT_3 = EVERY_KEY.with_name("format-3.scene.json")
PLAYED = EVERY_KEY.with_name("format-3-played.scene.json")
MATERIALS = EVERY_KEY.with_name("format-3-materials.scene.json")
TRACE = EVERY_KEY.with_name("format-3-trace.scene.json")
CHANGES = EVERY_KEY.with_name("format-3-changes.scene.json")
RELEASED = (MATERIALS, EVERY_KEY, THE_REST, FORMAT_2, ROUTES, REPRO, FORMAT_3, PLAYED, TRACE, CHANGES)
SCHEMA = json.loads((RESOURCES / "scene.schema.json").read_text("utf-8"))


@pytest.fixture
def check_after_approving(headless, tmp_path):
    """Checks a copy of a scene whose picture is older than the drawing: as it is, and after the advised step."""

    def check(scene):
        copy = shutil.copytree(scene.parent, tmp_path / "released") / scene.name
        status, out, err = headless("check", copy)
        assert (status, out.splitlines()[-1].endswith(", 1 failed"), err) == (1, True, "")
        assert "records no version of the drawing" in out
        assert "check --update" in out
        headless("check", copy, "--update")
        status, out, err = headless("check", copy)
        return status, out.splitlines()[-1], err

    return check


def test_a_scene_with_every_key_passes_once_its_picture_is_approved_again(check_after_approving):
    assert check_after_approving(EVERY_KEY) == (0, "2 passed, 0 failed", "")


def test_the_other_keys_pass_with_a_new_picture_and_their_accepted_finding(check_after_approving, aimscope):
    assert check_after_approving(THE_REST) == (0, "1 passed, 0 failed", "")
    assert aimscope("audit", THE_REST, "--json") == (0, "[]\n", "")


def test_the_keys_of_format_2_pass_over_their_level(aimscope):
    assert aimscope("check", FORMAT_2)[0] == 1  # It needs its edits, so it takes the changelog's step.
    status, out, err = aimscope("check", FORMAT_2, "--with-edits")
    assert (status, out.splitlines()[-1], err) == (0, "1 passed, 0 failed", "")
    loaded = load_scene(FORMAT_2)
    assert ([actor.id for actor in loaded.actors], loaded.settings.radius_cm) == (
        ["Chest", "PlayerStart", "Coins"],
        180,
    )


def test_the_keys_for_the_pawn_pass_and_so_does_a_script_that_uses_the_analyses(aimscope):
    assert aimscope("check", ROUTES)[::2] == (0, "")
    assert aimscope("audit", ROUTES, "--json") == (0, "[]\n", "")
    runpy.run_path(str(ROUTES.with_name("routes_api.py")))


def test_a_repro_passes_once_the_picture_inside_it_is_approved_again(headless, tmp_path):
    copy = shutil.copy(REPRO, tmp_path)
    status, out, _ = headless("check", copy)
    assert (status, "inside the scene's file is from version 2" in out, "check --update" in out) == (1, True, True)
    headless("check", copy, "--update")
    assert headless("check", copy)[1].endswith("1 passed, 0 failed\n")


def test_a_repro_keeps_its_changes_questions_and_gaps():
    reading = load_reading(REPRO)
    loaded = reading.scene
    assert list(map(str, pending_changes(reading.value, loaded))) == [
        "Cup: Transform > Location: (X=90,Y=0,Z=110) to (X=120,Y=0,Z=110)",
        "Books / body: Trace Responses > Visibility: Ignore to Block",
    ]
    assert (len(open_gaps_in(reading.value, loaded)), len(loaded.gap_groups)) == (3, 2)


def test_the_keys_of_format_3_pass_and_so_does_a_script_that_uses_the_verdicts(aimscope):
    assert aimscope("check", FORMAT_3)[0] == 0
    assert aimscope("audit", FORMAT_3, "--json")[:2] == (0, "[]\n")
    runpy.run_path(str(FORMAT_3.with_name("verdicts_api.py")))


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    if isinstance(value, list):
        return set().union(*map(keys_in, value))
    return set()


def keys_offered(schema):
    if not isinstance(schema, dict | list):
        return set()
    own = set(schema.get("properties", ())) if isinstance(schema, dict) else set()
    inner = [value for key, value in schema.items() if key != "allOf"] if isinstance(schema, dict) else schema
    return own.union(*map(keys_offered, inner))


def test_a_movable_actor_leaves_its_finding_undecided_and_accepted(aimscope):
    status, out, err = aimscope("audit", PLAYED)
    assert (status, out.splitlines()[-1], err) == (0, "Targets: 1. Errors: 0. Warnings: 0. Accepted: 1.", "")


def test_a_primitive_keeps_its_materials():
    geometry = load_scene(MATERIALS).roster["Pane"].primitives[0].geometry
    assert geometry.materials.paths == ("/Game/Materials/M_Glass",)
    assert (len(geometry.visual), geometry.opaque_visual) == (1, [])


def test_the_keys_of_the_picker_trace_and_of_use_by_touch_pass(aimscope):
    assert aimscope("check", TRACE)[::2] == (0, "")
    assert aimscope("audit", TRACE, "--json")[:2] == (0, "[]\n")


def test_a_saved_audit_of_format_1_is_compared_by_a_script_and_findings_are_accepted_by_kind(aimscope):
    out = subprocess.check_output([sys.executable, CHANGES.with_name("changes_api.py")], text=True)
    since_saved, settings, props = map(json.loads, out.splitlines())
    assert since_saved == [["new", "cut-off", "Item", [{"kind": "actor", "name": "Crate", "what": "moved 247 cm"}]]]
    assert settings == ["InteractionRadius"]
    assert ["Key", "definition", 1] in props
    assert aimscope("audit", CHANGES)[1].endswith("Errors: 0. Warnings: 1. Accepted: 3.\n")


def test_between_them_the_scenes_use_every_key():
    used = keys_in([json.loads(path.read_text("utf-8")) for path in RELEASED])
    assert keys_offered(SCHEMA) - used == set()


def test_it_lints_clean(aimscope):
    assert aimscope("lint", EVERY_KEY, "--json")[:2] == (0, "[]\n")


def alternatives(schema):
    if "$ref" in schema:
        return alternatives(SCHEMA["definitions"][schema["$ref"].rpartition("/")[2]])
    if "anyOf" not in schema:
        return [schema]
    return [found for option in schema["anyOf"] for found in alternatives(option)]


def schema_below(schema, step):
    if isinstance(step, int):
        return schema.get("items")
    return schema.get("properties", {}).get(step, schema.get("additionalProperties"))


def schemas_at(path):
    found = [SCHEMA]
    for step in path:
        inner = [schema_below(schema, step) for schema in found]
        found = [option for schema in inner if schema for option in alternatives(schema)]
    return found


def test_the_schema_has_the_keys_and_the_names_that_the_reader_takes(monkeypatch):
    keys = {}
    names = {}
    fields = Node.fields
    choice = Node.choice

    def noting_keys(node, *known, **options):
        keys.setdefault(node.path, set(known))
        return fields(node, *known, **options)

    def noting_names(node, known, *arguments, **options):
        names[node.path] = set(known)
        return choice(node, known, *arguments, **options)

    monkeypatch.setattr(Node, "fields", noting_keys)
    monkeypatch.setattr(Node, "choice", noting_names)
    read_checks(load_scene(EVERY_KEY))

    keys = {path: known for path, known in keys.items() if path[:1] != ("definitions",)}
    offered = {path: set(schemas_at(path)[-1]["properties"]) - {"$schema"} for path in keys}
    assert offered == keys
    enums = {path: set(schema["enum"]) - {None} for path in names for schema in schemas_at(path) if "enum" in schema}
    assert len(enums) > 15
    assert enums == {path: names[path] for path in enums}


def test_the_schema_has_each_capabilitys_properties():
    rules = SCHEMA["definitions"]["capability"]["allOf"]
    offered = {
        rule["if"]["properties"]["type"]["const"]: set(rule["then"]["properties"]["properties"]["properties"])
        for rule in rules
    }
    assert offered == {name: set(kind.properties) for name, kind in CAPABILITY_TYPES.items() if kind.interactable}


@pytest.mark.parametrize(
    "path",
    [*RELEASED, *bundled_scenes().values(), *CASES.rglob("*.scene.json")],
    ids=lambda path: path.name,
)
def test_the_schema_accepts_sound_scenes(path):
    Draft7Validator(SCHEMA).validate(json.loads(path.read_text("utf-8")))


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [('"fov"', '"fow"'), ('"Trigger"', '"Triger"'), ("[10, 10, 10]", "[10, 10]"), ('{"sphere": 5}', "{}")],
)
def test_the_schema_refuses_faults(sound, faulty):
    Draft7Validator.check_schema(SCHEMA)
    assert not Draft7Validator(SCHEMA).is_valid(json.loads(EVERY_KEY.read_text("utf-8").replace(sound, faulty)))
