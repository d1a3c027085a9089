"""`aimscope render`"""

from pathlib import Path
from typing import Annotated

import typer

from aimscope_app.cli import common


def run(
    scene_argument: common.SceneArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE.png", help="Where the picture goes.")],
    at: common.AtOption = None,
    rot: common.RotOption = None,
    stance: common.StanceOption = None,
    pawn: common.PawnOption = False,
    focus: common.FocusOption = None,
    assignments: common.SetOption = None,
    draw: Annotated[str, typer.Option(metavar="0|1|2", help="The value of alis.Interaction.Draw.")] = "2",
    camera: Annotated[str, typer.Option(metavar="player|observer", help="Whose view it is.")] = "observer",
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "1280x720",
    layers: Annotated[str | None, typer.Option(metavar="A,B", help="Such as collision,bounds,cone,ranks.")] = None,
) -> None:
    """Draw a picture of one resolve. It needs no display."""
    from aimscope.checks.read_screenshot import PICTURE_KEYS, read_picture_options
    from aimscope.checks.saved_views import SavedView, png_with_view
    from aimscope.gameplay.simulation import Simulation
    from aimscope.reading.atomic_write import write_file
    from aimscope.reading.nodes import Node
    from aimscope.scene.names import read_name
    from aimscope_app.render.offscreen_renderer import OffscreenRenderer

    common.require_png(output)
    options = {"camera": camera, "size": size, "draw": draw, "layers": layers}
    screenshot = read_picture_options(Node(options, "render").fields(*PICTURE_KEYS))
    scene = common.load_and_warn(scene_argument)
    view, settings = common.chosen_view(scene, at, rot, stance, pawn), common.chosen_settings(scene, assignments)
    simulation = Simulation(scene)
    simulation.move(view)
    simulation.change(settings.values)
    if focus is not None:
        simulation.set_focus(simulation.world.leading_part(read_name(Node(focus, "--focus"), scene)))
    simulation.refresh()
    picture = OffscreenRenderer()(simulation, screenshot)
    write_file(output, png_with_view(picture, SavedView.of(simulation, scene.path, screenshot.layers)))
