"""Reads a scene from its JSON."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.bundled import SCENE_SUFFIX
from aimscope.definitions.library import Library
from aimscope.definitions.profiles import PROFILES
from aimscope.progress import Progress, no_progress
from aimscope.reading.gc_pause import gc_paused
from aimscope.reading.name_match import match_name, suggest
from aimscope.reading.nodes import Fields, Node
from aimscope.reading.values import to_boolean, to_integer, to_text, to_vector
from aimscope.scene.actors import Geometry
from aimscope.scene.io.assets import Assets
from aimscope.scene.io.catalog import Catalog
from aimscope.scene.io.format_versions import FORMAT
from aimscope.scene.io.mesh_store import MeshCache, MeshStore
from aimscope.scene.io.parse_cache import CacheEntry, IdentityCache, OnceKeys, is_unchanged
from aimscope.scene.io.read_actors import ActorReader
from aimscope.scene.io.read_gaps import read_gaps
from aimscope.scene.io.read_geometry import GeometryReader
from aimscope.scene.io.read_player import read_player
from aimscope.scene.io.read_roster import RosterCache, read_roster
from aimscope.scene.level import PROJECT_FILE, Level, ProjectContent
from aimscope.scene.model import FEATURES, KNOWN_FEATURES, Player, Scene
from aimscope.scene.roster import Roster
from aimscope.scene.settings import RULES, TUNABLES, Settings, read_settings

PROJECT_KEYS = ("tunables", "rules", "player", "classes", "definitions", "assets", "meshFolders")
"""Those that a project file has too."""
_KEYS = (
    "format",
    "name",
    "notes",
    "features",
    "seed",
    "engineAnswers",
    "acceptedFindings",
    "project",
    "subLevels",
    "starts",
    "gaps",
    "pictures",
    "pendingChanges",
    "openQuestions",
)
_CONTENT_KEYS = ("definitions", "meshFolders", "assets", "actors", "checks", "level")
SCENE_KEYS = tuple(dict.fromkeys((*_KEYS, *PROJECT_KEYS, *_CONTENT_KEYS, "overrides")))
_SHARED_KEYS = ("definitions", "meshFolders", "assets")


class ProjectSource(NamedTuple):
    """The project that a scene lies in or names, its project file, and the scene's level."""

    content: ProjectContent
    settings: Node
    level: Path | None


class _ParseCache(NamedTuple):
    """What one reading of a scene leaves for the next, so that an edit reads only what it changed."""

    values: Mapping[str, Any]
    """The JSON of the keys that everything else depends on."""
    revisions: tuple[object, ...]
    project_settings: Node | None
    project_library: Library | None
    meshes: MeshCache
    assets: Mapping[Hashable, CacheEntry]
    roster: RosterCache


def is_scene(root: Node) -> bool:
    """Whether some JSON is a scene, and not a piece of content."""
    keys = root.value if isinstance(root.value, dict) else {}
    if match_name("id", keys) and not match_name("actors", keys):
        return False
    return any(match_name(key, keys) for key in ("format", "player", *_CONTENT_KEYS))


def add_definitions(root: Node, path: Path, library: Library) -> None:
    """Adds the files and folders under a `definitions` key to the library."""
    if (key := match_name("definitions", root.value)) and root.value[key] is not None:
        library.add_entries(root.child(key).one_or_more(), path.parent)


def check_format(fields: Fields) -> None:
    """Raises InputError unless the scene's `format` is one that can be read."""
    if version := fields.get("format"):
        number = version.read(to_integer)
        if number > FORMAT:
            message = f"This scene has format {number}, and this Aimscope reads up to {FORMAT}. Update Aimscope."
            raise version.error(message, "newer-format")
        if number < 1:
            raise version.error(f"There is no format {number}. Write 1.")
    elif not is_scene(fields.node):
        message = (
            'This is not a scene: it has no "actors". To use a definition, list it under a scene\'s "definitions".'
        )
        raise fields.node.error(message, "not-a-scene")


def project_settings_of(scene: Scene) -> Node | None:
    """The project file that a scene was read with."""
    cache: _ParseCache = scene.parse_cache
    return cache.project_settings


def level_roster_of(scene: Scene) -> Roster:
    """The level's actors under their classes, before the scene's overrides."""
    cache: _ParseCache = scene.parse_cache
    return cache.roster.level or Roster(())


def _project_library(project: ProjectContent, listed: Node | None) -> Library:
    named, found = Library(), Library()
    named.add_entries(listed.one_or_more() if listed else [], project.root)
    for file in project.definition_files():
        found.add_file(file, named=False, among_other_data=True)
    named.lay_over(found)
    return named


def _library(listed: Node | None, folder: Path, earlier: Library | None, base: Library | None) -> Library:
    entries = listed.one_or_more() if listed else []
    if earlier is not None:
        return earlier.for_same_entries(entries)
    library = Library()
    library.add_entries(entries, folder)
    library.lay_over(base)
    return library


