"""A transcript: a range of a recording as steps, with expectations filled in from what happened, not yet shortened.

Its *lead-in* brings a fresh scene to the start of the range. In an *exact* transcript the timer refreshes the focus, as
it did in flight; in any other, `view` steps do.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from aimscope.checks.expectations import KEYS
from aimscope.checks.steps import ChangeSettings, Command, Expect, Move, Press, Release, SetFocus, Step, Wait
from aimscope.checks.timeline.recording import PersistentEvent, Recording, camera_step
from aimscope.game.gameplay.clock import to_ticks
from aimscope.game.gameplay.decision import Decision
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.gameplay.state import Event, Remark, Served
from aimscope.game.targeting.trace import Hysteresis
from aimscope.geometry.transforms import Pose
from aimscope.scene.settings import Settings

_LONGEST_WAIT_TICKS = to_ticks(3)
"""Between the persistent events of the lead-in."""
_LONGEST_EXACT_WAIT_TICKS = to_ticks(30)


class Entry(NamedTuple):
    """One step of a transcript, and whether shortening may try to drop it."""

    step: Step
    optional: bool = False


class TickRange(NamedTuple):
    """The stretch of a recording from the moment at `first` to that at `last`, and whether it ends in a picture."""

    first: int
    last: int
    for_a_picture: bool


@dataclass(frozen=True)
class RequireState(Step):
    """A step that requires some actors' doors to stand, and the actors to be gone, as they were in the flight.

    It guides the shortening, and is never written.
    """

    actors: frozenset[str]
    values: Mapping[object, float]
    gone: frozenset[str]

    @staticmethod
    def as_in(simulation: Simulation, actors: frozenset[str]) -> "RequireState":
        """Returns the requirement that the actors be as they are in the simulation at this moment."""
        return RequireState(actors, simulation.movers.displaced(actors), simulation.state.removed & actors)


class _Transcriber:
    """Plays a recording's ticks and input on a simulation, and writes down what happens in `entries`."""

    def __init__(self, simulation: Simulation, exact: bool) -> None:
        self.entries: list[Entry] = []
        self.watching = False
        """False until the range begins. Nothing is expected of earlier steps, and any of them may be dropped."""
        self._simulation = simulation
        self._exact = exact
        self._tick = simulation.state.tick
        self._settings = simulation.scene.settings
        self._expected: dict[str, Any] | None = None
        self._runs_before = 0
        self._flickers_before = 0
        self._closest_call_share = 0.0
        """The largest share of its hysteresis allowance that the incumbent has used since the focus last changed."""
        self._closest_call_entries = slice(0)
        self._belongings: dict[str, Any] = {}

    def _add(self, step: Step, tick: int | None = None, *, optional: bool = False) -> None:
        """Adds a step at a tick, by default the present one, with a wait before it if time has passed."""
        tick = self._simulation.state.tick if tick is None else tick
        if tick > self._tick:
            self.entries.append(Entry(Wait(tick - self._tick), optional=True))
            self._tick = tick
        self.entries.append(Entry(step, optional or not self.watching))

    def _set(self, settings: Settings) -> None:
        """Adds a step that changes the transcript's settings to `settings`, if they differ."""
        if changes := settings.differences(self._settings):
            self._add(ChangeSettings(changes))
        self._settings = settings

    def lead_in(self, persistent_events: list[PersistentEvent]) -> None:
        """Adds the steps that bring a fresh scene to the simulation as it stands."""
        state = self._simulation.state
        longest_wait = _LONGEST_EXACT_WAIT_TICKS if self._exact else _LONGEST_WAIT_TICKS
        next_ticks = [event.tick for event in persistent_events[1:]] + [state.tick]
        elapsed = 0
        for event, next_tick in zip(persistent_events, next_ticks, strict=False):
            wait = Wait(min(next_tick - event.tick, longest_wait))
            self._set(event.settings)
            for step in (camera_step(event.view), event.step, wait):
                self._add(step)
            elapsed += wait.ticks
        self._set(state.settings)
        if self._exact:  # The timer counts from time 0.
            interval = to_ticks(state.settings.tunable("TraceIntervalSeconds"))
            self._add(Wait((state.tick - elapsed) % interval))
        self._add(SetFocus(state.focus.part.name if state.focus else None))

    def start_watching(self, actors: frozenset[str]) -> None:
        """Begins the range: requires its settings and the actors' state, and adds expectations from here on."""
        state = self._simulation.state
        self.watching = True
        self._runs_before = len(state.executed)
        self._flickers_before = state.flickers
        self._belongings = self._observe_belongings()
        # Changes made so far may be dropped; those that the range was flown under must stay.
        self._add(ChangeSettings(state.settings.differences(self._simulation.scene.settings)))
        self._add(RequireState.as_in(self._simulation, actors))
        if state.decision and not self._exact:
            self._note_view(state.decision.trace.view)

    def _focus_expectation(self) -> dict[str, Any]:
        state = self._simulation.state
        expected: dict[str, Any] = {"focus": str(state.focus.part) if state.focus else None}
        trace = state.decision.trace if state.decision else None
        if trace and trace.hysteresis is Hysteresis.KEPT and trace.winner:
            expected["winner"] = str(trace.winner.score.primitive_ref)
        return expected

    def _note_view(self, view: Pose, *, by_timer: bool = False) -> None:
        """Adds the steps for a resolve that has just run. Only a change or a closest call is sure to stay."""
        expected = self._focus_expectation()
        share = self._allowance_used()
        is_a_change = self.watching and expected != self._expected
        # A check without the closest call would still pass under less hysteresis.
        is_closest = self.watching and not is_a_change and share > self._closest_call_share
        matters = is_a_change or is_closest
        first = len(self.entries)
        if self._exact and by_timer:
            self._add(camera_step(view), self._simulation.state.tick - 1, optional=not matters)
        elif matters or self._exact:
            self._add(camera_step(view, refresh=True), optional=not matters)
        if is_closest:
            outdone = self._closest_call_entries
            self.entries[outdone] = [entry._replace(optional=True) for entry in self.entries[outdone]]
        if matters:
            self._add(Expect(expected))
            self._expected = expected
            self._closest_call_share = share
            self._closest_call_entries = slice(first, len(self.entries)) if is_closest else slice(0)

    def _allowance_used(self) -> float:
        """Returns the share of its hysteresis allowance that a kept incumbent has used, or 0 if none was kept."""
        decision = self._simulation.state.decision
        if decision is None:
            return 0.0
        trace = decision.trace
        limit = trace.keep_limit
        if not (trace.hysteresis is Hysteresis.KEPT and trace.pick and trace.winner and limit):
            return 0.0
        best = limit.of(trace.winner.score)
        if limit.value == best:
            return 1.0
        return (limit.of(trace.pick.score) - best) / (limit.value - best)

    def _event_types(self, act: Callable[[Simulation], None]) -> set[type]:
        """Runs `act` on the simulation, and returns the types of the events that it caused."""
        events: list[Event] = []
        with self._simulation.listening(events.append):
            act(self._simulation)
        return {type(event) for event in events}

    def _note_outcome(self) -> None:
        """Adds an expectation of the server's last outcome, and of the capabilities run within the range."""
        state = self._simulation.state
        if self.watching and state.served:
            runs = list(state.executed[self._runs_before :])
            self._add(Expect({"server": str(state.served.outcome), "executed": runs}))

    def _observe_belongings(self) -> dict[str, Any]:
        return {key: KEYS[key].observe(self._simulation, {}) for key in ("inventory", "attributes", "container")}

    def _note_belongings(self) -> None:
        """Adds an expectation of whichever of the inventory, the attributes and the container has changed."""
        before = self._belongings
        self._belongings = self._observe_belongings()
        if not self.watching:
            return
        if changed := {key: value for key, value in self._belongings.items() if value != before[key]}:
            self._add(Expect(changed))

    def play_tick(self) -> None:
        """Advances the simulation by one tick, and adds steps for any resolve or server outcome in it."""
        heard = self._event_types(Simulation.tick)
        state = self._simulation.state
        if Served in heard:
            self._add(camera_step(state.view), state.tick - 1, optional=True)
        if Decision in heard:
            self._note_view(state.view, by_timer=True)
        if Served in heard:
            self._note_outcome()
            self._note_belongings()

    def play_input(self, step: Step) -> None:
        """Runs one step of the player's input, and adds it with expectations of what came of it."""
        heard = self._event_types(step.run)
        state = self._simulation.state
        if isinstance(step, ChangeSettings):
            self._set(state.settings)
        elif not isinstance(step, Move):
            if not isinstance(step, Release | SetFocus):
                self._add(camera_step(state.view), optional=isinstance(step, Command))
            self._add(step, optional=step == Command("continue"))  # A check runs on by itself.
        elif step.refresh:
            self._note_view(state.view)
        if Served in heard:
            self._note_outcome()
        if Remark in heard:
            self._note_belongings()

    def finish(self, actors: frozenset[str], ticks: TickRange) -> None:
        """Adds the closing expectations: the focus, the prompt, the flickers and, for a picture, the doors."""
        state = self._simulation.state
        prompt = self._simulation.prompt
        if state.decision and not self._exact:
            self._add(camera_step(state.decision.trace.view, refresh=True), optional=not ticks.for_a_picture)
        self._add(Expect({**self._focus_expectation(), "prompt": prompt.text if prompt else None}))
        if ticks.first < ticks.last:
            self._add(Expect({"flickers": state.flickers - self._flickers_before}))
        if ticks.for_a_picture:
            self._add(RequireState.as_in(self._simulation, actors))


