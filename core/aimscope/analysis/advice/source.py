"""Chooses the advice for one trouble: first what removes its cause, then a move, and last what is left."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, Protocol

from aimscope.analysis.advice import causes
from aimscope.analysis.advice.edit import Edit, world_after
from aimscope.analysis.advice.footing import Footing
from aimscope.analysis.carriers import would_be_carriers
from aimscope.analysis.nudges import AXES, least_move, local_after, longer, move_words, nudged
from aimscope.game.gameplay.capability_selection import select_capability
from aimscope.game.routes.doors import PosedWorlds
from aimscope.game.routes.targets import target_for
from aimscope.geometry.transforms import Vec3
from aimscope.scene.actors import Name
from aimscope.scene.definitions.capability_types import UsedBy
from aimscope.scene.hierarchy import ancestors
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import PrimitiveRef, World

_MOST_PRIMITIVES = 8
_MOST_PROPS = 3
_SPARE_CM = 10
"""The least move clears only the aims that were tried. A player can find one a little nearer."""
_ROUND_CM = 5
"""A move with room to spare need not be exact."""
_RADIUS_STEP_CM = 10
_SPARE_RADIUS_CM = 5
_SHORT_CIRCUIT = "ShortCircuitRadius"


class Trouble(NamedTuple):
    """What is wrong with one target, as far as that tells which edits are worth trying."""

    name: Name
    own: tuple[Name, ...] = ()
    """Its own primitives whose collision or bounds may be to blame."""
    hider: Name | None = None
    """What blocks the sight of it."""
    rival: Name | None = None
    """What takes the focus in its place."""
    cover: Name | None = None
    """What is drawn in front of it, and lets sight pass."""
    blockers: tuple[str, ...] = ()
    """The actors that bar the route to it."""
    is_refused: bool = False
    """Whether the server may refuse it, which its pivot decides."""
    is_too_near: bool = False
    """Whether it gets the focus only because sight is not tested from so near."""
    pokes: bool = False
    """Whether its own collision pokes through what hides it."""
    is_not_got: bool = False
    """Whether the player cannot get it, so that attaching it to its drawer may help."""
    directions: Sequence[Vec3] = ()
    """Those in which moving it may help, the best first."""
    wants_spare: bool = False
    """Whether a move is made longer than the least that works, where there is room."""
    is_last_resort_wanted: bool = False
    """Whether to offer seeing through a drawn `hider`, and taking out a `rival` that has nothing to offer."""


class Trial(Protocol):
    """Judges a small World in which an edit has been made."""

    def is_cured(self, world: World, settings: Settings) -> bool:
        """Tells whether the trouble is gone. It is asked many times in the search for a move."""

    def is_sound(self, world: World, settings: Settings) -> bool:
        """Tells, where the trouble is gone, whether the audit would find nothing new of the same actor."""


class _Search:
    """The search for the edits that cure one trouble. It moves actors in its World, and puts them back."""

    def __init__(self, world: World, settings: Settings, trouble: Trouble, trial: Trial) -> None:
        self._world = world
        self._settings = settings
        self._trouble = trouble
        self._trial = trial
        self._actor = world.actor(trouble.name.actor)

    def _primitives(self, *names: Name | None) -> list[PrimitiveRef]:
        """Returns the primitives with those names that the scene can change, which one dropped in play is not."""
        editable = [name for name in names if name and name.actor in self._world.scene.actor_indices]
        return [primitive for name in editable for primitive in self._world.primitives_named(name)]

    def _passes(self, world: World, settings: Settings) -> bool:
        return self._trial.is_cured(world, settings) and self._trial.is_sound(world, settings)

    def _working(self, edits: Iterable[Edit]) -> Iterator[Edit]:
        """Yields those edits that pass the trial, each once."""
        tried = set()
        for edit in edits:
            if edit.text not in tried:
                tried.add(edit.text)
                if self._passes(world_after(edit, self._world), self._settings.changed(edit.tunables)):
                    yield edit

    def _own_edits(self, world: World) -> Iterator[Edit]:
        """Yields the edits to the target's own primitives, as they are in `world`."""
        own = self._primitives(*self._trouble.own)[:_MOST_PRIMITIVES]
        for primitive in own:
            [in_that_world] = world.primitives_named(primitive.name)
            yield from causes.own_edits(world, in_that_world)
            if self._settings.is_trace:
                yield from causes.blocking_visibility(world, in_that_world)

    def _as_an_interactable(self) -> Iterator[Edit]:
        """Yields the edit that makes the target interactable if that is enough, and else those that add collision."""
        first = causes.making_interactable(self._actor)
        enough = list(self._working([first]))
        later = self._own_edits(world_after(first, self._world))
        yield from enough or self._working(map(first.followed_by, later))

    def _own_causes(self) -> Iterator[Edit]:
        """Yields the working edits to the target itself."""
        world = self._world
        trouble = self._trouble
        if self._actor.id not in world.scene.actor_indices:
            return
        has_answer = any(select_capability(world, primitive) for primitive in world.primitives_named(trouble.name))
        if self._actor.used_by is UsedBy.OTHER:  # Its place is not to blame, and a button is no fault.
            return
        if trouble.own and not has_answer and not self._actor.definition:
            yield from self._as_an_interactable()
            return
        triggers = causes.trigger_edits(world, self._actor.id) if trouble.own else ()
        pivots = causes.pivot_edits(world, self._actor) if trouble.is_refused else ()
        yield from self._working(chain(triggers, self._own_edits(world), pivots))

    def _edits_to_others(self) -> Iterator[Edit]:
        """Yields the edits to what hides the target, takes its focus or covers it."""
        world = self._world
        for hider in self._primitives(self._trouble.hider):
            if world.primitives[hider.slot].geometry.unseen:
                yield from causes.letting_sight_through(world, hider)
            yield from causes.fitting(world, hider)
        for rival in self._primitives(self._trouble.rival):
            yield from causes.rival_edits(world, rival)
        for cover in self._primitives(self._trouble.cover):
            yield from causes.cover_edits(world, cover)

    def causes(self) -> Iterator[Edit]:
        """Yields the working edits that remove a cause."""
        yield from self._own_causes()
        yield from self._working(self._edits_to_others())

    def _attachments(self) -> Iterator[Edit]:
        """Yields the edits that attach the target to a drawer that it lies in."""
        for door, local in would_be_carriers(PosedWorlds(self._world), self._actor.id):
            attached = self._actor._replace(local=local, attach_to=door.primitive_ref.name)
            yield Edit(f"Attach {self._actor.id} to {door.primitive_ref}", (attached,))

    def _move(self, actor_id: str, footing: Footing, directions: Sequence[Vec3], *, wants_spare: bool) -> Edit | None:
        """Returns the shortest allowed move of an actor that passes the trial, or None."""
        world = self._world

        def passes_after(move: Vec3) -> bool:
            with nudged(world, actor_id, move):
                return self._passes(world, self._settings)

        def is_cured_after(move: Vec3) -> bool:
            with nudged(world, actor_id, move):
                return self._trial.is_cured(world, self._settings)

        # Most moves that cure are also sound, so that is asked of each only if the least is not.
        for works in (is_cured_after, passes_after):
            least = least_move(footing.allows, works, directions, _ROUND_CM if wants_spare else 1)
            if least is None:
                return None
            for move in (longer(least, _SPARE_CM), least) if wants_spare else (least,):
                if footing.allows(move) and passes_after(move):
                    moved = world.actor(actor_id)._replace(local=local_after(world, actor_id, move))
                    return Edit(move_words(actor_id, move), (moved,))
        return None

    def _props(self, names: Iterable[str], holders: set[str]) -> list[tuple[str, Footing]]:
        """Returns the first few of some actors that can be moved away from the target, each with its footing."""
        world = self._world
        fixed = {self._actor.id, *holders, *world.descendants([self._actor.id])}
        movable = [name for name in dict.fromkeys(names) if name not in fixed and name in world.scene.actor_indices]
        footings = ((name, Footing(world, name)) for name in movable)
        return [(name, footing) for name, footing in footings if footing.is_a_prop][:_MOST_PROPS]

    def _moves(self) -> Iterator[Edit | None]:
        """Tries moving the props that box the target in, the target, what carries it and what hides it."""
        trouble = self._trouble
        footing = Footing(self._world, self._actor.id)
        in_the_way = [*trouble.blockers, *footing.boxed_in_by]
        props = self._props(in_the_way, footing.holders)
        for name, of_the_prop in props:
            yield self._move(name, of_the_prop, AXES, wants_spare=True)
        if footing.is_movable:
            yield self._move(self._actor.id, footing, trouble.directions, wants_spare=trouble.wants_spare)
        for carrier in ancestors(self._actor, self._world.actor):
            of_the_carrier = Footing(self._world, carrier.id) if carrier.primitives else None
            if of_the_carrier and of_the_carrier.is_a_prop:
                yield self._move(carrier.id, of_the_carrier, trouble.directions, wants_spare=trouble.wants_spare)
        if trouble.hider and trouble.hider.actor not in dict(props):
            for name, of_the_prop in self._props([trouble.hider.actor], footing.holders):
                yield self._move(name, of_the_prop, AXES, wants_spare=True)
        removable = [name for name, _ in props if name in trouble.blockers and not self._world.attached_to(name)]
        if removable and len(removable) == len(trouble.blockers):
            text = f"Take {' and '.join(removable)} out of the level"
            yield from self._working([Edit(text, removed=tuple(removable))])

    def placement(self) -> Edit | None:
        """Returns the first working edit that attaches the target, or moves it or something in its way, or None."""
        trouble = self._trouble
        can_win = len(target_for(self._world, Name(self._actor.id)).wanted) > 0
        if trouble.pokes or not (trouble.directions and can_win and self._actor.id in self._world.scene.actor_indices):
            return None
        attachments = self._working(self._attachments()) if trouble.is_not_got else ()
        return next(filter(None, chain(attachments, self._moves())), None)

    def last_resorts(self) -> Iterator[Edit]:
        """Yields the working edits that let sight through something drawn, or take out a rival that offers nothing."""
        world = self._world
        for hider in self._primitives(self._trouble.hider):
            if not world.primitives[hider.slot].geometry.unseen:
                yield from self._working(causes.letting_sight_through(world, hider))
        for rival in self._primitives(self._trouble.rival):
            if not select_capability(world, rival):
                yield from self._working([Edit(f"Take {rival.actor} out of the level", removed=(rival.actor,))])

    def shorter_circuit(self) -> Edit | None:
        """Returns the least lowering of the radius within which sight is not tested that works, or None.

        Collision that pokes through is fitted first.
        """
        own = self._primitives(*self._trouble.own) if self._trouble.pokes else ()
        first = next((edit for primitive in own for edit in causes.fitting(self._world, primitive)), None)
        world = world_after(first, self._world) if first else self._world
        highest = int(self._settings.tunable(_SHORT_CIRCUIT) - 1) // _RADIUS_STEP_CM * _RADIUS_STEP_CM
        for radius in range(highest, -1, -_RADIUS_STEP_CM):
            if self._trial.is_cured(world, self._settings.changed({_SHORT_CIRCUIT: radius})):
                tunables = {_SHORT_CIRCUIT: max(radius - _SPARE_RADIUS_CM, 0)}
                if not self._passes(world, self._settings.changed(tunables)):
                    continue
                text = f"Lower {_SHORT_CIRCUIT} to {tunables[_SHORT_CIRCUIT]}, for the whole game"
                lowered = Edit(text, tunables=tunables)
                return first.followed_by(lowered) if first else lowered
        return None


def advice_for(world: World, settings: Settings, trouble: Trouble, trial: Trial) -> Iterator[Edit]:
    """Yields the edits that pass a trial, the best first. Each is tried only when the next one is asked for.

    Nothing is moved if an edit removes the cause. `world` must be the caller's own small copy.
    """
    search = _Search(world, settings, trouble, trial)
    is_answered = False
    for edit in search.causes():
        is_answered = True
        yield edit
    if not is_answered and (placed := search.placement()):
        is_answered = True
        yield placed
    if trouble.is_last_resort_wanted:
        yield from search.last_resorts()
    is_too_near = trouble.is_too_near and not settings.is_trace
    if not is_answered and is_too_near and (lowered := search.shorter_circuit()):
        yield lowered
