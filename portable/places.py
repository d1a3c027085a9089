"""Where the build reads and writes, and how it runs a tool."""

import subprocess
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
FILES = HERE / "files"
BUILD, DIST = ROOT / "build" / "windows", ROOT / "dist"
CONDA, WHEELS = BUILD / "python", BUILD / "wheels"
FOLDER = BUILD / "Aimscope"
"""What is zipped."""
RUNTIME = FOLDER / "runtime"
SITE = RUNTIME / "Lib" / "site-packages"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
ZIP = DIST / f"Aimscope-{VERSION}-windows.zip"
OODLE = "pyooz==0.0.8"


def tool(*command: object, folder: Path = ROOT) -> str:
    """What it prints. If it fails, the build ends with that."""
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def mingw(name: str, *arguments: object, folder: Path = ROOT) -> str:
    return tool(f"x86_64-w64-mingw32-{name}", *arguments, folder=folder)
