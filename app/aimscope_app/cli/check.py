"""`aimscope check`"""

import textwrap
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope.bundled import SCENE_SUFFIX
from aimscope.reading.diagnostics import Diagnostic, InputError, input_error
from aimscope.reading.paths import files_below
from aimscope_app.cli import common
from aimscope_app.cli.html_report import write_page
from aimscope_app.cli.junit import write_junit
from aimscope_app.cli.results import Result, junit_case, report_entry, summary

if TYPE_CHECKING:
    from aimscope.checks.pictures import Painter
    from aimscope.scene.settings import Changes
    from aimscope_app.cli.illustrations import Illustrator


def _scene_files(arguments: list[str]) -> list[str]:
    files: list[str] = []
    for argument in arguments:
        if Path(argument).is_dir():
            files += map(str, files_below(Path(argument), SCENE_SUFFIX))
        else:
            files.append(argument)
    return list(dict.fromkeys(files))


def _run_scene(
    file: str, changes: "Changes", paint: "Painter", illustrate: "Illustrator | None", update: bool
) -> Iterator[tuple[Result, float]]:
    """Each result, with the share of the scene that it stands for."""
    from aimscope.checks.pictures import picture_folder
    from aimscope.checks.read_checks import overruled_settings, read_checks
    from aimscope.checks.runner import Runner
    from aimscope.gameplay.simulation import Simulation

    warnings: list[Diagnostic] = []
    try:
        scene = common.load_and_warn(file)
        checks = read_checks(scene, warnings)
    except InputError as error:
        yield Result(file, "the scene can be read", error=error.diagnostic), 1.0
        return
    if refusal := common.refusal_by_the_game(scene):
        names = [check.name for check in checks] or ["the game would spawn its actors"]
        yield from ((Result(file, name, error=refusal), 1 / len(names)) for name in names)
        return
    common.print_diagnostics([*warnings, *overruled_settings(checks, changes)])
    if not checks:
        return
    simulation = Simulation(replace(scene, settings=scene.settings.changed(changes)))
    for check in checks:
        started, runner = time.perf_counter(), Runner(simulation, paint, picture_folder(scene.path))
        runner.illustrate = illustrate or runner.illustrate
        try:
            failures = tuple(runner.run(check, approve=update))
            seconds, ways = time.perf_counter() - started, tuple(common.go_there(scene, each.view) for each in failures)
            result = Result(file, check.name, seconds, failures, approved=tuple(runner.approved), ways_there=ways)
        except InputError as error:
            result = Result(file, check.name, error=error.diagnostic)
        yield result, 1 / len(checks)


def _print(result: Result) -> None:
    if result.error:
        common.print_diagnostics([result.error])
    common.print_lines(f"{result.status:5} {result.scene}: {result.name}")
    for detail in (*(f"approved {path}" for path in result.approved), *(f"{each}\n" for each in result.failure_texts)):
        common.print_lines(*textwrap.indent(detail, " " * 6).split("\n"))


def run(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Scenes, folders of them, or bundled names.")],
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write them as DIR/index.html.")] = None,
    update: Annotated[bool, typer.Option("--update", help="Approve new and changed screenshots.")] = False,
    assignments: common.SetOption = None,
) -> None:
    """Run the checks of scenes."""
    from aimscope_app.cli.illustrations import Illustrator
    from aimscope_app.render.offscreen_renderer import OffscreenRenderer

    if update and assignments:
        raise input_error(
            "Pictures taken under --set would not be the scene's own. Leave one of the two out.", "--update"
        )
    results, files, paint = [], _scene_files(paths), OffscreenRenderer()
    changes, illustrate = common.chosen_changes(assignments), Illustrator(paint) if report else None
    with common.progress_bar("Checking") as show_progress:
        for number, file in enumerate(files):
            done = float(number)
            for result, share in _run_scene(file, changes, paint, illustrate, update):
                results.append(result)
                _print(result)
                done += share
                show_progress(done / len(files))
    if not results:
        message = f'There are no checks to run. Name scenes that have "checks", or folders of *{SCENE_SUFFIX} files.'
        raise input_error(message, ", ".join(paths))

    print(summary(results))
    if junit:
        write_junit(list(map(junit_case, results)), junit)
    if report:
        write_page(summary(results), "", list(map(report_entry, results)), report / "index.html")
    if any(result.status != "ok" for result in results):
        is_bad_input = any(result.error and result.error.code != common.NOT_SPAWNED for result in results)
        raise typer.Exit(common.BAD_INPUT if is_bad_input else common.FAILED)
