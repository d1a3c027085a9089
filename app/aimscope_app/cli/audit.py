"""`aimscope audit`"""

import json
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope_app.cli import common
from aimscope_app.cli.html_report import Entry, write_page
from aimscope_app.cli.junit import Case, write_junit

if TYPE_CHECKING:
    from aimscope.analysis.audit.findings import Finding
    from aimscope.analysis.audit.result import Audit
    from aimscope.scene.model import Scene
    from aimscope.scene.settings import Settings

_MOST_PICTURES = 60
"""Past that many findings, only errors have pictures."""


def _details(finding: "Finding", argument: str, scene: "Scene") -> list[str]:
    accepted = [] if finding.accepted is None else [f"Accepted: {finding.accepted}"]
    return [
        finding.message,
        *(f"Caveat {caveat}: {text}" for caveat, text in finding.caveats),
        *accepted,
        common.explain_it(argument, finding.view),
        common.go_there(scene, finding.view),
    ]


def _status(finding: "Finding") -> str:
    return finding.severity if finding.accepted is None else "accepted"


def _cases(argument: str, scene: "Scene", result: "Audit") -> list[Case]:
    """One for each finding and each sound target. Only an error fails, as with the exit status."""
    cases, faulty = [], defaultdict(list)
    for finding in result.findings:
        faulty[finding.actor].append(finding)
    for actor in dict.fromkeys([*faulty, *result.targets]):
        for finding in faulty[actor]:
            kind = {"error": "failure", "warning": "system-out", "accepted": "skipped"}[_status(finding)]
            name = f"{finding.subject}: {finding.code}"
            text = "\n".join(_details(finding, argument, scene))
            cases.append(Case(argument, name, 0.0, kind, finding.accepted or finding.message, text))
        cases += [] if faulty[actor] else [Case(argument, actor)]
    return cases


def _entries(argument: str, scene: "Scene", settings: "Settings", result: "Audit") -> list[Entry]:
    from aimscope.gameplay.simulation import Simulation
    from aimscope_app.cli.illustrations import Illustrator

    entries, simulation, illustrate = [], Simulation(scene), Illustrator()
    for number, finding in enumerate(sorted(result.findings, key=lambda each: each.accepted is not None)):
        entry = Entry(scene.name, _status(finding), f"{finding.code}: {finding.subject}", [])
        entry.details.extend(_details(finding, argument, scene))
        if number < _MOST_PICTURES or entry.status == "error":
            simulation.set_focus(None)
            simulation.change(settings.values)
            simulation.move(finding.view)
            simulation.refresh()
            pictures = illustrate(simulation, tuple(simulation.world.numbers(finding.actor)))
            entry.details.extend([pictures] if pictures else [])
        entries.append(entry)
    return entries


def run(
    scene_argument: common.SceneArgument,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the findings as JUnit XML.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write them as DIR/index.html.")] = None,
    actors: Annotated[
        list[str] | None, typer.Option("--actor", metavar="ACTOR", help="Only this actor. May be repeated.")
    ] = None,
    near: Annotated[str | None, typer.Option(metavar="X,Y,Z,RADIUS", help="Only what lies within that sphere.")] = None,
    at: Annotated[str | None, typer.Option(hidden=True)] = None,
    rot: Annotated[str | None, typer.Option(hidden=True)] = None,
    assignments: common.SetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Walk a whole scene as a player would, and list what would go wrong."""
    from aimscope.analysis.audit.findings import finding_json
    from aimscope.analysis.audit.result import by_cause
    from aimscope.analysis.audit.run import Scope, audit, read_sphere
    from aimscope.reading.nodes import Node
    from aimscope.scene.names import read_name

    scene = common.load_and_warn(scene_argument)
    common.chosen_view(scene, at, rot)  # Taken, as by every analysis, although the audit goes everywhere.
    settings = common.chosen_settings(scene, assignments)
    ids = tuple(read_name(Node(each, "--actor"), scene, dropped_too=False).actor for each in actors or ())
    scope = Scope(ids, None if near is None else Node(near, "--near").read(read_sphere))
    with common.progress_bar("Auditing") as progress:
        result = audit(scene, settings, progress, scope=scope)
    refusals = list(filter(None, [common.refusal_by_the_game(scene)]))
    common.print_diagnostics([*result.warnings, *refusals])
    result = result._replace(notes=(*result.notes, *(each.message for each in refusals)))
    if as_json:
        print(json.dumps([finding_json(finding) for finding in result.open_findings]))
    else:
        for first, *rest in by_cause(result.open_findings):
            more = [f"The same cause, {first.cause}: {', '.join(each.subject for each in rest)}"] if rest else []
            title = f"{first.severity}: {first.subject} [{first.code}]"
            common.print_lines(title, *_details(first, scene_argument, scene), *more, indent="    ")
        common.print_lines(*result.notes, result.summary)
    if junit:
        refused = [Case(scene_argument, each.code, 0.0, "error", each.message) for each in refusals]
        write_junit([*refused, *_cases(scene_argument, scene, result)], junit)
    if report:
        write_page(
            f"the audit of {scene.name}",
            " ".join((result.summary, *result.notes)),
            _entries(scene_argument, scene, settings, result),
            report / "index.html",
        )
    if refusals or any(finding.severity == "error" for finding in result.open_findings):
        raise typer.Exit(common.FAILED)
