"""Digests of the core's own code, which name whatever is cached of its work. Comments and docstrings do not count."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

CACHE = platformdirs.user_cache_path("aimscope", appauthor=False)
_ROOT = Path(__file__).parent
_IMPORT = re.compile(rb"^from aimscope\.([\w.]+) import", re.MULTILINE)
_ANY_IMPORT = re.compile(rb"^ *from aimscope\.([\w.]+) import", re.MULTILINE)


@cache
def _source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()


def modules_behind(module: str, *, also_within_functions: bool = False) -> list[str]:
    """Returns a module of the core, named without `aimscope`, and all of the core that it imports at any depth."""
    pattern = _ANY_IMPORT if also_within_functions else _IMPORT
    found = {module: None}
    waiting = [module]
    while waiting:
        for name in map(bytes.decode, _imports(pattern, waiting.pop())):
            if name not in found:
                found[name] = None
                waiting.append(name)
    return sorted(found)


@cache
def _imports(pattern: re.Pattern[bytes], module: str) -> list[bytes]:
    return pattern.findall(_source(module))


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@cache
def _meaning(source: bytes) -> bytes:
    """Returns a digest of a module's syntax without its docstrings."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return hashlib.sha256(ast.dump(tree).encode()).digest()


def code_digest(modules: Iterable[str]) -> str:
    """Returns a digest of what some modules of the core do, as 32 hexadecimal digits.

    Parsing them takes longer than a start may, so the digest is noted in the cache under that of their bytes.
    """
    sources = [_source(module) for module in modules]
    of_the_bytes = hashlib.sha256(b"\0".join((sys.version.encode(), *sources))).hexdigest()[:32]
    note = CACHE / "digests" / of_the_bytes
    with suppress(OSError):
        if re.fullmatch(b"[0-9a-f]{32}", noted := note.read_bytes()):
            return noted.decode()
    digest = hashlib.sha256(b"".join(map(_meaning, sources))).hexdigest()[:32]
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(digest)
    return digest
