"""Finds where the pawn can go, by trying its own moves from each place to the next cell of a lattice.

So every edge of the graph is a move that was made. A node keeps the exact place at which the first move into its cell
ended, which is how a route threads a doorway that no line of the lattice passes cleanly.
"""

import math
from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.arc import arc_length, takeoff_speed
from aimscope.game.pawn.capsule import fits, sweep
from aimscope.game.pawn.jumps import DEEPEST_ARC_CM, edge_ends, land, next_landing
from aimscope.game.pawn.movement import Footing, Stride, has_room_to_stand, stride
from aimscope.game.pawn.poses import half_height_of
from aimscope.game.pawn.terrain import NO_DOORS, Foothold, MovedDoors, Terrain
from aimscope.geometry.jit.decorators import Record, Table, compiled, inlined, inner
from aimscope.geometry.transforms import VECTOR, ZERO, Vec3
from aimscope.geometry.vectors import advance, distance, dot, load, store, sub

CELL_CM = 25.0
TILE_CELLS = 16
CROUCH, JUMP, DROP = 1, 2, 4
"""What an edge takes, as bits."""
_MOST_LANDINGS = 3
"""Along one line. Any farther ones can be jumped to from these."""
_FAN_TURNS, _FAN_TURN_RADIANS = 11, math.radians(7.5)
"""Where an edge ends, jumps are also tried in this many directions to that side."""
MOST_EDGES_OF_A_NODE = 4 * (3 + (1 + 2 * _FAN_TURNS) * _MOST_LANDINGS) + 1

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
        ("doors", "i4", (2,)),  # The doors that must be at their other end for it to have room.
    ]
)
EDGE = np.dtype([("start", "i4"), ("end", "i4"), ("takes", "i4"), ("doors", "i4", (2,)), ("steer", "f4", (2,))])
"""`steer` is the stride before a drop, or the way from a jump's start to the point that the player steers for."""

_LEVEL_CM, _SAME_LEVEL_CM = 256.0, 24.0
_AT_THE_NODE_CM, _NEAR_THE_NODE_CM = 0.5, 1.0
"""A move that ends farther than the first from its node needs a last stride, which must end within the second."""
_FACING_COSINE = 0.6
_LOWEST_LEDGE_CM = 5.0
"""A short jump at a wall counts only if it gains more height than this, or gets past the wall."""
_SAME_LANDING_CM = 70.0
_NO_LANDING = (math.inf, math.inf, math.inf)
_LEAST_GAIN = 0.2
"""Crouching or moving a door is worth it if it adds this share of the move."""
_MOST_RETRIES = 3
"""A stride is tried again with one door moved, with two, and crouched."""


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
    """Returns the Foothold that one NODE or PLACE records."""
    return Foothold(load(node.feet), load(node.touch), node.body + 0)


@inlined
def _doors_of(node: Record) -> MovedDoors:
    """Returns the doors that must be at their other end for a node to have room."""
    return (node.doors[0] + 0, node.doors[1] + 0)  # The sum has the width of any other integer.


@inlined
def _bucket(lattice: Lattice, x: int, y: int, z: float) -> int:
    """Returns the index in the hash table for the cell (x, y) at height `z`."""
    level = math.floor((z - lattice.origin[2]) / _LEVEL_CM + 0.5)
    return (x * 73_856_093 ^ y * 19_349_663 ^ level * 83_492_791) & (len(lattice.buckets) - 1)


