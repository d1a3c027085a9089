"""Ctrl+C, while the main thread cannot hear it."""

import signal
import subprocess
import sys

import pytest

# The key derivation stands for compiled code: it frees the interpreter, and would take hours.
BUSY = """
import hashlib, signal
from aimscope_app.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
def work(_):
    print(flush=True)
    {}
main._run = work
main.main([])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot send Ctrl+C to one process there")
@pytest.mark.parametrize("work", ["hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1, 6400)", "while True: pass"])
def test_ctrl_c_ends_a_command_with_no_traceback(work):
    with subprocess.Popen([sys.executable, "-c", BUSY.format(work)], stdout=-1, stderr=-1) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert (process.wait(60), process.stderr.read()) == (130, b"")
        finally:
            process.kill()
