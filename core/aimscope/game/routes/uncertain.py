"""The actors that are not known to stay where the level has them, and the words for that."""

import math
import re
from collections.abc import Sequence

import numpy as np

from aimscope.scene.actors import Actor
from aimscope.scene.engine_classes import is_the_engines

_LIKE_A_DOOR = re.compile("door|gate|hatch|shutter|drawer", re.IGNORECASE)
_MOST_NAMED = 4
_SHORTEST_RIDE_CM = 100.0
_NARROWEST_LIFT_CM = 80.0


def is_of_the_project(actor: Actor) -> bool:
    """Tells whether an actor's class is one of the project's own, in a Blueprint or in C++."""
    path = actor.class_path
    # Unreal makes a Blueprint for each packed level, which only holds its meshes.
    if path.startswith("/Engine/") or "LevelInstance" in actor.classes:
        return False
    return path.endswith("_C") or not is_the_engines(path)


def may_be_a_lift(actor: Actor) -> bool:
    """Tells whether a Blueprint slides something far that is broad enough to stand on. No route rides on it."""
    for capability in actor.capabilities:
        if capability.type.name != "Move" or math.hypot(*capability.properties["Slide"]) < _SHORTEST_RIDE_CM:
            continue
        carried = {capability.target}
        for index, primitive in enumerate(actor.primitives):
            if index in carried or primitive.parent in carried:
                carried.add(index)
                size = np.abs(
                    np.multiply(primitive.geometry.bounds.extent, primitive.transform.scale) * actor.local.scale
                )
                is_a_floor = primitive.geometry.profile.blocks_pawn and size[2] <= min(size[:2])
                if is_a_floor and 2 * min(size[:2]) >= _NARROWEST_LIFT_CM:
                    return True
    return False


def _is_described(actor: Actor) -> bool:
    """Tells whether a definition or a capability says how an actor moves. The bare mark `interactable` does not.

    Nor does a Use, unless the actor has a mover, nothing of the use is unknown, and something known sets it off.
    Where a lift takes the player is never known.
    """
    types = [capability.type for capability in actor.capabilities]
    use = actor.capability("Use")
    if use and (use.properties["Unknown"] or not (actor.interactable or actor.set_off_by)):
        return False
    if actor.definition is not None or any(kind.interactable and kind.is_the_games for kind in types):
        return True
    return actor.capability("Move") is not None and actor.used_by is not None and not may_be_a_lift(actor)


def is_uncertain(actor: Actor) -> bool:
    """Tells whether the game may move or remove an actor in a way that Aimscope does not know."""
    may_move = actor.is_movable or is_of_the_project(actor) or bool(actor.set_off_by)
    return may_move and not _is_described(actor)


def listed(names: Sequence[str]) -> str:
    """Joins names as in "A, B and C". Of a long list it names the first few, and counts the rest."""
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def why_uncertain(actors: Sequence[Actor]) -> str:
    """Returns a clause on why some actors may not stay, such as "Crate is saved as Movable"."""
    classes = [actor.classes[0].removesuffix("_C") for actor in actors if is_of_the_project(actor)]
    classes = list(dict.fromkeys(classes))
    movable = [actor.id for actor in actors if actor.is_movable and not is_of_the_project(actor)]
    acted_on = [actor for actor in actors if not (actor.is_movable or is_of_the_project(actor))]
    clauses = []
    if classes:
        subject = f"classes {listed(classes)} do" if len(classes) > 1 else f"class {classes[0]} does"
        clauses.append(f"Aimscope cannot tell what the {subject}")
    if movable:
        clauses.append(f"{listed(movable)} {'are' if len(movable) > 1 else 'is'} saved as Movable")
    clauses += [f"{listed(actor.set_off_by)} acts on {actor.id}" for actor in acted_on if actor.set_off_by]
    return ", and ".join(clauses)


def if_they_give_way(actors: Sequence[Actor]) -> str:
    """Returns the condition that some actors leave the player's way, such as "BP_Door opens"."""
    are_doors = all(_LIKE_A_DOOR.search(" ".join((actor.id, *actor.classes[:1]))) for actor in actors)
    if len(actors) > 1:
        verb = "open" if are_doors else "open or move away"
    else:
        verb = "opens" if are_doors else "opens or moves away"
    return f"{listed([actor.id for actor in actors])} {verb}"
