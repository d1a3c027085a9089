"""The finding `trap`: a small place that the player can get into, and not out of."""

import math
from dataclasses import replace

import numpy as np

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import Finding
from aimscope.checks.steps import SetOpen
from aimscope.game.explain.phrases import first_few, gap_lines
from aimscope.game.pawn.camera import camera_on
from aimscope.game.pawn.flood import JUMP
from aimscope.game.pawn.streamed import streamed_parts
from aimscope.game.routes.places import PLACE
from aimscope.game.routes.reach_map import Leg, legs_along, with_last_fall_one_way
from aimscope.game.routes.routes import Routes, doors_on
from aimscope.game.routes.traps import Trap
from aimscope.game.routes.ways_out import way_out_remark
from aimscope.geometry.transforms import Floats, Pose, Stance, Vec3, as_vec3, look_at

_STEEPEST_VIEW_DEGREES = 55.0


def point_words(point: Vec3 | Floats) -> str:
    """Returns a point in whole centimetres, as in "400, -50, 0"."""
    x, y, z = point
    return f"{x:z.0f}, {y:z.0f}, {z:z.0f}"


def view_over(routes: Routes, edge: np.void) -> Pose:
    """Returns the view of a player who is about to take the jump or the drop of an EDGE, and looks where it ends."""
    player = routes.world.scene.player
    start, end = routes.graph.nodes[[edge["start"], edge["end"]]]
    stance = Stance.STANDING if start["can_stand"] else Stance.CROUCHED
    eye = camera_on(player, as_vec3(start["feet"]), (0.0, 0.0, 0.0), stance).location
    pitch, _, _ = look_at(eye, as_vec3(end["feet"]))
    x, y, _ = end["feet"] - start["feet"]
    pitch = min(max(pitch, -_STEEPEST_VIEW_DEGREES, player.pawn.lowest_pitch), player.pawn.highest_pitch)
    rotation = (round(pitch, 2), round(math.degrees(math.atan2(y, x)), 2), 0.0)
    view = camera_on(player, as_vec3(start["feet"]), rotation, stance)
    return view._replace(location=as_vec3(np.round(view.location, 1)))


def _way_in(routes: Routes, trap: Trap) -> np.ndarray:
    """Returns the EDGEs of the easiest route into a trap. The last is the jump or the drop."""
    regions = routes.access.regions
    is_inside = regions.marks(trap.regions)
    edges = routes.graph.edges
    entering = edges[routes.access.reached[edges["start"]] & ~is_inside[edges["start"]] & is_inside[edges["end"]]]
    entering = entering[routes.access.is_movable[entering["doors"]].all(axis=1)]
    drops = entering[entering["takes"] & JUMP == 0]
    entering = drops if len(drops) else entering
    brinks = np.zeros(len(entering), PLACE)
    brinks["node"] = entering["start"]
    _, tree, costs = routes.easiest(brinks, routes.access)
    last = int(costs.argmin())
    return np.concatenate([routes.edges_to(tree, int(entering["start"][last])), entering[last : last + 1]])


def _floor_of(routes: Routes, inside: np.ndarray, way_in: np.ndarray) -> str | None:
    """Returns the actor under most of the NODEs `inside`; over a stand-in floor, the last one on the way in."""
    bodies = inside["body"][inside["body"] >= 0]
    if not len(bodies):
        on_the_way = routes.graph.nodes["body"][way_in["start"]]
        bodies = on_the_way[on_the_way >= 0][-1:]
    return routes.world.primitive_ref(int(np.bincount(bodies).argmax())).actor if len(bodies) else None


def _finding(routes: Routes, trap: Trap) -> Finding | None:
    """Returns the finding of one trap, or None if no actor has a part in it."""
    nodes = routes.graph.nodes
    inside = nodes[routes.access.regions.marks(trap.regions)]
    way_in = _way_in(routes, trap)
    floor = _floor_of(routes, inside, way_in)
    if floor is None:
        return None
    last = way_in[-1]
    depth = nodes["touch"][last["start"], 2] - nodes["touch"][last["end"], 2]
    deed = "jump" if last["takes"] & JUMP else f"drop {depth:.0f} cm"
    area = f"{trap.area_m2:.0f}" if trap.area_m2 >= 1 else "less than 1"
    where = f"the floor around {point_words(np.median(inside['feet'], axis=0))}"
    problem = f"The player can {deed} onto {area} m² of {floor}, and no route leads out: it is {where}."
    problem += way_out_remark(routes, inside["feet"])
    gaps = [(floor, gap._replace(primitive=None)) for gap in routes.world.actor(floor).every_gap()]
    return Finding(
        Code.TRAP,
        floor,
        (),
        problem,
        view_over(routes, last),
        unknown=tuple(gap_lines(dict.fromkeys(pair for pair in gaps if pair[1].changes_answers))),
        cause=where,
        streamed=streamed_parts(routes.world.scene, [floor]),
        doors=tuple(SetOpen(door.primitive_ref.name, door.opens) for door in routes.doors.at(doors_on(way_in[-1:]))),
        route=with_last_fall_one_way([Leg(as_vec3(nodes["feet"][way_in["start"][0]])), *legs_along(routes, way_in)]),
    )


def trap_findings(routes: Routes, traps: list[Trap]) -> list[Finding]:
    """Returns a finding for each actor that is the floor of some of the traps. It shows the largest of them."""
    by_floor: dict[str, list[Finding]] = {}
    for trap in sorted(traps, key=lambda trap: -trap.area_m2):
        if finding := _finding(routes, trap):
            by_floor.setdefault(finding.actor, []).append(finding)
    found = []
    for first, *others in by_floor.values():
        more = f" The same goes for {first_few([other.cause for other in others], separator='; ')}." if others else ""
        found.append(replace(first, problem=first.problem + more))
    return found
