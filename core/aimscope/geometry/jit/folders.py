"""Where machine code is kept."""

from functools import cache
from pathlib import Path

from aimscope.bundled import SHIPPED_CODE
from aimscope.sources import CACHE, code_digest, modules_behind

_SHAPING_THE_CODE = ("geometry.jit.dispatchers", "geometry.jit.instructions", "geometry.jit.pipeline")
_ONLY_CHOOSING_IT = ("geometry.jit.folders", "geometry.jit.interpreter", "sources", "bundled")


@cache
def cache_folder(module: str) -> Path:
    """Returns the folder that holds the machine code of one module of the core."""
    # numba notices a change only in a function's own file, so the folder is named after all that the file imports.
    baked_in = [name for name in modules_behind(module) if name not in _ONLY_CHOOSING_IT]
    return CACHE / "compiled" / code_digest([*baked_in, *_SHAPING_THE_CODE])[:12]


def has_machine_code(folder: Path, name: str) -> bool:
    """Tells whether a module's folder, or its shipped counterpart, has code for a function. It may not be usable."""
    return any(any(place.glob(f"*/*.{name}-*.nbc")) for place in (folder, SHIPPED_CODE / folder.name))
