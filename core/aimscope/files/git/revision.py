"""A work tree as it was at some commit, in a temporary folder that gets only the files that are looked for."""

import os
import posixpath
import shutil
import tempfile
import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from aimscope.files.diagnostics import InputError, input_error
from aimscope.files.git.repository import LINK_MODE, SUBMODULE_MODE, Repository
from aimscope.files.on_demand import filled_by
from aimscope.files.paths import find_path
from aimscope.files.windows_files import any_length

_WRITTEN_AT_ONCE = (".uproject", ".uplugin")
"""The files that are found by listing folder after folder, and not by a name."""
_FILES_IN_A_BATCH = 500
_MOST_FILES_NAMED = 3


class _File(NamedTuple):
    """One file of a revision: a blob of a repository, or a file that git does not follow and is taken as it is."""

    path: str
    repository: Repository | None
    source: str
    """The id of its blob, or without a repository, its path on disk."""


def _files_on_disk(path: str, source: Path) -> Iterator[_File]:
    """Yields the file at `source`, or each one below it, as if it lay at `path` in the revision."""
    if source.is_file():
        yield _File(path, None, str(source))
    for folder, _, names in os.walk(source):
        for name in names:
            file = Path(folder, name)
            yield _File(f"{path}/{file.relative_to(source).as_posix()}", None, str(file))


def _linked_files(repository: Repository, link: str, target: str, files: Sequence[_File]) -> Iterator[_File]:
    """Yields the files that a link leads to, under its own path: the revision's `files`, or those outside the tree."""
    inside = posixpath.normpath(posixpath.join(posixpath.dirname(link), target))
    if inside.startswith(("/", "../")):
        yield from _files_on_disk(link, repository.root / inside)
        return
    for file in files:
        if file.path == inside or file.path.startswith(f"{inside}/"):
            yield file._replace(path=link + file.path.removeprefix(inside))


def _files_of(repository: Repository, commit: str) -> list[_File]:
    """Returns the files of a commit with those of its submodules, after the work tree's ignored ones."""
    files = [file for path in repository.ignored_files() for file in _files_on_disk(path, repository.root / path)]
    links = []
    for entry in repository.entries(commit):
        if entry.mode == LINK_MODE:
            links.append(entry)
        elif entry.mode != SUBMODULE_MODE:
            files.append(_File(entry.path, repository, entry.object_id))
        elif (repository.root / entry.path / ".git").exists():
            inner = Repository(repository.root / entry.path)
            of_the_submodule = _files_of(inner, inner.commit(entry.object_id))
            files += [file._replace(path=f"{entry.path}/{file.path}") for file in of_the_submodule]
    for link, target in zip(links, repository.blobs([link.object_id for link in links]), strict=True):
        files += list(_linked_files(repository, link.path, os.fsdecode(target), files))
    return files


def _is_inside(path: str) -> bool:
    """Tells whether a path of a commit stays inside the folder that it is written to, on any system."""
    return ".." not in PurePosixPath(path.replace("\\", "/")).parts and not Path(path).anchor