def _settings(fields: Fields, base: Settings) -> Settings:
    return base.changed(
        {**read_settings(fields.get("tunables"), TUNABLES), **read_settings(fields.get("rules"), RULES)}
    )


def _level(fields: Fields, source: ProjectSource | None, catalog: Catalog, progress: Progress) -> Level | None:
    if source is None or source.level is None:
        for node in filter(None, map(fields.get, ("overrides", "subLevels"))):
            node.warn("unknown-name", 'This does nothing, since the scene has no "level".')
        return None
    chosen = list(listed.entries()) if (listed := fields.get("subLevels")) else []
    switched_off = [name.rpartition("/")[2].lower() for name, node in chosen if not node.read(to_boolean)]
    level = source.content.level(source.level, switched_off, catalog, progress)
    for name, node in chosen:
        if not match_name(name.rpartition("/")[2], level.sub_levels):
            node.warn("unknown-name", f'The level has no sub-level "{name}". {suggest(name, level.sub_levels)}')
    return level


@gc_paused()
def read_scene(
    root: Node,
    path: Path,
    earlier: Scene | None = None,
    source: ProjectSource | None = None,
    progress: Progress = no_progress,
    *,
    reload_files: bool = False,
) -> Scene:
    """The Scene that some JSON describes. Raises InputError.

    `path` is where the scene lies, or would lie: other files count from its folder. What has not changed since
    `earlier` is taken from it. `source` has the project and the level, if there are any.
    """
    fields = root.fields(*SCENE_KEYS)
    check_format(fields)
    project = source.content if source else None
    shared = (source.settings if source else Node({}, "")).reporting_to(root.findings).fields(*PROJECT_KEYS, "engine")
    layers = {key: [*filter(None, (fields.get(key), shared.get(key)))] for key in _SHARED_KEYS}
    values = {key: [node.value for node in nodes] for key, nodes in layers.items()}
    revisions = (project, project.content_revision, project.mesh_revision) if project else (None, 0, 0)

    old: _ParseCache | None = earlier.parse_cache if earlier and earlier.path.parent == path.parent else None
    if old and (reload_files or old.revisions[:2] != revisions[:2]):
        old = None
    same = {key for key, value in values.items() if old and is_unchanged(old.values[key], value)}
    has_same_meshes = old is not None and "meshFolders" in same and old.revisions == revisions
    has_same_assets = has_same_meshes and "assets" in same

    base = old.project_library if old else _project_library(project, shared.get("definitions")) if project else None
    library = _library(
        fields.get("definitions"),
        path.parent,
        earlier.catalog.library if earlier and "definitions" in same else None,
        base,
    )
    once_keys = OnceKeys()
    meshes = (
        old.meshes
        if old and "meshFolders" in same
        else MeshCache(path.parent, project.root / PROJECT_FILE if project else None)
    )
    asset_cache = IdentityCache[Geometry](once_keys, old.assets if old and has_same_meshes else {})
    geometry = GeometryReader(MeshStore(meshes, once_keys), project.profiles if project else PROFILES)
    identity = earlier.catalog.assets.identity if earlier and has_same_assets else None
    catalog = Catalog(
        library, Assets(layers["assets"], geometry, layers["meshFolders"], asset_cache, project, identity)
    )

    today = _settings(shared, Settings()).values
    settings = _settings(fields, Settings(today, today))
    player = read_player(
        fields.get("player"), library, once_keys, read_player(shared.get("player"), library, once_keys, Player())
    )
    features, notes, level = fields.get("features"), fields.get("notes"), _level(fields, source, catalog, progress)
    roster, roster_cache = read_roster(
        fields,
        shared.get("classes"),
        level and level.actors,
        ActorReader(catalog, geometry, project),
        once_keys,
        old.roster if old and has_same_assets and "definitions" in same else RosterCache(),
        earlier.roster if earlier else None,
    )
    return Scene(
        path=path,
        name=fields.read("name", to_text, "") or path.name.removesuffix(SCENE_SUFFIX),
        notes="\n\n".join(paragraph.text() for paragraph in notes.one_or_more()) if notes else "",
        player=player,
        settings=settings,
        features=tuple(name.choice(sorted(KNOWN_FEATURES), "feature") for name in features.one_or_more())
        if features
        else FEATURES,
        seed=fields.read("seed", to_integer, 0),
        roster=roster,
        catalog=catalog,
        checks=fields.get("checks"),
        warnings=tuple(dict.fromkeys(root.findings)),
        mesh_files=geometry.meshes.paths,
        engine_answers=fields.get("engineAnswers"),
        accepted_findings=fields.get("acceptedFindings"),
        written=root.value,
        source=root.origin,
        project=project,
        level=level,
        own_count=len(roster_cache.own.actors),
        starts=tuple(each.read(to_vector) for each in fields.items("starts")),
        gaps=(*(level.gaps if level else ()), *read_gaps(fields)),
        parse_cache=_ParseCache(
            values, revisions, source and source.settings, base, meshes, asset_cache.kept, roster_cache
        ),
    )
