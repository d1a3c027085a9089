"""What each kind of node does. To add a kind, add an entry to NODES.

A call of one of the engine's functions goes on to the tables of `functions` and `arithmetic`, and one of its macros
to that of `macros`.
"""

from functools import partial

from aimscope.scene.engine_classes import is_the_engines
from aimscope.unreal.blueprints.arithmetic import FUNCTIONS, work_out
from aimscope.unreal.blueprints.classes import short_name
from aimscope.unreal.blueprints.conditions import Conditions
from aimscope.unreal.blueprints.functions import (
    break_struct,
    engine_function,
    is_valid,
    make_struct,
    passed_over,
    write_back,
)
from aimscope.unreal.blueprints.graphs import Node, member_name
from aimscope.unreal.blueprints.machine import Call, Frame, Handler
from aimscope.unreal.blueprints.macros import MACROS
from aimscope.unreal.blueprints.motion import pose_part
from aimscope.unreal.blueprints.pins import Pin
from aimscope.unreal.blueprints.playback import timeline_node
from aimscope.unreal.blueprints.values import (
    LONGEST_ARRAY,
    PLAYER,
    Array,
    Delegate,
    Ref,
    Unknown,
    Value,
    are_equal,
    enum_word,
    parse_default,
    unknown_of,
    zero_of,
)
from aimscope.unreal.package.package import Export

_POSE_VARIABLES = {"relativelocation": "location", "relativerotation": "rotation", "relativescale3d": "scale"}


def _branch(call: Call) -> Pin | None:
    condition = call.arg("condition")
    way = int(not condition) if isinstance(condition, bool) else None
    conditions = Conditions(call.node, call.node.pin("condition"))
    return call.exit("else" if call.machine.choose(call.node, way, conditions) else "then")


def _switch(call: Call) -> Pin | None:
    """Goes on by the exit that is named after the selection. An enum that was never set has its first value."""
    exits = call.node.exits
    selection = call.arg("selection")
    words = [enum_word(pin.name) for pin in exits]
    way = None
    if call.node.kind == "SwitchEnum" and isinstance(selection, int):
        way = selection
    elif isinstance(selection, int | str):
        chosen = str(selection) if str(selection) in words else "default"
        way = words.index(chosen) if chosen in words else -1
    conditions = Conditions(call.node, call.node.pin("selection"), [pin.name for pin in exits])
    way = call.machine.choose(call.node, way, conditions)
    return exits[way] if 0 <= way < len(exits) else None


def _select(call: Call) -> Pin | None:
    options = [pin for pin in call.node.arguments if pin.word != "index"]
    index = call.arg("index")
    words = [enum_word(pin.name) for pin in options]
    if isinstance(index, str) and index in words:
        index = words.index(index)
    if not isinstance(index, int):
        index = call.machine.choose(call.node, None, Conditions(call.node, call.node.pin("index"), words))
    if not 0 <= index < len(options):
        return call.give(Unknown("an index"))
    return call.give(call.machine.value(call.node, options[index], call.frame))


def _sequence(call: Call) -> Pin | None:
    for exit_pin in call.node.exits[:-1]:
        call.machine.follow(call.node, exit_pin, call.frame)
    return call.node.exits[-1] if call.node.exits else None


def _multi_gate(call: Call) -> Pin | None:
    done = call.frame.memory.get(call.node, 0)
    call.frame.memory[call.node] = 0 if call.entered == "reset" else done + 1
    return call.node.exits[done] if call.entered != "reset" and done < len(call.node.exits) else None


def _not_modelled(call: Call) -> Pin | None:
    """Passes over a node that is in no table. If it has no usual exit among several, it is a fork."""
    exits = call.node.exits
    if len(exits) < 2 or call.exit("then"):
        return call.node.then
    return exits[call.machine.choose(call.node, None, [f"{call.node.title} gives {pin.name}" for pin in exits])]


def _is_of_class(call: Call, value: Value, path: str) -> bool:
    """Tells whether a cast succeeds. That of an object which is not known does, but the player is no prop."""
    own = call.machine.class_of(value) if isinstance(value, Ref) and not value.component else None
    if value is not PLAYER and own is None:
        return is_valid(value)
    wanted = call.machine.library.class_at(path)
    if wanted.info.native_name == "Interface" or not wanted.graphs:
        return True
    return wanted.info.names[0] in own.info.names if own else not wanted.is_a_prop


def _cast(call: Call) -> Pin | None:
    value = call.first_arg()
    succeeds = _is_of_class(call, value, call.node.properties.path("targettype"))
    call.give(value if succeeds else None, succeeds)
    return call.exit("then" if succeeds else "castfailed")


