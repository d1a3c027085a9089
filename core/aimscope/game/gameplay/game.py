"""What capabilities and features may see of a running game, and do to it."""

from collections.abc import Hashable
from typing import Protocol, TypeVar

from aimscope.game.gameplay.motion import Movers
from aimscope.game.gameplay.service import InteractionService
from aimscope.game.gameplay.state import State
from aimscope.scene.actors import Actor
from aimscope.scene.model import Scene
from aimscope.scene.world.world import World

T = TypeVar("T")


class Game(Protocol):
    """A Simulation without its clock and the player's input, so that no capability or feature can drive those."""

    scene: Scene
    world: World
    movers: Movers
    service: InteractionService
    state: State

    def remark(self, stage: str, text: str) -> None:
        """Tells the listener one line for the Presses page, under the heading `stage`."""

    def publish(self, event: object) -> bool:
        """Gives an event to the features that subscribe to its type, and returns whether any answered.

        Each answer becomes a remark.
        """

    def recall(self, key: Hashable, default: T) -> T:
        """Returns the value that `remember` stored under the key, or `default` if there is none."""

    def remember(self, key: Hashable, value: object) -> None:
        """Stores a value in the game's state under the key, for `recall`.

        Never change `value` in place afterwards: earlier moments of the timeline share it.
        """

    def engage(self, actor: str, capability_type: str, engaged: bool) -> None:
        """Marks an actor's capability as in use, like an open container or a speaker, or as free again."""

    def spawn(self, actor: Actor) -> None:
        """Adds an actor to the running world. The scene does not change."""

    def remove(self, actor: str) -> None:
        """Takes an actor out of the running world, and the focus off it. The scene does not change."""

    def restore(self, snapshot: State) -> None:
        """Puts the state, the doors and the actors back as they were when the snapshot was taken."""
