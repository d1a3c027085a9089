"""Imports T3D text and mesh files as a scene's actors, and lists what they could not tell."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from aimscope.definitions.library import Library
from aimscope.definitions.validation import files_needed_by
from aimscope.meshes.mesh_files import CONVENTIONS, NO_COLLISION, NO_CONVENTION, UNSTATED_CONVENTION, load_mesh_file
from aimscope.meshes.simple_collision import simple_collision, visual_mesh
from aimscope.reading.diagnostics import input_error
from aimscope.reading.files import read_text
from aimscope.reading.gc_pause import gc_paused
from aimscope.reading.limits import TOO_LARGE, PastLimitError
from aimscope.reading.nodes import Node
from aimscope.reading.paths import path_from
from aimscope.scene.io.read_scene import read_scene
from aimscope.scene.model import Scene
from aimscope.scene.names import Ids
from aimscope.unreal.actor_json import PastedActors
from aimscope.unreal.definition_matches import definitions_in, matches_for
from aimscope.unreal.results import DefinitionMatch, Imported, ImportGap
from aimscope.unreal.t3d import looks_like_t3d, parse

__all__ = [
    "IMPORTABLE_SUFFIXES",
    "DefinitionMatch",
    "ImportGap",
    "Imported",
    "import_file",
    "import_text",
    "looks_like_t3d",
]

IMPORTABLE_SUFFIXES: tuple[str, ...] = (".t3d", ".txt", *CONVENTIONS)


def _with_matches(
    actors: list[dict[str, Any]],
    gaps: list[ImportGap],
    assets: Mapping[str, Mapping[str, str]],
    libraries: Sequence[Library],
) -> Imported:
    definitions = definitions_in(libraries) if assets else []
    matches = [match for actor, meshes in assets.items() for match in matches_for(actor, meshes, definitions)]
    unmarked = ImportGap(
        "interactable", None, None, None, "An import cannot tell what is interactable, so nothing is yet."
    )
    return Imported(actors, [*gaps, *([unmarked] if assets else [])], matches)


@gc_paused()
def import_text(text: str, source: str, scene: Scene | None = None, libraries: Sequence[Library] = ()) -> Imported:
    """The actors in some T3D text.

    For `scene`, or an empty one. `source` names the text in messages. Raises InputError.
    """
    scene = scene or read_scene(Node({"actors": []}, source), Path(source))
    pasted = PastedActors(parse(text, source), scene, libraries)
    if not pasted.actors:
        message = "This text holds no actors or components. Select some in the level, and copy them."
        raise input_error(message, source, code="not-t3d", line=1)
    held = scene.catalog.library
    files = (file for name, library in pasted.definitions.items() for file in files_needed_by(name, library, held))
    imported = _with_matches(pasted.actors, pasted.gaps, pasted.assets, [held, *libraries])
    return imported._replace(definition_files=tuple(dict.fromkeys(files)))


def _import_mesh(path: Path, scene_folder: Path, name: str, libraries: Sequence[Library]) -> Imported:
    convention = CONVENTIONS[path.suffix.casefold()]
    try:
        parts, warnings = load_mesh_file(path, *(convention or UNSTATED_CONVENTION))
        drawn, collision = visual_mesh(parts), simple_collision(parts)
    except ValueError as error:
        code = TOO_LARGE if isinstance(error, PastLimitError) else "unreadable"
        raise input_error(str(error).replace(str(path), "This file"), path, code=code) from None
    gaps = [ImportGap("other", name, "mesh", None, message) for _, message in warnings]
    if convention is None:
        message = f'{path.name} {NO_CONVENTION} See "unit" and "up".'
        gaps.append(ImportGap("other", name, "mesh", None, message))
    if not collision:
        message = f"{path.name} {NO_COLLISION}"
        gaps.append(ImportGap("collision", name, "mesh", None, message))
    file = path_from(scene_folder, path)
    primitive = {
        "id": "mesh",
        "visual": [{"mesh": file, "part": "visual"}] if drawn else [],
        "collision": [{"mesh": file, "part": "collision"}],
    }
    return _with_matches([{"id": name, "primitives": [primitive]}], gaps, {name: {"mesh": path.stem}}, libraries)


def import_file(path: Path, scene: Scene, libraries: Sequence[Library] = ()) -> Imported:
    """The actors in a file.

    A mesh file, known by its suffix, becomes one actor at the origin. Any other file is read as T3D.
    """
    if path.suffix.casefold() in CONVENTIONS:
        name = Ids(scene.actor_numbers).claim(path.stem)
        return _import_mesh(path, scene.path.parent, name, [scene.catalog.library, *libraries])
    return import_text(read_text(path), str(path), scene, libraries)
