"""Pictures without a window, through the window's own renderer."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from aimscope.analysis.focus_map import map_focus
from aimscope.checks.steps import PICTURE_SIZE, Screenshot
from aimscope.gameplay.simulation import Simulation
from aimscope.gameplay.state import State
from aimscope.geometry.transforms import Pose, as_vec3
from aimscope.overlay.focus_map import FocusMap
from aimscope.overlay.marks import Layers
from aimscope.scene.settings import Settings
from aimscope_app.render.camera import OBSERVER_FOV_DEGREES, Camera, following_camera, framing
from aimscope_app.render.frame_params import FrameParams
from aimscope_app.render.offscreen_context import offscreen_context
from aimscope_app.render.render_scene import RenderScene

if TYPE_CHECKING:
    from collections.abc import Callable

    from aimscope.reach.reach_map import Reach

_LEGS_IN_VIEW = 60


class OffscreenRenderer:
    """A Painter. It starts OpenGL at the first picture, so checks without one never need it."""

    def __init__(self) -> None:
        self._render_scene: RenderScene | None = None

    def on(self, render_scene: RenderScene) -> "OffscreenRenderer":
        """Spares it building a render scene that is there already."""
        self._render_scene = render_scene
        return self

    def __call__(self, simulation: Simulation, screenshot: Screenshot, marked: tuple[int, ...] = ()) -> Image.Image:
        state, observer, focus_map = simulation.state, screenshot.camera == "observer", None
        camera = Camera(state.view, simulation.scene.player.fov_degrees, *screenshot.size)
        if observer:
            camera = following_camera(state.view, state.settings.radius_cm, *screenshot.size)
        elif screenshot.layers.focus_map:
            focus_map = map_focus(simulation.world, state.view, state.settings, screenshot.size)
        render_scene = self._render_scene_of(simulation)
        return _start_opengl()(
            FrameParams(
                render_scene,
                state,
                simulation.prompt,
                camera,
                observer,
                screenshot.layers,
                selection=marked,
                focus_map=focus_map,
                look=screenshot.look,
                badge=screenshot.badge,
            )
        )

    def of_map(
        self, simulation: Simulation, view: Pose, settings: Settings, focus_map: FocusMap, pixel_ratio: float = 1.0
    ) -> Image.Image:
        camera = Camera(view, simulation.scene.player.fov_degrees, *focus_map.size)
        render_scene, state = self._render_scene_of(simulation), State(view, settings)
        return _start_opengl()(
            FrameParams(render_scene, state, None, camera, False, Layers(draw=0), pixel_ratio, focus_map=focus_map)
        )

    def of_reach(self, simulation: Simulation, reach: "Reach") -> Image.Image:
        """From above and behind, with what it needs open and the pawn at the end of the route."""
        from aimscope.overlay.reach_map import reach_overlay

        world = simulation.world
        for door in reach.doors:
            simulation.set_open(door.part.name, door.opens)
        simulation.move(reach.views[0] if reach.views else simulation.state.view)
        simulation.refresh()
        parts = world.parts(reach.name)
        points = np.array(
            [
                *(world.box_around(parts) if parts else [world.pivot(reach.name.actor)]),
                *reach.feet,
                *(leg.feet for leg in reach.route[-_LEGS_IN_VIEW:]),
            ]
        )
        center, radius = (
            (points.min(axis=0) + points.max(axis=0)) / 2,
            float(np.linalg.norm(np.ptp(points, axis=0))) / 2,
        )
        camera = Camera(
            Pose(rotation=(-58.0, simulation.state.view.rotation[1] + 30, 0.0)), OBSERVER_FOV_DEGREES, *PICTURE_SIZE
        )
        camera = camera._replace(pose=framing(as_vec3(center), max(radius, 150.0), camera))
        render_scene, marked = self._render_scene_of(simulation), tuple(part.row for part in parts)
        return _start_opengl()(
            FrameParams(
                render_scene,
                simulation.state,
                None,
                camera,
                True,
                Layers(draw=0),
                selection=marked,
                on_the_floor=reach_overlay(reach),
            )
        )

    def _render_scene_of(self, simulation: Simulation) -> RenderScene:
        if self._render_scene is None or self._render_scene.world is not simulation.world:
            self._render_scene = RenderScene(simulation.world)
        return self._render_scene


@cache
def _start_opengl() -> "Callable[[FrameParams], Image.Image]":
    make_current = offscreen_context()
    make_current()
    from aimscope_app.render.gpu import Framebuffer
    from aimscope_app.render.renderer import Renderer

    renderer, surface = Renderer(), Framebuffer()

    def take(frame: FrameParams) -> Image.Image:
        size = (frame.camera.width, frame.camera.height)
        make_current()
        surface.bind(*size)
        renderer.draw(frame, surface.id)
        return Image.frombytes("RGBA", size, surface.pixels(), "raw", "RGBA", 0, -1).convert("RGB")

    return take
