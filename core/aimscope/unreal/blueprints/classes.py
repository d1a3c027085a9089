"""A class as the interpreter sees it: the graphs, the timelines and the defaults of it and of its ancestors."""

import re
from collections.abc import Iterator
from typing import Protocol

from aimscope.scene.engine_classes import is_the_engines
from aimscope.unreal.actors.classes import ClassInfo
from aimscope.unreal.blueprints.graphs import Graphs, Node
from aimscope.unreal.blueprints.lazy import lazy
from aimscope.unreal.blueprints.timelines import Timeline, read_timeline, timeline_name
from aimscope.unreal.blueprints.values import Value
from aimscope.unreal.blueprints.variables import read_variables
from aimscope.unreal.package.package import Export, Package

_NO_PROP = re.compile(r"(Pawn|Character|Controller|GameMode|GameModeBase|Component|Library|UserWidget|HUD)$")
_OF_A_CHARACTER = ("CollisionCylinder", "CharMoveComp")


class Content(Protocol):
    """What reading graphs needs of a project."""

    def class_info(self, path: str) -> ClassInfo:
        """Returns the ancestry and the defaults of the class at a path."""

    def find(self, path: str) -> Export:
        """Finds the object at a path. Raises one of READ_FAULTS."""


def short_name(class_path: str) -> str:
    """Returns the name of a class as the editor shows it, such as "BP_Door"."""
    return class_path.rpartition(".")[2].removesuffix("_C")


class BlueprintClass:
    """One class, of a Blueprint or of C++. Whatever reads its graphs raises one of READ_FAULTS if they are damaged."""

    def __init__(self, info: ClassInfo, graphs: list[Graphs], content: Content) -> None:
        self.info = info
        self.graphs = graphs
        """Those of each of its Blueprints, its own first."""
        self.name = short_name(info.path)
        self._content = content

    @property
    def cpp_name(self) -> str:
        """Returns the name of its nearest C++ class if that is the project's own, and otherwise ""."""
        return "" if self.info.gap or is_the_engines(self.info.native) else self.info.native_name

    @property
    def is_a_prop(self) -> bool:
        """Tells whether it is no pawn, controller, game mode, component, library or widget."""
        info = self.info
        if any(map(_NO_PROP.search, info.names[len(info.blueprints) :])):
            return False
        return not any(default.child(name) for default in info.defaults for name in _OF_A_CHARACTER)

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        """Tells whether a pattern is in any line of the names in its files. That is far quicker than reading nodes."""
        return any(pattern.search(graphs.names) for graphs in self.graphs)

    def function(self, name: str, above: Graphs | None = None) -> Node | None:
        """Returns the node at which an event or a function begins, looking only among the ancestors of `above`."""
        first = self.graphs.index(above) + 1 if above in self.graphs and above else 0
        for graphs in self.graphs[first:]:
            if found := graphs.callable.get(name.lower()):
                return found
        return None

    def entries(self) -> Iterator[Node]:
        """Yields the nodes at which its events and functions begin, less those that are overridden."""
        for graphs in self.graphs:
            for node in graphs.entries:
                if node.kind not in ("Event", "CustomEvent", "FunctionEntry") or self.function(node.name) is node:
                    yield node

    @lazy
    def interfaces(self) -> dict[str, list[str]]:
        """Returns the path of each interface that any of its Blueprints implements, with the names of its functions."""
        return {path: names for graphs in self.graphs for path, names in graphs.interfaces.items()}

    def declares(self, variable: str) -> bool:
        """Tells whether one of its Blueprints declares a variable, whose name is given in lower case."""
        return any(variable in graphs.variables for graphs in self.graphs)

    @lazy
    def defaults(self) -> list[dict[str, Value]]:
        """Returns the variables of each default object, its own first."""
        return [dict(read_variables(default, default.name)) for default in self.info.defaults]

    def template_values(self, component: str, variable: str) -> list[Value]:
        """Returns what its Blueprints set a variable of one of their components to, the nearest first."""
        templates = [script.templates[component] for script in self.info.scripts if component in script.templates]
        return [value for template in templates for name, value in read_variables(template, "") if name == variable]

    def timeline_node(self, name: str) -> Node | None:
        """Returns the node of the timeline that has a name, or None."""
        return next(filter(None, (graphs.timeline_nodes.get(name.lower()) for graphs in self.graphs)), None)

    def _timelines_in(self, graphs: Graphs) -> dict[str, Timeline]:
        """Returns the timelines of one of its Blueprints by their names in lower case."""
        if graphs.timelines is not None:
            return graphs.timelines
        curve_assets = []

        def find(path: str) -> Export:
            curve_assets.append(path)
            return self._content.find(path)

        found: dict[str, Timeline] = {}
        # The first engines kept them under the Blueprint, and not under its class.
        for holder in graphs.package.exports_under(0):
            for child in holder.children:
                if child.class_name == "TimelineTemplate":
                    found.setdefault(timeline_name(child).lower(), read_timeline(child, find))
        if not curve_assets:  # Each piece of work must ask for those itself, so that the project notes them.
            graphs.timelines = found
        return found

    @lazy
    def timelines(self) -> dict[str, Timeline]:
        """Returns its timelines by their names in lower case."""
        found: dict[str, Timeline] = {}
        for graphs in self.graphs:
            for name, timeline in self._timelines_in(graphs).items():
                found.setdefault(name, timeline)
        return found


class Library:
    """The classes and the macros of a project, for one piece of work whose files the project notes.

    `graphs` keeps the nodes that were read, and may be shared between libraries.
    """

    def __init__(self, content: Content, graphs: dict[Package, Graphs] | None = None) -> None:
        self.content = content
        self._graphs = {} if graphs is None else graphs
        self._classes: dict[str, BlueprintClass] = {}

    def graphs_of(self, package: Package) -> Graphs:
        """Returns the graphs in a package."""
        if package not in self._graphs:
            self._graphs[package] = Graphs(package)
        return self._graphs[package]

    def class_at(self, path: str) -> BlueprintClass:
        """Returns the class at a path. One that cannot be read has no graphs, and its `info` has a gap."""
        if path not in self._classes:
            info = self.content.class_info(path)
            graphs = [self.graphs_of(blueprint.package) for blueprint in info.blueprints]
            self._classes[path] = BlueprintClass(info, graphs, self.content)
        return self._classes[path]
