"""The last ten minutes of a run: the player's input, and a snapshot each second to replay it from.

The *moment* at a tick is the state after that tick and the input given during it.
"""

import copy
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from aimscope.checks.steps import REFRESH, ChangeSettings, Command, Move, Press, Send, SetOpen, Step
from aimscope.checks.timeline.lane import Lane
from aimscope.game.gameplay.carry_over import carry_over
from aimscope.game.gameplay.clock import to_ticks
from aimscope.game.gameplay.decision import Decision
from aimscope.game.gameplay.motion import Movers
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.gameplay.state import Event, Flicker, Remark, Served
from aimscope.geometry.transforms import Pose
from aimscope.scene.actors import Name
from aimscope.scene.pose_override import PoseOverride
from aimscope.scene.settings import Changes, Settings

KEPT_TICKS = to_ticks(600)
_TICKS_PER_KEYFRAME = to_ticks(1)


class PersistentEvent(NamedTuple):
    """A step with a lasting effect. It outlives the ten minutes, since a check may need a drawer opened long ago."""

    tick: int
    settings: Settings
    view: Pose
    step: Step
    by_input: bool
    """False if it came about within the tick itself, as at the end of a hold."""

    def precedes_input_at(self, tick: int) -> bool:
        """Returns whether the event had happened before the player's input at a tick."""
        return self.tick < tick or (self.tick == tick and not self.by_input)


def _only_moves_the_camera(step: Step) -> bool:
    return isinstance(step, Move) and not step.refresh and bool(step.aim.location and step.aim.rotation)


def _open_by_name(movers: Movers) -> dict[Name, bool]:
    """Returns whether each door or drawer that has been touched is open or opening, by its primitive's name."""
    return {movers.primitive_of(ref).name: motion.opening for ref, motion in movers.states.items()}


