"""Finds where the pawn can go, by trying its own moves from each place to the next cell of a lattice.

So every edge of the graph is a move that was made. A node keeps the exact place at which the first move into its cell
ended, which is how a route threads a doorway that no line of the lattice passes cleanly.
"""

import math
from typing import NamedTuple

import numpy as np

from aimscope.geometry.jit import Record, Table, compiled, inlined, inner
from aimscope.geometry.transforms import VECTOR, ZERO, Vec3
from aimscope.geometry.vectors import advance, distance, dot, load, store, sub
from aimscope.navigation.capsule import fits, sweep
from aimscope.navigation.movement import DOWN, Footing, Stride, air_speed, fly, stride, takeoff_speed
from aimscope.navigation.poses import half_height_of
from aimscope.navigation.terrain import NO_DOORS, Foothold, Swung, Terrain

CELL_CM = 25.0
TILE_CELLS = 16
CROUCH, JUMP, DROP = 1, 2, 4
"""What an edge takes, as bits."""
MOST_EDGES_OF_A_NODE = 9

NODE = np.dtype(
    [
        ("feet", VECTOR),
        ("touch", VECTOR),
        ("body", "i4"),
        ("x", "i4"),  # Its cell.
        ("y", "i4"),
        ("next", "i4"),  # One more than the next node with the same hash, or 0.
        ("first_edge", "i4"),
        ("edges", "i2"),  # -1 until it has been explored.
        ("can_stand", "i2"),
        ("doors", "i4", (2,)),  # Those that must be swung for it to have room.
    ]
)
EDGE = np.dtype([("start", "i4"), ("end", "i4"), ("takes", "i4"), ("doors", "i4", (2,)), ("steer", "f4", (2,))])
"""`steer` is the move that the player asks for: before a drop, or in the air during a jump."""

_LEVEL_CM, _SAME_LEVEL_CM = 256.0, 24.0
_MOMENT_S, _MOST_MOMENTS = 0.04, 120
_DEEPEST_DROP_CM = 10_000.0


class Lattice(NamedTuple):
    """The graph's arrays. `used` has the counts of nodes and of edges."""

    nodes: Table
    edges: Table
    buckets: Table
    used: Table
    origin: Vec3
    takes_drops: bool


@inlined
def hold_of(node: Record) -> Foothold:
    """Where the pawn rests at a node or a place."""
    return Foothold(load(node.feet), load(node.touch), node.body + 0)


@inlined
def _doors_of(node: Record) -> Swung:
    return (node.doors[0] + 0, node.doors[1] + 0)  # The sum has the width of any other number.


@inlined
def _bucket(lattice: Lattice, x: int, y: int, z: float) -> int:
    level = math.floor((z - lattice.origin[2]) / _LEVEL_CM + 0.5)
    return (x * 73_856_093 ^ y * 19_349_663 ^ level * 83_492_791) & (len(lattice.buckets) - 1)


@inner
def _node_for(terrain: Terrain, lattice: Lattice, hold: Foothold, crouched: bool, swung: Swung) -> int:
    """The node of that hold's cell and level, which is added if there is none."""
    feet, pawn = hold.feet, terrain.pawn
    x = math.floor((feet[0] - lattice.origin[0]) / CELL_CM + 0.5)
    y = math.floor((feet[1] - lattice.origin[1]) / CELL_CM + 0.5)
    if swung[0] >= 0:
        for fewer in (NO_DOORS, (swung[0], -1), (swung[1], -1)):
            if fits(terrain, feet, 2.0 * half_height_of(pawn, crouched), fewer):
                swung = fewer
                break
    can_stand = not crouched or fits(terrain, feet, 2.0 * pawn.half_height, swung)
    for z in (feet[2] - _SAME_LEVEL_CM, feet[2] + _SAME_LEVEL_CM):
        number = lattice.buckets[_bucket(lattice, x, y, z)] - 1
        while number >= 0:
            node = lattice.nodes[number]
            is_alike = node.can_stand == can_stand and _doors_of(node) == swung
            if node.x == x and node.y == y and abs(node.feet[2] - feet[2]) <= _SAME_LEVEL_CM and is_alike:
                return int(number)
            number = node.next - 1
    number, bucket = lattice.used[0], _bucket(lattice, x, y, feet[2])
    node, lattice.used[0] = lattice.nodes[number], number + 1
    store(node.feet, feet)
    store(node.touch, hold.touch)
    node.body, node.x, node.y, node.edges, node.can_stand = hold.body, x, y, -1, can_stand
    node.doors[0], node.doors[1] = swung
    node.next, lattice.buckets[bucket] = lattice.buckets[bucket], number + 1
    return int(number)


