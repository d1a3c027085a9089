"""Long work: telling how far it is, stopping it, and sharing it among the cores."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeAlias, TypeVar

T = TypeVar("T")
R = TypeVar("R")

Progress: TypeAlias = Callable[[float], None]
"""Is told the share that is done. It stops the work by raising."""


def no_progress(_: float) -> None:
    """The Progress that nobody watches."""


def subrange(progress: Progress, start: float, end: float) -> Progress:
    """The Progress of one stage of a longer work, which runs from `start` to `end` of it."""
    return lambda share: progress(start + share * (end - start))


@cache
def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _helpers() -> ThreadPoolExecutor:
    """Kept between calls, since starting a thread takes as long as a small map."""
    return ThreadPoolExecutor(core_count(), "aimscope")


def parallel_map(work: Callable[[T], R], items: Sequence[T], progress: Progress, cores: int | None = None) -> list[R]:
    """The results of `work` for each item, in order. Compiled code frees the interpreter, so threads are enough.

    The calling thread works too, and it alone tells `progress`.
    """
    results: dict[int, R] = {}
    waiting = deque(enumerate(items))

    def take_items(tell: Progress) -> None:
        try:
            while waiting:
                try:
                    number, item = waiting.popleft()
                except IndexError:  # Another thread took the last.
                    return
                results[number] = work(item)
                tell(len(results) / len(items))
        finally:
            waiting.clear()  # After an error, the others stop too.

    helpers = [_helpers().submit(take_items, no_progress) for _ in range(min(cores or core_count(), len(items)) - 1)]
    try:
        take_items(progress)
    finally:
        begun = [each for each in helpers if not each.cancel()]
        wait(begun)
    for each in begun:
        each.result()
    return [results[number] for number in range(len(items))]
