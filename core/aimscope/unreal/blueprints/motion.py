"""The engine's functions that move an actor or a component, or tell where it is."""

import re
from functools import partial

from aimscope.geometry.transforms import IDENTITY, ZERO, Transform, along, axes, relative_to
from aimscope.unreal.blueprints.arithmetic import composed_rotators, turned
from aimscope.unreal.blueprints.machine import Call, Handler, Machine
from aimscope.unreal.blueprints.pins import Pin
from aimscope.unreal.blueprints.poses import PARTS, spelled_near
from aimscope.unreal.blueprints.values import (
    FRAME_RATE,
    Ref,
    Unknown,
    Value,
    field_of,
    is_number,
    is_triple,
    unknown_of,
)

_MOVING = re.compile(
    r"(Set|Add)(?:Actor)?(Relative|World|Local|)(LocationAndRotation|Location|Offset|Rotation|Transform|Scale3D)"
)
_TELLING = re.compile(
    r"Get(Actor|Component|Relative|)(Location|Rotation|Scale3D|Scale|Transform|ToWorld|(?:Forward|Right|Up)Vector)"
)
_PARTS_IN = {
    "Location": ("location",),
    "Offset": ("location",),
    "Rotation": ("rotation",),
    "Scale3D": ("scale",),
    "Scale": ("scale",),
    "LocationAndRotation": ("location", "rotation"),
}
_AXES = ("ForwardVector", "RightVector", "UpVector")


def world_part(machine: Machine, spot: Ref, part: str) -> Value:
    """Returns the location, the rotation or the scale of a component in the world."""
    if machine.poses.parent_frame(spot) is IDENTITY:  # The other parts are then not asked for.
        return machine.poses.get(spot, part)
    return field_of(machine.poses.world(spot), part)


def _under_the_parent(machine: Machine, spot: Ref, part: str, in_the_world: Value) -> Value:
    """Returns one part of a world transform as a component's parent sees it."""
    frame = machine.poses.parent_frame(spot)
    if isinstance(frame, Unknown):
        return frame
    if frame is IDENTITY or not is_triple(in_the_world):
        return in_the_world
    return getattr(relative_to(frame, IDENTITY._replace(**{part: in_the_world})), part)


def _added(machine: Machine, spot: Ref, part: str, space: str, amount: Value) -> Value:
    """Returns one part of a component's pose after an amount is added to it, as its parent sees it."""
    if amount == ZERO:
        return machine.poses.get(spot, part)
    if machine.is_repeating:
        return FRAME_RATE
    present = world_part(machine, spot, part) if space == "World" else machine.poses.get(spot, part)
    if not (is_triple(present) and is_triple(amount)):
        return present if isinstance(present, Unknown) else unknown_of(amount, "an offset")
    if part == "rotation":
        total = composed_rotators(amount, present) if space == "Local" else composed_rotators(present, amount)
    elif space == "Local":
        rotation = machine.poses.get(spot, "rotation")
        total = along(present, turned(amount, rotation)) if is_triple(rotation) else rotation
    else:
        total = along(present, amount)
    return _under_the_parent(machine, spot, part, total) if space == "World" else total


def _put(machine: Machine, spot: Ref, part: str, value: Value) -> None:
    """Sets one part of a pose. A rotation is spelled so that it goes on from the present one."""
    if part == "rotation" and is_triple(value) and is_triple(present := machine.poses.get(spot, part)):
        value = spelled_near(value, present)
    machine.set_pose(spot, part, value)


def _spots(call: Call, targets: list[Value]) -> list[Ref]:
    """Returns those of some targets that have a pose, and notes a doubt for each that is not known."""
    spots = []
    for target in targets:
        if spot := call.machine.poses.spot_of(target):
            call.machine.begin(spot.actor)
            spots.append(spot)
        elif target is not None:
            call.machine.doubt(f"what it moves depends on {unknown_of(target, 'something not in the map').cause}")
    return spots


def _move(verb: str, space: str, what: str, call: Call) -> Pin | None:
    """Does one of the functions such as SetRelativeLocation and AddActorLocalRotation."""
    machine = call.machine
    if what == "Transform":
        transform = call.first_arg()
        values = {part: field_of(transform, part) for part in (PARTS if verb == "Set" else PARTS[:2])}
    else:
        values = dict(zip(_PARTS_IN[what], call.args(), strict=False))
    for spot in _spots(call, call.targets()):
        for part, value in values.items():
            if verb == "Add":
                machine.set_pose(spot, part, _added(machine, spot, part, space, value))
            else:
                _put(
                    machine, spot, part, value if space == "Relative" else _under_the_parent(machine, spot, part, value)
                )
    return call.give(True)


def pose_part(call: Call, part: str, *, is_relative: bool) -> Value:
    """Returns the location, the rotation or the scale of a node's target."""
    target = call.target()
    spot = call.machine.poses.spot_of(target)
    if spot is None:
        return unknown_of(target, call.node.title)
    call.machine.begin(spot.actor)
    return call.machine.poses.get(spot, part) if is_relative else world_part(call.machine, spot, part)


def _tell(space: str, what: str, call: Call) -> Pin | None:
    """Does one of the functions such as GetActorLocation and GetRelativeTransform."""
    read = partial(pose_part, call, is_relative=space == "Relative")
    if what in _AXES:
        rotation = call.first_arg() if call.node.arguments else read("rotation")
        return call.give(axes(rotation)[_AXES.index(what)] if is_triple(rotation) else unknown_of(rotation, what))
    if what in _PARTS_IN:
        return call.give(read(_PARTS_IN[what][0]))
    parts = list(map(read, PARTS))
    return call.give(next((part for part in parts if isinstance(part, Unknown)), None) or Transform(*parts))


def move_component_to(call: Call) -> Pin | None:
    """Does the latent node Move Component To, whose exit fires when the component has arrived."""
    machine = call.machine
    if call.entered in ("stop", "return"):
        return None
    goal = {"location": call.arg("targetrelativelocation"), "rotation": call.arg("targetrelativerotation")}
    put = _put if call.arg("bforceshortestrotationpath") is True else Machine.set_pose
    seconds = call.arg("overtime")
    spots = _spots(call, [call.arg("component")])
    for spot in spots:
        machine.set_pose(spot, "location", machine.poses.get(spot, "location"))  # The motion starts now.

    def arrive() -> None:
        for spot in spots:
            for part, value in goal.items():
                put(machine, spot, part, value)
        machine.follow(call.node, call.node.then, call.frame)

    machine.later(seconds if is_number(seconds) else 0.0, arrive)
    return None


def motion_named(name: str) -> Handler | None:
    """Returns the handler of the function that moves something or tells where it is, or None for any other name."""
    if found := _MOVING.fullmatch(name):
        verb, space, what = found.groups()
        if space or "Actor" in name:
            return partial(_move, verb, space or "World", what)
    if found := _TELLING.fullmatch(name):
        return partial(_tell, found[1], found[2])
    return None
