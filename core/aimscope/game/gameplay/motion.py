"""Movers: hinges and slides. They move the real geometry, so an open drawer changes what the resolver sees."""

import copy
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple

import numpy as np

from aimscope.files.gc_pause import gc_paused
from aimscope.game.gameplay.capability_selection import CapabilityRef
from aimscope.game.gameplay.clock import TICKS_PER_SECOND
from aimscope.geometry.transforms import (
    UP,
    ZERO,
    Floats,
    Rotator,
    Transform,
    Vec3,
    along,
    between,
    rotation_matrix,
    rotator_of,
)
from aimscope.scene.actors import Actor, Name
from aimscope.scene.world.world import PrimitiveRef, World

_STIFFNESS = 100.0
_DAMPING = 20.0
_ROUNDING = 1e-9


def _rotation_about(axis: Vec3, degrees: float) -> Floats:
    """Returns the matrix of a turn about an axis of any length but 0, by Rodrigues' formula."""
    x, y, z = np.divide(axis, math.hypot(*axis))
    cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    angle = math.radians(degrees)
    return np.asarray(np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross)


@dataclass(frozen=True, slots=True)
class Turn:
    """The way of a hinge: a turn about an axis through the primitive's origin. A position on it is in degrees."""

    rest: Rotator
    """The rotation at 0 degrees."""
    axis: Vec3 = UP
    """In the space of the primitive's parent. About UP, a positive angle adds to the yaw."""

    settled_within: ClassVar[float] = 0.5
    settled_speed: ClassVar[float] = 0.1
    stops_at_ends: ClassVar[bool] = False

    def posed(self, transform: Transform, degrees: float) -> Transform:
        """Returns `transform` with its rotation replaced by the rest rotation turned by `degrees`."""
        if self.axis == UP or degrees == 0:
            # A matrix would round the authored pitch and roll.
            pitch, yaw, roll = self.rest
            return transform._replace(rotation=(pitch, yaw + degrees, roll))
        turned = _rotation_about(self.axis, degrees) @ rotation_matrix(self.rest)
        return transform._replace(rotation=rotator_of(turned))


@dataclass(frozen=True, slots=True)
class Slide:
    """The way of a slide: a line in the space of the primitive's parent. A position on it is a share of `travel`."""

    origin: Vec3
    travel: Vec3

    settled_within: ClassVar[float] = 0.005
    settled_speed: ClassVar[float] = 0.001
    stops_at_ends: ClassVar[bool] = True

    def posed(self, transform: Transform, share: float) -> Transform:
        """Returns `transform` with its location replaced by the point `share` of the travel from the origin."""
        return transform._replace(location=along(self.origin, self.travel, share))


@dataclass(frozen=True, slots=True)
class Blend:
    """The way of a Move: its angles and its location each change evenly. A position on it is a share of the whole."""

    rest: Transform
    turn: Rotator
    travel: Vec3
    rests_at: float = 0.0
    """The position at which the primitive has the transform `rest`."""

    settled_within: ClassVar[float] = Slide.settled_within
    settled_speed: ClassVar[float] = Slide.settled_speed
    stops_at_ends: ClassVar[bool] = True

    def posed(self, transform: Transform, share: float) -> Transform:
        """Returns `transform` with the location and the rotation that the way has at `share`."""
        gone = abs(share - self.rests_at)
        location = along(self.rest.location, self.travel, gone)
        return transform._replace(location=location, rotation=along(self.rest.rotation, self.turn, gone))


class Mover(NamedTuple):
    """How one primitive moves: a way, and the positions on the way of its shut pose and its open pose."""

    way: Turn | Slide | Blend
    """It sets only its own share of a transform, so that a hinge and a slide can move one primitive together."""
    shut: float
    open: float
    start: float = 0.0
    """The position when the game begins."""
    steady_speed: float = 0.0
    """In positions per second. At 0, a spring moves the primitive."""

    def end(self, is_open: bool) -> float:
        """Returns the position of the open pose if `is_open`, and otherwise that of the shut pose."""
        return self.open if is_open else self.shut

    @property
    def starts_open(self) -> bool:
        """Tells whether the mover counts as open when the game begins, as a slide that is partly out does."""
        return self.way.stops_at_ends and self.start > self.shut + _ROUNDING


class Motion(NamedTuple):
    """The state of one mover at one tick."""

    value: float
    """The position on the mover's way."""
    opening: bool
    is_open: bool
    """Changes only on settling, and the label with it."""
    velocity: float = 0.0
    moving: bool = False


def _hinge(properties: Mapping[str, Any], authored: Transform) -> Mover:
    """Returns the mover of a Hinged capability on a primitive that was authored at `authored`."""
    return Mover(Turn(authored.rotation), 0.0, properties["OpenAngle"], steady_speed=properties["Speed"])


