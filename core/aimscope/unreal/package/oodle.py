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

_PATIENCE_S = 10.0
_SLOWEST_BYTES_A_SECOND = 5e6


def is_available() -> bool:
    return importlib.util.find_spec("ooz") is not None


class _Worker:
    """Started at first need, and again after a crash. Any thread may use it."""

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
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError, ValueError):
                process.communicate()

    def unpack(self, blocks: Sequence[tuple[bytes, int]]) -> list[bytes]:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self.stop()
                self._process = self._start()
            process, unpacked = self._process, list[bytes]()
            assert process.stdin and process.stdout
            watchdog = threading.Timer(
                _PATIENCE_S + sum(raw for _, raw in blocks) / _SLOWEST_BYTES_A_SECOND, process.kill
            )
            watchdog.start()
            try:
                with suppress(OSError):
                    for packed, raw in blocks:
                        process.stdin.write(struct.pack("<II", len(packed), raw) + packed)
                        process.stdin.flush()
                        if len(answer := process.stdout.read(raw)) != raw:
                            break
                        unpacked.append(answer)
            finally:
                watchdog.cancel()
                if len(unpacked) != len(blocks):
                    self.stop()
            if len(unpacked) != len(blocks):
                raise PackageError("damaged-file", "is damaged: its triangles cannot be unpacked")
            return unpacked


_WORKER = _Worker()


def unpack(blocks: Sequence[tuple[bytes, int]]) -> list[bytes]:
    """Each block is its packed bytes and its raw size."""
    if blocks and not is_available():
        raise PackageError("no-oodle", "keeps its triangles under Oodle")
    return _WORKER.unpack(blocks) if blocks else []
