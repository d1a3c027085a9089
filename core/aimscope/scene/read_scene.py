"""Reads a scene file."""

import os
from pathlib import Path

from aimscope.bundled import SCENE_SUFFIX, bundled_scenes
from aimscope.definitions.library import Library
from aimscope.definitions.sections import bare_id
from aimscope.definitions.validation import Reference, findings_behind
from aimscope.reading.collector import collector_paused
from aimscope.reading.diagnostics import input_error
from aimscope.reading.limits import ITEMS
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.spelling import match_name, suggest
from aimscope.reading.values import to_boolean, to_integer, to_number, to_quantity, to_text, to_vector
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.aiming import AIM_KEYS, read_aim
from aimscope.scene.assets import Assets
from aimscope.scene.catalog import Catalog
from aimscope.scene.mesh_store import MeshCache, MeshStore
from aimscope.scene.model import FEATURES, KNOWN_FEATURES, Player, Remembered, Scene
from aimscope.scene.read_actors import ActorReader
from aimscope.scene.read_geometry import GeometryReader
from aimscope.scene.reuse import Memos, Topics, is_unchanged
from aimscope.scene.settings import RULES, TUNABLES, Settings, read_settings
from aimscope.scene.sizes import Size

FORMAT = 1
_KEYS = (
    "format",
    "name",
    "notes",
    "player",
    "tunables",
    "rules",
    "features",
    "seed",
    "engineAnswers",
    "acceptedFindings",
)
_CONTENT_KEYS = ("definitions", "meshFolders", "assets", "actors", "checks")
_SHARED_KEYS = ("definitions", "meshFolders", "assets")
_PLAYER_KEYS = ("fov", "cameraOffset", "baseEyeHeight", "latency", "highlight", "inventory", "tags")


def locate_scene(argument: str | Path) -> Path:
    """A file of that name, else the bundled scene of that name."""
    bundled = bundled_scenes()
    if not os.path.isfile(argument) and (name := match_name(str(argument), bundled)):  # noqa: PTH113 (never raises)
        return bundled[name]
    if not os.path.exists(argument):  # noqa: PTH110
        message = f"There is no such file, and no bundled scene of that name. {suggest(str(argument), bundled)}"
        raise input_error(message, argument, code="missing-file")
    return Path(argument)


@collector_paused()
def load_scene(argument: str | Path) -> Scene:
    path = locate_scene(argument)
    return read_scene(Node.from_file(path), path)


def is_scene(root: Node) -> bool:
    keys = root.value if isinstance(root.value, dict) else {}
    if match_name("id", keys) and not match_name("actors", keys):
        return False
    return any(match_name(key, keys) for key in ("format", "player", *_CONTENT_KEYS))


def add_definitions(root: Node, path: Path, library: Library) -> None:
    if (key := match_name("definitions", root.value)) and root.value[key] is not None:
        library.add_entries(root.child(key).one_or_more(), path.parent)


def _check_format(fields: Fields) -> None:
    if version := fields.get("format"):
        number = version.read(to_integer)
        if number > FORMAT:
            message = f"This scene has format {number}, and this Aimscope reads up to {FORMAT}. Update Aimscope."
            raise version.error(message, "newer-format")
        if number < 1:
            raise version.error(f"There is no format {number}. Write {FORMAT}.")
    elif not is_scene(fields.node):
        message = (
            'This is not a scene: it has no "actors". To use a definition, list it under a scene\'s "definitions".'
        )
        raise fields.node.error(message, "not-a-scene")


def _library(listed: Node | None, folder: Path, earlier: Library | None) -> Library:
    entries = listed.one_or_more() if listed else []
    if earlier is not None:
        return earlier.for_same_entries(entries)
    library = Library()
    library.add_entries(entries, folder)
    return library


