"""What the player carries. A Bag never changes: each operation gives a new one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from aimscope.scene.definitions.dialogue import ItemWanted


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
    """The item in each equipment slot. It stays among the stacks too."""

    def totals(self) -> dict[str, int]:
        """Returns the quantity of each item, summed over its stacks."""
        totals: dict[str, int] = {}
        for item, quantity in self.stacks:
            totals[item] = totals.get(item, 0) + quantity
        return totals

    def adding(self, item: str, quantity: int, max_stack: int) -> "Bag":
        """Returns a bag with more of an item. Its stacks are filled up to `max_stack` before new ones begin."""
        stacks = []
        for stack in self.stacks:
            added = min(quantity, max_stack - stack.quantity) if stack.item == item else 0
            stacks.append(Stack(stack.item, stack.quantity + added))
            quantity -= added
        stacks += [Stack(item, min(max_stack, quantity - taken)) for taken in range(0, quantity, max_stack)]
        return replace(self, stacks=tuple(stacks))

    def find(self, wanted: ItemWanted) -> int | None:
        """Returns the index of the first stack that holds enough of the wanted item by itself, or None.

        The exact id goes before others that start with it.
        """
        name = wanted.id.casefold()
        first_by_prefix = None
        for index, stack in enumerate(self.stacks):
            if stack.quantity < wanted.quantity:
                continue
            item = stack.item.casefold()
            if item == name:
                return index
            if first_by_prefix is None and wanted.by_prefix and item.startswith(name):
                first_by_prefix = index
        return first_by_prefix

    def taking(self, index: int, quantity: int) -> "Bag":
        """Returns a bag with `quantity` less in the stack at `index`. An item that runs out is unequipped."""
        item, held = self.stacks[index]
        rest = (Stack(item, held - quantity),) if held > quantity else ()
        stacks = (*self.stacks[:index], *rest, *self.stacks[index + 1 :])
        carried = {stack.item for stack in stacks}
        equipped = {slot: worn for slot, worn in self.equipped.items() if worn in carried}
        return replace(self, stacks=stacks, equipped=equipped)
