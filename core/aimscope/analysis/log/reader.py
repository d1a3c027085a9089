"""Reads the spots that `BugIt` has left in a game's log, which may be huge and still growing."""

import codecs
import io
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from aimscope.analysis.log.logged_names import MAP_LINES, LoggedMap
from aimscope.files.diagnostics import Diagnostic, input_error
from aimscope.files.limits import LOG_MEGABYTES, LOG_SPOTS
from aimscope.files.windows_files import open_to_read
from aimscope.game.explain.log_line import LOG_PREFIX
from aimscope.game.pawn.pose_text import read_pose
from aimscope.geometry.transforms import ZERO, Rotator, Vec3
from aimscope.progress import Progress, no_progress

LOG_SUFFIXES = (".log", ".txt")
HOW_TO_LOG = 'In the game, type "log LogInteraction Verbose" and "alis.Interaction.Debug 1", and then "BugIt".'
_CHUNK_BYTES = 1 << 20
_HEAD_BYTES = 256
"""This much of a log's start tells it from another log in its place."""
_ENCODING_BYTES = 4
"""This much of a log's start tells its encoding."""
_LONGEST_LINE = 1 << 16
_NUMBERS_IN_A_SPOT = 6
_SPOT = re.compile(r'BugItGo(?<!Cmds="BugItGo)[ \t]+[-+.\d]')
_COLOR = re.compile("\x1b\\[[\\d;]*m")
_TYPED = re.compile(r"\bCmd:")
_FIELD = re.compile(r"(\w+)=(.*?)(?=\s+\w+=|\s*$)")
_NOTE_LINES = (
    re.compile(r"LogCheatManager: BugIt:(.*)"),
    re.compile(r"Cmd: (?i:BugIt)\b(.*)"),
    re.compile(r"Description: (?<![^\n\]]Description: )(.*)"),  # In the file that BugIt writes beside its screenshot.
)


class Spot(NamedTuple):
    """One `BugItGo` line, and the fields of the game's last resolve before it."""

    line: int
    center: Vec3
    """The centre of the pawn's capsule."""
    rotation: Rotator
    fields: dict[str, str] | None
    map: LoggedMap | None = None
    """The map that the game had loaded last."""
    note: str = ""
    """What the tester typed after `BugIt`."""


def _last_match(patterns: Iterable[re.Pattern[str]], lines: str) -> re.Match[str] | None:
    """Returns the match of any of the patterns that starts latest in the text, or None."""
    matches = (found for pattern in patterns for found in pattern.finditer(lines))
    return max(matches, key=lambda found: found.start(), default=None)


def newest_log(project: Path) -> Path | None:
    """Returns the log that the game or the editor last wrote to in a project's folder, or None if there is none."""
    try:
        logs = [log for log in (project / "Saved" / "Logs").glob("*.log") if not log.name.lower().startswith("cef")]
        return max(logs, key=lambda log: log.stat().st_mtime_ns, default=None)
    except OSError:  # Unreal renames its log as it starts.
        return None


