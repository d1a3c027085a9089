"""Actors and their primitives as they were read: plain, unchanging values."""

from dataclasses import dataclass, field
from typing import NamedTuple

from aimscope.definitions.capabilities import Capability
from aimscope.definitions.objects import Definition
from aimscope.definitions.profiles import PROFILES, Profile
from aimscope.geometry.shapes import Bounds, Color, Instances, Shape, tight_bounds
from aimscope.geometry.transforms import Transform
from aimscope.scene.gaps import Gap


class Name(NamedTuple):
    """An actor, or one of its primitives, written `Actor/primitive`."""

    actor: str
    primitive: str | None = None

    def __str__(self) -> str:
        return self.actor if self.primitive is None else f"{self.actor}/{self.primitive}"


@dataclass(frozen=True, slots=True)
class Geometry:
    """How a primitive collides and looks. Any number of primitives may share one."""

    shapes: tuple[Shape, ...] = ()
    """Collision shapes, which the profile may switch off."""
    visual: tuple[Shape, ...] = ()
    bounds: Bounds = field(default_factory=Bounds)
    profile: Profile = PROFILES["BlockAllDynamic"]
    color: Color | None = None
    placeholder: bool = False
    asset: str | None = None
    """The mesh that it stands for."""
    instances: Instances | None = None
    """Where its copies stand, if it is instanced. Its shapes and bounds are then those of one copy."""
    gaps: tuple[Gap, ...] = ()
    """What is not known of its mesh. They change answers only while its profile has collision."""

    @property
    def collision(self) -> tuple[Shape, ...]:
        return self.shapes if self.profile.object_type else ()

    @property
    def has_own_bounds(self) -> bool:
        """Whether they were given, and are not simply the tight box."""
        return self.bounds != tight_bounds(self.visual or self.shapes)

    @property
    def unseen(self) -> bool:
        """Whether it is a bare volume, which the player looks through."""
        return not self.visual or (self.profile.unseen and self.visual is self.shapes)


class Primitive(NamedTuple):
    """One component of an actor. Its transform is relative to `parent`, an earlier one, or else to the actor."""

    id: str
    parent: int | None
    transform: Transform
    geometry: Geometry


class Actor(NamedTuple):
    """One thing in a scene. Ask the World where it is: `local` is relative to whatever it is attached to."""

    id: str
    local: Transform
    primitives: tuple[Primitive, ...]
    capabilities: tuple[Capability, ...]
    definition: Definition | None = None
    attach_to: Name | None = None
    object_name: str = ""
    """Unreal's own name for it, which the game's log prints."""
    classes: tuple[str, ...] = ()
    """The short name of its class in Unreal, then those of its ancestors."""
    gaps: tuple[Gap, ...] = ()
    tags: tuple[str, ...] = ()
    """Those that it has in the level, beside its definition's."""
    class_path: str = ""

    def every_gap(self) -> list[Gap]:
        """Its own, and those of its meshes."""
        found = list(self.gaps)
        for primitive in self.primitives:
            for gap in primitive.geometry.gaps:
                matters = gap.changes_answers and primitive.geometry.profile.object_type is not None
                found.append(gap._replace(primitive=primitive.id, changes_answers=matters))
        return found

    def primitive_index(self, primitive_id: str | None) -> int | None:
        return next((i for i, each in enumerate(self.primitives) if each.id == primitive_id), None)

    @property
    def interactable(self) -> bool:
        """Whether the resolver's filter keeps it. A definition's actor passes even with nothing to offer."""
        if self.definition is not None and not self.definition.spawn_class:
            return True
        return any(capability.type.interactable for capability in self.capabilities)

    @property
    def priority(self) -> int:
        return max((each.priority for each in self.capabilities if each.type.interactable), default=0)

    def capability(self, type_name: str) -> Capability | None:
        return next((each for each in self.capabilities if each.type.name == type_name), None)