def _actors_that_matter(recording: Recording, ticks: TickRange) -> frozenset[str]:
    """Returns the ids of the candidates at either end of the range, or of every actor for a picture."""
    if ticks.for_a_picture:
        return frozenset(recording.simulation.world.actor_slots)
    actors: set[str] = set()
    for tick in (ticks.first, ticks.last):
        recording.seek(tick)
        if decision := recording.simulation.state.decision:
            actors |= {candidate.actor for candidate in decision.trace.candidates}
    return frozenset(actors)


def _before_any_press_under_way(recording: Recording, tick: int) -> int:
    """Returns `tick`, or the tick of an earlier press if a hold or a request is under way at it."""
    recording.rewind(tick)
    while tick > recording.first_tick and (recording.simulation.state.hold or recording.simulation.state.in_flight):
        earlier_ticks = range(tick - 1, recording.first_tick, -1)
        presses = (earlier for earlier in earlier_ticks if Press() in recording.inputs_at(earlier))
        tick = next(presses, recording.first_tick)
        recording.rewind(tick)
    return tick


def transcribe(recording: Recording, ticks: TickRange, run_up_ticks: int | None) -> list[Entry]:
    """Replays a range of a recording, and returns it as steps with expectations, after a lead-in.

    Given `run_up_ticks`, the transcript is exact, and includes that much of the flight before the range. The
    recording's simulation is left at the end of the range.
    """
    actors = _actors_that_matter(recording, ticks)
    run_up_start = max(ticks.first - (run_up_ticks or 0), recording.first_tick)
    start = _before_any_press_under_way(recording, run_up_start)
    persistent_events = recording.rewind(start)
    transcriber = _Transcriber(recording.simulation, exact=run_up_ticks is not None)
    transcriber.lead_in(persistent_events)
    for tick in range(start, ticks.last + 1):
        if tick > start:
            transcriber.play_tick()
        # A range includes a press at its first tick; a single view shows what came of it.
        if tick == ticks.first < ticks.last and Press() in recording.inputs_at(tick):
            transcriber.start_watching(actors)
        for step in recording.inputs_at(tick):
            transcriber.play_input(step)
        if tick == ticks.first and not transcriber.watching:
            transcriber.start_watching(actors)
    transcriber.finish(actors, ticks)
    return transcriber.entries
