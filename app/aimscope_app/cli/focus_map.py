"""`aimscope map`"""

import json

from aimscope_app.cli import arguments
from aimscope_app.cli.printing import print_lines


def run(
    scene_argument: arguments.SceneArgument,
    size: arguments.MapSizeOption = "320x180",
    output: arguments.PictureOption = None,
    at: arguments.AtOption = None,
    rot: arguments.RotOption = None,
    stance: arguments.StanceOption = None,
    pawn: arguments.PawnOption = False,
    assignments: arguments.SetOption = None,
    as_json: arguments.JsonOption = False,
) -> None:
    """Map who would get the focus at each pixel of the player's view."""
    from aimscope.analysis.focus_map import map_focus, map_json
    from aimscope.files.atomic_write import write_file
    from aimscope.files.png_files import png_bytes

    map_size = arguments.chosen_map_size(size)
    arguments.require_png(output)
    queries = arguments.open_and_warn(scene_argument)
    view = arguments.chosen_view(queries.scene, at, rot, stance, pawn)
    settings = arguments.chosen_settings(queries.scene, assignments)
    simulation = queries.simulation
    focus_map = map_focus(simulation.world, view, settings, map_size)
    if output:
        from aimscope_app.render.offscreen_renderer import OffscreenRenderer

        write_file(output, png_bytes(OffscreenRenderer().of_map(simulation, view, settings, focus_map)))
    if as_json:
        print(json.dumps(map_json(focus_map), separators=(",", ":")))
        return
    for share, primitive in sorted(zip(focus_map.shares, focus_map.targets, strict=True), reverse=True):
        print_lines(f"{share:6.1%}  {primitive}")
    print(f"{max(1 - sum(focus_map.shares), 0):6.1%}  nothing")