class Recording:
    """The player's input to a simulation, with keyframes from which any moment of it can be played again.

    It starts from the simulation as it stands. `apply` and `tick` need the simulation to stand at `last_tick`.
    """

    def __init__(self, simulation: Simulation, persistent_events: list[PersistentEvent] | None = None) -> None:
        self.simulation = simulation
        self.persistent_events = persistent_events or []
        self.last_tick = simulation.state.tick
        self.lane = Lane(self.last_tick, simulation.focused_primitive)
        self._keyframes = deque([simulation.snapshot()])
        """Each is the state at its tick before the input."""
        self._inputs: dict[int, list[Step]] = {}
        self._first_scene = simulation.scene
        """The scene of which the first keyframe was taken."""
        self._open_at_edits: dict[int, dict[Name, bool]] = {}

    def copy(self) -> "Recording":
        """Returns a copy whose input and keyframes later flight leaves alone.

        It shares the simulation and the lane. Give it a `simulation` of its own to replay it on another thread.
        """
        other = copy.copy(self)
        other.persistent_events = list(self.persistent_events)
        other._keyframes = self._keyframes.copy()
        other._inputs = {tick: list(steps) for tick, steps in self._inputs.items()}
        return other

    def for_another_thread(self) -> "Recording":
        """Returns a copy with a simulation of its own. Call it on the thread that owns this recording."""
        other = self.copy()
        other.simulation = self.simulation.copy_at_start()
        return other

    @property
    def first_tick(self) -> int:
        """Returns the earliest tick that the recording still holds."""
        return self._keyframes[0].tick

    @property
    def is_stale(self) -> bool:
        """Returns whether the scene has been edited since the keyframes were taken.

        A stale recording only takes input, until `replay` gives its successor.
        """
        return self._first_scene is not self.simulation.scene

    def note_edit(self, simulation: Simulation) -> None:
        """Goes on with `simulation`, a run of the edited scene, and notes which doors are open for `replay`."""
        self.simulation = simulation
        self._open_at_edits[self.last_tick] = _open_by_name(simulation.movers)

    def replay(self) -> Iterator["Recording"]:
        """Plays the same input on the edited scene into a new recording, which it yields after each tick.

        It ends when it has caught up with this one. Where the edit makes an earlier press miss, a step sets each door
        and drawer as it stood at the edit.
        """
        tick = self.first_tick
        carry_over(self._keyframes[0], self._first_scene, self.simulation)
        other = Recording(self.simulation, self._persistent_events_before(tick))
        while tick <= self.last_tick:
            if tick > self.first_tick:
                other.tick()
            for step in self.inputs_at(tick):
                other.apply(step)
            if tick in self._open_at_edits:
                other._set_open(self._open_at_edits[tick])
            tick += 1
            yield other

    def _persistent_events_before(self, tick: int) -> list[PersistentEvent]:
        return [event for event in self.persistent_events if event.precedes_input_at(tick)]

    def _set_open(self, wanted: dict[Name, bool]) -> None:
        """Applies a step for each door or drawer that is not as wanted, and then a refresh. Unlisted ones are shut."""
        actual = _open_by_name(self.simulation.movers)
        differing = [name for name in actual | wanted if wanted.get(name, False) != actual.get(name, False)]
        for name in differing:
            self.apply(SetOpen(name, wanted.get(name, False)))
        if differing:
            self.apply(REFRESH)

    def inputs_at(self, tick: int) -> list[Step]:
        """Returns the steps that the player gave during a tick, in order."""
        return self._inputs.get(tick, [])

    def apply(self, step: Step) -> None:
        """Runs a step of the player's input on the simulation, and records it at `last_tick`."""
        inputs = self._inputs.setdefault(self.last_tick, [])
        if inputs and _only_moves_the_camera(step) and _only_moves_the_camera(inputs[-1]):
            inputs.pop()
        inputs.append(step)
        engaged = self.simulation.state.engaged
        served = self.simulation.state.served
        with self.simulation.listening(self._hear):
            step.run(self.simulation)
        state = self.simulation.state
        # A feature may use a press up, as when it closes a container.
        is_used_up = isinstance(step, Press) and state.served is served and state.engaged != engaged
        if is_used_up or isinstance(step, SetOpen):
            self._note_persistent(step)
        self.lane.note_focus(self.last_tick, self.simulation.focused_primitive)

    def tick(self) -> None:
        """Advances the simulation by one tick, and records what happens. Anything over ten minutes old goes."""
        self.last_tick += 1
        with self.simulation.listening(self._hear):
            self.simulation.tick()
        self.lane.note_focus(self.last_tick, self.simulation.focused_primitive)
        if (self.last_tick - self.first_tick) % _TICKS_PER_KEYFRAME == 0 and not self.is_stale:
            self._keyframes.append(self.simulation.snapshot())
            if self.last_tick - self._keyframes[1].tick >= KEPT_TICKS:
                self._forget_first_keyframe()

    def _forget_first_keyframe(self) -> None:
        oldest = self._keyframes.popleft()
        for tick in range(oldest.tick, self.first_tick):
            self._inputs.pop(tick, None)
        self.lane.forget_before(self.first_tick)

    def _hear(self, event: Event) -> None:
        """Notes an event of the simulation in the lane, and among the persistent events if it lasts."""
        state = self.simulation.state
        world = self.simulation.world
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
        by_input = state.tick in self._inputs
        self.persistent_events.append(PersistentEvent(state.tick, state.settings, state.view, step, by_input))

    def rewind(self, tick: int) -> list[PersistentEvent]:
        """Puts the simulation at a tick, before its input, and returns the persistent events up to then."""
        keyframe = self._keyframes[(tick - self.first_tick) // _TICKS_PER_KEYFRAME]
        self.simulation.restore(keyframe)
        while self.simulation.state.tick < tick:
            self._replay_input()
            self.simulation.tick()
        return self._persistent_events_before(tick)

    def seek(self, tick: int) -> None:
        """Puts the simulation at a tick, after its input, by playing to it from the keyframe before."""
        self.rewind(tick)
        self._replay_input()

    def _replay_input(self) -> None:
        for step in self.inputs_at(self.simulation.state.tick):
            step.run(self.simulation)

    def forget_after(self, tick: int) -> None:
        """Drops everything recorded after a tick, and makes it the last. The simulation is not moved."""
        for later in range(tick + 1, self.last_tick + 1):
            self._inputs.pop(later, None)
        while self._keyframes[-1].tick > tick:
            self._keyframes.pop()
        self.persistent_events = [event for event in self.persistent_events if event.tick <= tick]
        self.lane.forget_after(tick)
        self.last_tick = tick

    def rerun(self, changes: Changes) -> Iterator["Recording"]:
        """Plays the same input with `changes` to the settings throughout, into a new recording.

        It yields the new recording after each tick, so that the caller can pace it. Both use the one simulation.
        """
        persistent_events = self.rewind(self.first_tick)
        self.simulation.change(changes)
        other = Recording(self.simulation, persistent_events)
        for tick in range(self.first_tick, self.last_tick + 1):
            if tick > self.first_tick:
                other.tick()
            for step in self.inputs_at(tick):
                other.apply(ChangeSettings({**step.changes, **changes}) if isinstance(step, ChangeSettings) else step)
            yield other


def camera_step(view: Pose, *, refresh: bool = False) -> Move:
    """Returns the step that puts the camera at `view`, and with `refresh` also resolves the focus."""
    return Move(PoseOverride.of(view), refresh)
