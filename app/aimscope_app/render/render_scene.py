"""Everything visible in a World, as one table with a row for each visual shape."""

import zlib
from functools import cache

import numpy as np

from aimscope.geometry.rays import MISS, ray_triangles
from aimscope.geometry.shapes import Color
from aimscope.geometry.transforms import Floats, Ints, Vec3, as_vec3, rotation_matrix
from aimscope.navigation.pawn import pawn_center
from aimscope.scene.actors import PAWN_HALF_HEIGHT_CM, Actor
from aimscope.scene.world.world import INTERACTABLE, PLACEHOLDER, World
from aimscope_app.render.clusters import Clusters
from aimscope_app.render.models import Model, Models

_SCENERY: Color = (0.56, 0.58, 0.62, 1.0)
_INTERACTABLES: tuple[Color, ...] = (
    (0.72, 0.55, 0.38, 1.0),
    (0.42, 0.58, 0.72, 1.0),
    (0.52, 0.64, 0.46, 1.0),
    (0.7, 0.48, 0.46, 1.0),
    (0.58, 0.52, 0.7, 1.0),
    (0.72, 0.66, 0.42, 1.0),
)
_SHORTEST_WALL_CM = 220.0


def _default_color(actor: Actor, primitive: int) -> Color:
    if not actor.interactable:
        return _SCENERY
    red, green, blue, _ = _INTERACTABLES[zlib.crc32(actor.id.encode()) % len(_INTERACTABLES)]
    targets = {capability.target for capability in actor.capabilities} - {None}
    shade = 0.72 if targets and primitive not in targets else 1.0
    return (red * shade, green * shade, blue * shade, 1.0)


