"""Diagnostics that need more than one file: references, and what a container can hold."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from aimscope.files.diagnostics import Diagnostic
from aimscope.files.nodes import Node
from aimscope.scene.definitions.capabilities import Capability
from aimscope.scene.definitions.dialogue import DialogueTree, ItemWanted, tree_id
from aimscope.scene.definitions.library import Library
from aimscope.scene.definitions.objects import Definition
from aimscope.scene.definitions.registry import ContentRegistry
from aimscope.scene.definitions.sections import (
    Entry,
    Item,
    LootProfile,
    Stacks,
    Storage,
    bare_id,
    first_misfit,
    has_tag,
)

_ROUNDING = 1e-6


class Reference(NamedTuple):
    """A name in one content file that must be found in a registry."""

    registry: ContentRegistry[Any]
    name: str
    what: str
    node: Node


def overflow(storage: Storage, entries: Iterable[Entry], library: Library) -> str | None:
    """Returns a phrase that says why the entries do not fit in a container, or None if they fit.

    Entries that name no known item are left out.
    """
    counts = Counter[str]()
    for entry in entries:
        counts[library.spelling(entry.item)] += entry.quantity
    held = []
    for name, count in counts.items():
        if item := library.item(name):
            held.append((name, item, count))
    for name, item, _ in held:
        if storage.allowed_tags and not any(has_tag(item.tags, tag) for tag in storage.allowed_tags):
            return f"{name} has none of the allowedTags"
    totals = (
        ("maxWeight", storage.max_weight, sum(item.weight * count for _, item, count in held)),
        ("maxVolume", storage.max_volume, sum(item.volume * count for _, item, count in held)),
        ("maxCells", storage.max_cells, sum(item.cells * math.ceil(count / item.max_stack) for _, item, count in held)),
    )
    for key, limit, total in totals:
        if 0 < limit < total - _ROUNDING:
            return f"they need {total:g}, and {key} is {limit:g}"
    return _off_the_grid(storage, held)


def _off_the_grid(storage: Storage, held: Iterable[tuple[str, Item, int]]) -> str | None:
    """Returns a phrase about the first stack that finds no room on a container's grid, or None if all do."""
    stacks = [
        Stacks(name, (max(item.size[0], 1), max(item.size[1], 1)), math.ceil(count / item.max_stack))
        for name, item, count in held
    ]
    if not all(storage.grid):
        return None
    misfit = first_misfit(storage.grid, storage.allows_rotation, stacks)
    if misfit is None:
        return None
    return "a stack of {} takes {} × {} cells, and finds no room on the {} × {} grid".format(
        misfit.item, *misfit.size, *storage.grid
    )


def _item_reference(item: ItemWanted, node: Node, library: Library) -> Reference:
    """Returns the reference to an item that dialogue asks for. A prefix stands for the first id that has it."""
    if item.by_prefix and item.id not in library.objects:
        for name in library.objects.ids:
            if name.casefold().startswith(item.id.casefold()):
                return Reference(library.objects, name, "item", node)
    return Reference(library.objects, item.id, "item", node)


def trees_of(capabilities: Iterable[Capability], library: Library) -> Iterator[Reference]:
    """Yields a reference to the dialogue tree of each Dialogue capability that names one."""
    for capability in capabilities:
        if capability.type.name != "Dialogue":
            continue
        if asset := capability.properties["DialogueTreeAsset"]:
            yield Reference(library.trees, tree_id(asset), "dialogue tree", capability.places["DialogueTreeAsset"])


def _broken(reference: Reference, library: Library) -> list[Diagnostic]:
    """Returns a warning if a reference names nothing, or names as an item what is none; otherwise nothing."""
    name = reference.name
    definition = library.objects.get(name) if reference.what == "item" else None
    if name not in reference.registry:
        message = f'The {reference.what} "{name}" is not loaded. Add its file, or mend the name.'
    elif definition and "item" not in definition.sections:
        message = f'"{name}" is not an item: it has no "item" section. Add one, or name another definition.'
    else:
        return []
    return [reference.node.diagnostic("warning", "missing-reference", message)]


