"""`aimscope props`"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope.files.diagnostics import escaped, input_error
from aimscope_app.cli import arguments
from aimscope_app.cli.exit_status import FAILED
from aimscope_app.cli.printing import print_lines, progress_bar

if TYPE_CHECKING:
    from aimscope.analysis.props.run import Judged
    from aimscope.scene.model import Scene

_MOST_PICTURES = 400
_CAPTION = "Red: visible, with no collision behind it. Violet: collision with nothing visible behind it."


def _title(judged: "Judged") -> str:
    prop, verdict = judged
    figures = "" if verdict.covered is None else f", covered {verdict.covered:.0%}, excess {verdict.excess:.0%}"
    return f"{prop.name} ({prop.kind}, placed {prop.placed:,}{figures})"


def _details(judged: "Judged") -> list[str]:
    verdict = judged.verdict
    return [f"[{finding.code}] {finding.message}" for finding in verdict.findings] or [
        *filter(None, [verdict.not_judged])
    ]


def _summary(props: list["Judged"]) -> str:
    statuses = [judged.status for judged in props]
    errors, warnings, not_judged = map(statuses.count, ("error", "warning", "not judged"))
    return f"Props: {len(props):,}. With errors: {errors:,}. With warnings: {warnings:,}. Not judged: {not_judged:,}."


def _write_report(scene: "Scene", props: list["Judged"], notes: list[str], folder: Path) -> None:
    """Writes `index.html` in the folder, with a picture of each prop that was judged."""
    from aimscope_app.cli.html_report import Entry, write_page
    from aimscope_app.cli.illustrations import Illustrator  # It loads OpenGL.

    illustrate = Illustrator()
    entries = []
    for index, judged in enumerate(props):
        heading = {"ok": "Sound", "not judged": "Not judged"}.get(judged.status, "To mend")
        entry = Entry(heading, judged.status, _title(judged), [*_details(judged)])
        is_pictured = not judged.verdict.not_judged and index < _MOST_PICTURES
        if is_pictured and (pictures := illustrate.of_prop(scene, judged.prop.actor)):
            entry.details.append(pictures)
        entries.append(entry)
    summary = " ".join((_summary(props), *notes, _CAPTION))
    write_page(f"the props of {scene.name}", summary, entries, folder / "index.html")


def run(
    scene_argument: arguments.SceneArgument,
    all_meshes: Annotated[bool, typer.Option("--all-meshes", help="Also try every mesh by itself.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write DIR/index.html, with pictures.")
    ] = None,
    as_json: arguments.JsonOption = False,
) -> None:
    """List the props whose collision is not where the player aims, the worst first."""
    from aimscope.analysis.props.run import judge_all, prop_json
    from aimscope.analysis.props.stock import NO_PROPS, stock_of

    with progress_bar("Reading") as progress:
        stock = stock_of(scene_argument, all_meshes=all_meshes, progress=progress)
    with progress_bar("Trying the props") as progress:
        props = judge_all(stock, progress)
    for note in stock.notes:
        print(escaped(note), file=sys.stderr)
    if not props:
        raise input_error(NO_PROPS, scene_argument, code="no-target")
    if as_json:
        print(json.dumps([prop_json(judged) for judged in props]))
    else:
        for judged in props:
            print_lines(f"{judged.status}: {_title(judged)}", *_details(judged), indent="    ")
        print_lines(_summary(props))
    if report:
        _write_report(stock.scene, props, stock.notes, report)
    if any(judged.status == "error" for judged in props):
        raise typer.Exit(FAILED)
