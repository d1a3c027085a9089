"""Builds the download for Windows and runs its trial. `python dev.py package` starts this."""

import shutil
import subprocess
import sys
import zipfile

from dev import say

from portable import runtime
from portable.launchers import build_launchers
from portable.papers import write_papers
from portable.places import BUILD, DIST, FOLDER, HERE, ROOT, ZIP
from portable.precompile import precompile
from portable.wine import started_wine

LARGEST_ZIP_MB = 170


def build() -> None:
    """Builds the download's folder from nothing, and zips it. Exits if a library is missing or the zip is too large."""
    say("Fetching Python and the packages for Windows.")
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    ZIP.unlink(missing_ok=True)
    runtime.fetch()
    runtime.lay_out()
    build_launchers()
    write_papers()
    if unmet := runtime.unmet_imports(FOLDER):
        raise SystemExit("\n".join(["The download would lack libraries:", *unmet]))
    say("Compiling under Wine. The first time takes several minutes.")
    with started_wine() as wine:
        precompile(wine)
    DIST.mkdir(exist_ok=True)
    with zipfile.ZipFile(ZIP, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(FOLDER.rglob("*")):
            archive.write(path, path.relative_to(BUILD))
    megabytes = ZIP.stat().st_size / 1e6
    say(f"Wrote {ZIP}, of {megabytes:.0f} MB.")
    if megabytes > LARGEST_ZIP_MB:
        raise SystemExit(f"That is over the limit of {LARGEST_ZIP_MB} MB.")


build()
say("Trying it under Wine.")
sys.exit(subprocess.call([sys.executable, "-m", "pytest", "-v", HERE / "trial"], cwd=ROOT))
