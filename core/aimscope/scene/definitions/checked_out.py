"""Reads a text file of a project, which version control may have left as a pointer to the real one."""

from pathlib import Path

from aimscope.files.diagnostics import input_error
from aimscope.files.reading import read_text

LFS_POINTER = "lfs-pointer"


def read_checked_out_text(file: Path) -> str:
    """Returns the text of a file. Raises InputError, with the code `lfs-pointer` if Git LFS has not fetched it."""
    text = read_text(file, may_be_pipe=False)
    if text.startswith("version https://git-lfs"):
        raise input_error('This is a Git LFS pointer, not the real file. Run "git lfs pull".', file, code=LFS_POINTER)
    return text