@inner
def _link(
    terrain: Terrain, lattice: Lattice, start: int, hold: Foothold, takes: int, swung: Swung, steer: Vec3
) -> None:
    """Adds an edge to the node for `hold`, if the pawn can go on from there to that node's own place."""
    crouched = takes & CROUCH != 0
    end = _node_for(terrain, lattice, hold, crouched, swung)
    goal = load(lattice.nodes[end].feet)
    if end == start:
        return
    if distance(goal, hold.feet) > 0.5:
        x, y, _ = sub(goal, hold.feet)
        last = stride(terrain, hold, 2.0 * half_height_of(terrain.pawn, crouched), (x, y, 0.0), swung)
        if last.footing == Footing.AIRBORNE or distance(goal, last.hold.feet) > 1.0:
            return
    edge, lattice.used[1] = lattice.edges[lattice.used[1]], lattice.used[1] + 1
    edge.start, edge.end, edge.takes = start, end, takes
    edge.doors[0], edge.doors[1] = swung
    edge.steer[0], edge.steer[1] = steer[0], steer[1]


@inner
def _land(
    terrain: Terrain, hold: Foothold, height: float, steer: Vec3, climb: float, swung: Swung
) -> tuple[bool, Foothold]:
    """Flies until it lands. The player steers at full speed until they have asked for all of `steer`."""
    length, is_over_ground = distance(steer, ZERO), False
    left, pace = length, air_speed(terrain.pawn) * _MOMENT_S
    for _ in range(_MOST_MOMENTS):
        if left <= 0.0 and climb <= 0.0 and not is_over_ground:
            is_over_ground = sweep(terrain, hold.feet, height, DOWN, _DEEPEST_DROP_CM, swung).reach < math.inf
            if not is_over_ground:
                break
        move = advance(ZERO, steer, min(left, pace) / length) if left > 0.0 else ZERO
        landed, hold, climb = fly(terrain, hold, height, move, climb, _MOMENT_S, swung)
        left -= pace
        if landed:
            return True, hold
    return False, hold


@inner
def _try_jumps(terrain: Terrain, lattice: Lattice, number: int, walked: Stride, move: Vec3, swung: Swung) -> None:
    """Straight at the wall that stopped a stride, or straight out from the edge that it went over."""
    pawn, hold = terrain.pawn, hold_of(lattice.nodes[number])
    height, is_a_wall = 2.0 * pawn.half_height, walked.footing == Footing.STOPPED
    if is_a_wall:
        x, y, _ = sub(ZERO, walked.obstacle.normal)
    else:
        x, y, _ = sub(hold.feet, hold.touch)
        if math.hypot(x, y) < 0.5:
            halfway = stride(terrain, hold, height, advance(ZERO, move, 0.6), swung).hold
            x, y, _ = sub(halfway.feet, halfway.touch)
    x, y = (x, y) if math.hypot(x, y) > 0.1 and dot((x, y, 0.0), move) > 0.0 else (move[0], move[1])
    way = advance(ZERO, (x, y, 0.0), 1.0 / math.hypot(x, y))
    if dot(way, move) < 0.6 * distance(move, ZERO):  # Another of the four strides faces it better.
        return
    short = 2.0 * pawn.radius + (min(walked.obstacle.reach, CELL_CM) if is_a_wall else 0.0)
    if is_a_wall:
        over = (hold.feet[0], hold.feet[1], hold.touch[2] + pawn.jump_height + 1.0)
        if sweep(terrain, over, 2.0 * pawn.radius, way, short - pawn.radius, swung).reach < math.inf:
            return
    for attempt in range(0 if is_a_wall else 1, 2):
        steer = advance(ZERO, way, pawn.jump_length + pawn.radius if attempt else short)
        landed, found = _land(terrain, hold, height, steer, takeoff_speed(pawn, hold), swung)
        if landed and (attempt or found.touch[2] > hold.touch[2] + 5.0):
            _link(terrain, lattice, number, found, JUMP, swung, steer)
            return


@inlined
def _gets_farther(found: Stride, best: Stride, move: Vec3) -> bool:
    return dot(sub(found.hold.feet, best.hold.feet), move) > 0.2 * dot(move, move)


