"""The project's own pawn, and the trace by which it picks."""

import pytest

from aimscope.editing.opening import load_scene
from aimscope.game.explain.set_up import set_up_line
from aimscope.scene.pawn import Pawn
from blueprint_props import lift, trace_from_the_camera
from writer.assets import placed
from writer.graphs import BOOL, FLOAT, OBJECTS, SYSTEM, VECTOR, Graph, function, interface
from writer.package import Name, Ref, vector


def loaded(hall):
    hall.project.save()
    return load_scene(hall.level.file)


def line(hall):
    scene = loaded(hall)
    return set_up_line(scene, scene.settings)


def test_the_pawn_comes_from_the_game_mode(hall):
    abilities = {"bCanCrouch": True}
    pawn = hall.player(
        JumpZVelocity=490.0, GravityScale=2.0, MaxStepHeight=30.0, NavAgentProps=abilities, CrouchedHalfHeight=50.0
    )
    pawn.component("Arm", "SpringArmComponent", TargetArmLength=0.0, **placed((0, 0, 60)))
    pawn.component("Camera", "CameraComponent", "Arm", **placed((10, 0, 5)))
    assert loaded(hall).player.pawn == Pawn(42, 96, 50, -89, 89, 61.25, 300, 30, 44.77, (10, 0, 65))
    assert line(hall) == (
        "Picker: trace, a ray of 200 cm on Visibility (assumed, since the player's own trace was not found)."
        " Pawn: BP_Player (from GM_Game)."
    )


def test_a_camera_that_cannot_be_worked_out_is_said_to_be(hall):
    pawn = hall.player()
    pawn.component("Arm", "SpringArmComponent")
    pawn.component("Camera", "CameraComponent", "Arm", **placed((10, 0, 5)))
    assert "the game is third-person, so the view is from its eye height" in line(hall)
    pawn.nodes["Camera"][0].properties["AttachToName"] = Name("head")
    assert "its camera hangs from the socket head" in line(hall)
    assert loaded(hall).player.pawn.camera_offset == (0, 0, 64)


def test_a_placed_pawn_beats_the_maps_game_mode_which_beats_the_projects(hall):
    hall.player()
    pawns = {name: hall.project.blueprint(name, "/Script/Engine.Character") for name in ("BP_OfTheMap", "BP_Placed")}
    mode = hall.project.blueprint(
        "GM_Map", "/Script/Engine.GameModeBase", DefaultPawnClass=Ref(pawns["BP_OfTheMap"].path)
    )
    hall.level.actor("WorldSettings", "WorldSettings", DefaultGameMode=Ref(mode.path))
    assert line(hall).endswith("Pawn: BP_OfTheMap (from GM_Map).")
    pawns["BP_Placed"].component("Root", "SceneComponent")
    hall.place(pawns["BP_Placed"], "Hero", AutoPossessPlayer=Name("EAutoReceiveInput::Player0"))
    assert line(hall).endswith("Pawn: BP_Placed (placed as Hero).")


def test_a_game_mode_in_cpp_names_its_pawn_in_its_source(hall):
    hall.player("/Script/Game.GameCharacter")
    texts = hall.project.texts
    texts["Config/DefaultEngine.ini"] = (
        '[/Script/EngineSettings.GameMapsSettings]\nGlobalDefaultGameMode="/Script/Game.Mode"\n'
    )
    assert "no file says which pawn Mode has" in line(hall)
    texts["Source/Game/Private/Mode.cpp"] = (
        '// FClassFinder<APawn> Old(TEXT("/Game/Old"));\n'
        'static ConstructorHelpers::FClassFinder<APawn> Finder(TEXT("/Game/Blueprints/BP_Player"));'
    )
    assert "Pawn: BP_Player (from Mode; what the C++ class GameCharacter sets is not known" in line(hall)
    assert loaded(hall).player.pawn.radius == 42


def test_a_project_with_the_definitions_of_alis_has_its_picker_and_pawn(hall):
    hall.player()
    hall.project.definition({"id": "Cup", "meshes": [{"id": "body", "asset": hall.project.cube}]})
    scene = loaded(hall)
    assert (scene.settings.rule("picker"), scene.player.pawn) == ("alis", Pawn())


def trace_of(hall):
    settings = loaded(hall).settings
    return (
        settings.tunable("TraceLength"),
        settings.tunable("TraceRadius"),
        settings.trace_channel,
        settings.is_trace_assumed,
    )


