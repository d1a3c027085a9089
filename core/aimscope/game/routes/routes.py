"""Routes from the starts to a target. It explores only as far as each question needs."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.camera import camera_on
from aimscope.game.pawn.flood import CROUCH, DROP, JUMP
from aimscope.game.pawn.graph import Graph
from aimscope.game.pawn.ground import fault_of, foothold_under, has_start, start_points
from aimscope.game.pawn.unread import unread_in
from aimscope.game.routes.access import Access, Way, door_choices
from aimscope.game.routes.detours.settling import Settler
from aimscope.game.routes.doors import Doors
from aimscope.game.routes.played_access import PlayedAccess
from aimscope.game.routes.targets import (
    Aimer,
    Target,
    box_of,
    distances_to_target,
    feet_box,
    places_at,
    target_for,
    view_of,
)
from aimscope.geometry.transforms import Floats, Ints, Pose, Stance, Vec3, as_vec3
from aimscope.scene.actors import Name
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World

ABILITIES = (0, CROUCH, JUMP, CROUCH | JUMP)
"""From the easiest."""
GAVE_UP = "the search for a way round gave up, since there is too much floor on both sides of what is in the way"
"""Why nothing is known of a target in `Routes.given_up`, as a clause."""
_NEXT_ROOM_CM = 1000.0
"""Even a target that is got at once has this much explored around it, for the room behind its wall."""
_EASIER_WAY_CM = 4000.0
"""Once a route gets a target, an easier one is looked for this far around."""
_NODES_TRIED_FOR_A_VIEW = 300
_ANY_REACH_CM = 1e12
_COST_OF_A_CROUCHED_VIEW = 50
"""A crouched view counts as this much farther from the best distance."""
_FIRM_SHARE_OF_THE_RADIUS = 0.75

# Costs are in centimetres of walking.
_COST_OF_ANY_EDGE = 0.01
_COST_OF_A_FEAT = 300.0
"""For a jump, a drop, a step to a teetering place, or crouching at the end."""
_COST_OF_A_DOOR = 1e7
"""A route goes any way round to leave a door alone."""
_COST_OF_A_STREAMED_STEP = 1e4
"""A route keeps to what is loaded at the start where it can, so that it rests only on the parts that it needs."""


class RouteLimits(NamedTuple):
    """How much floor is explored. A hectare is 160,000 nodes."""

    nodes: int = 160_000
    """Up to so many, all the floor is simply explored. Beyond that, only what a question needs."""
    detour_nodes: int = 1_600_000
    """The searches for long ways round give up once they have added so many between them."""
    box: tuple[Floats, Floats] | None = None
    """Nothing is explored more than a tile outside this."""


class Tree(NamedTuple):
    """The easiest routes from the starts, for one set of abilities."""

    costs: np.ndarray
    """For each node. Infinite where there is no route."""
    previous: Ints
    """For each node, the one before it on its route. Negative at a start, and where there is no route."""
    edges: Ints
    """The indices of the edges that it may use: from one node to another, only the cheapest."""


def doors_on(edges: np.ndarray) -> list[int]:
    """Returns the indices of the doors that some EDGEs need moved, each once, in the order in which they are met."""
    return [door for door in dict.fromkeys(edges["doors"].ravel().tolist()) if door >= 0]


class Routes:
    """The routes in one World, which it only reads. It explores as it is asked, so one thread asks at a time.

    They begin at `starts`, or else at the scene's own. With `picks_locks`, nothing counts as locked.
    """

    def __init__(
        self,
        world: World,
        settings: Settings,
        *,
        opens_doors: bool = True,
        picks_locks: bool = False,
        starts: Sequence[Vec3] | None = None,
        limits: RouteLimits = RouteLimits(),  # noqa: B008 (it never changes)
    ) -> None:
        self.world = world
        self.limits = limits
        self.aimer = Aimer(world, settings)
        self.doors = Doors(world, self.aimer.terrain, can_open=opens_doors)
        self.unread_starts = unread_in(world).starts if starts is None else ()
        """The starts on ground that could not be read. No route begins there, since it would be made up."""
        self.are_all_known = not self.unread_starts and has_start(world.scene)
        """Whether what no route leads to is really out of the player's reach."""
        if starts is None:
            starts = [point for point in start_points(world) if point not in self.unread_starts]
        holds = [foothold_under(self.aimer.terrain, point) for point in starts]
        self.lost_starts = [point for point, hold in zip(starts, holds, strict=True) if not hold]
        """The starts with no floor under them, or no room for the pawn."""
        self.graph = Graph(self.doors.terrain, [hold for hold in holds if hold], within=limits.box)
        self.access = PlayedAccess(self.graph, self.doors, self.aimer, picks_locks=picks_locks)
        self._trees: dict[tuple[int, int, bytes], Tree] = {}
        """By the count of edges, the abilities, and the doors that can be moved."""
        self._has_approached_keys = False
        self.given_up: set[Name] = set()
        """The targets to which no route was found, although one may lie where nothing has been explored."""

    @cached_property
    def _settler(self) -> Settler:
        return Settler(self.graph, self.doors, self.aimer, self.access, self.limits.detour_nodes)

    @cached_property
    def _unlocked(self) -> Access:
        return Access(self.graph, self.doors, self.aimer, picks_locks=True)

    @cached_property
    def _is_streamed(self) -> np.ndarray:
        """Returns for each slot whether its primitive is not loaded at the start. The last entry stands for -1."""
        world = self.world
        marks = np.zeros(len(world.primitives) + 1, bool)
        if world.scene.level:
            for actor in filter(world.holds, world.scene.level.streamed):
                marks[world.primitive_slots(actor)] = True
        return marks

    def without_locks(self) -> Access:
        """Returns how far the player would get, in what has been explored, if nothing were locked."""
        self._unlocked.advance()
        return self._unlocked

    def set_progress_callback(self, callback: Callable[[], None]) -> None:
        """Calls `callback` often during every later search. It cancels the search by raising."""
        self.graph.heartbeat = callback

    def _has_nodes_in(self, low: Floats, high: Floats) -> bool:
        return len(self.graph.nodes_in(low, high)) > 0

    def _explore_towards(self, low: Floats, high: Floats, is_enough: Callable[[], bool] = lambda: False) -> None:
        """Explores towards a box, with no long way round unless the floor is small or the limits have a box."""
        detour = math.inf if self.limits.box else _NEXT_ROOM_CM
        self.graph.explore_towards(low, high, detour, self.limits.nodes, is_enough)

    def approach(self, targets: Iterable[Target]) -> None:
        """Explores around the targets, and as much of the way there as it takes to come near each."""
        boxes = [feet_box(self.world, target, self.aimer.radius) for target in targets if len(target.members)]
        for low, high in boxes:
            self.graph.want(low - _NEXT_ROOM_CM, high + _NEXT_ROOM_CM)
        for low, high in boxes:
            self._explore_towards(low, high, partial(self._has_nodes_in, low, high))
        self.access.advance()

    def search_around(self, target: Target) -> bool:
        """Explores for a route to a target, or for an easier one, and tells whether that found any new move.

        A route is looked for however long it is. If that search has to give up, the target joins `given_up`. The first
        time that it leaves some floor unexplored, it also approaches the keys and the buttons of the doors.
        """
        edges_before = len(self.graph.edges)
        low, high = feet_box(self.world, target, self.aimer.radius)
        self._explore_towards(low, high)
        if not (self._has_approached_keys or self.graph.is_complete):
            self._has_approached_keys = True
            holders = self.access.locks.key_holders(door.primitive_ref for door in self.doors.all)
            holders += [
                name
                for door, openers in zip(self.doors.all, self.doors.openers, strict=True)
                for name in openers
                if name.actor != door.primitive_ref.actor
            ]
            self.approach(target_for(self.world, name) for name in holders)
        self.access.advance()
        self.given_up.discard(target.name)
        if not self.graph.is_complete:
            if self.access.way_to(target):
                self.graph.explore_towards(low, high, _EASIER_WAY_CM, self.limits.nodes)
            elif not self._settler.settle(target):
                self.given_up.add(target.name)
            self.access.advance()
        return len(self.graph.edges) > edges_before

    def off_route(self, target: Target) -> tuple[np.ndarray, Way] | None:
        """Returns the footholds around a target and the way to get it from them, whether or not a route leads there.

        It returns None if no foothold gets the target, with any of the doors near it moved.
        """
        for doors in door_choices(self.aimer, self.doors, target):
            with self.doors.moved(doors) as world:
                aimer = self.aimer.for_world(world)
                nodes = aimer.footholds_near(target)
                places = aimer.places(target, nodes, np.arange(len(nodes)))
            if len(places):
                return nodes, Way(places, doors)
        return None

    def view_at_the_start(self) -> Pose | None:
        """Returns a level view from the first start, with the player's own yaw, or None if no start has a foothold."""
        if not len(self.graph.starts):
            return None
        player = self.world.scene.player
        node = self.graph.nodes[self.graph.starts[0]]
        stance = Stance.STANDING if node["can_stand"] else Stance.CROUCHED
        return camera_on(player, as_vec3(node["feet"]), (0.0, player.pose.rotation[1], 0.0), stance)

    def view_towards(self, target: Target, nodes: np.ndarray | None = None) -> Pose | None:
        """Returns a view that faces a target from near it, whether or not that gives it the focus.

        The view is from one of the NODEs `nodes`, or else from a reached node. It is None if the pawn can have none.
        """
        if nodes is None:
            nodes = self.graph.nodes
            picked = self.access.nodes_near(target, 2 * self.aimer.radius)
            if not len(picked):
                picked = np.flatnonzero(self.access.reached)
        else:
            picked = np.arange(len(nodes))
        middle = np.mean(box_of(self.world, target.members), axis=0)
        distances = np.linalg.norm(nodes["feet"][picked] - middle, axis=1)
        nearest = picked[distances.argsort(kind="stable")[:_NODES_TRIED_FOR_A_VIEW]]
        places = places_at(self.aimer.terrain, target.members, nodes, nearest, _ANY_REACH_CM, fine=False)

        # The best view is from half the reach away, standing, and on the lowest floor.
        off_distance = np.abs(distances_to_target(places) - self.aimer.radius / 2)
        awkwardness = off_distance + np.where(places["crouched"], _COST_OF_A_CROUCHED_VIEW, 0) + places["feet"][:, 2]
        pawn = self.world.scene.player.pawn
        for view in map(view_of, places[awkwardness.argsort(kind="stable")]):
            pitch, yaw, roll = view.rotation
            pitch = min(max(pitch, pawn.lowest_pitch), pawn.highest_pitch)
            view = view._replace(rotation=(pitch, yaw, roll))
            if not fault_of(self.aimer.terrain, view):
                return view
        return None

    def way_to(self, target: Target, *, enough: int = 1) -> Way | None:
        """Explores as far as it takes, and returns reached places that get the target, with the doors to move for it.

        It stops at `enough` places, or with -1 finds all. It returns None if no route was found.
        """
        if not len(target.wanted):
            return None
        self.approach([target])
        way = self.access.way_to(target, enough=enough)
        if way or self.graph.is_complete:
            return way
        # A wide search is worth its time only for a target that some foothold gets.
        if self.off_route(target) and self.search_around(target):
            return self.access.way_to(target, enough=enough)
        return None

    def is_firm(self, nodes: Ints) -> np.ndarray:
        """Returns for each node index whether the pawn stands firmly there, and not on the very edge of its capsule."""
        offsets = self.graph.nodes["touch"][nodes, :2] - self.graph.nodes["feet"][nodes, :2]
        limit = _FIRM_SHARE_OF_THE_RADIUS * self.world.scene.player.pawn.radius
        return np.asarray(np.linalg.norm(offsets, axis=1) <= limit)

    def costs_of(self, edges: np.ndarray) -> Floats:
        """Returns the cost of each EDGE, in centimetres of walking."""
        nodes = self.graph.nodes
        start, end = edges["start"], edges["end"]
        costs: Floats = np.linalg.norm(nodes["feet"][start] - nodes["feet"][end], axis=1) + _COST_OF_ANY_EDGE
        costs[edges["takes"] == CROUCH] *= 2
        costs[(edges["takes"] & (JUMP | DROP)) != 0] += _COST_OF_A_FEAT
        new_doors = (edges["doors"] >= 0).sum(axis=1) - (nodes["doors"][start] >= 0).sum(axis=1)
        costs += _COST_OF_A_DOOR * np.maximum(new_doors, 0)
        costs[~self.is_firm(end)] += _COST_OF_A_FEAT
        costs[self._is_streamed[np.maximum(nodes["body"][end], -1)]] += _COST_OF_A_STREAMED_STEP
        return costs

    def _new_tree(self, abilities: int, access: Access) -> Tree:
        """Finds the cheapest routes that take only `abilities`, drops, and the doors that `access` can move."""
        from scipy.sparse import csr_matrix  # Slow to import.
        from scipy.sparse.csgraph import dijkstra

        edges = self.graph.edges
        is_within_abilities = (edges["takes"] & ~(abilities | DROP)) == 0
        usable = np.flatnonzero(is_within_abilities & access.is_movable[edges["doors"]].all(axis=1))
        start, end = edges["start"][usable], edges["end"][usable]
        costs = self.costs_of(edges[usable])

        # The matrix would add up the costs of edges between the same nodes, so only the cheapest is kept.
        order = np.lexsort((costs, end, start))
        is_cheapest = (np.diff(start[order], prepend=-1) != 0) | (np.diff(end[order], prepend=-1) != 0)
        kept = order[is_cheapest]
        node_count = len(self.graph.nodes)
        matrix = csr_matrix((costs[kept], (start[kept], end[kept])), (node_count, node_count))
        totals, previous, _ = dijkstra(matrix, indices=self.graph.starts, return_predecessors=True, min_only=True)
        return Tree(totals, previous, usable[kept])

    def tree(self, abilities: int, access: Access) -> Tree:
        """Returns the Tree for some abilities and the doors that `access` can move, kept until the graph grows."""
        edge_count = len(self.graph.edges)
        key = (edge_count, abilities, access.is_movable.tobytes())
        if key not in self._trees:
            self._trees = {old_key: tree for old_key, tree in self._trees.items() if old_key[0] == edge_count}
            self._trees[key] = self._new_tree(abilities, access)
        return self._trees[key]

    def edges_to(self, tree: Tree, node: int) -> np.ndarray:
        """Returns the EDGEs of the route in `tree` to the node at an index, from the start on. A start has none."""
        nodes = self.graph.nodes
        backwards = []
        before = int(tree.previous[node])
        while before >= 0:
            first = int(nodes["first_edge"][before])
            leaving = np.arange(first, first + int(nodes["edges"][before]))
            joining = leaving[self.graph.edges["end"][leaving] == node]
            if len(joining) > 1:
                joining = joining[np.isin(joining, tree.edges)]
            backwards.append(joining[0])
            node = before
            before = int(tree.previous[node])
        return self.graph.edges[np.array(backwards[::-1], np.int64)]

    def easiest(self, places: np.ndarray, access: Access) -> tuple[int, Tree, np.ndarray]:
        """Returns the least abilities that lead to any of some reached PLACEs, their Tree, and each place's cost.

        The abilities are bits, one of ABILITIES. The cost of a place that takes more than them is infinite.
        """
        for abilities in ABILITIES:
            tree = self.tree(abilities, access)
            costs = tree.costs[places["node"]]
            if not abilities & CROUCH:
                costs = np.where(places["crouched"], np.inf, costs)
            if costs.min() < np.inf:
                break
        return abilities, tree, costs + np.where(places["crouched"], _COST_OF_A_FEAT, 0.0)
