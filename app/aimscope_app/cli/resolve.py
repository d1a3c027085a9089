"""`aimscope resolve`"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope_app.cli import common

if TYPE_CHECKING:
    from aimscope.geometry.space import Pose
    from aimscope.scene.model import Scene


def _read_views(file: str, scene: "Scene", pose: "Pose", incumbent: str | None) -> list[tuple["Pose", str | None]]:
    from aimscope.reading.diagnostics import input_error
    from aimscope.reading.files import decode_text, read_text
    from aimscope.reading.nodes import Node
    from aimscope.reading.source import Source
    from aimscope.scene.aiming import AIM_KEYS, read_aim
    from aimscope.scene.names import read_name

    text = decode_text(sys.stdin.buffer.read(), file) if file == "-" else read_text(Path(file))
    views = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith(("//", "#")):
            continue
        source = Source(line.rstrip().removesuffix(","), file, number)
        fields = Node(source.value, source).fields(*AIM_KEYS, "focus")
        common.print_diagnostics(fields.node.findings)
        focus = None if "focus" in fields.given else incumbent
        if named := fields.get("focus"):
            focus = read_name(named, scene).actor
        views.append((read_aim(fields).applied_to(pose), focus))
    if not views:
        raise input_error('There are no views in it. Write one a line, as in {"location": [0, 0, 161]}.', file)
    return views


def run(
    scene_argument: common.SceneArgument,
    at: common.AtOption = None,
    rot: common.RotOption = None,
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
    from aimscope.scene.names import read_name

    scene = common.load_and_warn(scene_argument)
    pose, settings = common.chosen_view(scene, at, rot), common.chosen_settings(scene, assignments)
    incumbent = None if focus is None else read_name(Node(focus, "--focus"), scene).actor
    wanted = [(pose, incumbent)] if views is None else _read_views(views, scene, pose, incumbent)
    simulation = Simulation(scene)
    for number, (view, incumbent) in enumerate(wanted, 1):
        decision = decide(simulation.resolver, view, settings, incumbent)
        if as_json:
            print(json.dumps(decision_json(decision)))
        else:
            text = decision_text(decision, simulation.world)
            print(text if views is None else f"View {number}\n{text}\n")
