"""Takes a moment of play from one reading of a scene to the next, by names: what is still there stays as it was."""

from collections.abc import Hashable
from dataclasses import replace

from aimscope.gameplay.capability_selection import Slot, select_capability
from aimscope.gameplay.game import Game
from aimscope.gameplay.motion import Motion
from aimscope.gameplay.state import State
from aimscope.scene.model import Scene
from aimscope.scene.world.world import PrimitiveRef


def _slot(slot: Slot, old: Scene, new: Scene) -> Slot | None:
    """The capability of the same type and scope."""
    if slot.actor not in old.actor_numbers or slot.actor not in new.actor_numbers:
        return None
    before, after = (
        [(each.type.name, each.scope) for each in scene.roster[slot.actor].capabilities] for scene in (old, new)
    )
    if after[slot.position : slot.position + 1] == before[slot.position : slot.position + 1]:
        return slot
    return Slot(slot.actor, after.index(before[slot.position])) if before[slot.position] in after else None


def carry_over(state: State, old: Scene, game: Game) -> None:
    """Puts `game` in that state, which was one of a run of `old`."""
    scene, library = game.scene, game.scene.catalog.library
    spawned = tuple(
        scene.catalog.place(each.id, each.local, definition)
        for each in state.spawned
        if each.definition
        and each.id not in scene.actor_numbers
        and (definition := library.objects.get(each.definition.id))
    )
    names = {each.id for each in spawned}
    motions: dict[Slot, Motion] = {}
    for was, motion in state.motions.items():
        if (slot := _slot(was, old, scene)) and slot in game.movers:
            motions[slot] = motion if motion.moving else game.movers.at_rest(slot, motion.is_open)
    keys: dict[Hashable, Hashable] = {
        key: _slot(key, old, scene) if isinstance(key, Slot) else key for key in state.memory
    }
    game.restore(
        replace(
            state,
            settings=scene.settings.changed(state.settings.differences(old.settings)),
            focus=None,
            decision=None,
            hold=None,
            in_flight=(),
            motions=motions,
            spawned=spawned,
            removed=frozenset(name for name in state.removed if name in scene.actor_numbers or name in names),
            memory={keys[key]: value for key, value in state.memory.items() if keys[key] is not None},
        )
    )

    def found(part: PrimitiveRef) -> PrimitiveRef | None:
        return next(iter(game.world.parts(part.name)), None)

    if state.focus and (part := found(state.focus.part)):
        game.state.focus = select_capability(game.world, part)
    if state.hold and (part := found(state.hold.target)):
        game.state.hold = state.hold._replace(target=part)
    game.state.in_flight = tuple(each._replace(part=part) for each in state.in_flight if (part := found(each.part)))
