"""Findings that need more than one file: references, and what a container can hold."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from aimscope.definitions.capabilities import Capability
from aimscope.definitions.dialogue import DialogueTree, ItemWanted, tree_id
from aimscope.definitions.library import Library
from aimscope.definitions.objects import Definition
from aimscope.definitions.registry import ContentRegistry
from aimscope.definitions.sections import Entry, Item, LootProfile, Storage, bare_id, has_tag
from aimscope.definitions.storage_grid import Stacks, first_misfit
from aimscope.reading.diagnostics import Diagnostic
from aimscope.reading.nodes import Node

_ROUNDING = 1e-6


class Reference(NamedTuple):
    """A name in one content file that must be found in a registry."""

    registry: ContentRegistry[Any]
    name: str
    what: str
    node: Node


def overflow(storage: Storage, entries: Iterable[Entry], library: Library) -> str | None:
    """The limit that those entries break. Entries that name no known item are left out."""
    counts: dict[str, int] = {}
    for entry in entries:
        counts[library.spelling(entry.item)] = counts.get(library.spelling(entry.item), 0) + entry.quantity
    held = [(name, item, count) for name, count in counts.items() if (item := library.item(name))]
    for name, item, _ in held:
        if storage.allowed_tags and not any(has_tag(item.tags, tag) for tag in storage.allowed_tags):
            return f"{name} has none of the allowedTags"
    totals = (
        ("maxWeight", storage.max_weight, sum(item.weight * count for _, item, count in held)),
        ("maxVolume", storage.max_volume, sum(item.volume * count for _, item, count in held)),
        ("maxCells", storage.max_cells, sum(item.cells * math.ceil(count / item.max_stack) for _, item, count in held)),
    )
    broken = (
        f"they need {total:g}, and {key} is {limit:g}" for key, limit, total in totals if 0 < limit < total - _ROUNDING
    )
    return next(broken, None) or _off_the_grid(storage, held)


def _off_the_grid(storage: Storage, held: Iterable[tuple[str, Item, int]]) -> str | None:
    stacks = [
        Stacks(name, (max(item.size[0], 1), max(item.size[1], 1)), math.ceil(count / item.max_stack))
        for name, item, count in held
    ]
    if not all(storage.grid) or not (misfit := first_misfit(storage.grid, storage.allows_rotation, stacks)):
        return None
    return "a stack of {} takes {} × {} cells, and finds no room on the {} × {} grid".format(
        misfit.item, *misfit.size, *storage.grid
    )


def _item_reference(item: ItemWanted, node: Node, library: Library) -> Reference:
    matches = (name for name in library.objects.ids if name.casefold().startswith(item.id.casefold()))
    name = next(matches, item.id) if item.by_prefix and item.id not in library.objects else item.id
    return Reference(library.objects, name, "item", node)


def trees_of(capabilities: Iterable[Capability], library: Library) -> Iterator[Reference]:
    """The dialogue trees that those capabilities name."""
    for capability in capabilities:
        if capability.type.name == "Dialogue" and (asset := capability.properties["DialogueTreeAsset"]):
            yield Reference(library.trees, tree_id(asset), "dialogue tree", capability.places["DialogueTreeAsset"])


def _broken(reference: Reference, library: Library) -> list[Diagnostic]:
    what, name = reference.what, reference.name
    if name not in reference.registry:
        message = f'The {what} "{name}" is not loaded. Add its file, or mend the name.'
    elif what == "item" and (definition := library.objects.get(name)) and "item" not in definition.sections:
        message = f'"{name}" is not an item: it has no "item" section. Add one, or name another definition.'
    else:
        return []
    return [reference.node.diagnostic("warning", "missing-reference", message)]


def findings_behind(reference: Reference, library: Library, is_new: Callable[[Hashable], bool]) -> list[Diagnostic]:
    """The diagnostics of something that a scene uses, and of all that it leads to and that `is_new`."""
    registry, name = reference.registry, reference.name
    leads_to = _reached_from(registry, name, library, is_new) if name in registry else []
    return [*_broken(reference, library), *(each for found in leads_to for each in findings_of(*found, library))]


def _references(content: object, library: Library) -> Iterator[Reference]:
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
    """The diagnostics of one piece of content."""
    content, findings = registry.get(name), list(registry.findings(name))
    for reference in _references(content, library):
        findings += _broken(reference, library)
    storage = content.storage if isinstance(content, Definition) else None
    if storage and (fault := overflow(storage, storage.seeds, library)):
        message = (
            f"The seed entries do not fit: {fault}. The game empties such a container; raise the limit, or seed less."
        )
        findings.append(storage.seeds[0].node.diagnostic("warning", "storage-overflow", message))
    return findings


def everything_in(library: Library) -> list[tuple[ContentRegistry[Any], str]]:
    """The registry and the name of each piece of content in a library."""
    registries: tuple[ContentRegistry[Any], ...] = (library.objects, library.trees, library.profiles)
    return [(registry, name) for registry in registries for name in registry.ids]


def _reached_from(
    start: ContentRegistry[Any], name: str, library: Library, is_new: Callable[[Hashable], bool]
) -> list[tuple[ContentRegistry[Any], str]]:
    found = [(start, name.casefold())] if is_new((start, name.casefold())) else []
    for registry, each in found:
        for reference in _references(registry.get(each), library):
            if reference.name in reference.registry and is_new(
                content := (reference.registry, reference.name.casefold())
            ):
                found.append(content)
    return found


def needed_by(
    name: str, library: Library, registry: ContentRegistry[Any] | None = None
) -> list[tuple[ContentRegistry[Any], str]]:
    """A definition, or other content of that `registry`, and all the loaded content that it leads to."""
    visits = Counter[Hashable]()

    def is_new(content: Hashable) -> bool:
        visits[content] += 1
        return visits[content] == 1

    return _reached_from(registry or library.objects, name, library, is_new)


def files_needed_by(name: str, library: Library, held: Library) -> list[str]:
    """The files of a definition in `library` and of all that it leads to, less what `held` has already."""
    own: dict[object, ContentRegistry[Any]] = {
        library.objects: held.objects,
        library.trees: held.trees,
        library.profiles: held.profiles,
    }
    return [registry.node(each).file for registry, each in needed_by(name, library) if each not in own[registry]]
