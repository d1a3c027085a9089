"""Tries the same aims at one target on two sides, for aim that is lost and for presses that differ."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from aimscope.analysis.audit.comfortable_view import most_comfortable_first
from aimscope.analysis.audit.tables import AuditTables
from aimscope.analysis.diff.examined import Examined
from aimscope.game.explain.phrases import name_of
from aimscope.game.gameplay.behaviours import starts_locked
from aimscope.game.gameplay.capability_selection import select_capability
from aimscope.game.gameplay.decision import decide
from aimscope.game.gameplay.server import Outcome, ServerCheck, check_on_server
from aimscope.game.pawn.ground import fault_of, terrain_of
from aimscope.game.routes.access import Way
from aimscope.game.routes.doors import DoorState
from aimscope.game.targeting.aims import points_in_body
from aimscope.game.targeting.resolver import Resolver
from aimscope.game.targeting.scores import Parameters, ResolveContext
from aimscope.game.targeting.sweeps import sweep_views
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.raycast import ray_body, raycast
from aimscope.geometry.transforms import ZERO, Floats, Ints, Pose, Stance, as_vec3, look_at
from aimscope.scene.actors import Name
from aimscope.scene.world.flags import BLOCKS_SIGHT

_MOST_PLACES = 96
_POINTS_AIMED_AT = 24
_MOST_LOSSES_TRIED = 300
_MOST_PRESSES = 48
_HALF_A_PATCH_DEGREES = 0.5
_SHORT_OF_A_HIT_CM = 0.05
_CLOSE_TO_ITS_LOOKS_CM = 5.0
"""Collision this near to what is visible of its primitive hides what is behind it. Any farther, it is thin air."""
_SAME_FLOOR_CM = 13.0
"""A little over half of the way between two nodes."""
_A_NUDGE_CM = 10.0
"""A target that lay on the very limit of the server's range has not become worse by moving less than this."""


def _spread(count: int, most: int) -> Ints:
    """Returns at most `most` indices below `count`, evenly spread and ascending."""
    return np.unique(np.linspace(0, count - 1, min(count, most)).astype(np.int64))


class _Press(NamedTuple):
    """What the server makes of a press of E while a target has the focus."""

    fault: str
    """As a clause that follows "E", or "" if it acts on the target."""
    beyond_cm: float
    """How far the pawn is beyond the server's range. It is negative within."""


