"""Where a project is, and which file holds each of its packages."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from aimscope.reading.limits import FOLDER_ENTRIES
from aimscope.reading.paths import find_path
from aimscope.reading.windows_files import any_length, is_file

PACKAGE_SUFFIXES = (".uasset", ".umap")
PROJECT_SUFFIXES = (".uproject", ".uplugin")
EXTERNAL_ACTORS = "__ExternalActors__"
_DEEPEST_PLUGIN = 8

Stamp: TypeAlias = tuple[int, int, int] | None
"""Tells one state of a file from another. None for a file that is not there."""


def stamp_of(file: "str | Path | os.DirEntry[str] | None") -> Stamp:
    if file is None:
        return None
    try:
        found = file.stat() if isinstance(file, os.DirEntry) else os.stat(any_length(file))  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return (found.st_mtime_ns, found.st_size, found.st_ctime_ns)


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(any_length(folder)) as entries:
            return list(entries)
    except (OSError, ValueError):
        return []


def _descriptors(folder: Path, suffix: str) -> list[Path]:
    return sorted(
        folder / each.name for each in _entries(folder) if each.name.lower().endswith(suffix) and each.is_file()
    )


def find_descriptor(folder: Path) -> Path | None:
    """The `.uproject` in or nearest above that folder; failing that, the `.uplugin`."""
    folders = (folder := Path(os.path.abspath(folder))), *folder.parents  # noqa: PTH100 (a link is not followed)
    return next((file for suffix in PROJECT_SUFFIXES for each in folders for file in _descriptors(each, suffix)), None)


def is_project_folder(path: Path) -> bool:
    """Whether a folder itself holds a `.uproject` or a `.uplugin`."""
    return any(_descriptors(path, suffix) for suffix in PROJECT_SUFFIXES)


def _plugins(folder: Path, depth: int = 0) -> Iterator[Path]:
    if own := _descriptors(folder, ".uplugin"):
        yield own[0]
    elif depth < _DEEPEST_PLUGIN:
        for entry in sorted(_entries(folder), key=lambda each: each.name):
            if entry.is_dir() and not entry.name.startswith("."):
                yield from _plugins(folder / entry.name, depth + 1)


def _child(folder: Path, name: str) -> Path:
    return find_path(folder, name) or folder / name


def files_in(folder: str | Path, suffix: str, *, skipping: str = "\0") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each with its path. At any depth and in no order, but for folders whose names start with `skipping` or a dot."""
    waiting, links, entries = [str(folder)], set[str](), 0
    while waiting:
        listed = _entries(current := waiting.pop())
        FOLDER_ENTRIES.check_in(entries := entries + len(listed), folder)
        for entry in listed:
            path = f"{current}{os.sep}{entry.name}"  # The entry's own may be spelled for its length.
            if entry.name.lower().endswith(suffix):
                if entry.is_file():
                    yield path, entry
            elif entry.is_dir() and not entry.name.startswith((".", skipping)):
                if entry.is_symlink():
                    if (real := os.path.realpath(path)) in links or real == os.path.realpath(folder):
                        continue
                    links.add(real)
                waiting.append(path)


class Mounts:
    """A project's content folders by their names in package paths, as `Game` in `/Game/Maps/Flat`."""

    def __init__(self, root: Path, descriptor: Path | None, engine: Path | None = None) -> None:
        self.root, self.engine = root, engine and (find_path(engine, "Engine") or engine)
        is_plugin = descriptor is not None and descriptor.suffix.lower() == ".uplugin"
        self.plugins = list(_plugins(_child(root, "Plugins")))
        content = _child(root, "Content")
        self.folders = {
            descriptor.stem if descriptor and is_plugin else "Game": content if descriptor or content.is_dir() else root
        }
        self.folders |= {plugin.stem: _child(plugin.parent, "Content") for plugin in self.plugins}
        self._by_name = {name.lower(): folder for name, folder in self.folders.items()}

    @cached_property
    def _of_the_engine(self) -> dict[str, Path]:
        if self.engine is None:
            return {}
        plugins = {plugin.stem.lower(): plugin.parent / "Content" for plugin in _plugins(self.engine / "Plugins")}
        return {**plugins, "engine": self.engine / "Content"}

    def _split(self, package: str) -> tuple[Path | None, str]:
        _, mount, *steps = package.split("/") if package.count("/") > 1 else ("", "")
        # A damaged name must not lead out of the project.
        if any(step in ("", ".", "..") or not step.isprintable() or "\\" in step or ":" in step for step in steps):
            return None, ""
        return self._by_name.get(mount.lower()) or self._of_the_engine.get(mount.lower()), "/".join(steps)

    def file_of(self, package: str) -> Path | None:
        """In any letter case."""
        folder, inner = self._split(package)
        if folder is None:
            return None
        exact = (path for suffix in PACKAGE_SUFFIXES if is_file(path := folder / f"{inner}{suffix}"))
        loose = filter(None, (find_path(folder, f"{inner}{suffix}") for suffix in PACKAGE_SUFFIXES))
        return next(exact, None) or next(filter(is_file, loose), None)

    def external_actors_of(self, package: str) -> Path | None:
        """The folder of a map's World Partition actors, which need not exist."""
        folder, inner = self._split(package)
        return folder and (find_path(folder, f"{EXTERNAL_ACTORS}/{inner}") or folder / EXTERNAL_ACTORS / inner)

    def holds(self, file: Path) -> bool:
        return any(file.is_relative_to(folder) for folder in self._by_name.values())

    def package_of(self, file: Path) -> str:
        """A file outside every content folder mounts its own folder."""
        file = Path(os.path.abspath(file))  # noqa: PTH100
        inside = [(name, folder) for name, folder in self.folders.items() if file.is_relative_to(folder)]
        name, folder = max(inside, key=lambda each: len(each[1].parts), default=("Loose", file.parent))
        self._by_name[name.lower()] = folder
        return f"/{name}/{file.relative_to(folder).with_suffix('').as_posix()}"

    def content_files(self, suffix: str) -> list[Path]:
        """Those of all content folders, outside the folders of external actors."""
        found = (
            path for folder in self.folders.values() for path, _ in files_in(folder, suffix, skipping="__External")
        )
        return list(map(Path, sorted(found)))
