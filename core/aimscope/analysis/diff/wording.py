"""What became of an actor, a mesh, a definition or a setting, in words that follow its name."""

import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from aimscope.files.source import ValuePath, format_path
from aimscope.game.explain.phrases import format_nonzero
from aimscope.geometry.shapes import tight_bounds
from aimscope.geometry.transforms import Transform, rotation_matrix
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.definitions.objects import asset_title

_CLEAR_SHARE = 1.1
"""Collision whose box changes by this factor has shrunk or grown."""
_LONGEST_VALUE = 40


def _shown(value: Any) -> str:
    """Returns a value as a message shows it: briefly, and a number or a text without quotes."""
    if isinstance(value, float):
        return f"{value:g}"
    text = value if isinstance(value, str) else json.dumps(value, default=str)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def value_words(old: Any, new: Any) -> str:
    """Returns words such as "changed from 200 to 120"."""
    return f"changed from {_shown(old)} to {_shown(new)}"


def _unequal(old: Any, new: Any, path: ValuePath = ()) -> Iterator[tuple[ValuePath, Any, Any]]:
    """Yields the path and the two values wherever two JSON values differ, as deep as their shapes agree."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _unequal(old.get(key), new.get(key), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from _unequal(before, after, (*path, index))
    elif old != new:
        yield path, old, new


def content_words(old: Any, new: Any) -> str:
    """Returns words for the change of a definition's JSON, such as "changed OpenDistance from 34 to 5"."""
    if old is None or new is None:
        return "was added" if old is None else "was deleted"
    (path, before, after), *others = _unequal(old, new)
    key = path[-1] if isinstance(path[-1], str) else format_path(path)
    more = f", and {len(others):,} more {'values' if others[1:] else 'value'}" if others else ""
    if isinstance(before, dict | list) or isinstance(after, dict | list):
        return f"changed its {key}{more}"
    if before is None or after is None:
        return f"gained {key} {_shown(after)}{more}" if before is None else f"lost {key}{more}"
    return f"changed {key} from {_shown(before)} to {_shown(after)}{more}"


def geometry_words(old: Geometry, new: Geometry) -> str:
    """Returns words for the weightiest change of a geometry, such as "has smaller collision"."""
    if new.placeholder != old.placeholder:
        return "can no longer be read" if new.placeholder else "can now be read"
    if bool(new.collision) != bool(old.collision):
        return "gained collision" if new.collision else "lost its collision"
    if new.shapes != old.shapes:
        before, after = (math.prod(tight_bounds(geometry.shapes).extent) for geometry in (old, new))
        if after * _CLEAR_SHARE < before:
            return "has smaller collision"
        return "has larger collision" if before * _CLEAR_SHARE < after else "has other collision"
    if new.profile != old.profile:
        is_renamed = new.profile.name != old.profile.name
        return f"has the profile {new.profile.name} now" if is_renamed else "has other collision responses"
    if new.instances != old.instances:
        return "has other instances"
    if new.visual != old.visual:
        return "looks different"
    return "has other bounds" if new.bounds != old.bounds else "changed"


def placement_words(old: Transform, new: Transform) -> list[str]:
    """Returns a clause for each way in which a transform has changed, such as "moved 140 cm" and "turned 30°"."""
    clauses = []
    if distance := math.dist(old.location, new.location):
        clauses.append(f"moved {format_nonzero(distance, 0)} cm")
    if new.rotation != old.rotation:
        cosine = (np.trace(rotation_matrix(old.rotation).T @ rotation_matrix(new.rotation)) - 1) / 2
        clauses.append(f"turned {format_nonzero(round(math.degrees(math.acos(np.clip(cosine, -1, 1))), 3), 0)}°")
    if new.scale != old.scale:
        clauses.append("was scaled")
    return clauses


def body_words(old: Actor, new: Actor) -> str:
    """Returns words for the weightiest change of an actor, other than to its place."""
    if new.interactable != old.interactable:
        return "became interactable" if new.interactable else "lost its capabilities"
    if [primitive.id for primitive in new.primitives] != [primitive.id for primitive in old.primitives]:
        return "has other primitives"
    for before, after in zip(old.primitives, new.primitives, strict=True):
        if after.geometry.asset != before.geometry.asset and after.geometry.asset:
            return f"has the mesh {asset_title(after.geometry.asset)} now"
        if after.geometry != before.geometry:
            return geometry_words(before.geometry, after.geometry)
        if after.transform != before.transform:
            return f"has {after.id} in another place"
    if new.capabilities != old.capabilities:
        listed = [
            {capability.type.name: dict(capability.properties) for capability in actor.capabilities}
            for actor in (old, new)
        ]
        return content_words(*listed) if listed[0] != listed[1] else "has other capabilities"
    return f"was renamed from {old.id}" if new.id != old.id else "changed"
