"""What each type of capability accepts, and how it takes part in targeting. What it does is in `gameplay`."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from aimscope.files.name_match import match_name, suggest
from aimscope.files.values import show, to_boolean, to_integer, to_number, to_quantity, to_rotator, to_text, to_vector
from aimscope.geometry.transforms import ZERO, Vec3

ACCESS_DENIED = "lock.access_denied"
INSTANCE_LOOT = "InstanceLoot"


class Property(NamedTuple):
    """One property of a type of capability: how its value is read, and its default."""

    convert: Callable[[Any], Any]
    default: Any = None
    dropped: bool = False
    """Named in the design notes, but refused by the game's current build."""
    is_vector: bool = False
    caveat: Callable[[Any], str | None] = lambda value: None
    """Says what is not modelled here about a value that the game takes."""


class Targets(Enum):
    """Which meshes a type of capability makes target meshes."""

    NO_MESH = auto()
    ITS_SCOPE = auto()
    ITS_SCOPE_OR_FIRST_MESH = auto()


class UsedBy(StrEnum):
    """How the player uses an actor."""

    AIM = "aim"
    TOUCH = "touch"
    """By standing in its trigger, as with an automatic door or a coin."""
    OTHER = "other"
    """Not at all: something else sets it off."""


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
    is_the_games: bool = True
    """False for one that only a scene can have, since it stands for a Blueprint."""

    def property_named(self, written: str) -> str | None:
        """Returns the name of the property that `written` spells in any letter case, or None.

        It may carry the `b` that Unreal puts before a boolean's name.
        """
        name = match_name(written, self.properties)
        if not name and written.startswith(("b", "B")):
            return match_name(written[1:], self.properties)
        return name


_AS_WRITTEN = Property(lambda value: value)
_VECTOR_AS_WRITTEN = _AS_WRITTEN._replace(is_vector=True)


def _unused(names: str) -> dict[str, Property]:
    """Returns properties that the game accepts and that change nothing here, given their names parted by spaces."""
    return dict.fromkeys(names.split(), _AS_WRITTEN)


def _vector(default: Vec3) -> Property:
    return Property(to_vector, default, is_vector=True)


def name_in(value: Any) -> str:
    """Returns the name that a property holds, or "" if it is not set, which Unreal also spells None."""
    name = str(value).strip()
    return "" if name.casefold() == "none" else name


def is_off(value: Any) -> bool:
    """Returns whether a property's value spells false. One that is neither true nor false does not."""
    with suppress(ValueError):
        return not to_boolean(value)
    return False


def _switch_caveat(value: Any) -> str | None:
    """Returns the caveat for a switch that is neither true nor false, and otherwise None."""
    with suppress(ValueError):
        to_boolean(value)
        return None
    return "is neither true nor false, so it counts as true here."


def takes_denial(event_name: object) -> bool:
    """Returns whether a property that filters events by name lets a lock's denial through: it is empty or names it."""
    return name_in(event_name).casefold() in ("", ACCESS_DENIED)


def _event_caveat(value: Any) -> str | None:
    """Returns the caveat for the name of an event that is never raised here, and otherwise None."""
    if takes_denial(value):
        return None
    return f"names an event that is never raised here, so it starts no dialogue. Only {ACCESS_DENIED} is raised."


def _with_caveat(caveat: str) -> Property:
    """Returns a property that is kept as written, and that gives the caveat whenever it is set."""
    return _AS_WRITTEN._replace(caveat=lambda value: caveat if name_in(value) else None)


_EVENT_NAME = _AS_WRITTEN._replace(caveat=_event_caveat)
_NOT_MODELLED = _with_caveat("is not modelled, so it changes nothing here. The game may act otherwise.")


def _to_loot(value: Any) -> tuple[tuple[str, int], ...]:
    """Reads the items and quantities that one placed container holds."""
    if not isinstance(value, list):
        raise _bad_loot(value)
    entries = []
    for entry in value:
        item_key = match_name("objectId", entry) if isinstance(entry, dict) else None
        if item_key is None:
            raise _bad_loot(value)
        item = to_text(entry[item_key])
        quantity_key = match_name("quantity", entry)
        quantity = to_quantity(entry[quantity_key]) if quantity_key else 1
        entries.append((item, quantity))
    return tuple(entries)


def _bad_loot(value: Any) -> ValueError:
    return ValueError(f'Expected a list such as [{{"objectId": "Bread", "quantity": 2}}], found {show(value)}.')


def to_used_by(value: Any) -> UsedBy:
    """Converts text to one of the ways of using an actor. Raises ValueError."""
    names = [str(way) for way in UsedBy]
    name = match_name(to_text(value), names)
    if name is None:
        raise ValueError(f"There is no way of use {show(value)}. {suggest(str(value), names)}")
    return UsedBy(name)


