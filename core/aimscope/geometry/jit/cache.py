"""numba's cache of machine code, made safe against damaged files and a full disk."""

import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, IndexDataCacheFile, UserProvidedCacheLocator

_CHECKSUM_BYTES = 4


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


def _is_sound(path: str) -> bool:
    """Returns whether a file is as it was written, by its checksum. Removes a file that is not."""
    with suppress(OSError):
        data = memoryview(Path(path).read_bytes())
        if len(data) > _CHECKSUM_BYTES and data[-_CHECKSUM_BYTES:] == _checksum(data[:-_CHECKSUM_BYTES]):
            return True
        Path(path).unlink()
    return False


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Files that end in a checksum, which pickle passes over. LLVM would abort the process on damaged code."""

    shipped: "_CheckedFiles | None" = None
    """The files that ship with Aimscope, which are tried first, and never written."""

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        content = io.BytesIO()
        yield content
        with super()._open_for_write(path) as file:
            file.write(content.getvalue() + _checksum(content.getvalue()))

    def _load_index(self) -> Any:
        return super()._load_index() if _is_sound(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_sound(self._data_path(name)) else None

    def save(self, key: object, data: object) -> None:
        """Writes the code for one key to the cache, together with the key."""
        super().save(key, (key, data))

    def load(self, key: object) -> Any:
        """Returns the code for one key, from the shipped files or else from the cache, or None if neither has it."""
        shipped_data = self.shipped.load(key) if self.shipped else None
        if shipped_data:
            return shipped_data
        # A new index numbers its files from 1 again, so one may still hold the code for other arguments.
        saved_key, data = super().load(key) or (None, None)
        return data if saved_key == key else None


class _Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    """A locator that always uses the configured folder.

    If that cannot be written, numba's own would pick one that is not keyed by source.
    """

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        """Returns the locator for a function, without testing that its folder can be written."""
        return cls(function, file)

    def get_source_stamp(self) -> int:
        """Returns the same for any file, since the folder's name already stands for the source."""
        return 0

    def get_disambiguator(self) -> str:
        """Returns the same for any function, so that its code holds once it has moved to another line."""
        return "0"

    @classmethod
    def get_suitable_cache_subpath(cls, file: str) -> str:
        """Returns a subfolder named by numba's version alone, so that the code holds once the source has moved."""
        return f"numba-{numba.__version__}"


class _Storage(CompileResultCacheImpl):  # type: ignore[misc]
    """numba's storage of compiled functions, with only the locator above."""

    _locator_classes = (_Locator,)


class CompileCache(FunctionCache):  # type: ignore[misc]
    """The cache of one function, in `numba.config.CACHE_DIR`. What cannot be read or written is compiled again."""

    _impl_class = _Storage

    def __init__(self, function: Callable[..., Any], shipped: Path) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)
        self._cache_file.shipped = _CheckedFiles(
            str(shipped / Path(self.cache_path).name), self._impl.filename_base, stamp
        )

    def save_overload(self, signature: object, result: object) -> None:
        """Writes the code for one signature to the cache, or does nothing if the disk refuses it."""
        with suppress(OSError):
            super().save_overload(signature, result)
