"""A ray against a mesh of 100,000 triangles, against Embree's own batched call."""

import numba
import numpy as np
from embreex import mesh_construction, rtcore_scene
from measuring import best_seconds, report

from aimscope.geometry.mesh_packing import pack_meshes
from aimscope.geometry.meshes import Mesh
from aimscope.geometry.rays import ray_triangles

RINGS, SIDES, RAYS = 200, 250, 200_000


def lumpy_torus() -> Mesh:
    """Returns a closed mesh of 100,000 triangles, about 200 cm across."""
    ring, side = np.indices((RINGS, SIDES)).reshape(2, -1)
    u, v = 2 * np.pi * ring / RINGS, 2 * np.pi * side / SIDES
    tube = 30 + 4 * np.sin(9 * u) * np.cos(7 * v)
    vertices = np.column_stack(
        [(70 + tube * np.sin(u)) * np.cos(v), (70 + tube * np.sin(u)) * np.sin(v), tube * np.cos(u)]
    )
    a, b, c, d = ((ring + i) % RINGS * SIDES + (side + j) % SIDES for i, j in ((0, 0), (1, 0), (1, 1), (0, 1)))
    return Mesh(vertices, np.concatenate([np.column_stack([a, b, c]), np.column_stack([a, c, d])]))


@numba.njit(_nrt=False)
def cast(tables, origins, directions, reaches):
    """Casts each ray at the first mesh in `tables`, and writes the distance of its hit into `reaches`."""
    for i in range(len(reaches)):
        origin, direction = origins[i], directions[i]
        start, onward = (origin[0], origin[1], origin[2]), (direction[0], direction[1], direction[2])
        reaches[i] = ray_triangles(tables, 0, start, onward, 1e9, True)


def main() -> None:
    """Checks that Embree finds the same hits, and reports the time for one ray against Embree's."""
    mesh, chance = lumpy_torus(), np.random.default_rng(1)
    origins = chance.normal(size=(RAYS, 3))
    origins *= 200 / np.linalg.norm(origins, axis=1, keepdims=True)
    directions = chance.uniform(-1, 1, (RAYS, 3)) * (100, 100, 30) - origins
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)

    tables, reaches, scene = pack_meshes([mesh]), np.empty(RAYS), rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, mesh.vertices.astype(np.float32), mesh.faces.astype(np.int32))
    singles = origins.astype(np.float32), directions.astype(np.float32)
    cast(tables, origins, directions, reaches)
    share = np.mean(np.abs(np.minimum(reaches, 1e6) - np.minimum(scene.run(*singles, query="DISTANCE"), 1e6)) < 0.01)
    print(f"Embree finds the same distance for {share:.2%} of {RAYS:,} rays; {np.mean(reaches < 1e6):.0%} hit.")
    if share < 0.999:
        raise SystemExit("That is too few: it is not doing the same work.")

    seconds = best_seconds(lambda: cast(tables, origins, directions, reaches), lambda: scene.run(*singles))
    ours, theirs = (f"{elapsed / RAYS * 1e9:.0f} ns" for elapsed in seconds)
    report("a ray against 100,000 triangles", ours, f"{theirs}, Embree", seconds[1] / seconds[0], at_least=1 / 3)


if __name__ == "__main__":
    main()
