"""What the subcommands share: exit statuses, options and warnings."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope.progress import no_progress
from aimscope.reading.control_characters import escaped
from aimscope.reading.diagnostics import Diagnostic, input_error

if TYPE_CHECKING:
    from aimscope.geometry.transforms import Pose
    from aimscope.scene.model import Scene
    from aimscope.scene.settings import Changes, Settings

FAILED = 1
BAD_INPUT = 2
NOT_SPAWNED = "not-spawned"

SceneArgument = Annotated[
    str, typer.Argument(metavar="SCENE", help="A scene file, a map, a project, or a bundled scene's name.")
]
AtOption = Annotated[
    str | None, typer.Option("--at", metavar="X,Y,Z", help="The camera's location in cm, or a whole pose.")
]
RotOption = Annotated[str | None, typer.Option("--rot", metavar="P,Y,R", help="The camera's pitch, yaw and roll.")]
StanceOption = Annotated[str | None, typer.Option("--stance", metavar="STANCE", help="standing or crouched.")]
PawnOption = Annotated[bool, typer.Option("--pawn", help="--at is the pawn's centre, as a running game prints it.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
FocusOption = Annotated[str | None, typer.Option("--focus", metavar="ACTOR", help="Who had the focus before.")]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A tunable or a rule. May be repeated.")
]
MapSizeOption = Annotated[str, typer.Option("--size", metavar="WxH", help="The focus map's columns and rows.")]
PictureOption = Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE.png", help="Also draw it.")]


def print_lines(*lines: str, indent: str = "") -> None:
    """Each may hold a user's names. All but the first get the `indent`."""
    print(*map(escaped, lines), sep=f"\n{indent}")


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        print(escaped(diagnostic), file=sys.stderr)


def load_and_warn(argument: str) -> "Scene":
    from aimscope.file_formats import load_scene

    with progress_bar("Reading") if sys.stderr.isatty() else nullcontext(no_progress) as progress:
        scene = load_scene(argument, progress)
    print_diagnostics([*scene.warnings, *scene.gap_warnings()])
    return scene


def refusal_by_the_game(scene: "Scene") -> Diagnostic | None:
    """An error that stands for those in the scene's capabilities. Any that loading did not print are printed."""
    from aimscope.lint import capability_errors

    if not (errors := capability_errors(scene)):
        return None
    printed = set(scene.warnings)
    print_diagnostics(each for each in errors if each not in printed)
    message = f"This scene cannot pass while a capability has an error. Mend the one at {errors[0].place}."
    return Diagnostic("error", NOT_SPAWNED, f"{message} {errors[0].message}", str(scene.path))


def content_paths(arguments: list[str]) -> list[Path]:
    """Folders, files, and bundled scenes by name."""
    from aimscope.file_formats import locate_scene

    return [Path(argument) if Path(argument).is_dir() else locate_scene(argument) for argument in arguments]


def chosen_view(
    scene: "Scene", at: str | None, rot: str | None, stance: str | None = None, pawn: bool = False
) -> "Pose":
    from aimscope.navigation.camera import camera_over
    from aimscope.reading.nodes import Node
    from aimscope.scene.pose_override import PoseOverride, read_stance
    from aimscope.unreal.poses import read_located_pose, read_rotation

    aim = PoseOverride() if at is None else Node(at, "--at").read(read_located_pose)
    if rot is not None:
        aim = aim._replace(rotation=Node(rot, "--rot").read(read_rotation))
    if stance is not None:
        aim = aim._replace(stance=read_stance(Node(stance, "--stance")))
    if pawn and at is None:
        raise input_error("This says what --at means. Give --at too.", "--pawn")
    view = aim.applied_to(scene.player.pose, scene.player.pawn)
    return camera_over(scene.player, *view) if pawn else view


def chosen_changes(assignments: list[str] | None) -> "Changes":
    from aimscope.reading.nodes import Node
    from aimscope.scene.settings import read_setting

    changes: dict[str, float | str] = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise input_error(f'Expected NAME=VALUE, as in MinAimDot=0.8, found "{assignment}".', "--set")
        node = Node(value, "--set")
        changes |= read_setting(name, node)
        print_diagnostics(node.findings)
    return changes


def chosen_settings(scene: "Scene", assignments: list[str] | None) -> "Settings":
    return scene.settings.changed(chosen_changes(assignments))


def chosen_map_size(written: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*(\d{1,4})\s*[x×,]\s*(\d{1,4})\s*", written.casefold())
    if not (sides and all(1 <= int(side) <= 4096 for side in sides.groups())):
        raise input_error(f'Expected a size such as 320x180, each side from 1 to 4096, found "{written}".', "--size")
    return int(sides[1]), int(sides[2])


def require_png(output: Path | None) -> None:
    if output and output.suffix.casefold() != ".png":
        raise input_error("The picture is a PNG. Give it a name that ends in .png.", output)


def view_options(view: "Pose") -> str:
    at, rot = (",".join(f"{each:z.10g}" for each in values) for values in (view.location, view.rotation))
    return f"--at={at} --rot={rot}" + " --stance=crouched" * view.is_crouched


def explain_it(scene_argument: str, view: "Pose") -> str:
    """The line with the command that explains a view."""
    return f'Explain it: aimscope resolve "{scene_argument}" {view_options(view)}'


def go_there(scene: "Scene", view: "Pose") -> str:
    """The line that takes the game, or the window, to a view."""
    from aimscope.unreal.poses import bug_it_go_for_the_game

    how = "Crouch, and go" if view.is_crouched else "Go"
    line = bug_it_go_for_the_game(scene.player, view)
    return f"{how} there in the game, or paste this into the window (it gives the pawn's centre): {line}"


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Takes the share that is done."""
    from rich.console import Console
    from rich.progress import Progress

    # A bar is for people. It would litter a log, and it reflows whatever is printed above it.
    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        console=console, transient=True, redirect_stdout=sys.stdout.isatty(), disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)