class RenderScene:
    """A visual shape stretches exactly, as a mesh does in the engine, whatever its collision does."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.model_maker = Models()
        self._lay_out()

    def _list_items(self) -> None:
        """In flat lists of plain numbers, which numpy takes in without holding up the window's thread."""
        numbers: dict[Model, int] = {}
        turns: dict[Vec3, int] = {}
        whole: list[int] = []
        real: list[float] = []
        fitted = cache(self.model_maker.fitted)
        for actor in self.world.actors:
            for own, number in enumerate(self.world.numbers(actor.id)):
                geometry = actor.primitives[own].geometry
                for shape in () if geometry.unseen else geometry.visual:
                    model, scale = fitted(shape.kind, shape.size, shape.mesh)
                    turn = turns.setdefault(shape.rotation, len(turns))
                    whole += (number, numbers.setdefault(model, len(numbers)), turn)
                    real += (*scale, *shape.location, *(shape.color or geometry.color or _default_color(actor, own)))
        self.models = list(numbers)
        columns, values = np.array(whole, dtype=np.int64).reshape(-1, 3).T.copy(), np.array(real).reshape(-1, 10)
        self.primitive: Ints = columns[0]
        self.model: Ints = columns[1]
        rotations = np.array([rotation_matrix(turn) for turn in turns]).reshape(-1, 3, 3)[columns[2]]
        self._local = np.concatenate([rotations * values[:, np.newaxis, :3], values[:, 3:6, np.newaxis]], axis=2)
        self.color: Floats = values[:, 6:].copy()

    def _lay_out(self) -> None:
        world = self.world
        self._primitive_count, self._revision = len(world.primitives), world.revision
        self._list_items()
        rows = np.arange(len(self.primitive))
        flags = world.flags_when_present[self.primitive]
        self.is_volume = np.array(
            [each.geometry.unseen and bool(each.geometry.collision) for each in world.primitives], dtype=bool
        )
        """The primitives that are only collision: triggers and invisible walls."""
        self.has_volumes = bool(self.is_volume.any())

        self.matrix: Floats = np.zeros((len(rows), 3, 4))
        self.center: Floats = np.zeros((len(rows), 3))
        self.half_axes: Floats = np.zeros((len(rows), 3, 3))
        """The columns span the turned box around each piece."""
        self.radius: Floats = np.zeros(len(rows))
        self._model_boxes = np.array([(model.center, model.half) for model in self.models]).reshape(-1, 2, 3)
        self._shown: tuple[frozenset[str] | None, np.ndarray] = (None, np.empty(0, dtype=bool))
        self._place(rows)
        self.item_clusters = Clusters(self.center, self.radius[:, np.newaxis])
        self.bounds_clusters = Clusters(world.space.bodies["bounds_center"], world.space.bodies["bounds_extent"])

        thin, middle, long = np.sort(np.linalg.norm(self.half_axes, axis=1), axis=1).T
        self.is_slab = (flags & INTERACTABLE == 0) & (thin <= middle / 3) & (2 * long >= _SHORTEST_WALL_CM)
        """Walls, floors and ceilings."""
        of_a_wall = np.isin(self.primitive, self.primitive[self.is_slab])
        self.casts_shadow = ~of_a_wall & (self.color[:, 3] > 0.6)
        # A wall is often several boxes, whose edges would show as seams.
        self.style: Floats = np.column_stack([flags & PLACEHOLDER != 0, of_a_wall, np.zeros((len(rows), 2))])
        self.grid_height = self._grid_height()

    def _grid_height(self) -> float:
        player = self.world.scene.player
        feet = pawn_center(player, player.pose)[2] - PAWN_HALF_HEIGHT_CM
        zero_is_a_floor = feet > -50 and (self.center[:, 2] - self.radius).min(initial=np.inf) < 250
        return 0.0 if zero_is_a_floor or abs(feet) <= 50 else feet

    def follow_world(self) -> None:
        if self._revision == self.world.revision:
            return
        if self._primitive_count != len(self.world.primitives):
            self._lay_out()
        for moved in self.world.moved_since(self._revision):
            rows, bodies = self.items_of(moved), self.world.space.bodies[moved.start : moved.stop]
            self._place(rows)
            self.item_clusters.cover(rows, self.center[rows], self.radius[rows, np.newaxis])
            numbers = np.arange(moved.start, moved.stop)
            self.bounds_clusters.cover(numbers, bodies["bounds_center"], bodies["bounds_extent"])
        self._revision = self.world.revision

    def _place(self, rows: Ints) -> None:
        frames = self.world.frames.placed[self.primitive[rows]]
        matrix = (frames["rotation"] * frames["scale"][:, np.newaxis, :]) @ self._local[rows]
        matrix[:, :, 3] += frames["location"]
        boxes = self._model_boxes[self.model[rows]]
        self.matrix[rows] = matrix
        self.center[rows] = matrix[:, :, 3] + np.einsum("nij,nj->ni", matrix[:, :, :3], boxes[:, 0])
        self.half_axes[rows] = matrix[:, :, :3] * boxes[:, 1, np.newaxis, :]
        self.radius[rows] = np.linalg.norm(np.abs(self.half_axes[rows]).sum(axis=2), axis=1)

    def are_shown(self, primitives: Ints, hidden_actors: frozenset[str]) -> np.ndarray:
        if hidden_actors is not self._shown[0]:
            hidden = [self.world.actor_numbers[actor] for actor in hidden_actors]
            self._shown = (hidden_actors, ~np.isin(self.world.space.bodies["owner"], hidden))
        return np.asarray(self._shown[1][primitives] & self.world.present[primitives])

    def items_of(self, primitives: range) -> Ints:
        return np.arange(*np.searchsorted(self.primitive, (primitives.start, primitives.stop)))

    def items_on_ray(self, among: Ints, origin: Vec3, direction: Vec3, length: float) -> list[tuple[float, int]]:
        """The distance to each piece that the ray meets, and its row, nearest first."""
        offsets = self.center[among] - origin
        nearest = np.clip(offsets @ direction, 0, length)[:, np.newaxis] * direction
        near = among[np.linalg.norm(offsets - nearest, axis=1) <= self.radius[among]]
        # The nudge keeps a piece that is scaled flat invertible.
        inverses = np.linalg.pinv(self.matrix[near, :, :3] + np.eye(3) * 1e-7)
        hits = []
        for row, inverse in zip(near.tolist(), inverses, strict=True):
            start, heading = as_vec3(inverse @ (origin - self.matrix[row, :, 3])), as_vec3(inverse @ direction)
            model = self.models[self.model[row]]
            reach = ray_triangles(model.tables, 0, start, heading, length, not model.regular)
            if reach != MISS and reach <= length:
                hits.append((reach, row))
        return sorted(hits)
