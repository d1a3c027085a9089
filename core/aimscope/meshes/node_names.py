"""What the names of a mesh file's nodes say: which are levels of detail, and whose collision each collision node is."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aimscope.meshes.source import COLLISION_NAME, Polygons

_LEVEL = re.compile(r"_LOD(\d{1,9})$", re.IGNORECASE)
_BLENDERS_COPY = re.compile(r"\.\d{3}$")


class Chosen(NamedTuple):
    """The nodes of a file that count, and the names of the collision nodes among them that belong to no mesh."""

    nodes: list[Polygons]
    strays: list[str]


def _level(node: Polygons) -> int:
    found = _LEVEL.search(node.name)
    return int(found[1]) if found else 0


def _names(nodes: Sequence[Polygons]) -> set[str]:
    """All that a collision node may call them. Maya lists a group's parents after it."""
    names = {name.casefold() for node in nodes for name in (node.name, node.group, *node.name.split())}
    return names | {_LEVEL.sub("", name) for name in names}


def _owners(node: Polygons) -> Iterator[str]:
    """The meshes that a collision node may be named after: with a suffix such as `_01`, or without."""
    name = node.name[len("UCX_") :].casefold()
    yield from (name, plain := _BLENDERS_COPY.sub("", name))
    if "_" in plain:
        yield plain.rpartition("_")[0]


def finest_level(nodes: Sequence[Polygons]) -> Chosen:
    """Leaves out the coarser levels of detail, and the collision that is named only after those."""
    meshes = [node for node in nodes if not COLLISION_NAME.match(node.name)]
    finest = min(((node.is_coarse, _level(node)) for node in meshes), default=None)
    drawn = _names([node for node in meshes if (node.is_coarse, _level(node)) == finest])
    coarse, kept, strays = _names(meshes) - drawn, [], []
    for node in nodes:
        if not COLLISION_NAME.match(node.name):
            kept += [node] if (node.is_coarse, _level(node)) == finest else []
        elif (owner := next((name for name in _owners(node) if name in drawn or name in coarse), None)) not in coarse:
            kept.append(node)
            strays += [node.name] if owner is None else []
    return Chosen(kept, list(dict.fromkeys(strays)))
