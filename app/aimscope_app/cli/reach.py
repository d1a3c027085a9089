"""`aimscope reach`"""

import json
from typing import Annotated

import typer

from aimscope_app.cli import common


def run(
    scene_argument: common.SceneArgument,
    actor: Annotated[str, typer.Argument(metavar="ACTOR", help="An actor, or Actor/primitive.")],
    output: common.PictureOption = None,
    assignments: common.SetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Say from where the player can get an actor, and what that takes."""
    from aimscope.checks.pictures import png_bytes
    from aimscope.explain.reach import reach_sentence
    from aimscope.gameplay.simulation import Simulation
    from aimscope.reach.goals import goal_for
    from aimscope.reach.reach_map import reach_json, reach_of
    from aimscope.reach.routes import Routes
    from aimscope.reading.atomic_write import write_file
    from aimscope.reading.nodes import Node
    from aimscope.scene.names import read_name

    common.require_png(output)
    scene = common.load_and_warn(scene_argument)
    name, settings = (
        read_name(Node(actor, "ACTOR"), scene, dropped_too=False),
        common.chosen_settings(scene, assignments),
    )
    simulation = Simulation(scene)
    reach = reach_of(Routes(simulation.world, settings), goal_for(simulation.world, name))
    if output:
        from aimscope_app.render.offscreen_renderer import OffscreenRenderer

        simulation.change(settings.values)
        write_file(output, png_bytes(OffscreenRenderer().of_reach(simulation, reach)))
    if as_json:
        print(json.dumps(reach_json(reach)))
    else:
        ends = [f"The easiest route ends at {common.view_options(view)}" for view in reach.views[:1]]
        common.print_lines(reach_sentence(reach), *ends)
