"""Actors as a level or copied text places them, before their meshes and definitions are looked up.

These records depend only on the actor's own file and its Blueprints, so they are what the cache keeps.
"""

from typing import Any, NamedTuple

from aimscope.geometry.shapes import Instances
from aimscope.geometry.transforms import IDENTITY, Transform
from aimscope.scene.gaps import Gap
from aimscope.unreal.body_setup import SimpleCollision
from aimscope.unreal.collision import OFF, BodySettings
from aimscope.unreal.native_classes import Kind
from aimscope.unreal.spline_mesh import Bend

RELATIVE = (False, False, False)


class Look(NamedTuple):
    """What a component is made of. Components with an equal one share their geometry."""

    kind: Kind
    body: BodySettings = OFF
    uses_mesh_profile: bool = False
    asset: str = ""
    own: SimpleCollision | None = None
    """Shapes that the level holds itself, as for a box, a volume, a landscape or a bent mesh."""
    instances: Instances | None = None
    is_hidden: bool = False
    bounds_scale: float = 1.0
    bend: Bend | None = None
    bent_from: tuple[int, ...] | None = None
    """The guid of the mesh's collision at the time when `own` was bent from it."""
    physics_asset: str = ""


class Component(NamedTuple):
    """One scene component. The first of an actor is its root, whose transform is the actor's."""

    name: str
    look: Look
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


class Placement(NamedTuple):
    """What ALIS stamps on an actor that it placed from a definition."""

    definition: str
    content_hash: str
    capabilities: tuple[tuple[str, str, tuple[tuple[str, Any], ...]], ...]
    """The type, the scope and the saved properties of each capability's component."""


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
