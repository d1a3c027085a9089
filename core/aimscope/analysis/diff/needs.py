"""What the easiest route to each place takes, and whether a target now takes more than it did."""

import hashlib
from collections.abc import Callable

import numpy as np

from aimscope.analysis.diff.sides import Side
from aimscope.game.explain.phrases import name_of
from aimscope.game.pawn.flood import CROUCH, DROP, JUMP, spread
from aimscope.game.pawn.onward import led_to
from aimscope.game.routes.doors import Door
from aimscope.game.routes.locks import is_locked
from aimscope.game.routes.reach_map import Reach
from aimscope.game.routes.routes import ABILITIES, Routes, Tree
from aimscope.geometry.transforms import Ints

DoorKey = tuple[str, str]
"""The key of a door's actor, and the id of its primitive."""
_ABILITY_WORDS = {CROUCH: "crouch", JUMP: "jump"}


def door_key(side: Side, door: Door) -> DoorKey:
    """Returns what a door of one side is known by on both."""
    return side.keys[door.primitive_ref.actor], door.primitive_ref.primitive


def least_abilities(routes: Routes) -> Ints:
    """Returns for each node the index in ABILITIES of the least that lead to it; or past the last, if none do."""
    graph = routes.graph
    # One more door, which never opens, bars the moves that take too much.
    is_open = np.insert(routes.access.is_movable, -1, False)
    least = np.full(len(graph.nodes), len(ABILITIES))
    stack = np.empty(2 * len(graph.nodes) + 1, np.int64)
    first_doors = graph.edges["doors"][:, 0]
    own_doors = first_doors.copy()
    try:  # The edges are changed in place for a moment, since a copy of them would be the largest thing in memory.
        for index, abilities in reversed(list(enumerate(ABILITIES))):
            first_doors[:] = np.where(graph.edges["takes"] & ~(abilities | DROP), len(is_open) - 2, own_doors)
            reached = np.zeros(len(graph.nodes), bool)
            reached[graph.starts] = True
            stack[: len(graph.starts)] = graph.starts
            spread(graph.lattice, is_open, reached, stack, len(graph.starts))
            least[reached] = index
    finally:
        first_doors[:] = own_doors
    return least


def _doors_along(routes: Routes, tree: Tree, marks: Ints) -> Ints:
    """Returns for each node the sum of the `marks` of the doors that its route in a tree goes through."""
    edges = routes.graph.edges[tree.edges]
    edges = edges[tree.previous[edges["end"]] == edges["start"]]
    own = np.zeros(len(tree.previous), np.int64)
    own[edges["end"]] = marks[edges["doors"]].sum(axis=1)
    above = np.where(tree.previous < 0, np.arange(len(own)), tree.previous)
    sums = np.where(own == own[above], 0, own)  # One door lasts for several strides.
    while (above != above[above]).any():
        sums = sums + sums[above]
        above = above[above]
    return sums


def route_labels(routes: Routes, side: Side, least: Ints) -> Ints:
    """Returns for each node an integer that is the same on two sides only if its route takes the same on both.

    `least` is from `least_abilities`. What a lock takes may change anywhere, so no route through one is the same.
    """
    labels = least.copy()
    if not (routes.graph.edges["doors"][:, 0] >= 0).any():
        return labels
    marks = np.zeros(len(routes.doors.all) + 1, np.int64)
    for index, door in enumerate(routes.doors.all):
        salt = id(side) if is_locked(routes.world, door.primitive_ref) else 0
        digest = hashlib.blake2b(ascii((door_key(side, door), salt)).encode(), digest_size=6).digest()
        marks[index] = int.from_bytes(digest) * (len(ABILITIES) + 1)
    for index, abilities in enumerate(ABILITIES):
        if (least == index).any():
            labels[least == index] += _doors_along(routes, routes.tree(abilities, routes.access), marks)[least == index]
    return labels


def _new_doors(routes: Routes, reach: Reach, is_old: Callable[[Door], bool], old_count: int, nodes: Ints) -> list[Door]:
    """Returns the doors of a Reach that the other side did not need, unless the old ones would still do.

    `nodes` are those that get the target. Of two ways that are as easy, a small change may pick the other.
    """
    doors = [door for door in reach.doors if not is_old(door)]
    on_the_way = {door for leg in reach.route for door in leg.doors}
    is_open = routes.access.is_movable & np.array([*map(is_old, routes.doors.all), True])
    if doors and np.isin(nodes, led_to(routes.graph, routes.graph.starts, is_open)).any():
        return [door for door in doors if door not in on_the_way] if len(reach.doors) > old_count else []
    return doors


def further_needs(easy: tuple[Side, Routes, Reach], hard: tuple[Side, Routes, Reach], nodes: Ints) -> list[str]:
    """Returns what the player must do to get a target on the side `hard` and need not on `easy`, such as "jump".

    `nodes` are those that get it on the side `hard`.
    """
    easy_side, easy_routes, easy_reach = easy
    side, routes, reach = hard
    was_locked = {
        door_key(easy_side, door): is_locked(easy_routes.world, door.primitive_ref) for door in easy_reach.doors
    }
    new_doors = _new_doors(routes, reach, lambda door: door_key(side, door) in was_locked, len(was_locked), nodes)
    needs = []
    for door in reach.doors:
        title = name_of(door.primitive_ref, routes.world)
        is_new = door in new_doors
        if is_locked(routes.world, door.primitive_ref) and (is_new or was_locked.get(door_key(side, door)) is False):
            needs.append(f"unlock {title}")
        elif is_new:
            needs.append(f"{'open' if door.opens else 'shut'} {title}")
    if ABILITIES.index(reach.abilities) > ABILITIES.index(easy_reach.abilities):
        gained = reach.abilities & ~easy_reach.abilities
        needs += [words for ability, words in _ABILITY_WORDS.items() if gained & ability]
    return needs
