"""The editor's script, run against a small fake of the engine's API."""

import json
import math
import re
import runpy
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from jsonschema import Draft7Validator

from aimscope.analysis.lint import lint
from aimscope.bundled import RESOURCES
from aimscope.editing.opening import load_scene

SCRIPT = RESOURCES / "unreal" / "export_to_aimscope.py"


class Vector(NamedTuple):
    x: float
    y: float
    z: float


class Names:
    def __getattr__(self, name):
        return name


class Thing:
    """Answers `get_name()` and `get_editor_property("name")` alike."""

    def __init__(self, **values):
        self.values = values

    def get_editor_property(self, name):
        return self.values[name]

    def __getattr__(self, name):
        return lambda *_: self.values[name.removeprefix("get_")]


UNTURNED = SimpleNamespace(pitch=0, yaw=0, roll=0)


class Place:
    rotation, scale3d = Thing(rotator=UNTURNED), Vector(1, 1, 1)

    def __init__(self, *location):
        self.translation = Vector(*location)

    def make_relative(self, other):
        return Place(*(a - b for a, b in zip(self.translation, other.translation, strict=True)))


class Primitive(Thing):
    """To the fake's own queries, every component is a ball of 20 cm."""

    static_class = staticmethod(lambda: Primitive)

    def __init__(self, name, at, parent=None, **values):
        self.at = Vector(*at)
        usual = {"is_editor_only": False, "bounds_scale": 1, "visible": True, "hidden_in_game": False}
        usual |= {"collision_enabled": "QUERY_ONLY", "collision_profile_name": "Custom"}
        usual |= {"collision_object_type": "ECC_WORLD_STATIC", "collision_response_to_channel": "ECR_BLOCK"}
        super().__init__(name=name, path_name=name, world_transform=Place(*at), attach_parent=parent, **usual | values)

    def line_trace_component(self, start, end, trace_complex, show_trace):
        assert not trace_complex
        share = 20 / math.dist(start, end)
        return (Vector(*(b + (a - b) * share for a, b in zip(start, end, strict=True))),)


KINDS = {
    f"{name}Component": type(name, (Primitive,), {})
    for name in ("Box", "Sphere", "Capsule", "StaticMesh", "InstancedStaticMesh")
}


def mesh_of(**elements):
    geometry = Thing(**{f"{kind}_elems": elements.get(kind, []) for kind in ("box", "sphere", "sphyl", "convex")})
    box = SimpleNamespace(min=Vector(-20, -20, -20), max=Vector(20, 20, 20))
    setup = Thing(agg_geom=geometry, collision_trace_flag="CTF_USE_DEFAULT")
    return Thing(path_name="/Game/Ball.Ball", bounding_box=box, body_setup=setup)


@pytest.fixture
def export(monkeypatch, tmp_path):
    def run(*parts):
        actor = Thing(
            actor_label="Shelf",
            actor_transform=Place(150, 0, 0),
            actor_enable_collision=True,
            components_by_class=parts,
        )
        camera = (Vector(0, 0, 10), SimpleNamespace(pitch=-5, yaw=10, roll=0))
        editor = Thing(selected_level_actors=[actor], level_viewport_camera_info=camera, editor_world=None)
        enums = ("CollisionChannel", "CollisionEnabled", "CollisionResponseType", "CollisionTraceFlag")
        fake = SimpleNamespace(
            **dict.fromkeys((*enums, "ObjectTypeQuery", "EditorActorSubsystem", "UnrealEditorSubsystem"), Names()),
            **KINDS,
            PrimitiveComponent=Primitive,
            Vector=Vector,
            Paths=Thing(project_saved_dir=str(tmp_path)),
            SystemLibrary=SimpleNamespace(
                get_component_bounds=lambda part: (part.at, Vector(20, 20, 20), 20),
                sphere_overlap_components=lambda _, at, radius, *__: [
                    part for part in parts if math.dist(at, part.at) < radius + 20
                ],
            ),
            get_editor_subsystem=lambda _: editor,
            log=print,
        )
        monkeypatch.setitem(sys.modules, "unreal", fake)
        monkeypatch.setattr(sys, "argv", [str(SCRIPT)])
        runpy.run_path(str(SCRIPT), run_name="__main__")
        path = tmp_path / "Aimscope" / "selection.scene.json"
        document = json.loads(path.read_text("utf-8"))
        Draft7Validator(json.loads((RESOURCES / "scene.schema.json").read_text("utf-8"))).validate(document)
        return path, document

    return run


def test_an_export_agrees_with_the_engine_until_it_is_changed(export):
    mesh = mesh_of(sphere=[Thing(radius=20, center=Vector(0, 0, 0))])
    ball = KINDS["StaticMeshComponent"]("Ball", (150, 0, 30), static_mesh=mesh)
    path, document = export(KINDS["SphereComponent"]("Zone", (150, 60, 30), ball, sphere_radius=20), ball)
    zone = document["actors"][0]["primitives"][1]
    assert (zone["parent"], zone["location"], zone["objectType"]) == ("Ball", [0, 60, 0], "WorldStatic")
    assert document["player"] == {"location": [0, 0, 10], "rotation": [-5, 10, 0]}
    assert lint([path]) == []

    zone["location"] = [0, 600, 0]
    path.write_text(json.dumps(document))
    findings = lint([path])
    assert {(found.severity, found.code, "Shelf/Zone" in found.message) for found in findings} == {
        ("warning", "engine-differs", True)
    }
    assert {found.path.partition("[")[0].partition(".")[2] for found in findings} == {"bounds", "rays", "overlaps"}


