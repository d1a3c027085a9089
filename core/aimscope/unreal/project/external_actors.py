"""A map's World Partition actors, each in a file of its own. Only files that have changed are read again."""

import bisect
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from aimscope.files.limits import LEVEL_ACTORS
from aimscope.files.on_demand import supplier_of
from aimscope.files.windows_files import is_folder
from aimscope.process_map import process_map
from aimscope.progress import Progress, no_progress
from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.classes import file_gap
from aimscope.unreal.actors.placed import PlacedActor
from aimscope.unreal.actors.placed_reader import PlacedReader
from aimscope.unreal.package.faults import READ_FAULTS, as_package_error
from aimscope.unreal.package.package import Package
from aimscope.unreal.project.data_layers import DataLayer
from aimscope.unreal.project.maps import Contents, read_actors
from aimscope.unreal.project.mounts import EXTERNAL_ACTORS, Mounts, Stamp, files_in, stamp_of
from aimscope.unreal.project.package_store import PackageStore, Sources

_ORDER = attrgetter("label", "name", "file")
_FILES_BETWEEN_REPORTS = 64
_FEWEST_FILES_SHARED = 4000
"""Fewer are read by the time that another process has started."""


class ActorFile(NamedTuple):
    """What one file held, and the Blueprints that it was read with."""

    stamp: Stamp
    sources: Sources
    actors: list[PlacedActor]
    gaps: list[Gap]
    layers: list[DataLayer]


_NO_FILE = ActorFile(None, (), [], [], [])


