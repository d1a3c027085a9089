"""The game in fixed ticks: the same input gives the same run every time."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar, cast

from aimscope.gameplay.behaviours import BEHAVIOURS, Offer
from aimscope.gameplay.capability_selection import Answer, select_capability
from aimscope.gameplay.carry_over import carry_over
from aimscope.gameplay.clock import TICKS_PER_SECOND, to_ticks
from aimscope.gameplay.decision import Decision, decide
from aimscope.gameplay.motion import Movers
from aimscope.gameplay.narration import server_stages
from aimscope.gameplay.registry import start_features
from aimscope.gameplay.server import Outcome, check_on_server
from aimscope.gameplay.service import (
    ActorEvent,
    FocusChanged,
    Interaction,
    InteractionService,
    KeyPressed,
    PromptChanged,
)
from aimscope.gameplay.state import Event, Flicker, Hold, InFlight, Performed, Prompt, Remark, Served, State
from aimscope.geometry.transforms import Pose
from aimscope.scene.actors import Actor, Name
from aimscope.scene.delta import SceneDelta
from aimscope.scene.model import Scene
from aimscope.scene.settings import Changes
from aimscope.scene.world.world import PrimitiveRef, World
from aimscope.targeting.resolver import Resolver

T = TypeVar("T")
_SHORTEST_HOLD_S = 0.0001
_FLICKER_TICKS = to_ticks(0.5)


class Simulation:
    """A run of the game: its world and state, the player's input, and the ticks. One thread at a time."""

    def __init__(self, scene: Scene, like: "Simulation | None" = None) -> None:
        """With `like`, it starts as a copy of that one's world, and can take its snapshots."""
        self.scene = scene
        self.world: World = like.world.copy() if like else World(scene)
        self.movers: Movers = like.movers.copy_for(self.world) if like else Movers(self.world)
        self.resolver = Resolver(self.world)
        self.service = InteractionService()
        self.state = State(scene.player.pose, scene.settings)
        self._story = 0
        self._listener: Callable[[Event], None] | None = None
        start_features(self)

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

    def twin(self) -> "Simulation":
        """For another thread, at the start. Make it on the thread that owns this one."""
        twin = Simulation(self.scene, self)
        twin.restart()
        return twin

    def can_apply(self, scene: Scene, delta: SceneDelta) -> bool:
        return scene.features == self.scene.features and self.world.is_worth_patching(delta)

    def apply(self, scene: Scene, delta: SceneDelta) -> None:
        """Becomes a run of `scene`, at the same moment and with the same things open."""
        state, old = self.leave_for(scene, delta), self.scene
        self.restart()
        for actor in (*delta.removed, *delta.reshaped, *self.world.dropped_actors()):
            self.movers.forget(self.world.actor(actor.id))
        self.world.apply(scene, delta)
        self.scene = scene
        for actor in (*delta.added, *delta.reshaped):
            self.movers.adopt(actor)
        carry_over(state, old, self)

    def leave_for(self, scene: Scene, delta: SceneDelta) -> State:
        """A snapshot to carry over to `scene`. A container or a conversation that it might break is closed first."""
        if self.state.engaged and (delta.removed or delta.reshaped or scene.features != self.scene.features):
            self.service.call("closeContainer", True)
            self.service.publish(ActorEvent("dialogue.dismissed", ""))
        return self.snapshot()

    def set_open(self, name: Name, is_open: bool) -> None:
        """Puts a door or a drawer at one end at once, whatever locks it."""
        at_rest = {slot: self.movers.at_rest(slot, is_open) for slot in self.movers.slots_moving(name)}
        self.movers.restore({**self.movers.states, **at_rest})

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

    def set_focus(self, part: PrimitiveRef | None) -> None:
        """The game makes no such switch, so it is no part of a flicker."""
        self.state.lost_focus = None
        self._focus_on(select_capability(self.world, part) if part and "Interaction" in self.scene.features else None)
        self.state.lost_focus = None

    def press(self) -> None:
        state = self.state
        self._begin_story()
        self.remark("input", "E went down.")
        if self.publish(KeyPressed()):
            return
        self.refresh()
        if state.focus is None:
            self.remark("focus", "Nothing has the focus, so nothing is sent.")
        elif state.hold is not None:
            self.remark("hold", "A hold is under way already.")
        elif (offer := self._offer(state.focus)).hold_s <= _SHORTEST_HOLD_S:
            self._send(state.focus.part)
        else:
            ticks = max(1, to_ticks(offer.hold_s))
            state.hold = Hold(state.focus.part, offer.active_label or offer.label, state.tick, ticks, self._story)
            self.remark("hold", f"Started on {state.focus.part}; it takes {offer.hold_s:g} s.")
        self._announce_prompt()

    def release(self) -> None:
        self._end_hold("Cancelled", "E was let go")
        self._announce_prompt()

    def hand_to_server(self, part: PrimitiveRef | None) -> None:
        self._begin_story()
        self.remark("sent", f"{part or 'Nothing'}, straight to the server.")
        self._serve(part)

    def tick(self) -> None:
        state = self.state
        state.tick += 1
        self.movers.tick()
        while state.in_flight and state.in_flight[0].arrives <= state.tick:
            (_, sent, self._story), state.in_flight = state.in_flight[0], state.in_flight[1:]
            self._serve(sent)
        if state.tick % to_ticks(state.settings.tunable("TraceIntervalSeconds")) == 0:
            self.refresh()
        if (hold := state.hold) and state.tick - hold.started >= hold.ticks:
            self._end_hold("Completed", "the remembered pair goes to the server")
            self._story = hold.story
            self._send(hold.target)
        self._announce_prompt()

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

    def _announce_prompt(self) -> None:
        if self.service.is_wanted(PromptChanged) and (prompt := self.prompt) != self.recall(PromptChanged, None):
            self.remember(PromptChanged, prompt)
            self.publish(PromptChanged(prompt))

    def _focus_on(self, answer: Answer | None) -> None:
        state = self.state
        before, state.focus = self.focus_part, answer
        if self.focus_part != before:
            self._note_switch(before)
            self.publish(FocusChanged(self.focus_part))
        if state.hold and self.focus_part != state.hold.target and state.settings.rule("hold") == "cancel-on-look-away":
            self._end_hold("Cancelled", f"the focus moved to {self.focus_part or 'nothing'}")
        self._announce_prompt()

    def _note_switch(self, before: PrimitiveRef | None) -> None:
        state, part = self.state, self.focus_part
        lost, state.lost_focus = state.lost_focus, before and (before.name, state.tick)
        if part and lost and lost[0] == part.name and state.tick - lost[1] <= _FLICKER_TICKS:
            state.flickers += 1
            self._tell(Flicker(part, before))

    def _end_hold(self, how: str, why: str) -> None:
        if hold := self.state.hold:
            self.state.hold, story, self._story = None, self._story, hold.story
            held, needed = ((ticks / TICKS_PER_SECOND) for ticks in (self.state.tick - hold.started, hold.ticks))
            self.remark("hold", f"{how} after {held:.2f} s of {needed:.2f}: {why}.")
            self._story = story

    def _send(self, part: PrimitiveRef) -> None:
        delay = to_ticks(self.scene.player.latency_s)
        self.remark("sent", f"{part}, to arrive in {delay / TICKS_PER_SECOND:.2f} s." if delay else f"{part}.")
        if delay:
            self.state.in_flight += (InFlight(self.state.tick + delay, part, self._story),)
        else:
            self._serve(part)

    def _serve(self, sent: PrimitiveRef | None) -> None:
        state = self.state
        check = check_on_server(self.resolver, sent, state.view, state.settings)
        for stage, text in server_stages(check, self.world):
            self.remark(stage, text)
        outcome = check.refusal or Outcome.DECLINED
        if check.refusal is None and (answer := check.answer):
            state.executed += (str(answer),)
            if BEHAVIOURS[answer.capability.type.name].interact(answer, self):
                outcome = Outcome.HANDLED
                state.broadcasts += 1
                self.remark("broadcast", f"({answer.part.actor}, Player)")
                if not self.publish(Interaction(answer.part.actor)):
                    self.remark("features", "No feature took it up.")
        self.remark("outcome", outcome)
        state.served = Served(state.tick, sent, check, outcome)
        self._tell(state.served)
        self._announce_prompt()
