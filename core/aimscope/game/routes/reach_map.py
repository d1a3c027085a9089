"""The reach map: from where the player can get something, what that takes, and the route there."""

import math
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from aimscope.game.pawn.camera import pawn_feet
from aimscope.game.pawn.flood import CROUCH, DROP, JUMP
from aimscope.game.pawn.ground import has_start
from aimscope.game.pawn.onward import led_to
from aimscope.game.pawn.streamed import streamed_parts
from aimscope.game.pawn.unread import unread_in
from aimscope.game.routes.access import Access, Way
from aimscope.game.routes.blockers import doubt_about
from aimscope.game.routes.doors import Door
from aimscope.game.routes.honest import honest_places
from aimscope.game.routes.returning import WayBack, way_back
from aimscope.game.routes.routes import Routes, doors_on
from aimscope.game.routes.server_range import where_e_works
from aimscope.game.routes.shortfalls import unsettled_words
from aimscope.game.routes.targets import (
    COMFORTABLE_CM,
    CROUCHED_VIEW_CM,
    Target,
    distances_to_target,
    target_for,
    view_of,
)
from aimscope.game.routes.ways_out import way_out_remark
from aimscope.geometry.transforms import Pose, Vec3, as_vec3
from aimscope.scene.actors import Name
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.gaps import Gap

_WALK_FOR_A_CM_OF_COMFORT = 3
"""A route goes on this many centimetres to bring its view one centimetre nearer to the comfortable distance."""


class Leg(NamedTuple):
    """One move of a route. After a jump or a drop, the pawn walks the last of the way to `feet`."""

    feet: Vec3
    crouched: bool = False
    jump: tuple[float, float] | None = None
    """The way from the takeoff to the point that the player steers for, at full speed, until the pawn is over it."""
    drop: tuple[float, float] | None = None
    """The stride that goes over the edge."""
    doors: tuple[Door, ...] = ()
    """The doors that are at their other end meanwhile."""
    is_one_way: bool = False
    """Whether it is the jump or the drop after which no route leads back."""


class Reach(NamedTuple):
    """The answer to "from where can the player get this?"."""

    name: Name
    views: tuple[Pose, ...] = ()
    """Each gives it the focus while the `doors` are moved. The first is where the route ends."""
    abilities: int = 0
    """The bits CROUCH and JUMP, where the route or the fetching of a key takes them."""
    doors: tuple[Door, ...] = ()
    route: tuple[Leg, ...] = ()
    """From a start on."""
    feet: tuple[Vec3, ...] = ()
    """For each view, the node of the routes that it is at or beside."""
    streamed: tuple[str, ...] = ()
    """The parts of the level that it rests on, and that are not loaded at the start."""
    gaps: tuple[tuple[str | None, Gap], ...] = ()
    """The files that were not read, the gaps with no known place, and those of the actors that it rests on."""
    stand_in_floor: float | None = None
    has_start: bool = True
    is_ground_read: bool = True
    doubt: str = ""
    """If no route was found: what is in the way and is not known to stay there, and what would settle it."""
    way_back: WayBack = WayBack.FOUND
    """Whether a route leads back to a start from where it is got."""
    way_out_remark: str = ""
    """If none does: a sentence on what may lead back all the same, since it is not known what it does."""
    door_notes: tuple[str, ...] = ()
    """A sentence for each of the `doors` that a button or a touch moves, or that moves only on a condition."""

    @property
    def is_undecided(self) -> bool:
        """Tells whether no answer can be given: a start, its ground, or what is in the way is not known."""
        return bool(self.doubt) or not self.has_start or not (self.views or self.is_ground_read)

    @property
    def is_one_way(self) -> bool:
        """Tells whether it can be got, and the player then cannot return to a start."""
        return self.way_back is WayBack.NONE

    @property
    def needs(self) -> list[str]:
        """Returns in words what getting it takes: each door, such as "open:Gate/leaf", then "crouch" and "jump"."""
        needs = [str(door) for door in self.doors]
        if self.abilities & CROUCH:
            needs.append("crouch")
        if self.abilities & JUMP:
            needs.append("jump")
        return needs


