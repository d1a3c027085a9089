"""What each type of capability offers in the prompt, and does when the server runs it."""

import re
from typing import NamedTuple, Protocol

from aimscope.gameplay.motion import Movers
from aimscope.gameplay.selection import Answer, Slot
from aimscope.scene.world import World


class Game(Protocol):
    world: World
    movers: Movers


class Offer(NamedTuple):
    label: str
    hold_s: float = 0.0
    active_label: str = ""


class Behaviour:
    def offer(self, answer: Answer, game: Game) -> Offer:
        raise NotImplementedError

    def interact(self, answer: Answer, game: Game) -> bool:
        """Whether it handled the interaction."""
        return True


class Pickup(Behaviour):
    def offer(self, answer: Answer, game: Game) -> Offer:
        actor = game.world.actor(answer.part.actor)
        name = actor.definition and actor.definition.display_name
        if not name:
            letters = (actor.definition or actor).id.replace("_", " ")
            steps = zip(f" {letters}", letters, strict=False)
            name = re.sub(" +", " ", "".join(f" {b}" if a.islower() and b.isupper() else b for a, b in steps)).strip()
        return Offer(f"Pick up {name}", answer.capability.properties["PickupTime"], "Picking up...")


class LootContainer(Behaviour):
    def offer(self, answer: Answer, game: Game) -> Offer:
        properties = answer.capability.properties
        return Offer(properties["InteractionLabel"], properties["SearchTimeSeconds"], "Searching...")


class Moving(Behaviour):
    def offer(self, answer: Answer, game: Game) -> Offer:
        return Offer("Close" if answer.slot in game.movers and game.movers.state(answer.slot).is_open else "Open")

    def interact(self, answer: Answer, game: Game) -> bool:
        if answer.slot in game.movers:
            game.movers.toggle(answer.slot)
        return True


class Lockable(Behaviour):
    def _locked(self, answer: Answer) -> bool:
        properties = answer.capability.properties
        if properties["DefaultLocked"] is not None:
            return bool(properties["DefaultLocked"])
        return bool(properties["LockTag"]) and not properties["IsUnlocked"]

    def offer(self, answer: Answer, game: Game) -> Offer:
        return Offer("Unlock" if self._locked(answer) else "Interact")

    def interact(self, answer: Answer, game: Game) -> bool:
        if self._locked(answer):
            return False
        for position, capability in enumerate(game.world.actor(answer.slot.actor).capabilities):
            slot = Slot(answer.slot.actor, position)
            if slot in game.movers and capability.target == answer.capability.target:
                game.movers.toggle(slot)
                break
        return True


class Dialogue(Behaviour):
    def offer(self, answer: Answer, game: Game) -> Offer:
        return Offer("Talk")

    def interact(self, answer: Answer, game: Game) -> bool:
        return False


class Custom(Behaviour):
    def offer(self, answer: Answer, game: Game) -> Offer:
        properties = answer.capability.properties
        return Offer(properties["Label"], properties["HoldSeconds"], properties["Label"])


BEHAVIOURS: dict[str, Behaviour] = {
    "Pickup": Pickup(),
    "LootContainer": LootContainer(),
    "Hinged": Moving(),
    "Sliding": Moving(),
    "Lockable": Lockable(),
    "Dialogue": Dialogue(),
    "Custom": Custom(),
}
