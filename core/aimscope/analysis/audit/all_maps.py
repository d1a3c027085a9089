"""Audits every played map of a project."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from aimscope.analysis.audit.codes import Code
from aimscope.analysis.audit.findings import Finding
from aimscope.analysis.audit.result import Audit
from aimscope.analysis.audit.run import audit_reading
from aimscope.editing.loader import SceneReading
from aimscope.editing.opening import load_reading
from aimscope.editing.project_maps import PlayedMap, in_turn, played_maps
from aimscope.files.diagnostics import InputError
from aimscope.geometry.transforms import Pose
from aimscope.progress import Progress, no_progress, subrange
from aimscope.scene.settings import Changes

if TYPE_CHECKING:
    from aimscope.unreal.project.project import Project

_LISTING_SHARE = 0.1
_READING_SHARE = 0.2


class MapAudit(NamedTuple):
    """The audit of one map of a project."""

    map: PlayedMap
    reading: SceneReading | None
    """None if the map cannot be read. Its audit then has one finding, which says so."""
    audit: Audit

    @property
    def is_passed_over(self) -> bool:
        """Tells whether the map has no target, and nothing that was not read could hold one."""
        return bool(self.audit.no_target) and not self.audit.open_findings


def unreadable_map(played: PlayedMap, error: InputError) -> Finding:
    """Returns the finding that a map cannot be read. Raises `error` if that is about any other file."""
    said = error.diagnostic
    if said.file.endswith(".json"):  # The project file is the same for every map, so it is bad input.
        raise error
    problem = f"{played.package} was not read. {said.message}"
    return Finding(Code.UNREADABLE, "", (), problem, Pose(), cause=said.code, files=(played.package,))


def audit_map(played: PlayedMap, changes: Changes, progress: Progress = no_progress) -> MapAudit:
    """Reads and audits one map, with some settings changed. Raises InputError for a fault in the project file."""
    try:
        reading = load_reading(played.file, subrange(progress, 0.0, _READING_SHARE))
    except InputError as error:
        finding = unreadable_map(played, error)
        return MapAudit(played, None, Audit([finding], [], [], [finding]))
    reading = reading.with_settings(reading.scene.settings.changed(changes))
    audit = audit_reading(reading, reading.scene.settings, subrange(progress, _READING_SHARE, 1.0))
    return MapAudit(played, reading, audit)


def audit_maps(project: "Project", changes: Changes, progress: Progress = no_progress) -> Iterator[MapAudit]:
    """Yields the audit of each played map of a project. It holds on to none, so one level is in memory at a time."""
    maps = played_maps(project, subrange(progress, 0.0, _LISTING_SHARE))
    for played, share in in_turn(maps, subrange(progress, _LISTING_SHARE, 1.0)):
        yield audit_map(played, changes, share)
