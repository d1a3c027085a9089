"""The signs by which a class is taken to be something that the player uses."""

import re
from collections.abc import Iterator

from aimscope.scene.engine_classes import is_the_engines
from aimscope.unreal.blueprints.classes import BlueprintClass, short_name
from aimscope.unreal.blueprints.graphs import INPUT_KINDS, Node

_USE_WORD = re.compile(r"inter+a[ckg]|use?able|pick.?up|pickable|grab|activat", re.IGNORECASE)
"""The first form also covers the usual misspellings and translations."""
_ABOUT_INTERACTING = re.compile(r"inter+a[ck]", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MAY_HAVE_SUCH_AN_EVENT = re.compile(r"inter+a[ck]|\n(?:on.?)?use(?!r)|k2node_(?:enhanced)?input|onclicked")
_SETTING_COLLISION = ("SetCollisionEnabled", "SetCollisionProfileName", "SetActorEnableCollision")
_OFF = ("", "false", "nocollision")
_OF_ALIS = "/Script/ProjectObject."
"""The game's own actors are usable only by their capabilities, whatever they are called."""


def words_in(name: str) -> list[str]:
    """Splits a name such as `OnOpenDoor` or `open_door` into its words, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


def has_a_use_word(name: str) -> bool:
    """Tells whether a name has a word such as "interact", "use" or "pickup" in it."""
    return bool(_USE_WORD.search(name)) or "use" in words_in(name)


def is_only_about_activating(sign: str) -> bool:
    """Tells whether a sign is an interface whose one use word is "activate", as triggers and switches call."""
    name = sign.removeprefix("implements ")
    return " " not in name and "activat" in name.lower() and not has_a_use_word(re.sub("(?i)activat", "", name))


def is_about_interacting(name: str) -> bool:
    """Tells whether the name of an event has "interact" in it, or starts with the word "use" or with "on use"."""
    words = words_in(name)
    return (
        bool(_ABOUT_INTERACTING.search(name))
        or words[:1] in (["use"], ["used"])
        or words[:2] in (["on", "use"], ["on", "used"])
    )


def is_a_click(event: Node) -> bool:
    """Tells whether an event is a click of the mouse on the actor or on one of its components."""
    return event.name.endswith("OnClicked")


def _signs_in_events(candidate: BlueprintClass) -> Iterator[str]:
    if not candidate.mentions(_MAY_HAVE_SUCH_AN_EVENT):
        return
    events = [node for node in candidate.entries() if node.kind != "FunctionEntry"]
    for event in events:
        if event.kind in INPUT_KINDS and event.firing:
            yield f"listens for {event.name}"
    for event in events:
        if (is_a_click(event) or is_about_interacting(event.name)) and event.firing:
            yield f"has the event {event.name}"


def switches_collision_on(candidate: BlueprintClass) -> bool:
    """Tells whether any node of a class's graphs may give something collision."""
    for graphs in candidate.graphs:
        for node in graphs.every_node():
            settings = node.arguments[:1] if node.function in _SETTING_COLLISION else []
            if any(pin.links or pin.default.lower() not in _OFF for pin in settings):
                return True
    return False


def sign_of_a_component(component: BlueprintClass) -> str:
    """Returns why a component of the project's own makes its actor usable, as a clause, or "" if it does not."""
    info = component.info
    own_names = info.names if component.cpp_name else info.names[: max(len(info.blueprints), 1)]
    if is_the_engines(info.path) or not any(map(has_a_use_word, own_names)):
        return ""
    return f"has the component {component.name}"


def signs_of(candidate: BlueprintClass) -> Iterator[str]:
    """Yields each reason to take a class for usable, as a clause such as "implements BPI_Interact", the best first.

    Its components are not looked at, since a placed actor may have more of them.
    """
    if not candidate.is_a_prop:
        return
    for interface in map(short_name, candidate.interfaces):
        if has_a_use_word(interface):
            yield f"implements {interface}"
    info = candidate.info
    parents = [blueprint.name for blueprint in info.blueprints[1:]]
    if not (is_the_engines(info.native) or info.native.startswith(_OF_ALIS) or (info.native == info.path and info.gap)):
        parents += info.names[len(info.blueprints) :]
    for parent in parents:
        if has_a_use_word(parent):
            yield f"derives from {short_name(parent)}"
    yield from _signs_in_events(candidate)
