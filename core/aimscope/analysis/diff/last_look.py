"""What has changed in a map since the user last marked it as seen. That state is kept as a saved audit."""

import hashlib
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from aimscope.analysis.audit.all_maps import MapAudit
from aimscope.analysis.diff.baselines import FromSavedAudit
from aimscope.analysis.diff.effects import Diff
from aimscope.analysis.diff.request import diff_reading
from aimscope.analysis.diff.saved_audit import SAVED_SUFFIX, AuditSaver, SavedAudit
from aimscope.analysis.diff.sides import Side
from aimscope.files.atomic_write import write_file
from aimscope.files.diagnostics import InputError
from aimscope.progress import Progress


class Since(NamedTuple):
    """One map against its last look."""

    when: datetime | None = None
    """When it was last seen, or None if this is the first look."""
    diff: Diff | None = None
    """None if a player would notice no change."""
    trouble: str = ""
    """Why it could not be compared, if that is so."""
    latest: bytes = b""
    """The saved audit of the state that was compared, if that has not become the last look."""


class LastLook:
    """The last look at one map, which is kept in a folder of the user's own."""

    def __init__(self, folder: Path, map_file: Path) -> None:
        name = hashlib.sha256(bytes(map_file.resolve())).hexdigest()[:24]
        self._seen = folder / f"{name}{SAVED_SUFFIX}"

    def compare(self, audited: MapAudit, progress: Progress) -> Since:
        """Compares a map that has been audited with its last look. If nothing is to be told, this is the last look."""
        if audited.reading is None:
            return Since()
        latest = b""
        try:
            saver = AuditSaver()
            saver.add(audited.map.package, Side.of(audited.reading.scene), audited.audit)
            latest = saver.finished()
            when = datetime.fromtimestamp(self._seen.stat().st_mtime).astimezone() if self._seen.is_file() else None
            if when and self._seen.read_bytes() != latest:
                earlier = FromSavedAudit(SavedAudit(self._seen)).earlier(audited.reading, audited.map.file, progress)
                result = diff_reading(earlier, audited.reading, {}, progress)
                if result.effects:
                    return Since(when, result, latest=latest)
            self.mark_as_seen(latest)
        except InputError as error:
            return Since(trouble=error.diagnostic.message.partition(" Make it again")[0], latest=latest)
        except OSError as error:
            return Since(trouble=f"The last look cannot be read ({error.strerror}).", latest=latest)
        return Since(when)

    def mark_as_seen(self, latest: bytes) -> None:
        """Makes a state that was compared the one to compare with from now on. Raises InputError."""
        write_file(self._seen, latest)
