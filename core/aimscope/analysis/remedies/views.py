"""The smallest turn, step or change of stance that works. Each is a pose that a player could have."""

import math
from functools import cache

import numpy as np

from aimscope.analysis.reasons import Question
from aimscope.analysis.remedies.remedy import Remedy, succeeds
from aimscope.gameplay.capability_selection import select_capability
from aimscope.geometry.transforms import ZERO, Floats, Pose, Stance, Vec3, as_vec3, axes, between, look_at
from aimscope.navigation.ground import fault_of
from aimscope.scene.names import Name
from aimscope.scene.pose_override import PoseOverride
from aimscope.search.aims import points_in_body
from aimscope.search.sweeps import sweep_views
from aimscope.targeting.resolver import number_of_incumbent
from aimscope.targeting.scores import Parameters, ResolveContext

_POINTS_ON_A_PRIMITIVE = 48
_MOST_PRIMITIVES = 16
_MOST_TRIALS = 24


@cache
def _rings() -> Floats:
    """Directions as (forward, right, up), finer near the crosshair."""
    off, around = np.radians(np.meshgrid(np.geomspace(0.1, 180, 160), np.arange(0, 360, 1.5))).reshape(2, -1)
    return np.column_stack([np.cos(off), np.sin(off) * np.cos(around), np.sin(off) * np.sin(around)])


def _units(offsets: Floats) -> Floats:
    lengths = np.linalg.norm(offsets, axis=-1, keepdims=True)
    return np.where(lengths > 0, offsets, (1.0, 0.0, 0.0)) / np.where(lengths > 0, lengths, 1.0)


def _aimed(eye: Vec3, direction: Floats, decimals: int, like: Pose) -> Pose:
    pitch, yaw, _ = look_at(ZERO, as_vec3(direction))
    return Pose(eye, (round(pitch, decimals), round(yaw, decimals), like.rotation[2]), like.stance)


def _turn_words(start: Pose, end: Pose) -> str:
    right = math.remainder(end.rotation[1] - start.rotation[1], 360)
    up = math.remainder(end.rotation[0] - start.rotation[0], 360)
    ways = [(abs(right), "right" if right > 0 else "left"), (abs(up), "up" if up > 0 else "down")]
    said = [(f"{amount:.1f}", way) for amount, way in ways if amount >= 0.05] or [(f"{max(ways)[0]:.3f}", max(ways)[1])]
    return " and ".join(f"{amount} {'' if i else 'degrees '}{way}" for i, (amount, way) in enumerate(said))


def walk_words(start: Pose, end: Pose) -> str:
    """The way from one camera to another, as the player at the first would say it."""
    offset = between(start.location, end.location)
    amounts = np.array(axes((0.0, start.rotation[1], 0.0))) @ offset
    ways = (("forward", "back"), ("right", "left"), ("up", "down"))
    said = [
        f"{abs(amount):.0f} cm {way[amount < 0]}"
        for amount, way in zip(amounts.tolist(), ways, strict=True)
        if abs(amount) >= 0.5
    ]
    return " and ".join(said) or "a hair"


