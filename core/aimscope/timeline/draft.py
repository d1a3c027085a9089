"""A range of a recording as steps, with expectations filled in from what happened. It is not yet short."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from aimscope.checks.expectations import KEYS
from aimscope.checks.steps import Change, Command, Expect, Move, Press, Release, SetFocus, Step, Wait
from aimscope.gameplay.clock import to_ticks
from aimscope.gameplay.decision import Decision
from aimscope.gameplay.simulation import Simulation
from aimscope.gameplay.state import Event, Remark, Served
from aimscope.geometry.transforms import Pose
from aimscope.scene.settings import Settings
from aimscope.targeting.trace import Hysteresis
from aimscope.timeline.recording import PersistentEvent, Recording, camera_step

_LONGEST_GAP_TICKS = {False: to_ticks(3), True: to_ticks(30)}
"""Between the persistent events of the lead-in, by whether the draft is exact."""


class Item(NamedTuple):
    """One step of a draft, and whether shortening may try to drop it."""

    step: Step
    optional: bool = False


class TickRange(NamedTuple):
    """From the moment at `first` to that at `last`."""

    first: int
    last: int
    for_a_picture: bool


@dataclass(frozen=True)
class SameParts(Step):
    """Requires those actors to stand, or be gone, as they were. It guides the shortening, and is never written."""

    actors: frozenset[str]
    values: Mapping[object, float]
    gone: frozenset[str]

    @staticmethod
    def as_in(simulation: Simulation, actors: frozenset[str]) -> "SameParts":
        return SameParts(actors, simulation.movers.displaced(actors), simulation.state.removed & actors)


class _Draft:
    """In an `exact` one the timer refreshes the focus, as it did in flight; otherwise `view` steps do."""

    def __init__(self, simulation: Simulation, exact: bool) -> None:
        self.items: list[Item] = []
        self.watching = False
        """Until then, steps only set the stage: nothing is expected of them, and any may be dropped."""
        self._simulation = simulation
        self._exact = exact
        self._tick = simulation.state.tick
        self._settings = simulation.scene.settings
        self._expected: dict[str, Any] | None = None
        self._runs_before = self._flickers_before = 0
        self._closest_call: tuple[float, slice] = (0.0, slice(0))
        """Since the last change: the most that hysteresis has had to forgive, and the items that show it."""
        self._belongings: dict[str, Any] = {}

    def _add(self, step: Step, tick: int | None = None, *, optional: bool = False) -> None:
        tick = self._simulation.state.tick if tick is None else tick
        if tick > self._tick:
            self.items.append(Item(Wait(tick - self._tick), optional=True))
            self._tick = tick
        self.items.append(Item(step, optional or not self.watching))

    def _set(self, settings: Settings) -> None:
        if changes := settings.differences(self._settings):
            self._add(Change(changes))
        self._settings = settings

    def lead_in(self, persistent_events: list[PersistentEvent]) -> None:
        """The steps that bring a fresh scene to the simulation as it stands."""
        state, elapsed = self._simulation.state, 0
        for event, following in zip(
            persistent_events, [*(event.tick for event in persistent_events[1:]), state.tick], strict=False
        ):
            gap = Wait(min(following - event.tick, _LONGEST_GAP_TICKS[self._exact]))
            self._set(event.settings)
            for step in (camera_step(event.view), event.step, gap):
                self._add(step)
            elapsed += gap.ticks
        self._set(state.settings)
        if self._exact:  # The timer counts from time 0.
            self._add(Wait((state.tick - elapsed) % to_ticks(state.settings.tunable("TraceIntervalSeconds"))))
        self._add(SetFocus(state.focus and state.focus.part.name))

    def start_watching(self, actors: frozenset[str]) -> None:
        state = self._simulation.state
        self.watching, self._runs_before = True, len(state.executed)
        self._belongings, self._flickers_before = self._observe_belongings(), state.flickers
        # Changes made so far may be dropped; those that the range was flown under must stay.
        self._add(Change(state.settings.differences(self._simulation.scene.settings)))
        self._add(SameParts.as_in(self._simulation, actors))
        if state.decision and not self._exact:
            self._note_view(state.decision.trace.view)

    def _focus_expectation(self) -> dict[str, Any]:
        state = self._simulation.state
        expected: dict[str, Any] = {"focus": state.focus and str(state.focus.part)}
        trace = state.decision.trace if state.decision else None
        if trace and trace.hysteresis is Hysteresis.KEPT and trace.winner:
            expected["winner"] = str(trace.winner.score.part)
        return expected

    def _note_view(self, view: Pose, *, by_timer: bool = False) -> None:
        """After a resolve. Only one that changed something is sure to stay in the check."""
        expected = self._focus_expectation()
        is_a_change, forgiven = self.watching and expected != self._expected, self._forgiven()
        # A check without the closest call would still pass under less hysteresis.
        is_closest = self.watching and not is_a_change and forgiven > self._closest_call[0]
        news, first = is_a_change or is_closest, len(self.items)
        if self._exact and by_timer:
            self._add(camera_step(view), self._simulation.state.tick - 1, optional=not news)
        elif news or self._exact:
            self._add(camera_step(view, refresh=True), optional=not news)
        if is_closest:
            outdone = self._closest_call[1]
            self.items[outdone] = [item._replace(optional=True) for item in self.items[outdone]]
        if news:
            self._add(Expect(expected))
            self._expected = expected
            self._closest_call = (forgiven, slice(first, len(self.items)) if is_closest else slice(0))

    def _forgiven(self) -> float:
        """The share of its allowance that a kept incumbent has used."""
        trace = self._simulation.state.decision.trace if self._simulation.state.decision else None
        if not (trace and trace.hysteresis is Hysteresis.KEPT and trace.pick and trace.winner and trace.keep_limit):
            return 0.0
        limit, best = trace.keep_limit, trace.keep_limit.of(trace.winner.score)
        return (limit.of(trace.pick.score) - best) / (limit.value - best) if limit.value != best else 1.0

    def _heard(self, act: Callable[[Simulation], None]) -> set[type]:
        events: list[Event] = []
        with self._simulation.heard_by(events.append):
            act(self._simulation)
        return set(map(type, events))

    def _note_outcome(self) -> None:
        state = self._simulation.state
        if self.watching and state.served:
            runs = list(state.executed[self._runs_before :])
            self._add(Expect({"server": str(state.served.outcome), "executed": runs}))

    def _observe_belongings(self) -> dict[str, Any]:
        return {key: KEYS[key].observe(self._simulation, {}) for key in ("inventory", "attributes", "container")}

    def _note_belongings(self) -> None:
        before, self._belongings = self._belongings, self._observe_belongings()
        if self.watching and (changed := {key: now for key, now in self._belongings.items() if now != before[key]}):
            self._add(Expect(changed))

    def play_tick(self) -> None:
        heard, state = self._heard(Simulation.tick), self._simulation.state
        if Served in heard:
            self._add(camera_step(state.view), state.tick - 1, optional=True)
        if Decision in heard:
            self._note_view(state.view, by_timer=True)
        if Served in heard:
            self._note_outcome()
            self._note_belongings()

    def play_input(self, step: Step) -> None:
        heard, state = self._heard(step.run), self._simulation.state
        if isinstance(step, Change):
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
        for_a_picture = ticks.for_a_picture
        state, prompt = self._simulation.state, self._simulation.prompt
        if state.decision and not self._exact:
            self._add(camera_step(state.decision.trace.view, refresh=True), optional=not for_a_picture)
        self._add(Expect({**self._focus_expectation(), "prompt": prompt and prompt.text}))
        if ticks.first < ticks.last:
            self._add(Expect({"flickers": state.flickers - self._flickers_before}))
        if for_a_picture:
            self._add(SameParts.as_in(self._simulation, actors))


def _actors_that_matter(recording: Recording, ticks: TickRange) -> frozenset[str]:
    if ticks.for_a_picture:
        return frozenset(recording.simulation.world.actor_numbers)
    actors: set[str] = set()
    for tick in (ticks.first, ticks.last):
        recording.seek(tick)
        if decision := recording.simulation.state.decision:
            actors |= {candidate.actor for candidate in decision.trace.candidates}
    return frozenset(actors)


def _before_any_press_under_way(recording: Recording, tick: int) -> int:
    recording.rewind(tick)
    while tick > recording.first_tick and (recording.simulation.state.hold or recording.simulation.state.in_flight):
        earlier = range(tick - 1, recording.first_tick, -1)
        tick = next((each for each in earlier if Press() in recording.inputs_at(each)), recording.first_tick)
        recording.rewind(tick)
    return tick


def draft_range(recording: Recording, ticks: TickRange, run_up_ticks: int | None) -> list[Item]:
    """With a run-up it is exact, and replays that much of the flight before the range too."""
    actors = _actors_that_matter(recording, ticks)
    start = _before_any_press_under_way(recording, max(ticks.first - (run_up_ticks or 0), recording.first_tick))
    persistent_events = recording.rewind(start)
    draft = _Draft(recording.simulation, exact=run_up_ticks is not None)
    draft.lead_in(persistent_events)
    for tick in range(start, ticks.last + 1):
        if tick > start:
            draft.play_tick()
        # A range includes a press at its first tick; a single view shows what came of it.
        if tick == ticks.first < ticks.last and Press() in recording.inputs_at(tick):
            draft.start_watching(actors)
        for step in recording.inputs_at(tick):
            draft.play_input(step)
        if tick == ticks.first and not draft.watching:
            draft.start_watching(actors)
    draft.finish(actors, ticks)
    return draft.items
