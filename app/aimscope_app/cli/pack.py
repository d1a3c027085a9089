"""`aimscope pack`"""

from pathlib import Path
from typing import Annotated

import typer

from aimscope.bundled import SCENE_SUFFIX
from aimscope.files.diagnostics import Diagnostic, input_error
from aimscope_app.cli import arguments
from aimscope_app.cli.printing import print_diagnostics, print_lines, progress_bar


def run(
    scene_argument: arguments.SceneArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar=f"FILE{SCENE_SUFFIX}", help="Where it goes.")],
    radius: Annotated[str | None, typer.Option(metavar="CM", help="How far around the views to keep.")] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="What its reader should look at.")] = "",
    at: arguments.AtOption = None,
    rot: arguments.RotOption = None,
    stance: arguments.StanceOption = None,
    pawn: arguments.PawnOption = False,
    assignments: arguments.SetOption = None,
) -> None:
    """Pack a scene, or a part of a level, into one file that needs no other."""
    from aimscope.analysis.repro.pack import pack
    from aimscope.files.atomic_write import write_file
    from aimscope.files.nodes import Node

    if output.suffix.casefold() != ".json":
        raise input_error(f"The packed scene is JSON. Give it a name that ends in {SCENE_SUFFIX}.", output)
    radius_cm = None if radius is None else Node(radius, "--radius").non_negative()
    reading = arguments.open_and_warn(scene_argument).reading
    scene = reading.scene
    if output.exists() and scene.path.exists() and output.samefile(scene.path):
        raise input_error("This is the scene that is being packed. Give the packed one another name.", output)
    view = arguments.chosen_view(scene, at, rot, stance, pawn)
    settings = arguments.chosen_settings(scene, assignments)
    with progress_bar("Packing") as progress:
        packed = pack(
            reading.with_settings(settings),
            view=None if view == scene.player.pose else view,
            radius_cm=radius_cm,
            note=note,
            progress=progress,
        )
    write_file(output, packed.text.encode("utf-8", "backslashreplace"))
    print_diagnostics(Diagnostic("warning", "packing", text, str(output)) for text in packed.warnings)
    print_lines(f"Packed {packed.actors:,} of {len(scene.actors):,} actors into {output}.")
