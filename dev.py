"""Sets up whatever is missing, then runs or tests Aimscope. It needs only Python 3.11 or newer.

python dev.py run [ARGUMENTS]    the window, or any aimscope command
python dev.py test [ARGUMENTS]   the tests; arguments go to pytest
python dev.py test --quick       a subset of them that takes about two minutes
python dev.py lint               ruff, mypy and import-linter
python dev.py bench [NAMES]      the benchmarks, or those of benchmarks/bench_NAME.py
python dev.py package            the download for Windows, tried under Wine; on Debian or Ubuntu
python dev.py setup              only the set-up
"""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")

# What Qt's X11 and Wayland plugins link to, and Mesa, which also draws where there is no graphics card.
WINDOW_PACKAGES = """
    libdbus-1-3 libegl1 libegl-mesa0 libfontconfig1 libfreetype6 libgl1 libgl1-mesa-dri libglib2.0-0 libglx-mesa0
    libwayland-client0 libwayland-cursor0 libwayland-egl1 libx11-xcb1 libxcb-cursor0 libxcb-glx0 libxcb-icccm4
    libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-render0 libxcb-shape0 libxcb-shm0
    libxcb-sync1 libxcb-util1 libxcb-xfixes0 libxcb-xkb1 libxkbcommon-x11-0 libxkbcommon0 fonts-dejavu-core
"""
# For Qt's plugins that follow the desktop: its file dialogs, printing and networking. A desktop has them already.
DESKTOP_PACKAGES = "libgtk-3-0 libcups2 libgssapi-krb5-2"
TEST_PACKAGES = "xvfb xdotool openbox"
PACKAGING_PACKAGES = "wine wine64 gcc-mingw-w64-x86-64-win32"
PEERS = ("pybullet", "embreex", "rtree")
"""Only the benchmarks use them."""
WARM_UPS = (
    "from aimscope.analysis.jit_warmup import compile_aiming; compile_aiming()",
    "from aimscope.analysis.jit_warmup import compile_walking; compile_walking()",
)
"""They run side by side."""
LAST_WARM_UP = "from aimscope_app.model.loader import prepare; prepare('dresser')"
QUICK_TESTS = (
    # The game's rules.
    "tests/game/gameplay",
    "tests/game/routes/test_locks.py",
    "tests/game/targeting/test_targeting.py",
    "tests/game/explain/test_explanations.py",
    # Scenes.
    "tests/scene",
    "tests/released/test_format.py",
    # Reading Unreal's files.
    "tests/unreal/actors",
    "tests/unreal/project/test_levels.py",
    "tests/unreal/t3d/test_t3d.py",
    # The commands.
    "tests/cli/test_check.py",
    "tests/cli/test_lint.py",
    "tests/cli/test_resolve.py",
    # The window.
    "tests/model/test_operations.py",
    "tests/window/test_opening.py",
)
"""What `test --quick` runs."""
ON_EVERY_CORE = ("--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile")
"""A file's tests stay together, since they share fixtures. Each process takes over a gigabyte."""


def say(text: str) -> None:
    """Prints a line to standard error at once."""
    print(text, file=sys.stderr, flush=True)


def call(*command: object, folder: Path | None = ROOT, setting_up: bool = False) -> None:
    """Runs a command, and exits with its status if it fails.

    With `setting_up` its output goes to standard error, since standard output may be read as JSON.
    """
    status = subprocess.call([str(word) for word in command], cwd=folder, stdout=sys.stderr if setting_up else None)
    if status:
        sys.exit(status)


def has_display() -> bool:
    """Says whether a window can open. Only Linux can lack a display."""
    return not sys.platform.startswith("linux") or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def missing_packages(wanted: list[str]) -> list[str]:
    """Returns the wanted Debian packages that are not installed. On a system without apt, returns none."""
    if not (shutil.which("dpkg-query") and shutil.which("apt-get")):
        return []
    listing = subprocess.check_output(["dpkg-query", "-W", "-f", "${db:Status-Status} ${Package}\n"], text=True)
    # Newer releases add "t64" to some names.
    installed = {line.split()[1].removesuffix("t64") for line in listing.splitlines() if line.startswith("installed ")}
    return [package for package in wanted if package not in installed]


def way_to_root() -> list[str] | None:
    """Returns the words to put before a command to run it as root, or None if there is no way. sudo may prompt."""
    if sys.platform != "win32" and os.geteuid() == 0:
        return []
    if shutil.which("sudo") and subprocess.call(["sudo", "-v" if sys.stdin.isatty() else "-nv"]) == 0:
        return ["sudo"]
    return None


