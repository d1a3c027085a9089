"""`aimscope log`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope.reading.diagnostics import Diagnostic
from aimscope_app.cli import common

if TYPE_CHECKING:
    from aimscope.analysis.spots import Comparison
    from aimscope.scene.world.world import World


def _lines(each: "Comparison", argument: str, world: "World") -> list[str]:
    from aimscope.explain.phrases import caveat_lines
    from aimscope.explain.sentence import focus_sentence

    game = "" if each.agrees is None else f"the game picked {each.game or 'nothing'}, and "
    lines = [f"{each.outcome:7} line {each.spot.line}: {game}Aimscope picks {each.ours or 'nothing'}."]
    lines.append(focus_sentence(each.decision, world))
    lines += [f"Caveat {caveat}: {text}" for caveat, text in caveat_lines(each.decision.trace)]
    if each.agrees is False:
        lines += [f"{name}: {game} in the game, {ours} here" for name, game, ours in each.numbers() if game != ours]
        lines.append(common.explain_it(argument, each.decision.trace.view))
    return lines


def run(
    scene_argument: common.SceneArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A log of the game, from Saved/Logs.")],
    assignments: common.SetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Set the game's pick at each BugIt of its log beside Aimscope's."""
    from aimscope.analysis.spots import compare_spots, comparison_json, tally
    from aimscope.gameplay.simulation import Simulation
    from aimscope.unreal.game_log import HOW_TO_LOG, LogReader

    log = LogReader(file)
    with common.progress_bar("Reading the log") as progress:
        log.read(progress)
    log.finish()
    scene = common.load_and_warn(scene_argument)
    simulation = Simulation(scene)
    comparisons = list(compare_spots(log.spots, simulation, common.chosen_settings(scene, assignments)))
    warnings = log.warnings + [
        Diagnostic("warning", "other-world", doubt, str(file), each.spot.line)
        for each in comparisons
        for doubt in each.doubts
    ]
    if all(each.agrees is None for each in comparisons):
        lacks = "no resolve before any BugItGo line" if comparisons else "no BugItGo line"
        message = f"This log has {lacks}, so nothing was compared. {HOW_TO_LOG}"
        warnings.append(Diagnostic("warning", "nothing-compared", message, str(file)))
    common.print_diagnostics(warnings)
    if as_json:
        print(json.dumps(list(map(comparison_json, comparisons))))
    else:
        for each in comparisons:
            common.print_lines(*_lines(each, scene_argument, simulation.world), indent=" " * 8)
        print(tally(comparisons))
    if any(each.agrees is False for each in comparisons):
        raise typer.Exit(common.FAILED)
