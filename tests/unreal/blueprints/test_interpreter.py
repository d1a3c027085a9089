"""What the use of a Blueprint is found to do, for each way in which designers wire one."""

import pytest

from aimscope.editing.opening import load_scene
from blueprint_props import Hall, drawer, lift, swinging_door
from builders import gap_codes, opened
from wirings import RUNAWAYS, UNKNOWNS, WIRINGS
from writer.graphs import (
    BOOL,
    ENGINE,
    OBJECT,
    Graph,
    function,
    offset,
    turn,
)
from writer.package import UE51, UE57, UE427, Name, Ref, vector
from writer.project import ProjectWriter
from writer.solids import cube


def slides(use):
    return {move["component"]: move["slide"] for move in use["moves"]}


def turns(use):
    return {move["component"]: (move["rotationFrom"], move["rotationTo"]) for move in use["moves"]}


@pytest.mark.parametrize("version", [UE57, UE51, UE427], ids=["5.7", "5.1", "4.27"])
def test_a_drawer_slides_by_its_own_values(tmp_path, version):
    project = ProjectWriter(tmp_path, version)
    project.cube = project.mesh("SM_Cube", [cube(10)])
    hall = Hall(project, partitioned=version is UE57)
    blueprint = drawer(hall)
    hall.place(blueprint, "Usual")
    hall.place(blueprint, "Deep", Travel=vector(-65, 0, 0))
    hall.place(blueprint, "Locked", **{"Locked?": True})
    uses = hall.uses()
    assert uses["Usual"] == {
        "by": "aim",
        "source": "blueprint",
        "reason": "implements BPI_Interact",
        "leaves": False,
        "conditions": [],
        "moves": [{"component": "Leaf", "rotationFrom": [0, 0, 0], "rotationTo": [0, 0, 0], "slide": [-40, 0, 0]}],
    }
    assert slides(uses["Deep"]) == {"Leaf": [-65, 0, 0]}
    assert (slides(uses["Locked"]), uses["Locked"]["conditions"]) == ({"Leaf": [-40, 0, 0]}, ["not Locked?"])
    assert uses["Floor"] is None


def test_a_whole_actor_turns_from_where_it_stands_and_past_half_a_turn(hall):
    door = swinging_door(hall, degrees=200.0)
    hall.place(door, "Straight")
    hall.place(door, "Turned", rotation=(0, 170, 0))
    hall.place(door, "Mirrored", rotation=(0, 30, 0), scale=(1, -2, 1))
    uses = hall.uses()
    assert turns(uses["Straight"]) == {None: ([0, 0, 0], [0, 200, 0])}
    assert turns(uses["Turned"]) == {None: ([0, 170, 0], [0, 370, 0])}
    assert turns(uses["Mirrored"]) == {None: ([0, 30, 0], [0, 230, 0])}


@pytest.mark.parametrize("wire", WIRINGS)
def test_each_way_of_wiring_raises_the_leaf(hall, wire):
    blueprint, graph, event = hall.usable_prop()
    wire(blueprint, graph, event)
    use = hall.use_of(blueprint)
    assert (slides(use), use["conditions"], use.get("unknown")) == ({"Leaf": [0, 0, 70]}, [], None)


def test_a_child_runs_its_parents_graph_with_its_own_defaults(hall):
    parent = drawer(hall)
    child = hall.project.blueprint("BP_Small", parent.path, Travel=vector(-25, 0, 0))
    graph = Graph(child)
    graph.event("Interact", hall.usable) >> graph.call("Interact", parent.path, kind="CallParentFunction")
    assert slides(hall.use_of([parent, child])) == {"Leaf": [-25, 0, 0]}


