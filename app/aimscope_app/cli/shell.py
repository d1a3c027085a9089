"""What a Unix shell and its locale do for a command, and what cmd and PowerShell leave to it."""

import glob
import io
import sys

from aimscope.reading.windows_files import exists

_TAKE_TEXT = ("--actor", "--at", "--filter", "--focus", "--note", "--rot", "--set")


def _matches(pattern: str) -> list[str]:
    is_a_pattern = ("*" in pattern or "?" in pattern) and not exists(pattern)
    # To Windows a bracket is only a letter.
    return sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True)) if is_a_pattern else []  # noqa: PTH207


def with_wildcards_filled_in(arguments: list[str]) -> list[str]:
    """A pattern that matches no file stays as it is, so that the error can name it."""
    pairs = zip(["", *arguments], arguments, strict=False)
    return [each for before, word in pairs for each in (before not in _TAKE_TEXT and _matches(word)) or [word]]


def write_utf8() -> None:
    """Windows gives a pipe or a file a code page that lacks most letters. A terminal keeps its own encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
