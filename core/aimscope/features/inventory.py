"""The Inventory feature: picking up, containers, and using, dropping and equipping what was taken."""

from collections import Counter
from dataclasses import replace

from aimscope.definitions.dialogue import ItemWanted
from aimscope.definitions.sections import Item, Storage
from aimscope.features.bag import Bag
from aimscope.features.loot import starting_contents
from aimscope.gameplay.behaviours import spaced
from aimscope.gameplay.game import Game
from aimscope.gameplay.service import Interaction, KeyPressed
from aimscope.geometry.transforms import UP, Transform, along, axes
from aimscope.navigation.camera import pawn_center
from aimscope.reading.limits import ITEMS
from aimscope.reading.nodes import match_name
from aimscope.scene.names import dropped_name

_DROP_AHEAD_CM, _DROP_BELOW_CM = 100.0, 50.0


def item_of(game: Game, name: str) -> Item:
    """What something is in an inventory.

    An actor that is not from a definition can be picked up too, and has every default.
    """
    return game.scene.catalog.library.item(name) or Item()


def item_title(game: Game, name: str) -> str:
    """An item's name as the player sees it."""
    return item_of(game, name).display_name or spaced(name)


def bag_of(game: Game) -> Bag:
    """What the player carries now."""
    if (bag := game.recall(Bag, None)) is not None:
        return bag
    totals = Counter[str]()
    for name, quantity in game.scene.player.inventory.items() if "Inventory" in game.scene.features else ():
        totals[game.scene.catalog.library.spelling(name)] += quantity
    filled = (Bag().adding(name, quantity, item_of(game, name).max_stack) for name, quantity in totals.items())
    return Bag(tuple(stack for bag in filled for stack in bag.stacks))


def open_container(game: Game) -> str | None:
    """The id of the container that the player has open, if any."""
    return next((actor for actor, kind in game.state.engaged if kind == "LootContainer"), None)


def contents_of(game: Game, actor: str) -> dict[str, int]:
    """The quantity of each item in a container that has been opened."""
    return game.recall(("contents", actor), {})


