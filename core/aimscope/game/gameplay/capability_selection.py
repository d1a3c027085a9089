"""Which capability answers for a primitive."""

from typing import NamedTuple

from aimscope.scene.actors import Actor
from aimscope.scene.definitions.capabilities import Capability
from aimscope.scene.world.world import PrimitiveRef, World


class CapabilityRef(NamedTuple):
    """A reference to one capability of a placed actor, by its index among the actor's capabilities."""

    actor: str
    capability_index: int


class Answer(NamedTuple):
    """The capability that answers E for a primitive, and the primitive that gets the focus."""

    part: PrimitiveRef
    """The capability's target mesh, or the primitive that was asked about if it has none."""
    capability_ref: CapabilityRef
    capability: Capability

    def __str__(self) -> str:
        owner = self.part.actor if self.capability.target is None else self.part
        return f"{owner}:{self.capability.type.name}"


def _lineage(actor: Actor, primitive: int | None) -> set[int]:
    """Returns the index of a primitive and those of all its ancestors within the actor."""
    found = set()
    while primitive is not None:
        found.add(primitive)
        primitive = actor.primitives[primitive].parent
    return found


def _offered(world: World, primitive: PrimitiveRef) -> list[tuple[int, Capability, bool]]:
    """Returns each interactable capability of the primitive's actor as (index, capability, in family).

    A capability is in the family if its target mesh is the primitive, or hangs above or below it.
    """
    actor = world.actor(primitive.actor)
    own_index = primitive.slot - world.primitive_slots(primitive.actor).start
    ancestors = _lineage(actor, own_index)
    return [
        (index, capability, capability.target in ancestors or own_index in _lineage(actor, capability.target))
        for index, capability in enumerate(actor.capabilities)
        if capability.type.interactable
    ]


def select_capability(world: World, primitive: PrimitiveRef) -> Answer | None:
    """Returns the capability that answers E for a primitive, or None if none does.

    One whose target mesh is in the primitive's family goes before one for the whole actor. Then the highest priority
    wins, and then the one listed first.
    """
    offered = _offered(world, primitive)
    choices = [(index, capability) for index, capability, in_family in offered if in_family]
    if not choices:
        choices = [(index, capability) for index, capability, _ in offered if capability.target is None]
    if not choices:
        return None
    index, capability = max(choices, key=lambda choice: choice[1].priority)
    if capability.target is not None:
        primitive = world.primitive_ref(world.primitive_slots(primitive.actor)[capability.target])
    return Answer(primitive, CapabilityRef(primitive.actor, index), capability)


def focus_slot(world: World, picked: int) -> int:
    """Returns the slot of the primitive that gets the focus when a resolve picks slot `picked`, or -1 if none does."""
    if "Interaction" not in world.scene.features:
        return -1
    answer = select_capability(world, world.primitive_ref(picked))
    return answer.part.slot if answer else -1


def passed_over(world: World, primitive: PrimitiveRef, answer: Answer) -> list[tuple[str, str]]:
    """Returns the actor's capabilities that lost to `answer`, as (their names, the reason) for each reason."""
    groups: dict[str, list[str]] = {}
    for index, capability, in_family in _offered(world, primitive):
        if index == answer.capability_ref.capability_index:
            continue
        if capability.target is not None and not in_family:
            reason = f"aimed at a mesh outside the family of {primitive.primitive}"
        elif capability.target is None and answer.capability.target is not None:
            reason = "for the whole actor, and a mesh's own goes first"
        elif capability.priority < answer.capability.priority:
            reason = f"priority {capability.priority}, below {answer.capability.priority}"
        else:
            reason = "the same priority, and listed later"
        name = capability.type.name
        if capability.target is not None:
            name += f" on {capability.scope}"
        groups.setdefault(reason, []).append(name)
    return [(", ".join(names), reason) for reason, names in groups.items()]
