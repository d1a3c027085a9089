"""The brushes of copied text as solids. A level saves its finished BSP, but text has only each brush's polygons."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from aimscope.geometry.meshes import Hull, Mesh, convex_hull
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import Floats, Transform, rotation_matrix, transform_points
from aimscope.meshes.carving import carved, is_convex
from aimscope.meshes.triangulation import triangulate
from aimscope.reading.diagnostics import input_error
from aimscope.reading.limits import BRUSH_CUTS, TOO_LARGE, PastLimitError
from aimscope.reading.values import DECIMAL_COMMA, show, to_integer, to_vector
from aimscope.scene.gaps import Gap
from aimscope.unreal.body_setup import SimpleCollision
from aimscope.unreal.collision import BodySettings
from aimscope.unreal.native_classes import Kind
from aimscope.unreal.package.tails import NOT_SOLID
from aimscope.unreal.placed import Look, PlacedActor
from aimscope.unreal.placed_reader import NO_HULLS
from aimscope.unreal.t3d import Block

_EVERYWHERE = np.array([[-np.inf] * 3, [np.inf] * 3])
_OPEN_THE_MAP = "Open the map itself."
_NO_POLYGONS = Gap("no-collision", "The text gives no polygons for this brush, so it has no collision.", _OPEN_THE_MAP)
_BUILDER = Gap("no-collision", "This brush neither adds nor subtracts, so it is left out as the builder brush.")
_SOFT = Gap("approximate-collision", "This brush is not fully solid, and collides here as if it were.")
_CUTS_NOTHING = Gap(
    "no-collision", "This brush subtracts, and cuts no brush that is before it in the text.", "Copy them together."
)


class _Brush(NamedTuple):
    """One BSP brush, by the place of its actor. Only a convex one has a `hull`."""

    number: int
    mesh: Mesh
    hull: Hull | None
    transform: Transform

    def in_world(self) -> Floats:
        return transform_points(self.mesh.vertices, self.transform)


class _Pieces(NamedTuple):
    """What is left of one brush, in its own space."""

    hulls: list[Hull]
    boxes: Floats
    """(n, 2, 3)."""

    @staticmethod
    def of(hulls: list[Hull]) -> "_Pieces":
        return _Pieces(hulls, np.reshape([hull.box() for hull in hulls], (-1, 2, 3)))


def _vertices(polygon: Block) -> Iterator[Sequence[float]]:
    for text, line in polygon.vertices:
        try:
            yield to_vector(text)
        except ValueError:
            message = f"Vertex: Expected three numbers, found {show(text)}.{DECIMAL_COMMA * (text.count(',') > 2)}"
            raise input_error(message, polygon.source, code="bad-value", line=line) from None


def _polygons(block: Block) -> Iterator[Block]:
    for child in block.children.values():
        yield from (child,) if child.kind == "polygon" else _polygons(child)


def _mesh(actor: Block) -> Mesh | None:
    rings = [ring for polygon in _polygons(actor) if len(ring := list(_vertices(polygon))) > 2]
    if not rings:
        return None
    points, corners = np.unique(np.concatenate(rings), axis=0, return_inverse=True)
    try:
        return Mesh(points, triangulate(points, corners.ravel(), np.array(list(map(len, rings)))).faces)
    except PastLimitError as error:
        raise input_error(str(error), actor.source, code=TOO_LARGE, line=actor.line) from None


def _hull(mesh: Mesh) -> Hull | None:
    try:
        return hull if is_convex(mesh, hull := convex_hull(mesh.vertices)) else None
    except RuntimeError:  # Qhull's, for points that span too many magnitudes.
        return None


def _shapes(mesh: Mesh, hulls: Sequence[Hull] | None) -> SimpleCollision:
    if hulls is None:
        return SimpleCollision((Shape(ShapeKind.TRIANGLES, mesh=mesh, double_sided=True),))
    return SimpleCollision(tuple(Shape(ShapeKind.HULL, mesh=hull) for hull in hulls))


def _with_root(actor: PlacedActor, look: Look) -> PlacedActor:
    return actor._replace(components=(actor.components[0]._replace(look=look), *actor.components[1:]))


def _with_gap(actor: PlacedActor, gap: Gap) -> PlacedActor:
    return actor._replace(gaps=(*actor.gaps, gap))


def _volume(actor: PlacedActor, block: Block) -> PlacedActor:
    """Its polygons stand in where the text lacks its hulls."""
    root = actor.components[0]
    if root.look.kind is not Kind.BRUSH or (root.look.own and root.look.own.shapes) or not (mesh := _mesh(block)):
        return actor
    look = root.look._replace(own=_shapes(mesh, [hull] if (hull := _hull(mesh)) else None))
    gaps = tuple(gap for gap in actor.gaps if gap != NO_HULLS._replace(primitive=root.name))
    return _with_root(actor, look)._replace(gaps=gaps)


def _overlaps(boxes: Floats, box: Floats) -> np.ndarray:
    """Which of `boxes`, as (n, 2, 3), share a volume with `box`."""
    return np.asarray(((boxes[:, 0] < box[1]) & (boxes[:, 1] > box[0])).all(axis=1))


class _Bsp:
    """Adds and subtracts brushes in the order of the text, which is the level's."""

    def __init__(self, actors: list[PlacedActor]) -> None:
        self.actors, self._added, self._cuts = actors, list[_Brush](), 0
        self._boxes = np.empty((len(actors), 2, 3))
        self._left: dict[int, _Pieces] = {}

    def finished(self) -> list[PlacedActor]:
        for brush in self._added:
            shapes = _shapes(brush.mesh, self._left[brush.number].hulls if brush.hull else None)
            look = Look(Kind.BSP, BodySettings("BlockAll"), own=shapes)
            self.actors[brush.number] = _with_root(self.actors[brush.number], look)
        return self.actors

    def _box(self, brush: _Brush) -> Floats:
        """The place of an attached brush is not known yet, so it may meet any other."""
        points = _EVERYWHERE if self.actors[brush.number].anchor else brush.in_world()
        return np.array([points.min(axis=0), points.max(axis=0)])

    def add(self, brush: _Brush) -> None:
        self._boxes[len(self._added)] = self._box(brush)
        self._added.append(brush)
        if brush.hull:
            self._left[brush.number] = _Pieces.of([brush.hull])

    def _cut(self, solid: _Brush, points: Floats, block: Block) -> bool:
        """False if it cannot be done. `points` are those of a convex brush, in the world."""
        location, rotation, scale = solid.transform
        if not solid.hull or min(map(abs, scale)) < 1e-6:
            return False
        try:
            cutter = convex_hull((points - location) @ rotation_matrix(rotation) / scale)
            pieces, boxes = self._left[solid.number]
            met = _overlaps(boxes, np.array(cutter.box()))
            self._cuts += int(met.sum()) * cutter.face_count
            BRUSH_CUTS.check_in(self._cuts, block.source, block.line)
            made = _Pieces.of([piece for each in compress(pieces, met) for piece in carved(each, cutter)])
        except RuntimeError:  # Qhull's.
            return False
        kept = _Pieces([*compress(pieces, ~met), *made.hulls], np.concatenate([boxes[~met], made.boxes]))
        self._left[solid.number] = kept
        return True

    def subtract(self, brush: _Brush, block: Block) -> None:
        cutter, points = self.actors[brush.number], brush.in_world()
        solids = [self._added[i] for i in np.flatnonzero(_overlaps(self._boxes[: len(self._added)], self._box(brush)))]
        for solid in solids:
            actor = self.actors[solid.number]
            if cutter.anchor or actor.anchor or not brush.hull or not self._cut(solid, points, block):
                message = f"The brush {cutter.label} is not subtracted from it: one of the two is concave or attached."
                self.actors[solid.number] = _with_gap(actor, Gap("approximate-collision", message, _OPEN_THE_MAP))
        if not solids:
            self.actors[brush.number] = _with_gap(cutter, _CUTS_NOTHING)


def with_brushes(blocks: Sequence[Block], actors: Sequence[PlacedActor]) -> list[PlacedActor]:
    """The actors that those blocks gave, with shapes for the brushes among them. Raises InputError."""
    bsp = _Bsp(list(actors))
    for index, (block, actor) in enumerate(zip(blocks, actors, strict=True)):
        if actor.classes[0] != "Brush":
            bsp.actors[index] = _volume(actor, block)
            continue
        mesh, operation = _mesh(block), block.text("BrushType").lower()
        if mesh is None or not operation.endswith(("brush_add", "brush_subtract")):
            bsp.actors[index] = _with_gap(actor, _BUILDER if mesh else _NO_POLYGONS)
        elif operation.endswith("brush_subtract"):
            bsp.subtract(_Brush(index, mesh, _hull(mesh), actor.local), block)
        else:
            if block.read("PolyFlags", to_integer, 0) & NOT_SOLID:
                bsp.actors[index] = _with_gap(actor, _SOFT)
            bsp.add(_Brush(index, mesh, _hull(mesh), actor.local))
    return bsp.finished()
