"""What is found usable and why, how buttons find their doors, and who has the last word."""

import pytest

from aimscope.api import open_scene
from aimscope.editing.opening import load_reading, load_scene
from aimscope.unreal.blueprints import detection
from blueprint_props import Hall, drawer, lift, swinging_door
from builders import listing
from writer.assets import profile
from writer.graphs import DELEGATE, ENGINE, Graph, _curve, interface, offset
from writer.package import Name, path_of, vector


def how(use):
    return use and (use["by"], use["reason"])


def test_each_sign_is_given_as_the_reason(hall):
    project = hall.project
    props = {name: hall.prop(f"BP_{name}") for name in ("Clicked", "Keyed", "Evented", "User", "Unwired", "Shot")}
    events = {name: Graph(blueprint) for name, blueprint in props.items()}
    for name, event in {"Clicked": "ReceiveActorOnClicked", "Evented": "OnUse", "User": "UserJoined"}.items():
        events[name].event(event) >> events[name].call("Beep")
    events["Keyed"].key("E") >> events["Keyed"].call("Beep")
    events["Unwired"].custom_event("Interact")
    events["Shot"].custom_event("Break") >> events["Shot"].call("K2_DestroyActor")
    props["Derived"] = hall.prop("BP_Apple", "/Script/Game.PickupBase")
    props["Misspelt"] = hall.prop("BP_Lever")
    props["Misspelt"].implement(interface(project, "BPI_Interractuable"))
    props["Guard"] = hall.prop("BP_Guard", f"{ENGINE}.Character")
    props["Guard"].implement(hall.usable)
    props["Coin"] = hall.coin()
    for name, blueprint in props.items():
        hall.place(blueprint, name)
    uses = hall.uses()
    assert {name: how(uses[name]) for name in props} == {
        "Clicked": ("aim", "has the event ReceiveActorOnClicked"),
        "Keyed": ("aim", "listens for E"),
        "Evented": ("aim", "has the event OnUse"),
        "User": None,
        "Unwired": None,
        "Shot": ("other", "has the event Break"),
        "Derived": ("aim", "derives from PickupBase"),
        "Misspelt": ("aim", "implements BPI_Interractuable"),
        "Guard": None,
        "Coin": ("touch", "acts when the pawn overlaps it"),
    }
    assert (uses["Derived"]["unknown"], uses["Coin"]["leaves"]) == ("the behaviour is in C++", True)


def test_a_key_that_an_overlap_arms_is_a_touch_with_a_press(hall):
    door = hall.prop("BP_Door")
    door.component("Box", "BoxComponent", "Root", BoxExtent=vector(100, 100, 100))
    graph = Graph(door)
    gate = graph.macro("Gate", bStartClosed=True)
    graph.component_event("Box") >> gate.entry("Open")
    graph.key("E") >> gate.entry("Enter")
    lift(graph, gate.exit("Exit"), 70.0)
    use = hall.use_of(door)
    assert (use["by"], use["conditions"], use["moves"][0]["slide"]) == ("touch", [], [0, 0, 70])
    steps = [{"view": {"location": [60, 0, 160], "rotation": [0, 180, 0]}}, {"expect": {"prompt": "[E] Open"}}]
    assert open_scene(hall.level.file).play(steps) == []


def test_a_plate_for_a_crate_is_not_the_players_to_touch(hall):
    crate = hall.prop("BP_Crate")
    plate = hall.prop("BP_Plate")
    graph = Graph(plate)
    overlap = graph.event("ReceiveActorBeginOverlap")
    lift(graph, overlap >> graph.cast(overlap["OtherActor"], crate.path), -30.0)
    assert hall.use_of(plate) is None


@pytest.mark.parametrize("partitioned", [False, True])
def test_each_button_opens_its_own_gate(project, partitioned):
    hall = Hall(project, partitioned=partitioned)
    gate, _ = hall.gate()
    button = hall.button(gate)
    for name in "AB":
        hall.place(button, f"Button{name}", Gate=hall.place(gate, f"Gate{name}"))
    hall.place(gate, "Spare")
    uses = hall.uses()
    assert [uses[name].get("setOffBy") for name in ("GateA", "GateB", "Spare")] == [["ButtonA"], ["ButtonB"], None]
    assert (uses["GateA"]["by"], uses["GateA"]["moves"][0]["slide"], uses["ButtonA"]["moves"]) == (
        "other",
        [0, 0, 400],
        [],
    )


def test_a_gate_that_listens_to_a_buttons_dispatcher_is_opened_by_it(hall):
    button, graph, event = hall.usable_prop("BP_Button")
    event >> graph.dispatcher("CallDelegate", "OnPressed")
    gate = hall.prop("BP_Gate")
    graph = Graph(gate)
    heard = graph.custom_event("Heard")
    lift(graph, heard, 400.0)
    listener = heard.output("OutputDelegate", DELEGATE)
    graph.event("ReceiveBeginPlay") >> graph.dispatcher(
        "AddDelegate", "OnPressed", target=graph.get("Button"), Delegate=listener
    )
    hall.place(gate, "Gate", Button=hall.place(button, "Button"))
    assert hall.uses()["Gate"]["setOffBy"] == ["Button"]


def test_what_another_actor_activates_is_not_the_players(hall):
    spawner = hall.prop("BP_Spawner")
    spawner.implement(interface(hall.project, "BPI_Activatable"))
    hall.place(hall.prop("BP_Volume"), "Volume", Targets=[hall.place(spawner, "Called")])
    hall.place(spawner, "Alone")
    uses = hall.uses()
    assert how(uses["Called"]) == ("other", "implements BPI_Activatable, and Volume refers to it")
    assert how(uses["Alone"]) == ("aim", "implements BPI_Activatable")


