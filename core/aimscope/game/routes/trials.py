"""Looks for a route on a copy of the level from which some actors are taken, or with the pawn at its utmost."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

from aimscope.game.pawn.ground import share_floor
from aimscope.game.routes.access import Way
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.sizes import Sizes
from aimscope.game.routes.targets import Target
from aimscope.game.routes.uncertain import is_uncertain
from aimscope.scene.channels import EVERY_CHANNEL
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.world.flags import BLOCKS_PAWN, BLOCKS_SIGHT
from aimscope.scene.world.world import World

T = TypeVar("T")
R = TypeVar("R")

_COPIES_KEPT = 3
_MOST_THINNED = 4
"""Of so many actors, each is also tried back in its place."""
_EVERY_FLAG = -1


class Trial(NamedTuple):
    """A way to a target that was found without some actors."""

    without: tuple[str, ...]
    is_at_the_utmost: bool
    """Whether the pawn was given its longest and highest jump."""
    routes: Routes
    """Those of the copy. Its slots are the level's own."""
    way: Way
    is_on_a_route: bool = True
    """False if the way is from any foothold, since the routes are not all known."""


def fewest(candidates: Sequence[T], works: Callable[[list[T]], R | None]) -> R | None:
    """Returns what `works` gives for a set of `candidates` with none to spare, or None if it gives that even for all.

    The earlier candidates are preferred, and are found in fewer trials. The empty set is taken to fail.
    """
    needed: list[T] = []
    while True:
        too_few, enough = 0, 1
        while not (found := works([*needed, *candidates[:enough]])):
            if enough >= len(candidates):
                return None
            too_few, enough = enough, min(4 * enough, len(candidates))
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            if shorter := works([*needed, *candidates[:middle]]):
                found, enough = shorter, middle
            else:
                too_few = middle
        if enough == 1:
            return found
        needed.insert(0, candidates[enough - 1])
        candidates = candidates[: enough - 1]
        if found := works(needed):
            return found


class Trials:
    """The trials on one set of Routes, whose World it never changes."""

    def __init__(self, routes: Routes, sizes: Sizes) -> None:
        self._routes = routes
        self._sizes = sizes
        self._routes_without = lru_cache(_COPIES_KEPT)(self._new_routes_without)
        self._thinned: dict[frozenset[str], tuple[str, ...]] = {}
        """For each set of actors that has worked, those of them that were needed."""

    def parts_to_take(self, actor_id: str) -> list[int]:
        """Returns the slots that a trial takes of an actor. A Blueprint that may hold a door keeps its floors."""
        world = self._routes.world
        slots = list(world.primitive_slots(actor_id))
        if is_uncertain(world.actor(actor_id)) and not self._sizes.is_all_floor(actor_id):
            return [slot for slot in slots if not self._sizes.is_floor[slot]]
        return slots

    def _copy(self, actors: Collection[str], lost_flags: int, is_at_the_utmost: bool) -> World:
        """Returns a copy of the World in which some actors have lost some flags. Scenery stops no trace either."""
        original = self._routes.world
        world = original.copy()
        for actor_id in actors:
            stopping_a_trace = 0 if world.actor(actor_id).used_by is UsedBy.AIM else EVERY_CHANNEL
            world.space.bodies["flags"][self.parts_to_take(actor_id)] &= ~(lost_flags | stopping_a_trace)
        if is_at_the_utmost:
            player = world.scene.player
            world.scene = replace(world.scene, player=replace(player, pawn=player.pawn.at_its_utmost()))
            share_floor(world, original)
        return world

    def _routes_in(self, world: World) -> Routes:
        """Returns new Routes in a copy of the World, with the settings and the progress callback of the level's own."""
        own = self._routes
        # A level that has proved too large to explore whole is not tried whole again for each trial.
        is_large = not own.graph.is_complete and len(own.graph.nodes) >= own.limits.nodes
        limits = own.limits._replace(nodes=0) if is_large else own.limits
        routes = Routes(world, own.aimer.settings, opens_doors=bool(own.doors.all), limits=limits)
        routes.set_progress_callback(lambda: own.graph.heartbeat())
        return routes

    def _new_routes_without(self, actors: frozenset[str], is_at_the_utmost: bool) -> Routes:
        return self._routes_in(self._copy(actors, _EVERY_FLAG, is_at_the_utmost))

    def hopeful_routes(self, actors: Collection[str]) -> Routes:
        """Returns new Routes for the pawn at its utmost, where `actors` block nothing but can still be got."""
        return self._routes_in(self._copy(actors, BLOCKS_PAWN | BLOCKS_SIGHT, is_at_the_utmost=True))

    def without(self, target: Target, actors: Sequence[str], *, is_at_the_utmost: bool = False) -> Trial | None:
        """Returns the way to a target that is found without `actors`, or None.

        Where the routes are not all known, a way from any foothold will do.
        """
        routes = self._routes_without(frozenset(actors), is_at_the_utmost)
        if self._routes.are_all_known:
            way = routes.way_to(target, enough=-1)
        else:
            _, way = routes.off_route(target) or (None, None)
        return Trial(tuple(actors), is_at_the_utmost, routes, way, self._routes.are_all_known) if way else None

    def of_a_guess(self, target: Target, actors: Sequence[str]) -> Trial | None:
        """Returns the trial without those of `actors` that prove to be in the way, or None if the guess is wrong."""
        if not actors or target.name.actor in actors:
            return None
        key = frozenset(actors)
        if key in self._thinned and (found := self.without(target, self._thinned[key])):
            return found
        found = self.without(target, actors)
        if found is None:
            return None
        if len(actors) <= _MOST_THINNED:
            slots = self._routes.world.actor_slots
            for actor_id in sorted(actors, key=lambda name: -self._sizes.diagonals[slots[name]]):
                if others := [other for other in found.without if other != actor_id]:
                    found = self.without(target, others) or found
        self._thinned[key] = found.without
        return found

    def fewest_among(self, target: Target, actors: Sequence[str], *, is_at_the_utmost: bool = False) -> Trial | None:
        """Returns the trial without the fewest of `actors`, of which the earlier are preferred; or None."""
        candidates = [actor_id for actor_id in actors if actor_id != target.name.actor]
        if not candidates:
            return None
        return fewest(candidates, lambda some: self.without(target, some, is_at_the_utmost=is_at_the_utmost))
