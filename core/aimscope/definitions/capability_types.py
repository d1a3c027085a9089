"""What each type of capability accepts, and how it takes part in targeting. What it does is in `gameplay`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from aimscope.geometry.transforms import ZERO
from aimscope.reading.nodes import match_name
from aimscope.reading.values import to_boolean, to_integer, to_number, to_quantity, to_text, to_vector


class Property(NamedTuple):
    """One property of a type of capability: how its value is read, and its default."""

    convert: Callable[[Any], Any]
    default: Any = None
    dropped: bool = False
    """Named in the design notes, but refused by the game's current build."""


class Targets(Enum):
    """Which meshes a type of capability makes target meshes."""

    NO_MESH = auto()
    ITS_SCOPE = auto()
    ITS_SCOPE_OR_FIRST_MESH = auto()


@dataclass(frozen=True)
class CapabilityType:
    """A kind of capability, such as Pickup or Hinged."""

    name: str
    properties: Mapping[str, Property] = field(default_factory=dict)
    targets: Targets = Targets.NO_MESH
    priority: int | str = 0
    """A number, or the property that holds it."""
    interactable: bool = True
    fault: Callable[[Mapping[str, Any]], str | None] = lambda properties: None
    """Says what is wrong with properties that are each readable."""

    def property_named(self, written: str) -> str | None:
        """In any letter case; a boolean's name may carry Unreal's `b`."""
        return match_name(written, self.properties) or (
            match_name(written[1:], self.properties) if written[:1] in "bB" else None
        )


def _unused(names: str) -> dict[str, Property]:
    """Properties that the game accepts and that change nothing here."""
    return dict.fromkeys(names.split(), Property(lambda value: value))


def _hinge_fault(properties: Mapping[str, Any]) -> str | None:
    return "OpenAngle is 0, so it can never open. Give it an angle." if properties["OpenAngle"] == 0 else None


def _slide_fault(properties: Mapping[str, Any]) -> str | None:
    if properties["MinSlideRatio"] > properties["MaxSlideRatio"]:
        return "MinSlideRatio is above MaxSlideRatio. Swap them."
    if properties["OpenPosition"] != ZERO:
        moves = properties["OpenPosition"] != properties["ClosedPosition"]
    elif properties["OpenOffset"] is not None:
        moves = properties["OpenOffset"] != ZERO
    else:
        moves = properties["SlideDirection"] != ZERO
    return None if moves else "The slide has no direction. Give it an OpenPosition away from its closed one."


_TARGET_MESH = {"TargetMesh": Property(to_text, dropped=True)}
_MOTION = {
    **_TARGET_MESH,
    "Speed": Property(to_number, 0.0, dropped=True),
    **_unused("MotionMode ForceChaosMode OpenSound CloseSound Stiffness Damping"),
}
_NOT_INTERACTABLE = (
    "Audio",
    "ActorWatcher",
    "EnvironmentEffect",
    "SkeletalAssembly",
    "MotionMatching",
    "LocalFirstPerson",
    "DebugCapture",
)

_TYPES = (
    CapabilityType("Pickup", {"InitialQuantity": Property(to_quantity, 1), "PickupTime": Property(to_number, 0.0)}),
    CapabilityType(
        "LootContainer",
        {
            "InteractionLabel": Property(to_text, "Search"),
            "SearchTimeSeconds": Property(to_number, 1.0),
            "OneTimeUse": Property(to_boolean, False),
        },
    ),
    CapabilityType(
        "Hinged",
        {
            "OpenAngle": Property(to_number, 90.0),
            **_MOTION,
            **_unused("HingePivotLocal HingeFrameRotationPYR HingeLimitDeg HingeMotorStrength HingeMotorDamping"),
            **_unused("HingeMotorMaxForce HingeMotorSleepThreshold"),
        },
        Targets.ITS_SCOPE_OR_FIRST_MESH,
        fault=_hinge_fault,
    ),
    CapabilityType(
        "Sliding",
        {
            "ClosedPosition": Property(to_vector, ZERO),
            "OpenPosition": Property(to_vector, ZERO),
            "SlideDirection": Property(to_vector, (0.0, 1.0, 0.0)),
            "OpenDistance": Property(to_number, 100.0),
            "MinSlideRatio": Property(to_number, 0.0),
            "MaxSlideRatio": Property(to_number, 1.0),
            "OpenOffset": Property(to_vector, dropped=True),
            **_MOTION,
            **_unused("SliderPivotLocal SliderAxisLocal SliderLimitCm SliderMotorStrength SliderMotorDamping"),
            **_unused("SliderMotorMaxForce SliderMotorSleepThreshold"),
        },
        Targets.ITS_SCOPE_OR_FIRST_MESH,
        fault=_slide_fault,
    ),
    CapabilityType(
        "Lockable",
        {
            "LockTag": Property(to_text, ""),
            "IsUnlocked": Property(to_boolean, False),
            "DefaultLocked": Property(to_boolean, dropped=True),
            **_TARGET_MESH,
            **_unused("ConsumeKeyOnUnlock UnlockSound AccessDeniedSound"),
        },
        Targets.ITS_SCOPE,
        priority=100,
    ),
    CapabilityType(
        "Dialogue",
        {
            "DialogueTreeAsset": Property(to_text, ""),
            "InteractPriority": Property(to_integer, 0),
            **_unused("AutoStartFromWatchEvents AutoStartWatchEventName BypassCondition"),
        },
        priority="InteractPriority",
    ),
    CapabilityType(
        "Custom",
        {
            "Label": Property(to_text, "Interact"),
            "Priority": Property(to_integer, 0),
            "HoldSeconds": Property(to_number, 0.0),
            **_TARGET_MESH,
        },
        Targets.ITS_SCOPE,
        priority="Priority",
    ),
    *(CapabilityType(name, interactable=False) for name in _NOT_INTERACTABLE),
)

CAPABILITY_TYPES = {capability_type.name: capability_type for capability_type in _TYPES}
