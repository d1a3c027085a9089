"""Whether a lock can be opened: by a dialogue, with items that the player has or can get first."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from aimscope.files.limits import ITEMS
from aimscope.game.gameplay.behaviours import starts_locked
from aimscope.game.gameplay.capability_selection import select_capability
from aimscope.game.gameplay.features.dialogue import dialogue_of, speaker_for_lock
from aimscope.scene.actors import Actor, Name
from aimscope.scene.containers import storage_of
from aimscope.scene.definitions.dialogue import END, Action, DialogueTree, ItemWanted, Option, tree_id
from aimscope.scene.definitions.sections import bare_id
from aimscope.scene.definitions.validation import overflow
from aimscope.scene.world.world import PrimitiveRef, World

Givers = tuple[str, ...]
"""The actors that the player must get something from first."""

_OptionTest = Callable[[Option], Givers | None]
"""Returns what it takes to choose an option of a dialogue, or None if the player cannot."""
_MOST_HOLDERS_NAMED = 3


class _Source(NamedTuple):
    """An actor that holds an item, or gives it by an action of its dialogue."""

    actor: str
    quantity: int
    action: Action | None = None


class _Step(NamedTuple):
    """A line of a dialogue that waits to be followed, with what it took to come before it."""

    tree: DialogueTree
    line_id: str
    givers: Givers
    option: Option | None = None
    """The option that leads to it, which has not been tested yet."""


def _any_option(_: Option) -> Givers:
    """Lets every option be chosen for nothing."""
    return ()


def is_locked(world: World, primitive: PrimitiveRef) -> bool:
    """Tells whether a primitive has a Lockable capability that starts locked."""
    index = primitive.slot - world.primitive_slots(primitive.actor).start
    return any(
        capability.type.name == "Lockable" and capability.target == index and starts_locked(capability)
        for capability in world.actor(primitive.actor).capabilities
    )


def first_tree(world: World, actor: Actor) -> DialogueTree | None:
    """Returns the tree that an actor's dialogue starts with, or None if it has no dialogue that works."""
    capability = dialogue_of(actor)
    if capability is None or "Dialogue" not in world.scene.features:
        return None
    return world.scene.catalog.library.trees.get(tree_id(capability.properties["DialogueTreeAsset"]))


def items_held_by(world: World, actor: Actor) -> list[tuple[str, int]]:
    """Returns the id and the quantity of each item that an actor is as a pickup, or may hold as a container."""
    pickup = actor.capability("Pickup")
    if pickup:
        return [((actor.definition or actor).id, pickup.properties["InitialQuantity"])]
    storage = storage_of(actor)
    if not storage or overflow(
        storage, storage.seeds, world.scene.catalog.library
    ):  # The game empties one that overflows.
        return []
    entries = list(storage.seeds)
    if storage.loot_profile:
        profile = world.scene.catalog.library.profiles.get(bare_id(storage.loot_profile.text()))
        if profile:
            entries += profile.entries
    return [(entry.item, entry.quantity) for entry in entries]


