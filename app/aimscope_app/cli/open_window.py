"""`aimscope [SCENE]`"""

import typer

from aimscope.bundled import DEFAULT_SCENE
from aimscope.reading.diagnostics import input_error
from aimscope_app.cli import common


def run(scene_argument: common.SceneArgument = DEFAULT_SCENE) -> None:
    """Open the window on a scene. The word "open" may be left out."""
    from aimscope_app.model.collector import COLLECTOR
    from aimscope_app.render.platform import has_display

    with COLLECTOR.paused():
        from aimscope.editing.opening import open_file

        origin, scene = open_file(scene_argument)
    common.print_diagnostics(scene.warnings)
    if not has_display():
        raise input_error(f'There is no display to open a window on. Try "aimscope resolve {scene_argument}".')
    from aimscope_app.window.launch import launch

    raise typer.Exit(launch((origin, scene)))
