"""One file of the cottage is spoiled at a time. The audit passes only if the level does not need that file."""

import os
import struct
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aimscope.bundled import SCENES
from aimscope.files.limits import PACKAGE_MEGABYTES
from levels_to_judge import LFS_POINTER, cottage_copy

COTTAGE = SCENES / "cottage"
UNNEEDED = ["Content/Maps/Yard.umap", "Saved/Logs/Cottage.log"]
UNNEEDED += ["Content/Blueprints/BPI_Interact.uasset"]  # Only its name counts, which those that implement it hold.
UNNEEDED += [f"Content/Materials/{file.name}" for file in sorted((COTTAGE / "Content/Materials").iterdir())]
"""A material that cannot be read is opaque, as all of the cottage's are."""
STRAY = ["Content/Meshes/SM_Stray.uasset", "Content/Objects/Stray.json", "Content/Maps/Stray.umap"]
"""The test adds these, as copies of files that the level needs."""
FILES = sorted(each.relative_to(COTTAGE).as_posix() for each in COTTAGE.rglob("*") if each.is_file())
NEEDED = [each for each in FILES if each.startswith(("Content/", "Config/")) and each not in UNNEEDED]


def with_number(offset, number):
    def spoil(file):
        data = file.read_bytes()
        file.write_bytes(data[:offset] + struct.pack("<i", number) + data[offset + 4 :])

    return spoil


OF_ANY_FILE = {
    "missing": lambda file: file.unlink(),
    "damaged": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "a pointer": lambda file: file.write_bytes(LFS_POINTER),
    "too large": lambda file: os.truncate(file, PACKAGE_MEGABYTES.most * 2**20 + 1),
}
OF_A_PACKAGE = {"cooked": with_number(12, 0), "too new": with_number(4, -10), "too old": with_number(4, -2)}
WAYS = OF_ANY_FILE | OF_A_PACKAGE


def can_be_told(name, way):
    # Unreal itself deletes an actor by deleting its file, and a project needs no ini.
    if way == "missing" and ("__ExternalActors__" in name or name.endswith(".ini")):
        return False
    # What is left of an ini is still an ini.
    if way == "damaged" and name.endswith(".ini"):
        return False
    return way in OF_ANY_FILE or name.endswith((".uasset", ".umap"))


def cases(names):
    return [(name, way) for name in names for way in WAYS if can_be_told(name, way)]


@contextmanager
def spoiled(file, way):
    data = file.read_bytes()
    WAYS[way](file)
    try:
        yield
    finally:
        file.write_bytes(data)


@pytest.fixture
def audit(aimscope, tmp_path):
    """Audits one target, which keeps it quick. What was not read counts wherever it lies."""
    path = cottage_copy(tmp_path, acceptedFindings=[])
    return lambda: aimscope("audit", path, "--actor", "InnerDoor", "--json")


@pytest.mark.parametrize("way", WAYS)
def test_the_audit_never_passes_with_a_needed_file_spoiled(audit, tmp_path, way):
    assert audit()[0] == 0

    @settings(max_examples=int(os.environ.get("AIMSCOPE_FUZZ", "8")), suppress_health_check=list(HealthCheck))
    @given(st.sampled_from([name for name in NEEDED if can_be_told(name, way)]))
    def never_passes(name):
        with spoiled(tmp_path / "cottage" / name, way):
            assert audit()[0] in (1, 2)

    never_passes()


def test_a_spoiled_file_that_the_level_does_not_need_changes_nothing(audit, tmp_path):
    root = tmp_path / "cottage"
    for name, original in zip(STRAY, ("Meshes/SM_Key.uasset", "Objects/Dresser.json", "Maps/Crates.umap"), strict=True):
        (root / name).write_bytes((root / "Content" / original).read_bytes().replace(b'"Dresser"', b'"Stray"'))
    sound = audit()[:2]
    assert sound[0] == 0

    @settings(max_examples=int(os.environ.get("AIMSCOPE_FUZZ", "12")), suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(cases([*UNNEEDED, *STRAY])))
    def changes_nothing(case):
        with spoiled(root / case[0], case[1]):
            assert audit()[:2] == sound

    changes_nothing()
