"""What was read of a level, kept in the user's cache folder. A file that is damaged or of other code is passed over."""

import hashlib
import os
import pickle
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from aimscope.reading.atomic_write import write_file
from aimscope.reading.diagnostics import InputError

FOLDER_VARIABLE = "AIMSCOPE_LEVEL_CACHE"
_CORE = Path(__file__).parents[1]
_MOST_FILES = 24


def cache_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or platformdirs.user_cache_path("aimscope", appauthor=False) / "levels")


@cache
def _code_digest() -> bytes:
    """Of all code that makes a cached value, or defines its class."""
    packages = ("unreal", "geometry", "scene", "definitions", "reading")
    return hashlib.sha256(
        b"".join(file.read_bytes() for name in packages for file in sorted((_CORE / name).rglob("*.py")))
    ).digest()


class DiskCache:
    """One file. `name` picks it, and it holds only while `conditions` stay the same."""

    def __init__(self, name: str, conditions: object) -> None:
        self._file = cache_folder() / f"{hashlib.sha256(name.encode('utf-8', 'replace')).hexdigest()[:24]}.cache"
        self._key = hashlib.sha256(_code_digest() + ascii(conditions).encode()).digest()

    def _header(self, body: bytes | memoryview) -> bytes:
        return self._key + zlib.crc32(body).to_bytes(4)

    def load(self) -> Any:
        """None if there is nothing to trust."""
        with suppress(Exception):  # Another version of numpy may raise anything at all.
            data, size = memoryview(self._file.read_bytes()), len(self._key) + 4
            if data[:size] == self._header(data[size:]):
                return pickle.loads(data[size:])
        return None

    def store(self, value: object) -> None:
        """The level opens all the same if the disk is full."""
        body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        with suppress(InputError, OSError):
            write_file(self._file, self._header(body) + body, durable=False)
            for old in sorted(self._file.parent.glob("*.cache"), key=lambda file: -file.stat().st_mtime)[_MOST_FILES:]:
                old.unlink()
