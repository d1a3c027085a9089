"""What the audit of one actor rests on: the actors around it, and the floor there that the player can come to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

import numpy as np

from aimscope.analysis.audit.digests import DIGEST_BYTES, digest_of
from aimscope.analysis.audit.tables import AuditTables
from aimscope.game.routes.locks import is_locked
from aimscope.game.routes.routes import Routes
from aimscope.game.routes.targets import feet_margins, rounded_feet
from aimscope.geometry.transforms import Floats, Ints

_LEAST_BEYOND_THE_REACH_CM = 200.0
"""A player at the end of the reach may still walk on for a better look."""
_SPARE_CM = 50.0
"""For the way from the camera to the pawn's own eyes, and for a trace's own width."""
_GROUP_CM = 1000.0
"""Actors within a cube of this side are looked up together."""


def _gaps(low: Floats, high: Floats, other_low: Floats, other_high: Floats) -> Floats:
    """Returns the distances between boxes, which broadcast against each other along all but the last axis."""
    apart = np.maximum(np.maximum(other_low - high, low - other_high), 0.0)
    return np.asarray(np.sqrt(np.einsum("...i,...i", apart, apart)))


def actor_boxes(routes: Routes, tables: AuditTables) -> tuple[Floats, Floats]:
    """Returns, by slot, the low and the high corner of all that each actor has, wherever a door may carry it."""
    world = routes.world
    count = len(world.primitives)
    bodies = world.space.bodies[:count]
    collision = world.space.nodes[bodies["leaf"]]
    visual = tables.seen.nodes[tables.seen.bodies["leaf"][:count]]
    lows = np.minimum.reduce([collision[:, :3], visual[:, :3], bodies["bounds_center"] - bodies["bounds_extent"]])
    highs = np.maximum.reduce([collision[:, 3:], visual[:, 3:], bodies["bounds_center"] + bodies["bounds_extent"]])
    for slots, (sweep_low, sweep_high) in zip(routes.doors.slots, routes.doors.sweeps, strict=True):
        lows[slots] = np.minimum(lows[slots], sweep_low)
        highs[slots] = np.maximum(highs[slots], sweep_high)

    has_primitives = np.bincount(bodies["owner"], minlength=len(world.actors))[:, np.newaxis] > 0
    pivots = world.frames.owner_placed["location"][: len(world.actors)]
    low = np.where(has_primitives, np.inf, pivots)
    high = np.where(has_primitives, -np.inf, pivots)
    np.minimum.at(low, bodies["owner"], lows)
    np.maximum.at(high, bodies["owner"], highs)
    return low, high


def _mixed(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Returns for each row of some columns of integers one 64-bit hash."""
    mixed = np.zeros(1, np.uint64)
    for column in columns:
        mixed = (mixed ^ column.astype(np.int64).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed


class Neighbourhoods:
    """The digests of the actors' neighbourhoods in a World that has not been edited. `of_actors` has their own."""

    def __init__(self, routes: Routes, tables: AuditTables, of_actors: Sequence[bytes]) -> None:
        self._routes = routes
        world = routes.world
        self._world = world
        self.low, self.high = actor_boxes(routes, tables)
        radius = routes.aimer.radius
        self.margin = radius + max(radius, _LEAST_BEYOND_THE_REACH_CM) + _SPARE_CM
        """How far from an actor the audit looks: the player stands at the end of the reach, and gathers all around."""

        streamed = world.scene.level.streamed if world.scene.level else {}
        own = list(of_actors)
        for actor_id, parts in streamed.items():
            if actor_id in world.actor_slots:
                own[world.actor_slots[actor_id]] = digest_of((own[world.actor_slots[actor_id]], parts))
        placed = world.frames.owner_placed[: len(own)]
        frames = np.hstack([placed["location"], placed["rotation"].reshape(-1, 9), placed["scale"]])
        contents = np.frombuffer(b"".join(own), np.uint8).reshape(-1, DIGEST_BYTES)
        self._rows = np.hstack([contents, (frames + 0.0).view(np.uint8)])
        """By slot, the bytes of each actor's content and of its place in the world."""

        scene = world.scene
        has_locks = any(is_locked(world, door.primitive_ref) for door in routes.doors.all)
        of_the_routes = (routes.are_all_known, bool(routes.unread_starts), bool(len(routes.graph.starts)))
        of_the_player = (scene.player.pawn, scene.player.base_eye_height_cm, str(routes.aimer.terrain.plane))
        of_the_scene = (scene.features, scene.gaps, scene.level and (scene.level.game,), bool(scene.project), has_locks)
        self._shared = digest_of((routes.aimer.settings, of_the_routes, of_the_player, of_the_scene))
        """What holds all over the level."""

    def own_bytes(self, actor_id: str) -> bytes:
        """Returns bytes that are equal for two actors only if they have the same content and the same place."""
        return bytes(self._rows[self._world.actor_slots[actor_id]])

    def _groups(self, slots: Ints) -> Iterator[Ints]:
        """Yields the slots of some actors in groups that lie close together."""
        cubes = (self.low[slots] // _GROUP_CM).tolist()
        groups = defaultdict(list)
        for slot, cube in zip(slots.tolist(), cubes, strict=True):
            groups[tuple(cube)].append(slot)
        return map(np.array, groups.values())

    def actors_near(self, low: Floats, high: Floats, margin: float) -> Ints:
        """Returns the slots of the actors that come within `margin` of a box, ascending."""
        return np.flatnonzero(_gaps(low, high, self.low, self.high) <= margin)

    def _floor_in(self, low: Floats, high: Floats, labels: np.ndarray | None) -> tuple[Floats, np.ndarray]:
        """Returns the feet of the reached nodes in a box, and a hash of each, in the order of the hashes."""
        indices = self._routes.access.reached_in(low, high)
        nodes = self._routes.graph.nodes[indices]
        columns = [*rounded_feet(nodes["feet"]).T, *rounded_feet(nodes["touch"]).T, nodes["can_stand"]]
        if labels is not None:
            columns.append(labels[indices])
        hashes = _mixed(columns)
        order = hashes.argsort()
        return nodes["feet"][order], hashes[order]

    def digests(
        self, actor_ids: Iterable[str], wider: float = 0.0, labels: np.ndarray | None = None
    ) -> dict[str, bytes]:
        """Returns, by id, a digest of each actor's neighbourhood, with the floor that has been reached so far.

        The neighbourhood reaches `wider` centimetres farther than usual. `labels` has an integer for each node of the
        routes, which then counts too.
        """
        world = self._world
        slots = np.array([world.actor_slots[actor_id] for actor_id in actor_ids], np.int64)
        below, above = feet_margins(world.scene.player.pawn, self._routes.aimer.radius + wider)
        margin = self.margin + wider
        found = {}
        for group in self._groups(slots):
            low = self.low[group]
            high = self.high[group]
            around = self.actors_near(low.min(axis=0), high.max(axis=0), margin)
            rows = self._rows[around]
            is_near = _gaps(low[:, np.newaxis], high[:, np.newaxis], self.low[around], self.high[around]) <= margin

            feet, hashes = self._floor_in(low.min(axis=0) - below, high.max(axis=0) + above, labels)
            is_under = np.ones((len(group), len(feet)), bool)
            for axis in range(3):
                along = np.ascontiguousarray(feet[:, axis])
                is_under &= along >= (low - below)[:, axis, np.newaxis]
                is_under &= along <= (high + above)[:, axis, np.newaxis]

            for index, slot in enumerate(group.tolist()):
                digest = blake2b(self._shared, digest_size=DIGEST_BYTES)
                digest.update(self._rows[slot])
                digest.update(rows[is_near[index]])
                digest.update(hashes[is_under[index]])
                found[world.actors[slot].id] = digest.digest()
        return found
