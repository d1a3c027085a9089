"""Reads a scene from its JSON."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.bundled import SCENE_SUFFIX
from aimscope.files.diagnostics import InputError
from aimscope.files.gc_pause import gc_paused
from aimscope.files.name_match import match_name, suggest
from aimscope.files.nodes import Fields, Node
from aimscope.files.values import to_boolean, to_integer, to_text, to_vector
from aimscope.progress import Progress, no_progress
from aimscope.scene.actors import Geometry
from aimscope.scene.catalog import Catalog
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.profiles import PROFILES
from aimscope.scene.json.assets import Assets
from aimscope.scene.json.format_versions import FORMAT
from aimscope.scene.json.identities import own_ids, with_identities
from aimscope.scene.json.mesh_store import MeshCache, MeshStore
from aimscope.scene.json.parse_cache import CacheEntry, IdentityCache, OnceKeys, is_unchanged
from aimscope.scene.json.read_actors import ActorReader
from aimscope.scene.json.read_gaps import read_gaps
from aimscope.scene.json.read_geometry import GeometryReader
from aimscope.scene.json.read_player import read_player
from aimscope.scene.json.read_roster import RosterCache, read_roster
from aimscope.scene.level import DetectedGame, Level, ProjectContent, project_file_in
from aimscope.scene.model import FEATURES, KNOWN_FEATURES, Player, Scene
from aimscope.scene.roster import Roster
from aimscope.scene.settings import ONLY_FOR, RULES, TUNABLE_NAMES, Changes, Settings, read_settings

_PROJECT_KEYS = (
    "detect",
    "tunables",
    "rules",
    "player",
    "classes",
    "definitions",
    "assets",
    "meshFolders",
    "acceptedFindings",
)
"""The keys that a project file has too."""
_KEYS = (
    "format",
    "name",
    "notes",
    "features",
    "seed",
    "engineAnswers",
    "project",
    "subLevels",
    "identities",
    "starts",
    "gaps",
    "pictures",
    "pendingChanges",
    "openQuestions",
)
_CONTENT_KEYS = ("definitions", "meshFolders", "assets", "actors", "checks", "level")
SCENE_KEYS = tuple(dict.fromkeys((*_KEYS, *_PROJECT_KEYS, *_CONTENT_KEYS, "overrides")))
_SHARED_KEYS = ("definitions", "meshFolders", "assets")
"""The keys that any actor may depend on."""
_LEVEL_KEYS = ("overrides", "subLevels", "identities")
"""The keys that mean nothing without a level."""


class ProjectSource(NamedTuple):
    """The project that a scene lies in or names, its project file, and the scene's level."""

    content: ProjectContent
    settings: Node
    level: Path | None


class _Revisions(NamedTuple):
    """A project, and how often its content and its meshes have changed on disk."""

    project: ProjectContent | None = None
    content: int = 0
    meshes: int = 0


class SceneCache(NamedTuple):
    """What one parse of a scene leaves for the next, so that an edit reads only what it changed."""

    folder: Path
    shared_values: Mapping[str, Any]
    """The JSON of the keys that everything else depends on."""
    revisions: _Revisions
    project_library: Library | None
    catalog: Catalog
    meshes: MeshCache
    assets: Mapping[Hashable, CacheEntry]
    roster: RosterCache


class ParsedScene(NamedTuple):
    """The result of one parse."""

    scene: Scene
    value: dict[str, Any]
    """The scene's JSON, with each actor of the level named as the level names it."""
    cache: SceneCache


def is_scene(root: Node) -> bool:
    """Returns whether some JSON is a scene, and not a definition or other content, to judge by its keys alone."""
    keys = root.value if isinstance(root.value, dict) else {}
    if match_name("id", keys) and not match_name("actors", keys):
        return False
    return any(match_name(key, keys) for key in ("format", "player", *_CONTENT_KEYS))