def install_system_packages(wanted: list[str], *, needed: bool) -> None:
    """Installs the wanted Debian packages that are missing, or prints the command if it lacks the rights.

    If they cannot be installed and are `needed`, exits.
    """
    if not (PYTHON.exists() or importlib.util.find_spec("ensurepip")):
        wanted = [*wanted, f"python3.{sys.version_info.minor}-venv"]
        needed = True
    missing = missing_packages(wanted)
    if not missing:
        return
    say(f"Installing system packages: {' '.join(missing)}")
    prefix = way_to_root()
    if prefix is None:
        command = f"sudo apt-get update && sudo apt-get install -y {' '.join(missing)}"
        say(f"That needs root. Run this once:\n\n    {command}\n")
        if needed:
            sys.exit(2)
        return
    apt = [*prefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.call([*apt, "update"], stdout=sys.stderr)  # One broken source need not stop the install.
    status = subprocess.call([*apt, "install", "-y", "--no-install-recommends", *missing], stdout=sys.stderr)
    if status and needed:
        sys.exit(status)


def install_python_packages(*, for_development: bool) -> None:
    """Creates the virtual environment and installs Aimscope in it, unless all is up to date.

    For development it also compiles the code. Otherwise the window does that while it runs.
    """
    stamp = ENVIRONMENT / "aimscope-installed.txt"
    state = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    target = ".[dev]" if for_development else ".[oodle]"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() in (f"{state} {target}", f"{state} .[dev]"):
        return
    if not shutil.which("pip", path=PROGRAMS):
        say(f"Creating a virtual environment in {ENVIRONMENT}")
        call(sys.executable, "-m", "venv", ENVIRONMENT, setting_up=True)
    say("Installing Python packages. The first time takes a minute or two.")
    call(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", target, setting_up=True)
    if for_development:
        say("Compiling the resolver and the audit. That takes a few minutes, once.")
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda program: call(PYTHON, "-c", program, setting_up=True), WARM_UPS))
        call(PYTHON, "-c", LAST_WARM_UP, setting_up=True)
    stamp.write_text(f"{state} {target}")


def run(arguments: list[str]) -> None:
    """Sets up, and runs `aimscope` with the arguments. With none and no display, explains the dresser in text."""
    wanted = WINDOW_PACKAGES.split()
    if has_display():
        wanted += DESKTOP_PACKAGES.split()
    install_system_packages(wanted, needed=has_display())
    install_python_packages(for_development=False)
    if not arguments and not has_display():
        say("There is no display, so no window can open. Here is the dresser, explained in text.")
        for title, options in (("Today's game", []), ("\nWith the old bug", ["--set", "server=re-resolve"])):
            print(f"{title}:", flush=True)
            call(PYTHON, "-m", "aimscope_app", "resolve", "dresser", *options)
    else:
        call(PYTHON, "-m", "aimscope_app", *arguments, folder=None)


def setup(_: list[str]) -> None:
    """Installs all that the window, the tests and the linters need."""
    install_system_packages(f"{WINDOW_PACKAGES} {DESKTOP_PACKAGES} {TEST_PACKAGES}".split(), needed=True)
    install_python_packages(for_development=True)


def pytest_arguments(arguments: list[str]) -> list[str]:
    """Returns the arguments of `test` as pytest takes them, with the quick tests in place of `--quick`."""
    if "--quick" not in arguments:
        return arguments
    return [*QUICK_TESTS, *(argument for argument in arguments if argument != "--quick")]


def test(arguments: list[str]) -> None:
    """Sets up, and runs the tests: all, or the quick ones with `--quick`. Other arguments go to pytest."""
    setup([])
    call(PYTHON, "-m", "pytest", *ON_EVERY_CORE, *pytest_arguments(arguments))


def lint(_: list[str]) -> None:
    """Sets up, and runs ruff, mypy and import-linter. Exits at the first that fails."""
    setup([])
    for program, *arguments in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]):
        call(PROGRAMS / program, *arguments)


def bench(names: list[str]) -> None:
    """Sets up, and runs the named benchmarks, or all if none is named."""
    setup([])
    call(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *PEERS, setting_up=True)
    for script in sorted((ROOT / "benchmarks").glob("bench_*.py")):
        if not names or script.stem.removeprefix("bench_") in names:
            call(PYTHON, script)


def package(_: list[str]) -> None:
    """Sets up, builds the download for Windows, and tries it under Wine."""
    if sys.platform != "linux":
        sys.exit("The download for Windows is built on Debian or Ubuntu.")
    install_system_packages(PACKAGING_PACKAGES.split(), needed=True)
    setup([])
    call(PYTHON, "-m", "portable")


def main() -> None:
    """Runs the command that the first argument names, or prints the usage."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is the first that an old Python meets)
        sys.exit("Aimscope needs Python 3.11 or newer. Install it from python.org, and run this again.")
    commands = {"run": run, "test": test, "lint": lint, "bench": bench, "package": package, "setup": setup}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        say(__doc__)
        sys.exit(2)
    try:
        commands[sys.argv[1]](sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
