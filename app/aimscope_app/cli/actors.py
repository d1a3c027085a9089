"""`aimscope actors`"""

import json
from typing import Annotated

import typer

from aimscope_app.cli import arguments


def run(
    scene_argument: arguments.SceneArgument,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[ACTOR...]", help="Ids or object names. All, if none.")
    ] = None,
    as_json: arguments.JsonOption = False,
) -> None:
    """List what was read: each actor's place, collision and gaps."""
    from aimscope.game.explain.actor_list import actor_text

    queries = arguments.open_and_warn(scene_argument)
    scene = queries.scene
    entries = queries.actors([arguments.chosen_name(scene, name, "ACTOR").actor for name in names or ()])
    if as_json:
        print(json.dumps(entries))
        return
    for entry in entries:
        print(actor_text(entry))
    if scene.level and scene.level.sub_levels:
        states = [f"{name} ({'on' if is_on else 'off'})" for name, is_on in scene.level.sub_levels.items()]
        print(f"Sub-levels and data layers: {', '.join(states)}")
