"""The JIT compiler's decorators and cache. Compiled code cannot allocate, which spares it reference counting."""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import platformdirs

from aimscope.bundled import SHIPPED_CODE
from aimscope.geometry.jit.cache import CompileCache
from aimscope.geometry.jit.pipeline import LinkOnlyCompiler

Record: TypeAlias = Any
"""One row of a structured array. Compiled code reads its fields as attributes."""

Table: TypeAlias = Any
"""A numpy array, as compiled code sees it."""

_Function = TypeVar("_Function", bound=Callable[..., Any])

CACHE = platformdirs.user_cache_path("aimscope", appauthor=False)
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from aimscope\.([\w.]+) import", re.MULTILINE)

if SHIPPED_CODE.is_dir():
    os.environ.setdefault("NUMBA_CPU_NAME", "generic")
    numba.config.reload_config()


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """Returns the digest of one of the core's modules, and the names of the core's modules that it imports."""
    text = _ROOT.joinpath(*module.split(".")).with_suffix(".py").read_bytes()
    return hashlib.sha256(text).digest(), [name.decode() for name in _IMPORT.findall(text)]


def modules_behind(module: str) -> list[str]:
    """Returns a module of the core and all that it imports at any depth: whatever its compiled code can bake in."""
    found = [module]
    for importer in found:
        _, imported = _source(importer)
        found += [name for name in dict.fromkeys(imported) if name not in found]
    return found


@cache
def _cache_folder(module: str) -> Path:
    """Returns the folder that holds the machine code of one module."""
    # numba notices a change only in a function's own file, so the folder is named after all that the file imports.
    digest = hashlib.sha256(b"".join(_source(name)[0] for name in modules_behind(module)))
    return CACHE / "compiled" / digest.hexdigest()[:12]


def _compile(function: _Function, **options: object) -> _Function:
    """Returns numba's dispatcher for a function, which compiles it on its first call."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **options)(function)
    # Or it would be compiled again for each constant that it is called with.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda kinds, named: template(tuple(map(numba.types.unliteral, kinds)), named)
    return cast(_Function, dispatcher)


def compiled(function: _Function) -> _Function:
    """Compiles a function that Python may call, and keeps its machine code in the cache."""
    folder = _cache_folder(function.__module__.partition(".")[2])
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        dispatcher: Any = _compile(function)
        dispatcher._cache = CompileCache(function, SHIPPED_CODE / folder.name)
    finally:
        numba.config.CACHE_DIR = previous
    return cast(_Function, dispatcher)


def inner(function: _Function) -> _Function:
    """Marks a function that only compiled code may call. It is compiled as part of each caller."""
    return _compile(function, no_cpython_wrapper=True, pipeline_class=LinkOnlyCompiler)


def inlined(function: _Function) -> _Function:
    """Marks a function that only compiled code may call, and that is inlined into each caller.

    It is for the hot path, where a real call would pass each field of each array of a Space.
    """
    return _compile(function, no_cpython_wrapper=True, pipeline_class=LinkOnlyCompiler, forceinline=True)
