"""Files that cannot be read are named with their cause, and no file of a project is ever changed."""

import struct
import subprocess
import sys

import pytest

from aimscope.api import InputError, open_scene
from aimscope.editing.opening import load_scene
from aimscope.files import limits
from aimscope.unreal.package import oodle
from aimscope.unreal.package.package import Package
from aimscope.unreal.project import level as level_module
from aimscope.unreal.project import project as project_module
from builders import corners, gap_codes, listing, opened
from writer import cottage
from writer.project import instance, move
from writer.solids import cube, frustum

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 4242\n"


def with_number(offset, number):
    return lambda data: data[:offset] + struct.pack("<i", number) + data[offset + 4 :]


DAMAGE = {
    "lfs-pointer": (lambda _: POINTER, "git lfs pull"),
    "cooked-file": (with_number(12, 0), "is cooked"),
    "newer-version": (with_number(4, -10), "newer engine"),
    "damaged-file": (lambda data: data[: len(data) // 2], "not fully written"),
}


@pytest.fixture
def level(project):
    level = project.map("Flat", partitioned=True)
    level.crate, level.barrel = (
        level.mesh("Crate", project.cube),
        level.mesh("Barrel", project.mesh("SM_Barrel", [cube(30)])),
    )
    project.save()
    return level


def spoil(file, damage):
    file.write_bytes(damage(file.read_bytes()))


@pytest.mark.parametrize("code", DAMAGE)
def test_in_the_map_it_is_an_error(level, aimscope, code):
    spoil(level.file, DAMAGE[code][0])
    status, _, err = aimscope("resolve", level.file)
    assert (status, "Flat.umap" in err, DAMAGE[code][1] in err) == (2, True, True)


@pytest.mark.parametrize("code", DAMAGE)
def test_in_a_mesh_or_an_actor_it_is_a_gap_and_the_rest_opens(level, code):
    spoil(level.project.packages["/Game/Meshes/SM_Cube"].file, DAMAGE[code][0])
    actors = listing(load_scene(level.file))
    assert (gap_codes(actors["Crate"]), gap_codes(actors["Barrel"])) == ([code], [])
    assert all(words in actors["Crate"]["gaps"][0]["message"] for words in ("SM_Cube", DAMAGE[code][1]))
    spoil(level.crate.package.file, DAMAGE[code][0])
    answer = open_scene(level.file).resolve()
    assert [(gap["code"], level.crate.package.file.stem in gap["message"]) for gap in answer["gaps"]] == [(code, True)]


def test_a_newer_version_is_read_if_it_still_fits_and_else_is_named(level):
    spoil(level.file, with_number(16, 1019))
    assert len(load_scene(level.file).actors) == 2
    spoil(level.file, lambda data: data[:24] + bytes(8) + data[24:])
    with pytest.raises(InputError, match="package version 1019"):
        load_scene(level.file)


@pytest.fixture
def files_read(monkeypatch):
    read, real = [], Package.from_file
    monkeypatch.setattr(Package, "from_file", lambda file, path: read.append(file) or real(file, path))
    return read


def test_the_cache_spares_every_file_that_has_not_changed(level, files_read):
    first = listing(load_scene(level.file))
    files_read.clear()
    assert (listing(load_scene(level.file)), files_read) == (first, [])
    move(level.crate, (7, 0, 0))
    level.project.mesh("SM_Barrel", [cube(40)])
    level.project.save(level.crate.package, barrel := level.project.packages["/Game/Meshes/SM_Barrel"])
    again = listing(load_scene(level.file))
    assert (again["Crate"]["location"], corners(again["Barrel"])[0]) == ([7, 0, 0], -40)
    assert sorted(files_read) == sorted(str(package.file) for package in (level.crate.package, barrel))


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda data: data[:-9],
        lambda data: data.replace(b"Crate", b"Grate"),
        lambda data: b"x" + data[1:],
    ],
)
def test_a_damaged_cache_is_rebuilt(level, level_cache, files_read, damage):
    first = listing(load_scene(level.file))
    [file] = level_cache.iterdir()
    spoil(file, damage)
    files_read.clear()
    assert (listing(load_scene(level.file)), bool(files_read)) == (first, True)
    files_read.clear()
    assert (listing(load_scene(level.file)), files_read) == (first, [])


def test_a_cache_that_cannot_be_written_stops_nothing(level, monkeypatch):
    monkeypatch.setenv("AIMSCOPE_LEVEL_CACHE", str(level.file / "in a file"))
    assert len(load_scene(level.file).actors) == 2


def test_no_command_changes_a_project(tmp_path, aimscope):
    def state():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in tmp_path.rglob("*")}

    cottage.cottage(tmp_path).save()
    before = state()
    for command in ("actors", "resolve", "audit", "lint"):
        assert aimscope(command, tmp_path / "Cottage.uproject")[0] in (0, 1)
    assert state() == before


@pytest.fixture
def packed(project):
    level, cone = project.map("Flat"), [frustum((0, 0, 0), 40, 20, 1)]
    level.mesh("Exact", project.mesh("SM_Exact", cone, [cube(5)], by_triangles=True, oodle=True))
    level.mesh("Simple", project.mesh("SM_Simple", cone, [cube(5)], oodle=True))
    return level


def test_oodle_is_unpacked_by_a_child_process(packed):
    assert [(actor["primitives"][0]["collision"], actor["gaps"]) for actor in opened(packed).values()] == [
        ("triangles", []),
        ("simple", []),
    ]
    script = "import sys; from aimscope.api import *; print(open_scene(sys.argv[1]).warnings, 'ooz' in sys.modules)"
    packed.project.save()  # So that nothing comes from the cache.
    assert subprocess.check_output([sys.executable, "-c", script, packed.file], text=True).split() == ["[]", "False"]


def test_without_oodle_it_says_what_to_install_and_the_cache_forgets_that(packed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(oodle, "is_available", lambda: False)
        exact = opened(packed)["Exact"]
    assert (exact["primitives"][0]["collision"], "pip install pyooz" in exact["gaps"][0]["message"]) == ("simple", True)
    assert listing(load_scene(packed.file))["Exact"]["gaps"] == []


def test_a_block_that_the_unpacker_refuses_spoils_only_its_own_mesh(packed):
    packed.project.save()
    spoil(
        packed.project.packages["/Game/Meshes/SM_Exact"].file,
        lambda data: data.replace(b"\x8c\x06\x07", b"\x00\x00\x07"),
    )
    assert [gap_codes(actor) for actor in listing(load_scene(packed.file)).values()] == [["damaged-file"], []]


@pytest.mark.parametrize(
    ("module", "name"),
    [(level_module, "LEVEL_ACTORS"), (project_module, "LEVEL_INSTANCES"), (project_module, "LEVEL_SHAPES")],
)
def test_a_level_past_a_limit_is_refused(level, monkeypatch, module, name):
    level.instances("Row", level.project.cube, [instance((x, 0, 0)) for x in range(3)])
    level.project.save()
    monkeypatch.setattr(module, name, getattr(limits, name)._replace(most=2))
    with pytest.raises(InputError, match="at most 2 "):
        load_scene(level.file)


def test_level_instances_that_double_at_each_depth_are_refused(project):
    inner = project.map("Level0")
    for depth in range(1, 40):
        outer = project.map(f"Level{depth}")
        for _ in range(2):
            outer.level_instance("Half", inner)
        inner = outer
    project.save()
    with pytest.raises(InputError, match="past a limit"):
        load_scene(inner.file)
