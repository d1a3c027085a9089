"""Makes Ctrl+C end a command promptly, even while compiled code or the compiler holds the main thread."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from aimscope_app.cli.exit_status import INTERRUPTED

_GRACE_S = 0.5


@contextmanager
def prompt_interrupt() -> Iterator[None]:
    """Ends the process after Ctrl+C, unless the `with` block stops by itself within a moment.

    That is safe, since files are only ever written whole. A block that installs its own handler, as the window does,
    is left alone.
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
            while received := listener.recv(1):
                has_default_handler = signal.getsignal(signal.SIGINT) is signal.default_int_handler
                is_ours = received[0] == signal.SIGINT and has_default_handler
                if is_ours and not ended.wait(_GRACE_S):
                    os._exit(INTERRUPTED)

    previous_fd = signal.set_wakeup_fd(sender.fileno())
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        signal.set_wakeup_fd(previous_fd)
        sender.close()
