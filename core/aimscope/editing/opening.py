"""Opens any file that can stand for a scene, by its kind: a scene file, a map, a project or an asset's package."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aimscope.bundled import SCENE_SUFFIX, bundled_scenes
from aimscope.editing.loader import SceneReading, load, project_at, project_root, read_project_file
from aimscope.files.diagnostics import input_error
from aimscope.files.gc_pause import gc_paused
from aimscope.files.layout import format_json
from aimscope.files.name_match import match_name, suggest
from aimscope.files.nodes import Node
from aimscope.files.reading import read_text
from aimscope.files.source import Source
from aimscope.files.windows_files import exists, is_file
from aimscope.progress import Progress, no_progress
from aimscope.scene.json.document import SceneDocument
from aimscope.scene.json.format_versions import FORMAT
from aimscope.scene.model import Scene
from aimscope.unreal.project.mounts import PACKAGE_SUFFIXES, PROJECT_SUFFIXES, find_descriptor, is_project_folder

if TYPE_CHECKING:
    from aimscope.unreal.project.project import Project

_MOST_LISTED_MAPS = 50


class SceneText(NamedTuple):
    """A scene's text as it was opened. Other files count from `path`, whether or not it is `on_disk`."""

    path: Path
    text: str
    on_disk: bool = True

    def document(self) -> SceneDocument:
        """Returns a new document of the text, which takes edits and keeps the comments and the layout."""
        return SceneDocument(self.path, self.text)

    def root(self) -> Node:
        """Parses the text, and returns its JSON as a node that knows its lines. Raises InputError."""
        return Node.from_source(Source(self.text, str(self.path)))

    def load(self, progress: Progress = no_progress) -> SceneReading:
        """Reads the text as a scene, with its project and its level. Raises InputError."""
        return load(self.root(), self.path, progress)


def is_project(path: Path) -> bool:
    """Returns whether a path is an Unreal project or plugin, or the folder of one."""
    return path.suffix.lower() in PROJECT_SUFFIXES or is_project_folder(path)


def open_project(path: Path) -> "Project":
    """Opens the project of a `.uproject`, a `.uplugin` or the folder of one. Raises InputError."""
    descriptor = None
    if exists(path):
        descriptor = find_descriptor(path if path.is_dir() else path.parent)
    if descriptor is None:
        raise input_error("There is no such project. Check its name.", path, code="missing-file")
    return project_at(descriptor.parent, descriptor, read_project_file(descriptor.parent))


def _scene_of_package(file: Path) -> SceneText:
    """Returns an unsaved scene that only names a map or an asset. It lies in the project's folder, outside Content."""
    root = project_root(find_descriptor(file.parent), file)
    scene = {"format": FORMAT, "level": Path(os.path.relpath(file, root)).as_posix(), "detect": True}
    return SceneText(root / f"{file.stem}{SCENE_SUFFIX}", format_json(scene), on_disk=False)


def scene_in_project(project: "Project") -> SceneText:
    """Returns an unsaved scene with no actors, which has a project's definitions, settings and player."""
    name = (project.descriptor or project.root).stem
    return SceneText(project.root / f"{name}{SCENE_SUFFIX}", format_json({"format": FORMAT}), on_disk=False)


def _scene_of_project(path: Path) -> SceneText:
    """Returns an unsaved scene over a project's default map. Raises InputError, which lists the maps, without one."""
    project = open_project(path)
    if default := project.default_map():
        return _scene_of_package(default)
    files = [str(file) for file in project.maps().values()]
    if not files:
        raise input_error(
            "This project has no maps. Check that its Content folder is there.", path, code="missing-file"
        )
    listed = "".join(f"\n  {file}" for file in files[:_MOST_LISTED_MAPS])
    more = f"\n  and {len(files) - _MOST_LISTED_MAPS:,} more" if len(files) > _MOST_LISTED_MAPS else ""
    raise input_error(
        f"This project has no default map on disk. Name one of its maps:{listed}{more}", path, code="no-default-map"
    )


_BY_SUFFIX: dict[str, Callable[[Path], SceneText]] = {
    **dict.fromkeys(PACKAGE_SUFFIXES, _scene_of_package),
    **dict.fromkeys(PROJECT_SUFFIXES, _scene_of_project),
}
"""How each kind of file becomes a scene. Any other is a scene's own JSON."""
UNREAL_SUFFIXES = (*PACKAGE_SUFFIXES, *PROJECT_SUFFIXES)


def is_unreal(path: Path) -> bool:
    """Returns whether a path is an Unreal project, plugin, map or asset, or the folder of a project or a plugin."""
    return path.suffix.lower() in UNREAL_SUFFIXES or is_project_folder(path)


def locate_scene(argument: str | Path) -> Path:
    """Returns the path of the file or project that is named, else of the bundled scene so named. Raises InputError."""
    bundled = bundled_scenes()
    is_there = is_file(argument) or is_project_folder(Path(argument))
    name = None if is_there else match_name(str(argument), bundled)
    if name:
        return bundled[name]
    if not exists(argument):
        message = f"There is no such file, and no bundled scene of that name. {suggest(str(argument), bundled)}"
        raise input_error(message, argument, code="missing-file")
    return Path(argument)


def scene_text(argument: str | Path) -> SceneText:
    """Returns the text of a scene file or a bundled scene, without reading it as a scene. Raises InputError.

    For a map, an asset or a project, it returns the text of an unsaved scene that shows it.
    """
    path = locate_scene(argument)
    convert = _scene_of_project if is_project_folder(path) else _BY_SUFFIX.get(path.suffix.lower())
    return convert(path) if convert else SceneText(path, read_text(path))


@gc_paused()
def load_reading(argument: str | Path, progress: Progress = no_progress) -> SceneReading:
    """Reads a scene file, a map, a project or a bundled scene by its name, and keeps its JSON. Raises InputError."""
    return scene_text(argument).load(progress)


def load_scene(argument: str | Path, progress: Progress = no_progress) -> Scene:
    """Returns the Scene of a scene file, a map, a project or a bundled scene's name. Raises InputError."""
    return load_reading(argument, progress).scene
