"""What takes more than a turn or a step: opening something, or going somewhere else by a real route."""

import math

import numpy as np

from aimscope.analysis.surroundings import actors_in, copy_of_actors
from aimscope.analysis.why.reasons import Question
from aimscope.analysis.why.remedies.remedy import Remedy, succeeds
from aimscope.analysis.why.remedies.views import ViewSearch, walk_words
from aimscope.game.explain.phrases import name_of
from aimscope.game.pawn.camera import pawn_center
from aimscope.game.pawn.flood import CROUCH, JUMP
from aimscope.game.pawn.ground import fault_of
from aimscope.game.routes.access import Way, door_choices
from aimscope.game.routes.doors import Door, openers_of
from aimscope.game.routes.lasting_locks import never_unlocked
from aimscope.game.routes.locks import is_locked
from aimscope.game.routes.routes import RouteLimits, Routes
from aimscope.game.routes.server_range import where_e_works
from aimscope.game.routes.targets import Target, target_for, view_of
from aimscope.geometry.transforms import Pose, as_vec3
from aimscope.progress import Progress
from aimscope.scene.world.world import World

_LONGEST_ROUTE_CM = 1500.0
"""To something farther away, no route is looked for. The reach map does that."""
_DETOUR_CM = 400.0
"""How far a route may stray from the box around the player and the target."""
_BEYOND_THE_ROUTES_CM = 650.0
"""How much more of the level is copied, around the box that routes keep to."""
_MOST_TRIALS = 60
_SAME_LEVEL_CM = 45
"""Places are put into bands of this height, which is that of a usual step."""
_ALL_PLACES = -1


def _door_words(doors: tuple[Door, ...], world: World) -> str:
    """Returns advice to open or shut the doors, such as "Open Gate (it starts locked) and shut Chest/tray".

    Whether a lock has been opened since the start is not known here.
    """
    deeds = []
    for door in doors:
        verb = "open" if door.opens else "shut"
        remark = " (it starts locked)" if is_locked(world, door.primitive_ref) else ""
        deeds.append(f"{verb} {name_of(door.primitive_ref, world)}{remark}")
    text = " and ".join(deeds)
    return text[:1].upper() + text[1:]


def _stance_words(start: Pose, end: Pose) -> str:
    """Returns ", crouch" or ", stand up" if the stance changes between two views, and otherwise nothing."""
    if end.stance is start.stance:
        return ""
    return ", crouch" if end.is_crouched else ", stand up"


def _ability_remark(edges: np.ndarray) -> str:
    """Returns a remark that a route's EDGEs take a jump, or else a crouch. It is empty if they take neither."""
    abilities = int(np.bitwise_or.reduce(edges["takes"]))
    if abilities & JUMP:
        return " (the way takes a jump)"
    if abilities & CROUCH:
        return " (the way takes a crouch)"
    return ""


def _doors_needed(edges: np.ndarray, way: Way) -> tuple[int, ...]:
    """Returns the indices of the doors that a route's EDGEs pass and then of those that `way` moves, each once."""
    indices = dict.fromkeys((*edges["doors"].ravel().tolist(), *way.doors))
    return tuple(index for index in indices if index >= 0)


