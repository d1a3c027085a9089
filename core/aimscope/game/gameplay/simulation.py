"""The game in fixed ticks: the same input gives the same run every time."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar, cast

from aimscope.game.gameplay.behaviours import BEHAVIOURS, Offer
from aimscope.game.gameplay.capability_selection import Answer, select_capability
from aimscope.game.gameplay.carry_over import carry_over
from aimscope.game.gameplay.clock import TICKS_PER_SECOND, to_ticks
from aimscope.game.gameplay.decision import Decision, decide
from aimscope.game.gameplay.motion import Movers
from aimscope.game.gameplay.registry import start_features
from aimscope.game.gameplay.server import Outcome, check_on_server, server_stages
from aimscope.game.gameplay.service import (
    ActorEvent,
    FocusChanged,
    Interaction,
    InteractionService,
    KeyPressed,
    PromptChanged,
)
from aimscope.game.gameplay.state import Event, Flicker, Hold, InFlight, Performed, Prompt, Remark, Served, State
from aimscope.game.targeting.resolver import Resolver
from aimscope.game.targeting.trace import Candidate
from aimscope.geometry.transforms import Pose
from aimscope.scene.actors import Actor, Name
from aimscope.scene.definitions.uses import is_automatic
from aimscope.scene.delta import SceneDelta
from aimscope.scene.model import Scene
from aimscope.scene.settings import Changes
from aimscope.scene.world.world import PrimitiveRef, World

T = TypeVar("T")
_SHORTEST_HOLD_S = 0.0001
_FLICKER_TICKS = to_ticks(0.5)


class Simulation:
    """A run of the game: its world and state, the player's input, and the ticks. One thread at a time."""

    def __init__(self, scene: Scene, like: "Simulation | None" = None) -> None:
        """Starts a run of the scene. Given `like`, it copies that run's World, and can restore its snapshots."""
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
        """Returns a copy of the present state, with the doors' motions, for `restore`."""
        return replace(self.state, motions=self.movers.states)

    def restore(self, snapshot: State) -> None:
        """Puts the state, the doors and the actors back as they were when the snapshot was taken."""
        self.state = replace(snapshot)
        self._populate()
        self.movers.restore(snapshot.motions)

    def restart(self) -> None:
        """Puts the run back at tick 0, with the scene's own pose and settings."""
        self.restore(State(self.scene.player.pose, self.scene.settings))

    @contextmanager
    def restored_afterwards(self) -> Iterator[None]:
        """Lets a `with` block play the simulation, and restores the present state when the block ends."""
        snapshot = self.snapshot()
        try:
            yield
        finally:
            self.restore(snapshot)

    @contextmanager
    def listening(self, listener: Callable[[Event], None]) -> Iterator[None]:
        """Calls `listener` with each event of the run during a `with` block, in place of the present listener."""
        previous = self._listener
        self._listener = listener
        try:
            yield
        finally:
            self._listener = previous

    def _tell(self, event: Event) -> None:
        if self._listener:
            self._listener(event)

    def _begin_story(self) -> None:
        """Starts a new group of remarks, for one press or command."""
        self.state.stories += 1
        self._story = self.state.stories

    def remark(self, stage: str, text: str) -> None:
        """Tells the listener one line for the Presses page, under the heading `stage`."""
        self._tell(Remark(self.state.tick, self._story, stage, text))

    def publish(self, event: object) -> bool:
        """Gives an event to the features that subscribe to its type, and returns whether any answered.

        Each answer becomes a remark.
        """
        answers = self.service.publish(event)
        for feature, text in answers:
            self.remark(feature, text)
        return bool(answers)

    def perform(self, command: str, argument: str | int | bool) -> None:
        """Runs a player's command to a feature, such as `drop`. One that the game would refuse changes nothing."""
        self._begin_story()
        self._tell(Performed(command, argument))
        if text := self.service.call(command, argument):
            self.remark(command, text)

    def recall(self, key: Hashable, default: T) -> T:
        """Returns the value that `remember` stored under the key, or `default` if there is none."""
        return cast(T, self.state.memory.get(key, default))

    def remember(self, key: Hashable, value: object) -> None:
        """Stores a value in the game's state under the key, for `recall`.

        Never change `value` in place afterwards: earlier moments of the timeline share it.
        """
        self.state.memory = {**self.state.memory, key: value}

    def engage(self, actor: str, capability_type: str, engaged: bool) -> None:
        """Marks an actor's capability as in use, like an open container or a speaker, or as free again."""
        if engaged:
            self.state.engaged |= {(actor, capability_type)}
        else:
            self.state.engaged -= {(actor, capability_type)}

    def spawn(self, actor: Actor) -> None:
        """Adds an actor to the running world. The scene does not change."""
        self.state.spawned += (actor,)
        self._populate()

    def remove(self, actor: str) -> None:
        """Takes an actor out of the running world, and the focus off it. The scene does not change."""
        self.state.removed |= {actor}
        self._populate()
        if self.focused_primitive and self.focused_primitive.actor == actor:
            self._focus_on(None)

    def _populate(self) -> None:
        """Brings the World and the movers into line with the state's spawned and removed actors."""
        for actor in self.world.populate(self.state.spawned, self.state.removed):
            self.movers.adopt(actor)

    @property
    def focused_primitive(self) -> PrimitiveRef | None:
        """Returns the primitive that has the focus, or None."""
        return self.state.focus.part if self.state.focus else None

    def copy_at_start(self) -> "Simulation":
        """Returns an independent run of the same scene at tick 0, for use on another thread.

        Call it on the thread that owns this simulation.
        """
        copy = Simulation(self.scene, self)
        copy.restart()
        return copy

    def can_apply(self, scene: Scene, delta: SceneDelta) -> bool:
        """Returns whether `apply` should take this run to the edited scene; if not, make a new Simulation.

        The features must be the same, and the delta small enough to be worth patching in.
        """
        return scene.features == self.scene.features and self.world.is_worth_patching(delta)

    def apply(self, scene: Scene, delta: SceneDelta) -> None:
        """Patches this run to be one of the edited `scene`, at the same moment and with the same things open."""
        state = self.snapshot_for_edit(scene, delta)
        old = self.scene
        self.restart()
        for actor in (*delta.removed, *delta.reshaped, *self.world.dropped_actors()):
            self.movers.forget(self.world.actor(actor.id))
        self.world.apply(scene, delta)
        self.scene = scene
        for actor in (*delta.added, *delta.reshaped):
            self.movers.adopt(actor)
        carry_over(state, old, self)

    def snapshot_for_edit(self, scene: Scene, delta: SceneDelta) -> State:
        """Returns a snapshot to carry over to the edited `scene`.

        If the edit might break an open container or a conversation, both are closed first.
        """
        if self.state.engaged and (delta.removed or delta.reshaped or scene.features != self.scene.features):
            self.service.call("closeContainer", True)
            self.service.publish(ActorEvent("dialogue.dismissed", ""))
        return self.snapshot()

    def set_open(self, name: Name, is_open: bool) -> None:
        """Puts the doors or drawers of an actor or a primitive fully open or shut at once, whatever locks them."""
        at_rest = {ref: self.movers.at_rest(ref, is_open) for ref in self.movers.capabilities_moving(name)}
        self.movers.restore({**self.movers.states, **at_rest})

    def move(self, view: Pose) -> None:
        """Moves the player's camera to `view`. The focus stays as it is until the next refresh."""
        self.state.view = view

    def change(self, changes: Changes) -> None:
        """Changes tunables and rules for this run. The scene's own settings stay as they are."""
        self.state.settings = self.state.settings.changed(changes)

    def refresh(self) -> Decision:
        """Resolves the present view, moves the focus to the result, and returns the decision."""
        state = self.state
        incumbent = state.focus.part.actor if state.focus else None
        decision = decide(self.resolver, state.view, state.settings, incumbent)
        state.decision = decision
        self._focus_on(decision.focus)
        self._tell(decision)
        if self.world.trigger_flag and decision.enabled:
            self._use_by_touch(decision.trace.touched)
            if not all(self.world.holds(candidate.actor) for candidate in decision.trace.touched):
                return self.refresh()  # What has left is no candidate any more.
        return decision

    def _is_automatic(self, actor_id: str) -> bool:
        return is_automatic(self.world.actor(actor_id).capability("Use"))

    def _use_by_touch(self, touched: list[Candidate]) -> None:
        """Uses each actor that needs no press, and whose trigger the pawn has entered since the last refresh."""
        before = self.state.touching
        self.state.touching = frozenset(candidate.actor for candidate in touched)
        for candidate in touched:
            if candidate.actor not in before and self._is_automatic(candidate.actor):
                self._begin_story()
                self.remark("touch", f"The pawn entered {candidate.score.primitive_ref}.")
                self._serve(candidate.score.primitive_ref)

    def set_focus(self, primitive: PrimitiveRef | None) -> None:
        """Gives the focus to what answers for the primitive, or to nothing, without a resolve.

        The game makes no such switch, so it never counts towards a flicker.
        """
        answer = None
        if primitive and "Interaction" in self.scene.features:
            answer = select_capability(self.world, primitive)
        self.state.lost_focus = None
        self._focus_on(answer)
        self.state.lost_focus = None

    def press(self) -> None:
        """Presses E: refreshes the focus, then sends it to the server or starts a hold.

        A feature may use the press up first, as when it closes a container.
        """
        state = self.state
        self._begin_story()
        self.remark("input", "E went down.")
        if self.publish(KeyPressed()):
            return
        self.refresh()
        if state.focus is None:
            self.remark("focus", "Nothing has the focus, so nothing is sent.")
        elif self._is_automatic(state.focus.part.actor):
            self.remark("focus", f"{state.focus.part.actor} is used by touch alone, so nothing is sent.")
        elif state.hold is not None:
            self.remark("hold", "A hold is under way already.")
        else:
            self._send_or_start_hold(state.focus)
        self._announce_prompt()

    def _send_or_start_hold(self, focus: Answer) -> None:
        offer = self._offer(focus)
        if offer.hold_s <= _SHORTEST_HOLD_S:
            self._send(focus.part)
            return
        ticks = max(1, to_ticks(offer.hold_s))
        self.state.hold = Hold(focus.part, offer.active_label or offer.label, self.state.tick, ticks, self._story)
        self.remark("hold", f"Started on {focus.part}; it takes {offer.hold_s:g} s.")

    def release(self) -> None:
        """Lets go of E, which cancels a hold that is under way."""
        self._end_hold("Cancelled", "E was let go")
        self._announce_prompt()

    def hand_to_server(self, primitive: PrimitiveRef | None) -> None:
        """Has the server handle a request for the primitive at once, with no focus, hold or latency."""
        self._begin_story()
        self.remark("sent", f"{primitive or 'Nothing'}, straight to the server.")
        self._serve(primitive)

    def tick(self) -> None:
        """Advances the game by 1/60 s.

        Doors move, requests reach the server, the timed refresh runs if it is due, and then the hold goes on.
        """
        state = self.state
        state.tick += 1
        self.movers.tick()
        while state.in_flight and state.in_flight[0].arrives <= state.tick:
            request = state.in_flight[0]
            state.in_flight = state.in_flight[1:]
            self._story = request.story
            self._serve(request.primitive)
        if state.tick % to_ticks(state.settings.tunable("TraceIntervalSeconds")) == 0:
            self.refresh()
        hold = state.hold
        if hold and state.tick - hold.started >= hold.ticks:
            self._end_hold("Completed", "the remembered pair goes to the server")
            self._story = hold.story
            self._send(hold.target)
        self._announce_prompt()

    @property
    def prompt(self) -> Prompt | None:
        """Returns what the player's screen shows for the hold or the focus, or None if there is neither."""
        state = self.state
        if state.hold:
            return Prompt(state.hold.label, (state.tick - state.hold.started) / state.hold.ticks)
        if state.focus is None or self._is_automatic(state.focus.part.actor):
            return None
        offer = self._offer(state.focus)
        key = "E" if offer.hold_s <= _SHORTEST_HOLD_S else "Hold E"
        return Prompt(f"[{key}] {offer.label}")

    def _offer(self, answer: Answer) -> Offer:
        return BEHAVIOURS[answer.capability.type.name].offer(answer, self)

    def _announce_prompt(self) -> None:
        """Publishes PromptChanged if the prompt differs from the one that was last published."""
        if not self.service.is_wanted(PromptChanged):
            return
        prompt = self.prompt
        if prompt != self.recall(PromptChanged, None):
            self.remember(PromptChanged, prompt)
            self.publish(PromptChanged(prompt))

    def _focus_on(self, answer: Answer | None) -> None:
        """Sets the focus, tells the features of a change, and cancels a hold that the player has looked away from."""
        state = self.state
        before = self.focused_primitive
        state.focus = answer
        if self.focused_primitive != before:
            self._note_switch(before)
            self.publish(FocusChanged(self.focused_primitive))
        if (
            state.hold
            and self.focused_primitive != state.hold.target
            and state.settings.rule("hold") == "cancel-on-look-away"
        ):
            self._end_hold("Cancelled", f"the focus moved to {self.focused_primitive or 'nothing'}")
        self._announce_prompt()

    def _note_switch(self, before: PrimitiveRef | None) -> None:
        """Remembers who lost the focus, and counts a flicker if the focus came back to the one that lost it last."""
        state = self.state
        focused = self.focused_primitive
        last_loss = state.lost_focus
        state.lost_focus = (before.name, state.tick) if before else None
        if focused is None or last_loss is None:
            return
        loser, lost_at = last_loss
        if loser == focused.name and state.tick - lost_at <= _FLICKER_TICKS:
            state.flickers += 1
            self._tell(Flicker(focused, before))

    def _end_hold(self, how: str, why: str) -> None:
        """Ends any hold under way, with a remark in the story of the press that began it."""
        hold = self.state.hold
        if hold is None:
            return
        self.state.hold = None
        held_s = (self.state.tick - hold.started) / TICKS_PER_SECOND
        needed_s = hold.ticks / TICKS_PER_SECOND
        text = f"{how} after {held_s:.2f} s of {needed_s:.2f}: {why}."
        self._tell(Remark(self.state.tick, hold.story, "hold", text))

    def _send(self, primitive: PrimitiveRef) -> None:
        """Sends the server a request, which arrives after the player's latency."""
        delay = to_ticks(self.scene.player.latency_s)
        if delay:
            self.remark("sent", f"{primitive}, to arrive in {delay / TICKS_PER_SECOND:.2f} s.")
            self.state.in_flight += (InFlight(self.state.tick + delay, primitive, self._story),)
        else:
            self.remark("sent", f"{primitive}.")
            self._serve(primitive)

    def _serve(self, sent: PrimitiveRef | None) -> None:
        """Plays the server: checks a request, runs its capability if it passes, and records the outcome."""
        state = self.state
        check = check_on_server(self.resolver, sent, state.view, state.settings)
        for stage, text in server_stages(check, self.world):
            self.remark(stage, text)
        if check.refusal is None and check.answer:
            outcome = self._run_capability(check.answer)
        else:
            outcome = check.refusal or Outcome.DECLINED
        self.remark("outcome", outcome)
        state.served = Served(state.tick, sent, check, outcome)
        self._tell(state.served)
        self._announce_prompt()

    def _run_capability(self, answer: Answer) -> Outcome:
        """Runs a capability, and broadcasts the interaction to the features if it was handled."""
        self.state.executed += (str(answer),)
        if not BEHAVIOURS[answer.capability.type.name].interact(answer, self):
            return Outcome.DECLINED
        self.state.broadcasts += 1
        self.remark("broadcast", f"({answer.part.actor}, Player)")
        if not self.publish(Interaction(answer.part.actor)):
            self.remark("features", "No feature took it up.")
        return Outcome.HANDLED
