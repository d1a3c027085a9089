"""Where a project is, and which file holds each of its packages."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from aimscope.files.limits import FOLDER_ENTRIES
from aimscope.files.on_demand import supply_below
from aimscope.files.paths import find_path
from aimscope.files.windows_files import any_length, is_file

PACKAGE_SUFFIXES = (".uasset", ".umap")
PROJECT_SUFFIXES = (".uproject", ".uplugin")
EXTERNAL_ACTORS = "__ExternalActors__"
_DEEPEST_PLUGIN = 8

Stamp: TypeAlias = tuple[int, int, int] | None
"""Tells one state of a file from another. None for a file that is not there."""


def stamp_of(file: "str | Path | os.DirEntry[str] | None") -> Stamp:
    """Returns a file's times and size, which change when it is saved, or None if the file is not there."""
    if file is None:
        return None
    try:
        found = file.stat() if isinstance(file, os.DirEntry) else os.stat(any_length(file))  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return (found.st_mtime_ns, found.st_size, found.st_ctime_ns)


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    """Lists a folder. One that cannot be listed counts as empty."""
    try:
        with os.scandir(any_length(folder)) as entries:
            return list(entries)
    except (OSError, ValueError):
        return []


def _descriptors(folder: Path, suffix: str) -> list[Path]:
    """Returns the files directly in a folder that end in `suffix`, sorted."""
    return sorted(
        folder / entry.name for entry in _entries(folder) if entry.name.lower().endswith(suffix) and entry.is_file()
    )


def find_descriptor(folder: Path) -> Path | None:
    """Returns the `.uproject` in or nearest above a folder; failing that, the nearest `.uplugin`; or else None."""
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 (a link is not followed)
    for suffix in PROJECT_SUFFIXES:
        for candidate in (folder, *folder.parents):
            if found := _descriptors(candidate, suffix):
                return found[0]
    return None


def is_project_folder(path: Path) -> bool:
    """Returns whether a folder itself holds a `.uproject` or a `.uplugin`."""
    return any(_descriptors(path, suffix) for suffix in PROJECT_SUFFIXES)


def _plugins(folder: Path, depth: int = 0) -> Iterator[Path]:
    """Yields the `.uplugin` of each plugin in or below a folder. It does not look inside a plugin for others."""
    if own := _descriptors(folder, ".uplugin"):
        yield own[0]
    elif depth < _DEEPEST_PLUGIN:
        for entry in sorted(_entries(folder), key=lambda entry: entry.name):
            if entry.is_dir() and not entry.name.startswith("."):
                yield from _plugins(folder / entry.name, depth + 1)


def _child(folder: Path, name: str) -> Path:
    """Returns the path of `name` in a folder, in the letter case that it has on disk. It need not exist."""
    return find_path(folder, name) or folder / name


