"""`aimscope audit`"""

from pathlib import Path
from typing import Annotated

import typer

from aimscope_app.cli import arguments
from aimscope_app.cli.exit_status import report_capability_errors
from aimscope_app.cli.printing import print_diagnostics, progress_bar


def run(
    scene_argument: arguments.SceneArgument,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the findings as JUnit XML.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write them as DIR/index.html.")] = None,
    summary: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the summary as JSON.")] = None,
    actors: Annotated[
        list[str] | None, typer.Option("--actor", metavar="ACTOR", help="Only this actor. May be repeated.")
    ] = None,
    near: Annotated[str | None, typer.Option(metavar="X,Y,Z,RADIUS", help="Only what lies within that sphere.")] = None,
    at: Annotated[str | None, typer.Option(hidden=True)] = None,
    rot: Annotated[str | None, typer.Option(hidden=True)] = None,
    assignments: arguments.SetOption = None,
    with_edits: arguments.WithEditsOption = False,
    as_json: arguments.JsonOption = False,
) -> None:
    """Walk a whole scene as a player would, and list what would go wrong."""
    from aimscope.analysis.audit.scope import read_sphere
    from aimscope.files.nodes import Node
    from aimscope_app.cli.audit_results import AuditResult

    queries = arguments.open_and_warn(scene_argument)
    scene = queries.scene
    arguments.chosen_view(scene, at, rot)  # Taken, as by every analysis, although the audit goes everywhere.
    settings = arguments.chosen_settings(scene, assignments)
    ids = [arguments.chosen_name(scene, actor, "--actor").actor for actor in actors or ()]
    sphere = None if near is None else Node(near, "--near").read(read_sphere)
    with progress_bar("Auditing") as progress:
        audit = queries.audit(settings, ids=ids, near=sphere, with_edits=with_edits, progress=progress)
    result = AuditResult(scene_argument, scene, settings, audit, report_capability_errors(scene))
    print_diagnostics([*audit.warnings, *result.obstacles])
    if as_json:
        result.print_json()
    else:
        result.print_text()
    if junit:
        result.write_junit(junit)
    if summary:
        result.write_summary(summary)
    if report:
        result.write_report(report)
    if result.exit_status:
        raise typer.Exit(result.exit_status)
