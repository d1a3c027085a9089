"""A whole project, looked over in the background: its maps' findings, its props, and what has changed."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from aimscope.editing.opening import open_project
from aimscope.files.diagnostics import InputError, input_error
from aimscope.progress import Progress, subrange
from aimscope_app.model.jobs import Job

if TYPE_CHECKING:
    from aimscope.analysis.audit.all_maps import MapAudit
    from aimscope.analysis.diff.last_look import Since
    from aimscope.analysis.props.run import Judged
    from aimscope.scene.model import Scene

_LISTED, _AUDITED = 0.05, 0.85
"""The shares of the progress. The props take the rest."""
_AUDIT_SHARE_OF_A_MAP = 0.6


@dataclass(frozen=True)
class MapRow:
    """What is known of one map. Its counts are None until it has been audited, and if it has no target."""

    package: str
    file: Path
    is_default: bool
    targets: int | None = None
    errors: int | None = None
    warnings: int | None = None
    remark: str = "Waiting"
    since: "Since | None" = None


class ProjectMaps(NamedTuple):
    """A project's file, and its maps with the default first."""

    descriptor: Path
    rows: list[MapRow]

    @staticmethod
    def of(path: Path) -> "ProjectMaps":
        """Lists the maps of the project at a path. Raises InputError if there is no project, or it has no maps."""
        project = open_project(path)
        default = project.default_map()
        rows = [MapRow(package, file, file == default) for package, file in project.maps().items()]
        if not rows:
            raise input_error("This project has no maps. Check that its Content folder is there.", path)
        rows.sort(key=lambda row: (not row.is_default, row.file.stem.casefold()))
        return ProjectMaps(project.descriptor or path, rows)


def _counts(audited: "MapAudit") -> dict[str, object]:
    """Returns the fields of a MapRow that an audit fills."""
    audit = audited.audit
    if audited.is_passed_over:
        return {"targets": None, "errors": None, "warnings": None, "remark": "Nothing to interact with"}
    unread = [finding.problem for finding in audit.open_findings if not finding.actor]
    counts = {"targets": len(audit.targets), "errors": audit.counted("error"), "warnings": audit.counted("warning")}
    return {**counts, "remark": " ".join((*unread, *audit.assumed))}


class ProjectModel(QObject):
    """The project on the Project page. It belongs to the UI thread. `folder` keeps the last look at each map."""

    changed = Signal()

    def __init__(self, folder: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._folder = folder
        self.descriptor: Path | None = None
        self.rows: dict[str, MapRow] = {}
        self.props: tuple[Scene, list[Judged]] | None = None
        """The scene that they were judged in, and the props with the worst first."""
        self.looked_at: datetime | None = None
        """When the latest look at the whole project ended, or None if none has, or a later one was cut short."""
        self.job = Job(self)
        self.job.finished.connect(self._finish)

    def begin(self, maps: ProjectMaps) -> None:
        """Starts looking over a project. What is known of the same one stays on show until it is known anew."""
        if maps.descriptor != self.descriptor:
            self.rows = {}
            self.props = None
        self.descriptor = maps.descriptor
        self.rows = {row.package: self.rows.get(row.package, row) for row in maps.rows}
        self.looked_at = None
        self.job.start(partial(self._look_over, maps.descriptor))
        self.changed.emit()

    def mark_as_seen(self) -> None:
        """Takes the changes on show as known, so that only later ones are listed from now on."""
        from aimscope.analysis.diff.last_look import LastLook, Since

        for package, row in self.rows.items():
            if row.since and row.since.latest:
                try:
                    LastLook(self._folder, row.file).mark_as_seen(row.since.latest)
                except InputError as error:
                    self.job.failed.emit(str(error))
                    break
                self.rows[package] = replace(row, since=Since(datetime.now().astimezone()))
        self.changed.emit()

    def _finish(self, props: "tuple[Scene, list[Judged]]") -> None:
        self.props = props
        self.looked_at = datetime.now().astimezone()
        self.changed.emit()

    def _note(self, descriptor: Path, package: str, fields: dict[str, object]) -> None:
        if descriptor == self.descriptor and package in self.rows:
            self.rows[package] = replace(self.rows[package], **fields)  # type: ignore[arg-type]
            self.changed.emit()

    def _look_over(self, descriptor: Path, progress: Progress) -> "tuple[Scene, list[Judged]]":
        """Audits and compares each played map, and returns the judged props. It runs on the job's thread."""
        # These are slow to import, and not needed to show the list of maps.
        from aimscope.analysis.audit.all_maps import audit_map
        from aimscope.analysis.diff.last_look import LastLook
        from aimscope.analysis.props.run import judge_all
        from aimscope.analysis.props.stock import Stock, add_unplaced
        from aimscope.editing.opening import scene_in_project
        from aimscope.editing.project_maps import in_turn, played_maps

        def note(package: str, **fields: object) -> None:
            self.job.post(partial(self._note, descriptor, package, fields))

        project = open_project(descriptor)
        stock = Stock(scene_in_project(project).load().scene)
        maps = played_maps(project, subrange(progress, 0.0, _LISTED))
        for package in project.maps().keys() - {played.package for played in maps}:
            note(package, remark="Part of another map")
        for played, share in in_turn(maps, subrange(progress, _LISTED, _AUDITED)):
            note(played.package, remark="Auditing...")
            audited = audit_map(played, {}, subrange(share, 0.0, _AUDIT_SHARE_OF_A_MAP))
            note(played.package, **_counts(audited))
            last_look = LastLook(self._folder, played.file)
            note(played.package, since=last_look.compare(audited, subrange(share, _AUDIT_SHARE_OF_A_MAP, 1.0)))
            if audited.reading:
                stock.add_level(audited.reading.scene)
        add_unplaced(stock, project, all_meshes=False)
        return stock.scene, judge_all(stock, subrange(progress, _AUDITED, 1.0))
