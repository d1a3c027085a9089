"""The last ten minutes of a run: the player's input, and a snapshot each second to replay it from.

The *moment* at a tick is the state after that tick and the input given during it.
"""

import copy
from collections import deque
from collections.abc import Iterator
from itertools import starmap
from typing import NamedTuple

from aimscope.checks.steps import REFRESH, Change, Command, Move, Press, Send, SetOpen, Step
from aimscope.gameplay.carry_over import carry_over
from aimscope.gameplay.clock import to_ticks
from aimscope.gameplay.decision import Decision
from aimscope.gameplay.simulation import Simulation
from aimscope.gameplay.state import Event, Flicker, Remark, Served
from aimscope.geometry.transforms import Pose
from aimscope.scene.actors import Name
from aimscope.scene.pose_override import PoseOverride
from aimscope.scene.settings import Changes, Settings
from aimscope.timeline.lane import Lane

KEPT_TICKS = to_ticks(600)
_TICKS_PER_KEYFRAME = to_ticks(1)


class PersistentEvent(NamedTuple):
    """Something with a lasting effect. These outlive the ten minutes: a check may need a drawer opened long ago."""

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
        self._first_scene = simulation.scene
        """The one that the first keyframe is of."""
        self._open_at_edits: dict[int, dict[Name, bool]] = {}

    def copy(self) -> "Recording":
        """One that later flight leaves alone. Give it a `simulation` of its own to replay it on another thread."""
        other = copy.copy(self)
        other.persistent_events, other._keyframes = list(self.persistent_events), self._keyframes.copy()
        other._inputs = {tick: list(steps) for tick, steps in self._inputs.items()}
        return other

    def for_another_thread(self) -> "Recording":
        """A copy with a simulation of its own. Make it on the thread that owns this one."""
        other = self.copy()
        other.simulation = self.simulation.twin()
        return other

    @property
    def first_tick(self) -> int:
        return self._keyframes[0].tick

    @property
    def is_stale(self) -> bool:
        """Whether the scene has changed under it. It then only takes input, until `replay` gives its successor."""
        return self._first_scene is not self.simulation.scene

    def note_edit(self, simulation: Simulation) -> None:
        """The scene has changed, and `simulation` goes on from this moment."""
        self.simulation, movers = simulation, simulation.movers
        self._open_at_edits[self.last_tick] = {
            movers.part_of(slot).name: each.opening for slot, each in movers.states.items()
        }

    def replay(self) -> Iterator["Recording"]:
        """The same input on the scene as it is now. Yields after each tick, until it has caught up with this one.

        Where the edit makes an earlier press miss, a step sets each door and drawer as it stood at the edit.
        """
        simulation, tick = self.simulation, self.first_tick
        carry_over(self._keyframes[0], self._first_scene, simulation)
        other = Recording(
            simulation, [each for each in self.persistent_events if (each.tick, each.by_input) <= (tick, False)]
        )
        while tick <= self.last_tick:
            if tick > self.first_tick:
                other.tick()
            for step in self.inputs_at(tick):
                other.apply(step)
            if (wanted := self._open_at_edits.get(tick)) is not None:
                other._set_open(wanted)
            tick += 1
            yield other

    def _set_open(self, wanted: dict[Name, bool]) -> None:
        movers = self.simulation.movers
        now = {movers.part_of(slot).name: each.opening for slot, each in movers.states.items()}
        differing = [
            (name, is_open)
            for name in {**now, **wanted}
            if (is_open := wanted.get(name, False)) != now.get(name, False)
        ]
        for step in (*starmap(SetOpen, differing), REFRESH) if differing else ():
            self.apply(step)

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
        state = self.simulation.state
        # A feature may use a press up, as when it closes a container.
        if isinstance(step, SetOpen) or (
            isinstance(step, Press) and state.served is served and state.engaged != engaged
        ):
            self._note_persistent(step)
        self.lane.note_focus(self.last_tick, self.simulation.focus_part)

    def tick(self) -> None:
        self.last_tick += 1
        with self.simulation.heard_by(self._hear):
            self.simulation.tick()
        self.lane.note_focus(self.last_tick, self.simulation.focus_part)
        if (self.last_tick - self.first_tick) % _TICKS_PER_KEYFRAME == 0 and not self.is_stale:
            self._keyframes.append(self.simulation.snapshot())
            if self.last_tick - self._keyframes[1].tick >= KEPT_TICKS:
                for tick in range(self._keyframes.popleft().tick, self.first_tick):
                    self._inputs.pop(tick, None)
                self.lane.forget_before(self.first_tick)

    def _hear(self, event: Event) -> None:
        state, world = self.simulation.state, self.simulation.world
        if isinstance(event, Decision):
            self.lane.note_resolve(state.tick, event.trace, world)
        elif isinstance(event, Flicker):
            self.lane.note_flicker(state.tick, event, world)
        elif isinstance(event, Served):
            self.lane.note_served(event, world)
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
        """Puts the simulation at a tick before its input. Gives how many persistent events had happened by then."""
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
    """The step that puts the camera at that pose."""
    return Move(PoseOverride.of(view), refresh)
