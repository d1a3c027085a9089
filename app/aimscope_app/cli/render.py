"""`aimscope render`"""

from pathlib import Path
from typing import Annotated

import typer

from aimscope_app.cli import arguments


def run(
    scene_argument: arguments.SceneArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE.png", help="Where the picture goes.")],
    at: arguments.AtOption = None,
    rot: arguments.RotOption = None,
    stance: arguments.StanceOption = None,
    pawn: arguments.PawnOption = False,
    focus: arguments.FocusOption = None,
    assignments: arguments.SetOption = None,
    draw: Annotated[str, typer.Option(metavar="0|1|2", help="The value of alis.Interaction.Draw.")] = "2",
    camera: Annotated[str, typer.Option(metavar="player|observer", help="Whose view it is.")] = "observer",
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "1280x720",
    layers: Annotated[str | None, typer.Option(metavar="A,B", help="Such as collision,bounds,cone,ranks.")] = None,
) -> None:
    """Draw a picture of one resolve. It needs no display."""
    from aimscope.checks.read_checks import PICTURE_KEYS, read_picture_options
    from aimscope.checks.saved_views import SavedView, png_with_view
    from aimscope.files.atomic_write import write_file
    from aimscope.files.nodes import Node
    from aimscope_app.render.offscreen_renderer import OffscreenRenderer

    arguments.require_png(output)
    options = {"camera": camera, "size": size, "draw": draw, "layers": layers}
    screenshot = read_picture_options(Node(options, "render").fields(*PICTURE_KEYS))
    queries = arguments.open_and_warn(scene_argument)
    scene = queries.scene
    view = arguments.chosen_view(scene, at, rot, stance, pawn)
    settings = arguments.chosen_settings(scene, assignments)
    simulation = queries.simulation
    simulation.move(view)
    simulation.change(settings.values)
    if focus is not None:
        name = arguments.chosen_name(scene, focus, "--focus", dropped_too=True)
        simulation.set_focus(simulation.world.leading_primitive(name))
    simulation.refresh()
    picture = OffscreenRenderer()(simulation, screenshot)
    write_file(output, png_with_view(picture, SavedView.of(simulation, scene.path, screenshot.layers)))
