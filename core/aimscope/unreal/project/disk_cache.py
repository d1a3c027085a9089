"""Values that are kept in the user's cache folder. A file that is damaged or of other code is passed over."""

import hashlib
import math
import os
import pickle
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from aimscope.files.atomic_write import write_file
from aimscope.files.diagnostics import InputError
from aimscope.sources import CACHE, code_digest, modules_behind

FOLDER_VARIABLE = "AIMSCOPE_LEVEL_CACHE"
_MOST_FILES = {"cache": 24, "results": 2000}
_MOST_BYTES = {"cache": math.inf, "results": 256_000_000}
"""For the files of each kind together: what was read of levels, and what audits have worked out."""
_CHECKSUM_BYTES = 4


def cache_folder() -> Path:
    """Returns the folder of the cached levels: the one that AIMSCOPE_LEVEL_CACHE names, or else the user's own."""
    return Path(os.environ.get(FOLDER_VARIABLE) or CACHE / "levels")


@cache
def _code_digest() -> bytes:
    """Returns a digest of all the code that reads a level, or defines the class of a value that is read."""
    return code_digest(modules_behind("unreal.project.project", also_within_functions=True)).encode()


class DiskCache:
    """One cached value in one file. `name` picks the file, and the value holds while `conditions` stay the same."""

    def __init__(self, name: str, conditions: object, kind: str = "cache") -> None:
        self._kind = kind
        self._file = cache_folder() / f"{hashlib.sha256(name.encode('utf-8', 'replace')).hexdigest()[:24]}.{kind}"
        self._key = hashlib.sha256(_code_digest() + ascii(conditions).encode()).digest()

    def _header(self, body: bytes | memoryview) -> bytes:
        """Returns the bytes that precede a body in the file: the key of the code and conditions, and a checksum."""
        return self._key + zlib.crc32(body).to_bytes(_CHECKSUM_BYTES)

    def load(self) -> Any:
        """Returns the stored value, or None if the file is missing, damaged, or of other code or conditions."""
        with suppress(Exception):  # Another version of numpy may raise anything at all.
            data = memoryview(self._file.read_bytes())
            header_size = len(self._key) + _CHECKSUM_BYTES
            body = data[header_size:]
            if data[:header_size] == self._header(body):
                return pickle.loads(body)
        return None

    def store(self, value: object) -> None:
        """Writes the value to the file, and deletes the oldest files of its kind if they pass their limits.

        A failure to write is ignored, so that a level opens even if the disk is full.
        """
        body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        with suppress(InputError, OSError):
            write_file(self._file, self._header(body) + body, durable=False)
            newest_first = sorted(self._file.parent.glob(f"*.{self._kind}"), key=lambda file: -file.stat().st_mtime)
            room = _MOST_BYTES[self._kind]
            for count, file in enumerate(newest_first, 1):
                room -= file.stat().st_size
                if room < 0 or count > _MOST_FILES[self._kind]:
                    file.unlink()

    def delete(self) -> None:
        """Deletes the file, if there is one and that can be done."""
        with suppress(OSError):
            self._file.unlink()