def test_the_engines_sizes_become_half_sizes(export):
    place = {"center": Vector(1, 2, 3), "rotation": UNTURNED}
    hull = Thing(export_text="(VertexData=((X=1.0,Y=2.0,Z=3.0),(X=-4.0,Y=5.0,Z=6.0)),IndexData=(0,1))")
    mesh = mesh_of(box=[Thing(x=2, y=4, z=6, **place)], sphyl=[Thing(radius=5, length=20, **place)], convex=[hull])
    _, document = export(KINDS["StaticMeshComponent"]("Ball", (150, 0, 0), static_mesh=mesh))
    box, capsule, convex = document["assets"]["/Game/Ball.Ball"]["collision"]
    assert (box["box"], capsule["capsule"], convex["convex"]) == ([1, 2, 3], [5, 15], [[1, 2, 3], [-4, 5, 6]])


def test_a_hull_is_where_the_mesh_editor_moved_it(export):
    turn = "Rotation=(X=0.0,Y=0.0,Z=0.70710678,W=0.70710678)"
    moved = f"Transform=({turn},Translation=(X=100.0,Y=0.0,Z=5.0),Scale3D=(X=2.0,Z=3.0))"
    hull = Thing(export_text=f"(VertexData=((X=1.0,Y=2.0,Z=3.0)),ElemBox=(Min=(X=9.0)),{moved},RestOffset=0.0)")
    _, document = export(KINDS["StaticMeshComponent"]("Ball", (150, 0, 0), static_mesh=mesh_of(convex=[hull])))
    assert document["assets"]["/Game/Ball.Ball"]["collision"] == [{"convex": [[98, 2, 14]]}]


def test_elements_that_queries_pass_through_are_left_out(export):
    sizes = {"x": 2, "y": 2, "z": 2, "radius": 1, "length": 1, "center": Vector(0, 0, 0), "rotation": UNTURNED}
    modes = ("NO_COLLISION", "PHYSICS_ONLY", "PROBE_ONLY", "QUERY_AND_PHYSICS")
    listed = [Thing(collision_enabled=mode, export_text="(VertexData=((X=1.0)))", **sizes) for mode in modes]
    mesh = mesh_of(box=listed, sphere=listed, sphyl=listed, convex=listed)
    _, document = export(KINDS["StaticMeshComponent"]("Ball", (150, 0, 0), static_mesh=mesh))
    shapes = document["assets"]["/Game/Ball.Ball"]["collision"]
    assert [next(iter(shape)) for shape in shapes] == ["box", "sphere", "capsule", "convex"]


def test_bounds_scale_does_nothing_on_a_box(export):
    path, _ = export(KINDS["BoxComponent"]("Zone", (150, 0, 0), box_extent=Vector(20, 20, 20), bounds_scale=3))
    assert load_scene(path).actors[0].primitives[0].geometry.bounds.extent == (20, 20, 20)


def test_an_answer_that_cannot_be_read_is_an_error(write_scene):
    findings = lint([write_scene({"format": 1, "engineAnswers": {"rays": [{"primitive": "A/b"}]}})])
    assert [(found.code, found.path) for found in findings] == [("missing-key", "engineAnswers.rays[0]")]


def stub_for(script):
    """What the script names in `unreal-stub`, with its bases. The whole is 25 MB, and not all valid Python."""
    text = Path(distribution("unreal-stub").locate_file("unreal/unreal.py")).read_text("utf-8-sig")
    header, *blocks = re.split(r"^(?=(?:class|def) \w+[(:])", text, flags=re.MULTILINE)
    by_name = {re.match(r"\w+ (\w+)", block)[1]: block for block in blocks}
    kept, waiting = {}, ["Array", "Box", "Class", "Name", "Quat", "World", *re.findall(r"\bunreal\.(\w+)", script)]
    while waiting:
        if (name := waiting.pop()) in by_name and name not in kept:
            kept[name] = by_name[name]
            waiting += re.findall(r"\w+", kept[name].partition("\n")[0])
    return header + "".join(kept.values())


def test_it_type_checks_against_the_engines_stub(tmp_path):
    script = SCRIPT.read_text("utf-8")
    (tmp_path / "unreal.pyi").write_text("# mypy: ignore-errors\n" + stub_for(script), "utf-8")
    (tmp_path / "sound.py").write_text(script, "utf-8")
    (tmp_path / "faulty.py").write_text(script.replace("get_actor_label", "get_actor_lable"), "utf-8")
    command = [sys.executable, "-m", "mypy", "--strict", "sound.py", "faulty.py"]
    out = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    errors = [line for line in out.splitlines() if ": error:" in line]
    assert [(line.partition(":")[0], "get_actor_lable" in line) for line in errors] == [("faulty.py", True)], out


def test_the_script_for_changes_type_checks_too(tmp_path):
    script = (RESOURCES / "unreal" / "apply_changes.py").read_text("utf-8")
    (tmp_path / "unreal.pyi").write_text("# mypy: ignore-errors\n" + stub_for(script), "utf-8")
    (tmp_path / "sound.py").write_text(script, "utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "sound.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
