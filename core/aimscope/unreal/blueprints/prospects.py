"""Whether an event could move or remove anything, going by its wires alone. That spares most classes a search."""

import re
from collections.abc import Iterator

from aimscope.scene.engine_classes import is_the_engines
from aimscope.unreal.blueprints.classes import BlueprintClass, Library
from aimscope.unreal.blueprints.conditions import source_of
from aimscope.unreal.blueprints.graphs import Node, member_name
from aimscope.unreal.blueprints.surroundings import Spot

MOVING = (
    r"(?:k2_)?(?:(?:set|add)(?:actor|relative|world|local)+(?:location|rotation|offset|transform)"
    r"|movecomponentto|destroyactor|setactorenablecollision|attach(?:rootcomponent)?to)"
)
"""How the name of each function that moves or removes something begins, in lower case."""
_MOVING = re.compile(MOVING)
_LEADING_ANYWHERE = ("Message", "CallDelegate", "Composite", "Tunnel")


def _variable_of_the_target(node: Node) -> str:
    """Returns the name, in lower case, of the one variable that is wired to a node's target, or ""."""
    pin = node.pin("self")
    if pin is None or len(pin.links) != 1:
        return ""
    source, output = source_of(node, pin)
    return output.name.lower() if source.kind == "VariableGet" else ""


class Prospects:
    """The prospects of the events of one actor, whose components are in `layout`."""

    def __init__(self, library: Library, layout: dict[str, Spot]) -> None:
        self._library = library
        self._layout = layout
        self._hopeless: set[tuple[Node, BlueprintClass]] = set()

    def _may_act(self, node: Node) -> bool:
        """Tells whether a node moves or removes something, or leads where the wires do not tell."""
        if node.kind in _LEADING_ANYWHERE or (node.kind == "MacroInstance" and not node.is_an_engine_macro):
            return True
        if not _MOVING.match(node.function.lower()):
            return False
        moved = self._layout.get(_variable_of_the_target(node) or "\0")
        return moved is None or moved.has_a_body

    def _called_by(self, node: Node, own: BlueprintClass) -> Iterator[tuple[Node | None, BlueprintClass]]:
        """Yields each event, function or timeline that a node may start, with its class."""
        if node.kind == "VariableSet":
            yield own.function(f"OnRep_{member_name(node.properties.struct('variablereference'))}"), own
        elif node.kind == "CallParentFunction":
            yield own.function(node.function, node.graphs), own
        elif node.function and not node.function_class:
            yield own.function(node.function), own
        elif node.function_class.endswith("TimelineComponent"):
            yield own.timeline_node(_variable_of_the_target(node)), own
        elif node.function and not is_the_engines(node.function_class):
            other = self._library.class_at(node.function_class)
            yield other.function(node.function), other
        if "Timer" in node.function:
            for pin in filter(None, (node.pin("delegate"), node.pin("functionname"))):
                source, _ = source_of(node, pin)
                yield own.function(source.name or source.properties.text("selectedfunctionname") or pin.default), own

    def may_have_an_effect(self, entry: Node | None, own: BlueprintClass) -> bool:
        """Tells whether any way from an event or a function of a class comes to a node that may act."""
        waiting = [(entry, own)]
        seen = set()
        while waiting:
            node, holder = waiting.pop()
            if node is None or (node, holder) in seen or (node, holder) in self._hopeless:
                continue
            seen.add((node, holder))
            if self._may_act(node):
                return True
            waiting += [(node.graphs.pin(pin.links[0])[0], holder) for pin in node.exits if pin.links]
            waiting += self._called_by(node, holder)
        self._hopeless |= seen
        return False