def findings_behind(reference: Reference, library: Library, is_new: Callable[[Hashable], bool]) -> list[Diagnostic]:
    """Returns the diagnostics of a reference, of the content that it names, and of all that this leads to.

    Content for which `is_new` returns False is passed over, so that a caller can report each piece once.
    """
    diagnostics = _broken(reference, library)
    if reference.name in reference.registry:
        for registry, name in _reached_from(reference.registry, reference.name, library, is_new):
            diagnostics += findings_of(registry, name, library)
    return diagnostics


def _references(content: object, library: Library) -> Iterator[Reference]:
    """Yields each reference that a definition, a loot profile or a dialogue tree makes to other content."""
    if isinstance(content, Definition):
        storage = content.storage or Storage()
        yield from (Reference(library.objects, entry.item, "item", entry.node) for entry in storage.seeds)
        if node := storage.loot_profile:
            yield Reference(library.profiles, bare_id(node.text()), "loot profile", node)
        yield from trees_of(content.capabilities, library)
    elif isinstance(content, LootProfile):
        yield from (Reference(library.objects, entry.item, "item", entry.node) for entry in content.entries)
    elif isinstance(content, DialogueTree):
        for line in content.lines.values():
            for asking in (*line.actions, *(option.condition for option in line.options)):
                if asking and asking.item:
                    yield _item_reference(asking.item, asking.node, library)
            for action in line.actions:
                if action.verb == "dialogue.set_tree":
                    yield Reference(library.trees, tree_id(action.argument), "dialogue tree", action.node)


def findings_of(registry: ContentRegistry[Any], name: str, library: Library) -> list[Diagnostic]:
    """Returns the diagnostics of one piece of content: its own faults, broken references, and seeds that do not fit."""
    content = registry.get(name)
    diagnostics = list(registry.findings(name))
    for reference in _references(content, library):
        diagnostics += _broken(reference, library)
    if not isinstance(content, Definition) or content.storage is None:
        return diagnostics
    storage = content.storage
    if fault := overflow(storage, storage.seeds, library):
        message = (
            f"The seed entries do not fit: {fault}. The game empties such a container; raise the limit, or seed less."
        )
        diagnostics.append(storage.seeds[0].node.diagnostic("warning", "storage-overflow", message))
    return diagnostics


def everything_in(library: Library) -> list[tuple[ContentRegistry[Any], str]]:
    """Returns the registry and the id of each piece of content in a library."""
    registries: tuple[ContentRegistry[Any], ...] = (library.objects, library.trees, library.profiles)
    return [(registry, name) for registry in registries for name in registry.ids]


def _reached_from(
    start: ContentRegistry[Any], name: str, library: Library, is_new: Callable[[Hashable], bool]
) -> list[tuple[ContentRegistry[Any], str]]:
    """Returns the registry and the folded id of a piece of content and of all that it leads to, if `is_new`."""
    first = (start, name.casefold())
    if not is_new(first):
        return []
    found = [first]
    for registry, content_id in found:  # The list grows as it is walked.
        for reference in _references(registry.get(content_id), library):
            content = (reference.registry, reference.name.casefold())
            if reference.name in reference.registry and is_new(content):
                found.append(content)
    return found


def needed_by(
    name: str, library: Library, registry: ContentRegistry[Any] | None = None
) -> list[tuple[ContentRegistry[Any], str]]:
    """Returns the registry and the case-folded id of a piece of content and of all loaded content that it leads to.

    `name` is the id of a definition, unless another `registry` is given.
    """
    visits = Counter[Hashable]()

    def is_new(content: Hashable) -> bool:
        """Returns True only the first time that it is given a piece of content."""
        visits[content] += 1
        return visits[content] == 1

    return _reached_from(registry or library.objects, name, library, is_new)


def files_needed_by(name: str, library: Library, held: Library) -> list[str]:
    """Returns the files of a definition in `library` and of all that it leads to, less the content that `held` has."""
    own: dict[object, ContentRegistry[Any]] = {
        library.objects: held.objects,
        library.trees: held.trees,
        library.profiles: held.profiles,
    }
    needed = needed_by(name, library)
    return [registry.node(content_id).file for registry, content_id in needed if content_id not in own[registry]]
