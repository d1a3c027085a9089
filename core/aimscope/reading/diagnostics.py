"""Findings about input, each with its place."""

from dataclasses import dataclass
from typing import Literal

from aimscope.reading.name_match import suggest as suggest

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Diagnostic:
    """`message` says what is wrong and what to do. `path` leads to the value, as in `actors[2].location`."""

    severity: Severity
    code: str
    message: str
    file: str = ""
    line: int | None = None
    path: str = ""

    @property
    def place(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def __str__(self) -> str:
        return ": ".join(part for part in (self.place, self.severity, self.path, self.message) if part)


class InputError(Exception):
    """A file or an argument that cannot be used. Its text names the place and what to do."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


def input_error(message: str, file: object = "", *, code: str = "bad-input", line: int | None = None) -> InputError:
    """An InputError about a file as a whole, or one line of it."""
    return InputError(Diagnostic("error", code, message, str(file), line))
