"""How much a scene places, where each use of a definition, an asset or a mesh file counts again."""

from collections.abc import Sequence
from operator import add, gt
from typing import NamedTuple

from aimscope.files.limits import CAPABILITIES, CHAINED_SCALE, PLACED_TRIANGLES, PRIMITIVES, SHAPES
from aimscope.files.nodes import Node
from aimscope.geometry.shapes import Shape
from aimscope.scene.actors import Actor

_LIMITS = (PRIMITIVES, SHAPES, PLACED_TRIANGLES, CAPABILITIES)
_MOST = tuple(limit.most for limit in _LIMITS)


class Size(NamedTuple):
    """How much some actors place, in each of the counts that have a limit."""

    primitives: int = 0
    shapes: int = 0
    triangles: int = 0
    capabilities: int = 0

    def plus(self, other: "Size", listed: Node, index: int) -> "Size":
        """Returns the sum of two sizes. If it is past a limit, raises InputError at the item `index` of `listed`."""
        total = Size._make(map(add, self, other))
        if any(map(gt, total, _MOST)):
            for limit, count in zip(_LIMITS, total, strict=True):
                listed.child(index).within(limit, count)
        return total

    def minus(self, others: Sequence["Size"]) -> "Size":
        """Returns this size less all of `others`."""
        return Size._make(own - sum(theirs) for own, *theirs in zip(self, *others, strict=True))


def triangles_in(shapes: Sequence[Shape]) -> int:
    """Counts the triangles in the meshes of some shapes. A box, a sphere or a capsule has none."""
    return sum([shape.mesh.face_count for shape in shapes if shape.mesh is not None])


def size_of(actor: Actor, node: Node) -> Size:
    """Returns how much one actor places. Each instance counts its shapes again, but not its triangles.

    An actor without primitives counts as one. Raises InputError at `node` for too many shapes or too large a scale.
    """
    shapes = 0
    triangles = 0
    for primitive in actor.primitives:
        geometry = primitive.geometry
        both = geometry.shapes if geometry.visual is geometry.shapes else geometry.shapes + geometry.visual
        copies = len(geometry.instances) if geometry.instances else 1
        shapes += len(both) * copies
        node.within(SHAPES, shapes)
        triangles += triangles_in(both)
    if len(actor.primitives) > 1:
        _check_scales(actor, node)
    return Size(max(len(actor.primitives), 1), shapes, triangles, len(actor.capabilities))


def _check_scales(actor: Actor, node: Node) -> None:
    """Raises InputError if the scales of an actor's primitives, multiplied down their parents, head for infinity."""
    scales: list[float] = []
    for primitive in actor.primitives:
        above = max(map(abs, actor.local.scale)) if primitive.parent is None else scales[primitive.parent]
        scales.append(above * max(map(abs, primitive.transform.scale)))
    node.within(CHAINED_SCALE, max(scales))
