"""How the player's own graphs pick: the trace that leads to a use, with its length, its radius and its channel."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from aimscope.geometry.transforms import IDENTITY, ZERO
from aimscope.scene.definitions.profiles import CAMERA
from aimscope.scene.engine_classes import is_the_engines
from aimscope.unreal.actors.collision import GameChannel
from aimscope.unreal.actors.placed import PlacedActor
from aimscope.unreal.blueprints.classes import BlueprintClass, Library, short_name
from aimscope.unreal.blueprints.graphs import Node
from aimscope.unreal.blueprints.machine import Budget, Call, Frame, Handler, Machine, RunawayError
from aimscope.unreal.blueprints.nodes import handler_of
from aimscope.unreal.blueprints.pins import Pin
from aimscope.unreal.blueprints.signs import has_a_use_word, signs_of
from aimscope.unreal.blueprints.surroundings import MapActors, Surroundings
from aimscope.unreal.blueprints.values import Array, Ref, Value, is_number, is_triple
from aimscope.unreal.blueprints.variables import SavedValues, ScriptedComponent
from aimscope.unreal.package.faults import READ_FAULTS

_TRACE = re.compile(r"(?:Line|Sphere)Trace(?:Single|Multi)(?:_NEW|ForObjects|ByChannel)?")
_MAY_TRACE = re.compile(r"(?:line|sphere)trace")
_TAKES_INPUT = re.compile(r"k2node_(?:enhanced)?input")
_JUMPS = re.compile(r"\n(?:jump|launchcharacter)(?:\n|$)")
_OVERLAPS = re.compile(r"getoverlappingactors|(?:sphere|box|capsule)overlapactors")
_OF_SOMETHING_ELSE = re.compile(r"attack|fire|shoot|damage|foot|blur|weapon|melee|mantle|ledge|ground", re.IGNORECASE)
_LOCATION = re.compile(r"Get(?:Actor|Component|Camera|Socket|PawnView)Location")
_ROTATION = re.compile(r"Get(?:Actor|Component|Camera|Socket|Control|BaseAim|View)Rotation")
_AXES = {"Forward": (1.0, 0.0, 0.0), "Right": (0.0, 1.0, 0.0), "Up": (0.0, 0.0, 1.0)}
_OBJECT_QUERIES = ("WorldStatic", "WorldDynamic", "Pawn", "PhysicsBody", "Vehicle", "Destructible")
_USUAL_KEYS = ("E", "F")
_MOST_NODES_FOLLOWED = 200
_LEAST_SHARE_AHEAD = 0.9
_LONGEST_TRACE = 100_000.0


class PlayerTrace(NamedTuple):
    """The trace by which the player picks. Its `length` is None if that could not be worked out."""

    holder: str
    """The name of the class whose graph has it."""
    length: float | None
    radius: float
    channel: str
    """Empty if it could not be worked out."""
    leads_to: tuple[str, ...]
    """The names of the classes that its hit is cast to, and of the interfaces that are called on it."""


class Picking(NamedTuple):
    """What the player's graphs show of how things are picked."""

    trace: PlayerTrace | None = None
    uses_overlaps: bool = False
    has_cpp: bool = False
    """Whether any of the player's classes is in C++ or cannot be read, so that a trace may be hidden there."""
    is_alis: bool = False
    never_jumps: bool = False
    """Whether the player's graphs take its input, and nothing in them makes it jump."""


def _from_the_origin(node: Node) -> Handler:
    """Returns a node's handler, but for one that puts every viewpoint at the origin, looking along X."""
    name = node.function.removeprefix("K2_")
    values: tuple[Value, ...] = ()
    if _LOCATION.fullmatch(name) or _ROTATION.fullmatch(name):
        values = (ZERO,)
    elif name in ("GetActorEyesViewPoint", "GetPlayerViewPoint"):
        values = (ZERO, ZERO)
    elif name in ("GetComponentToWorld", "GetTransform", "GetSocketTransform"):
        values = (IDENTITY,)
    elif found := re.fullmatch(r"Get(?:Actor)?(Forward|Right|Up)Vector", name):
        values = (_AXES[found[1]],)
    return (lambda call: call.give(*values)) if values else handler_of(node)


