"""Reads an actor from its UObjects, whether those came from a package or from copied text."""

from typing import Any, TypeVar

from aimscope.geometry.transforms import IDENTITY, ONE, ZERO, Transform
from aimscope.reading.limits import NESTING
from aimscope.scene.engine_classes import is_the_engines
from aimscope.scene.gaps import Gap
from aimscope.unreal.classes import ClassInfo, ClassLookup
from aimscope.unreal.components import MESH_KINDS, SHAPELESS_KINDS, ComponentSource
from aimscope.unreal.native_classes import (
    SKIPPED_ACTORS,
    SKY_SPHERE,
    Defaults,
    Kind,
    component_defaults,
    component_kind,
)
from aimscope.unreal.objects import Properties, UObject
from aimscope.unreal.package.package import Export
from aimscope.unreal.placed import RELATIVE, Anchor, Component, Look, PlacedActor
from aimscope.unreal.placements import mesh_id, read_placement

T = TypeVar("T")

_PLACING_KEYS = frozenset(("attachparent", "relativelocation", "relativerotation", "relativescale3d"))
_ABSOLUTE_KEYS = ("babsolutelocation", "babsoluterotation", "babsolutescale")
_SIZE_KEYS = {
    Kind.BOX: ("BoxExtent",),
    Kind.SPHERE: ("SphereRadius",),
    Kind.CAPSULE: ("CapsuleRadius", "CapsuleHalfHeight"),
}
_DESCRIBE_IT = 'Describe it under "classes".'
NO_HULLS = Gap("no-collision", "The text gives no hulls for this brush, so it has no collision.")
_BARE_ROOT = Component("", Look(Kind.SCENE))


def _local(own: Properties, defaults: Defaults) -> Transform:
    usual = defaults.properties
    return Transform(
        own.vector("relativelocation"),
        own.rotator("relativerotation", usual.get("relativerotation", ZERO)),
        own.vector("relativescale3d", usual.get("relativescale3d", ONE)),
    )


def _socket(own: Properties) -> str:
    return "" if (name := own.text("attachsocketname")) == "None" else name


class _Components:
    """The components of one actor, each after its parent."""

    def __init__(
        self, actor: UObject, own: Properties, info: ClassInfo, classes: ClassLookup, root: UObject | None
    ) -> None:
        self._actor, self._own, self._info, self._classes, self._root = actor, own, info, classes, root
        self.listed: list[Component] = []
        self.gaps: list[Gap] = []
        self.others: list[tuple[UObject, Properties]] = []
        """Components that have no place, such as capabilities."""
        self.renamed: dict[str, str] = {}
        self.root_properties = Properties({})
        self.placed = IDENTITY
        self._places: dict[UObject, int | None] = {}
        if root is None or self._add(root, 1) is None:
            self.listed.append(_BARE_ROOT)
        for child in actor.children:
            kind = child.class_path
            if child not in self._places and ("Component" in kind or not kind or not is_the_engines(kind)):
                self._add(child, 1)

    def _add(self, component: UObject, depth: int) -> int | None:
        if component in self._places:
            return self._places[component]
        NESTING.check(depth)
        self._places[component] = None
        info, is_root = self._classes(component.class_path), component is self._root
        method = Properties(component.properties).enum("creationmethod", "native")
        layers = [component, *self._info.templates(component, method), *info.defaults]
        own = Properties.of(component, layers[1:])
        kind = component_kind(info.native, own)
        if (
            kind in (Kind.HELPER, Kind.UNKNOWN)
            and not is_root
            and _PLACING_KEYS.isdisjoint(own.values)
            and "bodyinstance" not in own
        ):
            self.others.append((component, own))
            return None
        if own.flag("biseditoronly") or (kind is Kind.BRUSH and self._info.names[0] == "Brush"):
            kind = Kind.HELPER
        defaults = component_defaults(
            kind, self._info.names, component.name.lower() if method == "native" else "", is_root
        )
        source = ComponentSource(layers, own, self._own)
        look, local, parent = source.look(kind, defaults), _local(own, defaults), None
        if is_root:
            self.placed, self.root_properties, local = local, own, IDENTITY
        else:
            parent = self._parent(own, depth, source.gaps)
        name = self.renamed[component.name] = ("componenttags" in own and mesh_id(own)) or component.name
        self._note_gaps(source, look, info, method, defaults)
        self.gaps += [gap._replace(primitive=name) for gap in source.gaps]
        absolute = RELATIVE if own.values.keys().isdisjoint(_ABSOLUTE_KEYS) else tuple(map(own.flag, _ABSOLUTE_KEYS))
        self._places[component] = len(self.listed)
        self.listed.append(
            Component(
                name,
                look,
                parent,
                local,
                "" if is_root else _socket(own),
                (absolute[0], absolute[1], absolute[2]),
                "" if name is component.name else component.name,
            )
        )
        return self._places[component]

    def _parent(self, own: Properties, depth: int, gaps: list[Gap]) -> int:
        above = own.target("attachparent")
        place = self._add(above, depth + 1) if above and above.outer is self._actor else None
        if place is None and (self._root or own.ref("attachparent")):
            gaps.append(
                Gap("missing-parent", "A component is attached to nothing of its actor, so it hangs from the root.")
            )
        return place or 0

    def _note_gaps(self, source: ComponentSource, look: Look, info: ClassInfo, method: str, defaults: Defaults) -> None:
        kind, own, actor_class, gaps = look.kind, source.properties, self._info, source.gaps
        if info.gap:
            gaps.append(info.gap)
        elif kind in (Kind.UNKNOWN, Kind.TEXT):
            message = f"A {info.names[0]} is not understood, so it has no shape here."
            gaps.append(
                Gap(
                    "unknown-component",
                    message,
                    _DESCRIBE_IT,
                    changes_answers=kind is Kind.UNKNOWN or "bodyinstance" in own,
                )
            )
        elif kind is Kind.CHILD_ACTOR and not isinstance(source.layers[0], Export):
            # Whoever knows the text's other actors takes this back if the child is among them.
            if (child := own.path("childactorclass") or own.path("childactor")) or len(source.layers) == 1:
                which = f" {child.rpartition('.')[2]}" if child else ""
                message = f"The child actor{which} is not in the text, so it is left out."
                gaps.append(Gap("missing-child", message, "Open the map itself."))
        elif kind is Kind.CHILD_ACTOR and own.ref("childactorclass") and not own.ref("childactor"):
            gaps.append(
                Gap(
                    "missing-child",
                    f"A child actor was not saved with its parent: {own.path('childactorclass')}.",
                    "Save the level again in Unreal.",
                )
            )
        elif (
            kind not in SHAPELESS_KINDS
            and method == "native"
            and not actor_class.gap
            and not is_the_engines(actor_class.native)
        ):
            message = (
                f"What the C++ class {actor_class.native.rpartition('.')[2]} sets on its components is in no file."
            )
            gaps.append(Gap("native-class", message, 'Give their sizes, places and profiles under "classes".'))
        if isinstance(source.layers[0], Export):
            return
        # Copied text is silent both where a value is the engine's and where a template that is not here sets it.
        for key in _SIZE_KEYS.get(kind, ()) if len(source.layers) == 1 else ():
            if key.lower() not in own:
                size = defaults.properties[key.lower()]
                size = size[0] if kind is Kind.BOX else size
                gaps.append(
                    Gap(
                        "assumed",
                        f"The text gives no {key}, so the engine's default is assumed: {size:g} cm.",
                    )
                )
        if kind in MESH_KINDS and not look.asset and len(source.layers) == 1:
            gaps.append(Gap("missing-mesh", "The text does not name its mesh, so it has no shape."))
        if kind is Kind.BRUSH and not (look.own and look.own.shapes):
            gaps.append(NO_HULLS)


