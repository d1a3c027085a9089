"""The components of one actor: those that were saved with it, and those that Unreal adds on loading it."""

from typing import NamedTuple

from aimscope.files.limits import NESTING
from aimscope.geometry.transforms import IDENTITY, ONE, ZERO, Transform
from aimscope.scene.engine_classes import is_the_engines
from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.classes import BY_AN_OLD_GRAPH, BY_THE_TREE, NATIVE, ClassInfo, ClassLookup
from aimscope.unreal.actors.component_gaps import ComponentFacts, gaps_of_placed, gaps_of_unplaced, moved_root
from aimscope.unreal.actors.components import ComponentSource
from aimscope.unreal.actors.construction import ScriptNode
from aimscope.unreal.actors.game_classes import capability_type, constructed_by
from aimscope.unreal.actors.native_classes import (
    ComponentDefaults,
    ComponentKind,
    component_defaults,
    component_kind,
    may_have_a_shape,
)
from aimscope.unreal.actors.placed import RELATIVE, Component, GeometrySpec
from aimscope.unreal.objects import MadeObject, Properties, UObject
from aimscope.unreal.t3d.objects import TextObject

_PLACING_KEYS = frozenset(("attachparent", "relativelocation", "relativerotation", "relativescale3d", "bodyinstance"))
_ABSOLUTE_KEYS = ("babsolutelocation", "babsoluterotation", "babsolutescale")
_BARE_ROOT = Component("", GeometrySpec(ComponentKind.SCENE))
_MESH_TAG = "defmeshid="
_ROOT_INDEX = 0


class UnplacedComponent(NamedTuple):
    """A component that has no transform, such as a capability."""

    classes: tuple[str, ...]
    properties: Properties


def _local_transform(own: Properties, defaults: ComponentDefaults) -> Transform:
    """Returns a component's transform relative to its parent."""
    usual = defaults.properties
    return Transform(
        own.vector("relativelocation"),
        own.rotator("relativerotation", usual.get("relativerotation", ZERO)),
        own.vector("relativescale3d", usual.get("relativescale3d", ONE)),
    )


def socket_of(own: Properties) -> str:
    """Returns the name of the socket that a component is attached to, or empty text."""
    name = own.text("attachsocketname")
    return "" if name == "None" else name


def _mesh_id(own: Properties) -> str:
    """Returns the mesh id that a definition left in a component's tags, or empty text."""
    tags = own.items("componenttags", str) if "componenttags" in own else ()
    return next((tag[len(_MESH_TAG) :] for tag in tags if tag.lower().startswith(_MESH_TAG)), "")


def _may_be_a_component(child: UObject) -> bool:
    """Says whether an object inside an actor could be a component, going by its class's path."""
    path = child.class_path
    return "Component" in path or not path or not is_the_engines(path)


