"""`aimscope lint`"""

import json
from typing import Annotated

import typer

from aimscope_app.cli import arguments
from aimscope_app.cli.exit_status import FAILED
from aimscope_app.cli.printing import print_lines

_JSON_KEYS = ("code", "severity", "file", "line", "path", "message")


def run(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Scenes, definitions, or folders of them.")],
    as_json: arguments.JsonOption = False,
) -> None:
    """Validate scenes and definitions."""
    from aimscope.analysis.lint import lint

    diagnostics = lint(arguments.content_paths(paths))
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    if as_json:
        print(json.dumps([{key: getattr(diagnostic, key) for key in _JSON_KEYS} for diagnostic in diagnostics]))
    else:
        for diagnostic in diagnostics:
            print_lines(f"{diagnostic} [{diagnostic.code}]")
        print(f"Errors: {errors}. Warnings: {len(diagnostics) - errors}.")
    if errors:
        raise typer.Exit(FAILED)
