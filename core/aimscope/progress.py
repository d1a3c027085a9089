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
"""A callback that is told the share of the work that is done, from 0 to 1. It stops the work by raising."""


def no_progress(_: float) -> None:
    """Does nothing. It is the Progress for work that nobody watches."""


def subrange(progress: Progress, start: float, end: float) -> Progress:
    """Returns a Progress for one stage of a longer work: its 0 to 1 is told to `progress` as `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


@cache
def core_count() -> int:
    """Returns the number of processor cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _thread_pool() -> ThreadPoolExecutor:
    """Returns the shared threads. They are kept between calls, since starting one takes as long as a small map."""
    return ThreadPoolExecutor(core_count(), "aimscope")


def parallel_map(work: Callable[[T], R], items: Sequence[T], progress: Progress, cores: int | None = None) -> list[R]:
    """Calls `work` on each item, on up to `cores` threads (by default all), and returns the results in order.

    Compiled code frees the interpreter, so threads are enough. The calling thread works too, and it alone tells
    `progress`. An error in any thread stops the others, and is raised here.
    """
    results: dict[int, R] = {}
    waiting = deque(enumerate(items))

    def take_items(tell: Progress) -> None:
        try:
            while waiting:
                try:
                    index, item = waiting.popleft()
                except IndexError:  # Another thread took the last.
                    return
                results[index] = work(item)
                tell(len(results) / len(items))
        finally:
            waiting.clear()  # After an error, the others stop too.

    thread_count = min(cores or core_count(), len(items))
    futures = [_thread_pool().submit(take_items, no_progress) for _ in range(thread_count - 1)]
    try:
        take_items(progress)
    finally:
        begun = [future for future in futures if not future.cancel()]
        wait(begun)
    for future in begun:
        future.result()
    return [results[index] for index in range(len(items))]
