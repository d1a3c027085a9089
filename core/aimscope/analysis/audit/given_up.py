"""The finding for a target whose search for a way round gave up."""

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.comfortable_view import comfortable_view
from aimscope.analysis.audit.suspected_findings import SuspectedFinding
from aimscope.game.routes.access import Way
from aimscope.game.routes.routes import GAVE_UP, Routes
from aimscope.game.routes.targets import Target


def given_up(routes: Routes, target: Target, way: Way) -> SuspectedFinding:
    """Returns the `undecided` finding of a target that `way` gets, and to which a route may yet lead."""
    return SuspectedFinding(
        Code.UNDECIDED,
        int(target.members[0]),
        0.0,
        comfortable_view(routes, target, way),
        detail=GAVE_UP,
        cause="the search for a way round",
        advice='If the player can come there, list a point near it under the scene\'s "starts".',
    )
