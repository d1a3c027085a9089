"""A Blueprint's construction tree: the components that it gives each of its actors, and their templates."""

from typing import NamedTuple

from aimscope.unreal.objects import ObjectRef, Properties, UObject
from aimscope.unreal.package.package import Export

TEMPLATE_SUFFIX = "_GEN_VARIABLE"
_KEYS = frozenset(
    """rootnodes childnodes componenttemplate attachtoname parentcomponentorvariablename internalvariablename
    variablename records componentkey scsvariablename""".split()  # noqa: SIM905
)


class ScriptNode(NamedTuple):
    """One component that a Blueprint adds."""

    name: str
    class_path: str
    parent: str
    """The name of the component that it hangs from. Empty for the root, and for what has no other parent."""
    socket: str
    has_children: bool


class ConstructionScript(NamedTuple):
    """What one Blueprint says about components, without its ancestors."""

    nodes: tuple[ScriptNode, ...]
    """Each comes after its parent."""
    templates: dict[str, UObject]
    """By the component's name in lower case. It includes overrides of the ancestors' components."""


def _properties(export: Export) -> Properties:
    """Reads only the properties of an export that describe a construction tree."""
    return Properties(export.read_properties(_KEYS))


def _first_name(own: Properties, *keys: str) -> str:
    """Returns the name under the first of `keys` that holds one, or empty text."""
    for key in keys:
        name = own.text(key)
        if name not in ("", "None"):
            return name
    return ""


def _component_name(node: Properties, template: UObject) -> str:
    """Returns the name of the component that a node of the tree makes."""
    return _first_name(node, "internalvariablename", "variablename") or template.name.removesuffix(TEMPLATE_SUFFIX)


def _templates(blueprint: Export, script: Export | None) -> dict[str, UObject]:
    """Returns a Blueprint's component templates, by the component's name in lower case.

    They are found by their own names and also by what refers to them, since old Blueprints name them at random.
    """
    found: dict[str, UObject] = {}
    for child in blueprint.children:
        if child.name.upper().endswith(TEMPLATE_SUFFIX):
            found[child.name[: -len(TEMPLATE_SUFFIX)].lower()] = child
        elif child.class_name == "InheritableComponentHandler":
            for record in _properties(child).structs("records"):
                name = _first_name(record.struct("componentkey"), "scsvariablename", "variablename")
                template = record.target("componenttemplate") if name else None
                if template:
                    found.setdefault(name.lower(), template)
    if script is None:
        return found
    for export in script.children:
        node = _properties(export)
        if template := node.target("componenttemplate"):
            found.setdefault(_component_name(node, template).lower(), template)
    return found


def _nodes(script: Export) -> tuple[ScriptNode, ...]:
    """Lists the components that a construction tree adds, each after its parent."""
    nodes: list[ScriptNode] = []
    seen: set[Export] = set()
    waiting = [(ref.target, "") for ref in reversed(_properties(script).items("rootnodes", ObjectRef))]
    while waiting:
        export, parent = waiting.pop()
        if not isinstance(export, Export) or export in seen:
            continue
        seen.add(export)
        node = _properties(export)
        template = node.target("componenttemplate")
        if template is None:
            continue  # Its class is gone, and Unreal passes over it too.
        name = _component_name(node, template)
        children = node.items("childnodes", ObjectRef)
        parent = parent or _first_name(node, "parentcomponentorvariablename")
        nodes.append(ScriptNode(name, template.class_path, parent, _first_name(node, "attachtoname"), bool(children)))
        waiting += [(ref.target, name) for ref in reversed(children)]
    return tuple(nodes)


def read_script(blueprint: Export) -> ConstructionScript:
    """Reads the construction tree of a Blueprint's class. Raises one of READ_FAULTS."""
    script = Properties.of(blueprint).target("simpleconstructionscript")
    if not isinstance(script, Export):
        return ConstructionScript((), _templates(blueprint, None))
    return ConstructionScript(_nodes(script), _templates(blueprint, script))