def _to_texts(value: Any) -> tuple[str, ...]:
    """Converts a text, or a list of texts, to a tuple of them. Raises ValueError."""
    return tuple(map(to_text, value if isinstance(value, list) else [value]))


def _move_fault(properties: Mapping[str, Any]) -> str | None:
    """Returns why a Move capability with those properties cannot move, or None if it can."""
    if properties["Turn"] == ZERO and properties["Slide"] == ZERO:
        return "It neither turns nor slides. Give it a Turn or a Slide."
    return "Seconds is negative. Give 0 or more." if properties["Seconds"] < 0 else None


def _hinge_fault(properties: Mapping[str, Any]) -> str | None:
    """Returns why a Hinged capability with those properties cannot move, or None if it can."""
    return "OpenAngle is 0, so it can never open. Give it an angle." if properties["OpenAngle"] == 0 else None


def _slide_fault(properties: Mapping[str, Any]) -> str | None:
    """Returns why a Sliding capability with those properties cannot move, or None if it can."""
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
_WITH_UNKNOWN_PROPERTIES = (
    "Audio",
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
            "InteractionLabel": Property(to_text, "Search", dropped=True),
            "SearchTimeSeconds": Property(to_number, 1.0),
            "OneTimeUse": Property(to_boolean, False),
            INSTANCE_LOOT: Property(_to_loot),
        },
    ),
    CapabilityType(
        "Hinged",
        {
            "OpenAngle": Property(to_number, 90.0),
            **_MOTION,
            "HingePivotLocal": _VECTOR_AS_WRITTEN,
            **_unused("HingeFrameRotationPYR HingeLimitDeg HingeMotorStrength HingeMotorDamping"),
            **_unused("HingeMotorMaxForce HingeMotorSleepThreshold"),
        },
        Targets.ITS_SCOPE_OR_FIRST_MESH,
        fault=_hinge_fault,
    ),
    CapabilityType(
        "Sliding",
        {
            "ClosedPosition": _vector(ZERO),
            "OpenPosition": _vector(ZERO),
            "SlideDirection": _vector((0.0, 1.0, 0.0)),
            "OpenDistance": Property(to_number, 100.0),
            "MinSlideRatio": Property(to_number, 0.0),
            "MaxSlideRatio": Property(to_number, 1.0),
            "OpenOffset": Property(to_vector, dropped=True),
            **_MOTION,
            "SliderPivotLocal": _VECTOR_AS_WRITTEN,
            "SliderAxisLocal": _VECTOR_AS_WRITTEN,
            **_unused("SliderLimitCm SliderMotorStrength SliderMotorDamping"),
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
            "AutoStartFromWatchEvents": _AS_WRITTEN._replace(caveat=_switch_caveat),
            "AutoStartWatchEventName": _EVENT_NAME,
            "BypassCondition": _NOT_MODELLED,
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
        is_the_games=False,
    ),
    CapabilityType(
        "Use",
        {
            "By": Property(to_used_by, UsedBy.AIM),
            "Triggers": Property(_to_texts, ()),
            "NeedsPress": Property(to_boolean, False),
            "SetOffBy": Property(_to_texts, ()),
            "Leaves": Property(to_boolean, False),
            "Conditions": Property(_to_texts, ()),
            "Reason": Property(to_text, ""),
            "Unknown": Property(to_text, ""),
        },
        is_the_games=False,
    ),
    CapabilityType(
        "Move",
        {
            "Turn": Property(to_rotator, ZERO),
            "Slide": Property(to_vector, ZERO),
            "Seconds": Property(to_number, 0.0),
            "Shuts": Property(to_boolean, False),
            "Returns": Property(to_boolean, False),
            "IsWholeActor": Property(to_boolean, False),
        },
        Targets.ITS_SCOPE_OR_FIRST_MESH,
        interactable=False,
        fault=_move_fault,
        is_the_games=False,
    ),
    CapabilityType(
        "ActorWatcher",
        {
            "WatchedActorTag": _AS_WRITTEN,
            "RequiredEventName": _EVENT_NAME,
            "RequiredEventTag": _with_caveat("is compared with the lock's LockTag here, which is an assumption."),
            **dict.fromkeys(("WatchedActor", "WatchedActorNameContains", "Trigger"), _NOT_MODELLED),
            "RequiredEventTextContains": _NOT_MODELLED,
        },
        interactable=False,
    ),
    *(CapabilityType(name, interactable=False) for name in _WITH_UNKNOWN_PROPERTIES),
)

MOVER_TYPES = ("Hinged", "Sliding", "Move")
CAPABILITY_TYPES = {capability_type.name: capability_type for capability_type in _TYPES}
