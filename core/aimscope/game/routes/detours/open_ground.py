"""The coarse search: crosses open ground a tile at a step, and has the graph explore only where something may happen.

A tile is *open* if neither it nor any tile around it is rough. The pawn only walks across those, so the routes are all
known once every other tile that they lead to has been explored.
"""

from collections import deque

from aimscope.game.pawn.graph import Graph, Tile, tiles_around
from aimscope.game.routes.detours.relief import Relief

_STEPS_FOR_A_TILE = 256
"""So many coarse steps take about as long as exploring one tile."""


class OpenGround:
    """The open ground that a Graph's nodes lead to."""

    def __init__(self, graph: Graph, relief: Relief) -> None:
        self._graph = graph
        self._relief = relief
        self._came_from: dict[Tile, Tile | None] = {}
        """For each tile that the coarse search has come to, the one before. None if the graph had nodes there."""
        self._queue: deque[Tile] = deque()
        self._has_failed = False
        """Whether the graph could not follow the coarse search somewhere, which then proves nothing."""

    @property
    def is_complete(self) -> bool:
        """Tells whether all that the graph has left to explore is open ground, which leads nowhere new."""
        if self._has_failed or self._queue:
            return False
        return all(tile in self._came_from and self._is_open(tile) for tile in self._graph.waiting_tiles)

    def _is_open(self, tile: Tile) -> bool:
        is_rough = self._relief.is_rough
        return not (is_rough(tile) or any(map(is_rough, tiles_around(tile))))

    def run_to(self, tile: Tile) -> int:
        """Has the graph explore along the coarse way to a tile, if there is one, and returns how many tiles it took."""
        if tile not in self._came_from:
            return 0
        way = [tile]
        while way[-1] not in self._graph.entered_tiles and (before := self._came_from[way[-1]]):
            way.append(before)
        for step in reversed(way):
            self._graph.explore_tile(step)
        self._has_failed |= tile not in self._graph.entered_tiles
        return len(way)

    def _step_from(self, tile: Tile) -> int:
        """Goes on from an open tile to those beside it, and returns how many tiles the graph had to explore."""
        xs, ys = self._relief.extent
        explored = 0
        for beside in tiles_around(tile)[:4]:
            is_known = beside in self._came_from or beside in self._graph.entered_tiles
            if is_known or not (beside[0] in xs and beside[1] in ys):
                continue
            self._came_from[beside] = tile
            if self._is_open(beside):
                self._queue.append(beside)
            else:
                explored += self.run_to(beside)
        return explored

    def _explore_the_rough(self, most_tiles: float) -> int:
        """Explores up to so many waiting tiles that are not open, queues the open ones, and counts the former."""
        graph = self._graph
        explored = 0
        tiles = deque(graph.waiting_tiles)
        while tiles and explored < most_tiles:
            tile = tiles.popleft()
            if tile not in graph.waiting_tiles:
                continue
            if not self._is_open(tile):
                graph.explore_tile(tile)
                explored += 1
                tiles += tiles_around(tile)
            elif tile not in self._came_from:
                self._came_from[tile] = None
                self._queue.append(tile)
        return explored

    def advance(self, most_tiles: int) -> None:
        """Goes on for about as long as it takes to explore so many tiles."""
        left = float(most_tiles)
        while left > 0:
            explored = self._explore_the_rough(left)
            if not (explored or self._queue):
                return
            left -= explored
            ran = 0
            while self._queue and left > 0 and not ran:
                ran = self._step_from(self._queue.popleft())
                left -= ran + 1 / _STEPS_FOR_A_TILE
