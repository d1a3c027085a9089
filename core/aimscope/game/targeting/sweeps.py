"""Many resolves in one call. Each gives only the primitive that goes forward, and its hit kind."""

import math
from typing import NamedTuple

from aimscope.game.targeting.hysteresis import apply_hysteresis
from aimscope.game.targeting.points import BOUNDS_SIDE_SLACK_CM, gather
from aimscope.game.targeting.ranking import find_winner, trace_to_closest, winner_along
from aimscope.game.targeting.scores import TOLERANCE_CM, Gathered, Hit, Parameters, ResolveContext
from aimscope.geometry.jit.decorators import Record, Table, compiled, inlined, inner
from aimscope.geometry.transforms import Vec3
from aimscope.geometry.vectors import advance, at, cross, dot, load, sub, unit

BLOCK, _TILE = 32, 8
"""The sides of squares of cells. A block keeps what its rays could meet, and each tile of it keeps less again."""

_SLACK = 0.001
_ANY_AIM_DOT = -2.0
"""Below every cosine."""


class RayGrid(NamedTuple):
    """The rays of a map.

    The cell in column x and row y looks along `corner + across * (x + 0.5) + down * (y + 0.5)`.
    """

    eye: Vec3
    corner: Vec3
    across: Vec3
    down: Vec3


@compiled
def sweep_views(
    context: ResolveContext, eyes: Table, forwards: Table, incumbent_actor: int, parameters: Parameters, picks: Table
) -> None:
    """Resolves each view of the (n, 3) `eyes` and `forwards`, and writes its pick into `picks`.

    A pick is the slot of the primitive that goes forward, or -1.
    """
    gathered = Gathered((math.nan, math.nan, math.nan), 0, 0, 0)
    for i in range(len(picks)):
        if load(eyes[i]) != gathered.eye:
            gathered = gather(context, load(eyes[i]), parameters)
        index = winner_along(context, gathered, load(forwards[i]), parameters, incumbent_actor >= 0)
        if incumbent_actor >= 0:
            index = apply_hysteresis(context.scores, gathered.scores, index, incumbent_actor, parameters)[1]
        picks[i] = context.scores[index].primitive if index >= 0 else -1


@inlined
def _toward(grid: RayGrid, x: float, y: float) -> Vec3:
    """Returns the direction, not of unit length, through the point (x, y) of the grid, counted in cells."""
    return advance(advance(grid.corner, grid.across, x), grid.down, y)


@inlined
def _behind(normal: Vec3, offset: Vec3, extent: Vec3) -> bool:
    """Returns whether a box, `offset` from the eye, lies wholly behind a plane through the eye."""
    return dot(normal, offset) + dot((abs(normal[0]), abs(normal[1]), abs(normal[2])), extent) < 0.0


@inlined
def _misses(sides: tuple[Vec3, Vec3, Vec3, Vec3], offset: Vec3, extent: Vec3) -> bool:
    """Returns whether a box, `offset` from the eye, lies wholly outside one side of a pyramid from the eye."""
    return (
        _behind(sides[0], offset, extent)
        or _behind(sides[1], offset, extent)
        or _behind(sides[2], offset, extent)
        or _behind(sides[3], offset, extent)
    )


@inlined
def _misses_collision(sides: tuple[Vec3, Vec3, Vec3, Vec3], eye: Vec3, box: Table) -> bool:
    """Returns whether a pyramid from the eye surely misses the box of a leaf of the BVH."""
    half = ((box[3] - box[0]) / 2, (box[4] - box[1]) / 2, (box[5] - box[2]) / 2)
    return _misses(sides, sub(advance(load(box), half, 1.0), eye), half)


@inlined
def _misses_bounds(sides: tuple[Vec3, Vec3, Vec3, Vec3], eye: Vec3, body: Record) -> bool:
    """Returns whether a pyramid from the eye surely misses a primitive's bounds."""
    extent = advance(load(body.bounds_extent), (1.0, 1.0, 1.0), BOUNDS_SIDE_SLACK_CM + _SLACK)
    return _misses(sides, sub(load(body.bounds_center), eye), extent)


@inlined
def _aim_dot(score: Record, eye: Vec3, axis: Vec3) -> float:
    """Returns the aim dot that a score's closest point has for a look along `axis`."""
    if score.closest_reach <= TOLERANCE_CM:
        return 1.0
    return float(min(dot(axis, sub(load(score.closest), eye)) / score.closest_reach, 1.0))


@inlined
def _surest_aim(context: ResolveContext, gathered: Gathered, axis: Vec3, parameters: Parameters) -> float:
    """Returns the best aim dot (or -1) among actors that are off the ray, in sight, and have one primitive here."""
    scores = context.scores
    best = -1.0
    for index in range(gathered.scores):
        score = scores[index]
        aim_dot = _aim_dot(score, gathered.eye, axis)
        has_company = (index > 0 and scores[index - 1].actor == score.actor) or (
            index + 1 < gathered.scores and scores[index + 1].actor == score.actor
        )
        if aim_dot > best and score.off_the_ray and not has_company:
            trace_to_closest(context, gathered, score, parameters)
            if score.closest_blocker < 0:
                best = aim_dot
    return best


