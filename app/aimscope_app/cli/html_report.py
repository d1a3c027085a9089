"""Results as one page that needs no other file."""

import base64
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aimscope import __version__
from aimscope.bundled import RESOURCES
from aimscope.files.atomic_write import refuse_special_file, write_file

if TYPE_CHECKING:
    from PIL.Image import Image


class Table(NamedTuple):
    """Text whose columns must stay lined up."""

    text: str


class Entry(NamedTuple):
    """One check or finding. Each detail is a paragraph, a table, or a row of pictures by their captions."""

    heading: str
    status: str
    title: str
    details: "list[str | Table | Mapping[str, Image | None]]"


def _png_in_base64(picture: "Image") -> str:
    from aimscope.files.png_files import png_bytes

    return base64.b64encode(png_bytes(picture)).decode()


def write_page(title: str, summary: str, entries: list[Entry], path: Path) -> None:
    """Writes the entries as one HTML page, each under its heading. Headings with only "ok" entries come last."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # Few commands write a report.

    refuse_special_file(path)
    groups = [list(group) for _, group in groupby(entries, key=lambda entry: entry.heading)]
    groups.sort(key=lambda group: all(entry.status == "ok" for entry in group))
    templates = Environment(
        loader=FileSystemLoader(RESOURCES), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["png_in_base64"] = _png_in_base64
    page = templates.get_template("report.html").render(
        title=title, summary=summary, groups=groups, version=__version__
    )
    write_file(path, page.encode("utf-8", "replace"))
