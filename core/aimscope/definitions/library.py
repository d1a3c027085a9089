"""The definitions that a scene names: files, folders and inline objects, found by id."""

from pathlib import Path

from aimscope.bundled import SCENE_SUFFIX
from aimscope.definitions.objects import Definition, read_definition
from aimscope.reading.diagnostics import InputError, suggest
from aimscope.reading.files import files_below, find_path
from aimscope.reading.nodes import Node, match_name

_OTHER_CONTENT = ("startNode", "profileId", "tracks")
"""Keys that mark a dialogue tree, a loot profile and an audio preset."""


class Library:
    """A definition is read in full only when it is placed, so a fault in one that is not stops nothing."""

    def __init__(self, entries: list[Node], folder: Path) -> None:
        self._nodes: dict[str, list[Node]] = {}
        self._ids: list[str] = []
        self._read: dict[str, Definition] = {}
        self._files: set[Path] = set()
        self._unreadable: list[InputError] = []
        for entry in entries:
            if isinstance(entry.value, dict):
                self._add(entry, named=True)
            else:
                self._add_path(entry, folder)

    def _add_path(self, entry: Node, folder: Path) -> None:
        path = find_path(folder, entry.text())
        if path is None:
            message = f'There is no file or folder "{entry.text()}". Paths count from the scene\'s folder, {folder}.'
            raise entry.error(message, "missing-file")
        if not path.is_dir():
            self._add_file(path, named=True)
            return
        for file in files_below(path, ".json"):
            if not file.name.casefold().endswith((".schema.json", SCENE_SUFFIX)):
                try:
                    self._add_file(file, named=False)
                except InputError as error:
                    self._unreadable.append(error)
                    fault = error.diagnostic
                    entry.warn("unreadable", f"{fault.place} is passed over. {fault.message}")

    def _add_file(self, path: Path, *, named: bool) -> None:
        if path.resolve() not in self._files:
            self._files.add(path.resolve())
            self._add(Node.from_file(path), named=named)

    def _add(self, node: Node, *, named: bool) -> None:
        keys = node.value if isinstance(node.value, dict) else {}
        if any(match_name(key, keys) for key in _OTHER_CONTENT):
            return
        if key := match_name("id", keys):
            self._ids.append(node.child(key).text().strip())
            self._nodes.setdefault(self._ids[-1].casefold(), []).append(node)
        elif named:
            raise node.error('This is not an object definition: it has no "id". Add one, or name another file.')

    def find(self, reference: Node) -> Definition:
        """The definition that `reference` names. Its findings go to the reference's, once."""
        written = reference.text().strip()
        key = written.casefold().removeprefix("objectdefinition:")
        if key not in self._nodes:
            advice = suggest(written, self._ids) if self._ids else 'List its file or folder under "definitions".'
            if self._unreadable:
                fault = self._unreadable[0].diagnostic
                advice += f" It may be in {fault.place}, which cannot be read: {fault.message}"
            raise reference.error(f'No definition has the id "{written}". {advice}', "missing-definition")
        if key not in self._read:
            first, *others = self._nodes[key]
            self._read[key] = read_definition(first)
            reference.findings.extend(self._read[key].findings)
            for other in others:
                message = f'The id "{written}" is taken by {first.place}, which is used instead. Rename one.'
                reference.findings.append(other.diagnostic("error", "duplicate-id", message))
        return self._read[key]
