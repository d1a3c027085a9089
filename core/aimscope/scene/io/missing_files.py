"""The files that a scene names and that are not there, and finding them in another folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePosixPath

from aimscope.reading.limits import FOLDER_ENTRIES
from aimscope.reading.name_match import folded
from aimscope.reading.nodes import Node
from aimscope.reading.paths import find_path, forward_slashes

_LISTS_OF_PATHS = ("definitions", "meshfolders", "level", "project")


def _children(node: Node) -> Iterator[tuple[str, Node]]:
    if isinstance(node.value, dict):
        yield from ((key.strip().casefold(), node.child(key)) for key in node.value)
    elif isinstance(node.value, list):
        yield from (("", node.child(i)) for i, each in enumerate(node.value) if isinstance(each, dict))


def _mesh_files(node: Node, is_a_shape: bool = False) -> Iterator[Node]:
    for key, child in _children(node):
        if is_a_shape and key == "mesh":
            yield child
        elif not (is_a_shape and key):
            yield from _mesh_files(child, is_a_shape or key in ("collision", "visual"))


def missing_files(root: Node, folder: Path) -> list[Node]:
    """Each place in a scene's JSON that names a file or a folder which is not there."""
    named: list[Node] = []
    for key, child in _children(root):
        named += child.one_or_more() if key in _LISTS_OF_PATHS else _mesh_files(child)
    is_missing: dict[str, bool] = {}
    for written in {node.value for node in named if isinstance(node.value, str)}:
        with suppress(ValueError):  # One on another machine has an error of its own.
            is_missing[written] = find_path(folder, written) is None
    return [node for node in named if isinstance(node.value, str) and is_missing.get(node.value)]


def _parts(path: str) -> list[str]:
    return [folded(part) for part in reversed(PurePosixPath(forward_slashes(path)).parts)]


def locate(missing: list[str], folder: Path) -> dict[str, Path]:
    """Those that lie below a folder, by their names. Of several, the one whose folders match best; a tie is left."""
    named: dict[str, list[Path]] = {"".join(_parts(written)[:1]): [] for written in missing}
    named.get(folded(folder.name), []).append(folder)
    entries = 0
    for current, folders, files in os.walk(folder):
        FOLDER_ENTRIES.check_in(entries := entries + len(folders) + len(files), folder)
        for name in (*folders, *files):
            named.get(folded(name), []).append(Path(current, name))
    found = {}
    for written in missing:
        wanted = _parts(written)
        scores = {
            path: len(
                list(takewhile(lambda pair: pair[0] == pair[1], zip(wanted, _parts(path.as_posix()), strict=False)))
            )
            for path in named["".join(wanted[:1])]
        }
        if len(best := [path for path, score in scores.items() if score == max(scores.values())]) == 1:
            found[written] = best[0]
        elif not best and len(missing) == 1 and not PurePosixPath(written).suffix:
            found[written] = folder  # A folder that was renamed.
    return found