class _Route(NamedTuple):
    """The easiest route to any of some places."""

    abilities: int
    places: np.ndarray
    end: int
    """The index of the place at which it ends."""
    edges: np.ndarray

    @property
    def place(self) -> np.void:
        """Returns the PLACE at which it ends."""
        return cast(np.void, self.places[self.end])


def _easiest_route(routes: Routes, places: np.ndarray, *, nearest: bool, access: Access | None = None) -> _Route:
    """Returns the easiest route to any of some reached PLACEs. Unless `nearest`, it goes on for a better view.

    It passes only the doors that `access` can move, which by default is that of the routes.
    """
    abilities, tree, costs = routes.easiest(places, access or routes.access)
    if not nearest:
        costs = costs + _WALK_FOR_A_CM_OF_COMFORT * np.abs(distances_to_target(places) - COMFORTABLE_CM)
    end = int(np.argmin(costs))
    return _Route(abilities, places, end, routes.edges_to(tree, int(places["node"][end])))


def _doors_for(route: _Route, way: Way) -> list[int]:
    """Returns the indices of the doors to move along a route and then at its end, each once."""
    return list(dict.fromkeys((*doors_on(route.edges), *way.doors)))


def legs_along(routes: Routes, edges: np.ndarray) -> list[Leg]:
    """Returns a leg for each of some EDGEs."""
    feet = routes.graph.nodes["feet"]
    legs = []
    for _, end, takes, doors, (x, y) in edges.tolist():
        steer = (float(x), float(y))
        leg = Leg(
            as_vec3(feet[end]),
            crouched=bool(takes & CROUCH),
            jump=steer if takes & JUMP else None,
            drop=steer if takes & DROP else None,
            doors=routes.doors.at(door for door in doors if door >= 0),
        )
        legs.append(leg)
    return legs


def with_last_fall_one_way(legs: Sequence[Leg]) -> tuple[Leg, ...]:
    """Returns the legs with the last jump or drop among them, if there is any, marked as one way."""
    marked = list(legs)
    falls = [index for index, leg in enumerate(legs) if leg.jump or leg.drop]
    if falls:
        marked[falls[-1]] = legs[falls[-1]]._replace(is_one_way=True)
    return tuple(marked)


def _with_point_of_no_return(routes: Routes, route: _Route, legs: tuple[Leg, ...]) -> tuple[Leg, ...]:
    """Returns the legs of a one-way route, with the first fall marked after which no floor leads back to the start."""
    regions = routes.access.regions
    leads_home = regions.marks(regions.leading_to(regions.home))
    lost = np.flatnonzero(~leads_home[route.edges["end"]])
    # Where only a lock bars the way back, the floor cannot tell which fall it was. The start is the first leg.
    count = int(lost[0]) + 2 if len(lost) else len(legs)
    return (*with_last_fall_one_way(legs[:count]), *legs[count:])


def _legs(routes: Routes, route: _Route, view: Pose) -> tuple[Leg, ...]:
    """Returns the legs of a route: its start, one for each edge, and the last steps to its place and to `view`."""
    start = route.edges["start"][0] if len(route.edges) else route.place["node"]
    legs = [Leg(as_vec3(routes.graph.nodes["feet"][start])), *legs_along(routes, route.edges)]
    legs.append(Leg(as_vec3(route.place["feet"]), view.is_crouched))
    legs.append(Leg(pawn_feet(routes.world.scene.player, view), view.is_crouched))
    return tuple(legs)


def _actors_under(routes: Routes, route: _Route) -> set[str]:
    """Returns the ids of the actors that carry the pawn along a route, and at its end."""
    nodes = np.append(route.edges["start"], route.place["node"])
    slots = np.unique(np.append(routes.graph.nodes["body"][nodes], route.place["body"]))
    return {routes.world.primitive_ref(slot).actor for slot in slots[slots >= 0].tolist()}


