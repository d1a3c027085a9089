"""What a finished run has done to each actor: what has moved, what has left, and what is not known."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from aimscope.geometry.transforms import ZERO, Rotator, Transform, Vec3, as_vec3, between, relative_to
from aimscope.unreal.actors.blueprint_use import ComponentMove
from aimscope.unreal.blueprints.functions import CARRIED, DESTROYED, HIDDEN, PASSABLE
from aimscope.unreal.blueprints.machine import Change, Machine
from aimscope.unreal.blueprints.poses import Poses, Step, spelled_near
from aimscope.unreal.blueprints.values import Ref, Unknown, is_triple

_STILL = 0.01
"""Less than this many centimetres or degrees is no motion."""
_RATTLE = 10.0
"""A locked door may move by this many centimetres or degrees, and come back."""
_DECIMALS = 4


class Effect(NamedTuple):
    """What one use does to one actor."""

    moves: tuple[ComponentMove, ...] = ()
    leaves: bool = False
    unknown: str = ""
    """A clause on what else it does, which cannot be followed."""

    @property
    def is_more_than_a_rattle(self) -> bool:
        """Tells whether the actor leaves, or something of it moves far or stays moved."""
        sizes = [max(map(abs, (*move.turn, *move.slide))) if move.returns else math.inf for move in self.moves]
        return self.leaves or max(sizes, default=0.0) > _RATTLE

    def is_like(self, other: "Effect") -> bool:
        """Tells whether two effects put the same things in the same places, however fast."""
        own, others = ({move[:3] for move in effect.moves} for effect in (self, other))
        return own == others and self.leaves == other.leaves


class _Moment(NamedTuple):
    """A component's pose at some time."""

    seconds: float
    location: Vec3
    rotation: Rotator

    def distance_from(self, other: "_Moment") -> float:
        """Returns how far apart two poses are, with a degree counting as a centimetre."""
        return math.dist(self.location, other.location) + math.dist(self.rotation, other.rotation)


def _rounded(values: Vec3) -> Vec3:
    x, y, z = (round(value, _DECIMALS) + 0.0 for value in values)
    return x, y, z


def _in_the_actors_space(poses: Poses, actor: Ref, turn: Rotator, slide: Vec3) -> tuple[Rotator, Vec3]:
    """Returns the turn and the slide of a whole actor as those of a primitive that has no transform under it."""
    rotation, scale = poses.saved(actor, "rotation"), poses.saved(actor, "scale")
    end = Transform(slide, as_vec3((rotation[0] + turn[0], rotation[1] + turn[1], rotation[2] + turn[2])), scale)
    relative = relative_to(Transform(ZERO, rotation, scale), end)
    sign = -1.0 if scale[0] * scale[1] < 0 else 1.0
    return spelled_near(relative.rotation, (0.0, sign * turn[1], 0.0)), relative.location


def _doubt_of(poses: Poses, spot: Ref, steps: list[Step]) -> str:
    """Returns why the motion of a component that the use has set cannot be told, as a clause, or "" if it can."""
    name = poses.layout(spot.actor)[spot.component].name if spot.component else "it"
    for step in steps:
        if isinstance(step.value, Unknown):
            return f"how {name} moves depends on {step.value.cause}"
        if step.part == "scale" and math.dist(step.value, poses.saved(spot, "scale")) > _STILL:
            return f"{name} changes its scale"
    for part in ("location", "rotation"):
        if (spot, part) in poses.at_rest:
            rest = poses.at_rest[spot, part]
            if not is_triple(rest) or math.dist(rest, poses.saved(spot, part)) > _STILL:
                return f"{name} moves when the game starts"
    if poses.layout(spot.actor)[spot.component].is_absolute:
        return f"{name} does not follow its parent"
    return ""


def _move_of(machine: Machine, spot: Ref, steps: list[Step], *, is_closing: bool) -> ComponentMove | None:
    """Returns the motion of a component from its pose at rest to its last one, or else to its furthest."""
    poses = machine.poses
    parts = {step.part for step in steps}
    location, rotation = (poses.saved(spot, part) if part in parts else ZERO for part in ("location", "rotation"))
    rest = _Moment(steps[0].seconds, location, rotation)
    moments = [rest]
    for step in steps:
        if step.part != "scale":
            moments.append(moments[-1]._replace(seconds=step.seconds, **{step.part: step.value}))
    returns = moments[-1].distance_from(rest) <= _STILL
    end = max(moments, key=rest.distance_from) if returns else moments[-1]
    if end.distance_from(rest) <= _STILL:
        return None
    arrival = next(moment for moment in moments if moment.distance_from(end) <= _STILL)
    seconds = arrival.seconds - rest.seconds
    shuts = is_closing or (machine.is_reversed and not returns)
    if returns and not seconds and moments[-1].seconds > rest.seconds and machine.is_reversed:
        # It jumps to the far end and comes back to rest, so it was placed as this use leaves it.
        seconds, returns, shuts = moments[-1].seconds - rest.seconds, False, not is_closing
    turn, slide = between(rest.rotation, end.rotation), between(rest.location, end.location)
    if not spot.component:
        turn, slide = _in_the_actors_space(poses, spot, turn, slide)
    name = poses.layout(spot.actor)[spot.component].name if spot.component else None
    return ComponentMove(name, _rounded(turn), _rounded(slide), round(seconds, _DECIMALS), shuts, returns)


def _leaves(actor: str, changes: list[Change]) -> bool:
    """Tells whether an actor is destroyed, carried off, or both hidden and without collision."""
    kinds = {change.kind for change in changes if change.target == Ref(actor)}
    return bool(kinds & {DESTROYED, CARRIED}) or {HIDDEN, PASSABLE} <= kinds


def _doubts_of_changes(poses: Poses, changes: list[Change]) -> Iterator[str]:
    """Yields a clause for each change that may clear the player's way, and that a scene has no way to say."""
    for target, kind in changes:
        spot = poses.layout(target.actor).get(target.component)
        if spot and spot.has_a_body and kind != HIDDEN and not (target.component and spot.is_a_volume):
            name = spot.name if target.component else "it"
            yield f"{name} loses its collision" if kind == PASSABLE else f"{name} is {kind}"


def effects_of(machine: Machine, *, is_closing: bool) -> dict[str, Effect]:
    """Returns what a run has done to each actor that it has changed, by the actor's name in the run."""
    poses = machine.poses
    effects = {}
    for actor in dict.fromkeys(
        (*(spot.actor for spot in poses.steps), *(change.target.actor for change in machine.changes))
    ):
        changes = [change for change in machine.changes if change.target.actor == actor]
        if _leaves(actor, changes):
            effects[actor] = Effect(leaves=True)
            continue
        moves, doubts = [], []
        for spot, steps in poses.steps.items():
            if spot.actor != actor or not poses.layout(actor)[spot.component].has_a_body:
                continue
            if doubt := _doubt_of(poses, spot, steps):
                if not any(isinstance(poses.at_rest.get((spot, step.part)), Unknown) for step in steps):
                    doubts.append(doubt)
            elif move := _move_of(machine, spot, steps, is_closing=is_closing):
                moves.append(move)
        if not moves:
            doubts += _doubts_of_changes(poses, changes)
        if moves or doubts:
            effects[actor] = Effect(tuple(moves), unknown=doubts[0] if doubts else "")
    return effects
