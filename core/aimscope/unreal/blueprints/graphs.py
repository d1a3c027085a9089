"""The graphs of one Blueprint: its nodes, its events and its functions. A node is read when it is first needed."""

from collections.abc import Callable, Iterator
from typing import Any

from aimscope.files.binary import BinaryError
from aimscope.unreal.blueprints.lazy import lazy
from aimscope.unreal.blueprints.pins import Pin, PinKey, read_pins
from aimscope.unreal.blueprints.timelines import Timeline
from aimscope.unreal.objects import ObjectRef, Properties
from aimscope.unreal.package.package import Export, Package

_NODE_KEYS = frozenset(
    """pins functionreference variablereference eventreference delegatereference membername memberparent
    memberparentclass memberscope bselfcontext customfunctionname eventsignaturename eventsignatureclass
    componentpropertyname delegatepropertyname inputkey keyname inputactionname inputaction macrographreference
    macrograph boundgraph bcanhaveoutputs timelinename targettype localvariables varname defaultvalue enum
    enabledstate bisnodeenabled structtype selectedfunctionname""".split()  # noqa: SIM905
)
_INTERFACE_KEYS = frozenset(("implementedinterfaces", "interface", "graphs"))
_VARIABLE_KEYS = frozenset(("newvariables", "varname"))
INPUT_KINDS = ("InputKey", "InputAction", "EnhancedInputAction")
_EVENT_KINDS = frozenset(("Event", "CustomEvent", "ComponentBoundEvent", *INPUT_KINDS))
_PRESSES = ("pressed", "started", "triggered")
_RELEASES = ("released", "completed")
_NO_ARGUMENTS = ("self", "worldcontextobject", "__worldcontext", "latentinfo")
_NODE_CLASS = "K2Node_"


def member_name(reference: Properties) -> str:
    """Returns the name of the function, the event or the variable that a member reference means."""
    return reference.text("membername")


def member_parent(reference: Properties) -> str:
    """Returns the path of the class that a member reference names, or "" if it means one of the actor's own."""
    if reference.flag("bselfcontext"):
        return ""
    return reference.path("memberparent") or reference.path("memberparentclass")


