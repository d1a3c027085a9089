"""The places from which the server accepts a press of E."""

import numpy as np

from aimscope.game.gameplay.server import server_range_cm
from aimscope.game.pawn.camera import pawn_center
from aimscope.game.routes.targets import Aimer, Target, view_of


def where_e_works(aimer: Aimer, target: Target, places: np.ndarray) -> np.ndarray:
    """Returns those PLACEs that are within the server's range of a target's pivot, or all of them if none is."""
    player = aimer.world.scene.player
    pivot = aimer.world.pivot(target.name.actor)
    limit = server_range_cm(aimer.settings)
    distances = np.linalg.norm(places["eye"] - pivot, axis=1)
    # The server measures from the pawn's centre, which matters only near the limit.
    for index in np.flatnonzero(np.abs(distances - limit) <= np.linalg.norm(player.pawn.camera_offset)):
        distances[index] = np.linalg.norm(np.subtract(pawn_center(player, view_of(places[index])), pivot))
    is_in_range = distances <= limit
    return places[is_in_range] if is_in_range.any() else places
