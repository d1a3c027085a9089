"""What the subcommands share: exit statuses, options and warnings."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aimscope.reading.diagnostics import Diagnostic, input_error

if TYPE_CHECKING:
    from aimscope.geometry.space import Pose
    from aimscope.scene.model import Scene
    from aimscope.scene.settings import Settings

FAILED = 1
BAD_INPUT = 2

SceneArgument = Annotated[str, typer.Argument(metavar="SCENE", help="A scene file, or the name of a bundled scene.")]
AtOption = Annotated[
    str | None, typer.Option("--at", metavar="X,Y,Z", help="The camera's location in cm, or a whole pose.")
]
RotOption = Annotated[str | None, typer.Option("--rot", metavar="P,Y,R", help="The camera's pitch, yaw and roll.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
FocusOption = Annotated[str | None, typer.Option("--focus", metavar="ACTOR", help="Who had the focus before.")]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A tunable or a rule. May be repeated.")
]


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        print(diagnostic, file=sys.stderr)


def load_and_warn(argument: str) -> "Scene":
    from aimscope.scene.read_scene import load_scene

    scene = load_scene(argument)
    print_diagnostics(scene.warnings)
    return scene


def content_paths(arguments: list[str]) -> list[Path]:
    """Folders, files, and bundled scenes by name."""
    from aimscope.scene.read_scene import locate_scene

    return [Path(argument) if Path(argument).is_dir() else locate_scene(argument) for argument in arguments]


def chosen_view(scene: "Scene", at: str | None, rot: str | None) -> "Pose":
    from aimscope.reading.nodes import Node
    from aimscope.scene.aiming import Aim
    from aimscope.unreal.poses import read_placed_aim, read_rotation

    aim = Aim() if at is None else Node(at, "--at").read(read_placed_aim)
    if rot is not None:
        aim = aim._replace(rotation=Node(rot, "--rot").read(read_rotation))
    return aim.applied_to(scene.player.pose)


def chosen_settings(scene: "Scene", assignments: list[str] | None) -> "Settings":
    from aimscope.reading.nodes import Node
    from aimscope.scene.settings import read_setting

    settings = scene.settings
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise input_error(f'Expected NAME=VALUE, as in MinAimDot=0.8, found "{assignment}".', "--set")
        node = Node(value, "--set")
        settings = settings.changed(read_setting(name, node))
        print_diagnostics(node.findings)
    return settings
