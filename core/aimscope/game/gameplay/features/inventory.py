"""The Inventory feature: picking up, containers, and using, dropping and equipping what was taken."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from aimscope.files.limits import ITEMS
from aimscope.files.nodes import match_name
from aimscope.game.gameplay.behaviours import spaced
from aimscope.game.gameplay.features.bag import Bag, Stack
from aimscope.game.gameplay.game import Game
from aimscope.game.gameplay.service import Interaction, KeyPressed
from aimscope.game.pawn.camera import pawn_center
from aimscope.geometry.transforms import UP, Transform, along, axes
from aimscope.scene.actors import Actor
from aimscope.scene.containers import storage_of
from aimscope.scene.definitions.capabilities import Capability
from aimscope.scene.definitions.dialogue import ItemWanted
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.sections import Entry, Item, LootProfile, Storage, bare_id
from aimscope.scene.definitions.validation import overflow
from aimscope.scene.names import dropped_name

_DROP_AHEAD_CM = 100.0
_DROP_BELOW_CM = 50.0


def _picks(profile: LootProfile, seed: int, actor: str) -> list[Entry]:
    """Returns the entries that a loot profile draws for one container, the same for each seed and actor id."""
    # A hash and not a library's generator: users' checks rely on the same picks in every release.
    draws = (int.from_bytes(hashlib.sha256(f"{seed}/{actor}/{i}".encode()).digest(), "big") for i in count())
    wanted = profile.fewest + next(draws) % (profile.most - profile.fewest + 1)
    left = list(profile.entries)
    return [left.pop(next(draws) % len(left)) for _ in range(min(wanted, len(left)))]


def starting_contents(storage: Storage, library: Library, seed: int, actor: str) -> tuple[dict[str, int], str | None]:
    """Returns the quantity of each item that a container starts with, and None.

    If the game would empty the container, it returns no items and the reason.
    """
    entries = list(storage.seeds)
    if storage.loot_profile:
        profile = library.profiles.get(bare_id(storage.loot_profile.text()))
        if profile:
            entries += _picks(profile, seed, actor)
    for entry in entries:
        if library.item(entry.item) is None:
            return {}, f"{entry.item} is not a known item"
    if fault := overflow(storage, entries, library):
        return {}, fault
    contents: dict[str, int] = {}
    for entry in entries:
        name = library.spelling(entry.item)
        contents[name] = contents.get(name, 0) + entry.quantity
    return {name: quantity for name, quantity in contents.items() if quantity}, None


def item_of(game: Game, name: str) -> Item:
    """Returns the inventory properties of the item with the given id, such as its largest stack.

    An unknown id gets every default, since an actor that is not from a definition can be picked up too.
    """
    return game.scene.catalog.library.item(name) or Item()


def item_title(game: Game, name: str) -> str:
    """Returns an item's name as the player sees it."""
    return item_of(game, name).display_name or spaced(name)


def bag_of(game: Game) -> Bag:
    """Returns the player's Bag as it is at this moment of the game."""
    bag = game.recall(Bag, None)
    return _starting_bag(game) if bag is None else bag


def _starting_bag(game: Game) -> Bag:
    """Returns the Bag with the scene's starting inventory in stacks. It is empty without the Inventory feature."""
    if "Inventory" not in game.scene.features:
        return Bag()
    totals = Counter[str]()
    for name, quantity in game.scene.player.inventory.items():
        totals[game.scene.catalog.library.spelling(name)] += quantity
    stacks: list[Stack] = []
    for name, quantity in totals.items():
        stacks += Bag().adding(name, quantity, item_of(game, name).max_stack).stacks
    return Bag(tuple(stacks))


def open_container(game: Game) -> str | None:
    """Returns the id of the container that the player has open, or None. It opens nothing."""
    return next((actor for actor, kind in game.state.engaged if kind == "LootContainer"), None)


def contents_of(game: Game, actor: str) -> dict[str, int]:
    """Returns the quantity of each item in a container. It is empty until the container is first opened."""
    return game.recall(("contents", actor), {})


