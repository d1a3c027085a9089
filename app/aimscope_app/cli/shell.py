"""What a Unix shell and its locale do for a command, and what cmd and PowerShell leave to it."""

import glob
import io
import sys

from aimscope.files.windows_files import exists

_OPTIONS_THAT_TAKE_TEXT = ("--actor", "--at", "--filter", "--focus", "--note", "--rot", "--set")


def _matching_paths(argument: str) -> list[str]:
    """Returns the sorted paths that a pattern matches, or none if the argument is no pattern or names a real file."""
    has_wildcard = "*" in argument or "?" in argument
    if not has_wildcard or exists(argument):
        return []
    pattern = argument.replace("[", "[[]")  # To Windows a bracket is only a letter.
    return sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207


def with_wildcards_filled_in(arguments: list[str]) -> list[str]:
    """Returns the arguments with each pattern of `*` or `?` replaced by the paths that it matches.

    The value of an option that takes text stays as it is. So does a pattern with no match, for the error to name.
    """
    filled_in: list[str] = []
    previous = ""
    for argument in arguments:
        paths = [] if previous in _OPTIONS_THAT_TAKE_TEXT else _matching_paths(argument)
        filled_in += paths or [argument]
        previous = argument
    return filled_in


def write_utf8() -> None:
    """Sets standard output and standard error to UTF-8, unless they are a terminal, which keeps its own encoding.

    Windows would give a pipe or a file a code page that lacks most letters. What cannot be encoded is escaped.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
