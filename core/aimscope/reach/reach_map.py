"""The reach map: from where the player can get something, what that takes, and the route there."""

from typing import Any, NamedTuple

import numpy as np

from aimscope.geometry.transforms import Pose, Vec3, as_vec3
from aimscope.navigation.camera import pawn_feet
from aimscope.navigation.flood import CROUCH, DROP, JUMP
from aimscope.reach.doors import Door
from aimscope.reach.goals import Goal, goal_for, view_of
from aimscope.reach.routes import Routes
from aimscope.scene.actors import Name

_COMFORTABLE_CM = 110.0


class Leg(NamedTuple):
    """One move of a route. After a jump or a drop, the pawn walks the last of the way to `feet`."""

    feet: Vec3
    crouched: bool = False
    jump: tuple[float, float] | None = None
    """How far the player steers in the air."""
    drop: tuple[float, float] | None = None
    """The stride that goes over the edge."""
    doors: tuple[Door, ...] = ()
    """Those that are at their other end meanwhile."""


class Reach(NamedTuple):
    """The answer to "from where can the player get this?"."""

    name: Name
    views: tuple[Pose, ...] = ()
    """Each gives it the focus while the `doors` are swung. The first is where the route ends."""
    abilities: int = 0
    doors: tuple[Door, ...] = ()
    route: tuple[Leg, ...] = ()
    """From a start on."""
    feet: tuple[Vec3, ...] = ()
    """For each view, the node of the routes that it is at or beside."""

    @property
    def needs(self) -> list[str]:
        """What the easiest route and place cannot do without."""
        return [
            *map(str, self.doors),
            *(word for bit, word in ((CROUCH, "crouch"), (JUMP, "jump")) if self.abilities & bit),
        ]


def _legs(routes: Routes, edges: np.ndarray, last: int) -> list[Leg]:
    nodes = routes.graph.nodes
    legs = [Leg(as_vec3(nodes["feet"][edges["start"][0] if len(edges) else last]))]
    for _, end, takes, doors, (x, y) in edges.tolist():
        steer, moved = (float(x), float(y)), tuple(routes.doors.all[each] for each in doors if each >= 0)
        legs.append(
            Leg(
                as_vec3(nodes["feet"][end]),
                bool(takes & CROUCH),
                steer if takes & JUMP else None,
                steer if takes & DROP else None,
                moved,
            )
        )
    return legs


def _best(routes: Routes, places: np.ndarray, nearest: bool) -> tuple[int, int, np.ndarray]:
    """The abilities, the place and the edges of the easiest route. It goes on a little for a better view."""
    abilities, tree, costs = routes.easiest(places, routes.access)
    gaps = np.linalg.norm(places["eye"] - places["nearest"], axis=1)
    best = int(np.argmin(costs + (0 if nearest else 3 * np.abs(gaps - _COMFORTABLE_CM))))
    return abilities, best, routes.edges_to(tree, int(places["node"][best]))


def _doors_on(edges: np.ndarray) -> list[int]:
    return [each for each in dict.fromkeys(edges["doors"].ravel().tolist()) if each >= 0]


def _errands(routes: Routes, doors: list[int]) -> tuple[int, list[int]]:
    """The abilities and all the doors that it takes to swing those: to come to each, and to fetch its key."""
    abilities, doors, world = 0, list(doors), routes.world
    for door in doors:
        for name in (routes.doors.all[door].part.name, *map(Name, routes.access.givers[door])):
            if way := routes.access.way_to(goal_for(world, name), enough=-1):
                more, _, edges = _best(routes, way.places, True)
                abilities |= more
                doors += [each for each in dict.fromkeys((*_doors_on(edges), *way.doors)) if each not in doors]
    return abilities, doors


def reach_of(routes: Routes, goal: Goal, *, nearest: bool = False) -> Reach:
    """With `nearest`, the route ends at the first place that will do."""
    if (way := routes.way_to(goal, enough=-1)) is None:
        return Reach(goal.name)
    abilities, best, edges = _best(routes, way.places, nearest)
    # An easier way round may lie where nothing has been explored yet.
    if (abilities or _doors_on(edges)) and routes.search_around(goal):
        way = routes.access.way_to(goal, enough=-1) or way
        abilities, best, edges = _best(routes, way.places, nearest)
    own = [*dict.fromkeys((*_doors_on(edges), *way.doors))]
    (more, for_errands), places, doors = _errands(routes, own), way.places, list(way.doors)
    # A drawer that was opened for a key may be in the way now, and is then taken to be shut again.
    for tried in (for_errands, own):
        if set(tried) == set(way.doors) or len(found := routes.access.places(goal, tuple(tried))):
            places, doors = (places if set(tried) == set(way.doors) else found), tried
            abilities, best, edges = _best(routes, places, nearest)
            break
    else:
        doors = own
    is_firm = routes.is_firm(places["node"])
    order = [best, *(each for each in np.flatnonzero(is_firm | ~is_firm.any()).tolist() if each != best)]
    views = [view_of(places[each]) for each in order]
    moved = tuple(routes.doors.all[each] for each in doors)
    route = _legs(routes, edges, int(places["node"][best]))
    route += [
        Leg(feet, views[0].is_crouched)
        for feet in (as_vec3(places["feet"][best]), pawn_feet(routes.world.scene.player, views[0]))
    ]
    return Reach(
        goal.name,
        tuple(views),
        abilities | more,
        moved,
        tuple(route),
        tuple(map(as_vec3, routes.graph.nodes["feet"][places["node"][order]])),
    )


def best_view(routes: Routes, goal: Goal) -> Pose | None:
    """A pose that a player could have with the doors as they are: one that gets it, or else one that faces it."""
    if not len(goal.members):
        return None
    routes.approach([goal])
    places, aimer = routes.access.places(goal, ()), routes.aimer
    if len(places):
        return view_of(places[_best(routes, places, False)[1]])
    if not len(routes.access.nodes_near(goal)) and len(nodes := aimer.footholds_near(goal)):
        places = aimer.places(goal, nodes, np.arange(len(nodes)))
        if len(places):
            gaps = np.linalg.norm(places["eye"] - places["nearest"], axis=1)
            return view_of(
                places[np.argmin(np.abs(gaps - _COMFORTABLE_CM) + places["feet"][:, 2] + 100 * places["crouched"])]
            )
        return routes.view_towards(goal, nodes)
    return routes.view_towards(goal)


def reach_json(reach: Reach) -> dict[str, Any]:
    """A reach map as `reach --json` prints it. These keys are a promise to outside scripts."""
    return {
        "actor": reach.name.actor,
        **({"primitive": reach.name.primitive} if reach.name.primitive else {}),
        "reachable": bool(reach.views),
        "needs": reach.needs,
        "places": [
            {"stance": str(each.stance), "view": {"location": list(each.location), "rotation": list(each.rotation)}}
            for each in reach.views
        ],
        "route": [[round(value, 1) + 0.0 for value in leg.feet] for leg in reach.route],
    }
