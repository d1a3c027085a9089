"""`aimscope pack`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from aimscope.bundled import SCENE_SUFFIX
from aimscope.reading.diagnostics import Diagnostic, input_error
from aimscope_app.cli import common


def run(
    scene_argument: common.SceneArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar=f"FILE{SCENE_SUFFIX}", help="Where it goes.")],
    radius: Annotated[str | None, typer.Option(metavar="CM", help="How far around the views to keep.")] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="What its reader should look at.")] = "",
    at: common.AtOption = None,
    rot: common.RotOption = None,
    stance: common.StanceOption = None,
    pawn: common.PawnOption = False,
    assignments: common.SetOption = None,
) -> None:
    """Pack a scene, or a part of a level, into one file that needs no other."""
    from aimscope.reading.atomic_write import write_file
    from aimscope.reading.nodes import Node
    from aimscope.repro.pack import pack

    if output.suffix.casefold() != ".json":
        raise input_error(f"The packed scene is JSON. Give it a name that ends in {SCENE_SUFFIX}.", output)
    radius_cm = None if radius is None else Node(radius, "--radius").non_negative()
    scene = common.load_and_warn(scene_argument)
    if output.exists() and scene.path.exists() and output.samefile(scene.path):
        raise input_error("This is the scene that is being packed. Give the packed one another name.", output)
    view = common.chosen_view(scene, at, rot, stance, pawn)
    with common.progress_bar("Packing") as progress:
        packed = pack(
            replace(scene, settings=common.chosen_settings(scene, assignments)),
            view=None if view == scene.player.pose else view,
            radius_cm=radius_cm,
            note=note,
            progress=progress,
        )
    write_file(output, packed.text.encode("utf-8", "backslashreplace"))
    common.print_diagnostics(Diagnostic("warning", "packing", each, str(output)) for each in packed.warnings)
    common.print_lines(f"Packed {packed.actors:,} of {len(scene.actors):,} actors into {output}.")
