"""Opens any file that can stand for a scene, by its kind: a scene file, a map, a project or an asset's package."""

import os
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aimscope.bundled import SCENE_SUFFIX, bundled_scenes
from aimscope.progress import Progress, no_progress
from aimscope.reading.diagnostics import InputError, input_error
from aimscope.reading.files import read_text
from aimscope.reading.gc_pause import gc_paused
from aimscope.reading.layout import format_json
from aimscope.reading.name_match import match_name, suggest
from aimscope.reading.nodes import Node
from aimscope.reading.paths import find_path
from aimscope.reading.source import Source
from aimscope.reading.windows_files import exists, is_file
from aimscope.scene.io.document import SceneDocument
from aimscope.scene.io.missing_files import missing_files
from aimscope.scene.io.read_scene import SCENE_KEYS, ProjectSource, check_format, project_settings_of, read_scene
from aimscope.scene.level import PROJECT_FILE
from aimscope.scene.model import Scene
from aimscope.unreal.mounts import PACKAGE_SUFFIXES, PROJECT_SUFFIXES, find_descriptor, is_project_folder

if TYPE_CHECKING:
    from aimscope.unreal.project import Project

_MOST_LISTED_MAPS = 50


class SceneText(NamedTuple):
    """A scene's text as it was opened. Other files count from `path`, whether or not it is `on_disk`."""

    path: Path
    text: str
    on_disk: bool = True

    def document(self) -> SceneDocument:
        return SceneDocument(self.path, self.text)

    def root(self) -> Node:
        return Node.from_source(Source(self.text, str(self.path)))

    def scene(self, progress: Progress = no_progress) -> Scene:
        return read_source(self.root(), self.path, progress=progress)


def _root_of(descriptor: Path | None, file: Path) -> Path:
    """With no project file, the folder that holds `Content`, or else the map's own."""
    folders = Path(os.path.abspath(file)).parents  # noqa: PTH100 (a link is not followed)
    return (
        descriptor.parent
        if descriptor
        else next((each.parent for each in folders if each.name.lower() == "content"), folders[0])
    )


def _named_path(node: Node, folder: Path, what: str) -> Path:
    if (path := node.read(lambda _: find_path(folder, node.text()))) is None:
        raise node.error(f'There is no {what} "{node.text()}". Paths count from {folder}.', "missing-file")
    return path


def _project_settings(root: Path) -> Node:
    file = root / PROJECT_FILE
    return (
        Node.from_source(Source(read_text(file, may_be_pipe=False), str(file))) if exists(file) else Node({}, str(file))
    )


def _project(root: Path, descriptor: Path | None, settings: Node, earlier: object = None) -> "Project":
    from aimscope.unreal.project import Project  # Slow to import, and a hand-built scene has no use for it.

    named = settings.reporting_to([]).fields("engine").get("engine")
    engine = named.read(lambda _: find_path(root, named.text())) if named else None
    if isinstance(earlier, Project) and (earlier.root, earlier.descriptor, earlier.engine) == (
        root,
        descriptor,
        engine,
    ):
        return earlier
    return Project(root, descriptor, engine)


def _project_source(root: Node, path: Path, earlier: Scene | None, changed: Collection[Path]) -> ProjectSource | None:
    fields = root.reporting_to([]).fields(*SCENE_KEYS)
    check_format(fields)
    old, named, listed = earlier.project if earlier else None, fields.get("project"), fields.get("level")
    is_same = (
        earlier
        and earlier.path.parent == path.parent
        and all(_written(earlier.written, key) == _written(root.value, key) for key in ("project", "level"))
    )
    # A map that is being saved is missing for a moment, which must not stop an edit.
    level = (
        earlier.level.path
        if is_same and earlier and earlier.level
        else _named_path(listed, path.parent, "map")
        if listed
        else None
    )
    if listed and level and level.suffix.lower() not in PACKAGE_SUFFIXES:
        raise listed.error(f"{level.name} is not a map. Name a .umap file.")
    if earlier and is_same and not changed:
        settings = project_settings_of(earlier)
        return ProjectSource(old, settings, level) if old and settings else None
    place = _named_path(named, path.parent, "project") if named else level or path
    descriptor = find_descriptor(place if place.is_dir() else place.parent)
    if named and descriptor is None:
        raise named.error(f"{place} is not in an Unreal project. Name a .uproject file, or its folder.", "missing-file")
    if descriptor is None and level is None:
        return None
    folder = _root_of(descriptor, place)
    kept = old if old and (not changed or old.note_changes(changed)) else None
    settings = _project_settings(folder)
    project = _project(folder, descriptor, settings, kept)
    if (engine := settings.reporting_to([]).fields("engine").get("engine")) and project.engine is None:
        # Each machine has the engine in a place of its own, so this is no reason not to open the level.
        engine.reporting_to(root.findings).warn(
            "missing-file", f'There is no engine at "{engine.text()}", so its content is not read.'
        )
    return ProjectSource(project, settings, level)


