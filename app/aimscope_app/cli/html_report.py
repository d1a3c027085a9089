"""The results of `aimscope check` as one page that needs no other file."""

import base64
from html import escape
from itertools import groupby
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from aimscope.bundled import RESOURCES
from aimscope.reading.writing import write_file
from aimscope_app.cli.results import Result, summary

if TYPE_CHECKING:
    from PIL.Image import Image

    from aimscope.checks.runner import Failure


def _figure(title: str, picture: "Image | None") -> str:
    from aimscope.checks.pictures import png_bytes

    content = '<div class="absent">none</div>'
    if picture is not None:
        data = base64.b64encode(png_bytes(picture)).decode()
        content = f'<img tabindex="0" alt="{title}" src="data:image/png;base64,{data}">'
    return f"<figure><figcaption>{title}</figcaption>{content}</figure>"


def _failure(failure: "Failure") -> str:
    parts = [f'<p class="place">{escape(failure.place)}, step {failure.step + 1}</p>']
    parts += [f"<p>{escape(fault)}</p>" for fault in failure.faults]
    if picture := failure.picture:
        figures = map(_figure, ("Approved", "New", "Difference"), (picture.approved, picture.new, picture.difference))
        parts.append(f'<div class="pictures">{"".join(figures)}</div>')
    return "\n".join([*parts, f"<pre>{escape(failure.explanation)}</pre>"])


def _check(result: Result) -> str:
    details = [*map(_failure, result.failures), *(f"<p>Approved {escape(str(path))}</p>" for path in result.approved)]
    if result.error:
        details.append(f"<p>{escape(str(result.error))}</p>")
    title = f'<h3><span class="status">{result.status}</span> {escape(result.name)}</h3>'
    return f'<section class="{"good" if result.status == "ok" else "bad"}">{title}{"".join(details)}</section>'


def write_report(results: list[Result], path: Path) -> None:
    scenes = [list(group) for _, group in groupby(results, key=lambda result: result.scene)]
    scenes.sort(key=lambda scene: all(result.status == "ok" for result in scene))
    body = "\n".join(f"<h2>{escape(scene[0].scene)}</h2>\n" + "\n".join(map(_check, scene)) for scene in scenes)
    page = Template((RESOURCES / "report.html").read_text(encoding="utf-8"))
    write_file(path, page.substitute(summary=summary(results), body=body).encode("utf-8", "replace"))
