"""The same resolve through PyBullet, and through trimesh with Embree.

Each library answers the geometric questions by its own batched calls. The rules between those are numpy over the whole
batch, with today's settings and no incumbent, and trace sight only for a candidate that would otherwise win.
"""

import numpy as np
import pybullet
import trimesh
from scipy.spatial.transform import Rotation

from aimscope.geometry.growing import concatenated_ranges, starts_of
from aimscope.geometry.meshes import unit_box
from aimscope.geometry.shapes import ShapeKind
from aimscope.scene.world.flags import INTERACTABLE, TARGET_MESH
from aimscope.scene.world.world import World

RADIUS, SHORT_CIRCUIT, MIN_AIM_DOT = 200.0, 60.0, 0.85


def _first_of_each(groups: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Returns the index of the lowest cost in each run of equal `groups`, the first where they tie."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    lowest = np.flatnonzero(costs == np.repeat(np.minimum.reduceat(costs, starts), np.diff(starts, append=len(costs))))
    return lowest[np.diff(groups[lowest], prepend=-1) != 0]


class Peer:
    """The game's resolve on top of another library's geometric queries, which a subclass provides.

    Each primitive of the level must be one shape that blocks sight, and only scenery may be triangles.
    """

    name: str

    def __init__(self, world: World) -> None:
        bodies = world.space.bodies[: len(world.primitives)]
        shapes = world.space.shapes[bodies["first_shape"]]
        self.kind, self.meshes = (
            shapes["kind"],
            [primitive.geometry.collision[0].mesh for primitive in world.primitives],
        )
        self.owner, self.count = bodies["owner"].copy(), len(bodies)
        self.interactable, self.target_mesh = (bodies["flags"] & flag != 0 for flag in (INTERACTABLE, TARGET_MESH))
        self.low, self.high = (bodies["bounds_center"] + side * bodies["bounds_extent"] for side in (-1, 1))
        self.center, self.half, self.turn = shapes["center"], shapes["size"], shapes["world_from_shape"]

    def solid(self, slot: int) -> tuple[np.ndarray, np.ndarray]:
        """Returns a primitive's vertices, measured from its centre along the world's axes, and its faces."""
        mesh = self.meshes[slot]
        vertices = mesh.vertices if mesh else unit_box().vertices * self.half[slot]
        return vertices @ self.turn[slot].T, (mesh or unit_box()).faces

    def gather(self, eyes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Finds the interactable primitives in reach of each eye, sorted by eye and then by slot.

        Returns three arrays with an entry for each pair: the eye's index, the primitive's slot and its closest point.
        """
        raise NotImplementedError

    def hits(self, origins: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns three arrays with an entry for each hit on an interactable primitive: ray, slot and distance."""
        raise NotImplementedError

    def first_hits(self, origins: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Returns the slot of the first primitive on each segment, or -1."""
        raise NotImplementedError

    def from_many_eyes(self, eyes: np.ndarray, forwards: np.ndarray) -> np.ndarray:
        """Returns the slot of the winning primitive for each eye and its direction, or -1."""
        return self._winners(eyes, forwards, *self.gather(eyes))

    def from_one_eye(self, eye: np.ndarray, forwards: np.ndarray) -> np.ndarray:
        """Returns the slot of the winning primitive for each direction from one eye, or -1."""
        _, primitives, closest = self.gather(eye[np.newaxis])
        count = len(forwards)
        pairs = np.repeat(np.arange(count), len(primitives)), np.tile(primitives, count), np.tile(closest, (count, 1))
        return self._winners(np.tile(eye, (count, 1)), forwards, *pairs)

    def _winners(self, eyes, forwards, view, primitive, closest) -> np.ndarray:
        """Returns each view's winning slot, or -1, from the pairs of a view and a primitive that were gathered."""
        winners = np.full(len(eyes), -1)
        if not len(view):
            return winners
        eye, forward = eyes[view], forwards[view]
        with np.errstate(divide="ignore", invalid="ignore"):
            a, b = (self.low[primitive] - eye) / forward, (self.high[primitive] - eye) / forward
        near, far = np.minimum(a, b).T, np.maximum(a, b).T
        enter = np.maximum(np.maximum(near[0], near[1]), np.maximum(near[2], 0))
        rank = (enter <= np.minimum(np.minimum(far[0], far[1]), np.minimum(far[2], RADIUS))).astype(int)
        offset = closest - eye
        distance = np.where(rank, enter, np.sqrt(np.einsum("ij,ij->i", offset, offset)))

        worth_a_ray = np.unique(view[rank == 1])  # In these levels, collision lies within the bounds.
        if len(worth_a_ray):
            rays, met, reach = self.hits(eyes[worth_a_ray], forwards[worth_a_ray])
            keys, wanted = view * self.count + primitive, worth_a_ray[rays] * self.count + met
            rows = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            valid = (keys[rows] == wanted) & (reach <= RADIUS)
            rank[rows[valid]], distance[rows[valid]] = 2, RADIUS
            np.minimum.at(distance, rows[valid], reach[valid])

        aim = np.where(rank, 1.0, np.einsum("ij,ij->i", forward, offset) / np.maximum(distance, 1e-9))
        cost = np.where(rank, distance, -aim) - 1e3 * rank
        standing = _first_of_each(view * self.count + self.owner[primitive], cost - 1e4 * self.target_mesh[primitive])
        left = standing[aim[standing] >= MIN_AIM_DOT]
        while len(left):
            best = left[_first_of_each(view[left], cost[left])]
            towards = np.where(rank[best, None], forward[best], offset[best] / distance[best, None])
            blocker = self.first_hits(eye[best], eye[best] + towards * (distance[best, None] - 0.01))
            seen = (
                (blocker < 0) | (self.owner[blocker] == self.owner[primitive[best]]) | (distance[best] <= SHORT_CIRCUIT)
            )
            winners[view[best[seen]]] = primitive[best[seen]]
            left = left[(winners[view[left]] < 0) & ~np.isin(left, best)]
        return winners


class Bullet(Peer):
    """The peer that asks PyBullet, with a static body for each primitive."""

    name = "PyBullet"
    _INTERACTABLE_GROUP = 4

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._client = client = pybullet.connect(pybullet.DIRECT)
        self._ball = pybullet.createCollisionShape(pybullet.GEOM_SPHERE, radius=0.001, physicsClientId=client)
        for slot, (center, interactable) in enumerate(zip(self.center, self.interactable, strict=True)):
            turn = (0, 0, 0, 1)
            if self.kind[slot] == ShapeKind.BOX:
                form = {"shapeType": pybullet.GEOM_BOX, "halfExtents": self.half[slot]}
                turn = Rotation.from_matrix(self.turn[slot]).as_quat()
            else:
                vertices, faces = self.solid(slot)
                form = {"shapeType": pybullet.GEOM_MESH, "vertices": vertices.tolist()}
                form |= {"indices": faces.ravel().tolist()} if self.kind[slot] == ShapeKind.TRIANGLES else {}
            shape = pybullet.createCollisionShape(**form, physicsClientId=client)
            body = pybullet.createMultiBody(
                0, shape, -1, center, turn, useMaximalCoordinates=True, physicsClientId=client
            )
            if interactable:
                pybullet.setCollisionFilterGroupMask(body, -1, self._INTERACTABLE_GROUP, -1, physicsClientId=client)

    def gather(self, eyes):
        """Returns the eye, slot and closest point of each pair in reach, by PyBullet's overlap and distance queries."""
        rows, wanted, client = [], self.interactable.tolist(), self._client
        for view, eye in enumerate(eyes.tolist()):
            low, high = [value - RADIUS for value in eye], [value + RADIUS for value in eye]
            for body, _ in sorted(pybullet.getOverlappingObjects(low, high, client) or ()):
                if wanted[body] and (
                    points := pybullet.getClosestPoints(
                        -1,
                        body,
                        RADIUS,
                        collisionShapeA=self._ball,
                        collisionShapePositionA=eye,
                        physicsClientId=client,
                    )
                ):
                    rows.append((view, body, *points[0][6]))
        table = np.reshape(rows, (-1, 5))
        return table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2:]

    def _cast(self, origins, ends, **options):
        """Returns the slot that each segment hits, or -1, and the share of its length at which it does."""
        found, most = [], pybullet.MAX_RAY_INTERSECTION_BATCH_SIZE - 1
        for first in range(0, len(origins), most):
            batch = origins[first : first + most].tolist(), ends[first : first + most].tolist()
            found += pybullet.rayTestBatch(*batch, numThreads=0, physicsClientId=self._client, **options)
        return np.array([hit[0] for hit in found]), np.array([hit[2] for hit in found])

    def hits(self, origins, directions):
        """Returns the ray, slot and distance of each interactable hit, asking for one more hit a ray in each batch."""
        found, rays = [], np.arange(len(origins))
        while len(rays):
            ends = origins[rays] + directions[rays] * RADIUS
            met, share = self._cast(
                origins[rays], ends, reportHitNumber=len(found), collisionFilterMask=self._INTERACTABLE_GROUP
            )
            rays = rays[met >= 0]
            found.append((rays, met[met >= 0], share[met >= 0] * RADIUS))
        return tuple(map(np.concatenate, zip(*found, strict=True)))

    def first_hits(self, origins, ends):
        """Returns the slot of the first primitive on each segment, or -1."""
        return self._cast(origins, ends)[0]


class TrimeshEmbree(Peer):
    """The peer that asks trimesh, with the level as one mesh that Embree casts rays at."""

    name = "trimesh with Embree"

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._targets = np.flatnonzero(self.interactable)
        self._everything, self._owner_of_face = self._mesh(np.arange(self.count))
        self._of_targets, self._target_of_face = self._mesh(self._targets)
        self._tree = trimesh.util.bounds_tree(np.stack([self.low, self.high], axis=1)[self._targets])
        self._triangles = np.array(self._of_targets.mesh.triangles)
        self._face_counts = np.bincount(self._target_of_face)[self._targets]

    def _mesh(self, slots: np.ndarray):
        """Returns a ray intersector for the primitives as one mesh, and the slot of each face's primitive."""
        vertices, faces = zip(*map(self.solid, slots), strict=True)
        firsts, counts = starts_of(np.array(list(map(len, vertices)))), list(map(len, faces))
        placed = np.concatenate([own + center for own, center in zip(vertices, self.center[slots], strict=True)])
        mesh = trimesh.Trimesh(placed, np.concatenate(faces) + firsts.repeat(counts)[:, None], process=False)
        return trimesh.ray.ray_pyembree.RayMeshIntersector(mesh, scale_to_box=False), slots.repeat(counts)

    def gather(self, eyes):
        """Returns the eye, slot and closest point of each pair in reach, by an R-tree and then the triangles."""
        near, counts = self._tree.intersection_v(eyes - RADIUS, eyes + RADIUS)
        view = np.repeat(np.arange(len(eyes)), counts.astype(int))
        near = near[np.lexsort((near, view))]
        sizes = self._face_counts[near]
        faces = concatenated_ranges(starts_of(self._face_counts)[near], sizes)
        eye_of_face = eyes[view].repeat(sizes, axis=0)
        points = trimesh.triangles.closest_point(self._triangles[faces], eye_of_face)
        gaps = np.linalg.norm(points - eye_of_face, axis=1)
        best = _first_of_each(np.arange(len(near)).repeat(sizes), gaps)
        inside = gaps[best] <= RADIUS
        return view[inside], self._targets[near[inside]], points[best[inside]]

    def hits(self, origins, directions):
        """Returns the ray, slot and distance of each hit on an interactable primitive."""
        points, rays, faces = self._of_targets.intersects_location(origins, directions, multiple_hits=True)
        return rays, self._target_of_face[faces], np.linalg.norm(points - origins[rays], axis=1)

    def first_hits(self, origins, ends):
        """Returns the slot of the first primitive on each segment, or -1."""
        faces, mesh = self._everything.intersects_first(origins, ends - origins), self._everything.mesh
        corners = mesh.vertices.view(np.ndarray)[mesh.faces.view(np.ndarray)[faces]]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        start, end = (np.einsum("ij,ij->i", normals, points - corners[:, 0]) for points in (origins, ends))
        return np.where((faces >= 0) & (start * end < 0), self._owner_of_face[faces], -1)
