"""`aimscope why`"""

import json
from typing import TYPE_CHECKING

from aimscope_app.cli import arguments
from aimscope_app.cli.printing import format_caveats, print_lines, view_options

if TYPE_CHECKING:
    from aimscope.analysis.why.answer import Why


def _print_answer(answer: "Why") -> None:
    """Prints the reason, the remedies and the caveats."""
    from aimscope.game.explain.phrases import caveat_lines

    print_lines(answer.reason.text)
    if answer.reason.beside_the_sentence:
        print_lines(answer.reason.beside_the_sentence)
    for remedy in answer.remedies:
        line = f"  - {remedy.text}"
        if remedy.view:
            line += f"  ({view_options(remedy.view)})"
        print_lines(line)
    for line in format_caveats(caveat_lines(answer.trace)):
        print_lines(line)
    if not answer.has_focus and not answer.remedies:
        print("No single turn, move, setting or edit was found that gives it the focus.")


def run(
    scene_argument: arguments.SceneArgument,
    actor: arguments.ActorArgument,
    at: arguments.AtOption = None,
    rot: arguments.RotOption = None,
    stance: arguments.StanceOption = None,
    pawn: arguments.PawnOption = False,
    focus: arguments.FocusOption = None,
    assignments: arguments.SetOption = None,
    as_json: arguments.JsonOption = False,
) -> None:
    """Say why an actor has the focus or lacks it, and what to change."""
    from aimscope.analysis.why.answer import why_json

    queries = arguments.open_and_warn(scene_argument)
    scene = queries.scene
    view = arguments.chosen_view(scene, at, rot, stance, pawn)
    settings = arguments.chosen_settings(scene, assignments)
    name = arguments.chosen_name(scene, actor, "ACTOR", dropped_too=True)
    answer = queries.why(name, view, settings, arguments.chosen_incumbent(scene, focus))
    if as_json:
        print(json.dumps(why_json(answer)))
    else:
        _print_answer(answer)
