"""For a target that no route got as the scene stands: what opens the way, or else what stops the player."""

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.comfortable_view import comfortable_view
from aimscope.analysis.audit.suspected_findings import SuspectedFinding
from aimscope.analysis.carriers import would_be_carriers
from aimscope.analysis.nudges import nudged
from aimscope.game.explain.phrases import name_of
from aimscope.game.routes.access import Way
from aimscope.game.routes.blockers import Blockers, Obstruction
from aimscope.game.routes.doors import Door, DoorState
from aimscope.game.routes.reach_map import route_of
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.shortfalls import unsettled_words
from aimscope.game.routes.targets import Target
from aimscope.geometry.transforms import Pose, Transform, between, compose


def _how_to_settle(doubt: Obstruction) -> str:
    """Returns what the designer can do so that the next audit can tell."""
    if doubt.blockers:
        return "To settle it, give what opens a Hinged or Sliding capability, or accept this finding."
    if doubt.trial:
        return "To settle it, make the jump easier, or try it in the game and accept this finding."
    return 'To settle it, list a point where the game puts the player under "starts", or accept this finding.'


def _suspected(code: Code, target: Target, obstruction: Obstruction, view: Pose | None) -> SuspectedFinding:
    """Returns the finding of an obstruction, with its blockers and the route that was found without them."""
    trial = obstruction.trial
    return SuspectedFinding(
        code,
        int(target.members[0]),
        0.0,
        view,
        detail=obstruction.words,
        cause=obstruction.cause,
        in_the_way=obstruction.named,
        blockers=obstruction.blockers,
        route=route_of(trial.routes, trial.way) if trial and trial.is_on_a_route else (),
    )


class Obstacles:
    """Explains the targets of one set of Routes. Without `finds_blockers`, it does not say what cuts one off."""

    def __init__(self, routes: Routes, *, finds_blockers: bool = True) -> None:
        self._finds_blockers = finds_blockers
        self._routes = routes
        self._world = routes.world
        self._blockers = Blockers(routes)

    def undecided(self, target: Target, way: Way | None) -> SuspectedFinding | None:
        """Returns an `undecided` finding if what keeps the player from a target is not known to stay, or else None.

        `way` is how the target is got from footholds that no route leads to, or None if no foothold gets it.
        """
        if unsettled_words(self._routes.access, target):
            return None  # The search gave up, which `locked_away` reports.
        doubt = self._blockers.doubt(target, way)
        if doubt is None:
            return None
        view = comfortable_view(self._routes, target, way) if way else self._routes.view_towards(target)
        detail = f"{doubt.words}. {doubt.condition}"
        return _suspected(Code.UNDECIDED, target, doubt, view)._replace(detail=detail, advice=_how_to_settle(doubt))

    def cut_off(self, target: Target, way: Way) -> SuspectedFinding:
        """Returns the `cut-off` finding of a target that `way` gets, but no route.

        It blames a door of `way` that cannot be moved, if a route would get the target but for that; and otherwise
        whatever lies between the routes and the floor of `way`.
        """
        routes = self._routes
        stuck = [index for index in way.doors if not routes.access.can_move(index)]
        if not self._finds_blockers:
            obstruction = Obstruction("something is in the way", "")
        elif stuck and len(routes.access.places(target, way.doors, enough=1)):
            door = routes.doors.all[stuck[0]].primitive_ref
            obstruction = self._blockers.covered_by(target, door.name, name_of(door, self._world))
        else:
            obstruction = self._blockers.in_the_way(target, way)
        return _suspected(Code.CUT_OFF, target, obstruction, comfortable_view(routes, target, way))

    def _is_got_if_carried(self, target: Target, door: Door, local: Transform) -> bool:
        """Tells whether a route gets the target with `door` open, and the target's actor at `local` under the door."""
        actor = target.name.actor
        opened = DoorState([door]) if door.opens else DoorState()
        with self._routes.doors.worlds.scratch_with_doors(opened) as world:
            carried = compose(world.transform_of(door.primitive_ref.name), local).location
            with nudged(world, actor, between(world.pivot(actor), carried)):
                return len(self._routes.access.places_in(world, target, fine=True, enough=1)) > 0

    def left_behind(self, target: Target, view: Pose | None) -> SuspectedFinding | None:
        """Returns a `left-behind` finding if the target could be got by moving with the drawer that it lies in."""
        if not len(target.wanted):
            return None
        actor = target.name.actor
        for door, local in would_be_carriers(self._routes.doors.worlds, actor):
            if self._is_got_if_carried(target, door, local):
                title = name_of(door.primitive_ref, self._world)
                return SuspectedFinding(
                    Code.LEFT_BEHIND,
                    int(target.members[0]),
                    0.0,
                    view,
                    detail=title,
                    cause=title,
                )
        return None
