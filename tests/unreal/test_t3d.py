import json

import numpy as np
import pytest
from jsonschema import Draft7Validator

from aimscope.bundled import RESOURCES
from aimscope.file_formats import load_scene
from aimscope.reading.diagnostics import InputError
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World
from aimscope.unreal.importer import import_text
from builders import ROOT, read, scene

SAMPLES = ROOT.parent / "shared" / "samples" / "t3d"
SCHEMA = Draft7Validator(json.loads((RESOURCES / "scene.schema.json").read_text("utf-8")))


def actor(name, components, kind="/Script/Engine.Actor", header=""):
    """Each component is a class, a name and lines. The first is the root."""
    lines = [f"Begin Actor Class={kind} Name={name}_7 {header}"]
    for component, own, *_ in components:
        lines += [f'Begin Object Class=/Script/Engine.{component}Component Name="{own}"', "End Object"]
    for _, own, *properties in components:
        lines += [f'Begin Object Name="{own}"', *properties, "CustomProperties ", "End Object"]
    return "\n".join([*lines, f'RootComponent="{components[0][1]}"', f'ActorLabel="{name}"', "End Actor"])


def level(*actors):
    return "\n".join(["Begin Map", "Begin Level", *actors, "End Level", "End Map"])


def imported(*actors, **options):
    result = import_text(level(*actors), "pasted", **options)
    read(scene(*result.actors))
    return result


def mesh(name, asset, *lines):
    return ("StaticMesh", name, f"StaticMesh=StaticMesh'{asset}'", *lines)


CRATE = level(actor("Crate", [mesh("Body", "/Engine/BasicShapes/Cube.Cube", "RelativeLocation=(X=900,Y=40,Z=0)")]))


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not here")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("name", "places"),
    [
        ("ue4_door", [((489.042267, -95.90567, 20.034523), 0), ((485, -140, 20), -179.999969)]),
        ("ue5_box_components", [((-128.054688, 927.44043, -39.30603), 0)]),
        ("ue5_component_copy", [((0, 0, -88), -90)]),
    ],
)
def test_the_samples_import_open_and_lint(aimscope, tmp_path, name, places, encoding):
    (tmp_path / "in.t3d").write_text((SAMPLES / f"{name}.t3d").read_text("utf-8"), encoding)
    output = tmp_path / "out.scene.json"
    assert aimscope("import", tmp_path / "in.t3d", "-o", output)[0] == 0
    assert [(each.local.location, each.local.rotation[1]) for each in load_scene(output).actors] == places
    assert aimscope("lint", output)[0] == 0
    SCHEMA.validate(json.loads(output.read_text("utf-8")))


@pytest.mark.parametrize(
    ("asset", "parent"),
    [
        ("StaticMesh'/Game/A.A'", "SceneComponent'Old Hinge'"),
        ("StaticMesh'\"/Game/A.A\"'", "SceneComponent'\"Old Hinge\"'"),
        ("\"/Script/Engine.StaticMesh'/Game/A.A'\"", "\"/Script/Engine.SceneComponent'Old Hinge'\""),
    ],
)
def test_references_of_every_era(asset, parent):
    leaf = ("StaticMesh", "Leaf", f"StaticMesh={asset}", f"AttachParent={parent}", "RelativeScale3D=(Y=2)")
    hinge = ("Scene", "Old Hinge", "AttachParent=Root", "RelativeRotation=(Pitch=0,Yaw=30,Roll=0)")
    result = imported(actor("Door", [("Scene", "Root"), leaf, hinge]), scene=read(scene({"id": "Door"})))
    assert result.actors[0]["id"] == "Door_2"
    assert result.actors[0]["primitives"] == [
        {"id": "Old Hinge", "rotation": [0, 30, 0]},
        {"id": "Leaf", "parent": "Old Hinge", "scale": [1, 2, 1], "asset": "/Game/A.A", "profile": "BlockAllDynamic"},
    ]
    assert result.gaps[0][:4] == ("mesh-size", "Door_2", "Leaf", "/Game/A.A")


