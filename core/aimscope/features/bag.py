"""What the player carries. A Bag never changes: each operation gives a new one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from aimscope.definitions.dialogue import ItemWanted


class Stack(NamedTuple):
    """A quantity of one item."""

    item: str
    quantity: int


@dataclass(frozen=True)
class Bag:
    """The player's items, attributes and equipment at one moment."""

    stacks: tuple[Stack, ...] = ()
    attributes: Mapping[str, float] = field(default_factory=dict)
    equipped: Mapping[str, str] = field(default_factory=dict)
    """The item in each slot. It stays among the stacks too."""

    def totals(self) -> dict[str, int]:
        totals: dict[str, int] = {}
        for item, quantity in self.stacks:
            totals[item] = totals.get(item, 0) + quantity
        return totals

    def adding(self, item: str, quantity: int, max_stack: int) -> "Bag":
        stacks = []
        for stack in self.stacks:
            added = min(quantity, max_stack - stack.quantity) if stack.item == item else 0
            stacks.append(Stack(stack.item, stack.quantity + added))
            quantity -= added
        stacks += [Stack(item, min(max_stack, quantity - taken)) for taken in range(0, quantity, max_stack)]
        return replace(self, stacks=tuple(stacks))

    def find(self, wanted: ItemWanted) -> int | None:
        """The first stack that holds enough by itself. The exact id goes before others that start with it."""
        name = wanted.id.casefold()
        enough = [
            (i, stack.item.casefold()) for i, stack in enumerate(self.stacks) if stack.quantity >= wanted.quantity
        ]
        matches = [i for i, item in enough if item == name]
        matches += [i for i, item in enough if wanted.by_prefix and item.startswith(name)]
        return matches[0] if matches else None

    def taking(self, position: int, quantity: int) -> "Bag":
        item, held = self.stacks[position]
        rest = (Stack(item, held - quantity),) if held > quantity else ()
        stacks = (*self.stacks[:position], *rest, *self.stacks[position + 1 :])
        carried = {stack.item for stack in stacks}
        return replace(
            self, stacks=stacks, equipped={slot: each for slot, each in self.equipped.items() if each in carried}
        )
