"""`aimscope map`"""

import json

from aimscope_app.cli import common


def run(
    scene_argument: common.SceneArgument,
    size: common.MapSizeOption = "320x180",
    output: common.PictureOption = None,
    at: common.AtOption = None,
    rot: common.RotOption = None,
    stance: common.StanceOption = None,
    pawn: common.PawnOption = False,
    assignments: common.SetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Map who would get the focus at each pixel of the player's view."""
    from aimscope.analysis.focus_map import map_focus, map_json
    from aimscope.checks.pictures import png_bytes
    from aimscope.gameplay.simulation import Simulation
    from aimscope.reading.atomic_write import write_file

    cells = common.chosen_map_size(size)
    common.require_png(output)
    scene = common.load_and_warn(scene_argument)
    view, settings = common.chosen_view(scene, at, rot, stance, pawn), common.chosen_settings(scene, assignments)
    simulation = Simulation(scene)
    focus_map = map_focus(simulation.world, view, settings, cells)
    if output:
        from aimscope_app.render.offscreen_renderer import OffscreenRenderer

        write_file(output, png_bytes(OffscreenRenderer().of_map(simulation, view, settings, focus_map)))
    if as_json:
        print(json.dumps(map_json(focus_map), separators=(",", ":")))
        return
    for share, part in sorted(zip(focus_map.shares, focus_map.targets, strict=True), reverse=True):
        common.print_lines(f"{share:6.1%}  {part}")
    print(f"{max(1 - sum(focus_map.shares), 0):6.1%}  nothing")
