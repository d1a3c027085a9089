"""The game in fixed ticks: the same input gives the same run every time."""

from aimscope.gameplay.behaviours import BEHAVIOURS, Offer
from aimscope.gameplay.carry_over import carry_over
from aimscope.gameplay.clock import TICKS_PER_SECOND, to_ticks
from aimscope.gameplay.decision import Decision, decide
from aimscope.gameplay.game import Game
from aimscope.gameplay.narration import server_stages
from aimscope.gameplay.registry import start_features
from aimscope.gameplay.selection import Answer, select_capability
from aimscope.gameplay.server import Outcome, check_on_server
from aimscope.gameplay.service import ActorEvent, Interaction, KeyPressed, PromptChanged
from aimscope.gameplay.state import Hold, InFlight, Prompt, Served, State
from aimscope.geometry.transforms import Pose
from aimscope.scene.actors import Name
from aimscope.scene.delta import SceneDelta
from aimscope.scene.model import Scene
from aimscope.scene.settings import Changes
from aimscope.scene.world.world import PrimitiveRef
from aimscope.targeting.resolver import Resolver

_SHORTEST_HOLD_S = 0.0001


class Simulation(Game):
    """The player's input and the ticks, over a Game. One thread at a time."""

    def __init__(self, scene: Scene, like: Game | None = None) -> None:
        super().__init__(scene, like)
        self.resolver = Resolver(self.world)
        start_features(self)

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
        self._focus_on(select_capability(self.world, part) if part and "Interaction" in self.scene.features else None)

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
        super()._focus_on(answer)
        state = self.state
        if state.hold and self.focus_part != state.hold.target and state.settings.rule("hold") == "cancel-on-look-away":
            self._end_hold("Cancelled", f"the focus moved to {self.focus_part or 'nothing'}")
        self._announce_prompt()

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
