"""`aimscope why`"""

import json
from typing import Annotated

import typer

from aimscope_app.cli import common


def run(
    scene_argument: common.SceneArgument,
    actor: Annotated[str, typer.Argument(metavar="ACTOR", help="An actor, or Actor/primitive.")],
    at: common.AtOption = None,
    rot: common.RotOption = None,
    stance: common.StanceOption = None,
    pawn: common.PawnOption = False,
    focus: common.FocusOption = None,
    assignments: common.SetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Say why an actor has the focus or lacks it, and what to change."""
    from aimscope.analysis.reasons import Question
    from aimscope.analysis.why import why, why_json
    from aimscope.explain.phrases import caveat_lines
    from aimscope.gameplay.simulation import Simulation
    from aimscope.reading.nodes import Node
    from aimscope.scene.names import read_name

    scene = common.load_and_warn(scene_argument)
    view, settings = common.chosen_view(scene, at, rot, stance, pawn), common.chosen_settings(scene, assignments)
    name = read_name(Node(actor, "ACTOR"), scene)
    incumbent = None if focus is None else read_name(Node(focus, "--focus"), scene).actor
    answer = why(Question(Simulation(scene).resolver, name, view, settings, incumbent), scene.written)
    if as_json:
        print(json.dumps(why_json(answer)))
        return
    common.print_lines(answer.reason.text, *filter(None, [answer.reason.beside_the_sentence]))
    for remedy in answer.remedies:
        common.print_lines(f"  - {remedy.text}" + (f"  ({common.view_options(remedy.view)})" if remedy.view else ""))
    for caveat, text in caveat_lines(answer.trace):
        common.print_lines(f"Caveat {caveat}: {text}")
    if not (answer.has_focus or answer.remedies):
        print("No single turn, move, setting or edit was found that gives it the focus.")