class PlacedReader:
    """Reads actors. Equal values become one object, so that a thousand equal chairs cost little more than one."""

    def __init__(self, classes: ClassLookup) -> None:
        self._classes = classes
        self._shared: dict[Any, Any] = {}

    def _share(self, value: T) -> T:
        shared: T = self._shared.setdefault(value, value)
        return shared

    def read(self, actor: UObject, file: str = "") -> PlacedActor | None:
        """None for one that is not in the game. Raises what reading its objects raises, and PastLimitError."""
        info = self._classes(actor.class_path)
        own = Properties.of(actor, info.defaults)
        if own.flag("biseditoronlyactor") or info.names[0] in SKIPPED_ACTORS:
            return None
        root = own.target("rootcomponent")
        parts = _Components(actor, own, info, self._classes, root if root and root.outer is actor else None)
        gaps = [] if info.names[0] == SKY_SPHERE else [*filter(None, [info.gap]), *parts.gaps]
        if (
            info.declared
            and (absent := info.declared.difference(name.lower() for name in parts.renamed))
            and isinstance(actor, Export)
        ):
            message = (
                f"{info.names[0]} has gained the component {min(absent)} since this actor was saved, so it is left out."
            )
            gaps.append(Gap("stale-placement", message, "Save the level again in Unreal."))
        anchor = None
        if above := parts.root_properties.ref("attachparent"):
            owner = above.path[-2] if len(above.path) > 1 else ""
            anchor = Anchor(owner, above.path[-1], _socket(parts.root_properties))
        label = own.text("actorlabel") or actor.name
        if made_by := own.ref("parentcomponent"):  # A child actor's own label says nothing.
            label = f".{made_by.path[-1]}"
        is_instance = "LevelInstance" in info.names and "PackedLevelActor" not in info.names
        return PlacedActor(
            actor.name,
            label,
            info.names,
            parts.placed,
            self._share(tuple(parts.listed)),
            anchor,
            self._share(read_placement(own, parts.others, parts.renamed)),
            self._share(tuple(dict.fromkeys(gaps))),
            tuple(own.items("tags", str)) if "tags" in own else (),
            own.path("worldasset").partition(".")[0] if is_instance else "",
            file,
            info.path,
        )


def _full_label(actor: PlacedActor, by_name: dict[str, PlacedActor], depth: int = 0) -> str:
    parent = by_name.get(actor.anchor.actor) if actor.anchor and actor.label.startswith(".") else None
    if parent and depth < NESTING.most:
        return _full_label(parent, by_name, depth + 1) + actor.label
    return actor.label.lstrip(".") or actor.name


def with_child_labels(actors: list[PlacedActor]) -> list[PlacedActor]:
    """Names each child actor after its parent and the component that made it, as `Panel.Button`."""
    by_name = {each.name: each for each in actors}
    return [each._replace(label=_full_label(each, by_name)) if each.label.startswith(".") else each for each in actors]