def _get(call: Call) -> Pin | None:
    """Gives a variable. A validated get goes on by its second exit if the object is not there."""
    if not call.node.outputs:
        return None
    pin = call.node.outputs[0]
    name = pin.name.lower()
    if call.node.is_local:
        default = call.frame.local_defaults.get(name, "")
        initial = parse_default(default, pin.type.category, pin.type.kind, is_container=pin.type.is_container)
        value = call.frame.locals.get(name, initial)
    elif name in _POSE_VARIABLES:
        value = pose_part(call, _POSE_VARIABLES[name], is_relative=True)
    else:
        owner = call.target()
        value = call.machine.variable(owner, pin) if isinstance(owner, Ref) else Unknown(pin.name)
    call.give(value)
    return call.exit("then" if is_valid(value) else "else")


def _set(call: Call) -> Pin | None:
    """Sets a variable, and calls its RepNotify function, as a Blueprint does on the server too."""
    value = call.first_arg()
    name = member_name(call.node.properties.struct("variablereference"))
    if call.node.is_local:
        call.frame.locals[name.lower()] = value
        return call.give(value)
    for owner in call.targets():
        if isinstance(owner, Ref):
            call.machine.set_variable(owner, name, value)
            call.machine.call(owner, f"OnRep_{name}", {})
    return call.give(value)


def _temporary(call: Call) -> Pin | None:
    for pin in call.node.outputs[:1]:
        zero = zero_of(pin.type.category, pin.type.kind, is_container=pin.type.is_container)
        call.give(call.frame.memory.get(call.node, zero))
    return None


def _assign(call: Call) -> Pin | None:
    write_back(call, call.arg("value"))
    return call.node.then


def _return(call: Call) -> Pin | None:
    call.frame.results = call.named_args()
    return None


def _missing_function(call: Call, target: Value) -> None:
    """Notes a doubt about a call that found no graph to run, if that may hide what the use does to the level."""
    node = call.node
    if node.is_pure or target is None or target is PLAYER:
        return
    if not isinstance(target, Ref):
        if not node.function_class.startswith("/Script/"):
            call.machine.doubt(f"it calls {node.title} on something that the level does not name")
        return
    target_class = call.machine.class_of(target)
    if target_class and target_class.info.gap:
        call.machine.doubt(f"it calls {node.title} of {target_class.name}, which cannot be read")
    elif (target_class and target_class.cpp_name) or node.function_class.startswith("/Script/"):
        call.machine.doubt(f"it calls {node.title}, which is in C++")


def _call_library(call: Call) -> Pin | None:
    """Calls a function of a Blueprint's function library."""
    entry = call.machine.library.class_at(call.node.function_class).function(call.node.function)
    if entry is None:
        call.machine.doubt(
            f"it calls {call.node.title} of {short_name(call.node.function_class)}, which cannot be read"
        )
        return call.node.then
    return call.give_named(call.machine.enter(entry, call.frame.owner, call.named_args()))


def _call(call: Call) -> Pin | None:
    """Calls an event or a function that the target's Blueprints have, or else one of the engine's."""
    node = call.node
    target_pin = node.pin("self")
    if target_pin and target_pin.default_object and not node.function_class.startswith("/Script/"):
        return _call_library(call)
    is_parent_call = node.kind == "CallParentFunction"
    arguments = call.named_args()
    for target in call.targets():
        results = None
        if isinstance(target, Ref):
            results = call.machine.call(target, node.function, arguments, node.graphs if is_parent_call else None)
        if results is not None:
            call.give_named(results)
        elif not node.function_class and (of_the_engine := engine_function(node.function)):
            return of_the_engine(call)
        elif not (node.function_class and is_the_engines(node.function_class)):
            _missing_function(call, target)
    return node.then


def _delegate_name(call: Call) -> str:
    return member_name(call.node.properties.struct("delegatereference")).lower()


def _bind(call: Call) -> Pin | None:
    event = call.arg("delegate")
    for target in call.targets():
        if isinstance(target, Ref) and isinstance(event, Delegate):
            bound = call.machine.bindings.setdefault((target, _delegate_name(call)), [])
            if event not in bound:
                bound.append(event)
    return call.node.then


def _broadcast(call: Call) -> Pin | None:
    """Calls all that is bound to an event dispatcher. That of a component may have an event in its actor's graph."""
    machine = call.machine
    name = _delegate_name(call)
    arguments = call.named_args()
    for target in call.targets():
        if not isinstance(target, Ref):
            continue
        for event in list(machine.bindings.get((target, name), ())):
            machine.call(event.owner, event.name, arguments)
        actor_class = machine.class_of(Ref(target.actor)) if target.component else None
        for entry in actor_class.entries() if actor_class else ():
            if (entry.component.lower(), entry.name.lower()) == (target.component, name):
                machine.enter(entry, Ref(target.actor), arguments)
    return call.node.then


