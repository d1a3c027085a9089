"""`aimscope audit`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope.files.diagnostics import input_error
from aimscope_app.cli import arguments
from aimscope_app.cli.exit_status import report_capability_errors
from aimscope_app.cli.printing import print_diagnostics, progress_bar

if TYPE_CHECKING:
    from aimscope_app.cli.audit_results import AuditResult


def _of_all_maps(project_argument: str, assignments: list[str] | None) -> Iterator["AuditResult"]:
    """Yields the result for each played map of a project."""
    from aimscope.analysis.audit.all_maps import audit_maps
    from aimscope.editing.project_maps import named_project
    from aimscope_app.cli.audit_results import AuditResult

    project = named_project(project_argument, "--all-maps")
    with progress_bar("Auditing") as progress:
        for played, reading, audit in audit_maps(project, arguments.chosen_changes(assignments), progress):
            scene = reading.scene if reading else None
            refusal = report_capability_errors(scene) if scene else None
            yield AuditResult(str(played.file), scene, audit, refusal, played.package)


def _of_one_scene(
    scene_argument: str,
    actors: list[str],
    near: str | None,
    view: tuple[str | None, str | None],
    assignments: list[str] | None,
    with_edits: bool,
) -> Iterator["AuditResult"]:
    """Yields the one result for a scene."""
    from aimscope.analysis.audit.scope import read_sphere
    from aimscope.files.nodes import Node
    from aimscope_app.cli.audit_results import AuditResult

    queries = arguments.open_and_warn(scene_argument)
    scene = queries.scene
    arguments.chosen_view(scene, *view)  # Taken, as by every analysis, although the audit goes everywhere.
    settings = arguments.chosen_settings(scene, assignments)
    ids = [arguments.chosen_name(scene, actor, "--actor").actor for actor in actors]
    sphere = None if near is None else Node(near, "--near").read(read_sphere)
    with progress_bar("Auditing") as progress:
        audit = queries.audit(settings, ids=ids, near=sphere, with_edits=with_edits, progress=progress)
    refusal = report_capability_errors(scene)
    yield AuditResult(scene_argument, queries.reading.with_settings(settings).scene, audit, refusal)


def run(
    scene_argument: arguments.SceneArgument,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the findings as JUnit XML.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write them as DIR/index.html.")] = None,
    summary: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the summary as JSON.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Also save the audit, for a later diff.")] = None,
    all_maps: arguments.AllMapsOption = False,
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
    from aimscope_app.cli.audit_outputs import AuditOutputs

    if (actors or near is not None) and (all_maps or save):
        option = "--all-maps" if all_maps else "--save"
        raise input_error("This takes whole levels. Leave out --actor and --near.", option)
    outputs = AuditOutputs(scene_argument, as_json=as_json, all_maps=all_maps, report=report, save=save)
    if all_maps:
        results = _of_all_maps(scene_argument, assignments)
    else:
        results = _of_one_scene(scene_argument, actors or [], near, (at, rot), assignments, with_edits)
    for result in results:
        print_diagnostics(result.audit.warnings)
        outputs.add(result)
    outputs.finish(junit, summary)
    if outputs.exit_status:
        raise typer.Exit(outputs.exit_status)