@inner
def _node_for(terrain: Terrain, lattice: Lattice, hold: Foothold, crouched: bool, moved_doors: MovedDoors) -> int:
    """Returns the index of the node for a hold's cell, level, headroom and doors, and adds one if there is none."""
    feet = hold.feet
    pawn = terrain.pawn
    x = math.floor((feet[0] - lattice.origin[0]) / CELL_CM + 0.5)
    y = math.floor((feet[1] - lattice.origin[1]) / CELL_CM + 0.5)
    if moved_doors[0] >= 0:
        for fewer in (NO_DOORS, (moved_doors[0], -1), (moved_doors[1], -1)):
            if fits(terrain, feet, 2.0 * half_height_of(pawn, crouched), fewer):
                moved_doors = fewer
                break
    can_stand = not crouched or has_room_to_stand(terrain, hold, moved_doors)
    for z in (feet[2] - _SAME_LEVEL_CM, feet[2] + _SAME_LEVEL_CM):
        index = lattice.buckets[_bucket(lattice, x, y, z)] - 1
        while index >= 0:
            node = lattice.nodes[index]
            is_alike = node.can_stand == can_stand and _doors_of(node) == moved_doors
            if node.x == x and node.y == y and abs(node.feet[2] - feet[2]) <= _SAME_LEVEL_CM and is_alike:
                return int(index)
            index = node.next - 1
    index = lattice.used[0]
    lattice.used[0] += 1
    node = lattice.nodes[index]
    store(node.feet, feet)
    store(node.touch, hold.touch)
    node.body = hold.body
    node.x, node.y = x, y
    node.edges = -1
    node.can_stand = can_stand
    node.doors[0], node.doors[1] = moved_doors
    bucket = _bucket(lattice, x, y, feet[2])
    node.next = lattice.buckets[bucket]
    lattice.buckets[bucket] = index + 1
    return int(index)


@inner
def _link(
    terrain: Terrain, lattice: Lattice, start: int, hold: Foothold, takes: int, moved_doors: MovedDoors, steer: Vec3
) -> None:
    """Adds an edge from node `start` to the node for `hold`, if the pawn can go on to that node's own place."""
    crouched = takes & CROUCH != 0
    end = _node_for(terrain, lattice, hold, crouched, moved_doors)
    node_feet = load(lattice.nodes[end].feet)
    if end == start:
        return
    if distance(node_feet, hold.feet) > _AT_THE_NODE_CM:
        x, y, _ = sub(node_feet, hold.feet)
        last = stride(terrain, hold, 2.0 * half_height_of(terrain.pawn, crouched), (x, y, 0.0), moved_doors)
        if last.footing == Footing.AIRBORNE or distance(node_feet, last.hold.feet) > _NEAR_THE_NODE_CM:
            return
    edge = lattice.edges[lattice.used[1]]
    lattice.used[1] += 1
    edge.start, edge.end = start, end
    edge.takes = takes
    edge.doors[0], edge.doors[1] = moved_doors
    edge.steer[0], edge.steer[1] = steer[0], steer[1]


@inlined
def _jump_direction(terrain: Terrain, hold: Foothold, walked: Stride, move: Vec3, moved_doors: MovedDoors) -> Vec3:
    """Returns the level unit vector straight at the wall that stopped a stride, or out from the edge it crossed."""
    if walked.footing == Footing.STOPPED:
        x, y, _ = sub(ZERO, walked.obstacle.normal)
    else:
        x, y, _ = sub(hold.feet, hold.touch)
        if math.hypot(x, y) < 0.5:  # It is not on the edge yet, and so cannot tell how the edge runs.
            height = 2.0 * terrain.pawn.half_height
            halfway = stride(terrain, hold, height, advance(ZERO, move, 0.6), moved_doors).hold
            x, y, _ = sub(halfway.feet, halfway.touch)
    leads_onward = math.hypot(x, y) > 0.1 and dot((x, y, 0.0), move) > 0.0
    if not leads_onward:
        x, y = move[0], move[1]
    return advance(ZERO, (x, y, 0.0), 1.0 / math.hypot(x, y))


@inner
def _jump(terrain: Terrain, node: Record, steer: Vec3) -> tuple[bool, Foothold]:
    """Jumps from a node towards the point `steer` away, and returns whether the pawn landed, and where."""
    hold = hold_of(node)
    return land(
        terrain, hold, 2.0 * terrain.pawn.half_height, steer, takeoff_speed(terrain.pawn, hold), _doors_of(node)
    )


