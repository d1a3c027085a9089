import json

import numpy as np
import pytest
from jsonschema import Draft7Validator
from scipy.spatial import ConvexHull

from aimscope.bundled import RESOURCES
from aimscope.editing.opening import load_scene
from aimscope.files.diagnostics import InputError
from aimscope.scene.actors import Name
from aimscope.scene.world.world import World
from aimscope.unreal.t3d import brushes
from aimscope.unreal.t3d.importer import import_text
from builders import ROOT, read, scene, simulate, target
from writer.mesh_files import box, prism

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
    assert [(placed.local.location, placed.local.rotation[1]) for placed in load_scene(output).actors] == places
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
    owner, gap, asset = result.gaps[0]
    assert (gap.code, owner, gap.primitive, asset) == ("mesh-size", "Door_2", "Leaf", "/Game/A.A")


def test_a_child_actor_is_placed_under_its_parent():
    turned = ("RelativeLocation=(X=100,Y=0,Z=0)", "RelativeRotation=(Pitch=0,Yaw=90,Roll=0)")
    own = ("Scene", "Root", "RelativeLocation=(X=10,Y=0,Z=5)", "RelativeRotation=(Pitch=20,Yaw=10,Roll=30)")
    child = actor("Cup", [own], header="ParentActor=Table_7")
    table = actor("Table", [("Scene", "Root", *turned, "RelativeScale3D=(X=2,Y=2,Z=2)")])
    world = World(read(scene(*imported(child, table).actors)))
    assert world.actor("Cup").attach_to == Name("Table")
    assert np.round(world.transform_of(Name("Cup")), 6).tolist() == [[100, 20, 10], [20, 100, 30], [2, 2, 2]]
    assert "Table_7" in imported(child).gaps[0].gap.message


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
    assert "default is assumed" in result.gaps[0].gap.message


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
    assert [owner for owner, gap, _ in result.gaps if gap.code == "blueprint-defaults"] == ["A"]


def test_an_actor_that_names_its_definition_is_one_of_it():
    doors = [{"id": name, "meshes": [{"id": "door", "asset": "/Game/Plank"}]} for name in ("Barn", "Shed")]
    text = actor("A", [mesh("M", "/Game/Plank.Plank", 'ComponentTags(0)="DefMeshId=door"')])
    text = text.replace("ActorLabel", 'ObjectDefinitionId="ObjectDefinition:Shed"\nActorLabel')
    result = import_text(text, "pasted", read(scene(definitions=doors)))
    assert (result.actors[0]["definition"], result.actors[0]["primitives"][0]["id"]) == ("Shed", "door")
    assert result.matches == []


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
    frame = world.frames.placed[world.primitive_slots(name).start]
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


@pytest.mark.parametrize(
    "variable",
    [
        *("End Location=(X=0,Y=0,Z=300)", "Begin Points(0)=1", "Begin Play Delay=2.0", "End Of Travel=3"),
        *('Begin Actor Name="A"', "End Actor Count=2", "Begin Object Count=1", 'Begin Level Name="Cellar"'),
        *("Begin Height (cm)=4", "End Object Is Open?=True", 'Begin Fade Text="End Fade"', "Travel Time=2"),
    ],
)
def test_a_variable_is_no_block(variable):
    text = CRATE.replace("ActorLabel", f"{variable}\nActorLabel").replace("RelativeL", f"{variable}\nRelativeL")
    assert import_text(text, "pasted").actors == import_text(CRATE, "pasted").actors


def test_a_block_of_another_kind_keeps_its_lines_to_itself():
    inner = 'Begin Foliage Mesh=Fern\nActorLabel="Fern"\nEnd Foliage\nActorLabel'
    assert import_text(CRATE.replace("ActorLabel", inner), "pasted").actors[0]["id"] == "Crate"


@pytest.mark.parametrize("parent", ['"Drawer"', "StaticMeshComponent'\"/Game/M.M:PersistentLevel.Desk_7.Drawer\"'"])
def test_a_root_hangs_from_any_component_of_its_parent(parent):
    drawer = mesh("Drawer", "/Engine/BasicShapes/Cube.Cube", "AttachParent=Root", "RelativeLocation=(Z=80)")
    desk = actor("Desk", [("Scene", "Root"), drawer])
    key = actor(
        "Key", [("Box", "Root", f"AttachParent={parent}", "RelativeLocation=(Z=5)")], header="ParentActor=Desk_7"
    )
    assert (placed("Key", key, desk)[2], imported(key, desk).actors[0]["attachTo"]) == (85, "Desk/Drawer")
    assert import_text(key, "pasted", read(scene(*imported(desk).actors))).actors[0]["attachTo"] == "Desk/Drawer"
    assert "Desk has no primitive Drawer" in str(imported(key, actor("Desk", [("Scene", "Root")])).gaps)


