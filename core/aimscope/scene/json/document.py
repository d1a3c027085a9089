"""A scene's text, changed as little as a new value allows. Unknown keys and the order of keys survive."""

import copy
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from aimscope.files.atomic_write import write_file
from aimscope.files.diagnostics import InputError
from aimscope.files.layout import format_json, indented
from aimscope.files.nodes import Node, match_name
from aimscope.files.paths import forward_slashes, path_from, share_of
from aimscope.files.reading import uses_crlf
from aimscope.files.source import Source, ValuePath
from aimscope.scene.json.format_versions import FORMAT, with_format
from aimscope.scene.json.missing_files import PATH_KEYS


class _Patch(NamedTuple):
    """A stretch of a text, and what replaces it."""

    start: int
    end: int
    replacement: str


def _mesh_shapes(value: Any, inside_shapes: bool = False) -> Iterator[tuple[dict[str, Any], str]]:
    """Yields each shape in some JSON that names a mesh file, and how it spells the key `mesh`."""
    if isinstance(value, list):
        for item in value:
            yield from _mesh_shapes(item, inside_shapes)
    elif isinstance(value, dict):
        for key, item in value.items():
            if inside_shapes and key.casefold() == "mesh":
                yield value, key
            elif not inside_shapes:
                yield from _mesh_shapes(item, key.casefold() in ("collision", "visual"))


def _rebased(written: Any, old_folder: Path, new_folder: Path) -> Any:
    """Returns a relative path as it reads from another folder. Any other value is returned as it is."""
    if not isinstance(written, str) or share_of(written) or Path(forward_slashes(written)).is_absolute():
        return written
    return path_from(new_folder, old_folder / forward_slashes(written))


def _steps_into(container: dict[str, Any] | list[Any]) -> list[Any]:
    """Returns the keys of an object, or the indices of a list."""
    return list(container) if isinstance(container, dict) else list(range(len(container)))


def _key_prefix(step: str | int) -> str:
    """Returns what is written before a value: `"key": ` in an object, and nothing in a list."""
    return f"{json.dumps(step, ensure_ascii=False)}: " if isinstance(step, str) else ""


class SceneDocument:
    """A scene's text, on its way to being saved."""

    def __init__(self, path: Path, text: str) -> None:
        """Parses the text of the scene at `path`. Raises InputError unless it is a JSON object."""
        self.path = path
        self.text = text
        self._source = Source(text, str(path))
        self._comments_at_first = self._source.comments
        self.root().written_keys()

    def root(self) -> Node:
        """Returns the node of the JSON that the text holds now."""
        return Node.from_source(self._source)

    @property
    def lost_comments(self) -> bool:
        """Returns whether the text now has fewer comments than it had at first."""
        return self._source.comments < self._comments_at_first

    def _set_text(self, text: str) -> None:
        self.text = text
        self._source = Source(text, str(self.path))

    def _indent_at(self, position: int) -> str:
        """Returns the white space at the start of the line that holds a position of the text."""
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _patches(self, path: ValuePath, old: Any, new: Any) -> Iterator[_Patch]:
        """Yields, in the order of the text, the patches that turn the value at `path` from `old` into `new`.

        A list or an object that only grew at its end is patched item by item. Any other value is replaced whole.
        """
        if json.dumps(old) == json.dumps(new):
            return
        if old and type(old) is type(new) and isinstance(old, dict | list):
            old_steps = _steps_into(old)
            new_steps = _steps_into(new)
            if new_steps[: len(old_steps)] == old_steps:
                for step in old_steps:
                    yield from self._patches((*path, step), old[step], new[step])
                added = {step: new[step] for step in new_steps[len(old_steps) :]}
                if added:
                    yield self._insertion(path, old_steps[-1], added)
                return
        start, end = self._source.span_of(path)
        indent = self._indent_at(start)
        name = str(path[-1]) if path else ""
        yield _Patch(start, end, indented(name, new, indent, "").removeprefix(indent))

    def _insertion(self, path: ValuePath, last: str | int, added: dict[str | int, Any]) -> _Patch:
        """Returns the patch that appends items to the list or the object at `path`, whose last item is at `last`."""
        start, end = self._source.span_of((*path, last))
        closing_bracket = self._source.span_of(path)[1] - 1
        line_end = self.text.rfind("\n", end, closing_bracket)
        if line_end < 0:  # It closes on the line of its last item, so the new ones join that line.
            items = [_key_prefix(step) + json.dumps(value, ensure_ascii=False) for step, value in added.items()]
            return _Patch(end, end, ", " + ", ".join(items))
        indent = self._indent_at(start)
        lines = [indented(str(step), value, indent, _key_prefix(step)) for step, value in added.items()]
        after_last = self.text[end:line_end]  # It may hold a comma and comments.
        comma = "" if after_last.lstrip().startswith(",") else ","
        return _Patch(end, line_end, comma + after_last + "\n" + ",\n".join(lines))

    def _insert_format(self) -> None:
        """Writes `format` before the first key, if the text lacks it, so that the rest can be patched in place."""
        value = self._source.value
        if not value or match_name("format", value):
            return
        inside = self._source.span_of(())[0] + 1
        first_value = self._source.span_of((next(iter(value)),))[0]
        if "\n" in self.text[inside:first_value]:
            entry = f'\n{self._indent_at(first_value)}"format": {FORMAT},'
        else:
            entry = f'"format": {FORMAT}, '
        self._set_text(self.text[:inside] + entry + self.text[inside:])

    def become(self, value: dict[str, Any]) -> None:
        """Makes the text hold `value`, marked with the newest format, and keeps its comments and layout if it can.

        `value` must come from a reading of the scene, which has migrated it. For any other JSON, use `patch`.
        """
        if self._source.has_true_positions:
            self._insert_format()
        self.patch(with_format(value))

    def patch(self, value: dict[str, Any]) -> None:
        """Makes the text hold exactly `value`, whatever its format.

        It changes only what differs, which keeps the author's comments and layout; failing that, it lays it out afresh.
        """
        if self._source.has_true_positions:
            text = self.text
            patches = list(self._patches((), self._source.value, value))
            for start, end, replacement in reversed(patches):
                text = text[:start] + replacement + text[end:]
            with suppress(InputError):
                patched = Source(text, str(self.path))
                if json.dumps(patched.value) == json.dumps(value):
                    self.text = text
                    self._source = patched
                    return
        self._set_text(format_json(value))

    def move_to(self, path: Path) -> None:
        """Makes `path` the file to save to, and rewrites the relative paths in the text to name the same files."""
        old_folder = self.path.resolve().parent
        self.path = path
        if old_folder == path.resolve().parent:
            return
        value = copy.deepcopy(self._source.value)
        for name in PATH_KEYS:
            key = match_name(name, value)
            if key is None:
                continue
            if isinstance(value[key], list):
                value[key] = [_rebased(written, old_folder, path.parent) for written in value[key]]
            else:
                value[key] = _rebased(value[key], old_folder, path.parent)
        for shape, mesh_key in _mesh_shapes(value):
            shape[mesh_key] = _rebased(shape[mesh_key], old_folder, path.parent)
        self.patch(value)

    def save(self) -> None:
        """Writes the text to `path`, whole or not at all, with the line ends that the file has. Raises InputError."""
        text = self.text.replace("\n", "\r\n") if uses_crlf(self.path) else self.text
        write_file(self.path.resolve(), text.encode("utf-8", "backslashreplace"))
