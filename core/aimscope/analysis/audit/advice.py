"""A finding's advice: the first of a few edits that cures it on a copy of its surroundings."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from aimscope.analysis.audit.candidate_findings import inspect
from aimscope.analysis.audit.context import Layout
from aimscope.analysis.audit.findings import NOT_GOT, Code
from aimscope.analysis.audit.verify import Fault
from aimscope.analysis.nudges import AXES, least_move, move_words, nudged
from aimscope.analysis.surroundings import actors_in, copy_part
from aimscope.definitions.profiles import GATHERED_TYPES, PROFILES
from aimscope.explain.phrases import name_of
from aimscope.gameplay.motion import end_poses
from aimscope.geometry.shapes import Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import ZERO, Pose, Vec3, along, as_vec3, between, relative_to
from aimscope.reach.goals import Aimer, Goal, box_of, goal_for
from aimscope.scene.actors import Actor, Geometry, Name
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import PrimitiveRef, World

_FAR_MOVES_CM = (2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048)
_CLEARING_MOVES_CM = (4, 16, 64)
_SPARE_CM = 10
"""The least move clears only the aims that were tried. A player can find one a little nearer."""


def _fitted(geometry: Geometry) -> Geometry:
    """The visual shapes where the engine has such collision, else the box around them."""
    center, extent = tight_bounds(geometry.visual)
    is_simple = all(each.kind is not ShapeKind.TRIANGLES for each in geometry.visual)
    profile = geometry.profile if geometry.profile.object_type else PROFILES["BlockAllDynamic"]
    return replace(
        geometry,
        shapes=(*geometry.visual,) if is_simple else (Shape(ShapeKind.BOX, extent, location=center),),
        profile=profile,
    )


def _geometry_edits(code: Code, geometry: Geometry, title: str, *, is_its_own: bool) -> Iterator[tuple[str, Geometry]]:
    profile = geometry.profile
    if code in (Code.FOCUS_SWALLOWED, Code.FOCUS_STOLEN) or (
        code is Code.UNREACHABLE and not is_its_own and geometry.unseen
    ):
        yield (
            f"Give {title} an object type that the player does not gather",
            replace(geometry, profile=profile._replace(object_type="Vehicle")),
        )
    if code is Code.LOOSE_BOUNDS and geometry.has_own_bounds:
        yield f"Tighten {title}'s bounds", replace(geometry, bounds=tight_bounds(geometry.visual or geometry.shapes))
    if code is Code.THROUGH_WALL and geometry.collision and not profile.blocks_visibility:
        yield f"Make {title} block Visibility", replace(geometry, profile=profile._replace(blocks_visibility=True))
    if geometry.visual and geometry.visual != geometry.collision and code is not Code.LOOSE_BOUNDS:
        words = (
            f"Fit {title}'s collision to what is visible"
            if geometry.collision and code is not Code.LOSES_TO_BACKGROUND
            else ""
        )
        yield words or f"Give {title} collision where it is visible", _fitted(geometry)
    if code is Code.UNREACHABLE and is_its_own and geometry.collision and profile.object_type not in GATHERED_TYPES:
        yield (
            f"Give {title} the object type WorldDynamic",
            replace(geometry, profile=profile._replace(object_type="WorldDynamic")),
        )


def _with_its_origin_in_the_middle(world: World, actor: Actor) -> tuple[str, Actor] | None:
    if 0 in actor.local.scale or actor.attach_to or world.attached_to(actor.id):
        return None
    local = actor.local._replace(location=world.middle_of(actor.id))
    shift = relative_to(local, actor.local).location
    primitives = tuple(
        each._replace(transform=each.transform._replace(location=along(each.transform.location, shift)))
        if each.parent is None
        else each
        for each in actor.primitives
    )
    words = f"Move {actor.id}'s pivot to its middle"
    if moving := [actor.primitives[each].id for each in end_poses(actor)]:
        words = f"Move {actor.id}'s root to its middle, and offset {moving[0]} so that its hinge or slide stays put"
    return words, actor._replace(local=local, primitives=primitives)


class Adviser:
    """Tries edits for one finding. `nodes` are where the player can be near it."""

    def __init__(self, world: World, settings: Settings, fault: Fault, goal: Goal, nodes: np.ndarray) -> None:
        self._world, self._settings, self._fault, self._name = world, settings, fault, goal.name
        self._nodes = nodes[~np.isin(nodes["body"], goal.members)]
        self._nodes["body"] = -1  # A copy has other rows.
        low, high = box_of(world, goal.members)
        room = settings.radius_cm + 300
        points = np.vstack([low, high, self._nodes["feet"]])
        self._kept = actors_in(world, points.min(axis=0) - room, points.max(axis=0) + room) | {goal.name.actor}

    def _is_got(self, aimer: Aimer) -> bool:
        goal = goal_for(aimer.world, self._name)
        return bool(len(aimer.places(goal, self._nodes, np.arange(len(self._nodes)), enough=1)))

    def _is_cured(self, layout: Layout) -> bool:
        code, subject = self._fault.code, self._fault.subject.actor
        target = next(each for each, goal in zip(layout.targets, layout.goals, strict=True) if goal.name == self._name)
        layout.follow_world()
        left = inspect(
            layout.new_context(), layout.targets[target.row], self._nodes, np.arange(len(self._nodes)), every=1
        )
        # What a wall then hides for good was never meant to be got through it.
        harmful = (code,) if code is Code.THROUGH_WALL and self._fault.culprit else (code, Code.UNREACHABLE)
        return not any(
            each.code in harmful and layout.world.part(each.primitive).actor in (subject, self._name.actor)
            for each in left
        )

    def _cures(self, actor: Actor) -> bool:
        copy = copy_part(self._world, self._kept, changed=actor)
        return (
            self._is_got(Aimer(copy, self._settings))
            if self._fault.code in NOT_GOT
            else self._is_cured(Layout(copy, self._settings))
        )

    def _edits(self) -> Iterator[tuple[str, Actor]]:
        world, fault = self._world, self._fault
        own: list[PrimitiveRef] = [] if fault.code in (Code.THROUGH_WALL, Code.CUT_OFF) else [fault.subject]
        for part in (*own, *filter(None, [fault.culprit])):
            actor, index = world.actor(part.actor), part.row - world.numbers(part.actor).start
            primitive, is_its_own = actor.primitives[index], part.actor == self._name.actor
            for words, geometry in _geometry_edits(
                fault.code, primitive.geometry, name_of(part, world), is_its_own=is_its_own
            ):
                changed = (
                    *actor.primitives[:index],
                    primitive._replace(geometry=geometry),
                    *actor.primitives[index + 1 :],
                )
                yield words, actor._replace(primitives=changed)
        if fault.code is Code.SERVER_REFUSES:
            yield from filter(None, [_with_its_origin_in_the_middle(world, world.actor(fault.subject.actor))])

    def _move(self, view: Pose) -> Vec3 | None:
        copy, code, actor = copy_part(self._world, self._kept), self._fault.code, self._name.actor
        offset = between(self._world.middle_of(actor), view.location)
        if code in NOT_GOT:
            aimer, towards = Aimer(copy, self._settings), along(ZERO, offset, 1 / (math.hypot(*offset) or 1))
            lengths = [each for each in _FAR_MOVES_CM if each < 2 * math.hypot(*offset)]
            return least_move(copy, actor, lambda: self._is_got(aimer), (*AXES, towards), lengths)
        if code not in (Code.THROUGH_WALL, Code.HARD_TO_AIM):
            return None
        axis = int(np.abs(offset[:2]).argmax())
        level = as_vec3(np.eye(3)[axis] * math.copysign(1, offset[axis]))
        layout, aimer = Layout(copy, self._settings), Aimer(copy, self._settings)

        def works() -> bool:
            return self._is_got(aimer) and self._is_cured(layout)

        if code is Code.HARD_TO_AIM:
            return least_move(copy, actor, works, (AXES[0], level), _CLEARING_MOVES_CM)
        away = along(ZERO, level, -1)
        if (least := least_move(copy, actor, works, (away,), _CLEARING_MOVES_CM)) is None:
            return least_move(copy, actor, works, (AXES[0], AXES[-1]), _CLEARING_MOVES_CM)
        with nudged(copy, actor, ample := along(least, away, _SPARE_CM)):
            return ample if works() else least

    def advice(self, view: Pose) -> str:
        """`view` is on a route."""
        if self._cures(self._world.actor(self._name.actor)):
            return "It depends on things farther off, so no edit was tried."
        if words := next((words for words, actor in self._edits() if self._cures(actor)), None):
            return f"{words}."
        can_win = len(goal_for(self._world, Name(self._name.actor)).wanted) and len(self._nodes)
        if move := can_win and self._move(view):
            return f"{move_words(self._name.actor, move)}."
        return "No single edit that was tried cures it."