class Node:
    """One node of a graph. Whatever reads its properties or its pins raises one of READ_FAULTS if they are damaged."""

    def __init__(self, graphs: "Graphs", export: Export) -> None:
        self.graphs = graphs
        self.export = export
        self.kind = export.class_name.rpartition(_NODE_CLASS)[2]
        """Its class without the prefix, such as "CallFunction"."""
        self.handler: Callable[[Any], Pin | None] | None = None
        """What runs it, once `handler_of` has looked that up."""

    @lazy
    def properties(self) -> Properties:
        """Returns those of its properties that say what it is."""
        return Properties(self.export.read_properties(_NODE_KEYS))

    @lazy
    def all_pins(self) -> dict[PinKey, Pin]:
        """Returns its pins in their order, with the parts of those that are split."""
        return {pin.key: pin for pin in read_pins(self.export, self.properties)}

    @lazy
    def pins(self) -> list[Pin]:
        """Returns its pins in their order, without the parts of split ones, and without those that it has lost."""
        return [pin for pin in self.all_pins.values() if not (pin.whole or pin.is_orphaned)]

    @lazy
    def arguments(self) -> list[Pin]:
        """Returns the pins by which it takes values, without its target and the engine's hidden ones."""
        inputs = (pin for pin in self.pins if not pin.is_output and pin.type.category != "exec")
        return [pin for pin in inputs if pin.word not in _NO_ARGUMENTS]

    @lazy
    def outputs(self) -> list[Pin]:
        """Returns the pins by which it gives values."""
        return [pin for pin in self.pins if pin.is_output and pin.type.category != "exec"]

    @lazy
    def exits(self) -> list[Pin]:
        """Returns the pins by which the flow leaves it."""
        return [pin for pin in self.pins if pin.is_output and pin.type.category == "exec"]

    @lazy
    def then(self) -> Pin | None:
        """Returns the exit by which the flow usually goes on, or None if it has no exit."""
        return next((pin for pin in self.exits if pin.word == "then"), self.exits[0] if self.exits else None)

    @lazy
    def firing(self) -> list[Pin]:
        """Returns the connected exits that fire when its event or its function begins, or when its key is pressed."""
        connected = [] if self.is_disabled else [pin for pin in self.exits if pin.links]
        if not self.is_an_input:
            return connected
        pressed = [pin for word in _PRESSES for pin in connected if pin.word == word]
        return pressed or [pin for pin in connected if pin.word in _RELEASES]

    @lazy
    def _by_word(self) -> dict[tuple[str, bool], Pin]:
        return {(pin.word, pin.is_output): pin for pin in reversed(self.pins)}

    def pin(self, word: str, *, is_output: bool = False) -> Pin | None:
        """Returns the pin of one direction whose name is `word` in lower case and without spaces, or None."""
        return self._by_word.get((word, is_output))

    @property
    def is_an_input(self) -> bool:
        """Tells whether it is the event of a key or of an input action."""
        return self.kind in INPUT_KINDS

    @property
    def is_a_passage(self) -> bool:
        """Tells whether its values are those of another graph, as with a collapsed graph and its tunnels."""
        return self.kind in ("Composite", "Tunnel") or (self.kind == "MacroInstance" and not self.is_an_engine_macro)

    @lazy
    def _macro(self) -> str:
        return self.properties.struct("macrographreference").path("macrograph")

    @property
    def is_an_engine_macro(self) -> bool:
        """Tells whether it is an instance of one of the engine's own macros."""
        return self._macro.startswith("/Engine/")

    @lazy
    def is_local(self) -> bool:
        """Tells whether the variable that it gets or sets is one of its function's own."""
        return bool(self.properties.struct("variablereference").text("memberscope"))

    @lazy
    def local_defaults(self) -> dict[str, str]:
        """Returns the text of the default of each local variable of the function that it begins, by its name."""
        listed = self.properties.structs("localvariables")
        return {entry.text("varname").lower(): entry.text("defaultvalue") for entry in listed}

    @property
    def component(self) -> str:
        """Returns the name of the component whose event it is, or ""."""
        return self.properties.text("componentpropertyname")

    @lazy
    def title(self) -> str:
        """Returns the name of its function or its macro, or else its kind."""
        return self.function.removeprefix("K2_") or self._macro.rpartition(".")[2] or self.kind

    @lazy
    def function_class(self) -> str:
        """Returns the path of the class whose function it calls, or "" if that is its own object's."""
        return member_parent(self.properties.struct("functionreference"))

    @lazy
    def is_pure(self) -> bool:
        """Tells whether it takes no part in the flow, and so is worked out whenever one of its values is wanted."""
        return all(pin.type.category != "exec" for pin in self.pins)

    @lazy
    def is_disabled(self) -> bool:
        """Tells whether it is switched off, so that the flow passes through it."""
        return self.properties.enum("enabledstate") == "disabled" or not self.properties.flag("bisnodeenabled", True)

    @lazy
    def function(self) -> str:
        """Returns the name of the function that it calls, or "" if it calls none."""
        return member_name(self.properties.struct("functionreference"))

    @lazy
    def name(self) -> str:
        """Returns the name of the event or the function that it begins. For an input, that is its key or its action."""
        own = self.properties
        if self.kind == "FunctionEntry":
            return self.export.outer.name if self.export.outer else ""
        if self.kind == "EnhancedInputAction":
            return own.path("inputaction").rpartition(".")[2]
        names = (
            own.text("delegatepropertyname"),
            own.struct("inputkey").text("keyname") or own.text("inputactionname"),
            own.text("customfunctionname") if self.kind == "CustomEvent" else "",
            member_name(own.struct("eventreference")) or own.text("eventsignaturename"),
        )
        return next(filter(None, names), "")


