"""What reading Unreal's files needs on Windows: paths past 260 characters, and handles that lock nothing."""

import os
import sys
from typing import BinaryIO

_LONGEST_PLAIN = 240
"""A folder must leave room for a short name in it, so its limit is lower than a file's."""
_READ = 0x80000000
_SHARE_ALL = 7
_EXISTING = 3
_INVALID_HANDLE = -1
_NOT_WAITING = getattr(os, "O_NONBLOCK", 0)


def extended(absolute: str) -> str:
    """Returns an absolute Windows path in the extended form if it is too long for the plain one, else as it is."""
    if len(absolute) < _LONGEST_PLAIN or absolute.startswith(("\\\\?\\", "\\\\.\\")):
        return absolute
    return f"\\\\?\\UNC{absolute[1:]}" if absolute.startswith("\\\\") else f"\\\\?\\{absolute}"


def any_length(path: str | os.PathLike[str]) -> str:
    """Returns a path spelled so that the system takes it however long it is. Keep and show the plain one."""
    return extended(os.path.abspath(path)) if sys.platform == "win32" else os.fspath(path)  # noqa: PTH100


def exists(path: str | os.PathLike[str]) -> bool:
    """Returns whether a path of any length leads to something. It never raises, even for links in a circle."""
    return os.path.exists(any_length(path))  # noqa: PTH110


def is_file(path: str | os.PathLike[str]) -> bool:
    """Returns whether a path of any length leads to a plain file."""
    return os.path.isfile(any_length(path))  # noqa: PTH113


def is_folder(path: str | os.PathLike[str]) -> bool:
    """Returns whether a path of any length leads to a folder."""
    return os.path.isdir(any_length(path))  # noqa: PTH112


if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID

    _create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _create_file.argtypes = (LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE)
    _create_file.restype = ctypes.c_ssize_t

    def _descriptor(name: str, flags: int) -> int:
        # Python's own opening would keep Unreal from renaming or deleting the file meanwhile.
        handle = _create_file(name, _READ, _SHARE_ALL, None, _EXISTING, 0, None)
        if handle == _INVALID_HANDLE:
            raise ctypes.WinError(ctypes.get_last_error())
        return msvcrt.open_osfhandle(handle, flags)

else:

    def _descriptor(name: str, flags: int) -> int:
        return os.open(name, flags | _NOT_WAITING)


def open_to_read(path: str | os.PathLike[str]) -> BinaryIO:
    """Opens a file to read bytes, unbuffered. Raises OSError.

    It does not wait for a pipe's writer, and keeps no other program from changing the file.
    """
    return open(any_length(path), "rb", buffering=0, opener=_descriptor)