def files_in(folder: str | Path, suffix: str, *, skipping: str = "\0") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Yields the path and the directory entry of each file below a folder that ends in `suffix`, in no order.

    Folders whose names start with `skipping` or a dot are left out. Raises InputError if there are too many entries.
    """
    supply_below(folder, suffix)
    waiting = [str(folder)]
    followed_links: set[str] = set()
    entry_count = 0
    while waiting:
        current = waiting.pop()
        listed = _entries(current)
        entry_count += len(listed)
        FOLDER_ENTRIES.check_in(entry_count, folder)
        for entry in listed:
            path = f"{current}{os.sep}{entry.name}"  # The entry's own may be spelled for its length.
            if entry.name.lower().endswith(suffix):
                if entry.is_file():
                    yield path, entry
            elif entry.is_dir() and not entry.name.startswith((".", skipping)):
                if entry.is_symlink():
                    real = os.path.realpath(path)
                    if real in followed_links or real == os.path.realpath(folder):
                        continue
                    followed_links.add(real)
                waiting.append(path)


class Mounts:
    """A project's content folders by their names in package paths, as `Game` in `/Game/Maps/Flat`."""

    def __init__(self, root: Path, descriptor: Path | None, engine: Path | None = None) -> None:
        self.root = root
        self.engine = (find_path(engine, "Engine") or engine) if engine else None
        self.plugins = list(_plugins(_child(root, "Plugins")))
        content = _child(root, "Content")
        own_name = descriptor.stem if descriptor and descriptor.suffix.lower() == ".uplugin" else "Game"
        own_folder = content if descriptor or content.is_dir() else root
        self.folders = {own_name: own_folder}
        self.folders |= {plugin.stem: _child(plugin.parent, "Content") for plugin in self.plugins}
        self._by_name = {name.lower(): folder for name, folder in self.folders.items()}
        owners = [root, *(plugin.parent for plugin in self.plugins)]
        self.data_folders = [_child(owner, "Data") for owner in owners] if descriptor else []
        """Where the game keeps JSON that is no asset, such as loot profiles. They need not exist."""
        self.source_folders = [_child(owner, "Source") for owner in owners]
        """Where the C++ of the project and its plugins lies. They need not exist."""

    @property
    def followed_folders(self) -> list[Path]:
        """Lists every folder in which a saved file can change a level. They need not exist."""
        return [*self.folders.values(), *self.data_folders, *self.source_folders]

    @cached_property
    def _of_the_engine(self) -> dict[str, Path]:
        """Returns the content folders of the engine and its plugins, by their mount names in lower case."""
        if self.engine is None:
            return {}
        plugins = {plugin.stem.lower(): plugin.parent / "Content" for plugin in _plugins(self.engine / "Plugins")}
        return {**plugins, "engine": self.engine / "Content"}

    def _split(self, package: str) -> tuple[Path | None, str]:
        """Returns a package's content folder, or None if there is no such folder, and its path inside the folder."""
        mount = ""
        steps: list[str] = []
        if package.count("/") > 1:
            _, mount, *steps = package.split("/")
        # A damaged name must not lead out of the project.
        if any(step in ("", ".", "..") or not step.isprintable() or "\\" in step or ":" in step for step in steps):
            return None, ""
        return self._by_name.get(mount.lower()) or self._of_the_engine.get(mount.lower()), "/".join(steps)

    def file_of(self, package: str) -> Path | None:
        """Returns the file that holds a package such as `/Game/Maps/Flat`, in any letter case, or None."""
        folder, inner = self._split(package)
        if folder is None:
            return None
        for suffix in PACKAGE_SUFFIXES:
            exact = folder / f"{inner}{suffix}"
            if is_file(exact):
                return exact
        for suffix in PACKAGE_SUFFIXES:
            in_other_case = find_path(folder, f"{inner}{suffix}")
            if in_other_case and is_file(in_other_case):
                return in_other_case
        return None

    def external_actors_of(self, package: str) -> Path | None:
        """Returns the folder of a map's World Partition actors, which need not exist.

        Returns None if the map's path is in no known content folder.
        """
        folder, inner = self._split(package)
        if folder is None:
            return None
        return _child(folder, f"{EXTERNAL_ACTORS}/{inner}")

    def holds(self, file: Path) -> bool:
        """Returns whether a file lies in a content folder or a data folder."""
        return any(file.is_relative_to(folder) for folder in (*self._by_name.values(), *self.data_folders))

    def package_of(self, file: Path) -> str:
        """Returns the package path of a file, such as `/Game/Maps/Flat`.

        If the file lies outside every content folder, this mounts the file's own folder as `Loose`.
        """
        file = Path(os.path.abspath(file))  # noqa: PTH100
        inside = [(name, folder) for name, folder in self.folders.items() if file.is_relative_to(folder)]
        name, folder = max(inside, key=lambda mount: len(mount[1].parts), default=("Loose", file.parent))
        self._by_name[name.lower()] = folder
        return f"/{name}/{file.relative_to(folder).with_suffix('').as_posix()}"

    def definition_files(self) -> list[Path]:
        """Lists the JSON files that may hold the game's definitions."""
        of_data = sorted(path for folder in self.data_folders for path, _ in files_in(folder, ".json"))
        return [*self.content_files(".json"), *map(Path, of_data)]

    def content_files(self, suffix: str) -> list[Path]:
        """Lists the files that end in `suffix` in all content folders, sorted, but not those of external actors."""
        paths = []
        for folder in self.folders.values():
            paths += [path for path, _ in files_in(folder, suffix, skipping="__External")]
        return [Path(path) for path in sorted(paths)]
