"""What is to be got, and the places from which it is."""

from typing import NamedTuple

import numpy as np

from aimscope.gameplay.capability_selection import focus_number
from aimscope.geometry.transforms import ZERO, Floats, Ints, Pose, Stance, as_vec3, look_at
from aimscope.navigation.flood import CELL_CM, NODE
from aimscope.navigation.ground import terrain_of
from aimscope.navigation.terrain import Terrain
from aimscope.scene.actors import Name
from aimscope.scene.settings import Settings
from aimscope.scene.world.flags import GATHERED
from aimscope.scene.world.world import World
from aimscope.search.first_aims import find_aims
from aimscope.search.places import MOST_PLACES_OF_A_NODE, PLACE, find_footholds, find_places
from aimscope.targeting.scores import Parameters, ResolveContext

FARTHEST_CM = 600.0
"""However long the player's reach, places are looked for only this far to the side."""
_CLOSE_CM = 95.0
_MOST_NODES = 2500
"""Around a very large target, only so many are tried."""


class Goal(NamedTuple):
    """An actor, or one target mesh with its children."""

    name: Name
    members: Ints
    """The rows to aim at."""
    wanted: Ints
    """The rows whose win gives it the focus."""


def goal_for(world: World, name: Name) -> Goal:
    """It has no members if it is not in the world."""
    own = world.numbers(name.actor) if world.holds(name.actor) else range(0)
    focus = {row: focus_number(world, row) for row in own}
    members, wanted = list(own), [row for row in own if focus[row] >= 0]
    if name.primitive is not None and own:
        mesh = world.parts(name)[0].row
        wanted = [row for row in wanted if mesh in (row, focus[row])]
        # Its parent answers for it too, but is part of it only where it has no collision of its own.
        stands_alone = world.has_flag(mesh, GATHERED)
        members = [mesh, *(row for row in wanted if row > mesh or (row < mesh and not stands_alone))]
    return Goal(name, np.array(members, np.int64), np.array(wanted, np.int64))


def box_of(world: World, rows: Ints) -> tuple[Floats, Floats]:
    """The low and the high corner around the collision and the bounds of those primitives."""
    bodies = world.space.bodies[rows]
    boxes, center, extent = world.space.nodes[bodies["leaf"]], bodies["bounds_center"], bodies["bounds_extent"]
    return np.minimum(boxes[:, :3], center - extent).min(axis=0), np.maximum(boxes[:, 3:], center + extent).max(axis=0)


def feet_box(world: World, goal: Goal, reach: float) -> tuple[Floats, Floats]:
    """Where the feet may be for the camera to be within `reach` of the goal."""
    (low, high), pawn = box_of(world, goal.members), world.scene.player.pawn
    x, y, z = pawn.camera_offset
    aside = min(reach, FARTHEST_CM) + float(np.hypot(x, y)) + CELL_CM
    below, above = reach + pawn.half_height + z, reach - pawn.half_height_when(True) - z
    return low - np.array([aside, aside, below]), high + np.array([aside, aside, above])


def view_of(place: np.void) -> Pose:
    """The pose at a PLACE, along its aim or else at its target."""
    eye = as_vec3(place["eye"])
    pitch, yaw, _ = (
        look_at(ZERO, as_vec3(place["aim"])) if place["aim"].any() else look_at(eye, as_vec3(place["nearest"]))
    )
    return Pose(eye, (round(pitch, 2), round(yaw, 2), 0.0), Stance.CROUCHED if place["crouched"] else Stance.STANDING)


def places_at(
    terrain: Terrain, members: Ints, nodes: np.ndarray, picked: Ints, reach: float, *, fine: bool, every: int = 1
) -> np.ndarray:
    """The PLACEs of those nodes, standing and then crouched. With `every`, only one node in that many counts."""
    share = len(picked) // (every * _MOST_NODES) + 1
    picked, bodies = picked[::share], terrain.space.bodies[members]
    low, high = (bodies["bounds_center"] + side * bodies["bounds_extent"] for side in (-1, 1))
    feet = nodes["feet"][picked, :2]
    # Close to it, a few centimetres decide whether sight is tested, so no node is left out there.
    is_close = np.linalg.norm(feet - np.clip(feet, low.min(axis=0)[:2], high.max(axis=0)[:2]), axis=1) <= _CLOSE_CM
    turn = np.arange(len(picked))
    stances = [(False, picked[is_close | (turn % every == 0)])]
    if terrain.pawn.crouched_half_height:
        is_its_turn = turn % (1 if every == 1 else 4 * every + 1) == 0
        stances.append((True, picked[is_close | is_its_turn | (nodes["can_stand"][picked] == 0)]))
    found = []
    for crouched, chosen in stances:
        room = np.empty(len(chosen) * MOST_PLACES_OF_A_NODE + 1, PLACE)
        found.append(
            room[
                : find_places(terrain, members, nodes, np.ascontiguousarray(chosen), crouched, fine, float(reach), room)
            ]
        )
    return np.concatenate(found, dtype=PLACE)


class Aimer:
    """Finds the places that give a goal the focus, in a World as it is at each call. Each thread needs its own."""

    def __init__(self, world: World, settings: Settings) -> None:
        self.world, self.radius, self.terrain = world, settings.radius_cm, terrain_of(world)
        self._context, self._parameters = ResolveContext.of(world), Parameters.of(settings)

    def footholds_near(self, goal: Goal) -> np.ndarray:
        """NODEs around it, whether or not a route leads to them."""
        low, high = feet_box(self.world, goal, self.radius)
        step = max(CELL_CM * 0.6, float(np.sqrt(np.prod((high - low)[:2]) / _MOST_NODES)))
        nodes = np.zeros(4 * _MOST_NODES, NODE)
        return nodes[: find_footholds(self.terrain, as_vec3(low), as_vec3(high), step, nodes)]

    def places(
        self, goal: Goal, nodes: np.ndarray, picked: Ints, *, fine: bool = False, enough: int = -1
    ) -> np.ndarray:
        """The PLACEs at those nodes that give it the focus, each with its aim. It stops once it has `enough`."""
        if not len(goal.wanted):
            return np.empty(0, PLACE)
        places = places_at(self.terrain, goal.members, nodes, picked, self.radius, fine=fine)
        find_aims(
            self._context, self.terrain, self._parameters, goal.members, goal.wanted, places, 24 if fine else 8, enough
        )
        return places[places["aim"].any(axis=1)]
