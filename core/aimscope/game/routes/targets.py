"""Targets, which are the things to be got, and the places from which the pawn gets them."""

import threading
from typing import NamedTuple

import numpy as np

from aimscope.game.gameplay.capability_selection import focus_slot
from aimscope.game.pawn.flood import CELL_CM, NODE
from aimscope.game.pawn.ground import terrain_of
from aimscope.game.pawn.terrain import Terrain
from aimscope.game.routes.grading import Grade, grade_places
from aimscope.game.routes.places import MOST_PLACES_OF_A_NODE, PLACE, find_footholds, find_places
from aimscope.game.targeting.aims import find_aims
from aimscope.game.targeting.scores import Parameters, ResolveContext
from aimscope.geometry.overlap import near_sphere
from aimscope.geometry.transforms import ZERO, Floats, Ints, Pose, Stance, Vec3, as_vec3, look_at
from aimscope.scene.actors import Geometry, Name
from aimscope.scene.definitions.capability_types import MOVER_TYPES
from aimscope.scene.pawn import Pawn
from aimscope.scene.settings import Settings
from aimscope.scene.world.flags import BLOCKS_PAWN, BLOCKS_SIGHT, GATHERED
from aimscope.scene.world.world import World

FARTHEST_CM = 600.0
"""However long the player's reach, places are looked for only this far to the side."""
COMFORTABLE_CM = 110.0
"""From this distance a player would look at a target. The views that are shown are picked near it."""
CROUCHED_VIEW_CM = 100
"""A crouched view counts as this much farther from the comfortable distance."""
_CLOSE_CM = 95.0
_MOST_NODES = 2500
"""Around a very large target, only so many are tried."""
_MOST_FOOTHOLDS = 4 * _MOST_NODES
_FINEST_FOOTHOLD_STEP_CM = CELL_CM * 0.6
_AIMS_FROM_A_PLACE = 8
_AIMS_FROM_A_FINE_PLACE = 24
_PLACES_TO_CHOOSE_FROM = 3
"""For each good place that is asked for, so many that work at all are looked for first."""
_OFF_ROUND_NUMBERS = 0.4321
"""Levels are built on round numbers, so rounding down this far from them does not depend on a float's last digit."""
_NO_SLOTS = np.empty(0, np.int64)


class Target(NamedTuple):
    """Something to get: an actor, or one target mesh with its children."""

    name: Name
    members: Ints
    """The slots of the primitives to aim at."""
    wanted: Ints
    """The slots of the primitives whose win gives it the focus."""
    is_touched: bool = False
    """Whether it is used by touch. Its members are then its triggers."""


def target_for(world: World, name: Name) -> Target:
    """Returns the Target for an actor, or for one of its primitives. It has no members if the actor is not present."""
    own = world.primitive_slots(name.actor) if world.holds(name.actor) else range(0)
    if own and (indices := world.actor(name.actor).trigger_indices()):
        triggers = np.array([own[index] for index in indices], np.int64)
        return Target(name, triggers, triggers if focus_slot(world, own[indices[0]]) >= 0 else _NO_SLOTS, True)
    focus_of = {slot: focus_slot(world, slot) for slot in own}
    members = list(own)
    wanted = [slot for slot in own if focus_of[slot] >= 0]
    if name.primitive is not None and own:
        mesh = world.primitives_named(name)[0].slot
        wanted = [slot for slot in wanted if mesh in (slot, focus_of[slot])]
        # Its parent answers for it too, but is aimed at only where the mesh has no collision of its own.
        stands_alone = world.has_flag(mesh, GATHERED)
        members = [mesh, *(slot for slot in wanted if slot > mesh or (slot < mesh and not stands_alone))]
    return Target(name, np.array(members, np.int64), np.array(wanted, np.int64))


def is_opaque(geometry: Geometry) -> bool:
    """Tells whether a geometry is drawn, with no translucent shape."""
    return not geometry.unseen and len(geometry.opaque_visual) == len(geometry.visual)


def box_of(world: World, slots: Ints) -> tuple[Floats, Floats]:
    """Returns the low and the high corner of the box around the collision and the bounds of the primitives."""
    bodies = world.space.bodies[slots]
    collision_boxes = world.space.nodes[bodies["leaf"]]
    center = bodies["bounds_center"]
    extent = bodies["bounds_extent"]
    low = np.minimum(collision_boxes[:, :3], center - extent).min(axis=0)
    high = np.maximum(collision_boxes[:, 3:], center + extent).max(axis=0)
    return low, high


def feet_margins(pawn: Pawn, reach: float) -> tuple[Floats, Floats]:
    """Returns how far past the low and the high corner of a box the feet may be, with the camera within `reach` of it.

    To the sides, no more of the reach counts than FARTHEST_CM.
    """
    x, y, z = pawn.camera_offset
    aside = min(reach, FARTHEST_CM) + float(np.hypot(x, y)) + CELL_CM
    below = reach + pawn.half_height + z
    above = reach - pawn.half_height_when(True) - z
    return np.array([aside, aside, below]), np.array([aside, aside, above])


