"""The results of `aimscope check`, and their JUnit form."""

import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from aimscope.reading.diagnostics import Diagnostic
from aimscope.reading.writing import write_file

if TYPE_CHECKING:
    from aimscope.checks.runner import Failure

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Result:
    scene: str
    name: str
    seconds: float = 0.0
    failures: "tuple[Failure, ...]" = ()
    error: Diagnostic | None = None
    approved: tuple[Path, ...] = ()

    @property
    def status(self) -> str:
        return "ERROR" if self.error else "FAIL" if self.failures else "ok"


def summary(results: list[Result]) -> str:
    passed = sum(result.status == "ok" for result in results)
    return f"{passed} passed, {len(results) - passed} failed"


def _counts(results: list[Result]) -> dict[str, str]:
    return {
        "tests": str(len(results)),
        "failures": str(sum(bool(result.failures) for result in results)),
        "errors": str(sum(result.error is not None for result in results)),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }


def write_junit(results: list[Result], path: Path) -> None:
    root = ElementTree.Element("testsuites", _counts(results), name="aimscope")
    for scene, group in groupby(results, key=lambda result: result.scene):
        of_scene = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _counts(of_scene), name=scene)
        for result in of_scene:
            case = ElementTree.SubElement(
                suite, "testcase", classname=scene, name=result.name, time=f"{result.seconds:.3f}"
            )
            if result.failures:
                message = "; ".join(fault for failure in result.failures for fault in failure.faults)
                ElementTree.SubElement(case, "failure", message=message).text = "\n\n".join(map(str, result.failures))
            if result.error:
                ElementTree.SubElement(case, "error", message=result.error.message).text = str(result.error)
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    write_file(path, f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode())