@collector_paused()
def read_scene(root: Node, path: Path, earlier: Scene | None = None) -> Scene:
    """`path` is where the scene lies, or would lie: other files count from its folder.

    `earlier` is a reading of the same file. The result is as without it, but the files that it read are not read
    again, and an actor whose JSON is the identical object is the identical Actor. It stays usable, by any thread.
    """
    fields = root.fields(*_KEYS, *_CONTENT_KEYS)
    _check_format(fields)
    values = {key: node.value if (node := fields.get(key)) else None for key in _SHARED_KEYS}
    old = earlier.remembered if earlier and earlier.path.parent == path.parent else None
    same = {key for key, value in values.items() if old and is_unchanged(old.values[key], value)}

    kept_library = earlier.catalog.library if earlier and "definitions" in same else None
    library, topics = _library(fields.get("definitions"), path.parent, kept_library), Topics()
    cache = old.meshes if old and "meshFolders" in same else MeshCache(path.parent)
    asset_memos = Memos[Geometry](topics, old.assets if old and "meshFolders" in same else {})
    actor_memos = Memos[tuple[Actor, Size]](topics, old.actors if old and same == values.keys() else {})
    geometry = GeometryReader(MeshStore(cache, topics))
    catalog = Catalog(library, Assets(fields.get("assets"), geometry, fields.get("meshFolders"), asset_memos))
    changes = {**read_settings(fields.get("tunables"), TUNABLES), **read_settings(fields.get("rules"), RULES)}
    features, notes, actors = fields.get("features"), fields.get("notes"), fields.get("actors")
    return Scene(
        path=path,
        name=fields.read("name", to_text, "") or path.name.removesuffix(SCENE_SUFFIX),
        notes="\n\n".join(paragraph.text() for paragraph in notes.one_or_more()) if notes else "",
        player=_read_player(fields.get("player"), library, topics),
        settings=Settings().changed(changes),
        features=tuple(name.choice(sorted(KNOWN_FEATURES), "feature") for name in features.one_or_more())
        if features
        else FEATURES,
        seed=fields.read("seed", to_integer, 0),
        actors=ActorReader(catalog, geometry, actor_memos).read_all(actors) if actors else (),
        catalog=catalog,
        checks=fields.get("checks"),
        warnings=tuple(dict.fromkeys(root.findings)),
        mesh_files=geometry.meshes.paths,
        engine_answers=fields.get("engineAnswers"),
        accepted_findings=fields.get("acceptedFindings"),
        remembered=Remembered(values, cache, asset_memos.kept, actor_memos.kept),
    )


def _read_inventory(node: Node, library: Library, topics: Topics) -> dict[str, int]:
    inventory: dict[str, int] = {}
    for written, count in node.entries():
        item = bare_id(written)
        if item in inventory:
            count.warn("duplicate-key", f'"{item}" is given twice, and the last one is used. Keep one of them.')
        node.findings += findings_behind(Reference(library.objects, item, "item", count), library, topics.is_new)
        inventory[item] = count.read(to_quantity)
    node.within(ITEMS, sum(inventory.values()))
    return inventory


def _read_player(node: Node | None, library: Library, topics: Topics) -> Player:
    default = Player()
    if node is None:
        return default
    fields = node.fields(*AIM_KEYS, *_PLAYER_KEYS)
    fov = fields.read("fov", to_number, default.fov_degrees)
    if not 0 < fov < 180:
        raise fields.require("fov").error(f"The field of view must be between 0 and 180 degrees, found {fov:g}.")
    latency, inventory, tags = fields.get("latency"), fields.get("inventory"), fields.get("tags")
    items = _read_inventory(inventory, library, topics) if inventory else {}
    return Player(
        pose=read_aim(fields).applied_to(default.pose),
        aimed=bool(fields.among(("rotation", "lookAt"))),
        fov_degrees=fov,
        camera_offset=fields.read("cameraOffset", to_vector, default.camera_offset),
        base_eye_height_cm=fields.read("baseEyeHeight", to_number, default.base_eye_height_cm),
        latency_s=latency.non_negative() if latency else default.latency_s,
        highlight=fields.read("highlight", to_boolean, default.highlight),
        inventory=items,
        tags=tags.tags() if tags else (),
    )
