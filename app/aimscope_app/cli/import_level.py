"""`aimscope import`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope.files.diagnostics import input_error
from aimscope_app.cli.printing import print_lines

if TYPE_CHECKING:
    from aimscope.unreal.t3d.importer import Imported

_REMEDIES = {
    "mesh-size": (
        "Meshes of unknown size",
        'Export them from Unreal and give their folder with --meshes, or describe them under "assets".'
        ' A primitive with no mesh needs an "asset".',
    ),
    "collision": (
        "No collision",
        'For a mesh file, choose with --collision none, box, hull or triangles. Else give the primitive a "collision".',
    ),
    "blueprint-defaults": (
        "Blueprint defaults",
        'Open the Unreal project instead, as in "aimscope MyGame.uproject", which reads the Blueprints.'
        " Without the project, copy the values from the Blueprint into the scene.",
    ),
    "other": (
        "Assumed",
        'Open the Unreal project instead, as in "aimscope MyGame.uproject". Or correct these in the scene.',
    ),
    "interactable": (
        "What is interactable",
        'Give an actor "capabilities" or "interactable": true. With --definitions, those that fit are offered.',
    ),
}
"""For each kind of gap, its heading and how to supply what is missing."""


def _print_gaps(imported: "Imported") -> None:
    """Prints what the import lacks, by kind, with how to supply each kind."""
    for kind, (heading, remedy) in _REMEDIES.items():
        gaps = [(actor, gap) for actor, gap, _ in imported.gaps if gap.code == kind]
        if not gaps:
            continue
        print(f"\n{heading}:")
        for actor, gap in gaps:
            place = "/".join(name for name in (actor, gap.primitive) if name)
            print_lines(f"  {place}: {gap.message}" if place else f"  {gap.message}")
        print(f"  To supply it: {remedy}")


def _print_matches(imported: "Imported") -> None:
    """Prints, for each actor whose meshes match a definition, the JSON that gives it the same capabilities."""
    for actor, definition, capabilities in imported.matches:
        print()
        print_lines(f"{actor} matches the definition {definition} by its meshes. To take its capabilities, add:")
        print(f'  "capabilities": {json.dumps(capabilities, ensure_ascii=False)}')


def run(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="T3D text, or mesh files.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT.scene.json", help="The scene to write.")],
    definitions: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Definitions to match actors to. May be repeated.")
    ] = None,
    meshes: Annotated[
        list[Path] | None, typer.Option(metavar="FOLDER", help="Exported meshes, matched by name. May be repeated.")
    ] = None,
    collision: Annotated[
        str | None, typer.Option(metavar="none|box|hull|triangles", help="For meshes that have no collision node.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the scene if it exists.")] = False,
) -> None:
    """Make a scene from actors copied out of Unreal, or from mesh files."""
    from aimscope.editing.imported_scene import new_scene
    from aimscope.files.atomic_write import write_file
    from aimscope.files.layout import format_json
    from aimscope.files.meshes.simple_collision import COLLISION_SOURCES
    from aimscope.files.nodes import Node

    if collision is not None:
        collision = Node(collision, "--collision").choice(COLLISION_SOURCES, "source of collision")
    if output.resolve() in [path.resolve() for path in (*files, *(definitions or ()))]:
        raise input_error("This is one of the files to read. Choose another name for the scene.", output)
    if output.exists() and not force:
        raise input_error("This file exists. Choose another name, or overwrite it with --force.", output)
    document, imported = new_scene(
        files, output, definitions=definitions or (), mesh_folders=meshes or (), collision=collision
    )
    write_file(output, format_json(document).encode("utf-8", "replace"))
    count = len(imported.actors)
    print(f"Wrote {output}, with {count} {'actor' if count == 1 else 'actors'}.")
    _print_gaps(imported)
    _print_matches(imported)
