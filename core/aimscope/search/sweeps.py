"""Many resolves in one call. Each gives only the primitive that goes forward, and its hit kind."""

import math
from typing import NamedTuple

from aimscope.geometry.compiled import Record, Table, compiled, inlined, inner
from aimscope.geometry.space import Vec3
from aimscope.geometry.vectors import advance, cross, dot, load, sub, unit
from aimscope.targeting.points import BOUNDS_SIDE_SLACK_CM, gather
from aimscope.targeting.rules import apply_hysteresis, find_winner, trace_to_closest, winner_along
from aimscope.targeting.scores import TOLERANCE_CM, Arena, Gathered, Parameters

TILE = 8
"""The side of a square of cells that shares one list of what its rays could meet."""

_SLACK = 0.001


class Lens(NamedTuple):
    """The cell in column x and row y looks along `corner + across * (x + 0.5) + down * (y + 0.5)`."""

    eye: Vec3
    corner: Vec3
    across: Vec3
    down: Vec3


@compiled
def sweep_views(
    arena: Arena, eyes: Table, forwards: Table, incumbent_actor: int, parameters: Parameters, picks: Table
) -> None:
    gathered = Gathered((math.nan, math.nan, math.nan), 0, 0)
    for i in range(len(picks)):
        if load(eyes[i]) != gathered.eye:
            gathered = gather(arena, load(eyes[i]), parameters.radius)
        row = winner_along(arena, gathered, load(forwards[i]), parameters, incumbent_actor >= 0)
        if incumbent_actor >= 0:
            row = apply_hysteresis(arena.scores, gathered.scores, row, incumbent_actor, parameters)[1]
        picks[i] = arena.scores[row].primitive if row >= 0 else -1


@inlined
def _toward(lens: Lens, x: float, y: float) -> Vec3:
    return advance(advance(lens.corner, lens.across, x), lens.down, y)


@inlined
def _behind(normal: Vec3, offset: Vec3, extent: Vec3) -> bool:
    return dot(normal, offset) + dot((abs(normal[0]), abs(normal[1]), abs(normal[2])), extent) < 0.0


@inlined
def _misses(sides: tuple[Vec3, Vec3, Vec3, Vec3], offset: Vec3, extent: Vec3) -> bool:
    """Whether a box lies wholly outside one side of a pyramid from the eye."""
    return (
        _behind(sides[0], offset, extent)
        or _behind(sides[1], offset, extent)
        or _behind(sides[2], offset, extent)
        or _behind(sides[3], offset, extent)
    )


@inlined
def _misses_collision(sides: tuple[Vec3, Vec3, Vec3, Vec3], eye: Vec3, box: Table) -> bool:
    half = ((box[3] - box[0]) / 2, (box[4] - box[1]) / 2, (box[5] - box[2]) / 2)
    return _misses(sides, sub(advance(load(box), half, 1.0), eye), half)


@inlined
def _misses_bounds(sides: tuple[Vec3, Vec3, Vec3, Vec3], eye: Vec3, body: Record) -> bool:
    extent = advance(load(body.bounds_extent), (1.0, 1.0, 1.0), BOUNDS_SIDE_SLACK_CM + _SLACK)
    return _misses(sides, sub(load(body.bounds_center), eye), extent)


@inner
def _narrow(
    whole: Arena, gathered: Gathered, tile: Arena, lens: Lens, x: int, y: int, parameters: Parameters
) -> Gathered:
    """Copies into `tile` all that could matter to a ray of the tile whose top left cell is given."""
    space, eye = whole.space, gathered.eye
    a, b = unit(_toward(lens, x, y)), unit(_toward(lens, x + TILE, y))
    c, d = unit(_toward(lens, x + TILE, y + TILE)), unit(_toward(lens, x, y + TILE))
    sides = (cross(b, a), cross(c, b), cross(d, c), cross(a, d))
    axis = unit(_toward(lens, x + TILE / 2, y + TILE / 2))
    spread = math.acos(min(dot(axis, a), dot(axis, b), dot(axis, c), dot(axis, d), 1.0))
    widest = math.acos(parameters.min_aim_dot) + spread + _SLACK
    least_dot = math.cos(widest) if widest < math.pi and spread < math.pi / 2 else -2.0

    count, end = 0, 0
    while end < gathered.scores:
        first, matters = end, False
        while end < gathered.scores and whole.scores[end].actor == whole.scores[first].actor:
            score = whole.scores[end]
            body = space.bodies[score.primitive]
            score.off_the_ray = _misses_bounds(sides, eye, body) and _misses_collision(
                sides, eye, space.nodes[body.leaf]
            )
            in_cone = dot(axis, sub(load(score.closest), eye)) >= least_dot * score.closest_reach
            if in_cone and score.closest_reach > TOLERANCE_CM:
                trace_to_closest(whole, gathered, score, parameters.radius)  # It needs blockers outside the tile.
            matters |= in_cone or not score.off_the_ray
            end += 1
        for i in range(first, end if matters else first):
            tile.scores[count] = whole.scores[i]
            count += 1

    blockers = 0
    for i in range(gathered.blockers if count else 0):
        tile.blockers[blockers] = whole.blockers[i]
        blockers += not _misses_collision(sides, eye, space.nodes[space.bodies[whole.blockers[i]].leaf])
    return Gathered(eye, count, blockers)


@compiled
def sweep_rows(
    whole: Arena, tile: Arena, lens: Lens, first: int, end: int, parameters: Parameters, picks: Table, hits: Table
) -> None:
    """Fills those rows of a map, with no incumbent."""
    gathered, width = gather(whole, lens.eye, parameters.radius), picks.shape[1]
    for top in range(first, end, TILE):
        for left in range(0, width, TILE):
            near = _narrow(whole, gathered, tile, lens, left, top, parameters)
            for y in range(top, min(top + TILE, end)):
                for x in range(left, min(left + TILE, width)):
                    row = -1
                    if near.scores:
                        row = find_winner(tile, near, unit(_toward(lens, x + 0.5, y + 0.5)), parameters, False)
                    picks[y, x] = tile.scores[row].primitive if row >= 0 else -1
                    hits[y, x] = tile.scores[row].hit if row >= 0 else 0
