"""`aimscope definitions`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aimscope_app.cli import arguments
from aimscope_app.cli.printing import print_diagnostics, print_lines

if TYPE_CHECKING:
    from aimscope.scene.definitions.library import Library


def _read_library(paths: list[Path]) -> "Library":
    """Returns the definitions in these files and folders. For a scene's file, they are those that the scene lists."""
    from aimscope.files.nodes import Node
    from aimscope.scene.definitions.library import Library
    from aimscope.scene.json.read_scene import add_definitions, is_scene

    library = Library()
    for path in paths:
        root = Node.from_file(path) if path.is_file() else None
        if root and is_scene(root):
            add_definitions(root, path, library)
        else:
            library.add_path(path)
    return library


def run(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Definitions, folders of them, or scenes.")],
    wanted: Annotated[
        str,
        typer.Option("--filter", metavar="NAME", help="all, pickups, storage, items, doors, consumables or equipment."),
    ] = "all",
    as_json: arguments.JsonOption = False,
) -> None:
    """List object definitions with their tags."""
    from aimscope.files.nodes import Node
    from aimscope.scene.definitions.tags import FILTERS, exported_tags, passes_filter

    chosen_filter = Node(wanted, "--filter").choice(FILTERS, "filter")
    library = _read_library(arguments.content_paths(paths))
    print_diagnostics(library.unreadable)
    entries: list[dict[str, Any]] = []
    for name in sorted(library.objects.ids, key=str.casefold):
        definition = library.objects.get(name)
        if definition is None:
            print_diagnostics(library.objects.findings(name))
            continue
        tags = exported_tags(definition)
        if passes_filter(tags, chosen_filter):
            entries.append({"id": definition.id, "file": library.objects.node(name).file, "tags": tags})
    if as_json:
        print(json.dumps(entries))
        return
    width = max((len(entry["id"]) for entry in entries), default=0)
    for entry in entries:
        print_lines(f"{entry['id']:{width}}  {' '.join(entry['tags'])}".rstrip())
    print(f"Definitions: {len(entries)}.")