def _line_of_slide(properties: Mapping[str, Any], authored: Transform) -> Slide:
    """Returns the line of a Sliding capability: from its two positions, else its offset, else its direction."""
    if properties["OpenPosition"] != ZERO:
        origin = properties["ClosedPosition"]
        return Slide(origin, between(origin, properties["OpenPosition"]))
    if properties["OpenOffset"] is not None:
        return Slide(authored.location, properties["OpenOffset"])
    direction = properties["SlideDirection"]
    travel = along(ZERO, direction, properties["OpenDistance"] / (math.hypot(*direction) or 1.0))
    return Slide(authored.location, travel)


def _slide(properties: Mapping[str, Any], authored: Transform) -> Mover:
    """Returns the mover of a Sliding capability. It starts at the point of its line nearest to `authored`."""
    way = _line_of_slide(properties, authored)
    travel = way.travel
    length = math.hypot(*travel) or 1.0
    shut, opened = sorted((properties["MinSlideRatio"], properties["MaxSlideRatio"]))
    offset = between(way.origin, authored.location)
    projection = (offset[0] * travel[0] + offset[1] * travel[1] + offset[2] * travel[2]) / (length**2 or 1.0)
    start = min(max(projection, shut), opened)
    return Mover(way, shut, opened, start, properties["Speed"] / length)


def _move(properties: Mapping[str, Any], authored: Transform) -> Mover:
    """Returns the mover of a Move capability. One that `Shuts` is open at `authored`."""
    start = float(properties["Shuts"])
    speed = 1 / properties["Seconds"] if properties["Seconds"] else 0.0
    return Mover(Blend(authored, properties["Turn"], properties["Slide"], start), 0.0, 1.0, start, speed)


_MOVER_OF_TYPE = {"Hinged": _hinge, "Sliding": _slide, "Move": _move}


def _movers_of(actor: Actor) -> list[tuple[int, int, Mover]]:
    """Returns each of an actor's movers, after the index of its capability and the index of its primitive."""
    found = []
    for index, capability in enumerate(actor.capabilities):
        make = _MOVER_OF_TYPE.get(capability.type.name)
        if make and capability.target is not None:
            authored = actor.primitives[capability.target].transform
            found.append((index, capability.target, make(capability.properties, authored)))
    return found


class EndPoses(NamedTuple):
    """A moving primitive's transform under its parent when it is shut, and when it is open."""

    shut: Transform
    open: Transform

    @staticmethod
    def of(authored: Transform, movers: Iterable[Mover]) -> "EndPoses":
        """Returns the poses of a primitive that was authored at `authored`, with all `movers` shut and all open."""
        shut = opened = authored
        for mover in movers:
            shut = mover.way.posed(shut, mover.shut)
            opened = mover.way.posed(opened, mover.open)
        return EndPoses(shut, opened)


def end_poses(actor: Actor) -> dict[int, EndPoses]:
    """Returns the shut and the open pose of each of an actor's primitives that has a mover, by primitive index."""
    movers: dict[int, list[Mover]] = {}
    for _, index, mover in _movers_of(actor):
        movers.setdefault(index, []).append(mover)
    return {index: EndPoses.of(actor.primitives[index].transform, own) for index, own in movers.items()}


def _step(motion: Motion, mover: Mover) -> Motion:
    """Returns the motion one tick later. Once it settles, it rests exactly at its end."""
    end = mover.end(motion.opening)
    if mover.steady_speed > 0:
        stride = mover.steady_speed / TICKS_PER_SECOND
        velocity = 0.0
        value = motion.value + math.copysign(stride, end - motion.value)
        settled = abs(end - motion.value) <= stride * (1 + _ROUNDING)
    else:
        way = mover.way
        acceleration = _STIFFNESS * (end - motion.value) - _DAMPING * motion.velocity
        velocity = motion.velocity + acceleration / TICKS_PER_SECOND
        value = motion.value + velocity / TICKS_PER_SECOND
        if way.stops_at_ends:
            value = min(max(value, mover.shut), mover.open)
        settled = abs(end - value) <= way.settled_within and abs(velocity) <= way.settled_speed
    if settled:
        return Motion(end, motion.opening, is_open=motion.opening)
    return motion._replace(value=value, velocity=velocity)


