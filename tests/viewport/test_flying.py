import math
import os
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt

from aimscope_app.viewport.flight import Glide
from builders import capability, scene, target
from driver import LEFT, RIGHT, Key


def test_the_right_button_looks_and_the_focus_follows(app):
    pitch, yaw, _ = app.state.view.rotation
    app.drag(app.player, RIGHT, 120, 10)
    assert app.state.view.rotation == pytest.approx((pitch - 1.8, yaw + 21.6, 0))
    app.until(lambda: app.focus == "Dresser/drawer_r1")
    assert app.panels.answer.sentence.text().startswith("Dresser/drawer_r1 has the focus")


@pytest.mark.parametrize(
    ("key", "direction"),
    [
        (Key.Key_W, (1, 0, 0)),
        (Key.Key_S, (-1, 0, 0)),
        (Key.Key_D, (0, 1, 0)),
        (Key.Key_A, (0, -1, 0)),
        (Key.Key_E, (0, 0, 1)),
        (Key.Key_Q, (0, 0, -1)),
    ],
)
def test_keys_fly_while_the_right_button_is_down(launch, write_scene, key, direction):
    app = launch(write_scene(scene(target("Box", [100, 0, 0]))))
    app.button(app.player, RIGHT, True)
    app.key(key, True)
    app.until(lambda: math.hypot(*app.state.view.location) > 20)
    app.key(key, False)
    app.button(app.player, RIGHT, False)
    location = app.state.view.location
    assert [value / math.hypot(*location) for value in location] == pytest.approx(direction)
    assert app.state.executed == ()


def test_the_path_is_the_same_at_any_frame_rate():
    def distance(frames):
        glide = Glide()
        return sum(glide.advance((1, 0, 0), 100, 1 / frames)[0] for _ in range(frames))

    assert distance(7) == pytest.approx(distance(240))


def test_flying_the_observer_leaves_the_player_alone(app):
    view, before = app.state.view, app.observer.camera().pose
    app.drag(app.observer, RIGHT, 40, 0)
    assert app.state.view == view
    assert app.observer.camera().pose.rotation[1] == pytest.approx(before.rotation[1] + 7.2)
    assert not app.window.menus.actions["view.follow"].isChecked()
    app.key(Key.Key_F, modifier=Qt.KeyboardModifier.ShiftModifier)
    assert app.observer.camera().pose == before


def test_losing_the_keyboard_leaves_no_key_stuck(app):
    app.click(app.player)
    app.key(Key.Key_S, True)
    app.until(lambda: app.state.view.location[0] < 0)
    app.show(app.panels.outliner).search.setFocus()
    views = []
    app.until(lambda: views.append(app.state.view) or (len(views) > 20 and views[-20] == views[-1]))


def test_play_walks_at_standing_height_and_stops_at_the_dresser(app):
    app.session.move_player(app.state.view._replace(location=(40, -12, 220)))
    app.menu("game.play")
    app.key(Key.Key_W, True)
    app.until(lambda: app.state.view.location[0] > 90)
    ticks = app.state.tick
    app.until(lambda: app.state.tick > ticks + 30)
    app.key(Key.Key_W, False)
    assert app.state.view.location[0] < 103
    assert app.state.view.location[2] == pytest.approx(161)
    app.key(Key.Key_Escape)
    assert not app.window.menus.actions["game.play"].isChecked()


@pytest.mark.parametrize(("old_bug", "opened"), [(False, "drawer_l1"), (True, "drawer_l2")])
def test_e_on_a_drawer_under_both_servers(app, old_bug, opened):
    if old_bug:
        app.click(app.panels.scene.switch)
    assert app.focus == "Dresser/drawer_l1"
    app.key(Key.Key_E)
    assert app.state.executed == (f"Dresser/{opened}:Sliding",)
    assert f"the server ran Dresser/{opened}:Sliding" in app.window.status.news.text()
    slot = next(
        slot
        for slot in app.session.world.primitive_slots("Dresser")
        if app.session.world.primitive_ref(slot).primitive == opened
    )
    app.until(lambda: app.session.world.frames.placed["location"][slot][0] == 94)


def test_the_old_bug_shows_also_after_the_drawer_was_opened(app):
    app.key(Key.Key_E)
    app.session.playback.advance(120)
    app.click(app.panels.scene.switch)
    app.key(Key.Key_E)
    assert app.state.executed == ("Dresser/drawer_l2:Sliding",)


def test_e_reaches_the_game_from_the_table(app):
    table = app.show(app.panels.candidates)
    app.click(table.viewport(), table.visualItemRect(table.topLevelItem(0)).center())
    app.key(Key.Key_E)
    assert app.state.broadcasts == 1


def test_holding_e(launch, write_scene):
    app = launch(write_scene(scene(target("Safe", [100, 0, 0], capabilities=[capability(HoldSeconds=0.4)]))))
    app.key(Key.Key_E)
    assert (app.state.hold, app.state.executed) == (None, ())
    app.key(Key.Key_E, True)
    app.until(lambda: app.state.executed == ("Safe/body:Custom",))
    app.key(Key.Key_E, False)


def test_a_bookmark_brings_the_player_back(app):
    view = app.state.view
    app.key(Key.Key_3, modifier=Qt.KeyboardModifier.ControlModifier)
    app.drag(app.player, LEFT, 50, 50)
    assert app.state.view != view
    app.key(Key.Key_3)
    assert app.state.view == view


@pytest.mark.skipif(sys.platform != "linux", reason="xdotool needs X11")
def test_real_input_turns_without_end_and_interacts(app):
    def xdotool(*words):
        subprocess.run(["xdotool", *map(str, words)], check=True, env=os.environ)
        app.qtbot.wait(30)

    middle = app.player.mapToGlobal(app.player.rect().center())
    xdotool("mousemove", middle.x(), middle.y(), "key", "e")
    app.until(lambda: app.state.executed)
    yaw = app.state.view.rotation[1]
    xdotool("mousedown", 3)
    for turns in range(1, 11):  # Farther than the screen's edge.
        xdotool("mousemove_relative", "--", -80, 0)
        app.until(lambda turns=turns: app.state.view.rotation[1] == pytest.approx(yaw - 14.4 * turns))
    xdotool("mouseup", 3)
    xdotool("mousemove", 1599, 999)
