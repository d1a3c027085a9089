"""Plays a timeline: the inputs of its node, and the functions that are called on its variable."""

from collections.abc import Callable
from functools import partial

from aimscope.unreal.blueprints.graphs import Node
from aimscope.unreal.blueprints.machine import Call, Handler, Machine
from aimscope.unreal.blueprints.pins import Pin
from aimscope.unreal.blueprints.timelines import Timeline
from aimscope.unreal.blueprints.values import Ref, Unknown, Value, is_number

_EVEN_STEPS = 4
"""A timeline is also looked at between its keys, so that a turn of more than 180 degrees is seen to be one."""
_MOST_KEYS = 24
_SLOWEST_RATE = 1e-3


class Playback:
    """The state of one actor's timeline."""

    def __init__(self, machine: Machine, owner: Ref, timeline: Timeline, node: Node) -> None:
        self._call = Call(machine, node, machine.frame_of(owner))
        self._timeline = timeline
        self.position = 0.0
        self.rate = 1.0
        self.is_playing = False
        self.is_reversed = False
        self._plays = 0
        """Goes up with each start and stop, which ends what an earlier start has queued."""

    def _update(self) -> None:
        """Gives each track's value at the present position, and runs all that is wired to Update."""
        values: dict[str, Value] = {"direction": "backward" if self.is_reversed else "forward"}
        for name, curves in self._timeline.tracks.items():
            numbers = tuple(curve.at(self.position) for curve in curves)
            self._call.machine.budget.spend()
            if all(map(is_number, numbers)):
                values[name] = numbers if len(numbers) > 1 else numbers[0]
        self._call.give_named(values)
        with self._call.machine.mode(is_repeating=True, is_endless=self._timeline.loops):
            self._call.follow("update")

    def _arrive(self, play: int, position: float, *, is_the_end: bool) -> None:
        """Moves on to a position, unless the timeline has been stopped or started again since `play`."""
        if play != self._plays:
            return
        self.position = position
        if is_the_end:
            self._call.machine.on_every_frame(self._update)
        else:
            self._update()
        for name, curve in self._timeline.events.items():
            self._call.machine.budget.spend(len(curve.keys))
            if any(key.time == position for key in curve.keys):
                self._call.follow(name.replace(" ", ""))
        if is_the_end and play == self._plays and not self._timeline.loops:
            self.is_playing = False
            self._call.follow("finished")

    def play(self, *, is_reversed: bool, from_the_start: bool = False) -> None:
        """Plays towards one end, from the present position or else from the other end."""
        machine = self._call.machine
        length = self._timeline.length
        if from_the_start:
            self.position = length if is_reversed else 0.0
        elif self.is_playing and self.is_reversed == is_reversed:
            return
        if not machine.is_resting and not machine.poses.steps:
            machine.is_reversed = is_reversed
        self.stop()
        self.is_playing = True
        self.is_reversed = is_reversed
        start, end = self.position, 0.0 if is_reversed else length
        positions = {start + (end - start) * step / _EVEN_STEPS for step in range(_EVEN_STEPS)} | {end}
        positions.update(
            time for time in self._timeline.key_times[:_MOST_KEYS] if min(start, end) < time < max(start, end)
        )
        for position in sorted(positions, reverse=is_reversed):
            arrive = partial(self._arrive, self._plays, position, is_the_end=position == end)
            machine.later(abs(position - start) / self.rate, arrive, is_an_event=position == end)

    def stop(self) -> None:
        """Stops at the present position."""
        self._plays += 1
        self.is_playing = False

    def jump_to(self, position: Value, *, updates: bool) -> None:
        """Sets the position. A timeline that is playing goes on from there."""
        if not is_number(position):
            self._call.machine.doubt(f"where {self._timeline.name} starts is not known")
            return
        self.position = min(max(position, 0.0), self._timeline.length)
        if updates:
            self._update()
        self._go_on()

    def set_rate(self, rate: Value) -> None:
        """Sets how fast it plays. A rate that is not known changes no pose, so it is passed over."""
        if is_number(rate) and rate >= _SLOWEST_RATE:
            self.rate = rate
            self._go_on()

    def _go_on(self) -> None:
        if self.is_playing:
            self.stop()
            self.play(is_reversed=self.is_reversed)


def playback_of(machine: Machine, target: Value) -> Playback | None:
    """Returns the state of the timeline that a value refers to, or None if it refers to none."""
    if not isinstance(target, Ref):
        return None
    machine.begin(target.actor)
    if target not in machine.timelines:
        owner = Ref(target.actor)
        owner_class = machine.class_of(owner)
        timeline = owner_class.timelines.get(target.component) if owner_class else None
        node = owner_class.timeline_node(timeline.name) if owner_class and timeline else None
        machine.timelines[target] = Playback(machine, owner, timeline, node) if timeline and node else None
    found: Playback | None = machine.timelines[target]
    return found


_COMMANDS: dict[str, Callable[[Playback, Call], Value]] = {
    "Play": lambda playback, _: playback.play(is_reversed=False),
    "PlayFromStart": lambda playback, _: playback.play(is_reversed=False, from_the_start=True),
    "Reverse": lambda playback, _: playback.play(is_reversed=True),
    "ReverseFromEnd": lambda playback, _: playback.play(is_reversed=True, from_the_start=True),
    "Stop": lambda playback, _: playback.stop(),
    "SetNewTime": lambda playback, call: playback.jump_to(call.arg("newtime"), updates=True),
    "SetPlaybackPosition": lambda playback, call: playback.jump_to(
        call.first_arg(), updates=call.arg("bfireupdate", True) is True
    ),
    "SetPlayRate": lambda playback, call: playback.set_rate(call.first_arg()),
    "GetPlayRate": lambda playback, _: playback.rate,
    "GetPlaybackPosition": lambda playback, _: playback.position,
    "IsPlaying": lambda playback, _: playback.is_playing,
    "IsReversing": lambda playback, _: playback.is_playing and playback.is_reversed,
}
_INPUTS = {name.lower(): command for name, command in _COMMANDS.items()}


def timeline_node(call: Call) -> Pin | None:
    """Does what the input of a timeline's node asks for. Its exits fire later."""
    name = call.node.properties.text("timelinename")
    playback = playback_of(call.machine, Ref(call.frame.owner.actor, name.lower()))
    if playback is None:
        call.machine.doubt(f"the timeline {name} is not in its file")
    elif call.entered in _INPUTS:
        _INPUTS[call.entered](playback, call)
    return None


def _on_a_timeline(command: Callable[[Playback, Call], Value], call: Call) -> Pin | None:
    """Does a function of a timeline. Sounds and sequences have functions of the same names."""
    result: Value = Unknown(call.node.title)
    if "Sequence" in call.node.function_class:
        call.machine.doubt("it plays a sequence")
    elif call.node.function_class.endswith("SkeletalMeshComponent"):
        call.machine.doubt("it plays an animation")
    elif call.node.function_class.endswith("TimelineComponent"):
        for target in call.targets():
            if playback := playback_of(call.machine, target):
                result = command(playback, call)
    return call.give(result)


TIMELINE_FUNCTIONS: dict[str, Handler] = {name: partial(_on_a_timeline, command) for name, command in _COMMANDS.items()}
