"""The decorators that mark code for the JIT compiler. numba is slow to import, so that waits for the first need.

Compiled code cannot allocate, which spares it reference counting.
"""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

from aimscope.geometry.jit import start
from aimscope.geometry.jit.folders import cache_folder
from aimscope.geometry.jit.interpreter import table_bytes

Record: TypeAlias = Any
"""One row of a structured array. Compiled code reads its fields as attributes."""

Table: TypeAlias = Any
"""A numpy array, as compiled code sees it."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OF_A_SMALL_SCENE = 800_000
"""The bytes in all the tables of a scene of a few rooms."""


class _Inner:
    """A function that only compiled code calls. A call from Python is from such code that is being interpreted."""

    def __init__(self, function: Callable[..., Any], **options: object) -> None:
        update_wrapper(self, function)
        self.function = function
        self._options = options

    def __call__(self, *arguments: object) -> Any:
        return self.function(*arguments)

    @cached_property
    def _for_callers(self) -> Any:
        """Returns numba's dispatcher, which compiles the function to be linked into others."""
        from aimscope.geometry.jit.dispatchers import inner_dispatcher

        return inner_dispatcher(self.function, **self._options)

    @property
    def _numba_type_(self) -> Any:
        """Returns the type that numba gives this object, so that compiled code calls it as it would the dispatcher."""
        return self._for_callers._numba_type_


class _Compiled(_Inner):
    """A function that Python may call. After a quick start, it may be interpreted on tables below `most_bytes`.

    Compiled code that calls it gets a copy of its own, as of any inner function.
    """

    def __init__(self, function: Callable[..., Any], most_bytes: int = 0) -> None:
        super().__init__(function, forceinline=False)
        self._most_bytes = most_bytes
        self._is_loaded = False

    @property
    def _folder(self) -> Path:
        return cache_folder(self.function.__module__.partition(".")[2])

    @cached_property
    def dispatcher(self) -> Any:
        """Returns numba's dispatcher, which takes the machine code from the cache, or else compiles it and keeps it."""
        from aimscope.geometry.jit.dispatchers import cached_dispatcher

        return cached_dispatcher(self.function, self._folder)

    def __call__(self, *arguments: object) -> Any:
        if start.is_interpreting():
            return self.function(*arguments)
        if start.is_quick and not self._is_loaded:
            is_light = table_bytes(arguments) < self._most_bytes
            if is_light and (answer := start.interpreted(self.function, arguments, self._folder)):
                return answer[0]
            start.wait_for_machine_code(self._folder, self.function.__name__)
        result = self.dispatcher(*arguments)
        self._is_loaded = True
        return result


def compiled(function: _Function) -> _Function:
    """Compiles a function that Python may call, and keeps its machine code in the cache."""
    return cast(_Function, _Compiled(function))


def compiled_or_interpreted(function: _Function, most_bytes: int = _OF_A_SMALL_SCENE) -> _Function:
    """Compiles a function as `compiled` does. After a quick start, Python itself runs it on small tables meanwhile.

    It must do little work on those, and do no harm if it is run again from the beginning.
    """
    return cast(_Function, _Compiled(function, most_bytes))


def inner(function: _Function) -> _Function:
    """Marks a function that only compiled code may call. It is compiled as part of each caller."""
    return cast(_Function, _Inner(function))


def inlined(function: _Function) -> _Function:
    """Marks a function that only compiled code may call, and that is inlined into each caller.

    It is for the hot path, where a real call would pass each field of each array of a Space.
    """
    return cast(_Function, _Inner(function, forceinline=True))


def not_inlined(function: _Function) -> _Function:
    """Marks a function that only compiled code may call, and that is not copied into its callers.

    numba hands `inlined` down to whatever such a function is the first to call. For a large callee that multiplies
    the code, and the time to compile it.
    """
    return cast(_Function, _Inner(function, forceinline=False))


class _Instruction(_Inner):
    """A function that compiled code does with one instruction, which `instructions.py` has under the same name."""

    @property
    def _numba_type_(self) -> Any:
        """Returns the type that numba gives that instruction."""
        from aimscope.geometry.jit.instructions import instruction_type

        return instruction_type(self.function.__name__)


def instruction(function: _Function) -> _Function:
    """Marks a function that is only what Python does in place of one of the processor's instructions."""
    return cast(_Function, _Instruction(function))
