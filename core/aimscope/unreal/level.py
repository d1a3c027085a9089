"""A whole level: a map with its World Partition actors, its sub-levels and its level instances."""

from collections.abc import Collection, Iterable, Sequence
from itertools import compress
from operator import attrgetter
from pathlib import Path

from aimscope.geometry.transforms import IDENTITY, Transform
from aimscope.progress import Progress, subrange
from aimscope.reading.diagnostics import input_error
from aimscope.reading.limits import LEVEL_ACTORS, NESTING
from aimscope.scene.gaps import Gap
from aimscope.scene.sequences import Mapped
from aimscope.unreal.assembly import MapPlacement
from aimscope.unreal.classes import file_gap
from aimscope.unreal.external_actors import ActorFile, ExternalActors
from aimscope.unreal.maps import MapFile, read_map
from aimscope.unreal.package.faults import READ_FAULTS, PackageError, as_package_error
from aimscope.unreal.package_store import PackageStore
from aimscope.unreal.placed import PlacedActor
from aimscope.unreal.placed_reader import PlacedReader

_MOST_MAP_USES = 100_000


class Expansion:
    """Every actor of one level in one list, with the use of a map that each comes from."""

    def __init__(self) -> None:
        self.actors: list[PlacedActor] = []
        self.maps: list[MapPlacement] = []
        self.gaps: list[Gap] = []
        self.sub_levels: dict[str, bool] = {}
        """Each one's name, and whether it is included."""


class LevelReader:
    """The maps of one project. What was read stays, so reading again costs only what has changed."""

    def __init__(self, store: PackageStore) -> None:
        self._store, self._reader = store, PlacedReader(store.class_info)
        self.external: dict[str, ExternalActors] = {}
        self.cached_files: dict[str, dict[str, ActorFile]] = {}
        """From the disk cache, by folder."""
        self._last_read: dict[str, MapFile] = {}
        self._inner_maps: dict[str, Mapped[PlacedActor, str]] = {}

    def note_changes(self, paths: Iterable[Path]) -> list[Path]:
        """Gives those that are not actors' files."""
        others = []
        for path in paths:
            if inside := [each for each in self.external.values() if path.is_relative_to(each.folder)]:
                # A folder that came or went may have brought files with it. Unreal's temporary files say nothing.
                for each in inside if path.suffix.lower() == ".uasset" or not path.suffix else ():
                    each.note_changes([str(path)] if path.suffix else each.files_in_folder(path))
            else:
                others.append(path)
                for each in self.external.values():
                    each.note_changes(None if Path(each.folder).is_relative_to(path) else ())
        return others

    def _map_file(self, package: str, gaps: list[Gap], progress: Progress) -> MapFile:
        """Raises PackageError."""
        try:
            found = self._store.cached(
                ("map", package), lambda: read_map(self._store.find_world(package), self._reader, progress)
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
        if package not in self.external and (folder := self._store.mounts.external_actors_of(package)):
            self.external[package] = ExternalActors(package, folder, self._store, self._reader)
            self.external[package].files = self.cached_files.pop(str(folder), {})
        if found := self.external.get(package):
            found.update(progress)
        return found

    def _add_map(
        self, level: Expansion, own: MapFile, use: MapPlacement, chain: Sequence[str], progress: Progress
    ) -> None:
        first, external = len(level.actors), self._external_actors(own.package, progress)
        level.actors += own.actors
        level.gaps += own.gaps
        if external:
            level.actors += external.actors
            level.gaps += external.gaps
        level.maps.append(use._replace(actors=(places := range(first, len(level.actors)))))
        LEVEL_ACTORS.check_in(
            max(len(level.actors), len(level.maps) * LEVEL_ACTORS.most // _MOST_MAP_USES), own.package
        )
        inner_maps = self._inner_maps[own.package] = Mapped(
            level.actors[first:], attrgetter("instanced_level"), self._inner_maps.get(own.package)
        )
        for host in compress(places, inner_maps.results):
            inner = level.actors[host].instanced_level
            self._add_inner(
                level, inner, MapPlacement(places, host=host), (*chain, own.package.lower()), subrange(progress, 1, 1)
            )

    def _add_inner(
        self, level: Expansion, package: str, use: MapPlacement, chain: Sequence[str], progress: Progress
    ) -> None:
        progress(0.0)
        try:
            inner = self._map_file(package, level.gaps, subrange(progress, 0, 0))
            if inner.package.lower() in chain or len(chain) > NESTING.most // 2:
                raise PackageError("damaged-file", "is placed inside itself")
        except PackageError as error:
            level.gaps.append(file_gap(package, error, "its actors are left out"))
        else:
            self._add_map(level, inner, use, chain, progress)

    def expand(self, file: Path, switched_off: Collection[str], progress: Progress) -> Expansion:
        """`switched_off` has sub-levels' names in lower case. Raises InputError if the map itself cannot be read."""
        level, package = Expansion(), self._store.mounts.package_of(file)
        try:
            own = self._map_file(package, level.gaps, subrange(progress, 0, 0.1))
        except PackageError as error:
            raise input_error(f"This map {error.cause}. {error.remedy}".strip(), file, code=error.code) from None
        included: list[tuple[str, Transform]] = []
        for path, transform in own.sub_levels:
            name = path.rpartition("/")[2]
            level.sub_levels[name] = name.lower() not in switched_off
            included += [(path, transform)] * level.sub_levels[name]
        stages = [
            subrange(subrange(progress, 0.1, 1), i / (len(included) + 1), (i + 1) / (len(included) + 1))
            for i in range(len(included) + 1)
        ]
        self._add_map(level, own, MapPlacement(range(0), IDENTITY), (), stages[0])
        for (path, transform), stage in zip(included, stages[1:], strict=True):
            self._add_inner(level, path, MapPlacement(range(0), transform), (own.package.lower(),), stage)
        return level
