"""What has changed in a map since the user last marked it as seen. That state is kept as a saved audit."""

import hashlib
from contextlib import suppress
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


class LastLook:
    """The last look at one map, which is kept in a folder of the user's own."""

    def __init__(self, folder: Path, map_file: Path) -> None:
        name = hashlib.sha256(bytes(map_file.resolve())).hexdigest()[:24]
        self._seen = folder / f"{name}{SAVED_SUFFIX}"
        self._latest = folder / f"{name}.latest{SAVED_SUFFIX}"

    def compare(self, audited: MapAudit, progress: Progress) -> Since:
        """Compares a map that has been audited with its last look. If nothing is to be told, this is the last look."""
        if audited.reading is None:
            return Since()
        try:
            saver = AuditSaver()
            saver.add(audited.map.package, Side.of(audited.reading.scene), audited.audit)
            latest = saver.finished()
            if not self._seen.is_file():
                write_file(self._seen, latest)
                return Since()
            write_file(self._latest, latest)
            when = datetime.fromtimestamp(self._seen.stat().st_mtime).astimezone()
            if self._seen.read_bytes() != latest:
                earlier = FromSavedAudit(SavedAudit(self._seen)).earlier(audited.reading, audited.map.file, progress)
                result = diff_reading(earlier, audited.reading, {}, progress)
                if result.effects:
                    return Since(when, result)
        except InputError as error:
            return Since(trouble=error.diagnostic.message.partition(" Make it again")[0])
        except OSError as error:
            return Since(trouble=f"The last look cannot be read ({error.strerror}).")
        self.mark_as_seen()
        return Since(when)

    def mark_as_seen(self) -> None:
        """Makes the state that was last compared the one to compare with from now on."""
        with suppress(OSError):  # Then the same changes are listed again, which loses nothing.
            self._latest.replace(self._seen)
