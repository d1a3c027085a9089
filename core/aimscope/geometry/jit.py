"""How Aimscope compiles a function. None can allocate, which spares every call its reference counting."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import platformdirs

Record: TypeAlias = Any
"""One row of a structured array. Compiled code reads its fields as attributes."""

Table: TypeAlias = Any
"""A numpy array, as compiled code sees it."""

_Function = TypeVar("_Function", bound=Callable[..., Any])

CACHE = platformdirs.user_cache_path("aimscope", appauthor=False)
_PACKAGES = ("geometry", "navigation", "targeting", "search")
"""Those with compiled code. Each calls only into the ones before it."""


@cache
def _cache_folder(package: str) -> Path:
    # numba notices a change only in a function's own file, so the folder is named after all that it may call.
    digest = hashlib.sha256()
    for name in _PACKAGES[: _PACKAGES.index(package) + 1]:
        for path in sorted((Path(__file__).parents[1] / name).glob("*.py")):
            digest.update(path.read_bytes())
    return CACHE / "compiled" / digest.hexdigest()[:12]


def _compile(function: _Function, **options: object) -> _Function:
    options |= {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_cache_folder(function.__module__.split(".")[1]))
    try:
        dispatcher = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder can be written: compile on every start.
        dispatcher = numba.njit(**options)(function)
    finally:
        numba.config.CACHE_DIR = previous
    # Or it would be compiled again for each constant that it is called with.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda kinds, named: template(tuple(map(numba.types.unliteral, kinds)), named)
    return cast(_Function, dispatcher)


def compiled(function: _Function) -> _Function:
    """Python may call it."""
    return _compile(function)


def inner(function: _Function) -> _Function:
    """Only compiled code may call it. The entry from Python that it lacks would be most of its time to compile."""
    return _compile(function, no_cpython_wrapper=True)


def inlined(function: _Function) -> _Function:
    """As `inner`, for the hot path: a real call would pass each field of each array of a Space."""
    return _compile(function, no_cpython_wrapper=True, forceinline=True)
