"""The game in fixed ticks: the same input gives the same run every time."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from aimscope.gameplay.behaviours import BEHAVIOURS, Offer
from aimscope.gameplay.clock import to_ticks
from aimscope.gameplay.decision import Decision, decide
from aimscope.gameplay.motion import Motion, Movers
from aimscope.gameplay.selection import Answer, Slot, select_capability
from aimscope.gameplay.server import Outcome, ServerCheck, check_on_server
from aimscope.geometry.space import Pose
from aimscope.scene.model import Scene
from aimscope.scene.settings import Changes, Settings
from aimscope.scene.world import Part, World
from aimscope.targeting.resolver import Resolver

_SHORTEST_HOLD_S = 0.0001


class Hold(NamedTuple):
    target: Part
    label: str
    started: int
    ticks: int


class Prompt(NamedTuple):
    text: str
    progress: float | None = None


class Served(NamedTuple):
    """A pair that reached the server, and what came of it."""

    tick: int
    sent: Part | None
    check: ServerCheck
    outcome: Outcome


Event: TypeAlias = Decision | Served


@dataclass
class State:
    """All that changes in a run. Its values are never changed in place, so a shallow copy is a snapshot."""

    view: Pose
    settings: Settings
    tick: int = 0
    focus: Answer | None = None
    decision: Decision | None = None
    hold: Hold | None = None
    in_flight: tuple[tuple[int, Part], ...] = ()
    served: Served | None = None
    executed: tuple[str, ...] = ()
    broadcasts: int = 0
    motions: Mapping[Slot, Motion] = field(default_factory=dict)


class Simulation:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.world = World(scene)
        self.resolver = Resolver(self.world)
        self.movers = Movers(self.world)
        self.state = State(scene.player.pose, scene.settings)
        self._listener: Callable[[Event], None] | None = None

    @contextmanager
    def heard_by(self, listener: Callable[[Event], None]) -> Iterator[None]:
        previous, self._listener = self._listener, listener
        try:
            yield
        finally:
            self._listener = previous

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Puts everything back afterwards."""
        snapshot = self.snapshot()
        try:
            yield
        finally:
            self.restore(snapshot)

    def snapshot(self) -> State:
        return replace(self.state, motions=self.movers.states)

    def restore(self, snapshot: State) -> None:
        self.state = replace(snapshot)
        self.movers.restore(snapshot.motions)

    def restart(self) -> None:
        self.restore(State(self.scene.player.pose, self.scene.settings))

    def move(self, view: Pose) -> None:
        """The focus waits for the next refresh."""
        self.state.view = view

    def change(self, changes: Changes) -> None:
        self.state.settings = self.state.settings.changed(changes)

    def refresh(self) -> Decision:
        state = self.state
        decision = decide(self.resolver, state.view, state.settings, state.focus.part.actor if state.focus else None)
        state.decision = decision
        self._focus_on(decision.focus)
        self._tell(decision)
        return decision

    def set_focus(self, part: Part | None) -> None:
        self._focus_on(part and select_capability(self.world, part))

    def press(self) -> None:
        self.refresh()
        state = self.state
        if state.focus is None or state.hold is not None:
            return
        offer = self._offer(state.focus)
        if offer.hold_s <= _SHORTEST_HOLD_S:
            self._send(state.focus.part)
        else:
            state.hold = Hold(state.focus.part, offer.active_label, state.tick, max(1, to_ticks(offer.hold_s)))

    def release(self) -> None:
        self.state.hold = None

    def serve(self, sent: Part | None) -> None:
        """The server's side of an interaction."""
        state = self.state
        check = check_on_server(self.resolver, sent, state.view, state.settings)
        outcome = check.refusal or Outcome.DECLINED
        if check.refusal is None and check.answer is not None:
            state.executed += (str(check.answer),)
            if BEHAVIOURS[check.answer.capability.type.name].interact(check.answer, self):
                outcome = Outcome.HANDLED
                state.broadcasts += 1
        state.served = Served(state.tick, sent, check, outcome)
        self._tell(state.served)

    def tick(self) -> None:
        state = self.state
        state.tick += 1
        self.movers.tick()
        while state.in_flight and state.in_flight[0][0] <= state.tick:
            sent, state.in_flight = state.in_flight[0][1], state.in_flight[1:]
            self.serve(sent)
        if state.tick % to_ticks(state.settings.tunable("TraceIntervalSeconds")) == 0:
            self.refresh()
        if state.hold and state.tick - state.hold.started >= state.hold.ticks:
            target, state.hold = state.hold.target, None
            self._send(target)

    @property
    def focus_part(self) -> Part | None:
        return self.state.focus and self.state.focus.part

    @property
    def prompt(self) -> Prompt | None:
        state = self.state
        if state.hold:
            return Prompt(state.hold.label, (state.tick - state.hold.started) / state.hold.ticks)
        if state.focus is None:
            return None
        offer = self._offer(state.focus)
        return Prompt(f"[{'E' if offer.hold_s <= _SHORTEST_HOLD_S else 'Hold E'}] {offer.label}")

    def _offer(self, answer: Answer) -> Offer:
        return BEHAVIOURS[answer.capability.type.name].offer(answer, self)

    def _focus_on(self, answer: Answer | None) -> None:
        state = self.state
        state.focus = answer
        looked_away = state.hold and (answer is None or answer.part != state.hold.target)
        if looked_away and state.settings.rule("hold") == "cancel-on-look-away":
            state.hold = None

    def _send(self, part: Part) -> None:
        if delay := to_ticks(self.scene.player.latency_s):
            self.state.in_flight += ((self.state.tick + delay, part),)
        else:
            self.serve(part)

    def _tell(self, event: Event) -> None:
        if self._listener:
            self._listener(event)
