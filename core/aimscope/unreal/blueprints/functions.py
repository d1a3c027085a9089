"""The engine's functions that need more than their arguments. To add one, add an entry to FUNCTIONS."""

from collections.abc import Callable
from functools import lru_cache, partial

from aimscope.unreal.blueprints.arithmetic import function_named, work_out
from aimscope.unreal.blueprints.conditions import Conditions, source_of
from aimscope.unreal.blueprints.machine import Call, Change, Handler
from aimscope.unreal.blueprints.motion import motion_named, move_component_to
from aimscope.unreal.blueprints.pins import Pin
from aimscope.unreal.blueprints.playback import TIMELINE_FUNCTIONS
from aimscope.unreal.blueprints.poses import PARTS
from aimscope.unreal.blueprints.surroundings import Topic
from aimscope.unreal.blueprints.values import (
    FRAME_RATE,
    LONGEST_ARRAY,
    PLAYER,
    Array,
    Asset,
    Delegate,
    Ref,
    Unknown,
    Value,
    are_equal,
    field_of,
    is_number,
    struct_of,
    unknown_of,
)

DESTROYED, HIDDEN, PASSABLE, CARRIED = "destroyed", "hidden", "passable", "carried"


def passed_over(call: Call) -> Pin | None:
    """Does nothing, as for a sound or a widget. Whatever the node gives is not known."""
    return call.node.then


def _of_values(function: Callable[..., Value], call: Call) -> Pin | None:
    result = work_out(function, call.args(), call.node.title)
    is_whole = any(pin.type.category in ("int", "int64") for pin in call.node.outputs[:1])
    return call.give(int(result) if is_whole and is_number(result) else result)


def make_struct(call: Call) -> Pin | None:
    """Gives the struct whose fields are the node's inputs."""
    kind = call.node.outputs[0].type.kind if call.node.outputs else ""
    return call.give(struct_of(kind, call.named_args()))


def break_struct(call: Call) -> Pin | None:
    """Gives each field of a struct."""
    struct = call.first_arg()
    return call.give(*(field_of(struct, pin.name.lower()) for pin in call.node.outputs))


def _logic(deciding: bool, call: Call) -> Pin | None:
    """Does AND or OR. One input with the `deciding` value settles it, even if others are not known."""
    values = call.args()
    if any(value is deciding for value in values):
        return call.give(deciding)
    return call.give(next((value for value in values if isinstance(value, Unknown)), not deciding))


def _select(call: Call) -> Pin | None:
    """Does SelectFloat and its like. If the choice is not known, it is a fork."""
    picks_a = call.arg("bpicka", call.arg("bselecta"))
    way = int(not picks_a)
    if not isinstance(picks_a, bool):
        way = call.machine.choose(call.node, None, Conditions(call.node, call.node.pin("bpicka")))
    return call.give(call.arg("ab"[way]))


def _approach(call: Call) -> Pin | None:
    """Does FInterpTo and its like, which arrive only if they are called on every frame."""
    return call.give(call.arg("target") if call.machine.is_repeating else FRAME_RATE)


def is_valid(value: Value) -> bool:
    """Tells whether an object is there. One that is not known, such as the player, is taken to be."""
    return value is not None


def write_back(call: Call, value: Value) -> None:
    """Sets the variable that is wired to a node's first input, which the node takes by reference."""
    if not call.node.arguments:
        return
    node, pin = source_of(call.node, call.node.arguments[0])
    if node.kind == "TemporaryVariable":
        call.frame.memory[node] = value
    elif node.kind == "VariableGet" and node.is_local:
        call.frame.locals[pin.name.lower()] = value
    elif node.kind == "VariableGet" and isinstance(owner := Call(call.machine, node, call.frame).target(), Ref):
        call.machine.set_variable(owner, pin.name, value)


def _add_to_array(call: Call) -> Pin | None:
    array = call.first_arg()
    if isinstance(array, Array) and len(array.items) < LONGEST_ARRAY:
        write_back(call, Array((*array.items, call.arg("newitem"))))
        return call.give(len(array.items))
    return _spoil_container(call)


def _clear_array(call: Call) -> Pin | None:
    write_back(call, Array())
    return call.node.then


def _spoil_container(call: Call) -> Pin | None:
    """Does a function of an array, a set or a map that is not modelled, and so may leave anything in it."""
    if not call.node.is_pure:
        write_back(call, Unknown(call.node.title))
    return call.node.then


def _contains(items: Value, wanted: Value, name: str) -> Value:
    if not isinstance(items, Array):
        return unknown_of(items, name)
    results = [are_equal(item, wanted) for item in items.items]
    return True in results or next(filter(None, results), False)


def _delay(call: Call) -> Pin | None:
    """Goes on after a time. While it waits, it takes no notice of being started again."""

    def go_on() -> None:
        call.frame.memory[call.node] = False
        call.machine.follow(call.node, call.node.then, call.frame)

    if not call.frame.memory.get(call.node):
        call.frame.memory[call.node] = True
        seconds = call.arg("duration")
        call.machine.later(seconds if is_number(seconds) else 0.0, go_on)
    return None


def _set_timer(call: Call) -> Pin | None:
    """Calls an event after a time. One that loops counts as called on every frame."""
    machine = call.machine
    event = call.arg("delegate")
    name = call.arg("functionname")
    if isinstance(name, str):
        owner = call.arg("object") or call.frame.owner
        event = Delegate(owner, name) if isinstance(owner, Ref) else None
    if isinstance(event, Delegate):

        def fire() -> None:
            machine.call(event.owner, event.name, {})

        seconds = call.arg("time")
        action = partial(machine.on_every_frame, fire) if call.arg("blooping") is True else fire
        machine.later(seconds if is_number(seconds) else 0.0, action)
    return call.node.then


