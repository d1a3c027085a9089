"""Scenes to edit: from a file, from nothing, or made around one definition; and placing a definition in one."""

from collections.abc import Iterable
from pathlib import Path

from aimscope.bundled import SCENE_SUFFIX
from aimscope.editing.loader import SceneReading, load
from aimscope.editing.opening import SceneText, scene_text
from aimscope.editing.operations import add_actor
from aimscope.editing.values import Json, with_items
from aimscope.files.diagnostics import input_error
from aimscope.files.layout import format_json
from aimscope.files.paths import path_from
from aimscope.progress import Progress, no_progress
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.validation import files_needed_by
from aimscope.scene.json.format_versions import FORMAT
from aimscope.scene.json.read_scene import is_scene
from aimscope.scene.model import Scene

_SHOWCASE_LOCATION = (130.0, 0.0, 100.0)
_FLOOR = {
    "id": "Floor",
    "location": [0, 0, -10],
    "primitives": [{"id": "body", "collision": [{"box": [1000, 1000, 10]}], "profile": "BlockAll"}],
}


def new_scene(folder: Path, *, with_floor: bool = False) -> SceneText:
    """Returns the text of an untitled scene in a folder, with no actors or only a floor. It writes no file."""
    actors = [_FLOOR] if with_floor else []
    text = format_json({"format": FORMAT, "actors": actors})
    return SceneText(folder / f"untitled{SCENE_SUFFIX}", text, on_disk=False)


def _showcase(path: Path) -> SceneText:
    """Returns an unsaved scene that shows the first object that a definition file has. Raises InputError."""
    library = Library()
    library.add_file(path, named=True)
    if not library.objects.ids:
        raise input_error("This is content, but not an object that can be shown. Drop its folder to browse it.", path)
    name = library.objects.require(library.objects.ids[0]).id
    scene = {
        "format": FORMAT,
        "name": name,
        "notes": "One definition by itself. A definition holds no sizes, so cubes stand in for its meshes.",
        "player": {"lookAt": _SHOWCASE_LOCATION},
        "definitions": [path.name],
        "actors": [{"id": name, "definition": name, "location": _SHOWCASE_LOCATION}],
    }
    return SceneText(path.with_name(path.stem + SCENE_SUFFIX), format_json(scene), on_disk=False)


def open_file(argument: str | Path, progress: Progress = no_progress) -> tuple[SceneText, SceneReading]:
    """Reads whatever `scene_text` takes, and returns the scene's text and its reading. Raises InputError.

    A definition file is shown in an unsaved scene that is made for it.
    """
    origin = scene_text(argument)
    root = origin.document().root()
    if is_scene(root):
        return origin, load(root, origin.path, progress)
    origin = _showcase(origin.path)
    return origin, origin.load()


def with_definition_files(value: Json, scene: Scene, files: Iterable[str]) -> Json:
    """Returns the scene's JSON with files added to its `definitions`, named as seen from the scene's folder."""
    paths = [path_from(scene.path.parent, Path(file)) for file in files]
    return with_items(value, ("definitions",), *paths)


def place_definition(value: Json, scene: Scene, name: str, library: Library) -> Json:
    """Returns the scene's JSON with a new actor of the definition `name` at the origin.

    If the scene does not know that definition, the files of `library` that it needs are added too.
    """
    if name not in scene.catalog.library.objects:
        value = with_definition_files(value, scene, files_needed_by(name, library, scene.catalog.library))
    return add_actor(value, scene, {"id": name.replace("/", "_"), "definition": name})