def add_definitions(root: Node, path: Path, library: Library) -> None:
    """Adds what the scene at `path` lists under `definitions` to the library, and reads nothing else of the scene."""
    key = match_name("definitions", root.value)
    if key and root.value[key] is not None:
        library.add_entries(root.child(key).one_or_more(), path.parent)


def check_format(fields: Fields) -> None:
    """Raises InputError if the `format` cannot be read, or if there is none and the JSON is no scene."""
    if node := fields.get("format"):
        version = node.read(to_integer)
        if version > FORMAT:
            message = f"This scene has format {version}, and this Aimscope reads up to {FORMAT}. Update Aimscope."
            raise node.error(message, "newer-format")
        if version < 1:
            raise node.error(f"There is no format {version}. Write 1.")
    elif not is_scene(fields.node):
        message = (
            'This is not a scene: it has no "actors". To use a definition, list it under a scene\'s "definitions".'
        )
        raise fields.node.error(message, "not-a-scene")


def _project_library(project: ProjectContent, listed: Node | None) -> Library:
    """Reads the definitions that the project file lists, and lays them over those in the project's folders."""
    named = Library()
    named.add_entries(listed.one_or_more() if listed else [], project.root)
    found = Library()
    for file in project.definition_files():
        found.add_file(file, named=False, among_other_data=True)
    named.lay_over(found)
    return named


def _changed_settings(fields: Fields, base: Settings) -> tuple[Settings, Changes]:
    """Returns `base` with the `tunables` and the `rules` of a scene or a project file, and those changes alone."""
    tunables = fields.get("tunables")
    changes = {**read_settings(tunables, TUNABLE_NAMES), **read_settings(fields.get("rules"), RULES)}
    try:
        return base.changed(changes), changes
    except InputError as error:
        raise (tunables or fields.node).error(error.diagnostic.message, "unknown-name") from None


def _read_level(
    fields: Fields, source: ProjectSource | None, catalog: Catalog, progress: Progress, *, detect: bool
) -> Level | None:
    """Reads the scene's level, less what its `subLevels` switch off. Returns None if the scene has no level."""
    if source is None or source.level is None:
        for key in fields.among(_LEVEL_KEYS):
            fields.require(key).warn("unknown-name", 'This does nothing, since the scene has no "level".')
        return None
    listed = fields.get("subLevels")
    chosen = list(listed.entries()) if listed else []
    switched_off = [name.rpartition("/")[2].lower() for name, node in chosen if not node.read(to_boolean)]
    reserved = own_ids(fields.node.value)
    level = source.content.level(source.level, switched_off, reserved, catalog, progress, detect=detect)
    for name, node in chosen:
        if not match_name(name.rpartition("/")[2], level.sub_levels):
            message = f'The level has no sub-level or data layer "{name}". {suggest(name, level.sub_levels)}'
            node.warn("unknown-name", message)
    return level


def _read_features(fields: Fields) -> tuple[str, ...]:
    listed = fields.get("features")
    if listed is None:
        return FEATURES
    return tuple(name.choice(sorted(KNOWN_FEATURES), "feature") for name in listed.one_or_more())


def _read_notes(fields: Fields) -> str:
    listed = fields.get("notes")
    if listed is None:
        return ""
    return "\n\n".join(paragraph.text() for paragraph in listed.one_or_more())