def feet_box(world: World, target: Target, reach: float) -> tuple[Floats, Floats]:
    """Returns the corners of the box in which the feet must be for the camera to be within `reach` of the target."""
    low, high = box_of(world, target.members)
    below, above = feet_margins(world.scene.player.pawn, reach)
    return low - below, high + above


def rounded_feet(feet: Floats) -> Ints:
    """Returns points in whole hundredths of a centimetre, which is without the noise of the way that led to them."""
    return np.floor(feet * 100 + _OFF_ROUND_NUMBERS).astype(np.int64)


def one_in(count: int, feet: Floats, origin: Vec3 | Floats) -> np.ndarray:
    """Tells for each of the (n, 3) `feet` whether it is among one in `count` that are spread evenly over the floor.

    Only its own place, counted from `origin`, decides. So a change to other floor never changes which are picked.
    """
    cells = np.floor((feet[:, :2] - origin[:2]) / CELL_CM + _OFF_ROUND_NUMBERS)
    return np.asarray((cells[:, 0] + max(1, round(count**0.5)) * cells[:, 1]) % count == 0)


def view_of(place: np.void) -> Pose:
    """Returns the camera's pose at a PLACE: along its aim, or towards the target's closest point if it has no aim."""
    eye = as_vec3(place["eye"])
    if place["aim"].any():
        pitch, yaw, _ = look_at(ZERO, as_vec3(place["aim"]))
    else:
        pitch, yaw, _ = look_at(eye, as_vec3(place["nearest"]))
    stance = Stance.CROUCHED if place["crouched"] else Stance.STANDING
    return Pose(eye, (round(pitch, 2), round(yaw, 2), 0.0), stance)


def distances_to_target(places: np.ndarray) -> Floats:
    """Returns for each PLACE the distance from its eye to the closest point of the target."""
    return np.asarray(np.linalg.norm(places["eye"] - places["nearest"], axis=1))


def _nearest_first(nodes: np.ndarray, picked: Ints, point: Floats) -> Ints:
    """Returns the indices `picked` in an order that only their NODEs' places decide: the nearest to a point first."""
    offsets = rounded_feet(nodes["feet"][picked] - point)
    x, y, z = offsets.T
    return picked[np.lexsort((nodes["can_stand"][picked], y, x, z, x * x + y * y))]


def places_at(
    terrain: Terrain, members: Ints, nodes: np.ndarray, picked: Ints, reach: float, *, fine: bool, every: int = 1
) -> np.ndarray:
    """Returns the PLACEs at the `picked` NODEs that are within `reach` of the primitives `members`, standing first.

    They have no aim yet. With `fine`, each node gives more places around it. With `every` above 1, only one node in
    that many is used, and still fewer for crouching, except close to the primitives. A very long `picked` is thinned.
    The order in which the routes found the nodes does not count.
    """
    bodies = terrain.space.bodies[members]
    low = (bodies["bounds_center"] - bodies["bounds_extent"]).min(axis=0)
    high = (bodies["bounds_center"] + bodies["bounds_extent"]).max(axis=0)
    step = len(picked) // (every * _MOST_NODES) + 1
    picked = _nearest_first(nodes, picked, (low + high) / 2)[::step]
    standing = crouching = picked
    if every > 1:
        feet = nodes["feet"][picked]
        # Close to it, a few centimetres decide whether sight is tested, so no node is left out there.
        is_close = np.linalg.norm(feet[:, :2] - np.clip(feet[:, :2], low[:2], high[:2]), axis=1) <= _CLOSE_CM
        must_crouch = nodes["can_stand"][picked] == 0
        standing = picked[is_close | one_in(every, feet, low)]
        crouching = picked[is_close | one_in(4 * every + 1, feet, low) | must_crouch]
    stances = [(False, standing)]
    if terrain.pawn.crouched_half_height:
        stances.append((True, crouching))
    found = []
    for crouched, chosen in stances:
        room = np.empty(len(chosen) * MOST_PLACES_OF_A_NODE + 1, PLACE)
        count = find_places(terrain, members, nodes, np.ascontiguousarray(chosen), crouched, fine, float(reach), room)
        found.append(room[:count])
    return np.concatenate(found, dtype=PLACE)


