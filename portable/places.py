"""Where the build reads and writes, and how it runs a tool."""

import subprocess
from pathlib import Path

from aimscope import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
FILES = HERE / "files"
BUILD = ROOT / "build" / "windows"
DIST = ROOT / "dist"
CONDA = BUILD / "python"
WHEELS = BUILD / "wheels"
FOLDER = BUILD / "Aimscope"
"""What is zipped."""
RUNTIME = FOLDER / "runtime"
SITE = RUNTIME / "Lib" / "site-packages"
VERSION = __version__
ZIP = DIST / f"Aimscope-{VERSION}-windows.zip"
OODLE = "pyooz==0.0.8"


def tool(*command: object, folder: Path = ROOT) -> str:
    """Runs a command in `folder`, and returns its standard output. If it fails, ends the build with its output."""
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def mingw(name: str, *arguments: object, folder: Path = ROOT) -> str:
    """Runs one of MinGW's tools, such as "gcc", and returns its standard output. If it fails, ends the build."""
    return tool(f"x86_64-w64-mingw32-{name}", *arguments, folder=folder)