class Inventory:
    """The feature that moves items between the world, containers and the player's Bag.

    Each of its commands returns a sentence on what it did, or on why it refused.
    """

    def __init__(self, game: Game) -> None:
        self._game = game
        game.service.subscribe(Interaction, self._on_interaction)
        game.service.subscribe(KeyPressed, lambda _: self._close())
        commands: dict[str, Callable[..., object]] = {
            "take": self._take,
            "drop": self._drop,
            "use": self._use,
            "equip": self._equip,
            "unequip": self._unequip,
            "closeContainer": lambda _: self._close(),
            "inventory.give": lambda wanted: self._give(wanted.id, wanted.quantity),
            "inventory.consume": self._consume,
            "inventory.holds": lambda wanted: bag_of(game).find(wanted) is not None,
        }
        for command, run in commands.items():
            game.service.offer(command, run)

    def _keep(self, bag: Bag) -> None:
        self._game.remember(Bag, bag)

    def _give(self, name: str, quantity: int) -> str:
        name = self._game.scene.catalog.library.spelling(name)
        bag = bag_of(self._game)
        if sum(stack.quantity for stack in bag.stacks) + quantity > ITEMS.most:
            return f"The player does not get {quantity} × {name}. {ITEMS.message}"
        self._keep(bag.adding(name, quantity, item_of(self._game, name).max_stack))
        return f"The player gets {quantity} × {name}."

    def _consume(self, wanted: ItemWanted) -> str:
        bag = bag_of(self._game)
        index = bag.find(wanted)
        if index is None:
            return f"No stack holds {wanted.quantity} × {wanted.id}, so nothing is taken."
        self._keep(bag.taking(index, wanted.quantity))
        return f"The player gives up {wanted.quantity} × {bag.stacks[index].item}."

    def _on_interaction(self, event: Interaction) -> str | None:
        actor = self._game.world.actor(event.target)
        if pickup := actor.capability("Pickup"):
            return self._pick_up(actor, pickup)
        storage = storage_of(actor)
        if storage is None or open_container(self._game) == actor.id:
            return None
        return self._open(actor, storage)

    def _pick_up(self, actor: Actor, pickup: Capability) -> str:
        game = self._game
        game.engage(actor.id, "LootContainer", False)
        game.remove(actor.id)
        quantity = game.recall(("dropped", actor.id), pickup.properties["InitialQuantity"])
        item = actor.definition.id if actor.definition else actor.id
        result = self._give(item, quantity)
        return f"{result} {actor.id} leaves the world."

    def _open(self, actor: Actor, storage: Storage) -> str:
        """Opens a container in place of any other, and fills it the first time."""
        game = self._game
        self._close()
        fault = None
        if ("contents", actor.id) not in game.state.memory:
            contents, fault = starting_contents(storage, game.scene.catalog.library, game.scene.seed, actor.id)
            game.remember(("contents", actor.id), contents)
        game.engage(actor.id, "LootContainer", True)
        return f"{actor.id} opens empty: {fault}." if fault else f"{actor.id} opens."

    def _close(self) -> str | None:
        """Closes the open container. Returns None if there is none."""
        game = self._game
        actor = open_container(game)
        if actor is None:
            return None
        game.engage(actor, "LootContainer", False)
        container = game.world.actor(actor).capability("LootContainer")
        if container and container.properties["OneTimeUse"] and not contents_of(game, actor):
            game.remove(actor)
            return f"{actor} closes empty, and leaves the world."
        return f"{actor} closes."

    def _take(self, name: str) -> str:
        """Moves all of one item from the open container into the Bag."""
        actor = open_container(self._game)
        contents = dict(contents_of(self._game, actor)) if actor else {}
        if name not in contents:
            return f"Refused: no open container holds {name}."
        quantity = contents.pop(name)
        self._game.remember(("contents", actor), contents)
        return self._give(name, quantity)

    def _refusal(self, name: str, allowed: object, otherwise: str) -> str | None:
        """Returns a refusal if the player lacks the item or `allowed` is false, and otherwise None."""
        if bag_of(self._game).find(ItemWanted(name)) is None:
            return f"Refused: the player has no {name}."
        return None if allowed else f"Refused: {name} {otherwise}."

    def _drop(self, name: str) -> str:
        """Takes one of an item from the Bag, and spawns it from its definition in front of the pawn."""
        game = self._game
        definition = game.scene.catalog.library.objects.get(name)
        if refusal := self._refusal(name, item_of(game, name).can_be_dropped, "cannot be dropped"):
            return refusal
        if definition is None:
            return f"Refused: {name} has no definition to place."
        self._consume(ItemWanted(name))
        view = game.state.view
        forward = axes((0.0, view.rotation[1], 0.0))[0]
        ahead = along(pawn_center(game.scene.player, view), forward, _DROP_AHEAD_CM)
        transform = Transform(along(ahead, UP, -_DROP_BELOW_CM), scale=definition.actor_scale)
        taken = {actor.id for actor in game.state.spawned}
        actor = dropped_name(definition.id, lambda name: name in taken or name in game.scene.actor_indices)
        game.spawn(game.scene.catalog.place(actor, transform, definition))
        game.remember(("dropped", actor), 1)
        return f"{name} is put down as {actor}."

    def _use(self, name: str) -> str:
        """Adds a consumable's magnitudes to the player's attributes, and takes one away if using it consumes it."""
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
        bag = bag_of(self._game)
        slot = item_of(self._game, name).slot
        if refusal := self._refusal(name, slot, "has no equipSlotTag"):
            return refusal
        self._keep(replace(bag, equipped={**bag.equipped, slot: name}))
        return f"{name} is equipped in {slot}."

    def _unequip(self, name: str) -> str:
        bag = bag_of(self._game)
        self._keep(replace(bag, equipped={slot: item for slot, item in bag.equipped.items() if item != name}))
        return f"{name} is taken off." if name in bag.equipped.values() else f"Refused: {name} is not equipped."
