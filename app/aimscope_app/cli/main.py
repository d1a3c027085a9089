"""The entry point: picks the subcommand, and turns bad input into a message and exit status 2."""

import io
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

import typer

from aimscope.reading.diagnostics import InputError, input_error
from aimscope_app.cli import (
    audit,
    check,
    compare,
    definitions,
    focus_map,
    import_level,
    lint,
    open_window,
    render,
    resolve,
    why,
)
from aimscope_app.cli.common import BAD_INPUT, print_diagnostics

app = typer.Typer(
    add_completion=False, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "open": open_window.run,
    "resolve": resolve.run,
    "why": why.run,
    "map": focus_map.run,
    "compare": compare.run,
    "audit": audit.run,
    "check": check.run,
    "render": render.run,
    "import": import_level.run,
    "lint": lint.run,
    "definitions": definitions.run,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"aimscope {version('aimscope')}")
        raise typer.Exit


@app.callback()
def _options(
    show_version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Why did the game pick that object, and what do I change?

    Run "aimscope" or "aimscope SCENE" to open the window. A SCENE is a file, or the name of a bundled scene.
    """


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A Windows pipe cannot carry every name.
    if not arguments or not (arguments[0] in _COMMANDS or arguments[0].startswith("-")):
        # More than one word is a mistyped command, which typer explains best.
        arguments = arguments if len(arguments) > 1 else ["open", *arguments]
    try:
        app(arguments, prog_name="aimscope")
    except InputError as error:
        print_diagnostics([error.diagnostic])
        sys.exit(BAD_INPUT)
    except OSError as error:  # Such as a name that is too long for the system even to look at.
        print_diagnostics(
            [input_error(f"{error.strerror}. Check the name and your access.", error.filename or "").diagnostic]
        )
        sys.exit(BAD_INPUT)
