"""Makes a whole scene out of imported files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from aimscope.reading.diagnostics import input_error
from aimscope.reading.nodes import Node
from aimscope.reading.paths import path_from
from aimscope.scene.io.read_scene import FORMAT, read_scene
from aimscope.scene.model import Scene
from aimscope.scene.world.world import World
from aimscope.unreal.importer import Gap, Imported, import_file

_STANDING_OFF_CM = 100.0


def _player(scene: Scene) -> dict[str, Any]:
    """Faces what is drawn from far enough to see it all. A trigger can be far larger than that."""
    world = World(scene)
    drawn = [bool(primitive.geometry.visual) for primitive in world.primitives]
    bodies = world.space.bodies[drawn] if any(drawn) else world.space.bodies
    if len(bodies):
        centers, extents = bodies["bounds_center"], bodies["bounds_extent"]
    else:
        centers, extents = np.array([actor.transform.location for actor in scene.actors]), 0.0
    low, high = (centers - extents).min(axis=0), (centers + extents).max(axis=0)
    center, (depth, width, height) = (low + high) / 2, (high - low) / 2
    distance = depth + max(_STANDING_OFF_CM, 1.2 * width, 2 * height)
    location = center + np.array([-distance, 0.0, distance / 4])
    return {"location": location.round(2).tolist(), "lookAt": center.round(2).tolist()}


def _settle_collision(document: dict[str, Any], imported: Imported, empty: Scene, source: str | None) -> list[Gap]:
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
                    gaps.append(Gap("collision", *place, asset, message))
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
        return {"format": FORMAT} | {
            key: [path_from(folder, p) for p in paths] for key, paths in listed.items() if paths
        }

    # The scene's folder may not exist yet, and no path leads through one that does not. So it is tried from here.
    trial = Path(path.name)

    def tried(document: dict[str, Any]) -> Scene:
        return read_scene(Node(document, str(path)), trial)

    document = keys_from(trial.parent)
    empty, imported = tried(document), Imported([], [], [])
    for file in files:
        actors, gaps, matches = import_file(
            file,
            trial.parent,
            taken=[actor["id"] for actor in imported.actors],
            libraries=[empty.catalog.library],
            has_geometry=empty.catalog.assets.knows,
        )
        gaps = list(dict.fromkeys([*imported.gaps, *gaps]))
        imported = Imported([*imported.actors, *actors], gaps, [*imported.matches, *matches])
    imported = imported._replace(gaps=_settle_collision(document, imported, empty, collision))
    player = _player(tried({**document, "actors": imported.actors}))
    for primitive in (primitive for actor in imported.actors for primitive in actor["primitives"]):
        for shape in (*primitive.get("visual", ()), *primitive.get("collision", ())):
            if "mesh" in shape:
                shape["mesh"] = path_from(path.parent, Path(shape["mesh"]))
    return {**document, **keys_from(path.parent), "player": player, "actors": imported.actors}, imported
