"""Imports T3D text and mesh files as a scene's actors, and lists what they could not tell."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from aimscope.files.diagnostics import input_error
from aimscope.files.gc_pause import gc_paused
from aimscope.files.limits import TOO_LARGE, PastLimitError
from aimscope.files.meshes.mesh_files import (
    CONVENTIONS,
    NO_COLLISION,
    NO_CONVENTION,
    UNSTATED_CONVENTION,
    load_mesh_file,
)
from aimscope.files.meshes.simple_collision import simple_collision, visual_mesh
from aimscope.files.nodes import Node
from aimscope.files.paths import path_from
from aimscope.files.reading import read_text
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.validation import files_needed_by
from aimscope.scene.gaps import Gap
from aimscope.scene.json.read_scene import read_scene
from aimscope.scene.model import Scene
from aimscope.scene.names import Ids
from aimscope.unreal.t3d.actor_json import PastedActors
from aimscope.unreal.t3d.blocks import looks_like_t3d, parse
from aimscope.unreal.t3d.definition_matches import definitions_in, matches_for
from aimscope.unreal.t3d.results import ActorGap, DefinitionMatch, Imported

__all__ = [
    "IMPORTABLE_SUFFIXES",
    "Imported",
    "import_file",
    "import_text",
    "looks_like_t3d",
]

IMPORTABLE_SUFFIXES: tuple[str, ...] = (".t3d", ".txt", *CONVENTIONS)


def _with_matches(
    actors: list[dict[str, Any]],
    gaps: list[ActorGap],
    assets: Mapping[str, Mapping[str, str]],
    libraries: Sequence[Library],
) -> Imported:
    """Returns an import's result, with the definitions that match the actors listed in `assets`.

    `assets` has the mesh of each primitive of each actor that is not yet known to be interactable.
    """
    if not assets:
        return Imported(actors, [*gaps], [])
    definitions = definitions_in(libraries)
    matches: list[DefinitionMatch] = []
    for actor, meshes in assets.items():
        matches += matches_for(actor, meshes, definitions)
    message = "An import cannot tell what is interactable, so nothing is yet."
    return Imported(actors, [*gaps, ActorGap(None, Gap("interactable", message))], matches)


@gc_paused()
def import_text(text: str, source: str, scene: Scene | None = None, libraries: Sequence[Library] = ()) -> Imported:
    """Turns T3D text into the JSON of actors to add to `scene`, or to an empty scene, with what it could not tell.

    Changes no scene. `source` names the text in messages. Definitions are looked for in the scene's library, and then
    in `libraries`. Raises InputError.
    """
    scene = scene or read_scene(Node({"actors": []}, source), Path(source))
    pasted = PastedActors(parse(text, source), scene, libraries)
    if not pasted.actors:
        message = "This text holds no actors or components. Select some in the level, and copy them."
        raise input_error(message, source, code="not-t3d", line=1)
    held = scene.catalog.library
    imported = _with_matches(pasted.actors, pasted.gaps, pasted.assets, [held, *libraries])
    files: list[str] = []
    for name, library in pasted.definitions.items():
        files += files_needed_by(name, library, held)
    return imported._replace(definition_files=tuple(dict.fromkeys(files)))


def _import_mesh(path: Path, scene_folder: Path, name: str, libraries: Sequence[Library]) -> Imported:
    """Turns a mesh file into the JSON of one actor, with the id `name`, at the origin. Raises InputError."""
    convention = CONVENTIONS[path.suffix.casefold()]
    try:
        nodes, warnings = load_mesh_file(path, *(convention or UNSTATED_CONVENTION))
        drawn = visual_mesh(nodes)
        collision = simple_collision(nodes)
    except ValueError as error:
        code = TOO_LARGE if isinstance(error, PastLimitError) else "unreadable"
        raise input_error(str(error).replace(str(path), "This file"), path, code=code) from None
    gaps = [Gap("other", message, primitive="mesh") for _, message in warnings]
    if convention is None:
        message = f'{path.name} {NO_CONVENTION} See "unit" and "up".'
        gaps.append(Gap("other", message, primitive="mesh"))
    if not collision:
        message = f"{path.name} {NO_COLLISION}"
        gaps.append(Gap("collision", message, primitive="mesh"))
    file = path_from(scene_folder, path)
    primitive = {
        "id": "mesh",
        "visual": [{"mesh": file, "part": "visual"}] if drawn else [],
        "collision": [{"mesh": file, "part": "collision"}],
    }
    actor = {"id": name, "primitives": [primitive]}
    return _with_matches([actor], [ActorGap(name, gap) for gap in gaps], {name: {"mesh": path.stem}}, libraries)


def import_file(path: Path, scene: Scene, libraries: Sequence[Library] = ()) -> Imported:
    """Turns a file into the JSON of actors to add to `scene`, with what it could not tell. Changes no scene.

    A mesh file, known by its suffix, becomes one actor at the origin. Any other is read as T3D. Raises InputError.
    """
    if path.suffix.casefold() in CONVENTIONS:
        name = Ids(scene.actor_indices).claim(path.stem)
        return _import_mesh(path, scene.path.parent, name, [scene.catalog.library, *libraries])
    return import_text(read_text(path), str(path), scene, libraries)
