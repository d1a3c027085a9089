"""Finds files by the names that people write, and reads their text in any usual encoding."""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path

from aimscope.reading.diagnostics import input_error

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# JSON reads the "\t" of "props\table.obj" as a tab. No path holds one, so it can be put back.
_UNESCAPE = str.maketrans({"\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t", "\\": "/", "\0": ""})


def _decode(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    if b"\0" in data[:2]:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252")


def decode_text(data: bytes, file: object) -> str:
    try:
        return re.sub(r"\r\n?", "\n", _decode(data)).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        message = "This is not text, or it is cut short. Save it again as UTF-8."
        raise input_error(message, file, code="unreadable", line=data.count(b"\n", 0, error.start) + 1) from None


def read_text(path: Path) -> str:
    try:
        if path.is_dir():
            raise input_error("This is a folder. Name a file in it.", path, code="unreadable")
        return decode_text(path.read_bytes(), path)
    except OSError as error:
        message = f"Cannot read this file ({error.strerror}). Check its name and your access to it."
        raise input_error(message, path, code="unreadable") from None


def uses_crlf(path: Path) -> bool:
    try:
        return b"\r" in path.read_bytes()
    except OSError:
        return False


def forward_slashes(written: str) -> str:
    return written.translate(_UNESCAPE)


def path_from(folder: Path, path: Path) -> str:
    """As a scene in `folder` writes it."""
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # It is on another drive.
        return path.resolve().as_posix()


def find_path(folder: Path, written: str) -> Path | None:
    """The path that a file in `folder` means, with either kind of slash and in any letter case."""
    path = Path()
    try:
        for part in (folder / forward_slashes(written)).parts:
            if not (path / part).exists():
                part = next(name.name for name in sorted(path.iterdir()) if name.name.casefold() == part.casefold())
            path /= part
    except (OSError, ValueError, StopIteration):
        return None
    return path


def files_below(folder: Path, suffix: str) -> Iterator[Path]:
    """In a fixed order, without hidden folders, and through each linked folder only once."""
    seen = set()
    for current, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(current)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(current, name) for name in sorted(names) if name.casefold().endswith(suffix))
        yield from (path for path in paths if path.is_file())
