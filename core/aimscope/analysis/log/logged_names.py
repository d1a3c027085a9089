"""Reads which map a game's log is in, and matches the names that a log prints."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from aimscope.scene.model import Scene

if TYPE_CHECKING:
    from aimscope.unreal.project.project import Project

# Each begins with plain letters, which is what makes a search of a huge log quick.
MAP_LINES = (
    re.compile(r"LogLoad: LoadMap: ([^?#\s]+)"),
    re.compile(r"Bringing World (\S+)"),
    re.compile(r'MAP LOAD FILE="[^"\n]*?([^"\n/\\]+)"'),  # The editor's.
    re.compile(r"MapName: (?<![^\n\]]MapName: )(\S+)"),  # In the file that BugIt writes beside its screenshot.
)
_PLAYED_COPY = re.compile(r"^(UEDPIE_\d+_|UEDPC)")
_LOST_LETTERS = re.compile("[?\ufffd]")


def name_pattern(printed: str) -> re.Pattern[str]:
    """Returns a pattern, in any letter case, for the names that a name printed in a log may stand for.

    An ANSI log has a question mark for each letter that it lacks, which here matches any letter.
    """
    pieces = [re.escape(piece) for piece in _LOST_LETTERS.split(printed)]
    return re.compile(".".join(pieces), re.IGNORECASE)


class LoggedMap(NamedTuple):
    """A map as a log names it."""

    name: str
    package: str = ""
    """Its path, as in `/Game/Maps/Flat`, if the log gives that."""

    @staticmethod
    def of(printed: str) -> "LoggedMap":
        """Parses a map's name or path as a log prints it, perhaps after a server's address."""
        _, slash, path = printed.partition("/")
        folder, _, last = (path if slash else printed).rpartition("/")
        name = _PLAYED_COPY.sub("", last.partition(".")[0])
        # The editor plays a copy under /Temp, whose path says nothing sure about the original's.
        has_path = folder and not printed.startswith("/Temp/")
        return LoggedMap(name, f"/{folder}/{name}" if has_path else "")

    def is_like(self, other: "LoggedMap") -> bool:
        """Returns whether both are the same map: by their paths, or by their names where one has no path."""
        if self.package and other.package:
            return bool(name_pattern(self.package).fullmatch(other.package))
        return bool(name_pattern(self.name).fullmatch(other.name))


def map_of(scene: Scene) -> LoggedMap | None:
    """Returns the map of a scene's level as a log would name it, or None if the scene has no level."""
    if scene.level is None:
        return None
    project = cast("Project", scene.project)
    file = Path(os.path.abspath(scene.level.path))  # noqa: PTH100
    has_path = project.descriptor and any(file.is_relative_to(folder) for folder in project.mounts.folders.values())
    return LoggedMap(file.stem, project.mounts.package_of(file) if has_path else "")


def file_of(logged: LoggedMap, scene: Scene) -> Path | None:
    """Returns the file of a logged map in the scene's project, or None unless exactly one map fits."""
    project = cast("Project | None", scene.project)
    maps = project.maps() if project else {}
    fitting = [file for package, file in maps.items() if logged.is_like(LoggedMap(file.stem, package))]
    return fitting[0] if len(fitting) == 1 else None
