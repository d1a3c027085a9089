"""The subcommands, by name."""

from collections.abc import Callable
from typing import Annotated

import typer

from aimscope import __version__
from aimscope_app.cli import (
    actors,
    audit,
    check,
    compare,
    definitions,
    diff,
    focus_map,
    game_log,
    import_level,
    lint,
    open_window,
    pack,
    props,
    reach,
    render,
    resolve,
    why,
)

app = typer.Typer(
    add_completion=False, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
COMMANDS: dict[str, Callable[..., None]] = {
    "open": open_window.run,
    "actors": actors.run,
    "resolve": resolve.run,
    "why": why.run,
    "map": focus_map.run,
    "compare": compare.run,
    "audit": audit.run,
    "diff": diff.run,
    "props": props.run,
    "reach": reach.run,
    "check": check.run,
    "log": game_log.run,
    "pack": pack.run,
    "render": render.run,
    "import": import_level.run,
    "lint": lint.run,
    "definitions": definitions.run,
}
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"aimscope {__version__}")
        raise typer.Exit


# The docstring of this function, and that of each subcommand's `run`, is the text of --help.
@app.callback()
def _options(
    show_version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Why did the game pick that object, and what do I change?

    Run "aimscope" or "aimscope SCENE" to open the window. A SCENE is a scene file, a .umap, a .uproject,
    or the name of a bundled scene.
    """
