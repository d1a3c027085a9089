"""What the names of a mesh file's nodes say: which are levels of detail, and whose collision each collision node is."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aimscope.meshes.source import COLLISION_NAME, LEVEL_NAME, Polygons

_BLENDERS_COPY = re.compile(r"\.\d{3}$")


class Chosen(NamedTuple):
    """The nodes of a file that count, and the names of the collision nodes among them that belong to no mesh."""

    nodes: list[Polygons]
    strays: list[str]


def _level(node: Polygons) -> tuple[str, int | None]:
    """What it is a level of, and which, if its name or its object's says so."""
    for name in (*node.name.split(), node.group):
        if found := LEVEL_NAME.search(name):
            return name[: found.start()].casefold(), int(found[1])
    return "".join(node.name.casefold().split()[:1]), None


def _finest(meshes: Sequence[Polygons]) -> set[int]:
    """By identity. A coarser level goes only if the file has a finer one, under its name or as some LOD0."""
    levels = [(node, *_level(node)) for node in meshes if not node.is_coarse] or [(node, "", 0) for node in meshes]
    has_a_first, finest = any(level == 0 for *_, level in levels), dict[str, int]()
    for _, name, level in levels:
        finest[name] = min(finest.get(name, 0 if has_a_first else level or 0), level or 0)
    return {id(node) for node, name, level in levels if (level or 0) == finest[name]}


def _names(nodes: Sequence[Polygons]) -> set[str]:
    """All that a collision node may call them. Maya lists a group's parents after it."""
    names = {name.casefold() for node in nodes for name in (node.name, node.group, *node.name.split())}
    return names | {LEVEL_NAME.sub("", name) for name in names}


def _owners(node: Polygons) -> Iterator[str]:
    """The meshes that a collision node may be named after: with a suffix such as `_01`, or without."""
    name = node.name[len("UCX_") :].casefold()
    yield from (name, plain := _BLENDERS_COPY.sub("", name))
    if "_" in plain:
        yield plain.rpartition("_")[0]
    yield re.sub(r"_\d+(?=_[^_]+$)", "", plain)  # An older Blender ends each name with that of its mesh data.


def finest_level(nodes: Sequence[Polygons]) -> Chosen:
    """Leaves out the coarser levels of detail, and the collision that is named only after those."""
    meshes = [node for node in nodes if not COLLISION_NAME.match(node.name)]
    finest = _finest(meshes)
    drawn = _names([node for node in meshes if id(node) in finest])
    coarse, kept, strays = _names(meshes) - drawn, [], []
    for node in nodes:
        if not COLLISION_NAME.match(node.name):
            kept += [node] if id(node) in finest else []
        elif (owner := next((name for name in _owners(node) if name in drawn or name in coarse), None)) not in coarse:
            kept.append(node)
            strays += [node.name] if owner is None else []
    return Chosen(kept, list(dict.fromkeys(strays)))