class ExternalActors:
    """The actors' files of one map. `actors` is in order of their labels, and is replaced when it changes."""

    def __init__(self, package: str, folder: Path, store: PackageStore, reader: PlacedReader) -> None:
        self.folder = str(folder)
        self._package = package
        self._store = store
        self._reader = reader
        self.files: dict[str, ActorFile] = {}
        self.actors: list[PlacedActor] = []
        self._with_gaps_or_layers: set[str] = set()
        self._changed: set[str] | None = None
        """The files that the next update must read again, or None if it must look at the whole folder."""

    @property
    def gaps(self) -> list[Gap]:
        """Returns the gaps from reading the actors' files, in the order of the files' paths."""
        return [gap for file in sorted(self._with_gaps_or_layers) for gap in self.files[file].gaps]

    @property
    def layers(self) -> list[DataLayer]:
        """Returns the data layers that the actors' files define, in the order of the files' paths."""
        return [layer for file in sorted(self._with_gaps_or_layers) for layer in self.files[file].layers]

    def note_changes(self, files: Iterable[str] | None) -> None:
        """Marks files for the next `update` to read again. None makes it look at the whole folder."""
        if files is None:
            self._changed = None
        elif self._changed is not None:
            self._changed = self._changed.union(files)

    def files_in_folder(self, folder: Path) -> list[str]:
        """Returns the `.uasset` files below a folder; or, if the folder has gone, those that were read from it."""
        if is_folder(folder):
            return [path for path, _ in files_in(folder, ".uasset")]
        return [file for file in self.files if file.startswith(f"{folder}{os.sep}")]

    def _stale_sources(self) -> set[Sources]:
        """Returns the sources of the files read so far in which some Blueprint has changed."""
        distinct = set(map(attrgetter("sources"), self.files.values()))
        return {sources for sources in distinct if not self._store.are_current(sources)}

    def note_blueprints_changed(self) -> None:
        """Marks the files whose Blueprints have changed on disk, for the next `update` to read again."""
        if stale := self._stale_sources():
            self.note_changes(file for file, known in self.files.items() if known.sources in stale)

    def _read_actors(self, file: str) -> Contents:
        """Reads the actors of one file. A file that cannot be read gives a gap."""
        _, mount, map_path = self._package.split("/", 2)
        inner = file[len(self.folder) : -len(".uasset")].replace(os.sep, "/")
        path = f"/{mount}/{EXTERNAL_ACTORS}/{map_path}{inner}"
        # A map in a folder that is named after this one has its actors below this folder too.
        other_maps = f"{self._package.lower()}/"
        try:
            package = Package.from_file(file, path)
            exports = [
                actor
                for actor in package.external_actors()
                if not package.level_of(actor).lower().startswith(other_maps)
            ]
            contents = read_actors(exports, self._reader, path, file)
            package.forget_objects()
            return contents
        except READ_FAULTS as error:
            fault = as_package_error(error)
        known = self.files.get(file, _NO_FILE)
        may_be_half_saved = fault.code == "damaged-file" and self._changed is not None
        if may_be_half_saved and known.actors:
            gap = file_gap(path, fault, f"{known.actors[0].label} is shown as it was last read")
            return Contents(known.actors, [gap], known.layers)
        return Contents([], [file_gap(path, fault, "its actor is left out")], [])

    def _read(self, file: str, stamp: Stamp) -> ActorFile:
        """Reads one file, and notes the Blueprints that it needed and that the disk cache is out of date."""
        sources, contents = self._store.tracked(lambda: self._read_actors(file))
        self._store.is_dirty = True
        return ActorFile(stamp, sources, *contents)

    def read_batch(self, batch: Sequence[tuple[str, Stamp]]) -> list[ActorFile]:
        """Reads some files, each of which comes with its stamp."""
        return [self._read(file, stamp) for file, stamp in batch]

    def _read_all(self, unread: list[tuple[str, Stamp]], progress: Progress) -> dict[str, ActorFile]:
        """Reads any number of files, and returns what each holds. Other processes help if they are very many."""
        batches = [
            unread[first : first + _FILES_BETWEEN_REPORTS] for first in range(0, len(unread), _FILES_BETWEEN_REPORTS)
        ]
        # Another process could not have an old revision's Blueprints written for it.
        is_worth_sharing = len(unread) >= _FEWEST_FILES_SHARED and not supplier_of(self.folder)
        store = self._store
        make = partial(_batch_reader, self._package, Path(self.folder), store.mounts, store.redirects)
        read = list(
            chain.from_iterable(process_map(self.read_batch, make if is_worth_sharing else None, batches, progress))
        )
        for sources in set(map(attrgetter("sources"), read)):
            store.are_current(sources)  # The store follows only the Blueprints that it has been asked about.
        store.is_dirty |= bool(read)
        return {file: known for (file, _), known in zip(unread, read, strict=True)}

    def _stamps_on_disk(self, progress: Progress) -> dict[str, Stamp]:
        """Returns the stamp of each `.uasset` below the folder. Raises InputError if there are too many."""
        stamps: dict[str, Stamp] = {}
        for path, entry in files_in(self.folder, ".uasset"):
            if not len(stamps) % _FILES_BETWEEN_REPORTS:
                progress(0.0)
            # Windows lists a folder with its files' stamps, so asking the entry costs nothing there.
            stamps[path] = stamp_of(entry)
        LEVEL_ACTORS.check_in(len(stamps), self.folder)
        return stamps

    def _scan(self, progress: Progress) -> None:
        """Looks at the whole folder: reads the files that are new or changed, and forgets those that have gone."""
        stamps = self._stamps_on_disk(progress)
        stale = self._stale_sources()
        files = {
            file: known
            for file, known in self.files.items()
            if stamps.get(file) == known.stamp and known.sources not in stale
        }
        unread = [file for file in stamps if file not in files] if len(files) < len(stamps) else []
        files |= self._read_all([(file, stamps[file]) for file in unread], progress)
        if unread or len(files) != len(self.files) or not self.actors:
            self.actors = sorted(chain.from_iterable(map(attrgetter("actors"), files.values())), key=_ORDER)
        if unread:  # In this order they come out of the cache sorted, and side by side in memory.
            files = dict.fromkeys(map(attrgetter("file"), self.actors), _NO_FILE) | files
        self.files = files
        self._with_gaps_or_layers = {file for file, known in files.items() if known.gaps or known.layers}

    def _read_again(self, changed: Collection[str]) -> None:
        """Replaces the actors of the changed files, and drops those of files that have gone."""
        actors = self.actors.copy()
        for file in changed:
            stamp = stamp_of(file)
            new = self._read(file, stamp) if stamp else None
            old = self.files.pop(file, _NO_FILE)
            self._with_gaps_or_layers.discard(file)
            for actor in old.actors:
                del actors[bisect.bisect_left(actors, _ORDER(actor), key=_ORDER)]
            if new:
                self.files[file] = new
                if new.gaps or new.layers:
                    self._with_gaps_or_layers.add(file)
                for actor in new.actors:
                    bisect.insort(actors, actor, key=_ORDER)
        self.actors = actors

    def update(self, progress: Progress = no_progress) -> None:
        """Brings `actors` and `files` up to date: from the whole folder at first, and later from the marked files."""
        if self._changed is None:
            self._scan(progress)
        elif self._changed:
            self._read_again(self._changed)
        self._changed = set()


def _batch_reader(
    package: str, folder: Path, mounts: Mounts, redirects: dict[str, str]
) -> Callable[[Sequence[tuple[str, Stamp]]], list[ActorFile]]:
    """Returns the function with which another process reads a map's actor files."""
    store = PackageStore(mounts, redirects)
    return ExternalActors(package, folder, store, PlacedReader(store.class_info)).read_batch
