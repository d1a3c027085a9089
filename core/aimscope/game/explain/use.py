"""How an actor is used and what that does, as `actors` prints it. These keys are a promise to outside scripts."""

from typing import Any

from aimscope.game.gameplay.motion import end_poses
from aimscope.geometry.transforms import Transform, Vec3, along, between, compose
from aimscope.scene.actors import Actor
from aimscope.scene.definitions.capabilities import CapabilitySource
from aimscope.scene.definitions.capability_types import UsedBy

_SOURCES = {
    CapabilitySource.INFERRED: ("blueprint", "its Blueprint says so"),
    CapabilitySource.DEFINITION: ("definition", "its definition says so"),
    CapabilitySource.PLACED_VALUE: ("component", "it has a capability component"),
    CapabilitySource.CLASS_RULE: ("classes", "a rule for its class says so"),
    CapabilitySource.OVERRIDE: ("classes", "the scene says so of this actor"),
}
_SET_UP_AS = {"Hinged": "a door", "Sliding": "a drawer", "Pickup": "a pickup"}
_DECIMALS = 3


def _rounded(values: Vec3) -> list[float]:
    return [round(value, _DECIMALS) + 0.0 for value in values]


def _under_the_parent(actor: Actor, pose: Transform) -> Transform:
    """Returns a pose of an actor's root, which is relative to the actor, as relative to the actor's own parent."""
    placed = compose(actor.local, pose)
    if pose.rotation[0] or pose.rotation[2] or actor.local.rotation[0] or actor.local.rotation[2]:
        return placed
    is_mirrored = actor.local.scale[0] * actor.local.scale[1] < 0
    return placed._replace(rotation=along(actor.local.rotation, pose.rotation, -1.0 if is_mirrored else 1.0))


def _moves_json(actor: Actor) -> list[dict[str, Any]]:
    """Returns how the first use moves each of an actor's primitives that has a mover."""
    moves = {capability.target: capability for capability in actor.capabilities if capability.type.name == "Move"}
    listed = []
    for index, (start, end) in end_poses(actor).items():
        move = moves.get(index)
        component: str | None = actor.primitives[index].id
        if move and move.properties["Shuts"]:
            start, end = end, start
        if move and move.properties["IsWholeActor"]:
            component = None
            start, end = _under_the_parent(actor, start), _under_the_parent(actor, end)
        listed.append(
            {
                "component": component,
                "rotationFrom": _rounded(start.rotation),
                "rotationTo": _rounded(end.rotation),
                "slide": _rounded(between(start.location, end.location)),
            }
        )
    return listed


def _set_up_as(actor: Actor) -> str:
    """Returns "a door", "a drawer" or "a pickup" if a rule for an actor's class makes it one, and otherwise ""."""
    for capability in actor.capabilities:
        name = capability.type.name
        if name == "Move":
            name = "Hinged" if any(capability.properties["Turn"]) else "Sliding"
        if capability.source is CapabilitySource.CLASS_RULE and name in _SET_UP_AS:
            return _SET_UP_AS[name]
    return ""


def use_reason(actor: Actor) -> tuple[str, str]:
    """Returns what makes an actor usable, as `actors --json` spells its source, and the reason as a clause."""
    sources = [capability.source for capability in actor.capabilities if capability.type.interactable]
    source = max(sources, default=CapabilitySource.DEFINITION)
    name, reason = _SOURCES[source]
    use = actor.capability("Use")
    if use and source is not CapabilitySource.CLASS_RULE:
        reason = use.properties["Reason"] or reason
    if source is CapabilitySource.CLASS_RULE and (kind := _set_up_as(actor)):
        reason = f"its class is set up as {kind}"
    return name, reason


def tick_reason(actor: Actor) -> str:
    """Returns how an actor is used and why, for the list of classes, or "" if nothing uses it."""
    if actor.used_by is None or not actor.capabilities:
        return ""
    prefix = {UsedBy.AIM: "", UsedBy.TOUCH: "by touch: ", UsedBy.OTHER: "not by the player: "}[actor.used_by]
    return prefix + use_reason(actor)[1]


def use_json(actor: Actor) -> dict[str, Any] | None:
    """Returns the key `use` of `actors --json`, which is None for an actor that nothing uses."""
    if actor.used_by is None:
        return None
    source, reason = use_reason(actor)
    use = actor.capability("Use")
    properties = use.properties if use else {}
    written = {
        "by": str(actor.used_by),
        "source": source,
        "reason": reason,
        "leaves": bool(properties.get("Leaves") or actor.capability("Pickup")),
        "conditions": list(properties.get("Conditions", ())),
        "moves": _moves_json(actor),
    }
    if properties.get("SetOffBy"):
        written["setOffBy"] = list(properties["SetOffBy"])
    if properties.get("Unknown"):
        written["unknown"] = properties["Unknown"]
    return written


def _move_words(move: dict[str, Any]) -> str:
    """Returns one entry of `moves` as a clause, such as "Door turns by 0, 90, 0"."""
    turn = between(move["rotationFrom"], move["rotationTo"])
    deeds = []
    for verb, amounts in (("turns", turn), ("slides", move["slide"])):
        if any(amounts):
            deeds.append(f"{verb} by {', '.join(f'{round(amount, 1):zg}' for amount in amounts)}")
    return f"{move['component'] or 'the actor'} {' and '.join(deeds)}"


def use_words(use: dict[str, Any]) -> str:
    """Returns a result of `use_json` as one line for people."""
    way = f"used by {use['by']}"
    if use["by"] == "other":
        way = f"set off by {', '.join(use.get('setOffBy', ())) or 'something else'}"
    clauses = [f"{way} ({use['reason']})", *map(_move_words, use["moves"])]
    if use["leaves"]:
        clauses.append("it leaves")
    if use["conditions"]:
        clauses.append(f"if {' and '.join(use['conditions'])}")
    if "unknown" in use:
        clauses.append(f"what it does is not known: {use['unknown']}")
    return "; ".join(clauses)