class Aimer:
    """Finds the places that give a target the focus, in a World as it is at each call.

    It has room to work in, so each thread needs its own, which `for_world` gives.
    """

    def __init__(self, world: World, settings: Settings) -> None:
        self.world = world
        self.radius = settings.radius_cm
        """How far from a target the places that get it are looked for."""
        if world.trigger_flag:  # A trigger may lie at the feet, beyond a short reach.
            pawn = world.scene.player.pawn
            self.radius = max(self.radius, pawn.half_height + float(np.linalg.norm(pawn.camera_offset)))
        self.terrain = terrain_of(world)
        self._context = ResolveContext.of(world)
        self._parameters = Parameters.of(settings)
        self.settings = settings
        self._of_thread = threading.local()

    def for_world(self, world: World) -> "Aimer":
        """Returns the calling thread's own Aimer for `world`, with these settings. It is made once and kept."""
        aimers: dict[World, Aimer] = vars(self._of_thread).setdefault("aimers", {})
        if world not in aimers:
            aimers[world] = Aimer(world, self.settings)
        return aimers[world]

    def footholds_near(self, target: Target) -> np.ndarray:
        """Returns NODEs on a grid over the floors around the target, whether or not a route leads to them."""
        low, high = feet_box(self.world, target, self.radius)
        area = np.prod((high - low)[:2])
        step = max(_FINEST_FOOTHOLD_STEP_CM, float(np.sqrt(area / _MOST_NODES)))
        nodes = np.zeros(_MOST_FOOTHOLDS, NODE)
        count = find_footholds(self.terrain, as_vec3(low), as_vec3(high), step, nodes)
        return nodes[:count]

    def _solids_near(self, target: Target) -> Ints:
        """Returns the slots of the solids of other actors that a camera within reach of a target may meet."""
        world = self.world
        low, high = box_of(world, target.members)
        reach = float(np.linalg.norm(high - low)) / 2 + min(self.radius, FARTHEST_CM)
        room = self._context.blockers
        near = room[: near_sphere(world.space, GATHERED | BLOCKS_PAWN, as_vec3((low + high) / 2), reach, room)]
        own = world.primitive_slots(target.name.actor)
        return np.array(near[(near < own.start) | (near >= own.stop)], np.int64)

    def _veils(self, solids: Ints) -> Ints:
        """Returns those of the slots whose primitives are opaque, but do not block sight."""
        world = self.world
        letting_sight_pass = solids[world.space.bodies["flags"][solids] & BLOCKS_SIGHT == 0].tolist()
        return np.array([slot for slot in letting_sight_pass if is_opaque(world.primitives[slot].geometry)], np.int64)

    def _containers(self, solids: Ints) -> Ints:
        """Returns those of the slots whose primitives block the pawn and belong to an actor with a door."""
        bodies = self.world.space.bodies[solids]
        actors = self.world.actors
        owners = np.unique(bodies["owner"]).tolist()
        with_doors = [slot for slot in owners if any(map(actors[slot].capability, MOVER_TYPES))]
        blocks_pawn = bodies["flags"] & BLOCKS_PAWN != 0
        return np.asarray(solids[blocks_pawn & np.isin(bodies["owner"], with_doors)])

    def grades(self, target: Target, places: np.ndarray, goal: Grade, enough: int = -1) -> Ints:
        """Returns the Grade, up to `goal`, of each of some PLACEs that have an aim. It may better their aims.

        Once `enough` places have the grade `goal`, it leaves the rest at CHINK. With -1 it grades them all.
        """
        if target.is_touched:  # No aim and no sight make one touch better than another.
            return np.full(len(places), int(goal))
        grades = np.zeros(len(places), np.int64)
        if len(places) and goal > Grade.CHINK:
            solids = self._solids_near(target) if goal is Grade.PLAIN else _NO_SLOTS
            sought = (target.members, target.wanted, self._veils(solids), self._containers(solids))
            grade_places(self._context, self.terrain, self._parameters, *sought, places, int(goal), enough, grades)
        return grades

    def graded_places(
        self, target: Target, nodes: np.ndarray, picked: Ints, goal: Grade, *, fine: bool = False, enough: int = -1
    ) -> tuple[np.ndarray, Grade]:
        """Returns the PLACEs at the `picked` NODEs that give the target the focus, and their best Grade up to `goal`.

        Each has an aim that works. Chinks are left out unless there is nothing else. With `fine`, it tries more places
        and more aims. It stops at `enough` places that have the grade `goal`, or with -1 finds all.
        """
        if not len(target.wanted):
            return np.empty(0, PLACE), Grade.CHINK
        places = places_at(self.terrain, target.members, nodes, picked, self.radius, fine=fine)
        aims = _AIMS_FROM_A_FINE_PLACE if fine else _AIMS_FROM_A_PLACE
        # The first few places that work mostly have the grade too. Only if they do not are all the others tried.
        for most in (enough * _PLACES_TO_CHOOSE_FROM, -1) if enough > 0 else (-1,):
            find_aims(self._context, self.terrain, self._parameters, target.members, target.wanted, places, aims, most)
            found = places[places["aim"].any(axis=1)]
            grades = self.grades(target, found, goal, enough)
            if len(found) < most or (grades >= goal).sum() >= enough:
                break
        best = Grade(grades.max(initial=Grade.CHINK))
        kept = found[grades >= min(best, Grade.WIDE)]
        return (kept[-enough:] if enough > 0 else kept), best

    def places(
        self, target: Target, nodes: np.ndarray, picked: Ints, *, fine: bool = False, enough: int = -1
    ) -> np.ndarray:
        """Returns the PLACEs at the `picked` NODEs that give the target the focus, each with an aim that does.

        Chinks are left out unless there is nothing else. With `fine`, it tries more places and more aims. It stops at
        `enough` places, or with -1 finds all.
        """
        return self.graded_places(target, nodes, picked, Grade.WIDE, fine=fine, enough=enough)[0]
