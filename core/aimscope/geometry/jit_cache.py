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
    """Whether a file is as it was written. One that is not is removed."""
    with suppress(OSError):
        data = memoryview(Path(path).read_bytes())
        if len(data) > _CHECKSUM_BYTES and data[-_CHECKSUM_BYTES:] == _checksum(data[:-_CHECKSUM_BYTES]):
            return True
        Path(path).unlink()
    return False


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Files that end in a checksum, which pickle passes over. LLVM would abort the process on damaged code."""

    shipped: "_CheckedFiles | None" = None
    """Those that are tried first, and never written."""

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        yield (content := io.BytesIO())
        with super()._open_for_write(path) as file:
            file.write(content.getvalue() + _checksum(content.getvalue()))

    def _load_index(self) -> Any:
        return super()._load_index() if _is_sound(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_sound(self._data_path(name)) else None

    def save(self, key: object, data: object) -> None:
        super().save(key, (key, data))

    def load(self, key: object) -> Any:
        if self.shipped and (data := self.shipped.load(key)):
            return data
        # A new index numbers its files from 1 again, so one may still hold the code for other arguments.
        saved_key, data = super().load(key) or (None, None)
        return data if saved_key == key else None


class _Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Always the configured folder. If that cannot be written, numba would pick one that is not keyed by source."""

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function, file)

    @classmethod
    def get_suitable_cache_subpath(cls, file: str) -> str:
        """Not by where the source lies, or the code would not hold once that has moved."""
        return f"numba-{numba.__version__}"


class _Storage(CompileResultCacheImpl):  # type: ignore[misc]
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
        with suppress(OSError):
            super().save_overload(signature, result)
