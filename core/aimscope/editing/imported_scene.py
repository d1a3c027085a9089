"""Makes a whole scene out of imported files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from aimscope.editing.loader import load
from aimscope.files.diagnostics import input_error
from aimscope.files.nodes import Node
from aimscope.files.paths import path_from
from aimscope.game.pawn.start import view_of_the_middle
from aimscope.scene.gaps import Gap
from aimscope.scene.json.format_versions import FORMAT
from aimscope.scene.model import Scene
from aimscope.unreal.t3d.importer import import_file
from aimscope.unreal.t3d.results import ActorGap, Imported


def _is_about_collision(actor_gap: ActorGap, actor: str, primitive: str) -> bool:
    return actor_gap.actor == actor and actor_gap.gap.primitive == primitive and actor_gap.gap.code == "collision"


def _settle_collision(document: dict[str, Any], imported: Imported, empty: Scene, source: str | None) -> list[ActorGap]:
    """Gives each mesh that has no collision node the chosen `source`, or else a gap, and returns the gaps that remain.

    It changes `document` and the imported actors in place. `empty` is the document's scene without actors.
    """
    gaps = list(imported.gaps)
    for actor in imported.actors:
        for primitive in actor["primitives"]:
            if asset := primitive.get("asset"):
                if empty.catalog.assets.find(asset, None).shapes or primitive["profile"] == "NoCollision":
                    continue
                if source:
                    document.setdefault("assets", {})[asset] = {"collisionFrom": source}
                else:
                    name = asset.rpartition("/")[2].partition(".")[0]
                    message = f"The file of {name} has no collision node, so it has no collision."
                    gaps.append(ActorGap(actor["id"], Gap("collision", message, primitive=primitive["id"]), asset))
            elif source and any("mesh" in shape for shape in primitive.get("visual", ())):
                others = [gap for gap in gaps if not _is_about_collision(gap, actor["id"], primitive["id"])]
                if len(others) < len(gaps):
                    gaps = others
                    del primitive["collision"]
                    primitive["collisionFrom"] = source
    return gaps


def _joined(earlier: Imported, later: Imported) -> Imported:
    """Returns two imports as one. Of two actors with one id, the later stands where the earlier stood."""
    actors = {actor["id"]: actor for actor in (*earlier.actors, *later.actors)}
    gaps = dict.fromkeys([*earlier.gaps, *later.gaps])
    return Imported(list(actors.values()), list(gaps), [*earlier.matches, *later.matches])


def _move_mesh_paths(actors: list[dict[str, Any]], old_folder: Path, new_folder: Path) -> None:
    """Rewrites, in place, the paths of the actors' mesh files so that they count from `new_folder`."""
    for actor in actors:
        for primitive in actor["primitives"]:
            for shape in (*primitive.get("visual", ()), *primitive.get("collision", ())):
                if "mesh" in shape:
                    shape["mesh"] = path_from(new_folder, old_folder / shape["mesh"])


def new_scene(
    files: Sequence[Path],
    path: Path,
    *,
    definitions: Sequence[Path] = (),
    mesh_folders: Sequence[Path] = (),
    collision: str | None = None,
) -> tuple[dict[str, Any], Imported]:
    """Imports T3D and mesh files, and returns the JSON of a scene that is to lie at `path`, and what went into it.

    `collision` is the source of collision for each mesh that has none. Writes nothing. Raises InputError.
    """
    for needed in (*definitions, *mesh_folders):
        if not needed.exists():
            raise input_error("There is no such file or folder. Check its name.", needed, code="missing-file")

    def keys_from(folder: Path) -> dict[str, Any]:
        listed = {"definitions": definitions, "meshFolders": mesh_folders}
        return {key: [path_from(folder, named) for named in paths] for key, paths in listed.items() if paths}

    # The scene's folder may not exist yet, and no path leads through one that does not. So it is tried from above.
    trial = next(folder for folder in path.absolute().parents if folder.is_dir()) / path.name

    def tried(document: dict[str, Any]) -> Scene:
        return load(Node(document, str(path)), trial).scene

    document = {"format": FORMAT, **keys_from(trial.parent)}
    empty = tried(document)
    imported = Imported([], [], [])
    for file in files:
        so_far = tried({**document, "actors": imported.actors}) if imported.actors else empty
        imported = _joined(imported, import_file(file, so_far))
    imported = imported._replace(gaps=_settle_collision(document, imported, empty, collision))
    view = view_of_the_middle(tried({**document, "actors": imported.actors}))
    player = {"location": list(view.location), "rotation": list(view.rotation)}
    _move_mesh_paths(imported.actors, trial.parent, path.parent)
    return {**document, **keys_from(path.parent), "player": player, "actors": imported.actors}, imported
