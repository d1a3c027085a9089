"""A whole playthrough: every walk, press, choice and taking, from a start until a target has the focus."""

import math
from typing import NamedTuple

import numpy as np

from aimscope.game.gameplay.server import server_range_cm
from aimscope.game.pawn.camera import pawn_feet
from aimscope.game.routes.doors import Door
from aimscope.game.routes.grading import Grade
from aimscope.game.routes.honest import honest_places, in_plain_sight
from aimscope.game.routes.paths import Paths
from aimscope.game.routes.reach_map import Leg, legs_along
from aimscope.game.routes.regions import Link
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.states import Trail
from aimscope.game.routes.station_rules import Deed
from aimscope.game.routes.stations import Kind
from aimscope.game.routes.targets import COMFORTABLE_CM, Target, box_of, distances_to_target, target_for, view_of
from aimscope.geometry.transforms import Pose, as_vec3
from aimscope.scene.actors import Name
from aimscope.scene.containers import storage_of
from aimscope.scene.definitions.uses import is_automatic

_WALK_FOR_A_CM_OF_COMFORT = 3
_COST_OF_CROUCHING = 300.0
_COST_OF_A_PLACE_IN_THE_WAY = 1e6
_MOST_TRIES_AT_A_PLACE = 4
_SPARE_DOOR_MOVES = 8


class Walk(NamedTuple):
    """The player follows some legs. The first is where they stand already, unless it is a start."""

    legs: tuple[Leg, ...]


class Press(NamedTuple):
    """With the camera at `view`, the player holds E on something until that is done, and waits for doors to rest."""

    name: Name
    view: Pose


class Choose(NamedTuple):
    """The player takes an option of the dialogue, counted from 1."""

    option: int


class Take(NamedTuple):
    """The player takes an item from the open container, or with None closes it."""

    item: str | None


Stage = Walk | Press | Choose | Take


class Itinerary(NamedTuple):
    """All that the player does, in order, from the level as it loads. Every door is opened and shut by a Press."""

    stages: tuple[Stage, ...]
    view: Pose | None
    """Where it ends with its target in focus. None if it has no target."""
    doors: tuple[Door, ...]
    """The doors that it leaves at their other end."""
    rests_on_chance: bool
    """Whether it needs loot that a container may hold, but does not with the scene's seed."""

    @property
    def legs(self) -> tuple[Leg, ...]:
        """Returns the legs of all its walks, in order."""
        return tuple(leg for stage in self.stages if isinstance(stage, Walk) for leg in stage.legs)


class _StuckError(Exception):
    """Raised when the doors cannot be set so that the player gets on."""


