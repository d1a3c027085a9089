"""The brushes of copied text as solids. A level saves its finished BSP, but text has only each brush's polygons."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from aimscope.files.diagnostics import input_error
from aimscope.files.limits import BRUSH_CUTS, TOO_LARGE, PastLimitError
from aimscope.files.meshes.carving import carved, is_convex
from aimscope.files.meshes.triangulation import triangulate
from aimscope.files.values import DECIMAL_COMMA, show, to_integer, to_vector
from aimscope.geometry.meshes import Hull, Mesh, convex_hull
from aimscope.geometry.shapes import Shape, ShapeKind
from aimscope.geometry.transforms import Floats, Transform, rotation_matrix, transform_points
from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.body_setup import SimpleCollision
from aimscope.unreal.actors.collision import BodySettings
from aimscope.unreal.actors.component_gaps import NO_HULLS
from aimscope.unreal.actors.native_classes import ComponentKind
from aimscope.unreal.actors.placed import GeometrySpec, PlacedActor
from aimscope.unreal.package.tails import NOT_SOLID
from aimscope.unreal.t3d.blocks import Block

_EVERYWHERE = np.array([[-np.inf] * 3, [np.inf] * 3])
_SMALLEST_SCALE = 1e-6
_OPEN_THE_MAP = "Open the map itself."
_NO_POLYGONS = Gap("no-collision", "The text gives no polygons for this brush, so it has no collision.", _OPEN_THE_MAP)
_BUILDER = Gap("no-collision", "This brush neither adds nor subtracts, so it is left out as the builder brush.")
_SOFT = Gap("approximate-collision", "This brush is not fully solid, and collides here as if it were.")
_CUTS_NOTHING = Gap(
    "no-collision", "This brush subtracts, and cuts no brush that is before it in the text.", "Copy them together."
)


class _Brush(NamedTuple):
    """One BSP brush, with the index of its actor. Only a convex one has a `hull`."""

    actor_index: int
    mesh: Mesh
    hull: Hull | None
    transform: Transform

    def in_world(self) -> Floats:
        """Returns the brush's (n, 3) vertices in the world."""
        return transform_points(self.mesh.vertices, self.transform)


class _Pieces(NamedTuple):
    """What is left of one brush, in its own space."""

    hulls: list[Hull]
    boxes: Floats
    """The lowest and the highest corner of each hull, as (n, 2, 3)."""

    @staticmethod
    def of(hulls: list[Hull]) -> "_Pieces":
        """Returns the hulls together with the box around each."""
        return _Pieces(hulls, np.reshape([hull.box() for hull in hulls], (-1, 2, 3)))


def _vertices(polygon: Block) -> Iterator[Sequence[float]]:
    """Yields the corners of a polygon. Raises InputError for one that is not three numbers."""
    for text, line in polygon.vertices:
        try:
            yield to_vector(text)
        except ValueError:
            message = f"Vertex: Expected three numbers, found {show(text)}."
            if text.count(",") > 2:
                message += DECIMAL_COMMA
            raise input_error(message, polygon.source, code="bad-value", line=line) from None


def _polygons(block: Block) -> Iterator[Block]:
    """Yields the polygons inside a block, at any depth."""
    for child in block.children.values():
        if child.kind == "polygon":
            yield child
        else:
            yield from _polygons(child)


def _mesh(actor: Block) -> Mesh | None:
    """Returns an actor's polygons as triangles, or None if it has none. Raises InputError."""
    rings = []
    for polygon in _polygons(actor):
        ring = list(_vertices(polygon))
        if len(ring) > 2:
            rings.append(ring)
    if not rings:
        return None
    points, corners = np.unique(np.concatenate(rings), axis=0, return_inverse=True)
    corner_counts = np.array([len(ring) for ring in rings])
    try:
        return Mesh(points, triangulate(points, corners.ravel(), corner_counts).faces)
    except PastLimitError as error:
        raise input_error(str(error), actor.source, code=TOO_LARGE, line=actor.line) from None


def _hull(mesh: Mesh) -> Hull | None:
    """Returns a convex mesh as a hull, or None if the mesh is concave."""
    try:
        hull = convex_hull(mesh.vertices)
        return hull if is_convex(mesh, hull) else None
    except RuntimeError:  # Qhull's, for points that span too many magnitudes.
        return None


def _shapes(mesh: Mesh, hulls: Sequence[Hull] | None) -> SimpleCollision:
    """Returns a brush's collision: its hulls, or its triangles if `hulls` is None."""
    if hulls is None:
        return SimpleCollision((Shape(ShapeKind.TRIANGLES, mesh=mesh, double_sided=True),))
    return SimpleCollision(tuple(Shape(ShapeKind.HULL, mesh=hull) for hull in hulls))


def _with_root(actor: PlacedActor, spec: GeometrySpec) -> PlacedActor:
    """Returns the actor with its root component made of `spec`."""
    return actor._replace(components=(actor.components[0]._replace(geometry_spec=spec), *actor.components[1:]))


def _with_gap(actor: PlacedActor, gap: Gap) -> PlacedActor:
    return actor._replace(gaps=(*actor.gaps, gap))


