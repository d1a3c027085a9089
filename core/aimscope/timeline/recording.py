"""The last ten minutes of a run: the player's input, and a snapshot each second to replay it from.

The *moment* at a tick is the state after that tick and the input given during it.
"""

import copy
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from aimscope.checks.steps import Change, Command, Move, Press, Send, Step
from aimscope.gameplay.clock import to_ticks
from aimscope.gameplay.decision import Decision
from aimscope.gameplay.simulation import Simulation
from aimscope.gameplay.state import Event, Remark, Served
from aimscope.geometry.transforms import Pose
from aimscope.scene.pose_override import PoseOverride
from aimscope.scene.settings import Changes, Settings
from aimscope.timeline.lane import Lane

KEPT_TICKS = to_ticks(600)
_TICKS_PER_KEYFRAME = to_ticks(1)


class PersistentEvent(NamedTuple):
    """Something with a lasting effect. Deeds outlive the ten minutes: a check may need a drawer opened long ago."""

    tick: int
    settings: Settings
    view: Pose
    step: Step
    by_input: bool
    """False if it came about within the tick itself, as at the end of a hold."""


def _only_moves_the_camera(step: Step) -> bool:
    return isinstance(step, Move) and not step.refresh and bool(step.aim.location and step.aim.rotation)


class Recording:
    """Starts from the simulation as it stands. `apply` and `tick` need it to stand at `last_tick`."""

    def __init__(self, simulation: Simulation, persistent_events: list[PersistentEvent] | None = None) -> None:
        self.simulation = simulation
        self.persistent_events = persistent_events or []
        self.last_tick = simulation.state.tick
        self.lane = Lane(self.last_tick, simulation.focus_part)
        self._keyframes = deque([simulation.snapshot()])
        """Each is the state at its tick before the input."""
        self._inputs: dict[int, list[Step]] = {}

    def copy(self) -> "Recording":
        """One that later flight leaves alone. Give it a `simulation` of its own to replay it on another thread."""
        other = copy.copy(self)
        other.persistent_events, other._keyframes = list(self.persistent_events), self._keyframes.copy()
        other._inputs = {tick: list(steps) for tick, steps in self._inputs.items()}
        return other

    @property
    def first_tick(self) -> int:
        return self._keyframes[0].tick

    def inputs_at(self, tick: int) -> list[Step]:
        return self._inputs.get(tick, [])

    def apply(self, step: Step) -> None:
        inputs = self._inputs.setdefault(self.last_tick, [])
        if inputs and _only_moves_the_camera(step) and _only_moves_the_camera(inputs[-1]):
            inputs.pop()
        inputs.append(step)
        engaged, served = self.simulation.state.engaged, self.simulation.state.served
        with self.simulation.heard_by(self._hear):
            step.run(self.simulation)
        if (
            isinstance(step, Press)
            and self.simulation.state.served is served
            and self.simulation.state.engaged != engaged
        ):
            self._note_persistent(step)  # A feature used the press up, as when it closes a container.
        self.lane.note_focus(self.last_tick, self.simulation.focus_part)

    def tick(self) -> None:
        self.last_tick += 1
        with self.simulation.heard_by(self._hear):
            self.simulation.tick()
        self.lane.note_focus(self.last_tick, self.simulation.focus_part)
        if (self.last_tick - self.first_tick) % _TICKS_PER_KEYFRAME == 0:
            self._keyframes.append(self.simulation.snapshot())
            if self.last_tick - self._keyframes[1].tick >= KEPT_TICKS:
                for tick in range(self._keyframes.popleft().tick, self.first_tick):
                    self._inputs.pop(tick, None)
                self.lane.forget_before(self.first_tick)

    def _hear(self, event: Event) -> None:
        state = self.simulation.state
        if isinstance(event, Decision):
            self.lane.note_resolve(state.tick, event.trace)
        elif isinstance(event, Served):
            self.lane.note_served(event)
            if event.check.refusal is None and event.check.target:
                self._note_persistent(Send(event.check.target.name))
        elif isinstance(event, Remark):
            self.lane.note_remark(event)
        else:
            self._note_persistent(Command(*event))

    def _note_persistent(self, step: Step) -> None:
        state = self.simulation.state
        self.persistent_events.append(
            PersistentEvent(state.tick, state.settings, state.view, step, state.tick in self._inputs)
        )

    def rewind(self, tick: int) -> list[PersistentEvent]:
        """Puts the simulation at a tick before its input. Gives the deeds done by then."""
        keyframe = self._keyframes[(tick - self.first_tick) // _TICKS_PER_KEYFRAME]
        self.simulation.restore(keyframe)
        while self.simulation.state.tick < tick:
            self._replay_input()
            self.simulation.tick()
        return [event for event in self.persistent_events if (event.tick, event.by_input) <= (tick, False)]

    def seek(self, tick: int) -> None:
        """Puts the simulation at that moment, by playing to it from the snapshot before."""
        self.rewind(tick)
        self._replay_input()

    def _replay_input(self) -> None:
        for step in self.inputs_at(self.simulation.state.tick):
            step.run(self.simulation)

    def forget_after(self, tick: int) -> None:
        for later in range(tick + 1, self.last_tick + 1):
            self._inputs.pop(later, None)
        while self._keyframes[-1].tick > tick:
            self._keyframes.pop()
        self.persistent_events = [event for event in self.persistent_events if event.tick <= tick]
        self.lane.forget_after(tick)
        self.last_tick = tick

    def rerun(self, changes: Changes) -> Iterator["Recording"]:
        """The same flight with those settings throughout. Yields it after each tick, so that the caller can pace it."""
        persistent_events = self.rewind(self.first_tick)
        self.simulation.change(changes)
        other = Recording(self.simulation, persistent_events)
        for tick in range(self.first_tick, self.last_tick + 1):
            if tick > self.first_tick:
                other.tick()
            for step in self.inputs_at(tick):
                other.apply(Change({**step.changes, **changes}) if isinstance(step, Change) else step)
            yield other


def camera_step(view: Pose, *, refresh: bool = False) -> Move:
    return Move(PoseOverride(*view), refresh)
