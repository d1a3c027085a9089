"""`aimscope log`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope.files.diagnostics import Diagnostic
from aimscope_app.cli import arguments
from aimscope_app.cli.exit_status import BAD_INPUT, FAILED
from aimscope_app.cli.printing import explain_it_line, format_caveats, print_diagnostics, print_lines, progress_bar

if TYPE_CHECKING:
    from aimscope.analysis.log.spots import Comparison, Elsewhere
    from aimscope.scene.world.world import World


def _skipped_lines(result: "Elsewhere", log: Path) -> list[str]:
    """Returns the lines about a spot that lies in another map."""
    lines = [f"skipped line {result.spot.line}: {result.sentence}"]
    if result.file:
        lines.append(f'Compare it there: aimscope log "{result.file}" "{log}"')
    return lines


def _comparison_lines(result: "Comparison", scene_argument: str, world: "World") -> list[str]:
    """Returns the lines about one spot: both picks, the reason for Aimscope's, and what differs if they disagree."""
    from aimscope.game.explain.phrases import caveat_lines
    from aimscope.game.explain.sentence import focus_sentence

    picks = f"Aimscope picks {result.ours or 'nothing'}."
    if result.agrees is not None:
        picks = f"the game picked {result.game or 'nothing'}, and {picks}"
    lines = [f"{result.outcome:7} line {result.spot.line}: {picks}", focus_sentence(result.decision, world)]
    lines += format_caveats(caveat_lines(result.decision.trace))
    if result.agrees is False:
        lines += [f"{name}: {game} in the game, {ours} here" for name, game, ours in result.numbers() if game != ours]
        lines.append(explain_it_line(scene_argument, result.decision.trace.view))
    return lines


def _print_result(result: "Comparison | Elsewhere", scene_argument: str, log: Path, world: "World") -> None:
    """Prints the lines about one spot, with the note that the log has for it as the second."""
    from aimscope.analysis.log.spots import Comparison, note_line

    if isinstance(result, Comparison):
        lines = _comparison_lines(result, scene_argument, world)
    else:
        lines = _skipped_lines(result, log)
    if result.spot.note:
        lines.insert(1, note_line(result.spot))
    print_lines(*lines, indent=" " * 8)


def run(
    scene_argument: arguments.SceneArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A log of the game, from Saved/Logs.")],
    assignments: arguments.SetOption = None,
    as_json: arguments.JsonOption = False,
) -> None:
    """Set the game's pick at each BugIt of its log beside Aimscope's."""
    from aimscope.analysis.log.reader import LogReader
    from aimscope.analysis.log.spots import Comparison, compare_spots, spot_json, tally, why_nothing_is_compared

    log = LogReader(file)
    with progress_bar("Reading the log") as progress:
        log.read(progress)
    log.finish()
    queries = arguments.open_and_warn(scene_argument)
    simulation = queries.simulation
    settings = arguments.chosen_settings(queries.scene, assignments)
    results = list(compare_spots(log.spots, simulation, settings))
    print_diagnostics(log.warnings)
    for result in results:
        if isinstance(result, Comparison):
            line = result.spot.line
            print_diagnostics(Diagnostic("warning", "other-world", doubt, str(file), line) for doubt in result.doubts)
    if as_json:
        print(json.dumps([spot_json(result) for result in results]))
    elif results:
        for result in results:
            _print_result(result, scene_argument, file, simulation.world)
        print(tally(results))
    if reason := why_nothing_is_compared(log, results):
        print_diagnostics([Diagnostic("error", "nothing-compared", reason, str(file))])
        raise typer.Exit(BAD_INPUT)
    if any(result.agrees is False for result in results):
        raise typer.Exit(FAILED)
