"""The loader: reads a scene's JSON with its project and its level, and reads it again at the cost of what changed."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aimscope.editing.values import Json, value_at
from aimscope.files.diagnostics import InputError
from aimscope.files.gc_pause import gc_paused
from aimscope.files.nodes import Fields, Node
from aimscope.files.paths import find_path
from aimscope.files.reading import read_text
from aimscope.files.source import Source
from aimscope.files.windows_files import exists
from aimscope.progress import Progress, no_progress
from aimscope.scene.json.missing_files import missing_files
from aimscope.scene.json.read_scene import SCENE_KEYS, ProjectSource, SceneCache, SceneParser, check_format
from aimscope.scene.level import ProjectContent, project_file_in
from aimscope.scene.model import Scene
from aimscope.scene.settings import Settings
from aimscope.unreal.project.mounts import PACKAGE_SUFFIXES, find_descriptor

if TYPE_CHECKING:
    from aimscope.game.pawn.start import StartCache
    from aimscope.unreal.project.project import Project


class _Caches(NamedTuple):
    """What one reading leaves for the next. The default is that of no reading at all."""

    project_keys: tuple[object, ...] = ()
    """The scene's folder, and the values of `project` and `level` that led to `source`."""
    source: ProjectSource | None = None
    parsed: SceneCache | None = None
    start: "StartCache | None" = None


@dataclass(frozen=True, eq=False)
class SceneReading:
    """A scene, the JSON that it was read from, and the caches that make the next reading quick.

    It never changes. `reload` returns a new one, so any thread may try an edit on the reading of the open scene.
    """

    scene: Scene
    value: Json = field(repr=False)
    """The scene's JSON, with each actor of the level named as the level names it."""
    origin: Source | str = field(repr=False)
    """The text of the JSON, which knows its lines; or only a name, if the JSON was edited since."""
    _caches: _Caches = field(repr=False)

    def root(self) -> Node:
        """Returns the JSON as a node that has no findings yet."""
        return Node(self.value, self.origin)

    def reload(
        self,
        edited: Json | Node | None = None,
        *,
        changed: Collection[Path] = (),
        path: Path | None = None,
        progress: Progress = no_progress,
    ) -> "SceneReading":
        """Reads `edited`, or else the same JSON again, and takes from this reading whatever has not changed.

        Of the files that were read before, only those in `changed` are read again. `path` is where the scene lies,
        if it has moved. Raises InputError.
        """
        path = path or self.scene.path
        if edited is None:
            root = self.root()
        elif isinstance(edited, Node):
            root = edited
        else:
            root = Node(edited, str(path))
        return _read(root, path, self._caches, changed, progress)

    def with_settings(self, settings: Settings) -> "SceneReading":
        """Returns this reading with other tunables and rules in its scene. Its JSON stays as it is."""
        return replace(self, scene=replace(self.scene, settings=settings))


def load(root: Node, path: Path, progress: Progress = no_progress) -> SceneReading:
    """Reads a scene's JSON, with its project and its level. Raises InputError.

    `path` is where the scene lies, or would lie: other files count from its folder.
    """
    return _read(root, path, _Caches(), (), progress)


@gc_paused()
def _read(root: Node, path: Path, caches: _Caches, changed: Collection[Path], progress: Progress) -> SceneReading:
    """Makes one reading, and leaves `caches` as they are. An error about a missing file names every missing file."""
    try:
        fields = root.reporting_to([]).fields(*SCENE_KEYS)
        check_format(fields)
        project_keys = (path.parent, value_at(root.value, ("project",)), value_at(root.value, ("level",)))
        is_same_project = project_keys == caches.project_keys
        if is_same_project and not changed:
            source = caches.source
        else:
            level = _level_file(fields, path.parent, caches.source if is_same_project else None)
            source = _project_source(fields, path, level, caches.source, changed)
            if source:
                _warn_of_missing_engine(source, root)
        reload_files = not all(_is_package_of(source, file) for file in changed)
        parser = SceneParser(root, path, source, caches.parsed, reload_files=reload_files)
        scene, value, parsed = parser.parse(progress)
    except InputError as error:
        raise _with_other_missing_files(error, root, path.parent) from None
    start = None
    if scene.level:
        from aimscope.game.pawn.start import with_level_start  # It needs compiled code, which is slow to import.

        scene, start = with_level_start(scene, caches.start)
    return SceneReading(scene, value, root.origin, _Caches(project_keys, source, parsed, start))