def test_the_users_word_wins_and_a_scene_that_does_not_ask_detects_nothing(hall, write_scene):
    hall.place(drawer(hall))
    hall.project.save()

    def over(**keys):
        scene = load_scene(write_scene({"level": str(hall.level.file), **keys}))
        use = listing(scene)["Prop"]["use"]
        return scene.settings.rule("picker"), use and (
            use["by"],
            use["source"],
            [move["slide"] for move in use["moves"]],
        )

    sliding = {"type": "Sliding", "scope": ["Leaf"], "properties": {"OpenOffset": "(X=0 Y=9 Z=0)"}}
    assert over() == over(detect=False) == ("alis", None)
    assert over(detect=True) == ("trace", ("aim", "blueprint", [[-40, 0, 0]]))
    assert over(detect=True, rules={"picker": "alis"})[0] == "alis"
    assert over(detect=True, classes={"BP_Drawer": {"interactable": False}})[1] is None
    assert over(detect=True, classes={"BP_Drawer": {"use": "touch"}})[1] == ("touch", "classes", [[-40, 0, 0]])
    assert over(detect=True, classes={"BP_Drawer": {"capabilities": [sliding]}})[1] == ("aim", "classes", [[0, 9, 0]])
    assert over(detect=True, overrides={"Prop": {"interactable": False}})[1] is None


@pytest.fixture
def runs(monkeypatch):
    """The class of each actor that the interpreter is started for."""
    started = []
    try_use = detection.try_use

    def counting(library, surroundings, *arguments, **options):
        started.append(surroundings._subject.classes[0])
        return try_use(library, surroundings, *arguments, **options)

    monkeypatch.setattr(detection, "try_use", counting)
    return started


def test_a_class_is_run_once_for_the_same_values_and_not_at_all_from_the_cache(hall, runs):
    drawers, door = drawer(hall), swinging_door(hall)
    for index in range(12):
        hall.place(
            drawers, f"Drawer{index}", (index, 0, 0), (0, index, 0), Travel=vector(-40 - index % 2, 0, 0), Unread=index
        )
        hall.place(door, f"Door{index}", (index, 0, 0), (0, 90 * (index % 3), 0))
    first = hall.uses()
    assert sorted(runs) == ["BP_Door_C"] * 3 + ["BP_Drawer_C"] * 2
    assert {name: entry["use"] for name, entry in listing(load_scene(hall.level.file)).items()} == first
    assert len(runs) == 5


def test_a_saved_blueprint_or_actor_changes_the_use(project):
    hall = Hall(project, partitioned=True)
    blueprint = drawer(hall)
    changed, _ = hall.place(blueprint, "Changed"), hall.place(blueprint, "Kept")
    project.save()
    reading = load_reading(hall.level.file)

    def after_saving(package):
        nonlocal reading
        project.save(package)
        reading = reading.reload(changed=[package.file])
        return [listing(reading.scene)[name]["use"]["moves"][0]["slide"][0] for name in ("Changed", "Kept")]

    kept = reading.scene.roster["Kept"]
    changed.properties["Travel"] = vector(-10, 0, 0)
    assert (after_saving(changed.package), reading.scene.roster["Kept"] is kept) == ([-10, -40], True)
    blueprint.default.properties["Travel"] = vector(-20, 0, 0)
    assert after_saving(blueprint.default.package) == [-10, -20]


def test_a_saved_curve_changes_the_use_of_every_actor_that_plays_it(project):
    hall = Hall(project, partitioned=True)
    blueprint = drawer(hall)
    objects = blueprint.default.package.objects
    [track] = next(each for each in objects if each.name == "Slide_Template").properties["FloatTracks"]
    asset = project.package("/Game/Curves/C_Slide").add("C_Slide", "CurveFloat", FloatCurve=_curve([(0, 0), (0.5, 1)]))
    track["CurveFloat"] = path_of(asset)
    hall.place(blueprint, "Short", Travel=vector(-10, 0, 0))
    hall.place(blueprint, "Long")
    project.save()
    reading = load_reading(hall.level.file)
    asset.properties["FloatCurve"] = _curve([(0, 0), (0.5, 2)])
    project.save(asset.package)
    after = listing(reading.reload(changed=[asset.package.file]).scene)
    assert [after[name]["use"]["moves"][0]["slide"][0] for name in ("Short", "Long")] == [-20, -80]


def test_actors_that_differ_only_in_their_place_each_move_from_their_own(hall):
    blueprint, graph, event = hall.usable_prop()
    event >> graph.call("K2_SetActorLocation", NewLocation=offset(z=100.0))
    for index, height in enumerate((10, 30, 10, 30)):
        hall.place(blueprint, f"Lift{index}", (0, 0, height))
    uses = hall.uses()
    assert [uses[f"Lift{index}"]["moves"][0]["slide"][2] for index in range(4)] == [90, 70, 90, 70]


def test_what_the_game_gives_collision_later_is_not_yet_the_players(hall):
    for name, setting in (("Later", "QueryOnly"), ("Never", "NoCollision")):
        blueprint, graph, _ = hall.usable_prop(f"BP_{name}")
        blueprint.nodes["Leaf"][0].properties["ComponentTemplate"].properties |= profile("NoCollision")
        graph.custom_event("Reveal") >> graph.call(
            "SetCollisionEnabled", f"{ENGINE}.PrimitiveComponent", NewType=Name(setting)
        )
        hall.place(blueprint, name)
    uses = hall.uses()
    assert (uses["Later"]["by"], uses["Never"]["by"]) == ("other", "aim")
