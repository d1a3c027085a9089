"""The smallest turn, step or change of stance that works. Each is a pose that a player could have."""

import math
from functools import cache

import numpy as np

from aimscope.analysis.advice.edit import and_then
from aimscope.analysis.why.reasons import Question
from aimscope.analysis.why.remedies.remedy import Remedy, succeeds
from aimscope.game.gameplay.capability_selection import select_capability
from aimscope.game.pawn.ground import fault_of
from aimscope.game.targeting.aims import points_in_body
from aimscope.game.targeting.resolver import slot_of_incumbent
from aimscope.game.targeting.scores import Parameters, ResolveContext
from aimscope.game.targeting.sweeps import sweep_views
from aimscope.geometry.transforms import ZERO, Floats, Pose, Stance, Vec3, as_vec3, axes, between, look_at
from aimscope.scene.actors import Name
from aimscope.scene.pose_override import PoseOverride

_POINTS_ON_A_PRIMITIVE = 48
_MOST_PRIMITIVES = 16
_MOST_TRIALS = 24
_NO_INCUMBENT = -1

_RING_COUNT = 160
_RING_SPACING_DEGREES = 1.5
"""Between neighbouring directions on one ring around the crosshair."""
_AIMS_REFINED = 8
"""From this many of the nearest aims that work, the way back to the crosshair is searched."""
_REFINING_STEP_DEGREES = 0.05
_THINNED_AIMS = 200
"""About how many aims are left once the long list of those that work has been thinned."""
_LEAST_TURN_TOLD_DEGREES = 0.05
_LEAST_WALK_TOLD_CM = 0.5

_MOST_STEP_LENGTHS = 2000
"""The lengths of a step are tried a centimetre apart."""
_MOST_STEP_TRIALS = 4 * _MOST_TRIALS
_SERVER_STRIDE = 10
"""The quick sweep leaves out the server, so with it only every tenth promising step is tried, to get farther."""
_CLEARANCE_SPACING_CM = 20


def directions_off_axis(off_radians: Floats, bearings: Floats) -> Floats:
    """Returns unit vectors as rows of (forward, right, up), each `off_radians` from forward towards its bearing.

    A bearing is in radians: 0 is to the right, and a quarter turn is up.
    """
    sideways = np.sin(off_radians)
    return np.column_stack([np.cos(off_radians), sideways * np.cos(bearings), sideways * np.sin(bearings)])


@cache
def _rings() -> Floats:
    """Returns directions all around as (forward, right, up), on rings that lie closer together near the crosshair."""
    ring_degrees = np.geomspace(0.1, 180, _RING_COUNT)
    bearing_degrees = np.arange(0, 360, _RING_SPACING_DEGREES)
    off_radians, bearings = np.radians(np.meshgrid(ring_degrees, bearing_degrees)).reshape(2, -1)
    return directions_off_axis(off_radians, bearings)


def _units(offsets: Floats) -> Floats:
    """Returns the offsets scaled to a length of 1. One of no length becomes +X."""
    lengths = np.linalg.norm(offsets, axis=-1, keepdims=True)
    return np.where(lengths > 0, offsets, (1.0, 0.0, 0.0)) / np.where(lengths > 0, lengths, 1.0)


def _nearest_first(directions: Floats, forward: Floats) -> Floats:
    """Returns unit directions sorted by their angle to `forward`, the smallest first."""
    return directions[np.argsort(-directions @ forward, kind="stable")]


def _turned(view: Pose, direction: Floats, decimals: int) -> Pose:
    """Returns `view` turned to a direction, with its pitch and yaw rounded to `decimals` and its roll kept."""
    pitch, yaw, _ = look_at(ZERO, as_vec3(direction))
    roll = view.rotation[2]
    return Pose(as_vec3(view.location), (round(pitch, decimals), round(yaw, decimals), roll), view.stance)


def _turn_words(start: Pose, end: Pose) -> str:
    """Returns the turn from one view to another in words, such as "13.3 degrees right and 2.0 down"."""
    right = math.remainder(end.rotation[1] - start.rotation[1], 360)
    up = math.remainder(end.rotation[0] - start.rotation[0], 360)
    turns = [(abs(right), "right" if right > 0 else "left"), (abs(up), "up" if up > 0 else "down")]
    told = [(degrees, side) for degrees, side in turns if degrees >= _LEAST_TURN_TOLD_DEGREES]
    if not told:
        degrees, side = max(turns)
        return f"{degrees:.3f} degrees {side}"
    degrees, side = told[0]
    text = f"{degrees:.1f} degrees {side}"
    for degrees, side in told[1:]:
        text += f" and {degrees:.1f} {side}"
    return text