def _written(scene: dict[str, object], key: str) -> object:
    return scene.get(match_name(key, scene) or key)


@gc_paused()
def read_source(
    root: Node,
    path: Path,
    earlier: Scene | None = None,
    *,
    changed: Collection[Path] = (),
    progress: Progress = no_progress,
) -> Scene:
    """A scene's JSON with its project and its level. `changed` has the files that differ since `earlier` was read."""
    try:
        return _read_source(root, path, earlier, changed, progress)
    except InputError as error:
        first = error.diagnostic
        missing = missing_files(root, path.parent) if first.code == "missing-file" else []
        if not (
            others := dict.fromkeys(f'"{each.value}"' for each in missing if f'"{each.value}"' not in first.message)
        ):
            raise
        raise InputError(replace(first, message=f"{first.message} Also missing: {', '.join(others)}.")) from None


def _read_source(root: Node, path: Path, earlier: Scene | None, changed: Collection[Path], progress: Progress) -> Scene:
    source = _project_source(root, path, earlier, changed)
    reload_files = any(
        not (source and each.suffix.lower() in ("", *PACKAGE_SUFFIXES) and source.content.holds(each))
        for each in changed
    )
    scene = read_scene(root, path, earlier, source, progress, reload_files=reload_files)
    if scene.level is None:
        return scene
    from aimscope.navigation.start import with_level_start  # It needs compiled code, which is slow to import.

    return with_level_start(scene, earlier)


def is_project(path: Path) -> bool:
    """Whether a path is an Unreal project or plugin, or the folder of one."""
    return path.suffix.lower() in PROJECT_SUFFIXES or is_project_folder(path)


def open_project(path: Path) -> "Project":
    """The Project of a `.uproject`, a `.uplugin` or the folder of one. Raises InputError."""
    if not exists(path) or (descriptor := find_descriptor(path if path.is_dir() else path.parent)) is None:
        raise input_error("There is no such project. Check its name.", path, code="missing-file")
    return _project(descriptor.parent, descriptor, _project_settings(descriptor.parent))


def _of_package(file: Path) -> SceneText:
    """A scene that only refers to it. It would be saved beside the project file, out of Unreal's content."""
    root = _root_of(find_descriptor(file.parent), file)
    scene = {"format": 2, "level": Path(os.path.relpath(file, root)).as_posix()}
    return SceneText(root / f"{file.stem}{SCENE_SUFFIX}", format_json(scene), on_disk=False)


def _of_project(path: Path) -> SceneText:
    project = open_project(path)
    if default := project.default_map():
        return _of_package(default)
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
    **dict.fromkeys(PACKAGE_SUFFIXES, _of_package),
    **dict.fromkeys(PROJECT_SUFFIXES, _of_project),
}
"""How each kind of file becomes a scene. Any other is a scene's own JSON."""
UNREAL_SUFFIXES = (*PACKAGE_SUFFIXES, *PROJECT_SUFFIXES)


def is_unreal(path: Path) -> bool:
    """Whether a path is a project or one of its packages."""
    return path.suffix.lower() in UNREAL_SUFFIXES or is_project_folder(path)


def locate_scene(argument: str | Path) -> Path:
    """A file or a project of that name, else the bundled scene of that name."""
    bundled = bundled_scenes()
    is_there = is_file(argument) or is_project_folder(Path(argument))
    if not is_there and (name := match_name(str(argument), bundled)):
        return bundled[name]
    if not exists(argument):
        message = f"There is no such file, and no bundled scene of that name. {suggest(str(argument), bundled)}"
        raise input_error(message, argument, code="missing-file")
    return Path(argument)


def scene_text(argument: str | Path) -> SceneText:
    """The JSON text of a scene file, or of a scene made to show a map or an asset. Raises InputError."""
    path = locate_scene(argument)
    convert = _of_project if is_project_folder(path) else _BY_SUFFIX.get(path.suffix.lower())
    return convert(path) if convert else SceneText(path, read_text(path))


@gc_paused()
def load_scene(argument: str | Path, progress: Progress = no_progress) -> Scene:
    """The Scene of any source, or of a bundled scene's name. Raises InputError."""
    return scene_text(argument).scene(progress)
