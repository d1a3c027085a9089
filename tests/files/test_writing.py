"""A save that fails names the file and the cause, and one that is killed leaves nothing behind for long."""

import errno
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import Mock

import pytest

from aimscope.files.atomic_write import new_temporary_path, write_file
from aimscope.files.diagnostics import InputError

KILLED = """
import os, pathlib, sys
from aimscope.files.atomic_write import write_file
os.fsync = lambda _: os._exit(9)
write_file(pathlib.Path(sys.argv[1]), b"new")
"""


@pytest.mark.parametrize(
    ("name", "said"),
    [("file/a.png", "file is not a folder"), ("file/b/a.png", "file is not a folder"), ("a" * 300, "shorter name")],
    ids=["in a file", "below a file", "too long"],
)
def test_a_place_that_cannot_be_is_named(tmp_path, name, said):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=said) as raised:
        write_file(tmp_path / name, b"")
    assert (raised.value.diagnostic.file, "space" in raised.value.diagnostic.message) == (str(tmp_path / name), False)


@pytest.mark.parametrize(("number", "said"), [(errno.ENOSPC, "Free some space"), (errno.EACCES, "Check your access")])
def test_the_advice_fits_the_cause(tmp_path, monkeypatch, number, said):
    def failing(_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "fsync", failing)
    with pytest.raises(InputError, match=rf"a\.png.*{os.strerror(number)}.*{said}"):
        write_file(tmp_path / "a.png", b"")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(os.name != "posix", reason="elsewhere a temporary file is known to be abandoned only by its age")
def test_the_next_save_clears_up_after_a_killed_one(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "a.json"]).returncode == 9
    assert len(list(tmp_path.iterdir())) == 1
    write_file(tmp_path / "b.json", b"")
    assert list(tmp_path.iterdir()) == [tmp_path / "b.json"]


def test_only_temporary_files_that_nobody_writes_are_removed(tmp_path):
    old, mine = tmp_path / ".aimscope-0123456789ab.tmp", tmp_path / ".aimscope-notes.tmp"
    under_way = [new_temporary_path(tmp_path), tmp_path / ".aimscope-00000000-999999999-0a.tmp"]
    for file in (old, mine, *under_way):
        file.touch()
    for file in (old, mine):
        os.utime(file, (0, 0))
    write_file(tmp_path / "a.json", b"")
    assert set(tmp_path.iterdir()) == {tmp_path / "a.json", mine, *under_way}


def windows_error(number):
    """Returns an OSError with one of Windows's own error numbers."""
    error = OSError(errno.EINVAL, "Windows says no")
    error.winerror = number
    return error


@pytest.mark.parametrize(
    ("number", "said", "tries"),
    [(32, "Another program has it open", 7), (5, "any other program", 7), (123, "a name without", 1), (3, "drive", 1)],
)
def test_on_windows_the_advice_fits_the_cause_and_a_held_file_is_waited_for(tmp_path, monkeypatch, number, said, tries):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    replace = Mock(side_effect=windows_error(number))
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(InputError, match=said):
        write_file(tmp_path / "a.json", b"")
    assert (replace.call_count, list(tmp_path.iterdir())) == (tries, [])


def test_a_file_that_is_held_for_a_moment_is_saved(tmp_path, monkeypatch):
    real, refusals = Path.replace, [windows_error(32)] * 2

    def replace(temporary, path):
        if refusals:
            raise refusals.pop()
        real(temporary, path)

    monkeypatch.setattr(Path, "replace", replace)
    write_file(tmp_path / "a.json", b"saved")
    assert (tmp_path / "a.json").read_bytes() == b"saved"
