"""The results of `aimscope check`, and their form in JUnit and in a report."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from aimscope.reading.diagnostics import Diagnostic
from aimscope_app.cli.html_report import Entry, Table
from aimscope_app.cli.junit import Case

if TYPE_CHECKING:
    from aimscope.checks.runner import Failure


@dataclass(frozen=True)
class Result:
    """How one check of one scene ended."""

    scene: str
    name: str
    seconds: float = 0.0
    failures: "tuple[Failure, ...]" = ()
    error: Diagnostic | None = None
    approved: tuple[Path, ...] = ()
    ways_there: tuple[str, ...] = ()
    """For each failure, the line that goes to its view."""

    @property
    def failure_texts(self) -> list[str]:
        return [f"{failure}\n{way}" for failure, way in zip(self.failures, self.ways_there, strict=True)]

    @property
    def status(self) -> str:
        return "ERROR" if self.error else "FAIL" if self.failures else "ok"


def summary(results: list[Result]) -> str:
    passed = sum(result.status == "ok" for result in results)
    return f"{passed} passed, {len(results) - passed} failed"


def junit_case(result: Result) -> Case:
    case = Case(result.scene, result.name, result.seconds)
    if result.error:
        return case._replace(kind="error", message=result.error.message, text=str(result.error))
    if result.failures:
        message = "; ".join(fault for failure in result.failures for fault in failure.faults)
        return case._replace(kind="failure", message=message, text="\n\n".join(result.failure_texts))
    return case


def report_entry(result: Result) -> Entry:
    entry = Entry(result.scene, result.status, result.name, [])
    for failure, way in zip(result.failures, result.ways_there, strict=True):
        entry.details.extend([f"{failure.place}, step {failure.step + 1}", *failure.faults, way])
        if failure.illustrations:
            entry.details.append(failure.illustrations)
        if picture := failure.picture:
            entry.details.append({"Approved": picture.approved, "New": picture.new, "Difference": picture.difference})
        entry.details.append(Table(failure.explanation))
    entry.details.extend(f"Approved {path}" for path in result.approved)
    if result.error:
        entry.details.append(str(result.error))
    return entry