@pytest.mark.parametrize(
    "lines",
    [
        [],
        ["ChildActorClass=BlueprintGeneratedClass'/Game/BP_Button.BP_Button_C'"],
        ["ChildActor=BP_Button_C'\"/Game/M.M:PersistentLevel.Button_7\"'"],
    ],
)
def test_a_child_actor_is_a_gap_unless_it_is_in_the_text(lines):
    panel = actor("Panel", [("Scene", "Root"), ("ChildActor", "Slot", "AttachParent=Root", *lines)])
    button = actor("Button", [("Box", "Root", "AttachParent=Slot")], header="ParentActor=Panel_7")
    button = button.replace("ActorLabel", "ParentComponent=ChildActorComponent'Panel_7.Slot'\nActorLabel")
    for actors, expected in (([panel], [("Panel", "Slot")]), ([panel, button], [])):
        assert [
            (owner, gap.primitive) for owner, gap, _ in imported(*actors).gaps if "child actor" in gap.message
        ] == expected


def brush(name, solid, *root, operation="Add", kind="Brush"):
    lines = [f"BrushType=Brush_{operation}" * bool(operation), "Begin Brush Name=Model_1", "Begin PolyList"]
    for face in solid.faces:
        corners = (f"Vertex   {','.join(f'{value:+013.6f}' for value in solid.vertices[i])}" for i in face)
        lines += ["Begin Polygon Item=Side Link=0", "Origin   +00001.0,+00002.0,+00003.0", *corners, "End Polygon"]
    text = actor(name, [("Brush", "BrushComponent0", *root)], f"/Script/Engine.{kind}")
    return text.replace("RootComponent", "\n".join([*lines, "End PolyList", "End Brush", "RootComponent"]))


WALL = brush("Wall", box((-10, -200, -150), (10, 200, 150)), "RelativeLocation=(X=100,Y=0,Z=150)")
DOORWAY = brush(
    "Doorway",
    box((-25, -30, -105), (25, 30, 105)),
    *("RelativeLocation=(X=100,Y=0,Z=105)", "RelativeRotation=(Yaw=90)", "RelativeScale3D=(X=2)"),
    operation="Subtract",
)
ELL = prism([(90, -200), (300, -200), (300, -180), (110, -180), (110, 200), (90, 200)], 0, 300)


def sees(*actors, at=(0, 161)):
    """Whether a bell at X = 150 is seen from X = 0, at that Y and Z."""
    eye = {"location": [0, *at], "rotation": [0, 0, 0]}
    return simulate(*imported(*actors).actors, target("Bell", [150, *at]), player=eye).refresh().focus is not None


def test_a_brush_is_a_solid_that_blocks_visibility():
    (wall,) = read(scene(*imported(WALL).actors)).actors
    (shape,) = wall.primitives[0].geometry.collision
    assert (np.array(shape.mesh.box()) + wall.local.location).tolist() == [[90, -200, 0], [110, 200, 300]]
    assert (shape.kind.name, sees(WALL), sees(WALL, at=(210, 161))) == ("HULL", False, True)
    assert not sees(brush("Ell", ELL))
    assert imported(brush("Ell", ELL)).actors[0]["primitives"][0]["collision"][0].keys() == {"triangles"}


def test_a_subtracting_brush_cuts_those_before_it():
    places = [(0, 161), (45, 20), (55, 161), (-55, 161), (0, 215)]
    assert [sees(WALL, DOORWAY, at=at) for at in places] == [True, True, False, False, False]
    hulls = imported(WALL, DOORWAY).actors[0]["primitives"][0]["collision"]
    assert sum(ConvexHull(hull["convex"]).volume for hull in hulls) == pytest.approx(20 * (400 * 300 - 100 * 210))
    assert not sees(DOORWAY, WALL)


@pytest.mark.parametrize(
    ("actors", "said"),
    [
        ([DOORWAY, WALL], "cuts no brush"),
        ([brush("Ell", ELL), DOORWAY], "Doorway is not subtracted"),
        ([brush("Builder", ELL, operation="")], "builder brush"),
        ([WALL.replace("BrushType", "PolyFlags=8\nBrushType")], "not fully solid"),
    ],
)
def test_what_a_brush_cannot_do_here_is_a_gap(actors, said):
    assert [said in gap.message for owner, gap, _ in imported(*actors).gaps if owner] == [True]


def test_a_volume_without_its_hulls_has_its_polygons():
    result = imported(brush("Zone", box((0, 0, 0), (1, 2, 3)), operation="", kind="BlockingVolume"))
    (zone,) = result.actors[0]["primitives"]
    assert (len(zone["collision"][0]["convex"]), zone["profile"], result.gaps[:-1]) == (8, "InvisibleWall", [])


def test_a_vertex_with_decimal_commas_is_refused():
    with pytest.raises(InputError, match=r"pasted:\d+: .*Vertex.*decimal mark"):
        imported(WALL.replace(".000000", ",000000"))


def test_bounds_scale_does_nothing_on_a_box():
    result = imported(actor("A", [("Box", "Zone", "BoxExtent=(X=20,Y=20,Z=20)", "BoundsScale=3")]))
    assert read(scene(*result.actors)).actors[0].primitives[0].geometry.bounds.extent == (20, 20, 20)


def test_too_much_carving_is_refused(monkeypatch):
    monkeypatch.setattr(brushes, "BRUSH_CUTS", brushes.BRUSH_CUTS._replace(most=11))
    with pytest.raises(InputError, match="faces of brushes"):
        imported(WALL, DOORWAY)
