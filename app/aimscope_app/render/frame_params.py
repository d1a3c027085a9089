"""The parameters of one frame, and which draw items it takes from the render scene."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aimscope.game.explain.overlay.focus_map import FocusMap
from aimscope.game.explain.overlay.marks import Layers, Overlay
from aimscope.game.gameplay.state import Prompt, State
from aimscope.geometry.transforms import ZERO, Ints, Vec3, along, between
from aimscope_app.render.camera import Camera
from aimscope_app.render.render_scene import RenderScene

_CLEARANCE_CM = 4.0
_GROUPS_AT_A_TIME = 4
_SMALLEST_PIXELS = 0.75
_GHOSTED_WITHIN_CM = 600.0
"""In a level, only a wall this near the player gives way to the observer."""
_ENDLESS_CM = 1e9
_FARTHEST_DROP_ON_THE_GRID_CM = 1500.0
_DROP_AHEAD_CM = 150.0


@dataclass(frozen=True)
class FrameParams:
    """Everything that decides one picture: the scene, the moment, the camera and the layers."""

    render_scene: RenderScene
    state: State
    prompt: Prompt | None
    camera: Camera
    observer: bool
    """Whether the camera is the observer's, which sees the pawn, and sees through walls."""
    layers: Layers
    pixel_ratio: float = 1.0
    hidden: frozenset[str] = frozenset()
    """Actors left out of the picture. They stay in the game."""
    selection: tuple[int, ...] = ()
    """The slots of the primitives to outline as selected."""
    caption: str = ""
    on_top: Overlay | None = None
    """Drawn over everything, as a gizmo is."""
    on_the_floor: Overlay | None = None
    """Drawn among the solids, as the reach map is."""
    draw_distance_cm: float = math.inf
    """Draw items farther from the camera are left out, unless they are within the player's reach."""
    focus_map: FocusMap | None = None
    in_the_window: bool = False
    """In the window the prompt may move out of the way. In a picture it stays put, so approved ones keep passing."""
    pointer: tuple[float, float] | None = None
    """Where the mouse is, in device pixels. The labels that have shrunk to dots open there."""
    is_bare: bool = False
    """Whether the crosshair and the marks on what is interactable are left out."""
    shows_badge: bool = True
    """Whether settings that differ from the game's get the badge "Not today's game"."""

    def shows(self, slots: Ints) -> np.ndarray:
        """Returns a mask of the given primitives that are in the world and not hidden."""
        return self.render_scene.are_shown(slots, self.hidden)

    def _ranges(self) -> tuple[tuple[Vec3, float], tuple[Vec3, float]]:
        """Returns the two spheres in which things are drawn: the draw distance, and the player's reach."""
        return (
            (self.camera.pose.location, self.draw_distance_cm),
            (self.state.view.location, self.state.settings.radius_cm),
        )

    def _are_in_range(self, items: Ints) -> np.ndarray:
        centers = self.render_scene.center[items]
        radii = self.render_scene.radius[items]
        near_camera, near_player = (
            np.linalg.norm(centers - point, axis=1) <= radii + distance for point, distance in self._ranges()
        )
        return np.asarray(near_camera | near_player)

    def _are_seen(self, items: Ints) -> np.ndarray:
        """Returns a mask of the items in the camera's field of view, less those of a level that are too small."""
        render_scene = self.render_scene
        camera = self.camera
        seen = camera.sees(render_scene.center[items], render_scene.radius[items])
        if render_scene.is_in_a_project:
            seen &= render_scene.pixel_radii(items, camera.pose.location, camera.focal_pixels) >= _SMALLEST_PIXELS
        return seen

    def are_in_view(self, items: Ints) -> np.ndarray:
        """Returns a mask of the given draw items that the camera may see and that are near enough to be drawn."""
        return np.asarray(self._are_seen(items) & self._are_in_range(items))

    def _seen_items_of(self, groups: Ints) -> Ints:
        """Returns the groups' items that are shown and that the camera may see, at any distance."""
        items = self.render_scene.item_clusters.members(groups)
        return np.asarray(items[self.shows(self.render_scene.primitive[items]) & self._are_seen(items)])

    @cached_property
    def _culled(self) -> tuple[Ints, bool]:
        """Returns the items to draw, and whether the draw distance leaves any out."""
        self.render_scene.follow_world()
        clusters = self.render_scene.item_clusters
        around_camera, around_player = self._ranges()
        seen = self.camera.sees(*clusters.spheres())
        near = clusters.within(*around_camera) | clusters.within(*around_player)
        items = self._seen_items_of(np.flatnonzero(seen & near))
        in_range = self._are_in_range(items)
        leaves_out = not in_range.all() or self._has_seen_items(np.flatnonzero(seen & ~near))
        return items[in_range], leaves_out

    def _has_seen_items(self, groups: Ints) -> bool:
        # In a level, far things may all be too small to see. Finding that out would cost more than the frame.
        if self.render_scene.is_in_a_project:
            return len(groups) > 0
        return any(
            len(self._seen_items_of(groups[first : first + _GROUPS_AT_A_TIME]))
            for first in range(0, len(groups), _GROUPS_AT_A_TIME)
        )

    @property
    def leaves_something_out(self) -> bool:
        """Returns whether the draw distance drops a draw item that is in view."""
        return self._culled[1]

    def solid_and_ghosted(self) -> tuple[Ints, Ints]:
        """Returns the indices of the draw items in view: those to draw solid, and those to draw as faint wire.

        The second would hide the action from the observer. The player's view has none of them.
        """
        items = self._culled[0]
        if not self.observer:
            return items, items[:0]
        instance = self.render_scene.instance
        obstacles = self._slabs_between(items) + self._in_the_way(items)
        ghosted = np.isin(instance[items], instance[obstacles])
        return items[~ghosted], items[ghosted]

    def _slabs_between(self, items: Ints) -> list[int]:
        """Returns the walls and ceilings that have the observer on one side and the player on the other."""
        render_scene = self.render_scene
        eye = self.state.view.location
        slabs = items[render_scene.is_slab[items]]
        if render_scene.is_in_a_project:
            gaps = np.linalg.norm(render_scene.center[slabs] - eye, axis=1) - render_scene.radius[slabs]
            slabs = slabs[gaps < _GHOSTED_WITHIN_CM]
        spans = render_scene.half_axes(slabs).transpose(0, 2, 1)
        shortest_first = np.linalg.norm(spans, axis=2).argsort(axis=1)
        widest = np.take_along_axis(spans, shortest_first[:, 1:, np.newaxis], axis=1)
        normals = np.cross(widest[:, 0], widest[:, 1])
        centers = render_scene.center[slabs]
        normals *= np.sign(np.einsum("ij,ij->i", normals, eye - centers))[:, np.newaxis]
        # What counts is the face towards the player, since the observer may be level with the middle of a roof.
        to_the_face = np.abs(np.einsum("ijk,ik->ij", spans, normals)).sum(axis=1)
        to_the_player = np.einsum("ij,ij->i", normals, eye - centers)
        to_the_observer = np.einsum("ij,ij->i", normals, self.camera.pose.location - centers)
        return list(slabs[to_the_observer < np.where(to_the_player > to_the_face, to_the_face, 0.0)])

    def _in_the_way(self, items: Ints) -> list[int]:
        """Returns the items on a line from the observer to the eye or to the pick, less those of ranked candidates."""
        render_scene = self.render_scene
        world = render_scene.world
        points = [self.state.view.location]
        ranked_actors = []
        if self.state.decision:
            trace = self.state.decision.trace
            ranked_actors = [world.actor_slots[candidate.actor] for candidate in trace.candidates if candidate.passed]
            if trace.pick:
                points.append(trace.pick.score.point)
        owners = world.space.bodies["owner"][render_scene.primitive[items]]
        others = items[~np.isin(owners, ranked_actors)]
        origin = self.camera.pose.location
        found = []
        for point in points:
            length = math.dist(origin, point)
            if length > _CLEARANCE_CM:
                direction = along(ZERO, between(origin, point), 1 / length)
                hits = render_scene.items_on_ray(others, origin, direction, length - _CLEARANCE_CM)
                found += [item for _, item in hits]
        return found

    def _solid_hits(self, direction: Vec3) -> list[tuple[float, int]]:
        solid, _ = self.solid_and_ghosted()
        return self.render_scene.items_on_ray(solid, self.camera.pose.location, direction, _ENDLESS_CM)

    def surface_at(self, x: float, y: float) -> Vec3:
        """Returns the point where something dropped on a pixel lands: on what is seen, else the grid, else ahead."""
        origin = self.camera.pose.location
        direction = self.camera.direction_at(x, y)
        if hits := self._solid_hits(direction):
            distance, _ = hits[0]
            return along(origin, direction, distance)
        if direction[2]:
            to_grid = (self.render_scene.grid_height - origin[2]) / direction[2]
            if 0 < to_grid < _FARTHEST_DROP_ON_THE_GRID_CM:
                return along(origin, direction, to_grid)
        return along(origin, direction, _DROP_AHEAD_CM)

    def primitive_at(self, x: float, y: float) -> int | None:
        """Returns the slot of the primitive that is seen at a pixel, or None. It looks through ghosted ones."""
        hits = self._solid_hits(self.camera.direction_at(x, y))
        if not hits:
            return None
        _, item = hits[0]
        return int(self.render_scene.primitive[item])
