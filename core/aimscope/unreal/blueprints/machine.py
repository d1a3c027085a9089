"""The interpreter's core: it follows the flow of a graph, and works out the values of pins.

What each node does is in the tables of `nodes`. A run changes nothing outside its Machine, and is bounded in steps,
depth and memory.
"""

import heapq
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from aimscope.unreal.blueprints.classes import BlueprintClass, Library
from aimscope.unreal.blueprints.graphs import Graphs, Node
from aimscope.unreal.blueprints.pins import Pin
from aimscope.unreal.blueprints.poses import Poses
from aimscope.unreal.blueprints.surroundings import Surroundings, Topic
from aimscope.unreal.blueprints.values import (
    FRAME_RATE,
    Array,
    Asset,
    Delegate,
    Ref,
    Struct,
    Unknown,
    Value,
    field_of,
    parse_default,
    struct_of,
    zero_of,
)

MOST_STEPS = 60_000
_DEEPEST_CALL = 12
_DEEPEST_NESTING = 100
"""Of pure nodes, sequences, loops and calls together. It keeps a run well within Python's own stack."""
_MOST_QUEUED_EVENTS = 60


class RunawayError(Exception):
    """A graph that does not come to an end. The message completes a sentence that starts with "Its graph"."""


class Budget:
    """The steps that are left to one run."""

    def __init__(self) -> None:
        self.left = MOST_STEPS

    def spend(self, steps: int = 1) -> None:
        """Takes some steps from the budget. Raises RunawayError once it is used up."""
        self.left -= steps
        if self.left < 0:
            raise RunawayError(f"does not end within {MOST_STEPS:,} steps")


class Frame:
    """The values of one event graph, of one call of a function, or of one instance of a macro."""

    def __init__(self, owner: Ref, instance: "Call | None" = None) -> None:
        self.owner = owner
        self.instance = instance
        """For a macro, the node that stands for it, in its own frame."""
        self.outputs: dict[Pin, Value] = {}
        self.locals: dict[str, Value] = instance.frame.locals if instance else {}
        self.local_defaults: Mapping[str, str] = instance.frame.local_defaults if instance else {}
        self.memory: dict[Node, Any] = {}
        """What each macro or latent node remembers."""
        self.results: dict[str, Value] | None = None
        """What the function returned, once it has."""


class Fork(NamedTuple):
    """A place where a run went one of several ways."""

    node: Node
    way: int
    conditions: Sequence[str]
    """For each way, words that say when it is taken."""
    is_known: bool


class Change(NamedTuple):
    """Something that a use did to an object, beyond moving it."""

    target: Ref
    kind: str


Handler: TypeAlias = Callable[["Call"], Pin | None]
"""Does what a node does, and returns the pin by which the flow goes on."""


class Call:
    """One node as it is run: its arguments, its results and its exits. Pins are named in lower case without spaces."""

    __slots__ = ("entered", "frame", "machine", "node", "wanted")

    def __init__(
        self, machine: "Machine", node: Node, frame: Frame, entered: str = "", wanted: Pin | None = None
    ) -> None:
        self.machine = machine
        self.node = node
        self.frame = frame
        self.entered = entered
        """The name of the pin by which the flow came in."""
        self.wanted = wanted
        """The output that the node is worked out for, if the flow did not come to it."""

    def arg(self, name: str, default: Value = None) -> Value:
        """Returns the value of an input, or `default` if the node has no such pin."""
        pin = self.node.pin(name)
        return self.machine.value(self.node, pin, self.frame) if pin else default

    def named_args(self) -> dict[str, Value]:
        """Returns the value of each input but the target, in their order, by its name in lower case."""
        return {pin.name.lower(): self.machine.value(self.node, pin, self.frame) for pin in self.node.arguments}

    def args(self) -> list[Value]:
        """Returns the value of each input but the target, in their order."""
        return [self.machine.value(self.node, pin, self.frame) for pin in self.node.arguments]

    def first_arg(self) -> Value:
        """Returns the value of the first input that is not the target, without working out the others."""
        pins = self.node.arguments
        return self.machine.value(self.node, pins[0], self.frame) if pins else Unknown(self.node.title)

    def targets(self) -> list[Value]:
        """Returns the objects that the node acts on: all that are wired to its target pin, or else its own."""
        pin = self.node.pin("self")
        if pin is None or not pin.links:
            return [self.frame.owner]
        found: list[Value] = []
        for link in pin.links:
            target = self.machine.output(*self.node.graphs.pin(link), self.frame)
            found += target.items if isinstance(target, Array) else [target]
        self.machine.budget.spend(len(found))
        return found

    def target(self) -> Value:
        """Returns the first of the objects that the node acts on, or None."""
        targets = self.targets()
        return targets[0] if targets else None

    def give(self, *values: Value) -> Pin | None:
        """Sets the node's first outputs, in their order, and returns the pin by which the flow usually goes on."""
        self.frame.outputs.update(zip(self.node.outputs, values, strict=False))
        return self.node.then

    def give_named(self, values: Mapping[str, Value]) -> Pin | None:
        """Sets the outputs whose names in lower case are among `values`, and returns the usual exit."""
        for pin in self.node.outputs:
            if pin.name.lower() in values:
                self.frame.outputs[pin] = values[pin.name.lower()]
        return self.node.then

    def exit(self, name: str) -> Pin | None:
        """Returns the exit that has a name, or None."""
        return self.node.pin(name, is_output=True)

    def follow(self, name: str) -> None:
        """Runs all that is wired to an exit, and comes back."""
        self.machine.follow(self.node, self.exit(name), self.frame)


