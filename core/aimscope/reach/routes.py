"""Routes from the starts to a goal. It explores only as far as each question needs."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aimscope.geometry.transforms import Floats, Ints, Pose, Stance, Vec3, as_vec3
from aimscope.navigation.camera import camera_on
from aimscope.navigation.flood import CROUCH, DROP, JUMP
from aimscope.navigation.graph import Graph
from aimscope.navigation.ground import fault_of, foothold_under, start_points
from aimscope.reach.access import Access, Way, door_choices
from aimscope.reach.doors import Doors, swung
from aimscope.reach.goals import Aimer, Goal, box_of, feet_box, goal_for, places_at, view_of
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World

ABILITIES = (0, CROUCH, JUMP, CROUCH | JUMP)
"""From the easiest."""
_NEXT_ROOM_CM = 1000.0
"""Even a goal that is got at once has this much explored around it, for the room behind its wall."""
_COST_OF_A_DOOR, _COST_OF_A_FEAT = 1e7, 300.0
"""In centimetres of walking. A route goes any way round to leave a door alone."""


class Limits(NamedTuple):
    """How far a route is looked for: over all the floor up to `nodes` of it, and beyond that within a detour."""

    detour_cm: float = 4000.0
    nodes: int = 160_000
    """A hectare."""
    box: tuple[Floats, Floats] | None = None
    """Nothing is explored more than a tile outside this."""


class Tree(NamedTuple):
    """The easiest routes from the starts, for one set of abilities."""

    costs: np.ndarray
    """For each node. Infinite where there is no route."""
    previous: Ints
    edges: Ints
    """The edges that it may use, ordered by their start and end, and of two alike the cheaper first."""


class Routes:
    """The routes in one World, which no other thread may use meanwhile: its doors are swung and put back."""

    def __init__(
        self,
        world: World,
        settings: Settings,
        *,
        opens_doors: bool = True,
        picks_locks: bool = False,
        starts: Sequence[Vec3] | None = None,
        limits: Limits = Limits(),  # noqa: B008 (it never changes)
    ) -> None:
        self.world, self.limits, self.aimer = world, limits, Aimer(world, settings)
        self.doors = Doors(world, self.aimer.terrain, can_open=opens_doors)
        points = start_points(world) if starts is None else starts
        holds = [foothold_under(self.aimer.terrain, each) for each in points]
        self.lost_starts = [point for point, hold in zip(points, holds, strict=True) if not hold]
        """Those with no floor under them, or no room for the pawn."""
        self.graph = Graph(self.doors.terrain, [each for each in holds if each], within=limits.box)
        self.access = Access(self.graph, self.doors, self.aimer, picks_locks=picks_locks)
        self._trees: dict[tuple[object, ...], Tree] = {}
        self._errands_wanted = False

    @cached_property
    def _unlocked(self) -> Access:
        return Access(self.graph, self.doors, self.aimer, picks_locks=True)

    def without_locks(self) -> Access:
        """How far the player would get if nothing were locked."""
        self._unlocked.advance()
        return self._unlocked

    def heed(self, heartbeat: Callable[[], None]) -> None:
        """From now on, that is called often. It stops the work by raising."""
        self.graph.heartbeat = heartbeat

    def approach(self, goals: Iterable[Goal]) -> None:
        """Explores around those goals, and as much of the way there as it takes to come near each."""
        graph = self.graph
        boxes = [feet_box(self.world, each, self.aimer.radius) for each in goals if len(each.members)]
        for low, high in boxes:
            graph.want(low - _NEXT_ROOM_CM, high + _NEXT_ROOM_CM)
        for low, high in boxes:
            graph.explore_towards(low, high, *self.limits[:2], lambda: len(graph.nodes_in(low, high)) > 0)  # noqa: B023
        self.access.advance()

    def search_around(self, goal: Goal) -> bool:
        """Explores to the limits around a goal, and around the doors and keys. Whether anything new was found."""
        before = len(self.graph.edges)
        self.graph.explore_towards(*feet_box(self.world, goal, self.aimer.radius), *self.limits[:2])
        if not (self._errands_wanted or self.graph.is_complete):
            self._errands_wanted = True
            self.approach(
                goal_for(self.world, name)
                for name in self.access.locks.key_holders(each.part for each in self.doors.all)
            )
        self.access.advance()
        return len(self.graph.edges) > before

    def off_route(self, goal: Goal) -> tuple[np.ndarray, Way] | None:
        """Footholds around it, and those of their places that give it the focus, wherever routes may lead."""
        for doors in door_choices(self.aimer, self.doors, goal):
            with swung(self.world, map(self.doors.all.__getitem__, doors)):
                nodes = self.aimer.footholds_near(goal)
                if len(places := self.aimer.places(goal, nodes, np.arange(len(nodes)))):
                    return nodes, Way(places, doors)
        return None

    def view_at_the_start(self) -> Pose | None:
        player = self.world.scene.player
        for node in self.graph.nodes[self.graph.starts[:1]]:
            stance = Stance.STANDING if node["can_stand"] else Stance.CROUCHED
            return camera_on(player, as_vec3(node["feet"]), (0.0, player.pose.rotation[1], 0.0), stance)
        return None

    def view_towards(self, goal: Goal, nodes: np.ndarray | None = None) -> Pose | None:
        """From a near place on a route, or one of those NODEs, aimed at it, whether or not that gives it the focus."""
        pawn, picked = self.world.scene.player.pawn, np.arange(0 if nodes is None else len(nodes))
        if nodes is None:
            nodes, picked = self.graph.nodes, self.access.nodes_near(goal, 2 * self.aimer.radius)
            picked = picked if len(picked) else np.flatnonzero(self.access.reached)
        gaps = np.linalg.norm(nodes["feet"][picked] - np.mean(box_of(self.world, goal.members), axis=0), axis=1)
        places = places_at(
            self.aimer.terrain, goal.members, nodes, picked[gaps.argsort(kind="stable")[:300]], 1e12, fine=False
        )
        gaps = np.linalg.norm(places["eye"] - places["nearest"], axis=1)
        gaps = np.abs(gaps - self.aimer.radius / 2) + 50 * places["crouched"] + places["feet"][:, 2]
        for view in map(view_of, places[gaps.argsort(kind="stable")]):
            pitch, yaw, roll = view.rotation
            view = view._replace(rotation=(min(max(pitch, pawn.lowest_pitch), pawn.highest_pitch), yaw, roll))
            if not fault_of(self.aimer.terrain, view):
                return view
        return None

    def way_to(self, goal: Goal, *, enough: int = 1) -> Way | None:
        """As `Access.way_to`, after all the exploring that it takes."""
        if not len(goal.wanted):
            return None
        self.approach([goal])
        if (way := self.access.way_to(goal, enough=enough)) or self.graph.is_complete:
            return way
        return self.access.way_to(goal, enough=enough) if self.off_route(goal) and self.search_around(goal) else None

    def is_firm(self, nodes: Ints) -> np.ndarray:
        """For each, false if the pawn teeters there on the very edge of its capsule."""
        offsets = self.graph.nodes["touch"][nodes, :2] - self.graph.nodes["feet"][nodes, :2]
        return np.asarray(np.linalg.norm(offsets, axis=1) <= 0.75 * self.world.scene.player.pawn.radius)

    def tree(self, abilities: int, access: Access) -> Tree:
        from scipy.sparse import csr_matrix  # Slow to import.
        from scipy.sparse.csgraph import dijkstra

        nodes, edges = self.graph.nodes, self.graph.edges
        key = (len(edges), abilities, access.is_open.tobytes())
        if key not in self._trees:
            usable = np.flatnonzero(
                (edges["takes"] & ~(abilities | DROP) == 0) & access.is_open[edges["doors"]].all(axis=1)
            )
            start, end, doors = edges["start"][usable], edges["end"][usable], edges["doors"][usable]
            costs = np.linalg.norm(nodes["feet"][start] - nodes["feet"][end], axis=1) + 0.01
            costs += _COST_OF_A_FEAT * (edges["takes"][usable] > CROUCH) + costs * (edges["takes"][usable] == CROUCH)
            costs += _COST_OF_A_DOOR * np.maximum(
                (doors >= 0).sum(axis=1) - (nodes["doors"][start] >= 0).sum(axis=1), 0
            )
            costs += _COST_OF_A_FEAT * ~self.is_firm(end)
            order = np.lexsort((costs, end, start))
            is_first = (np.diff(start[order], prepend=-1) != 0) | (np.diff(end[order], prepend=-1) != 0)
            kept = order[is_first]
            matrix = csr_matrix((costs[kept], (start[kept], end[kept])), (len(nodes), len(nodes)))
            found, previous, _ = dijkstra(matrix, indices=self.graph.starts, return_predecessors=True, min_only=True)
            self._trees = {old: tree for old, tree in self._trees.items() if old[0] == key[0]}
            self._trees[key] = Tree(found, previous, usable[kept])
        return self._trees[key]

    def edges_to(self, tree: Tree, node: int) -> np.ndarray:
        """The EDGEs of the route to a node, from the start on."""
        nodes, found = self.graph.nodes, []
        while (before := int(tree.previous[node])) >= 0:
            first, count = int(nodes["first_edge"][before]), int(nodes["edges"][before])
            own = np.arange(first, first + count)[self.graph.edges["end"][first : first + count] == node]
            found.append(own[0] if len(own) == 1 else own[np.isin(own, tree.edges)][0])
            node = before
        return self.graph.edges[np.array(found[::-1], np.int64)]

    def easiest(self, places: np.ndarray, access: Access) -> tuple[int, Tree, np.ndarray]:
        """The least abilities that lead to any of some reached places, their Tree, and each place's cost in it."""
        for abilities in ABILITIES:
            tree = self.tree(abilities, access)
            costs = np.where(places["crouched"] & (not abilities & CROUCH), np.inf, tree.costs[places["node"]])
            if costs.min() < np.inf:
                break
        return abilities, tree, costs + _COST_OF_A_FEAT * places["crouched"]
