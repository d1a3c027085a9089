"""The comparison, on real renderings with one thing wrong."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageChops
from scipy import ndimage

from aimscope.checks.pictures import changed_pixels
from aimscope.checks.steps import Screenshot
from aimscope.editing.opening import load_scene
from aimscope.game.explain.overlay import marks
from aimscope.game.explain.overlay.build import build_overlay
from aimscope.game.gameplay.simulation import Simulation
from aimscope_app.render import renderer
from aimscope_app.render.offscreen_renderer import OffscreenRenderer


@pytest.fixture(scope="module")
def offscreen(qapp):
    return OffscreenRenderer()


@pytest.fixture(params=[("observer", (1280, 720)), ("observer", (480, 320)), ("player", (720, 480))], ids=str)
def take(request, offscreen, monkeypatch):
    simulation = Simulation(load_scene("dresser"))
    simulation.refresh()

    def take(tamper=lambda overlay: None):
        def tampered(*arguments):
            overlay = build_overlay(*arguments)
            overlay.labels.clear()  # A label's change would give the fault away.
            tamper(overlay)
            return overlay

        monkeypatch.setattr(renderer, "build_overlay", tampered)
        return offscreen(simulation, Screenshot("", *request.param, marks.Layers(draw=2)))

    return take


@pytest.mark.parametrize("ray", range(3))
def test_one_missing_ray_is_caught(take, ray):
    assert changed_pixels(take(), take(lambda overlay: (overlay.lines.pop(ray), overlay.balls.pop(ray)))).any()


@pytest.mark.parametrize(("ray", "color"), [(0, marks.YELLOW), (1, marks.RED), (2, marks.YELLOW)])
def test_one_ray_of_the_wrong_colour_is_caught(take, ray, color):
    def recolor(overlay):
        overlay.lines[ray] = overlay.lines[ray]._replace(stroke=overlay.lines[ray].stroke._replace(color=color))
        overlay.balls[ray] = overlay.balls[ray]._replace(color=color)

    assert changed_pixels(take(), take(recolor)).any()


def test_the_outline_on_the_wrong_drawer_is_caught(take):
    def one_lower(overlay):
        overlay.outlines[0] = overlay.outlines[0]._replace(primitives=(overlay.outlines[0].primitives[0] + 2,))

    assert changed_pixels(take(), take(one_lower)).any()


@pytest.mark.parametrize("shift", [(1, 0), (0, -1), (1, 1)])
def test_edges_one_pixel_off_and_slightly_other_shading_are_forgiven(take, shift):
    approved = take()
    moved = ndimage.shift(np.asarray(approved, dtype=int), (*shift, 0), order=0, mode="nearest")
    moved += np.random.default_rng(0).integers(-6, 7, moved.shape)
    assert not changed_pixels(approved, Image.fromarray(moved.clip(0, 255).astype(np.uint8))).any()


def test_a_driver_without_antialiasing_is_forgiven(take, monkeypatch):
    approved, draw = take(), renderer.Renderer.draw
    monkeypatch.setattr(renderer.Renderer, "draw", lambda *arguments: draw(*arguments, draft=True))
    monkeypatch.setattr(renderer, "_DRAFT_SCALE", 1)
    jagged = take()
    assert (np.abs(np.asarray(jagged, dtype=int) - np.asarray(approved)) > 24).sum() > 300
    assert not changed_pixels(approved, jagged).any()


def test_the_badge_is_drawn_for_changed_settings_unless_it_is_switched_off(offscreen):
    simulation = Simulation(load_scene("dresser"))
    step = Screenshot("", "player", (720, 480), marks.Layers(draw=0))
    todays = offscreen(simulation, step)
    simulation.change({"TraceIntervalSeconds": 0.16})
    assert changed_pixels(todays, offscreen(simulation, step)).any()
    assert ImageChops.difference(todays, offscreen(simulation, replace(step, shows_badge=False))).getbbox() is None
