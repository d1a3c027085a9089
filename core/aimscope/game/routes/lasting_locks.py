"""Which of some doors stay locked however the level is played."""

from collections.abc import Callable, Collection

from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import target_for
from aimscope.scene.actors import Name
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings


def never_unlocked(
    scene: Scene, settings: Settings, locked: Collection[Name], heartbeat: Callable[[], None]
) -> list[Name]:
    """Returns those of some locked doors that a route leads to, and that surely no playthrough unlocks.

    It takes the whole level as it loads, as the audit does. `heartbeat` is called often, and stops it by raising.
    """
    if not locked:
        return []
    routes = Routes(Simulation(scene).world, settings)
    routes.set_progress_callback(heartbeat)
    access = routes.access
    found = []
    for index, door in enumerate(routes.doors.all):
        name = door.primitive_ref.name
        target = target_for(routes.world, name) if name in locked else None
        if target is None or not routes.way_to(target) or access.can_move(index):
            continue
        for holder in access.locks.key_holders([door.primitive_ref]):
            routes.way_to(target_for(routes.world, holder))
        if not access.can_move(index):
            found.append(name)
    return found if routes.are_all_known and not (access.is_unsettled or routes.given_up) else []
