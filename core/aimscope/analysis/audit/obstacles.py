"""For a target that no route got as the scene stands: what opens the way, or else what stops the player."""

import numpy as np

from aimscope.analysis.audit.candidate_findings import CandidateFinding
from aimscope.analysis.audit.findings import Code
from aimscope.analysis.carriers import would_be_carriers
from aimscope.analysis.nudges import nudged
from aimscope.explain.phrases import name_of
from aimscope.geometry.transforms import Pose, between, compose
from aimscope.navigation.ground import fault_of
from aimscope.reach.access import Way, door_choices
from aimscope.reach.barriers import Barriers
from aimscope.reach.doors import swung
from aimscope.reach.goals import Goal, view_of
from aimscope.reach.locks import is_locked
from aimscope.reach.routes import Routes


class Obstacles:
    """Explains the targets of one set of Routes."""

    def __init__(self, routes: Routes) -> None:
        self._routes, self._world, self._barriers = routes, routes.world, Barriers(routes)

    def opening_helps(self, goal: Goal) -> bool:
        """Whether it is got with something near it open, as a bottle in a fridge."""
        access = self._routes.access
        choices = door_choices(self._routes.aimer, self._routes.doors, goal)[1:]
        return any(len(access.places(goal, each, enough=1)) and all(map(access.can_swing, each)) for each in choices)

    def _view(self, goal: Goal, way: Way) -> Pose | None:
        """A comfortable one that the pawn can have also with the doors as loaded."""
        gaps = np.linalg.norm(way.places["eye"] - way.places["nearest"], axis=1) + 100 * way.places["crouched"]
        views = map(view_of, way.places[np.abs(gaps - 110).argsort(kind="stable")])
        return next(
            (each for each in views if not fault_of(self._routes.aimer.terrain, each)), None
        ) or self._routes.view_towards(goal)

    def locked_away(self, goal: Goal) -> CandidateFinding | None:
        routes, world = self._routes, self._world
        locked = [
            i for i, door in enumerate(routes.doors.all) if not routes.access.is_open[i] and is_locked(world, door.part)
        ]
        if not locked or (way := (access := routes.without_locks()).way_to(goal, enough=-1)) is None:
            return None
        locked = [each for each in locked if not routes.access.can_swing(each)] or locked
        _, tree, costs = routes.easiest(way.places, access)
        on_the_way = routes.edges_to(tree, int(way.places["node"][costs.argmin()]))["doors"].ravel().tolist()
        door = next((each for each in (*on_the_way, *way.doors, *access.givers) if each in locked), locked[0])
        title = name_of(part := routes.doors.all[door].part, world)
        detail = f"{title} is locked, and {routes.access.locks.obstacle(part)}"
        others = len(set(locked) & {*on_the_way, *way.doors}) > 1
        advice = f"Unlock {title}{', and the other locks on the way,' * others} from the start."
        return CandidateFinding(
            Code.LOCKED_AWAY,
            int(goal.members[0]),
            0.0,
            self._view(goal, way),
            detail=detail,
            cause=title,
            advice=advice,
        )

    def cut_off(self, goal: Goal, way: Way) -> CandidateFinding:
        routes = self._routes
        if stuck := [
            each
            for each in way.doors
            if not routes.access.can_swing(each) and len(routes.access.places(goal, way.doors, enough=1))
        ]:
            cause = name_of(routes.doors.all[stuck[0]].part, self._world)
            detail = f"{cause} covers it, and cannot be opened from any route"
        else:
            barrier = self._barriers.around(way.places[way.places["feet"][:, 2].argmin()])
            x, y, z = barrier.feet[0]
            detail, cause = barrier.words, f"the floor around {x:z.0f}, {y:z.0f}, {z:z.0f}"
        if not routes.graph.is_complete:
            detail += f" (no way round was found within {routes.limits.detour_cm / 100:g} m)"
        return CandidateFinding(
            Code.CUT_OFF, int(goal.members[0]), 0.0, self._view(goal, way), detail=detail, cause=cause
        )

    def left_behind(self, goal: Goal, view: Pose | None) -> CandidateFinding | None:
        """Tries whether it could be got if it moved with what it lies in."""
        routes, world, actor = self._routes, self._world, goal.name.actor
        for door, local in list(would_be_carriers(world, actor)) if len(goal.wanted) else ():
            with swung(world, [door] * door.opens):
                carried = compose(world.transform_of(door.part.name), local).location
                with nudged(world, actor, between(world.pivot(actor), carried)):
                    is_got = len(routes.access.places(goal, (), fine=True, enough=1))
            if is_got:
                title = name_of(door.part, world)
                return CandidateFinding(
                    Code.LEFT_BEHIND,
                    int(goal.members[0]),
                    0.0,
                    view,
                    detail=title,
                    cause=title,
                    advice=f"Attach {actor} to {door.part}.",
                )
        return None
