"""Measures how well a prop's collision and its visible surface agree, by rays from all round."""

import math
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from aimscope.analysis.audit.detectors import SEEN
from aimscope.analysis.audit.tables import AuditTables
from aimscope.analysis.props.rays import cast_rays
from aimscope.geometry.overlap import closest_point
from aimscope.geometry.tables import Space
from aimscope.geometry.transforms import Floats, Ints, Pose, as_vec3, axes
from aimscope.scene.actors import Actor
from aimscope.scene.model import Scene
from aimscope.scene.roster import Roster
from aimscope.scene.world.world import World

_ELEVATIONS = (0.0, 15.0, 30.0, 45.0, 60.0)
_BEARINGS = 12
_RAYS_FROM_EACH = 500
_PLASTIC_NUMBER = 1.324717957244746
"""Multiples of its inverse and of that one's square cover a square evenly, and never line up with a prop's slats."""
_MOST_DISTANCES = 150
_BOX_CORNERS = np.array(list(product((0, 1), repeat=3)))


class Coverage(NamedTuple):
    """How well a prop's collision and its visible surface agree."""

    covered: float | None
    """The share of the rays that meet what is visible which also meet collision. None if nothing is visible."""
    excess: float | None
    """The share of the rays that meet collision which meet nothing visible. None if nothing is visible."""
    stands_off_cm: float = 0.0
    """How far the collision that such rays meet is, at most, from all that is visible."""
    barest: tuple[int, ...] = ()
    """The indices of the primitives with a bare surface, by how much of it they have."""
    fattest: tuple[int, ...] = ()
    """The indices of the primitives with excess collision, likewise."""


def _met(space: Space, mask: int, rays: Floats) -> tuple[Ints, Floats]:
    bodies = np.empty(len(rays), np.int64)
    distances = np.empty(len(rays))
    cast_rays(space, mask, rays, bodies, distances)
    return bodies, distances


def _down_to_the_floor(origins: Floats, directions: Floats, length: float) -> Floats:
    """Returns rays as `cast_rays` takes them, each ending after `length` or on the floor, whose height is 0."""
    directions = np.broadcast_to(directions, origins.shape)
    to_the_floor = origins[:, 2] / np.maximum(-directions[:, 2], 1e-12)
    return np.column_stack([origins, directions, np.clip(to_the_floor, 0.0, length)])


def _by_weight(slots: Ints, weights: Floats) -> tuple[int, ...]:
    """Returns the distinct slots, the one with the greatest sum of weights first."""
    sums = np.bincount(slots, weights)
    return tuple(slot for slot in np.argsort(-sums, kind="stable").tolist() if sums[slot] > 0)


