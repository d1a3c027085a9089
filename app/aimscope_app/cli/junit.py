"""JUnit XML, for `aimscope check`, `aimscope audit` and `aimscope diff`."""

import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from aimscope import __version__
from aimscope.files.atomic_write import refuse_special_file, write_file

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Case(NamedTuple):
    """One test case of a JUnit file."""

    suite: str
    name: str
    seconds: float = 0.0
    kind: str = ""
    """The element that it holds, if any: failure, error, skipped or system-out."""
    message: str = ""
    text: str = ""


def _counts(cases: list[Case]) -> dict[str, str]:
    """Returns the attributes that sum up these cases in a `testsuite` or `testsuites` element."""
    kinds = [case.kind for case in cases]
    return {
        "tests": str(len(cases)),
        "failures": str(kinds.count("failure")),
        "errors": str(kinds.count("error")),
        "skipped": str(kinds.count("skipped")),
        "time": f"{sum(case.seconds for case in cases):.3f}",
    }


def _add_suite(root: ElementTree.Element, name: str, cases: list[Case]) -> None:
    """Adds a `testsuite` element with these cases, and with Aimscope's version, to `root`."""
    suite = ElementTree.SubElement(root, "testsuite", _counts(cases), name=name)
    properties = ElementTree.SubElement(suite, "properties")
    ElementTree.SubElement(properties, "property", name="aimscope.version", value=__version__)
    for case in cases:
        element = ElementTree.SubElement(suite, "testcase", classname=name, name=case.name, time=f"{case.seconds:.3f}")
        if case.kind:
            attributes = {} if case.kind == "system-out" else {"message": case.message}
            ElementTree.SubElement(element, case.kind, attributes).text = case.text


def write_junit(cases: list[Case], path: Path) -> None:
    """Writes the cases as JUnit XML, with a suite for each run of cases that name the same one. Raises InputError."""
    if path.is_symlink() and not path.absolute().is_relative_to("/dev"):  # /dev/stdout is a link too.
        refuse_special_file(path)
    root = ElementTree.Element("testsuites", _counts(cases), name="aimscope")
    for name, group in groupby(cases, key=lambda case: case.suite):
        _add_suite(root, name, list(group))
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    write_file(path, f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode())
