"""Which capability answers for a primitive."""

from typing import NamedTuple

from aimscope.definitions.capabilities import Capability
from aimscope.scene.actors import Actor
from aimscope.scene.world.world import PrimitiveRef, World


class Slot(NamedTuple):
    """One capability of one placed actor."""

    actor: str
    position: int


class Answer(NamedTuple):
    """`part` is the capability's target mesh, or the primitive that was asked about if it has none."""

    part: PrimitiveRef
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


def _offered(world: World, part: PrimitiveRef) -> list[tuple[int, Capability, bool]]:
    """Each interactable capability with its position, and whether its target mesh is in the primitive's family."""
    actor, own = world.actor(part.actor), part.row - world.numbers(part.actor).start
    ancestors = _lineage(actor, own)
    return [
        (position, each, each.target in ancestors or own in _lineage(actor, each.target))
        for position, each in enumerate(actor.capabilities)
        if each.type.interactable
    ]


def select_capability(world: World, part: PrimitiveRef) -> Answer | None:
    """The capability that answers for that primitive, if any does."""
    actor, numbers, offered = world.actor(part.actor), world.numbers(part.actor), _offered(world, part)
    choices = [(i, each) for i, each, in_family in offered if in_family]
    choices = choices or [(i, each) for i, each, _ in offered if each.target is None]
    if not choices:
        return None
    position, capability = max(choices, key=lambda choice: choice[1].priority)
    answering = part if capability.target is None else world.part(numbers[capability.target])
    return Answer(answering, Slot(actor.id, position), capability)


def focus_number(world: World, picked: int) -> int:
    """The primitive that gets the focus when that one goes forward, or -1."""
    answer = select_capability(world, world.part(picked)) if "Interaction" in world.scene.features else None
    return answer.part.row if answer else -1


def passed_over(world: World, part: PrimitiveRef, answer: Answer) -> list[tuple[str, str]]:
    """The actor's other capabilities, grouped by why they did not answer for that primitive."""
    groups: dict[str, list[str]] = {}
    for position, each, in_family in _offered(world, part):
        if position == answer.slot.position:
            continue
        if each.target is not None and not in_family:
            reason = f"aimed at a mesh outside the family of {part.primitive}"
        elif each.target is None and answer.capability.target is not None:
            reason = "for the whole actor, and a mesh's own goes first"
        elif each.priority < answer.capability.priority:
            reason = f"priority {each.priority}, below {answer.capability.priority}"
        else:
            reason = "the same priority, and listed later"
        groups.setdefault(reason, []).append(
            each.type.name if each.target is None else f"{each.type.name} on {each.scope}"
        )
    return [(", ".join(names), reason) for reason, names in groups.items()]
