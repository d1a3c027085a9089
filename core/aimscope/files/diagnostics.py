"""Errors and warnings about input, each with its place."""

from dataclasses import dataclass
from typing import Literal

from aimscope.files.name_match import suggest as suggest

_ESCAPES = {code: ascii(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029)}


def escaped(line: object) -> str:
    """Returns a value as one line of output, with each control character spelled out, as in \\n."""
    return str(line).translate(_ESCAPES)


def escaped_error(message: object) -> str:
    """Returns a message with its control characters spelled out, but for line breaks before an indented line."""
    return "\n  ".join(escaped(line) for line in str(message).split("\n  "))


Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Diagnostic:
    """One error or warning about input, with the file and line that it is about.

    `message` says what is wrong and what to do. `path` leads to the value, as in `actors[2].location`.
    """

    severity: Severity
    code: str
    message: str
    file: str = ""
    line: int | None = None
    path: str = ""

    @property
    def place(self) -> str:
        """Returns `file:line`, or only the file if the line is not known."""
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def __str__(self) -> str:
        return ": ".join(part for part in (self.place, self.severity, self.path, self.message) if part)


NOT_SPAWNED = "not-spawned"
"""The code of the error that fails a scene with a capability that the game would refuse."""


class InputError(Exception):
    """A file or an argument that cannot be used. Its text names the place and what to do."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


def input_error(message: str, file: object = "", *, code: str = "bad-input", line: int | None = None) -> InputError:
    """Returns, for the caller to raise, an InputError about a file as a whole or about one line of it."""
    return InputError(Diagnostic("error", code, message, str(file), line))
