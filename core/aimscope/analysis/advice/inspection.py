"""What the audit would find of a few actors, in a small World in which an edit has been made."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

import numpy as np

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.suspected_findings import SuspectedFinding, inspect
from aimscope.analysis.audit.tables import AuditTables
from aimscope.analysis.audit.verify import confirm
from aimscope.analysis.why.reasons import Question
from aimscope.game.pawn.ground import fault_of
from aimscope.game.routes.doors import doors_of
from aimscope.game.routes.grading import Grade
from aimscope.game.routes.targets import Aimer, box_of, feet_box, target_for
from aimscope.game.targeting.resolver import Resolver
from aimscope.geometry.transforms import Ints, Pose, unpack_transform
from aimscope.scene.actors import Name
from aimscope.scene.settings import Settings
from aimscope.scene.world.flags import BLOCKS_PAWN
from aimscope.scene.world.world import World

MovedDoors: TypeAlias = tuple[Name, ...]
"""The doors that are at their other end. Names hold in every copy of a World, which slots do not."""


class Fault(NamedTuple):
    """A finding without its words. Not being got is always `unreachable`, and `taken-while-shut` is `through-wall`."""

    code: Code
    actor: str


@contextmanager
def _doors_moved(world: World, names: MovedDoors) -> Iterator[None]:
    """Holds some doors of the caller's own World at their other end inside the `with` block."""
    doors = [
        door
        for name in names
        if name.actor in world.actor_slots
        for door in doors_of(world, name.actor)
        if door.primitive_ref.name == name
    ]
    before = [unpack_transform(world.frames.local[door.primitive_ref.slot]) for door in doors]
    for door in doors:
        world.move(door.primitive_ref, door.other_end)
    try:
        yield
    finally:
        for door, local in zip(doors, before, strict=True):
            world.move(door.primitive_ref, local)


def portable(nodes: np.ndarray, world: World, leaving: str) -> np.ndarray:
    """Returns a copy of some NODEs that holds in any copy of their World, without those on the actor `leaving`."""
    kept: np.ndarray = nodes[~np.isin(nodes["body"], world.primitive_slots(leaving))]
    kept["body"] = -1  # A copy has other slots.
    return kept


def _is_in_the_way(nodes: np.ndarray, world: World, actor_id: str) -> np.ndarray:
    """Tells for each NODE whether the box of a solid primitive of an actor reaches into the pawn that stands there."""
    pawn = world.scene.player.pawn
    feet = nodes["feet"]
    is_met = np.zeros(len(nodes), bool)
    for slot in world.primitive_slots(actor_id):
        if world.has_flag(slot, BLOCKS_PAWN):
            low, high = box_of(world, np.array([slot]))
            is_near = np.linalg.norm(feet[:, :2] - np.clip(feet[:, :2], low[:2], high[:2]), axis=1) < pawn.radius
            is_met |= is_near & (high[2] > feet[:, 2] + pawn.step_height) & (low[2] < feet[:, 2] + 2 * pawn.half_height)
    return is_met


def still_free(nodes: np.ndarray, before: World, after: World) -> np.ndarray:
    """Returns those NODEs of the small World `before` that no actor has been moved onto in `after`."""
    for actor in after.present_actors():
        if actor.local != before.actor(actor.id).local:
            nodes = nodes[_is_in_the_way(nodes, before, actor.id) | ~_is_in_the_way(nodes, after, actor.id)]
    return nodes


