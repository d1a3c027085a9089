"""`aimscope reach`"""

import json

from aimscope_app.cli import arguments
from aimscope_app.cli.printing import format_caveats, print_lines, view_options


def run(
    scene_argument: arguments.SceneArgument,
    actor: arguments.ActorArgument,
    output: arguments.PictureOption = None,
    assignments: arguments.SetOption = None,
    as_json: arguments.JsonOption = False,
) -> None:
    """Say from where the player can get an actor, and what that takes."""
    from aimscope.files.atomic_write import write_file
    from aimscope.files.png_files import png_bytes
    from aimscope.game.explain.reach import reach_caveats, reach_json, reach_sentence

    arguments.require_png(output)
    queries = arguments.open_and_warn(scene_argument)
    name = arguments.chosen_name(queries.scene, actor, "ACTOR")
    settings = arguments.chosen_settings(queries.scene, assignments)
    reach = queries.reach(name, settings)
    if output:
        from aimscope_app.render.offscreen_renderer import OffscreenRenderer

        queries.simulation.change(settings.values)
        write_file(output, png_bytes(OffscreenRenderer().of_reach(queries.simulation, reach)))
    if as_json:
        print(json.dumps(reach_json(reach)))
        return
    print_lines(reach_sentence(reach))
    if reach.views:
        print_lines(f"The easiest route ends at {view_options(reach.views[0])}")
    for line in format_caveats(reach_caveats(reach)):
        print_lines(line)