class ViewSearch:
    """For something that has at least one primitive."""

    def __init__(self, question: Question, *, with_the_server: bool) -> None:
        self._question, self._with_the_server, world = question, with_the_server, question.world
        self._context = ResolveContext.of(world)
        parts = question.gatherable_parts() or world.parts(question.name)
        self._members = [part.row for part in parts][:_MOST_PRIMITIVES]
        self._wanted = [
            part.row
            for part in world.parts(Name(question.name.actor))
            if (answer := select_capability(world, part))
            and (answer.part.answers_to(question.name) or part.answers_to(question.name))
        ]
        points = np.empty((len(self._members), _POINTS_ON_A_PRIMITIVE, 3))
        for member, room in zip(self._members, points, strict=True):
            points_in_body(world.space, member, room)
        self._points = points.transpose(1, 0, 2).reshape(-1, 3)

    @property
    def can_win(self) -> bool:
        return bool(self._wanted and self._question.gatherable_parts())

    def promising(self, eyes: Floats, directions: Floats) -> np.ndarray:
        """Which of those views give it the focus, by a quick sweep that leaves out the server and the pawn."""
        question, good = self._question, np.ones(len(directions), dtype=bool)
        eyes, picks = np.array(np.broadcast_to(eyes, directions.shape), float, order="C"), np.empty(len(good), np.int64)
        for incumbent in {-1, number_of_incumbent(question.world, question.incumbent)}:
            sweep_views(
                self._context,
                eyes,
                np.ascontiguousarray(directions),
                incumbent,
                Parameters.of(question.settings),
                picks,
            )
            good &= np.isin(picks, self._wanted)
        return good

    def _works(self, view: Pose) -> bool:
        return self.is_possible(view) and succeeds(
            self._question._replace(view=view), with_the_server=self._with_the_server
        )

    def is_possible(self, view: Pose) -> bool:
        return not fault_of(self._question.resolver.terrain, view)

    def _rounded(self, eye: Vec3, directions: Floats) -> Pose | None:
        """The first of them that works, with as few decimals as will do."""
        views = (
            _aimed(eye, each, decimals, self._question.view)
            for decimals in (1, 3)
            for each in directions[:_MOST_TRIALS]
        )
        return next(filter(self._works, views), None)

    def turn(self) -> Remedy | None:
        view = self._question.view
        eye, forward = as_vec3(view.location), np.array(view.forward)
        if math.dist(eye, nearest := self._question.nearest_point()) > self._question.settings.radius_cm:
            return None
        points = np.vstack([self._points, nearest])
        directions = np.vstack([_rings() @ np.array(axes(view.rotation)), _units(points - eye)])
        pawn = self._question.world.scene.player.pawn
        lowest, highest = np.sin(np.radians([pawn.lowest_pitch, pawn.highest_pitch]))
        directions = directions[(lowest <= directions[:, 2]) & (directions[:, 2] <= highest)]
        directions = directions[self.promising(np.array(eye), directions)]
        if not len(directions):
            return None
        directions = directions[np.argsort(-directions @ forward, kind="stable")]
        # The edge of what works lies between the crosshair and the nearest aims found. Stop just past it.
        steps = math.ceil(math.degrees(math.acos(min(float(directions[0] @ forward), 1.0))) / 0.05) + 1
        shares = np.linspace(0, 1, steps + 1)[:, None, None]
        closer = _units(forward + shares * (directions[:8] - forward)).reshape(-1, 3)
        directions = np.vstack([closer[self.promising(np.array(eye), closer)], directions[: _MOST_TRIALS * 8]])
        directions = directions[np.argsort(-directions @ forward, kind="stable")]
        found = self._rounded(eye, directions[:: max(len(directions) // 200, 1)]) or self._rounded(
            eye, directions[::-1]
        )
        return found and Remedy(f"Turn {_turn_words(view, found)}", found)

    def straight_at_it(self) -> Pose:
        """Whether or not that works."""
        eye = as_vec3(self._question.view.location)
        middle = self._points.mean(axis=0)
        point = self._points[np.linalg.norm(self._points - middle, axis=1).argmin()]
        return _aimed(eye, point - eye, 1, self._question.view)

    def step(self) -> Remedy | None:
        """Straight along the floor towards it, without turning."""
        view = self._question.view
        x, y, _ = between(view.location, self._question.nearest_point())
        if (level := math.hypot(x, y)) < 1:
            return None
        lengths = np.arange(
            max(1, math.floor(level - self._question.settings.radius_cm)),
            level - self._question.world.scene.player.pawn.radius,
        )[:2000]
        eyes = (view.location + lengths[:, None] * (x / level, y / level, 0.0)).round(1)
        for eye in eyes[self.promising(eyes, np.tile(view.forward, (len(eyes), 1)))][
            :: 10 if self._with_the_server else 1
        ][: 4 * _MOST_TRIALS]:
            if self._works(moved := view._replace(location=as_vec3(eye))):
                on_the_way = np.linspace(view.location, eye, math.ceil(math.dist(view.location, eye) / 20) + 1)
                is_clear = all(self.is_possible(view._replace(location=as_vec3(each))) for each in on_the_way)
                return Remedy(f"Move {walk_words(view, moved)}", moved) if is_clear else None
        return None

    def as_it_is_or_turned(self, words: str) -> Remedy | None:
        """What `words` say has been done already. This adds the turn that it may still take."""
        if self._works(self._question.view):
            return Remedy(words, self._question.view)
        turn = self.turn()
        return turn and turn._replace(text=f"{words}, and t{turn.text[1:]}")

    def other_stance(self) -> Remedy | None:
        """Crouching, or standing up, where the pawn is."""
        question = self._question
        stance, words = (Stance.STANDING, "Stand up") if question.view.is_crouched else (Stance.CROUCHED, "Crouch")
        view = PoseOverride(stance=stance).applied_to(question.view, question.world.scene.player.pawn)
        search = ViewSearch(question._replace(view=view), with_the_server=self._with_the_server)
        return search.as_it_is_or_turned(words) if self.is_possible(view) else None
