"""The results of `aimscope check`, and their forms: text, JUnit, a report and an exit status."""

import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from aimscope.files.diagnostics import Diagnostic
from aimscope_app.cli.exit_status import BAD_INPUT, FAILED, FAULTS_OF_THE_LEVEL
from aimscope_app.cli.html_report import Entry, Table
from aimscope_app.cli.junit import Case
from aimscope_app.cli.printing import print_diagnostics, print_lines

if TYPE_CHECKING:
    from aimscope.checks.runner import Failure

_STATUS_WIDTH = len("ERROR")


@dataclass(frozen=True)
class CheckResult:
    """How one check of one scene ended."""

    scene: str
    name: str
    seconds: float = 0.0
    failures: "tuple[Failure, ...]" = ()
    error: Diagnostic | None = None
    """Why the check could not be run to its end."""
    approved: tuple[Path, ...] = ()
    """The pictures that it has written."""
    go_there_lines: tuple[str, ...] = ()
    """For each failure, the line that goes to its view."""
    caveats: tuple[str, ...] = ()
    """What a check that passed rests on. A failure has its own in its explanation."""

    @property
    def status(self) -> str:
        """Returns "ERROR" if the check could not be run, "FAIL" if a step failed, and otherwise "ok"."""
        if self.error:
            return "ERROR"
        return "FAIL" if self.failures else "ok"

    def _failure_texts(self) -> list[str]:
        return [f"{failure}\n{line}" for failure, line in zip(self.failures, self.go_there_lines, strict=True)]

    def print_text(self) -> None:
        """Prints the status and the name, with the details indented below them. An error goes to standard error."""
        if self.error:
            print_diagnostics([self.error])
        print_lines(f"{self.status:{_STATUS_WIDTH}} {self.scene}: {self.name}")
        details = [f"approved {path}" for path in self.approved]
        details += self.caveats
        details += [f"{text}\n" for text in self._failure_texts()]
        for detail in details:
            indented = textwrap.indent(detail, " " * (_STATUS_WIDTH + 1))
            print_lines(*indented.split("\n"))

    def junit_case(self) -> Case:
        """Returns this result as a JUnit test case, in a suite named after the scene."""
        case = Case(self.scene, self.name, self.seconds)
        if self.error:
            return case._replace(kind="error", message=self.error.message, text=str(self.error))
        if self.failures:
            message = "; ".join(fault for failure in self.failures for fault in failure.faults)
            return case._replace(kind="failure", message=message, text="\n\n".join(self._failure_texts()))
        if self.caveats:
            return case._replace(kind="system-out", text="\n".join(self.caveats))
        return case

    def report_entry(self) -> Entry:
        """Returns this result as an entry of the HTML report, with the pictures of each failure."""
        entry = Entry(self.scene, self.status, self.name, [*self.caveats])
        details = entry.details
        for failure, go_there in zip(self.failures, self.go_there_lines, strict=True):
            details.extend([f"{failure.place}, step {failure.step + 1}", *failure.faults, go_there])
            if failure.illustrations:
                details.append(failure.illustrations)
            if picture := failure.picture:
                details.append({"Approved": picture.approved, "New": picture.new, "Difference": picture.difference})
            if failure.explanation:
                details.append(Table(failure.explanation))
        details.extend(f"Approved {path}" for path in self.approved)
        if self.error:
            details.append(str(self.error))
        return entry


def summary(results: list[CheckResult]) -> str:
    """Returns the line that counts the results, as in "3 passed, 1 failed". An error counts as failed."""
    passed = sum(result.status == "ok" for result in results)
    return f"{passed} passed, {len(results) - passed} failed"


def exit_status(results: list[CheckResult]) -> int:
    """Returns BAD_INPUT if any error is not the level's fault, else FAILED if any check did not pass, else 0."""
    if any(result.error and result.error.code not in FAULTS_OF_THE_LEVEL for result in results):
        return BAD_INPUT
    if any(result.status != "ok" for result in results):
        return FAILED
    return 0
