"""Findings about input, each with its place."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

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
    return InputError(Diagnostic("error", code, message, str(file), line))


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or lists them when none is near."""
    by_folded = {option.casefold(): option for option in valid}
    if nearest := difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.55):
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    options = list(by_folded.values())
    if not options:
        return "There is none to choose from."
    return f"Use one of: {', '.join(options[:20])}{', ...' if len(options) > 20 else '.'}"
