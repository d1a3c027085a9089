"""The view that shows a target which no route gets."""

import numpy as np

from aimscope.game.pawn.ground import fault_of
from aimscope.game.routes.access import Way
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import COMFORTABLE_CM, CROUCHED_VIEW_CM, Target, distances_to_target, view_of
from aimscope.geometry.transforms import Pose


def most_comfortable_first(places: np.ndarray) -> np.ndarray:
    """Returns some PLACEs in the order in which a player would choose them: standing, at an easy distance."""
    awkwardness = np.abs(distances_to_target(places) - COMFORTABLE_CM) + CROUCHED_VIEW_CM * places["crouched"]
    return np.asarray(places[awkwardness.argsort(kind="stable")])


def comfortable_view(routes: Routes, target: Target, way: Way) -> Pose | None:
    """Returns the most comfortable view of `way` that the pawn can also have with the doors as they stand.

    Failing that, it returns a view towards the target from a route.
    """
    for view in map(view_of, most_comfortable_first(way.places)):
        if not fault_of(routes.aimer.terrain, view):
            return view
    return routes.view_towards(target)
