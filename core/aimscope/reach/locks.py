"""Whether a lock can be opened: by a dialogue, with items that the player has or can get first."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from aimscope.definitions.dialogue import END, Action, DialogueTree, ItemWanted, Option, tree_id
from aimscope.definitions.sections import bare_id
from aimscope.definitions.validation import overflow
from aimscope.features.dialogue import dialogue_of, speaker_for_lock
from aimscope.gameplay.behaviours import starts_locked
from aimscope.gameplay.capability_selection import select_capability
from aimscope.scene.actors import Actor, Name
from aimscope.scene.world.world import PrimitiveRef, World

Givers = tuple[str, ...]
"""The actors that the player must get something from first."""


class _Source(NamedTuple):
    """An actor that holds an item, or gives it by an action of its dialogue."""

    actor: str
    quantity: int
    action: Action | None = None


def is_locked(world: World, part: PrimitiveRef) -> bool:
    """Whether a moving primitive starts locked."""
    own = part.row - world.numbers(part.actor).start
    locks = (each for each in world.actor(part.actor).capabilities if each.type.name == "Lockable")
    return any(each.target == own and starts_locked(each) for each in locks)


class Locks:
    """An item that a loot profile only may hold counts as got, and none is ever used up."""

    def __init__(self, world: World, can_get: Callable[[str], bool]) -> None:
        self._world, self._can_get, self._library = world, can_get, world.scene.catalog.library
        self._asking: set[ItemWanted] = set()
        self._lacking: list[str] = []

    def _first_tree(self, actor: Actor) -> DialogueTree | None:
        capability = dialogue_of(actor)
        if capability is None or "Dialogue" not in self._world.scene.features:
            return None
        return self._library.trees.get(tree_id(capability.properties["DialogueTreeAsset"]))

    def _paths(self, speaker: Actor, meets: Callable[[Option], Givers | None]) -> Iterator[tuple[Action, Givers]]:
        """Each action that the speaker's dialogue can come to, with what that takes. Free paths come first."""
        first = self._first_tree(speaker)
        waiting: deque[tuple[DialogueTree, str, Givers, Option | None]] = deque(
            [(first, first.start, (), None)] if first else []
        )
        seen = set()
        while waiting:
            tree, node, givers, option = waiting.popleft()
            if node == END or (tree.id, node) in seen or (more := meets(option) if option else ()) is None:
                continue
            seen.add((tree.id, node))
            line, givers = tree.lines[node], (*givers, *more)
            for action in line.actions:
                yield action, givers
                if action.verb == "dialogue.set_tree" and (later := self._library.trees.get(tree_id(action.argument))):
                    waiting.appendleft((later, later.start, givers, None))
            for each in line.options:
                (waiting.append if each.condition else waiting.appendleft)((tree, each.next, givers, each))
            if not line.options:
                waiting.appendleft((tree, line.next, givers, None))

    @cached_property
    def _sources(self) -> dict[str, list[_Source]]:
        found: dict[str, list[_Source]] = defaultdict(list)
        for actor in filter(lambda each: each.capabilities, self._world.present_actors()):
            if pickup := actor.capability("Pickup"):
                found[(actor.definition or actor).id.casefold()].append(
                    _Source(actor.id, pickup.properties["InitialQuantity"])
                )
            elif actor.capability("LootContainer") and (storage := actor.definition and actor.definition.storage):
                profile = storage.loot_profile and self._library.profiles.get(bare_id(storage.loot_profile.text()))
                is_emptied = overflow(storage, storage.seeds, self._library)
                for entry in () if is_emptied else (*storage.seeds, *(profile.entries if profile else ())):
                    found[entry.item.casefold()].append(_Source(actor.id, entry.quantity))
            for action, _ in self._paths(actor, lambda _: ()):
                if action.verb == "inventory.give" and action.item:
                    found[action.item.id.casefold()].append(_Source(actor.id, action.item.quantity, action))
        return found

    def _taking(self, source: _Source) -> Givers | None:
        if not self._can_get(source.actor):
            return None
        if source.action is None:
            parts = self._world.parts(Name(source.actor))
            answers = [each.capability for part in parts if (each := select_capability(self._world, part))]
            is_shut_in = all(each.type.name == "Lockable" and starts_locked(each) for each in answers)
            givers = self.unlocking(parts[0]) if is_shut_in else ()
            return None if givers is None else (*givers, source.actor)
        paths = self._paths(self._world.actor(source.actor), self._meets)
        return next(((*givers, source.actor) for action, givers in paths if action is source.action), None)

    def _obtaining(self, wanted: ItemWanted) -> Givers | None:
        name = wanted.id.casefold()
        held = {item.casefold(): quantity for item, quantity in self._world.scene.player.inventory.items()}
        items = [
            each for each in {**held, **self._sources} if each == name or (wanted.by_prefix and each.startswith(name))
        ]
        for item in items:
            total, givers = held.get(item, 0), list[str]()
            for source in self._sources.get(item, ()):
                if total < wanted.quantity and (more := self._taking(source)) is not None:
                    total, givers = total + source.quantity, [*givers, *more]
            if total >= wanted.quantity:
                return tuple(givers)
        needed = wanted.id if wanted.quantity == 1 else f"{wanted.quantity} × {wanted.id}"
        holders = sorted({source.actor for item in items for source in self._sources.get(item, ())})
        where = "" if holders == [wanted.id] else f" (from {', '.join(holders[:3])})"
        self._lacking.append(
            f"{needed}{where}, which cannot be got first" if holders else f"{needed}, which nothing in the scene gives"
        )
        return None

    def _meets(self, option: Option) -> Givers | None:
        if (condition := option.condition) is None:
            return ()
        if (wanted := condition.item) is None:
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

    def _unlocking(self, part: PrimitiveRef, meets: Callable[[Option], Givers | None]) -> Givers | None:
        speaker = speaker_for_lock(self._world, self._world.actor(part.actor))
        paths = self._paths(speaker, meets) if speaker else ()
        return next((givers for action, givers in paths if action.verb == "lock.unlock"), None)

    def unlocking(self, part: PrimitiveRef) -> Givers | None:
        """What it takes to unlock that primitive. None if that cannot be done."""
        return self._unlocking(part, self._meets)

    def key_holders(self, parts: Iterable[PrimitiveRef]) -> list[Name]:
        """The actors that hold or give anything that unlocking those primitives may ask for."""
        asked: list[ItemWanted] = []

        def note(option: Option) -> Givers:
            asked.extend([option.condition.item] if option.condition and option.condition.item else [])
            return ()

        for part in parts:
            if is_locked(self._world, part):
                self._unlocking(part, note)
        starts = tuple(each.id.casefold() for each in asked)
        holders = (
            (source.actor for item, sources in self._sources.items() if item.startswith(starts) for source in sources)
            if starts
            else ()
        )
        return list(map(Name, dict.fromkeys(holders)))

    def obstacle(self, part: PrimitiveRef) -> str:
        """Why it cannot be unlocked, as a clause."""
        self._lacking = []
        if self._unlocking(part, lambda _: ()) is None:
            return "no dialogue in the scene unlocks it"
        self.unlocking(part)
        return (
            f"unlocking it needs {self._lacking[-1]}"
            if self._lacking
            else "the dialogue that unlocks it cannot be finished"
        )