class Revision:
    """The files of one commit, which it writes below a temporary folder as they are asked for."""

    def __init__(self, repository: Repository, name: str, temporary: Path) -> None:
        self.name = name
        self._root = repository.root
        self._temporary = temporary
        # As deep as the work tree, so that a path which climbs out of it stays in the temporary folder.
        self.folder = temporary.joinpath(*"_" * (len(self._root.parts) - 2), self._root.name)
        """What stands for the work tree."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._commit = repository.commit(name)
        files = (file for file in _files_of(repository, self._commit) if _is_inside(file.path))
        self._files = {posixpath.normpath(file.path).casefold(): file for file in files}
        self._keys = sorted(self._files)
        self._written: set[str] = set()
        self._not_fetched: list[str] = []
        self._lock = threading.RLock()
        for suffix in _WRITTEN_AT_ONCE:
            self.supply_below(self.folder, suffix)

    def path_of(self, path: Path) -> Path | None:
        """Returns where a file or a folder of the work tree lies in this revision, or None if it was not there."""
        return find_path(self.folder, str(path.resolve()))

    def _key(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix().casefold()

    def _keys_below(self, folder: Path) -> Sequence[str]:
        if folder == self.folder:
            return self._keys
        key = self._key(folder)
        return self._keys[bisect_left(self._keys, f"{key}/") : bisect_left(self._keys, f"{key}0")]  # 0 follows /.

    def supply(self, path: Path) -> Path:
        """Writes the file or makes the folder at an absolute path, if the revision has one. Returns where to look.

        A path into the work tree leads into the revision, and one that climbs out of this leads out of that.
        """
        if not path.is_relative_to(self.folder):
            if path.is_relative_to(self._root):
                return self.supply(self.folder / path.relative_to(self._root))
            if path.is_relative_to(self._temporary):
                return self.supply(Path(os.path.normpath(self._root / os.path.relpath(path, self.folder))))
            return path
        if self._key(path) in self._files:
            self._write([self._key(path)])
        elif below := self._keys_below(path):
            depth = len(path.relative_to(self.folder).parts)
            spelled = self.folder.joinpath(*PurePosixPath(self._files[below[0]].path).parts[:depth])
            spelled.mkdir(parents=True, exist_ok=True)
        return path

    def supply_below(self, folder: Path, suffix: str) -> None:
        """Writes each file at any depth below a folder whose name ends in `suffix`."""
        self._write([key for key in self._keys_below(folder) if key.endswith(suffix)])

    def _write(self, keys: Sequence[str]) -> None:
        """Writes those of the files under some keys that are not there yet. Raises InputError."""
        with self._lock:
            by_repository = defaultdict(list)
            for key in set(keys) - self._written:
                by_repository[self._files[key].repository].append(self._files[key])
            self._written.update(keys)
            try:
                for repository, files in by_repository.items():
                    if repository is None:
                        for file in files:
                            shutil.copyfile(file.source, self._place_for(file))
                        continue
                    for first in range(0, len(files), _FILES_IN_A_BATCH):
                        self._write_blobs(repository, files[first : first + _FILES_IN_A_BATCH])
            except OSError as error:
                message = f"Cannot write the files of {self.name} here ({error.strerror}). Make room, or set TMP."
                raise input_error(message, self.folder, code="unwritable") from None

    def _place_for(self, file: _File) -> Path:
        """Returns the path at which to write a file, whose folder it makes."""
        path = Path(any_length(self.folder / file.path))
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _write_blobs(self, repository: Repository, files: Sequence[_File]) -> None:
        """Writes some files of a repository. One that Git LFS has not fetched is noted, and stays a pointer."""
        for file, content in zip(files, repository.blobs([file.source for file in files]), strict=True):
            stored, size = repository.lfs_file(content) or (None, 0)
            if stored and stored.is_file() and stored.stat().st_size == size:
                shutil.copyfile(stored, self._place_for(file))
                continue
            if stored:
                self._not_fetched.append(file.path)
            self._place_for(file).write_bytes(content)

    def refuse_missing_content(self) -> None:
        """Raises InputError if Git LFS has not fetched a file that was asked for."""
        if not self._not_fetched:
            return
        named = sorted(self._not_fetched)[:_MOST_FILES_NAMED]
        more = len(self._not_fetched) - len(named)
        files = ", ".join(named) + (f" and {more:,} more" if more else "")
        message = f'Git LFS has not fetched {files} of {self.name}. Run "git lfs fetch origin {self._commit}".'
        raise input_error(message, self._root, code="lfs-pointer")

    def with_own_names(self, text: str) -> str:
        """Returns a text with each path in the temporary folder written as git writes it, as in `main:Content/A`."""
        return text.replace(f"{self.folder}{os.sep}", f"{self.name}:").replace(str(self.folder), f"{self.name}:")


@contextmanager
def revision_of(folder: Path, name: str) -> Iterator[Revision]:
    """Lends the revision `name` of the work tree that holds a folder. Raises InputError if git has no such thing.

    An InputError in the block names the revision's files as git does.
    """
    repository = Repository(folder)
    with tempfile.TemporaryDirectory(prefix="aimscope-", ignore_cleanup_errors=True) as temporary:
        revision = Revision(repository, name, Path(temporary).resolve())
        try:
            with filled_by(revision.folder, revision):
                yield revision
        except InputError as error:
            revision.refuse_missing_content()
            said = error.diagnostic
            file = revision.with_own_names(said.file)
            raise InputError(replace(said, file=file, message=revision.with_own_names(said.message))) from None
        revision.refuse_missing_content()