class Inspection:
    """Looks at targets in one small World, as it is at each call. It moves the doors there, and puts them back.

    `states` are those in which a target is judged. `openings` are tried for one that is got in none of them.
    """

    def __init__(
        self, world: World, settings: Settings, states: Sequence[MovedDoors], openings: Sequence[MovedDoors]
    ) -> None:
        self.world = world
        self.settings = settings
        self._states = states
        self._openings = openings
        self._tables = AuditTables(world, settings)
        self._aimer = Aimer(world, settings)
        self._resolver = Resolver(world)

    def targets_of(self, actor_id: str) -> list[Name]:
        """Returns the names of an actor's targets. One that is not interactable has none."""
        return [target.name for target in self._tables.targets if target.name.actor == actor_id]

    def _near(self, name: Name, nodes: np.ndarray) -> Ints:
        """Returns the indices of the NODEs that may be within reach of a target."""
        low, high = feet_box(self.world, target_for(self.world, name), self.settings.radius_cm)
        return np.flatnonzero(((low <= nodes["feet"]) & (nodes["feet"] <= high)).all(axis=1))

    def is_got(self, name: Name, nodes: np.ndarray, doors: MovedDoors) -> bool:
        """Tells whether a target gets the focus from any of some NODEs. It is much quicker than `faults`."""
        with _doors_moved(self.world, doors):
            target = target_for(self.world, name)
            return len(self._aimer.places(target, nodes, self._near(name, nodes), enough=1)) > 0

    def _grade(self, name: Name, nodes: np.ndarray, doors: MovedDoors, *, fine: bool = False) -> Grade | None:
        """Returns how fairly the best of some NODEs gets a target, or None if none gets it."""
        with _doors_moved(self.world, doors):
            target = target_for(self.world, name)
            picked = self._near(name, nodes)
            places, grade = self._aimer.graded_places(target, nodes, picked, Grade.PLAIN, fine=fine, enough=1)
        return grade if len(places) else None

    def is_taken_while_shut(self, name: Name, nodes: np.ndarray) -> bool:
        """Tells whether a target is got as the doors stand, although only moving another's puts it in plain sight."""
        covers = [doors for doors in self._openings if any(door.actor != name.actor for door in doors)]
        if not covers or self._grade(name, nodes, (), fine=True) in (None, Grade.PLAIN):
            return False
        return any(self._grade(name, nodes, doors) is Grade.PLAIN for doors in covers)

    def _is_confirmed(self, suspected: SuspectedFinding) -> bool:
        """Tells whether a full resolve shows a suspected finding. That a target is not got needs none."""
        if suspected.code is Code.UNREACHABLE or suspected.view is None:
            return True
        actor = self.world.primitive_ref(suspected.primitive).actor
        takes_focus = suspected.code in (Code.FOCUS_SWALLOWED, Code.FOCUS_STOLEN)
        name = Name(actor, None if takes_focus else self._tables.mesh_of(suspected.primitive))
        question = Question(self._resolver, name, suspected.view, self.settings)
        return confirm(self._tables, suspected, question, question.decide()) is not None

    def shows(self, code: Code, subject: Name, view: Pose, doors: MovedDoors) -> bool:
        """Tells whether a full resolve shows a finding about a primitive, at a view that a player can still have."""
        [primitive] = self.world.primitives_named(subject)
        with _doors_moved(self.world, doors):
            if fault_of(self._aimer.terrain, view):
                return False
            self._tables.follow_world()
            return self._is_confirmed(SuspectedFinding(code, primitive.slot, 0.0, view))

    def faults_with(self, name: Name, nodes: np.ndarray, doors: MovedDoors, *, every: int = 2) -> set[Fault]:
        """Returns the faults that aiming at one target shows with some doors moved. `every` is as for `inspect`."""
        tables = self._tables
        index = [target.name for target in tables.targets].index(name)
        with _doors_moved(self.world, doors):
            tables.follow_world()
            found = inspect(tables.new_context(), tables.records[index], nodes, self._near(name, nodes), every=every)
            return {
                Fault(suspected.code, self.world.primitive_ref(suspected.primitive).actor)
                for suspected in found
                if self._is_confirmed(suspected)
            }

    def _faults_of_target(self, name: Name, nodes: np.ndarray) -> set[Fault]:
        """Returns the faults that aiming at one target shows. It is no fault that a door must be opened for it."""
        difficulties = [Fault(Code.UNREACHABLE, name.actor), Fault(Code.HARD_TO_AIM, name.actor)]
        by_state = [self.faults_with(name, nodes, doors) for doors in self._states]
        for doors in self._openings:
            if any(faults.isdisjoint(difficulties) for faults in by_state):
                break
            if doors not in self._states and self.is_got(name, nodes, doors):
                by_state.append(self.faults_with(name, nodes, doors))
        found = set().union(*by_state).difference(difficulties)
        if all(not faults.isdisjoint(difficulties) for faults in by_state):
            is_got = any(difficulties[0] not in faults for faults in by_state)
            found.add(Fault(Code.HARD_TO_AIM if is_got else Code.UNREACHABLE, name.actor))
        if self.is_taken_while_shut(name, nodes):
            found.add(Fault(Code.THROUGH_WALL, name.actor))
        return found

    def faults(self, actor_ids: Iterable[str], nodes: np.ndarray) -> set[Fault]:
        """Returns the faults of some actors that aiming at all their targets from some NODEs shows."""
        actor_ids = set(actor_ids)
        names = [name for actor_id in sorted(actor_ids) for name in self.targets_of(actor_id)]
        return {fault for name in names for fault in self._faults_of_target(name, nodes) if fault.actor in actor_ids}
