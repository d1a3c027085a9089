"""The events and functions at which the use of an actor may begin, in the order in which they are tried."""

import re
from collections.abc import Collection
from enum import IntEnum, auto
from typing import NamedTuple

from aimscope.unreal.blueprints.classes import BlueprintClass, short_name
from aimscope.unreal.blueprints.graphs import INPUT_KINDS, Node, member_parent
from aimscope.unreal.blueprints.signs import has_a_use_word, is_a_click, is_about_interacting, words_in
from aimscope.unreal.blueprints.values import Ref

_VERB = re.compile(r"(?:open|toggl|press|push|pull|switch|trigger|take|collect|operat|execut|click|swing|slid)")
_CLOSING = re.compile(r"clos|shut|deactivat")
_NEVER_A_USE = re.compile(
    r"(?:un)?(?:focus|hover|highlight)\w*|look\w*|stop\w*|end|ended|cancel\w*|unlock\w*|prompt|denied|fail\w*|outline"
)
_FIRST_WORDS_OF_GETTERS = ("get", "can", "is", "has", "should")
_OF_THE_ENGINE = ("ReceiveBeginPlay", "ReceiveTick", "ReceiveDestroyed", "UserConstructionScript")


class Rank(IntEnum):
    """What kind of entry something is. A lower one is tried first."""

    INTERFACE_WITH_A_VERB = auto()
    INTERFACE = auto()
    INPUT = auto()
    EVENT_WITH_A_VERB = auto()
    ABOUT_INTERACTING = auto()
    OVERLAP = auto()
    OTHER_WITH_A_VERB = auto()
    OTHER = auto()


class Entry(NamedTuple):
    """An event or a function of an actor, or of one of its components."""

    node: Node
    owner: Ref
    rank: Rank
    is_closing: bool


def _interface_of(node: Node, owner_class: BlueprintClass) -> str:
    """Returns the path of the interface that an event or a function belongs to, or ""."""
    own = node.properties
    declared_by = member_parent(own.struct("eventreference")) or own.path("eventsignatureclass")
    for path, functions in owner_class.interfaces.items():
        if path == declared_by or node.name in functions:
            return path
    return ""


def _rank(node: Node, owner_class: BlueprintClass, messaged: Collection[str]) -> Rank | None:
    """Returns the rank of an event or a function, or None if a use never begins there."""
    name = node.name
    words = words_in(name)
    if node.kind in INPUT_KINDS:
        return Rank.INPUT
    if name.endswith("BeginOverlap") and (node.component or name.startswith("Receive")):
        return Rank.OVERLAP
    if name in _OF_THE_ENGINE or name.startswith("OnRep_") or any(map(_NEVER_A_USE.fullmatch, words)):
        return None
    if not words or words[0] in _FIRST_WORDS_OF_GETTERS:
        return None
    has_a_verb = has_a_use_word(name) or is_a_click(node) or any(map(_VERB.match, words))
    if interface := short_name(_interface_of(node, owner_class)):
        if has_a_verb:
            return Rank.INTERFACE_WITH_A_VERB
        return Rank.INTERFACE if has_a_use_word(interface) or interface in messaged else Rank.OTHER
    if has_a_verb and node.kind in ("Event", "ComponentBoundEvent"):
        return Rank.EVENT_WITH_A_VERB
    if is_about_interacting(name):
        return Rank.ABOUT_INTERACTING
    if has_a_verb or any(map(_CLOSING.match, words)):
        return Rank.OTHER_WITH_A_VERB
    return None if node.kind == "FunctionEntry" else Rank.OTHER


def entries_of(owner_class: BlueprintClass, owner: Ref, messaged: Collection[str] = ()) -> list[Entry]:
    """Returns the connected entries of an object. `messaged` names the interfaces that the player's trace calls."""
    found = []
    for node in owner_class.entries():
        if node.firing and (rank := _rank(node, owner_class, messaged)):
            words = words_in(node.name)
            is_closing = any(map(_CLOSING.match, words)) and "open" not in words
            found.append(Entry(node, owner, rank, is_closing))
    return found


def in_order_of_trial(entries: list[Entry], *, is_usable: bool) -> list[Entry]:
    """Returns the entries that are worth a run, the likeliest first, and those that close something last.

    Of a class with no sign of being usable, only a touch can be the player's doing, so that comes first. Of a usable
    one, an event with no verb of use is something else, such as being destroyed by a shot.
    """
    if is_usable:
        likely = [entry for entry in entries if entry.rank is not Rank.OTHER]
        return sorted(likely, key=lambda entry: (entry.is_closing, entry.rank))
    return sorted(entries, key=lambda entry: (entry.is_closing, entry.rank is not Rank.OVERLAP, entry.rank))
