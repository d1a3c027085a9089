"""A private Wine on a private X server, with stand-ins for what Wine lacks. None of those enters the download."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from portable.places import BUILD, CONDA, FILES, SITE, mingw

PREFIX = BUILD / "wine"
_LOADER = next(filter(os.path.exists, ("/usr/lib/wine/wine64", "/usr/lib/wine/wine")), "wine")
_OVERRIDES = "mscoree=;mshtml=;winemenubuilder.exe=d;winedbg.exe=d;ucrtbase,mscms=n,b"
_PATIENCE_S = 1800


def windows_path(path: Path) -> str:
    """Returns a path of this machine as a program under Wine sees it, on drive Z."""
    return str(PureWindowsPath("Z:", path))


def adapt_to_wine(folder: Path) -> None:
    """Changes a copy of the download so that it runs under Wine.

    Wine's C library lacks what numpy needs, and its WMI what Python asks.
    """
    for place in (folder, folder / "runtime"):
        shutil.copy(CONDA / "ucrtbase.dll", place)
    (folder / "runtime" / "DLLs" / "_wmi.pyd").unlink()


def _add_stand_ins() -> None:
    """Compiles stubs, into Wine's system folder, for the libraries of Windows that Wine lacks."""
    core = mingw("objdump", "-p", SITE / "PySide6" / "Qt6Core.dll")
    idle = {
        "icuuc": set(re.findall(r"\b(?:ucnv|UCNV)_\w+", core)) - {"ucnv_open"},
        "mscms": {"WcsCreateIccProfile", "OpenColorProfileW", "CloseColorProfile", "GetColorProfileFromHandle"},
        "bcryptprimitives": set(),
    }
    for library, names in idle.items():
        source = "".join(f"__declspec(dllexport) void *{name}(void) {{ return 0; }}\n" for name in sorted(names))
        (BUILD / "stand-in.c").write_text((FILES / "wine_gaps.c").read_text("utf-8") + source, "utf-8")
        mingw("gcc", "-shared", BUILD / "stand-in.c", "-o", PREFIX / "drive_c/windows/system32" / f"{library}.dll")


class Wine:
    """Runs Windows programs. Their streams are pipes, since Wine refuses a file."""

    def __init__(self, display: str) -> None:
        kept = {name: os.environ[name] for name in ("HOME", "PATH", "USER") if name in os.environ}
        own = {"WINEPREFIX": str(PREFIX), "WINEARCH": "win64", "WINEDEBUG": "-all", "WINEDLLOVERRIDES": _OVERRIDES}
        self.environment = kept | own | {"DISPLAY": display, "LANG": "C.UTF-8"}

    @property
    def user_data(self) -> Path:
        """Returns the path of Aimscope's folder in Wine's %LOCALAPPDATA%."""
        return next(PREFIX.glob("drive_c/users/*/AppData/Local")) / "aimscope"

    def start(self, *command: object, folder: Path = BUILD, **variables: str) -> "subprocess.Popen[bytes]":
        """Starts a Windows program with extra environment variables, and returns its process without waiting."""
        words = [windows_path(word) if isinstance(word, Path) else str(word) for word in command]
        pipe = subprocess.PIPE
        environment = self.environment | variables
        return subprocess.Popen([_LOADER, *words], cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe)

    def run(self, *command: object, folder: Path = BUILD, **variables: str) -> tuple[int, str, str]:
        """Runs a Windows program to its end, and returns its exit status, standard output and standard error."""
        process = self.start(*command, folder=folder, **variables)
        out, err = process.communicate(timeout=_PATIENCE_S)
        return process.returncode, out.decode("utf-8", "replace"), err.decode("utf-8", "replace")

    def quietly(self, *command: str, check: bool = True) -> None:
        """Runs a command of this machine in Wine's environment, and discards its output.

        It is for whatever leaves Wine's services running, which would hold a pipe open for ever.
        """
        nowhere = subprocess.DEVNULL
        subprocess.run(command, env=self.environment, stdout=nowhere, stderr=nowhere, timeout=_PATIENCE_S, check=check)


@contextmanager
def started_wine() -> Iterator[Wine]:
    """Starts a private X server and a Wine on it, yields that Wine, and stops both afterwards."""
    reading, writing = os.pipe()
    options = ("-displayfd", str(writing), "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset")
    screen = subprocess.Popen(["Xvfb", *options], pass_fds=[writing], stderr=subprocess.DEVNULL)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        wine = Wine(f":{pipe.readline().strip()}")
    try:
        PREFIX.mkdir(parents=True, exist_ok=True)
        wine.quietly("wineserver", "-p")
        wine.quietly(_LOADER, "wineboot", "-i")
        wine.quietly(_LOADER, "winecfg", "-v", "win10")
        _add_stand_ins()
        yield wine
    finally:
        wine.quietly("wineserver", "-k", check=False)  # Only that of this prefix.
        wine.quietly("wineserver", "-w", check=False)
        screen.terminate()
        screen.wait()
