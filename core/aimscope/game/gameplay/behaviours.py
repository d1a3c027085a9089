"""What each type of capability offers in the prompt, and does when the server runs it."""

import re
from collections.abc import Collection
from typing import NamedTuple

from aimscope.game.gameplay.capability_selection import Answer, CapabilityRef
from aimscope.game.gameplay.game import Game
from aimscope.game.gameplay.service import ActorEvent
from aimscope.scene.actors import Actor, Name
from aimscope.scene.definitions.capabilities import Capability
from aimscope.scene.definitions.capability_types import MOVER_TYPES
from aimscope.scene.definitions.uses import is_automatic


class Offer(NamedTuple):
    """What the prompt says for a capability, and how long E must be held."""

    label: str
    hold_s: float = 0.0
    active_label: str = ""
    """Shown during the hold; the label itself if empty."""


class Behaviour:
    """What one type of capability does. It keeps no state of its own: that is the Game's."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        """Returns the prompt's label and the time for which E must be held. It changes nothing."""
        return Offer("Interact")

    def interact(self, answer: Answer, game: Game) -> bool:
        """Runs the capability on the server, and returns whether it handled the press.

        The server broadcasts only a handled press to the features.
        """
        return True

    def act(self, action: str, ref: CapabilityRef, game: Game) -> bool:
        """Runs a dialogue's action, such as `lock.unlock`, on a capability. Returns whether it knew the action."""
        return False


def spaced(name: str) -> str:
    """Returns a name in CamelCase or snake_case as separate words: `FirstAid_Kit` gives `First Aid Kit`."""
    text = previous = ""
    for letter in name.replace("_", " "):
        if previous.islower() and letter.isupper():
            text += " "
        text += letter
        previous = letter
    return re.sub(" +", " ", text).strip()


def _raise_event(name: str, actor: str, game: Game) -> None:
    """Publishes an ActorEvent to the features, and says so in the Presses page."""
    game.remark("actor event", f"{name} on {actor}.")
    if not game.publish(ActorEvent(name, actor)):
        game.remark("features", "No feature took it up.")


def _display_name(actor: Actor) -> str:
    if actor.definition is None:
        return spaced(actor.id)
    return actor.definition.display_name or spaced(actor.definition.id)


class Pickup(Behaviour):
    """The behaviour of an item that can be taken."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        """Returns "Pick up" with the item's name, to be held for its PickupTime."""
        actor = game.world.actor(answer.part.actor)
        return Offer(f"Pick up {_display_name(actor)}", answer.capability.properties["PickupTime"], "Picking up...")


class LootContainer(Behaviour):
    """The behaviour of a container that is searched and then opened."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        """Returns the container's own label, to be held for its search time."""
        properties = answer.capability.properties
        return Offer(properties["InteractionLabel"], properties["SearchTimeSeconds"], "Searching...")

    def interact(self, answer: Answer, game: Game) -> bool:
        """Returns True, so that the Inventory feature opens the container, unless it is open already."""
        if (answer.part.actor, "LootContainer") in game.state.engaged:
            game.remark("effect", "It is open already.")
            return False
        return True


