"""The Dialogue feature: conversations, their conditions and their actions."""

import math
from typing import NamedTuple

from aimscope.files.nodes import match_name
from aimscope.game.gameplay.behaviours import act_on
from aimscope.game.gameplay.game import Game
from aimscope.game.gameplay.service import ActorEvent
from aimscope.scene.actors import Actor
from aimscope.scene.definitions.capabilities import Capability
from aimscope.scene.definitions.capability_types import ACCESS_DENIED, is_off, name_in, takes_denial
from aimscope.scene.definitions.dialogue import END, Action, DialogueTree, Line, Option, tree_id
from aimscope.scene.definitions.sections import has_tag
from aimscope.scene.world.world import World

_WAITS = "waitInDialogue"


class Conversation(NamedTuple):
    """A conversation under way, at one line of its tree."""

    speaker: str
    subject: str
    """The actor that raised the event, on which actions run."""
    tree: DialogueTree
    node: str

    @property
    def line(self) -> Line:
        """Returns the line of the tree at which the conversation stands."""
        return self.tree.lines[self.node]


def conversation_of(game: Game) -> Conversation | None:
    """Returns the conversation that is under way, or None."""
    return game.recall(Conversation, None)


def unmet_condition(game: Game, option: Option) -> str | None:
    """Returns the item or tag that a dialogue option needs and the player lacks, in words, or None."""
    condition = option.condition
    if condition is None:
        return None
    if item := condition.item:
        return None if game.service.call("inventory.holds", item) else f"{item.quantity} × {item.id}"
    return None if condition.is_among(game.scene.player.tags) else f"the tag {condition.tag}"


def dialogue_of(actor: Actor) -> Capability | None:
    """Returns the actor's Dialogue capability with the highest priority, or None if it has none."""
    offered = (capability for capability in actor.capabilities if capability.type.name == "Dialogue")
    return max(offered, key=lambda capability: capability.priority, default=None)


def _starts_on_denial(actor: Actor) -> bool:
    """Returns whether the actor has a dialogue that `lock.access_denied` starts."""
    dialogue = dialogue_of(actor)
    if dialogue is None or is_off(dialogue.properties["AutoStartFromWatchEvents"]):
        return False
    return takes_denial(dialogue.properties["AutoStartWatchEventName"])


def _has_actor_tag(actor: Actor, tag: str) -> bool:
    inherited = actor.definition.actor_tags if actor.definition else ()
    return bool(match_name(tag, (*actor.tags, *inherited)))


def _hears_denial(world: World, watcher: Actor, capability: Capability, locked: Actor) -> bool:
    """Returns whether an ActorWatcher hears a lock turn the player away. It watches the nearest actor with its tag."""
    watched_tag = name_in(capability.properties["WatchedActorTag"])
    event_tag = name_in(capability.properties["RequiredEventTag"])
    lock_tags = tuple(lock.properties["LockTag"] for lock in locked.capabilities if lock.type.name == "Lockable")
    if not takes_denial(capability.properties["RequiredEventName"]):
        return False
    if event_tag and not has_tag(lock_tags, event_tag):
        return False
    tagged = (actor.id for actor in world.present_actors() if _has_actor_tag(actor, watched_tag))
    watched = min(tagged, key=lambda actor: math.dist(world.pivot(actor), world.pivot(watcher.id)), default=None)
    return watched == locked.id


def speaker_for_lock(world: World, locked: Actor) -> Actor | None:
    """Returns the actor whose dialogue starts when the lock of `locked` turns the player away, or None.

    The locked actor's own dialogue goes before a watcher's.
    """
    if _starts_on_denial(locked):
        return locked
    for actor in world.present_actors():
        for capability in actor.capabilities:
            if capability.type.name != "ActorWatcher":
                continue
            if _starts_on_denial(actor) and _hears_denial(world, actor, capability, locked):
                return actor
    return None