class PosedTarget:
    """One target of one side, in a World with the doors as they are for it."""

    def __init__(self, examined: Examined, tables: AuditTables, name: Name) -> None:
        self.name = name
        self._tables = tables
        self._world = tables.world
        self._settings = examined.side.settings
        self._radius = examined.routes.aimer.radius
        self._target = tables.targets[examined.target_indices[name]]
        pickable = self._settings.pickable_flags
        self._solid = [slot for slot in self._target.members.tolist() if self._world.has_flag(slot, pickable)]
        self._resolver = Resolver(self._world)
        self._terrain = terrain_of(self._world)

    def points(self) -> Floats:
        """Returns (n, 3) points that are spread over the target's collision."""
        points = np.empty((len(self._solid), _POINTS_AIMED_AT // max(len(self._solid), 1) + 1, 3))
        for slot, rows in zip(self._solid, points, strict=True):
            points_in_body(self._world.space, slot, rows)
        return points.reshape(-1, 3)

    def picks(self, eyes: Floats, forwards: Floats) -> Ints:
        """Returns for each view the slot of the primitive that goes forward, or -1."""
        picks = np.empty(len(eyes), np.int64)
        sweep_views(ResolveContext.of(self._world), eyes, forwards, -1, Parameters.of(self._settings), picks)
        return picks

    def is_focused(self, picks: Ints) -> np.ndarray:
        """Tells for each pick whether it gives the target the focus."""
        return np.isin(picks, self._target.wanted)

    def is_possible(self, view: Pose) -> bool:
        """Tells whether the pawn can have a view."""
        return not fault_of(self._terrain, view)

    def is_under(self, view: Pose) -> bool:
        """Tells whether the crosshair is on the target's collision, within reach and with nothing to hide it."""
        eye = as_vec3(view.location)
        forward = view.forward
        space = self._world.space
        reach = min((ray_body(space, slot, eye, forward, self._radius) for slot in self._solid), default=math.inf)
        if not 0 < reach <= self._radius:
            return False
        members = self._target.members
        cover = self._tables.cover_on(eye, forward, reach - _SHORT_OF_A_HIT_CM)
        if cover >= 0 and cover not in members:
            return False
        sight = self._settings.trace_flags if self._settings.is_trace else BLOCKS_SIGHT
        blocker, distance = raycast(space, sight, eye, forward, reach - _SHORT_OF_A_HIT_CM)
        if blocker < 0 or blocker in members or self._world.primitives[blocker].geometry.unseen:
            return True
        hit = as_vec3(view.ahead(distance))
        return math.dist(hit, closest_point(self._tables.seen, blocker, hit, math.inf)) > _CLOSE_TO_ITS_LOOKS_CM

    def focus_at(self, view: Pose) -> Name | None:
        """Returns the primitive that has the focus at a view, or None."""
        focus = decide(self._resolver, view, self._settings).focus
        return focus.part.name if focus else None

    def _fault_of(self, check: ServerCheck, focus: Name) -> str:
        """Returns what E does in place of acting on the focus, or "" if it does act on that."""
        if check.target is None:
            return "finds nothing on the server"
        if check.refusal is Outcome.OUT_OF_RANGE:
            return "is refused as out of range"
        if check.target.name != focus and (check.target.actor != focus.actor or self.name.primitive):
            return f"acts on {name_of(check.target, self._world)}"
        if check.answer is None or check.refusal:
            return "is refused"
        capability = check.answer.capability
        return "meets a lock" if capability.type.name == "Lockable" and starts_locked(capability) else ""

    def press(self, view: Pose, pick: int) -> _Press:
        """Returns what comes of pressing E at a view, where the primitive in the slot `pick` gives the focus."""
        focus = select_capability(self._world, self._world.primitive_ref(pick))
        assert focus is not None  # Only a pick that gives the focus is pressed on.
        check = check_on_server(self._resolver, focus.part, view, self._settings)
        return _Press(self._fault_of(check, focus.part.name), (check.pivot_distance_cm or 0.0) - check.limit_cm)


class SameViews:
    """Views that give a target the focus on the side `good`, from places that the side `bad` has too."""

    def __init__(self, good: PosedTarget, bad: PosedTarget, places: np.ndarray) -> None:
        self._good = good
        self._bad = bad
        places = most_comfortable_first(places)[_spread(len(places), _MOST_PLACES)]
        points = good.points()
        self._eyes = np.repeat(places["eye"], len(points), axis=0)
        self._crouched = np.repeat(places["crouched"], len(points))
        offsets = np.tile(points, (len(places), 1)) - self._eyes
        self._forwards = offsets / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 1e-9)
        self._good_picks = good.picks(self._eyes, self._forwards)
        self._bad_picks = bad.picks(self._eyes, self._forwards)
        self._is_good = good.is_focused(self._good_picks)
        self._is_kept = bad.is_focused(self._bad_picks)

    def _view(self, index: int) -> Pose:
        pitch, yaw, _ = look_at(ZERO, as_vec3(self._forwards[index]))
        stance = Stance.CROUCHED if self._crouched[index] else Stance.STANDING
        return Pose(as_vec3(self._eyes[index]), (round(pitch, 2), round(yaw, 2), 0.0), stance)

    def _is_possible(self, view: Pose) -> bool:
        return self._good.is_possible(view) and self._bad.is_possible(view)

    def _is_lost_across_a_patch(self, view: Pose) -> bool:
        """Tells whether aim a degree wide around a view is on the target on both sides, and gets it on only one."""
        pitch, yaw, _ = view.rotation
        aside = _HALF_A_PATCH_DEGREES / max(math.cos(math.radians(pitch)), 0.1)
        turns = ((0.0, 0.0), (_HALF_A_PATCH_DEGREES, 0.0), (-_HALF_A_PATCH_DEGREES, 0.0), (0.0, aside), (0.0, -aside))
        patch = [view._replace(rotation=(pitch + up, yaw + right, 0.0)) for up, right in turns]
        if not (all(self._bad.is_under(aim) and self._good.is_under(aim) for aim in patch) and self._is_possible(view)):
            return False
        for aim in patch:
            had = self._good.focus_at(aim)
            has = self._bad.focus_at(aim)
            if had is None or had.actor != self._good.name.actor or (has and has.actor == self._bad.name.actor):
                return False
        return True

    def lost_aim(self) -> tuple[Pose, str] | None:
        """Returns a view at the target that has lost it, and what gets the focus there on the side `bad`; or None."""
        lost = np.flatnonzero(self._is_good & ~self._is_kept)
        for view in map(self._view, lost[_spread(len(lost), _MOST_LOSSES_TRIED)]):
            if self._is_lost_across_a_patch(view):
                rival = self._bad.focus_at(view)
                return view, rival.actor if rival else "nothing"
        return None

    def other_press(self) -> tuple[Pose, str] | None:
        """Returns a view at which E acts on the target only on the side `good`, and what it does on `bad`; or None.

        It returns None also if there are as many views at which it is the other way round.
        """
        both = np.flatnonzero(self._is_good & self._is_kept)
        lost = []
        gained = 0
        for index in both[_spread(len(both), _MOST_PRESSES)]:
            view = self._view(index)
            good = self._good.press(view, self._good_picks[index])
            bad = self._bad.press(view, self._bad_picks[index])
            is_a_nudge = good.beyond_cm * bad.beyond_cm < 0 and abs(good.beyond_cm - bad.beyond_cm) < _A_NUDGE_CM
            if bool(good.fault) == bool(bad.fault) or is_a_nudge or not self._is_possible(view):
                continue
            if bad.fault:
                lost.append((view, bad.fault))
            else:
                gained += 1
        return lost[0] if len(lost) > gained else None


def _common_places(good: Examined, bad: Examined, way: Way) -> np.ndarray:
    """Returns those PLACEs of a way on the side `good` whose node the player can also come to on the side `bad`."""
    feet = good.routes.graph.nodes["feet"][way.places["node"]]
    near = bad.routes.access.reached_in(feet.min(axis=0) - _SAME_FLOOR_CM, feet.max(axis=0) + _SAME_FLOOR_CM)
    # A moved start moves the lattice, so a node need only have one of the other side close by.
    apart, _ = cKDTree(bad.routes.graph.nodes["feet"][near]).query(feet, p=np.inf)
    return np.asarray(way.places[apart <= _SAME_FLOOR_CM])


@contextmanager
def same_views(good: Examined, bad: Examined, name: Name, other: Name, way: Way) -> Iterator[SameViews]:
    """Lends the views of a way to the target `name` of the side `good`, which the side `bad` calls `other`.

    Both sides have the way's doors moved, as far as they have them.
    """
    doors = good.routes.doors.at(way.doors)
    names = (bad.side.name_from(good.side, door.primitive_ref.name) for door in doors)
    indices = bad.routes.doors.indices
    other_doors = bad.routes.doors.at(indices[door] for door in names if door in indices)
    with (
        good.walk.inspector.posed.with_doors(DoorState(doors)) as tables,
        bad.walk.inspector.posed.with_doors(DoorState(other_doors)) as other_tables,
    ):
        places = _common_places(good, bad, way)
        yield SameViews(PosedTarget(good, tables, name), PosedTarget(bad, other_tables, other), places)
