"""Hinges and slides. They move the real geometry, so an open drawer changes what the resolver sees."""

import copy
import math
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, NamedTuple

from aimscope.gameplay.capability_selection import Slot
from aimscope.gameplay.clock import TICKS_PER_SECOND
from aimscope.geometry.transforms import ZERO, Transform, along, between
from aimscope.reading.gc_pause import gc_paused
from aimscope.scene.actors import Actor, Name
from aimscope.scene.world.world import PrimitiveRef, World

_STIFFNESS = 100.0
_DAMPING = 20.0
_ROUNDING = 1e-9


class Track(NamedTuple):
    """The path of one moving part. Its value is an angle or a slide's progress."""

    closed: float
    open: float
    start: float
    posed: Callable[[Transform, float], Transform]
    """Sets its own share of a transform, so that a hinge and a slide can move one mesh together."""
    settled_within: float
    settled_speed: float
    steady_speed: float
    """Per second, in place of the spring, if above 0."""
    stops_at_ends: bool


class Motion(NamedTuple):
    """The state of one hinge or slide at one tick."""

    value: float
    opening: bool
    is_open: bool
    """Changes only on settling, and the label with it."""
    velocity: float = 0.0
    moving: bool = False


def _hinge(properties: Mapping[str, Any], authored: Transform) -> Track:
    pitch, yaw, roll = authored.rotation

    def posed(transform: Transform, angle: float) -> Transform:
        return transform._replace(rotation=(pitch, yaw + angle, roll))

    return Track(0.0, properties["OpenAngle"], 0.0, posed, 0.5, 0.1, properties["Speed"], stops_at_ends=False)


def _slide(properties: Mapping[str, Any], authored: Transform) -> Track:
    origin = authored.location
    if properties["OpenPosition"] != ZERO:
        origin = properties["ClosedPosition"]
        travel = between(origin, properties["OpenPosition"])
    elif properties["OpenOffset"] is not None:
        travel = properties["OpenOffset"]
    else:
        direction = properties["SlideDirection"]
        travel = along(ZERO, direction, properties["OpenDistance"] / (math.hypot(*direction) or 1.0))
    length = math.hypot(*travel) or 1.0
    low, high = sorted((properties["MinSlideRatio"], properties["MaxSlideRatio"]))
    offset = between(origin, authored.location)
    projection = (offset[0] * travel[0] + offset[1] * travel[1] + offset[2] * travel[2]) / (length**2 or 1.0)

    def posed(transform: Transform, progress: float) -> Transform:
        return transform._replace(location=along(origin, travel, progress))

    start = min(max(projection, low), high)
    return Track(low, high, start, posed, 0.005, 0.001, properties["Speed"] / length, stops_at_ends=True)


_TRACKS = {"Hinged": _hinge, "Sliding": _slide}


def end_poses(actor: Actor) -> dict[int, tuple[Transform, Transform]]:
    """The shut and the open transform of each of an actor's primitives that has a hinge or a slide."""
    ends: dict[int, tuple[Transform, Transform]] = {}
    for each in actor.capabilities:
        if each.type.name in _TRACKS and each.target is not None:
            authored = actor.primitives[each.target].transform
            track, (shut, opened) = (
                _TRACKS[each.type.name](each.properties, authored),
                ends.get(each.target, (authored, authored)),
            )
            ends[each.target] = track.posed(shut, track.closed), track.posed(opened, track.open)
    return ends


def _step(motion: Motion, track: Track) -> Motion:
    target = track.open if motion.opening else track.closed
    if track.steady_speed > 0:
        stride = track.steady_speed / TICKS_PER_SECOND
        velocity, value = 0.0, motion.value + math.copysign(stride, target - motion.value)
        settled = abs(target - motion.value) <= stride * (1 + 1e-9)
    else:
        acceleration = _STIFFNESS * (target - motion.value) - _DAMPING * motion.velocity
        velocity = motion.velocity + acceleration / TICKS_PER_SECOND
        value = motion.value + velocity / TICKS_PER_SECOND
        if track.stops_at_ends:
            value = min(max(value, track.closed), track.open)
        settled = abs(target - value) <= track.settled_within and abs(velocity) <= track.settled_speed
    if settled:
        return Motion(target, motion.opening, is_open=motion.opening)
    return motion._replace(value=value, velocity=velocity)