def _opener(routes: Routes, access: Access, door: int) -> Name:
    """Returns what the player uses to move the door at an index, which `access` can move."""
    openers = routes.doors.openers[door]
    return (access.opener_of(door) if len(openers) > 1 else None) or openers[0]


def _door_notes(routes: Routes, access: Access, doors: list[int]) -> tuple[str, ...]:
    """Returns a sentence for each actor among the doors at some indices that a button, a touch or a condition moves."""
    notes = []
    for door in doors:
        actor = routes.world.actor(routes.doors.all[door].primitive_ref.actor)
        opener = routes.world.actor(_opener(routes, access, door).actor)
        use = opener.capability("Use")
        ways = []
        if opener is not actor:
            ways.append(f"by {opener.id}")
        elif opener.used_by is UsedBy.TOUCH:
            ways.append("from within its trigger")
        if use and use.properties["Conditions"]:
            ways.append(f"on the condition {' and '.join(use.properties['Conditions'])}, which is taken to hold")
        if ways:
            notes.append(f"{actor.id} is moved {', '.join(ways)}.")
    return tuple(dict.fromkeys(notes))


def _prerequisites(routes: Routes, access: Access, doors: list[int]) -> tuple[int, list[int], set[str]]:
    """Returns the abilities, doors and actors that it takes to move `doors`: to come to each, and to fetch its key.

    The doors that it returns begin with `doors` themselves.
    """
    abilities = 0
    actors: set[str] = set()
    all_doors = list(doors)
    seen: set[Name] = set()
    for door in all_doors:  # It grows meanwhile.
        names = (_opener(routes, access, door), *map(Name, access.givers[door]))
        for name in [name for name in dict.fromkeys(names) if name not in seen]:
            seen.add(name)
            way = access.way_to(target_for(routes.world, name), enough=-1)
            if way is None:
                continue
            route = _easiest_route(routes, way.places, nearest=True, access=access)
            abilities |= route.abilities
            actors |= {name.actor, *_actors_under(routes, route)}
            all_doors += [other for other in _doors_for(route, way) if other not in all_doors]
    return abilities, all_doors, actors


def _with_caveats(reach: Reach, routes: Routes, actors: set[str]) -> Reach:
    """Returns `reach` with all that is not sure about the level, about its target, and about the `actors` it uses."""
    world = routes.world
    plane = routes.aimer.terrain.plane
    names = sorted(filter(world.holds, {reach.name.actor, *actors}))
    gaps: list[tuple[str | None, Gap]] = list(unread_in(world).gaps)
    gaps += [(None, gap) for gap in world.scene.gaps]
    gaps += [(name, gap) for name in names for gap in world.actor(name).every_gap()]
    return reach._replace(
        streamed=streamed_parts(world.scene, names),
        gaps=tuple(dict.fromkeys((name, gap._replace(primitive=None)) for name, gap in gaps if gap.changes_answers)),
        stand_in_floor=None if math.isnan(plane) or routes.unread_starts else plane,
        has_start=has_start(world.scene),
        is_ground_read=not routes.unread_starts,
    )


def _places_to_show(routes: Routes, route: _Route) -> np.ndarray:
    """Returns the PLACE at which a route ends, then the others. Teetering ones are left out if any place is firm."""
    is_firm = routes.is_firm(route.places["node"])
    shown = np.flatnonzero(is_firm) if is_firm.any() else np.arange(len(is_firm))
    return np.asarray(route.places[np.append(route.end, shown[shown != route.end])])


def route_of(routes: Routes, way: Way) -> tuple[Leg, ...]:
    """Returns the easiest route to the reached places of a way, through what has been explored."""
    route = _easiest_route(routes, way.places, nearest=False)
    return _legs(routes, route, view_of(route.place))


