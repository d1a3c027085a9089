"""What the plan of the level knows: its storeys, its pins, and where a click takes the player."""

import math
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.log.spots import Comparison
from aimscope.game.pawn.camera import camera_on, pawn_feet
from aimscope.game.pawn.ground import fault_of, foothold_under, has_start, start_points
from aimscope.geometry.transforms import UP, Floats, Ints, Pose, Stance, Vec3, along, as_vec3, look_at
from aimscope.scene.actors import Name
from aimscope.scene.world.flags import BLOCKS_PAWN, INTERACTABLE
from aimscope.scene.world.world import World
from aimscope_app.model.audit import AuditModel
from aimscope_app.model.game_log import GameLogModel
from aimscope_app.model.session import Session
from aimscope_app.render.storeys import Storey, find_storeys, outline_of

_ABOVE_EVERYTHING_CM = 100.0
_LONGEST_QUICK_ROUTE_CM = 4000.0
"""A route to something farther from every start takes seconds to find, which is too long for a click."""
_SIDES_TRIED = 8
_STANDING_DISTANCE_CM = 130.0
_HIGHEST_OVER_A_FLOOR_CM = 400.0
"""A player who is higher above a storey's floor, or lower under it, is on none."""


class PinKind(IntEnum):
    """What a pin stands for. Where pins overlap, a later kind lies on top."""

    INTERACTABLE = 0
    START = 1
    SPOT = 2
    DIFFERING_SPOT = 3
    WARNING = 4
    ERROR = 5


class Pins(NamedTuple):
    """The pins of a whole level as columns, in ascending order of their kinds."""

    kinds: Ints
    points: Floats
    subjects: Ints
    """An interactable's slot, or the index of a start, of a spot or of a finding."""


def _interactables(world: World) -> tuple[Ints, Floats]:
    """Returns the slot of each interactable actor that is in the world, and the middle of the box around it."""
    bodies = world.space.bodies[: len(world.primitives)]
    bodies = bodies[np.flatnonzero(bodies["flags"] & INTERACTABLE)]
    owners, rows = np.unique(bodies["owner"], return_inverse=True)
    lows = np.full((len(owners), 3), np.inf)
    highs = np.full((len(owners), 3), -np.inf)
    np.minimum.at(lows, rows, bodies["bounds_center"] - bodies["bounds_extent"])
    np.maximum.at(highs, rows, bodies["bounds_center"] + bodies["bounds_extent"])
    return owners, (lows + highs) / 2


