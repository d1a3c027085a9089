"""Pictures of one prop, which mark the visible surface that has no collision, and collision in thin air."""

import math
from collections.abc import Iterator

import numpy as np
from PIL import Image

from aimscope.analysis.props.run import alone
from aimscope.analysis.props.surface import Surface
from aimscope.game.explain.overlay.marks import Layers
from aimscope.game.gameplay.simulation import Simulation
from aimscope.geometry.transforms import Pose, as_vec3
from aimscope.scene.actors import Actor
from aimscope.scene.model import Scene
from aimscope_app.render.camera import Camera, framing
from aimscope_app.render.offscreen_renderer import OffscreenRenderer

_SIZE = (420, 300)
_FOV_DEGREES = 40.0
_VIEWS = {"From the front": (-20.0, 215.0, 0.0), "From behind": (-20.0, 35.0, 0.0), "From above": (-55.0, 110.0, 0.0)}
_BARE = (255, 50, 50, 170)
_EXCESS = (170, 125, 255, 110)
_SMALLEST_RADIUS_CM = 8.0


def _marked_pictures(
    renderer: OffscreenRenderer, base: Scene, actor: Actor, size: tuple[int, int]
) -> Iterator[tuple[int, Image.Image]]:
    """Yields for each of the views how many pixels are marked, and the picture."""
    scene = alone(base, actor)
    surface = Surface(scene, scene.actors[0])
    simulation = Simulation(scene)
    box = surface.box()
    for rotation in _VIEWS.values():
        camera = Camera(Pose(rotation=rotation), _FOV_DEGREES, *size)
        view = framing(as_vec3(box.mean(axis=0)), max(math.dist(*box) / 2, _SMALLEST_RADIUS_CM), camera)
        is_bare, is_excess = surface.pixels(view, _FOV_DEGREES, *size)
        marks = np.zeros((*is_bare.shape, 4), np.uint8)
        marks[is_bare] = _BARE
        marks[is_excess] = _EXCESS
        simulation.move(view)
        plain = renderer.through(camera._replace(pose=view), simulation, Layers(draw=0, materials=True), is_bare=True)
        marked = Image.alpha_composite(plain.convert("RGBA"), Image.fromarray(marks)).convert("RGB")
        yield int((is_bare | is_excess).sum()), marked


def prop_pictures(renderer: OffscreenRenderer, base: Scene, actor: Actor) -> dict[str, Image.Image]:
    """Returns pictures of an actor alone on a floor by their captions. Bare surface is red, and excess is violet."""
    pictures = (picture for _, picture in _marked_pictures(renderer, base, actor, _SIZE))
    return dict(zip(_VIEWS, pictures, strict=True))


def prop_picture(renderer: OffscreenRenderer, base: Scene, actor: Actor, size: tuple[int, int]) -> Image.Image:
    """Returns the one of an actor's `prop_pictures` that has most marks, at a size in pixels."""
    return max(_marked_pictures(renderer, base, actor, size), key=lambda counted: counted[0])[1]
