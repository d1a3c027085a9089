"""A scene as it was read: plain, unchanging values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from aimscope.definitions.capabilities import Capability
from aimscope.definitions.objects import Definition
from aimscope.definitions.profiles import PROFILES, Profile
from aimscope.geometry.shapes import Bounds, Color, Shape
from aimscope.geometry.space import Pose, Transform, Vec3
from aimscope.reading.diagnostics import Diagnostic
from aimscope.reading.nodes import Node
from aimscope.scene.settings import Settings

PAWN_RADIUS_CM = 23.0
PAWN_HALF_HEIGHT_CM = 88.0
FEATURES = ("Interaction", "Inventory", "Dialogue")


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


@dataclass(frozen=True)
class Player:
    pose: Pose = field(default_factory=lambda: Pose((0.0, 0.0, 161.0)))
    aimed: bool = False
    """Whether the scene says where the camera looks."""
    fov_degrees: float = 90.0
    camera_offset: Vec3 = (23.0, 0.0, 73.0)
    base_eye_height_cm: float = 64.0
    latency_s: float = 0.0
    highlight: bool = True
    inventory: Mapping[str, int] = field(default_factory=dict)
    tags: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Scene:
    path: Path
    name: str
    notes: str
    player: Player
    settings: Settings
    features: tuple[str, ...]
    seed: int
    actors: tuple[Actor, ...]
    checks: Node | None
    """Read by `aimscope.checks`, so that a faulty check does not keep a designer from the scene."""
    warnings: tuple[Diagnostic, ...]

    @cached_property
    def actor_numbers(self) -> Mapping[str, int]:
        return {actor.id: number for number, actor in enumerate(self.actors)}
