"""The parameters of one frame, and which draw items it takes from the render scene."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from aimscope.gameplay.state import Prompt, State
from aimscope.geometry.transforms import ZERO, Ints, Vec3, along, between
from aimscope.overlay.focus_map import FocusMap
from aimscope.overlay.looks import NEWEST_LOOK
from aimscope.overlay.marks import Box, Layers, Overlay
from aimscope_app.render.camera import Camera
from aimscope_app.render.render_scene import RenderScene

_CLEARANCE_CM = 4.0
_GROUPS_AT_A_TIME = 4
_SMALLEST_PIXELS = 0.75
_GHOSTED_WITHIN_CM = 600.0
"""In a level, only a wall this near the player gives way to the observer."""


@dataclass(frozen=True)
class FrameParams:
    """Everything that decides one picture: the scene, the moment, the camera and the layers."""

    render_scene: RenderScene
    state: State
    prompt: Prompt | None
    camera: Camera
    observer: bool
    layers: Layers
    pixel_ratio: float = 1.0
    hidden: frozenset[str] = frozenset()
    """Actors left out of the picture. They stay in the game."""
    selection: tuple[int, ...] = ()
    caption: str = ""
    on_top: Overlay | None = None
    """Drawn over everything, as a gizmo is."""
    on_the_floor: Overlay | None = None
    """Drawn among the solids, as the reach map is."""
    draw_distance_cm: float = math.inf
    """Draw items farther from the camera are left out, unless they are within the player's reach."""
    focus_map: FocusMap | None = None
    in_the_window: bool = False
    """Then the prompt may move out of the way. In a picture it stays put, so that approved ones keep passing."""
    look: int = NEWEST_LOOK
    badge: Box | Literal["drawn"] | None = "drawn"
    """The mark of settings that are not today's. A check's picture has none, and at most keeps a box free for one."""

    def shows(self, primitives: Ints) -> np.ndarray:
        return self.render_scene.are_shown(primitives, self.hidden)

    def _ranges(self) -> tuple[tuple[Vec3, float], ...]:
        return (
            (self.camera.pose.location, self.draw_distance_cm),
            (self.state.view.location, self.state.settings.radius_cm),
        )

    def _in_range(self, rows: Ints) -> np.ndarray:
        centers, radii = self.render_scene.center[rows], self.render_scene.radius[rows]
        near = [np.linalg.norm(centers - point, axis=1) <= radii + distance for point, distance in self._ranges()]
        return np.asarray(near[0] | near[1])

    def _are_seen(self, rows: Ints) -> np.ndarray:
        render_scene, camera = self.render_scene, self.camera
        seen = camera.sees(render_scene.center[rows], render_scene.radius[rows])
        if render_scene.is_in_a_project:
            seen &= render_scene.pixel_radii(rows, camera.pose.location, camera.focal_pixels) >= _SMALLEST_PIXELS
        return seen

    def are_in_view(self, rows: Ints) -> np.ndarray:
        return np.asarray(self._are_seen(rows) & self._in_range(rows))

    def _in_view(self, groups: Ints) -> tuple[Ints, np.ndarray]:
        """Those groups' items that are in view, and which of them are in range."""
        rows = self.render_scene.item_clusters.members(groups)
        rows = rows[self.shows(self.render_scene.primitive[rows]) & self._are_seen(rows)]
        return rows, self._in_range(rows)

    @cached_property
    def _culled(self) -> tuple[Ints, bool]:
        self.render_scene.follow_world()
        clusters = self.render_scene.item_clusters
        seen = self.camera.sees(*clusters.spheres())
        near = np.logical_or(*(clusters.within(point, distance) for point, distance in self._ranges()))
        rows, in_range = self._in_view(np.flatnonzero(seen & near))
        far = np.flatnonzero(seen & ~near)
        # In a level, far things may all be too small to see. Finding that out would cost more than the frame.
        if self.render_scene.is_in_a_project:
            return rows[in_range], bool(len(far) or not in_range.all())
        leaves_out = not in_range.all() or any(
            len(self._in_view(far[first : first + _GROUPS_AT_A_TIME])[0])
            for first in range(0, len(far), _GROUPS_AT_A_TIME)
        )
        return rows[in_range], leaves_out

    @property
    def leaves_something_out(self) -> bool:
        """Whether the draw distance drops a draw item that is in view."""
        return self._culled[1]

    def solid_and_ghosted(self) -> tuple[Ints, Ints]:
        """The draw items in view. The ghosted ones would hide the action from the observer."""
        render_scene, rows = self.render_scene, self._culled[0]
        if not self.observer:
            return rows, rows[:0]
        ghosted = np.isin(
            render_scene.instance[rows], render_scene.instance[[*self._slabs_between(rows), *self._in_the_way(rows)]]
        )
        return rows[~ghosted], rows[ghosted]

    def _slabs_between(self, rows: Ints) -> list[int]:
        """Walls and ceilings that have the observer on one side and the player on the other."""
        render_scene = self.render_scene
        slabs = rows[render_scene.is_slab[rows]]
        if render_scene.is_in_a_project:
            gaps = (
                np.linalg.norm(render_scene.center[slabs] - self.state.view.location, axis=1)
                - render_scene.radius[slabs]
            )
            slabs = slabs[gaps < _GHOSTED_WITHIN_CM]
        spans = render_scene.half_axes(slabs).transpose(0, 2, 1)
        widest = np.take_along_axis(spans, np.linalg.norm(spans, axis=2).argsort(axis=1)[:, 1:, np.newaxis], axis=1)
        normals = np.cross(widest[:, 0], widest[:, 1])
        observer, player = (
            np.einsum("ij,ij->i", normals, location - render_scene.center[slabs])
            for location in (self.camera.pose.location, self.state.view.location)
        )
        return list(slabs[observer * player < 0])

    def _in_the_way(self, rows: Ints) -> list[int]:
        """Whatever stands on a line from the observer to the eye or to the pick, and is not itself in the running."""
        render_scene, decision, origin = self.render_scene, self.state.decision, self.camera.pose.location
        passed = [each for each in decision.trace.candidates if each.passed] if decision else []
        subjects = [render_scene.world.actor_numbers[each.actor] for each in passed]
        others = rows[~np.isin(render_scene.world.space.bodies["owner"][render_scene.primitive[rows]], subjects)]
        pick = decision.trace.pick if decision else None
        found = []
        for point in (self.state.view.location, *([pick.score.point] if pick else [])):
            length = math.dist(origin, point)
            if length > _CLEARANCE_CM:
                direction = along(ZERO, between(origin, point), 1 / length)
                found += [
                    row for _, row in render_scene.items_on_ray(others, origin, direction, length - _CLEARANCE_CM)
                ]
        return found

    def surface_at(self, x: float, y: float) -> Vec3:
        """Where something dropped on that pixel lands: on what is seen there, else on the grid, else just ahead."""
        origin, direction = self.camera.pose.location, self.camera.direction_at(x, y)
        hits = self.render_scene.items_on_ray(self.solid_and_ghosted()[0], origin, direction, 1e9)
        to_grid = (self.render_scene.grid_height - origin[2]) / direction[2] if direction[2] else -1.0
        return along(origin, direction, hits[0][0] if hits else to_grid if 0 < to_grid < 1500 else 150.0)

    def primitive_at(self, x: float, y: float) -> int | None:
        """What a click on that pixel means. It passes through ghosts."""
        direction = self.camera.direction_at(x, y)
        hits = self.render_scene.items_on_ray(self.solid_and_ghosted()[0], self.camera.pose.location, direction, 1e9)
        return int(self.render_scene.primitive[hits[0][1]]) if hits else None
