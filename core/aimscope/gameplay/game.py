"""The running game as capabilities and features see it."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar, cast

from aimscope.gameplay.motion import Movers
from aimscope.gameplay.selection import Answer
from aimscope.gameplay.service import FocusChanged, InteractionService
from aimscope.gameplay.state import Event, Performed, Remark, State
from aimscope.scene.actors import Actor
from aimscope.scene.model import Scene
from aimscope.scene.world.world import PrimitiveRef, World

T = TypeVar("T")


class Game:
    """The world, the state and the interaction service. Capabilities and features are handed one."""

    def __init__(self, scene: Scene, like: "Game | None" = None) -> None:
        """With `like`, it starts as a copy of that one's world, and can take its snapshots."""
        self.scene = scene
        self.world: World = like.world.copy() if like else World(scene)
        self.movers: Movers = like.movers.copy_for(self.world) if like else Movers(self.world)
        self.service = InteractionService()
        self.state = State(scene.player.pose, scene.settings)
        self._story = 0
        self._listener: Callable[[Event], None] | None = None

    def snapshot(self) -> State:
        return replace(self.state, motions=self.movers.states)

    def restore(self, snapshot: State) -> None:
        self.state = replace(snapshot)
        self._populate()
        self.movers.restore(snapshot.motions)

    def restart(self) -> None:
        self.restore(State(self.scene.player.pose, self.scene.settings))

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Puts everything back afterwards."""
        snapshot = self.snapshot()
        try:
            yield
        finally:
            self.restore(snapshot)

    @contextmanager
    def heard_by(self, listener: Callable[[Event], None]) -> Iterator[None]:
        previous, self._listener = self._listener, listener
        try:
            yield
        finally:
            self._listener = previous

    def _tell(self, event: Event) -> None:
        if self._listener:
            self._listener(event)

    def _begin_story(self) -> None:
        self._story = self.state.stories = self.state.stories + 1

    def remark(self, stage: str, text: str) -> None:
        """Adds a line to the Events panel."""
        self._tell(Remark(self.state.tick, self._story, stage, text))

    def publish(self, event: object) -> bool:
        """Whether any feature answered."""
        answers = self.service.publish(event)
        for feature, text in answers:
            self.remark(feature, text)
        return bool(answers)

    def perform(self, command: str, argument: str | int | bool) -> None:
        """A player's command to a feature. What the game would refuse changes nothing."""
        self._begin_story()
        self._tell(Performed(command, argument))
        if text := self.service.call(command, argument):
            self.remark(command, text)

    def recall(self, key: Hashable, default: T) -> T:
        return cast(T, self.state.memory.get(key, default))

    def remember(self, key: Hashable, value: object) -> None:
        """Never change `value` in place afterwards: earlier moments of the timeline share it."""
        self.state.memory = {**self.state.memory, key: value}

    def engage(self, actor: str, capability_type: str, engaged: bool) -> None:
        pair = {(actor, capability_type)}
        self.state.engaged = self.state.engaged | pair if engaged else self.state.engaged - pair

    def spawn(self, actor: Actor) -> None:
        self.state.spawned += (actor,)
        self._populate()

    def remove(self, actor: str) -> None:
        self.state.removed |= {actor}
        self._populate()
        if self.focus_part and self.focus_part.actor == actor:
            self._focus_on(None)

    def _populate(self) -> None:
        for actor in self.world.populate(self.state.spawned, self.state.removed):
            self.movers.adopt(actor)

    @property
    def focus_part(self) -> PrimitiveRef | None:
        return self.state.focus and self.state.focus.part

    def _focus_on(self, answer: Answer | None) -> None:
        before, self.state.focus = self.focus_part, answer
        if self.focus_part != before:
            self.publish(FocusChanged(self.focus_part))