def test_the_trace_that_leads_to_a_use_is_preferred_to_an_attacks(hall):
    pawn = hall.player()
    pawn.variable("Reach", 350.0)
    graph = Graph(pawn)
    trace, hit = trace_from_the_camera(graph, graph.key("LeftMouseButton"), 5000.0)
    trace >> graph.call("Apply Damage", interface(hall.project, "BPI_Damageable"), kind="Message", target=hit)
    inputs = {"Radius": 12.0, "TraceChannel": Name("TraceTypeQuery3")}
    trace, hit = trace_from_the_camera(graph, graph.key("Q"), graph.get("Reach", FLOAT), "SphereTraceSingle", **inputs)
    trace >> graph.branch(trace.result) >> graph.call("Interact", hall.usable, kind="Message", target=hit)
    hall.project.texts["Config/DefaultEngine.ini"] += (
        "[/Script/Engine.CollisionProfile]\n"
        '+DefaultChannelResponses=(Channel=ECC_GameTraceChannel1,DefaultResponse=ECR_Block,bTraceType=False,Name="Shot")\n'
        '+DefaultChannelResponses=(Channel=ECC_GameTraceChannel2,DefaultResponse=ECR_Ignore,bTraceType=True,Name="Usable")\n'
    )
    assert trace_of(hall) == (350, 12, "Usable", False)
    assert line(hall).startswith("Picker: trace, a sphere of radius 12 cm swept 350 cm on Usable (from BP_Player).")


def test_a_trace_in_a_function_takes_its_callers_length_and_marks_what_it_casts_to(hall):
    door = hall.prop("BP_Door")
    graph = Graph(door)
    lift(graph, graph.custom_event("OpenDoor"), 70.0)
    pawn = hall.player()
    inner, entry = function(pawn, "Look")
    types = inner.node("MakeArray", **{"[0]": Name("ObjectTypeQuery2"), "[1]": Name("ObjectTypeQuery4")})
    inputs = {"ObjectTypes": types.output("Array", OBJECTS)}
    trace, hit = trace_from_the_camera(inner, entry, entry["Length"], "LineTraceSingleForObjects", **inputs)
    trace >> inner.cast(hit, door.path)
    graph = Graph(pawn)
    graph.key("E") >> graph.call("Look", Length=275.0)
    use = hall.use_of(door)
    assert trace_of(hall) == (275, 0, "WorldDynamic,PhysicsBody", False)
    assert (use["by"], use["reason"], len(use["moves"])) == ("aim", "the player casts to BP_Door after a trace", 1)


@pytest.mark.parametrize("length", [0.0, "set in play"])
def test_a_ray_of_no_known_length_is_refused(hall, length):
    graph = Graph(hall.player())
    trace, hit = trace_from_the_camera(
        graph, graph.key("E"), length and graph.call("Reach", "/Script/Game.Hands").result
    )
    trace >> graph.call("Interact", hall.usable, kind="Message", target=hit)
    assert trace_of(hall) == (200, 0, "Visibility", True)
    assert "the length of the trace in BP_Player is set in play" in line(hall)


def test_a_player_that_uses_overlaps_touches_things(hall):
    graph = Graph(hall.player())
    graph.key("E") >> graph.branch(graph.call("GetOverlappingActors", None, BOOL).result)
    blueprint, _, _ = hall.usable_prop()
    assert hall.use_of(blueprint)["by"] == "touch"


def test_a_game_mode_that_spawns_and_possesses_a_pawn_has_that_one(hall):
    pawn = hall.player()
    mode = hall.project.blueprint("GM_Game", "/Script/Engine.GameModeBase")
    graph = Graph(mode)
    spawning = graph.event("ReceiveBeginPlay") >> graph.node("SpawnActorFromClass", Class=Ref(hall.prop().path))
    (
        spawning
        >> graph.node("SpawnActorFromClass", Class=Ref(pawn.path))
        >> graph.call("Possess", "/Script/Engine.Controller")
    )
    assert line(hall).endswith("Pawn: BP_Player (from GM_Game).")


def test_a_trace_to_the_floor_picks_nothing_and_a_player_with_no_jump_has_none(hall):
    pawn = hall.player()
    pawn.jump.export.properties["FunctionReference"]["MemberName"] = Name("Wave")
    graph = Graph(pawn)
    feet = graph.call("K2_GetActorLocation", None, VECTOR).result
    below = graph.math("Subtract_VectorVector", VECTOR, A=feet, B=vector(0, 0, 500))
    trace = graph.key("E") >> graph.call("LineTraceSingle", SYSTEM, Start=feet, End=below)
    trace >> graph.call("Interact", hall.usable, kind="Message")
    assert (trace_of(hall), loaded(hall).player.pawn.jump_height) == ((200, 0, "Visibility", True), 0)
    assert line(hall).endswith("(from GM_Game; no graph makes it jump).")
