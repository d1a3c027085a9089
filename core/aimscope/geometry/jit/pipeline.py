"""A numba pipeline for functions that only compiled code calls. It makes no machine code for them.

numba links each callee into its caller, and then optimises and assembles the whole. Done at every depth of the calls,
that is most of the time that compiling takes, and only the outermost result is ever run.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Code that waits to be linked into a caller, which optimises it."""

    _final_module: Any

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        # The engine still needs the module's variables, so it gets a copy whose functions it will not emit.
        whole = self._final_module
        self._final_module = whole.clone()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()
        self._final_module = whole


class LinkOnlyCompiler(Compiler):  # type: ignore[misc]
    """numba's own pipeline, with a library that is never run by itself."""

    def __init__(self, typing: Any, target: Any, _library: None, *rest: Any) -> None:
        super().__init__(typing, target, _LinkOnlyLibrary(target.codegen(), "link only"), *rest)
