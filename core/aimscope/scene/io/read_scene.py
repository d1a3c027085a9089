"""Reads a scene file."""

import os
from pathlib import Path

from aimscope.bundled import SCENE_SUFFIX, bundled_scenes
from aimscope.definitions.library import Library
from aimscope.reading.diagnostics import input_error
from aimscope.reading.gc_pause import gc_paused
from aimscope.reading.name_match import match_name, suggest
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.values import to_integer, to_text
from aimscope.scene.actors import Actor, Geometry
from aimscope.scene.io.assets import Assets
from aimscope.scene.io.budget import Size
from aimscope.scene.io.catalog import Catalog
from aimscope.scene.io.mesh_store import MeshCache, MeshStore
from aimscope.scene.io.parse_cache import IdentityCache, OnceKeys, is_unchanged
from aimscope.scene.io.read_actors import ActorReader
from aimscope.scene.io.read_geometry import GeometryReader
from aimscope.scene.io.read_player import read_player
from aimscope.scene.model import FEATURES, KNOWN_FEATURES, ParseCache, Scene
from aimscope.scene.settings import RULES, TUNABLES, Settings, read_settings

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


def locate_scene(argument: str | Path) -> Path:
    """A file of that name, else the bundled scene of that name."""
    bundled = bundled_scenes()
    if not os.path.isfile(argument) and (name := match_name(str(argument), bundled)):  # noqa: PTH113 (never raises)
        return bundled[name]
    if not os.path.exists(argument):  # noqa: PTH110
        message = f"There is no such file, and no bundled scene of that name. {suggest(str(argument), bundled)}"
        raise input_error(message, argument, code="missing-file")
    return Path(argument)


@gc_paused()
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


@gc_paused()
def read_scene(root: Node, path: Path, earlier: Scene | None = None) -> Scene:
    """`path` is where the scene lies, or would lie: other files count from its folder.

    `earlier` is a reading of the same file. The result is as without it, but the files that it read are not read
    again, and an actor whose JSON is the identical object is the identical Actor. It stays usable, by any thread.
    """
    fields = root.fields(*_KEYS, *_CONTENT_KEYS)
    _check_format(fields)
    values = {key: node.value if (node := fields.get(key)) else None for key in _SHARED_KEYS}
    old = earlier.parse_cache if earlier and earlier.path.parent == path.parent else None
    same = {key for key, value in values.items() if old and is_unchanged(old.values[key], value)}

    kept_library = earlier.catalog.library if earlier and "definitions" in same else None
    library, once_keys = _library(fields.get("definitions"), path.parent, kept_library), OnceKeys()
    cache = old.meshes if old and "meshFolders" in same else MeshCache(path.parent)
    asset_cache = IdentityCache[Geometry](once_keys, old.assets if old and "meshFolders" in same else {})
    actor_cache = IdentityCache[tuple[Actor, Size]](once_keys, old.actors if old and same == values.keys() else {})
    geometry = GeometryReader(MeshStore(cache, once_keys))
    catalog = Catalog(library, Assets(fields.get("assets"), geometry, fields.get("meshFolders"), asset_cache))
    changes = {**read_settings(fields.get("tunables"), TUNABLES), **read_settings(fields.get("rules"), RULES)}
    features, notes, actors = fields.get("features"), fields.get("notes"), fields.get("actors")
    return Scene(
        path=path,
        name=fields.read("name", to_text, "") or path.name.removesuffix(SCENE_SUFFIX),
        notes="\n\n".join(paragraph.text() for paragraph in notes.one_or_more()) if notes else "",
        player=read_player(fields.get("player"), library, once_keys),
        settings=Settings().changed(changes),
        features=tuple(name.choice(sorted(KNOWN_FEATURES), "feature") for name in features.one_or_more())
        if features
        else FEATURES,
        seed=fields.read("seed", to_integer, 0),
        actors=ActorReader(catalog, geometry, actor_cache).read_all(actors) if actors else (),
        catalog=catalog,
        checks=fields.get("checks"),
        warnings=tuple(dict.fromkeys(root.findings)),
        mesh_files=geometry.meshes.paths,
        engine_answers=fields.get("engineAnswers"),
        accepted_findings=fields.get("acceptedFindings"),
        written=root.value,
        parse_cache=ParseCache(values, cache, asset_cache.kept, actor_cache.kept),
    )
