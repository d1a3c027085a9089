"""Casts many rays at once. It imports little, so that its compiled code stays in the cache."""

from aimscope.geometry.jit.decorators import Table, compiled
from aimscope.geometry.raycast import raycast
from aimscope.geometry.tables import Space


@compiled
def cast_rays(space: Space, mask: int, rays: Table, bodies: Table, distances: Table) -> None:
    """Writes for each ray the first body with a flag of `mask` that it meets, or -1, and the distance to that.

    A row of `rays` has the origin, the direction and the length.
    """
    for index in range(len(rays)):
        origin = (rays[index, 0], rays[index, 1], rays[index, 2])
        direction = (rays[index, 3], rays[index, 4], rays[index, 5])
        bodies[index], distances[index] = raycast(space, mask, origin, direction, rays[index, 6])