class _Mode:
    """Some of a Machine's flags, which hold for a `with` block."""

    __slots__ = ("_flags", "_machine")

    def __init__(self, machine: "Machine", flags: dict[str, bool]) -> None:
        self._machine = machine
        self._flags = flags

    def _swap(self, *_: object) -> None:
        for name, value in self._flags.items():
            self._flags[name] = getattr(self._machine, name)
            setattr(self._machine, name, value)

    __enter__ = __exit__ = _swap


class Machine:
    """One run. `turns` has the way to go at some forks, whatever their values say."""

    def __init__(
        self,
        library: Library,
        surroundings: Surroundings,
        handler_of: Callable[[Node], Handler],
        budget: Budget,
        turns: Mapping[Node, int] | None = None,
    ) -> None:
        self.library = library
        self.surroundings = surroundings
        self.budget = budget
        self.poses = Poses(surroundings)
        self.forks: dict[Node, Fork] = {}
        self.changes: list[Change] = []
        self.doubts: list[str] = []
        """A clause for each thing that the use does, and whose effect is not known."""
        self.bindings: dict[tuple[Ref, str], list[Delegate]] = {}
        self.timelines: dict[Ref, Any] = {}
        self.seconds = 0.0
        self.is_resting = True
        """Whether what runs now would also run if nothing were used."""
        self.is_repeating = False
        """Whether what runs now runs on every frame."""
        self.is_endless = False
        """Whether what runs now is driven by a timeline that loops."""
        self.is_reversed = False
        """Whether the use has played a timeline backwards before any other."""
        self.begun: dict[str, None] = {}
        self._handler_of = handler_of
        self._turns = turns or {}
        self._variables: dict[tuple[Ref, str], Value] = {}
        self._unset: dict[tuple[Ref, Pin], Value] = {}
        """What each pin has read of a variable that the run had not set."""
        self._classes: dict[Ref, BlueprintClass | None] = {}
        self._objects: dict[str, list[Ref]] = {}
        self._frames: dict[Ref, Frame] = {}
        self._queue: list[tuple[float, int, bool, bool, Callable[[], None]]] = []
        self._order = count()
        self._nesting = 0
        self._calls = 0

    def _nest(self) -> None:
        self._nesting += 1
        self.budget.spend()
        if self._nesting > _DEEPEST_NESTING:
            raise RunawayError("leads round in a circle")

    def mode(self, **flags: bool) -> "_Mode":
        """Sets some of the flags `is_resting`, `is_repeating` and `is_endless` for a `with` block."""
        return _Mode(self, flags)

    def follow(self, node: Node, exit_pin: Pin | None, frame: Frame) -> None:
        """Runs the nodes that are wired to an exit of a node, to the end of the flow."""
        self._nest()
        while exit_pin and exit_pin.links and frame.results is None:
            self.budget.spend()
            node, entered = node.graphs.pin(exit_pin.links[0])
            call = Call(self, node, frame, entered.word)
            exit_pin = node.then if node.is_disabled else self._handler_of(node)(call)
        self._nesting -= 1

    def value(self, node: Node, pin: Pin, frame: Frame) -> Value:
        """Returns the value of an input pin: from its link, from its parts, or else from its default."""
        if pin.links:
            return self.output(*node.graphs.pin(pin.links[0]), frame)
        if pin.parts:
            self._nest()
            parts = [node.graphs.pin(key)[1] for key in pin.parts]
            fields = {part.field_in(pin): self.value(node, part, frame) for part in parts}
            self._nesting -= 1
            return struct_of(pin.type.kind, fields)
        if pin.default_object:
            return Asset(pin.default_object.text)
        return parse_default(pin.default, pin.type.category, pin.type.kind, is_container=pin.type.is_container)

    def output(self, node: Node, pin: Pin, frame: Frame) -> Value:
        """Returns the value of an output pin. A pure node is worked out afresh, and any other gives what it gave."""
        self._nest()
        if pin.whole:
            whole = node.graphs.pin(pin.whole)[1]
            found = field_of(self.output(node, whole, frame), pin.field_in(whole))
        elif pin.type.category == "delegate" and node.name:
            found = Delegate(frame.owner, node.name)
        else:
            if node.is_pure or node.is_a_passage:
                self._handler_of(node)(Call(self, node, frame, wanted=pin))
            found = frame.outputs[pin] if pin in frame.outputs else Unknown(pin.name if node.name else node.title)
        self._nesting -= 1
        return found

    def choose(self, node: Node, way: int | None, conditions: Sequence[str]) -> int:
        """Returns the way to go at a fork, and notes it. `way` is None if the value is not known."""
        if self.is_resting and way is not None:
            return way
        chosen = self._turns.get(node, way or 0)
        self.forks.setdefault(node, Fork(node, chosen, conditions, way is not None))
        return chosen

    def class_of(self, target: Ref) -> BlueprintClass | None:
        """Returns the class of an actor or of one of the project's own components, and otherwise None."""
        if target not in self._classes:
            path = self.surroundings.ask(Topic.CLASS, target)
            self._classes[target] = self.library.class_at(path) if path else None
        return self._classes[target]

    def frame_of(self, owner: Ref) -> Frame:
        """Returns the frame that all the events of an object share."""
        if owner not in self._frames:
            self._frames[owner] = Frame(owner)
        return self._frames[owner]

    def _initial(self, owner: Ref, name: str) -> tuple[Value, ...]:
        """Returns in a tuple the value that the files give a variable, or an empty tuple if they give none."""
        layers = list(self.surroundings.ask(Topic.VARIABLE, owner, name))
        if owner.component and (actor_class := self.class_of(Ref(owner.actor))):
            layers += actor_class.template_values(owner.component, name)
        if owner_class := self.class_of(owner):
            layers += [defaults[name] for defaults in owner_class.defaults if name in defaults]
        if layers and all(isinstance(layer, Struct) for layer in layers):  # Each saves only the fields that differ.
            fields = {key: value for layer in reversed(layers) for key, value in layer.fields}
            return (Struct(tuple(fields.items())),)
        if layers and isinstance(layers[0], Ref) and not self.surroundings.ask(Topic.VARIABLE, owner, name):
            return (Ref(owner.actor, layers[0].component),)
        return tuple(layers[:1])

    def variable(self, owner: Ref, pin: Pin) -> Value:
        """Returns the value of an object's variable, which has the name and the type of a pin."""
        self.begin(owner.actor)
        name = pin.name.lower()
        if (owner, name) in self._variables:
            return self._variables[owner, name]
        if (owner, pin) not in self._unset:
            self._unset[owner, pin] = self._unset_variable(owner, pin)
        return self._unset[owner, pin]

    def _unset_variable(self, owner: Ref, pin: Pin) -> Value:
        """Returns the value that a variable has until a graph sets it."""
        name = pin.name.lower()
        owner_class = self.class_of(owner)
        if owner_class and name in owner_class.timelines:
            return Ref(owner.actor, name)
        for value in self._initial(owner, name):
            if isinstance(value, Struct) and pin.type.kind == "Transform":
                return struct_of("Transform", dict(value.fields))
            return value
        if owner_class and owner_class.declares(name):
            return zero_of(pin.type.category, pin.type.kind, is_container=pin.type.is_container)
        if not owner.component:
            if name == "rootcomponent":
                return Ref(owner.actor, next(filter(None, self.poses.layout(owner.actor)), ""))
            if name in self.poses.layout(owner.actor) or (owner_class and name in owner_class.info.nodes):
                return Ref(owner.actor, name)
            if name == "tags":
                return Array()
        return Unknown(f"{pin.name}, which is set in C++")

    def set_variable(self, owner: Ref, name: str, value: Value) -> None:
        """Sets an object's variable."""
        self.begin(owner.actor)
        self._variables[owner, name.lower()] = value

    def enter(self, entry: Node, owner: Ref, arguments: Mapping[str, Value]) -> dict[str, Value]:
        """Runs an event or a function of an object, and returns what it returned. Names are in lower case."""
        self._calls += 1
        if self._calls > _DEEPEST_CALL:
            raise RunawayError(f"calls itself, or nests more than {_DEEPEST_CALL} calls")
        frame = Frame(owner) if entry.kind == "FunctionEntry" else self.frame_of(owner)
        if entry.kind == "FunctionEntry":
            frame.locals.update(arguments)
            frame.local_defaults = entry.local_defaults
        Call(self, entry, frame).give_named(arguments)
        for exit_pin in entry.firing:
            self.follow(entry, exit_pin, frame)
        self._calls -= 1
        return frame.results or {}

    def call(
        self, owner: Ref, name: str, arguments: Mapping[str, Value], above: Graphs | None = None
    ) -> dict[str, Value] | None:
        """Runs an object's event or function by its name, and returns its results, or None if it has no such graph."""
        owner_class = self.class_of(owner)
        entry = owner_class.function(name, above) if owner_class else None
        if entry is None:
            return None
        self.begin(owner.actor)
        return self.enter(entry, owner, arguments)

    def objects_of(self, actor: str) -> list[Ref]:
        """Returns an actor's components that may have graphs, and then the actor."""
        if actor not in self._objects:
            components = [Ref(actor, name) for name in self.surroundings.ask(Topic.SCRIPTED, Ref(actor))]
            self._objects[actor] = [*components, Ref(actor)]
        return self._objects[actor]

    def begin(self, actor: str) -> None:
        """Brings an actor to the state that it has once the game has begun, unless that has been done."""
        if actor in self.begun:
            return
        self.begun[actor] = None
        with self.mode(is_resting=True, is_repeating=False, is_endless=False):
            for owner in self.objects_of(actor):
                self.call(owner, "ReceiveBeginPlay", {})
            actor_class = self.class_of(Ref(actor))
            for timeline in actor_class.timelines.values() if actor_class else ():
                if timeline.plays_at_once and actor_class and (node := actor_class.timeline_node(timeline.name)):
                    self._handler_of(node)(Call(self, node, self.frame_of(Ref(actor)), "play"))

    def set_pose(self, spot: Ref, part: str, value: Value) -> None:
        """Sets the location, the rotation or the scale of a component under its parent."""
        self.begin(spot.actor)
        if self.is_endless:
            value = Unknown("a timeline that never ends")
        self.poses.set(spot, part, value, None if self.is_resting else self.seconds)

    def doubt(self, clause: str) -> None:
        """Notes that the use does something whose effect is not known."""
        if not self.is_resting and clause not in self.doubts:
            self.doubts.append(clause)

    def on_every_frame(self, action: Callable[[], object]) -> None:
        """Does twice what the game does on every frame. A pose that the second time changes is not known."""
        with self.mode(is_repeating=True):
            action()
            before = dict(self.poses.now)
            action()
        self.budget.spend(len(before))
        for (spot, part), value in list(self.poses.now.items()):
            if (spot, part) in before and value != before[spot, part]:
                self.set_pose(spot, part, FRAME_RATE)

    def later(self, seconds: float, action: Callable[[], None], *, is_an_event: bool = True) -> None:
        """Queues an action. Only an event counts against the limit: a step of a timeline is none."""
        self.budget.spend()
        entry = (self.seconds + max(seconds, 0.0), next(self._order), self.is_resting, is_an_event, action)
        heapq.heappush(self._queue, entry)

    def _has_a_tick(self) -> bool:
        """Tells whether any object that has begun has an event for the tick."""
        classes = [self.class_of(owner) for actor in self.begun for owner in self.objects_of(actor)]
        return any(own and own.function("ReceiveTick") for own in classes)

    def _tick(self) -> None:
        for actor in list(self.begun):
            for owner in self.objects_of(actor):
                self.call(owner, "ReceiveTick", {"deltaseconds": FRAME_RATE})

    def _drain(self) -> bool:
        """Runs what is queued in the order of time, and tells whether that came to an end."""
        events = 0
        while self._queue and events < _MOST_QUEUED_EVENTS:
            self.seconds, _, is_resting, is_an_event, action = heapq.heappop(self._queue)
            events += is_an_event
            with self.mode(is_resting=is_resting):
                action()
        has_ended = not self._queue
        self._queue.clear()
        return has_ended

    def settle(self) -> bool:
        """Lets time pass until nothing more happens, and tells whether that point was reached."""
        has_ended = True
        for _ in range(2):
            if self._has_a_tick():
                self.on_every_frame(self._tick)
            has_ended &= self._drain()
        return has_ended
