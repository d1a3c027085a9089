"""numba's dispatchers, set up for Aimscope's code."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from aimscope.bundled import SHIPPED_CODE
from aimscope.geometry.jit.cache import CompileCache
from aimscope.geometry.jit.pipeline import LinkOnlyCompiler, WholeProgramCompiler

_CHOOSING_A_FOLDER = threading.Lock()

if SHIPPED_CODE.is_dir():
    os.environ.setdefault("NUMBA_CPU_NAME", "generic")
    numba.config.reload_config()


def _dispatcher(function: Callable[..., Any], **options: object) -> Any:
    """Returns numba's dispatcher for a function, which compiles it on its first call."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **options)(function)
    # Or it would be compiled again for each constant that it is called with.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda kinds, named: template(tuple(map(numba.types.unliteral, kinds)), named)
    return dispatcher


def inner_dispatcher(function: Callable[..., Any], **options: object) -> Any:
    """Returns the dispatcher of a function that gets no machine code of its own."""
    return _dispatcher(function, no_cpython_wrapper=True, pipeline_class=LinkOnlyCompiler, **options)


def cached_dispatcher(function: Callable[..., Any], folder: Path) -> Any:
    """Returns the dispatcher of a function whose machine code is kept in a folder."""
    with _CHOOSING_A_FOLDER:
        previous = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(folder)
        try:
            dispatcher = _dispatcher(function, pipeline_class=WholeProgramCompiler)
            dispatcher._cache = CompileCache(function, SHIPPED_CODE / folder.name)
        finally:
            numba.config.CACHE_DIR = previous
    return dispatcher
