"""Makes Ctrl+C end a command promptly, even while compiled code or the compiler holds the main thread."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130
"""The exit status that shells give a program that Ctrl+C ended."""
_GRACE_S = 0.5


@contextmanager
def prompt_interrupt() -> Iterator[None]:
    """After Ctrl+C, the body has a moment to stop by itself. Then the process ends; files are only ever written whole.

    A body that installs its own handler, as the window does, is left alone.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # Python's handler waits for the main thread, but this byte is sent at once. Windows needs it to be a socket.
    listener, sender = socket.socketpair()
    sender.setblocking(False)
    ended = threading.Event()

    def watch() -> None:
        with listener:
            while number := listener.recv(1):
                is_ours = number[0] == signal.SIGINT and signal.getsignal(signal.SIGINT) is signal.default_int_handler
                if is_ours and not ended.wait(_GRACE_S):
                    os._exit(INTERRUPTED)

    earlier = signal.set_wakeup_fd(sender.fileno())
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        signal.set_wakeup_fd(earlier)
        sender.close()