@inner
def _try_landings(terrain: Terrain, lattice: Lattice, index: int, way: Vec3, known: Vec3) -> Vec3:
    """Adds the edges for jumps from a node to the floors along `way` that nothing nearer leads to.

    It leaves out the floor at `known`, which a jump has got to already, and returns the last such point on this line.
    """
    node = lattice.nodes[index]
    hold = hold_of(node)
    gone, level = 0.0, hold.touch[2]
    last = _NO_LANDING
    for _ in range(_MOST_LANDINGS):
        gone, level = next_landing(terrain, hold, way, gone, level)
        if gone == math.inf:
            break
        steer = advance(ZERO, way, gone)
        aim = (hold.feet[0] + steer[0], hold.feet[1] + steer[1], level)
        if distance(aim, known) < _SAME_LANDING_CM and abs(level - known[2]) < _LOWEST_LEDGE_CM:
            last = aim
            continue
        landed, found = _jump(terrain, node, steer)
        if landed:
            edges_before = lattice.used[1]
            _link(terrain, lattice, index, found, JUMP, _doors_of(node), steer)
            is_on_it = distance(found.touch, aim) < _SAME_LANDING_CM and abs(level - found.touch[2]) < _LOWEST_LEDGE_CM
            if is_on_it and lattice.used[1] > edges_before:
                last = aim
    return last


@inlined
def _try_fans(terrain: Terrain, lattice: Lattice, index: int, way: Vec3, known: Vec3) -> None:
    """Adds the edges for slanting jumps from a node on an edge that faces `way`, to each side on which the edge ends.

    Elsewhere the player can walk along the edge, and jump straight.
    """
    hold = hold_of(lattice.nodes[index])
    for side in (-1.0, 1.0):
        aside = (-side * way[1], side * way[0], 0.0)
        if not edge_ends(terrain, hold, way, aside, CELL_CM):
            continue
        last = known
        for turn in range(1, _FAN_TURNS + 1):
            angle = turn * _FAN_TURN_RADIANS
            slanting = advance(advance(ZERO, way, math.cos(angle)), aside, math.sin(angle))
            last = _try_landings(terrain, lattice, index, slanting, last)


@inlined
def _needs_a_long_jump(terrain: Terrain, lattice: Lattice, index: int, way: Vec3, to_the_wall: float) -> bool:
    """Adds the edge for a short jump onto or over the wall along `way`, and returns whether a long one may do more.

    It may not if the wall is too high, or if the pawn got onto it and can jump on from there.
    """
    pawn = terrain.pawn
    node = lattice.nodes[index]
    hold = hold_of(node)
    length = 2.0 * pawn.radius + min(to_the_wall, CELL_CM)
    over = (hold.feet[0], hold.feet[1], hold.touch[2] + pawn.jump_height + 1.0)
    if sweep(terrain, over, 2.0 * pawn.radius, way, length - pawn.radius, _doors_of(node)).reach < math.inf:
        return False
    steer = advance(ZERO, way, length)
    landed, found = _jump(terrain, node, steer)
    is_higher = found.touch[2] > hold.touch[2] + _LOWEST_LEDGE_CM
    is_past = dot(sub(found.feet, hold.feet), way) > length - 1.0
    if landed and (is_higher or is_past):
        _link(terrain, lattice, index, found, JUMP, _doors_of(node), steer)
    return not (landed and is_higher)


