"""Tells the honest way to a target from one that takes it while its drawer, its case or its room is shut."""

from typing import NamedTuple

import numpy as np

from aimscope.game.routes.access import Access, Way
from aimscope.game.routes.grading import Grade
from aimscope.game.routes.locks import is_locked
from aimscope.game.routes.routes import Routes, doors_on
from aimscope.game.routes.targets import Target


class Shortcut(NamedTuple):
    """A way to take a target from outside its room."""

    door: int
    """The index of the door that it leaves shut."""
    place: np.void
    """The PLACE outside that door which is the easiest to come to."""


def in_plain_sight(routes: Routes, target: Target, places: np.ndarray, doors: tuple[int, ...]) -> np.ndarray:
    """Returns for each PLACE whether it gets a target in plain sight, with the doors at some indices moved."""
    with routes.doors.moved(doors) as world:
        return np.asarray(routes.aimer.for_world(world).grades(target, places.copy(), Grade.PLAIN) == Grade.PLAIN)


def _doors_to(routes: Routes, access: Access, places: np.ndarray) -> list[int]:
    """Returns the indices of the doors on the easiest route to any of some reached PLACEs."""
    _, tree, costs = routes.easiest(places, access)
    return doors_on(routes.edges_to(tree, int(places["node"][costs.argmin()])))


def shortcut(routes: Routes, access: Access, target: Target, plain: np.ndarray, hidden: np.ndarray) -> Shortcut | None:
    """Returns the shortcut that the `hidden` PLACEs are, past a door on the way to the `plain` ones; or else None.

    That door must be locked, or be the very thing that hides the target. `access` must have reached all the places.
    """
    if not (len(plain) and len(hidden) and routes.doors.all):
        return None
    on_the_short_way = _doors_to(routes, access, hidden)
    for index in reversed(_doors_to(routes, access, plain)):
        door = routes.doors.all[index]
        if index in on_the_short_way or not door.opens:
            continue
        if is_locked(routes.world, door.primitive_ref) or in_plain_sight(routes, target, hidden, (index,)).any():
            return Shortcut(index, hidden[routes.easiest(hidden, access)[2].argmin()])
    return None


def honest_places(
    routes: Routes, access: Access, target: Target, way: Way, moved: tuple[int, ...] | None = None
) -> np.ndarray:
    """Returns the PLACEs of a way, less any that take its target from outside its container or its locked room.

    The places are those with the doors at the indices `moved` at their other end, which by default are the way's own.
    """
    places = way.places
    if not routes.doors.all:
        return places
    is_plain = in_plain_sight(routes, target, places, way.doors if moved is None else moved)
    if is_plain.any() and (way.doors or shortcut(routes, access, target, places[is_plain], places[~is_plain])):
        return np.asarray(places[is_plain])
    return places
