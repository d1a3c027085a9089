"""Where an open scene comes from: its file, and what has been placed in it since."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.bundled import SCENE_SUFFIX
from aimscope.definitions.library import Library
from aimscope.definitions.validation import needed_by
from aimscope.geometry.space import Vec3
from aimscope.reading.diagnostics import InputError, input_error
from aimscope.reading.layout import format_json
from aimscope.reading.nodes import match_name
from aimscope.scene.document import SceneDocument
from aimscope.scene.model import Scene
from aimscope.scene.read_scene import FORMAT, load_scene, locate_scene, read_scene

_SHOWCASE_LOCATION = (130.0, 0.0, 100.0)


class Placement(NamedTuple):
    actor: dict[str, Any]
    files: tuple[Path, ...]
    """Content that it needs, and that the scene did not have."""


def _files_for(name: str, library: Library, held: Library) -> tuple[Path, ...]:
    held_already = {
        library.objects: held.objects.ids,
        library.trees: held.trees.ids,
        library.profiles: held.profiles.ids,
    }
    wanted = [(shelf, each) for shelf, each in needed_by(name, library) if not match_name(each, held_already[shelf])]
    return tuple(Path(shelf.node(each).file).resolve() for shelf, each in wanted)


def placement(scene: Scene, name: str, library: Library, location: Vec3) -> Placement:
    names = (name.replace("/", "_") + (f"_{number}" if number > 1 else "") for number in count(1))
    actor = {"id": next(each for each in names if each not in scene.actor_numbers), "definition": name}
    held = scene.catalog.library
    files = () if name in held.objects else _files_for(name, library, held)
    return Placement({**actor, "location": [round(value, 1) for value in location]}, files)


@dataclass(frozen=True)
class Origin:
    path: Path
    placements: tuple[Placement, ...] = ()
    text: str | None = None
    """For a scene that has no file yet."""

    def document(self) -> SceneDocument:
        document = SceneDocument(self.path, self.text)
        for placed in self.placements:
            for file in placed.files:
                document.append("definitions", document.path_to(file))
            document.append("actors", placed.actor)
        return document

    def scene(self) -> Scene:
        return read_scene(self.document().root(), self.path)


def _showcase(path: Path) -> Origin:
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
    return Origin(path.with_name(path.stem + SCENE_SUFFIX), text=format_json(scene))


def open_file(argument: str | Path) -> tuple[Origin, Scene]:
    """A scene, or a lone definition in a scene made for it."""
    try:
        scene = load_scene(argument)
        return Origin(scene.path), scene
    except InputError as error:
        if error.diagnostic.code != "not-a-scene":
            raise
    origin = _showcase(locate_scene(argument))
    return origin, origin.scene()
