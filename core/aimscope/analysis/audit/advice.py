"""A finding's advice: the first edit after which the audit would not find it, nor anything new of the same actor."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aimscope.analysis.advice.causes import is_oversized, unlocking
from aimscope.analysis.advice.edit import Edit, world_after
from aimscope.analysis.advice.footing import LONGEST_MOVE_CM
from aimscope.analysis.advice.inspection import Fault, Inspection, MovedDoors, portable, still_free
from aimscope.analysis.advice.source import Trouble, advice_for
from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import NOT_GOT
from aimscope.analysis.audit.verify import ConfirmedFinding
from aimscope.analysis.nudges import AXES
from aimscope.analysis.surroundings import actors_in, copy_of_actors
from aimscope.game.explain.phrases import name_of
from aimscope.game.routes.access import door_choices
from aimscope.game.routes.locks import is_locked
from aimscope.game.routes.routes import RouteLimits, Routes
from aimscope.game.routes.targets import Target, box_of, target_for
from aimscope.geometry.transforms import Floats, Pose, Vec3, as_vec3, between
from aimscope.scene.actors import Name
from aimscope.scene.settings import Settings
from aimscope.scene.world.flags import BLOCKS_SIGHT
from aimscope.scene.world.world import World

_BEYOND_THE_NODES_CM = 100
"""The copy holds all that is within the interaction radius and this much more of the target and of its nodes."""
_FARTHEST_BLOCKER_CM = 1500.0
"""No move is tried of a blocker that is farther from its target, since each trial explores all that lies between."""
_AROUND_A_BLOCKER_CM = 300.0
_FROM_A_NODE_TO_THE_EYE_CM = 50.0
"""The camera is ahead of the pawn, which may also walk on from its node."""
_MOST_STARTS = 12
_START_ABOVE_THE_FEET_CM = 10.0
_GOT_THROUGH = (Code.THROUGH_WALL, Code.TAKEN_WHILE_SHUT)


class Advice(NamedTuple):
    """What a finding's message ends with, and the edit that it names, if it names one."""

    text: str
    edit: Edit | None = None


class Case(NamedTuple):
    """One finding that advice is wanted for."""

    finding: ConfirmedFinding
    target: Target
    """The one that suffers."""
    view: Pose
    doors: MovedDoors
    """The state in which the finding shows."""
    in_the_way: Name | None
    """The door that a target is taken through."""
    blockers: tuple[str, ...]
    island: np.ndarray | None
    """For a target that no route gets, the footholds that it was judged from."""


def _directions(case: Case, world: World) -> Sequence[Vec3]:
    """Returns the directions in which moving the target may cure a finding, the best first."""
    code = case.finding.code
    if code in NOT_GOT or code is Code.HARD_TO_AIM:
        return AXES
    if code not in _GOT_THROUGH:
        return ()
    to_the_player = between(world.middle_of(case.target.name.actor), case.view.location)
    return sorted(AXES, key=lambda axis: float(np.dot(axis[:2], to_the_player[:2])))[:-1]


def _trouble(case: Case, world: World) -> Trouble:
    """Returns what a finding blames, in the terms of the source of advice."""
    finding = case.finding
    name = case.target.name
    subject = finding.subject.name
    culprit = finding.culprit.name if finding.culprit else None
    trouble = Trouble(name, directions=_directions(case, world))
    if finding.code in (Code.FOCUS_SWALLOWED, Code.FOCUS_STOLEN):
        return trouble._replace(rival=subject)
    if finding.code in _GOT_THROUGH:
        is_shut_in_and_oversized = finding.code is Code.TAKEN_WHILE_SHUT and is_oversized(world, finding.subject)
        return trouble._replace(
            own=(subject,) if finding.pokes or is_shut_in_and_oversized else (),
            cover=culprit,
            is_too_near=culprit is None,
            pokes=finding.pokes,
            wants_spare=True,
        )
    if finding.code not in NOT_GOT:
        return trouble._replace(own=(subject,), is_refused=finding.code is Code.SERVER_REFUSES)
    trouble = trouble._replace(is_not_got=True, blockers=case.blockers)
    if finding.code is not Code.UNREACHABLE:
        return trouble
    hides = finding.culprit is not None and world.has_flag(finding.culprit.slot, BLOCKS_SIGHT)
    return trouble._replace(own=(subject,), hider=culprit if hides else None, rival=culprit)


