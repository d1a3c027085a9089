"""The maps of a project that are played, each as a scene of its own."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aimscope.editing.opening import is_project, open_project
from aimscope.files.diagnostics import input_error
from aimscope.progress import Progress, no_progress, subrange
from aimscope.scene.model import Scene

if TYPE_CHECKING:
    from aimscope.unreal.project.project import Project


class PlayedMap(NamedTuple):
    """A map that is not only a part of another."""

    package: str
    """Its path in Unreal, such as `/Game/Maps/Flat`."""
    file: Path


def map_of(scene: Scene) -> str | None:
    """Returns the package path of a scene's level, or None if it has no level."""
    return scene.project.package_of(scene.level.path) if scene.project and scene.level else None


def named_project(argument: str | Path, option: str) -> "Project":
    """Opens the project that an argument names. Raises InputError, which names `option`, for anything else."""
    if not is_project(Path(argument)):
        message = f'{option} needs a project: name its .uproject file or its folder, and not "{argument}".'
        raise input_error(message, argument)
    return open_project(Path(argument))


def _parts_of(package: str, inner: dict[str, set[str]]) -> set[str]:
    """Returns the maps that lie inside a map at any depth. `inner` has those directly inside each."""
    found: set[str] = set()
    waiting = [package]
    while waiting:
        further = inner.get(waiting.pop(), set()) - found
        found |= further
        waiting += further
    return found


def played_maps(project: "Project", progress: Progress = no_progress) -> list[PlayedMap]:
    """Returns the project's maps but those that are only a sub-level or an instance of another, the default first.

    A map that cannot be read is among them. Of maps that lie inside each other, all are.
    """
    maps = project.maps()
    inner = {}
    for done, (package, file) in enumerate(maps.items()):
        parts = project.maps_inside(file, subrange(progress, done / len(maps), (done + 1) / len(maps)))
        if parts is not None:
            inner[package.casefold()] = {part.casefold() for part in parts}
    parts_of = {package: _parts_of(package, inner) for package in inner}
    only_parts = {
        part for package, parts in parts_of.items() for part in parts if package not in parts_of.get(part, ())
    }
    default = project.default_map()
    played = [
        PlayedMap(package, file)
        for package, file in maps.items()
        if file == default or package.casefold() in inner.keys() - only_parts
    ]
    return sorted(played, key=lambda found: found.file != default)


def in_turn(maps: list[PlayedMap], progress: Progress) -> Iterator[tuple[PlayedMap, Progress]]:
    """Yields each map with its share of a progress."""
    for done, played in enumerate(maps):
        yield played, subrange(progress, done / len(maps), (done + 1) / len(maps))