class SceneParser:
    """One parse of a scene's JSON. It takes what has not changed from the `previous` parse, which stays usable.

    `path` is where the scene lies, or would lie: other files count from its folder. `source` has the project and the
    level, if there are any. With `reload_files`, every definition and mesh file is read anew. Raises InputError.
    """

    def __init__(
        self,
        root: Node,
        path: Path,
        source: ProjectSource | None = None,
        previous: SceneCache | None = None,
        *,
        reload_files: bool = False,
    ) -> None:
        self._root = root
        self._path = path
        self._source = source
        self._previous = previous
        self._once_keys = OnceKeys()
        self._fields = root.fields(*SCENE_KEYS)
        check_format(self._fields)

        project = source.content if source else None
        self._project = project
        self._revisions = _Revisions()
        if project:
            self._revisions = _Revisions(project, project.content_revision, project.mesh_revision)
        project_file = source.settings if source else Node({}, "")
        self._project_fields = project_file.reporting_to(root.findings).fields(*_PROJECT_KEYS, "engine")
        self._shared_values = {key: [node.value for node in self._layers(key)] for key in _SHARED_KEYS}

        # Each of these is the previous cache if that share of it still holds, and else None.
        self._same_files = None if reload_files else self._previous_of_same_files()
        self._same_definitions = self._if_unchanged(self._same_files, "definitions")
        self._same_folders = self._if_unchanged(self._same_files, "meshFolders")
        self._same_meshes: SceneCache | None = None
        if self._same_folders and self._same_folders.revisions == self._revisions:
            self._same_meshes = self._same_folders
        self._same_assets = self._if_unchanged(self._same_meshes, "assets")

    def _layers(self, key: str) -> list[Node]:
        """Returns the scene's value for a key and then the project file's, leaving out any that is not given."""
        return [node for node in (self._fields.get(key), self._project_fields.get(key)) if node]

    def _previous_of_same_files(self) -> SceneCache | None:
        """Returns the previous cache if it is of the same folder and project, whose definitions have not changed."""
        previous = self._previous
        if previous is None or previous.folder != self._path.parent:
            return None
        if previous.revisions.project is not self._project or previous.revisions.content != self._revisions.content:
            return None
        return previous

    def _if_unchanged(self, cache: SceneCache | None, key: str) -> SceneCache | None:
        """Returns `cache` if it was made from the same JSON under that key, and else None."""
        return cache if cache and is_unchanged(cache.shared_values[key], self._shared_values[key]) else None

    def _read_project_library(self) -> Library | None:
        if self._same_files:
            return self._same_files.project_library
        if self._project is None:
            return None
        return _project_library(self._project, self._project_fields.get("definitions"))

    def _read_library(self, project_library: Library | None) -> Library:
        """Reads the scene's `definitions`, and lays them over the project's."""
        listed = self._fields.get("definitions")
        entries = listed.one_or_more() if listed else []
        if self._same_definitions:
            return self._same_definitions.catalog.library.for_same_entries(entries)
        library = Library()
        library.add_entries(entries, self._path.parent)
        library.lay_over(project_library)
        return library

    def _mesh_cache(self) -> MeshCache:
        if self._same_folders:
            return self._same_folders.meshes
        return MeshCache(self._path.parent, project_file_in(self._project.root) if self._project else None)

    def _read_assets(self, geometry: GeometryReader, cache: IdentityCache[Geometry]) -> Assets:
        identity = self._same_assets.catalog.assets.identity if self._same_assets else None
        return Assets(self._layers("assets"), geometry, self._layers("meshFolders"), cache, self._project, identity)

    def _read_detect(self) -> bool:
        """Reads `detect`, which is false unless the scene or else the project file says otherwise."""
        said = [node.read(to_boolean) for node in self._layers("detect")]
        return bool(said) and said[0]

    def _read_settings(self, game: DetectedGame | None) -> Settings:
        """Reads the scene's tunables and rules. The project file's, over what was detected, count as today's game."""
        usual = Settings(project_channels=self._project.channels if self._project else ())
        today, of_the_project = _changed_settings(self._project_fields, usual.changed(game.settings if game else {}))
        if "picker" not in of_the_project and not of_the_project.keys().isdisjoint(ONLY_FOR["alis"]):
            today = today.changed({"picker": "alis"})  # Whoever tunes that picker has it.
        settings, of_the_scene = _changed_settings(self._fields, replace(today, today=today.values))
        is_given = any(name in of_the_project or name in of_the_scene for name in ONLY_FOR["trace"])
        is_assumed = game.is_trace_assumed if game else self._read_detect()  # A repro has no level to tell.
        return replace(settings, has_guessed_trace=is_assumed and not is_given)

    def _read_player(self, library: Library, game: DetectedGame | None) -> Player:
        """Reads the scene's player over the project file's, and that over the one that was detected."""
        detected = Player(pawn=game.pawn, base_eye_height_cm=game.base_eye_height_cm) if game else Player()
        of_the_project = read_player(self._project_fields.get("player"), library, self._once_keys, detected)
        return read_player(self._fields.get("player"), library, self._once_keys, of_the_project)

    def _with_current_names(self, level: Level | None, library: Library) -> Fields:
        """Returns the scene's fields, with each actor of the level named as the level names it."""
        root = self._root
        value = with_identities(root, level.names, library) if level else root.value
        if value is root.value:
            return self._fields
        return Node(value, root.origin, root.findings).fields(*SCENE_KEYS)

    def _roster_cache(self) -> RosterCache:
        """Returns what still holds of the previous actors. With other assets or definitions, only their names do."""
        if self._same_assets and self._same_definitions:
            return self._same_assets.roster
        return RosterCache(whole=self._previous.roster.whole if self._previous else None)

    def parse(self, progress: Progress = no_progress) -> ParsedScene:
        """Reads the scene. Call it once. Raises InputError."""
        project = self._project
        once_keys = self._once_keys
        project_library = self._read_project_library()
        library = self._read_library(project_library)
        meshes = self._mesh_cache()
        asset_cache = IdentityCache[Geometry](once_keys, self._same_meshes.assets if self._same_meshes else {})
        geometry = GeometryReader(MeshStore(meshes, once_keys), project.profiles if project else PROFILES)
        catalog = Catalog(library, self._read_assets(geometry, asset_cache))
        level = _read_level(self._fields, self._source, catalog, progress, detect=self._read_detect())
        game = level.game if level else None
        settings = self._read_settings(game)
        player = self._read_player(library, game)
        fields = self._with_current_names(level, library)
        reader = ActorReader(catalog, geometry, project)
        project_classes = self._project_fields.get("classes")
        roster, roster_cache = read_roster(fields, project_classes, level, reader, once_keys, self._roster_cache())
        scene = Scene(
            path=self._path,
            name=fields.read("name", to_text, "") or self._path.name.removesuffix(SCENE_SUFFIX),
            notes=_read_notes(fields),
            player=player,
            settings=settings,
            features=_read_features(fields),
            seed=fields.read("seed", to_integer, 0),
            roster=roster,
            catalog=catalog,
            checks=fields.get("checks"),
            warnings=tuple(dict.fromkeys(self._root.findings)),
            mesh_files=geometry.meshes.paths,
            engine_answers=fields.get("engineAnswers"),
            accepted_findings=fields.get("acceptedFindings"),
            project_acceptances=self._project_fields.get("acceptedFindings"),
            pictures=fields.get("pictures"),
            project=project,
            level=level,
            level_roster=roster_cache.level or Roster(()),
            own_count=len(roster_cache.own.actors),
            starts=tuple(start.read(to_vector) for start in fields.items("starts")),
            gaps=(*(level.gaps if level else ()), *read_gaps(fields)),
        )
        cache = SceneCache(
            folder=self._path.parent,
            shared_values=self._shared_values,
            revisions=self._revisions,
            project_library=project_library,
            catalog=catalog,
            meshes=meshes,
            assets=asset_cache.kept,
            roster=roster_cache,
        )
        return ParsedScene(scene, fields.node.value, cache)


@gc_paused()
def read_scene(root: Node, path: Path) -> Scene:
    """Returns the Scene that some JSON describes by itself, without a project or a level. Raises InputError.

    `path` is where the scene lies, or would lie: other files count from its folder.
    """
    return SceneParser(root, path).parse().scene
