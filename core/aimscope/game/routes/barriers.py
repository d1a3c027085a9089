"""What keeps the player from a place that no route leads to, in words."""

import math
from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.arc import arc_length
from aimscope.game.pawn.flood import JUMP, NODE
from aimscope.game.pawn.graph import Graph
from aimscope.game.pawn.terrain import Foothold
from aimscope.game.routes.access import Way
from aimscope.game.routes.breaks import gentlest_slope, widest_gap
from aimscope.game.routes.routes import Routes
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import UP, ZERO, Floats, Vec3, along, as_vec3, between
from aimscope.scene.pawn import Pawn
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import World

_ISLAND_CM = 3000.0
"""An island is followed this far from its target."""
_ACROSS_A_WALL_CM = 130.0
"""Pairs of nodes that are at most this far apart are searched for an opening between them."""
_MOST_PAIRS = 1500
_SAME_ISLAND_CM = 25.0
_ABOVE_A_STEP_CM = 5.0
_STEPS_ALONG_A_LINE = 16
_HIGHEST_ROOF_CM = 1000.0
_FARTHEST_WALL_CM = 500.0
_SPARE_WIDTH_CM = 10.0
"""A gap counts as too narrow unless it is this much wider than the pawn."""
_WIDEST_CHINK_CM = 12.0
"""Anything narrower, as between a door and its frame, was never meant as a way."""
_LEVEL_DIRECTIONS = [(math.cos(turn * math.pi / 12), math.sin(turn * math.pi / 12), 0.0) for turn in range(12)]
"""Half a turn of them, since each is tried both ways."""


class Reason(NamedTuple):
    """What is in the way, as a clause, and the slot of the primitive that it names, or -1."""

    words: str
    primitive: int = -1
    is_an_opening: bool = False
    """Whether it is an opening that is too low or too narrow."""
    is_in_the_floor: bool = False
    """Whether it is a gap, a ledge or a slope that is beyond the pawn."""


class Barrier(NamedTuple):
    """An island, which is one piece of floor that no route leads to, and what keeps the player from it."""

    reason: Reason
    feet: Floats
    """(n, 3) places on the island."""
    ends: np.ndarray
    """The reached NODE and the NODE of the island that are nearest to each other. Empty if none is reached."""


class Feat(NamedTuple):
    """A jump that only the pawn at its utmost makes."""

    words: str
    """Its measure and the pawn's limit, as a clause."""
    cause: str
    """Its name, for all the targets beyond it."""


def _ray(world: World, start: Vec3, direction: Vec3, length: float) -> tuple[int, float]:
    """Returns the slot of the first primitive on a ray that blocks the pawn, or -1, and the distance to it."""
    return raycast(world.space, BLOCKS_PAWN, as_vec3(start), as_vec3(direction), length)


def _name(world: World, slot: int) -> str:
    """Returns a primitive's name, or its actor's if that has no other. The slot -1 is "the floor"."""
    if slot < 0:
        return "the floor"
    primitive = world.primitive_ref(slot)
    return str(primitive) if len(world.primitive_slots(primitive.actor)) > 1 else primitive.actor


def _too_low(world: World, points: list[Vec3], lift: float) -> Reason | None:
    """Returns the lowest roof over `points`, which are `lift` above the floor, if the pawn cannot crouch under it."""
    roofs = []
    for point in points:
        slot, distance = _ray(world, point, UP, _HIGHEST_ROOF_CM)
        roofs.append((lift + distance, slot))
    height, roof = min(roofs)
    needed = 2 * world.scene.player.pawn.half_height_when(True)
    if height < needed:
        words = f"a gap under {_name(world, roof)} is {height:.0f} cm high, and the pawn needs {needed:g}"
        return Reason(words, roof, is_an_opening=True)
    return None


def _too_narrow(world: World, points: list[Vec3]) -> Reason | None:
    """Returns the narrowest level gap through any of `points`, if it leaves the pawn little or no room."""
    gaps = []
    for point in points:
        for direction in _LEVEL_DIRECTIONS:
            slot, ahead = _ray(world, point, direction, _FARTHEST_WALL_CM)
            opposite, behind = _ray(world, point, along(ZERO, direction, -1), _FARTHEST_WALL_CM)
            gaps.append((ahead + behind, slot, opposite))
    width, wall, opposite = min(gaps)
    needed = 2 * world.scene.player.pawn.radius
    if not _WIDEST_CHINK_CM < width < needed + _SPARE_WIDTH_CM:
        return None
    one, other = _name(world, wall), _name(world, opposite)
    where = f"in {one}" if one == other else f"between {one} and {other}"
    return Reason(f"a gap {where} is {width:.0f} cm wide, and the pawn needs {needed:g}", wall, is_an_opening=True)


