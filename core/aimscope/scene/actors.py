"""Actors and their primitives as they were read: plain, unchanging values."""

from dataclasses import dataclass, field
from typing import NamedTuple

from aimscope.geometry.shapes import Bounds, Color, Instances, Shape, tight_bounds
from aimscope.geometry.transforms import Transform
from aimscope.scene.definitions.capabilities import Capability
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.definitions.objects import Definition
from aimscope.scene.definitions.profiles import PROFILES, Profile
from aimscope.scene.gaps import Gap
from aimscope.scene.materials import NO_MATERIALS, Materials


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
    materials: Materials = field(default=NO_MATERIALS, compare=False, repr=False, kw_only=True)
    """What colours it in a picture, which equality ignores. Its glass is among `visual`, as see-through shapes."""

    @property
    def collision(self) -> tuple[Shape, ...]:
        """Returns the shapes that collide: `shapes`, or none if the profile has no collision."""
        return self.shapes if self.profile.object_type else ()

    @property
    def has_own_bounds(self) -> bool:
        """Returns whether `bounds` differ from the tight box of the visual shapes, or without any, of `shapes`."""
        return self.bounds != tight_bounds(self.visual or self.shapes)

    @property
    def unseen(self) -> bool:
        """Returns whether the player sees nothing of this geometry.

        That is so if it has no visual shapes, or is a trigger or an invisible wall with only its collision to show.
        """
        return not self.visual or (self.profile.unseen and self.visual is self.shapes)

    @property
    def opaque_visual(self) -> list[Shape]:
        """Returns the visual shapes that are not see-through, as glass is."""
        return [shape for shape in self.visual if (color := shape.color or self.color) is None or color[3] == 1]


class Primitive(NamedTuple):
    """One piece of an actor, with its own transform and geometry."""

    id: str
    parent: int | None
    """The index of an earlier primitive of the same actor."""
    transform: Transform
    """Relative to `parent`, or without one, to the actor."""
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
    is_movable: bool = False
    """Whether it is a StaticMeshActor whose Mobility is saved as Movable, so that the game may move it."""

    def every_gap(self) -> list[Gap]:
        """Returns the actor's own gaps, and then those of each primitive's mesh, marked with that primitive's id.

        The gap of a mesh changes no answers if its primitive has no collision.
        """
        gaps = list(self.gaps)
        for primitive in self.primitives:
            for gap in primitive.geometry.gaps:
                has_collision = primitive.geometry.profile.object_type is not None
                gaps.append(gap._replace(primitive=primitive.id, changes_answers=gap.changes_answers and has_collision))
        return gaps

    def primitive_index(self, primitive_id: str | None) -> int | None:
        """Returns the index in `primitives` of the one with exactly that id, or None if there is none."""
        for index, primitive in enumerate(self.primitives):
            if primitive.id == primitive_id:
                return index
        return None

    @property
    def used_by(self) -> UsedBy | None:
        """Returns how the player uses the actor: as its Use says, or else by aim if it has an interactable capability.

        An actor whose definition names no spawn class is aimed at even without such a capability. Any other gives None.
        """
        is_aimed_at = self.definition is not None and not self.definition.spawn_class
        for capability in self.capabilities:
            if capability.type.name == "Use":
                way: UsedBy = capability.properties["By"]
                return way
            is_aimed_at |= capability.type.interactable
        return UsedBy.AIM if is_aimed_at else None

    @property
    def interactable(self) -> bool:
        """Returns whether the actor can get the focus, by aim or by touch."""
        return self.used_by in (UsedBy.AIM, UsedBy.TOUCH)

    @property
    def set_off_by(self) -> tuple[str, ...]:
        """Returns the ids of the other actors whose use moves this one, such as its buttons."""
        use = self.capability("Use")
        return tuple(use.properties["SetOffBy"]) if use else ()

    def trigger_indices(self) -> list[int]:
        """Returns the indices of the primitives that use the actor when the pawn touches them.

        They are those that its Use names; or else those that the pawn passes through; or else all that have collision.
        """
        use = self.capability("Use")
        if use is None or use.properties["By"] is not UsedBy.TOUCH:
            return []
        primitives = self.primitives
        colliding = [index for index, primitive in enumerate(primitives) if primitive.geometry.collision]
        if names := {name.casefold() for name in use.properties["Triggers"]}:
            return [index for index in colliding if primitives[index].id.casefold() in names]
        return [index for index in colliding if not primitives[index].geometry.profile.blocks_pawn] or colliding

    @property
    def priority(self) -> int:
        """Returns the highest priority among the actor's interactable capabilities, or 0 if it has none."""
        return max((capability.priority for capability in self.capabilities if capability.type.interactable), default=0)

    def capability(self, type_name: str) -> Capability | None:
        """Returns the actor's first capability of the type with exactly that name, or None if it has none."""
        for capability in self.capabilities:
            if capability.type.name == type_name:
                return capability
        return None
