"""What the subcommands print alike: lines, diagnostics, progress, and the ways back to a view."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from aimscope.files.diagnostics import Diagnostic, escaped

if TYPE_CHECKING:
    from aimscope.geometry.transforms import Pose
    from aimscope.progress import Progress
    from aimscope.scene.model import Scene


def print_lines(*lines: str, indent: str = "") -> None:
    """Prints the lines with their control characters escaped, and with `indent` before all but the first."""
    print(*map(escaped, lines), sep=f"\n{indent}")


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    """Prints each diagnostic on standard error, with its control characters escaped."""
    for diagnostic in diagnostics:
        print(escaped(diagnostic), file=sys.stderr)


def format_caveats(caveats: Iterable[tuple[object, str]]) -> list[str]:
    """Returns a line for each pair of a caveat's name and its sentence."""
    return [f"Caveat {caveat}: {text}" for caveat, text in caveats]


def _with_commas(values: Iterable[float]) -> str:
    return ",".join(f"{value:z.10g}" for value in values)


def view_options(view: "Pose") -> str:
    """Returns the options that give a command this view: `--at`, `--rot`, and `--stance` if it is crouched."""
    options = f"--at={_with_commas(view.location)} --rot={_with_commas(view.rotation)}"
    if view.is_crouched:
        options += " --stance=crouched"
    return options


def explain_it_line(scene_argument: str, view: "Pose") -> str:
    """Returns the line that gives the `aimscope resolve` command for a view of a scene."""
    return f'Explain it: aimscope resolve "{scene_argument}" {view_options(view)}'


def go_there_line(scene: "Scene", view: "Pose") -> str:
    """Returns the line that gives the `BugItGo` command which takes the game, or the window, to a view."""
    from aimscope.game.pawn.pose_text import bug_it_go_for_the_game

    how = "Crouch, and go" if view.is_crouched else "Go"
    command = bug_it_go_for_the_game(scene.player, view)
    return f"{how} there in the game, or paste this into the window (it gives the pawn's centre): {command}"


@contextmanager
def progress_bar(title: str) -> Iterator["Progress"]:
    """Shows a bar on standard error during a `with` block, and yields the callback that moves it.

    Nothing is shown unless standard error is a terminal.
    """
    import rich.progress
    from rich.console import Console

    # A bar is for people. It would litter a log, and it reflows whatever is printed above it.
    console = Console(stderr=True, soft_wrap=True)
    with rich.progress.Progress(
        console=console, transient=True, redirect_stdout=sys.stdout.isatty(), disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)
