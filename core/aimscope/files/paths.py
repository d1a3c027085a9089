"""Finds files by the names that people write."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from aimscope.files.limits import FOLDER_ENTRIES
from aimscope.files.name_match import folded
from aimscope.files.on_demand import supplier_of, supply_below
from aimscope.files.windows_files import any_length, exists, is_file

SHARES_VARIABLE = "AIMSCOPE_SHARES"

# JSON reads the "\t" of "props\table.obj" as a tab. No path holds one, so it can be put back.
_UNESCAPE = str.maketrans({"\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t", "\\": "/", "\0": ""})
# Windows takes \\host\share, \\?\UNC\host\share and \??\UNC\host\share to another machine, and \\.\name to a device.
_SHARE = re.compile(r"(?://[?.]/UNC/|/\?\?/UNC/|/\?\?/|//+)([^/]*/*[^/]*)", re.IGNORECASE)
_LONG_LOCAL_PATH = re.compile(r"//\?/[a-z]:/(?!.*\.\.)", re.IGNORECASE)


def forward_slashes(written: str) -> str:
    """Returns a path with `/` for each backslash, also where JSON read one as an escape such as `\\t`."""
    return written.translate(_UNESCAPE)


def share_of(written: str) -> str | None:
    """Returns the `host/share` of a path that Windows would ask another machine about, or None for a local path.

    Only the text is looked at.
    """
    text = forward_slashes(written)
    found = _SHARE.match(text)
    if found is None or _LONG_LOCAL_PATH.match(text):
        return None
    is_long_form = text[2:3] in ("?", ".")
    if is_long_form and ".." in text:  # There, ".." can climb out of a share.
        return text
    return found[1].casefold()


def _refuse_other_machines(folder: Path, written: str) -> None:
    """Raises ValueError for a path on a network share, unless `folder` is on it or the user trusts it."""
    share = share_of(written)
    if share is None:
        return
    trusted = [str(folder), *os.environ.get(SHARES_VARIABLE, "").split(";")]
    # The scene's own share may be known to it by a drive letter.
    if share not in [share_of(path) for path in trusted] and share != share_of(os.path.realpath(folder)):
        raise ValueError(
            f'"{written}" is on another machine, which a scene may not contact. Copy the files beside the scene,'
            f" or list the share in the environment variable {SHARES_VARIABLE}."
        )


def path_from(folder: Path, path: Path) -> str:
    """Returns `path` relative to `folder`, with forward slashes, or absolute if it is on another drive."""
    try:
        return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).as_posix()
    except ValueError:  # It is on another drive. Resolving would turn a drive letter into its share.
        return path.absolute().as_posix()


def find_path(folder: Path, written: str) -> Path | None:
    """Returns the existing file or folder that `written` names, counting from `folder`, or None if there is none.

    Either kind of slash and any letter case will do. Raises ValueError with advice for a path on another machine.
    """
    _refuse_other_machines(folder, written)
    path = folder / forward_slashes(written)
    if supplier := supplier_of(folder):
        path = supplier.supply(Path(os.path.normpath(path)))
    found = _walk(path)
    trimmed = written.strip(" ")
    if found is None and trimmed not in (written, ""):
        return find_path(folder, trimmed)
    return found


def _walk(written: Path) -> Path | None:
    """Follows a path one name at a time, in any letter case. Returns None if it leads nowhere."""
    path = Path()
    try:
        for part in written.parts:
            if not Path(any_length(path / part)).exists():
                listed = sorted(Path(any_length(path)).iterdir())
                part = next(entry.name for entry in listed if folded(entry.name) == folded(part))
            path /= part
    except (OSError, ValueError, StopIteration):
        return None
    return path if exists(path) else None


def files_below(folder: Path, suffix: str) -> Iterator[Path]:
    """Yields the files at any depth below a folder whose names end in `suffix`, in a fixed order.

    `suffix` is in lower case. Hidden folders are skipped, and each linked folder is entered once. Raises InputError
    past the limit on entries.
    """
    supply_below(folder, suffix)
    seen = set()
    entries = 0
    for current, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(current)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        entries += len(folders) + len(names)
        FOLDER_ENTRIES.check_in(entries, folder)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(current, name) for name in sorted(names) if name.casefold().endswith(suffix))
        yield from (path for path in paths if is_file(path))