def test_a_child_actor_is_placed_under_its_parent():
    turned = ("RelativeLocation=(X=100,Y=0,Z=0)", "RelativeRotation=(Pitch=0,Yaw=90,Roll=0)")
    own = ("Scene", "Root", "RelativeLocation=(X=10,Y=0,Z=5)", "RelativeRotation=(Pitch=20,Yaw=10,Roll=30)")
    child = actor("Cup", [own], header="ParentActor=Table_7")
    table = actor("Table", [("Scene", "Root", *turned, "RelativeScale3D=(X=2,Y=2,Z=2)")])
    world = World(read(scene(*imported(child, table).actors)))
    assert world.actor("Cup").attach_to == Name("Table")
    assert np.round(world.transform_of(Name("Cup")), 6).tolist() == [[100, 20, 10], [20, 100, 30], [2, 2, 2]]
    assert "Table_7" in imported(child).gaps[0].message


@pytest.mark.parametrize(
    ("kind", "component", "shape", "profile"),
    [
        ("Actor", "Box", {"box": [32, 32, 32]}, "OverlapAllDynamic"),
        ("Actor", "Capsule", {"capsule": [22, 44]}, "OverlapAllDynamic"),
        ("TriggerSphere", "Sphere", {"sphere": 40}, "Trigger"),
        ("TriggerCapsule", "Capsule", {"capsule": [40, 80]}, "Trigger"),
    ],
)
def test_a_default_size_is_used_and_said(kind, component, shape, profile):
    result = imported(actor("A", [(component, "Zone")], f"/Script/Engine.{kind}"))
    assert result.actors[0]["primitives"] == [{"id": "Zone", "collision": [shape], "visual": [], "profile": profile}]
    assert "default is assumed" in result.gaps[0].message


@pytest.mark.parametrize("name", ["Cube", "Sphere", "Cylinder", "Cone", "Plane"])
def test_basic_shapes_have_their_size_and_bounds_scale(name):
    result = imported(actor("A", [mesh("M", f"/Engine/BasicShapes/{name}.{name}", "BoundsScale=2.0")]))
    assert read(scene(*result.actors)).actors[0].primitives[0].geometry.bounds.extent[:2] == (100, 100)


@pytest.mark.parametrize(
    ("body", "object_type", "blocks"),
    [
        ("MaxAngularVelocity=1", "WorldDynamic", True),
        ('CollisionProfileName="OverlapAll"', "WorldStatic", False),
        ('CollisionEnabled=PhysicsOnly,CollisionProfileName="Custom"', None, False),
        ('ObjectType=ECC_Pawn,CollisionProfileName="Mine"', "Pawn", True),
        ('CollisionResponses=(ResponseArray=((Channel="Visibility",Response=ECR_Overlap)))', "WorldDynamic", False),
    ],
)
def test_profiles_and_responses(body, object_type, blocks):
    result = imported(actor("A", [mesh("M", "/Game/A.A", f"BodyInstance=({body})")]))
    assert read(scene(*result.actors)).actors[0].primitives[0].geometry.profile[:2] == (object_type, blocks)


def test_a_volume_has_the_hulls_of_its_brush():
    points = "(X=0,Y=0,Z=0),(X=9,Y=0,Z=0),(X=0,Y=9,Z=0),(X=0,Y=0,Z=9)"
    setup = ('Begin Object Name="BodySetup_0"', f"AggGeom=(ConvexElems=((VertexData=({points}))))", "End Object")
    wall = imported(actor("A", [("Brush", "B", *setup)], "/Script/Engine.BlockingVolume")).actors[0]["primitives"][0]
    assert wall["collision"] == [{"convex": [[0, 0, 0], [9, 0, 0], [0, 9, 0], [0, 0, 9]]}]
    assert wall["profile"] == "InvisibleWall"


