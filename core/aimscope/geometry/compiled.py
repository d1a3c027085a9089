"""The one way that Aimscope compiles a function."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import platformdirs

Record: TypeAlias = Any
"""One row of a structured array. Compiled code reads its fields as attributes."""

Table: TypeAlias = Any
"""A numpy array, as compiled code sees it."""

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _cache_folder() -> Path:
    # numba notices a change only in a function's own file, so the folder is named after all compiled source.
    digest = hashlib.sha256()
    package = Path(__file__).parents[1]
    for path in sorted([*package.glob("geometry/*.py"), *package.glob("targeting/*.py")]):
        digest.update(path.read_bytes())
    return platformdirs.user_cache_path("aimscope", appauthor=False) / "compiled" / digest.hexdigest()[:12]


_CACHE_FOLDER = _cache_folder()


def compiled(function: _Function) -> _Function:
    """Compiles with numba. The function cannot allocate, which spares every call its reference counting."""
    options = {"nogil": True, "error_model": "numpy", "_nrt": False}
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE_FOLDER)
    try:
        return cast(_Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder can be written: compile on every start.
        return cast(_Function, numba.njit(**options)(function))
    finally:
        numba.config.CACHE_DIR = previous
