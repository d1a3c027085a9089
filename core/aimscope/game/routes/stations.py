"""The stations of a level: its locks, and whatever holds, gives or takes an item that some lock depends on."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from aimscope.game.gameplay.behaviours import starts_locked
from aimscope.game.gameplay.capability_selection import Answer, select_capability
from aimscope.game.gameplay.features.dialogue import speaker_for_lock
from aimscope.game.routes.locks import first_tree, items_held_by
from aimscope.scene.actors import Actor, Name
from aimscope.scene.definitions.dialogue import Action, DialogueTree, ItemWanted, Line, tree_id
from aimscope.scene.world.world import World


class Kind(Enum):
    """What a press of E does at a station."""

    LOCK = auto()
    TALK = auto()
    PICKUP = auto()
    CONTAINER = auto()


class Station(NamedTuple):
    """An actor at which a press of E changes what the player holds, or which locks are open."""

    kind: Kind
    actor: str
    names: tuple[Name, ...]
    """Any one of these must have the focus."""
    speaker: str = ""
    """The actor whose dialogue the press starts."""
    gives: tuple[str, ...] = ()
    """The ids of the items that it may give."""
    asks: tuple[ItemWanted, ...] = ()
    """What the options of its dialogue ask for."""
    takes: tuple[ItemWanted, ...] = ()
    """What its dialogue may consume."""
    is_locked: bool = False
    """Whether its own actor's lock must be opened first."""


def would_do(item: str, wanted: ItemWanted) -> bool:
    """Tells whether an item's id is the wanted one, or starts with it where that is enough."""
    item = item.casefold()
    name = wanted.id.casefold()
    return item == name or (wanted.by_prefix and item.startswith(name))


def _lines_from(world: World, first: DialogueTree) -> Iterator[Line]:
    """Yields each line of a tree, and of every tree that it may hand over to."""
    trees = [first]
    for tree in trees:  # It grows meanwhile.
        for line in tree.lines.values():
            yield line
            for action in line.actions:
                later = world.scene.catalog.library.trees.get(tree_id(action.argument))
                if action.verb == "dialogue.set_tree" and later and later not in trees:
                    trees.append(later)


def _items_of(actions: list[Action], verb: str) -> tuple[ItemWanted, ...]:
    return tuple(action.item for action in actions if action.verb == verb and action.item)


def _spoken(world: World, station: Station, speaker: Actor | None) -> Station | None:
    """Returns a station with what a speaker's dialogue gives, asks and takes.

    It returns None if there is no such dialogue, or if the station is a lock that the dialogue never opens.
    """
    first = first_tree(world, speaker) if speaker else None
    if speaker is None or first is None:
        return None
    lines = list(_lines_from(world, first))
    actions = [action for line in lines for action in line.actions]
    if station.kind is Kind.LOCK and not any(action.verb == "lock.unlock" for action in actions):
        return None
    conditions = [option.condition for line in lines for option in line.options if option.condition]
    return station._replace(
        speaker=speaker.id,
        gives=tuple(item.id for item in _items_of(actions, "inventory.give")),
        asks=tuple(condition.item for condition in conditions if condition.item),
        takes=_items_of(actions, "inventory.consume"),
    )


def _is_shut_lock(answer: Answer) -> bool:
    return answer.capability.type.name == "Lockable" and starts_locked(answer.capability)


def _answers_of(world: World, actor: Actor) -> list[Answer]:
    """Returns what answers E for each primitive of an actor, where anything does."""
    answers = (select_capability(world, primitive) for primitive in world.primitives_named(Name(actor.id)))
    return [answer for answer in answers if answer]


def _names(chosen: list[Answer], answers: list[Answer]) -> tuple[Name, ...]:
    """Returns what must have the focus for one of the `chosen` among all the `answers` of an actor."""
    if len(chosen) == len(answers) and all(answer.capability.target is None for answer in chosen):
        return tuple(Name(answer.part.actor) for answer in chosen[:1])
    return tuple(dict.fromkeys(answer.part.name for answer in chosen))


def _lock_station(world: World, actor: Actor) -> Station | None:
    """Returns the station of an actor's locks, which open together, or None if no dialogue opens any."""
    if actor.capability("Lockable") is None:
        return None
    answers = _answers_of(world, actor)
    names = _names(list(filter(_is_shut_lock, answers)), answers)
    return _spoken(world, Station(Kind.LOCK, actor.id, names), speaker_for_lock(world, actor)) if names else None


def _other_stations(world: World, actor: Actor, lock: Station | None) -> Iterator[Station]:
    """Yields the stations at which an actor is talked to, picked up or searched. `lock` is its lock's."""
    held = tuple(item for item, _ in items_held_by(world, actor))
    if not (held or actor.capability("Dialogue")):
        return
    answers = _answers_of(world, actor)
    talks = [answer for answer in answers if answer.capability.type.name == "Dialogue"]
    if talks and lock is None:
        talk = _spoken(world, Station(Kind.TALK, actor.id, _names(talks, answers)), actor)
        if talk:
            yield talk
    kind = Kind.PICKUP if actor.capability("Pickup") else Kind.CONTAINER
    handled = [answer for answer in answers if answer not in talks and not _is_shut_lock(answer)]
    if held and handled:
        yield Station(kind, actor.id, _names(handled, answers), gives=held)
    elif held and lock:
        yield Station(kind, actor.id, lock.names, gives=held, is_locked=True)


def stations_of(world: World) -> list[Station]:
    """Returns the locks that a dialogue can open, followed by all that they may depend on, in the scene's order."""
    actors = [actor for actor in world.present_actors() if actor.capabilities]
    locks = {actor.id: lock for actor in actors if (lock := _lock_station(world, actor))}
    if not locks:
        return []
    others = [station for actor in actors for station in _other_stations(world, actor, locks.get(actor.id))]
    items = {item.casefold() for station in (*locks.values(), *others) for item in station.gives}
    items.update(item.casefold() for item in world.scene.player.inventory)
    speakers = {lock.speaker for lock in locks.values()}

    def suiting(wants: tuple[ItemWanted, ...]) -> set[str]:
        found = {wanted.id.casefold() for wanted in wants}
        return found | {item for wanted in wants if wanted.by_prefix for item in items if would_do(item, wanted)}

    needed: set[str] = set()
    kept: set[Station] = set()
    added = list(locks.values())
    while added:
        kept.update(added)
        needed.update(*(suiting(station.asks) for station in added))
        added = []
        for station in others:
            touched = suiting(station.takes).union(map(str.casefold, station.gives))
            if station not in kept and (touched & needed or station.speaker in speakers):
                added.append(station)
    return [*locks.values(), *(station for station in others if station in kept)]