@inner
def _try_jumps(terrain: Terrain, lattice: Lattice, index: int, walked: Stride, move: Vec3) -> None:
    """Adds the edges for the jumps from a node, where the stride `walked` met a wall or went over an edge.

    They are the short one onto a wall, the longest one, and those to the floors that the longest would miss.
    """
    pawn = terrain.pawn
    node = lattice.nodes[index]
    way = _jump_direction(terrain, hold_of(node), walked, move, _doors_of(node))
    if dot(way, move) < _FACING_COSINE * distance(move, ZERO):  # Another of the four strides faces it better.
        return
    is_a_wall = walked.footing == Footing.STOPPED
    if is_a_wall and not _needs_a_long_jump(terrain, lattice, index, way, walked.obstacle.reach):
        return
    steer = advance(ZERO, way, arc_length(pawn, -DEEPEST_ARC_CM) - 2.0 * pawn.radius)
    landed, found = _jump(terrain, node, steer)
    if landed:
        _link(terrain, lattice, index, found, JUMP, _doors_of(node), steer)
    known = _try_landings(terrain, lattice, index, way, _NO_LANDING)
    if not is_a_wall:
        _try_fans(terrain, lattice, index, way, known)


@inlined
def _gets_farther(found: Stride, best: Stride, move: Vec3) -> bool:
    """Returns whether `found` ends clearly farther along `move` than `best`."""
    return dot(sub(found.hold.feet, best.hold.feet), move) > _LEAST_GAIN * dot(move, move)


@inlined
def _door_of(terrain: Terrain, primitive: int) -> int:
    """Returns the door that a primitive moves with, or -1. The slot may be NO_BODY or STAND_IN_FLOOR."""
    if primitive >= 0 and len(terrain.door_starts) > 1:
        return int(terrain.door_of[primitive] + 0)
    return -1


@inlined
def _with_door(moved_doors: MovedDoors, door: int) -> MovedDoors:
    """Returns the doors, of which there is at most one, with `door` added in ascending order."""
    if moved_doors[0] < 0:
        return (door, -1)
    return (min(moved_doors[0], door), max(moved_doors[0], door))


@inlined
def _best_stride(terrain: Terrain, node: Record, plain: Stride, move: Vec3) -> tuple[Stride, bool, MovedDoors]:
    """Tries a stopped stride again, with the doors in its way moved and then crouched.

    Returns the stride that got farthest, whether it was crouched, and the doors that it needed moved.
    """
    pawn = terrain.pawn
    hold = hold_of(node)
    best = tried = plain
    crouched = tried_crouched = not node.can_stand
    moved_doors = tried_doors = _doors_of(node)
    for _ in range(_MOST_RETRIES):
        if tried.footing != Footing.STOPPED:
            break
        obstacle = tried.obstacle
        door = _door_of(terrain, obstacle.body)
        is_a_tall_wall = abs(obstacle.normal[2]) < 0.01 and obstacle.point[2] < hold.feet[2] + pawn.radius + 1.0
        if door >= 0 and tried_doors[1] < 0:
            tried_doors = _with_door(tried_doors, door)
        elif not (tried_crouched or is_a_tall_wall) and pawn.crouched_half_height > 0.0:
            tried_crouched = True
        else:
            break
        height = 2.0 * half_height_of(pawn, tried_crouched)
        if not fits(terrain, hold.feet, height, tried_doors):
            break
        tried = stride(terrain, hold, height, move, tried_doors)
        if _gets_farther(tried, best, move):
            best, crouched, moved_doors = tried, tried_crouched, tried_doors
    return best, crouched, moved_doors


