"""One git repository, which is only read: its commits, their files, and what Git LFS has stored."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from aimscope.files.diagnostics import input_error

LINK_MODE = "120000"
SUBMODULE_MODE = "160000"

_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",  # Or else a listing may write the index.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # An older git fetches what a partial clone lacks, unless it has no protocol.
    "GIT_TERMINAL_PROMPT": "0",
}
_SET_BY_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
"""These would make git read the repository of a hook that runs Aimscope, whichever folder is meant."""
_MADE_BY_UNREAL = ("Binaries", "DerivedDataCache", "Intermediate", "Saved")
_POINTER = re.compile(rb"version https://git-lfs\S+\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize (\d+)")


class TreeEntry(NamedTuple):
    """One file, link or submodule of a commit."""

    mode: str
    object_id: str
    path: str


def _git(folder: Path, *arguments: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    """Runs git in a folder, with `given` on its standard input. Raises InputError if there is no such program."""
    program = shutil.which("git")
    if program is None:
        message = 'The program "git" was not found. Install it, or compare with a file from "aimscope audit --save".'
        raise input_error(message, "--since", code="no-git")
    environment = {name: value for name, value in os.environ.items() if name not in _SET_BY_HOOKS} | _ENVIRONMENT
    return subprocess.run(
        [program, "-c", "core.fsmonitor=false", *arguments],
        cwd=folder,
        env=environment,
        input=given,
        capture_output=True,
        check=False,
    )


def _line(output: bytes) -> str:
    return os.fsdecode(output).rstrip("\r\n")


class Repository:
    """The repository whose work tree holds a folder. Raises InputError if there is none."""

    def __init__(self, folder: Path) -> None:
        found = _git(folder, "rev-parse", "--show-toplevel")
        if found.returncode:
            said = _line(found.stderr).partition("\n")[0]
            message = (
                f"This folder is not under git, or git may not read it ({said})."
                ' Without git, keep the file from "aimscope audit --save", and compare with that.'
            )
            raise input_error(message, folder, code="not-under-git")
        self.root = Path(_line(found.stdout)).resolve()

    def _output(self, *arguments: str, given: bytes = b"") -> bytes:
        """Returns what git prints. Raises InputError if it fails."""
        done = _git(self.root, *arguments, given=given)
        if done.returncode:
            raise input_error(f"Git cannot read this repository: {_line(done.stderr)}", self.root, code="unreadable")
        return done.stdout

    def commit(self, revision: str) -> str:
        """Returns the id of the commit that a branch, a tag or any other revision names. Raises InputError."""
        # On standard input no name can be taken for an option.
        asked = os.fsencode(f"{revision}^{{commit}}\n")
        is_one_line = bool(revision) and revision.isprintable()
        answer = _git(self.root, "cat-file", "--batch-check", given=asked).stdout if is_one_line else b""
        found = re.fullmatch(rb"([0-9a-f]+) commit \d+\r?\n", answer)
        if found is None:
            message = f'There is no revision "{revision}" in this repository. Check its name'
            is_shallow = _line(self._output("rev-parse", "--is-shallow-repository")) == "true"
            advice = ". This clone is shallow, so fetch more of its history." if is_shallow else ", or fetch it first."
            raise input_error(message + advice, self.root, code="no-such-revision")
        return found[1].decode()

    def entries(self, commit: str) -> Iterator[TreeEntry]:
        """Yields each file, link and submodule of a commit, at any depth."""
        for listed in self._output("ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
            facts, _, path = os.fsdecode(listed).partition("\t")
            mode, _, object_id = facts.split()
            yield TreeEntry(mode, object_id, path)

    def ignored_files(self) -> list[str]:
        """Returns the paths of the work tree that git is told to ignore, without those that Unreal makes anew."""
        left_out = [f":(exclude,glob)**/{name}/**" for name in _MADE_BY_UNREAL]
        listed = self._output("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ".", *left_out)
        return [os.fsdecode(path) for path in listed.split(b"\0")[:-1]]

    def blobs(self, object_ids: Sequence[str]) -> Iterator[bytes]:
        """Yields the content of each of some files. Raises InputError if this clone lacks one."""
        output = self._output("cat-file", "--batch", given="".join(f"{name}\n" for name in object_ids).encode())
        start = 0
        for _ in object_ids:
            end_of_header = output.index(b"\n", start)
            size = output[start:end_of_header].split()[-1]
            if not size.isdigit():
                message = "This clone lacks files of that revision, as a partial clone does. Fetch them first."
                raise input_error(message, self.root, code="missing-file")
            start = end_of_header + 1 + int(size) + 1
            yield output[end_of_header + 1 : start - 1]

    @cached_property
    def _lfs_objects(self) -> Path:
        """Returns the folder of Git LFS's local store."""
        common = self.root / _line(self._output("rev-parse", "--git-common-dir"))
        return common / (_line(_git(self.root, "config", "--get", "lfs.storage").stdout) or "lfs") / "objects"

    def lfs_file(self, content: bytes) -> tuple[Path, int] | None:
        """Returns where the local store would have the file that a pointer stands for, and its size.

        Returns None if the content is no pointer of Git LFS.
        """
        pointer = _POINTER.match(content)
        if pointer is None:
            return None
        name = pointer[1].decode()
        return self._lfs_objects / name[:2] / name[2:4] / name, int(pointer[2])
