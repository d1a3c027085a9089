"""`aimscope actors`"""

import json
from typing import Annotated

import typer

from aimscope_app.cli import common


def run(
    scene_argument: common.SceneArgument,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[ACTOR...]", help="Ids or object names. All, if none.")
    ] = None,
    as_json: common.JsonOption = False,
) -> None:
    """List what was read: each actor's place, collision and gaps."""
    from aimscope.explain.actor_list import actor_json, actor_text
    from aimscope.gameplay.simulation import Simulation
    from aimscope.reading.nodes import Node
    from aimscope.scene.names import read_name

    scene = common.load_and_warn(scene_argument)
    wanted = [read_name(Node(name, "ACTOR"), scene, dropped_too=False).actor for name in names or ()]
    world = Simulation(scene).world
    entries = [actor_json(world, actor) for actor in (map(world.actor, wanted) if wanted else scene.actors)]
    if as_json:
        print(json.dumps(entries))
        return
    for entry in entries:
        print(actor_text(entry))
    if scene.level and scene.level.sub_levels:
        print(
            "Sub-levels: "
            + ", ".join(f"{name} ({'on' if on else 'off'})" for name, on in scene.level.sub_levels.items())
        )
