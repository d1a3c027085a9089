"""A whole level: a map with its World Partition actors, its sub-levels and its level instances."""

from collections.abc import Collection, Iterable
from itertools import chain, compress
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from aimscope.files.diagnostics import input_error
from aimscope.files.limits import LEVEL_ACTORS, NESTING
from aimscope.progress import Progress, subrange
from aimscope.scene.gaps import Gap
from aimscope.scene.names import Ids
from aimscope.scene.sequences import Mapped
from aimscope.unreal.actors.assembly import MapPlacement
from aimscope.unreal.actors.classes import file_gap
from aimscope.unreal.actors.placed import PlacedActor
from aimscope.unreal.actors.placed_reader import PlacedReader
from aimscope.unreal.package.faults import READ_FAULTS, PackageError, as_package_error
from aimscope.unreal.project.data_layers import DataLayers, read_external_layers
from aimscope.unreal.project.external_actors import ActorFile, ExternalActors
from aimscope.unreal.project.folders import ActorFolder, paths_of, read_external_folders
from aimscope.unreal.project.maps import Contents, MapFile, read_map
from aimscope.unreal.project.mounts import EXTERNAL_ACTORS
from aimscope.unreal.project.package_store import PackageStore

_MOST_PLACEMENTS = 100_000
_OWN_FILE_SHARE = 0.1
"""The share of the progress that reading the opened map's own file counts for."""
_LAYERS = attrgetter("data_layers")


class Origin(NamedTuple):
    """Where one placement of a map comes from."""

    map: str = ""
    sub_level: str = ""
    """Its name, if the opened map lists it as one."""
    streamed: tuple[str, ...] = ()
    """The sub-levels and data layers that the game must load before any of it is there."""


class Expansion:
    """Every actor of one level in one list, with the placement of a map that each comes from."""

    def __init__(self) -> None:
        self.actors: list[PlacedActor] = []
        self.maps: list[MapPlacement] = []
        self.origins: dict[int, Origin] = {}
        """By indices in `maps`."""
        self.gaps: list[Gap] = []
        self.game_mode = ""
        """The path of the class that the opened map names, if it does."""
        self.sub_levels: dict[str, bool] = {}
        """The name of each sub-level and data layer, and whether it is included."""
        self.streamed: dict[int, tuple[str, ...]] = {}
        """By indices in `actors`, the sub-levels and data layers that the game must load for that actor."""
        self.folders: dict[str, str] = {}
        """The path of each folder object of the Outliner, by its guid."""


class _Walk(NamedTuple):
    """The state of one descent through a level's maps."""

    level: Expansion
    layers: DataLayers
    chain: tuple[str, ...] = ()
    """The maps that lead here, in lower case."""

    def into(self, outer: MapFile) -> "_Walk":
        """Returns the state for the maps that lie inside the map `outer`."""
        return self._replace(chain=(*self.chain, outer.package.lower()))


def _no_actor_files(package: str) -> Gap:
    """Returns the gap for a map whose folder of World Partition actors is missing or empty."""
    _, mount, inner = package.split("/", 2)
    error = PackageError("missing-file", "is not on disk, or is empty")
    return file_gap(f"/{mount}/{EXTERNAL_ACTORS}/{inner}", error, f"the actors of {package} are left out")


def _add_actors(walk: _Walk, actors: list[PlacedActor], origin: Origin) -> list[PlacedActor]:
    """Appends to the level the actors that their data layers include, notes the streamed ones, and returns them all."""
    level = walk.level
    layers = walk.layers
    if origin.streamed or any(map(_LAYERS, actors)):
        actors = [actor for actor in actors if layers.presence(actor.data_layers).is_included]
        for index, actor in enumerate(actors, len(level.actors)):
            if streamed := origin.streamed + layers.presence(actor.data_layers).streamed:
                level.streamed[index] = tuple(dict.fromkeys(streamed))
    level.actors += actors
    return actors