class Graphs:
    """All the graphs in one Blueprint's package. Raises one of READ_FAULTS where they are damaged."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self._nodes: dict[int, Node] = {}
        self._pins: dict[PinKey, tuple[Node, Pin]] = {}
        self.timelines: dict[str, Timeline] | None = None
        """Its timelines once they are read, if they need no other file."""
        self._tunnels: dict[int, tuple[Node | None, Node | None]] = {}

    @lazy
    def _blueprint(self) -> Export | None:
        """Returns the export that holds the graphs. It is found late, so that making a Graphs never raises."""
        top_level = self.package.exports_under(0)
        return next((export for export in top_level if export.class_name.endswith("Blueprint")), None)

    def node(self, index: int) -> Node:
        """Returns the node that is the export at an index."""
        if index not in self._nodes:
            self._nodes[index] = Node(self, self.package.export(index))
        return self._nodes[index]

    def pin(self, key: PinKey) -> tuple[Node, Pin]:
        """Returns the pin that a link leads to, after its node. Raises BinaryError if it is not there."""
        if known := self._pins.get(key):
            return known
        node = self.node(key[0])
        pin = node.all_pins.get(key)
        if pin is None:
            raise BinaryError("a link leads to no pin", self.package.summary.exports[1])
        known = self._pins[key] = (node, pin)
        return known

    def nodes_in(self, graph: Export) -> list[Node]:
        """Returns the nodes of one graph."""
        return [self.node(export.index) for export in graph.children if _NODE_CLASS in export.class_path]

    @lazy
    def _graphs(self) -> list[Export]:
        """Returns the graphs that the designer drew, without the compiler's copies and the graphs inside nodes."""
        children = self._blueprint.children if self._blueprint else ()
        graphs = [child for child in children if child.class_name == "EdGraph"]
        return [graph for graph in graphs if not (graph.name.startswith("ExecuteUbergraph") or "_MERGED" in graph.name)]

    def every_node(self) -> Iterator[Node]:
        """Yields the nodes of all graphs, with those that are collapsed into other nodes."""
        graphs = list(self._graphs)
        for graph in graphs:  # It grows meanwhile. An export has one outer, so none comes twice.
            for node in self.nodes_in(graph):
                yield node
                if node.kind == "Composite":
                    graphs += [child for child in node.export.children if child.class_name == "EdGraph"]

    @lazy
    def _nodes_of_all_graphs(self) -> list[Node]:
        return list(self.every_node())

    @lazy
    def entries(self) -> list[Node]:
        """Returns the nodes at which an event or a function begins."""
        return [node for node in self._nodes_of_all_graphs if node.kind in _EVENT_KINDS or node.kind == "FunctionEntry"]

    @lazy
    def callable(self) -> dict[str, Node]:
        """Returns the node at which each event or function that can be called begins, by its name in lower case."""
        named = (node for node in self.entries if node.kind in ("Event", "CustomEvent", "FunctionEntry"))
        return {node.name.lower(): node for node in named}

    @lazy
    def timeline_nodes(self) -> dict[str, Node]:
        """Returns the node of each timeline, by the timeline's name in lower case."""
        nodes = (node for node in self._nodes_of_all_graphs if node.kind == "Timeline")
        return {node.properties.text("timelinename").lower(): node for node in nodes}

    def tunnels_of(self, graph: Export) -> tuple[Node | None, Node | None]:
        """Returns the way into and the way out of a macro or a collapsed graph in this package."""
        if graph.index not in self._tunnels:
            tunnels = [node for node in self.nodes_in(graph) if node.kind == "Tunnel"]
            way_in = next((node for node in tunnels if node.properties.flag("bcanhaveoutputs")), None)
            self._tunnels[graph.index] = (way_in, next((node for node in tunnels if node is not way_in), None))
        return self._tunnels[graph.index]

    @lazy
    def names(self) -> str:
        """Returns every name in the package in lower case, each after a line break."""
        return "\n".join(("", *self.package.names)).lower()

    def _read(self, keys: frozenset[str]) -> Properties:
        return Properties(self._blueprint.read_properties(keys) if self._blueprint else {})

    @lazy
    def interfaces(self) -> dict[str, list[str]]:
        """Returns the path of each interface that this Blueprint itself implements, with the names of its functions."""
        return {
            entry.path("interface"): [graph.path[-1] for graph in entry.items("graphs", ObjectRef)]
            for entry in self._read(_INTERFACE_KEYS).structs("implementedinterfaces")
        }

    @lazy
    def variables(self) -> set[str]:
        """Returns the names, in lower case, of the variables that this Blueprint itself declares."""
        return {entry.text("varname").lower() for entry in self._read(_VARIABLE_KEYS).structs("newvariables")}
