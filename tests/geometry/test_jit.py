"""The compile cache must not outlive anything that its machine code has baked in."""

import ast
import shutil

import pytest

from aimscope.geometry import jit

CORE = jit._ROOT
MODULES = {".".join(file.relative_to(CORE).with_suffix("").parts): file for file in CORE.rglob("*.py")}
COMPILED = sorted(
    name
    for name, file in MODULES.items()
    if any(f"\n@{each}\n" in file.read_text("utf-8") for each in ("compiled", "inner", "inlined"))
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
    behind = set(jit.modules_behind(module))
    imported = {
        name.removeprefix("aimscope.") for each in behind for name in imported_by(each) if name.startswith("aimscope.")
    }
    assert imported & set(MODULES) <= behind


def test_a_changed_constant_in_another_package_gives_another_cache_folder(tmp_path, monkeypatch):
    copy = shutil.copytree(CORE, tmp_path / "aimscope", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(jit, "_ROOT", copy)
    monkeypatch.setattr(jit, "_source", jit._source.__wrapped__)

    def folders():
        return [jit._cache_folder.__wrapped__(each) for each in ("search.survey", "geometry.raycast")]

    before = folders()
    with (copy / "scene" / "world" / "flags.py").open("a") as stream:
        stream.write("BLOCKS_PAWN = 64\n")
    assert [old == new for old, new in zip(before, folders(), strict=True)] == [False, True]