class Locks:
    """Works out what it takes to open the locks of a World. `can_get` tells whether the player can focus an actor.

    It hopes for the best: an item that a loot profile only may hold counts as got, a dialogue gives its item as often
    as it is needed, and no item is ever used up. `Playthroughs` settles what is really possible.
    """

    def __init__(self, world: World, can_get: Callable[[str], bool]) -> None:
        self._world = world
        self._can_get = can_get
        self._library = world.scene.catalog.library
        self._asking: set[ItemWanted] = set()
        """The items that are being looked for, so that a key behind its own lock ends the search."""
        self._lacking: list[str] = []
        """Each item or tag that was asked for in vain, in words."""

    def _actions(self, speaker: Actor, test: _OptionTest) -> Iterator[tuple[Action, Givers]]:
        """Yields each action that a speaker's dialogue can come to by options that pass `test`, with what that takes.

        Options with no condition are followed first.
        """
        first = first_tree(self._world, speaker)
        if first is None:
            return
        waiting = deque([_Step(first, first.start, ())])
        seen = set()
        while waiting:
            tree, line_id, givers, chosen = waiting.popleft()
            if line_id == END or (tree.id, line_id) in seen:
                continue
            more = test(chosen) if chosen else ()
            if more is None:
                continue
            seen.add((tree.id, line_id))
            givers = (*givers, *more)
            line = tree.lines[line_id]
            for action in line.actions:
                yield action, givers
                if action.verb == "dialogue.set_tree":
                    later = self._library.trees.get(tree_id(action.argument))
                    if later:
                        waiting.appendleft(_Step(later, later.start, givers))
            for option in line.options:
                step = _Step(tree, option.next, givers, option)
                if option.condition:
                    waiting.append(step)
                else:
                    waiting.appendleft(step)
            if not line.options:
                waiting.appendleft(_Step(tree, line.next, givers))

    @cached_property
    def _sources(self) -> dict[str, list[_Source]]:
        """Returns all that hold or give each item, by the item's id in lower case."""
        found: dict[str, list[_Source]] = defaultdict(list)
        for actor in self._world.present_actors():
            if not actor.capabilities:
                continue
            for item, quantity in items_held_by(self._world, actor):
                found[item.casefold()].append(_Source(actor.id, quantity))
            for action, _ in self._actions(actor, _any_option):
                if action.verb == "inventory.give" and action.item:
                    found[action.item.id.casefold()].append(_Source(actor.id, ITEMS.most, action))
        return found

    def _is_locked_shut(self, primitives: Iterable[PrimitiveRef]) -> bool:
        """Tells whether the primitives offer the player nothing but locks that start locked."""
        for primitive in primitives:
            selected = select_capability(self._world, primitive)
            if selected and not (selected.capability.type.name == "Lockable" and starts_locked(selected.capability)):
                return False
        return True

    def _taking(self, source: _Source) -> Givers | None:
        """Returns the givers that it takes to get a source's item, the source last, or None if it cannot be got."""
        if not self._can_get(source.actor):
            return None
        if source.action is None:
            primitives = self._world.primitives_named(Name(source.actor))
            givers = self.unlocking(primitives[0]) if self._is_locked_shut(primitives) else ()
            return None if givers is None else (*givers, source.actor)
        for action, givers in self._actions(self._world.actor(source.actor), self._choosing):
            if action is source.action:
                return (*givers, source.actor)
        return None

    def _obtaining(self, wanted: ItemWanted) -> Givers | None:
        """Returns the givers that it takes to have enough of a wanted item, or else notes it as lacking."""
        name = wanted.id.casefold()
        held = {item.casefold(): quantity for item, quantity in self._world.scene.player.inventory.items()}
        known = dict.fromkeys((*held, *self._sources))
        items = [item for item in known if item == name or (wanted.by_prefix and item.startswith(name))]
        for item in items:
            total = held.get(item, 0)
            givers: list[str] = []
            for source in self._sources.get(item, ()):
                if total >= wanted.quantity:
                    break
                more = self._taking(source)
                if more is not None:
                    total += source.quantity
                    givers += more
            if total >= wanted.quantity:
                return tuple(givers)
        self._lacking.append(self._lack_words(wanted, items))
        return None

    def _lack_words(self, wanted: ItemWanted, items: list[str]) -> str:
        """Returns words for a wanted item that cannot be got, which say who has any of the `items` that would do."""
        needed = wanted.id if wanted.quantity == 1 else f"{wanted.quantity} × {wanted.id}"
        holders = sorted({source.actor for item in items for source in self._sources.get(item, ())})
        if not holders:
            return f"{needed}, which nothing in the scene gives"
        where = "" if holders == [wanted.id] else f" (from {', '.join(holders[:_MOST_HOLDERS_NAMED])})"
        return f"{needed}{where}, which cannot be got first"

    def _choosing(self, option: Option) -> Givers | None:
        """Returns the givers that it takes to meet an option's condition, or None if the player cannot meet it."""
        condition = option.condition
        if condition is None:
            return ()
        wanted = condition.item
        if wanted is None:
            if condition.is_among(self._world.scene.player.tags):
                return ()
            self._lacking.append(f"the tag {condition.tag}, which the player lacks")
            return None
        if wanted in self._asking or "Inventory" not in self._world.scene.features:
            return None
        self._asking.add(wanted)
        try:
            return self._obtaining(wanted)
        finally:
            self._asking.remove(wanted)

    def _unlocking(self, primitive: PrimitiveRef, test: _OptionTest) -> Givers | None:
        """Returns the givers on the first path of a lock's dialogue that passes `test` and unlocks it, or None."""
        speaker = speaker_for_lock(self._world, self._world.actor(primitive.actor))
        if speaker is None:
            return None
        for action, givers in self._actions(speaker, test):
            if action.verb == "lock.unlock":
                return givers
        return None

    def unlocking(self, primitive: PrimitiveRef) -> Givers | None:
        """Returns the actors that the player must get something from to unlock a primitive.

        The tuple is empty if unlocking takes nothing more. It returns None if the primitive cannot be unlocked.
        """
        return self._unlocking(primitive, self._choosing)

    def key_holders(self, primitives: Iterable[PrimitiveRef]) -> list[Name]:
        """Returns the actors that hold or give an item that unlocking any of the primitives may ask for."""
        prefixes: list[str] = []

        def note_item(option: Option) -> Givers:
            if option.condition and option.condition.item:
                prefixes.append(option.condition.item.id.casefold())
            return ()

        for primitive in primitives:
            if is_locked(self._world, primitive):
                self._unlocking(primitive, note_item)
        if not prefixes:
            return []
        holders = []
        for item, sources in self._sources.items():
            if item.startswith(tuple(prefixes)):
                holders += [Name(source.actor) for source in sources]
        return list(dict.fromkeys(holders))

    def obstacle(self, primitive: PrimitiveRef) -> str:
        """Returns a clause that says why a primitive cannot be unlocked, such as "unlocking it needs Key, which …"."""
        self._lacking = []
        if self._unlocking(primitive, _any_option) is None:
            return "no dialogue in the scene unlocks it"
        self.unlocking(primitive)  # It notes what is lacking.
        if self._lacking:
            return f"unlocking it needs {self._lacking[-1]}"
        return "the dialogue that unlocks it cannot be finished"