class PlanModel(QObject):
    """The storeys and the pins of the open scene. Each is worked out only when it is asked for."""

    pins_changed = Signal()
    """A finding or a spot has come or gone. Those of actors change with the World's revision."""
    refused = Signal(str)

    def __init__(self, session: Session, audit: AuditModel, game_log: GameLogModel) -> None:
        super().__init__(session)
        self.session = session
        self._audit = audit
        self._game_log = game_log
        self._pins: Pins | None = None
        self._pins_revision = 0
        # These come before `scene_shown`, on which others ask for the pins.
        for signal in (session.opened, session.scene_changed):
            signal.connect(self._forget_the_scene)
        for signal in (audit.changed, game_log.changed):
            signal.connect(self._forget_the_pins)

    def _forget_the_scene(self) -> None:
        for name in ("storeys", "outline"):
            vars(self).pop(name, None)
        self._pins = None

    def _forget_the_pins(self) -> None:
        self._pins = None
        self.pins_changed.emit()

    @cached_property
    def storeys(self) -> list[Storey]:
        """Returns the storeys from the lowest up. A scene with no floor, or only a landscape, has none."""
        return find_storeys(self.session.loaded.render_scene)

    @cached_property
    def outline(self) -> tuple[Floats, Floats] | None:
        """Returns the low and the high corner of the level in X and Y, or None if nothing of it is drawn."""
        return outline_of(self.session.loaded.render_scene)

    @property
    def feet(self) -> Vec3:
        """Returns where the player's feet are."""
        return pawn_feet(self.session.world.scene.player, self.session.state.view)

    def storey_at(self, height: float) -> Storey | None:
        """Returns the highest storey that holds a height and is near it, or None if there is none."""
        for storey in reversed(self.storeys):
            if storey.holds(height) and abs(height - storey.floor) <= _HIGHEST_OVER_A_FLOOR_CM:
                return storey
        return None

    @property
    def _findings(self) -> list[Finding]:
        return self._audit.result.findings if self._audit.result else []

    @property
    def pins(self) -> Pins:
        """Returns the pins of all storeys. It is the same object for as long as they stay the same."""
        world = self.session.world
        if self._pins is None or self._pins_revision != world.revision:
            slots, middles = _interactables(world)
            others = sorted(self._other_pins(world))
            self._pins = Pins(
                np.array([PinKind.INTERACTABLE] * len(slots) + [kind for kind, _, _ in others], np.int64),
                np.concatenate([middles, np.reshape([point for _, _, point in others], (-1, 3))]),
                np.concatenate([slots, np.array([index for _, index, _ in others], np.int64)]),
            )
            self._pins_revision = world.revision
        return self._pins

    def _other_pins(self, world: World) -> list[tuple[PinKind, int, Vec3]]:
        """Returns the kind, the index and the place of each start, each spot in this map and each open finding."""
        player = world.scene.player
        starts = start_points(world) if has_start(world.scene) else []
        pins = [(PinKind.START, index, start) for index, start in enumerate(starts)]
        for index, result in enumerate(self._game_log.comparisons):
            if isinstance(result, Comparison):
                kind = PinKind.DIFFERING_SPOT if result.agrees is False else PinKind.SPOT
                pins.append((kind, index, pawn_feet(player, result.decision.trace.view)))
        for index, finding in enumerate(self._findings):
            if finding.code is Code.UNREADABLE or finding.accepted is not None:
                continue
            is_on_its_actor = finding.code is not Code.TRAP and world.primitives_named(Name(finding.actor))
            point = world.middle_of(finding.actor) if is_on_its_actor else pawn_feet(player, finding.view)
            pins.append((PinKind.ERROR if finding.severity == "error" else PinKind.WARNING, index, point))
        return pins

    def _pin(self, index: int) -> tuple[PinKind, int]:
        return PinKind(self.pins.kinds[index]), int(self.pins.subjects[index])

    def text_of(self, index: int) -> str:
        """Returns the label of the pin at an index of `pins`."""
        kind, subject = self._pin(index)
        if kind is PinKind.INTERACTABLE:
            return self.session.world.actors[subject].id
        if kind is PinKind.START:
            return "Start"
        if kind in (PinKind.SPOT, PinKind.DIFFERING_SPOT):
            return f"Spot {subject + 1}" if kind is PinKind.SPOT else f"Spot {subject + 1} differs"
        finding = self._findings[subject]
        return f"{finding.actor}: {finding.code}" if finding.actor else str(finding.code)

    def go_to_pin(self, index: int) -> bool:
        """Takes the player to a pin, and selects it if it is an interactable.

        Returns whether the player has yet to be brought to that selection, by a search for a route.
        """
        kind, subject = self._pin(index)
        if kind is PinKind.INTERACTABLE:
            actor = self.text_of(index)
            middle = as_vec3(self.pins.points[index])
            self.session.display.select(Name(actor))
            starts = self.pins.points[self.pins.kinds == PinKind.START]
            is_far = all(math.dist(start, middle) > _LONGEST_QUICK_ROUTE_CM for start in starts)
            view = self._view_from_beside(actor, middle) if is_far else None
            if view is None:
                return True
            self._move_player(view)
        elif kind is PinKind.START:
            self._stand_under([as_vec3(self.pins.points[index])])
        elif kind in (PinKind.SPOT, PinKind.DIFFERING_SPOT):
            self._game_log.go_to(subject)
        else:
            self._audit.go_to(self._findings[subject])
        return False

    def _view_from_beside(self, actor: str, middle: Vec3) -> Pose | None:
        """Returns a view from a floor beside an actor that gives it the focus, or None. It seeks no route there."""
        session = self.session
        resolver = session.simulation.resolver
        player = session.world.scene.player
        for turn in range(_SIDES_TRIED):
            angle = 2 * math.pi * turn / _SIDES_TRIED
            beside = along(middle, (-math.cos(angle), -math.sin(angle), 0.0), _STANDING_DISTANCE_CM)
            foothold = foothold_under(resolver.terrain, along(beside, UP, player.pawn.step_height))
            if foothold is None:
                continue
            facing = (0.0, math.degrees(angle), 0.0)
            eye = camera_on(player, foothold.feet, facing).location
            view = camera_on(player, foothold.feet, look_at(eye, middle))
            trace = resolver.resolve(view, session.state.settings)
            winner = trace.winner
            if winner and winner.actor == actor and not (winner.sight_skipped or trace.pose_fault):
                return view
        return None

    def go_to_place(self, x: float, y: float, storey: Storey | None) -> None:
        """Stands the player on what a plan of a storey shows at a place. Emits `refused` if there is no floor."""
        world = self.session.world
        bodies = world.space.bodies[: len(world.primitives)]
        is_over_it = (np.abs(bodies["bounds_center"][:, :2] - (x, y)) <= bodies["bounds_extent"][:, :2]).all(axis=1)
        is_solid = is_over_it & (bodies["flags"] & BLOCKS_PAWN != 0)
        top = (bodies["bounds_center"][is_solid, 2] + bodies["bounds_extent"][is_solid, 2]).max(initial=self.feet[2])
        from_the_sky = (x, y, float(top) + _ABOVE_EVERYTHING_CM)
        # A hill may rise above the cut, and then has nothing under it.
        self._stand_under([(x, y, storey.cut), from_the_sky] if storey else [from_the_sky])

    def _stand_under(self, points: list[Vec3]) -> None:
        """Stands the player on the floor under the first of some points that has one, still facing the same way."""
        session = self.session
        terrain = session.simulation.resolver.terrain
        foothold = next(filter(None, (foothold_under(terrain, point) for point in points)), None)
        if foothold is None:
            self.refused.emit("The pawn cannot stand there. Click a floor that has room for it.")
            return
        rotation = (0.0, session.state.view.rotation[1], 0.0)
        view = camera_on(session.world.scene.player, foothold.feet, rotation)
        if fault_of(terrain, view):
            crouched = camera_on(session.world.scene.player, foothold.feet, rotation, Stance.CROUCHED)
            view = view if fault_of(terrain, crouched) else crouched
        self._move_player(view)

    def _move_player(self, view: Pose) -> None:
        self.session.playback.go_live()
        self.session.move_player(view, refresh=True)