def test_a_matching_definition_is_offered_and_not_applied():
    meshes = [{"id": "frame", "asset": "/Game/Frame"}, {"id": "leaf", "asset": "/Game/Leaf"}]
    door = {"id": "Door", "meshes": meshes, "capabilities": [{"type": "Hinged", "scope": ["leaf"]}]}
    parts = [mesh("M0", "/Game/Frame.Frame"), mesh("M1", "/Game/Leaf.Leaf", "AttachParent=M0")]
    library = read(scene(definitions=[door])).catalog.library
    result = imported(actor("A", parts, "/Game/BP.BP_C"), actor("B", parts[:1]), libraries=[library])
    assert result.matches == [("A", "Door", [{"type": "Hinged", "scope": ["M1"]}])]
    assert "capabilities" not in result.actors[0]
    assert [gap.actor for gap in result.gaps if gap.kind == "blueprint-defaults"] == ["A"]


def test_text_cut_at_any_point_is_refused():
    for length in range(len(CRATE)):
        with pytest.raises(InputError, match=r"pasted:\d+: .*Ctrl\+C"):
            import_text(CRATE[:length], "pasted")


def test_the_player_looks_at_the_import(aimscope, write_scene, tmp_path):
    output = tmp_path / "new" / "out.scene.json"
    status, out, _ = aimscope("import", write_scene(CRATE, "crate.t3d"), "-o", output)
    assert (status, "To supply it" in out) == (0, True)
    document = json.loads(output.read_text("utf-8"))
    document["actors"][0]["interactable"] = True
    assert json.loads(aimscope("resolve", write_scene(document), "--json")[1])["winner"] == "Crate/Body"


def test_only_force_overwrites(aimscope, write_scene):
    arguments = ("import", write_scene(CRATE, "crate.t3d"), "-o", output := write_scene("mine"))
    assert (aimscope(*arguments)[0], output.read_text()) == (2, "mine")
    assert aimscope(*arguments, "--force")[0] == 0
    assert load_scene(output).actors[0].id == "Crate"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("cut.t3d", CRATE[:-25], "cut short"),
        ("prose.t3d", "Dear diary", "prose.t3d:1: error: This is not T3D"),
        ("number.t3d", CRATE.replace("900", "far"), "number.t3d:8: error: RelativeLocation"),
        ("empty.t3d", level(), "no actors"),
        ("bad.glb", b"glTF\xff", "Export it again"),
        ("bad.fbx", b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\xff", "Export it"),
    ],
)
def test_bad_input_writes_nothing(aimscope, write_scene, tmp_path, name, content, said):
    output = tmp_path / "out.scene.json"
    status, _, err = aimscope("import", write_scene(CRATE, "good.t3d"), write_scene(content, name), "-o", output)
    assert (status, output.exists()) == (2, False)
    assert name in err
    assert said in err


def placed(name, *actors):
    """Where the first primitive of that actor stands in the world, and which way it faces."""
    world = World(read(scene(*imported(*actors).actors)))
    frame = world.frames.placed[world.numbers(name).start]
    return [*frame["location"], *frame["rotation"][:, 0]]


def test_parents_are_composed_from_the_outermost_in():
    room = actor("Room", [("Scene", "Root", "RelativeRotation=(Pitch=0,Yaw=90,Roll=0)")])
    table = actor(
        "Table",
        [("Scene", "Root", "RelativeLocation=(X=100,Y=0,Z=0)", "RelativeRotation=(Yaw=90)")],
        header="ParentActor=Room_7",
    )
    cup = actor("Cup", [("Box", "Root", "RelativeLocation=(X=10,Y=0,Z=5)")], header="ParentActor=Table_7")
    assert placed("Cup", cup, table, room) == pytest.approx([-10, 100, 5, -1, 0, 0])


def test_a_mirrored_parent_mirrors_its_childs_turn():
    table = actor("Table", [("Scene", "Root", "RelativeScale3D=(X=1,Y=-1,Z=1)")])
    own = ("Box", "Root", "RelativeLocation=(X=0,Y=10,Z=0)", "RelativeRotation=(Yaw=90)")
    assert placed("Cup", actor("Cup", [own], header="ParentActor=Table_7"), table) == pytest.approx(
        [0, -10, 0, 0, -1, 0]
    )