class Dialogue:
    """The feature that starts a conversation when the player interacts with a speaker, and takes the answers."""

    def __init__(self, game: Game) -> None:
        self._game = game
        game.service.subscribe(ActorEvent, self._on_actor_event)
        game.service.offer("choose", self._choose)
        game.service.offer("continue", self._continue)
        game.service.offer(_WAITS, lambda waits: game.remember(_WAITS, waits))

    def _on_actor_event(self, event: ActorEvent) -> str | None:
        """Starts or ends a conversation, and returns a sentence on it. Returns None if the event does neither."""
        world = self._game.world
        if event.name == "dialogue.dismissed":
            return self._end()
        if event.name == "dialogue.requested" and dialogue_of(world.actor(event.actor)):
            return self._start(event.actor, event.actor)
        if event.name == ACCESS_DENIED:
            speaker = speaker_for_lock(world, world.actor(event.actor))
            if speaker:
                return self._start(speaker.id, event.actor)
        return None

    def _start(self, speaker: str, subject: str) -> str:
        """Starts the speaker's conversation in place of any other, and returns a sentence on what happened."""
        game = self._game
        capability = dialogue_of(game.world.actor(speaker))
        if (speaker, "Dialogue") in game.state.engaged:
            return f"{speaker} is speaking already."
        own_tree = capability.properties["DialogueTreeAsset"] if capability else ""
        name = tree_id(game.recall(("tree", speaker), own_tree))
        tree = game.scene.catalog.library.trees.get(name)
        if tree is None:
            return f'{speaker} has nothing to say: the tree "{name}" is not loaded, or cannot be read.'
        self._end()
        game.engage(speaker, "Dialogue", True)
        result = self._enter(Conversation(speaker, subject, tree, tree.start))
        return f"{speaker} speaks from {tree.id}. {result}"

    def _end(self) -> str:
        if conversation := conversation_of(self._game):
            self._game.engage(conversation.speaker, "Dialogue", False)
            self._game.remember(Conversation, None)
        return "The conversation ends."

    def _enter(self, conversation: Conversation) -> str:
        """Runs the actions of the conversation's line, and returns a sentence on where it stops.

        It runs on through lines without options, unless the window waits at each, or they lead in a circle.
        """
        game = self._game
        waits = game.recall(_WAITS, False)
        visited = set()
        while conversation.node != END:
            visited.add(conversation.node)
            game.remember(Conversation, conversation)
            for action in conversation.line.actions:
                result = self._run(action, conversation)
                game.remark("action", f"{action.written}: {result}")
            if conversation.line.options or waits or conversation.line.next in visited:
                return f'It waits at "{conversation.node}".'
            conversation = conversation._replace(node=conversation.line.next)
        return self._end()

    def _run(self, action: Action, conversation: Conversation) -> str:
        """Runs one action of a line, and returns a few words on what came of it."""
        game = self._game
        if action.item:
            return game.service.call(action.verb, action.item) or "there is no Inventory feature."
        if action.verb == "dialogue.set_tree":
            has_its_own = game.world.actor(conversation.subject).capability("Dialogue")
            owner = conversation.subject if has_its_own else conversation.speaker
            game.remember(("tree", owner), action.argument)
            return "from the next conversation on."
        if act_on(conversation.subject, action.verb, game):
            return f"done on {conversation.subject}."
        return "only logged."

    def _choose(self, number: int) -> str:
        """Takes the option with the given number, counting from 1, and returns a sentence on what happened."""
        conversation = conversation_of(self._game)
        if conversation is None or not 1 <= number <= len(conversation.line.options):
            return f"Refused: there is no option {number}."
        option = conversation.line.options[number - 1]
        if lacking := unmet_condition(self._game, option):
            return f'Refused: "{option.text}" needs {lacking}.'
        result = self._enter(conversation._replace(node=option.next))
        return f'"{option.text}" {result}'

    def _continue(self, _: bool) -> str | None:
        """Goes on from a line that has no options. Returns None if the conversation is at no such line."""
        conversation = conversation_of(self._game)
        if conversation is None or conversation.line.options:
            return None
        return self._enter(conversation._replace(node=conversation.line.next))