def walk_words(start: Pose, end: Pose) -> str:
    """Returns the offset between two cameras as the player at `start` would say it: "35 cm forward and 4 cm left".

    An offset of under half a centimetre each way is "a hair".
    """
    level_axes = np.array(axes((0.0, start.rotation[1], 0.0)))
    amounts = level_axes @ between(start.location, end.location)
    sides = (("forward", "back"), ("right", "left"), ("up", "down"))
    phrases = []
    for amount, (positive, negative) in zip(amounts.tolist(), sides, strict=True):
        if abs(amount) >= _LEAST_WALK_TOLD_CM:
            phrases.append(f"{abs(amount):.0f} cm {negative if amount < 0 else positive}")
    return " and ".join(phrases) or "a hair"


def _wanted_slots(question: Question) -> list[int]:
    """Returns the slots of the primitives that, once picked, give the focus to what a question asks about."""
    slots = []
    for primitive in question.world.primitives_named(Name(question.name.actor)):
        answer = select_capability(question.world, primitive)
        if answer and (answer.part.answers_to(question.name) or primitive.answers_to(question.name)):
            slots.append(primitive.slot)
    return slots


def _points_to_aim_at(question: Question) -> Floats:
    """Returns points that are spread over the primitives asked about, taking one from each primitive in turn."""
    primitives = question.gatherable_primitives() or question.world.primitives_named(question.name)
    primitives = primitives[:_MOST_PRIMITIVES]
    points = np.empty((len(primitives), _POINTS_ON_A_PRIMITIVE, 3))
    for index, primitive in enumerate(primitives):
        points_in_body(question.world.space, primitive.slot, points[index])
    return points.transpose(1, 0, 2).reshape(-1, 3)


