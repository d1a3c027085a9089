"""The interaction service: how features hear of interactions without the interaction code knowing any of them."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from aimscope.game.gameplay.state import Prompt
from aimscope.scene.world.world import PrimitiveRef

T = TypeVar("T")


class Interaction(NamedTuple):
    """The server's broadcast, after a capability has handled a press."""

    target: str
    instigator: str = "Player"


class FocusChanged(NamedTuple):
    """The event that the focus has moved to another primitive, or to none."""

    focus: PrimitiveRef | None


class PromptChanged(NamedTuple):
    """The event that the prompt has changed or gone."""

    prompt: Prompt | None


class ActorEvent(NamedTuple):
    """An event that a capability raises on its actor, such as `lock.access_denied` or `dialogue.requested`."""

    name: str
    actor: str


class KeyPressed(NamedTuple):
    """The event that E went down. A feature that answers has used the press up."""


class InteractionService:
    """The event bus and the table of commands between the game and its features."""

    def __init__(self) -> None:
        self.subscribing_feature = ""
        """The name of the feature to which new subscriptions belong."""
        self._subscribers: dict[type, list[tuple[str, Callable[[Any], str | None]]]] = defaultdict(list)
        self._commands: dict[str, Callable[..., Any]] = {}

    def subscribe(self, kind: type[T], handler: Callable[[T], str | None]) -> None:
        """Has `handler` called with every published event of the type `kind`.

        A handler returns a sentence on what it did, or None if the event was not for it.
        """
        self._subscribers[kind].append((self.subscribing_feature, handler))

    def is_wanted(self, kind: type) -> bool:
        """Returns whether any feature subscribes to events of the type `kind`."""
        return kind in self._subscribers

    def publish(self, event: object) -> list[tuple[str, str]]:
        """Calls the handlers for the event's type, and returns (feature, sentence) for each that answered."""
        answers = [(feature, handler(event)) for feature, handler in self._subscribers.get(type(event), ())]
        return [(feature, answer) for feature, answer in answers if answer]

    def offer(self, command: str, run: Callable[..., Any]) -> None:
        """Registers `run` as the function that `call` runs for the name `command`."""
        self._commands[command] = run

    def call(self, command: str, *arguments: object) -> Any:
        """Runs a feature's command and returns its result, or None if no running feature offers it."""
        return self._commands[command](*arguments) if command in self._commands else None
