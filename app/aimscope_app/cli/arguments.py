"""The arguments and options that subcommands share, and how each is read. An error names the option at fault."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope.files.diagnostics import input_error
from aimscope_app.cli.printing import print_diagnostics, progress_bar

if TYPE_CHECKING:
    from aimscope.analysis.queries import SceneQueries
    from aimscope.geometry.transforms import Pose
    from aimscope.scene.actors import Name
    from aimscope.scene.model import Scene
    from aimscope.scene.settings import Changes, Settings

_LONGEST_MAP_SIDE = 4096

SceneArgument = Annotated[
    str, typer.Argument(metavar="SCENE", help="A scene file, a map, a project, or a bundled scene's name.")
]
ActorArgument = Annotated[str, typer.Argument(metavar="ACTOR", help="An actor, or Actor/primitive.")]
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
WithEditsOption = Annotated[
    bool, typer.Option("--with-edits", help="Judge the edited level alone, although Unreal lacks those edits.")
]
AllMapsOption = Annotated[bool, typer.Option("--all-maps", help="Every map of a project that is played by itself.")]
MapSizeOption = Annotated[str, typer.Option("--size", metavar="WxH", help="The focus map's columns and rows.")]
PictureOption = Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE.png", help="Also draw it.")]


def open_and_warn(argument: str) -> "SceneQueries":
    """Loads the scene that an argument names, prints its warnings, and returns its queries. Raises InputError."""
    from aimscope.analysis.queries import SceneQueries
    from aimscope.editing.opening import load_reading

    if sys.stderr.isatty():
        with progress_bar("Reading") as progress:
            reading = load_reading(argument, progress)
    else:  # Nobody would see the bar, and it is slow to import.
        reading = load_reading(argument)
    queries = SceneQueries(reading)
    print_diagnostics(queries.warnings())
    return queries


def content_paths(arguments: list[str]) -> list[Path]:
    """Returns the path of each argument, which is a folder, a file or a bundled scene's name. Raises InputError."""
    from aimscope.editing.opening import locate_scene

    return [Path(argument) if Path(argument).is_dir() else locate_scene(argument) for argument in arguments]


def chosen_name(scene: "Scene", written: str, argument: str, *, dropped_too: bool = False) -> "Name":
    """Returns the `Actor` or `Actor/primitive` in `written` as the scene spells it. An error names `argument`.

    With `dropped_too`, it also takes the name that an item would have once the player has dropped it.
    """
    from aimscope.files.nodes import Node
    from aimscope.scene.names import read_name

    return read_name(Node(written, argument), scene, dropped_too=dropped_too)


def chosen_incumbent(scene: "Scene", focus: str | None) -> str | None:
    """Returns the id of the actor that `--focus` names, or None without that option. Raises InputError."""
    if focus is None:
        return None
    return chosen_name(scene, focus, "--focus", dropped_too=True).actor


def chosen_view(
    scene: "Scene", at: str | None, rot: str | None, stance: str | None = None, pawn: bool = False
) -> "Pose":
    """Returns the camera's pose from `--at`, `--rot`, `--stance` and `--pawn`. Raises InputError.

    What they leave out comes from the scene's player.
    """
    from aimscope.files.nodes import Node
    from aimscope.game.pawn.camera import camera_over
    from aimscope.game.pawn.pose_text import read_located_pose, read_rotation
    from aimscope.scene.pose_override import PoseOverride, read_stance

    override = PoseOverride() if at is None else Node(at, "--at").read(read_located_pose)
    if rot is not None:
        override = override._replace(rotation=Node(rot, "--rot").read(read_rotation))
    if stance is not None:
        override = override._replace(stance=read_stance(Node(stance, "--stance")))
    if pawn and at is None:
        raise input_error("This says what --at means. Give --at too.", "--pawn")
    view = override.applied_to(scene.player.pose, scene.player.pawn)
    return camera_over(scene.player, *view) if pawn else view


def chosen_changes(assignments: list[str] | None) -> "Changes":
    """Returns the tunables and rules that the `--set` options give, and prints any warnings. Raises InputError."""
    from aimscope.files.nodes import Node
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
    """Returns the scene's settings as the `--set` options change them, and prints any warnings. Raises InputError."""
    return scene.settings.changed(chosen_changes(assignments))


def chosen_map_size(written: str) -> tuple[int, int]:
    """Returns a focus map's columns and rows from a `--size` such as 320x180. Raises InputError."""
    match = re.fullmatch(r"\s*(\d{1,4})\s*[x×,]\s*(\d{1,4})\s*", written.casefold())
    if match and all(1 <= int(side) <= _LONGEST_MAP_SIDE for side in match.groups()):
        return int(match[1]), int(match[2])
    message = f'Expected a size such as 320x180, each side from 1 to {_LONGEST_MAP_SIDE}, found "{written}".'
    raise input_error(message, "--size")


def require_png(output: Path | None) -> None:
    """Raises InputError if `output` is given and its name does not end in .png."""
    if output and output.suffix.casefold() != ".png":
        raise input_error("The picture is a PNG. Give it a name that ends in .png.", output)
