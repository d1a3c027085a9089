"""Traps: small parts of the floor that the player can get into, and that no route leads out of."""

from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.flood import CELL_CM
from aimscope.game.routes.regions import Regions, is_airborne, members
from aimscope.game.routes.routes import Routes

LARGEST_TRAP_M2 = 100.0
"""More floor than this is a part of the level that the player is meant to go on to."""
_CELL_M2 = (CELL_CM / 100) ** 2
_MOST_NODES = int(2 * LARGEST_TRAP_M2 / _CELL_M2)
"""No trap has more, though a cell may hold more than one node."""
_STOREY_CM = 150.0


class Trap(NamedTuple):
    """The regions of a trap, as bits, and the area of their floor."""

    regions: int
    area_m2: float


def _area_m2(nodes: np.ndarray, pawn_radius: float) -> float:
    """Returns the area of the floor under some NODEs, with the strip along its edge that the pawn's middle misses."""
    feet_heights = nodes["feet"][:, 2]
    storeys = ((feet_heights - feet_heights.min()) // _STOREY_CM).astype(int)
    cell_count = len(set(zip(nodes["x"].tolist(), nodes["y"].tolist(), storeys.tolist(), strict=True)))
    cells = set(zip(nodes["x"].tolist(), nodes["y"].tolist(), strict=True))
    sides = sum(other not in cells for x, y in cells for other in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)))
    return (cell_count + sides * max(pawn_radius / CELL_CM - 1, 0)) * _CELL_M2


def _lies_within(trap: Trap, other: Trap) -> bool:
    return trap != other and not trap.regions & ~other.regions


def _suspects(regions: Regions, unlocked: int) -> int:
    """Returns the regions that are not known to lead to a start or to much floor."""
    sizes = np.bincount(regions.of_node[regions.of_node >= 0], minlength=regions.count)
    large = sum(1 << region for region in np.flatnonzero(sizes > _MOST_NODES).tolist())
    return ((1 << regions.count) - 1) & ~regions.leading_to(regions.home | large, unlocked)


def _explore_suspects(routes: Routes) -> None:
    """Explores each place that may be a trap to its end, or until it is plain that it is none."""
    access = routes.access
    while True:
        regions = access.regions
        is_movable = access.is_movable.copy()
        for region in members(_suspects(regions, access.unlocked) & regions.open_ended):
            regions.explore_from(1 << region, is_movable, _MOST_NODES)
        access.advance()
        if np.array_equal(is_movable, access.is_movable):  # Otherwise it has met a new door, and goes on.
            return


def traps_of(routes: Routes) -> list[Trap]:
    """Returns the traps that the explored floor leads into. Their bits are those of the access's present regions."""
    access = routes.access
    if not is_airborne(routes.graph.edges).any():
        return []
    _explore_suspects(routes)
    regions = access.regions
    radius = routes.world.scene.player.pawn.radius
    found: dict[int, Trap] = {}
    for region in members(_suspects(regions, access.unlocked)):
        inside = regions.beyond(1 << region, access.unlocked)
        if not inside & regions.open_ended:
            area = _area_m2(routes.graph.nodes[regions.marks(inside)], radius)
            if area < LARGEST_TRAP_M2:
                found[region] = Trap(inside, area)

    entered = set()
    for link in regions.links:
        is_taken = access.reached[routes.graph.edges["start"][link.edge]] and not link.locks & ~access.unlocked
        if is_taken and link.end in found and link.start not in found:
            entered.add(found[link.end])
    # A way in that leads to only some of another trap is a way into that one.
    return sorted(trap for trap in entered if not any(_lies_within(trap, other) for other in entered))
