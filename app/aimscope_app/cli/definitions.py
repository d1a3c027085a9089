"""`aimscope definitions`"""

import json
from typing import Annotated

import typer

from aimscope_app.cli import common


def run(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Definitions, folders of them, or scenes.")],
    wanted: Annotated[
        str,
        typer.Option("--filter", metavar="NAME", help="all, pickups, storage, items, doors, consumables or equipment."),
    ] = "all",
    as_json: common.JsonOption = False,
) -> None:
    """List object definitions with their tags."""
    from aimscope.definitions.library import Library
    from aimscope.definitions.tags import FILTERS, exported_tags, passes_filter
    from aimscope.reading.nodes import Node
    from aimscope.scene.io.read_scene import add_definitions, is_scene

    chosen, library = Node(wanted, "--filter").choice(FILTERS, "filter"), Library()
    for path in common.content_paths(paths):
        if path.is_file() and is_scene(root := Node.from_file(path)):
            add_definitions(root, path, library)
        else:
            library.add_path(path)
    common.print_diagnostics(library.unreadable)
    rows = []
    for name in sorted(library.objects.ids, key=str.casefold):
        if (definition := library.objects.get(name)) is None:
            common.print_diagnostics(library.objects.findings(name))
        elif passes_filter(tags := exported_tags(definition), chosen):
            rows.append((definition.id, library.objects.node(name).file, tags))
    if as_json:
        print(json.dumps([{"id": name, "file": file, "tags": tags} for name, file, tags in rows]))
        return
    width = max((len(name) for name, _, _ in rows), default=0)
    for name, _, tags in rows:
        common.print_lines(f"{name:{width}}  {' '.join(tags)}".rstrip())
    print(f"Definitions: {len(rows)}.")