class RouteSearch:
    """A search for remedies that take a door or a route, in a small World of what lies around player and target."""

    def __init__(self, question: Question, progress: Progress, *, with_the_server: bool) -> None:
        """Copies the surroundings of a question, which must have gatherable primitives. Every lock counts as open."""
        view = question.view
        nearest = question.nearest_point()
        self._with_the_server = with_the_server
        self._whole_scene = question.world.scene
        self._is_far = math.dist(view.location, nearest) > _LONGEST_ROUTE_CM

        points = np.array([nearest] if self._is_far else [nearest, view.location])
        low = points.min(axis=0) - _DETOUR_CM
        high = points.max(axis=0) + _DETOUR_CM
        room = question.settings.radius_cm if self._is_far else _BEYOND_THE_ROUTES_CM
        kept = actors_in(question.world, low - room, high + room) | {question.name.actor}
        self._world = copy_of_actors(question.world, kept)
        self._question = question.asked_of(self._world)

        x, y, _ = pawn_center(self._world.scene.player, view)
        starts = [] if self._is_far else [(x, y, view.location[2])]
        limits = RouteLimits(box=(low, high))
        self._routes = Routes(self._world, question.settings, picks_locks=True, starts=starts, limits=limits)
        self._routes.set_progress_callback(lambda: progress(0.7))
        self._target: Target = target_for(self._world, question.name)

    def _with_lasting_locks(self, remedy: Remedy | None) -> Remedy | None:
        """Returns a remedy with a remark on each of its locked doors that the audit finds no way to unlock."""
        if remedy is None:
            return None
        locked = [door.primitive_ref.name for door in remedy.doors if is_locked(self._world, door.primitive_ref)]
        names = never_unlocked(self._whole_scene, self._question.settings, locked, self._routes.graph.heartbeat)
        actors = " or ".join(dict.fromkeys(name.actor for name in names))
        return remedy._replace(text=f"{remedy.text} (but the player can never unlock {actors})") if names else remedy

    def open_something(self) -> Remedy | None:
        """Returns a remedy that opens or shuts doors near the target and leaves the player on the spot, or None.

        The player may have to walk to a door and come back.
        """
        routes = self._routes
        question = self._question
        if question.distance_cm() > 2 * question.settings.radius_cm:
            return None
        # The first choice is to move no door.
        for indices in door_choices(routes.aimer, routes.doors, self._target)[1:]:
            doors = routes.doors.at(indices)
            with routes.doors.moved(indices) as world:
                search = ViewSearch(question.asked_of(world), with_the_server=self._with_the_server)
                found = search.as_it_is_or_turned(_door_words(doors, world))
            if found:
                openers = [name for door in doors for name in openers_of(self._world, door)]
                routes.approach(target_for(self._world, name) for name in openers)
                if all(routes.access.can_move(index) for index in indices):
                    return self._with_lasting_locks(found._replace(doors=doors))
        return None

    def _works(self, view: Pose, indices: tuple[int, ...]) -> bool:
        """Tells whether a player can have `view` and get the target from it, with the doors at `indices` moved."""
        with self._routes.doors.moved(indices) as world:
            question = self._question.asked_of(world)._replace(view=view)
            if fault_of(question.resolver.terrain, view):
                return False
            return succeeds(question, with_the_server=self._with_the_server)

    def _tried(self, view: Pose, indices: tuple[int, ...], remark: str) -> Remedy | None:
        """Returns the remedy of moving the doors at `indices` and going to `view`, or None if that does not work."""
        if not self._works(view, indices):
            return None
        doors = self._routes.doors.at(indices)
        start = self._question.view
        # The height that the eye loses by crouching is no part of the walk.
        drop = self._world.scene.player.pawn.crouch_drop * (view.is_crouched - start.is_crouched)
        end = view._replace(location=as_vec3(np.add(view.location, (0, 0, drop))))
        opening = f"{_door_words(doors, self._world)}, move" if doors else "Move"
        text = f"{opening} {walk_words(start, end)}{_stance_words(start, view)}, and aim at it{remark}"
        return Remedy(text, view, doors=doors)

    def _go_there_off_route(self) -> Remedy | None:
        """Returns a remedy that goes to a place that gets the target, whether or not a route leads there, or None."""
        found = self._routes.off_route(self._target)
        if found is None:
            return None
        _, way = found
        places = where_e_works(self._routes.aimer, self._target, way.places)
        distances = np.linalg.norm(places["eye"] - self._question.view.location, axis=1)
        heights = places["feet"][:, 2]
        levels = (heights - heights.min()) // _SAME_LEVEL_CM
        # The lowest level first; within it standing before crouched; and then the nearest.
        order = np.lexsort((distances, places["crouched"], levels))
        for index in order[:_MOST_TRIALS]:
            remedy = self._tried(view_of(places[index]), way.doors, " (no route was looked for)")
            if remedy:
                return remedy
        return None

    def _easiest_way(self) -> Way | None:
        """Returns all reached places that get the target, or None. It explores further if they take an ability."""
        routes = self._routes
        way = routes.way_to(self._target, enough=_ALL_PLACES)
        if way is None:
            return None
        abilities, _, _ = routes.easiest(way.places, routes.access)
        if abilities and routes.search_around(self._target):
            return routes.access.way_to(self._target, enough=_ALL_PLACES) or way
        return way

    def _go_there_by_a_route(self) -> Remedy | None:
        """Returns a remedy that takes the cheapest route to a place that gets the target, or None."""
        routes = self._routes
        way = self._easiest_way()
        if way is None:
            return None
        way = way._replace(places=where_e_works(routes.aimer, self._target, way.places))
        _, tree, costs = routes.easiest(way.places, routes.access)
        reachable_count = np.isfinite(costs).sum()
        order = costs.argsort(kind="stable")[:reachable_count]
        if self._with_the_server:
            # The places were chosen without the server, which may refuse all the cheapest, so the trials are spread.
            order = order[:: len(order) // _MOST_TRIALS + 1]
        for index in order[:_MOST_TRIALS]:
            edges = routes.edges_to(tree, int(way.places["node"][index]))
            remedy = self._tried(view_of(way.places[index]), _doors_needed(edges, way), _ability_remark(edges))
            if remedy:
                return remedy
        return None

    def go_there(self) -> Remedy | None:
        """Returns a remedy that takes the player by the easiest route to a place that gets the target, or None.

        If the target is far away, or the player has no foothold, no route is looked for, and the remedy says so.
        """
        if self._is_far or len(self._routes.graph.starts) == 0:
            return self._with_lasting_locks(self._go_there_off_route())
        return self._with_lasting_locks(self._go_there_by_a_route())
