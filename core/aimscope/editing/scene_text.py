"""Scenes to edit: from a file, from nothing, or made around one definition; and placing a definition in one."""

from pathlib import Path
from typing import NamedTuple

from aimscope.bundled import SCENE_SUFFIX
from aimscope.definitions.library import Library
from aimscope.definitions.validation import needed_by
from aimscope.editing.operations import add_actor
from aimscope.editing.values import Json, triple_json, with_items
from aimscope.geometry.transforms import Vec3
from aimscope.reading.diagnostics import input_error
from aimscope.reading.files import read_text
from aimscope.reading.layout import format_json
from aimscope.reading.nodes import Node, match_name
from aimscope.reading.paths import path_from
from aimscope.scene.io.document import SceneDocument
from aimscope.scene.io.read_scene import FORMAT, is_scene, locate_scene, read_scene
from aimscope.scene.model import Scene

_SHOWCASE_LOCATION = (130.0, 0.0, 100.0)


class SceneText(NamedTuple):
    """A scene's text as it was opened. Other files count from `path`, whether or not it is `on_disk`."""

    path: Path
    text: str
    on_disk: bool = True

    def document(self) -> SceneDocument:
        return SceneDocument(self.path, self.text)

    def scene(self) -> Scene:
        return read_scene(self.document().root(), self.path)


def new_scene(folder: Path) -> SceneText:
    return SceneText(folder / f"untitled{SCENE_SUFFIX}", format_json({"format": FORMAT, "actors": []}), on_disk=False)


def _showcase(path: Path) -> SceneText:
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


def open_file(argument: str | Path) -> tuple[SceneText, Scene]:
    """A scene, or a lone definition in a scene made for it."""
    path = locate_scene(argument)
    origin = SceneText(path, read_text(path))
    root: Node = origin.document().root()
    if is_scene(root):
        return origin, read_scene(root, path)
    origin = _showcase(path)
    return origin, origin.scene()


def place_definition(value: Json, scene: Scene, name: str, library: Library, location: Vec3) -> Json:
    """Also lists the files that it needs, and that the scene does not have."""
    held = scene.catalog.library
    if name not in held.objects:
        ids = {library.objects: held.objects.ids, library.trees: held.trees.ids, library.profiles: held.profiles.ids}
        files = [
            registry.node(each).file
            for registry, each in needed_by(name, library)
            if not match_name(each, ids[registry])
        ]
        value = with_items(value, ("definitions",), *(path_from(scene.path.parent, Path(file)) for file in files))
    x, y, z = (round(each, 1) for each in location)
    return add_actor(value, {"id": name.replace("/", "_"), "definition": name, "location": triple_json((x, y, z))})
