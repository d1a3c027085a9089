import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aimscope.editing.gizmo import Gizmo
from aimscope.editing.inspector_fields import Inspection
from aimscope.editing.values import with_value
from aimscope.geometry.transforms import Transform, rotation_matrix, rotator_of
from aimscope.scene.json.document import SceneDocument
from aimscope.scene.json.format_versions import with_format
from aimscope.scene.world.world import World
from builders import ROOT, capability, read, scene, target

ANGLES = st.tuples(*[st.integers(-36, 36).map(lambda step: step * 5.0)] * 3)


def sections(value, primitive=0):
    loaded = read(value)
    inspection = Inspection(value, World(loaded), loaded.actors[0].id)
    return {section.title: section for section in inspection.sections(primitive)}


def set_field(value, title, label, text):
    return next(field for field in sections(value)[title].fields if field.label == label).edit(text)


def test_fields_take_unreals_values_and_give_them_back():
    value = set_field(
        scene(target("Box", [0, 0, 0])), "Actor", "Rotation", "(Pitch=0.000000,Yaw=-90.500000,Roll=0.000000)"
    )
    assert value["actors"][0]["rotation"] == [0, -90.5, 0]
    assert [field.text for field in sections(value)["Actor"].fields] == [
        "Box",
        "(X=0,Y=0,Z=0)",
        "(Pitch=0,Yaw=-90.5,Roll=0)",
        "(X=1,Y=1,Z=1)",
        "",
    ]
    with pytest.raises(ValueError, match="decimal"):
        set_field(value, "Collision box 1", "Half extents", "1,5 2 3")


def test_an_edit_keeps_the_authors_spelling_of_a_key_and_never_changes_the_old_value():
    value = {"Actors": [{"ID": "A", "LOCATION": "X=1 Y=2 Z=3", "studio": 1}]}
    assert with_value(value, ("actors", 0, "location"), [4, 5, 6]) == {
        "Actors": [{"ID": "A", "LOCATION": [4, 5, 6], "studio": 1}]
    }
    assert value["Actors"][0]["LOCATION"] == "X=1 Y=2 Z=3"


def test_renaming_a_primitive_takes_its_children_and_capabilities_along():
    box = target("Box", [0, 0, 0])
    box["primitives"].append({"id": "knob", "parent": "body"})
    actor = read(set_field(scene(box), "Primitive", "Id", "lid")).actors[0]
    assert (actor.primitives[0].id, actor.primitives[1].parent, actor.capabilities[0].scope) == ("lid", 0, "lid")


def test_a_definitions_mesh_is_given_its_size_in_the_scenes_assets():
    definition = {"id": "Can", "meshes": [{"id": "body", "asset": "/Game/SM_Can.SM_Can"}]}
    value = scene({"id": "A", "definition": "Can"}, definitions=[definition])
    value = sections(value)["Its size is unknown"].actions["Give it a box"]()
    assert ("Its size is a guess" in sections(value), read(value).actors[0].primitives[0].geometry.placeholder) == (
        True,
        True,
    )
    value = set_field(value, "Collision box 1, shared by every SM_Can", "Half extents", "3 3 5")
    assert not read(value).actors[0].primitives[0].geometry.placeholder
    assert (value["assets"], value["definitions"]) == ({"SM_Can": {"collision": [{"box": [3, 3, 5]}]}}, [definition])


@given(ANGLES)
def test_a_rotation_survives_its_matrix(angles):
    assert rotation_matrix(rotator_of(rotation_matrix(angles))) == pytest.approx(rotation_matrix(angles), abs=1e-9)


@given(ANGLES, ANGLES, st.sampled_from([(1, 1, 1), (2, -1, 0.5)]), st.integers(0, 2))
def test_a_handle_follows_the_pointer_under_any_parent(outer, inner, scale, axis):
    parent = Transform((5, 6, 7), outer, scale)
    move = Gizmo("Move", Transform((1, 2, 3), inner), parent, 10.0)
    expected = move.origin.copy()
    expected[axis] = round((expected[axis] + 13.1) / 5) * 5
    assert move._replace(local=move.dragged(axis, 13.1, snap=True)).origin == pytest.approx(expected, abs=1e-6)

    turn, eye = move._replace(mode="Rotate"), np.array((90.0, 80.0, 70.0))
    start, end = (
        turn.reading(axis, eye, (point - eye) / np.linalg.norm(point - eye)) for point in turn.handle(axis)[[0, 24]]
    )
    own_axes = [
        gizmo._replace(mode="Scale", size_cm=1.0)
        for gizmo in (turn, turn._replace(local=turn.dragged(axis, end - start, snap=True)))
    ]
    before, after = (gizmo.handle(0)[-1] - gizmo.origin for gizmo in own_axes)
    line = np.eye(3)[axis]
    assert after == pytest.approx(np.cross(line, before) + line * (line @ before), abs=1e-6)


def test_a_changed_value_is_patched_into_the_text():
    text = '{\n  "actors": [\n    {"id": "A", "location": [1, 2.50, 3]}, // why\n    {"id": "B"}\n  ]\n}\n'
    document = SceneDocument(Path("a"), text)
    value = with_value(document.root().value, ("actors", 0, "location"), [9, 2.5, 3])
    document.become(with_value(value, ("actors", 1, "scale"), 2))
    assert (document.text, document.lost_comments) == (
        text.replace("{\n", '{\n  "format": 3,\n').replace("[1,", "[9,").replace('"B"', '"B", "scale": 2'),
        False,
    )


def test_a_kill_during_a_save_leaves_the_old_file_whole(write_scene):
    path = write_scene(scene(target("Box", [0, 0, 0], capabilities=[capability()])))
    before = path.read_bytes()
    script = """
import os, sys, pathlib
from aimscope.files.atomic_write import write_file
os.fsync = lambda _: os._exit(9)
write_file(pathlib.Path(sys.argv[1]), b"new")
"""
    assert subprocess.call([sys.executable, "-c", script, path]) == 9
    assert path.read_bytes() == before


@settings(max_examples=20)
@given(st.integers(0, 2**32))
def test_any_values_written_into_any_text_read_back(seed):
    chance, text = random.Random(seed), (ROOT / "tests/released/format-1.scene.json").read_text("utf-8")
    document = SceneDocument(Path("a"), text.replace("\n", " // note\n"))
    value = document.root().value
    for _ in range(6):
        path, inner = [], value
        while inner and isinstance(inner, dict | list) and (not path or chance.random() < 0.8):
            path.append(chance.choice(list(inner) if isinstance(inner, dict) else range(len(inner))))
            inner = inner[path[-1]]
        value = with_value(value, tuple(path), chance.choice([None, 1.5, "é", {"a": [1]}, [inner, 2]]))
    document.become(value)
    assert json.dumps(SceneDocument(Path("a"), document.text).root().value) == json.dumps(with_format(value))
