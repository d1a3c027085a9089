"""numba's pipelines, changed so that only the outermost function is optimised, and that as a whole program.

numba links each callee into its caller, and then optimises and assembles the whole. Done at every depth of the calls,
that is most of the time that compiling takes, and only the outermost result is ever run.
"""

from typing import Any

from llvmlite.binding import Linkage, parse_assembly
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


class _WholeProgramLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The code of a function that Python calls, in which all that was linked in is private.

    LLVM may then drop the arguments that a callee does not use. numba passes each array as seven or more.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()

    def _get_module_for_linking(self) -> Any:
        # Nothing links to it, and its bitcode would be most of the cache. numba only reads the names from this.
        functions = self._final_module.functions
        names = [each.name for each in functions if each.linkage == Linkage.external and not each.is_declaration]
        return parse_assembly("\n".join(f'define void @"{name}"() {{ ret void }}' for name in names))


class WholeProgramCompiler(Compiler):  # type: ignore[misc]
    """numba's own pipeline, with a library that is optimised as a whole program."""

    def __init__(self, typing: Any, target: Any, _library: None, *rest: Any) -> None:
        library = _WholeProgramLibrary(target.codegen(), "whole program")
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)
