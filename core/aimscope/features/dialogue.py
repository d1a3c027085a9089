"""The Dialogue feature: conversations, their conditions and their actions."""

import math
from typing import NamedTuple

from aimscope.definitions.capabilities import Capability
from aimscope.definitions.capability_types import ACCESS_DENIED, is_off, name_in, takes_denial
from aimscope.definitions.dialogue import END, Action, DialogueTree, Line, Option, tree_id
from aimscope.definitions.sections import has_tag
from aimscope.gameplay.behaviours import act_on
from aimscope.gameplay.game import Game
from aimscope.gameplay.service import ActorEvent
from aimscope.reading.nodes import match_name
from aimscope.scene.actors import Actor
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
        return self.tree.lines[self.node]


def conversation_of(game: Game) -> Conversation | None:
    """The conversation that is under way, if any."""
    return game.recall(Conversation, None)


def unmet_condition(game: Game, option: Option) -> str | None:
    """What the option needs and the player lacks."""
    if (condition := option.condition) is None:
        return None
    if item := condition.item:
        return None if game.service.call("inventory.holds", item) else f"{item.quantity} × {item.id}"
    return None if condition.is_among(game.scene.player.tags) else f"the tag {condition.tag}"


def dialogue_of(actor: Actor) -> Capability | None:
    """The Dialogue that speaks for an actor."""
    offered = (each for each in actor.capabilities if each.type.name == "Dialogue")
    return max(offered, key=lambda each: each.priority, default=None)


def _starts_on_denial(actor: Actor) -> bool:
    if (dialogue := dialogue_of(actor)) is None or is_off(dialogue.properties["AutoStartFromWatchEvents"]):
        return False
    return takes_denial(dialogue.properties["AutoStartWatchEventName"])


def _hears_denial(world: World, watcher: Actor, capability: Capability, locked: Actor) -> bool:
    """Whether one ActorWatcher does. It watches the nearest actor with its tag."""
    watched_tag, event_tag = (name_in(capability.properties[key]) for key in ("WatchedActorTag", "RequiredEventTag"))
    lock_tags = tuple(each.properties["LockTag"] for each in locked.capabilities if each.type.name == "Lockable")
    if not takes_denial(capability.properties["RequiredEventName"]) or (
        event_tag and not has_tag(lock_tags, event_tag)
    ):
        return False
    tagged = (
        each.id
        for each in world.present_actors()
        if match_name(watched_tag, (*each.tags, *(each.definition.actor_tags if each.definition else ())))
    )
    return locked.id == min(
        tagged, key=lambda each: math.dist(world.pivot(each), world.pivot(watcher.id)), default=None
    )


def speaker_for_lock(world: World, locked: Actor) -> Actor | None:
    """Whose dialogue starts when an actor's lock turns the player away: its own, or else a watcher's."""
    if _starts_on_denial(locked):
        return locked
    watchers = (
        actor
        for actor in world.present_actors()
        for each in actor.capabilities
        if each.type.name == "ActorWatcher" and _starts_on_denial(actor) and _hears_denial(world, actor, each, locked)
    )
    return next(watchers, None)


class Dialogue:
    """The feature that starts a conversation when the player interacts with a speaker, and takes the answers."""

    def __init__(self, game: Game) -> None:
        self._game = game
        game.service.subscribe(ActorEvent, self._on_actor_event)
        game.service.offer("choose", self._choose)
        game.service.offer("continue", self._continue)
        game.service.offer(_WAITS, lambda waits: game.remember(_WAITS, waits))

    def _on_actor_event(self, event: ActorEvent) -> str | None:
        world = self._game.world
        if event.name == "dialogue.dismissed":
            return self._end()
        if event.name == "dialogue.requested" and dialogue_of(world.actor(event.actor)):
            return self._start(event.actor, event.actor)
        if event.name == ACCESS_DENIED and (speaker := speaker_for_lock(world, world.actor(event.actor))):
            return self._start(speaker.id, event.actor)
        return None

    def _start(self, speaker: str, subject: str) -> str:
        game = self._game
        capability = dialogue_of(game.world.actor(speaker))
        if (speaker, "Dialogue") in game.state.engaged:
            return f"{speaker} is speaking already."
        name = tree_id(game.recall(("tree", speaker), capability.properties["DialogueTreeAsset"] if capability else ""))
        if (tree := game.scene.catalog.library.trees.get(name)) is None:
            return f'{speaker} has nothing to say: the tree "{name}" is not loaded, or cannot be read.'
        self._end()
        game.engage(speaker, "Dialogue", True)
        return f"{speaker} speaks from {tree.id}. {self._enter(Conversation(speaker, subject, tree, tree.start))}"

    def _end(self) -> str:
        if conversation := conversation_of(self._game):
            self._game.engage(conversation.speaker, "Dialogue", False)
            self._game.remember(Conversation, None)
        return "The conversation ends."

    def _enter(self, conversation: Conversation) -> str:
        """Runs on through nodes without options, unless the window waits at each, or they lead in a circle."""
        game, visited, waits = self._game, set(), self._game.recall(_WAITS, False)
        while conversation.node != END:
            visited.add(conversation.node)
            game.remember(Conversation, conversation)
            for action in conversation.line.actions:
                game.remark("action", f"{action.written}: {self._run(action, conversation)}")
            if conversation.line.options or waits or conversation.line.next in visited:
                return f'It waits at "{conversation.node}".'
            conversation = conversation._replace(node=conversation.line.next)
        return self._end()

    def _run(self, action: Action, conversation: Conversation) -> str:
        game = self._game
        if action.item:
            return game.service.call(action.verb, action.item) or "there is no Inventory feature."
        if action.verb == "dialogue.set_tree":
            has_its_own = game.world.actor(conversation.subject).capability("Dialogue")
            game.remember(("tree", conversation.subject if has_its_own else conversation.speaker), action.argument)
            return "from the next conversation on."
        return f"done on {conversation.subject}." if act_on(conversation.subject, action.verb, game) else "only logged."

    def _choose(self, number: int) -> str:
        conversation = conversation_of(self._game)
        if conversation is None or not 1 <= number <= len(conversation.line.options):
            return f"Refused: there is no option {number}."
        option = conversation.line.options[number - 1]
        if lacking := unmet_condition(self._game, option):
            return f'Refused: "{option.text}" needs {lacking}.'
        return f'"{option.text}" {self._enter(conversation._replace(node=option.next))}'

    def _continue(self, _: bool) -> str | None:
        conversation = conversation_of(self._game)
        if conversation is None or conversation.line.options:
            return None
        return self._enter(conversation._replace(node=conversation.line.next))
