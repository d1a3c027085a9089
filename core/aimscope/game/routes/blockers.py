"""Why no route gets a target: the actors in the way, found by trial, and whether they are known to stay there."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from aimscope.game.pawn.ground import has_start
from aimscope.game.routes.access import Way
from aimscope.game.routes.barriers import Barrier, Barriers, feat_on
from aimscope.game.routes.passages import Passage, Passages
from aimscope.game.routes.routes import GAVE_UP, Routes
from aimscope.game.routes.sizes import Sizes
from aimscope.game.routes.targets import Target, box_of
from aimscope.game.routes.trials import Trial, Trials
from aimscope.game.routes.uncertain import (
    if_they_give_way,
    is_of_the_project,
    is_uncertain,
    listed,
    may_be_a_lift,
    why_uncertain,
)
from aimscope.geometry.raycast import raycast
from aimscope.geometry.transforms import Floats, as_vec3
from aimscope.scene.actors import Name
from aimscope.scene.world.flags import BLOCKS_PAWN

_AROUND_FOR_A_WALL_CM = 800.0
_AROUND_FOR_A_DOOR_CM = 2500.0
"""A guess explores this far around the way from the reached floor to the target."""
_LIFT_SLACK_CM = 100.0
_AROUND_A_BARRIER_CM = 100.0
_MOST_PLACES_LOOKED_FROM = 400
_SHORT_OF_THE_TARGET_CM = 1.0
_UNCERTAIN, _PROPS, _EVERYTHING = range(3)
"""What a guess may walk through."""


class Obstruction(NamedTuple):
    """What keeps the player from a target."""

    words: str
    """What is in the way, as a clause."""
    cause: str
    """What it shares with the other targets behind the same obstacle."""
    trial: Trial | None = None
    """The way that was found without it."""
    condition: str = ""
    """If it is not known to stay: what would settle the matter, as a sentence without its full stop."""
    named: Name | None = None
    """What `words` names first."""

    @property
    def blockers(self) -> tuple[str, ...]:
        """Returns the ids of the fewest actors without which a route was tried and found."""
        return self.trial.without if self.trial else ()


def _in_the_way(actors: tuple[str, ...]) -> str:
    """Returns the clause that some actors are in the way."""
    return f"{listed(actors)} {'are' if len(actors) > 1 else 'is'} in the way"


class Blockers:
    """Explains the targets that one set of Routes does not get. Targets behind one obstacle share the work."""

    def __init__(self, routes: Routes) -> None:
        self._routes = routes
        self._world = routes.world
        self._barriers = Barriers(routes)
        self._passages: dict[int, Passages] = {}
        self._reached_count = 0
        """How many nodes had been reached when the `_passages` began."""
        self._blamed: set[str] = set()
        """The uncertain actors that have been found to be in the way of some target."""

    @cached_property
    def _sizes(self) -> Sizes:
        return Sizes(self._world)

    @cached_property
    def _trials(self) -> Trials:
        return Trials(self._routes, self._sizes)

    @cached_property
    def _uncertain(self) -> list[str]:
        """Returns the ids of the actors that are not known to stay, and that have any collision."""
        actors = filter(is_uncertain, self._world.present_actors())
        return [actor.id for actor in actors if any(primitive.geometry.collision for primitive in actor.primitives)]

    @cached_property
    def _uncertain_boxes(self) -> Floats:
        """Returns the low and the high corner of each of the `_uncertain` actors."""
        slots = (np.array(self._world.primitive_slots(actor_id)) for actor_id in self._uncertain)
        return np.reshape([box_of(self._world, own) for own in slots], (-1, 2, 3))

    @cached_property
    def _hopeful(self) -> Routes:
        """Returns the routes that there would be if every doubt came out in the player's favour."""
        return self._trials.hopeful_routes([name for name in self._uncertain if not self._sizes.is_all_floor(name)])

    def _uncertain_within(self, target: Target, distance: float) -> list[str]:
        """Returns the ids of the other uncertain actors within a distance of a target, nearest first."""
        low, high = box_of(self._world, target.members)
        boxes = self._uncertain_boxes
        gaps = np.linalg.norm(np.maximum(np.maximum(boxes[:, 0] - high, low - boxes[:, 1]), 0), axis=1)
        nearest_first = (self._uncertain[index] for index in gaps.argsort(kind="stable") if gaps[index] <= distance)
        return [actor_id for actor_id in nearest_first if actor_id != target.name.actor]

    # Guesses

    def _passages_through(self, kind: int) -> Passages:
        """Returns the Passages through one kind of actor, which are kept until the routes lead farther."""
        reached_count = int(np.count_nonzero(self._routes.access.reached))
        if reached_count != self._reached_count:
            self._passages.clear()
            self._reached_count = reached_count
        if kind not in self._passages:
            bodies = self._world.space.bodies
            is_passable = bodies["flags"] & BLOCKS_PAWN != 0
            if kind != _EVERYTHING:
                is_of_the_kind = np.zeros(len(bodies), bool)
                for actor_id in self._uncertain:
                    is_of_the_kind[self._trials.parts_to_take(actor_id)] = True
                if kind == _PROPS:
                    is_of_the_kind[is_passable] |= self._sizes.is_prop[bodies["owner"][is_passable]]
                is_passable &= is_of_the_kind
            self._passages[kind] = Passages(self._routes, self._sizes, is_passable)
        return self._passages[kind]

    def _box_towards(self, places: np.ndarray, margin: float) -> tuple[Floats, Floats]:
        """Returns a box with a margin around some PLACEs and the reached node that is nearest to the first."""
        feet = self._routes.graph.nodes["feet"][np.flatnonzero(self._routes.access.reached)]
        points = places["feet"]
        if len(feet):
            points = np.vstack([points, feet[np.linalg.norm(feet - points[0], axis=1).argmin()]])
        return points.min(axis=0) - margin, points.max(axis=0) + margin

    def _guess(self, places: np.ndarray, kind: int) -> Passage | None:
        """Returns what the cheapest way to some PLACEs goes through, if it may go through one kind of actor."""
        margin = _AROUND_FOR_A_WALL_CM if kind == _EVERYTHING else _AROUND_FOR_A_DOOR_CM
        return self._passages_through(kind).to(places["feet"], *self._box_towards(places, margin))

    def _clear_places(self, target: Target, way: Way) -> np.ndarray:
        """Returns the PLACEs of a way with nothing solid between them and the target, or else all; lowest first."""
        places = way.places[:: len(way.places) // _MOST_PLACES_LOOKED_FROM + 1]
        own = self._world.primitive_slots(target.name.actor)
        is_clear = np.zeros(len(places), bool)
        with self._routes.doors.moved(way.doors) as world:
            for index, (eye, point) in enumerate(zip(places["eye"], places["nearest"], strict=True)):
                length = max(float(np.linalg.norm(point - eye)), _SHORT_OF_THE_TARGET_CM)
                direction = as_vec3((point - eye) / length)
                slot, _ = raycast(world.space, BLOCKS_PAWN, as_vec3(eye), direction, length - _SHORT_OF_THE_TARGET_CM)
                is_clear[index] = slot < 0 or slot in own
        places = places[is_clear] if is_clear.any() else places
        return np.asarray(places[places["feet"][:, 2].argsort(kind="stable")])

    # What is not known to stay

    def _trial_of_the_doubts(self, target: Target, way: Way | None) -> Trial | None:
        """Returns a way to a target that opens if the fewest doubts come out in the player's favour, or None."""
        trials = self._trials
        near = self._uncertain_within(target, self._routes.aimer.radius)
        if not self._routes.are_all_known:
            return None if way else trials.fewest_among(target, near)
        if way and self._uncertain_within(target, _AROUND_FOR_A_DOOR_CM):
            guess = self._guess(self._clear_places(target, way), _UNCERTAIN)
            if guess and (found := trials.of_a_guess(target, guess.actors)):
                return found
        if not (way or near):
            return None
        # A neighbour that takes the focus still does so in the hopeful routes.
        may_be_outranked = way is None and any(self._world.actor(actor_id).interactable for actor_id in near)
        if not (may_be_outranked or self._hopeful.way_to(target)):
            return None
        if way and (found := trials.without(target, (), is_at_the_utmost=True)):
            return found
        others = [name for name in self._uncertain_within(target, np.inf) if not self._sizes.is_all_floor(name)]
        if way:
            others.sort(key=lambda actor_id: actor_id not in self._blamed)
        return trials.fewest_among(target, others) or trials.fewest_among(target, others, is_at_the_utmost=True)

    def _doubt_after(self, trial: Trial) -> Obstruction:
        """Returns in words what a trial had to assume: that some actors give way, or that a hard jump comes off."""
        actors = [self._world.actor(actor_id) for actor_id in trial.without]
        self._blamed.update(trial.without)
        clauses = []
        conditions = []
        cause = listed(trial.without) if actors else ""
        if actors:
            clauses.append(f"{_in_the_way(trial.without)}, and {why_uncertain(actors)}")
            conditions.append(if_they_give_way(actors))
        if trial.is_at_the_utmost:
            feat = feat_on(trial.routes, trial.way, self._world.scene.player.pawn)
            clauses.append(feat.words)
            conditions.append("the player can make that jump")
            cause = cause or feat.cause
        condition = f"If {' and '.join(conditions)}, it {'can' if trial.is_on_a_route else 'may'} be got"
        return Obstruction("; and ".join(clauses), cause, trial, condition, Name(actors[0].id) if actors else None)

    def _doubt_of_its_floor(self, target: Target, way: Way) -> Obstruction | None:
        """Returns the doubt about a target that is got from a ledge which may itself move, as a lift does; or None."""
        if not self._uncertain:
            return None
        place = self._clear_places(target, way)[0]
        carrier = self._world.primitive_ref(int(place["body"])).actor if place["body"] >= 0 else None
        if carrier not in self._uncertain or carrier == target.name.actor:
            return None
        barrier = self._barriers.around(place)
        if not barrier.reason.is_in_the_floor:
            return None
        words = f"{barrier.reason.words}, but {why_uncertain([self._world.actor(carrier)])}"
        return Obstruction(words, carrier, None, f"If {carrier} moves, it may be got", Name(carrier))

    def _doubt_of_a_lift(self, target: Target, way: Way) -> Obstruction | None:
        """Returns the doubt about a target beyond a ledge or a gap, if a lift near it stops at that height; or None."""
        nearby = map(self._world.actor, self._uncertain_within(target, _AROUND_FOR_A_DOOR_CM))
        lifts = {actor.id for actor in nearby if may_be_a_lift(actor)}
        if not lifts:
            return None
        place = self._clear_places(target, way)[0]
        reason = self._barriers.around(place).reason
        doors = self._routes.doors
        for index, door in enumerate(doors.all):
            lift = door.primitive_ref.actor
            if lift in lifts and reason.is_in_the_floor:
                with doors.moved([index]) as world:
                    low, high = box_of(world, doors.slots[index])
                if low[2] - _LIFT_SLACK_CM <= place["feet"][2] <= high[2] + _LIFT_SLACK_CM:
                    words = f"{reason.words}, but {lift} moves to that height"
                    return Obstruction(words, lift, None, f"If the player rides on {lift}, it may be got", Name(lift))
        return None

    def _doubt_of_the_ground(self, target: Target, way: Way | None) -> Obstruction | None:
        """Returns the doubt about a scene that has no floor under any start, if its own classes may build one."""
        pickable = self._routes.aimer.settings.pickable_flags
        if self._routes.unread_starts or not any(self._world.has_flag(slot, pickable) for slot in target.wanted):
            return None
        if way and not has_start(self._world.scene):
            return None
        # Where it has a floor and is still not got from there, more ground would not help.
        if not way and not np.isin(self._routes.aimer.footholds_near(target)["body"], target.members).all():
            return None
        if not any(is_of_the_project(actor) and is_uncertain(actor) for actor in self._world.present_actors()):
            return None
        words = "the pawn has no floor or no room at any start, and the project's own classes may change that"
        return Obstruction(words, "the start", None, "If the game builds the ground as it runs, it may be got")

    def doubt(self, target: Target, way: Way | None) -> Obstruction | None:
        """Returns what keeps the player from a target if that is not known to stay, and otherwise None.

        `way` is how the target is got from footholds that no route leads to, or None if no foothold gets it.
        """
        if not len(target.wanted):
            return None
        if trial := self._trial_of_the_doubts(target, way):
            return self._doubt_after(trial)
        if not len(self._routes.graph.starts):
            return self._doubt_of_the_ground(target, way)
        if way is None or not self._routes.are_all_known:
            return None
        return self._doubt_of_its_floor(target, way) or self._doubt_of_a_lift(target, way)

    # What stays

    def _trial_through(self, target: Target, way: Way, guess: Passage | None) -> Trial | None:
        """Tries a guess, and then also without the doors on its way and at its end, which may be stuck."""
        if guess is None:
            return None
        at_the_end = (door.primitive_ref.actor for door in self._routes.doors.at(way.doors))
        with_doors = list(dict.fromkeys((*guess.actors, *guess.doors, *at_the_end)))
        with_doors = [actor_id for actor_id in with_doors if actor_id != target.name.actor]
        found = self._trials.of_a_guess(target, guess.actors)
        if found or with_doors == guess.actors:
            return found
        return self._trials.of_a_guess(target, with_doors)

    def _trial_of_guesses(self, target: Target, way: Way, places: np.ndarray) -> Trial | None:
        """Returns the way through the fewest doors and props, or else through the fewest walls; or None."""
        anything = self._guess(places, _EVERYTHING)
        if anything and not all(self._sizes.is_prop[self._world.actor_slots[name]] for name in anything.actors):
            props = self._guess(places, _PROPS)
            if found := self._trial_through(target, way, props):
                return found
        return self._trial_through(target, way, anything)

    def _trial_at(self, target: Target, barrier: Barrier) -> Trial | None:
        """Tries the actors where a barrier is narrowest, since no guess goes through what only spoils a jump."""
        if barrier.reason.is_in_the_floor or not len(barrier.ends):
            return None
        feet = barrier.ends["feet"]
        height = 2 * self._world.scene.player.pawn.half_height
        low = feet.min(axis=0) - (_AROUND_A_BARRIER_CM, _AROUND_A_BARRIER_CM, 0.0)
        high = feet.max(axis=0) + _AROUND_A_BARRIER_CM + (0.0, 0.0, height)
        floors = {self._world.primitive_ref(slot).actor for slot in barrier.ends["body"].tolist() if slot >= 0}
        return self._trials.fewest_among(
            target, [name for name in self._sizes.solids_in(low, high) if name not in floors]
        )

    def covered_by(self, target: Target, door: Name, title: str) -> Obstruction:
        """Returns the obstruction of a target under a door that the player cannot move, which is called `title`."""
        trial = self._trials.of_a_guess(target, [door.actor])
        return Obstruction(f"{title} covers it, and cannot be opened from any route", title, trial, named=door)

    def in_the_way(self, target: Target, way: Way) -> Obstruction:
        """Returns what lies between the routes and the footholds of `way`: some actors, or a gap, ledge or slope."""
        places = self._clear_places(target, way)
        trial = self._trial_of_guesses(target, way, places)
        beyond = None
        if trial is None:
            # With the walls out of the way it still was not got, so what is left to measure may lie behind them.
            beyond = self._passages_through(_EVERYTHING).floor_in(*self._box_towards(places, _AROUND_FOR_A_WALL_CM))
        barrier = self._barriers.around(places[0], beyond)
        trial = trial or self._trial_at(target, barrier)
        reason = barrier.reason
        named = self._world.primitive_ref(reason.primitive).name if reason.primitive >= 0 else None
        if trial is None:
            x, y, z = barrier.feet[0]
            return Obstruction(reason.words, f"the floor around {x:z.0f}, {y:z.0f}, {z:z.0f}", named=named)
        words = _in_the_way(trial.without)
        if reason.is_an_opening and named and trial.without == (named.actor,):
            words = reason.words
        return Obstruction(words, listed(trial.without), trial, named=Name(trial.without[0]))


def doubt_about(routes: Routes, target: Target) -> str:
    """Returns why it is not known whether a target that no route gets can be got, and what would settle it; or ""."""
    if not len(target.wanted):
        return ""
    if target.name in routes.given_up:
        return GAVE_UP
    _, way = routes.off_route(target) or (None, None)
    doubt = Blockers(routes).doubt(target, way)
    return f"{doubt.words}. {doubt.condition}" if doubt else ""