def test_a_library_and_a_component_of_the_project_are_followed(hall):
    library = hall.project.blueprint("BFL_Doors", f"{ENGINE}.BlueprintFunctionLibrary")
    inner, entry = function(library, "Spin")
    entry >> inner.call(
        "K2_AddActorLocalRotation", f"{ENGINE}.Actor", target=entry.output("Who", OBJECT), By=turn(yaw=45.0)
    )
    component = hall.project.blueprint("AC_Interactable", f"{ENGINE}.ActorComponent")
    graph = Graph(component)
    owner = graph.call("GetOwner", None, OBJECT)
    graph.custom_event("OnUse") >> graph.call("Spin", library.path, target=Ref(f"{library.path}_Default"), Who=owner)
    crate = hall.level.mesh("Crate", hall.project.cube, (150, 0, 0))
    crate.add("Usable", component.path, CreationMethod=Name("EComponentCreationMethod::Instance"))
    use = hall.uses()["Crate"]
    assert (use["reason"], turns(use)) == ("has the component AC_Interactable", {None: ([0, 0, 0], [0, 45, 0])})


def test_what_the_player_must_have_is_a_condition_and_a_rattle_is_no_opening(hall):
    blueprint, graph, event = hall.usable_prop()
    player = graph.call("GetPlayerCharacter", f"{ENGINE}.GameplayStatics", OBJECT).result
    lacks_it = event >> graph.branch(graph.math("Not_PreBool", BOOL, A=graph.get("HasKey?", BOOL, player)))
    rattle = graph.timeline("Rattle", Z=[(0, 0), (0.5, 2), (1, 0)])
    lacks_it >> rattle.entry("PlayFromStart")
    rattle.exit("Update") >> graph.move("Leaf", offset(z=rattle["Z"]))
    lift(graph, lacks_it.exit("else"), 70.0)
    use = hall.use_of(blueprint)
    assert (slides(use), use["conditions"]) == ({"Leaf": [0, 0, 70]}, ["HasKey?"])


def test_a_door_that_is_placed_open_shuts(hall):
    blueprint, graph, event = hall.usable_prop(at=(0, 0, 70))
    timeline = graph.timeline("Lift", Z=70.0)
    event >> timeline.entry("ReverseFromEnd")
    timeline.exit("Update") >> graph.move("Leaf", offset(z=timeline["Z"]))
    assert slides(hall.use_of(blueprint)) == {"Leaf": [0, 0, -70]}
    assert load_scene(hall.level.file).roster["Prop"].capability("Move").properties["Shuts"]


@pytest.mark.parametrize("wire", UNKNOWNS)
def test_it_says_unknown_before_it_guesses(hall, wire):
    blueprint, graph, event = hall.usable_prop()
    cause = wire(blueprint, graph, event)
    use = hall.use_of(blueprint)
    assert (use["moves"], use["by"]) == ([], "aim")
    assert cause in use["unknown"]


@pytest.mark.parametrize("wire", RUNAWAYS)
def test_a_graph_that_never_ends_or_is_damaged_is_a_gap(hall, wire):
    blueprint, graph, event = hall.usable_prop()
    wire(blueprint, graph, event)
    hall.place(blueprint)
    entry = opened(hall.level)["Prop"]
    assert (gap_codes(entry), entry["use"]["moves"], entry["interactable"]) == (["blueprint-graph"], [], True)
    assert entry["use"]["unknown"].startswith("its graph ")


def test_a_use_that_moves_other_parts_in_other_cases_says_so(hall):
    blueprint, graph, event = hall.usable_prop()
    blueprint.component("Lower", "StaticMeshComponent", "Root", StaticMesh=hall.project.cube)
    is_the_upper = event >> graph.branch(
        graph.math("EqualEqual_ObjectObject", BOOL, A=event["Hit"], B=graph.get("Leaf"))
    )
    is_the_upper >> graph.move("Leaf", offset(x=-40.0))
    is_the_upper.exit("else") >> graph.move("Lower", offset(x=-40.0))
    use = hall.use_of(blueprint)
    assert (slides(use), use["conditions"]) == ({"Leaf": [-40, 0, 0]}, ["Hit == Leaf"])
    assert use["unknown"] == "in other cases it moves Lower"
