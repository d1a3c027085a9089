"""The focus map: who would get the focus if the player turned to each pixel of the view."""

import math
import threading
from typing import Any

import numpy as np

from aimscope.gameplay.capability_selection import focus_number
from aimscope.geometry.transforms import ZERO, Pose, along, as_vec3, axes, look_at
from aimscope.overlay.focus_map import NOBODY, SWALLOWED, FocusMap
from aimscope.progress import Progress, no_progress, parallel_map
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World
from aimscope.search.sweeps import BLOCK, RayGrid, sweep_rows
from aimscope.targeting.scores import Parameters, ResolveContext

MAP_SIZE = (320, 180)


def ray_grid(view: Pose, fov_degrees: float, size: tuple[int, int], aspect: float | None = None) -> RayGrid:
    """The rays through the cells of a view.

    `aspect` is the view's height over its width, where the cells are not square.
    """
    forward, right, up = axes(view.rotation)
    across = math.tan(math.radians(fov_degrees) / 2)
    upward = across * (aspect or size[1] / size[0])
    corner = along(along(forward, right, -across), up, upward)
    return RayGrid(
        as_vec3(view.location), corner, along(ZERO, right, 2 * across / size[0]), along(ZERO, up, -2 * upward / size[1])
    )


def view_along_cell(grid: RayGrid, x: int, y: int) -> Pose:
    """The camera turned to the middle of one cell."""
    return Pose(grid.eye, look_at(ZERO, along(along(grid.corner, grid.across, x + 0.5), grid.down, y + 0.5)))


def map_focus(
    world: World,
    view: Pose,
    settings: Settings,
    size: tuple[int, int] = MAP_SIZE,
    *,
    aspect: float | None = None,
    cores: int | None = None,
    progress: Progress = no_progress,
) -> FocusMap:
    """The focus map of a view, with no incumbent. `size` is in cells."""
    (width, height), parameters = size, Parameters.of(settings)
    grid = ray_grid(view, world.scene.player.fov_degrees, size, aspect)
    picks, hits = np.empty((height, width), np.int32), np.empty((height, width), np.int8)
    own = threading.local()

    def sweep(top: int) -> None:
        if not hasattr(own, "contexts"):
            own.contexts = ResolveContext.of(world), ResolveContext.of(world), ResolveContext.of(world)
        sweep_rows(own.contexts, grid, top, parameters, picks, hits)

    parallel_map(sweep, range(0, height, BLOCK), progress, cores)

    # Cells come in long runs, so the few where a run starts name every pick.
    flat = picks.ravel()
    picked = sorted({int(flat[0]), *np.unique(flat[1:][flat[1:] != flat[:-1]]).tolist()} - {-1})
    focus = [focus_number(world, number) for number in picked]
    targets = sorted(set(focus) - {-1})
    codes = np.full(max(picked, default=0) + 2, NOBODY, np.int32)
    codes[picked] = [SWALLOWED if number < 0 else targets.index(number) for number in focus]
    return FocusMap(tuple(map(world.part, targets)), codes.take(picks), hits)


def map_json(focus_map: FocusMap) -> dict[str, Any]:
    """A focus map as `map --json` prints it. These keys are a promise to outside scripts."""
    return {
        "size": list(focus_map.size),
        "targets": [str(part) for part in focus_map.targets],
        "cells": np.maximum(focus_map.cells, NOBODY).tolist(),
    }
