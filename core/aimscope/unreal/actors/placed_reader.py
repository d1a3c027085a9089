"""Reads an actor from its UObjects, whether those came from a package or from copied text."""

from typing import Any, TypeVar

from aimscope.files.limits import NESTING
from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.actor_components import ActorComponents, socket_of
from aimscope.unreal.actors.capability_components import read_placement
from aimscope.unreal.actors.classes import ClassInfo, ClassLookup
from aimscope.unreal.actors.component_gaps import MESH_TERRAIN, is_mesh_terrain
from aimscope.unreal.actors.native_classes import SKIPPED_ACTORS, SKY_SPHERE, ComponentKind
from aimscope.unreal.actors.placed import Anchor, PlacedActor
from aimscope.unreal.blueprints.variables import read_saved_values
from aimscope.unreal.objects import Properties, UObject
from aimscope.unreal.t3d.objects import TextObject

T = TypeVar("T")


def _gaps(info: ClassInfo, components: ActorComponents) -> list[Gap]:
    """Returns an actor's gaps: that of its class, and those of its components."""
    if info.names[0] == SKY_SPHERE:
        return []
    gaps = [info.gap, *components.gaps] if info.gap else [*components.gaps]
    if is_mesh_terrain(info) and all(gap.code != MESH_TERRAIN.code for gap in gaps):
        gaps.append(MESH_TERRAIN._replace(primitive=components.listed[0].name or None))
    return gaps


def _is_level_instance(info: ClassInfo, components: ActorComponents) -> bool:
    """Says whether an actor places a level. A packed one has that level's meshes as instances of its own."""
    if "LevelInstance" in info.names:
        return "PackedLevelActor" not in info.names
    # With no header to name a C++ class's parent, its root tells.
    has_the_root = components.root is not None and components.root.class_path.endswith(".LevelInstanceComponent")
    return has_the_root and all(
        component.geometry_spec.kind is not ComponentKind.INSTANCED_MESH for component in components.listed
    )


def _is_a_movable_mesh(info: ClassInfo, components: ActorComponents) -> bool:
    """Says whether an actor is a StaticMeshActor that is saved as Movable. One that saves no Mobility is Static."""
    return "StaticMeshActor" in info.names and components.root_properties.enum("mobility") == "movable"


class PlacedReader:
    """Reads actors. Equal values become one object, so that a thousand equal chairs cost little more than one."""

    def __init__(self, classes: ClassLookup) -> None:
        self._classes = classes
        self._shared: dict[Any, Any] = {}

    def _share(self, value: T) -> T:
        """Returns the first value seen that equals this one, so that equal values are one object."""
        shared: T = self._shared.setdefault(value, value)
        return shared

    def read(self, actor: UObject, file: str = "") -> PlacedActor | None:
        """Reads an actor's transform, components, attachment and capabilities. Returns None if the game lacks it.

        `file` is the actor's own, under World Partition. Raises what reading its objects raises, and PastLimitError.
        """
        info = self._classes(actor.class_path)
        own = Properties.of(actor, info.defaults)
        if own.flag("biseditoronlyactor") or info.names[0] in SKIPPED_ACTORS:
            return None
        components = ActorComponents(actor, own, info, self._classes)
        anchor = None
        if above := components.root_properties.ref("attachparent"):
            owner = above.path[-2] if len(above.path) > 1 else ""
            anchor = Anchor(owner, above.path[-1], socket_of(components.root_properties))
        label = own.text("actorlabel") or actor.name
        if made_by := own.ref("parentcomponent"):  # A child actor's own label says nothing.
            label = f".{made_by.path[-1]}"
        placement = read_placement(own, components, is_text=isinstance(actor, TextObject))
        saved = None if placement else read_saved_values(actor, components.objects, is_blueprint=bool(info.blueprints))
        return PlacedActor(
            actor.name,
            label,
            info.names,
            components.root_transform,
            self._share(tuple(components.listed)),
            anchor,
            self._share(placement),
            self._share(tuple(dict.fromkeys(_gaps(info, components)))),
            tuple(own.items("tags", str)) if "tags" in own else (),
            own.path("worldasset").partition(".")[0] if _is_level_instance(info, components) else "",
            file,
            info.path,
            is_movable=_is_a_movable_mesh(info, components),
            saved=self._share(saved),
        )


def _full_label(actor: PlacedActor, by_name: dict[str, PlacedActor], depth: int = 0) -> str:
    """Returns an actor's label, with its parents' labels in front if it is a child actor."""
    parent = by_name.get(actor.anchor.actor) if actor.anchor and actor.label.startswith(".") else None
    if parent and depth < NESTING.most:
        return _full_label(parent, by_name, depth + 1) + actor.label
    return actor.label.lstrip(".") or actor.name


def with_child_labels(actors: list[PlacedActor]) -> list[PlacedActor]:
    """Returns the actors with each child actor labelled after its parent and its component, as `Panel.Button`."""
    by_name = {actor.name: actor for actor in actors}
    return [
        actor._replace(label=_full_label(actor, by_name)) if actor.label.startswith(".") else actor for actor in actors
    ]