class ActorComponents:
    """All components of one actor, read when this object is made.

    `own` holds the actor's properties, and `info` describes its class.
    """

    def __init__(self, actor: UObject, own: Properties, info: ClassInfo, classes: ClassLookup) -> None:
        self._actor = actor
        self._own = own
        self._info = info
        self._classes = classes
        self.listed: list[Component] = []
        """The components that have a transform. The root is first, and a parent comes before its children."""
        self.gaps: list[Gap] = []
        self.unplaced: list[UnplacedComponent] = []
        self.renamed: dict[str, str] = {}
        """The name in `listed` of each component, by its object name."""
        self.root_properties = Properties({})
        self.root_transform = IDENTITY
        self._indices: dict[UObject, int | None] = {}
        """Each visited component's index in `listed`. None if it has no transform, or is still being read."""
        self._by_name: dict[str, UObject] = {}
        self._unsaved: set[UObject] = set()
        self._new_root: UObject | None = None
        """The Blueprint's root, if the actor was saved with another."""
        root = own.target("rootcomponent")
        self.root = root if root and root.outer is actor else None
        components = [child for child in actor.children if _may_be_a_component(child)]
        if (info.nodes or constructed_by(info.names)) and not isinstance(actor, TextObject):
            components += self._make_unsaved(components)
        self.objects = components
        """Those of the actor's objects that may be components, with or without a transform."""
        if self.root is None or self._add(self.root, 1) is None:
            self.listed.append(_BARE_ROOT)
        for component in components:
            self._add(component, 1)
            for inner in component.children:
                if "Component" in inner.class_path and "attachparent" in inner.properties:
                    self._add(inner, 1)

    def _make_unsaved(self, saved: list[UObject]) -> list[UObject]:
        """Makes and returns the components that the actor's class has and its file lacks, and settles the root."""
        self._by_name = {component.name.lower(): component for component in saved}
        made: list[UObject] = [
            MadeObject(template.name, template.class_path, outer=self._actor)
            for name, template in constructed_by(self._info.names).items()
            if name not in self._by_name and capability_type([template.class_name])
        ]
        for name, node in self._info.nodes.items():
            if name not in self._by_name:
                values = {"creationmethod": BY_THE_TREE, "attachsocketname": node.socket}
                made.append(MadeObject(node.name, node.class_path, values, self._actor))
                self._by_name[name] = made[-1]
        self._unsaved = set(made)
        self._settle_root()
        return made

    def _settle_root(self) -> None:
        """Finds the Blueprint's root, for an actor that has none or was saved with another."""
        if self.root is not None:
            saved = self._info.nodes.get(self.root.name.lower())
            if self._creation_method(self.root) != BY_THE_TREE or (saved and not saved.parent):
                return
            if saved:
                self.gaps.append(moved_root(self._info, saved.name))
        tops = (self._by_name[name] for name, node in self._info.nodes.items() if not node.parent)
        first = next((top for top in tops if self._has_a_transform(top, self._facts(top))), None)
        if self.root is None:
            self.root = first
        else:
            self._new_root = first

    def _creation_method(self, component: UObject) -> str:
        """Returns how a component was made. The first engines saved only whether a Blueprint made it."""
        saved = Properties(component.properties)
        method = saved.enum("creationmethod", NATIVE)
        if method != NATIVE or not self._info.blueprints:
            return method
        is_constructed = saved.flag("bcreatedbyconstructionscript")
        if component.name.lower() in self._info.nodes and (
            is_constructed or not self._info.templates(component, NATIVE)
        ):
            return BY_THE_TREE
        return BY_AN_OLD_GRAPH if is_constructed else NATIVE

    def _facts(self, component: UObject) -> ComponentFacts:
        """Gathers a component's class, kind and templates, and merges its properties over the templates'."""
        info = self._classes(component.class_path)
        method = self._creation_method(component)
        templates = self._info.templates(component, method)
        layers = [component, *templates, *info.defaults]
        own = Properties.of(component, layers[1:])
        source = ComponentSource(layers, own, self._own)
        return ComponentFacts(source, component_kind(info, own), info, self._info, method, bool(templates))

    def _node_of(self, component: UObject) -> ScriptNode | None:
        """Returns a component's node in the Blueprint's construction tree, or None. Copied text has none."""
        return self._info.nodes.get(component.name.lower()) if self._by_name else None

    def _has_a_transform(self, component: UObject, facts: ComponentFacts) -> bool:
        """Says whether a component stands somewhere in the level, as a mesh does and a capability does not."""
        if facts.kind not in (ComponentKind.HELPER, ComponentKind.UNKNOWN):
            return True
        if not _PLACING_KEYS.isdisjoint(facts.source.properties.values):
            return True
        node = self._node_of(component) if component in self._unsaved else None
        if node is None:
            return False
        # Nothing was saved that could tell, so it has a transform unless its class is known to have none.
        return bool(node.parent) or node.has_children or may_have_a_shape(facts.info, facts.kind)

    def _add(self, component: UObject, depth: int) -> int | None:
        """Reads a component, once, after its parents. Returns its index in `listed`, or None if it has no transform."""
        if component in self._indices:
            return self._indices[component]
        NESTING.check(depth)
        self._indices[component] = None
        facts = self._facts(component)
        is_root = component is self.root
        source = facts.source
        own = source.properties
        if not is_root and not self._has_a_transform(component, facts):
            self.unplaced.append(UnplacedComponent(facts.info.names, own))
            self.gaps += gaps_of_unplaced(facts)
            return None

        kind = self._kind_in_the_game(facts)
        if kind is not facts.kind:
            facts = facts._replace(kind=kind)
        native_name = component.name.lower() if facts.method == NATIVE else ""
        defaults = component_defaults(kind, self._info.names, native_name, is_root)
        spec = source.geometry_spec(kind, defaults)

        local = _local_transform(own, defaults)
        parent = None
        if is_root:
            self.root_transform = local
            self.root_properties = own
            local = IDENTITY
        elif component is self._new_root:
            local = IDENTITY
            parent = _ROOT_INDEX
        else:
            parent = self._add_parent(component, own, depth, source.gaps)

        name = _mesh_id(own) or component.name
        self.renamed[component.name] = name
        self.gaps += [gap._replace(primitive=name) for gap in (*source.gaps, *gaps_of_placed(facts, spec, defaults))]
        absolute = RELATIVE
        if not own.values.keys().isdisjoint(_ABSOLUTE_KEYS):
            location, rotation, scale = map(own.flag, _ABSOLUTE_KEYS)
            absolute = (location, rotation, scale)
        socket = "" if is_root else socket_of(own)
        object_name = "" if name is component.name else component.name
        index = len(self.listed)
        self._indices[component] = index
        self.listed.append(Component(name, spec, parent, local, socket, absolute, object_name))
        return index

    def _kind_in_the_game(self, facts: ComponentFacts) -> ComponentKind:
        """Returns a component's kind in the running game, which lacks editor-only components and screen widgets."""
        own = facts.source.properties
        kind = facts.kind
        if own.flag("biseditoronly") or (kind is ComponentKind.BRUSH and self._info.names[0] == "Brush"):
            return ComponentKind.HELPER
        if kind is ComponentKind.WIDGET:
            if own.enum("space") == "screen":
                return ComponentKind.HELPER
            # A constructor often puts its widget in screen space, and a box of 5 m is too wild a guess.
            if facts.is_set_up_by_cpp and "space" not in own and "drawsize" not in own:
                return ComponentKind.UNKNOWN
        return kind

    def _add_parent(self, component: UObject, own: Properties, depth: int, gaps: list[Gap]) -> int:
        """Reads a component's parent and returns its index. For a lost one, adds to `gaps` and returns the root's."""
        parent = own.target("attachparent")
        if node := self._node_of(component):
            # A graph may have attached a saved component elsewhere, so the tree counts only where it is news.
            parent_in_the_tree = self._by_name.get(node.parent.lower())
            if component in self._unsaved or parent_in_the_tree in self._unsaved:
                parent = parent_in_the_tree if node.parent else self.root
        index = None
        if parent:
            outer = parent.outer
            if outer is self._actor or (outer and outer.outer is self._actor):
                index = self._add(parent, depth + 1)
        if index is not None:
            return index
        if self.root or own.ref("attachparent"):
            message = "A component is attached to nothing of its actor, so it hangs from the root."
            gaps.append(Gap("missing-parent", message))
        return _ROOT_INDEX
