"""Reads the spots that `BugIt` has left in a game's log, which may be huge and still growing."""

import codecs
import io
import json
import re
from pathlib import Path
from typing import NamedTuple

from aimscope.explain.log_line import LOG_PREFIX
from aimscope.geometry.transforms import ZERO, Rotator, Vec3
from aimscope.progress import Progress, no_progress
from aimscope.reading.diagnostics import Diagnostic, input_error
from aimscope.reading.limits import LOG_MEGABYTES, LOG_SPOTS
from aimscope.reading.windows_files import open_to_read
from aimscope.unreal.poses import read_pose

LOG_SUFFIXES = (".log", ".txt")
HOW_TO_LOG = 'In the game, type "log LogInteraction Verbose" and "alis.Interaction.Debug 1", and then "BugIt".'
_CHUNK_BYTES, _HEAD_BYTES, _LONGEST_LINE = 1 << 20, 256, 1 << 16
_SPOT = re.compile(r'BugItGo(?<!Cmds="BugItGo)[ \t]+[-+.\d]')
_COLOR = re.compile("\x1b\\[[\\d;]*m")
_TYPED = re.compile(r"\bCmd:")
_FIELD = re.compile(r"(\w+)=(.*?)(?=\s+\w+=|\s*$)")
_MAP = re.compile(r"Bringing World \S*/(?:UEDPIE_\d+_)?([^./\s]+)")


class Spot(NamedTuple):
    """One `BugItGo` line, and the fields of the game's last resolve before it."""

    line: int
    center: Vec3
    """The pawn's."""
    rotation: Rotator
    fields: dict[str, str] | None
    map_name: str = ""


def newest_log(project: Path) -> Path | None:
    """The log that a project's game or editor has written to last."""
    try:
        logs = [each for each in (project / "Saved" / "Logs").glob("*.log") if not each.name.lower().startswith("cef")]
        return max(logs, key=lambda each: each.stat().st_mtime_ns, default=None)
    except OSError:  # Unreal renames its log as it starts.
        return None


class LogReader:
    """Each `read` goes on where the last one ended. The file is open only meanwhile, so Unreal can rename it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._start_over(b"")

    def _start_over(self, head: bytes) -> None:
        self.spots: list[Spot] = []
        self.warnings: list[Diagnostic] = []
        self._head, self._offset, self._lines, self._rest = head, 0, 0, ""
        self._decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(json.detect_encoding(head))("replace"), translate=True
        )
        self._resolve: str | None = None
        self._map = ""

    def read(self, progress: Progress = no_progress) -> None:
        """Takes the whole lines that are new. A file that has been replaced is read afresh. Raises InputError."""
        try:
            if not self.path.is_file():
                raise input_error(
                    "There is no such log. Look in the project's Saved/Logs.", self.path, code="unreadable"
                )
            size = self.path.stat().st_size
            LOG_MEGABYTES.check_in(size / 1e6, self.path)
            with open_to_read(self.path) as stream:
                head = stream.read(_HEAD_BYTES)
                if size < self._offset or len(self._head) < 4 or not head.startswith(self._head):
                    self._start_over(head)
                self._head = head
                stream.seek(self._offset)
                while self._offset < size and (chunk := stream.read(_CHUNK_BYTES)):
                    self._take(self._decoder.decode(chunk))
                    self._offset += len(chunk)
                    progress(min(self._offset / size, 1.0))
        except OSError as error:
            message = f"Cannot read this log ({error.strerror}). Check your access to it."
            raise input_error(message, self.path, code="unreadable") from None

    def finish(self) -> None:
        """Takes a last line that has no end, if it has all its six numbers."""
        if found := _SPOT.search(self._rest):
            if len(self._rest[found.start() :].split()) > 6:
                self._take("\n")
            else:
                self._warn(self._lines + 1, "The last line is cut short, so it is passed over.")

    def _warn(self, line: int, message: str) -> None:
        self.warnings.append(Diagnostic("warning", "bad-log-line", message, str(self.path), line))

    def _take(self, text: str) -> None:
        if not self._offset and "\0" in text[:_HEAD_BYTES]:
            raise input_error("This is not text. Name a log from the project's Saved/Logs.", self.path, line=1)
        whole, newline, rest = (self._rest + text).rpartition("\n")
        whole, self._rest, done = _COLOR.sub("", whole + newline), rest[-_LONGEST_LINE:], 0
        for found in _SPOT.finditer(whole):
            if found.start() >= done:
                start, end = whole.rfind("\n", 0, found.start()) + 1, whole.index("\n", found.start()) + 1
                self._pass_over(whole[done:start])
                self._lines, done = self._lines + 1, end
                self._note_spot(whole[start:end].rstrip())
        self._pass_over(whole[done:])

    def _pass_over(self, lines: str) -> None:
        self._lines += lines.count("\n")
        for found in _MAP.finditer(lines):
            self._map, self._resolve, lines = found[1], None, found.string[found.end() :]
        end = len(lines)
        while (start := lines.rfind(LOG_PREFIX, 0, end)) >= 0:
            if "winner=" in (line := lines[start : lines.index("\n", start)]):
                self._resolve = line
                return
            end = start

    def _note_spot(self, line: str) -> None:
        resolve, self._resolve = self._resolve, None
        LOG_SPOTS.check_in(len(self.spots) + len(self.warnings) + 1, self.path, self._lines)
        try:
            pose = read_pose(line).aim
        except ValueError as error:
            self._warn(self._lines, f"This line is passed over. {error}")
            return
        # A BugItGo that someone typed leads away from where the last resolve was.
        fields = dict(_FIELD.findall(resolve)) if resolve and pose.rotation and not _TYPED.search(line) else None
        self.spots.append(Spot(self._lines, pose.location or ZERO, pose.rotation or ZERO, fields, self._map))
