"""A scene's text, changed as little as a new value allows. Unknown keys and the order of keys survive."""

import copy
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from aimscope.reading.atomic_write import write_file
from aimscope.reading.diagnostics import InputError
from aimscope.reading.files import uses_crlf
from aimscope.reading.layout import format_json, indented
from aimscope.reading.nodes import Node, match_name
from aimscope.reading.paths import forward_slashes, path_from, share_of
from aimscope.reading.source import Source, ValuePath
from aimscope.scene.io.format_versions import with_format


def _mesh_shapes(value: Any, inside_shapes: bool = False) -> Iterator[tuple[dict[str, Any], str]]:
    if isinstance(value, list):
        for item in value:
            yield from _mesh_shapes(item, inside_shapes)
    elif isinstance(value, dict):
        for key, item in value.items():
            if inside_shapes and key.casefold() == "mesh":
                yield value, key
            elif not inside_shapes:
                yield from _mesh_shapes(item, key.casefold() in ("collision", "visual"))


class SceneDocument:
    """A scene's text, on its way to being saved."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self._source = Source(text, str(path))
        self._comments_at_first = self._source.comments
        self.root().written_keys()

    def root(self) -> Node:
        return Node.from_source(self._source)

    @property
    def lost_comments(self) -> bool:
        return self._source.comments < self._comments_at_first

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _patches(self, path: ValuePath, old: Any, new: Any) -> Iterator[tuple[int, int, str]]:
        """The stretches of text to replace, in order. Items added at the end of a list or an object are inserted."""
        if json.dumps(old) == json.dumps(new):
            return
        name = str(path[-1]) if path else ""
        if old and type(old) is type(new) and isinstance(old, dict | list):
            kept, steps = (list(each) if isinstance(each, dict) else list(range(len(each))) for each in (old, new))
            if steps[: len(kept)] == kept:
                for step in kept:
                    yield from self._patches((*path, step), old[step], new[step])
                if steps != kept:
                    yield self._insertion(path, kept[-1], [(step, new[step]) for step in steps[len(kept) :]])
                return
        start, end = self._source.span_of(path)
        indent = self._indent_at(start)
        yield start, end, indented(name, new, indent, "").removeprefix(indent)

    def _insertion(self, path: ValuePath, last: str | int, added: list[tuple[Any, Any]]) -> tuple[int, int, str]:
        start, end = self._source.span_of((*path, last))
        close = self._source.span_of(path)[1] - 1
        prefixes = [f"{json.dumps(step, ensure_ascii=False)}: " if isinstance(step, str) else "" for step, _ in added]
        if (line_end := self.text.rfind("\n", end, close)) < 0:
            flat = (
                f", {prefix}{json.dumps(value, ensure_ascii=False)}"
                for prefix, (_, value) in zip(prefixes, added, strict=True)
            )
            return end, end, "".join(flat)
        lines = (
            indented(str(step), value, self._indent_at(start), prefix)
            for prefix, (step, value) in zip(prefixes, added, strict=True)
        )
        between = self.text[end:line_end]
        return end, line_end, ("" if between.lstrip().startswith(",") else ",") + between + "\n" + ",\n".join(lines)

    def become(self, value: dict[str, Any]) -> None:
        """Patches the text, which keeps its author's comments and layout; failing that, lays it out afresh."""
        value = with_format(value)
        if self._source.has_true_positions:
            text = self.text
            for start, end, replacement in reversed(list(self._patches((), self._source.value, value))):
                text = text[:start] + replacement + text[end:]
            with suppress(InputError):
                if json.dumps((patched := Source(text, str(self.path))).value) == json.dumps(value):
                    self.text, self._source = text, patched
                    return
        self.text = format_json(value)
        self._source = Source(self.text, str(self.path))

    def move_to(self, path: Path) -> None:
        """For saving elsewhere: the files that it names are found from the new folder too."""
        old_folder, self.path = self.path.resolve().parent, path
        if old_folder == path.resolve().parent:
            return

        def rebased(written: Any) -> Any:
            if not isinstance(written, str) or share_of(written) or Path(forward_slashes(written)).is_absolute():
                return written
            return path_from(path.parent, old_folder / forward_slashes(written))

        value = copy.deepcopy(self._source.value)
        for key in filter(
            None, (match_name(name, value) for name in ("definitions", "meshFolders", "level", "project"))
        ):
            value[key] = list(map(rebased, value[key])) if isinstance(value[key], list) else rebased(value[key])
        for shape, mesh_key in _mesh_shapes(value):
            shape[mesh_key] = rebased(shape[mesh_key])
        self.become(value)

    def save(self) -> None:
        text = self.text.replace("\n", "\r\n") if uses_crlf(self.path) else self.text
        write_file(self.path.resolve(), text.encode("utf-8", "backslashreplace"))
