"""`aimscope check`"""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from aimscope.bundled import SCENE_SUFFIX
from aimscope.files.diagnostics import Diagnostic, InputError, input_error
from aimscope.files.paths import files_below
from aimscope_app.cli import arguments
from aimscope_app.cli.check_results import CheckResult, exit_status, summary
from aimscope_app.cli.exit_status import NOT_READ, report_capability_errors
from aimscope_app.cli.html_report import write_page
from aimscope_app.cli.junit import write_junit
from aimscope_app.cli.printing import format_caveats, go_there_line, print_diagnostics, progress_bar

if TYPE_CHECKING:
    from aimscope.analysis.judging import Judge
    from aimscope.checks.pictures import Painter
    from aimscope.checks.read_checks import Check
    from aimscope.checks.runner import Illustrate
    from aimscope.progress import Progress
    from aimscope.scene.model import Scene
    from aimscope.scene.settings import Changes


class _Options(NamedTuple):
    """How every scene of one command is run."""

    changes: "Changes"
    paint: "Painter"
    illustrate: "Illustrate | None"
    update: bool
    with_edits: bool


def _scene_files(paths: list[str]) -> list[str]:
    """Returns the paths with each folder replaced by the scene files below it, and with no repeats."""
    files: list[str] = []
    for path in paths:
        if Path(path).is_dir():
            files += map(str, files_below(Path(path), SCENE_SUFFIX))
        else:
            files.append(path)
    return list(dict.fromkeys(files))


def _warn_of_paths_without_checks(paths: list[str], results: list[CheckResult]) -> None:
    judged = {Path(result.scene) for result in results}
    for path in dict.fromkeys(paths):
        if not any(file.is_relative_to(path) for file in judged):
            message = "This has no checks, so nothing of it was judged."
            print_diagnostics([Diagnostic("warning", "no-checks", message, path)])


def _blaming_unread_files(error: Diagnostic, scene: "Scene") -> Diagnostic:
    """Returns an error about an unknown name as the level's fault, if the level has files that were not read.

    The actor that a check names may be in one of them. Any other error is returned as it is.
    """
    from aimscope.analysis.audit.unreadable import unreadable_findings
    from aimscope.scene.world.world import World

    if error.code != "unknown-name":
        return error
    findings = unreadable_findings(World(scene))
    if not findings:
        return error
    message = " ".join((error.message.rstrip(), *(finding.message for finding in findings)))
    return replace(error, code=NOT_READ, message=message)


def _run_check(file: str, scene: "Scene", check: "Check", judge: "Judge", update: bool) -> CheckResult:
    """Runs and times one check. Bad input becomes the result's error."""
    from aimscope.game.explain.phrases import streamed_lines

    started = time.perf_counter()
    try:
        judgement = judge.run(check, approve=update)
    except InputError as error:
        return CheckResult(file, check.name, error=error.diagnostic)
    seconds = time.perf_counter() - started
    caveats = [] if judgement.failures else format_caveats(streamed_lines(judgement.streamed))
    return CheckResult(
        file,
        check.name,
        seconds,
        tuple(judgement.failures),
        approved=judgement.approved,
        go_there_lines=tuple(go_there_line(scene, failure.view) for failure in judgement.failures),
        caveats=tuple(caveats),
    )


def _run_scene(file: str, options: _Options) -> Iterator[tuple[CheckResult, float]]:
    """Runs the checks of one scene, and yields each result with the share of the scene's work that it stands for.

    A scene that cannot be read gives one result with that error.
    """
    from aimscope.checks.read_checks import overruled_settings, read_checks

    warnings: list[Diagnostic] = []
    scene = None
    try:
        queries = arguments.open_and_warn(file)
        scene = queries.scene
        checks = read_checks(scene, warnings)
        if refusal := report_capability_errors(scene):
            names = [check.name for check in checks] or ["the game would spawn its actors"]
            for name in names:
                yield CheckResult(file, name, error=refusal), 1 / len(names)
            return
        print_diagnostics([*warnings, *overruled_settings(checks, options.changes)])
        if not checks:
            return
        queries = queries.with_changes(options.changes)
        judge = queries.judge(options.paint, with_edits=options.with_edits, illustrate=options.illustrate)
    except InputError as error:
        diagnostic = _blaming_unread_files(error.diagnostic, scene) if scene else error.diagnostic
        yield CheckResult(file, "the scene can be read", error=diagnostic), 1.0
        return
    for check in checks:
        yield _run_check(file, scene, check, judge, options.update), 1 / len(checks)


def _run_scenes(files: list[str], options: _Options, progress: "Progress") -> list[CheckResult]:
    """Runs the checks of all the scenes, prints each result as it comes, and returns them all."""
    results = []
    for index, file in enumerate(files):
        scenes_done = float(index)
        for result, share in _run_scene(file, options):
            results.append(result)
            result.print_text()
            scenes_done += share
            progress(scenes_done / len(files))
    return results


def run(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Scenes, folders of them, or bundled names.")],
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write them as DIR/index.html.")] = None,
    update: Annotated[bool, typer.Option("--update", help="Approve new and changed screenshots.")] = False,
    assignments: arguments.SetOption = None,
    with_edits: arguments.WithEditsOption = False,
) -> None:
    """Run the checks of scenes."""
    from aimscope_app.cli.illustrations import Illustrator
    from aimscope_app.render.offscreen_renderer import OffscreenRenderer

    if update and assignments:
        raise input_error(
            "Pictures taken under --set would not be the scene's own. Leave one of the two out.", "--update"
        )
    files = _scene_files(paths)
    paint = OffscreenRenderer()
    illustrate = Illustrator(paint) if report else None
    options = _Options(arguments.chosen_changes(assignments), paint, illustrate, update, with_edits)
    with progress_bar("Checking") as progress:
        results = _run_scenes(files, options, progress)
    if not results:
        message = f'There are no checks to run. Name scenes that have "checks", or folders of *{SCENE_SUFFIX} files.'
        raise input_error(message, ", ".join(paths))
    _warn_of_paths_without_checks(paths, results)
    print(summary(results))
    if junit:
        write_junit([result.junit_case() for result in results], junit)
    if report:
        write_page(summary(results), "", [result.report_entry() for result in results], report / "index.html")
    if status := exit_status(results):
        raise typer.Exit(status)