def _stuck_lock(routes: Routes, case: Case) -> int | None:
    """Returns the index of the door that a target is taken through if it can never be unlocked, and otherwise None."""
    if case.finding.code is not Code.TAKEN_WHILE_SHUT:
        return None
    for index, door in enumerate(routes.doors.all):
        if door.primitive_ref.name == case.in_the_way and is_locked(routes.world, door.primitive_ref):
            return None if routes.access.can_move(index) else index
    return None


class _FindingTrial:
    """Judges edits for one finding, on copies of its surroundings and from where the player can stand."""

    def __init__(self, routes: Routes, settings: Settings, case: Case) -> None:
        self._routes = routes
        self._settings = settings
        self._case = case
        self._name = case.target.name
        self._is_not_got = case.finding.code in NOT_GOT
        self._actors = {self._name.actor, case.finding.subject.actor}
        self._stuck = _stuck_lock(routes, case)
        self._inspection: Inspection | None = None
        """That of the World and the settings that were last asked about."""

        world = routes.world
        whole = target_for(world, Name(self._name.actor))
        self._island = None if case.island is None else portable(case.island, world, self._name.actor)
        reached = routes.graph.nodes[routes.access.nodes_near(whole, settings.radius_cm + LONGEST_MOVE_CM)]
        self._nodes = portable(reached, world, self._name.actor)
        if self._island is not None and not self._is_not_got:
            self._nodes = np.concatenate([self._nodes, self._island])

        self._box = np.array(box_of(world, whole.members))
        self.blockers = self._near_blockers()
        for blocker in self.blockers:
            self._box = np.vstack([self._box, box_of(world, np.array(world.primitive_slots(blocker)))])
        margin = settings.radius_cm + _BEYOND_THE_NODES_CM
        points = np.vstack(
            [*self._route_box, self._nodes["feet"]] if self.blockers else [self._box, self._nodes["feet"]]
        )
        self._kept = actors_in(world, points.min(axis=0) - margin, points.max(axis=0) + margin) | self._actors
        self._unedited = self.new_copy()

    def _near_blockers(self) -> tuple[str, ...]:
        """Returns the finding's blockers if all are near enough to try the route again, and otherwise none."""
        world = self._routes.world
        middle = world.middle_of(self._name.actor)
        distances = (math.dist(middle, world.middle_of(blocker)) for blocker in self._case.blockers)
        return self._case.blockers if all(distance <= _FARTHEST_BLOCKER_CM for distance in distances) else ()

    @property
    def _route_box(self) -> tuple[Floats, Floats]:
        """Returns the corners of the box in which the route past the blockers is looked for."""
        return self._box.min(axis=0) - _AROUND_A_BLOCKER_CM, self._box.max(axis=0) + _AROUND_A_BLOCKER_CM

    def new_copy(self) -> World:
        """Returns a new small World of the finding's surroundings."""
        return copy_of_actors(self._routes.world, self._kept)

    @cached_property
    def _openings(self) -> list[MovedDoors]:
        """Returns each set of doors near the target that the player may move to get it."""
        routes = self._routes
        choices = door_choices(routes.aimer, routes.doors, self._case.target)
        choices = [
            choice for choice in choices if all(door == self._stuck or routes.access.can_move(door) for door in choice)
        ]
        return [tuple(door.primitive_ref.name for door in routes.doors.at(choice)) for choice in choices]

    @cached_property
    def _starts(self) -> list[Vec3]:
        """Returns some points on the routes around the blockers, from which to explore again."""
        routes = self._routes
        nodes = routes.graph.nodes_in(*self._route_box)
        nodes = nodes[nodes < len(routes.access.reached)]
        standing = routes.graph.nodes[nodes[routes.access.reached[nodes]]]
        for blocker in self.blockers:
            # No move may bring the blocker onto a start, or past it.
            low, high = box_of(routes.world, np.array(routes.world.primitive_slots(blocker)))
            feet = standing["feet"][:, :2]
            standing = standing[np.abs(feet - np.clip(feet, low[:2], high[:2])).max(axis=1) > LONGEST_MOVE_CM]
        spread = standing["feet"][:: len(standing) // _MOST_STARTS + 1]
        return [as_vec3(feet) for feet in np.add(spread, (0, 0, _START_ABOVE_THE_FEET_CM))]

    def _nodes_in(self, world: World) -> np.ndarray:
        """Returns the NODEs that the player can come to in an edited copy. Moving a blocker may open new ones."""
        unedited = self._unedited
        if all(name in world.actor_slots and world.pivot(name) == unedited.pivot(name) for name in self.blockers):
            return still_free(self._nodes, unedited, world)
        limits = RouteLimits(box=self._route_box)
        routes = Routes(world, self._settings, starts=self._starts, limits=limits)
        routes.set_progress_callback(self._routes.graph.heartbeat)
        target = target_for(world, self._name)
        routes.way_to(target)
        return portable(routes.graph.nodes[routes.access.nodes_near(target)], world, self._name.actor)

    def _inspection_of(self, world: World, settings: Settings) -> Inspection:
        known = self._inspection
        if known is None or known.world is not world or known.settings != settings:
            states = list(dict.fromkeys(((), self._case.doors)))
            known = self._inspection = Inspection(world, settings, states, self._openings)
        return known

    @property
    def _fault(self) -> Fault:
        """Returns the finding as an inspection reports it."""
        finding = self._case.finding
        code = Code.THROUGH_WALL if finding.code in _GOT_THROUGH else finding.code
        return Fault(Code.UNREACHABLE if self._is_not_got else code, finding.subject.actor)

    def _behind_the_wall(self, nodes: np.ndarray, world: World) -> np.ndarray:
        """Returns those NODEs on the side of the finding's view from which the target may be too near for sight."""
        low, high = box_of(world, target_for(world, self._name).members)
        feet = nodes["feet"][:, :2]
        offsets = feet - np.clip(feet, low[:2], high[:2])
        reach = self._settings.tunable("ShortCircuitRadius") + _FROM_A_NODE_TO_THE_EYE_CM
        to_the_view = np.subtract(self._case.view.location, (low + high) / 2)[:2]
        kept: np.ndarray = nodes[(np.linalg.norm(offsets, axis=1) <= reach) & (offsets @ to_the_view > 0)]
        return kept

    def is_cured(self, world: World, settings: Settings) -> bool:
        """Tells by a quick look whether the finding is gone from the target that suffers. `is_sound` makes sure."""
        self._routes.graph.heartbeat()
        case = self._case
        code = case.finding.code
        inspection = self._inspection_of(world, settings)
        if self._is_not_got:
            nodes = self._nodes_in(world)
            carried = [doors for doors in self._openings if doors == (world.actor(self._name.actor).attach_to,)]
            return any(inspection.is_got(self._name, nodes, doors) for doors in (case.doors, *carried))
        if code in (Code.HARD_TO_AIM, Code.LOOSE_BOUNDS):
            faults = inspection.faults_with(self._name, self._nodes_in(world), case.doors)
            return faults.isdisjoint({self._fault, Fault(Code.UNREACHABLE, self._name.actor)})
        if inspection.shows(code, case.finding.subject.name, case.view, case.doors):
            return False
        if code not in _GOT_THROUGH:
            return True
        nodes = self._nodes_in(world)
        if code is Code.TAKEN_WHILE_SHUT and inspection.is_taken_while_shut(self._name, nodes):
            return False
        nodes = self._behind_the_wall(nodes, world)
        return self._fault not in inspection.faults_with(self._name, nodes, case.doors, every=1)

    @cached_property
    def _other_faults(self) -> set[Fault]:
        """Returns the faults that the actors have already, but for the finding itself."""
        inspection = self._inspection_of(self._unedited, self._settings)
        found = inspection.faults(self._actors, self._nodes)
        if self._island is not None and self._is_not_got:
            found |= inspection.faults(self._actors, self._island)
        return found - {self._fault}

    def is_sound(self, world: World, settings: Settings) -> bool:
        """Tells whether the finding is gone from all of its actor's targets, and no new one has come."""
        faults = self._inspection_of(world, settings).faults(self._actors, self._nodes_in(world))
        return not faults or (self._fault not in faults and faults <= self._other_faults)


def tried_advice(routes: Routes, settings: Settings, case: Case) -> Advice:
    """Returns the first edit that cures a finding on a copy of its surroundings, or says that none does."""
    trial = _FindingTrial(routes, settings, case)
    copy = trial.new_copy()
    if trial.is_cured(copy, settings):
        return Advice("It depends on things farther off, so no edit was tried.")
    trouble = _trouble(case._replace(blockers=trial.blockers), routes.world)
    edit = next(advice_for(copy, settings, trouble, trial), None)
    if edit is None:
        return Advice("No single edit that was tried cures it.")
    stuck = _stuck_lock(routes, case)
    if stuck is not None:
        # The cure alone would leave the target locked away.
        edited = world_after(edit, copy)
        [door] = edited.primitives_named(routes.doors.all[stuck].primitive_ref.name)
        edit = edit.followed_by(unlocking(edited, f"Unlock {name_of(door, edited)} from the start", [door]))
    return Advice(f"{edit.text}.", edit)