def _is_package_of(source: ProjectSource | None, file: Path) -> bool:
    """Returns whether a path is a package or a folder of the project's content, which the project follows itself."""
    return source is not None and file.suffix.lower() in ("", *PACKAGE_SUFFIXES) and source.content.holds(file)


def _with_other_missing_files(error: InputError, root: Node, folder: Path) -> InputError:
    """Adds the names of the scene's other missing files to an error about one. Any other error is returned as it is."""
    first = error.diagnostic
    if first.code != "missing-file":
        return error
    names = dict.fromkeys(f'"{node.value}"' for node in missing_files(root, folder))
    others = [name for name in names if name not in first.message]
    if not others:
        return error
    return InputError(replace(first, message=f"{first.message} Also missing: {', '.join(others)}."))


def _named_path(node: Node, folder: Path, what: str) -> Path:
    """Finds the file or folder that a node names. Raises InputError, which calls it `what`, if there is none."""
    path = node.read(lambda _: find_path(folder, node.text()))
    if path is None:
        raise node.error(f'There is no {what} "{node.text()}". Paths count from {folder}.', "missing-file")
    return path


def _level_file(fields: Fields, folder: Path, known: ProjectSource | None) -> Path | None:
    """Finds the map that `level` names. `known` is from a reading that named the same one. Raises InputError."""
    # A map that is being saved is missing for a moment, which must not stop an edit.
    if known and known.level:
        return known.level
    listed = fields.get("level")
    if listed is None:
        return None
    file = _named_path(listed, folder, "map")
    if file.suffix.lower() not in PACKAGE_SUFFIXES:
        raise listed.error(f"{file.name} is not a map. Name a .umap file.")
    return file


def _project_source(
    fields: Fields, path: Path, level: Path | None, previous: ProjectSource | None, changed: Collection[Path]
) -> ProjectSource | None:
    """Opens the project that the scene names, or else the one that its level or the scene itself lies in.

    Returns None if there is neither a project nor a level. The `previous` project is kept if it is the same one, and
    can follow the `changed` files. Raises InputError.
    """
    named = fields.get("project")
    inside = _named_path(named, path.parent, "project") if named else level or path
    descriptor = find_descriptor(inside if inside.is_dir() else inside.parent)
    if named and descriptor is None:
        message = f"{inside} is not in an Unreal project. Name a .uproject file, or its folder."
        raise named.error(message, "missing-file")
    if descriptor is None and level is None:
        return None
    reusable = previous.content if previous else None
    if reusable and changed and not reusable.note_changes(changed):
        reusable = None
    folder = project_root(descriptor, inside)
    settings = read_project_file(folder)
    return ProjectSource(project_at(folder, descriptor, settings, reusable), settings, level)


def _engine_node(settings: Node) -> Node | None:
    return settings.reporting_to([]).fields("engine").get("engine")


def _warn_of_missing_engine(source: ProjectSource, root: Node) -> None:
    """Warns at `root` if the project file names an engine that is not there."""
    named = _engine_node(source.settings)
    # Each machine has the engine in a place of its own, so this is no reason not to open the level.
    if named and source.content.engine is None:
        message = f'There is no engine at "{named.text()}", so its content is not read.'
        named.reporting_to(root.findings).warn("missing-file", message)


def project_root(descriptor: Path | None, file: Path) -> Path:
    """Returns the folder of a file's project.

    With no `.uproject` or `.uplugin`, it is the folder that holds `Content`, or else the file's own.
    """
    if descriptor:
        return descriptor.parent
    folders = Path(os.path.abspath(file)).parents  # noqa: PTH100 (a link is not followed)
    for folder in folders:
        if folder.name.lower() == "content":
            return folder.parent
    return folders[0]


def read_project_file(root: Path) -> Node:
    """Reads the `aimscope.json` in a project's folder. Returns an empty object if there is none. Raises InputError."""
    file = project_file_in(root)
    if not exists(file):
        return Node({}, str(file))
    return Node.from_source(Source(read_text(file, may_be_pipe=False), str(file)))


def project_at(
    root: Path, descriptor: Path | None, settings: Node, reusable: ProjectContent | None = None
) -> "Project":
    """Opens the project in a folder, with the engine that its project file names.

    Returns `reusable` instead, if that is the same project with the same engine.
    """
    from aimscope.unreal.project.project import Project  # Slow to import, and a hand-built scene has no use for it.

    named = _engine_node(settings)
    engine = named.read(lambda _: find_path(root, named.text())) if named else None
    wanted = (root, descriptor, engine)
    if isinstance(reusable, Project) and (reusable.root, reusable.descriptor, reusable.engine) == wanted:
        return reusable
    return Project(*wanted)
