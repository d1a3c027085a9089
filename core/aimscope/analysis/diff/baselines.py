"""What a level is compared with: other files, a git revision, a saved audit, or itself under other settings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from aimscope.analysis.diff.packed_side import restored
from aimscope.analysis.diff.saved_audit import SavedAudit, is_saved_audit
from aimscope.analysis.diff.sides import Side
from aimscope.editing.loader import SceneReading
from aimscope.editing.opening import is_project, load_reading, open_project
from aimscope.editing.project_maps import PlayedMap, map_of
from aimscope.editing.unedited import edits_of, without_edits
from aimscope.files.diagnostics import InputError, input_error
from aimscope.files.git.revision import Revision, revision_of
from aimscope.progress import Progress
from aimscope.scene.roster import Roster


class Earlier(NamedTuple):
    """The old side of one level."""

    side: Side
    reading: SceneReading | None = None
    """What it was read from, if that is at hand."""
    findings: frozenset[tuple[str, str, str]] | None = None
    """For a saved audit, the code, the actor and the severity of each finding that it reported."""
    note: str = ""
    packed_level: Side | None = None
    """For a saved audit of a scene with edits, its level without them."""

    @staticmethod
    def of(reading: SceneReading) -> "Earlier":
        """Returns the old side that a reading gives."""
        return Earlier(Side.of(reading.scene), reading)

    @staticmethod
    def nothing(new: SceneReading, note: str) -> "Earlier":
        """Returns the old side of a level that was not there: one with no actors."""
        return Earlier(Side.of(replace(new.scene, roster=Roster(()), gaps=(), own_count=0)), note=note)

    def level_alone(self, new_level: Side) -> Side:
        """Returns the side without the edits that its level lacks. `new_level` is the new side without its own."""
        if self.packed_level:
            return restored(self.packed_level, new_level)
        if self.reading and edits_of(self.reading):
            return Side.of(without_edits(self.reading).scene)
        return self.side


def _is_readable(file: Path | None) -> bool:
    """Tells whether a map can be read. One that is not there counts as readable, since no fault of it was known."""
    try:
        return file is None or load_reading(file) is not None
    except InputError:
        return False


def _read_earlier(old_file: Path, new: SceneReading, progress: Progress) -> Earlier:
    """Reads an old side. An old map that is damaged counts as empty, since a change may be what mends it."""
    try:
        return Earlier.of(load_reading(old_file, progress))
    except InputError as error:
        if error.diagnostic.code != "damaged-file":
            raise
        return Earlier.nothing(new, f"{old_file.name} was damaged before, so all that it has is new.")


class Baseline(Protocol):
    """The source of old sides."""

    def earlier(self, new: SceneReading, file: Path, progress: Progress) -> Earlier:
        """Returns the old side of the level `new`, which was opened from `file`. Raises InputError."""

    def could_read(self, played: PlayedMap) -> bool:
        """Tells whether a map of the new project had no fault that kept it from being read."""

    def maps(self) -> list[str]:
        """Returns the package paths of the maps that it has, where it knows of a whole project."""


class SameLevel:
    """The level itself, as its files have its settings."""

    def earlier(self, new: SceneReading, file: Path, progress: Progress) -> Earlier:
        """Returns the level `new` as an old side."""
        return Earlier.of(new)

    def could_read(self, played: PlayedMap) -> bool:
        """Tells whether the map can be read as it is now."""
        return _is_readable(played.file)

    def maps(self) -> list[str]:
        """Returns no map, since none can have gone."""
        return []


class OtherFiles:
    """A scene, a map or a project on disk. A project stands for the map of the same name as the new side's."""

    def __init__(self, argument: str | Path) -> None:
        self._argument = argument
        self._project = open_project(Path(argument)) if is_project(Path(argument)) else None

    def earlier(self, new: SceneReading, file: Path, progress: Progress) -> Earlier:
        """Reads the old side. Raises InputError."""
        package = map_of(new.scene)
        if self._project is None or package is None:
            return Earlier.of(load_reading(self._argument, progress))
        old_file = self._project.mounts.file_of(package)
        if old_file is None:
            return Earlier.nothing(new, f"The old project has no {package}, so all that it has is new.")
        return _read_earlier(old_file, new, progress)

    def could_read(self, played: PlayedMap) -> bool:
        """Tells whether the old project's map of that name can be read."""
        return _is_readable(self._project.mounts.file_of(played.package) if self._project else None)

    def maps(self) -> list[str]:
        """Returns the package paths of the project's maps. Raises InputError if it is no project."""
        if self._project is None:
            message = "With --all-maps, the old side must be a project, or a file from audit --all-maps --save."
            raise input_error(message, self._argument)
        return list(self._project.maps())