def _change(kind: str, when: tuple[Value, ...], call: Call) -> Pin | None:
    """Notes a change to the node's targets, if its first input is among the values `when`, or if there are none."""
    if not call.machine.is_resting and (not when or call.first_arg() in when):
        call.machine.changes += [Change(target, kind) for target in call.targets() if isinstance(target, Ref)]
    return call.node.then


def _attach(call: Call) -> Pin | None:
    """Notes that something is carried, unless it is attached to a placed actor. Its pose is then not known."""
    parent = call.first_arg()
    for target in call.targets():
        if spot := call.machine.poses.spot_of(target):
            if isinstance(parent, Unknown) and not call.machine.is_resting:
                call.machine.changes.append(Change(spot, CARRIED))
            for part in PARTS[:2]:
                call.machine.set_pose(spot, part, Unknown("what it is attached to"))
    return call.node.then


def _doubted(clause: str, call: Call) -> Pin | None:
    call.machine.doubt(clause)
    return call.node.then


def _actors_of_a_class(call: Call) -> Value:
    wanted = call.arg("actorclass")
    if not isinstance(wanted, Asset):
        return unknown_of(wanted, call.node.title)
    found = call.machine.surroundings.ask(Topic.ACTORS_OF_A_CLASS, Ref(), wanted.path.rpartition(".")[2])
    # The game may spawn one, or another map may hold it.
    return Unknown(f"the actors of {wanted.path.rpartition('.')[2]}") if found == Array() else found


def _only_actor_of_a_class(call: Call) -> Pin | None:
    found = _actors_of_a_class(call)
    is_single = isinstance(found, Array) and len(found.items) == 1
    return call.give(found.items[0] if is_single else unknown_of(found, "which actor is found first"))


def _owner(call: Call) -> Pin | None:
    target = call.target()
    return call.give(Ref(target.actor) if isinstance(target, Ref) and target.component else Unknown("its owner"))


def _root(call: Call) -> Pin | None:
    target = call.target()
    if not isinstance(target, Ref):
        return call.give(target)
    return call.give(Ref(target.actor, next(filter(None, call.machine.poses.layout(target.actor)), "")))


def _giving(value: Value) -> Handler:
    return lambda call: call.give(value)


def _each(names: str, handler: Handler) -> dict[str, Handler]:
    return dict.fromkeys(names.split(), handler)


FUNCTIONS: dict[str, Handler] = {
    **TIMELINE_FUNCTIONS,
    **_each("MakeVector MakeRotator MakeRot MakeTransform", make_struct),
    **_each("BreakVector BreakRotator BreakRot BreakTransform", break_struct),
    **_each("SelectFloat SelectInt SelectVector SelectRotator SelectTransform SelectObject SelectName", _select),
    **_each(
        "FInterpTo VInterpTo RInterpTo TInterpTo FInterpTo_Constant VInterpTo_Constant RInterpTo_Constant", _approach
    ),
    "BooleanAND": partial(_logic, False),
    "BooleanOR": partial(_logic, True),
    "IsValid": lambda call: call.give(is_valid(call.first_arg())),
    **_each("HasAuthority IsServer DoesImplementInterface IsPlayerControlled IsLocallyControlled", _giving(True)),
    **_each("GetPlayerCharacter GetPlayerPawn GetPlayerController", _giving(PLAYER)),
    "GetWorldDeltaSeconds": _giving(FRAME_RATE),
    "GetOwner": _owner,
    "GetRootComponent": _root,
    "GetAllActorsOfClass": lambda call: call.give(_actors_of_a_class(call)),
    "GetActorOfClass": _only_actor_of_a_class,
    "Array_Add": _add_to_array,
    "Array_Clear": _clear_array,
    "Array_Contains": lambda call: call.give(_contains(call.first_arg(), call.arg("itemtofind"), call.node.title)),
    **_each("Delay RetriggerableDelay DelayUntilNextTick DelayUntilNextFrame", _delay),
    **_each("SetTimer SetTimerDelegate", _set_timer),
    "MoveComponentTo": move_component_to,
    **_each("DestroyActor DestroyComponent", partial(_change, DESTROYED, ())),
    **_each("SetActorHiddenInGame SetHiddenInGame", partial(_change, HIDDEN, (True,))),
    "SetActorEnableCollision": partial(_change, PASSABLE, (False,)),
    **_each("SetCollisionEnabled SetCollisionProfileName", partial(_change, PASSABLE, ("nocollision",))),
    **_each("AttachTo AttachToComponent AttachToActor AttachRootComponentTo AttachRootComponentToActor", _attach),
    **_each("SetSimulatePhysics AddImpulse AddForce AddTorqueInDegrees", partial(_doubted, "it moves by physics")),
    **_each("SetAngularOrientationTarget SetLinearPositionTarget", partial(_doubted, "it moves by physics")),
    **_each("PlayAnimation Montage_Play", partial(_doubted, "it plays an animation")),
    "SetStaticMesh": partial(_doubted, "it changes a mesh"),
    "TeleportTo": partial(_doubted, "it teleports something"),
}
"""By the function's name, without any `K2_`."""


@lru_cache(maxsize=4096)
def engine_function(name: str) -> Handler | None:
    """Returns the handler of one of the engine's functions, or None if it is not modelled."""
    name = name.removeprefix("K2_")
    if handler := FUNCTIONS.get(name) or motion_named(name):
        return handler
    if function := function_named(name):
        return partial(_of_values, function)
    return _spoil_container if name.startswith(("Array_", "Set_", "Map_")) else None
