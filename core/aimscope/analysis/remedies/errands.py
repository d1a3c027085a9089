"""What takes more than a turn or a step: opening something, or going somewhere else by a real route."""

import math

import numpy as np

from aimscope.analysis.reasons import Question
from aimscope.analysis.remedies.remedy import Remedy, succeeds
from aimscope.analysis.remedies.views import ViewSearch, walk_words
from aimscope.analysis.surroundings import actors_in, copy_part
from aimscope.explain.phrases import name_of
from aimscope.geometry.transforms import Pose, as_vec3
from aimscope.navigation.camera import pawn_center
from aimscope.navigation.flood import CROUCH, JUMP
from aimscope.navigation.ground import fault_of
from aimscope.progress import Progress
from aimscope.reach.access import door_choices
from aimscope.reach.doors import Door, swung
from aimscope.reach.goals import Goal, goal_for, view_of
from aimscope.reach.locks import is_locked
from aimscope.reach.routes import Limits, Routes
from aimscope.scene.world.world import World
from aimscope.targeting.resolver import Resolver

_LONGEST_ROUTE_CM = 1500.0
"""To something farther away, no route is looked for. The reach map does that."""
_DETOUR_CM, _BEYOND_THE_ROUTES_CM = 400.0, 650.0
_MOST_TRIALS = 60


def door_words(doors: tuple[Door, ...], world: World) -> str:
    """Swinging those doors, as advice. Whether a lock has been opened since the start is not known here."""

    def remark(door: Door) -> str:
        return " (it starts locked)" * is_locked(world, door.part)

    text = " and ".join(
        f"{'open' if each.opens else 'shut'} {name_of(each.part, world)}{remark(each)}" for each in doors
    )
    return text[:1].upper() + text[1:]


class Errands:
    """Works on a copy of what lies around the player and the target, since it swings doors."""

    def __init__(self, question: Question, progress: Progress, *, with_the_server: bool) -> None:
        self._with_the_server, view, target = with_the_server, question.view, question.nearest_point()
        self._is_far = math.dist(view.location, target) > _LONGEST_ROUTE_CM
        points = np.array([target] if self._is_far else [target, view.location])
        low, high = points.min(axis=0) - _DETOUR_CM, points.max(axis=0) + _DETOUR_CM
        room = question.settings.radius_cm if self._is_far else _BEYOND_THE_ROUTES_CM
        world = copy_part(question.world, actors_in(question.world, low - room, high + room) | {question.name.actor})
        x, y, _ = pawn_center(world.scene.player, view)
        starts = [] if self._is_far else [(x, y, view.location[2])]
        self._question, self._world = question._replace(resolver=Resolver(world)), world
        self._routes = Routes(
            world, question.settings, picks_locks=True, starts=starts, limits=Limits(math.inf, 0, (low, high))
        )
        self._routes.heed(lambda: progress(0.7))
        self._goal: Goal = goal_for(world, question.name)

    def _doors(self, numbers: tuple[int, ...]) -> tuple[Door, ...]:
        return tuple(self._routes.doors.all[each] for each in numbers)

    def open_something(self) -> Remedy | None:
        """Without leaving the spot, or after coming back to it."""
        routes, question = self._routes, self._question
        if math.dist(question.view.location, question.nearest_point()) > 2 * question.settings.radius_cm:
            return None
        for numbers in door_choices(routes.aimer, routes.doors, self._goal)[1:]:
            with swung(self._world, doors := self._doors(numbers)):
                found = ViewSearch(question, with_the_server=self._with_the_server).as_it_is_or_turned(
                    door_words(doors, self._world)
                )
            if found:
                routes.approach(goal_for(self._world, each.part.name) for each in doors)
                if all(map(routes.access.can_swing, numbers)):
                    return found._replace(doors=doors)
        return None

    def _tried(self, view: Pose, numbers: tuple[int, ...], remark: str) -> Remedy | None:
        with swung(self._world, doors := self._doors(numbers)):
            if fault_of(self._routes.aimer.terrain, view) or not succeeds(
                self._question._replace(view=view), with_the_server=self._with_the_server
            ):
                return None
        start = self._question.view
        stance = "" if view.stance is start.stance else ", crouch" if view.is_crouched else ", stand up"
        drop = self._world.scene.player.pawn.crouch_drop * (view.is_crouched - start.is_crouched)
        way = walk_words(start, view._replace(location=as_vec3(np.add(view.location, (0, 0, drop)))))
        first = f"{door_words(doors, self._world)}, move" if doors else "Move"
        return Remedy(f"{first} {way}{stance}, and aim at it{remark}", view, doors=doors)

    def go_there(self) -> Remedy | None:
        """To the nearest place that gets it, by the easiest route."""
        routes = self._routes
        if self._is_far or not len(routes.graph.starts):
            if (off_route := routes.off_route(self._goal)) is None:
                return None
            places, numbers = off_route[1]
            gaps = np.linalg.norm(places["eye"] - self._question.view.location, axis=1)
            order = np.lexsort((gaps, places["crouched"], (places["feet"][:, 2] - places["feet"][:, 2].min()) // 45))
            trials = (
                self._tried(view_of(places[each]), numbers, " (no route was looked for)")
                for each in order[:_MOST_TRIALS]
            )
            return next(filter(None, trials), None)
        if (way := routes.way_to(self._goal, enough=-1)) is None:
            return None
        if routes.easiest(way.places, routes.access)[0] and routes.search_around(self._goal):
            way = routes.access.way_to(self._goal, enough=-1) or way
        _, tree, costs = routes.easiest(way.places, routes.access)
        order = costs.argsort(kind="stable")[: np.isfinite(costs).sum()]
        for each in order[:: len(order) // _MOST_TRIALS + 1 if self._with_the_server else 1][:_MOST_TRIALS]:
            edges = routes.edges_to(tree, int(way.places["node"][each]))
            numbers = tuple(door for door in dict.fromkeys((*edges["doors"].ravel().tolist(), *way.doors)) if door >= 0)
            takes = int(np.bitwise_or.reduce(edges["takes"]))
            remark = (
                " (the way takes a jump)" if takes & JUMP else " (the way takes a crouch)" if takes & CROUCH else ""
            )
            if found := self._tried(view_of(way.places[each]), numbers, remark):
                return found
        return None
