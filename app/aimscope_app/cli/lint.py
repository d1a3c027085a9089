"""`aimscope lint`"""

import json
from typing import Annotated

import typer

from aimscope_app.cli import common


def run(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Scenes, definitions, or folders of them.")],
    as_json: common.JsonOption = False,
) -> None:
    """Validate scenes and definitions."""
    from aimscope.lint import lint

    findings = lint(common.content_paths(paths))
    errors = sum(finding.severity == "error" for finding in findings)
    if as_json:
        keys = ("code", "severity", "file", "line", "path", "message")
        print(json.dumps([{key: getattr(finding, key) for key in keys} for finding in findings]))
    else:
        for finding in findings:
            common.print_lines(f"{finding} [{finding.code}]")
        print(f"Errors: {errors}. Warnings: {len(findings) - errors}.")
    if errors:
        raise typer.Exit(common.FAILED)
