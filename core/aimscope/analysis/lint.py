"""Every diagnostic about scenes and content, for `aimscope lint` and the page File mistakes."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from aimscope.analysis.audit.acceptances import read_acceptances
from aimscope.bundled import SCENE_SUFFIX
from aimscope.checks.read_checks import read_checks
from aimscope.editing.loader import load
from aimscope.editing.opening import is_unreal, scene_text
from aimscope.files.diagnostics import NOT_SPAWNED, Diagnostic, InputError
from aimscope.files.nodes import Node
from aimscope.files.paths import files_below
from aimscope.scene.definitions.capabilities import is_capability_error
from aimscope.scene.definitions.library import Library, content_files
from aimscope.scene.definitions.validation import everything_in, findings_of
from aimscope.scene.json.read_scene import is_scene
from aimscope.scene.model import Scene


def lint_library(library: Library) -> list[Diagnostic]:
    """Returns the diagnostics of a library: those of the files that it could not read, then those of its content."""
    diagnostics = list(library.unreadable)
    for registry, name in everything_in(library):
        diagnostics += findings_of(registry, name, library)
    return diagnostics


def capability_errors(scene: Scene) -> list[Diagnostic]:
    """Returns the errors in the capabilities of a scene's actors and of the definitions that it places, each once.

    With any such error, the game would not show what the scene does.
    """
    objects = scene.catalog.library.objects
    placed = dict.fromkeys(actor.definition.id for actor in scene.actors if actor.definition)
    diagnostics = list(scene.warnings)
    for name in placed:
        if name in objects:
            diagnostics += objects.findings(name)
    errors = [diagnostic for diagnostic in diagnostics if is_capability_error(diagnostic)]
    return list(dict.fromkeys(errors))


def refusal_for(scene: Scene, errors: list[Diagnostic]) -> Diagnostic:
    """Returns the one error that says why a scene with these `capability_errors` cannot pass."""
    first = errors[0]
    message = f"This scene cannot pass while a capability has an error. Mend the one at {first.place}. {first.message}"
    return Diagnostic("error", NOT_SPAWNED, message, str(scene.path))


def _lint_scene(root: Node, path: Path) -> list[Diagnostic]:
    """Returns the diagnostics of a scene and of its content, checks, accepted findings and engine's answers."""
    try:
        scene = load(root, path).scene
        diagnostics = [*root.findings, *scene.gap_warnings(), *lint_library(scene.catalog.library)]
    except InputError as error:
        return [*root.findings, error.diagnostic]
    for read in (read_checks, read_acceptances):
        try:
            read(scene, diagnostics)
        except InputError as error:
            diagnostics.append(error.diagnostic)
    if scene.engine_answers is not None:
        # The compiled queries are slow to import, and most scenes are linted without them.
        from aimscope.analysis.engine_answers import engine_differences

        diagnostics += engine_differences(scene)
    return diagnostics


def _lint_folder(folder: Path, library: Library) -> list[Diagnostic]:
    """Returns the diagnostics of the scenes below a folder, and adds the content files there to `library`."""
    for file in content_files(folder):
        library.add_file(file, named=False)
    diagnostics = []
    for file in files_below(folder, SCENE_SUFFIX):
        try:
            diagnostics += _lint_scene(Node.from_file(file), file)
        except InputError as error:
            diagnostics.append(error.diagnostic)
    return diagnostics


def _lint_file(path: Path, library: Library) -> list[Diagnostic]:
    """Returns the diagnostics of a scene or an Unreal level. A file of content is added to `library` instead."""
    if is_unreal(path):
        text = scene_text(path)
        text.load()  # A map that cannot be read is bad input, as a named file that is not JSON is.
        return _lint_scene(text.root(), text.path)
    root = Node.from_file(path)
    if is_scene(root) or path.name.casefold().endswith(SCENE_SUFFIX):
        return _lint_scene(root, path)
    library.add_file(path, named=True)
    return []


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Returns the diagnostics sorted by file and line, each once even if its file was reached by two paths."""
    resolved = cache(lambda file: Path(file).resolve())
    unique = {}
    for diagnostic in diagnostics:
        key = (resolved(diagnostic.file), diagnostic.line, diagnostic.path, diagnostic.code, diagnostic.message)
        unique[key] = diagnostic
    return sorted(unique.values(), key=lambda diagnostic: (diagnostic.file, diagnostic.line or 0))


def lint(paths: Iterable[Path]) -> list[Diagnostic]:
    """Returns every diagnostic of the given files and folders, sorted by file and line.

    Content outside scenes is judged together, as one game's. A named file that is not JSON, or a named Unreal level
    that cannot be read, raises InputError.
    """
    library = Library()
    diagnostics = []
    for path in paths:
        if path.is_dir():
            diagnostics += _lint_folder(path, library)
        else:
            diagnostics += _lint_file(path, library)
    return in_order([*diagnostics, *lint_library(library)])
