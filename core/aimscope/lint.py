"""Every finding about scenes and content, for `aimscope lint` and the Problems panel."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from aimscope.analysis.audit.suppressions import read_acceptances
from aimscope.bundled import SCENE_SUFFIX
from aimscope.checks.read_checks import read_checks
from aimscope.definitions.capabilities import is_capability_error
from aimscope.definitions.library import Library, content_files
from aimscope.definitions.validation import everything_in, findings_of
from aimscope.file_formats import is_unreal, read_source, scene_text
from aimscope.reading.diagnostics import Diagnostic, InputError
from aimscope.reading.nodes import Node
from aimscope.reading.paths import files_below
from aimscope.scene.io.read_scene import is_scene
from aimscope.scene.model import Scene


def lint_library(library: Library) -> list[Diagnostic]:
    return [
        *library.unreadable,
        *(each for registry, name in everything_in(library) for each in findings_of(registry, name, library)),
    ]


def capability_errors(scene: Scene) -> list[Diagnostic]:
    """The errors in the capabilities that a scene uses. With one, the game would not show what the scene does."""
    objects = scene.catalog.library.objects
    placed = dict.fromkeys(actor.definition.id for actor in scene.actors if actor.definition)
    findings = (*scene.warnings, *(each for name in placed if name in objects for each in objects.findings(name)))
    return list(dict.fromkeys(filter(is_capability_error, findings)))


def _lint_scene(root: Node, path: Path) -> list[Diagnostic]:
    try:
        scene = read_source(root, path)
        findings = [*root.findings, *scene.gap_warnings(), *lint_library(scene.catalog.library)]
    except InputError as error:
        return [*root.findings, error.diagnostic]
    for read in (read_checks, read_acceptances):
        try:
            read(scene, findings)
        except InputError as error:
            findings.append(error.diagnostic)
    if scene.engine_answers is not None:
        # The compiled queries are slow to import, and most scenes are linted without them.
        from aimscope.unreal.engine_answers import engine_differences

        findings += engine_differences(scene)
    return findings


def in_order(findings: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The diagnostics sorted, and each once although a file may have been reached by two paths."""
    resolved = cache(lambda file: Path(file).resolve())
    unique = {(resolved(each.file), each.line, each.path, each.code, each.message): each for each in findings}
    return sorted(unique.values(), key=lambda each: (each.file, each.line or 0))


def lint(paths: Iterable[Path]) -> list[Diagnostic]:
    """Every diagnostic of those files and folders.

    Content outside scenes is judged together, as one game's. A named file that is not JSON raises InputError.
    """
    library, findings = Library(), []
    for path in paths:
        if is_unreal(path) and not path.is_dir():
            text = scene_text(path)
            text.scene()  # A map that cannot be read is bad input, as a named file that is not JSON is.
            findings += _lint_scene(text.root(), text.path)
            continue
        if not path.is_dir():
            root = Node.from_file(path)
            if is_scene(root) or path.name.casefold().endswith(SCENE_SUFFIX):
                findings += _lint_scene(root, path)
            else:
                library.add_file(path, named=True)
            continue
        for file in content_files(path):
            library.add_file(file, named=False)
        for file in files_below(path, SCENE_SUFFIX):
            try:
                findings += _lint_scene(Node.from_file(file), file)
            except InputError as error:
                findings.append(error.diagnostic)
    return in_order([*findings, *lint_library(library)])
