"""Ways of wiring the use of a prop. Each function takes its Blueprint, its event graph and its event Interact.

Each of WIRINGS raises Leaf by 70 cm. Each of UNKNOWNS gives the words for why its motion cannot be told. RUNAWAYS never
end, or are damaged.
"""

from blueprint_props import lift
from writer.graphs import (
    DELEGATE,
    ENGINE,
    ENUM,
    FLOAT,
    OBJECTS,
    ROTATOR,
    SCENE,
    SYSTEM,
    Graph,
    function,
    offset,
    turn,
)
from writer.package import Name, rotator, vector


def raised(graph):
    return graph.move("Leaf", offset(z=70.0))


def by_a_delay(blueprint, graph, event):
    event >> graph.call("Delay", SYSTEM, Duration=0.2) >> raised(graph)


def by_a_function(blueprint, graph, event):
    inner, entry = function(blueprint, "Raise")
    entry >> inner.move("Leaf", offset(z=entry["Height"]))
    event >> graph.call("Raise", Height=70.0)


def by_a_pure_function(blueprint, graph, event):
    inner, entry = function(blueprint, "Twice")
    entry >> inner.node("FunctionResult", Result=inner.math("Multiply_DoubleDouble", A=entry["Value"], B=2.0))
    event >> graph.move("Leaf", offset(z=graph.call("Twice", Value=35.0)["Result"]))


def by_a_collapsed_graph(blueprint, graph, event):
    node, inner = graph.collapsed(Height=70.0)
    way_in, way_out = inner.tunnels()
    way_out.take("Same", way_in["Height"])
    way_in.exit("execute") >> way_out.entry("then")
    event >> node >> graph.move("Leaf", offset(z=node["Same"]))


def by_its_own_macro(blueprint, graph, event):
    inner = Graph(blueprint, "Raise")
    way_in, _ = inner.tunnels()
    way_in.exit("execute") >> inner.move("Leaf", offset(z=way_in["Height"]))
    event >> graph.macro(inner, Height=70.0)


def by_a_sequence_and_once(blueprint, graph, event):
    sequence = event >> graph.node("ExecutionSequence")
    once = sequence.exit("then_0") >> graph.macro("DoOnce")
    sequence.exit("then_1") >> once
    once.exit("Completed") >> graph.call("K2_AddLocalOffset", SCENE, target=graph.get("Leaf"), Delta=offset(z=70.0))


def by_a_loop(blueprint, graph, event):
    loop = event >> graph.macro("ForLoop", FirstIndex=1, LastIndex=7)
    loop.exit("LoopBody") >> graph.call("K2_AddWorldOffset", SCENE, target=graph.get("Leaf"), Delta=offset(z=10.0))


def by_move_component_to(blueprint, graph, event):
    goal = {"TargetRelativeLocation": vector(0, 0, 70), "TargetRelativeRotation": rotator(0, 0, 0)}
    event >> graph.call("MoveComponentTo", SYSTEM, Component=graph.get("Leaf"), **goal, OverTime=0.3).entry("Move")


def by_a_tick(blueprint, graph, event):
    blueprint.variable("Goal")
    event >> graph.set("Goal", 70.0)
    tick = graph.event("ReceiveTick")
    eased = graph.math("FInterpTo", Current=0.0, Target=graph.get("Goal", FLOAT), DeltaTime=tick["DeltaSeconds"])
    tick >> graph.move("Leaf", offset(z=eased))


def by_a_timer(blueprint, graph, event):
    later = graph.custom_event("Later")
    later >> raised(graph)
    event >> graph.call("K2_SetTimerDelegate", SYSTEM, Delegate=later.output("OutputDelegate", DELEGATE), Time=1.0)


def by_a_switch(blueprint, graph, event):
    blueprint.variable("State", Name("EState::NewEnumerator1"))
    switch = event >> graph.node("SwitchEnum", Selection=graph.get("State", ENUM))
    switch.exit("NewEnumerator0") >> graph.move("Leaf", offset(x=5.0))
    switch.exit("NewEnumerator1") >> raised(graph)


def by_a_rep_notify(blueprint, graph, event):
    inner, entry = function(blueprint, "OnRep_IsUp")
    entry >> raised(inner)
    (event >> graph.macro("Switch Has Authority")).exit("Authority") >> graph.set("IsUp", True)


