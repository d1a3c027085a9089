"""Actors and their primitives as they were read: plain, unchanging values."""

from dataclasses import dataclass, field

from aimscope.definitions.capabilities import Capability
from aimscope.definitions.objects import Definition
from aimscope.definitions.profiles import PROFILES, Profile
from aimscope.geometry.shapes import Bounds, Color, Shape, tight_bounds
from aimscope.geometry.transforms import Transform

PAWN_RADIUS_CM = 23.0
PAWN_HALF_HEIGHT_CM = 88.0


@dataclass(frozen=True, slots=True)
class Geometry:
    shapes: tuple[Shape, ...] = ()
    """Collision shapes, which the profile may switch off."""
    visual: tuple[Shape, ...] = ()
    bounds: Bounds = field(default_factory=Bounds)
    profile: Profile = PROFILES["BlockAllDynamic"]
    color: Color | None = None
    placeholder: bool = False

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


@dataclass(frozen=True, slots=True)
class Primitive:
    id: str
    parent: int | None
    transform: Transform
    geometry: Geometry


@dataclass(frozen=True, slots=True)
class Actor:
    id: str
    transform: Transform
    primitives: tuple[Primitive, ...]
    capabilities: tuple[Capability, ...]
    definition: Definition | None = None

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
