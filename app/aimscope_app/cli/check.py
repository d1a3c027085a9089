"""`aimscope check`"""

import textwrap
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from aimscope.bundled import SCENE_SUFFIX
from aimscope.reading.diagnostics import Diagnostic, InputError, input_error
from aimscope.reading.files import files_below
from aimscope_app.cli import common
from aimscope_app.cli.results import Result, write_junit


def _scene_files(arguments: list[str]) -> list[str]:
    files: list[str] = []
    for argument in arguments:
        if Path(argument).is_dir():
            files += map(str, files_below(Path(argument), SCENE_SUFFIX))
        else:
            files.append(argument)
    return list(dict.fromkeys(files))


def _run_scene(file: str) -> Iterator[Result]:
    from aimscope.checks.read_checks import read_checks
    from aimscope.checks.runner import run_check
    from aimscope.gameplay.simulation import Simulation

    warnings: list[Diagnostic] = []
    try:
        scene = common.load_and_warn(file)
        checks = read_checks(scene, warnings)
    except InputError as error:
        common.print_diagnostics([error.diagnostic])
        yield Result(file, "the scene can be read", error=error.diagnostic)
        return
    common.print_diagnostics(warnings)
    if checks:
        simulation = Simulation(scene)
        for check in checks:
            started = time.perf_counter()
            failure = run_check(check, simulation)
            yield Result(file, check.name, time.perf_counter() - started, failure)


def run(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Scenes, folders of them, or bundled names.")],
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")] = None,
) -> None:
    """Run the checks of scenes."""
    results = []
    for file in _scene_files(paths):
        for result in _run_scene(file):
            results.append(result)
            print(f"{result.status:5} {result.scene}: {result.name}")
            if result.failure:
                print(textwrap.indent(f"{result.failure}\n", " " * 6))
    if not results:
        message = f'There are no checks to run. Name scenes that have "checks", or folders of *{SCENE_SUFFIX} files.'
        raise input_error(message, ", ".join(paths))

    failed = sum(result.status != "ok" for result in results)
    print(f"{len(results) - failed} passed, {failed} failed")
    if junit:
        write_junit(results, junit)
    if failed:
        raise typer.Exit(common.BAD_INPUT if any(result.error for result in results) else common.FAILED)
