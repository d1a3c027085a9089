"""The focus map: who would get the focus if the player turned to each pixel of the view."""

import math
import threading
from typing import Any

import numpy as np

from aimscope.game.explain.overlay.focus_map import NOBODY, SWALLOWED, FocusMap
from aimscope.game.gameplay.capability_selection import focus_slot
from aimscope.game.targeting.scores import Parameters, ResolveContext
from aimscope.game.targeting.sweeps import BLOCK, RayGrid, sweep_rows
from aimscope.geometry.transforms import ZERO, Pose, along, as_vec3, axes, look_at
from aimscope.progress import Progress, no_progress, parallel_map
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World

MAP_SIZE = (320, 180)
"""The usual width and height of a map, in cells."""
_NO_SLOT = -1


def ray_grid(view: Pose, fov_degrees: float, size: tuple[int, int], aspect: float | None = None) -> RayGrid:
    """Returns the grid of rays through a view that is `fov_degrees` wide and has `size` cells (width, height).

    `aspect` is the view's height over its width. Without it, the cells are square.
    """
    width, height = size
    forward, right, up = axes(view.rotation)
    half_width = math.tan(math.radians(fov_degrees) / 2)
    half_height = half_width * (aspect or height / width)
    top_left = along(along(forward, right, -half_width), up, half_height)
    cell_across = along(ZERO, right, 2 * half_width / width)
    cell_down = along(ZERO, up, -2 * half_height / height)
    return RayGrid(as_vec3(view.location), top_left, cell_across, cell_down)


def view_along_cell(grid: RayGrid, x: int, y: int) -> Pose:
    """Returns the pose of the grid's camera when it is turned to the middle of a cell, counted from the top left."""
    direction = along(along(grid.corner, grid.across, x + 0.5), grid.down, y + 0.5)
    return Pose(grid.eye, look_at(ZERO, direction))


def _slots_picked(picks: np.ndarray) -> list[int]:
    """Returns each slot that occurs among the picks once, in ascending order."""
    # Cells come in long runs, so the few where a run starts name every pick.
    flat = picks.ravel()
    starts_a_run = flat[1:] != flat[:-1]
    slots = {int(flat[0]), *np.unique(flat[1:][starts_a_run]).tolist()}
    return sorted(slots - {_NO_SLOT})


def _map_of_picks(world: World, picks: np.ndarray, hits: np.ndarray) -> FocusMap:
    """Returns the focus map for a grid of picked slots, by finding the primitive that answers for each pick."""
    picked = _slots_picked(picks)
    focused = [focus_slot(world, slot) for slot in picked]
    target_slots = sorted(set(focused) - {_NO_SLOT})
    # One entry more than the slots need: a pick of _NO_SLOT takes the last.
    cell_of_pick = np.full(max(picked, default=0) + 2, NOBODY, np.int32)
    cell_of_pick[picked] = [SWALLOWED if slot == _NO_SLOT else target_slots.index(slot) for slot in focused]
    targets = tuple(world.primitive_ref(slot) for slot in target_slots)
    return FocusMap(targets, cell_of_pick.take(picks), hits)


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
    """Returns what would get the focus if the player turned to each cell of a view, with no incumbent.

    `size` is the width and the height in cells, and `aspect` is as for `ray_grid`. `cores` limits the threads.
    """
    width, height = size
    parameters = Parameters.of(settings)
    grid = ray_grid(view, world.scene.player.fov_degrees, size, aspect)
    picks = np.empty((height, width), np.int32)
    hits = np.empty((height, width), np.int8)
    per_thread = threading.local()

    def sweep(top_row: int) -> None:
        if not hasattr(per_thread, "contexts"):
            per_thread.contexts = ResolveContext.of(world), ResolveContext.of(world), ResolveContext.of(world)
        sweep_rows(per_thread.contexts, grid, top_row, parameters, picks, hits)

    parallel_map(sweep, range(0, height, BLOCK), progress, cores)
    return _map_of_picks(world, picks, hits)


def map_json(focus_map: FocusMap) -> dict[str, Any]:
    """Returns a focus map as `map --json` prints it, with -1 for each cell where nothing gets the focus.

    These keys are a promise to outside scripts.
    """
    return {
        "size": list(focus_map.size),
        "targets": [str(target) for target in focus_map.targets],
        "cells": np.maximum(focus_map.cells, NOBODY).tolist(),
    }
