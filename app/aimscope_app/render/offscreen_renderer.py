"""Pictures without a window, through the window's own renderer."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from aimscope.analysis.focus_map import map_focus
from aimscope.checks.steps import PICTURE_SIZE, Screenshot
from aimscope.game.explain.overlay.focus_map import FocusMap
from aimscope.game.explain.overlay.marks import Layers, Overlay
from aimscope.game.gameplay.simulation import Simulation
from aimscope.game.gameplay.state import State
from aimscope.geometry.transforms import Pose, as_vec3
from aimscope.scene.settings import Settings
from aimscope.scene.world.world import World
from aimscope_app.render.camera import OBSERVER_FOV_DEGREES, Camera, following_camera, framing
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.material_table import read_colors
from aimscope_app.render.offscreen_context import offscreen_context
from aimscope_app.render.render_scene import RenderScene

if TYPE_CHECKING:
    from collections.abc import Callable

    from aimscope.game.routes.reach_map import Reach

_LEGS_IN_VIEW = 60
_REACH_PITCH = -58.0
_REACH_YAW_FROM_PLAYER = 30.0
_SMALLEST_REACH_RADIUS_CM = 150.0


class OffscreenRenderer:
    """The Painter that draws with OpenGL. It starts that at the first picture, so checks without one never need it."""

    def __init__(self) -> None:
        self._render_scene: RenderScene | None = None

    def on(self, render_scene: RenderScene) -> "OffscreenRenderer":
        """Adopts an existing render scene, which spares building one for the same World, and returns itself."""
        self._render_scene = render_scene
        return self

    def __call__(
        self, simulation: Simulation, screenshot: Screenshot, marked: tuple[int, ...] = (), marks: Overlay | None = None
    ) -> Image.Image:
        """Returns a screenshot of the simulation as it stands, with the slots `marked` outlined and `marks` drawn."""
        state = simulation.state
        is_observer = screenshot.camera == "observer"
        focus_map = None
        if is_observer:
            camera = following_camera(state.view, state.settings.radius_cm, *screenshot.size)
        else:
            camera = Camera(state.view, simulation.scene.player.fov_degrees, *screenshot.size)
            if screenshot.layers.focus_map:
                focus_map = map_focus(simulation.world, state.view, state.settings, screenshot.size)
        frame = FrameParams(
            render_scene=self._colored(simulation, screenshot.layers),
            state=state,
            prompt=simulation.prompt,
            camera=camera,
            observer=is_observer,
            layers=screenshot.layers,
            selection=marked,
            on_the_floor=marks,
            focus_map=focus_map,
            shows_badge=screenshot.shows_badge,
        )
        return _draw(frame)

    def of_map(
        self, simulation: Simulation, view: Pose, settings: Settings, focus_map: FocusMap, pixel_ratio: float = 1.0
    ) -> Image.Image:
        """Returns a picture of the scene from `view` with a focus map over it, one pixel to a cell."""
        frame = FrameParams(
            render_scene=self._render_scene_of(simulation),
            state=State(view, settings),
            prompt=None,
            camera=Camera(view, simulation.scene.player.fov_degrees, *focus_map.size),
            observer=False,
            layers=Layers(draw=0),
            pixel_ratio=pixel_ratio,
            focus_map=focus_map,
        )
        return _draw(frame)

    def through(
        self,
        camera: Camera,
        simulation: Simulation,
        layers: Layers,
        marked: tuple[int, ...] = (),
        marks: Overlay | None = None,
        pixel_ratio: float = 1.0,
        *,
        is_observer: bool = False,
        is_bare: bool = False,
    ) -> Image.Image:
        """Returns a picture through any camera, with the slots `marked` outlined and `marks` drawn."""
        frame = FrameParams(
            render_scene=self._colored(simulation, layers),
            state=simulation.state,
            prompt=None if is_observer else simulation.prompt,
            camera=camera,
            observer=is_observer,
            layers=layers,
            pixel_ratio=pixel_ratio,
            selection=marked,
            on_the_floor=marks,
            is_bare=is_bare,
            shows_badge=False,
        )
        return _draw(frame)

    def _colored(self, simulation: Simulation, layers: Layers) -> RenderScene:
        """Returns the render scene of a simulation, with its materials' colours read if the layers ask for them."""
        render_scene = self._render_scene_of(simulation)
        if layers.materials and (project := simulation.scene.project):
            render_scene.follow_world()
            read_for = (project, project.mesh_revision)
            render_scene.materials.set_colors(read_colors(project, render_scene.materials.unread(project)), read_for)
        return render_scene

    def of_reach(self, simulation: Simulation, reach: "Reach") -> Image.Image:
        """Returns a picture of a reach map from above and behind.

        It changes the simulation: the doors are set as the route needs them, and the pawn is put at its end.
        """
        from aimscope.game.explain.overlay.reach_map import reach_overlay

        for door in reach.doors:
            simulation.set_open(door.primitive_ref.name, door.opens)
        simulation.move(reach.views[0] if reach.views else simulation.state.view)
        simulation.refresh()
        frame = FrameParams(
            render_scene=self._render_scene_of(simulation),
            state=simulation.state,
            prompt=None,
            camera=_camera_over(reach, simulation.world, simulation.state.view),
            observer=True,
            layers=Layers(draw=0),
            selection=tuple(primitive.slot for primitive in simulation.world.primitives_named(reach.name)),
            on_the_floor=reach_overlay(reach),
        )
        return _draw(frame)

    def _render_scene_of(self, simulation: Simulation) -> RenderScene:
        if self._render_scene is None or self._render_scene.world is not simulation.world:
            self._render_scene = RenderScene(simulation.world)
        return self._render_scene


def _camera_over(reach: "Reach", world: World, player: Pose) -> Camera:
    """Returns a camera that sees a reach map's target, its places to stand and the end of its route."""
    primitives = world.primitives_named(reach.name)
    target = world.box_around(primitives) if primitives else [world.pivot(reach.name.actor)]
    route = [leg.feet for leg in reach.route[-_LEGS_IN_VIEW:]]
    points = np.array([*target, *reach.feet, *route])
    center = as_vec3((points.min(axis=0) + points.max(axis=0)) / 2)
    radius = float(np.linalg.norm(np.ptp(points, axis=0))) / 2
    rotation = (_REACH_PITCH, player.rotation[1] + _REACH_YAW_FROM_PLAYER, 0.0)
    camera = Camera(Pose(rotation=rotation), OBSERVER_FOV_DEGREES, *PICTURE_SIZE)
    return camera._replace(pose=framing(center, max(radius, _SMALLEST_REACH_RADIUS_CM), camera))


def _draw(frame: FrameParams) -> Image.Image:
    take = _start_opengl()
    return take(frame)


@cache
def _start_opengl() -> "Callable[[FrameParams], Image.Image]":
    """Starts OpenGL, once, and returns the function that draws a frame into a picture."""
    make_current = offscreen_context()
    make_current()
    from aimscope_app.render.gpu import Framebuffer
    from aimscope_app.render.renderer import Renderer

    renderer = Renderer()
    surface = Framebuffer()

    def take(frame: FrameParams) -> Image.Image:
        size = (frame.camera.width, frame.camera.height)
        make_current()
        surface.bind(*size)
        renderer.draw(frame, surface.id)
        return Image.frombytes("RGBA", size, surface.pixels(), "raw", "RGBA", 0, -1).convert("RGB")

    return take
