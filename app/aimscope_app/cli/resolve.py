"""`aimscope resolve`"""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope.files.diagnostics import Diagnostic
from aimscope_app.cli import arguments
from aimscope_app.cli.printing import print_diagnostics

if TYPE_CHECKING:
    from aimscope.scene.json.read_views import View
    from aimscope.scene.model import Scene


def _read_views(file: str, scene: "Scene", default: "View") -> list["View"]:
    """Returns the views in a file, or on standard input if `file` is "-", and prints the warnings about them."""
    from aimscope.files.reading import decode_text, read_stream, read_text
    from aimscope.scene.json.read_views import read_views

    text = decode_text(read_stream(sys.stdin.buffer, file), file) if file == "-" else read_text(Path(file))
    warnings: list[Diagnostic] = []
    try:
        return read_views(text, file, scene, default, warnings)
    finally:
        print_diagnostics(warnings)


def run(
    scene_argument: arguments.SceneArgument,
    at: arguments.AtOption = None,
    rot: arguments.RotOption = None,
    stance: arguments.StanceOption = None,
    pawn: arguments.PawnOption = False,
    focus: arguments.FocusOption = None,
    assignments: arguments.SetOption = None,
    views: Annotated[str | None, typer.Option(metavar="FILE", help="Resolve each JSON line of FILE, or of -.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each resolve.")] = False,
) -> None:
    """Explain one resolve: who gets the focus, and why."""
    from aimscope.game.explain.as_json import decision_json
    from aimscope.game.explain.table import decision_text
    from aimscope.geometry.jit.start import quick_start
    from aimscope.scene.json.read_views import View

    # For one view of a small scene, Python is done before numba would have been imported.
    with quick_start() if views is None else nullcontext():
        queries = arguments.open_and_warn(scene_argument)
        scene = queries.scene
        pose = arguments.chosen_view(scene, at, rot, stance, pawn)
        settings = arguments.chosen_settings(scene, assignments)
        default = View(pose, arguments.chosen_incumbent(scene, focus))
        wanted = [default] if views is None else _read_views(views, scene, default)
        for index, view in enumerate(wanted):
            decision = queries.resolve(view.pose, settings, view.focus)
            if as_json:
                print(json.dumps(decision_json(decision)))
            else:
                text = decision_text(decision, queries.simulation.world)
                print(text if views is None else f"View {index + 1}\n{text}\n")
