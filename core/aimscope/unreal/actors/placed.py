"""Actors as a level or copied text places them, before their meshes and definitions are looked up.

These records depend only on the actor's own file and its Blueprints, so they are what the cache keeps.
"""

from typing import Any, NamedTuple

from aimscope.geometry.shapes import Instances
from aimscope.geometry.transforms import IDENTITY, Transform
from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.blueprint_use import BlueprintUse
from aimscope.unreal.actors.body_setup import SimpleCollision
from aimscope.unreal.actors.collision import OFF, BodySettings
from aimscope.unreal.actors.native_classes import ComponentKind
from aimscope.unreal.actors.spline_mesh import Bend
from aimscope.unreal.blueprints.variables import SavedValues

RELATIVE = (False, False, False)
"""The `absolute` of a component whose location, rotation and scale all follow its parent."""


class GeometrySpec(NamedTuple):
    """What a component's geometry is built from. Components with equal ones share their geometry."""

    kind: ComponentKind
    body_settings: BodySettings = OFF
    uses_mesh_profile: bool = False
    asset: str = ""
    own_collision: SimpleCollision | None = None
    """Shapes that the level holds itself, as for a box, a volume, a landscape or a bent mesh."""
    instances: Instances | None = None
    is_hidden: bool = False
    bounds_scale: float = 1.0
    bend: Bend | None = None
    bent_from: tuple[int, ...] | None = None
    """The guid of the mesh's collision at the time when `own_collision` was bent from it."""
    physics_asset: str = ""
    materials: tuple[str, ...] = ()
    """What it puts in each slot of its mesh, or "" where it keeps the mesh's own."""


class Component(NamedTuple):
    """One scene component. The first of an actor is its root, whose transform is the actor's."""

    name: str
    geometry_spec: GeometrySpec
    parent: int | None = None
    local: Transform = IDENTITY
    socket: str = ""
    absolute: tuple[bool, bool, bool] = RELATIVE
    """Which of its location, rotation and scale ignore its parent."""
    object_name: str = ""
    """Set where `name` is the id that a definition gives its mesh."""


class Anchor(NamedTuple):
    """What an actor is attached to, by object names. With no component, it is the root."""

    actor: str
    component: str = ""
    socket: str = ""


class PlacedCapability(NamedTuple):
    """One of the game's capability components."""

    type: str
    scope: str
    is_aimed: bool
    """False if it names no mesh, so that `scope` is what the game falls back on."""
    properties: tuple[tuple[str, Any], ...]
    """Those that were saved, as a definition would write them."""


class Placement(NamedTuple):
    """What makes an actor one of ALIS's: the stamp of a definition, capability components, or both."""

    definition: str
    """Empty if it has no stamp."""
    content_hash: str
    capabilities: tuple[PlacedCapability, ...]
    is_whole: bool
    """Whether its components say everything, so that a value which was not saved is the C++ default.

    The game stamps a structure hash on each actor whose components it has filled from the definition.
    """
    is_text: bool


class PlacedActor(NamedTuple):
    """One actor of a map. `local` is relative to its anchor, or else to the map."""

    name: str
    label: str
    classes: tuple[str, ...]
    local: Transform
    components: tuple[Component, ...]
    anchor: Anchor | None = None
    placement: Placement | None = None
    gaps: tuple[Gap, ...] = ()
    tags: tuple[str, ...] = ()
    instanced_level: str = ""
    """The map that it places, if it is a level instance."""
    file: str = ""
    """Its own file, under World Partition."""
    class_path: str = ""
    guid: str = ""
    """Its ActorGuid, as Unreal prints it."""
    folder: str = ""
    folder_guid: str = ""
    """It takes the place of `folder` in a map that saves its folders as objects."""
    saved: SavedValues | None = None
    """What it holds for the graphs of its Blueprints, if anything."""
    use: BlueprintUse | None = None
    """What detection has found. No cached record has one."""
    data_layers: tuple[str, ...] = ()
    """The path of each data layer's asset that it is in; before Unreal 5.1, the layer's object name."""
    is_movable: bool = False
    """Whether it is a StaticMeshActor whose Mobility is saved as Movable."""