class Moving(Behaviour):
    """The behaviour of a door or a drawer, which opens and shuts."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        """Returns "Close" if the door or drawer last came to rest open, and otherwise "Open"."""
        is_open = answer.capability_ref in game.movers and game.movers.state(answer.capability_ref).is_open
        return Offer("Close" if is_open else "Open")

    def interact(self, answer: Answer, game: Game) -> bool:
        """Starts the door or drawer moving the other way, and returns True."""
        self.act("motion.toggle", answer.capability_ref, game)
        return True

    def act(self, action: str, ref: CapabilityRef, game: Game) -> bool:
        """Starts the motion for `motion.toggle`, `motion.open` or `motion.close`, and returns True.

        Returns False for any other action, and for a capability that moves nothing.
        """
        if ref not in game.movers or action not in ("motion.toggle", "motion.open", "motion.close"):
            return False
        if action == "motion.toggle" or game.movers.state(ref).opening != (action == "motion.open"):
            game.movers.toggle(ref)
            verb = "open" if game.movers.state(ref).opening else "close"
            game.remark("effect", f"{ref.actor} starts to {verb}.")
        return True


def starts_locked(capability: Capability) -> bool:
    """Returns whether a Lockable is locked when the game begins."""
    properties = capability.properties
    if properties["DefaultLocked"] is not None:
        return bool(properties["DefaultLocked"])
    return bool(properties["LockTag"]) and not properties["IsUnlocked"]


def _is_locked(answer: Answer, game: Game) -> bool:
    return game.recall(answer.capability_ref, starts_locked(answer.capability))


class Lockable(Behaviour):
    """The behaviour of a lock, which answers before what it locks."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        """Returns "Unlock" while the lock is locked, and otherwise "Interact"."""
        return Offer("Unlock" if _is_locked(answer, game) else "Interact")

    def interact(self, answer: Answer, game: Game) -> bool:
        """Toggles the motion of the mesh that an unlocked lock is on, and returns True.

        A locked lock publishes `lock.access_denied` instead, and returns False.
        """
        if _is_locked(answer, game):
            _raise_event("lock.access_denied", answer.capability_ref.actor, game)
            return False
        for index, capability in enumerate(game.world.actor(answer.capability_ref.actor).capabilities):
            ref = CapabilityRef(answer.capability_ref.actor, index)
            if capability.target == answer.capability.target and Moving().act("motion.toggle", ref, game):
                break
        return True

    def act(self, action: str, ref: CapabilityRef, game: Game) -> bool:
        """Locks for `lock.lock` and unlocks for `lock.unlock`. Returns False for any other action."""
        if action not in ("lock.lock", "lock.unlock"):
            return False
        game.remember(ref, action == "lock.lock")
        return True


class Dialogue(Behaviour):
    """The behaviour of something that can be talked to."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        """Returns "Talk", with no hold."""
        return Offer("Talk")

    def interact(self, answer: Answer, game: Game) -> bool:
        """Asks for a conversation and returns False, or ends the one under way and returns True."""
        talking = (answer.part.actor, "Dialogue") in game.state.engaged
        _raise_event("dialogue.dismissed" if talking else "dialogue.requested", answer.part.actor, game)
        return talking


def _set_off(actor: Actor, own_types: Collection[str], game: Game) -> None:
    """Moves an actor's own movers of some types, and those of the actors that it sets off, towards their other end.

    A touch moves only those that are as they began, so that an automatic door stays open.
    """
    own = [index for index, capability in enumerate(actor.capabilities) if capability.type.name in own_types]
    refs = [CapabilityRef(actor.id, index) for index in own] + game.movers.set_off_by(actor.id)
    toggles = not is_automatic(actor.capability("Use"))
    for ref in refs:
        if ref in game.movers and (toggles or game.movers.is_as_it_began(ref)):
            Moving().act("motion.toggle", ref, game)


class Use(Behaviour):
    """The behaviour of a Blueprint: all its parts move at once, or it leaves."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        """Returns "Open" or "Close" for an actor that moves, and otherwise "Interact"."""
        for ref in game.movers.capabilities_moving(Name(answer.part.actor)):
            return Moving().offer(answer._replace(capability_ref=ref), game)
        return super().offer(answer, game)

    def interact(self, answer: Answer, game: Game) -> bool:
        """Moves whatever the use moves, takes the actor away if it leaves, and returns True."""
        actor = game.world.actor(answer.part.actor)
        properties = answer.capability.properties
        if properties["Conditions"]:
            game.remark("effect", f"In the game this needs {' and '.join(properties['Conditions'])}, which is assumed.")
        if properties["Unknown"]:
            game.remark("effect", f"What it does is not known: {properties['Unknown']}.")
        _set_off(actor, MOVER_TYPES, game)
        if any(own.type.name == "Move" and own.properties["Returns"] for own in actor.capabilities):
            game.remark("effect", "In the game it comes back by itself. Here it stays until it is used again.")
        if properties["Leaves"]:
            game.remark("effect", f"{actor.id} leaves.")
            game.remove(actor.id)
        return True


class Custom(Behaviour):
    """The behaviour of a capability that the scene declares itself."""

    def offer(self, answer: Answer, game: Game) -> Offer:
        """Returns the label and the hold that the capability's properties give."""
        return Offer(answer.capability.properties["Label"], answer.capability.properties["HoldSeconds"])

    def interact(self, answer: Answer, game: Game) -> bool:
        """Moves the actor's Moves, which have no capability of their own to answer E, and returns True."""
        _set_off(game.world.actor(answer.part.actor), ("Move",), game)
        return True


BEHAVIOURS: dict[str, Behaviour] = {
    "Pickup": Pickup(),
    "LootContainer": LootContainer(),
    "Hinged": Moving(),
    "Sliding": Moving(),
    "Lockable": Lockable(),
    "Dialogue": Dialogue(),
    "Custom": Custom(),
    "Use": Use(),
    "Move": Moving(),
}


def act_on(actor: str, action: str, game: Game) -> bool:
    """Gives a dialogue's action to every capability of the actor, and returns whether any of them knew it."""
    is_known = False
    for index, capability in enumerate(game.world.actor(actor).capabilities):
        behaviour = BEHAVIOURS.get(capability.type.name)
        if behaviour is not None and behaviour.act(action, CapabilityRef(actor, index), game):
            is_known = True
    return is_known
