"""Reads a file without hanging or filling the memory, and its text in any usual encoding."""

import json
import os
import re
import select
import stat
from pathlib import Path
from typing import BinaryIO

from bs4.dammit import UnicodeDammit

from aimscope.files.diagnostics import InputError, input_error
from aimscope.files.limits import FILE_MEGABYTES
from aimscope.files.windows_files import any_length, open_to_read

_MEGABYTE = 1_000_000
_PIPE_PATIENCE_S = 2.0


def decode_text(data: bytes, file: object) -> str:
    """Decodes a file's bytes as UTF-8, UTF-16, UTF-32 or Windows-1252, and makes its line ends `\\n`.

    Raises InputError, naming `file`, if they are not text.
    """
    if not data:
        return ""
    decoded = UnicodeDammit(data, [json.detect_encoding(data), "windows-1252"])
    text = decoded.unicode_markup or ""
    if decoded.contains_replacement_characters or "\0" in text:
        message = "This is not text, or it is cut short. Save it again as UTF-8."
        readable = re.split("[\0\ufffd]", text)[0]
        raise input_error(message, file, code="unreadable", line=readable.count("\n") + 1)
    return re.sub(r"\r\n?", "\n", text).lstrip("\ufeff")


def read_stream(stream: BinaryIO, file: object) -> bytes:
    """Returns all the bytes of a stream. Raises InputError, naming `file`, past the limit on a file's size."""
    chunks: list[bytes] = []
    while chunk := stream.read(_MEGABYTE):
        chunks.append(chunk)
        FILE_MEGABYTES.check_in(len(chunks), file)
    return b"".join(chunks)


def read_bytes(path: Path, *, may_be_pipe: bool = False) -> bytes:
    """Returns the bytes of a file. Raises InputError if it cannot be read or is too large.

    Only a name that the user typed `may_be_pipe`. One that another file gave must be a plain file.
    """
    try:
        found = Path(any_length(path)).stat()
        if stat.S_ISDIR(found.st_mode):
            raise input_error("This is a folder. Name a file in it.", path, code="unreadable")
        is_plain = stat.S_ISREG(found.st_mode)
        if not is_plain and not may_be_pipe:
            raise input_error("This is a pipe or a device. Name a file.", path, code="unreadable")
        FILE_MEGABYTES.check_in(found.st_size / _MEGABYTE, path)
        with open_to_read(path) as stream:
            if os.name == "posix" and not is_plain:  # A pipe that nobody has opened for writing by then reads as empty.
                select.select([stream], [], [], _PIPE_PATIENCE_S)
                os.set_blocking(stream.fileno(), True)
            return read_stream(stream, path)
    except OSError as error:
        message = f"Cannot read this file ({error.strerror}). Check its name and your access to it."
        raise input_error(message, path, code="unreadable") from None


def read_text(path: Path, *, may_be_pipe: bool = True) -> str:
    """Returns the text of a file in any usual encoding, with its line ends as `\\n`. Raises InputError."""
    return decode_text(read_bytes(path, may_be_pipe=may_be_pipe), path)


def uses_crlf(path: Path) -> bool:
    """Returns whether a file has Windows line ends, or False if it cannot be read."""
    try:
        return b"\r" in read_bytes(path)
    except InputError:
        return False
