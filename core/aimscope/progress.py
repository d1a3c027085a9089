"""Long work: telling how far it is, stopping it, and sharing it among the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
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


def parallel_map(work: Callable[[T], R], items: Sequence[T], progress: Progress, cores: int | None = None) -> list[R]:
    """The results of `work` for each item, in order. Compiled code frees the interpreter, so threads are enough."""
    cores, results = min(cores or core_count(), len(items)), []
    pool = ThreadPoolExecutor(max(cores, 1))
    try:
        for result in (pool.map if cores > 1 else map)(work, items):
            results.append(result)
            progress(len(results) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
