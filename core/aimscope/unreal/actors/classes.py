"""Classes: the chain from a Blueprint down to C++, and the templates that give a component its defaults."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from aimscope.files.limits import NESTING
from aimscope.scene.engine_classes import is_the_engines, known_ancestry
from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.construction import ConstructionScript, ScriptNode, read_script
from aimscope.unreal.actors.engine_content import is_engine_content
from aimscope.unreal.actors.game_classes import constructed_by
from aimscope.unreal.objects import UObject
from aimscope.unreal.package.faults import READ_FAULTS, PackageError, as_package_error
from aimscope.unreal.package.package import Export

# How a component was made. All but the last are values of its CreationMethod, in lower case.
NATIVE = "native"
INSTANCE = "instance"
BY_THE_TREE = "simpleconstructionscript"
BY_A_GRAPH = "userconstructionscript"
BY_AN_OLD_GRAPH = "constructionscript"


class ClassInfo(NamedTuple):
    """A class and its ancestors, most derived first."""

    names: tuple[str, ...]
    native: str
    """The path of the first C++ class; of the last Blueprint, if its file cannot be read."""
    engine_base: str
    """The name of the nearest class that is not the project's. Empty if the way to it is not known."""
    blueprints: tuple[Export, ...]
    defaults: tuple[UObject, ...]
    """Each Blueprint's default object."""
    scripts: tuple[ConstructionScript, ...]
    nodes: Mapping[str, ScriptNode]
    """The components that its Blueprints add, by their names in lower case. An ancestor's come first."""
    gap: Gap | None
    path: str

    @property
    def native_name(self) -> str:
        """Returns the name, without its module, of the first C++ class among this class and its ancestors."""
        return self.native.rpartition(".")[2]

    def templates(self, component: UObject, creation_method: str) -> list[UObject]:
        """Lists the objects that give their defaults to a component of an actor of this class, nearest first."""
        name = component.name
        found: Sequence[UObject | None] = ()
        if creation_method == NATIVE:
            found = [default.child(name) for default in self.defaults]
            found.append(constructed_by(self.names).get(name.lower()))
        elif creation_method == BY_THE_TREE:
            found = [script.templates.get(name.lower()) for script in self.scripts]
        elif creation_method == BY_A_GRAPH:
            unnumbered = re.sub(r"_\d+$", "", name)
            named = (blueprint.child(name) or blueprint.child(unnumbered) for blueprint in self.blueprints)
            found = [template for template in named if template and template.class_path == component.class_path]
        return [template for template in found if template]


ClassLookup: TypeAlias = Callable[[str], ClassInfo]


def _native_ancestry(path: str, parents_of: Callable[[str], list[str]] | None) -> tuple[tuple[str, ...], str]:
    """Returns the names of a C++ class and its ancestors, and that of the nearest one which is not the project's."""
    name = path.rpartition(".")[2]
    if is_the_engines(path):
        return known_ancestry(path), name
    parents = parents_of(name) if parents_of and path.startswith("/Script/") else []
    if not parents:
        return known_ancestry(path), ""
    return (name, *parents[:-1], *known_ancestry(parents[-1])), parents[-1]


def _is_blueprint(path: str) -> bool:
    """Says whether a class's path names a Blueprint's class, and not a C++ one."""
    return "/" in path and not path.startswith("/Script/")


def _nodes_by_name(scripts: Sequence[ConstructionScript]) -> dict[str, ScriptNode]:
    """Returns the components that a chain of Blueprints adds, by their names in lower case, an ancestor's first."""
    nodes: dict[str, ScriptNode] = {}
    for script in reversed(scripts):
        for node in script.nodes:
            nodes.setdefault(node.name.lower(), node)
    return nodes


def read_class(
    path: str,
    find: Callable[[str], Export] | None,
    renamed: Callable[[str], str] = str,
    parents_of: Callable[[str], list[str]] | None = None,
) -> ClassInfo:
    """Reads the ancestry and the defaults of the class at `path`, through its Blueprints and the project's headers.

    `find` gives an object of the project by its path. With None, no Blueprint can be read.
    `renamed` applies the project's redirects to a path.
    `parents_of` gives the ancestors that the headers declare for a C++ class.
    A Blueprint that cannot be read ends the chain, and gives the result a gap.
    """
    own_path = path
    blueprints: list[Export] = []
    defaults: list[UObject] = []
    scripts: list[ConstructionScript] = []
    gap = None
    path = renamed(path)
    while gap is None and _is_blueprint(path):
        name = path.rpartition(".")[2]
        if find is None:
            message = f"The text holds only what differs from {name}. The engine's defaults stand in for"
            gap = Gap("blueprint-defaults", f"{message} the meshes, sizes, places and profiles that it sets.")
            break
        try:
            if len(blueprints) > NESTING.most:
                raise PackageError("damaged-file", "is damaged: its Blueprint is its own ancestor")
            blueprint = find(path)
            default = blueprint.package.find([f"Default__{blueprint.name}"])
            script = read_script(blueprint)
            parent = blueprint.super_path
            if not parent:
                raise PackageError("damaged-file", "has lost its parent class")
        except READ_FAULTS as error:
            gap = file_gap(path, as_package_error(error), "what its Blueprint sets is not known")
        else:
            blueprints.append(blueprint)
            scripts.append(script)
            if default:
                defaults.append(default)
            path = parent
        path = renamed(path)
    native_names, engine_base = _native_ancestry(path, parents_of)
    nodes = _nodes_by_name(scripts)
    names = (*(blueprint.name for blueprint in blueprints), *native_names)
    return ClassInfo(names, path, engine_base, (*blueprints,), (*defaults,), (*scripts,), nodes, gap, own_path)


def file_gap(path: str, error: PackageError, result: str) -> Gap:
    """Returns the gap for an object or a package that could not be read. `result` says what stands in."""
    package = path.partition(".")[0] if path.startswith("/") else path
    at_fault = error.target or package
    remedy = error.remedy
    if error.code == "missing-file" and is_engine_content(at_fault):
        remedy = 'Name your engine installation under "engine" in aimscope.json.'
    unread = "" if is_engine_content(at_fault) else at_fault
    return Gap(error.code, f"{package} {error.cause}, so {result}.", remedy, unread=unread)