class Inventory:
    """The feature that moves items between the world, containers and the player's Bag."""

    def __init__(self, game: Game) -> None:
        self._game = game
        game.service.subscribe(Interaction, self._on_interaction)
        game.service.subscribe(KeyPressed, lambda _: self._close())
        for command, run in {
            "take": self._take,
            "drop": self._drop,
            "use": self._use,
            "equip": self._equip,
            "unequip": self._unequip,
            "closeContainer": lambda _: self._close(),
            "inventory.give": lambda wanted: self._give(wanted.id, wanted.quantity),
            "inventory.consume": self._consume,
            "inventory.holds": lambda wanted: bag_of(game).find(wanted) is not None,
        }.items():
            game.service.offer(command, run)

    def _keep(self, bag: Bag) -> None:
        self._game.remember(Bag, bag)

    def _give(self, name: str, quantity: int) -> str:
        name, bag = self._game.scene.catalog.library.spelling(name), bag_of(self._game)
        if sum(stack.quantity for stack in bag.stacks) + quantity > ITEMS.most:
            return f"The player does not get {quantity} × {name}. {ITEMS.message}"
        self._keep(bag.adding(name, quantity, item_of(self._game, name).max_stack))
        return f"The player gets {quantity} × {name}."

    def _consume(self, wanted: ItemWanted) -> str:
        bag = bag_of(self._game)
        if (position := bag.find(wanted)) is None:
            return f"No stack holds {wanted.quantity} × {wanted.id}, so nothing is taken."
        self._keep(bag.taking(position, wanted.quantity))
        return f"The player gives up {wanted.quantity} × {bag.stacks[position].item}."

    def _on_interaction(self, event: Interaction) -> str | None:
        game, actor = self._game, self._game.world.actor(event.target)
        if pickup := actor.capability("Pickup"):
            game.engage(actor.id, "LootContainer", False)
            game.remove(actor.id)
            quantity = game.recall(("dropped", actor.id), pickup.properties["InitialQuantity"])
            return f"{self._give((actor.definition or actor).id, quantity)} {actor.id} leaves the world."
        if actor.capability("LootContainer") is None or open_container(game) == actor.id:
            return None
        self._close()
        fault = None
        if ("contents", actor.id) not in game.state.memory:
            storage = (actor.definition and actor.definition.storage) or Storage()
            contents, fault = starting_contents(storage, game.scene.catalog.library, game.scene.seed, actor.id)
            game.remember(("contents", actor.id), contents)
        game.engage(actor.id, "LootContainer", True)
        return f"{actor.id} opens empty: {fault}." if fault else f"{actor.id} opens."

    def _close(self) -> str | None:
        game = self._game
        if (actor := open_container(game)) is None:
            return None
        game.engage(actor, "LootContainer", False)
        container = game.world.actor(actor).capability("LootContainer")
        if container and container.properties["OneTimeUse"] and not contents_of(game, actor):
            game.remove(actor)
            return f"{actor} closes empty, and leaves the world."
        return f"{actor} closes."

    def _take(self, name: str) -> str:
        actor = open_container(self._game)
        contents = dict(contents_of(self._game, actor)) if actor else {}
        if name not in contents:
            return f"Refused: no open container holds {name}."
        quantity = contents.pop(name)
        self._game.remember(("contents", actor), contents)
        return self._give(name, quantity)

    def _refusal(self, name: str, allowed: object, otherwise: str) -> str | None:
        if bag_of(self._game).find(ItemWanted(name)) is None:
            return f"Refused: the player has no {name}."
        return None if allowed else f"Refused: {name} {otherwise}."

    def _drop(self, name: str) -> str:
        game, definition = self._game, self._game.scene.catalog.library.objects.get(name)
        if refusal := self._refusal(name, item_of(game, name).can_be_dropped, "cannot be dropped"):
            return refusal
        if definition is None:
            return f"Refused: {name} has no definition to place."
        self._consume(ItemWanted(name))
        view, taken = game.state.view, {actor.id for actor in game.state.spawned}
        ahead = along(pawn_center(game.scene.player, view), axes((0.0, view.rotation[1], 0.0))[0], _DROP_AHEAD_CM)
        actor = dropped_name(definition.id, lambda name: name in taken or name in game.scene.actor_numbers)
        game.spawn(
            game.scene.catalog.place(
                actor, Transform(along(ahead, UP, -_DROP_BELOW_CM), scale=definition.actor_scale), definition
            )
        )
        game.remember(("dropped", actor), 1)
        return f"{name} is put down as {actor}."

    def _use(self, name: str) -> str:
        item = item_of(self._game, name)
        if refusal := self._refusal(name, item.consumable, "is not a consumable"):
            return refusal
        if item.consume_on_use:
            self._consume(ItemWanted(name))
        bag = bag_of(self._game)
        totals = dict(bag.attributes)
        for written, amount in item.magnitudes.items():
            tag = match_name(written, totals) or written
            totals[tag] = totals.get(tag, 0.0) + amount
        self._keep(replace(bag, attributes=totals))
        effects = ", ".join(f"{tag} {amount:+g}" for tag, amount in item.magnitudes.items())
        return f"{name} is used: {effects or 'no effect'}."

    def _equip(self, name: str) -> str:
        bag, slot = bag_of(self._game), item_of(self._game, name).slot
        if refusal := self._refusal(name, slot, "has no equipSlotTag"):
            return refusal
        self._keep(replace(bag, equipped={**bag.equipped, slot: name}))
        return f"{name} is equipped in {slot}."

    def _unequip(self, name: str) -> str:
        bag = bag_of(self._game)
        self._keep(replace(bag, equipped={slot: item for slot, item in bag.equipped.items() if item != name}))
        return f"{name} is taken off." if name in bag.equipped.values() else f"Refused: {name} is not equipped."