def _choose_sub_levels(
    level: Expansion, own: MapFile, switched_off: Collection[str]
) -> list[tuple[MapPlacement, Origin]]:
    """Notes in `level` whether each of a map's sub-levels is included, and returns the included ones."""
    included = []
    names = Ids()
    for sub_level in own.sub_levels:
        name = sub_level.package.rpartition("/")[2]
        unique_name = names.claim(name)  # Two folders may each have a map of that name.
        level.sub_levels[name] = name.lower() not in switched_off
        if level.sub_levels[name]:
            streamed = () if sub_level.starts_visible else (name,)
            origin = Origin(sub_level.package, unique_name, streamed)
            included.append((MapPlacement(range(0), sub_level.moved_by), origin))
    return included


class LevelReader:
    """The maps of one project. What was read stays, so reading again costs only what has changed."""

    def __init__(self, store: PackageStore) -> None:
        self.store = store
        self._reader = PlacedReader(store.class_info)
        self.external: dict[str, ExternalActors] = {}
        """By the package paths of their maps."""
        self.cached_files: dict[str, dict[str, ActorFile]] = {}
        """From the disk cache, by folder."""
        self._external_folders: dict[Path, dict[str, ActorFolder]] = {}
        self._last_read: dict[str, MapFile] = {}
        self._inner_maps: dict[str, Mapped[PlacedActor, str]] = {}

    def note_changes(self, paths: Iterable[Path]) -> list[Path]:
        """Marks the changed actors' files to be read again, and returns the paths outside every folder of actors."""
        others = []
        for path in paths:
            owners = [external for external in self.external.values() if path.is_relative_to(external.folder)]
            for external in owners:  # Other suffixes are those of Unreal's temporary files, which say nothing.
                if path.suffix.lower() == ".uasset":
                    external.note_changes([str(path)])
                elif not path.suffix:  # A folder that came or went may have brought files with it.
                    external.note_changes(external.files_in_folder(path))
            if not owners:
                others.append(path)
                self._forget_folders_at(path)
                for external in self.external.values():
                    if Path(external.folder).is_relative_to(path):
                        external.note_changes(None)
        return others

    def _forget_folders_at(self, path: Path) -> None:
        for directory in list(self._external_folders):
            if path.is_relative_to(directory) or directory.is_relative_to(path):
                del self._external_folders[directory]

    def _external_objects(self, package: str) -> Path:
        """Returns the directory of the objects, other than actors, that a map saves in files of their own."""
        before, _, after = self.external[package].folder.rpartition(EXTERNAL_ACTORS)
        return Path(f"{before}__ExternalObjects__{after}")

    def _folders(self, own: MapFile) -> dict[str, ActorFolder]:
        """Returns a map's folder objects, from its own file and from theirs."""
        if own.package not in self.external:
            return own.folders
        directory = self._external_objects(own.package)
        if directory not in self._external_folders:
            self._external_folders[directory] = read_external_folders(directory)
        return own.folders | self._external_folders[directory]

    def _map_file(self, package: str, gaps: list[Gap], progress: Progress) -> MapFile:
        """Returns what a map's own file holds.

        If the file has become damaged, it returns what was last read and adds to `gaps`. Raises PackageError.
        """
        try:
            found = self.store.cached(
                ("map", package), lambda: read_map(self.store.find_world(package), self._reader, progress)
            )
        except READ_FAULTS as error:
            fault = as_package_error(error)
            if fault.code != "damaged-file" or package not in self._last_read:
                raise fault from None
            gaps.append(file_gap(package, fault, "it is shown as it was last read"))
            return self._last_read[package]
        self._last_read[package] = found
        return found

    def _external_actors(self, package: str, progress: Progress) -> ExternalActors | None:
        """Returns a map's World Partition actors, brought up to date, or None if the map is in no content folder."""
        external = self.external.get(package)
        if external is None:
            folder = self.store.mounts.external_actors_of(package)
            if folder is None:
                return None
            external = ExternalActors(package, folder, self.store, self._reader)
            external.files = self.cached_files.pop(str(folder), {})
            self.external[package] = external
        external.update(progress)
        return external

    def _contents(self, own: MapFile, is_opened: bool, progress: Progress) -> Contents:
        """Joins what a map holds itself with what its actors' files hold."""
        external = self._external_actors(own.package, progress)
        actors, gaps, layers = own.contents
        if external and external.files:
            return Contents(actors + external.actors, gaps + external.gaps, layers + external.layers)
        if own.is_partitioned or (is_opened and own.is_empty):
            return Contents(actors, [*gaps, _no_actor_files(own.package)], layers)
        return own.contents

    def _add_layers(self, layers: DataLayers, contents: Contents, package: str) -> None:
        """Adds a map's data layers to `layers`. It looks in their own files only if an actor is in an unknown layer."""
        layers.add(contents.layers)
        used = set(chain.from_iterable(set(map(_LAYERS, contents.actors))))
        if not all(map(layers.knows, used)) and package in self.external:
            layers.add(read_external_layers(self._external_objects(package)))

    def _add_map(self, walk: _Walk, own: MapFile, placement: MapPlacement, origin: Origin, progress: Progress) -> None:
        """Adds one placement of a map to the level: its actors, and then the maps of its level instances."""
        level = walk.level
        contents = self._contents(own, is_opened=not walk.chain, progress=progress)
        self._add_layers(walk.layers, contents, own.package)
        first = len(level.actors)
        actors = _add_actors(walk, contents.actors, origin)
        indices = range(first, len(level.actors))
        level.gaps += contents.gaps
        level.folders |= paths_of(self._folders(own))
        level.origins[len(level.maps)] = origin._replace(map=own.package)
        level.maps.append(placement._replace(actors=indices))
        placements_as_actors = len(level.maps) * LEVEL_ACTORS.most // _MOST_PLACEMENTS
        LEVEL_ACTORS.check_in(max(len(level.actors), placements_as_actors), own.package)
        inner_maps = Mapped(actors, attrgetter("instanced_level"), self._inner_maps.get(own.package))
        self._inner_maps[own.package] = inner_maps
        for host in compress(indices, inner_maps.results):
            inner = Origin(level.actors[host].instanced_level, streamed=level.streamed.get(host, ()))
            self._add_inner(walk.into(own), MapPlacement(indices, host=host), inner, subrange(progress, 1, 1))

    def _add_inner(self, walk: _Walk, placement: MapPlacement, origin: Origin, progress: Progress) -> None:
        """Adds a sub-level or a level instance to the level, or a gap if its map cannot be read or contains itself."""
        progress(0.0)
        try:
            inner = self._map_file(origin.map, walk.level.gaps, subrange(progress, 0, 0))
            if inner.package.lower() in walk.chain or len(walk.chain) > NESTING.most // 2:
                raise PackageError("damaged-file", "is placed inside itself")
        except PackageError as error:
            walk.level.gaps.append(file_gap(origin.map, error, "its actors are left out"))
        else:
            self._add_map(walk, inner, placement, origin, progress)

    def expand(self, file: Path, switched_off: Collection[str], progress: Progress) -> Expansion:
        """Reads the map in `file` with its World Partition actors, sub-levels and level instances, as one level.

        `switched_off` has the names, in lower case, of the sub-levels and data layers to leave out.
        Raises InputError if the map itself cannot be read.
        """
        level = Expansion()
        package = self.store.mounts.package_of(file)
        try:
            own = self._map_file(package, level.gaps, subrange(progress, 0, _OWN_FILE_SHARE))
        except PackageError as error:
            raise input_error(f"This map {error.cause}. {error.remedy}".strip(), file, code=error.code) from None
        level.game_mode = own.game_mode
        included = _choose_sub_levels(level, own, switched_off)
        rest = subrange(progress, _OWN_FILE_SHARE, 1)
        map_count = len(included) + 1
        stages = [subrange(rest, index / map_count, (index + 1) / map_count) for index in range(map_count)]
        walk = _Walk(level, DataLayers(switched_off, self.store))
        self._add_map(walk, own, MapPlacement(range(0)), Origin(), stages[0])
        for (placement, origin), stage in zip(included, stages[1:], strict=True):
            self._add_inner(walk.into(own), placement, origin, stage)
        level.sub_levels |= walk.layers.switches
        level.gaps += walk.layers.gaps
        return level
