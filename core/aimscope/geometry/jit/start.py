"""The quick start: Python itself answers for a small scene, until the machine code is compiled and loaded."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aimscope.geometry.jit.folders import has_machine_code
from aimscope.geometry.jit.interpreter import interpret

_LOADING_S = 0.4
"""About what it takes to import numba and load machine code. Once interpreting has cost that, the code is loaded."""
_LOOK_AGAIN_S = 0.25

is_quick = False
"""Whether a quick start is under way. Otherwise every call goes to machine code, and waits for it if need be."""
_is_being_compiled: Callable[[], bool] = bool
_spent_s = 0.0


class _OfTheThread(threading.local):
    """What the calling thread is in the middle of."""

    is_loading = False
    is_interpreting = False


_of_the_thread = _OfTheThread()


@contextmanager
def quick_start(is_being_compiled: Callable[[], bool] = bool) -> Iterator[None]:
    """Lets light functions be interpreted during the block, on every thread.

    Any other call waits for its machine code while `is_being_compiled` tells that another process is making it.
    """
    global is_quick, _is_being_compiled, _spent_s
    is_quick, _is_being_compiled, _spent_s = True, is_being_compiled, 0.0
    try:
        yield
    finally:
        is_quick, _is_being_compiled = False, bool


def stop_interpreting() -> None:
    """Ends the quick start before the end of its block, once the machine code is there."""
    global is_quick
    is_quick = False


@contextmanager
def loading_machine_code() -> Iterator[None]:
    """Keeps the calling thread from interpreting during the block, so that each of its calls loads machine code."""
    _of_the_thread.is_loading = True
    try:
        yield
    finally:
        _of_the_thread.is_loading = False


def is_interpreting() -> bool:
    """Tells whether the calling thread is inside a function that is being interpreted."""
    return _of_the_thread.is_interpreting


def interpreted(function: Callable[..., Any], arguments: tuple[object, ...], folder: Path) -> tuple[Any] | None:
    """Returns, as a tuple of one, what Python makes of a call; or None if machine code should answer it."""
    global _spent_s
    if _of_the_thread.is_loading or (_spent_s > _LOADING_S and has_machine_code(folder, function.__name__)):
        return None
    started = time.thread_time()
    _of_the_thread.is_interpreting = True
    try:
        return (interpret(function, arguments),)
    except (ArithmeticError, ValueError):  # It divided by zero, which machine code takes in its stride.
        return None
    finally:
        _of_the_thread.is_interpreting = False
        _spent_s += time.thread_time() - started


def wait_for_machine_code(folder: Path, name: str) -> None:
    """Waits until another process has compiled a function into a folder, or until none is compiling."""
    while _is_being_compiled() and not has_machine_code(folder, name):
        time.sleep(_LOOK_AGAIN_S)
