"""Builds aimscope-gui.exe and aimscope.exe, each with the icon, the version and the manifest."""

import re
from string import Template

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from portable.places import BUILD, FILES, FOLDER, ROOT, VERSION, mingw

_PROGRAMS = {"aimscope-gui.exe": ("Aimscope", "-mwindows", "-DWINDOWED"), "aimscope.exe": ("Aimscope's commands",)}


def build_launchers() -> None:
    """Compiles the window's launcher and the commands' launcher into the download's folder."""
    reader = QImageReader(str(ROOT / "resources" / "icons" / "aimscope.svg"))
    reader.setScaledSize(QSize(256, 256))
    reader.read().save(str(BUILD / "aimscope.png"))
    Image.open(BUILD / "aimscope.png").save(BUILD / "aimscope.ico")
    numbers = ",".join([*re.findall(r"\d+", VERSION), "0", "0", "0"][:4])
    template = Template((FILES / "launcher.rc").read_text("utf-8"))
    for name, (description, *options) in _PROGRAMS.items():
        script = template.substitute(numbers=numbers, version=VERSION, name=name, description=description)
        (BUILD / "launcher.rc").write_text(script, "utf-8")
        mingw("windres", "-I", FILES, "launcher.rc", "launcher.o", folder=BUILD)
        sources = (FILES / "launcher.c", BUILD / "launcher.o")
        # Without a stack as large as python.exe's, deep recursion would crash before Python notices it.
        mingw("gcc", "-Os", "-s", "-Wall", "-municode", "-Wl,--stack,4000000", *options, *sources, "-o", FOLDER / name)
