"""What the names of a mesh file's nodes say: which are levels of detail, and whose collision each collision node is."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aimscope.files.meshes.source import COLLISION_NAME, LEVEL_NAME, Polygons

_BLENDERS_COPY = re.compile(r"\.\d{3}$")


class FinestLevel(NamedTuple):
    """The nodes of a file that count, and the names of the collision nodes among them that belong to no mesh."""

    nodes: list[Polygons]
    strays: list[str]


def _level(node: Polygons) -> tuple[str, int | None]:
    """Returns the name of the mesh that a node is a level of detail of, and the level if a name states it."""
    for name in (*node.name.split(), node.group):
        if found := LEVEL_NAME.search(name):
            return name[: found.start()].casefold(), int(found[1])
    words = node.name.casefold().split()
    return words[0] if words else "", None


def _finest(meshes: Sequence[Polygons]) -> set[int]:
    """Returns the `id` of each mesh that is at its finest level of detail.

    A coarser level is left out only if the file has a finer one, under its name or as some LOD0.
    """
    levels = [(node, *_level(node)) for node in meshes if not node.is_coarse]
    if not levels:
        return {id(node) for node in meshes}
    has_level_zero = any(level == 0 for _, _, level in levels)
    finest: dict[str, int] = {}
    for _, name, stated in levels:
        level = 0 if has_level_zero or stated is None else stated
        finest[name] = min(finest.get(name, level), level)
    return {id(node) for node, name, level in levels if (level or 0) == finest[name]}


def _names(nodes: Sequence[Polygons]) -> set[str]:
    """Returns every name by which a collision node may refer to the nodes. Maya lists a group's parents after it."""
    names: set[str] = set()
    for node in nodes:
        names.update(name.casefold() for name in (node.name, node.group, *node.name.split()))
    return names | {LEVEL_NAME.sub("", name) for name in names}


def _owners(node: Polygons) -> Iterator[str]:
    """Yields the names of the meshes that a collision node may be named after, with a suffix such as `_01` or not."""
    name = node.name[len("UCX_") :].casefold()
    yield name
    plain = _BLENDERS_COPY.sub("", name)
    yield plain
    if "_" in plain:
        yield plain.rpartition("_")[0]
    yield re.sub(r"_\d+(?=_[^_]+$)", "", plain)  # An older Blender ends each name with that of its mesh data.


def finest_level(nodes: Sequence[Polygons]) -> FinestLevel:
    """Returns a file's nodes without the coarser levels of detail and the collision that is named only after those."""
    meshes = [node for node in nodes if not COLLISION_NAME.match(node.name)]
    finest = _finest(meshes)
    drawn = _names([node for node in meshes if id(node) in finest])
    coarse = _names(meshes) - drawn
    kept, strays = [], []
    for node in nodes:
        if not COLLISION_NAME.match(node.name):
            if id(node) in finest:
                kept.append(node)
            continue
        owner = next((name for name in _owners(node) if name in drawn or name in coarse), None)
        if owner not in coarse:
            kept.append(node)
        if owner is None:
            strays.append(node.name)
    return FinestLevel(kept, list(dict.fromkeys(strays)))
