"""Makes a whole scene out of imported files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from aimscope.file_formats import read_source
from aimscope.navigation.start import view_of_the_middle
from aimscope.reading.diagnostics import input_error
from aimscope.reading.nodes import Node
from aimscope.reading.paths import path_from
from aimscope.scene.io.format_versions import with_format
from aimscope.scene.model import Scene
from aimscope.unreal.importer import Imported, ImportGap, import_file


def _settle_collision(
    document: dict[str, Any], imported: Imported, empty: Scene, source: str | None
) -> list[ImportGap]:
    """Gives each mesh that has no collision node the chosen `source`, or else a gap."""
    gaps = list(imported.gaps)
    for actor in imported.actors:
        for primitive in actor["primitives"]:
            place = (actor["id"], primitive["id"])
            if asset := primitive.get("asset"):
                if empty.catalog.assets.find(asset, None).shapes or primitive["profile"] == "NoCollision":
                    continue
                if source:
                    document.setdefault("assets", {})[asset] = {"collisionFrom": source}
                else:
                    name = asset.rpartition("/")[2].partition(".")[0]
                    message = f"The file of {name} has no collision node, so it has no collision."
                    gaps.append(ImportGap("collision", *place, asset, message))
            elif source and any("mesh" in shape for shape in primitive.get("visual", ())):
                for gap in [gap for gap in gaps if gap[:3] == ("collision", *place)]:
                    gaps.remove(gap)
                    del primitive["collision"]
                    primitive["collisionFrom"] = source
    return gaps


def new_scene(
    files: Sequence[Path],
    path: Path,
    *,
    definitions: Sequence[Path] = (),
    mesh_folders: Sequence[Path] = (),
    collision: str | None = None,
) -> tuple[dict[str, Any], Imported]:
    """The JSON of a scene that is to lie at `path`, and what went into it. Writes nothing. Raises InputError."""
    for needed in (*definitions, *mesh_folders):
        if not needed.exists():
            raise input_error("There is no such file or folder. Check its name.", needed, code="missing-file")

    def keys_from(folder: Path) -> dict[str, Any]:
        listed = {"definitions": definitions, "meshFolders": mesh_folders}
        return {key: [path_from(folder, p) for p in paths] for key, paths in listed.items() if paths}

    # The scene's folder may not exist yet, and no path leads through one that does not. So it is tried from above.
    trial = next(folder for folder in path.absolute().parents if folder.is_dir()) / path.name

    def tried(document: dict[str, Any]) -> Scene:
        return read_source(Node(document, str(path)), trial)

    document = {"format": 1, **keys_from(trial.parent)}
    empty, imported = tried(document), Imported([], [], [])
    for file in files:
        new = import_file(file, tried({**document, "actors": imported.actors}) if imported.actors else empty)
        actors = list({actor["id"]: actor for actor in (*imported.actors, *new.actors)}.values())
        imported = Imported(actors, list(dict.fromkeys([*imported.gaps, *new.gaps])), [*imported.matches, *new.matches])
    imported = imported._replace(gaps=_settle_collision(document, imported, empty, collision))
    view = view_of_the_middle(tried({**document, "actors": imported.actors}))
    player = {"location": list(view.location), "rotation": list(view.rotation)}
    for primitive in (primitive for actor in imported.actors for primitive in actor["primitives"]):
        for shape in (*primitive.get("visual", ()), *primitive.get("collision", ())):
            if "mesh" in shape:
                shape["mesh"] = path_from(path.parent, trial.parent / shape["mesh"])
    return with_format({**document, **keys_from(path.parent), "player": player, "actors": imported.actors}), imported
