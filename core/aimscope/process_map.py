"""Shares work that holds the interpreter among this process and a few others, which end with it.

multiprocessing would run a user's own script again in each process, so these are plain children, fed through pipes.
As a program, this module is such a child.
"""

import gc
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from aimscope.progress import Progress, core_count

T = TypeVar("T")
R = TypeVar("R")

_MOST_CHILDREN = 5
"""This process must unpickle all that they make, so more would not help."""


def _start_child() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _feed(
    child: "subprocess.Popen[bytes]", make: Any, waiting: deque[tuple[int, Any]], results: dict[int, Any]
) -> None:
    """Has a child take items from the end of `waiting` until none is left, or it fails. It fills `results`."""
    assert child.stdin and child.stdout
    with suppress(Exception):  # Whatever it does not deliver is done in this process, which reports any fault.
        pickle.dump(make, child.stdin)
        child.stdin.flush()
        # With one unpickler for all, what the results share as objects stays shared.
        answers = pickle.Unpickler(child.stdout)
        answers.load()  # It is ready, so no item waits for its start.
        while True:
            index, item = waiting.pop()
            pickle.dump(item, child.stdin)
            child.stdin.flush()
            results[index] = answers.load()


def process_map(
    work: Callable[[T], R], make: Callable[[], Callable[[T], R]] | None, items: Sequence[T], progress: Progress
) -> list[R]:
    """Returns what `work` makes of each item, in order. Other processes take a share, if there are cores for them.

    Each of those calls `make` once for its own `work`. `make`, the items and the results must be fit to pickle.
    Without `make`, this process does all.
    """
    waiting = deque(enumerate(items))
    results: dict[int, R] = {}
    children = []
    feeders = []
    try:
        with suppress(OSError):
            for _ in range(min(core_count() - 1, _MOST_CHILDREN) if make else 0):
                children.append(_start_child())
                feeders.append(threading.Thread(target=_feed, args=(children[-1], make, waiting, results), daemon=True))
                feeders[-1].start()
        # In the end this takes also those that a child is still busy with, which spares waiting for a stuck one.
        for index, item in enumerate(items):
            with suppress(IndexError):
                waiting.popleft()
            if index not in results:
                progress(len(results) / len(items))
                results[index] = work(item)
    finally:
        waiting.clear()
        for child in children:
            child.kill()
        for feeder in feeders:
            feeder.join()
        for child in children:
            with suppress(OSError), child:
                pass  # Leaving the block closes its pipes, and waits for its end.
    return [results[index] for index in range(len(items))]


def _serve() -> None:
    """Answers each item on standard input, until that closes."""
    gc.disable()
    requests = sys.stdin.buffer
    answers = pickle.Pickler(sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
    work = pickle.load(requests)()
    answer = None
    while True:
        answers.dump(answer)
        sys.stdout.buffer.flush()
        answer = work(pickle.load(requests))


if __name__ == "__main__":
    _serve()
