"""Gaps for what the files cannot tell about a component."""

from collections.abc import Iterator
from typing import NamedTuple

from aimscope.scene.engine_classes import is_the_engines
from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.classes import INSTANCE, NATIVE, ClassInfo
from aimscope.unreal.actors.components import MESH_KINDS, SHAPELESS_KINDS, ComponentSource
from aimscope.unreal.actors.game_classes import CONSTRUCTED, capability_type
from aimscope.unreal.actors.native_classes import ComponentDefaults, ComponentKind
from aimscope.unreal.actors.placed import GeometrySpec
from aimscope.unreal.t3d.objects import TextObject

NO_HULLS = Gap("no-collision", "The text gives no hulls for this brush, so it has no collision.")
MESH_TERRAIN = Gap(
    "mesh-terrain",
    "Mesh Terrain cannot be read, so this ground has no shape here.",
    'Give it a shape under "classes", or add a floor to the scene.',
)
_SAVE_AGAIN = "Save the level again in Unreal."
_SIZE_KEYS = {
    ComponentKind.BOX: ("BoxExtent",),
    ComponentKind.SPHERE: ("SphereRadius",),
    ComponentKind.CAPSULE: ("CapsuleRadius", "CapsuleHalfHeight"),
}


class ComponentFacts(NamedTuple):
    """One component, with its own class and its actor's."""

    source: ComponentSource
    kind: ComponentKind
    info: ClassInfo
    actor_class: ClassInfo
    method: str
    """How it was made: by a constructor, by a Blueprint, or on the placed actor."""
    has_template: bool

    @property
    def is_text(self) -> bool:
        """Says whether the component comes from copied text, and not from a package."""
        return isinstance(self.source.layers[0], TextObject)

    @property
    def is_set_up_by_cpp(self) -> bool:
        """Says whether the component was made by an actor's C++ constructor whose work is not known."""
        actor = self.actor_class
        is_known = is_the_engines(actor.native) or actor.native_name in CONSTRUCTED
        return self.method == NATIVE and not actor.gap and not is_known


def is_mesh_terrain(info: ClassInfo) -> bool:
    """Says whether a class belongs to Unreal's Mesh Terrain."""
    return info.native.startswith("/Script/MeshPartition")


def moved_root(actor_class: ClassInfo, name: str) -> Gap:
    """Returns the gap of an actor whose saved root, `name`, hangs from another component in its Blueprint."""
    message = f"{name} is no longer the root of {actor_class.names[0]}, so it is not known where Unreal puts it."
    return Gap("stale-placement", message, _SAVE_AGAIN)


def _missing_template(facts: ComponentFacts) -> Iterator[Gap]:
    """Yields a gap if a Blueprint made the component but holds no template for it."""
    if facts.has_template or facts.method in (NATIVE, INSTANCE) or facts.actor_class.gap:
        return
    if facts.is_text and not facts.actor_class.blueprints:
        return
    message = (
        f"{facts.actor_class.names[0]} has no template for its component {facts.source.layers[0].name},"
        " so the engine's defaults stand in for what was not saved."
    )
    yield Gap("missing-template", message, "Save the Blueprint and the level again in Unreal.")


def gaps_of_unplaced(facts: ComponentFacts) -> Iterator[Gap]:
    """Yields the gaps of a component that has no transform. It may still be what makes its actor interactable."""
    is_a_component = facts.method != NATIVE or "Component" in facts.info.names[0]
    if facts.info.gap and facts.info.gap.unread and is_a_component:
        yield facts.info.gap
    if "TimelineComponent" in facts.info.names:
        return  # It is made from the Blueprint's timeline, and never has a template.
    for gap in _missing_template(facts):
        yield gap._replace(changes_answers=bool(capability_type(facts.info.names)))


def _missing_child(facts: ComponentFacts) -> Iterator[Gap]:
    """Yields a gap if the actor that a ChildActorComponent makes was not saved or copied with it."""
    own = facts.source.properties
    if facts.is_text:
        # Whoever knows the text's other actors takes this back if the child is among them.
        child = own.path("childactorclass") or own.path("childactor")
        if child or not facts.source.has_templates:
            which = f" {child.rpartition('.')[2]}" if child else ""
            message = f"The child actor{which} is not in the text, so it is left out."
            yield Gap("missing-child", message, "Open the map itself.")
    elif own.ref("childactorclass") and not own.ref("childactor"):
        message = f"A child actor was not saved with its parent: {own.path('childactorclass')}."
        yield Gap("missing-child", message, _SAVE_AGAIN)


def _set_by_cpp(facts: ComponentFacts) -> Iterator[Gap]:
    """Yields a gap if one of the project's C++ constructors may have set the component's size or profile."""
    if facts.is_set_up_by_cpp:
        message = f"What the C++ class {facts.actor_class.native_name} sets on its components is in no file."
    elif not is_the_engines(facts.info.native):
        message = f"What the C++ class {facts.info.native_name} sets on itself is in no file."
    else:
        return
    yield Gap("native-class", message, 'Give their sizes, places and profiles under "classes".')


def _assumed_in_text(facts: ComponentFacts, spec: GeometrySpec, defaults: ComponentDefaults) -> Iterator[Gap]:
    """Yields a gap for each size, mesh or hull that copied text leaves out.

    The text is silent both where a value is the engine's and where a template that is not here sets it.
    """
    kind = spec.kind
    if not facts.source.has_templates:
        for key in _SIZE_KEYS.get(kind, ()):
            if key.lower() not in facts.source.properties:
                default = defaults.properties[key.lower()]
                size = default[0] if kind is ComponentKind.BOX else default
                yield Gap("assumed", f"The text gives no {key}, so the engine's default is assumed: {size:g} cm.")
        if kind in MESH_KINDS and not spec.asset:
            yield Gap("missing-mesh", "The text does not name its mesh, so it has no shape.")
    if kind is ComponentKind.BRUSH and not (spec.own_collision and spec.own_collision.shapes):
        yield NO_HULLS


def gaps_of_placed(facts: ComponentFacts, spec: GeometrySpec, defaults: ComponentDefaults) -> Iterator[Gap]:
    """Yields the gaps of a component that has a transform: whatever about its class or its shape is not known."""
    if facts.info.gap:
        yield facts.info.gap
    elif is_mesh_terrain(facts.info):
        yield MESH_TERRAIN
    elif spec.kind is ComponentKind.UNKNOWN:
        message = f"A {facts.info.names[0]} is not understood, so it has no shape here."
        if facts.info.names[0] == "WidgetComponent":
            message = "No file says whether this WidgetComponent is in world space, so it has no shape here."
        yield Gap("unknown-component", message, 'Describe it under "classes".')
    elif spec.kind is ComponentKind.CHILD_ACTOR:
        yield from _missing_child(facts)
    elif spec.kind not in SHAPELESS_KINDS:
        yield from _set_by_cpp(facts)
    if facts.method != NATIVE:
        yield from _missing_template(facts)
    if facts.is_text:
        yield from _assumed_in_text(facts, spec, defaults)
