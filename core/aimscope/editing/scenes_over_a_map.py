"""Finds the scenes that were saved over a map."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from aimscope.bundled import SCENE_SUFFIX
from aimscope.editing.values import value_at
from aimscope.files.diagnostics import InputError
from aimscope.files.paths import find_path
from aimscope.files.reading import read_text
from aimscope.files.source import Source
from aimscope.progress import Progress, no_progress

_FOLDERS_OF_THE_ENGINE = ("binaries", "deriveddatacache", "intermediate", "__externalactors__", "__externalobjects__")


def _scene_files_below(root: Path, progress: Progress) -> Iterator[Path]:
    for current, folders, files in os.walk(root):
        progress(0.0)
        folders[:] = [name for name in folders if name[0] != "." and name.casefold() not in _FOLDERS_OF_THE_ENGINE]
        yield from (Path(current, name) for name in files if name.casefold().endswith(SCENE_SUFFIX))


def _is_over(scene: Path, level: Path) -> bool:
    """Returns whether a file is a scene whose `level` is the given map. One that cannot be read is not."""
    if scene.suffix.casefold() in (".umap", ".uasset"):  # Recent files include maps, which are large and no text.
        return False
    with suppress(InputError, OSError, ValueError):
        written = value_at(Source(read_text(scene, may_be_pipe=False), str(scene)).value, ("level",))
        found = find_path(scene.parent, written) if isinstance(written, str) else None
        return found is not None and found.samefile(level)
    return False


def scenes_over(level: Path, root: Path | None, known: Iterable[Path], progress: Progress = no_progress) -> list[Path]:
    """Returns the scenes over the map `level`: those among the `known` files first, then those in the folder `root`."""
    files = [*known, *sorted(_scene_files_below(root, progress) if root else ())]
    return [file for file in dict.fromkeys(file.resolve() for file in files) if _is_over(file, level)]