def _linked(node: Node, pins: Iterable[Pin]) -> list[Node]:
    return [node.graphs.pin(link)[0] for pin in pins for link in pin.links]


def _spread(start: Node, neighbours: Callable[[Node], list[Node]]) -> list[Node]:
    """Returns a node and those that `neighbours` leads to from it, the nearest first."""
    found = {start: None}
    listed = [start]
    for node in listed:  # It grows meanwhile.
        for neighbour in neighbours(node):
            if neighbour not in found and len(listed) < _MOST_NODES_FOLLOWED:
                found[neighbour] = None
                listed.append(neighbour)
    return listed


def _before(node: Node) -> list[Node]:
    """Returns the first node from which the flow comes to a node, if there is one."""
    return _linked(node, [pin for pin in node.pins if pin.type.category == "exec" and not pin.is_output])[:1]


def _callers_of(entry: Node, holder: BlueprintClass) -> list[Node]:
    """Returns the nodes of a class that call one of its events or functions."""
    return [node for graphs in holder.graphs for node in graphs.every_node() if node.function == entry.name]


def _around_the_hit(trace: Node, entry: Node, holder: BlueprintClass) -> list[Node]:
    """Returns the nodes that run after a trace or take its results, in its own graph and in those that call it."""
    callers = _callers_of(entry, holder)

    def after(node: Node) -> list[Node]:
        following = _linked(node, [pin for pin in node.all_pins.values() if pin.is_output])
        called = holder.function(node.function) if node.function and not node.function_class else None
        return [*following, *([called] if called and called is not entry else []), *(callers if node is trace else ())]

    return _spread(trace, after)


def _classes_met(nodes: list[Node], library: Library) -> Iterator[tuple[str, bool]]:
    """Yields the name of each class that some nodes cast to or send a message by, and whether it is surely for use."""
    for node in nodes:
        interface = node.pin("interface") if node.function == "DoesImplementInterface" else None
        if interface and interface.default_object:
            yield short_name(interface.default_object.text), has_a_use_word(interface.default_object.path[-1])
        elif node.kind == "Message" and not _OF_SOMETHING_ELSE.search(node.function):
            name = short_name(node.function_class)
            yield name, has_a_use_word(name) or has_a_use_word(node.function)
        elif node.kind == "DynamicCast" and not is_the_engines(path := node.properties.path("targettype")):
            target = library.class_at(path)
            if target.is_a_prop:
                yield target.name, has_a_use_word(target.name) or any(signs_of(target))


def _channel_of(call: Call, game_channels: Sequence[GameChannel]) -> str:
    """Returns the trace channel or the object types of a trace's node, or "" if they are not known."""
    is_for_traces = call.node.pin("objecttypes") is None
    names = ["Visibility", CAMERA] if is_for_traces else list(_OBJECT_QUERIES)
    names += [channel.name for channel in game_channels if channel.is_for_traces == is_for_traces]
    queries = Array((call.arg("tracechannel", 0),)) if is_for_traces else call.arg("objecttypes")
    found = []
    for query in queries.items if isinstance(queries, Array) else ():
        number = re.fullmatch(r"(?:tracetype|objecttype)query(\d\d?)", query) if isinstance(query, str) else None
        index = int(number[1]) - 1 if number else query
        if not (isinstance(index, int) and 0 <= index < len(names)):
            return ""
        found.append(names[index])
    return ",".join(dict.fromkeys(found))


def _run_up_to(way: list[Node], holder: BlueprintClass, owner: Ref, player: PlacedActor, library: Library) -> Call:
    """Runs the variable writes on the `way` to a trace, which lists the trace first, and returns its Call."""
    machine = Machine(library, Surroundings(MapActors([player]), player), _from_the_origin, Budget())
    machine.begun[""] = None
    frame = Frame(owner)
    frame.local_defaults = way[-1].local_defaults
    if callers := _callers_of(way[-1], holder):
        arguments = Call(machine, callers[0], Frame(owner)).named_args()
        frame.locals.update(arguments)
        Call(machine, way[-1], frame).give_named(arguments)
    for node in reversed(way):
        if node.kind == "VariableSet" or node.function in ("GetActorEyesViewPoint", "GetPlayerViewPoint"):
            _from_the_origin(node)(Call(machine, node, frame))
    return Call(machine, way[0], frame)


