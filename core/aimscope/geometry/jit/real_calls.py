"""A decorator for large compiled functions, which must stay real calls."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from aimscope.geometry.jit.decorators import inner

_Function = TypeVar("_Function", bound=Callable[..., Any])


def not_inlined(function: _Function) -> _Function:
    """Marks a function that only compiled code may call, and that is not copied into its callers.

    numba hands `inlined` down to whatever such a function is the first to call. For a large callee that multiplies
    the code, and the time to compile it.
    """
    dispatcher: Any = inner(function)
    dispatcher.targetoptions["forceinline"] = False
    return cast(_Function, dispatcher)
