"""Content from files, folders and inline objects, found by id: definitions, dialogue trees and loot profiles."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aimscope.bundled import SCENE_SUFFIX
from aimscope.definitions.dialogue import read_dialogue_tree
from aimscope.definitions.objects import Definition, read_definition
from aimscope.definitions.registry import ContentRegistry
from aimscope.definitions.sections import Item, bare_id, read_loot_profile
from aimscope.reading.diagnostics import Diagnostic, InputError
from aimscope.reading.files import read_text
from aimscope.reading.limits import CONTENT_MEGABYTES, CONTENT_VALUES
from aimscope.reading.name_match import match_name, suggest
from aimscope.reading.nodes import Node
from aimscope.reading.paths import files_below, find_path
from aimscope.reading.source import Source

_DEFINITION_KEYS = ("meshes", "triggers", "capabilities", "sections", "startNode", "item", "storage")


def content_files(folder: Path) -> Iterator[Path]:
    """The JSON files below a folder that may hold content."""
    skipped = (".schema.json", SCENE_SUFFIX)
    return (file for file in files_below(folder, ".json") if not file.name.casefold().endswith(skipped))


def _is_content(value: object) -> bool:
    """A project also holds JSON that has an id and is none of Aimscope's business."""
    return isinstance(value, dict) and any(
        match_name(key, value) for key in (*_DEFINITION_KEYS, "profileId", "spawnClass")
    )


class _Entry(NamedTuple):
    """One of a scene's `definitions`, and what it brought."""

    node: Node
    contents: list[Node]
    faults: list[Diagnostic]


def _path_of(entry: Node, folder: Path) -> Path:
    written = entry.text()
    if (path := entry.read(lambda _: find_path(folder, written))) is None:
        message = f'There is no file or folder "{written}". Paths count from the scene\'s folder, {folder}.'
        raise entry.error(message, "missing-file")
    return path


def _warn_of_faults(entry: Node, faults: list[Diagnostic]) -> None:
    for fault in faults:
        entry.warn("unreadable", f"{fault.place} is passed over. {fault.message}")


class Library:
    """All the content that one scene can use."""

    def __init__(self) -> None:
        self.objects = ContentRegistry(read_definition)
        self.trees = ContentRegistry(read_dialogue_tree)
        self.profiles = ContentRegistry(read_loot_profile)
        self.unreadable: list[Diagnostic] = []
        """Files in a folder that were passed over."""
        self.files: set[Path] = set()
        self.folders: set[Path] = set()
        self._entries: list[_Entry] = []
        self._contents: list[Node] = []
        self._megabytes, self._values = 0.0, 0
        self._base: Library | None = None

    def lay_over(self, base: "Library | None") -> None:
        """Adds a project's content, under what this one has. Call it last."""
        self._base = base
        if base:
            self.objects.lay_over(base.objects)
            self.trees.lay_over(base.trees)
            self.profiles.lay_over(base.profiles)
            self.unreadable = list(dict.fromkeys([*self.unreadable, *base.unreadable]))
            self.files, self.folders = self.files | base.files, self.folders | base.folders

    def add_content(self, node: Node) -> None:
        self._add(node, named=True)

    def add_entries(self, entries: list[Node], folder: Path) -> None:
        """A scene's `definitions`."""
        for entry in entries:
            contents, faults = len(self._contents), len(self.unreadable)
            if isinstance(entry.value, dict):
                self._add(entry, named=True)
            else:
                self.add_path(_path_of(entry, folder))
            self._entries.append(_Entry(entry, self._contents[contents:], self.unreadable[faults:]))
            _warn_of_faults(entry, self._entries[-1].faults)

    def for_same_entries(self, entries: list[Node]) -> "Library":
        """As a new one with the `entries` that this one was given, but without going to the disk."""
        pairs = list(zip(self._entries, entries, strict=True))
        for old, entry in pairs:
            _warn_of_faults(entry, old.faults)
        inline = ((old.node, entry) for old, entry in pairs if isinstance(entry.value, dict))
        if all((old.origin, old.path) == (entry.origin, entry.path) for old, entry in inline):
            return self
        # Inline content reports its faults by the lines of the text that it came from.
        library = Library()
        library.unreadable, library.files, library.folders = self.unreadable, self.files, self.folders
        for old, entry in pairs:
            library._entries.append(old._replace(node=entry))
            for node in [entry] if isinstance(entry.value, dict) else old.contents:
                library._add(node, named=True)
        library.lay_over(self._base)
        return library

    def add_path(self, path: Path) -> None:
        is_folder = path.is_dir()
        if is_folder:
            self.folders.add(path)
        for file in content_files(path) if is_folder else [path]:
            self.add_file(file, named=not is_folder)
            self._check_totals(file)
            if is_folder:
                self.folders.add(file.parent)

    def _check_totals(self, path: Path) -> None:
        CONTENT_MEGABYTES.check_in(self._megabytes, path)
        CONTENT_VALUES.check_in(self._values, path)

    def add_file(self, path: Path, *, named: bool, among_other_data: bool = False) -> None:
        """A fault in a file that was `named` is raised; one in a file found in a folder is only noted."""
        if (real := Path(os.path.realpath(path))) in self.files or path.name.casefold().endswith(".schema.json"):
            return
        self.files.add(real)
        try:
            self._check_totals(path)
            source = Source(read_text(path, may_be_pipe=False), str(path))
            if among_other_data and not _is_content(source.value):
                return
            if self._add(Node.from_source(source), named=named):
                self._megabytes, self._values = self._megabytes + source.length / 1e6, self._values + source.size
        except InputError as error:
            if named:
                raise
            self.unreadable.append(error.diagnostic)

    def _add(self, node: Node, *, named: bool) -> bool:
        """False for JSON that is not content."""
        keys = node.value if isinstance(node.value, dict) else {}
        if key := match_name("profileId", keys):
            self.profiles.add(node, node.child(key))
        elif match_name("tracks", keys):  # An audio preset.
            return False
        elif key := match_name("id", keys):
            (self.trees if match_name("startNode", keys) else self.objects).add(node, node.child(key))
        elif named or any(match_name(key, keys) for key in _DEFINITION_KEYS):
            raise node.error('This has no "id". Add one, or name another file.', "missing-key")
        else:
            return False
        self._contents.append(node)
        return True

    def item(self, name: str) -> Item | None:
        definition = self.objects.get(name)
        return definition.item if definition else None

    def spelling(self, reference: str) -> str:
        """An item's id as its definition spells it, if it has one."""
        definition = self.objects.get(bare_id(reference))
        return definition.id if definition else bare_id(reference)

    def require(self, reference: Node) -> Definition:
        written = bare_id(reference.text())
        if written not in self.objects:
            ids = self.objects.ids
            advice = suggest(written, ids) if ids else 'List its file or folder under "definitions".'
            if self.unreadable:
                advice += (
                    f" It may be in {self.unreadable[0].place}, which cannot be read: {self.unreadable[0].message}"
                )
            raise reference.error(f'No definition has the id "{written}". {advice}', "missing-definition")
        return self.objects.require(written)