@inner
def _go_towards(terrain: Terrain, lattice: Lattice, number: int, move: Vec3) -> None:
    """Tries it standing, then with what stopped it swung aside, then crouched."""
    node, pawn = lattice.nodes[number], terrain.pawn
    hold, crouched, swung = hold_of(node), not node.can_stand, _doors_of(node)
    best = plain = stride(terrain, hold, 2.0 * half_height_of(pawn, crouched), move, swung)
    own, tried = swung, best
    tried_crouched, tried_swung = crouched, swung
    for _ in range(3):
        obstacle = tried.obstacle
        door = terrain.door_of[obstacle.body] if obstacle.body >= 0 and len(terrain.door_starts) > 1 else -1
        is_a_tall_wall = abs(obstacle.normal[2]) < 0.01 and obstacle.point[2] < hold.feet[2] + pawn.radius + 1.0
        if tried.footing != Footing.STOPPED:
            break
        if door >= 0 and tried_swung[1] < 0:
            tried_swung = (
                (int(door), -1) if tried_swung[0] < 0 else (min(tried_swung[0], door), max(tried_swung[0], door))
            )
        elif not (tried_crouched or is_a_tall_wall) and pawn.crouched_half_height > 0.0:
            tried_crouched = True
        else:
            break
        height = 2.0 * half_height_of(pawn, tried_crouched)
        if not fits(terrain, hold.feet, height, tried_swung):
            break
        tried = stride(terrain, hold, height, move, tried_swung)
        if _gets_farther(tried, best, move):
            best, crouched, swung = tried, tried_crouched, tried_swung
    takes = CROUCH if crouched else 0
    if best.footing == Footing.AIRBORNE and lattice.takes_drops:
        landed, found = _land(terrain, best.hold, 2.0 * half_height_of(pawn, crouched), ZERO, 0.0, swung)
        if landed:
            _link(terrain, lattice, number, found, takes | DROP, swung, move)
    elif best.footing != Footing.AIRBORNE:
        _link(terrain, lattice, number, best.hold, takes, swung, move)
    if plain.footing != Footing.ARRIVED and node.can_stand and pawn.jump_height > 0.0:
        _try_jumps(terrain, lattice, number, plain, move, own)


@inner
def _explore(terrain: Terrain, lattice: Lattice, number: int) -> None:
    node = lattice.nodes[number]
    node.first_edge = lattice.used[1]
    for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        x = lattice.origin[0] + (node.x + dx) * CELL_CM - node.feet[0]
        y = lattice.origin[1] + (node.y + dy) * CELL_CM - node.feet[1]
        _go_towards(terrain, lattice, number, (x, y, 0.0))
    if node.body >= 0 and len(terrain.door_starts) > 1 and terrain.door_of[node.body] >= 0:  # A trapdoor.
        hold, swung = hold_of(node), (int(terrain.door_of[node.body]), -1)
        height = 2.0 * half_height_of(terrain.pawn, not node.can_stand)
        if fits(terrain, hold.feet, height, swung):
            landed, found = _land(terrain, hold, height, ZERO, 0.0, swung)
            if landed and found.feet[2] < hold.feet[2] - terrain.pawn.step_height:
                _link(terrain, lattice, number, found, DROP if node.can_stand else DROP | CROUCH, swung, ZERO)
    node.edges = lattice.used[1] - node.first_edge


@compiled
def flood_tile(terrain: Terrain, lattice: Lattice, starts: Table, waiting: Table, x: int, y: int) -> None:
    """Adds the `starts`, a NODE each. Then explores the `waiting` nodes, and each new one that lies in that tile.

    It stops early if the arrays are nearly full. A start gets the number of its node in `next`.
    """
    first_new = lattice.used[0]
    for i in range(len(starts)):
        starts[i].next = _node_for(terrain, lattice, hold_of(starts[i]), True, NO_DOORS)
    i = 0
    while i < len(waiting) + lattice.used[0] - first_new:
        if min(len(lattice.nodes) - lattice.used[0], len(lattice.edges) - lattice.used[1]) < MOST_EDGES_OF_A_NODE:
            return
        number = waiting[i] if i < len(waiting) else first_new + i - len(waiting)
        node = lattice.nodes[number]
        if node.edges < 0 and node.x // TILE_CELLS == x and node.y // TILE_CELLS == y:
            _explore(terrain, lattice, number)
        i += 1


@compiled
def spread(lattice: Lattice, is_open: Table, reached: Table, stack: Table, count: int) -> None:
    """Marks all that the first `count` nodes of `stack` lead to, through the doors that are open. They are marked."""
    while count:
        count -= 1
        node = lattice.nodes[stack[count]]
        for i in range(node.first_edge, node.first_edge + node.edges):
            edge = lattice.edges[i]
            if not reached[edge.end] and is_open[edge.doors[0]] and is_open[edge.doors[1]]:
                reached[edge.end], stack[count] = True, edge.end
                count += 1