def _measured(call: Call) -> tuple[float | None, float]:
    """Returns the length and the radius of a trace. A ray of no length is aimed in play, and gives None."""
    start, end, radius = call.arg("start"), call.arg("end"), call.arg("radius", 0.0)
    if not (is_triple(start) and is_triple(end) and is_number(radius) and 0 <= radius <= _LONGEST_TRACE):
        return None, 0.0
    length = math.dist(start, end)
    if length > _LONGEST_TRACE or not (length or radius):
        return None, 0.0
    # One that starts ahead of the camera reaches as far as its end.
    return round(max(length, end[0]), 2), round(float(radius), 2)


def _goes_another_way(call: Call) -> bool:
    """Tells whether a trace is known not to follow the view, as one that looks for the floor does not."""
    start, end = call.arg("start"), call.arg("end")
    return is_triple(start) and is_triple(end) and end[0] - start[0] < _LEAST_SHARE_AHEAD * math.dist(start, end)


def _traces_in(
    holder: BlueprintClass, owner: Ref, player: PlacedActor, library: Library, game_channels: Sequence[GameChannel]
) -> Iterator[tuple[int, PlayerTrace]]:
    """Yields each trace in a class's graphs that seems to pick, after a number that is higher the surer that is."""
    for graphs in holder.graphs:
        for node in graphs.every_node():
            if not _TRACE.fullmatch(node.function):
                continue
            way = _spread(node, _before)
            entry = way[-1]
            if not entry.name or _OF_SOMETHING_ELSE.search(entry.name):
                continue
            met = list(_classes_met(_around_the_hit(node, entry, holder), library))
            starts = [entry, *(_spread(caller, _before)[-1] for caller in _callers_of(entry, holder))]
            is_named_so = any(has_a_use_word(start.name) or start.name in _USUAL_KEYS for start in starts)
            sureness = 2 * any(is_for_use for _, is_for_use in met) + is_named_so
            if not (sureness or (met and any(start.is_an_input for start in starts))):
                continue
            call = _run_up_to(way, holder, owner, player, library)
            if _goes_another_way(call):
                continue
            leads_to = tuple(dict.fromkeys(name for name, _ in met))
            yield sureness, PlayerTrace(holder.name, *_measured(call), _channel_of(call, game_channels), leads_to)


def read_picking(class_paths: Iterable[str], library: Library, game_channels: Sequence[GameChannel]) -> Picking:
    """Looks for the way of picking in the graphs of the player's pawn and controller, and of their components."""
    found: list[tuple[int, PlayerTrace]] = []
    holders: list[BlueprintClass] = []
    is_damaged = False
    for path in class_paths:
        info = library.class_at(path).info
        try:
            natives = [(child.name, child.class_path) for default in info.defaults for child in default.children]
        except READ_FAULTS:
            natives = []
            is_damaged = True
        components = [*natives, *((node.name, node.class_path) for node in info.nodes.values())]
        scripted = tuple(ScriptedComponent(name, kind, ()) for name, kind in components if not is_the_engines(kind))
        player = PlacedActor(
            "Player", "Player", info.names, IDENTITY, (), class_path=path, saved=SavedValues((), scripted)
        )
        for name, class_path, _ in (ScriptedComponent("", path, ()), *scripted):
            holder = library.class_at(class_path)
            holders.append(holder)
            try:
                if holder.mentions(_MAY_TRACE):
                    found += _traces_in(holder, Ref("", name.lower()), player, library, game_channels)
            except (*READ_FAULTS, RunawayError, RecursionError):
                is_damaged = True

    def any_mentions(pattern: re.Pattern[str]) -> bool:
        return any(holder.mentions(pattern) for holder in holders)

    has_cpp = is_damaged or any(holder.cpp_name or holder.info.gap for holder in holders)
    never_jumps = not has_cpp and any_mentions(_TAKES_INPUT) and not any_mentions(_JUMPS)
    picking = Picking(None, any_mentions(_OVERLAPS), has_cpp, never_jumps=never_jumps)
    best = max(found, key=lambda entry: (entry[0], entry[1].length is not None), default=None)
    if best is None:
        return picking
    leads_to = tuple(dict.fromkeys(name for _, trace in found for name in trace.leads_to))
    return picking._replace(trace=best[1]._replace(leads_to=leads_to))
