"""Content from files, folders and inline objects, found by id: definitions, dialogue trees and loot profiles."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

from aimscope.bundled import SCENE_SUFFIX
from aimscope.definitions.dialogue import read_dialogue_tree
from aimscope.definitions.objects import Definition, read_definition
from aimscope.definitions.sections import Item, bare_id, read_loot_profile
from aimscope.reading.diagnostics import Diagnostic, InputError, suggest
from aimscope.reading.files import files_below, find_path
from aimscope.reading.nodes import Node, match_name

T = TypeVar("T")
_DEFINITION_KEYS = ("meshes", "triggers", "capabilities", "sections", "startNode", "item", "storage")


def content_files(folder: Path) -> Iterator[Path]:
    skipped = (".schema.json", SCENE_SUFFIX)
    return (file for file in files_below(folder, ".json") if not file.name.casefold().endswith(skipped))


class Shelf(Generic[T]):
    """One kind of content. Each is read in full only when it is asked for, so a fault in another stops nothing."""

    def __init__(self, read: Callable[[Node], T]) -> None:
        self._read = read
        self._nodes: dict[str, list[tuple[Node, Node]]] = {}
        self._results: dict[str, tuple[T | InputError, list[Diagnostic]]] = {}
        self.ids: list[str] = []

    def add(self, node: Node, id_node: Node) -> None:
        name = id_node.text().strip()
        if name not in self:
            self.ids.append(name)
        self._nodes.setdefault(name.casefold(), []).append((node, id_node))

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._nodes

    def node(self, name: str) -> Node:
        return self._nodes[name.casefold()][0][0]

    def _result(self, name: str) -> tuple[T | InputError, list[Diagnostic]]:
        key = name.casefold()
        if key not in self._results:
            findings: list[Diagnostic] = []
            results: list[T | InputError] = []
            for node, id_node in self._nodes[key]:
                if results:
                    message = (
                        f'The id "{id_node.text()}" is taken by {self.node(key).place}, which is used. Rename one.'
                    )
                    findings.append(id_node.diagnostic("error", "duplicate-id", message))
                try:
                    results.append(self._read(node.reporting_to(findings)))
                except InputError as error:
                    results.append(error)
                    findings.append(error.diagnostic)
            self._results[key] = (results[0], findings)
        return self._results[key]

    def get(self, name: str) -> T | None:
        """None if it is missing or cannot be read."""
        result = self._result(name)[0] if name in self else None
        return None if isinstance(result, InputError) else result

    def require(self, name: str) -> T:
        if isinstance(result := self._result(name)[0], InputError):
            raise result
        return result

    def findings(self, name: str) -> list[Diagnostic]:
        return self._result(name)[1]


class Library:
    def __init__(self) -> None:
        self.objects = Shelf(read_definition)
        self.trees = Shelf(read_dialogue_tree)
        self.profiles = Shelf(read_loot_profile)
        self.unreadable: list[Diagnostic] = []
        """Files in a folder that were passed over."""
        self.files: set[Path] = set()
        self.folders: set[Path] = set()

    def add_entry(self, entry: Node, folder: Path) -> None:
        """One of a scene's `definitions`."""
        if isinstance(entry.value, dict):
            self._add(entry, named=True)
            return
        path = find_path(folder, entry.text())
        if path is None:
            message = f'There is no file or folder "{entry.text()}". Paths count from the scene\'s folder, {folder}.'
            raise entry.error(message, "missing-file")
        known = len(self.unreadable)
        self.add_path(path)
        for fault in self.unreadable[known:]:
            entry.warn("unreadable", f"{fault.place} is passed over. {fault.message}")

    def add_path(self, path: Path) -> None:
        if not path.is_dir():
            self.add_file(path, named=True)
            return
        self.folders.add(path)
        for file in content_files(path):
            self.add_file(file, named=False)
            self.folders.add(file.parent)

    def add_file(self, path: Path, *, named: bool) -> None:
        """A fault in a file that was `named` is raised; one in a file found in a folder is only noted."""
        if (real := path.resolve()) not in self.files and not path.name.casefold().endswith(".schema.json"):
            self.files.add(real)
            try:
                self._add(Node.from_file(path), named=named)
            except InputError as error:
                if named:
                    raise
                self.unreadable.append(error.diagnostic)

    def _add(self, node: Node, *, named: bool) -> None:
        keys = node.value if isinstance(node.value, dict) else {}
        if key := match_name("profileId", keys):
            self.profiles.add(node, node.child(key))
        elif match_name("tracks", keys):  # An audio preset.
            return
        elif key := match_name("id", keys):
            (self.trees if match_name("startNode", keys) else self.objects).add(node, node.child(key))
        elif named or any(match_name(key, keys) for key in _DEFINITION_KEYS):
            raise node.error('This has no "id". Add one, or name another file.', "missing-key")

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