def reach_of(routes: Routes, target: Target, *, nearest: bool = False, tries_doubts: bool = True) -> Reach:
    """Returns from where the player can get a target, what that takes, and the easiest route there.

    The route goes on a little for a comfortable view, or with `nearest` ends at the first place that will do. If no
    route gets the target, the Reach has no views, and with `tries_doubts` it says if the obstacle may not stay.
    """
    way = routes.way_to(target, enough=-1)
    if way is None:
        doubt = unsettled_words(routes.access, target)
        if tries_doubts and not doubt:
            doubt = doubt_about(routes, target)
        return _with_caveats(Reach(target.name, doubt=doubt), routes, set())
    route = _easiest_route(routes, honest_places(routes, routes.access, target, way), nearest=nearest)
    # An easier way round may lie where nothing has been explored yet.
    if (route.abilities or doors_on(route.edges)) and routes.search_around(target):
        way = routes.access.way_to(target, enough=-1) or way
        route = _easiest_route(routes, honest_places(routes, routes.access, target, way), nearest=nearest)

    back = way_back(routes, target, route.edges, way.places["node"])

    # Keys that are used up may not last for every lock, so it keeps to those of one playthrough.
    access = routes.access.planned_for(target, route.places["node"])
    if planned := access is not routes.access and access.way_to(target, enough=-1):
        way = planned
        route = _easiest_route(routes, honest_places(routes, access, target, way), nearest=nearest, access=access)
    else:
        access = routes.access

    doors = _doors_for(route, way)
    more_abilities, with_prerequisites, actors = _prerequisites(routes, access, doors)
    # A drawer that was opened for a key may be in the way now, and is then taken to be shut again.
    for tried in (with_prerequisites, doors):
        places = way.places if set(tried) == set(way.doors) else access.places(target, tuple(tried))
        if len(places):
            doors = tried
            places = honest_places(routes, access, target, way._replace(places=places), tuple(tried))
            route = _easiest_route(routes, places, nearest=nearest, access=access)
            break

    shown = _places_to_show(routes, route)
    views = tuple(map(view_of, shown))
    legs = _legs(routes, route, views[0])
    if back is WayBack.NONE:
        legs = _with_point_of_no_return(routes, route, legs)
    reach = Reach(
        target.name,
        views,
        abilities=route.abilities | more_abilities,
        doors=routes.doors.at(doors),
        route=legs,
        feet=tuple(map(as_vec3, routes.graph.nodes["feet"][shown["node"]])),
        way_back=back,
        door_notes=_door_notes(routes, access, doors),
    )
    if reach.is_one_way:
        below = routes.graph.nodes["feet"][led_to(routes.graph, shown["node"], routes.access.is_movable)]
        reach = reach._replace(way_out_remark=way_out_remark(routes, below, target.name.actor))
    return _with_caveats(reach, routes, actors | _actors_under(routes, route))


def best_view(routes: Routes, target: Target) -> Pose | None:
    """Returns a view that gets a target with the doors as they stand, or else one that faces it.

    It is one from which the server accepts E, if any is.

    The view is on a route if any comes near, and otherwise on any floor near the target. It is None if the target is
    not in the World, or if the pawn can have no such view.
    """
    if not len(target.members):
        return None
    routes.approach([target])
    places = where_e_works(routes.aimer, target, routes.access.places(target, ()))
    if len(places):
        return view_of(_easiest_route(routes, places, nearest=False).place)
    if len(routes.access.nodes_near(target)):
        return routes.view_towards(target)
    nodes = routes.aimer.footholds_near(target)
    if not len(nodes):
        return routes.view_towards(target)
    places = where_e_works(routes.aimer, target, routes.aimer.places(target, nodes, np.arange(len(nodes))))
    if not len(places):
        return routes.view_towards(target, nodes)
    off_distance = np.abs(distances_to_target(places) - COMFORTABLE_CM)
    awkwardness = off_distance + places["feet"][:, 2] + np.where(places["crouched"], CROUCHED_VIEW_CM, 0)
    return view_of(places[np.argmin(awkwardness)])
