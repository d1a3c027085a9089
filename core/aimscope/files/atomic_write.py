"""Writes a file whole or not at all."""

import errno
import os
import platform
import re
import shutil
import stat
import time
import uuid
import zlib
from contextlib import suppress
from pathlib import Path

from aimscope.files.diagnostics import InputError, input_error
from aimscope.files.windows_files import any_length

_TEMPORARY_NAME = re.compile(r"\.aimscope-(?:(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-)?[0-9a-f]+\.tmp")
_LONGEST_SAVE_S = 600


def _machine_hash() -> str:
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"


def new_temporary_path(folder: Path) -> Path:
    """Returns an unused path in a folder for a file that is being written. Its name tells by which process."""
    return folder / f".aimscope-{_machine_hash()}-{os.getpid()}-{uuid.uuid4().hex[:8]}.tmp"


def _has_ended(process: int) -> bool:
    """Returns whether the process with that id is known to have ended, which on Windows it never is."""
    if os.name != "posix":  # On Windows, signal 0 is a Ctrl+C.
        return False
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _is_abandoned(path: Path, name: re.Match[str]) -> bool:
    """Returns whether a temporary file is older than a save can take, or its process on this machine has ended."""
    if time.time() - path.lstat().st_mtime > _LONGEST_SAVE_S:
        return True
    return name["machine"] == _machine_hash() and _has_ended(int(name["process"]))


def remove_abandoned_files(folder: Path) -> None:
    """Deletes the temporary files that interrupted writes left in a folder, as far as it can."""
    with suppress(OSError):
        for entry in os.listdir(folder):  # noqa: PTH208 (no Path for each entry)
            if name := _TEMPORARY_NAME.fullmatch(entry):
                with suppress(OSError):
                    if _is_abandoned(folder / entry, name):
                        (folder / entry).unlink()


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
_DENIED = 5
_IN_USE = 32
_LOCKED = 33
_HELD = (_DENIED, _IN_USE, _LOCKED)
_NO_DRIVE_OR_SHARE = (3, 15, 21, 53, 67)
_INVALID_NAME = (123, 161, 267)
_NAME_TOO_LONG = 206
_WINDOWS_ADVICE = {
    **dict.fromkeys((_IN_USE, _LOCKED), "Another program has it open. Close it there, and try again."),
    **dict.fromkeys(_NO_DRIVE_OR_SHARE, "Its drive or its share is not there. Connect it, or choose another place."),
    **dict.fromkeys(_INVALID_NAME, _BAD_NAME),
    _DENIED: "Close it in any other program, and check your access to its folder.",
    _NAME_TOO_LONG: _ADVICE[errno.ENAMETOOLONG],
}
"""By the system's own number, which says more than the one that Python makes of it."""
_RETRY_PAUSES_S = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def _write_error(error: OSError, path: Path) -> InputError:
    """Returns the InputError for a failed write, with its cause and the advice that fits."""
    cause = error.strerror
    advice = _ADVICE.get(error.errno or 0, "Choose another place.")
    advice = _WINDOWS_ADVICE.get(getattr(error, "winerror", 0), advice)
    if error.errno == errno.EINVAL and set(path.name) & set('<>:"|?*'):
        advice = _BAD_NAME
    # Unlike pathlib, os.path takes a path that cannot be looked at as one that is not there.
    above = next((parent for parent in path.parents if os.path.lexists(parent)), None)
    if above and not os.path.isdir(above):  # noqa: PTH112
        cause = f"{above} is not a folder"
    return input_error(f"Cannot write this file ({cause}). {advice}", path)


def _replace(path: Path, temporary: Path) -> None:
    """Renames `temporary` to `path`, and tries again for a while if another program holds the file.

    Windows refuses while the file is open elsewhere, as it is for a moment in a virus scanner or an editor.
    """
    for pause in _RETRY_PAUSES_S:
        try:
            temporary.replace(path)
            return
        except OSError as error:
            if getattr(error, "winerror", 0) not in _HELD:
                raise
            time.sleep(pause)
    temporary.replace(path)


def is_read_only(path: Path) -> bool:
    """Returns whether a file exists and is marked read-only.

    That holds also for root, whom the system would let overwrite a file that source control has locked.
    """
    return path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR)


def write_inside(path: Path, data: bytes) -> None:
    """Writes a file as `write_file` does, but never through a link at the file or at its folder.

    It is for a name that the user did not choose. Raises InputError.
    """
    folder = path.parent
    # Comparing real paths also finds a junction, which Windows does not call a link.
    if folder.is_symlink() or Path(os.path.realpath(folder)) != Path(os.path.realpath(folder.parent), folder.name):
        raise input_error("This folder is a link. Replace it with a real folder.", folder)
    refuse_special_file(path)
    write_file(path, data)


def refuse_special_file(path: Path) -> None:
    """Raises InputError if the path leads to a folder, a pipe or a device.

    `write_file` replaces a link to a file, but would write through one to a pipe or a device.
    """
    if path.exists() and not path.is_file():
        raise input_error("This is a folder, a pipe or a device, or a link to one. Remove it.", path)


def write_file(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Writes a file whole or not at all, and makes its folders. Raises InputError with advice.

    It writes beside the file and then renames, so a full disk or a crash leaves the old one as it was. If `durable`, it
    waits until the data is on the disk.
    """
    file = Path(any_length(path))
    temporary = Path(any_length(new_temporary_path(path.parent)))
    try:
        if is_read_only(file):
            raise input_error("This file is read-only. Check it out of source control, or choose another.", path)
        if file.exists() and not file.is_file():  # A pipe or a device is written to, never replaced.
            file.write_bytes(data)
            return
        temporary.parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned_files(temporary.parent)
        with temporary.open("xb") as stream:
            stream.write(data)
            stream.flush()
            if durable:
                os.fsync(stream.fileno())
        if file.is_file():
            shutil.copymode(file, temporary)
        _replace(file, temporary)
    except OSError as error:
        raise _write_error(error, path) from None
    finally:
        with suppress(OSError):
            temporary.unlink()