class _Player:
    """Turns the acts of a trail into stages, and keeps track of the pawn and of the doors."""

    def __init__(self, paths: Paths) -> None:
        routes = paths.routes
        self._routes = routes
        self._access = routes.access
        self._moves = routes.access.playthroughs.moves
        self._paths = paths
        self._state = self._moves.start
        self._unlocked = 0
        self._node: int | None = None
        """None until the player has set out from a start."""
        self._legs: list[Leg] = []
        self._moved: set[int] = set()
        self._stages: list[Stage] = []
        self._rests_on_chance = False

    def _end_walk(self) -> None:
        """Makes a Walk of the legs so far, and begins the next one where that ends."""
        if len(self._legs) > 1:
            self._stages.append(Walk(tuple(self._legs)))
            self._legs = [Leg(self._legs[-1].feet, self._legs[-1].crouched)]

    def _stand_at(self, node: int) -> None:
        """Adds the leg that takes the pawn onto a node, from a place beside it or from nowhere."""
        record = self._routes.graph.nodes[node]
        self._node = node
        if not self._legs or self._legs[-1].feet != as_vec3(record["feet"]):
            doors = self._routes.doors.at(door for door in record["doors"].tolist() if door >= 0)
            self._legs.append(Leg(as_vec3(record["feet"]), not record["can_stand"], doors=doors))

    def _follow(self, moves: list[int]) -> int | None:
        """Walks some moves of the paths until one needs a door moved, and returns that door, or None at the end."""
        for move in moves:
            edge = self._paths.edges[move]
            self._stand_at(int(edge["start"]))
            door = self._paths.door_to_move(move, self._moved)
            if door is not None:
                return door
            if self._paths.is_a_ride(move):
                self._end_walk()
                self._legs = []
            else:
                self._legs += legs_along(self._routes, self._paths.edges[move : move + 1])
            self._stand_at(int(edge["end"]))
        return None

    def _go_to(self, node: int) -> None:
        """Walks to a node, and opens or shuts each door on the way."""
        for _ in range(2 * len(self._routes.doors.all) + _SPARE_DOOR_MOVES):
            tree = self._paths.tree(self._node, self._moved, self._access.movable_with(self._unlocked))
            if tree.costs[node] == np.inf:
                break
            door = self._follow(self._paths.moves_to(tree, node))
            if door is None:
                self._stand_at(node)
                return
            self._toggle(door)
        raise _StuckError

    def _places(self, target: Target, zone: int, *, only_plain: bool = False) -> np.ndarray:
        """Returns the PLACEs in a zone that get a target with the doors as they are now.

        If any see it plainly, or are in the server's range, it returns only those. With `only_plain`, it must be seen.
        """
        routes = self._routes
        access = self._access.limited_to(zone, self._unlocked)
        moved = tuple(sorted(self._moved))
        places = access.places(target, moved)
        if not len(places):
            places = access.places(target, moved, fine=True)
        is_plain = in_plain_sight(routes, target, places, moved)
        if only_plain or is_plain.any():
            places = places[is_plain]
        with routes.doors.moved(moved) as world:
            pivot = world.pivot(target.name.actor)
        slack = math.hypot(*routes.world.scene.player.pawn.camera_offset)
        in_range = np.linalg.norm(places["eye"] - pivot, axis=1) + slack < server_range_cm(routes.aimer.settings)
        return places[in_range] if in_range.any() else places

    def _awkwardness(self, places: np.ndarray) -> np.ndarray:
        """Returns for each PLACE how far the player would walk to avoid it."""
        off_distance = _WALK_FOR_A_CM_OF_COMFORT * np.abs(distances_to_target(places) - COMFORTABLE_CM)
        is_cramped = places["crouched"] | ~self._routes.is_firm(places["node"])
        return np.asarray(off_distance + np.where(is_cramped, _COST_OF_CROUCHING, 0))

    def _step_up_to(self, place: np.void) -> Pose:
        """Ends the walk with the last steps from a PLACE's node to its view, and returns that view."""
        view = view_of(place)
        self._legs.append(Leg(as_vec3(place["feet"]), view.is_crouched))
        self._legs.append(Leg(pawn_feet(self._routes.world.scene.player, view), view.is_crouched))
        self._end_walk()
        self._legs.append(Leg(as_vec3(place["feet"]), view.is_crouched))
        return view

    def _toggle(self, door: int) -> None:
        """Moves a door to its other pose, by itself or its button, from a place that takes no other door to come to."""
        routes = self._routes
        primitive = routes.doors.all[door].primitive_ref
        regions = self._moves.regions
        here = next(iter(routes.graph.starts)) if self._node is None else self._node
        zone = regions.zone(int(regions.of_node[here]), self._unlocked)
        for opener in routes.doors.openers[door]:
            places = self._places(target_for(routes.world, opener), zone)
            if len(places):
                break
        else:
            raise _StuckError
        tree = self._paths.tree(self._node, self._moved, None)
        costs = tree.costs[places["node"]] + self._awkwardness(places)
        is_in_the_way = (routes.graph.nodes["doors"][places["node"]] == door).any(axis=1)
        is_in_the_way |= self._paths.covered_by(door)[places["node"]]
        costs[is_in_the_way] += _COST_OF_A_PLACE_IN_THE_WAY
        if not np.isfinite(costs).any():
            raise _StuckError
        place = places[costs.argmin()]
        self._follow(self._paths.moves_to(tree, int(place["node"])))
        self._stand_at(int(place["node"]))
        self._stages.append(Press(opener, self._step_up_to(place)))
        if not is_automatic(routes.world.actor(opener.actor).capability("Use")):
            self._moved ^= routes.doors.moved_by(opener)
        elif door in self._moved:  # A touch never moves a door back.
            raise _StuckError
        else:
            self._moved |= routes.doors.moved_by(opener)
        if storage_of(routes.world.actor(primitive.actor)):  # Any press opens it, and the next would only close it.
            self._stages.append(Take(None))

    def _uncover(self, target: Target) -> None:
        """Goes near a target, and sets the doors around it so that it can be got."""
        routes = self._routes
        way = self._access.limited_to(self._state.zone, self._unlocked).way_to(target, enough=-1)
        if way is None:
            raise _StuckError
        tree = self._paths.tree(self._node, self._moved, self._access.movable_with(self._unlocked))
        costs = tree.costs[way.places["node"]] + self._awkwardness(way.places)
        self._go_to(int(way.places["node"][costs.argmin()]))
        near = routes.doors.near(*box_of(routes.world, target.members), routes.aimer.radius, len(routes.doors.all))
        to_shut = [door for door in near if door in self._moved and door not in way.doors]
        for door in (*reversed(way.doors), *to_shut):  # The farthest from the target is opened first.
            if (door in self._moved) != (door in way.doors):
                self._toggle(door)
                if len(self._places(target, self._state.zone, only_plain=way.grade is Grade.PLAIN)):
                    return

    def look_at(self, target: Target) -> Pose:
        """Walks to a place in the present zone at which a target has the focus, and returns the view there."""
        way = self._access.limited_to(self._state.zone, self._unlocked).way_to(target)
        can_be_seen = way is not None and way.grade is Grade.PLAIN
        for tries_left in reversed(range(_MOST_TRIES_AT_A_PLACE)):
            # It opens a drawer rather than aim through its crack, unless that will not work.
            places = self._places(target, self._state.zone, only_plain=can_be_seen and tries_left > 0)
            tree = self._paths.tree(self._node, self._moved, self._access.movable_with(self._unlocked))
            costs = tree.costs[places["node"]] + self._awkwardness(places)
            if not np.isfinite(costs).any():
                self._uncover(target)
                continue
            place = places[costs.argmin()]
            moved_before = set(self._moved)
            self._go_to(int(place["node"]))
            if self._moved == moved_before:
                return self._step_up_to(place)
        raise _StuckError

    def _press_at(self, names: tuple[Name, ...]) -> None:
        """Presses E on the first of a station's names that can be got from the present zone."""
        routes = self._routes
        access = self._access.limited_to(self._state.zone, self._unlocked)
        targets = [target_for(routes.world, name) for name in names]
        target = next(filter(access.way_to, targets[:-1]), targets[-1])
        view = self.look_at(target)
        self._stages.append(Press(target.name, view))

    def _note_motions(self, actor: str, motions: tuple[str, ...]) -> None:
        """Follows what a dialogue's actions do to the doors of an actor."""
        for index, door in enumerate(self._routes.doors.all):
            for motion in motions if door.primitive_ref.actor == actor else ():
                is_open = door.opens == (index in self._moved)
                if motion in ("motion.toggle", "motion.close" if is_open else "motion.open"):
                    self._moved ^= {index}

    def _do(self, deed: Deed) -> None:
        """Goes to a station, and presses, chooses and takes as a deed says."""
        rules = self._moves.rules
        station = rules.stations[deed.station]
        self._press_at(station.names)
        self._stages += map(Choose, deed.choices)
        self._note_motions(station.actor, deed.motions)
        self._rests_on_chance |= not deed.is_seeded
        if station.kind is Kind.CONTAINER:
            self._stages += [*(Take(rules.items[item]) for item, _ in deed.loot), Take(None)]
            pressed = next(stage.name for stage in reversed(self._stages) if isinstance(stage, Press))
            doors = enumerate(self._routes.doors.all)
            self._moved ^= {index for index, door in doors if door.primitive_ref.name == pressed}

    def _fall(self, fall: Link) -> None:
        """Walks to the edge of a fall, and takes it."""
        for _ in range(_MOST_TRIES_AT_A_PLACE):
            self._go_to(int(self._routes.graph.edges["start"][fall.edge]))
            door = self._follow([self._paths.move_of(fall.edge)])
            if door is None:
                return
            self._toggle(door)
        raise _StuckError

    def play(self, trail: Trail, *, takes_the_last_fall: bool) -> None:
        """Adds the stages of a trail. A fall is left to the next walk, which takes the easiest way down."""
        for act in trail:
            if isinstance(act, Deed):
                self._do(act)
            elif takes_the_last_fall and act is trail[-1]:
                self._fall(act)
            following = self._moves.after(act, self._state)
            if following is None:
                raise _StuckError
            self._state = following
            self._unlocked |= following.stock.done & self._moves.rules.locks

    def itinerary(self, view: Pose | None) -> Itinerary:
        """Returns all that has been played, as an Itinerary that ends at `view`."""
        if any(leg.jump or leg.drop for leg in self._legs):  # It ends with a fall.
            self._end_walk()
        doors = self._routes.doors.at(sorted(self._moved))
        return Itinerary(tuple(self._stages), view, doors, self._rests_on_chance)


def itinerary_along(paths: Paths, trail: Trail) -> Itinerary | None:
    """Returns the stages that play a trail of the routes' present playthroughs, or None if doors keep them from it."""
    player = _Player(paths)
    try:
        player.play(trail, takes_the_last_fall=True)
    except _StuckError:
        return None
    return player.itinerary(None)


def itinerary_of(routes: Routes, target: Target) -> Itinerary | None:
    """Returns all that a player does to get a target: each walk, press, choice and taking, from a start on.

    It fetches only the keys that it needs, and does without luck if it can. It returns None if no playthrough gets the
    target, or if no order of presses was found that sets the doors on the way.
    """
    way = routes.way_to(target, enough=-1)
    if way is None:
        return None
    trail = routes.access.plan_for(target, honest_places(routes, routes.access, target, way)["node"])
    if trail is None:
        return None
    player = _Player(Paths(routes))
    try:
        player.play(trail, takes_the_last_fall=False)
        return player.itinerary(player.look_at(target))
    except _StuckError:
        return None
