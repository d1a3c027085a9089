"""What keeps the player from a place that no route leads to, in words."""

import math
from typing import NamedTuple

import numpy as np

from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import UP, ZERO, Floats, Vec3, along, as_vec3, between
from aimscope.navigation.graph import Graph
from aimscope.navigation.movement import DOWN
from aimscope.navigation.terrain import Foothold
from aimscope.reach.routes import Routes
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import World

_ISLAND_CM = 3000.0
"""An island is followed this far from its target."""
_ACROSS_A_WALL_CM = 130.0
_MOST_PAIRS = 1500
_LEVEL_WAYS = [(math.cos(turn * math.pi / 12), math.sin(turn * math.pi / 12), 0.0) for turn in range(12)]


class Barrier(NamedTuple):
    """One piece of floor that no route leads to."""

    words: str
    """What is in the way, as a clause."""
    feet: Floats
    """(n, 3) places on it."""


def _ray(world: World, start: Vec3, way: Vec3, length: float) -> tuple[int, float]:
    return raycast(world.space, BLOCKS_PAWN, as_vec3(start), as_vec3(way), length)


def _name(world: World, body: int) -> str:
    return (
        "the floor"
        if body < 0
        else str(part)
        if len(world.numbers((part := world.part(body)).actor)) > 1
        else part.actor
    )


def _opening(world: World, start: Vec3, way: Vec3, length: float, lift: float) -> str:
    """The tightest spot of a clear line that runs `lift` above the floor."""
    pawn, points = world.scene.player.pawn, [along(start, way, length * i / 16) for i in range(17)]
    lowest, roof = min((lift + found[1], found[0]) for found in (_ray(world, each, UP, 1000.0) for each in points))
    if lowest < 2 * pawn.half_height_when(True):
        needed = 2 * pawn.half_height_when(True)
        return f"a gap under {_name(world, roof)} is {lowest:.0f} cm high, and the pawn needs {needed:g}"
    sides = (
        (_ray(world, point, each, 500.0), _ray(world, point, along(ZERO, each, -1), 500.0))
        for point in points
        for each in _LEVEL_WAYS
    )
    width, wall = min((left[1] + right[1], left[0]) for left, right in sides)
    if width < 2 * pawn.radius + 10:
        return f"a gap in {_name(world, wall)} is {width:.0f} cm wide, and the pawn needs {2 * pawn.radius:g}"
    return ""


def _between(world: World, reached: np.ndarray, island: np.ndarray) -> str:
    from scipy.spatial import KDTree  # Slow to import.

    pawn = world.scene.player.pawn
    gaps, nearest = KDTree(reached["touch"]).query(island["touch"])
    order = np.argsort(gaps, kind="stable")[:_MOST_PAIRS]
    pairs = [
        (reached[nearest[each]], island[each]) for each in order if gaps[each] <= max(_ACROSS_A_WALL_CM, gaps[order[0]])
    ]
    wall = -1
    for here, there in pairs:
        offset = between(as_vec3(here["feet"]), as_vec3(there["feet"]))
        if abs(offset[2]) <= pawn.step_height and (length := math.hypot(*offset)) > 0:
            way, start = along(ZERO, offset, 1 / length), along(as_vec3(here["feet"]), UP, pawn.step_height + 5)
            if (blocker := _ray(world, start, way, length)[0]) >= 0:
                wall = blocker if wall < 0 else wall
            elif words := _opening(world, start, way, length, pawn.step_height + 5):
                return words
    here, there = pairs[0]
    x, y, rise = between(as_vec3(here["touch"]), as_vec3(there["touch"]))
    middle = as_vec3((here["touch"] + there["touch"]) / 2 + (0.0, 0.0, pawn.step_height))
    if wall >= 0:
        return f"{_name(world, wall)} is in the way"
    if rise > max(pawn.jump_height, pawn.step_height):
        jump = f"the pawn jumps {pawn.jump_height:g}" if pawn.jump_height else f"the pawn steps {pawn.step_height:g}"
        return f"a ledge of {rise:.0f} cm leads up to {_name(world, int(there['body']))}, and {jump}"
    if rise < -pawn.step_height:
        return f"it lies {-rise:.0f} cm below {_name(world, int(here['body']))}, with no way down"
    if _ray(world, middle, DOWN, 2 * pawn.step_height)[0] < 0:
        widest = pawn.jump_length if pawn.jump_height else 0
        return f"a gap of {math.hypot(x, y):.0f} cm in the floor is in the way, and the pawn jumps {widest:g}"
    return f"the nearest route ends {math.hypot(x, y, rise):.0f} cm from its floor"


class Barriers:
    """The islands of one set of Routes. Each is worked out once."""

    def __init__(self, routes: Routes) -> None:
        self._routes, self._known = routes, list[Barrier]()

    def _island(self, hold: Foothold) -> np.ndarray:
        """The nodes that can be walked to from there, with no drop: a drop could lead back to the routes."""
        terrain = self._routes.aimer.terrain
        graph = Graph(
            terrain._replace(pawn=terrain.pawn._replace(jump_height=0.0)),
            [hold],
            self._routes.graph.heartbeat,
            drops=False,
        )
        graph.want(np.subtract(hold.feet, _ISLAND_CM), np.add(hold.feet, _ISLAND_CM))
        graph.explore_wanted()
        return graph.nodes

    def around(self, place: np.void) -> Barrier:
        """The barrier around a PLACE."""
        for known in self._known:
            if np.abs(known.feet - place["feet"]).max(axis=1).min() < 25:
                return known
        routes, hold = self._routes, Foothold(as_vec3(place["feet"]), as_vec3(place["touch"]), int(place["body"]))
        island, reached = self._island(hold), routes.graph.nodes[routes.access.reached]
        words = _between(routes.world, reached, island) if len(reached) else "the pawn has no room at any start"
        self._known.append(Barrier(words, island["feet"].copy()))
        return self._known[-1]
