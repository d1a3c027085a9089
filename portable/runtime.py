"""Lays out Python, the packages and Aimscope itself for Windows, without what is never loaded."""

import re
import shutil
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path

from portable.places import BUILD, CONDA, FILES, HERE, OODLE, RUNTIME, SITE, VERSION, WHEELS, mingw, tool

_FOR_WINDOWS = ("--platform", "win_amd64", "--python-version", "3.12", "--only-binary=:all:", "--no-deps", "--quiet")
_BESIDE_PYTHON = ("python.exe", "python3*.dll", "zlib.dll", "vcruntime140*.dll", "msvcp140*.dll", "vcomp140.dll")
_BESIDE_ITS_MODULES = ("ffi-*.dll", "libcrypto*.dll", "libssl*.dll", "liblzma.dll", "libbz2.dll", "libexpat.dll")
_UNUSED = """
    DLLs/_test* DLLs/_ctypes_test* DLLs/xx* DLLs/_tkinter* DLLs/_sqlite3* DLLs/_msi* DLLs/*.ico
    Lib/test Lib/tkinter Lib/idlelib Lib/turtle* Lib/sqlite3 Lib/msilib Lib/ensurepip Lib/lib2to3 Lib/venv
    Lib/pydoc_data **/__pycache__ **/*.pyi **/*.pdb **/*.lib **/*.a **/*.pxd **/*.pyx
"""
_UNUSED_IN_PACKAGES = """
    **/tests *.data *.whl *-info/RECORD pip/_vendor/distlib/*.exe shiboken6/vcamp* shiboken6/vccorlib*
    numba/np/ufunc/tbbpool* OpenGL/DLLS OpenGL/GLES* pyqtgraph/examples PIL/_avif* PIL/_imagingtk*
    scipy/cluster scipy/datasets scipy/differentiate scipy/fftpack scipy/integrate scipy/interpolate scipy/io
    scipy/odr scipy/signal scipy/stats
"""
_QT = re.compile(
    r"Qt6?(Core|Gui|Widgets|OpenGL|OpenGLWidgets|Svg)\.(dll|pyd)|pyside6\.abi3\.dll|(msvcp|vcruntime).*|\w+\.py"
    r"|support/.*|plugins/\w+/q(windows|offscreen|svg|svgicon)\.dll"
)
_OF_WINDOWS = re.compile(
    r"api-ms-win-.*|(advapi32|authz|bcrypt|bcryptprimitives|comdlg32|crypt32|d2d1|d3d9|d3d11|d3d12|dbghelp|dwmapi|dwrite"
    r"|dxgi|gdi32|icuuc|imm32|iphlpapi|kernel32|mpr|mscms|msvcrt|netapi32|ntdll|ole32|oleaut32|propsys|rpcrt4|setupapi"
    r"|shell32|shlwapi|uiautomationcore|user32|userenv|uxtheme|version|winmm|ws2_32|wtsapi32)\.dll"
)
"""Libraries that every Windows 10 has."""


def fetch() -> None:
    """Downloads the pinned Python and wheels for Windows into the build folder, in place of any earlier ones."""
    if not shutil.which("micromamba"):
        raise SystemExit("The download's Python comes from conda-forge. Install micromamba, and run this again.")
    for folder in (CONDA, WHEELS):
        shutil.rmtree(folder, ignore_errors=True)
    source = ("--override-channels", "-c", "conda-forge", "--platform", "win-64", "-f", HERE / "python.txt")
    tool("micromamba", "create", "--yes", "-p", CONDA, *source)
    wanted = ("-r", HERE / "wheels.txt", OODLE)  # The trial adds the last as a user would.
    tool(sys.executable, "-m", "pip", "download", "-d", WHEELS, *wanted, *_FOR_WINDOWS)


def _remove(folder: Path, patterns: Iterable[str]) -> None:
    """Deletes the files and folders under `folder` that match any of the glob patterns."""
    for pattern in patterns:
        for path in list(folder.glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def _copy(folder: Path, patterns: Iterable[str], destination: Path) -> None:
    """Copies the files in `folder` that match any of the glob patterns into `destination`."""
    for pattern in patterns:
        for file in folder.glob(pattern):
            shutil.copy(file, destination)


def _trim_qt() -> None:
    """Deletes the parts of PySide6 that Aimscope never loads, and the folders that are then empty."""
    qt = SITE / "PySide6"
    for path in sorted(qt.rglob("*"), reverse=True):
        if path.is_file() and not _QT.fullmatch(path.relative_to(qt).as_posix()):
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()):
            path.rmdir()


def lay_out() -> None:
    """Fills the download's runtime folder with the fetched Python and packages, and with Aimscope itself."""
    shutil.copytree(CONDA / "Lib", RUNTIME / "Lib", ignore=shutil.ignore_patterns("site-packages"))
    shutil.copytree(CONDA / "DLLs", RUNTIME / "DLLs")
    _copy(CONDA, _BESIDE_PYTHON, RUNTIME)
    _copy(CONDA / "Library" / "bin", _BESIDE_ITS_MODULES, RUNTIME / "DLLs")
    # With this file Python ignores the registry and the environment, and so any other Python on the machine.
    (RUNTIME / "python312._pth").write_text("Lib\nDLLs\nLib/site-packages\nimport site\n")
    for file in WHEELS.glob("*.whl"):
        if not file.name.startswith(OODLE.partition("=")[0]):
            zipfile.ZipFile(file).extractall(SITE)
    shutil.copy(FILES / "startup.py", SITE / "sitecustomize.py")
    _remove(RUNTIME, _UNUSED.split())
    _remove(SITE, _UNUSED_IN_PACKAGES.split())
    _trim_qt()
    tool(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", BUILD)
    zipfile.ZipFile(BUILD / f"aimscope-{VERSION}-py3-none-any.whl").extractall(SITE)


def unmet_imports(folder: Path) -> list[str]:
    """Returns a line for each library that a binary in `folder` links to, and that neither it nor Windows has.

    Wine would hide their lack.
    """
    binaries = [path for path in folder.rglob("*") if path.suffix in (".dll", ".pyd", ".exe")]
    present = {path.name.lower() for path in binaries}
    unmet = []
    for path in binaries:
        for name in re.findall(r"DLL Name: (\S+)", mingw("objdump", "-p", path)):
            if name.lower() not in present and not _OF_WINDOWS.fullmatch(name.lower()):
                unmet.append(f"{path.relative_to(folder)} needs {name}")
    return unmet
