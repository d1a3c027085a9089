"""What each type of capability offers in the prompt, and does when the server runs it."""

import re
from typing import NamedTuple

from aimscope.definitions.capabilities import Capability
from aimscope.gameplay.capability_selection import Answer, Slot
from aimscope.gameplay.game import Game
from aimscope.gameplay.service import ActorEvent


class Offer(NamedTuple):
    """What the prompt says for a capability, and how long E must be held."""

    label: str
    hold_s: float = 0.0
    active_label: str = ""
    """Shown during the hold; the label itself if empty."""


class Behaviour:
    """What one type of capability does. It keeps no state of its own: that is the Game's."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        return Offer("Interact")

    def interact(self, answer: Answer, game: Game) -> bool:
        """Whether it handled the interaction. Only then does the server broadcast it."""
        return True

    def act(self, action: str, slot: Slot, game: Game) -> bool:
        """Whether it knew that action of a dialogue, such as `lock.unlock`."""
        return False


def spaced(name: str) -> str:
    """A name in CamelCase as separate words."""
    letters = name.replace("_", " ")
    steps = zip(f" {letters}", letters, strict=False)
    return re.sub(" +", " ", "".join(f" {b}" if a.islower() and b.isupper() else b for a, b in steps)).strip()


def _raise_event(name: str, actor: str, game: Game) -> None:
    game.remark("actor event", f"{name} on {actor}.")
    if not game.publish(ActorEvent(name, actor)):
        game.remark("features", "No feature took it up.")


class Pickup(Behaviour):
    """The behaviour of an item that can be taken."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        actor = game.world.actor(answer.part.actor)
        name = (actor.definition and actor.definition.display_name) or spaced((actor.definition or actor).id)
        return Offer(f"Pick up {name}", answer.capability.properties["PickupTime"], "Picking up...")


class LootContainer(Behaviour):
    """The behaviour of a container that is searched and then opened."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        properties = answer.capability.properties
        return Offer(properties["InteractionLabel"], properties["SearchTimeSeconds"], "Searching...")

    def interact(self, answer: Answer, game: Game) -> bool:
        if already_open := (answer.part.actor, "LootContainer") in game.state.engaged:
            game.remark("effect", "It is open already.")
        return not already_open


class Moving(Behaviour):
    """The behaviour of a door or a drawer, which opens and shuts."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        return Offer("Close" if answer.slot in game.movers and game.movers.state(answer.slot).is_open else "Open")

    def interact(self, answer: Answer, game: Game) -> bool:
        self.act("motion.toggle", answer.slot, game)
        return True

    def act(self, action: str, slot: Slot, game: Game) -> bool:
        if slot not in game.movers or action not in ("motion.toggle", "motion.open", "motion.close"):
            return False
        if action == "motion.toggle" or game.movers.state(slot).opening != (action == "motion.open"):
            game.movers.toggle(slot)
            game.remark("effect", f"{slot.actor} starts to {'open' if game.movers.state(slot).opening else 'close'}.")
        return True


def starts_locked(capability: Capability) -> bool:
    """Whether a Lockable is locked when the game begins."""
    properties = capability.properties
    if properties["DefaultLocked"] is not None:
        return bool(properties["DefaultLocked"])
    return bool(properties["LockTag"]) and not properties["IsUnlocked"]


class Lockable(Behaviour):
    """The behaviour of a lock, which answers before what it locks."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        return Offer("Unlock" if game.recall(answer.slot, starts_locked(answer.capability)) else "Interact")

    def interact(self, answer: Answer, game: Game) -> bool:
        if game.recall(answer.slot, starts_locked(answer.capability)):
            _raise_event("lock.access_denied", answer.slot.actor, game)
            return False
        for position, capability in enumerate(game.world.actor(answer.slot.actor).capabilities):
            slot = Slot(answer.slot.actor, position)
            if capability.target == answer.capability.target and Moving().act("motion.toggle", slot, game):
                break
        return True

    def act(self, action: str, slot: Slot, game: Game) -> bool:
        if known := action in ("lock.lock", "lock.unlock"):
            game.remember(slot, action == "lock.lock")
        return known


class Dialogue(Behaviour):
    """The behaviour of something that can be talked to."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        return Offer("Talk")

    def interact(self, answer: Answer, game: Game) -> bool:
        talking = (answer.part.actor, "Dialogue") in game.state.engaged
        _raise_event("dialogue.dismissed" if talking else "dialogue.requested", answer.part.actor, game)
        return talking


class Custom(Behaviour):
    """The behaviour of a capability that the scene declares itself."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        return Offer(answer.capability.properties["Label"], answer.capability.properties["HoldSeconds"])


BEHAVIOURS: dict[str, Behaviour] = {
    "Pickup": Pickup(),
    "LootContainer": LootContainer(),
    "Hinged": Moving(),
    "Sliding": Moving(),
    "Lockable": Lockable(),
    "Dialogue": Dialogue(),
    "Custom": Custom(),
}


def act_on(actor: str, action: str, game: Game) -> bool:
    """Gives the action to each of the actor's capabilities. Whether any knew it."""
    kinds = [capability.type.name for capability in game.world.actor(actor).capabilities]
    knew = [BEHAVIOURS[kind].act(action, Slot(actor, i), game) for i, kind in enumerate(kinds) if kind in BEHAVIOURS]
    return any(knew)
