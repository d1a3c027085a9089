"""A Blueprint's graphs: nodes, pins and timelines.

`a >> b` wires the flow from one node or pin to the next, and gives that next node. `node["Name"]` is an output.
"""

from typing import NamedTuple

from writer.package import Binary, Name, Ref, listed, pack, string

ENGINE = "/Script/Engine"
MATH = f"{ENGINE}.KismetMathLibrary"
SYSTEM = f"{ENGINE}.KismetSystemLibrary"
SCENE = f"{ENGINE}.SceneComponent"
ACTOR = f"{ENGINE}.Actor"
_MACROS = "/Engine/EditorBlueprintResources/StandardMacros.StandardMacros"


class Type(NamedTuple):
    category: str
    of: str | None = None
    is_array: bool = False


EXEC, BOOL, INT, FLOAT, OBJECT, ENUM, DELEGATE = map(
    Type, ("exec", "bool", "int", "real", "object", "byte", "delegate")
)
VECTOR, ROTATOR, TRANSFORM = (
    Type("struct", f"/Script/CoreUObject.{name}") for name in ("Vector", "Rotator", "Transform")
)
OBJECTS = OBJECT._replace(is_array=True)


class Split(NamedTuple):
    """The value of an input that is split into its fields."""

    type: Type
    fields: dict


def turn(pitch=0.0, yaw=0.0, roll=0.0):
    return Split(ROTATOR, {"Roll": roll, "Pitch": pitch, "Yaw": yaw})


def offset(x=0.0, y=0.0, z=0.0):
    return Split(VECTOR, {"X": x, "Y": y, "Z": z})


def _type_and_text(value):
    match value:
        case Binary():
            return Type("struct", f"/Script/CoreUObject.{value.kind}"), ",".join(map(str, value.values))
        case Ref() | None:
            return OBJECT, ""
        case Name():
            return ENUM, value
    return {bool: BOOL, int: INT, float: FLOAT, str: Type("name")}[type(value)], str(value)


class Pin:
    def __init__(self, node, name, kind, is_output, whole=None):
        self.node, self.name, self.type, self.is_output, self.whole = node, name, kind, is_output, whole
        self.default, self.default_object, self.links, self.parts = "", None, [], []
        self.id = pack("i12x", len(node.pins) + 1)
        node.pins.append(self)

    def link(self, other):
        self.links.append(other)
        other.links.append(self)

    def __rshift__(self, following):
        entry = following if isinstance(following, Pin) else following.entry()
        self.link(entry)
        return entry.node

    def reference(self):
        return pack("i", 0) + self.node.export.package.ref(self.node.export) + self.id

    def to_bytes(self):
        package = self.node.export.package
        no_text = pack("Ibi", 0, -1, 0)
        kind = package.name(self.type.category) + package.name("None") + package.ref(self.type.of)
        kind += pack("B12x", self.type.is_array) + package.name("None") + bytes(24)
        data = self.reference() + self.reference()[4:] + package.name(self.name) + no_text
        data += bytes(4 * (package.version.custom.get("stream5", -1) >= 50)) + string("") + pack("B", self.is_output)
        data += kind + string(self.default) + string("") + package.ref(self.default_object) + no_text
        data += listed(pin.reference() for pin in self.links) + listed(pin.reference() for pin in self.parts)
        return data + (self.whole.reference() if self.whole else pack("i", 1)) + pack("i", 1) + bytes(20)


class Node:
    def __init__(self, graph, kind, inputs=None, gives=None, **properties):
        self.pins, self.gives = [], gives or FLOAT
        name = f"K2Node_{kind}_{len(graph.export.package.objects)}"
        self.export = graph.export.add(name, f"/Script/BlueprintGraph.K2Node_{kind}", **properties)
        self.export.node = self
        self.export.tail = lambda: listed(pin.to_bytes() for pin in self.pins)
        for pin_name, value in (inputs or {}).items():
            self.take(pin_name, value)

    def take(self, name, value, whole=None):
        """Adds an input, which is wired to a pin or to a node's result, or has a default."""
        value = value.result if isinstance(value, Node) else value
        kind, text = (value.type, "") if isinstance(value, Pin | Split) else _type_and_text(value)
        pin = Pin(self, name, kind, False, whole)
        pin.default, pin.default_object = text, value if isinstance(value, Ref) else None
        if isinstance(value, Pin):
            pin.link(value)
        elif isinstance(value, Split):
            pin.parts = [self.take(f"{name}_{field}", part, pin) for field, part in value.fields.items()]
        return pin

    def _pin(self, name, kind, is_output):
        known = (pin for pin in self.pins if (pin.name, pin.is_output) == (name, is_output))
        return next(known, None) or Pin(self, name, kind, is_output)

    def entry(self, name="execute"):
        return self._pin(name, EXEC, False)

    def exit(self, name="then"):
        return self._pin(name, EXEC, True)

    def output(self, name, kind):
        return self._pin(name, kind, True)

    def __getitem__(self, name):
        return self.output(name, self.gives)

    @property
    def result(self):
        return self["ReturnValue"]

    def __rshift__(self, following):
        return self.exit() >> following


def _member(name, parent=None):
    return {"MemberName": Name(name), **({"MemberParent": Ref(parent)} if parent else {"bSelfContext": True})}


