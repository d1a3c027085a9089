"""Takes a moment of play from one reading of a scene to the next, by names: what is still there stays as it was."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from aimscope.game.gameplay.capability_selection import CapabilityRef, select_capability
from aimscope.game.gameplay.game import Game
from aimscope.game.gameplay.motion import Motion
from aimscope.game.gameplay.state import State
from aimscope.scene.actors import Actor
from aimscope.scene.model import Scene
from aimscope.scene.world.world import PrimitiveRef


def _types_and_scopes(scene: Scene, actor: str) -> list[tuple[str, str]]:
    return [(capability.type.name, capability.scope) for capability in scene.roster[actor].capabilities]


def _same_capability(ref: CapabilityRef, old: Scene, new: Scene) -> CapabilityRef | None:
    """Returns the capability in `new` that has the actor, type and scope that `ref` has in `old`, or None."""
    if ref.actor not in old.actor_indices or ref.actor not in new.actor_indices:
        return None
    before = _types_and_scopes(old, ref.actor)
    after = _types_and_scopes(new, ref.actor)
    index = ref.capability_index
    if after[index : index + 1] == before[index : index + 1]:
        return ref
    if before[index] in after:
        return CapabilityRef(ref.actor, after.index(before[index]))
    return None


def _same_primitive(primitive: PrimitiveRef, game: Game) -> PrimitiveRef | None:
    """Returns the primitive of the same name in the game's World, or None."""
    return next(iter(game.world.primitives_named(primitive.name)), None)


def _carried_spawns(state: State, scene: Scene) -> tuple[Actor, ...]:
    """Places the spawned actors again from the scene's definitions, but for those whose id is taken."""
    spawned = []
    for actor in state.spawned:
        if not actor.definition or actor.id in scene.actor_indices:
            continue
        if definition := scene.catalog.library.objects.get(actor.definition.id):
            spawned.append(scene.catalog.place(actor.id, actor.local, definition))
    return tuple(spawned)


def _carried_motions(state: State, old: Scene, game: Game) -> dict[CapabilityRef, Motion]:
    """Returns the motions of the movers that remain. One at rest goes to the end that the new scene gives it."""
    motions = {}
    for old_ref, motion in state.motions.items():
        ref = _same_capability(old_ref, old, game.scene)
        if ref and ref in game.movers:
            motions[ref] = motion if motion.moving else game.movers.at_rest(ref, motion.is_open)
    return motions


def _carried_memory(state: State, old: Scene, new: Scene) -> dict[Hashable, Any]:
    """Returns what capabilities and features remember, without what belonged to a capability that is gone."""
    memory: dict[Hashable, Any] = {}
    for old_key, value in state.memory.items():
        key = _same_capability(old_key, old, new) if isinstance(old_key, CapabilityRef) else old_key
        if key is not None:
            memory[key] = value
    return memory


def _carry_interaction(state: State, game: Game) -> None:
    """Gives the game the focus, the hold and the requests in flight whose primitives are still there."""
    if state.focus:
        focused = _same_primitive(state.focus.part, game)
        if focused:
            game.state.focus = select_capability(game.world, focused)
    if state.hold:
        held = _same_primitive(state.hold.target, game)
        if held:
            game.state.hold = state.hold._replace(target=held)
    for request in state.in_flight:
        if sent := _same_primitive(request.primitive, game):
            game.state.in_flight += (request._replace(primitive=sent),)


def carry_over(state: State, old: Scene, game: Game) -> None:
    """Puts `game` in a state that was taken from a run of the scene `old`, matching things by name.

    Whatever the game's own scene does not have is left out.
    """
    scene = game.scene
    spawned = _carried_spawns(state, scene)
    spawned_ids = {actor.id for actor in spawned}
    game.restore(
        replace(
            state,
            settings=scene.settings.changed(state.settings.differences(old.settings)),
            focus=None,
            decision=None,
            hold=None,
            in_flight=(),
            motions=_carried_motions(state, old, game),
            spawned=spawned,
            removed=frozenset(actor for actor in state.removed if actor in scene.actor_indices or actor in spawned_ids),
            memory=_carried_memory(state, old, scene),
        )
    )
    _carry_interaction(state, game)
