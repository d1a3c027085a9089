import numpy as np
import pytest

from aimscope.game.explain.overlay import marks
from builders import CASES, scene, scenery, target
from driver import count_color


def test_each_draw_checkbox_puts_its_colours_in_the_pixels(app):
    def colours():
        pixels = app.pixels(app.observer)
        return [count_color(pixels, color) > 15 for color in (marks.CYAN, marks.GREEN, marks.RED, marks.YELLOW)]

    boxes = app.panels.draw
    app.click(boxes.layers["ranks"])
    app.click(boxes.draw[1])
    assert not boxes.draw[2].isChecked()
    assert colours() == [False, False, False, False]
    app.click(boxes.draw[1])
    assert colours() == [True, True, False, False]
    app.click(boxes.draw[2])
    assert colours() == [True, True, True, True]


@pytest.mark.parametrize(
    ("layer", "color"),
    [
        ("collision", marks.COLLISION),
        ("bounds", marks.BOUNDS),
        ("cone", marks.CONE),
        ("short_circuit", marks.SHORT_CIRCUIT),
        ("rays", marks.OUTRANKED),
        ("ranks", marks.GREEN),
        ("blockers", marks.YELLOW),
        ("band", marks.BAND),
    ],
)
def test_each_further_checkbox_does_too(launch, layer, color):
    app = launch("backpack")
    app.session.display.set_layers(draw=0, ranks=False)
    before = count_color(app.pixels(app.observer), color)
    app.click(app.panels.draw.layers[layer])
    assert count_color(app.pixels(app.observer), color) > before + 25


def test_the_old_servers_eye_and_pick_are_drawn(app):
    assert count_color(app.pixels(app.observer), marks.SERVER) == 0
    app.click(app.panels.scene.switch)
    eye = app.pixel_of(app.observer, app.state.decision.server.own_trace.view.location)
    assert count_color(app.pixels(app.observer)[eye.y() - 2 : eye.y() + 2, eye.x() - 2 : eye.x() + 2], marks.SERVER) > 8
    assert count_color(app.pixels(app.player), marks.SERVER) > 300


def color_at(app, view, point):
    at = app.pixel_of(view, point)
    return app.pixels(view)[at.y(), at.x()]


@pytest.mark.parametrize("scale", [1, [1, -1, 1]])
def test_plus_y_is_on_the_right_and_fronts_face_outward(launch, write_scene, scale):
    faces = {"visual": [{"box": [20, 20, 20], "color": "#0000ff"}, {"sphere": 15, "color": "#ff0000"}]}
    app = launch(write_scene(scene({**scenery("Box", [150, 70, 0], **faces), "scale": scale})))
    assert app.pixel_of(app.player, (150, 70, 5)).x() > app.player.width() * 0.6
    red, _, blue = color_at(app, app.player, (150, 70, 5))
    assert (red < 30, blue > 120) == (True, True)


@pytest.mark.parametrize("highlight", [True, False])
def test_the_outline_surrounds_the_focus_alone(launch, write_scene, highlight):
    actors = target("Left", [100, -45, 30], color="#404040"), target("Right", [100, 90, 30], color="#404040")
    app = launch(write_scene(scene(*actors, player={"location": [0, 0, 0], "highlight": highlight})))
    app.session.display.set_layers(draw=0, ranks=False)
    upper = app.pixels(app.player)[40 : app.player.height() // 2 - 20]
    left, right = (count_color(half, marks.WHITE, 10) for half in np.array_split(upper, 2, axis=1))
    assert (left > 150, right) == (highlight, 0)


def test_walls_ceilings_and_triggers_do_not_hide_the_action(launch, write_scene):
    around = [
        scenery("Wall", [0, 80, 0], {"box": [900, 5, 900]}),
        scenery("Ceiling", [0, 0, 50], {"box": [900, 900, 5]}),
        scenery("Zone", [100, 0, 0], {"box": [40, 40, 40]}, profile="Trigger"),
    ]
    app = launch(write_scene(scene(target("Box", [100, 0, 0], {"box": [25, 25, 25]}, color="#0000ff"), *around)))
    app.session.display.set_layers(draw=0, ranks=False)
    for view in (app.observer, app.player):
        red, _, blue = color_at(app, view, (75, 10, -12))
        assert (red < 50, blue > 120) == (True, True)


def test_an_untouched_window_draws_nothing(app):
    app.until(lambda: app.state.tick > 20)
    app.pixels(app.observer)
    app.pixels(app.player)
    app.qtbot.wait(100)
    frames, ticks = (app.player.frames_drawn, app.observer.frames_drawn), app.state.tick
    app.until(lambda: app.state.tick > ticks + 30)
    assert (app.player.frames_drawn, app.observer.frames_drawn) == frames


def test_every_case_draws_with_every_layer(app):
    app.session.display.set_layers(**dict.fromkeys(app.panels.draw.layers, True))
    for path in sorted(CASES.rglob("*.scene.json")):
        app.open(path)
        assert app.session.world.scene.path == path
        assert len(np.unique(np.array(app.observer.grabFramebuffer().constBits()))) > 100
