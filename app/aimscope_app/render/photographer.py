"""Pictures without a window, through the window's own renderer."""

from typing import TYPE_CHECKING

from PIL import Image

from aimscope.checks.steps import Screenshot
from aimscope.gameplay.simulation import Simulation
from aimscope_app.render.camera import Camera, following_camera
from aimscope_app.render.offscreen import offscreen_context
from aimscope_app.render.shot import Shot
from aimscope_app.render.stage import Stage

if TYPE_CHECKING:
    from collections.abc import Callable


class Photographer:
    """A Painter. It starts OpenGL at the first picture, so checks without one never need it."""

    def __init__(self) -> None:
        self.stage: Stage | None = None
        self._take: Callable[[Shot], Image.Image] | None = None

    def __call__(self, simulation: Simulation, screenshot: Screenshot) -> Image.Image:
        if self.stage is None or self.stage.world is not simulation.world:
            self.stage = Stage(simulation.world)
        state, observer = simulation.state, screenshot.camera == "observer"
        camera = Camera(state.view, simulation.scene.player.fov_degrees, *screenshot.size)
        if observer:
            camera = following_camera(state.view, state.settings.radius_cm, *screenshot.size)
        if self._take is None:
            self._take = _start_opengl()
        return self._take(Shot(self.stage, state, simulation.prompt, camera, observer, screenshot.layers))


def _start_opengl() -> "Callable[[Shot], Image.Image]":
    make_current = offscreen_context()
    make_current()
    from aimscope_app.render.gpu import Surface
    from aimscope_app.render.renderer import Renderer

    renderer, surface = Renderer(), Surface()

    def take(shot: Shot) -> Image.Image:
        size = (shot.camera.width, shot.camera.height)
        make_current()
        surface.bind(*size)
        renderer.draw(shot, surface.id)
        return Image.frombytes("RGBA", size, surface.pixels(), "raw", "RGBA", 0, -1).convert("RGB")

    return take
