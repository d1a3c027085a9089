"""`aimscope diff`"""

from pathlib import Path
from typing import Annotated

import typer

from aimscope.files.diagnostics import input_error
from aimscope_app.cli import arguments
from aimscope_app.cli.printing import progress_bar


def run(
    sides: Annotated[
        list[str],
        typer.Argument(metavar="[OLD] NEW", help="Scenes, maps or projects. OLD may be a file from audit --save."),
    ],
    since: Annotated[str | None, typer.Option(metavar="REVISION", help="Compare NEW with this git revision.")] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A tunable or a rule that only NEW has. May be repeated."),
    ] = None,
    all_maps: arguments.AllMapsOption = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the result as JUnit XML.")] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write DIR/index.html, with pictures.")
    ] = None,
    with_edits: arguments.WithEditsOption = False,
    as_json: arguments.JsonOption = False,
) -> None:
    """List what a change has broken or mended for the player, and which change did it."""
    from aimscope.analysis.diff.request import Request, compared_maps
    from aimscope_app.cli.diff_results import DiffResults

    *olds, new = sides
    if len(olds) > 1:
        raise input_error(f"Expected NEW, or OLD and NEW, found {len(sides)} names.", "diff")
    changes = arguments.chosen_changes(assignments)
    request = Request(new, olds[0] if olds else None, since, changes, all_maps, with_edits)
    results = DiffResults(request, is_illustrated=report is not None)
    with progress_bar("Comparing") as progress:
        for compared in compared_maps(request, progress):
            results.add(compared)
    if as_json:
        results.print_json()
    else:
        results.print_text()
    if junit:
        results.write_junit(junit)
    if report:
        results.write_report(report)
    if results.exit_status:
        raise typer.Exit(results.exit_status)