def _curve(keys):
    return {"Keys": [Binary("RichCurveKey", "3B6f", (0, 0, 0, time, value, 0, 0, 0, 0)) for time, value in keys]}


class Graph:
    """One graph. Each method that adds a node gives it, and its keywords are the node's inputs."""

    def __init__(self, blueprint, name="EventGraph", outer=None):
        self.blueprint = blueprint
        self.export = (outer or blueprint.editor_object()).add(name, "EdGraph")

    def node(self, kind, gives=None, /, **inputs):
        return Node(self, kind, inputs, gives)

    def event(self, name, parent=ACTOR):
        return Node(self, "Event", gives=OBJECT, EventReference=_member(name, parent))

    def custom_event(self, name):
        return Node(self, "CustomEvent", CustomFunctionName=Name(name))

    def component_event(self, component, name="OnComponentBeginOverlap"):
        named = {"ComponentPropertyName": Name(component), "DelegatePropertyName": Name(name)}
        return Node(self, "ComponentBoundEvent", gives=OBJECT, **named)

    def key(self, name):
        return Node(self, "InputKey", InputKey={"KeyName": Name(name)}).exit("Pressed")

    def call(self, name, parent=None, gives=None, /, *, kind="CallFunction", **inputs):
        """With no `parent`, it calls a function of the actor's own. The input `target` is the pin `self`."""
        inputs = {"self" if key == "target" else key: value for key, value in inputs.items()}
        return Node(self, kind, inputs, gives, FunctionReference=_member(name, parent))

    def math(self, name, gives=FLOAT, /, **inputs):
        return self.call(name, MATH, gives, **inputs).result

    def get(self, name, kind=OBJECT, target=None):
        inputs = {"self": target} if target else {}
        return Node(self, "VariableGet", inputs, VariableReference=_member(name)).output(name, kind)

    def set(self, name, value):
        return Node(self, "VariableSet", {name: value}, VariableReference=_member(name))

    def branch(self, condition):
        return self.node("IfThenElse", Condition=condition)

    def cast(self, value, class_path):
        return Node(self, "DynamicCast", {"Object": value}, OBJECT, TargetType=Ref(class_path))

    def macro(self, macro, /, **inputs):
        """`macro` is the name of one of the engine's, or a Graph."""
        graph = macro.export if isinstance(macro, Graph) else Ref(f"{_MACROS}.{macro}")
        return Node(self, "MacroInstance", inputs, OBJECT, MacroGraphReference={"MacroGraph": graph})

    def collapsed(self, **inputs):
        """Gives the node, and the graph inside it."""
        node = Node(self, "Composite", inputs)
        inner = Graph(self.blueprint, "Collapsed", node.export)
        node.export.properties["BoundGraph"] = inner.export
        return node, inner

    def tunnels(self, **results):
        """Gives the ways into and out of a macro or a collapsed graph."""
        return Node(self, "Tunnel", bCanHaveOutputs=True), Node(self, "Tunnel", results)

    def dispatcher(self, kind, name, **inputs):
        inputs = {"self" if key == "target" else key: value for key, value in inputs.items()}
        return Node(self, kind, inputs, DelegateReference=_member(name))

    def timeline(self, name, seconds=1.0, *, loops=False, plays_at_once=False, **tracks):
        """Each track has its keys, or the value that it rises to from 0."""
        generated = self.blueprint.generated
        listed_tracks = []
        for track, keys in tracks.items():
            curve = _curve(keys if isinstance(keys, list) else [(0, 0), (seconds, keys)])
            asset = generated.add(f"CurveFloat_{len(generated.package.objects)}", "CurveFloat", FloatCurve=curve)
            listed_tracks.append({"TrackName": Name(track), "CurveFloat": asset})
        flags = {"bLoop": loops, "bAutoPlay": plays_at_once}
        generated.add(
            f"{name}_Template", "TimelineTemplate", TimelineLength=seconds, FloatTracks=listed_tracks, **flags
        )
        return Node(self, "Timeline", TimelineName=Name(name))

    def rotate(self, component, rotation):
        return self.call("K2_SetRelativeRotation", SCENE, target=self.get(component), NewRotation=rotation)

    def move(self, component, location):
        return self.call("K2_SetRelativeLocation", SCENE, target=self.get(component), NewLocation=location)

    def back_and_forth(self, start, timeline):
        """Plays a timeline on one use, and reverses it on the next."""
        flip_flop = start >> self.macro("FlipFlop")
        flip_flop.exit("A") >> timeline.entry("Play")
        flip_flop.exit("B") >> timeline.entry("Reverse")
        return timeline.exit("Update")


def function(blueprint, name):
    """Gives the graph of a new function, and its entry."""
    graph = Graph(blueprint, name)
    return graph, graph.node("FunctionEntry")


def interface(project, name="BPI_Interact"):
    """Gives the path of the class of a Blueprint interface."""
    return project.blueprint(name, "/Script/CoreUObject.Interface").path


def on_interact(blueprint, interface_path):
    """Implements an interface, and gives the event graph and the event Interact."""
    blueprint.implement(interface_path)
    graph = Graph(blueprint)
    return graph, graph.event("Interact", interface_path)
