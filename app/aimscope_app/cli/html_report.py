"""Results as one page that needs no other file."""

import base64
from collections.abc import Mapping
from html import escape
from itertools import groupby
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, NamedTuple

from aimscope.bundled import RESOURCES
from aimscope.reading.atomic_write import refuse_special_file, write_file

if TYPE_CHECKING:
    from PIL.Image import Image

_TONES = {"ok": "good", "accepted": "good", "warning": "doubtful"}


class Table(NamedTuple):
    text: str


class Entry(NamedTuple):
    heading: str
    status: str
    title: str
    details: "list[str | Table | Mapping[str, Image | None]]"


def _figure(title: str, picture: "Image | None") -> str:
    from aimscope.checks.pictures import png_bytes

    content = '<div class="absent">none</div>'
    if picture is not None:
        data = base64.b64encode(png_bytes(picture)).decode()
        content = f'<img tabindex="0" alt="{title}" src="data:image/png;base64,{data}">'
    return f"<figure><figcaption>{title}</figcaption>{content}</figure>"


def _detail(detail: "str | Table | Mapping[str, Image | None]") -> str:
    if isinstance(detail, str):
        return f"<p>{escape(detail)}</p>"
    if isinstance(detail, Table):
        return f"<pre>{escape(detail.text)}</pre>"
    return f'<div class="pictures">{"".join(map(_figure, detail, detail.values()))}</div>'


def _section(entry: Entry) -> str:
    title = f'<h3><span class="status">{entry.status}</span> {escape(entry.title)}</h3>'
    return f'<section class="{_TONES.get(entry.status, "bad")}">{title}{"".join(map(_detail, entry.details))}</section>'


def write_page(title: str, summary: str, entries: list[Entry], path: Path) -> None:
    refuse_special_file(path)
    groups = [list(group) for _, group in groupby(entries, key=lambda entry: entry.heading)]
    groups.sort(key=lambda group: all(entry.status == "ok" for entry in group))
    body = "\n".join(f"<h2>{escape(group[0].heading)}</h2>\n" + "\n".join(map(_section, group)) for group in groups)
    page = Template((RESOURCES / "report.html").read_text(encoding="utf-8"))
    write_file(path, page.substitute(title=escape(title), body=f"<p>{summary}</p>{body}").encode("utf-8", "replace"))