def _nearest_pairs(reached: np.ndarray, island: np.ndarray) -> list[tuple[np.void, np.void]]:
    """Returns pairs of a reached NODE and a NODE of the island that are close together, nearest first.

    The nearest pair is among them however far apart it is.
    """
    from scipy.spatial import KDTree  # Slow to import.

    distances, nearest = KDTree(reached["touch"]).query(island["touch"])
    order = np.argsort(distances, kind="stable")[:_MOST_PAIRS]
    limit = max(_ACROSS_A_WALL_CM, distances[order[0]])
    return [(reached[nearest[index]], island[index]) for index in order if distances[index] <= limit]


def _opening_or_wall(world: World, pairs: list[tuple[np.void, np.void]]) -> Reason | None:
    """Returns the first opening that is too small between a pair of NODEs on one level, or else the first wall."""
    step_height = world.scene.player.pawn.step_height
    lift = step_height + _ABOVE_A_STEP_CM
    wall = -1
    for here, there in pairs:
        offset = between(as_vec3(here["feet"]), as_vec3(there["feet"]))
        length = math.hypot(*offset)
        if abs(offset[2]) > step_height or length == 0:
            continue
        start = along(as_vec3(here["feet"]), UP, lift)
        direction = along(ZERO, offset, 1 / length)
        blocker, _ = _ray(world, start, direction, length)
        if blocker >= 0:
            if wall < 0:
                wall = blocker
            continue
        points = [along(start, direction, length * i / _STEPS_ALONG_A_LINE) for i in range(_STEPS_ALONG_A_LINE + 1)]
        opening = _too_low(world, points, lift) or _too_narrow(world, points)
        if opening:
            return opening
    return Reason(f"{_name(world, wall)} is in the way", wall) if wall >= 0 else None


def _longest_jump(pawn: Pawn, rise: float) -> float:
    """Returns the widest gap that the pawn clears onto a floor that is `rise` higher, along the arc of its jump."""
    return float(arc_length(pawn, float(rise))) if pawn.jump_height else 0.0


def _ledge_words(pawn: Pawn, rise: float, name: str) -> str:
    """Returns the height of a ledge and the pawn's limit, as a clause."""
    limit = f"jumps {pawn.jump_height:g}" if pawn.jump_height else f"steps {pawn.step_height:g}"
    return f"a ledge of {rise:.0f} cm leads up to {name}, and the pawn {limit}"


def _gap_words(pawn: Pawn, gap: float, rise: float) -> str:
    """Returns the width of a gap and the pawn's limit, as a clause. The far side of the gap is `rise` higher."""
    far_side = f", with its far side {abs(rise):.0f} cm {'higher' if rise > 0 else 'lower'}," if round(rise) else ""
    longest = _longest_jump(pawn, rise if far_side else 0.0)
    return f"a gap of {gap:.0f} cm in the floor{far_side} is in the way, and the pawn jumps {longest:.0f}"


def _break_in_the_floor(world: World, here: np.void, there: np.void) -> Reason:
    """Returns the ledge, the gap or the drop between two NODEs, or else only how far apart they are."""
    pawn = world.scene.player.pawn
    x, y, rise = between(as_vec3(here["touch"]), as_vec3(there["touch"]))
    if rise > max(pawn.jump_height, pawn.step_height):
        ledge = int(there["body"])
        return Reason(_ledge_words(pawn, rise, _name(world, ledge)), ledge, is_in_the_floor=True)
    gap = widest_gap(world, here["touch"], there["touch"])
    if gap > max(_longest_jump(pawn, rise), pawn.radius):
        return Reason(_gap_words(pawn, gap, rise), is_in_the_floor=True)
    if gap > 2 * pawn.radius:
        return Reason(f"a gap of {gap:.0f} cm in the floor is in the way, and no jump that was tried crosses it")
    if rise < -pawn.step_height:
        floor = int(here["body"])
        return Reason(f"it lies {-rise:.0f} cm below {_name(world, floor)}, with no way down", floor)
    return Reason(f"the nearest route ends {math.hypot(x, y, rise):.0f} cm from its floor")


