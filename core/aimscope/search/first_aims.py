"""Finds, for each place, one aim that gives a target the focus."""

from aimscope.geometry.jit import Table, compiled
from aimscope.geometry.vectors import load, store
from aimscope.navigation.poses import PoseFault, pose_fault
from aimscope.navigation.terrain import Terrain
from aimscope.search.aims import as_written, brought_in_reach, member_for, point_in_body, share, towards, turned
from aimscope.targeting.points import gather
from aimscope.targeting.ranking import winner_along
from aimscope.targeting.scores import Parameters, ResolveContext


@compiled
def find_aims(
    context: ResolveContext,
    terrain: Terrain,
    parameters: Parameters,
    members: Table,
    wanted: Table,
    places: Table,
    aims: int,
    enough: int,
) -> None:
    """Writes each place's `aim`, until `enough` have one. An aim works if one of the `wanted` primitives wins."""
    for number in range(len(places)):
        place = places[number]
        eye, nearest = load(place.eye), load(place.nearest)
        gathered = gather(context, eye, parameters.radius)
        for turn in range(aims):
            seed = number * aims + turn
            member = member_for(members, seed)
            point = (
                load(context.space.bodies[member].bounds_center)
                if turn == 0
                else point_in_body(context.space, member, seed)
            )
            forward = towards(eye, nearest if turn == 1 else brought_in_reach(point, place, parameters.radius, seed))
            if turn % 4 == 3:
                forward = turned(forward, (share(seed, 0) - 0.5) * 40.0, (share(seed, 1) - 0.5) * 40.0)
            forward = as_written(terrain.pawn, forward)[2]
            row, wins = winner_along(context, gathered, forward, parameters, False), False
            for each in wanted:
                wins |= row >= 0 and context.scores[row].primitive == each
            if wins and pose_fault(terrain, eye, forward, place.crouched) == PoseFault.NONE:
                store(place.aim, forward)
                enough -= 1
                break
        if enough == 0:
            return