class LogReader:
    """Collects the `spots` and `warnings` of one log.

    Each `read` goes on where the last one ended. The file is open only during a `read`, so that Unreal can rename it.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._start_over(b"")

    def _start_over(self, head: bytes) -> None:
        """Forgets all that was read, and takes the encoding from `head`, the first bytes of the file."""
        self.spots: list[Spot] = []
        self.warnings: list[Diagnostic] = []
        self._head = head
        self._offset = 0
        self._lines = 0
        self._rest = ""
        """The start of a line whose end has not been read yet."""
        decoder = codecs.getincrementaldecoder(json.detect_encoding(head))("replace")
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._resolve: str | None = None
        """The line of the game's last resolve since the last spot."""
        self._map: LoggedMap | None = None
        self._note = ""

    @property
    def is_empty(self) -> bool:
        """Returns whether no text at all has been read from the log."""
        return not (self._lines or self._rest)

    def read(self, progress: Progress = no_progress) -> None:
        """Reads the whole lines that are new since the last call, and adds to `spots` and `warnings`.

        A file that has been replaced is read afresh. Raises InputError.
        """
        try:
            if not self.path.is_file():
                raise input_error(
                    "There is no such log. Look in the project's Saved/Logs.", self.path, code="unreadable"
                )
            size = self.path.stat().st_size
            LOG_MEGABYTES.check_in(size / 1e6, self.path)
            with open_to_read(self.path) as stream:
                head = stream.read(_HEAD_BYTES)
                if size < self._offset or len(self._head) < _ENCODING_BYTES or not head.startswith(self._head):
                    self._start_over(head)
                self._head = head
                stream.seek(self._offset)
                while self._offset < size:
                    chunk = stream.read(_CHUNK_BYTES)
                    if not chunk:
                        break
                    self._take(self._decoder.decode(chunk))
                    self._offset += len(chunk)
                    progress(min(self._offset / size, 1.0))
        except OSError as error:
            message = f"Cannot read this log ({error.strerror}). Check your access to it."
            raise input_error(message, self.path, code="unreadable") from None

    def finish(self) -> None:
        """Adds the spot on a last line that has no line end, or a warning if some of its numbers are cut off."""
        if found := _SPOT.search(self._rest):
            numbers = self._rest[found.start() :].split()[1:]
            if len(numbers) >= _NUMBERS_IN_A_SPOT:
                self._take("\n")
            else:
                self._warn(self._lines + 1, "The last line is cut short, so it is passed over.")

    def _warn(self, line: int, message: str) -> None:
        self.warnings.append(Diagnostic("warning", "bad-log-line", message, str(self.path), line))

    def _take(self, text: str) -> None:
        """Parses the whole lines that the next piece of text completes, and keeps the rest for later."""
        if not self._offset and "\0" in text[:_HEAD_BYTES]:
            raise input_error("This is not text. Name a log from the project's Saved/Logs.", self.path, line=1)
        whole, newline, rest = (self._rest + text).rpartition("\n")
        whole = _COLOR.sub("", whole + newline)
        self._rest = rest[-_LONGEST_LINE:]
        done = 0
        for found in _SPOT.finditer(whole):
            if found.start() < done:
                continue
            start = whole.rfind("\n", 0, found.start()) + 1
            end = whole.index("\n", found.start()) + 1
            if _last_match(_NOTE_LINES, whole[start : found.start()]):  # A note that quotes a spot is none.
                continue
            self._take_context(whole[done:start])
            self._lines += 1
            self._take_spot(whole[start:end].rstrip())
            done = end
        self._take_context(whole[done:])

    def _take_context(self, lines: str) -> None:
        """Remembers the last map, note and resolve in some lines that hold no spot."""
        self._lines += lines.count("\n")
        if found := _last_match(MAP_LINES, lines):
            self._map = LoggedMap.of(found[1])
            self._resolve = None
            self._note = ""
            lines = lines[found.end() :]
        if found := _last_match(_NOTE_LINES, lines):
            self._note = found[1].strip()
        start = lines.rfind(LOG_PREFIX)
        while start >= 0:
            line = lines[start : lines.index("\n", start)]
            if "winner=" in line:
                self._resolve = line
                return
            start = lines.rfind(LOG_PREFIX, 0, start)

    def _take_spot(self, line: str) -> None:
        """Adds the spot on a `BugItGo` line, or a warning. Either way the remembered resolve and note are used up."""
        resolve, self._resolve = self._resolve, None
        note, self._note = self._note, ""
        LOG_SPOTS.check_in(len(self.spots) + len(self.warnings) + 1, self.path, self._lines)
        try:
            pose = read_pose(line).aim
        except ValueError as error:
            self._warn(self._lines, f"This line is passed over. {error}")
            return
        fields = None
        # A BugItGo that someone typed leads away from where the last resolve was.
        if resolve and pose.rotation and not _TYPED.search(line):
            fields = dict(_FIELD.findall(resolve))
        self.spots.append(Spot(self._lines, pose.location or ZERO, pose.rotation or ZERO, fields, self._map, note))