@inner
def _narrow(
    whole: ResolveContext,
    gathered: Gathered,
    tile: ResolveContext,
    grid: RayGrid,
    x: int,
    y: int,
    side: int,
    parameters: Parameters,
) -> Gathered:
    """Copies from `whole` into `tile` all that could matter to a ray of one square, and returns the counts.

    The square has `side` cells along each edge, and its top left cell is (x, y).
    """
    space = whole.space
    eye = gathered.eye
    a, b = unit(_toward(grid, x, y)), unit(_toward(grid, x + side, y))
    c, d = unit(_toward(grid, x + side, y + side)), unit(_toward(grid, x, y + side))
    sides = (cross(b, a), cross(c, b), cross(d, c), cross(a, d))
    axis = unit(_toward(grid, x + side / 2, y + side / 2))
    spread = math.acos(min(dot(axis, a), dot(axis, b), dot(axis, c), dot(axis, d), 1.0))
    for index in range(gathered.scores):
        body = space.bodies[whole.scores[index].primitive]
        misses = _misses_bounds(sides, eye, body) and _misses_collision(sides, eye, space.nodes[body.leaf])
        whole.scores[index].off_the_ray = misses
    # What no ray of the tile meets can win only by its aim, so it must be in the cone and near the surest rival.
    surest = _surest_aim(whole, gathered, axis, parameters)
    widest = min(math.acos(parameters.min_aim_dot), math.acos(surest) + spread) + spread + _SLACK
    least_dot = math.cos(widest) if widest < math.pi and spread < math.pi / 2 else _ANY_AIM_DOT

    count = end = 0
    while end < gathered.scores:
        first = end
        matters = False
        while end < gathered.scores and whole.scores[end].actor == whole.scores[first].actor:
            score = whole.scores[end]
            matters |= _aim_dot(score, eye, axis) >= least_dot or not score.off_the_ray
            end += 1
        if not matters:
            continue
        for i in range(first, end):
            trace_to_closest(whole, gathered, whole.scores[i], parameters)  # It needs blockers outside the tile.
            tile.scores[count] = whole.scores[i]
            count += 1

    if count == 0:
        return Gathered(eye, 0, 0, 0)
    blockers = 0
    for i in range(gathered.blockers):
        tile.blockers[blockers] = whole.blockers[i]
        # A sum, since a branch here would be mispredicted.
        blockers += not _misses_collision(sides, eye, space.nodes[space.bodies[whole.blockers[i]].leaf])
    return Gathered(eye, count, blockers, 0)


@inlined
def _has_one_answer(
    tile: ResolveContext, near: Gathered, grid: RayGrid, x: int, y: int, parameters: Parameters
) -> bool:
    """Returns whether all the rays of a tile surely have the same winner.

    They do with nothing there, or with one primitive that no ray meets and that is well inside every ray's cone.
    """
    if near.scores != 1 or not tile.scores[0].off_the_ray:
        return near.scores == 0
    for right, down in ((0, 0), (0, _TILE), (_TILE, 0), (_TILE, _TILE)):
        corner = unit(_toward(grid, x + right, y + down))
        if _aim_dot(tile.scores[0], near.eye, corner) < max(parameters.min_aim_dot, 0.0) + _SLACK:
            return False
    return True


@inner
def _sweep_each_cell(
    context: ResolveContext,
    gathered: Gathered,
    grid: RayGrid,
    first: int,
    parameters: Parameters,
    picks: Table,
    hits: Table,
) -> None:
    """Does `sweep_rows` with nothing dropped for a tile, since a sphere or a touch also meets what no ray does."""
    height, width = picks.shape
    for y in range(first, min(first + BLOCK, height)):
        for x in range(width):
            index = winner_along(context, gathered, unit(_toward(grid, x + 0.5, y + 0.5)), parameters, False)
            picks[y, x] = context.scores[index].primitive if index >= 0 else -1
            hits[y, x] = context.scores[index].hit if index >= 0 else Hit.NONE.value


@compiled
def sweep_rows(
    contexts: tuple[ResolveContext, ResolveContext, ResolveContext],
    grid: RayGrid,
    first: int,
    parameters: Parameters,
    picks: Table,
    hits: Table,
) -> None:
    """Resolves the BLOCK rows of a map from row `first` on, with no incumbent.

    For each cell, it writes the winning primitive (or -1) into `picks` and its hit kind into `hits`.
    """
    whole, block, tile = contexts
    height, width = picks.shape
    gathered = gather(whole, grid.eye, parameters)
    if gathered.triggers or (parameters.sphere_radius > 0.0 and gathered.scores):
        _sweep_each_cell(whole, gathered, grid, first, parameters, picks, hits)
        return
    for start in range(0, width, BLOCK):
        in_block = _narrow(whole, gathered, block, grid, start, first, BLOCK, parameters)
        for top in range(first, min(first + BLOCK, height), _TILE):
            for left in range(start, min(start + BLOCK, width), _TILE):
                near = _narrow(block, in_block, tile, grid, left, top, _TILE, parameters)
                is_even = _has_one_answer(tile, near, grid, left, top, parameters)
                pick, hit = -1, Hit.NONE.value
                for y in range(top, min(top + _TILE, height)):
                    for x in range(left, min(left + _TILE, width)):
                        if not is_even or (x == left and y == top):
                            index = find_winner(tile, near, unit(_toward(grid, x + 0.5, y + 0.5)), parameters, False)
                            if index >= 0:
                                pick, hit = at(tile.scores, index).primitive, at(tile.scores, index).hit
                            else:
                                pick, hit = -1, Hit.NONE.value
                        picks[y, x], hits[y, x] = pick, hit