def _create_delegate(call: Call) -> Pin | None:
    owner = call.target()
    name = call.node.properties.text("selectedfunctionname")
    return call.give(Delegate(owner, name) if isinstance(owner, Ref) else unknown_of(owner, name))


def _tunnels(call: Call) -> tuple[Node | None, Node | None]:
    """Returns the ways into and out of the graph that a macro's instance or a collapsed node stands for."""
    own = call.node.properties
    ref = own.ref("boundgraph") or own.struct("macrographreference").ref("macrograph")
    if ref is None:
        return None, None
    graph = ref.target if isinstance(ref.target, Export) else call.machine.library.content.find(ref.text)
    return call.machine.library.graphs_of(graph.package).tunnels_of(graph)


def _inner_frame(call: Call) -> Frame:
    """Returns the frame in which the graph behind a node runs. A collapsed graph shares that of the node."""
    if call.node.kind == "Composite":
        return call.frame
    if call.node not in call.frame.memory:
        call.frame.memory[call.node] = Frame(call.frame.owner, call)
    frame: Frame = call.frame.memory[call.node]
    return frame


def _go_inside(call: Call) -> Pin | None:
    """Runs the graph behind a node. If only a value of the node is wanted, takes it from the graph's way out."""
    way_in, way_out = _tunnels(call)
    frame = _inner_frame(call)
    if call.wanted is None:
        if way_in:
            call.machine.follow(way_in, way_in.pin(call.entered, is_output=True), frame)
    elif way_out:
        call.frame.outputs[call.wanted] = Call(call.machine, way_out, frame).arg(call.wanted.word)
    return None


def _tunnel(call: Call) -> Pin | None:
    """Leaves an inner graph by the like-named exit of its node, or takes a value from the like-named input."""
    graph = call.node.export.outer
    outer = call.frame.instance
    if graph and graph.outer and (holder := call.node.graphs.node(graph.outer.index)).kind == "Composite":
        outer = Call(call.machine, holder, call.frame)
    if outer and call.wanted:
        call.frame.outputs[call.wanted] = outer.arg(call.wanted.word)
    elif outer:
        outer.follow(call.entered)
    return None


def _worked_out(name: str, call: Call) -> Pin | None:
    return call.give(work_out(FUNCTIONS[name], call.args(), name))


def _make_array(call: Call) -> Pin | None:
    items = call.args()
    return call.give(Array(tuple(items)) if len(items) <= LONGEST_ARRAY else Unknown("a long array"))


NODES: dict[str, Handler] = {
    "IfThenElse": _branch,
    "ExecutionSequence": _sequence,
    "MultiGate": _multi_gate,
    **dict.fromkeys(("SwitchEnum", "SwitchInteger", "SwitchName", "SwitchString"), _switch),
    "Select": _select,
    "Knot": lambda call: call.give(call.first_arg()) if call.node.is_pure else call.node.then,
    "DynamicCast": _cast,
    "Self": lambda call: call.give(call.frame.owner),
    "VariableGet": _get,
    "VariableSet": _set,
    "TemporaryVariable": _temporary,
    "AssignmentStatement": _assign,
    "FunctionResult": _return,
    "Timeline": timeline_node,
    "Composite": _go_inside,
    "Tunnel": _tunnel,
    **dict.fromkeys(("AddDelegate", "AssignDelegate"), _bind),
    "CallDelegate": _broadcast,
    "CreateDelegate": _create_delegate,
    "MakeStruct": make_struct,
    "BreakStruct": break_struct,
    "MakeArray": _make_array,
    "GetArrayItem": partial(_worked_out, "Array_Get"),
    "EnumEquality": lambda call: call.give(are_equal(call.arg("a"), call.arg("b"))),
    "EnumInequality": partial(_worked_out, "NotEqual"),
    "EnumLiteral": lambda call: call.give(call.first_arg()),
}
"""By the node's class, after `K2Node_`."""


def handler_of(node: Node) -> Handler:
    """Returns the function that does what a node does."""
    if node.handler is None:
        node.handler = _look_up_handler(node)
    return node.handler


def _look_up_handler(node: Node) -> Handler:
    if node.kind in NODES:
        return NODES[node.kind]
    if node.kind == "MacroInstance":
        return MACROS.get(node.title, _not_modelled) if node.is_an_engine_macro else _go_inside
    if not node.function:
        return _not_modelled
    if node.function_class and is_the_engines(node.function_class) and node.kind != "CallParentFunction":
        return engine_function(node.function) or passed_over
    return _call
