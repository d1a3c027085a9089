"""What capabilities and features may see of a running game, and do to it."""

from collections.abc import Hashable
from typing import Protocol, TypeVar

from aimscope.gameplay.motion import Movers
from aimscope.gameplay.service import InteractionService
from aimscope.gameplay.state import State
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

    def remark(self, stage: str, text: str) -> None: ...

    def publish(self, event: object) -> bool: ...

    def recall(self, key: Hashable, default: T) -> T: ...

    def remember(self, key: Hashable, value: object) -> None: ...

    def engage(self, actor: str, capability_type: str, engaged: bool) -> None: ...

    def spawn(self, actor: Actor) -> None: ...

    def remove(self, actor: str) -> None: ...

    def restore(self, snapshot: State) -> None: ...
