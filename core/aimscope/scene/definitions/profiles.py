"""Unreal's collision profiles, as far as interaction and walking care."""

from typing import NamedTuple

GATHERED_TYPES = ("WorldStatic", "WorldDynamic", "PhysicsBody", "Pawn")
OBJECT_TYPES = (*GATHERED_TYPES, "Vehicle", "Destructible")
CAMERA = "Camera"


class Profile(NamedTuple):
    """How a primitive answers queries."""

    object_type: str | None
    """None for no collision at all."""
    blocks_visibility: bool
    blocks_pawn: bool
    unseen: bool = False
    """A trigger or an invisible wall: the player does not see its collision."""
    name: str = "Custom"
    other_channels: tuple[str, ...] = (CAMERA,)
    """Those of Camera and the project's GameTraceChannels that it blocks, and the one that is its object type."""


_UNNAMED = {
    "NoCollision": Profile(None, False, False),
    "BlockAll": Profile("WorldStatic", True, True),
    "BlockAllDynamic": Profile("WorldDynamic", True, True),
    "OverlapAll": Profile("WorldStatic", False, False),
    "InvisibleWall": Profile("WorldStatic", False, True, unseen=True),
    "OverlapAllDynamic": Profile("WorldDynamic", False, False),
    "InvisibleWallDynamic": Profile("WorldDynamic", False, True, unseen=True),
    "Trigger": Profile("WorldDynamic", False, False, unseen=True),
    "IgnoreOnlyPawn": Profile("WorldDynamic", True, False),
    "OverlapOnlyPawn": Profile("WorldDynamic", True, False),
    "UI": Profile("WorldDynamic", True, False),
    "Pawn": Profile("Pawn", False, True),
    "CharacterMesh": Profile("Pawn", False, False),
    "Spectator": Profile("Pawn", False, False),
    "PhysicsActor": Profile("PhysicsBody", True, True),
    "Ragdoll": Profile("PhysicsBody", True, False),  # The game's ini makes it block Visibility.
    "Vehicle": Profile("Vehicle", True, True),
    "Destructible": Profile("Destructible", True, True),
}
_PASSING_THE_CAMERA = (
    "NoCollision",
    "OverlapAll",
    "OverlapAllDynamic",
    "Trigger",
    "OverlapOnlyPawn",
    "UI",
    "Spectator",
)
PROFILES = {
    name: profile._replace(name=name, other_channels=() if name in _PASSING_THE_CAMERA else (CAMERA,))
    for name, profile in _UNNAMED.items()
}
