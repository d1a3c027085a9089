"""Finds files by the names that people write."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from aimscope.reading.limits import FOLDER_ENTRIES
from aimscope.reading.name_match import folded
from aimscope.reading.windows_files import any_length, exists, is_file

SHARES_VARIABLE = "AIMSCOPE_SHARES"

# JSON reads the "\t" of "props\table.obj" as a tab. No path holds one, so it can be put back.
_UNESCAPE = str.maketrans({"\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t", "\\": "/", "\0": ""})
# Windows takes \\host\share, \\?\UNC\host\share and \??\UNC\host\share to another machine, and \\.\name to a device.
_SHARE = re.compile(r"(?://[?.]/UNC/|/\?\?/UNC/|/\?\?/|//+)([^/]*/*[^/]*)", re.IGNORECASE)
_LONG_LOCAL_PATH = re.compile(r"//\?/[a-z]:/(?!.*\.\.)", re.IGNORECASE)


def forward_slashes(written: str) -> str:
    """A path as written, with `/` for each backslash."""
    return written.translate(_UNESCAPE)


def share_of(written: str) -> str | None:
    """The `host/share` of a path that Windows would ask another machine about. Only the text is looked at."""
    text = forward_slashes(written)
    if _LONG_LOCAL_PATH.match(text) or (found := _SHARE.match(text)) is None:
        return None
    # In the long forms, ".." can climb out of a share.
    return text if text[2:3] in ("?", ".") and ".." in text else found[1].casefold()


def _refuse_other_machines(folder: Path, written: str) -> None:
    if (share := share_of(written)) is None:
        return
    trusted = [str(folder), *os.environ.get(SHARES_VARIABLE, "").split(";")]
    # The scene's own share may be known to it by a drive letter.
    if share not in map(share_of, trusted) and share != share_of(os.path.realpath(folder)):
        raise ValueError(
            f'"{written}" is on another machine, which a scene may not contact. Copy the files beside the scene,'
            f" or list the share in the environment variable {SHARES_VARIABLE}."
        )


def path_from(folder: Path, path: Path) -> str:
    """A path as a scene in `folder` writes it."""
    try:
        return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).as_posix()
    except ValueError:  # It is on another drive. Resolving would turn a drive letter into its share.
        return path.absolute().as_posix()


def find_path(folder: Path, written: str) -> Path | None:
    """The path that a file in `folder` means, with either kind of slash and in any letter case.

    Raises ValueError with advice for one on another machine.
    """
    _refuse_other_machines(folder, written)
    found = _walk(folder, written)
    return find_path(folder, bare) if found is None and (bare := written.strip(" ")) not in (written, "") else found


def _walk(folder: Path, written: str) -> Path | None:
    path = Path()
    try:
        for part in (folder / forward_slashes(written)).parts:
            if not Path(any_length(path / part)).exists():
                listed = sorted(Path(any_length(path)).iterdir())
                part = next(name.name for name in listed if folded(name.name) == folded(part))
            path /= part
    except (OSError, ValueError, StopIteration):
        return None
    return path if exists(path) else None


def files_below(folder: Path, suffix: str) -> Iterator[Path]:
    """The files with that suffix in a fixed order, without hidden folders, and through each linked folder once."""
    seen, entries = set(), 0
    for current, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(current)) in seen:
            folders.clear()
            continue
        seen.add(real)
        FOLDER_ENTRIES.check_in(entries := entries + len(folders) + len(names), folder)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(current, name) for name in sorted(names) if name.casefold().endswith(suffix))
        yield from filter(is_file, paths)
