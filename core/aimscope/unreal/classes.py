"""Classes: the chain from a Blueprint down to C++, and the templates that give a component its defaults."""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from aimscope.reading.limits import NESTING
from aimscope.scene.engine_classes import known_ancestry
from aimscope.scene.gaps import Gap
from aimscope.unreal.objects import Properties, UObject
from aimscope.unreal.package.faults import READ_FAULTS, PackageError, as_package_error
from aimscope.unreal.package.package import Export


class ClassInfo(NamedTuple):
    """A class and its ancestors, most derived first."""

    names: tuple[str, ...]
    native: str
    """The path of the first C++ class; of the last Blueprint, if its file cannot be read."""
    blueprints: tuple[Export, ...] = ()
    defaults: tuple[UObject, ...] = ()
    """Each Blueprint's default object."""
    declared: frozenset[str] = frozenset()
    """The components that its Blueprints add, in lower case."""
    gap: Gap | None = None
    path: str = ""

    def templates(self, component: UObject, creation_method: str) -> list[UObject]:
        """Those of one of its actor's components, nearest first."""
        if not self.blueprints or creation_method == "instance":
            return []
        name = component.name
        if creation_method == "simpleconstructionscript":
            found = [each.child(f"{name}_GEN_VARIABLE") for each in self.blueprints]
        elif creation_method == "userconstructionscript":
            named = (each.child(name) or each.child(re.sub(r"_\d+$", "", name)) for each in self.blueprints)
            found = [each for each in named if each and each.class_path == component.class_path]
        else:
            found = [each.child(name) for each in self.defaults]
        return [each for each in found if each]


ClassLookup: TypeAlias = Callable[[str], ClassInfo]


def _declared(blueprint: Export) -> list[str]:
    script = Properties.of(blueprint).target("simpleconstructionscript")
    nodes = (ref.target for ref in Properties.of(script).items("allnodes", tuple)) if script else ()
    templates = (Properties.of(node).target("componenttemplate") for node in nodes if node)
    return [
        each.name.lower().removesuffix("_gen_variable")
        for each in templates
        if each and each.name.lower().endswith("_gen_variable") and Properties.of(each).path("staticmesh")
    ]


def read_class(path: str, find: Callable[[str], Export] | None, renamed: Callable[[str], str] = str) -> ClassInfo:
    """`find` gives an object of the project by its path. With None, no Blueprint can be read."""
    own_path = path
    blueprints, defaults, declared, gap = list[Export](), list[UObject](), list[str](), None
    while not (path := renamed(path)).startswith("/Script/") and "/" in path and gap is None:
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
            declared += _declared(blueprint)
            parent = blueprint.super_path
        except READ_FAULTS as error:
            gap = file_gap(path, as_package_error(error), "what its Blueprint sets is not known")
        else:
            blueprints.append(blueprint)
            defaults += filter(None, [default])
            path = parent
    names = (*(each.name for each in blueprints), *known_ancestry(path))
    return ClassInfo(names, path, tuple(blueprints), tuple(defaults), frozenset(declared), gap, own_path)


def file_gap(path: str, error: PackageError, result: str) -> Gap:
    """For an object or a package that could not be read. `result` says what stands in."""
    package = path.partition(".")[0] if path.startswith("/") else path
    remedy = error.remedy
    if error.code == "missing-file" and package.startswith("/Engine/"):
        remedy = 'Name your engine installation under "engine" in aimscope.json.'
    return Gap(error.code, f"{package} {error.cause}, so {result}.", remedy)
