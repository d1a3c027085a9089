"""Gaps for the definitions, loot profiles and dialogue trees that a level needs, and that could not be read."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from aimscope.files.diagnostics import Diagnostic
from aimscope.scene.containers import placed_storage
from aimscope.scene.definitions.capabilities import Capability
from aimscope.scene.definitions.dialogue import DialogueTree, tree_id
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.objects import Definition
from aimscope.scene.definitions.registry import ContentRegistry
from aimscope.scene.definitions.sections import LootProfile, bare_id
from aimscope.scene.definitions.validation import Reference, trees_of
from aimscope.scene.gaps import Gap
from aimscope.unreal.package.faults import text_fault
from aimscope.unreal.project.mounts import find_descriptor


def _in_the_project(file: str) -> str:
    """Returns a file's path from its project's folder, which is the same on every machine."""
    path = Path(os.path.abspath(file))  # noqa: PTH100 (a link is not followed)
    descriptor = find_descriptor(path.parent)
    return path.relative_to(descriptor.parent).as_posix() if descriptor else path.name


def _fault_of(library: Library, registry: ContentRegistry[Any], name: str) -> Diagnostic | None:
    """Returns the error in the file of a named piece of content, or None.

    A file that cannot be read has no id, so it is found by its name.
    """
    if name in registry:
        return next((found for found in reversed(registry.findings(name)) if found.severity == "error"), None)
    return next((found for found in library.passed_over if Path(found.file).stem.casefold() == name.casefold()), None)


def unread_content(library: Library, registry: ContentRegistry[Any], name: str, what: str, result: str) -> Gap:
    """Returns the gap for a named definition, loot profile or dialogue tree that the registry cannot give.

    `what` says in words which of them it is, and `result` says what stands in.
    """
    if found := _fault_of(library, registry, name):
        fault = text_fault(found)
        file = _in_the_project(found.file)
        message = f"The {what} {name} cannot be read: {file} {fault.cause}. So {result}."
        return Gap(fault.code, message, fault.remedy, unread=file)
    remedy = 'Add its JSON file to the project, or list it under "definitions".'
    if library.unreadable:
        first = library.unreadable[0]
        remedy += f" It may be in {_in_the_project(first.file)}, which {text_fault(first).cause}."
    return Gap("missing-file", f"The {what} {name} is in no file of the project, so {result}.", remedy, unread=name)


def _needed_by(content: object, library: Library) -> Iterator[Reference]:
    """Yields a reference to each item or dialogue tree that a loot profile or a dialogue tree leads to."""
    if isinstance(content, LootProfile):
        for entry in content.entries:
            yield Reference(library.objects, entry.item, "item", entry.node)
    elif isinstance(content, DialogueTree):
        for line in content.lines.values():
            for action in line.actions:
                if action.verb == "dialogue.set_tree":
                    yield Reference(library.trees, tree_id(action.argument), "dialogue tree", action.node)
                elif action.verb == "inventory.give" and action.item:
                    yield Reference(library.objects, action.item.id, "item", action.node)


def gaps_behind(definition: Definition | None, capabilities: Sequence[Capability], library: Library) -> list[Gap]:
    """Returns a gap for each piece of content that an actor's capabilities lead to, and that cannot be read."""
    waiting = list(trees_of(capabilities, library))
    if storage := placed_storage(definition, capabilities):
        waiting += [Reference(library.objects, entry.item, "item", entry.node) for entry in storage.seeds]
        if node := storage.loot_profile:
            waiting.append(Reference(library.profiles, bare_id(node.text()), "loot profile", node))
    gaps: list[Gap] = []
    seen: set[tuple[str, str]] = set()
    for registry, name, what, _ in waiting:
        if (what, name.casefold()) in seen:
            continue
        seen.add((what, name.casefold()))
        content = registry.get(name)
        if content is None:
            gaps.append(unread_content(library, registry, name, what, "what the player gets here is not known"))
        waiting += _needed_by(content, library)
    return gaps
