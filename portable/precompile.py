"""Has the download's own Python compile, under Wine, all that it would otherwise compile at a user's start."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

from dev import WARM_UPS

from portable.places import BUILD, FILES, FOLDER, RUNTIME, SITE
from portable.wine import Wine, adapt_to_wine, windows_path

_SHIPPED = SITE / "aimscope" / "data" / "compiled"
_COPY = BUILD / "for-wine"
_CACHE = BUILD / "cache"
"""It stays between builds, so that only changed code is compiled again."""
_RARELY_LOADED = r"[\\/](pip|pygments[\\/]lexers|f2py|cuda)[\\/]"


def precompile(wine: Wine) -> None:
    """Adds numba's machine code and Python's bytecode to the download, compiled by its own Python under Wine."""
    _SHIPPED.mkdir()  # With this folder there, the code is made for any processor.
    shutil.rmtree(_COPY, ignore_errors=True)
    shutil.copytree(FOLDER, _COPY, copy_function=os.link)
    adapt_to_wine(_COPY)

    def python(*arguments: object) -> str:
        """Runs the download's Python, and returns its standard output. If it fails, ends the build."""
        elsewhere = {"WIN_PD_OVERRIDE_LOCAL_APPDATA": windows_path(_CACHE)}
        status, out, err = wine.run(_COPY / "runtime" / "python.exe", *arguments, folder=BUILD, **elsewhere)
        if status:
            raise SystemExit(f"The download's Python failed under Wine:\n{out}{err}")
        return out

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda program: python("-c", program), WARM_UPS))
    for name in python(FILES / "warm_up.py").split():
        folder = _CACHE / "aimscope" / "Cache" / "compiled" / name
        if folder.is_dir():
            shutil.copytree(folder, _SHIPPED / name)
    # Unchecked, since unzipping changes the times by which Python would judge them.
    options = ("-q", "-j", "2", "--invalidation-mode", "unchecked-hash", "-x", _RARELY_LOADED, "-s", RUNTIME)
    python("-m", "compileall", *options, RUNTIME / "Lib")
