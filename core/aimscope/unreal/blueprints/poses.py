"""Where each component is during a run, and where it has been.

An actor's place is asked for part by part, and only when a graph needs it. A run that never does holds wherever the
actor stands.
"""

import math
from typing import NamedTuple

from aimscope.files.limits import NESTING
from aimscope.geometry.transforms import IDENTITY, Rotator, Transform, compose
from aimscope.unreal.blueprints.surroundings import Spot, Surroundings, Topic
from aimscope.unreal.blueprints.values import Ref, Unknown, Value, is_transform, is_triple, unknown_of

PARTS = ("location", "rotation", "scale")
_SURELY_NEAREST = 90.0
"""A rotation within this many degrees of another has no spelling that is nearer to it."""


class Step(NamedTuple):
    """One part of a component's pose, as it was set at some time of a run."""

    seconds: float
    part: str
    value: Value


def _wound_towards(rotation: Rotator, near: Rotator) -> Rotator:
    """Returns a rotation with whole turns added to each angle, so that it is within half a turn of another."""
    pitch, yaw, roll = (
        angle if abs(angle - other) <= 180 else other + math.remainder(angle - other, 360)
        for angle, other in zip(rotation, near, strict=True)
    )
    return pitch, yaw, roll


def spelled_near(rotation: Rotator, near: Rotator) -> Rotator:
    """Returns the angles of a rotation that are nearest to those of another, so that a sweep between them is short."""
    if math.dist(rotation, near) <= _SURELY_NEAREST:
        return rotation
    pitch, yaw, roll = rotation
    spellings = (_wound_towards(rotation, near), _wound_towards((180 - pitch, yaw + 180, roll + 180), near))
    return min(spellings, key=lambda angles: math.dist(angles, near))


class Poses:
    """The poses of all components in one run. An actor's root is named by the Ref of the actor."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._layouts: dict[str, dict[str, Spot]] = {}
        self.now: dict[tuple[Ref, str], Value] = {}
        """Each part of a pose that has been set."""
        self.at_rest: dict[tuple[Ref, str], Value] = {}
        """Those that were set before the use."""
        self.steps: dict[Ref, list[Step]] = {}
        """What the use has set."""

    def layout(self, actor: str) -> dict[str, Spot]:
        """Returns the Spots of an actor by their object names in lower case. The root is there under "" too."""
        if actor not in self._layouts:
            spots = self._surroundings.ask(Topic.LAYOUT, Ref(actor))
            self._layouts[actor] = {"": spots[0][1], **dict(spots)} if spots else {}
        return self._layouts[actor]

    def spot_of(self, target: Value) -> Ref | None:
        """Returns the Ref under which the pose of an actor or a component is kept, or None if it has no known pose."""
        if not isinstance(target, Ref):
            return None
        spot = self.layout(target.actor).get(target.component)
        if spot is None:
            return None
        return Ref(target.actor) if spot.parent is None else target

    def saved(self, spot: Ref, part: str) -> Value:
        """Returns one part of the pose that a component has in the level."""
        if not spot.component:
            return self._surroundings.ask(Topic.PLACE, spot, part)
        return getattr(self.layout(spot.actor)[spot.component].local, part)

    def get(self, spot: Ref, part: str) -> Value:
        """Returns one part of a component's present pose."""
        if (spot, part) in self.now:
            return self.now[spot, part]
        return self.saved(spot, part)

    def set(self, spot: Ref, part: str, value: Value, seconds: float | None) -> None:
        """Sets one part of a component's pose at a time of the use, or with None before the use."""
        if not is_triple(value):
            value = unknown_of(value, f"a {part}")
        self.now[spot, part] = value
        if seconds is None:
            self.at_rest[spot, part] = value
        else:
            self.steps.setdefault(spot, []).append(Step(seconds, part, value))

    def relative(self, spot: Ref) -> Transform | Unknown:
        """Returns a component's present pose."""
        parts = [self.get(spot, part) for part in PARTS]
        return next((part for part in parts if isinstance(part, Unknown)), None) or Transform(*parts)

    def parent_frame(self, spot: Ref, depth: int = 0) -> Transform | Unknown:
        """Returns the world transform of what a component hangs from."""
        own = self.layout(spot.actor)[spot.component]
        if own.socket or own.is_absolute or depth > NESTING.most:
            return Unknown(f"what {own.name} hangs from")
        above = self._surroundings.ask(Topic.PARENT, spot) if own.parent is None else Ref(spot.actor, own.parent)
        if above is None:
            return IDENTITY
        parent = self.spot_of(above)
        return self.world(parent, depth + 1) if parent else unknown_of(above, f"what {own.name} hangs from")

    def world(self, spot: Ref, depth: int = 0) -> Transform | Unknown:
        """Returns a component's present transform in the world."""
        frame = self.parent_frame(spot, depth)
        relative = self.relative(spot)
        if isinstance(frame, Unknown):
            return frame
        if isinstance(relative, Unknown):
            return relative
        placed = compose(frame, relative)
        return placed if is_transform(placed) else Unknown("a place that is too far away")