def by_opening_and_closing_itself(blueprint, graph, event):
    timeline = lift(graph, event, 70.0)
    once = timeline.exit("Finished") >> graph.macro("DoOnce")
    once.exit("Completed") >> graph.call("Delay", SYSTEM, Duration=3.0) >> timeline.entry("Reverse")


def by_a_place_in_the_world(blueprint, graph, event):
    event >> graph.call("K2_SetWorldLocation", SCENE, target=graph.get("Leaf"), NewLocation=vector(150, 0, 220))


WIRINGS = [value for name, value in list(globals().items()) if name.startswith("by_")]


def with_a_random_height(blueprint, graph, event):
    event >> graph.move("Leaf", offset(z=graph.math("RandomFloatInRange", Min=1.0, Max=99.0)))
    return "depends on RandomFloatInRange"


def with_an_offset_on_each_update(blueprint, graph, event):
    timeline = graph.timeline("Lift", Z=[(0, 0), (0.5, 3), (1, 0)])
    event >> timeline.entry("Play")
    timeline.exit("Update") >> graph.call(
        "K2_AddLocalOffset", SCENE, target=graph.get("Leaf"), By=offset(z=timeline["Z"])
    )
    return "depends on the frame rate"


def with_a_sum_on_each_update(blueprint, graph, event):
    timeline = graph.timeline("Lift", Z=1.0)
    event >> timeline.entry("Play")
    present = graph.get("RelativeRotation", ROTATOR, graph.get("Leaf"))
    timeline.exit("Update") >> graph.rotate("Leaf", graph.math("ComposeRotators", ROTATOR, A=present, B=turn(yaw=2.0)))
    return "depends on the frame rate"


def with_a_value_of_cpp(blueprint, graph, event):
    event >> graph.move("Leaf", offset(z=graph.get("Height", FLOAT)))
    return "Height, which is set in C++"


def with_an_endless_timeline(blueprint, graph, event):
    timeline = graph.timeline("Lift", loops=True, Z=70.0)
    event >> timeline.entry("Play")
    timeline.exit("Update") >> graph.move("Leaf", offset(z=timeline["Z"]))
    return "a timeline that never ends"


def with_another_pose_at_the_start(blueprint, graph, event):
    graph.event("ReceiveBeginPlay") >> graph.move("Leaf", offset(x=30.0))
    event >> raised(graph)
    return "Leaf moves when the game starts"


def with_physics(blueprint, graph, event):
    event >> graph.call("SetSimulatePhysics", f"{ENGINE}.PrimitiveComponent", target=graph.get("Leaf"), On=True)
    return "it moves by physics"


UNKNOWNS = [value for name, value in list(globals().items()) if name.startswith("with_")]


def looping_flow(blueprint, graph, event):
    step = event >> graph.set("Count", 1.0)
    step >> raised(graph) >> step


def looping_sequence(blueprint, graph, event):
    sequence = event >> graph.node("ExecutionSequence")
    sequence.exit("then_0") >> sequence
    sequence.exit("then_1") >> raised(graph)


def looping_calls(blueprint, graph, event):
    inner, entry = function(blueprint, "Again")
    entry >> inner.call("Again") >> raised(inner)
    event >> graph.call("Again")


def looping_values(blueprint, graph, event):
    total = graph.call("Add_DoubleDouble", f"{ENGINE}.KismetMathLibrary")
    total.take("A", total.result)
    event >> graph.move("Leaf", offset(z=total.result))


def looping_motion(blueprint, graph, event):
    timeline = lift(graph, event, 70.0)
    timeline.exit("Finished") >> timeline.entry("PlayFromStart")


def looping_for_ever(blueprint, graph, event):
    loop = event >> graph.macro("ForLoop", FirstIndex=0, LastIndex=2_000_000)
    loop.exit("LoopBody") >> graph.call("Array_Add", f"{ENGINE}.KismetArrayLibrary", To=graph.get("All", OBJECTS))
    loop.exit("Completed") >> raised(graph)


def looping_to_a_lost_pin(blueprint, graph, event):
    node = event >> raised(graph)
    node.pins.remove(node.entry())


RUNAWAYS = [value for name, value in list(globals().items()) if name.startswith("looping_")]