class Surface:
    """The collision and the visible surface of one actor, alone over a floor at the height 0."""

    def __init__(self, scene: Scene, actor: Actor) -> None:
        world = World(replace(scene, roster=Roster((actor,))))
        self._solid = world.space
        self._pickable = scene.settings.pickable_flags
        self._seen = AuditTables(world, scene.settings).seen
        slots = world.primitive_slots(actor.id)
        self._drawn = [slot for slot in slots if not actor.primitives[slot].geometry.unseen]
        self._gathered = [slot for slot in slots if world.has_flag(slot, self._pickable)]

    @property
    def has_collision(self) -> bool:
        """Tells whether it has any collision that the game gathers."""
        return bool(self._gathered)

    def _box(self, space: Space, slots: list[int]) -> Floats:
        """Returns the low and the high corner of the box around some bodies, or no rows if there are none."""
        boxes = space.nodes[space.bodies["leaf"][slots]].astype(float)
        return np.array([boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)]) if slots else np.empty((0, 3))

    def box(self) -> Floats:
        """Returns the low and the high corner of the box around what is visible, and around its collision."""
        corners = np.vstack([self._box(self._seen, self._drawn), self._box(self._solid, self._gathered)])
        return np.array([corners.min(axis=0), corners.max(axis=0)]) if len(corners) else np.zeros((2, 3))

    def standing_box(self) -> Floats:
        """Returns the box that rests on the floor: that of what is visible, unless this buries all the collision."""
        seen = self._box(self._seen, self._drawn)
        solid = self._box(self._solid, self._gathered)
        is_buried = len(seen) and len(solid) and solid[1, 2] < seen[0, 2]
        return seen if len(seen) and not is_buried else self.box()

    def _rays_at(self, box: Floats) -> tuple[Floats, Floats]:
        """Returns rays from all round that cover a box, and for each the area that it stands for."""
        corners = box[_BOX_CORNERS, range(3)]
        size = math.dist(*self.box())
        spots = np.outer(np.arange(1, _RAYS_FROM_EACH + 1), [_PLASTIC_NUMBER**-1, _PLASTIC_NUMBER**-2]) % 1
        rays = []
        weights = []
        for (ring, elevation), bearing in product(enumerate(_ELEVATIONS), range(_BEARINGS)):
            yaw = (bearing + (ring + 0.5) / len(_ELEVATIONS)) * 360 / _BEARINGS
            forward, *across = np.array(axes((-elevation, yaw, 0.0)))
            seen_from_there = corners @ np.transpose(across)
            span = np.ptp(seen_from_there, axis=0)
            plane = (seen_from_there.min(axis=0) + spots * span) @ across
            origins = plane + forward * ((corners @ forward).min() - size - 1)
            rays.append(_down_to_the_floor(origins, forward, 3 * size + 2))
            weights.append(np.full(len(spots), span.prod() * math.cos(math.radians(elevation))))
        return np.vstack(rays), np.concatenate(weights)

    def _stands_off_cm(self, points: Floats) -> float:
        """Returns how far the farthest of some points is from all that is visible. It tries a sample of them."""
        sample = map(as_vec3, points[:: len(points) // _MOST_DISTANCES + 1])
        distances = (
            min(math.dist(point, closest_point(self._seen, slot, point, math.inf)) for slot in self._drawn)
            for point in sample
        )
        return max(distances, default=0.0)

    def coverage(self) -> Coverage:
        """Returns how well the collision and the visible surface agree."""
        if not self._drawn:
            return Coverage(None, None)
        rays, weights = self._rays_at(self._box(self._seen, self._drawn))
        seen, _ = _met(self._seen, SEEN, rays)
        if not weights[seen >= 0].sum():
            return Coverage(None, None)
        is_bare = (seen >= 0) & (_met(self._solid, self._pickable, rays)[0] < 0)
        covered = float(1 - weights[is_bare].sum() / weights[seen >= 0].sum())
        coverage = Coverage(covered, 0.0, barest=_by_weight(seen[is_bare], weights[is_bare]))
        if not self._gathered:
            return coverage

        rays, weights = self._rays_at(self._box(self._solid, self._gathered))
        solid, distances = _met(self._solid, self._pickable, rays)
        is_excess = (solid >= 0) & (_met(self._seen, SEEN, rays)[0] < 0)
        if not weights[is_excess].sum():
            return coverage
        hits = rays[is_excess, :3] + rays[is_excess, 3:6] * distances[is_excess, np.newaxis]
        return coverage._replace(
            excess=float(weights[is_excess].sum() / weights[solid >= 0].sum()),
            stands_off_cm=self._stands_off_cm(hits),
            fattest=_by_weight(solid[is_excess], weights[is_excess]),
        )

    def pixels(self, view: Pose, fov_degrees: float, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
        """Returns for each pixel of a picture whether it shows a bare surface, and whether it has excess collision."""
        forward, right, up = np.array(axes(view.rotation))
        pixel = 2 * math.tan(math.radians(fov_degrees) / 2) / width
        rows, columns = np.indices((height, width)).reshape(2, -1, 1) + 0.5
        directions = forward + right * (columns - width / 2) * pixel + up * (height / 2 - rows) * pixel
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        length = math.dist(view.location, self.box().mean(axis=0)) + math.dist(*self.box())
        rays = _down_to_the_floor(np.tile(view.location, (len(directions), 1)), directions, length)
        is_seen = (_met(self._seen, SEEN, rays)[0] >= 0).reshape(height, width)
        is_solid = (_met(self._solid, self._pickable, rays)[0] >= 0).reshape(height, width)
        return is_seen & ~is_solid, is_solid & ~is_seen