class Movers:
    """Every mover of a World and its motion, by its capability. It moves the World's primitives."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._movers: dict[CapabilityRef, Mover] = {}
        self._primitives: dict[CapabilityRef, PrimitiveRef] = {}
        self._moved_by: dict[PrimitiveRef, list[CapabilityRef]] = {}
        self._set_off_by: dict[CapabilityRef, tuple[str, ...]] = {}
        """The ids of the other actors whose use moves a mover, if there are any."""
        self.states: Mapping[CapabilityRef, Motion] = {}
        """The motions of the movers that were touched. It is replaced, and never changed in place."""
        with gc_paused():
            # This loop runs over every actor of a level.
            for actor in filter(attrgetter("capabilities"), map(world.actors.__getitem__, world.actor_slots.values())):
                self.adopt(actor)

    def copy_for(self, world: World) -> "Movers":
        """Returns movers in the same state that move `world`, which must be a copy of this one's World."""
        other = copy.copy(self)
        other._world = world
        other._movers = dict(self._movers)
        other._primitives = dict(self._primitives)
        other._moved_by = dict(self._moved_by)
        other._set_off_by = dict(self._set_off_by)
        return other

    def adopt(self, actor: Actor) -> None:
        """Takes on the movers of an actor that is new to the World, and puts its primitives where they start."""
        displaced: dict[PrimitiveRef, None] = {}
        for capability_index, primitive_index, mover in _movers_of(actor):
            ref = CapabilityRef(actor.id, capability_index)
            primitive = actor.primitives[primitive_index]
            slot = self._world.primitive_slots(actor.id)[primitive_index]
            primitive_ref = PrimitiveRef(actor.id, primitive.id, slot)
            self._movers[ref] = mover
            self._primitives[ref] = primitive_ref
            self._moved_by.setdefault(primitive_ref, []).append(ref)
            if actor.set_off_by:
                self._set_off_by[ref] = actor.set_off_by
            if mover.way.posed(primitive.transform, mover.start) != primitive.transform:
                displaced[primitive_ref] = None
        for primitive_ref in displaced:
            self._pose(primitive_ref)

    def forget(self, actor: Actor) -> None:
        """Drops an actor's movers, before an edit takes its primitives away. Nothing may be in motion."""
        for index in range(len(actor.capabilities)):
            ref = CapabilityRef(actor.id, index)
            self._set_off_by.pop(ref, None)
            if self._movers.pop(ref, None):
                self._moved_by.pop(self._primitives.pop(ref), None)

    def __contains__(self, ref: CapabilityRef) -> bool:
        return ref in self._movers

    def capabilities_moving(self, name: Name) -> list[CapabilityRef]:
        """Returns the capabilities whose movers move an actor's primitives, or the one primitive that `name` names."""
        primitives = self._world.primitives_named(name)
        return [ref for primitive in primitives for ref in self._moved_by.get(primitive, ())]

    def set_off_by(self, actor_id: str) -> list[CapabilityRef]:
        """Returns the capabilities of other actors whose movers the use of an actor moves, as a button does a door."""
        return [ref for ref, actors in self._set_off_by.items() if actor_id in actors and self._world.holds(ref.actor)]

    def is_as_it_began(self, ref: CapabilityRef) -> bool:
        """Tells whether a mover is at the end that it started at, or on its way there."""
        return self.state(ref).opening == self._movers[ref].starts_open

    def primitive_of(self, ref: CapabilityRef) -> PrimitiveRef:
        """Returns the primitive that a capability's mover moves."""
        return self._primitives[ref]

    def state(self, ref: CapabilityRef) -> Motion:
        """Returns the present motion of a mover. One that was never touched rests where it starts."""
        if motion := self.states.get(ref):
            return motion
        mover = self._movers[ref]
        starts_open = mover.starts_open
        return Motion(mover.start, opening=starts_open, is_open=starts_open)

    def at_rest(self, ref: CapabilityRef, is_open: bool) -> Motion:
        """Returns the motion that a mover would have at rest in its open or its shut pose. Nothing moves."""
        return Motion(self._movers[ref].end(is_open), opening=is_open, is_open=is_open)

    def at_other_end(self) -> dict[Name, bool]:
        """Returns each door that is at or on its way to the end that it did not start at, and whether that is open."""
        return {
            self.primitive_of(ref).name: motion.opening
            for ref, motion in self.states.items()
            if motion.opening != self._movers[ref].starts_open
        }

    def displaced(self, actors: frozenset[str]) -> dict[object, float]:
        """Returns the position of each mover of `actors` that is not where it started, by its capability."""
        return {
            ref: motion.value
            for ref, motion in self.states.items()
            if ref.actor in actors and motion.value != self._movers[ref].start
        }

    def toggle(self, ref: CapabilityRef) -> None:
        """Sends a mover towards its other end. It begins to move at the next tick."""
        motion = self.state(ref)
        self.states = {**self.states, ref: motion._replace(opening=not motion.opening, moving=True)}

    def tick(self) -> None:
        """Advances every mover that is in motion by one tick, and moves its primitive in the World."""
        # One that has left the world stops, so that what rides on it stays where it is.
        moved = {
            ref: _step(motion, self._movers[ref])
            for ref, motion in self.states.items()
            if motion.moving and self._world.holds(ref.actor)
        }
        if moved:
            self.restore({**self.states, **moved})

    def restore(self, states: Mapping[CapabilityRef, Motion]) -> None:
        """Replaces all motions by `states`, and moves the primitives to match. A mover left out goes to its start."""
        before = {ref: self.state(ref).value for ref in (*self.states, *states)}
        self.states = states
        for ref, value in before.items():
            if self.state(ref).value != value:
                self._pose(self._primitives[ref])

    def _pose(self, primitive: PrimitiveRef) -> None:
        """Moves a primitive in the World to where the present motions of its movers put it."""
        transform = authored = self._world.primitives[primitive.slot].transform
        for ref in self._moved_by[primitive]:
            # Of two slides or two hinges on one mesh, the one that has moved decides.
            way = self._movers[ref].way
            value = self.state(ref).value
            if way.posed(authored, value) != authored:
                transform = way.posed(transform, value)
        self._world.move(primitive, transform)