@inner
def _go_towards(terrain: Terrain, lattice: Lattice, index: int, move: Vec3) -> None:
    """Adds the edges from a node towards one neighbouring cell: the best walk or drop, and perhaps some jumps."""
    node = lattice.nodes[index]
    pawn = terrain.pawn
    own_doors = _doors_of(node)
    plain = stride(terrain, hold_of(node), 2.0 * half_height_of(pawn, not node.can_stand), move, own_doors)
    best, crouched, moved_doors = _best_stride(terrain, node, plain, move)
    takes = CROUCH if crouched else 0
    if best.footing != Footing.AIRBORNE:
        _link(terrain, lattice, index, best.hold, takes, moved_doors, move)
    elif crouched:
        # The crouched pawn stops at a ledge. It may have room to stand up on the way there.
        shorter = advance(ZERO, move, 0.5)
        halfway = stride(terrain, hold_of(node), 2.0 * half_height_of(pawn, True), shorter, moved_doors)
        if halfway.footing != Footing.AIRBORNE:
            _link(terrain, lattice, index, halfway.hold, takes, moved_doors, shorter)
    elif lattice.takes_drops:
        landed, found = land(terrain, best.hold, 2.0 * pawn.half_height, ZERO, 0.0, moved_doors)
        if landed:
            _link(terrain, lattice, index, found, DROP, moved_doors, move)
    if plain.footing != Footing.ARRIVED and node.can_stand and pawn.jump_height > 0.0:
        _try_jumps(terrain, lattice, index, plain, move)


@inlined
def _try_trapdoor(terrain: Terrain, lattice: Lattice, index: int) -> None:
    """Adds the edge for a drop through the door that a node stands on, if it stands on one."""
    node = lattice.nodes[index]
    hold = hold_of(node)
    door = _door_of(terrain, hold.body)
    if door < 0:
        return
    moved_doors = (door, -1)
    height = 2.0 * half_height_of(terrain.pawn, not node.can_stand)
    if fits(terrain, hold.feet, height, moved_doors):
        landed, found = land(terrain, hold, height, ZERO, 0.0, moved_doors)
        if landed and found.feet[2] < hold.feet[2] - terrain.pawn.step_height:
            takes = DROP if node.can_stand else DROP | CROUCH
            _link(terrain, lattice, index, found, takes, moved_doors, ZERO)


@inner
def _explore(terrain: Terrain, lattice: Lattice, index: int) -> None:
    """Adds all the edges that leave one node, with the new nodes that they lead to."""
    node = lattice.nodes[index]
    node.first_edge = lattice.used[1]
    for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        x = lattice.origin[0] + (node.x + dx) * CELL_CM - node.feet[0]
        y = lattice.origin[1] + (node.y + dy) * CELL_CM - node.feet[1]
        _go_towards(terrain, lattice, index, (x, y, 0.0))
    _try_trapdoor(terrain, lattice, index)
    node.edges = lattice.used[1] - node.first_edge


@compiled
def flood_tile(terrain: Terrain, lattice: Lattice, starts: Table, waiting: Table, x: int, y: int) -> None:
    """Grows the graph within the tile (x, y): adds the `starts`, then explores the `waiting` nodes and each new one.

    Each start is a NODE, and gets the index of its node in `next`. It stops early if the arrays are nearly full.
    """
    first_new = lattice.used[0]
    for i in range(len(starts)):
        starts[i].next = _node_for(terrain, lattice, hold_of(starts[i]), True, NO_DOORS)
    i = 0
    while i < len(waiting) + lattice.used[0] - first_new:
        if min(len(lattice.nodes) - lattice.used[0], len(lattice.edges) - lattice.used[1]) < MOST_EDGES_OF_A_NODE:
            return
        index = waiting[i] if i < len(waiting) else first_new + i - len(waiting)
        node = lattice.nodes[index]
        if node.edges < 0 and node.x // TILE_CELLS == x and node.y // TILE_CELLS == y:
            _explore(terrain, lattice, index)
        i += 1


@compiled
def spread(lattice: Lattice, is_open: Table, reached: Table, stack: Table, count: int) -> None:
    """Marks in `reached` every node that the first `count` nodes of `stack` lead to, through doors that are open.

    Those first nodes must be marked already. `stack` is overwritten.
    """
    while count:
        count -= 1
        node = lattice.nodes[stack[count]]
        for i in range(node.first_edge, node.first_edge + node.edges):
            edge = lattice.edges[i]
            if not reached[edge.end] and is_open[edge.doors[0]] and is_open[edge.doors[1]]:
                reached[edge.end] = True
                stack[count] = edge.end
                count += 1
