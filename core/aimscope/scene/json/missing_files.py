"""The files that a scene names and that are not there, and finding them in another folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from aimscope.files.limits import FOLDER_ENTRIES
from aimscope.files.name_match import folded
from aimscope.files.nodes import Node
from aimscope.files.paths import find_path, forward_slashes

PATH_KEYS = ("definitions", "meshFolders", "level", "project")
"""The keys of a scene whose value is a path, or a list of paths."""
_FOLDED_PATH_KEYS = tuple(key.casefold() for key in PATH_KEYS)


def _children(node: Node) -> Iterator[tuple[str, Node]]:
    """Yields the case-folded key and the node of each value of an object, or "" and each object of a list."""
    if isinstance(node.value, dict):
        for key in node.value:
            yield key.strip().casefold(), node.child(key)
    elif isinstance(node.value, list):
        for index, item in enumerate(node.value):
            if isinstance(item, dict):
                yield "", node.child(index)


def _mesh_files(node: Node, is_a_shape: bool = False) -> Iterator[Node]:
    """Yields the value of `mesh` in each shape below a node. With `is_a_shape`, the node is one, or a list of them."""
    for key, child in _children(node):
        if not is_a_shape:
            yield from _mesh_files(child, key in ("collision", "visual"))
        elif key == "mesh":
            yield child
        elif not key:
            yield from _mesh_files(child, is_a_shape=True)


def missing_files(root: Node, folder: Path) -> list[Node]:
    """Returns each node of a scene's JSON that names a file or a folder which is not there, counted from `folder`."""
    candidates: list[Node] = []
    for key, child in _children(root):
        if key in _FOLDED_PATH_KEYS:
            candidates += child.one_or_more()
        else:
            candidates += _mesh_files(child)
    named = [node for node in candidates if isinstance(node.value, str)]
    missing = set()
    for written in {node.value for node in named}:
        with suppress(ValueError):  # One on another machine has an error of its own.
            if find_path(folder, written) is None:
                missing.add(written)
    return [node for node in named if node.value in missing]


def _names_upwards(path: str) -> list[str]:
    """Returns the folded names in a path, from the file's own up to the topmost folder's."""
    return [folded(name) for name in reversed(PurePosixPath(forward_slashes(path)).parts)]


def _last_name(path: str) -> str:
    names = _names_upwards(path)
    return names[0] if names else ""


def _common_ending(written: str, path: Path) -> int:
    """Counts the names at the end of two paths that agree, in any letter case."""
    count = 0
    for wanted, found in zip(_names_upwards(written), _names_upwards(path.as_posix()), strict=False):
        if wanted != found:
            break
        count += 1
    return count


def _paths_named(names: set[str], folder: Path) -> dict[str, list[Path]]:
    """Returns for each folded name the files and folders that have it, among `folder` and all below it."""
    paths: dict[str, list[Path]] = {name: [] for name in names}
    if folded(folder.name) in paths:
        paths[folded(folder.name)].append(folder)
    entries = 0
    for current, folders, files in os.walk(folder):
        entries += len(folders) + len(files)
        FOLDER_ENTRIES.check_in(entries, folder)
        for name in (*folders, *files):
            if folded(name) in paths:
                paths[folded(name)].append(Path(current, name))
    return paths


def locate(missing: list[str], folder: Path) -> dict[str, Path]:
    """Searches a folder and all below it for missing paths, and returns where each was found, by the path as written.

    Of several with the right name, the one whose folders match best is taken, and a tie takes none. If only one path
    is missing, has no suffix and is not found, `folder` itself is taken for it. Raises InputError for a huge folder.
    """
    paths = _paths_named({_last_name(written) for written in missing}, folder)
    found = {}
    for written in missing:
        scores = {path: _common_ending(written, path) for path in paths[_last_name(written)]}
        best_score = max(scores.values(), default=0)
        best = [path for path, score in scores.items() if score == best_score]
        if len(best) == 1:
            found[written] = best[0]
        elif not best and len(missing) == 1 and not PurePosixPath(written).suffix:
            found[written] = folder  # A folder that was renamed.
    return found