def _with_volume_shape(actor: PlacedActor, block: Block) -> PlacedActor:
    """Returns a volume with its polygons as its collision, if the text lacks its hulls. Any other actor stays."""
    root = actor.components[0]
    has_hulls = root.geometry_spec.own_collision and root.geometry_spec.own_collision.shapes
    if root.geometry_spec.kind is not ComponentKind.BRUSH or has_hulls:
        return actor
    mesh = _mesh(block)
    if not mesh:
        return actor
    hull = _hull(mesh)
    spec = root.geometry_spec._replace(own_collision=_shapes(mesh, [hull] if hull else None))
    gaps = tuple(gap for gap in actor.gaps if gap != NO_HULLS._replace(primitive=root.name))
    return _with_root(actor, spec)._replace(gaps=gaps)


def _overlaps(boxes: Floats, box: Floats) -> np.ndarray:
    """Says of each of the (n, 2, 3) `boxes` whether it shares a volume with `box`."""
    return np.asarray(((boxes[:, 0] < box[1]) & (boxes[:, 1] > box[0])).all(axis=1))


class _Bsp:
    """Adds and subtracts brushes in the order of the text, which is the level's."""

    def __init__(self, actors: list[PlacedActor]) -> None:
        self.actors = actors
        self._added: list[_Brush] = []
        self._boxes = np.empty((len(actors), 2, 3))
        """The box in the world of each brush in `_added`."""
        self._left: dict[int, _Pieces] = {}
        """What is left of each convex brush, by its actor's index."""
        self._cuts = 0

    def finished(self) -> list[PlacedActor]:
        """Gives each added brush's actor the solid that is left of it, and returns all actors."""
        for brush in self._added:
            shapes = _shapes(brush.mesh, self._left[brush.actor_index].hulls if brush.hull else None)
            spec = GeometrySpec(ComponentKind.BSP, BodySettings("BlockAll"), own_collision=shapes)
            self.actors[brush.actor_index] = _with_root(self.actors[brush.actor_index], spec)
        return self.actors

    def _box(self, brush: _Brush) -> Floats:
        """Returns a brush's box in the world. An attached one's place is not known yet, so its box is endless."""
        points = _EVERYWHERE if self.actors[brush.actor_index].anchor else brush.in_world()
        return np.array([points.min(axis=0), points.max(axis=0)])

    def add(self, brush: _Brush) -> None:
        """Adds a solid brush, which later subtracting brushes may cut."""
        self._boxes[len(self._added)] = self._box(brush)
        self._added.append(brush)
        if brush.hull:
            self._left[brush.actor_index] = _Pieces.of([brush.hull])

    def _cut(self, solid: _Brush, points: Floats, block: Block) -> bool:
        """Cuts a convex brush, given as `points` in the world, out of a solid. Returns False if that cannot be done."""
        location, rotation, scale = solid.transform
        if not solid.hull or min(map(abs, scale)) < _SMALLEST_SCALE:
            return False
        try:
            cutter = convex_hull((points - location) @ rotation_matrix(rotation) / scale)
            pieces, boxes = self._left[solid.actor_index]
            met = _overlaps(boxes, np.array(cutter.box()))
            self._cuts += int(met.sum()) * cutter.face_count
            BRUSH_CUTS.check_in(self._cuts, block.source, block.line)
            fragments: list[Hull] = []
            for piece in compress(pieces, met):
                fragments += carved(piece, cutter)
            made = _Pieces.of(fragments)
        except RuntimeError:  # Qhull's.
            return False
        kept = _Pieces([*compress(pieces, ~met), *made.hulls], np.concatenate([boxes[~met], made.boxes]))
        self._left[solid.actor_index] = kept
        return True

    def subtract(self, brush: _Brush, block: Block) -> None:
        """Cuts a brush out of the added ones that it meets. Adds a gap for each cut that fails, or if it meets none."""
        cutter = self.actors[brush.actor_index]
        points = brush.in_world()
        met = _overlaps(self._boxes[: len(self._added)], self._box(brush))
        solids = [self._added[index] for index in np.flatnonzero(met)]
        for solid in solids:
            actor = self.actors[solid.actor_index]
            can_cut = brush.hull and not cutter.anchor and not actor.anchor
            if not can_cut or not self._cut(solid, points, block):
                message = f"The brush {cutter.label} is not subtracted from it: one of the two is concave or attached."
                self.actors[solid.actor_index] = _with_gap(actor, Gap("approximate-collision", message, _OPEN_THE_MAP))
        if not solids:
            self.actors[brush.actor_index] = _with_gap(cutter, _CUTS_NOTHING)


def with_brushes(blocks: Sequence[Block], actors: Sequence[PlacedActor]) -> list[PlacedActor]:
    """Returns the actors with shapes for the brushes and volumes among them, built from their polygons.

    `blocks` has the text of each actor, in the same order. Raises InputError.
    """
    bsp = _Bsp(list(actors))
    for index, (block, actor) in enumerate(zip(blocks, actors, strict=True)):
        if actor.classes[0] != "Brush":
            bsp.actors[index] = _with_volume_shape(actor, block)
            continue
        mesh = _mesh(block)
        operation = block.text("BrushType").lower()
        if mesh is None or not operation.endswith(("brush_add", "brush_subtract")):
            bsp.actors[index] = _with_gap(actor, _BUILDER if mesh else _NO_POLYGONS)
        elif operation.endswith("brush_subtract"):
            bsp.subtract(_Brush(index, mesh, _hull(mesh), actor.local), block)
        else:
            if block.read("PolyFlags", to_integer, 0) & NOT_SOLID:
                bsp.actors[index] = _with_gap(actor, _SOFT)
            bsp.add(_Brush(index, mesh, _hull(mesh), actor.local))
    return bsp.finished()
