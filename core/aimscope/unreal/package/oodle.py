"""Unpacks Oodle data in a child process: the only library for it is under the GPL, and may crash on damaged data."""

import atexit
import importlib.util
import struct
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from aimscope.unreal.package.faults import PackageError

_LEAST_TIMEOUT_S = 10.0
_SLOWEST_BYTES_A_SECOND = 5e6


def is_available() -> bool:
    """Returns whether the library that unpacks Oodle is installed."""
    return importlib.util.find_spec("ooz") is not None


def _exchange(process: "subprocess.Popen[bytes]", blocks: Sequence[tuple[bytes, int]]) -> list[bytes]:
    """Sends the blocks to the child one by one, and returns its answers. There are too few if the child has died."""
    assert process.stdin and process.stdout
    answers = []
    with suppress(OSError):
        for packed, raw in blocks:
            process.stdin.write(struct.pack("<II", len(packed), raw) + packed)
            process.stdin.flush()
            answer = process.stdout.read(raw)
            if len(answer) != raw:
                break
            answers.append(answer)
    return answers


class _Worker:
    """The child process. It is started at first need, and again after a crash. Any thread may use it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        atexit.register(self.stop)

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("oodle_worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def stop(self) -> None:
        """Kills the child process, if there is one, and waits for its end."""
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError, ValueError):
                process.communicate()

    def unpack(self, blocks: Sequence[tuple[bytes, int]]) -> list[bytes]:
        """Returns the unpacked bytes of each block. Raises PackageError if the child crashes or takes too long."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self.stop()
                self._process = self._start()
            seconds = _LEAST_TIMEOUT_S + sum(raw for _, raw in blocks) / _SLOWEST_BYTES_A_SECOND
            watchdog = threading.Timer(seconds, self._process.kill)
            watchdog.start()
            unpacked: list[bytes] = []
            try:
                unpacked = _exchange(self._process, blocks)
            finally:
                watchdog.cancel()
                if len(unpacked) != len(blocks):
                    self.stop()
            if len(unpacked) != len(blocks):
                raise PackageError("damaged-file", "is damaged: its triangles cannot be unpacked")
            return unpacked


_WORKER = _Worker()


def unpack(blocks: Sequence[tuple[bytes, int]]) -> list[bytes]:
    """Returns the unpacked bytes of Oodle blocks, each given as its packed bytes and its unpacked size.

    Raises PackageError if a block is damaged, or the library is not installed.
    """
    if not blocks:
        return []
    if not is_available():
        raise PackageError("no-oodle", "keeps its triangles under Oodle")
    return _WORKER.unpack(blocks)