def _too_steep(world: World, reached: np.ndarray, island: np.ndarray) -> Reason | None:
    """Returns the slope that would lead from the `reached` NODEs up to those of the `island`, were it gentler."""
    slope = gentlest_slope(world, reached, island)
    if slope is None:
        return None
    name = _name(world, slope.primitive)
    limit = world.scene.player.pawn.walkable_slope
    words = f"a slope of {round(slope.degrees, 2):g}° leads up {name}, and the pawn walks up {limit:g}°"
    return Reason(words, slope.primitive, is_in_the_floor=True)


def _barrier_between(world: World, reached: np.ndarray, island: np.ndarray) -> Barrier:
    """Returns what keeps the pawn from going from the `reached` NODEs to those of the `island`."""
    feet = island["feet"].copy()
    if not len(reached):
        return Barrier(Reason("the pawn has no floor or no room at any start"), feet, np.empty(0, NODE))
    pairs = _nearest_pairs(reached, island)
    reason = (
        _too_steep(world, reached, island) or _opening_or_wall(world, pairs) or _break_in_the_floor(world, *pairs[0])
    )
    return Barrier(reason, feet, np.array(list(pairs[0]), NODE))


def feat_on(routes: Routes, way: Way, pawn: Pawn) -> Feat:
    """Returns the last jump that is beyond `pawn` on the easiest route to a way, in Routes of a pawn at its utmost."""
    world = routes.world
    _, tree, costs = routes.easiest(way.places, routes.access)
    edges = routes.edges_to(tree, int(way.places["node"][costs.argmin()]))
    for jump in edges[edges["takes"] & JUMP != 0][::-1]:
        here, there = routes.graph.nodes[[jump["start"], jump["end"]]]
        rise = float(there["touch"][2] - here["touch"][2])
        name = _name(world, int(there["body"]))
        if rise > pawn.jump_height:
            words = f"{_ledge_words(pawn, rise, name)}, but its round foot may catch the edge"
            return Feat(words, f"the ledge of {rise:.0f} cm up to {name}")
        gap = widest_gap(world, here["touch"], there["touch"])
        if gap > _longest_jump(pawn, rise):
            words = f"{_gap_words(pawn, gap, rise)}, but a sprint may clear it"
            return Feat(words, f"the gap of {gap:.0f} cm before {name}")
    cause = "a jump at the very limit of what the pawn can do"
    return Feat(f"the way to it, or to a key for it, takes {cause}", cause)


class Barriers:
    """The islands of one set of Routes. Each is worked out once."""

    def __init__(self, routes: Routes) -> None:
        self._routes = routes
        self._known: list[Barrier] = []

    def _island(self, hold: Foothold) -> np.ndarray:
        """Returns the NODEs that can be walked to from `hold`, with no jump or drop, which could lead to the routes."""
        terrain = self._routes.aimer.terrain
        without_jumps = terrain._replace(pawn=terrain.pawn._replace(jump_height=0.0))
        graph = Graph(without_jumps, [hold], self._routes.graph.heartbeat, drops=False)
        graph.want(np.subtract(hold.feet, _ISLAND_CM), np.add(hold.feet, _ISLAND_CM))
        graph.explore_wanted()
        return graph.nodes

    def around(self, place: np.void, beyond: np.ndarray | None = None) -> Barrier:
        """Returns the island of a PLACE that no route leads to, with what is in the way.

        The NODEs `beyond` count as reached too, if they all lie apart from the island.
        """
        from scipy.spatial import KDTree  # Slow to import.

        for known in self._known:
            if np.abs(known.feet - place["feet"]).max(axis=1).min() < _SAME_ISLAND_CM:
                return known
        routes = self._routes
        island = self._island(Foothold(as_vec3(place["feet"]), as_vec3(place["touch"]), int(place["body"])))
        reached = routes.graph.nodes[np.flatnonzero(routes.access.reached)]
        if beyond is not None and (KDTree(island["feet"]).query(beyond["feet"])[0] > _SAME_ISLAND_CM).all():
            reached = np.concatenate([reached, beyond], dtype=NODE)
        barrier = _barrier_between(routes.world, reached, island)
        self._known.append(barrier)
        return barrier