class ViewSearch:
    """A search among the views near a question's for one that gives the focus to what it asks about."""

    def __init__(self, question: Question, *, with_the_server: bool) -> None:
        """Prepares a search for something that has at least one primitive. `with_the_server` is as for `succeeds`."""
        self._question = question
        self._with_the_server = with_the_server
        self._context = ResolveContext.of(question.world)
        self._wanted_slots = _wanted_slots(question)
        self._points = _points_to_aim_at(question)

    @property
    def can_win(self) -> bool:
        """Tells whether the target can be gathered and has a capability to offer, without which no view gets it."""
        return bool(self._wanted_slots and self._question.gatherable_primitives())

    def promising(self, eyes: Floats, directions: Floats) -> np.ndarray:
        """Tells for each of the (n, 3) unit `directions` whether looking along it from its eye gives the focus.

        `eyes` is one point for all, or one for each. This is a quick sweep, both with the incumbent and without.
        It asks neither the server nor whether a player could have the view.
        """
        question = self._question
        eyes = np.array(np.broadcast_to(eyes, directions.shape), float, order="C")
        directions = np.ascontiguousarray(directions)
        parameters = Parameters.of(question.settings)
        picks = np.empty(len(directions), np.int64)
        gives_focus = np.ones(len(directions), dtype=bool)
        for incumbent in {_NO_INCUMBENT, slot_of_incumbent(question.world, question.incumbent, question.settings)}:
            sweep_views(self._context, eyes, directions, incumbent, parameters, picks)
            gives_focus &= np.isin(picks, self._wanted_slots)
        return gives_focus

    def is_possible(self, view: Pose) -> bool:
        """Tells whether a player could have a view: the pawn has room and a floor, and the pitch is within limits."""
        return not fault_of(self._question.resolver.terrain, view)

    def _works(self, view: Pose) -> bool:
        """Tells whether a player could have a view, and a full resolve of it succeeds."""
        if not self.is_possible(view):
            return False
        return succeeds(self._question._replace(view=view), with_the_server=self._with_the_server)

    def _first_working_turn(self, directions: Floats) -> Pose | None:
        """Returns the view along the first of the leading directions that works, with as few decimals as will do."""
        for decimals in (1, 3):
            for direction in directions[:_MOST_TRIALS]:
                view = _turned(self._question.view, direction, decimals)
                if self._works(view):
                    return view
        return None

    def _promising_aims(self, nearest: Vec3) -> Floats:
        """Returns directions within the pitch limits that may give the focus from the present eye, in no order."""
        view = self._question.view
        eye = np.array(as_vec3(view.location))
        all_around = _rings() @ np.array(axes(view.rotation))
        at_the_target = _units(np.vstack([self._points, nearest]) - eye)
        directions = np.vstack([all_around, at_the_target])
        pawn = self._question.world.scene.player.pawn
        lowest, highest = np.sin(np.radians([pawn.lowest_pitch, pawn.highest_pitch]))
        directions = directions[(lowest <= directions[:, 2]) & (directions[:, 2] <= highest)]
        return np.asarray(directions[self.promising(eye, directions)])

    def _aims_at_the_edge(self, aims: Floats) -> Floats:
        """Returns the promising directions on the way from the crosshair to the first few `aims`, the nearest ones."""
        view = self._question.view
        forward = np.array(view.forward)
        least_degrees = math.degrees(math.acos(min(float(aims[0] @ forward), 1.0)))
        steps = math.ceil(least_degrees / _REFINING_STEP_DEGREES) + 1
        shares = np.linspace(0, 1, steps + 1)[:, None, None]
        on_the_way = _units(forward + shares * (aims[:_AIMS_REFINED] - forward)).reshape(-1, 3)
        return np.asarray(on_the_way[self.promising(np.array(as_vec3(view.location)), on_the_way)])

    def turn(self) -> Remedy | None:
        """Returns the remedy of the smallest turn on the spot that gives the focus, or None if no turn does."""
        view = self._question.view
        nearest = self._question.nearest_point()
        if math.dist(view.location, nearest) > self._question.settings.radius_cm:
            return None
        aims = self._promising_aims(nearest)
        if len(aims) == 0:
            return None
        forward = np.array(view.forward)
        aims = _nearest_first(aims, forward)
        # The edge of what works lies between the crosshair and the nearest aims found. Stop just past it.
        aims = np.vstack([self._aims_at_the_edge(aims), aims[: _MOST_TRIALS * _AIMS_REFINED]])
        aims = _nearest_first(aims, forward)
        stride = max(len(aims) // _THINNED_AIMS, 1)
        turned = self._first_working_turn(aims[::stride])
        if turned is None:
            # Rounding may push those at the edge back over it. The farthest have the most room.
            turned = self._first_working_turn(aims[::-1])
        if turned is None:
            return None
        return Remedy(f"Turn {_turn_words(view, turned)}", turned)

    def straight_at_it(self) -> Pose:
        """Returns the present view turned to a point near the target's middle, whether or not that gives the focus."""
        view = self._question.view
        middle = self._points.mean(axis=0)
        point = self._points[np.linalg.norm(self._points - middle, axis=1).argmin()]
        return _turned(view, point - as_vec3(view.location), decimals=1)

    def _promising_steps(self) -> Floats:
        """Returns the eyes on the level line towards the target that may give the focus unturned, the nearest first."""
        question = self._question
        view = question.view
        x, y, _ = between(view.location, question.nearest_point())
        level_distance = math.hypot(x, y)
        if level_distance < 1:
            return np.empty((0, 3))
        shortest = max(1, math.floor(level_distance - question.settings.radius_cm))
        longest = level_distance - question.world.scene.player.pawn.radius
        lengths = np.arange(shortest, longest)[:_MOST_STEP_LENGTHS]
        towards = (x / level_distance, y / level_distance, 0.0)
        eyes = (view.location + lengths[:, None] * towards).round(1)
        return np.asarray(eyes[self.promising(eyes, np.tile(view.forward, (len(eyes), 1)))])

    def _can_walk_to(self, eye: Floats) -> bool:
        """Tells whether a player could have every view on the straight line from the present eye to another."""
        view = self._question.view
        count = math.ceil(math.dist(view.location, eye) / _CLEARANCE_SPACING_CM) + 1
        on_the_way = np.linspace(view.location, eye, count)
        return all(self.is_possible(view._replace(location=as_vec3(point))) for point in on_the_way)

    def step(self) -> Remedy | None:
        """Returns the remedy of the shortest level step straight towards the target, without turning.

        It returns None if no such step gives the focus, or if the pawn cannot walk that line.
        """
        view = self._question.view
        eyes = self._promising_steps()
        if self._with_the_server:
            eyes = eyes[::_SERVER_STRIDE]
        for eye in eyes[:_MOST_STEP_TRIALS]:
            moved = view._replace(location=as_vec3(eye))
            if self._works(moved):
                return Remedy(f"Move {walk_words(view, moved)}", moved) if self._can_walk_to(eye) else None
        return None

    def as_it_is_or_turned(self, done: str) -> Remedy | None:
        """Returns a remedy with the advice `done`, followed by a turn if the present view is not enough, or None.

        `done` says what the question already takes as done, such as "Crouch". None means that no turn helps.
        """
        if self._works(self._question.view):
            return Remedy(done, self._question.view)
        turn = self.turn()
        if turn is None:
            return None
        return turn._replace(text=and_then(done, turn.text))

    def other_stance(self) -> Remedy | None:
        """Returns the remedy of crouching or standing up on the spot, with a turn if it takes one, or None."""
        question = self._question
        stance = Stance.STANDING if question.view.is_crouched else Stance.CROUCHED
        view = PoseOverride(stance=stance).applied_to(question.view, question.world.scene.player.pawn)
        if not self.is_possible(view):
            return None
        search = ViewSearch(question._replace(view=view), with_the_server=self._with_the_server)
        return search.as_it_is_or_turned("Crouch" if stance is Stance.CROUCHED else "Stand up")