class GitRevision:
    """The same files at an earlier commit."""

    def __init__(self, revision: Revision) -> None:
        self._revision = revision

    def earlier(self, new: SceneReading, file: Path, progress: Progress) -> Earlier:
        """Reads `file` as the revision has it. Raises InputError, also if Git LFS has not fetched what it needs."""
        old_file = self._revision.path_of(file)
        if old_file is None:
            return Earlier.nothing(new, f"{self._revision.name} has no {file.name}, so all that it has is new.")
        earlier = _read_earlier(old_file, new, progress)
        self._revision.refuse_missing_content()
        return earlier

    def could_read(self, played: PlayedMap) -> bool:
        """Tells whether the map can be read as the revision has it."""
        return _is_readable(self._revision.path_of(played.file))

    def maps(self) -> list[str]:
        """Returns no map, since git itself tells which were deleted."""
        return []


class FromSavedAudit:
    """The levels in a file from `audit --save`."""

    def __init__(self, saved: SavedAudit) -> None:
        self._saved = saved

    def earlier(self, new: SceneReading, file: Path, progress: Progress) -> Earlier:
        """Reads the saved level of the same map. Raises InputError if the file is of other maps, or is damaged."""
        package = map_of(new.scene)
        by_folded_name = {name and name.casefold(): name for name in self._saved.maps}
        folded = package and package.casefold()
        if folded not in by_folded_name and not self._saved.is_whole_project:
            held = ", ".join(name or "a scene with no level" for name in self._saved.maps)
            message = f"This saved audit is of {held}, and not of {package or new.scene.name}. Name the right file."
            raise input_error(message, self._saved.path)
        saved = self._saved.read(by_folded_name[folded]) if folded in by_folded_name else None
        if saved is None or saved.side is None:
            return Earlier.nothing(new, f"The saved audit has no level for {file.name}, so all that it has is new.")
        return Earlier(restored(saved.side, Side.of(new.scene)), findings=saved.findings, packed_level=saved.unedited)

    def could_read(self, played: PlayedMap) -> bool:
        """Tells whether the map was read when the audit was saved."""
        return played.package not in self._saved.maps or self._saved.read(played.package).side is not None

    def maps(self) -> list[str]:
        """Returns the package paths of the saved maps. Raises InputError unless they are those of a whole project."""
        if not self._saved.is_whole_project:
            raise input_error("This audit was saved without --all-maps. Save it again with that.", self._saved.path)
        return [name for name in self._saved.maps if name]


@contextmanager
def baseline_for(new: Path, old: str | Path | None, since: str | None) -> Iterator[Baseline]:
    """Lends the baseline that is named: `old` if given, else the git revision `since`, else the level itself.

    `new` is the new side's file or folder. Raises InputError.
    """
    if old is not None:
        yield FromSavedAudit(SavedAudit(Path(old))) if is_saved_audit(Path(old)) else OtherFiles(old)
    elif since is not None:
        folder = Path(os.path.realpath(new))
        with revision_of(folder if folder.is_dir() else folder.parent, since) as revision:
            yield GitRevision(revision)
    else:
        yield SameLevel()
