"""Writes a file whole or not at all."""

import errno
import os
import shutil
import stat
import time
from contextlib import suppress
from pathlib import Path

from aimscope.reading.diagnostics import InputError, input_error
from aimscope.reading.drafts import new_draft, remove_abandoned_drafts
from aimscope.reading.windows_files import any_length

_NO_ROOM = "Free some space, or choose another place."
_NO_ACCESS = "Check your access to its folder, and that no other program holds it."
_BAD_NAME = 'Choose a name without any of < > : " | ? *'
_ADVICE = {
    errno.ENOSPC: _NO_ROOM,
    errno.EDQUOT: _NO_ROOM,
    errno.EACCES: _NO_ACCESS,
    errno.EPERM: _NO_ACCESS,
    errno.EISDIR: "Name a file in that folder.",
    errno.ENAMETOOLONG: "Choose a shorter name.",
}
_DENIED, _IN_USE, _LOCKED = _HELD = (5, 32, 33)
_WINDOWS_ADVICE = {
    **dict.fromkeys((_IN_USE, _LOCKED), "Another program has it open. Close it there, and try again."),
    **dict.fromkeys((3, 15, 21, 53, 67), "Its drive or its share is not there. Connect it, or choose another place."),
    **dict.fromkeys((123, 161, 267), _BAD_NAME),
    _DENIED: "Close it in any other program, and check your access to its folder.",
    206: _ADVICE[errno.ENAMETOOLONG],
}
"""By the system's own number, which says more than the one that Python makes of it."""
_RETRY_PAUSES_S = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def _write_error(error: OSError, path: Path) -> InputError:
    cause, advice = error.strerror, _ADVICE.get(error.errno or 0, "Choose another place.")
    advice = _WINDOWS_ADVICE.get(getattr(error, "winerror", 0), advice)
    if error.errno == errno.EINVAL and set(path.name) & set('<>:"|?*'):
        advice = _BAD_NAME
    # Unlike pathlib, os.path takes a path that cannot be looked at as one that is not there.
    above = next((each for each in path.parents if os.path.lexists(each)), None)
    if above and not os.path.isdir(above):  # noqa: PTH112
        cause = f"{above} is not a folder"
    return input_error(f"Cannot write this file ({cause}). {advice}", path)


def _replace(path: Path, draft: Path) -> None:
    """Windows refuses while the file is open elsewhere, as it is for a moment in a virus scanner or an editor."""
    for pause in _RETRY_PAUSES_S:
        try:
            draft.replace(path)
            return
        except OSError as error:
            if getattr(error, "winerror", 0) not in _HELD:
                raise
            time.sleep(pause)
    draft.replace(path)


def is_read_only(path: Path) -> bool:
    """Whether a file is marked read-only.

    Also for root, whom the system would let overwrite a file that source control has locked.
    """
    return path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR)


def write_inside(path: Path, data: bytes) -> None:
    """Writes a file that must stay in its folder.

    For a name that the user did not choose: no link, at the file or at its folder, leads the data elsewhere.
    """
    folder = path.parent
    # Comparing real paths also finds a junction, which Windows does not call a link.
    if folder.is_symlink() or Path(os.path.realpath(folder)) != Path(os.path.realpath(folder.parent), folder.name):
        raise input_error("This folder is a link. Replace it with a real folder.", folder)
    refuse_special_file(path)
    write_file(path, data)


def refuse_special_file(path: Path) -> None:
    """Raises InputError if the path leads to a pipe or a device.

    `write_file` replaces a link to a file, but would write through one to a pipe or a device.
    """
    if path.exists() and not path.is_file():
        raise input_error("This is a folder, a pipe or a device, or a link to one. Remove it.", path)


def write_file(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Writes beside the file and then renames, so a full disk or a crash leaves the old one as it was."""
    file, draft = Path(any_length(path)), Path(any_length(new_draft(path.parent)))
    try:
        if is_read_only(file):
            raise input_error("This file is read-only. Check it out of source control, or choose another.", path)
        if file.exists() and not file.is_file():  # A pipe or a device is written to, never replaced.
            file.write_bytes(data)
            return
        draft.parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned_drafts(draft.parent)
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            if durable:
                os.fsync(stream.fileno())
        if file.is_file():
            shutil.copymode(file, draft)
        _replace(file, draft)
    except OSError as error:
        raise _write_error(error, path) from None
    finally:
        with suppress(OSError):
            draft.unlink()