class Movers:
    """Every hinge and slide of a World. `states` holds those that were touched, and is never changed in place."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._tracks: dict[Slot, tuple[PrimitiveRef, Track]] = {}
        self._slots: dict[PrimitiveRef, list[Slot]] = {}
        self.states: Mapping[Slot, Motion] = {}
        with gc_paused():
            for actor in filter(
                attrgetter("capabilities"), map(world.actors.__getitem__, world.actor_numbers.values())
            ):
                self.adopt(actor)

    def copy_for(self, world: World) -> "Movers":
        """For a copy of its World."""
        other = copy.copy(self)
        other._world, other._tracks, other._slots = world, dict(self._tracks), dict(self._slots)
        return other

    def forget(self, actor: Actor) -> None:
        """Before an edit takes its rows away. Nothing may be in motion."""
        for position in range(len(actor.capabilities)):
            if known := self._tracks.pop(Slot(actor.id, position), None):
                self._slots.pop(known[0], None)

    def slots_moving(self, name: Name) -> list[Slot]:
        """The hinges and slides of an actor, or of one of its primitives."""
        return [slot for part in self._world.parts(name) for slot in self._slots.get(part, ())]

    def part_of(self, slot: Slot) -> PrimitiveRef:
        return self._tracks[slot][0]

    def at_rest(self, slot: Slot, is_open: bool) -> Motion:
        track = self._tracks[slot][1]
        return Motion(track.open if is_open else track.closed, opening=is_open, is_open=is_open)

    def adopt(self, actor: Actor) -> None:
        displaced: dict[PrimitiveRef, None] = {}
        for position, capability in enumerate(actor.capabilities):
            if capability.type.name in _TRACKS and capability.target is not None:
                primitive, slot = actor.primitives[capability.target], Slot(actor.id, position)
                track = _TRACKS[capability.type.name](capability.properties, primitive.transform)
                part = PrimitiveRef(actor.id, primitive.id, self._world.numbers(actor.id)[capability.target])
                self._tracks[slot] = (part, track)
                self._slots.setdefault(part, []).append(slot)
                if track.posed(primitive.transform, track.start) != primitive.transform:
                    displaced[part] = None
        for part in displaced:
            self._pose(part)

    def _pose(self, part: PrimitiveRef) -> None:
        transform = authored = self._world.primitives[part.row].transform
        for slot in self._slots[part]:
            # Of two slides or two hinges on one mesh, the one that has moved has its way.
            track, value = self._tracks[slot][1], self.state(slot).value
            if track.posed(authored, value) != authored:
                transform = track.posed(transform, value)
        self._world.move(part, transform)

    def __contains__(self, slot: Slot) -> bool:
        return slot in self._tracks

    def state(self, slot: Slot) -> Motion:
        track = self._tracks[slot][1]
        starts_open = track.start > track.closed + _ROUNDING if track.stops_at_ends else False
        return self.states.get(slot) or Motion(track.start, opening=starts_open, is_open=starts_open)

    def displaced(self, actors: frozenset[str]) -> dict[object, float]:
        """The value of each of those actors' parts that is not where it started."""
        moved = ((slot, motion.value) for slot, motion in self.states.items() if slot.actor in actors)
        return {slot: value for slot, value in moved if value != self._tracks[slot][1].start}

    def all_open(self) -> Mapping[Slot, Motion]:
        """States for `restore`."""
        return {slot: self.at_rest(slot, True) for slot in self._tracks}

    def toggle(self, slot: Slot) -> None:
        motion = self.state(slot)
        self.states = {**self.states, slot: motion._replace(opening=not motion.opening, moving=True)}

    def tick(self) -> None:
        # One that has left the world stops, so that what rides on it stays where it is.
        moving = ((slot, each) for slot, each in self.states.items() if each.moving and self._world.holds(slot.actor))
        moved = {slot: _step(each, self._tracks[slot][1]) for slot, each in moving}
        if moved:
            self.restore({**self.states, **moved})

    def restore(self, states: Mapping[Slot, Motion]) -> None:
        before = {slot: self.state(slot).value for slot in (*self.states, *states)}
        self.states = states
        for slot, value in before.items():
            if self.state(slot).value != value:
                self._pose(self._tracks[slot][0])
