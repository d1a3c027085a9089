"""Which capability answers for a primitive."""

from typing import NamedTuple

from aimscope.definitions.capabilities import Capability
from aimscope.scene.model import Actor
from aimscope.scene.world import Part, World


class Slot(NamedTuple):
    """One capability of one placed actor."""

    actor: str
    position: int


class Answer(NamedTuple):
    """`part` is the capability's target mesh, or the primitive that was asked about if it has none."""

    part: Part
    slot: Slot
    capability: Capability

    def __str__(self) -> str:
        owner = self.part.actor if self.capability.target is None else self.part
        return f"{owner}:{self.capability.type.name}"


def _lineage(actor: Actor, primitive: int | None) -> set[int]:
    found = set()
    while primitive is not None:
        found.add(primitive)
        primitive = actor.primitives[primitive].parent
    return found


def select_capability(world: World, part: Part) -> Answer | None:
    actor, numbers = world.actor(part.actor), world.numbers(part.actor)
    own = part.number - numbers.start
    ancestors = _lineage(actor, own)
    offered = [(i, capability) for i, capability in enumerate(actor.capabilities) if capability.type.interactable]
    in_family = [(i, each) for i, each in offered if each.target in ancestors or own in _lineage(actor, each.target)]
    choices = in_family or [(i, each) for i, each in offered if each.target is None]
    if not choices:
        return None
    position, capability = max(choices, key=lambda choice: choice[1].priority)
    answering = part if capability.target is None else world.part(numbers[capability.target])
    return Answer(answering, Slot(actor.id, position), capability)
