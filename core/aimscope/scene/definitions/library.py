"""Content from files, folders and inline objects, found by id: definitions, dialogue trees and loot profiles."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aimscope.bundled import SCENE_SUFFIX
from aimscope.files.diagnostics import Diagnostic, InputError
from aimscope.files.limits import CONTENT_MEGABYTES, CONTENT_VALUES
from aimscope.files.name_match import match_name, suggest
from aimscope.files.nodes import Node
from aimscope.files.paths import files_below, find_path
from aimscope.files.source import Source
from aimscope.scene.definitions.checked_out import read_checked_out_text
from aimscope.scene.definitions.dialogue import read_dialogue_tree
from aimscope.scene.definitions.objects import Definition, read_definition
from aimscope.scene.definitions.registry import ContentRegistry
from aimscope.scene.definitions.sections import Item, bare_id, read_loot_profile

_DEFINITION_KEYS = ("meshes", "triggers", "capabilities", "sections", "startNode", "item", "storage")


def content_files(folder: Path) -> Iterator[Path]:
    """Yields the JSON files below a folder that may hold content: all but schemas and scenes."""
    skipped = (".schema.json", SCENE_SUFFIX)
    return (file for file in files_below(folder, ".json") if not file.name.casefold().endswith(skipped))


def _is_content(value: object) -> bool:
    """Returns whether parsed JSON has a key that only content has. A project also holds other JSON with an id."""
    return isinstance(value, dict) and any(
        match_name(key, value) for key in (*_DEFINITION_KEYS, "profileId", "spawnClass")
    )


class _Entry(NamedTuple):
    """One of a scene's `definitions`, and what it brought."""

    node: Node
    contents: list[Node]
    faults: list[Diagnostic]


def _path_of(entry: Node, folder: Path) -> Path:
    """Returns the file or folder that one of a scene's `definitions` names. Raises InputError if it is missing."""
    written = entry.text()
    path = entry.read(lambda _: find_path(folder, written))
    if path is None:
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
        self.not_content: list[Diagnostic] = []
        """A project's other JSON files. One matters only if it is named after content that is missing."""
        self.files: set[Path] = set()
        self.folders: set[Path] = set()
        self._entries: list[_Entry] = []
        self._contents: list[Node] = []
        self._megabytes = 0.0
        self._values = 0
        self._base: Library | None = None

    def lay_over(self, base: "Library | None") -> None:
        """Adds a project's content from `base`, under the ids that this library lacks. Call it after all adding."""
        self._base = base
        if base:
            self.objects.lay_over(base.objects)
            self.trees.lay_over(base.trees)
            self.profiles.lay_over(base.profiles)
            self.unreadable = list(dict.fromkeys([*self.unreadable, *base.unreadable]))
            self.not_content = list(dict.fromkeys([*self.not_content, *base.not_content]))
            # Not in place: `for_same_entries` shares these sets between libraries.
            self.files = self.files | base.files
            self.folders = self.folders | base.folders

    def add_content(self, node: Node) -> None:
        """Adds one definition, dialogue tree or loot profile from its JSON. Raises InputError if it has no id."""
        self._add(node, named=True)

    def add_entries(self, entries: list[Node], folder: Path) -> None:
        """Adds a scene's `definitions`: inline objects, and files or folders whose paths count from `folder`."""
        for entry in entries:
            first_content = len(self._contents)
            first_fault = len(self.unreadable)
            if isinstance(entry.value, dict):
                self._add(entry, named=True)
            else:
                self.add_path(_path_of(entry, folder))
            faults = self.unreadable[first_fault:]
            self._entries.append(_Entry(entry, self._contents[first_content:], faults))
            _warn_of_faults(entry, faults)

    def for_same_entries(self, entries: list[Node]) -> "Library":
        """Returns a library for a scene whose `definitions` were parsed again unchanged, without going to the disk.

        That is this one, unless inline content has to report its faults from the new text.
        """
        pairs = list(zip(self._entries, entries, strict=True))
        for old, entry in pairs:
            _warn_of_faults(entry, old.faults)
        inline = ((old.node, entry) for old, entry in pairs if isinstance(entry.value, dict))
        if all((old.origin, old.path) == (entry.origin, entry.path) for old, entry in inline):
            return self
        # Inline content reports its faults by the lines of the text that it came from.
        library = Library()
        library.unreadable = self.unreadable
        library.files = self.files
        library.folders = self.folders
        for old, entry in pairs:
            library._entries.append(old._replace(node=entry))
            contents = [entry] if isinstance(entry.value, dict) else old.contents
            for node in contents:
                library._add(node, named=True)
        library.lay_over(self._base)
        return library

    def add_path(self, path: Path) -> None:
        """Adds the content of a file, or of each JSON file below a folder.

        Raises InputError for a bad file that `path` names itself, and past the limits on all content.
        """
        if not path.is_dir():
            self.add_file(path, named=True)
            self._check_totals(path)
            return
        self.folders.add(path)
        for file in content_files(path):
            self.add_file(file, named=False)
            self._check_totals(file)
            self.folders.add(file.parent)

    def _check_totals(self, path: Path) -> None:
        """Raises InputError about `path` if all the content so far is past a limit."""
        CONTENT_MEGABYTES.check_in(self._megabytes, path)
        CONTENT_VALUES.check_in(self._values, path)

    def add_file(self, path: Path, *, named: bool, among_other_data: bool = False) -> None:
        """Adds the content of one JSON file, unless the library has that file already.

        A fault in a file that the user `named` raises InputError; one in any other goes to `unreadable`. With
        `among_other_data`, a file that does not look like content goes to `not_content`.
        """
        real = Path(os.path.realpath(path))
        if real in self.files or path.name.casefold().endswith(".schema.json"):
            return
        self.files.add(real)
        try:
            self._check_totals(path)
            source = Source(read_checked_out_text(path), str(path))
            if among_other_data and not _is_content(source.value):
                self.not_content.append(Diagnostic("warning", "missing-key", "This is no content.", str(path)))
                return
            if self._add(Node.from_source(source), named=named):
                self._megabytes += source.length / 1e6
                self._values += source.size
        except InputError as error:
            if named:
                raise
            self.unreadable.append(error.diagnostic)

    def _add(self, node: Node, *, named: bool) -> bool:
        """Registers JSON by its kind, and returns whether it was content. Raises InputError if it lacks a needed id."""
        keys = node.value if isinstance(node.value, dict) else {}
        if key := match_name("profileId", keys):
            self.profiles.add(node, node.child(key))
        elif match_name("tracks", keys):  # An audio preset.
            return False
        elif key := match_name("id", keys):
            registry = self.trees if match_name("startNode", keys) else self.objects
            registry.add(node, node.child(key))
        elif named or any(match_name(key, keys) for key in _DEFINITION_KEYS):
            raise node.error('This has no "id". Add one, or name another file.', "missing-key")
        else:
            return False
        self._contents.append(node)
        return True

    @property
    def passed_over(self) -> list[Diagnostic]:
        """Lists the files that gave no content, each with the reason."""
        return [*self.unreadable, *self.not_content]

    def item(self, name: str) -> Item | None:
        """Returns the `item` section of the definition with that id, or None if there is none that can be read."""
        definition = self.objects.get(name)
        return definition.item if definition else None

    def spelling(self, reference: str) -> str:
        """Returns the id in a reference as its definition spells it, or as it is written if it has no definition."""
        definition = self.objects.get(bare_id(reference))
        return definition.id if definition else bare_id(reference)

    def require(self, reference: Node) -> Definition:
        """Returns the definition whose id is the node's text. Raises InputError if it is missing or cannot be read."""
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
