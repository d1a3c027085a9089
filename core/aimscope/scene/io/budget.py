"""How much a scene places, where each use of a definition, an asset or a mesh file counts again."""

from collections.abc import Sequence
from operator import add, gt
from typing import NamedTuple

from aimscope.geometry.shapes import Shape
from aimscope.reading.limits import CAPABILITIES, CHAINED_SCALE, PLACED_TRIANGLES, PRIMITIVES, SHAPES
from aimscope.reading.nodes import Node
from aimscope.scene.actors import Actor

_LIMITS = (PRIMITIVES, SHAPES, PLACED_TRIANGLES, CAPABILITIES)
_MOST = tuple(limit.most for limit in _LIMITS)


class Size(NamedTuple):
    """The counts that have limits."""

    primitives: int = 0
    shapes: int = 0
    triangles: int = 0
    capabilities: int = 0

    def plus(self, other: "Size", listed: Node, place: int) -> "Size":
        """Past a limit, it is an error at that item of the list."""
        total = Size._make(map(add, self, other))
        if any(map(gt, total, _MOST)):
            for limit, count in zip(_LIMITS, total, strict=True):
                listed.child(place).within(limit, count)
        return total

    def minus(self, others: Sequence["Size"]) -> "Size":
        return Size._make(own - sum(theirs) for own, *theirs in zip(self, *others, strict=True))


def triangles_in(shapes: Sequence[Shape]) -> int:
    return sum([shape.mesh.face_count for shape in shapes if shape.mesh is not None])


def size_of(actor: Actor, node: Node) -> Size:
    shapes = triangles = 0
    for primitive in actor.primitives:
        geometry = primitive.geometry
        both = geometry.shapes if geometry.visual is geometry.shapes else geometry.shapes + geometry.visual
        node.within(SHAPES, shapes := shapes + len(both) * len(geometry.instances or "1"))
        triangles += triangles_in(both)
    if len(actor.primitives) > 1:
        _check_scales(actor, node)
    return Size(max(len(actor.primitives), 1), shapes, triangles, len(actor.capabilities))


def _check_scales(actor: Actor, node: Node) -> None:
    """Scales multiply down a chain of parents, and would end as infinity."""
    scales: list[float] = []
    for primitive in actor.primitives:
        above = max(map(abs, actor.local.scale)) if primitive.parent is None else scales[primitive.parent]
        scales.append(above * max(map(abs, primitive.transform.scale)))
    node.within(CHAINED_SCALE, max(scales))
