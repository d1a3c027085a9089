"""A map's World Partition actors, each in a file of its own. Only files that have changed are read again."""

import bisect
import os
from collections.abc import Collection, Iterable
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from aimscope.progress import Progress, no_progress
from aimscope.reading.limits import LEVEL_ACTORS
from aimscope.reading.windows_files import is_folder
from aimscope.scene.gaps import Gap
from aimscope.unreal.classes import file_gap
from aimscope.unreal.maps import read_actors
from aimscope.unreal.mounts import Stamp, files_in, stamp_of
from aimscope.unreal.package.faults import READ_FAULTS, as_package_error
from aimscope.unreal.package.package import Package
from aimscope.unreal.package_store import PackageStore, Sources
from aimscope.unreal.placed import PlacedActor
from aimscope.unreal.placed_reader import PlacedReader

_ORDER = attrgetter("label", "name", "file")
_FILES_BETWEEN_REPORTS = 64


class ActorFile(NamedTuple):
    """What one file held, and the Blueprints that it was read with."""

    stamp: Stamp
    sources: Sources
    actors: list[PlacedActor]
    gaps: list[Gap]


_NO_FILE = ActorFile(None, (), [], [])


class ExternalActors:
    """The files below one folder. `actors` is in order of their labels, and is replaced when it changes."""

    def __init__(self, package: str, folder: Path, store: PackageStore, reader: PlacedReader) -> None:
        self.folder, self._package, self._store, self._reader = str(folder), package, store, reader
        self.files: dict[str, ActorFile] = {}
        self.actors: list[PlacedActor] = []
        self._with_gaps: set[str] = set()
        self._changed: set[str] | None = None
        """None until the whole folder has been looked at."""

    @property
    def gaps(self) -> list[Gap]:
        return [gap for file in sorted(self._with_gaps) for gap in self.files[file].gaps]

    def note_changes(self, files: Iterable[str] | None) -> None:
        """None if any file may have changed."""
        self._changed = None if files is None or self._changed is None else self._changed.union(files)

    def files_in_folder(self, folder: Path) -> list[str]:
        """Those that are in it now; or, if it has gone, those that were."""
        if is_folder(folder):
            return [path for path, _ in files_in(folder, ".uasset")]
        return [file for file in self.files if file.startswith(f"{folder}{os.sep}")]

    def note_blueprints_changed(self) -> None:
        stale = {
            each for each in set(map(attrgetter("sources"), self.files.values())) if not self._store.are_current(each)
        }
        if stale:
            self.note_changes(file for file, known in self.files.items() if known.sources in stale)

    def _read_actors(self, file: str) -> tuple[list[PlacedActor], list[Gap]]:
        inner, (_, mount, rest) = (
            file[len(self.folder) : -len(".uasset")].replace(os.sep, "/"),
            self._package.split("/", 2),
        )
        path = f"/{mount}/__ExternalActors__/{rest}{inner}"
        try:
            package, own = Package.from_file(file, path), self._package.lower()
            # A map in a folder that is named after this one has its actors below this folder too.
            exports = [
                each for each in package.external_actors() if not package.level_of(each).lower().startswith(f"{own}/")
            ]
            read = read_actors(exports, self._reader, path, file)
            package.forget_objects()
            return read
        except READ_FAULTS as error:
            fault = as_package_error(error)
        if (
            fault.code == "damaged-file"
            and self._changed is not None
            and (known := self.files.get(file))
            and known.actors
        ):
            return known.actors, [file_gap(path, fault, f"{known.actors[0].label} is shown as it was last read")]
        return [], [file_gap(path, fault, "its actor is left out")]

    def _read(self, file: str, stamp: Stamp) -> ActorFile:
        sources, (actors, gaps) = self._store.tracked(lambda: self._read_actors(file))
        self._store.is_dirty = True
        return ActorFile(stamp, sources, actors, gaps)

    def _scan(self, progress: Progress) -> None:
        stamps: dict[str, Stamp] = {}
        for path, entry in files_in(self.folder, ".uasset"):
            if not len(stamps) % _FILES_BETWEEN_REPORTS:
                progress(0.0)
            # Windows lists a folder with its files' stamps, so asking the entry costs nothing there.
            stamps[path] = stamp_of(entry)
        LEVEL_ACTORS.check_in(len(stamps), self.folder)
        current = {
            each for each in set(map(attrgetter("sources"), self.files.values())) if self._store.are_current(each)
        }
        files = {
            file: known
            for file, known in self.files.items()
            if stamps.get(file) == known.stamp and known.sources in current
        }
        unread = [file for file in stamps if file not in files] if len(files) < len(stamps) else []
        for done, file in enumerate(unread):
            if not done % _FILES_BETWEEN_REPORTS:
                progress(done / len(unread))
            files[file] = self._read(file, stamps[file])
        if unread or len(files) != len(self.files) or not self.actors:
            self.actors = sorted(chain.from_iterable(map(attrgetter("actors"), files.values())), key=_ORDER)
        if unread:  # In this order they come out of the cache sorted, and side by side in memory.
            files = dict.fromkeys(map(attrgetter("file"), self.actors), _NO_FILE) | files
        self.files, self._with_gaps = files, {file for file, known in files.items() if known.gaps}

    def _read_again(self, changed: Collection[str]) -> None:
        actors = self.actors.copy()
        for file in changed:
            stamp = stamp_of(file)
            new, old = stamp and self._read(file, stamp), self.files.pop(file, None)
            self._with_gaps.discard(file)
            for actor in old.actors if old else ():
                del actors[bisect.bisect_left(actors, _ORDER(actor), key=_ORDER)]
            if new:
                self.files[file] = new
                self._with_gaps.update([file] if new.gaps else ())
                for actor in new.actors:
                    bisect.insort(actors, actor, key=_ORDER)
        self.actors = actors

    def update(self, progress: Progress = no_progress) -> None:
        if self._changed is None:
            self._scan(progress)
        elif self._changed:
            self._read_again(self._changed)
        self._changed = set()
