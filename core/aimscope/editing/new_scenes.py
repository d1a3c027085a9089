"""Scenes to edit: from a file, from nothing, or made around one definition; and placing a definition in one."""

from collections.abc import Iterable
from pathlib import Path

from aimscope.bundled import SCENE_SUFFIX
from aimscope.definitions.library import Library
from aimscope.definitions.validation import files_needed_by
from aimscope.editing.operations import add_actor
from aimscope.editing.values import Json, triple_json, with_items
from aimscope.file_formats import SceneText, read_source, scene_text
from aimscope.geometry.transforms import Vec3
from aimscope.progress import Progress, no_progress
from aimscope.reading.diagnostics import input_error
from aimscope.reading.layout import format_json
from aimscope.reading.paths import path_from
from aimscope.scene.io.read_scene import is_scene
from aimscope.scene.model import Scene

_SHOWCASE_LOCATION = (130.0, 0.0, 100.0)
_FLOOR = {
    "id": "Floor",
    "location": [0, 0, -10],
    "primitives": [{"id": "body", "collision": [{"box": [1000, 1000, 10]}], "profile": "BlockAll"}],
}


def new_scene(folder: Path, *, with_floor: bool = False) -> SceneText:
    """A scene that is not yet saved, and is empty but for that."""
    text = format_json({"format": 1, "actors": [_FLOOR] * with_floor})
    return SceneText(folder / f"untitled{SCENE_SUFFIX}", text, on_disk=False)


def _showcase(path: Path) -> SceneText:
    library = Library()
    library.add_file(path, named=True)
    if not library.objects.ids:
        raise input_error("This is content, but not an object that can be shown. Drop its folder to browse it.", path)
    name = library.objects.require(library.objects.ids[0]).id
    scene = {
        "format": 1,
        "name": name,
        "notes": "One definition by itself. A definition holds no sizes, so cubes stand in for its meshes.",
        "player": {"lookAt": _SHOWCASE_LOCATION},
        "definitions": [path.name],
        "actors": [{"id": name, "definition": name, "location": _SHOWCASE_LOCATION}],
    }
    return SceneText(path.with_name(path.stem + SCENE_SUFFIX), format_json(scene), on_disk=False)


def open_file(argument: str | Path, progress: Progress = no_progress) -> tuple[SceneText, Scene]:
    """A scene or a level; or a lone definition, in a scene made for it."""
    origin = scene_text(argument)
    root = origin.document().root()
    if is_scene(root):
        return origin, read_source(root, origin.path, progress=progress)
    origin = _showcase(origin.path)
    return origin, origin.scene()


def with_definition_files(value: Json, scene: Scene, files: Iterable[str]) -> Json:
    return with_items(value, ("definitions",), *(path_from(scene.path.parent, Path(file)) for file in files))


def place_definition(value: Json, scene: Scene, name: str, library: Library, location: Vec3) -> Json:
    """The scene's JSON with an actor of that definition, and with the files that it needs and the scene lacks."""
    if name not in scene.catalog.library.objects:
        value = with_definition_files(value, scene, files_needed_by(name, library, scene.catalog.library))
    x, y, z = (round(each, 1) for each in location)
    return add_actor(
        value, scene, {"id": name.replace("/", "_"), "definition": name, "location": triple_json((x, y, z))}
    )
