"""The compile cache must not outlive anything that its machine code has baked in, nor stop an answer."""

import ast
import errno
import os
import shutil

import pytest

from aimscope import sources
from aimscope.geometry.jit import decorators as jit
from aimscope.geometry.jit import dispatchers, folders
from aimscope.unreal.project import disk_cache

CORE = sources._ROOT
MODULES = {".".join(file.relative_to(CORE).with_suffix("").parts): file for file in CORE.rglob("*.py")}
COMPILED = sorted(
    name
    for name, file in MODULES.items()
    if any(
        f"\n@{each}\n" in file.read_text("utf-8")
        for each in ("compiled", "compiled_or_interpreted", "inner", "inlined")
    )
)


def imported_by(module):
    for node in ast.parse(MODULES[module].read_bytes()).body:
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import, which the cache's key cannot follow."
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("module", COMPILED)
def test_the_key_covers_all_that_a_compiled_module_imports(module):
    behind = {*sources.modules_behind(module), "geometry.jit.start"}  # That one only chooses who runs a call.
    imported = {
        name.removeprefix("aimscope.")
        for each in behind & set(MODULES)
        for name in imported_by(each)
        if name.startswith("aimscope.")
    }
    assert imported & set(MODULES) <= behind


@pytest.fixture
def keys_after(tmp_path, monkeypatch):
    """Edits a module in a copy of the core. Gives whether the survey's, the raycast's and a level's key have stayed."""
    copy = shutil.copytree(CORE, tmp_path / "aimscope", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(sources, "_ROOT", copy)
    monkeypatch.setattr(sources, "CACHE", tmp_path / "cache")
    monkeypatch.setattr(sources, "_source", sources._source.__wrapped__)

    def keys():
        compiled = [folders.cache_folder.__wrapped__(each) for each in ("analysis.audit.survey", "geometry.raycast")]
        return [*compiled, disk_cache._code_digest.__wrapped__()]

    def edit(file, change):
        before = keys()
        (copy / file).write_text(change((copy / file).read_text("utf-8")), "utf-8")
        return [old == new for old, new in zip(before, keys(), strict=True)]

    return edit


def test_a_changed_constant_in_another_package_gives_another_key(keys_after):
    assert keys_after("scene/world/flags.py", lambda text: text + "BLOCKS_PAWN = 64\n") == [False, True, True]
    assert keys_after("unreal/package/tagged.py", lambda text: text + "_MORE = 1\n") == [True, True, False]


def test_a_comment_a_docstring_and_code_that_is_not_used_change_no_key(keys_after):
    assert (
        keys_after("geometry/transforms.py", lambda text: "# A remark.\n" + text.replace('"""', '"""Well. ', 1))
        == [True] * 3
    )
    assert keys_after("scene/json/document.py", lambda text: text + "_MORE = 1\n") == [True] * 3


def doubled(number):
    return 2 * number


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Calls a tiny function as a new process would. Gives the answer, and whether its code came from the cache."""
    monkeypatch.setattr(jit, "cache_folder", lambda _: tmp_path / "cache")

    def run(number=21):
        function = jit.compiled(doubled)
        return function(number), bool(function.dispatcher.stats.cache_hits)

    return run


DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeros": lambda data: bytes(len(data)),
    "a hole in the code": lambda data: data[:100] + bytes(200) + data[300:],
}


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_entry_is_compiled_again_and_replaced(start, tmp_path, suffix):
    assert start() == (42, False)
    for name, damage in DAMAGE.items():
        (file,) = tmp_path.rglob(f"*.{suffix}")
        file.write_bytes(damage(file.read_bytes()))
        assert [start(), start()] == [(42, False), (42, True)], name


def test_code_for_other_arguments_is_never_taken(start, tmp_path):
    start(21), start(0.25)
    first, second = sorted(tmp_path.rglob("*.nbc"))
    second.write_bytes(first.read_bytes())
    assert start(0.25) == (0.5, False)


def test_with_a_full_disk_it_answers_without_the_cache(start, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    start(21)
    monkeypatch.setattr(os, "replace", full)
    assert [start(21), start(0.25), start(0.25)] == [(42, True), (0.5, False), (0.5, False)]
    assert sorted(file.suffix for file in tmp_path.rglob("*.py*")) == [".nbc", ".nbi"]


def test_without_a_cache_folder_it_answers(start, tmp_path):
    (tmp_path / "cache").write_text("in the way")
    assert [start(), start()] == [(42, False), (42, False)]


def test_shipped_code_is_taken_from_wherever_it_lies_and_is_never_written(start, tmp_path, monkeypatch):
    start(21)
    shipped = tmp_path / "moved" / "cache"
    shutil.move(tmp_path / "cache", shipped)
    monkeypatch.setattr(dispatchers, "SHIPPED_CODE", shipped.parent)
    before = sorted(shipped.rglob("*"))
    assert [start(21), start(0.25), start(0.25)] == [(42, True), (0.5, False), (0.5, True)]
    assert sorted(shipped.rglob("*")) == before
