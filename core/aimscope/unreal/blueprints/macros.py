"""The engine's own macros, whose graphs are in no project. To add one, add an entry to MACROS."""

from collections.abc import Iterable
from functools import partial

from aimscope.unreal.blueprints.functions import is_valid, write_back
from aimscope.unreal.blueprints.machine import Call, Handler
from aimscope.unreal.blueprints.pins import Pin
from aimscope.unreal.blueprints.values import Array, Value, is_number, unknown_of


def _starts_closed(call: Call) -> bool:
    return call.arg("startclosed", call.arg("bstartclosed")) is True


def _flip_flop(call: Call) -> Pin | None:
    is_a = not call.frame.memory.get(call.node, False)
    call.frame.memory[call.node] = is_a
    call.give(is_a)
    return call.exit("a" if is_a else "b")


def _do_once(call: Call) -> Pin | None:
    was_closed = call.frame.memory.get(call.node, _starts_closed(call))
    call.frame.memory[call.node] = call.entered != "reset"
    return None if was_closed or call.entered == "reset" else call.exit("completed")


def _do_n(call: Call) -> Pin | None:
    done = 0 if call.entered == "reset" else call.frame.memory.get(call.node, 0) + 1
    call.frame.memory[call.node] = done
    most = call.arg("n")
    call.give(done)
    return call.exit("exit") if done and not (is_number(most) and done > most) else None


def _gate(call: Call) -> Pin | None:
    is_open = call.frame.memory.get(call.node, not _starts_closed(call))
    if call.entered != "enter":
        call.frame.memory[call.node] = not is_open if call.entered == "toggle" else call.entered == "open"
        return None
    way = call.machine.choose(call.node, int(not is_open), ("its Gate is open", "its Gate is closed"))
    return None if way else call.exit("exit")


def _loop(call: Call, rounds: Iterable[dict[str, Value]]) -> Pin | None:
    """Runs a loop's body with the outputs of each round, until its input Break is fired."""
    call.frame.memory[call.node] = True
    for outputs in rounds:
        call.give_named(outputs)
        call.follow("loopbody")
        if not call.frame.memory[call.node]:
            break
    return call.exit("completed")


def _for_each(call: Call, *, backwards: bool = False) -> Pin | None:
    if call.entered == "break":
        call.frame.memory[call.node] = False
        return None
    array = call.first_arg()
    if not isinstance(array, Array):  # One round stands for all that there may be.
        unknown = unknown_of(array, "an array")
        return _loop(call, [{"array element": unknown, "array index": unknown}])
    rounds = [{"array element": item, "array index": index} for index, item in enumerate(array.items)]
    return _loop(call, reversed(rounds) if backwards else rounds)


def _for(call: Call) -> Pin | None:
    if call.entered == "break":
        call.frame.memory[call.node] = False
        return None
    first, last = call.arg("firstindex"), call.arg("lastindex")
    if not (is_number(first) and is_number(last)):
        return _loop(call, [{"index": unknown_of(last, "the length of a loop")}])
    return _loop(call, ({"index": index} for index in range(int(first), int(last) + 1)))


def _while(call: Call) -> Pin | None:
    while (goes_on := call.first_arg()) is True:
        call.follow("loopbody")
    if goes_on is not False:
        call.machine.doubt(f"how long it loops depends on {unknown_of(goes_on, 'a value').cause}")
    return call.exit("completed")


def _increment(amount: int, call: Call) -> Pin | None:
    value = call.first_arg()
    result = value + amount if is_number(value) else value
    write_back(call, result)
    return call.give(result)


MACROS: dict[str, Handler] = {
    "FlipFlop": _flip_flop,
    "DoOnce": _do_once,
    "Do N": _do_n,
    "Gate": _gate,
    "IsValid": lambda call: call.exit("isvalid" if is_valid(call.first_arg()) else "isnotvalid"),
    "Switch Has Authority": lambda call: call.exit("authority"),
    "ForEachLoop": _for_each,
    "ForEachLoopWithBreak": _for_each,
    "ReverseForEachLoop": partial(_for_each, backwards=True),
    "ForLoop": _for,
    "ForLoopWithBreak": _for,
    "WhileLoop": _while,
    "IncrementInt": partial(_increment, 1),
    "DecrementInt": partial(_increment, -1),
    "IncrementFloat": partial(_increment, 1),
    "DecrementFloat": partial(_increment, -1),
}
"""By the name of the macro's graph."""
