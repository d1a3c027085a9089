"""`aimscope [SCENE]`"""

import typer

from aimscope.bundled import DEFAULT_SCENE
from aimscope_app.cli import arguments


def run(scene_argument: arguments.SceneArgument = DEFAULT_SCENE) -> None:
    """Open the window on a scene. The word "open" may be left out."""
    from aimscope_app.window.launch import launch_from_a_console

    raise typer.Exit(launch_from_a_console(scene_argument))
