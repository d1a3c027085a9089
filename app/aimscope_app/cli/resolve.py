"""`aimscope resolve`"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope.reading.diagnostics import Diagnostic
from aimscope_app.cli import common

if TYPE_CHECKING:
    from aimscope.scene.io.read_views import View
    from aimscope.scene.model import Scene


def _read_views(file: str, scene: "Scene", default: "View") -> list["View"]:
    from aimscope.reading.files import decode_text, read_stream, read_text
    from aimscope.scene.io.read_views import read_views

    text = decode_text(read_stream(sys.stdin.buffer, file), file) if file == "-" else read_text(Path(file))
    warnings: list[Diagnostic] = []
    try:
        return read_views(text, file, scene, default, warnings)
    finally:
        common.print_diagnostics(warnings)


def run(
    scene_argument: common.SceneArgument,
    at: common.AtOption = None,
    rot: common.RotOption = None,
    stance: common.StanceOption = None,
    pawn: common.PawnOption = False,
    focus: common.FocusOption = None,
    assignments: common.SetOption = None,
    views: Annotated[str | None, typer.Option(metavar="FILE", help="Resolve each JSON line of FILE, or of -.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each resolve.")] = False,
) -> None:
    """Explain one resolve: who gets the focus, and why."""
    from aimscope.explain.as_json import decision_json
    from aimscope.explain.report import decision_text
    from aimscope.gameplay.decision import decide
    from aimscope.gameplay.simulation import Simulation
    from aimscope.reading.nodes import Node
    from aimscope.scene.io.read_views import View
    from aimscope.scene.names import read_name

    scene = common.load_and_warn(scene_argument)
    pose, settings = common.chosen_view(scene, at, rot, stance, pawn), common.chosen_settings(scene, assignments)
    incumbent = None if focus is None else read_name(Node(focus, "--focus"), scene).actor
    wanted = [View(pose, incumbent)] if views is None else _read_views(views, scene, View(pose, incumbent))
    simulation = Simulation(scene)
    for number, (view, incumbent) in enumerate(wanted, 1):
        decision = decide(simulation.resolver, view, settings, incumbent)
        if as_json:
            print(json.dumps(decision_json(decision)))
        else:
            text = decision_text(decision, simulation.world)
            print(text if views is None else f"View {number}\n{text}\n")
