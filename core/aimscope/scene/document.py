"""A scene file opened for changing. Unknown keys and the order of keys survive."""

import copy
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from aimscope.reading.diagnostics import InputError
from aimscope.reading.files import forward_slashes, read_text, uses_crlf
from aimscope.reading.layout import format_json, indented
from aimscope.reading.nodes import Node, match_name
from aimscope.reading.source import Source
from aimscope.reading.writing import write_file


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
    """The file as it is on disk now, so that edits made elsewhere since it was opened are kept."""

    def __init__(self, path: Path, text: str | None = None) -> None:
        self.path = path
        self._crlf = uses_crlf(path)
        self.text = read_text(path) if text is None else text
        self._source = Source(self.text, str(path))
        self._had_comments = self._source.has_comments
        self.root().entries()

    def root(self) -> Node:
        return Node(self._source.value, self._source)

    def checks(self) -> Node | None:
        key = match_name("checks", self._source.value)
        return self.root().child(key) if key else None

    @property
    def lost_comments(self) -> bool:
        return self._had_comments and not self._source.has_comments

    def _become(self, value: dict[str, Any], patched_text: str | None = None) -> None:
        """A patched text keeps the author's comments and layout. It is used only if it reads back as `value`."""
        with suppress(InputError):
            if patched_text is not None and (patched := Source(patched_text, str(self.path))).value == value:
                self.text, self._source = patched_text, patched
                return
        self.text = format_json(value)
        self._source = Source(self.text, str(self.path))

    def append(self, list_name: str, entry: Any) -> None:
        """Adds to one of the scene's lists, such as `checks`."""
        value = self._source.value
        key = match_name(list_name, value) or list_name
        earlier = [] if value.get(key) is None else [item.value for item in self.root().child(key).one_or_more()]
        path, key_text, item = ((key,), "", entry) if key in value else ((), f'"{key}": ', [entry])
        patched = None
        if ends := self._source.last_item(path):
            end, close = ends
            line_start = self.text.rfind("\n", 0, close) + 1
            indent = self.text[line_start:close]
            if line_start > end and not indent.strip():
                comma = "" if self.text[end:].lstrip().startswith(",") else ","
                lines = indented(key, item, f"{indent}  ", key_text)
                patched = f"{self.text[:end]}{comma}{self.text[end:line_start]}{lines}\n{self.text[line_start:]}"
        self._become({**value, key: [*earlier, entry]}, patched)

    def path_to(self, target: Path) -> str:
        with suppress(ValueError):  # No relative path leads to another drive.
            target = Path(os.path.relpath(target, self.path.resolve().parent))
        return target.as_posix()

    def move_to(self, path: Path) -> None:
        """For saving a copy: the files that it names are found from the new folder too."""
        old_folder, self.path = self.path.resolve().parent, path
        if old_folder == path.resolve().parent:
            return

        def rebased(written: Any) -> Any:
            if not isinstance(written, str) or Path(forward_slashes(written)).is_absolute():
                return written
            return self.path_to(old_folder / forward_slashes(written))

        value = copy.deepcopy(self._source.value)
        if key := match_name("definitions", value):
            value[key] = list(map(rebased, value[key])) if isinstance(value[key], list) else rebased(value[key])
        for shape, mesh_key in _mesh_shapes(value):
            shape[mesh_key] = rebased(shape[mesh_key])
        self._become(value, self.text)

    def save(self) -> None:
        text = self.text.replace("\n", "\r\n") if self._crlf else self.text
        write_file(self.path.resolve(), text.encode("utf-8", "backslashreplace"))
